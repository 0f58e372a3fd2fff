//! Streams, elements, pipelines and invocation graphs as RDF in the `epa` vocabulary, and SPARQL over them.
//!
//! Everything is first written as JSON-LD. Triples, and so Turtle and query answers, come from reading that back.

mod export;
mod import;
mod invocation;
mod links;
mod mapping;
mod shapes;
mod sparql;
#[cfg(test)]
mod tests;
pub(crate) mod turtle;
mod vocabulary;

use oxigraph::{
    io::{JsonLdProfileSet, RdfFormat, RdfParser},
    model::Triple,
};
use penstock_model::invocation::Invocation;
use serde_json::{Value, json};

pub use self::{
    import::{import, import_without_prefixes},
    invocation::{invocation_json_ld, invocations_json_ld},
    sparql::{Answer, query},
    vocabulary::{generated_files, vocabulary_in_turtle},
};
use crate::knowledge::{BUILT_IN_PREFIXES, Knowledge, Problem};

pub(crate) const NAMESPACE: &str = "https://penstock.dev/ns/epa#";
/// What a description keeps of a manifest's `metadata`. The rest is the API server's.
const METADATA: [&str; 4] = ["name", "namespace", "labels", "annotations"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    JsonLd,
    Turtle,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct RdfError {
    pub message: String,
    pub help: Option<String>,
    /// The line and column in a query, from 1.
    pub place: Option<(u32, u32)>,
}

impl RdfError {
    fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), help: None, place: None }
    }

    fn with_help(self, help: &str) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl From<Problem> for RdfError {
    fn from(problem: Problem) -> Self {
        Self { message: problem.message, help: problem.help, place: None }
    }
}

/// Describes the streams, elements and pipelines among some manifests, and some invocation graphs.
pub fn export(
    documents: &[Value],
    invocations: &[&Invocation],
    knowledge: &Knowledge,
    syntax: Syntax,
) -> Result<String, RdfError> {
    let document = document(documents, invocations, knowledge)?;
    Ok(match syntax {
        Syntax::JsonLd => format!("{document:#}\n"),
        Syntax::Turtle => turtle::write(triples(&document)?, knowledge.prefixes()),
    })
}

fn document(documents: &[Value], invocations: &[&Invocation], knowledge: &Knowledge) -> Result<Value, RdfError> {
    let mut nodes = export::nodes(documents, knowledge.prefixes())?;
    nodes.extend(invocations.iter().copied().map(invocation::node));
    let context = if invocations.is_empty() { prefix_context() } else { invocation::context() };
    Ok(json!({"@context": context, "@graph": nodes}))
}

/// The built-in prefixes, but for `unit`, which is also a key.
fn prefix_context() -> Value {
    BUILT_IN_PREFIXES.into_iter().filter(|(prefix, _)| *prefix != "unit").collect()
}

fn triples(document: &Value) -> Result<Vec<Triple>, RdfError> {
    let parser = RdfParser::from_format(RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() });
    parser.for_slice(&document.to_string()).map(|quad| quad.map(Triple::from).map_err(RdfError::new)).collect()
}
