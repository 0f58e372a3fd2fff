//! Writes events in any format.

use penstock_model::{invocation::Transport, schema::Field};
use penstock_sdk::{SetupError, Value};

use super::{csv, json};
use crate::connect::Setback;

/// Writes events of one schema, each as one message.
pub struct Writer {
    form: Form,
}

enum Form {
    Json(json::Encoder),
    Csv(csv::Encoder),
}

impl Writer {
    pub fn new(transport: &Transport, fields: &[Field]) -> Result<Self, SetupError> {
        let form = match transport.format.as_str() {
            "json" => Form::Json(json::Encoder::new(fields)),
            "csv" => Form::Csv(csv::Encoder::new(fields)),
            other => return Err(SetupError::Invalid(format!("the format `{other}` cannot be written"))),
        };
        Ok(Self { form })
    }

    /// Appends the event to `out`, or nothing if it fails.
    #[inline]
    pub fn write(&mut self, values: &[Value], out: &mut Vec<u8>) -> Result<(), Setback> {
        match &mut self.form {
            Form::Json(json) => json.encode(values, out),
            Form::Csv(csv) => csv.encode(values, out),
        }
        Ok(())
    }

    pub fn media_type(&self) -> &'static str {
        match self.form {
            Form::Json(_) => "application/json",
            Form::Csv(_) => "text/csv",
        }
    }

    /// Whether its messages are UTF-8 text.
    pub fn is_text(&self) -> bool {
        true
    }
}
