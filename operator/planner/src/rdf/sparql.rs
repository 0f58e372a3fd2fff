//! SPARQL over the knowledge, the descriptions and the vocabulary.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    time::Duration,
};

use oxigraph::{
    model::{Dataset, GraphNameRef, NamedOrBlankNodeRef, QuadRef, Term as Node},
    sparql::{
        CancellationToken, QueryEvaluationError, QueryResults, QuerySolution, SparqlEvaluator, Variable,
        results::{QueryResultsFormat, QueryResultsSerializer},
    },
};
use serde_json::Value;

use super::{RdfError, document, triples, turtle, vocabulary};
use crate::knowledge::{Knowledge, Prefixes, limits};

const MAX_QUERY_BYTES: usize = 16 << 10;
const MAX_RESULTS: usize = 100_000;
const MAX_TIME: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// Of a `SELECT`. The `rows` are for a table; `json` is in the W3C's format for results.
    Rows { variables: Vec<String>, rows: Vec<Vec<String>>, json: Value },
    /// Of an `ASK`.
    Boolean(bool),
    /// Of a `CONSTRUCT` or a `DESCRIBE`.
    Turtle(String),
}

/// Answers a query, in which the namespace's prefixes need no declaration. It reaches no outside service.
pub fn query(sparql: &str, documents: &[Value], knowledge: &Knowledge) -> Result<Answer, RdfError> {
    if sparql.len() > MAX_QUERY_BYTES {
        return Err(RdfError::new(format!("the query is longer than {} KiB", MAX_QUERY_BYTES >> 10)));
    }
    limits::check_nesting(sparql).map_err(|problem| RdfError::new(format!("cannot read the query: {problem}")))?;
    let (sparql, dataset, prefixes) = (sparql.to_owned(), dataset(documents, knowledge)?, knowledge.prefixes().clone());
    within(MAX_TIME, move |cancellation| evaluate(&sparql, &dataset, &prefixes, cancellation))
}

/// The evaluator heeds a cancellation only when it next reads the dataset, which in a large join can be minutes
/// later. So it gets a thread that nobody waits for.
pub(super) fn within(
    time: Duration,
    work: impl FnOnce(CancellationToken) -> Result<Answer, RdfError> + Send + 'static,
) -> Result<Answer, RdfError> {
    let cancellation = CancellationToken::new();
    let (token, (sender, receiver)) = (cancellation.clone(), mpsc::channel());
    limits::large_stack().spawn(move || sender.send(work(token)).is_ok()).map_err(RdfError::new)?;
    let answer = receiver.recv_timeout(time);
    cancellation.cancel();
    answer.map_err(|error| match error {
        RecvTimeoutError::Timeout => RdfError::new(format!("the query took more than {} s", time.as_secs()))
            .with_help("join its patterns by shared variables"),
        RecvTimeoutError::Disconnected => RdfError::new("the query engine failed on this query"),
    })?
}

fn dataset(documents: &[Value], knowledge: &Knowledge) -> Result<Dataset, RdfError> {
    let mut dataset = Dataset::new();
    for triple in triples(&document(documents, &[], knowledge)?)?.into_iter().chain(vocabulary::triples()) {
        dataset.insert(triple.as_ref().in_graph(GraphNameRef::DefaultGraph));
    }
    for [subject, predicate, object] in knowledge.graphs().iter().flat_map(|graph| graph.by_subject(&[])) {
        let (subject, predicate): (NamedOrBlankNodeRef, _) = match (subject, predicate) {
            (Node::NamedNode(subject), Node::NamedNode(predicate)) => (subject.into(), predicate),
            (Node::BlankNode(subject), Node::NamedNode(predicate)) => (subject.into(), predicate),
            _ => continue,
        };
        dataset.insert(QuadRef::new(subject, predicate, object, GraphNameRef::DefaultGraph));
    }
    Ok(dataset)
}

