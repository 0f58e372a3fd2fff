//! Runs users' queries in child processes, so that the worst of them costs the server only that process.

pub(super) mod worker;

use std::time::Duration;

use penstock_model::resources::Kind;
use penstock_workbench::{descriptions, project::Project};
use tokio::sync::Semaphore;

use self::worker::Question;
use crate::{apart::Apart, error::Answer};

static QUERIES: Apart = Apart {
    command: "answer-query",
    noun: "query",
    help: "join its patterns by shared variables, or add a LIMIT",
    // For reading the knowledge too. The planner gives the query itself less.
    max_time: Duration::from_secs(60),
    max_memory_mib: 384,
    processes: Semaphore::const_new(2),
};

pub fn question(query: String, project: &Project) -> Question {
    let documents = project.manifests.documents.iter().filter(|document| {
        [Kind::KnowledgeGraph.name(), "ConfigMap"].iter().any(|kind| document["kind"] == *kind)
            && document["metadata"]["namespace"].as_str().is_none_or(|home| home == project.namespace)
    });
    let (namespace, descriptions) = (project.namespace.clone(), descriptions::documents(project, true));
    Question { query, namespace, descriptions, knowledge: documents.cloned().collect() }
}

/// The answer, in JSON.
pub async fn ask(question: impl FnOnce() -> Question + Send + 'static) -> Answer<Vec<u8>> {
    QUERIES.ask(question).await
}
