//! The terms of RDF, and quantities beside them.

use std::{
    cell::OnceCell,
    fmt,
    hash::{Hash, Hasher},
    rc::Rc,
};

use jiff::Timestamp;
use oxrdf::{BlankNode, Literal, NamedNode, NamedNodeRef, Term, vocab::xsd};
use oxsdatatypes::{DateTime, Double};
use penstock_sdk::model::{
    expression::parse_timestamp,
    units::{self, Unit},
};
use spareval::ExpressionTerm;

use super::quantities::{Quantity, unit_named};

/// Of the text that a query makes, or that an event brings.
pub const LONGEST_TEXT: usize = 64 << 10;
/// No longer text is tried as a time.
const LONGEST_TIME: usize = 80;
const UCUM: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("https://w3id.org/cdt/ucum");
/// Datatypes in these namespaces hold a number and a unit.
const CDT: [&str; 2] = ["https://w3id.org/cdt/", "http://w3id.org/lindt/custom_datatypes#"];

#[derive(Clone)]
pub struct Node(Rc<Inner>);

struct Inner {
    /// The same in every process and release, since matches are stored by it.
    fingerprint: u64,
    kind: Kind,
    /// Of a text.
    reading: OnceCell<Option<Box<Quantity>>>,
    /// Where it is the value of a field that holds text.
    written: OnceCell<Written>,
}

enum Written {
    AsItIs,
    /// It became an IRI, and was this text.
    As(Node),
}

#[derive(PartialEq)]
pub(super) enum Kind {
    Term(ExpressionTerm),
    Quantity(Quantity),
    /// What a variable has in place of a quantity that could not be read or worked out, and why.
    Misread(Rc<str>),
}

