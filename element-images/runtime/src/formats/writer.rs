//! Writes events in any format.

use penstock_model::{invocation::Transport, schema::Field};
use penstock_sdk::{SetupError, Value};

use super::{
    avro, csv, json,
    packed::{self, Cbor, MessagePack},
    protobuf,
    rdf::{self, JsonLd, Predicates},
    shape::Shape,
    thrift::{self, Protocol},
    transcript::Done,
    xml,
};
use crate::connect::{Setback, Unavailable};

/// Writes events of one schema, each as one message.
pub struct Writer {
    form: Form,
    media_type: &'static str,
}

enum Form {
    Json(json::Encoder),
    Csv(csv::Encoder),
    Xml(Box<xml::Encoder>),
    JsonLd(Box<JsonLd>),
    Turtle(Predicates),
    Avro(Box<avro::Framing>, Box<Shape>),
    /// It needs nothing but the event's shape.
    Binary(fn(&[Value], &Shape, &mut Vec<u8>) -> Done, Box<Shape>),
}

impl Writer {
    pub fn new(transport: &Transport, fields: &[Field]) -> Result<Self, SetupError> {
        let event = || Box::new(Shape::of_event(fields));
        let (form, media_type) = match transport.format.as_str() {
            "json" => (Form::Json(json::Encoder::new(fields)), "application/json"),
            "csv" => (Form::Csv(csv::Encoder::new(fields)), "text/csv"),
            "xml" => (Form::Xml(Box::new(xml::Encoder::new(xml::ROOT, &event()))), "application/xml"),
            "avro" => (Form::Avro(Box::new(avro::Framing::new(transport)), event()), "application/avro"),
            "protobuf" => (Form::Binary(protobuf::write, event()), "application/protobuf"),
            "thrift" => (
                Form::Binary(|values, event, out| thrift::write(Protocol::Binary, values, event, out), event()),
                "application/vnd.apache.thrift.binary",
            ),
            "thrift-compact" => (
                Form::Binary(|values, event, out| thrift::write(Protocol::Compact, values, event, out), event()),
                "application/vnd.apache.thrift.compact",
            ),
            "cbor" => (Form::Binary(packed::write::<Cbor>, event()), "application/cbor"),
            "msgpack" => (Form::Binary(packed::write::<MessagePack>, event()), "application/vnd.msgpack"),
            "jsonld" => (Form::JsonLd(Box::new(JsonLd::new(&event()))), "application/ld+json"),
            "turtle" => (Form::Turtle(Predicates::of(&event())), "text/turtle"),
            other => return Err(SetupError::Invalid(format!("the format `{other}` cannot be written"))),
        };
        Ok(Self { form, media_type })
    }

    /// Registers the schema, if there is a registry. Once this has succeeded, [`Self::write`] needs no server.
    #[inline]
    pub fn prepare(&mut self) -> Result<(), Unavailable> {
        if let Form::Avro(framing, event) = &mut self.form { framing.id(event).map(drop) } else { Ok(()) }
    }

    /// Appends the event to `out`, or nothing if it fails.
    #[inline]
    pub fn write(&mut self, values: &[Value], out: &mut Vec<u8>) -> Result<(), Setback> {
        let start = out.len();
        let mut written = Ok(());
        match &mut self.form {
            Form::Json(json) => json.encode(values, out),
            Form::Csv(csv) => csv.encode(values, out),
            Form::JsonLd(jsonld) => jsonld.write(values, out),
            Form::Turtle(predicates) => rdf::write_turtle(values, predicates, out),
            Form::Xml(xml) => written = xml.write(values, out),
            Form::Binary(write, event) => written = write(values, event, out),
            Form::Avro(framing, event) => {
                framing.write(event, out)?;
                written = avro::write(values, event, out);
            }
        }
        written.inspect_err(|_| out.truncate(start)).map_err(Setback::refused)
    }

    pub fn media_type(&self) -> &'static str {
        self.media_type
    }

    /// Whether its messages are UTF-8 text.
    pub fn is_text(&self) -> bool {
        !matches!(self.form, Form::Avro(..) | Form::Binary(..))
    }
}