fn evaluate(
    sparql: &str,
    dataset: &Dataset,
    prefixes: &Prefixes,
    token: CancellationToken,
) -> Result<Answer, RdfError> {
    let evaluator = SparqlEvaluator::new().with_cancellation_token(token);
    let evaluator = prefixes.iter().try_fold(evaluator, |evaluator, (prefix, iri)| evaluator.with_prefix(prefix, iri));
    // The knowledge holds schema.org by https only.
    let sparql = sparql.replace("<http://schema.org/", "<https://schema.org/");
    let query =
        evaluator.map_err(RdfError::new)?.parse_query(&sparql).map_err(|error| unreadable(&error.to_string()))?;
    match query.on_queryable_dataset(dataset).execute().map_err(failure)? {
        QueryResults::Boolean(holds) => Ok(Answer::Boolean(holds)),
        QueryResults::Graph(triples) => Ok(Answer::Turtle(turtle::write(limited(triples)?, prefixes))),
        QueryResults::Solutions(solutions) => {
            let variables = solutions.variables().to_vec();
            rows(&variables, &limited(solutions)?, prefixes).map_err(RdfError::new)
        }
    }
}

fn rows(variables: &[Variable], solutions: &[QuerySolution], prefixes: &Prefixes) -> std::io::Result<Answer> {
    let serializer = QueryResultsSerializer::from_format(QueryResultsFormat::Json);
    let mut serializer = serializer.serialize_solutions_to_writer(Vec::new(), variables.to_vec())?;
    solutions.iter().try_for_each(|solution| serializer.serialize(solution))?;
    let cell = |node: Option<&Node>| match node {
        Some(Node::NamedNode(iri)) => prefixes.compact(iri.as_str()),
        Some(Node::Literal(literal)) => literal.value().into(),
        other => other.map(Node::to_string).unwrap_or_default(),
    };
    Ok(Answer::Rows {
        variables: variables.iter().map(|variable| variable.as_str().into()).collect(),
        rows: solutions.iter().map(|row| variables.iter().map(|variable| cell(row.get(variable))).collect()).collect(),
        json: serde_json::from_slice(&serializer.finish()?)?,
    })
}

fn limited<T>(results: impl Iterator<Item = Result<T, QueryEvaluationError>>) -> Result<Vec<T>, RdfError> {
    let results: Vec<T> = results.take(MAX_RESULTS + 1).collect::<Result<_, _>>().map_err(failure)?;
    if results.len() > MAX_RESULTS {
        return Err(RdfError::new(format!("the query has more than {MAX_RESULTS} results")).with_help("add a LIMIT"));
    }
    Ok(results)
}

/// The parser lists every character that could have come next, which helps nobody.
fn unreadable(error: &str) -> RdfError {
    let Some((place, expected)) = error.strip_prefix("error at ").and_then(|rest| rest.split_once(": expected "))
    else {
        return RdfError::new(format!("cannot read the query: {error}"));
    };
    let numbers = place.split_once(':').and_then(|(line, column)| line.parse().ok().zip(column.parse().ok()));
    let place = format!("line {}", place.replace(':', ", column "));
    let error = if expected.contains("Prefix not found") {
        RdfError::new(format!("the query has an unknown prefix before {place}"))
            .with_help("declare it with PREFIX, or under `prefixes` in a KnowledgeGraph")
    } else {
        RdfError::new(format!("cannot read the query near {place}"))
            .with_help("write a SELECT, ASK, CONSTRUCT or DESCRIBE in SPARQL 1.1")
    };
    RdfError { place: numbers, ..error }
}

fn failure(error: QueryEvaluationError) -> RdfError {
    match error {
        QueryEvaluationError::UnsupportedService(_) | QueryEvaluationError::UnboundService => {
            RdfError::new("a query cannot call a SERVICE").with_help("add that service's data as a KnowledgeGraph")
        }
        other => RdfError::new(format!("the query failed: {other}")),
    }
}
