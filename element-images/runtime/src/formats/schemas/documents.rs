//! JSON Schema, XML Schema and CDDL. They leave out `range` and `oneOf`, since values outside those may pass.

use penstock_model::schema::{FieldType, TimeEncoding};
use serde_json::{Map, Value, json};
use xml::escape::escape;

use super::note;
use crate::formats::{
    shape::Shape,
    xml::{ITEM, ROOT, name_of},
};

pub fn json_schema(event: &Shape) -> Value {
    let mut schema = json!({"$schema": "https://json-schema.org/draft/2020-12/schema"});
    if let (Some(schema), Value::Object(rest)) = (schema.as_object_mut(), json_type(event)) {
        schema.extend(rest.into_iter().filter(|(key, _)| key != "description"));
    }
    schema
}

fn json_type(shape: &Shape) -> Value {
    let mut schema = match shape.field.r#type {
        FieldType::Timestamp if shape.field.encoding == TimeEncoding::Text => {
            json!({"type": "string", "format": "date-time"})
        }
        FieldType::Float | FieldType::Timestamp => json!({"type": "number"}),
        FieldType::List => json!({"type": "array", "items": shape.items.as_deref().map(json_type)}),
        FieldType::Object => {
            let members = shape.members.iter().map(|member| (member.field.name.clone(), json_type(member)));
            let required = shape.members.iter().filter(|member| !member.field.optional).map(|it| &it.field.name);
            json!({"type": "object", "properties": Map::from_iter(members), "required": Vec::from_iter(required)})
        }
        same => json!({"type": same}),
    };
    if shape.field.optional {
        schema["type"] = json!([schema["type"], "null"]);
    }
    if let Some(note) = note(shape) {
        schema["description"] = note.into();
    }
    schema
}

pub fn xsd(event: &Shape) -> String {
    let mut text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
    text += "<xs:schema xmlns:xs=\"http://www.w3.org/2001/XMLSchema\">\n";
    text += &format!("  <xs:element name=\"{ROOT}\" type=\"{}\"/>\n", event.type_name);
    for shape in event.all().into_iter().rev().filter(|shape| shape.is(FieldType::Object) || shape.is(FieldType::List))
    {
        text += &format!("  <xs:complexType name=\"{}\">\n    <xs:sequence>\n", shape.type_name);
        for member in &shape.members {
            text += &element(name_of(member), member, if member.field.optional { " minOccurs=\"0\"" } else { "" });
        }
        if let Some(items) = &shape.items {
            let nillable = if items.field.optional { " nillable=\"true\"" } else { "" };
            text += &element(ITEM, items, &format!(" minOccurs=\"0\" maxOccurs=\"unbounded\"{nillable}"));
        }
        text += "    </xs:sequence>\n  </xs:complexType>\n";
    }
    text + "</xs:schema>\n"
}

fn element(name: &str, shape: &Shape, attributes: &str) -> String {
    let r#type = match shape.field.r#type {
        FieldType::Boolean => "xs:boolean",
        FieldType::Integer => "xs:long",
        FieldType::Float => "xs:double",
        FieldType::String => "xs:string",
        FieldType::Timestamp if shape.field.encoding == TimeEncoding::Text => "xs:dateTime",
        FieldType::Timestamp => "xs:decimal",
        FieldType::Object | FieldType::List => &shape.type_name,
    };
    let end = note(shape).filter(|_| name != ITEM).map_or_else(
        || "/>".to_owned(),
        |note| {
            format!(
                "><xs:annotation><xs:documentation>{}</xs:documentation></xs:annotation></xs:element>",
                escape(note)
            )
        },
    );
    format!("      <xs:element name=\"{name}\" type=\"{type}\"{attributes}{end}\n")
}

pub fn cddl(shape: &Shape, depth: usize) -> String {
    let indent = "  ".repeat(depth);
    let plain = match (shape.field.r#type, shape.field.encoding) {
        (FieldType::Boolean, _) => "bool".to_owned(),
        (FieldType::Float, _) => "float".to_owned(),
        (FieldType::String, _) => "tstr".to_owned(),
        (FieldType::Timestamp, TimeEncoding::Text) => "tdate".to_owned(),
        (FieldType::Timestamp, TimeEncoding::EpochSeconds) => "number".to_owned(),
        (FieldType::Integer | FieldType::Timestamp, _) => "int".to_owned(),
        (FieldType::List, _) => {
            format!("[* ({})]", shape.items.iter().map(|items| cddl(items, depth)).collect::<String>())
        }
        (FieldType::Object, _) => {
            let lines = shape.members.iter().map(|member| {
                let (name, maybe) = (json!(member.field.name), if member.field.optional { "? " } else { "" });
                let note = note(member).map_or_else(String::new, |note| format!(" ; {note}"));
                format!("{indent}  {maybe}{name}: {},{note}\n", cddl(member, depth + 1))
            });
            format!("{{\n{}{indent}}}", lines.collect::<String>())
        }
    };
    if shape.field.optional { plain + " / null" } else { plain }
}
