//! Writes a field's value as a member of an event's JSON. Each member is followed by a comma.

use penstock_model::{
    expression::Operation,
    invocation::InputStream,
    schema::{Field, FieldType},
};
use penstock_sdk::Value;

use crate::formats::json::{ValueEncoder, label, write_text};

pub struct Target {
    pub field: Field,
    /// What is wrong with its value matters to this pipeline.
    pub is_used: bool,
    /// Its name, and its former one, since the event's time says which is read.
    labels: Vec<Vec<u8>>,
    encoder: ValueEncoder,
}

impl Target {
    pub fn new(field: &Field, input: &InputStream) -> Self {
        let former = field.was.iter().filter_map(|was| was.name.as_ref());
        let mut condition = input.message.iter().flat_map(|rules| &rules.condition).flat_map(|it| &it.program);
        let decides = condition.any(|operation| matches!(operation, Operation::Field(name) if *name == field.name));
        Self {
            is_used: decides || !input.unused.contains(&field.name),
            labels: former.chain([&field.name]).map(|name| label(name)).collect(),
            encoder: ValueEncoder::new(field),
            field: field.clone(),
        }
    }

    fn write(&self, out: &mut Vec<u8>, value: impl Fn(&mut Vec<u8>)) {
        for label in &self.labels {
            out.extend_from_slice(label);
            value(out);
            out.push(b',');
        }
    }

    pub fn json(&self, json: &str, out: &mut Vec<u8>) {
        self.write(out, |out| out.extend_from_slice(json.as_bytes()));
    }

    pub fn value(&self, value: &Value, out: &mut Vec<u8>) {
        self.write(out, |out| self.encoder.encode(value, out));
    }

    /// The decoder reads any type from a text, but does not know a switch's words.
    pub fn text(&self, text: &str, out: &mut Vec<u8>) {
        let is = |word: &str| self.field.r#type == FieldType::Boolean && text.trim().eq_ignore_ascii_case(word);
        match (is("on"), is("off")) {
            (false, false) => self.write(out, |out| write_text(text, out)),
            (is_on, _) => self.value(&is_on.into(), out),
        }
    }

    /// A value that stands alone, which a device may or may not have written as JSON.
    pub fn bare(&self, value: &str, out: &mut Vec<u8>) {
        match value.starts_with('"').then(|| serde_json::from_str::<String>(value)) {
            Some(Ok(text)) => self.text(&text, out),
            _ if value == "null" => self.json(value, out),
            _ => self.text(value, out),
        }
    }
}
