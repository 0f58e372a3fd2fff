//! An event's schema in each format's own language, for the programs at the other end.

mod documents;
mod idl;

use penstock_model::schema::{self, Field, FieldType};
use serde_json::json;

use super::{
    avro, csv,
    rdf::JsonLd,
    shape::{self, Names, Shape},
};

/// `None` for a format that has no schema. `means` must be written in full.
pub fn schema(format: &str, fields: &[Field]) -> Option<String> {
    let event = &Shape::of_event(fields);
    Some(match format {
        "json" => format!("{:#}\n", documents::json_schema(event)),
        "xml" => documents::xsd(event),
        "csv" => header(fields),
        "avro" => format!("{:#}\n", avro::schema(event)),
        "protobuf" => idl::proto(event),
        "thrift" | "thrift-compact" => idl::thrift(event),
        "cbor" | "msgpack" => format!("event = {}\n", documents::cddl(event, 0)),
        "jsonld" | "turtle" => format!("{:#}\n", json!({"@context": JsonLd::new(event).context})),
        _ => return None,
    })
}

fn header(fields: &[Field]) -> String {
    let leaves = schema::walk(fields).into_iter().filter(|(_, field)| field.r#type != FieldType::Object);
    let (columns, names): (Vec<_>, Vec<_>) =
        leaves.map(|(name, _)| (Field::new(&name, FieldType::String), name.as_str().into())).unzip();
    let mut row = Vec::new();
    csv::Encoder::new(&columns).encode(&names, &mut row);
    String::from_utf8_lossy(&row).into_owned() + "\n"
}

/// The values of an enum as identifiers.
pub(super) fn symbols(shape: &Shape, prefix: &str) -> Vec<String> {
    let mut names = Names::default();
    shape.symbols().map(|symbol| names.claim(shape::identifier_for(&format!("{prefix}{symbol}")))).collect()
}

/// What a schema's reader should know of a field, on one line.
fn note(shape: &Shape) -> Option<String> {
    let field = &shape.field;
    let name = (field.name != shape.identifier).then(|| format!("`{}`", field.name));
    let unit = field.unit.as_ref().map(|unit| format!("in {unit}"));
    let count = field.encoding.nanos_per_unit().map(|nanos| {
        format!("{}seconds since 1970", ["nano", "micro", "milli", ""].get(nanos.ilog10() as usize / 3).unwrap_or(&""))
    });
    let parts: Vec<String> = [name, field.description.clone(), unit, count].into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join("; ").replace(char::is_control, " "))
}
