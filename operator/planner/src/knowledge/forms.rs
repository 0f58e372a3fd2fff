//! OWL's class expressions and data ranges, read from triples. Equal ones are one form, however often they are written.

use std::collections::HashMap;

use indexmap::IndexSet;
use penstock_model::{expression::Comparison, schema::FieldType};
use serde_json::Value;

use super::{Id, Knowledge, Node, Role, built_in, roles::INVERSE, values};

/// `owl:Thing`, which is always the first form.
pub const ANYTHING: Id = 0;
/// Of expressions inside one another.
pub const MAX_NESTING: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Anything,
    /// A class, or a datatype that the model defines.
    Named(Node),
    Not(Id),
    AllOf(Vec<Id>),
    AnyOf(Vec<Id>),
    Things(Vec<Node>),
    Values(Vec<Value>),
    /// With its unit, if the datatype is one.
    Datatype(FieldType, Option<String>),
    Bound(Side, Value),
    /// The end of what a type such as `xsd:short` can hold. Values are validated against it, but it is no part of what
    /// a class means: `xsd:int` and `xsd:integer` are used alike, and a field gets no `range` from it.
    Capacity(Side, i64),
    Length(Side, u64),
    Pattern(String),
    AtLeast(Restriction, u64),
    AtMost(Restriction, u64),
    Only(Restriction),
    /// One that cannot be read. It may hold of anything.
    Unread(Node),
    /// It stands for a part of a long axiom.
    Helper(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Restriction {
    pub role: Role,
    /// What its values are.
    pub of: Id,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Side {
    pub is_lower: bool,
    pub is_inclusive: bool,
}

impl Side {
    const MIN: Self = Self { is_lower: true, is_inclusive: true };
    const MAX: Self = Self { is_lower: false, is_inclusive: true };
    const ABOVE: Self = Self { is_lower: true, is_inclusive: false };
    const BELOW: Self = Self { is_lower: false, is_inclusive: false };

    /// Of a value with the bound.
    pub fn comparison(self) -> Comparison {
        match self {
            Self::MIN => Comparison::AtLeast,
            Self::MAX => Comparison::AtMost,
            Self::ABOVE => Comparison::Greater,
            Self::BELOW => Comparison::Less,
        }
    }
}

impl Form {
    pub fn restriction(&self) -> Option<&Restriction> {
        match self {
            Self::AtLeast(it, _) | Self::AtMost(it, _) | Self::Only(it) => Some(it),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Reader<'k> {
    knowledge: &'k Knowledge,
    pub forms: IndexSet<Form>,
    /// The form of each node that was read.
    pub read: HashMap<Node, Id>,
}

impl<'k> Reader<'k> {
    pub fn new(knowledge: &'k Knowledge) -> Self {
        Self { knowledge, forms: IndexSet::from([Form::Anything]), read: HashMap::new() }
    }

    pub fn add(&mut self, form: Form) -> Id {
        self.forms.insert_full(form).0
    }

    pub fn class(&mut self, node: &Node) -> Id {
        self.nested(node, 0)
    }

    fn nested(&mut self, node: &Node, depth: usize) -> Id {
        if let Some(known) = self.read.get(node) {
            return *known;
        }
        let form = match node {
            Node::NamedNode(iri) => self.built_in(iri.as_str()).unwrap_or_else(|| Form::Named(node.clone())),
            _ => self.expression(node, depth).unwrap_or_else(|| Form::Unread(node.clone())),
        };
        let id = self.add(form);
        self.read.insert(node.clone(), id);
        id
    }

    fn built_in(&mut self, iri: &str) -> Option<Form> {
        let datatype = |r#type| Form::Datatype(r#type, None);
        let bound = |side, end: i64| Form::Bound(side, end.into());
        let signed = |bits: u8| {
            vec![Form::Capacity(Side::MIN, -1 << (bits - 1)), Form::Capacity(Side::MAX, (1 << (bits - 1)) - 1)]
        };
        let unsigned = |bits: u8| vec![bound(Side::MIN, 0), Form::Capacity(Side::MAX, (1 << bits) - 1)];
        let ends = match values::BUILT_IN.split(iri)? {
            ("owl", "Thing") | ("rdfs", "Resource" | "Literal") => return Some(Form::Anything),
            ("owl", "Nothing") => return Some(Form::Not(ANYTHING)),
            ("unit", name) => return Some(Form::Datatype(FieldType::Float, Some(format!("unit:{name}")))),
            ("xsd", "decimal" | "double" | "float") | ("owl", "real" | "rational") => {
                return Some(datatype(FieldType::Float));
            }
            ("xsd", "integer" | "long") => return Some(datatype(FieldType::Integer)),
            ("xsd", "boolean") => return Some(datatype(FieldType::Boolean)),
            ("xsd", "dateTime" | "dateTimeStamp") => return Some(datatype(FieldType::Timestamp)),
            ("xsd", "byte") => signed(8),
            ("xsd", "short") => signed(16),
            ("xsd", "int") => signed(32),
            ("xsd", "unsignedByte") => unsigned(8),
            ("xsd", "unsignedShort") => unsigned(16),
            ("xsd", "unsignedInt") => unsigned(32),
            ("xsd", "positiveInteger") => vec![bound(Side::MIN, 1)],
            ("xsd", "negativeInteger") => vec![bound(Side::MAX, -1)],
            ("xsd", "nonPositiveInteger") => vec![bound(Side::MAX, 0)],
            ("xsd", name) if name == "nonNegativeInteger" || name.starts_with("unsigned") => vec![bound(Side::MIN, 0)],
            ("xsd", _) | ("rdf", "langString" | "PlainLiteral") => return Some(datatype(FieldType::String)),
            _ => return None,
        };
        self.all_of([datatype(FieldType::Integer)].into_iter().chain(ends).collect())
    }

    /// A datatype without the ends of its capacity that these facets move inwards, which then need not be said.
    fn narrowed(&mut self, datatype: Id, facets: &[Id]) -> Option<Id> {
        let Form::AllOf(parts) = &self.forms[datatype] else { return Some(datatype) };
        let is_moved = |side: &Side, end: i64| {
            facets.iter().any(|facet| match &self.forms[*facet] {
                Form::Bound(own, value) if own.is_lower == side.is_lower => {
                    value.as_i64().is_some_and(|value| side.comparison().holds(value.cmp(&end)))
                }
                _ => false,
            })
        };
        let parts = parts.iter().map(|part| self.forms[*part].clone());
        let kept = parts.filter(|part| !matches!(part, Form::Capacity(side, end) if is_moved(side, *end))).collect();
        self.all_of(kept).map(|form| self.add(form))
    }

    /// What a node's own triples construct. `None` if they construct nothing, or something that is not understood.
    pub fn expression(&mut self, node: &Node, depth: usize) -> Option<Form> {
        let knowledge = self.knowledge;
        let mut parts = Vec::new();
        let depth = Some(depth + 1).filter(|depth| *depth <= MAX_NESTING)?;
        for (key, object) in knowledge.built_in_facts(node) {
            let mut each = |list| Some(knowledge.list(list)?.into_iter().map(|it| self.nested(it, depth)).collect());
            parts.push(match key {
                ("owl", "intersectionOf") => Form::AllOf(each(object)?),
                ("owl", "unionOf" | "disjointUnionOf") => Form::AnyOf(each(object)?),
                ("owl", "complementOf" | "datatypeComplementOf") => Form::Not(self.nested(object, depth)),
                ("owl", "oneOf") => self.one_of(&knowledge.list(object)?)?,
                ("owl", "onDatatype") => {
                    let (base, facets) = (self.nested(object, depth), self.facets(node)?);
                    Form::AllOf([self.narrowed(base, &facets)?].into_iter().chain(facets).collect())
                }
                ("owl", "onProperty") => self.restriction(node, object, depth)?,
                _ => continue,
            });
        }
        self.all_of(parts)
    }

    fn all_of(&mut self, mut parts: Vec<Form>) -> Option<Form> {
        if parts.len() < 2 {
            parts.pop()
        } else {
            Some(Form::AllOf(parts.into_iter().map(|it| self.add(it)).collect()))
        }
    }

    fn one_of(&mut self, members: &[&Node]) -> Option<Form> {
        let (things, values): (Vec<_>, Vec<_>) = members.iter().copied().partition(|it| it.is_named_node());
        let things = things.into_iter().cloned().collect::<Vec<_>>();
        let values = values.into_iter().map(|it| self.knowledge.value(it)).collect::<Option<Vec<_>>>()?;
        Some(match (things.is_empty(), values.is_empty()) {
            (_, true) => Form::Things(things),
            (true, _) => Form::Values(values),
            _ => Form::AnyOf(vec![self.add(Form::Things(things)), self.add(Form::Values(values))]),
        })
    }

    fn facets(&mut self, datatype: &Node) -> Option<Vec<Id>> {
        let knowledge = self.knowledge;
        let list = knowledge.objects(datatype, &built_in("owl:withRestrictions")).next()?;
        let mut facets = Vec::new();
        for (key, object) in knowledge.list(list)?.into_iter().flat_map(|facet| knowledge.built_in_facts(facet)) {
            let value = knowledge.value(object)?;
            match key {
                ("xsd", "minInclusive") => facets.push(Form::Bound(Side::MIN, value)),
                ("xsd", "maxInclusive") => facets.push(Form::Bound(Side::MAX, value)),
                ("xsd", "minExclusive") => facets.push(Form::Bound(Side::ABOVE, value)),
                ("xsd", "maxExclusive") => facets.push(Form::Bound(Side::BELOW, value)),
                ("xsd", "minLength") => facets.push(Form::Length(Side::MIN, count(&value)?)),
                ("xsd", "maxLength") => facets.push(Form::Length(Side::MAX, count(&value)?)),
                ("xsd", "length") => {
                    facets.extend([Form::Length(Side::MIN, count(&value)?), Form::Length(Side::MAX, count(&value)?)]);
                }
                ("xsd", "pattern") => facets.push(Form::Pattern(value.as_str()?.to_owned())),
                _ => return None,
            }
        }
        (!facets.is_empty()).then(|| facets.into_iter().map(|facet| self.add(facet)).collect())
    }

    fn restriction(&mut self, node: &Node, property: &Node, depth: usize) -> Option<Form> {
        let knowledge = self.knowledge;
        let role = match property.is_named_node() {
            true => Role::of(property),
            false => Role::of(knowledge.objects(property, &INVERSE).find(|it| it.is_named_node())?).inverse(),
        };
        let facts = knowledge.built_in_facts(node);
        let qualifier = facts.iter().find(|(key, _)| matches!(key, ("owl", "onClass" | "onDataRange")));
        let counted = qualifier.map_or(ANYTHING, |(_, class)| self.nested(class, depth));
        let on = |of| Restriction { role: role.clone(), of };
        let mut parts = Vec::new();
        for (key, object) in facts {
            let number = || count(&knowledge.value(object)?);
            match key {
                ("owl", "someValuesFrom") => parts.push(Form::AtLeast(on(self.nested(object, depth)), 1)),
                ("owl", "allValuesFrom") => parts.push(Form::Only(on(self.nested(object, depth)))),
                ("owl", "hasValue") => {
                    let value = self.one_of(&[object])?;
                    parts.push(Form::AtLeast(on(self.add(value)), 1));
                }
                ("owl", "minCardinality" | "minQualifiedCardinality") => {
                    parts.push(if number()? == 0 { Form::Anything } else { Form::AtLeast(on(counted), number()?) });
                }
                ("owl", "maxCardinality" | "maxQualifiedCardinality") => {
                    parts.push(Form::AtMost(on(counted), number()?));
                }
                ("owl", "cardinality" | "qualifiedCardinality") => {
                    parts.extend(number().filter(|it| *it > 0).map(|it| Form::AtLeast(on(counted), it)));
                    parts.push(Form::AtMost(on(counted), number()?));
                }
                ("owl", "hasSelf") => return None,
                _ => {}
            }
        }
        self.all_of(parts)
    }
}

fn count(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

impl Knowledge {
    /// What is stated of a node in the built-in vocabularies, each property as its prefix and name.
    pub(super) fn built_in_facts(&self, node: &Node) -> Vec<((&'static str, &str), &Node)> {
        let stated = self.graphs.iter().flat_map(|graph| graph.by_subject(&[node]));
        stated.filter_map(|[_, property, object]| Some((values::built_in_name(property)?, object))).collect()
    }

    /// The items of an RDF list. `None` if it is none, or has no end.
    pub(super) fn list<'a>(&'a self, mut cell: &'a Node) -> Option<Vec<&'a Node>> {
        let [first, rest, nil] = ["rdf:first", "rdf:rest", "rdf:nil"].map(built_in);
        let (mut items, mut cells) = (Vec::new(), IndexSet::new());
        while *cell != nil {
            items.push(self.objects(cell, &first).next().filter(|_| cells.insert(cell))?);
            cell = self.objects(cell, &rest).next()?;
        }
        Some(items)
    }
}
