//! Forms and axioms, said in words.

use penstock_model::{schema::FieldType, units::Unit};
use serde_json::Value;

use super::{
    Id, Knowledge, Node, Role,
    forms::{ANYTHING, Form, Restriction, Side},
    ontology::Axiom,
};
use crate::wording::shown;

/// Of an expression, so many levels and so many parts at each are said.
const LEVELS: usize = 5;
const PARTS: usize = 6;

impl Knowledge {
    /// A term as users write it, or a value.
    pub(crate) fn name(&self, node: &Node) -> String {
        match node {
            Node::NamedNode(iri) => self.prefixes.compact(iri.as_str()),
            _ => self.value(node).map_or_else(|| "[]".to_owned(), |value| shown(&value)),
        }
    }

    pub(crate) fn role_name(&self, role: &Role) -> String {
        format!("{}{}", if role.is_inverse { "inverse of " } else { "" }, self.name(&role.property))
    }

    /// What follows "it is", such as "road:Reading and with some road:speed that is below 20 km/h".
    pub(crate) fn words(&self, form: Id) -> String {
        self.words_to(form, LEVELS, None)
    }

    /// What a restriction asks of a value, with the property's unit behind bare numbers.
    pub(crate) fn value_words(&self, restriction: &Restriction) -> String {
        self.value_words_to(restriction, LEVELS)
    }

    fn value_words_to(&self, Restriction { role, of }: &Restriction, levels: usize) -> String {
        let unit = self.unit_of_property(&role.property).and_then(|unit| Unit::parse(&unit).ok());
        self.words_to(self.ontology().spelt_out(*of), levels, unit.as_ref())
    }

    fn words_to(&self, form: Id, levels: usize, unit: Option<&Unit>) -> String {
        let forms = &self.ontology().forms;
        let Some(levels) = levels.checked_sub(1) else { return "…".to_owned() };
        let part = |id: &Id| match &forms[*id] {
            Form::AllOf(_) | Form::AnyOf(_) => format!("({})", self.words_to(*id, levels, unit)),
            _ => self.words_to(*id, levels, unit),
        };
        let with = |amount: &str, it: &Restriction| match it.of {
            ANYTHING => format!("with {amount} {}", self.role_name(&it.role)),
            _ => format!("with {amount} {} that is {}", self.role_name(&it.role), self.value_words_to(it, levels)),
        };
        match &forms[form] {
            Form::Anything => "anything".to_owned(),
            Form::Not(ANYTHING) => "owl:Nothing".to_owned(),
            Form::Named(name) => self.name(name),
            Form::Not(inner) => format!("not {}", part(inner)),
            Form::AllOf(parts) => {
                // Beside a bound, that it is a number goes without saying.
                let is_plain =
                    |id: &&Id| matches!(forms[**id], Form::Datatype(FieldType::Float | FieldType::String, None));
                let said: Vec<_> = parts.iter().filter(|id| !is_plain(id) || parts.len() == 1).collect();
                joined(said.into_iter().map(part), " and ")
            }
            Form::AnyOf(parts) => joined(parts.iter().map(part), " or "),
            Form::Things(things) => joined(things.iter().map(|thing| self.name(thing)), " or "),
            Form::Values(values) => joined(values.iter().map(shown), " or "),
            Form::Datatype(_, Some(unit)) => format!("in {unit}"),
            Form::Datatype(FieldType::Float, _) => "a number".to_owned(),
            Form::Datatype(r#type, _) => crate::wording::a(r#type),
            Form::Bound(side, value) => bound(*side, value, unit),
            Form::Capacity(side, end) => bound(*side, &Value::from(*end), unit),
            Form::Length(side, length) => {
                format!("at {} {length} characters long", if side.is_lower { "least" } else { "most" })
            }
            Form::Pattern(pattern) => format!("of the form {}", shown(&pattern.as_str().into())),
            Form::AtLeast(it, 1) => with("some", it),
            Form::AtLeast(it, count) => with(&format!("at least {count}"), it),
            Form::AtMost(it, 0) => with("no", it),
            Form::AtMost(it, count) => with(&format!("at most {count}"), it),
            Form::Only(it) => with("only", it),
            Form::Unread(_) | Form::Helper(_) => "…".to_owned(),
        }
    }

    /// As in Turtle, with each expression in words between brackets.
    pub(super) fn axiom_words(&self, axiom: &Axiom) -> String {
        let single = |node: &Node| match self.ontology().id(node).filter(|_| node.is_blank_node()) {
            Some(form) => format!("[{}]", self.words(form)),
            None => self.name(node),
        };
        let said = axiom.iter().map(|node| match self.list(node).filter(|_| node.is_blank_node()) {
            Some(items) => format!("({})", joined(items.into_iter().map(single), " ")),
            None if *node == *super::TYPE => "a".to_owned(),
            None => single(node),
        });
        said.collect::<Vec<_>>().join(" ").replace("[] owl:members", "owl:AllDisjointClasses")
    }
}

fn bound(side: Side, value: &Value, unit: Option<&Unit>) -> String {
    let relation = match (side.is_lower, side.is_inclusive) {
        (true, true) => "at least",
        (true, false) => "above",
        (false, true) => "at most",
        (false, false) => "below",
    };
    let unit = unit.filter(|_| value.is_number()).map(|unit| format!(" {}", unit.symbol()));
    format!("{relation} {}{}", shown(value), unit.unwrap_or_default())
}

fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    let mut parts: Vec<_> = parts.take(PARTS + 1).collect();
    parts.iter_mut().skip(PARTS).for_each(|last| *last = "…".to_owned());
    parts.join(separator)
}
