//! What a stream step would make of a record.

use jiff::Timestamp;
use penstock_model::invocation::InputStream;
use penstock_sdk::Slot;

use crate::{
    formats::{
        csv,
        decoder::{Decoder, Drift, Raw, Reading},
    },
    kafka::LARGEST_RECORD,
};

/// The event's time, if a field holds it; or why the record would become a dead letter.
pub fn check(input: &InputStream, record: &[u8]) -> Result<Option<Timestamp>, String> {
    if record.len() > LARGEST_RECORD {
        return Err(format!("at {} bytes it is too large for a Kafka record", record.len()));
    }
    let time_field = input.time.field.as_deref();
    let decoder = Decoder::new(&input.fields, &input.unused, time_field).map_err(|why| why.to_string())?;
    let (drift, time, mut values) = (&mut Drift::default(), time_field.is_none().then(Timestamp::now), Vec::new());
    let mut reading = Reading { newest: None, drift, out_of_range: None, time };
    if input.grounding.format == "csv" {
        let mut splitter = csv::Splitter::new(decoder.columns().iter().filter(|it| it.former_of.is_none()).count());
        let mut row = csv::Cells::new();
        splitter.split(record, &mut row)?;
        let (mut row, mut cells) = (row.into_iter().flatten(), Vec::new());
        for column in decoder.columns() {
            cells.push(column.former_of.map_or_else(|| row.next(), |present| *cells.get(present)?));
        }
        decoder.decode(Raw::Cells(&cells), &mut reading, &mut values)?;
    } else {
        decoder.decode(Raw::Json(record), &mut reading, &mut values)?;
    }
    match reading.out_of_range {
        Some(why) if input.reject_out_of_range => Err(why),
        _ => Ok(time_field.and_then(|name| Slot::find(&input.fields, name)?.of(&values).as_timestamp())),
    }
}
