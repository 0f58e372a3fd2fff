//! SPARQL in parameters: checks a query and reduces it to a [`Query`], and picks the knowledge that it can touch.

mod background;
mod expressions;
mod inputs;
mod lower;
mod text;
mod unbound;
mod units;

use std::ops::Range;

pub use background::background;
pub use inputs::Inputs;
use penstock_model::sparql::{FIELDS, Query};
use spargebra::{SparqlParser, term::NamedNode};
pub use text::Source;

use self::lower::Lowering;
use crate::{
    Code,
    knowledge::{Knowledge, Term, limits},
};

const MAX_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A bare graph pattern, an `ASK` or a `SELECT`.
    Pattern,
    Construct,
}

#[derive(Debug)]
pub struct Problem {
    pub code: Code,
    pub message: String,
    pub help: Option<String>,
    /// The bytes of the query that it is about.
    pub span: Option<Range<usize>>,
}

impl Problem {
    /// The message follows the parameter's name.
    pub fn new(message: impl Into<String>) -> Self {
        Self { code: Code::InvalidSparql, message: message.into(), help: None, span: None }
    }

    pub fn advise(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn at(self, span: Option<Range<usize>>) -> Self {
        Self { span, ..self }
    }

    pub fn coded(self, code: Code) -> Self {
        Self { code, ..self }
    }
}

/// With what looks like a slip in it.
pub fn compile(
    text: &str,
    form: Form,
    inputs: &Inputs,
    knowledge: &Knowledge,
) -> Result<(Query, Vec<Problem>), Problem> {
    if text.len() > MAX_BYTES {
        return Err(Problem::new(format!("is longer than {} KiB", MAX_BYTES >> 10))
            .advise("put lists of things in a KnowledgeGraph, or share the work among several steps"));
    }
    let source = Source::new(text);
    source.check_weight()?;
    // The parser recurses, and so does dropping what it has built.
    let compiled = limits::on_large_stack(|| {
        let mut prefixes = [("field", FIELDS)].into_iter().chain(knowledge.prefixes().iter());
        let parser = prefixes.try_fold(SparqlParser::new(), |parser, (prefix, iri)| parser.with_prefix(prefix, iri));
        let parser = parser.map_err(|error| Problem::new(format!("cannot be read: {error}")))?;
        let (whole, parsed) = source.parse(form, &parser, knowledge.prefixes())?;
        Lowering::new(&source, inputs).query(whole, &parsed)
    });
    let (query, compared, uses) =
        compiled.map_err(|problem| Problem::new(format!("cannot be read: {}", problem.message)))??;
    let mut slips = inputs.misses(&query, &source, knowledge);
    slips.extend(inputs::quoted_term(&compared, &source, knowledge));
    // A CONSTRUCT also has the variables of the query before it.
    if form == Form::Pattern {
        slips.extend(uses.slips(&query.variables, &source));
    }
    Ok((query, slips))
}

/// The IRI that a constant of a query is, if it is one.
pub fn iri(query: &Query, constant: usize) -> Option<Term> {
    let iri = query.constants.get(constant)?.strip_prefix('<')?.strip_suffix('>')?;
    Some(Term::new(NamedNode::new_unchecked(iri)))
}
