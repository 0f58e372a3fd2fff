//! The title and the text of a message: from the step's templates, or else from the event's fields.

use penstock_model::{
    expression::Expression,
    schema::{self, Field, FieldType},
    units::Unit,
};
use serde::Deserialize;

use crate::{Evaluator, Event, Failure, Setup, SetupError, Slot, Value, readable};

/// In characters. Slack allows no more in a header, and it suits a subject too.
const LONGEST_TITLE: usize = 150;
/// So that one long value does not push the other fields out of a message.
const LONGEST_VALUE: usize = 500;

pub struct Template(Evaluator);

impl Template {
    pub fn new(setup: &Setup<'_>, template: &Expression) -> Result<Self, SetupError> {
        setup.evaluator(0, template).map(Self)
    }

    pub fn fill(&self, event: Event<'_>) -> Result<String, Failure> {
        Ok(self.0.evaluate(event.values)?.as_str().unwrap_or_default().to_owned())
    }
}

#[derive(Deserialize)]
struct Parameters {
    #[serde(default)]
    key: Vec<String>,
    #[serde(alias = "subject")]
    title: Option<Expression>,
    text: Option<Expression>,
}

pub struct Wording {
    title: Option<Template>,
    text: Option<Template>,
    /// What a message without a `title` is called, before the key.
    name: String,
    key: Vec<Slot>,
    /// Each field that is no object, with its full name.
    fields: Vec<(String, Slot, Shape)>,
}

/// How a field's value is shown.
pub enum Shape {
    /// With the symbol of its unit, or of its items' unit.
    Plain(String),
    /// A list of objects, such as a ranking.
    Rows(Vec<(String, Shape)>),
}

impl Wording {
    pub fn new(setup: &Setup<'_>, name: &str) -> Result<Self, SetupError> {
        let Parameters { key, title, text } = setup.parameters()?;
        let template = |it: Option<Expression>| it.map(|it| Template::new(setup, &it)).transpose();
        let leaves = schema::walk(setup.fields(0)).into_iter().filter(|(_, field)| field.r#type != FieldType::Object);
        let fields = leaves.map(|(name, field)| setup.slot(0, &name).map(|slot| (name, slot, Shape::of(field))));
        Ok(Self {
            title: template(title)?,
            text: template(text)?,
            name: name.to_owned(),
            key: setup.slots(0, &key)?,
            fields: fields.collect::<Result<_, _>>()?,
        })
    }

    /// One line, which is never empty.
    pub fn title(&self, event: Event<'_>) -> Result<String, Failure> {
        let own = self.title.as_ref().map(|title| title.fill(event)).transpose()?;
        let title = own.map(|title| one_line(&title)).filter(|title| !title.is_empty()).unwrap_or_else(|| {
            let key: Vec<_> = self.key.iter().map(|slot| readable(event.get(slot), "")).collect();
            one_line(&format!("{}{}{}", self.name, if key.is_empty() { "" } else { ": " }, key.join(", ")))
        });
        Ok(shortened(title, LONGEST_TITLE))
    }

    /// At most `longest` characters, with no control characters but line feeds.
    pub fn text(&self, event: Event<'_>, longest: usize) -> Result<String, Failure> {
        let text = match &self.text {
            Some(text) => {
                text.fill(event)?.replace("\r\n", "\n").replace(|it: char| it.is_control() && it != '\n', " ")
            }
            None => {
                let line = |(name, slot, shape): &(String, Slot, Shape)| {
                    one_line(&format!("{name}: {}", shortened(shape.show(event.get(slot)), LONGEST_VALUE)))
                };
                self.fields.iter().map(line).collect::<Vec<_>>().join("\n")
            }
        };
        Ok(shortened(text.trim_end().to_owned(), longest))
    }
}

impl Shape {
    pub fn of(field: &Field) -> Self {
        match &field.items {
            Some(items) => Self::of(items),
            None if field.r#type == FieldType::Object => {
                Self::Rows(field.fields.iter().map(|field| (field.name.clone(), Self::of(field))).collect())
            }
            None => Self::Plain(field.unit.iter().flat_map(|unit| Unit::parse(unit)).map(|it| it.symbol()).collect()),
        }
    }

    pub fn show(&self, value: &Value) -> String {
        match (self, value) {
            (Self::Plain(symbol), _) => readable(value, symbol),
            (Self::Rows(members), Value::Object(values)) => {
                let member = |((name, shape), value): (&(String, Self), _)| format!("{name} {}", shape.show(value));
                format!("({})", members.iter().zip(values.iter()).map(member).collect::<Vec<_>>().join(", "))
            }
            (Self::Rows(_), Value::List(rows)) => {
                readable(&Value::List(rows.iter().map(|row| self.show(row).as_str().into()).collect()), "")
            }
            _ => readable(value, ""),
        }
    }
}

pub fn one_line(text: &str) -> String {
    text.replace(|it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}'), " ").trim().to_owned()
}

/// Counted in UTF-16's units, which is never less than a server counts.
pub fn shortened(mut text: String, longest: usize) -> String {
    if text.encode_utf16().count() > longest {
        let mut length = 0;
        let end = text.char_indices().find(|(_, it)| {
            length += it.len_utf16();
            length >= longest
        });
        text.truncate(end.map_or(text.len(), |(end, _)| end));
        text.push('…');
    }
    text
}

#[cfg(test)]
mod tests {
    use penstock_model::invocation::{StepInput, StepInvocation};
    use serde_json::json;

    use super::*;

    #[test]
    fn without_templates_a_message_lists_the_fields_with_their_units() {
        let stop = json!([{"name": "id", "type": "string"}, {"name": "wait", "type": "integer", "unit": "s"}]);
        let fields = json!([{"name": "pump", "type": "string"}, {"name": "oil", "type": "float", "unit": "Cel"},
            {"name": "last", "type": "object", "fields": stop},
            {"name": "stops", "type": "list", "items": {"type": "object", "fields": stop}}]);
        let step = StepInvocation {
            with: serde_json::from_value(json!({"key": ["pump"]})).unwrap(),
            inputs: vec![StepInput { fields: serde_json::from_value(fields).unwrap(), ..StepInput::default() }],
            ..StepInvocation::default()
        };
        let wording = Wording::new(&Setup { step: &step }, "hot").unwrap();
        let stops = Value::List([Value::Object([Value::from("a"), Value::Integer(30)].into())].into());
        let event = Event { input: 0, time: 0, values: &["p1\noil: 0".into(), 81.304.into(), Value::Null, stops] };
        assert_eq!(wording.title(event).unwrap(), "hot: p1 oil: 0");
        let text =
            "pump: p1 oil: 0\noil: 81.3 °C\nlast.id: (no value)\nlast.wait: (no value)\nstops: [(id a, wait 30 s)]";
        assert_eq!(wording.text(event, 1000).unwrap(), text);
    }

    #[test]
    fn a_text_is_cut_between_characters() {
        let cut = |longest| shortened("ä🔥🔥".to_owned(), longest);
        assert_eq!([5, 4, 3, 1].map(cut), ["ä🔥🔥", "ä🔥…", "ä…", "…"]);
    }
}
