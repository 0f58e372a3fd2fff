//! SPARQL queries as the planner hands them to an element: checked, and reduced to steps over rows of variables.
//!
//! Nothing here can name a service, another graph, the clock or a random number, so no pod can reach for one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::is_default;

/// With a field's name, the predicate that it has whatever it means.
pub const FIELDS: &str = "https://penstock.dev/ns/field#";
/// The class of every event.
pub const EVENT: &str = "https://penstock.dev/ns/epa#Event";
pub const EVENT_TIME: &str = "https://penstock.dev/ns/epa#eventTime";
/// The name of the input on which an event came.
pub const FROM_INPUT: &str = "https://penstock.dev/ns/epa#fromInput";
/// The meaning of a field that holds the IRI of the event itself.
pub const EVENT_ID: &str = "https://penstock.dev/ns/epa#eventId";
/// The meaning of a field that holds the event's triples, in Turtle.
pub const EVENT_GRAPH: &str = "https://penstock.dev/ns/epa#eventGraph";
/// Leads from a quantity to the node that has its number and unit.
pub const QUANTITY_VALUE: &str = "http://qudt.org/schema/qudt/quantityValue";
/// How vocabularies state the number of a quantity.
pub const NUMBERS: [&str; 8] = [
    "http://qudt.org/schema/qudt/numericValue",
    "http://qudt.org/schema/qudt/value",
    "https://schema.org/value",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#value",
    "https://brickschema.org/schema/Brick#value",
    "http://qudt.org/1.1/schema/qudt#numericValue",
    "http://www.ontology-of-units-of-measure.org/resource/om-2/hasNumericalValue",
    "http://www.w3.org/ns/sosa/hasSimpleResult",
];
/// How they state its unit, on the same node.
pub const UNITS: [&str; 7] = [
    "http://qudt.org/schema/qudt/hasUnit",
    "http://qudt.org/schema/qudt/unit",
    "https://schema.org/unitCode",
    "https://schema.org/unitText",
    "https://brickschema.org/schema/Brick#hasUnit",
    "http://qudt.org/1.1/schema/qudt#unit",
    "http://www.ontology-of-units-of-measure.org/resource/om-2/hasUnit",
];

/// A place in a row.
pub type Variable = usize;
/// A place in [`Query::constants`].
pub type Constant = usize;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// As it was written, but made a whole query if it was short for one.
    pub text: String,
    /// The name of each place in a row; empty for a blank node, and for a variable that a subselect hides.
    pub variables: Vec<String>,
    /// Each in the syntax of N-Triples.
    pub constants: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub regexes: Vec<String>,
    /// Each takes the rows that the one before gives.
    pub steps: Vec<Step>,
    /// The variables of its solutions.
    pub selects: Vec<Variable>,
    /// Those of them that come from an aggregate or from `NOW()`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub totals: Vec<Variable>,
    /// Of a `CONSTRUCT`. A variable without a name is a new blank node.
    #[serde(default, skip_serializing_if = "is_default")]
    pub template: Vec<[Term; 3]>,
    /// It can see only triples that fit one of these.
    pub touches: Vec<[Option<Constant>; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Term {
    Variable(Variable),
    Constant(Constant),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Step {
    Join(Join),
    Optional(Nested, Vec<Filter>),
    Minus(Nested),
    Bind(Variable, Expression),
    Group(Vec<Variable>, Vec<Aggregate>),
    /// Each expression with whether it descends.
    Order(Vec<(Expression, bool)>),
    Project(Vec<Variable>),
    Distinct,
    /// An offset and a limit.
    Slice(usize, Option<usize>),
}

/// Parts and filters, which may be taken in any order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Join {
    pub parts: Vec<Part>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub filters: Vec<Filter>,
    /// If stated, only the distinct values of these variables matter to the steps after it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keeps: Option<Vec<Variable>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    Triple([Term; 3]),
    Path(Term, Path, Term),
    Values(Vec<Variable>, Vec<Vec<Option<Constant>>>),
    /// Also a subselect or a group in braces, as a union of one.
    Union(Vec<Nested>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Nested {
    pub steps: Vec<Step>,
    /// All the variables that occur in it.
    pub mentions: Vec<Variable>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub condition: Expression,
    /// All the variables that occur in it.
    pub mentions: Vec<Variable>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Path {
    Link(Constant),
    AnyBut(Vec<Constant>),
    Reverse(Box<Path>),
    Sequence(Box<Path>, Box<Path>),
    Either(Box<Path>, Box<Path>),
    ZeroOrOne(Box<Path>),
    ZeroOrMore(Box<Path>),
    OneOrMore(Box<Path>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Expression {
    Term(Term),
    Bound(Variable),
    Exists(Vec<Step>),
    Call(Operator, Vec<Expression>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Operator {
    Or,
    And,
    Not,
    If,
    Coalesce,
    /// Whether the first argument equals one of the others.
    In,
    SameTerm,
    Equal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    /// The time of the event.
    Now,
    /// With a place in [`Query::regexes`], which stands for the pattern and the flags.
    Regex(usize),
    Replace(usize),
    /// `epa:quantity`, `epa:level`, `epa:difference` and `epa:valueIn`.
    Quantity,
    Level,
    Difference,
    ValueIn,
    /// Any other function of SPARQL by its name in capitals, or a cast by its IRI in angle brackets.
    Standard(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aggregate {
    pub into: Variable,
    pub function: AggregateFunction,
    /// `None` stands for `*`.
    pub of: Option<Expression>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub distinct: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum AggregateFunction {
    Count,
    Sum,
    Avg,
    Min,
    Max,
    Sample,
    /// With its separator.
    GroupConcat(String),
}

/// What a step's queries can touch of the knowledge and of the events.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Background {
    pub prefixes: BTreeMap<String, String>,
    /// Stated and inferred, in Turtle.
    pub facts: String,
    /// In Turtle: each class and property that an event may have, and all those above it that the queries can touch.
    pub hierarchy: String,
    /// The predicates that the queries can touch; `None` stands for all.
    pub predicates: Option<Vec<String>>,
    pub inputs: Vec<Lifting>,
}

/// How the events of one input become triples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lifting {
    /// The step that they come from.
    pub name: String,
    pub class: Option<String>,
    /// The top-level fields that matter.
    pub fields: Vec<String>,
}

/// The IRI of a field by its name, in which all but letters, digits, `-`, `.` and `_` are percent-encoded.
pub fn field_predicate(name: &str) -> String {
    let written = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    name.bytes().map(written).fold(FIELDS.to_owned(), |iri, part| iri + &part)
}

impl Term {
    pub fn variable(self) -> Option<Variable> {
        if let Self::Variable(variable) = self { Some(variable) } else { None }
    }
}
