//! How a description says what an element emits.
//!
//! A *template* is text in which `{REFERENCE}` stands for a parameter's value or a bound field's name. One that
//! refers to something left out counts as not stated.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Condition, any_object};
use crate::{
    is_default,
    schema::{FieldQuality, Range, TimeEncoding, any_list, any_value},
};

/// One output port.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Output {
    /// The port's name; a template.
    pub name: String,
    /// What comes out here, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// There is one such port for each item of this list parameter.
    #[serde(default, skip_serializing_if = "is_default")]
    pub for_each: Option<String>,
    /// It exists only if this parameter is left out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unless_given: Option<String>,
    /// `keep`: the input's fields. `append`: those, then `fields`. `fixed`: only `fields`, all computed. `custom`: only
    /// `fields`, which may `copy` from the input. `transform`: the input's, with those that `fields` replace.
    pub strategy: Strategy,
    /// With several inputs: the one whose fields go on. Unless stated, each input's event goes under its port's name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input: Option<String>,
    /// The fields that the strategy adds, picks or changes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fields: Vec<OutputField>,
    /// How many events it emits for each that it reads, which decides what is left of the stream's frequency.
    #[serde(default, skip_serializing_if = "is_default")]
    pub emits: Emits,
    /// The class of its events; a template. Unless stated, events that go on keep theirs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub event_type: Option<String>,
    /// The requirements or the `key` whose fields become the stream's key; `[]` for none. Unless stated, the key goes on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Option<Vec<String>>,
}

/// How an output's fields follow from the input's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Strategy {
    #[default]
    Keep,
    Append,
    Fixed,
    Custom,
    Transform,
}

/// How many events come out for each that goes in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Emits {
    One,
    AtMostOne,
    #[default]
    Any,
}

/// A field of an output. Unless it is a `copy`, the element computes it; computed fields are numbered in this order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OutputField {
    /// Its name; a template. Unless stated, that of the field which it copies or replaces.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// What it is, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// There is one such field for each combination of these lists' items, the first list changing slowest.
    /// In the field's references, a list then stands for its item.
    #[serde(default, skip_serializing_if = "is_default")]
    pub for_each: Vec<String>,
    /// It exists only if, for each of these references, a step chose one of these values.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_object")]
    pub when: Condition,
    /// It exists only if this parameter is given or this requirement is bound.
    #[serde(default, skip_serializing_if = "is_default")]
    pub if_given: Option<String>,
    /// It exists only if this parameter is left out, or is an empty list.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unless_given: Option<String>,
    /// It stands for all the fields that this parameter yields, such as the parts of a `pattern`, each computed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fields_of: Option<String>,
    /// It is the field, or all the fields, bound to this requirement or `key`, with their values unchanged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub copy: Option<String>,
    /// In a `transform`: it takes the place of the field bound to this requirement.
    #[serde(default, skip_serializing_if = "is_default")]
    pub replaces: Option<String>,
    /// It takes what `keeps` lists from this requirement's field, or from this expression's result.
    #[serde(default, skip_serializing_if = "is_default")]
    pub like: Option<String>,
    /// It is like an item of the list that is bound to this requirement.
    #[serde(default, skip_serializing_if = "is_default")]
    pub item_of: Option<String>,
    /// What it takes from `like` or `itemOf`; everything, unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keeps: Option<Vec<Aspect>>,
    /// Its type; a template.
    #[serde(default, skip_serializing_if = "is_default")]
    pub r#type: Option<String>,
    /// What it means; a template.
    #[serde(default, skip_serializing_if = "is_default")]
    pub means: Option<String>,
    /// Its unit; a template. A `range` and a quality that it keeps are converted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: Option<String>,
    /// Its unit is divided by this one, such as `s` for a rate; a template.
    #[serde(default, skip_serializing_if = "is_default")]
    pub per: Option<String>,
    /// Whether it is a difference, not a level.
    #[serde(default, skip_serializing_if = "is_default")]
    pub difference: Option<bool>,
    /// Whether it may be null.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: Option<bool>,
    /// It may be null if, for each of these references, a step chose one of these values.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_object")]
    pub optional_when: Condition,
    /// The values that a number can have.
    #[serde(default, skip_serializing_if = "is_default")]
    pub range: Option<Range>,
    /// The only values that it can have.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_list")]
    pub one_of: Vec<Value>,
    /// How well it is measured.
    #[serde(default, skip_serializing_if = "is_default")]
    pub quality: FieldQuality,
    /// How a timestamp is written. Unless stated, like the time field of the first stream that it derives from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub encoding: Option<TimeEncoding>,
    /// The fields of an `object`, each written like this one. The element computes the object as a whole.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_list")]
    pub fields: Vec<OutputField>,
    /// The items of a `list`, written like this field.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_value")]
    pub items: Option<Box<OutputField>>,
    /// Variants, each with a `when`. What the first that holds states of `keeps`, `type`, `means`, `unit`, `per`,
    /// `difference` and `optional` overrides what is stated here.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_list")]
    pub cases: Vec<OutputField>,
}

/// What a computed field can take over from another. `unit` includes `difference`, and `range` includes `oneOf`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Aspect {
    Type,
    Meaning,
    Unit,
    Quality,
    Range,
    Optional,
}
