//! Facts as the values that a user would type, and back.

use std::sync::LazyLock;

use oxigraph::model::{Literal, NamedNodeRef, Term as Node, vocab::xsd};
use serde_json::{Number, Value};

use super::{Knowledge, Prefixes, built_in};

/// How QUDT, schema.org and Brick state the number and the unit of a quantity.
static NUMBER: LazyLock<[Node; 5]> = LazyLock::new(|| {
    ["qudt:numericValue", "qudt:value", "so:value", "rdf:value", "https://brickschema.org/schema/Brick#value"]
        .map(built_in)
});
static UNIT: LazyLock<[Node; 5]> = LazyLock::new(|| {
    ["qudt:hasUnit", "qudt:unit", "so:unitCode", "so:unitText", "https://brickschema.org/schema/Brick#hasUnit"]
        .map(built_in)
});
static QUANTITY_VALUE: LazyLock<Node> = LazyLock::new(|| built_in("qudt:quantityValue"));
pub(super) static BUILT_IN: LazyLock<Prefixes> = LazyLock::new(Prefixes::default);
const JSON: NamedNodeRef = NamedNodeRef::new_unchecked("http://www.w3.org/1999/02/22-rdf-syntax-ns#JSON");

#[rustfmt::skip]
const NUMERIC_TYPES: [&str; 16] = [
    "decimal", "double", "float", "integer", "long", "int", "short", "byte", "unsignedLong", "unsignedInt",
    "unsignedShort", "unsignedByte", "positiveInteger", "negativeInteger", "nonNegativeInteger", "nonPositiveInteger",
];

const OTHER_TYPES: &str = "string boolean dateTime dateTimeStamp date time duration dayTimeDuration yearMonthDuration \
    gYear gYearMonth gMonth gMonthDay gDay hexBinary base64Binary anyURI QName NOTATION normalizedString token language \
    Name NCName NMTOKEN NMTOKENS ID IDREF IDREFS ENTITY ENTITIES anyType anySimpleType anyAtomicType";

/// Whether XML Schema has a datatype of this name.
pub(super) fn is_datatype(name: &str) -> bool {
    NUMERIC_TYPES.into_iter().chain(OTHER_TYPES.split(' ')).any(|known| known == name)
}

/// The prefix and the name of a term of the built-in vocabularies.
pub(super) fn built_in_name(node: &Node) -> Option<(&'static str, &str)> {
    if let Node::NamedNode(iri) = node { BUILT_IN.split(iri.as_str()) } else { None }
}

/// The literal for a value. A null states nothing.
pub(crate) fn literal(value: &Value) -> Option<Literal> {
    let datatype = match value {
        Value::Null => return None,
        Value::String(text) => return Some(text.as_str().into()),
        Value::Bool(_) => xsd::BOOLEAN,
        Value::Number(number) if !number.is_f64() => xsd::INTEGER,
        Value::Number(number) if number.to_string().contains('e') => xsd::DOUBLE,
        Value::Number(_) => xsd::DECIMAL,
        Value::Array(_) | Value::Object(_) => JSON,
    };
    Some(Literal::new_typed_literal(value.to_string(), datatype))
}

/// The value of a literal. One that is not what its datatype says stays text.
pub(crate) fn of_literal(literal: &Literal) -> Value {
    let text = literal.value();
    let typed = match BUILT_IN.split(literal.datatype().as_str()) {
        Some(("xsd", "boolean")) if ["true", "1"].contains(&text) => Some(true.into()),
        Some(("xsd", "boolean")) if ["false", "0"].contains(&text) => Some(false.into()),
        Some(("xsd", name)) if NUMERIC_TYPES.contains(&name) => number(text.trim()).map(Value::Number),
        Some(("rdf", "JSON")) => serde_json::from_str(text).ok(),
        Some(("unit", name)) => Some(format!("{text} unit:{name}").into()),
        _ => None,
    };
    typed.unwrap_or_else(|| text.into())
}

fn number(text: &str) -> Option<Number> {
    let whole = text.parse::<i64>().map(Number::from).or_else(|_| text.parse::<u64>().map(Number::from));
    whole.ok().or_else(|| Number::from_f64(text.parse().ok()?))
}

impl Knowledge {
    /// `None` for a blank node that is no quantity.
    pub fn value(&self, node: &Node) -> Option<Value> {
        match node {
            Node::Literal(literal) => Some(of_literal(literal)),
            Node::NamedNode(iri) => Some(self.quantity(node).unwrap_or_else(|| iri.as_str().into())),
            _ => self.quantity(node),
        }
    }

    pub(super) fn unit_node(&self, of: &Node) -> Option<&Node> {
        UNIT.iter().find_map(|property| self.objects(of, property).next())
    }

    fn quantity(&self, node: &Node) -> Option<Value> {
        let node = self.objects(node, &QUANTITY_VALUE).next().unwrap_or(node);
        let number = NUMBER.iter().find_map(|property| self.objects(node, property).next());
        let Node::Literal(number) = number? else { return None };
        let unit = match self.unit_node(node) {
            Some(Node::NamedNode(iri)) => BUILT_IN.compact(iri.as_str()),
            Some(Node::Literal(code)) => code.value().into(),
            // A unit that we cannot name must not leave a bare number.
            Some(_) => return None,
            None => return Some(of_literal(number)),
        };
        Some(format!("{} {unit}", number.value()).into())
    }
}
