//! The value of a fact, as a form shows and returns it.

use oxigraph::model::{Literal, NamedNode, Term as Node, vocab::xsd};
use penstock_model::units::Quantity;
use penstock_planner::knowledge::{Knowledge, Prefixes};
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value as Json};

use super::words;
use crate::error::{Answer, Problem};

const MAX_TEXT_BYTES: usize = 64 << 10;
/// The page writes a number into the manifest, and JavaScript holds no larger one exactly.
const MAX_WHOLE_NUMBER: u64 = 1 << 53;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Form {
    Text,
    Number,
    Quantity,
    Boolean,
    Link,
    /// Something with parts of its own. It can be removed, but not written.
    Structure,
}

/// Two facts with equal values are the same to the editor, however each is spelt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Value {
    pub form: Form,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// Of a text that is a date or the like.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub datatype: Option<String>,
}

impl Value {
    pub fn new(form: Form, text: impl Into<String>) -> Self {
        Self { form, text: text.into(), language: None, datatype: None }
    }

    pub fn of(node: &Node, knowledge: &Knowledge) -> Self {
        if let Some(iri) = words::iri(node) {
            return Self::new(Form::Link, words::id(iri, knowledge.prefixes()));
        }
        match (node, knowledge.value(node)) {
            (Node::Literal(literal), _) if literal.language().is_some() => {
                Self { language: literal.language().map(Into::into), ..Self::new(Form::Text, literal.value()) }
            }
            (Node::Literal(literal), Some(Json::String(text)))
                if literal.datatype() != xsd::STRING && text == literal.value() =>
            {
                Self { datatype: Some(literal.datatype().as_str().into()), ..Self::new(Form::Text, text) }
            }
            (_, Some(json)) => Self::of_plain(&json),
            (_, None) => Self::new(Form::Structure, outline(node, knowledge, 0)),
        }
    }

    /// Of what stands under an instance's `properties`, where a text that is a term is a link.
    pub fn of_entry(json: &Json, prefixes: &Prefixes) -> Self {
        match json.as_str().and_then(|text| prefixes.term(text).ok()) {
            Some(term) => Self::new(Form::Link, words::id(term.as_str(), prefixes)),
            None => Self::of_plain(json),
        }
    }

    pub fn of_plain(json: &Json) -> Self {
        match json {
            Json::String(text) if Quantity::parse(text).is_ok_and(|it| it.unit.is_some()) => {
                Self::new(Form::Quantity, text)
            }
            Json::String(text) => Self::new(Form::Text, text),
            Json::Number(number) => Self::new(Form::Number, number.to_string()),
            Json::Bool(holds) => Self::new(Form::Boolean, holds.to_string()),
            other => Self::new(Form::Structure, other.to_string()),
        }
    }

    /// What a user typed, as it will read once it is written.
    pub fn checked(self, prefixes: &Prefixes) -> Answer<Self> {
        if self.text.len() > MAX_TEXT_BYTES {
            return Err(Problem::invalid(format!("a value may be at most {} KiB long", MAX_TEXT_BYTES >> 10)));
        }
        let text = self.text.trim();
        Ok(match self.form {
            Form::Text if self.language.is_some() || self.datatype.is_some() => self.literal().map(|_| self.clone())?,
            Form::Text => Self::of_plain(&self.text.into()),
            Form::Number => Self::of_plain(&number(text)?.into()),
            Form::Quantity => match Quantity::parse(text) {
                Ok(Quantity { unit: Some(_), .. }) => Self::new(Form::Quantity, text),
                Ok(_) => Self::of_plain(&number(text)?.into()),
                Err(error) => {
                    let help = error.help().unwrap_or_else(|| "write a number and its unit, such as 80 °C".into());
                    return Err(Problem::invalid(error.to_string()).with_help(help));
                }
            },
            Form::Boolean => Self::of_plain(&(text == "true").into()),
            Form::Link => words::node(text, prefixes).map(|_| Self::of_entry(&text.into(), prefixes))?,
            Form::Structure => return Err(Problem::invalid("a value with parts cannot be written by a form")),
        })
    }

    /// How `instances` states it, if it can.
    pub fn entry(&self, prefixes: &Prefixes) -> Option<Json> {
        let json = match self.form {
            Form::Number | Form::Boolean => serde_json::from_str(&self.text).ok()?,
            _ => self.text.as_str().into(),
        };
        (Self::of_entry(&json, prefixes) == *self).then_some(json)
    }

    pub fn literal(&self) -> Answer<Literal> {
        match (&self.language, &self.datatype) {
            (Some(language), _) => Literal::new_language_tagged_literal(&self.text, language)
                .map_err(|_| Problem::invalid(format!("`{language}` is not a language"))),
            (_, Some(datatype)) => NamedNode::new(datatype)
                .map(|datatype| Literal::new_typed_literal(&self.text, datatype))
                .map_err(|_| Problem::invalid(format!("`{datatype}` is not a datatype"))),
            _ => Ok(self.text.as_str().into()),
        }
    }

    /// Equal, or the same amount in the same unit, which Turtle may spell as a term of QUDT.
    pub fn is_like(&self, other: &Self) -> bool {
        let alike = |(own, other): (Quantity, Quantity)| {
            let conversion = own.unit.zip(other.unit).and_then(|(own, other)| own.conversion_to(&other, false));
            own.value == other.value && conversion.is_some_and(|it| it.is_identity())
        };
        self == other || self.quantity().zip(other.quantity()).is_some_and(alike)
    }

    pub fn quantity(&self) -> Option<Quantity> {
        Quantity::parse(&self.text).ok().filter(|_| self.form == Form::Quantity)
    }
}

fn number(text: &str) -> Answer<Number> {
    let refusal = || Problem::invalid(format!("`{text}` is not a number")).with_help("write it like 12 or 0.5");
    let number = text.parse::<f64>().ok().and_then(Number::from_f64).ok_or_else(refusal)?;
    match text.parse::<i128>() {
        Ok(whole) if whole.unsigned_abs() > MAX_WHOLE_NUMBER.into() => {
            Err(Problem::invalid(format!("`{text}` has too many digits for a number")).with_help("enter it as text"))
        }
        Ok(whole) => Number::from_i128(whole).ok_or_else(refusal),
        Err(_) => Ok(number),
    }
}

/// The first parts of a blank node, in words.
fn outline(node: &Node, knowledge: &Knowledge, depth: usize) -> String {
    const DEEPEST: usize = 2;
    const PARTS: usize = 6;
    match node {
        Node::NamedNode(iri) => words::id(iri.as_str(), knowledge.prefixes()),
        Node::Literal(literal) => words::shortened(literal.value(), 80),
        _ if depth == DEEPEST => "…".into(),
        _ => {
            let statements = knowledge.graphs().iter().flat_map(|graph| graph.statements(&[node]));
            let mut parts: Vec<_> = statements
                .take(PARTS * PARTS)
                .map(|it| {
                    let name = words::split(words::iri(it.predicate).unwrap_or_default()).1;
                    format!("{name} {}", outline(it.object, knowledge, depth + 1))
                })
                .collect();
            parts.sort();
            parts.truncate(PARTS);
            format!("[{}]", parts.join("; "))
        }
    }
}
