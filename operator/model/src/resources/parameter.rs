//! The parameters of an element's description. [`crate::resolved`] has the forms in which an element receives them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Condition, any_object};
use crate::{
    is_default,
    schema::{FieldType, any_list, any_value},
};

/// Something that a step tells an element. It has a `type`, or else `oneOf`, `anyOf`, `instanceOf` or `table`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Parameter {
    /// Its key in `with`.
    pub name: String,
    /// What it does, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// The kind of value that it takes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub r#type: Option<ParameterType>,
    /// It takes one of these values.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_list")]
    pub one_of: Vec<Value>,
    /// It takes a list of these values.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_list")]
    pub any_of: Vec<Value>,
    /// It takes an instance of this class from the knowledge; with `many`, also `{allOf: CLASS}`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub instance_of: Option<String>,
    /// The properties that such an instance must have.
    #[serde(default, skip_serializing_if = "is_default")]
    pub properties: Vec<String>,
    /// The members of a `record`, or the facts that are read from an instance, each written like a parameter.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_list")]
    pub members: Vec<Parameter>,
    /// For a member of an instance: the property that holds it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub property: Option<String>,
    /// No step gives it: the planner fills it with rows of facts from the knowledge.
    #[serde(default, skip_serializing_if = "is_default")]
    pub table: Option<Table>,
    /// It takes a list of such values, which may be empty only if it is optional.
    #[serde(default, skip_serializing_if = "is_default")]
    pub many: bool,
    /// For a member of a list of records: no two records may have the same value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unique: bool,
    /// A step may leave it out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    /// Its value if a step leaves it out, written as a step would.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_value")]
    pub default: Option<Value>,
    /// The unit to which a number or an expression's result is converted; a template.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: Option<String>,
    /// The requirement or expression to whose unit a number is converted, or from whose unit a `unit` must convert.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit_of: Option<String>,
    /// For a `quantity`: it is converted to the first of these units that has its dimension.
    #[serde(default, skip_serializing_if = "is_default")]
    pub units: Vec<String>,
    /// For a `value`: the requirement whose type it must have.
    #[serde(default, skip_serializing_if = "is_default")]
    pub type_of: Option<String>,
    /// The number is a difference, not a level, so it converts without an offset.
    #[serde(default, skip_serializing_if = "is_default")]
    pub difference: bool,
    /// A number in `%` is a share of something that the element picks, and is not converted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub relative: bool,
    /// The lowest number or the shortest duration.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_value")]
    pub min: Option<Value>,
    /// The highest number or the longest duration.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_value")]
    pub max: Option<Value>,
    /// The number or duration must be more than zero.
    #[serde(default, skip_serializing_if = "is_default")]
    pub positive: bool,
    /// The number must be `min`, or else zero, plus a multiple of this.
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: Option<f64>,
    /// The `string` is a URL with one of these schemes, and without a password.
    #[serde(default, skip_serializing_if = "is_default")]
    pub schemes: Vec<String>,
    /// The type that an `expression` must give, or that a `field` must have; a template.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gives: Option<String>,
    /// The input whose fields an `expression`, `template` or `field` sees; the first, unless stated. An
    /// `expression` may instead name a `pattern` parameter, and then sees its match.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input: Option<String>,
    /// For `classes` and `constraints`: the requirement whose fields alone count, if a step binds it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub over: Option<String>,
    /// How a `template` writes the values of its placeholders; `plain` unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub placeholders: Placeholders,
    /// What the element remembers keeps its meaning when this changes, as it does with most thresholds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keeps_state: bool,
}

impl Parameter {
    /// No step gives it: the planner fills it from the knowledge.
    pub fn is_filled_in(&self) -> bool {
        self.table.is_some() || self.r#type == Some(ParameterType::Background)
    }
}

/// The kind of value that a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ParameterType {
    String,
    Boolean,
    Integer,
    Float,
    Quantity,
    Value,
    Duration,
    Window,
    Timestamp,
    Dates,
    TimeOfDay,
    TimeZone,
    Unit,
    Term,
    Area,
    Secret,
    VolumeClaim,
    ConfigMap,
    Expression,
    Template,
    Field,
    Key,
    Record,
    Pattern,
    Classes,
    Constraints,
    GraphPattern,
    Construct,
    Background,
    NewField,
}

/// How a template writes values: as they are; `readable`, rounded and with their units; or for an HTTP `url`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Placeholders {
    #[default]
    Plain,
    Readable,
    Url,
}

impl Placeholders {
    /// How people are shown a null.
    pub const NO_VALUE: &str = "(no value)";
}

/// Rows of facts: one for each instance that has all of them. Each entry is a reference.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Table {
    /// The `term` parameter that names the property which tells the rows apart.
    pub by: String,
    /// The requirement whose field is compared with that property, and gives it its type.
    pub matches: String,
    /// The list of records that name the other columns, each by its members `property`, `type` and `unit`.
    pub columns: String,
}

/// Something that must hold between parameters. A parameter that is left out, or read from events, is passed over.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Rule {
    /// The rule holds only if, for each of these references, a step chose one of these values.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_object")]
    pub when: Condition,
    /// The rule holds only if this is given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub if_given: Option<String>,
    /// The rule holds for each record of this list, whose members it names as `LIST.MEMBER`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub for_each: Option<String>,
    /// At least one of these must be given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at_least_one: Vec<String>,
    /// At most one of these may be given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at_most_one: Vec<String>,
    /// Each of these numbers or durations is at most the next. `LIST.MEMBER` stands for that member of every record.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ordered: Vec<String>,
    /// With `ordered`: no two may be equal.
    #[serde(default, skip_serializing_if = "is_default")]
    pub strictly: bool,
    /// With `ordered`: each is at most this many times the one before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_ratio: Option<f64>,
    /// With `ordered`: only `maxRatio` counts, so one may also be less than the one before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub any_order: bool,
    /// The requirement whose field `types` and `convertsTo` are about.
    #[serde(default, skip_serializing_if = "is_default")]
    pub field: Option<String>,
    /// With `field`: it has one of these types.
    #[serde(default, skip_serializing_if = "is_default")]
    pub types: Vec<FieldType>,
    /// With `field`: its unit, if it has one, converts to this one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub converts_to: Option<String>,
    /// This text must be a regular expression.
    #[serde(default, skip_serializing_if = "is_default")]
    pub regex: Option<String>,
    /// The parameter that `hasForm` is about.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: Option<String>,
    /// With `text`: the whole of it matches this regular expression.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_form: Option<String>,
    /// For an adapter: these fields include all that its stream cannot do without, but for the stream's time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub supplies: Option<String>,
    /// How to put it right, for the author of a step that breaks the rule.
    #[serde(default, skip_serializing_if = "is_default")]
    pub help: Option<String>,
}
