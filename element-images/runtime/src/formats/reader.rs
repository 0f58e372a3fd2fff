//! Reads messages in any format, by turning them into JSON for the [`super::decoder`].

use std::fmt::Display;

use penstock_model::{invocation::Transport, schema::Field};
use penstock_sdk::{Failure, SetupError};

use super::{
    avro, csv,
    packed::{self, Cbor, MessagePack},
    protobuf,
    rdf::{self, Graph, Predicates},
    shape::Shape,
    thrift::{self, Protocol},
    transcript::{Done, LARGEST_MESSAGE, Transcript, allowance},
    xml,
};
use crate::connect::Setback;

pub struct Reader {
    format: String,
    event: Box<Shape>,
    form: Form,
}

enum Form {
    Json,
    Csv(Box<csv::Transcoder>),
    Avro(Box<avro::Schemas>),
    Rdf(fn(&[u8], usize) -> Result<Graph, String>, Predicates),
    /// It needs nothing but the event's shape.
    Plain(fn(&[u8], &Shape, &mut Transcript<'_>) -> Done),
}

impl Reader {
    /// `fields` are those of the message's payload.
    pub fn new(transport: &Transport, fields: &[Field]) -> Result<Self, SetupError> {
        let event = Box::new(Shape::of_event(fields));
        let form = match transport.format.as_str() {
            "json" => Form::Json,
            "csv" => Form::Csv(Box::new(csv::Transcoder::new(fields))),
            "xml" => Form::Plain(xml::read),
            "avro" => Form::Avro(Box::new(avro::Schemas::new(transport, &event).map_err(SetupError::Invalid)?)),
            "protobuf" => Form::Plain(protobuf::read),
            "thrift" => Form::Plain(|message, event, json| thrift::read(Protocol::Binary, message, event, json)),
            "thrift-compact" => {
                Form::Plain(|message, event, json| thrift::read(Protocol::Compact, message, event, json))
            }
            "cbor" => Form::Plain(packed::read::<Cbor>),
            "msgpack" => Form::Plain(packed::read::<MessagePack>),
            "jsonld" => Form::Rdf(rdf::parse_jsonld, Predicates::of(&event)),
            "turtle" => Form::Rdf(rdf::parse_turtle, Predicates::of(&event)),
            other => return Err(SetupError::Invalid(format!("the format `{other}` cannot be read"))),
        };
        Ok(Self { format: transport.format.clone(), event, form })
    }

    /// Appends the message to `out` as JSON, or nothing if it fails. The values are not checked against their fields.
    pub fn to_json(&mut self, message: &[u8], out: &mut Vec<u8>) -> Result<(), Setback> {
        let (event, size) = (&*self.event, message.len());
        let read = match &mut self.form {
            Form::Json => {
                out.extend_from_slice(message);
                Ok(())
            }
            Form::Csv(csv) => return csv.transcode(message, out).map_err(undecodable),
            _ if size > LARGEST_MESSAGE => Err(format!("it has more than {LARGEST_MESSAGE} bytes")),
            Form::Plain(read) => Transcript::of(size, out, |json| read(message, event, json)),
            Form::Avro(schemas) => {
                let (schema, content) = schemas.of(message)?;
                Transcript::of(size, out, |json| avro::read(schema, content, event, json))
            }
            Form::Rdf(parse, predicates) => {
                let graph = parse(message.strip_prefix("\u{feff}".as_bytes()).unwrap_or(message), allowance(size));
                graph.and_then(|graph| Transcript::of(size, out, |json| graph.read(event, predicates, json)))
            }
        };
        read.map_err(|why| undecodable(format!("it cannot be read as {}: {why}", self.format)))
    }
}

pub(super) fn undecodable(why: impl Display) -> Setback {
    Failure::Failed(why.to_string()).into()
}
