//! A pattern over events, as the planner resolves it. `docs/patterns.md` says how one is written and what it means.

use serde::{Deserialize, Serialize};

use crate::{
    expression::Expression,
    is_default,
    schema::{Field, FieldType},
};

/// Parts of one pattern, so that a set of them is one `u64`.
pub const MAX_PARTS: usize = 64;
/// The ways through a pattern's `anyOf`s.
pub const MAX_ALTERNATIVES: usize = 256;
/// How a `trend` names the event before.
pub const PREVIOUS: &str = "previous";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    /// In the order in which they are written.
    pub parts: Vec<Part>,
    pub shape: Shape,
}

/// How parts are put together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Shape {
    /// By its place in [`Pattern::parts`].
    Part(usize),
    Sequence(Vec<Shape>),
    AllOf(Vec<Shape>),
    AnyOf(Vec<Shape>),
}

/// A place for an event, or for a run of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    pub input: usize,
    /// It is a `not`: no event may fit here.
    #[serde(default, skip_serializing_if = "is_default")]
    pub negated: bool,
    /// It is inside an `anyOf` or a round that may be left out, so a match may be without it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    /// All must hold: the test of its `is`, and its `where`. They are over [`Pattern::seen_by`], and their programs
    /// name every field as `PART.FIELD`, even where their text leaves the part out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Vec<Expression>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub times: Option<Times>,
}

/// How a part repeats. Its events are then a list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Times {
    pub min: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub max: Option<u32>,
    /// No other event of its input may come between two of them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub consecutive: bool,
    /// What each event but the first must meet: like a condition, but it also sees [`PREVIOUS`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub trend: Option<Expression>,
}

impl Default for Shape {
    fn default() -> Self {
        Self::Sequence(Vec::new())
    }
}

impl Shape {
    /// The ways through its `anyOf`s.
    pub fn alternatives(&self) -> usize {
        match self {
            Self::Part(_) => 1,
            Self::AnyOf(shapes) => shapes.iter().map(Self::alternatives).fold(0, usize::saturating_add),
            Self::Sequence(shapes) | Self::AllOf(shapes) => {
                shapes.iter().map(Self::alternatives).fold(1, usize::saturating_mul)
            }
        }
    }
}

impl Pattern {
    /// A match as an event: a field for each part that is no `not`. `inputs` are the fields of the step's inputs.
    pub fn fields(&self, inputs: &[&[Field]]) -> Vec<Field> {
        self.parts.iter().filter(|part| !part.negated).map(|part| part.field(inputs)).collect()
    }

    /// What one part's conditions are over: a field for each part, then [`PREVIOUS`]. Its own is a single event.
    /// Those that it cannot see have no name: other `not`s, and later parts unless it is a `not` itself.
    pub fn seen_by(&self, own: usize, inputs: &[&[Field]]) -> Vec<Field> {
        let Some(it) = self.parts.get(own) else { return Vec::new() };
        let field = |(index, part): (usize, &Part)| match index == own {
            true => part.event(&part.name, inputs),
            false if !part.negated && (index < own || it.negated) => part.field(inputs),
            false => Field::new("", FieldType::Boolean),
        };
        self.parts.iter().enumerate().map(field).chain([it.event(PREVIOUS, inputs)]).collect()
    }
}

impl Part {
    /// The fewest events that it takes.
    pub fn min(&self) -> usize {
        self.times.as_ref().map_or(1, |times| times.min as usize)
    }

    /// The most events that it takes.
    pub fn max(&self) -> usize {
        self.times.as_ref().map_or(1, |times| times.max.map_or(usize::MAX, |max| max as usize))
    }

    fn event(&self, name: &str, inputs: &[&[Field]]) -> Field {
        let fields = inputs.get(self.input).copied().unwrap_or_default().to_vec();
        Field { fields, ..Field::new(name, FieldType::Object) }
    }

    fn field(&self, inputs: &[&[Field]]) -> Field {
        match self.times {
            Some(_) => Field { items: Some(self.event("", inputs).into()), ..Field::new(&self.name, FieldType::List) },
            None => Field { optional: self.optional, ..self.event(&self.name, inputs) },
        }
    }
}
