//! `.proto` and `.thrift` files. Only their numbers and types are on the wire, so a name may give way to their rules.

use penstock_model::{formats::WireType, schema::FieldType};
use thrift::protocol::TType;

use super::{note, symbols};
use crate::formats::{
    shape::{Names, Shape},
    thrift::type_of,
};

/// Its own words, and those of the languages that it generates.
const RESERVED_IN_THRIFT: &str = "abstract alias and args as assert async begin binary bool break byte case catch class \
    clone const continue declare def default del delete do double dynamic elif else elseif elsif end enddeclare endfor \
    endforeach endif endswitch endwhile ensure enum except exception exec extends false finally float for foreach from \
    function global goto i16 i32 i64 i8 if implements import in include inline instanceof interface is lambda list map \
    module namespace native new next nil not oneway optional or package pass print private protected public raise redo \
    register required rescue retry return self senum service set sizeof slist static string struct super switch \
    synchronized then this throw throws transient true try typedef undef union unless unsigned until use uuid var \
    virtual void volatile when while with xor yield";

fn is_enum(shape: &Shape) -> bool {
    shape.field.wire_type == Some(WireType::Enum)
}

fn comment(shape: &Shape) -> String {
    note(shape).map_or_else(String::new, |note| format!(" // {note}"))
}

fn block(keyword: &str, name: &str, lines: impl Iterator<Item = String>) -> String {
    format!("\n{keyword} {name} {{\n{}}}\n", lines.map(|line| format!("  {line}\n")).collect::<String>())
}

/// The values of all enums of a file share one scope, so they start with their type's name.
fn enumeration(shape: &Shape) -> String {
    let symbols = symbols(shape, &format!("{}_", shape.type_name)).into_iter().enumerate();
    block("enum", &shape.type_name, symbols.map(|(number, symbol)| format!("{symbol} = {number};")))
}

pub fn proto(event: &Shape) -> String {
    let all = event.all();
    let mut text = "syntax = \"proto3\";\n\npackage penstock;\n".to_owned();
    if all.iter().any(|shape| shape.is(FieldType::Timestamp) && shape.wire_type().is_none()) {
        text += "\nimport \"google/protobuf/timestamp.proto\";\n";
    }
    for shape in all {
        if let Some(inner) = shape.items.as_deref().filter(|items| items.is(FieldType::List)) {
            text += &block("message", &inner.type_name, [format!("{} items = 1;", proto_member(inner))].into_iter());
        } else if is_enum(shape) {
            text += &enumeration(shape);
        } else if shape.is(FieldType::Object) {
            let mut names = Names::default();
            let lines = shape.members.iter().map(|member| {
                // No two fields may have the same name in protobuf's JSON.
                let name = names.claim_by(member.identifier.clone(), |name| name.replace('_', "").to_lowercase());
                format!("{} {name} = {};{}", proto_member(member), member.number, comment(member))
            });
            text += &block("message", &shape.type_name, lines);
        }
    }
    text
}

fn proto_member(shape: &Shape) -> String {
    match &shape.items {
        Some(items) => format!("repeated {}", proto_type(items)),
        None => format!("{}{}", if shape.field.optional { "optional " } else { "" }, proto_type(shape)),
    }
}

fn proto_type(shape: &Shape) -> String {
    match (shape.wire_type(), shape.field.r#type) {
        (None, FieldType::Boolean) => "bool".to_owned(),
        (None, FieldType::Timestamp) => "google.protobuf.Timestamp".to_owned(),
        (None | Some(WireType::Enum), _) => shape.type_name.clone(),
        (Some(wire), _) => wire.name(),
    }
}

pub fn thrift(event: &Shape) -> String {
    let mut text = "namespace * penstock\n".to_owned();
    for shape in event.all() {
        if is_enum(shape) {
            text += &enumeration(shape);
        } else if shape.is(FieldType::Object) {
            let mut names = Names::default();
            let lines = shape.members.iter().map(|member| {
                let is_reserved =
                    RESERVED_IN_THRIFT.split(' ').any(|word| word.eq_ignore_ascii_case(&member.identifier));
                let name = names.claim(format!("{}{}", member.identifier, if is_reserved { "_" } else { "" }));
                let need = if member.field.optional { "optional" } else { "required" };
                format!("{}: {need} {} {name};{}", member.number, thrift_type(member), comment(member))
            });
            text += &block("struct", &shape.type_name, lines);
        }
    }
    text
}

fn thrift_type(shape: &Shape) -> String {
    match (type_of(shape), &shape.items) {
        (_, Some(items)) => format!("list<{}>", thrift_type(items)),
        _ if is_enum(shape) || shape.is(FieldType::Object) => shape.type_name.clone(),
        (TType::String, _) if shape.field.wire_type == Some(WireType::Bytes) => "binary".to_owned(),
        (other, _) => other.to_string().to_lowercase(),
    }
}
