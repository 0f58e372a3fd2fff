//! Reads messages in any format, by turning them into JSON for the [`super::decoder`].

use penstock_model::{invocation::Transport, schema::Field};
use penstock_sdk::{Failure, SetupError};

use super::csv;
use crate::connect::Setback;

pub struct Reader {
    form: Form,
}

enum Form {
    Json,
    Csv(Box<csv::Transcoder>),
}

impl Reader {
    /// `fields` are those of the message's payload.
    pub fn new(transport: &Transport, fields: &[Field]) -> Result<Self, SetupError> {
        let form = match transport.format.as_str() {
            "json" => Form::Json,
            "csv" => Form::Csv(Box::new(csv::Transcoder::new(fields))),
            other => return Err(SetupError::Invalid(format!("the format `{other}` cannot be read"))),
        };
        Ok(Self { form })
    }

    /// Appends the message to `out` as JSON, or nothing if it fails. The values are not checked against their fields.
    pub fn to_json(&mut self, message: &[u8], out: &mut Vec<u8>) -> Result<(), Setback> {
        match &mut self.form {
            Form::Json => out.extend_from_slice(message),
            Form::Csv(csv) => csv.transcode(message, out).map_err(Failure::Failed)?,
        }
        Ok(())
    }
}