/// FNV-1a.
pub fn fingerprint(bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

impl Node {
    pub(super) fn new(kind: Kind) -> Self {
        let of = |tag: u8, bytes: &[u8]| fingerprint([tag].into_iter().chain(bytes.iter().copied()));
        let fingerprint = match &kind {
            Kind::Term(ExpressionTerm::NamedNode(iri)) => of(0, iri.as_str().as_bytes()),
            Kind::Term(ExpressionTerm::BlankNode(node)) => of(1, node.as_str().as_bytes()),
            Kind::Term(ExpressionTerm::StringLiteral(text)) => of(2, text.as_bytes()),
            Kind::Term(ExpressionTerm::DoubleLiteral(number)) => of(3, &number.to_be_bytes()),
            Kind::Term(other) => of(4, Term::from(other.clone()).to_string().as_bytes()),
            Kind::Quantity(quantity) => of(5, &quantity.value.to_be_bytes()),
            Kind::Misread(why) => of(6, why.as_bytes()),
        };
        Self(Rc::new(Inner { fingerprint, kind, reading: OnceCell::new(), written: OnceCell::new() }))
    }

    /// schema.org by http is schema.org by https, as it is in the knowledge.
    pub fn iri(iri: &str) -> Self {
        let secure = iri.strip_prefix("http://schema.org/").map(|name| format!("https://schema.org/{name}"));
        ExpressionTerm::NamedNode(NamedNode::new_unchecked(secure.unwrap_or_else(|| iri.to_owned()))).into()
    }

    /// A field's text, which may be a term for this IRI.
    pub(super) fn of_field(text: &str, iri: Option<Self>) -> Self {
        let written = if iri.is_some() { Written::As(Self::of_field(text, None)) } else { Written::AsItIs };
        let node = iri.unwrap_or_else(|| Self::text(text));
        node.0.written.get_or_init(|| written);
        node
    }

    pub(super) fn is_of_field(&self) -> bool {
        self.0.written.get().is_some()
    }

    /// What it is where only a text will do. Whether a field's value happens to be a term must not matter there.
    pub(super) fn as_written(&self) -> &Self {
        if let Some(Written::As(text)) = self.0.written.get() { text } else { self }
    }

    pub(super) fn blank(label: String) -> Self {
        ExpressionTerm::BlankNode(BlankNode::new_unchecked(label)).into()
    }

    pub(super) fn text(text: impl Into<String>) -> Self {
        ExpressionTerm::StringLiteral(text.into()).into()
    }

    pub(super) fn float(number: f64) -> Self {
        ExpressionTerm::DoubleLiteral(number.into()).into()
    }

    pub(super) fn integer(number: i64) -> Self {
        ExpressionTerm::IntegerLiteral(number.into()).into()
    }

    pub fn time(time: Timestamp) -> Self {
        Self::of_term(Literal::new_typed_literal(time.to_string(), xsd::DATE_TIME).into())
    }

    pub(super) fn of_term(term: Term) -> Self {
        let literal = match &term {
            Term::NamedNode(iri) => return Self::iri(iri.as_str()),
            Term::Literal(literal) => literal,
            _ => return ExpressionTerm::from(term).into(),
        };
        let (text, datatype) = (literal.value(), literal.datatype().as_str());
        if literal.datatype() == xsd::DATE_TIME_STAMP {
            return Self::of_term(Literal::new_typed_literal(text, xsd::DATE_TIME).into());
        }
        let stated = match datatype {
            _ if CDT.iter().any(|namespace| datatype.starts_with(namespace)) => parse(text),
            _ if datatype.contains("qudt.org/") && datatype.contains("/vocab/unit") => {
                text.trim().parse().ok().zip(unit_named(datatype))
            }
            _ => return ExpressionTerm::from(term).into(),
        };
        Self::of_quantity(stated, || literal.to_string())
    }

    pub(super) fn of_quantity(stated: Option<(f64, Unit)>, written: impl FnOnce() -> String) -> Self {
        Self::new(match stated {
            Some((value, unit)) => Kind::Quantity(Quantity { value, unit, is_difference: None }),
            None => Kind::Misread(format!("{:.200} is not a number with a unit that Penstock knows", written()).into()),
        })
    }

    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    pub(super) fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub(super) fn term(&self) -> Option<&ExpressionTerm> {
        if let Kind::Term(term) = self.kind() { Some(term) } else { None }
    }

    pub(super) fn is_blank(&self) -> bool {
        matches!(self.term(), Some(ExpressionTerm::BlankNode(_)))
    }

    pub(super) fn as_iri(&self) -> Option<&str> {
        if let ExpressionTerm::NamedNode(iri) = self.term()? { Some(iri.as_str()) } else { None }
    }

    pub(super) fn is_resource(&self) -> bool {
        self.is_blank() || self.as_iri().is_some()
    }

    /// With or without a language.
    pub(super) fn as_text(&self) -> Option<&str> {
        match self.term()? {
            ExpressionTerm::StringLiteral(value) | ExpressionTerm::LangStringLiteral { value, .. } => Some(value),
            _ => None,
        }
    }

    /// Also of a date, and of a text that reads as either; in UTC where it names no zone.
    pub(super) fn as_time(&self) -> Option<Timestamp> {
        match self.term()? {
            ExpressionTerm::DateTimeLiteral(time) => parse_timestamp(&time.to_string()),
            ExpressionTerm::DateLiteral(date) => parse_timestamp(&DateTime::try_from(*date).ok()?.to_string()),
            _ => parse_timestamp(self.as_text().filter(|text| text.len() <= LONGEST_TIME)?),
        }
    }

    /// A number that has no unit.
    pub(super) fn as_number(&self) -> Option<f64> {
        let number = match *self.term()? {
            ExpressionTerm::DoubleLiteral(number) => number,
            ExpressionTerm::IntegerLiteral(number) => Double::from(number),
            ExpressionTerm::DecimalLiteral(number) => Double::from(number),
            // By its digits, so that 0.1 stays 0.1.
            ExpressionTerm::FloatLiteral(number) => return number.to_string().parse().ok(),
            _ => return None,
        };
        Some(number.into())
    }

    /// A text such as `80 Cel`, as a quantity.
    pub(super) fn reading(&self) -> Option<&Quantity> {
        let read =
            || parse(self.as_text()?).map(|(value, unit)| Box::new(Quantity { value, unit, is_difference: None }));
        self.0.reading.get_or_init(read).as_deref()
    }

    /// The bytes that it may take to copy or to search it.
    pub(super) fn size(&self) -> usize {
        match self.term() {
            Some(ExpressionTerm::OtherTypedLiteral { value, datatype }) => value.len() + datatype.as_str().len(),
            Some(ExpressionTerm::LangStringLiteral { value, language }) => value.len() + language.len(),
            _ => self.as_text().or(self.as_iri()).map_or(0, str::len),
        }
    }

    pub(super) fn to_term(&self) -> Term {
        match self.kind() {
            Kind::Term(term) => term.clone().into(),
            Kind::Quantity(quantity) => Literal::new_typed_literal(quantity.to_string(), UCUM).into(),
            Kind::Misread(why) => Literal::from(&**why).into(),
        }
    }

    /// What `STR` gives; nothing for a blank node.
    pub(super) fn lexical(&self) -> Option<String> {
        match self.to_term() {
            Term::NamedNode(iri) => Some(iri.into_string()),
            Term::Literal(literal) => Some(literal.value().to_owned()),
            _ => None,
        }
    }
}

fn parse(text: &str) -> Option<(f64, Unit)> {
    let is_likely =
        text.len() < 200 && text.trim_start().starts_with(|it: char| it.is_ascii_digit() || "+-−.".contains(it));
    let units::Quantity { value, unit } = is_likely.then(|| text.parse().ok())??;
    Some((value, unit?))
}

impl From<ExpressionTerm> for Node {
    fn from(term: ExpressionTerm) -> Self {
        Self::new(Kind::Term(term))
    }
}

impl From<Quantity> for Node {
    fn from(quantity: Quantity) -> Self {
        Self::new(Kind::Quantity(quantity))
    }
}

impl From<bool> for Node {
    fn from(truth: bool) -> Self {
        thread_local!(static BOTH: [Node; 2] = [false, true].map(|truth| ExpressionTerm::from(truth).into()));
        BOTH.with(|both| both[usize::from(truth)].clone())
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.fingerprint() == other.fingerprint() && self.kind() == other.kind()
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.fingerprint());
    }
}

/// For messages.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lexical() {
            Some(text) => write!(f, "`{text:.100}`"),
            None => f.write_str("a blank node"),
        }
    }
}
