//! What a stream step would make of a record.

use jiff::Timestamp;
use penstock_model::invocation::InputStream;
use penstock_sdk::{SetupError, Slot, Time, timestamp_of};

use crate::{
    connect::{Message, Unavailable},
    formats::{
        decoder::{Decoder, Drift, Raw, Reading},
        message::{Found, Opener, Part},
    },
    kafka::LARGEST_RECORD,
};

pub struct Entry<'a> {
    pub input: &'a InputStream,
    decoder: Decoder,
    opener: Opener,
}

/// One event of a record.
pub struct Judged {
    pub part: Option<Part>,
    /// What to write so that the stream step gets this event and no other.
    pub record: Vec<u8>,
    /// Its time, if a field holds it; or why it would become a dead letter.
    pub verdict: Result<Option<Timestamp>, String>,
}

impl<'a> Entry<'a> {
    pub fn new(input: &'a InputStream) -> Result<Self, SetupError> {
        let decoder = Decoder::new(&input.fields, &input.unused, input.time.field.as_deref())?;
        Ok(Self { opener: Opener::new(input, decoder.columns())?, input, decoder })
    }

    /// The events that are not passed over; only the one at a place, if that is given and the message has several.
    pub fn open(&mut self, message: Message<'_>, arrival: Time, only: Option<u32>) -> Result<Vec<Judged>, Unavailable> {
        let (Self { input, decoder, opener }, mut judged) = (self, Vec::new());
        opener.open(message, arrival, |Found { event, original, part }| {
            if part.zip(only).is_some_and(|(part, index)| part.index != index) {
                return;
            }
            let record = match event {
                Ok(Raw::Json(json)) if input.message.is_some() => json,
                _ => original,
            };
            let verdict = match record.len() {
                size if size > LARGEST_RECORD => Err(format!("at {size} bytes it is too large for a Kafka record")),
                _ => event.and_then(|raw| decode(input, decoder, raw, arrival)),
            };
            judged.push(Judged { part, record: record.to_vec(), verdict });
        })?;
        Ok(judged)
    }
}

fn decode(input: &InputStream, decoder: &Decoder, raw: Raw<'_>, arrival: Time) -> Result<Option<Timestamp>, String> {
    let (time_field, drift, mut values) = (input.time.field.as_deref(), &mut Drift::default(), Vec::new());
    let time = time_field.is_none().then(|| timestamp_of(arrival));
    let mut reading = Reading { newest: None, drift, out_of_range: None, time };
    decoder.decode(raw, &mut reading, &mut values)?;
    match reading.out_of_range {
        Some(why) if input.reject_out_of_range => Err(why),
        _ => Ok(time_field.and_then(|name| Slot::find(&input.fields, name)?.of(&values).as_timestamp())),
    }
}
