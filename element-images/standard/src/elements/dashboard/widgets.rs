//! The widgets of a dashboard, and which of them suit which fields.

use penstock_sdk::{
    conversion,
    model::{
        resolved::Amount,
        schema::{FieldType, Range},
        units::Unit,
    },
};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::columns::Column;

/// How many fields get charts that nobody asked for.
const MOST_SHOWN: usize = 6;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Line,
    Gauge,
    Value,
    #[default]
    Table,
    Bar,
    Map,
    Heatmap,
}

/// As a step writes it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Widget {
    r#type: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    fields: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    latitude: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    longitude: Option<String>,
    #[serde(skip_serializing)]
    min: Option<Amount>,
    #[serde(skip_serializing)]
    max: Option<Amount>,
}

#[derive(Serialize)]
pub struct Proposal {
    pub widget: Widget,
    /// It is shown unless the step chooses.
    pub shown: bool,
}

impl Widget {
    pub fn named(&self) -> impl Iterator<Item = &str> {
        let bounds = [&self.min, &self.max].into_iter().filter_map(|bound| match bound {
            Some(Amount::Field { field, .. }) => Some(field),
            _ => None,
        });
        let single = [&self.field, &self.latitude, &self.longitude].into_iter().flatten();
        single.chain(&self.fields).chain(bounds).map(String::as_str)
    }

    pub fn needs_history(&self) -> bool {
        matches!(self.r#type, Kind::Line | Kind::Heatmap | Kind::Map)
    }

    /// With every conversion worked out, so that a viewer needs to know no unit.
    pub fn heading(&self, columns: &[Column]) -> Json {
        let bound = |amount: &Amount| match amount {
            Amount::Field { field, convert } => {
                let convert = convert.as_ref().and_then(|it| conversion(&it.from, &it.to, it.difference).ok());
                let [offset, one] = [0.0, 1.0].map(|number| convert.as_ref().map_or(number, |it| it.apply(number)));
                json!({"field": field, "factor": one - offset, "offset": offset})
            }
            fixed => json!(fixed),
        };
        let degrees = |name: &Option<String>| {
            let column = columns.iter().find(|it| Some(&it.field.name) == name.as_ref());
            column.and_then(degrees_in).unwrap_or(1.0)
        };
        let mut heading = json!(self);
        (heading["min"], heading["max"]) = (json!(self.min.as_ref().map(bound)), json!(self.max.as_ref().map(bound)));
        if self.r#type == Kind::Map {
            heading["degrees"] = json!([degrees(&self.latitude), degrees(&self.longitude)]);
        }
        heading
    }
}

/// How many degrees one of its unit is, if that is an angle.
fn degrees_in(column: &Column) -> Option<f64> {
    Some(column.unit()?.conversion_to(&Unit::parse("deg").ok()?, true)?.apply(1.0))
}

/// The last word of a name or of a term, in small letters.
fn last_word(text: &str) -> String {
    text.rsplit(['#', '/', ':', '.', '_']).next().unwrap_or_default().to_lowercase()
}

/// Whether its meaning is one of these words; or, if it states none, its name.
fn is_called(column: &Column, words: &[&str]) -> bool {
    words.contains(&last_word(column.field.means.as_ref().unwrap_or(&column.field.name)).as_str())
}

fn is_coordinate(column: &Column, words: &[&str]) -> bool {
    let is_angle = column.field.unit.is_none() || degrees_in(column).is_some();
    column.field.r#type.is_number() && is_angle && is_called(column, words)
}

/// A number that is measured or counted, and no code or name.
fn is_measure(column: &Column) -> bool {
    let is_name = column.field.unit.is_none() && is_called(column, &["id", "identifier", "serial", "code"]);
    column.field.r#type.is_number() && column.field.one_of.is_empty() && !is_name
}

/// All widgets that suit these fields, in the order in which they are best shown.
pub fn propose(columns: &[Column], is_fleet: bool) -> Vec<Proposal> {
    let name = |column: &Column| Some(column.field.name.clone());
    let of = |r#type, column: &Column, shown| {
        let widget = match r#type {
            Kind::Line => Widget { r#type, fields: Vec::from_iter(name(column)), ..Widget::default() },
            _ => Widget { r#type, field: name(column), ..Widget::default() },
        };
        Proposal { widget, shown }
    };
    let coordinates = |words| columns.iter().filter(move |it| is_coordinate(it, words));
    let positions: Vec<_> =
        coordinates(&["lat", "latitude"]).zip(coordinates(&["lon", "lng", "long", "longitude"])).collect();
    let is_placed =
        |it: &Column| positions.iter().any(|(latitude, longitude)| [latitude.id, longitude.id].contains(&it.id));
    let mut measures: Vec<_> = columns.iter().filter(|it| is_measure(it) && !is_placed(it)).collect();
    // What has a unit or a meaning was described with more care, and is likely to matter more.
    measures.sort_by_key(|it| it.field.unit.is_none() && it.field.means.is_none());

    let mut proposals = Vec::new();
    for (place, (latitude, longitude)) in positions.iter().enumerate() {
        let map =
            Widget { r#type: Kind::Map, latitude: name(latitude), longitude: name(longitude), ..Widget::default() };
        proposals.push(Proposal { widget: map, shown: place == 0 });
    }
    for (place, column) in measures.iter().enumerate() {
        let has_range = matches!(column.field.range, Some(Range { min: Some(min), max: Some(max) }) if min < max);
        let current = match (has_range, is_fleet) {
            (true, _) => Kind::Gauge,
            (false, true) => Kind::Bar,
            (false, false) => Kind::Value,
        };
        let kinds = [Kind::Line, Kind::Gauge, Kind::Value, Kind::Bar, Kind::Heatmap].into_iter();
        let is_shown = |kind| place < MOST_SHOWN && [Kind::Line, current].contains(&kind);
        proposals.extend(kinds.map(|kind| of(kind, column, is_shown(kind))));
    }
    let others = columns.iter().filter(|it| !is_measure(it) && it.field.r#type != FieldType::Timestamp);
    let mut states = 0;
    for column in others {
        let is_boolean = column.field.r#type == FieldType::Boolean;
        let is_state = is_boolean || !column.field.one_of.is_empty();
        states += usize::from(is_state);
        proposals.push(of(Kind::Value, column, is_state && states <= MOST_SHOWN / 2));
        if is_boolean {
            proposals.extend([Kind::Line, Kind::Heatmap].map(|kind| of(kind, column, false)));
        }
    }
    proposals.push(Proposal { widget: Widget::default(), shown: true });
    proposals
}
