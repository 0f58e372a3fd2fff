//! The knowledge editor: terms to browse and to pick, edits of their facts, and SPARQL.

mod details;
mod documents;
mod edit;
mod glossary;
mod impact;
mod mentions;
mod notes;
mod proposals;
mod search;
mod sources;
mod sparql;
#[cfg(test)]
mod tests;
mod value;
mod words;

use std::sync::{Arc, Mutex, OnceLock, Weak};

use axum::{
    Json, Router,
    body::Bytes,
    extract::Query,
    http::header::CONTENT_TYPE,
    response::IntoResponse,
    routing::{get, post},
};
use penstock_model::resources::Kind;
use penstock_workbench::{manifests::Manifests, project::Project};
use serde::Deserialize;

use self::glossary::Glossary;
pub use self::{documents::project_for, sparql::worker::answer_query};
use crate::{
    Console, Visit, blocking,
    error::{Answer, Problem},
    lock,
};

/// Each is made once for a user's view of a namespace, and is dropped after that view.
type Glossaries = Vec<(Weak<Project>, Arc<OnceLock<Glossary>>)>;
static GLOSSARIES: Mutex<Glossaries> = Mutex::new(Vec::new());

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/knowledge", get(overview))
        .route("/knowledge/terms", get(terms))
        .route("/knowledge/term", get(term))
        .route("/knowledge/proposals", get(proposals))
        .route("/knowledge/edits", post(edits))
        .route("/knowledge/impact", post(impact))
        .route("/knowledge/vocabulary", post(vocabulary))
        .route("/knowledge/sparql", post(query))
}

async fn consult<T: Send + 'static>(
    visit: &Visit,
    work: impl FnOnce(&Project, &Glossary) -> Answer<T> + Send + 'static,
) -> Answer<Json<T>> {
    let project = visit.project().await?;
    blocking(move || work(&project, place_for(&project).get_or_init(|| Glossary::of(&project)))).await.map(Json)
}

fn place_for(project: &Arc<Project>) -> Arc<OnceLock<Glossary>> {
    let mut all = lock(&GLOSSARIES);
    all.retain(|(owner, _)| owner.strong_count() > 0);
    match all.iter().find(|(owner, _)| owner.as_ptr() == Arc::as_ptr(project)) {
        Some((_, place)) => place.clone(),
        None => all.push_mut((Arc::downgrade(project), Arc::default())).1.clone(),
    }
}

async fn overview(visit: Visit) -> Answer<impl IntoResponse> {
    consult(&visit, |project, glossary| Ok(sources::overview(project, glossary))).await
}

async fn terms(visit: Visit, Query(search): Query<search::Search>) -> Answer<impl IntoResponse> {
    consult(&visit, move |_, glossary| search.run(glossary)).await
}

#[derive(Deserialize)]
struct Named {
    #[serde(alias = "id", alias = "class")]
    name: String,
}

async fn term(visit: Visit, Query(Named { name }): Query<Named>) -> Answer<impl IntoResponse> {
    consult(&visit, move |_, glossary| details::details(glossary, &name)).await
}

async fn proposals(visit: Visit, Query(Named { name }): Query<Named>) -> Answer<impl IntoResponse> {
    consult(&visit, move |_, glossary| proposals::proposals(glossary, &name)).await
}

async fn edits(visit: Visit, Json(request): Json<edit::Request>) -> Answer<impl IntoResponse> {
    let project = visit.project().await?;
    let edited = blocking(move || {
        let mut documents = Manifests::of_text("", &request.yaml).documents.into_iter();
        let graph = documents.find(|document| document["kind"] == Kind::KnowledgeGraph.name());
        let mut graph = graph.ok_or_else(|| Problem::invalid("this is not the manifest of a KnowledgeGraph"))?;
        let prefixes = project.workspace.resources.knowledge(&project.namespace).prefixes();
        edit::Draft::of(graph["spec"].take(), prefixes, request)
    });
    Ok(Json(edited.await?.edits))
}

#[derive(Deserialize)]
struct Text {
    #[serde(alias = "yaml", alias = "query")]
    text: String,
}

async fn impact(visit: Visit, Json(Text { text }): Json<Text>) -> Answer<impl IntoResponse> {
    let project = project_for(&visit, &text).await?;
    blocking(move || Ok(impact::impact(&project, &project.with(&text)))).await.map(Json)
}

async fn vocabulary(visit: Visit, Query(Named { name }): Query<Named>, file: Bytes) -> Answer<impl IntoResponse> {
    consult(&visit, move |_, glossary| sources::vocabulary(&name, &file, glossary.knowledge.prefixes())).await
}

async fn query(visit: Visit, Json(Text { text }): Json<Text>) -> Answer<impl IntoResponse> {
    let project = visit.project().await?;
    Ok(([(CONTENT_TYPE, "application/json")], sparql::ask(move || sparql::question(text, &project)).await?))
}
