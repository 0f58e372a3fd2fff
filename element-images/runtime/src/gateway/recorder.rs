//! Makes the records of a stream's topic from the events of a file.

use std::collections::{BTreeMap, btree_map::Entry};

use jiff::Timestamp;
use penstock_model::{
    invocation::{InputStream, Transport},
    resources::{EventStreamSpec, Grounding},
    schema::{self, Field, FieldType},
};
use penstock_sdk::{Failure, SetupError, Slot, Value};

use super::{
    addressee::SENT,
    protocol::{Event, Payload},
};
use crate::{
    connect::Setback,
    formats::{
        Writer,
        decoder::{Column, Decoder, Drift, Raw, Reading},
        json::{self, ValueEncoder},
    },
    kafka::LARGEST_RECORD,
};

pub struct Recorder {
    fields: Vec<Field>,
    transport: Transport,
    /// No message could be made of an event, since fields come from its topic or it is one of many.
    is_unpacked: bool,
    decoder: Decoder,
    time: Option<Slot>,
    key: Vec<(Slot, ValueEncoder)>,
    /// The times at which a field changed its form, and the forms that were needed, by how many changes lie ahead.
    changes: Vec<Timestamp>,
    forms: BTreeMap<usize, Form>,
    newest: Option<Timestamp>,
    /// Fields that events had but the stream does not declare. They are left out.
    pub drift: Drift,
}

pub struct Recorded {
    pub event: Event,
    pub time: Option<Timestamp>,
    pub is_out_of_range: bool,
}

/// The fields as they were sent at some time. Readers expect an old event with its old names and units.
struct Form {
    decoder: Decoder,
    writer: Writer,
}

impl Recorder {
    pub fn new(stream: &EventStreamSpec) -> Result<Self, SetupError> {
        let Grounding { topic, registry, .. } = stream.grounding.clone().unwrap_or_default();
        let (format, registry) = (stream.format().to_owned(), registry.map(Box::new));
        let transport = Transport { format, topic, registry, ..Transport::default() };
        Self::of(&stream.fields, stream.time.field.as_ref(), &stream.key, transport, stream.is_unpacked())
    }

    pub(super) fn of_input(input: &InputStream) -> Result<Self, SetupError> {
        Self::of(&input.fields, input.time.field.as_ref(), &[], input.grounding.clone(), input.message.is_some())
    }

    fn of(
        fields: &[Field],
        time: Option<&String>,
        key: &[String],
        transport: Transport,
        is_unpacked: bool,
    ) -> Result<Self, SetupError> {
        let json = || Transport { format: "json".to_owned(), ..Transport::default() };
        let transport = if is_unpacked { json() } else { transport };
        Writer::new(&transport, fields)?;
        let all = schema::walk(fields);
        let only_time = all.iter().find(|(_, field)| field.r#type == FieldType::Timestamp).map(|(name, _)| name);
        let time = time.or(only_time);
        let find = |name: &String| {
            let found = Slot::find(fields, name).zip(schema::find(fields, name));
            let (slot, (_, field)) = found.ok_or_else(|| SetupError::UnknownField(name.clone()))?;
            Ok((slot, ValueEncoder::new(field)))
        };
        Ok(Self {
            decoder: Decoder::new(fields, &[], time.map(String::as_str))?,
            time: time.map(find).transpose()?.map(|(slot, _)| slot),
            key: key.iter().map(find).collect::<Result<_, SetupError>>()?,
            changes: all.iter().filter_map(|(_, field)| field.since).collect(),
            fields: fields.to_vec(),
            transport,
            is_unpacked,
            forms: BTreeMap::new(),
            newest: None,
            drift: Drift::default(),
        })
    }

    pub fn columns(&self) -> &[Column] {
        self.decoder.columns()
    }

    pub fn has_time(&self) -> bool {
        self.time.is_some()
    }

    /// Fails with what a dead letter would say.
    pub fn record(&mut self, raw: Raw<'_>) -> Result<Recorded, Setback> {
        let (newest, arrival, mut values) = (self.newest, self.time.is_none().then(Timestamp::now), Vec::new());
        let mut reading = Reading { newest, drift: &mut self.drift, out_of_range: None, time: arrival };
        self.decoder.decode(raw, &mut reading, &mut values).map_err(Failure::Failed)?;
        let is_out_of_range = reading.out_of_range.is_some();
        let time = self.time.as_ref().and_then(|slot| slot.of(&values).as_timestamp());
        let at =
            time.or(arrival).ok_or_else(|| Setback::refused("it has no value in the field that holds its time"))?;
        self.newest = newest.max(time);
        let key = self.key_of(&values);

        let ahead = self.changes.iter().filter(|change| at < **change).count();
        let form = match self.forms.entry(ahead) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Form::at(&self.fields, at, &self.transport).map_err(Setback::refused)?),
        };
        if ahead > 0 {
            form.decode(raw, self.decoder.columns(), newest, &mut values).map_err(Failure::Failed)?;
        }
        let mut value = Vec::new();
        form.writer.write(&values, &mut value)?;
        if value.len() + key.as_ref().map_or(0, Vec::len) > LARGEST_RECORD {
            return Err(Setback::refused(format!("at {} bytes it is too large for a Kafka record", value.len())));
        }
        let key = key.map(|key| String::from_utf8_lossy(&key).into_owned());
        let key = if self.is_unpacked { Some(format!("{SENT}{}", key.unwrap_or_default())) } else { key };
        Ok(Recorded { event: Event { key, value: Payload::new(&value, form.writer.is_text()) }, time, is_out_of_range })
    }

    /// As a `kafka-publisher` writes it.
    fn key_of(&self, values: &[Value]) -> Option<Vec<u8>> {
        let mut key = Vec::new();
        match self.key.as_slice() {
            [] => return None,
            [(slot, encoder)] => encoder.encode_bare(slot.of(values), &mut key),
            parts => json::write_between(b"[]", parts.iter(), &mut key, |(slot, encoder), key| {
                encoder.encode(slot.of(values), key);
            }),
        }
        Some(key)
    }
}

