//! Answers one query, in a process of its own: the engine cannot be stopped, and takes all the memory that it wants.

use std::thread;

use anyhow::Result;
use oxigraph::sparql::SparqlEvaluator;
use penstock_planner::{
    Resource, Workspace,
    knowledge::Knowledge,
    rdf::{self, Answer, RdfError},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const PARSER_STACK_BYTES: usize = 256 << 20;

#[derive(Serialize, Deserialize)]
pub struct Question {
    pub query: String,
    pub namespace: String,
    /// Streams, elements and pipelines.
    pub descriptions: Vec<Value>,
    /// KnowledgeGraphs and ConfigMaps.
    pub knowledge: Vec<Value>,
}

pub fn answer_query() -> Result<()> {
    super::QUERIES.serve(|question: Question| {
        let worker = thread::Builder::new().stack_size(PARSER_STACK_BYTES).spawn(|| question.answer().to_string())?;
        worker.join().map_err(|_| anyhow::anyhow!("the query engine failed"))
    })
}

impl Question {
    pub fn answer(mut self) -> Value {
        let workspace = Workspace::load(&self.knowledge, &[], &[], &self.namespace);
        let knowledge = workspace.resources.knowledge(&self.namespace);
        // One manifest with a slip in it must not keep everybody from asking about the others.
        self.descriptions.retain(|it| Resource::parse(it, &self.namespace).is_some_and(|it| it.spec.is_some()));
        match rdf::query(&self.query, &self.descriptions, knowledge) {
            Err(RdfError { message, help, place }) => {
                let (line, column) = place.unzip();
                json!({"form": "refusal", "message": message, "help": help, "line": line, "column": column})
            }
            Ok(_) if names_graphs(&self.query, knowledge) => json!({
                "form": "refusal",
                "message": "a query cannot read FROM another graph",
                "help": "leave FROM out: all of the namespace's knowledge is one graph, and nothing is fetched",
            }),
            Ok(Answer::Boolean(holds)) => json!({"form": "boolean", "holds": holds}),
            Ok(Answer::Turtle(text)) => json!({"form": "turtle", "text": text}),
            Ok(Answer::Rows { variables, rows, json }) => {
                let cell = |text: String, bound: &Value| {
                    let is_known = bound["type"] == "uri" && knowledge.term(&text).is_ok_and(|it| knowledge.knows(&it));
                    if is_known { json!({"term": text}) } else { text.into() }
                };
                let row = |(place, row): (usize, Vec<String>)| -> Value {
                    let bound = &json["results"]["bindings"][place];
                    row.into_iter().zip(&variables).map(|(text, variable)| cell(text, &bound[variable])).collect()
                };
                let rows: Value = rows.into_iter().enumerate().map(row).collect();
                Value::from_iter([("form", "rows".into()), ("variables", json!(variables)), ("rows", rows)])
            }
        }
    }
}

/// The engine would find such a graph empty, and the user would not know why.
fn names_graphs(query: &str, knowledge: &Knowledge) -> bool {
    let mut prefixes = knowledge.prefixes().iter();
    let evaluator = prefixes.try_fold(SparqlEvaluator::new(), |all, (prefix, iri)| all.with_prefix(prefix, iri));
    evaluator.is_ok_and(|it| it.parse_query(query).is_ok_and(|query| !query.dataset().is_default_dataset()))
}
