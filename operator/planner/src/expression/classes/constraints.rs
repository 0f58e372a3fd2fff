//! What the model asks of an event, as expressions that say in words how the event falls short.

use indexmap::IndexSet;
use penstock_model::{
    expression::{Comparison, Function, Loop, Operation},
    schema,
    units::Unit,
};

use super::{Tester, objects::Object, places::Subject, truth::Truth};
use crate::{
    Code,
    expression::{
        Checked, Problem, field_name,
        functions::{present, to_text},
        types::{Type, Typed},
    },
    knowledge::{ANYTHING, Form, Id, Membership},
};

/// A violation quotes so many of the fields that it is about.
const QUOTED: usize = 4;

/// What is asked, and an expression that gives the violation or null.
pub type Constraint = (String, Typed);

impl Tester<'_, '_> {
    /// Each restriction that is stated of a class or a property, with the class whose members must meet it.
    pub(super) fn demands(&self) -> IndexSet<(Id, Id)> {
        let ontology = self.ontology;
        let asked = ontology.inclusions.iter().filter(|(_, above, _)| !ontology.is_data(*above));
        let parts =
            asked.flat_map(|&(class, above, _)| ontology.conjuncts([above]).into_iter().map(move |it| (class, it)));
        parts
            .filter(|(_, it)| !matches!(ontology.forms[*it], Form::Anything | Form::Named(_) | Form::AllOf(_)))
            .collect()
    }

    /// Such as "the road:speed of every road:Reading must be at most 250 km/h".
    pub(super) fn demand_words(&self, class: Id, demand: Id) -> String {
        let knowledge = self.knowledge;
        let whom = match &self.ontology.forms[class] {
            Form::Anything => "every event".to_owned(),
            Form::Named(name) => format!("every {}", knowledge.name(name)),
            _ => format!("every event that is {}", knowledge.words(class)).replace("that is with", "with"),
        };
        let words = knowledge.words(demand);
        match &self.ontology.forms[demand] {
            Form::Only(it) => {
                let of = if class == ANYTHING { String::new() } else { format!(" of {whom}") };
                let known = self.ontology.name(it.of).filter(|_| !self.ontology.is_data(it.of)).map(|_| "a known ");
                let property = knowledge.role_name(&it.role);
                format!("the {property}{of} must be {}{}", known.unwrap_or_default(), knowledge.value_words(it))
            }
            _ => match words.strip_prefix("with ") {
                Some(values) => format!("{whom} must have {values}"),
                None => format!("{whom} must be {words}"),
            },
        }
    }

    /// `None` if no event can violate it.
    pub(super) fn constraint(
        &mut self,
        event: &Subject<'_>,
        class: Id,
        demand: Id,
        rule: &str,
    ) -> Checked<Option<Typed>> {
        if self.membership(event.class, class) == Membership::Never {
            return Ok(None);
        }
        // What holds of anything is asked of each object by itself.
        let event = &Subject { is_strict: class == ANYTHING, ..event.clone() };
        let form = &self.ontology.forms[demand];
        if let Some(restriction) = form.restriction()
            && self.places(event, &restriction.role)?.is_empty()
        {
            if matches!(form, Form::AtLeast(..)) && self.membership(event.class, class) == Membership::Always {
                let property = self.knowledge.role_name(&restriction.role);
                let problem =
                    Problem::new(Code::MissingField, "this is not checked, since no field holds that property");
                self.checker.warn(problem.help(format!("declare a field with `means: {property}`")));
            }
            return Ok(None);
        }
        let applies = self.form(event, class)?;
        if !applies.may_hold {
            return Ok(None);
        }
        let met = self.demanded(event, demand)?;
        self.violation(applies, met, "", rule)
    }

    /// The same for the objects in one field of the event.
    pub(super) fn constraint_in(
        &mut self,
        object: &Object<'_>,
        class: Id,
        demand: Id,
        rule: &str,
    ) -> Checked<Option<Typed>> {
        let met = self.met_in(object, class, demand)?;
        self.violation(Truth::constant(true), met, &format!("in {}, ", object.place.field.name), rule)
    }

    pub(super) fn demanded(&mut self, subject: &Subject<'_>, demand: Id) -> Checked<Truth> {
        self.is_demand = true;
        let met = self.form(subject, demand);
        self.is_demand = false;
        met
    }

    /// `place` goes before the rule if no value can be quoted.
    fn violation(&mut self, applies: Truth, met: Truth, place: &str, rule: &str) -> Checked<Option<Typed>> {
        let mut said = self.quoted(&met.value)?;
        said.push(Typed::text(&format!("{}{rule}", if said.is_empty() { place } else { ", but " })));
        let broken = Truth::all(vec![applies, met.negated()]);
        Ok(broken.may_hold.then(|| broken.choose(text(said), null())))
    }

    /// That an event is of at most one of some disjoint classes.
    pub(super) fn exclusion(&mut self, event: &Subject<'_>, classes: &[Id]) -> Checked<Option<Typed>> {
        let mut names = Vec::new();
        for class in classes {
            let truth = self.form(event, *class)?;
            names.extend(truth.may_hold.then(|| truth.choose(Typed::text(&self.knowledge.words(*class)), null())));
        }
        if names.len() < 2 {
            return Ok(None);
        }
        let list = Type::list(Type::Text, true);
        let names = Typed::apply(Operation::List(names.len()), names, list.clone()).required();
        let held = [names, present(Typed::leaf(Operation::Item(0), Type::Text))];
        let held = Typed::apply(Operation::Loop(Loop::Filter), held, list);
        let size = Typed::call(Function::Size, [held.clone()], Type::INTEGER);
        let broken = Typed::apply(Operation::Compare(Comparison::Greater), [size, Typed::integer(1)], Type::Boolean);
        let held = Typed::call(Function::Join, [held, Typed::text(" and ")], Type::Text);
        let said = text(vec![Typed::text("it is "), held, Typed::text(", but these classes are disjoint")]);
        Ok(Some(Truth::when(broken).choose(said, null())))
    }

    /// Such as "speed is 300 km/h and section is missing", in pieces.
    fn quoted(&self, test: &Typed) -> Checked<Vec<Typed>> {
        let mut said = Vec::new();
        for name in test.program.iter().filter_map(field_name).collect::<IndexSet<_>>().into_iter().take(QUOTED) {
            let value = self.checker.field(name)?;
            let unit =
                schema::find(self.checker.fields, name).and_then(|(_, field)| Unit::parse(field.unit.as_ref()?).ok());
            let shown = match &value.r#type {
                Type::List { item, .. } if item.is_scalar() => {
                    let items = Typed::call(Function::Join, [value.clone(), Typed::text(", ")], Type::Text);
                    vec![Typed::text("["), items, Typed::text("]")]
                }
                Type::Text => vec![Typed::text("\""), value.clone(), Typed::text("\"")],
                other if other.is_scalar() => vec![to_text(value.clone())?],
                _ => continue,
            };
            let unit = unit.map(|unit| Typed::text(&format!(" {}", unit.symbol())));
            let shown = text(shown.into_iter().chain(unit).collect());
            said.push(Typed::text(&format!("{}{name} is ", if said.is_empty() { "" } else { " and " })));
            said.push(Truth::when(present(value)).choose(shown, Typed::text("missing")));
        }
        Ok(said)
    }
}

fn text(pieces: Vec<Typed>) -> Typed {
    let list = Typed::apply(Operation::List(pieces.len()), pieces, Type::list(Type::Text, true)).required();
    Typed::call(Function::Join, [list], Type::Text)
}

fn null() -> Typed {
    Typed::leaf(Operation::Null, Type::Null)
}