impl Form {
    fn at(fields: &[Field], time: Timestamp, transport: &Transport) -> Result<Self, SetupError> {
        let fields: Vec<_> = fields.iter().map(|field| as_at(field, time)).collect();
        Ok(Self { decoder: Decoder::new(&fields, &[], None)?, writer: Writer::new(transport, &fields)? })
    }

    /// Reads an event without bringing it to today's form. Cells come by `columns`, which has former names too.
    fn decode(
        &self,
        raw: Raw<'_>,
        columns: &[Column],
        newest: Option<Timestamp>,
        values: &mut Vec<Value>,
    ) -> Result<(), String> {
        let mut reading = Reading { newest, drift: &mut Drift::default(), out_of_range: None, time: None };
        let Raw::Cells(cells) = raw else { return self.decoder.decode(raw, &mut reading, values) };
        let present = (0..columns.len()).filter(|&index| columns[index].former_of.is_none());
        let cell = |(index, wanted): (usize, &Column)| {
            let former = columns.iter().position(|it| it.former_of == Some(index) && it.name == wanted.name);
            *cells.get(former.unwrap_or(index))?
        };
        let cells: Vec<_> = present.zip(self.decoder.columns()).map(cell).collect();
        self.decoder.decode(Raw::Cells(&cells), &mut reading, values)
    }
}

fn as_at(field: &Field, time: Timestamp) -> Field {
    let was = field.was.clone().filter(|_| field.since.is_some_and(|since| time < since)).unwrap_or_default();
    Field {
        name: was.name.unwrap_or_else(|| field.name.clone()),
        fields: field.fields.iter().map(|inner| as_at(inner, time)).collect(),
        since: None,
        was: None,
        ..field.clone()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn recorder(format: &str) -> Recorder {
        let flow = json!({"name": "flow", "type": "float", "unit": "L/min", "since": "1970-01-01T00:01:00Z",
                          "was": {"name": "rate", "unit": "m3/h"}});
        let fields = json!([{"name": "site", "type": "string"}, {"name": "pump", "type": "integer"},
                            {"name": "at", "type": "timestamp", "encoding": "epochSeconds"}, flow]);
        let stream = json!({"key": ["site", "pump"], "fields": fields, "grounding": {"topic": "t", "format": format}});
        Recorder::new(&serde_json::from_value(stream).unwrap()).unwrap()
    }

    #[test]
    fn an_old_event_keeps_its_former_name_and_unit() {
        let row = |at, flow, rate| [Some("a,b"), Some("7"), Some(at), flow, rate];
        let (old, new) = (row("10", None, Some("3")), row("70", Some("50"), None));
        let value =
            |format, cells| recorder(format).record(Raw::Cells(cells)).unwrap().event.value.as_written().to_owned();
        assert_eq!(value("json", &old), r#"{"site":"a,b","pump":7,"at":10,"rate":3.0}"#);
        assert_eq!(value("json", &new), r#"{"site":"a,b","pump":7,"at":70,"flow":50.0}"#);

        let event = recorder("csv").record(Raw::Json(br#"{"rate":3,"at":10,"pump":7,"site":"a,b"}"#)).unwrap().event;
        assert_eq!(event, Event { key: Some(r#"["a,b",7]"#.into()), value: Payload::Text(r#""a,b",7,10,3.0"#.into()) });
    }
}
