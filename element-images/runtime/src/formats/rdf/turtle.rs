//! Turtle.

use std::io::Write;

use oxrdf::{LiteralRef, vocab::xsd};
use oxttl::TurtleParser;
use penstock_sdk::Value;

use super::{BASE, EVENT, Graph, LONGEST_IRI, NULL, Predicates};

/// Each `@base` can make the last one longer, so its length is looked at after every piece.
const PIECE: usize = 16 << 10;

/// `room` is how many bytes its triples may take.
pub fn parse(message: &[u8], room: usize) -> Result<Graph, String> {
    let too_long = || format!("an IRI in it is longer than {LONGEST_IRI} bytes");
    let is_long =
        |rest: &[u8]| rest.iter().take_while(|byte| **byte > b' ' && !b">\"".contains(byte)).count() > LONGEST_IRI;
    if message.split(|byte| *byte == b'<').skip(1).any(is_long) {
        return Err(too_long());
    }
    let mut parser = TurtleParser::new().with_base_iri(BASE).map_err(|why| why.to_string())?.low_level();
    let (mut graph, mut pieces) = (Graph::new(room), message.chunks(PIECE));
    while !parser.is_end() {
        match pieces.next() {
            Some(piece) => parser.extend_from_slice(piece),
            None => parser.end(),
        }
        while let Some(triple) = parser.parse_next() {
            graph.add(triple.map_err(|why| format!("{:.200}", why.to_string()))?)?;
        }
        if parser.base_iri().is_some_and(|base| base.len() > LONGEST_IRI) {
            return Err(too_long());
        }
    }
    Ok(graph)
}

/// One blank node, on one line. Writing to a Vec cannot fail.
pub fn write(values: &[Value], predicates: &Predicates, out: &mut Vec<u8>) {
    let _ = write!(out, "[] a <{EVENT}>");
    write_members(values, predicates, " ; ", out);
    out.extend_from_slice(b" .\n");
}

fn write_members(values: &[Value], predicates: &Predicates, mut before: &str, out: &mut Vec<u8>) {
    for ((iri, inner), value) in predicates.members.iter().zip(values).filter(|(_, value)| !value.is_null()) {
        for part in [std::mem::replace(&mut before, " ; "), "<", iri, "> "] {
            out.extend_from_slice(part.as_bytes());
        }
        write_value(value, inner, out);
    }
}

fn write_value(value: &Value, predicates: &Predicates, out: &mut Vec<u8>) {
    let _ = match value {
        Value::Null => write!(out, "<{NULL}>"),
        Value::Boolean(truth) => write!(out, "{truth}"),
        Value::Integer(number) => write!(out, "{number}"),
        // Only with an exponent is it a double.
        Value::Float(number) => write!(out, "{number:e}"),
        Value::Text(text) => write!(out, "{}", LiteralRef::new_simple_literal(text)),
        Value::Timestamp(time) => write!(out, "\"{time}\"^^{}", xsd::DATE_TIME),
        Value::Object(values) => {
            out.push(b'[');
            write_members(values, predicates, " ", out);
            write!(out, " ]")
        }
        Value::List(items) => {
            out.push(b'(');
            for item in items.iter() {
                out.push(b' ');
                write_value(item, predicates, out);
            }
            write!(out, " )")
        }
    };
}
