//! The planner's messages, for people who see forms and no manifest.

use penstock_model::{schema::Field, units::Unit};

use crate::{
    PlannedStep,
    knowledge::{Knowledge, Term},
    passes::mediators::{BRIDGE, CONVERT_UNIT},
};

const PLAINER: [(&str, &str); 7] = [
    (" in `with`", ""),
    ("a float in", "a number in"),
    ("needs a float", "needs a number"),
    ("is a float", "is a decimal number"),
    ("an integer", "a whole number"),
    ("a string", "text"),
    ("a timestamp", "a time"),
];
/// The built-in prefixes come without their vocabularies.
const LABELS: [(&str, &str); 3] = [("geo:lat", "latitude"), ("geo:long", "longitude"), ("geo:alt", "altitude")];

/// A message as a sentence, with labels for terms and everyday symbols for units.
pub fn sentence(message: &str, knowledge: &Knowledge) -> String {
    let message = PLAINER.iter().fold(message.to_owned(), |text, (jargon, plain)| text.replace(jargon, plain));
    let mut parts: Vec<String> = message.split('`').map(str::to_owned).collect();
    for quoted in (1..parts.len()).step_by(2) {
        let follows = |words: &[&str]| words.iter().any(|word| parts[quoted - 1].ends_with(word));
        if follows(&[" in ", "use ", "converts to "]) && !parts[quoted].is_empty() {
            parts[quoted] = symbol(&parts[quoted]);
        } else if follows(&["means ", "of type ", "instance of ", "of class "]) {
            parts[quoted] = label(&parts[quoted], knowledge);
        }
    }
    let mut text = parts.join("`");
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    if text.ends_with(['.', '?']) { text } else { text + "." }
}

/// The text itself, if it is no unit or its symbol is too slight to stand alone.
pub fn symbol(unit: &str) -> String {
    Unit::parse(unit)
        .ok()
        .map(|unit| unit.symbol())
        .filter(|it| !it.is_empty() && it != "°")
        .unwrap_or_else(|| unit.to_owned())
}

/// The term itself, if it has no label.
pub fn label(term: &str, knowledge: &Knowledge) -> String {
    knowledge.term(term).map_or_else(|_| term.to_owned(), |term| label_of(&term, knowledge))
}

pub fn label_of(term: &Term, knowledge: &Knowledge) -> String {
    let compact = knowledge.compact(term);
    let stated = knowledge.term("rdfs:label").ok().and_then(|label| knowledge.facts(term, &label).into_iter().next());
    let built_in = LABELS.iter().find(|(known, _)| *known == compact).map(|(_, label)| *label);
    stated.as_ref().and_then(|label| label.as_str()).or(built_in).map_or(compact.clone(), str::to_owned)
}

/// "°C · oil temperature", or else the type.
pub fn detail(field: &Field, knowledge: &Knowledge) -> String {
    use penstock_model::schema::FieldType::*;
    let kind = match field.r#type {
        Boolean => "yes or no",
        Integer => "whole number",
        Float => "number",
        String => "text",
        Timestamp => "time",
        Object => "group of fields",
        List => "list",
    };
    let form = field.unit.as_deref().map_or(kind.to_owned(), symbol);
    field.means.iter().fold(form, |form, means| format!("{form} · {}", label(means, knowledge)))
}

pub fn why_inserted(step: &PlannedStep) -> String {
    let text = |key: &str| step.with.get(key).and_then(|value| value.as_str()).unwrap_or_default();
    let is_standby = step.name.contains(":standby:");
    match step.element.as_deref() {
        Some(CONVERT_UNIT) => {
            format!("Converts `{}` to `{}`, as the next step needs it.", text("field"), symbol(text("to")))
        }
        Some(BRIDGE) if step.name.ends_with(":where") => "Applies the next step's condition for it.".to_owned(),
        Some(BRIDGE) => "Passes the events on in a form that the next step can read.".to_owned(),
        Some(_) if step.name.ends_with(":failover") => "Changes over to a standby while the stream fails.".to_owned(),
        Some(_) if is_standby => "Gives a standby the fields of the stream that it stands in for.".to_owned(),
        None if is_standby => "Stands by for when the stream fails.".to_owned(),
        Some(_) => "Applies a context: when, where or in which state a step is active, and its settings.".to_owned(),
        None => "Tells when a context opens and closes.".to_owned(),
    }
}
