//! Reads the draft that a request is about.

use axum::{Json, http::StatusCode};
use penstock_model::resources::Kind;
use penstock_planner::{
    Code, Severity,
    draft::{Draft, Library, Remark},
};
use penstock_workbench::{manifests::Manifests, report::Finding};
use serde::{Deserialize, Serialize};

use crate::{
    Visit, blocking,
    error::{Answer, Problem},
};

/// More than a cluster stores of one resource.
const LONGEST_DRAFT: usize = 2 << 20;

#[derive(Deserialize)]
pub struct Question<T> {
    yaml: String,
    /// Which one, if the text has several.
    pipeline: Option<String>,
    #[serde(flatten)]
    pub about: T,
}

pub struct Asked<'a> {
    pub library: &'a Library,
    pub draft: Draft<'a>,
    text: &'a Manifests,
    /// The draft's place among the text's documents.
    index: usize,
}

/// A [`Remark`] with its place in the text.
#[derive(Serialize)]
pub struct Note {
    severity: Severity,
    code: Code,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    at: Vec<String>,
    unfinished: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<usize>,
}

pub async fn ask<T: Send + 'static, A: Send + 'static>(
    visit: &Visit,
    Question { yaml, pipeline, about }: Question<T>,
    answer: impl FnOnce(Asked<'_>, T) -> Answer<A> + Send + 'static,
) -> Answer<Json<A>> {
    if yaml.len() > LONGEST_DRAFT {
        let message = format!("the draft is larger than {} MiB", LONGEST_DRAFT >> 20);
        return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, message));
    }
    let project = visit.project().await?;
    blocking(move || {
        let text = Manifests::of_text("draft", &yaml);
        let pipelines = || text.documents.iter().enumerate().filter(|(_, it)| it["kind"] == Kind::Pipeline.name());
        let named = pipelines().find(|(_, it)| it["metadata"]["name"].as_str() == pipeline.as_deref());
        let Some((index, document)) = named.or_else(|| pipelines().next()) else {
            return Err(Problem::invalid("the text holds no Pipeline").with_diagnostics(text.findings));
        };
        // Only a text that changes more than its pipeline needs a library of its own.
        let mut others = text.documents.iter().filter(|other| *other != document);
        let changed = others.any(|other| !project.manifests.documents.contains(other)).then(|| project.with(&yaml));
        let library = changed.as_ref().unwrap_or(&project).library();
        let unfinished = library.read(document).map_err(Problem::invalid)?;
        answer(Asked { library, draft: library.draft(&unfinished), text: &text, index }, about).map(Json)
    })
    .await
}

impl Asked<'_> {
    /// With what is wrong with the text as YAML.
    pub fn notes(&self, remarks: Vec<Remark>) -> Vec<Note> {
        let note = |Finding { severity, code, message, help, step, line, column, .. }, at, unfinished| Note {
            severity,
            code,
            message,
            help,
            step,
            at,
            unfinished,
            line,
            column,
        };
        let located = remarks.into_iter().map(|Remark { diagnostic, at, is_unfinished }| {
            let finding = match self.text.origins.get(self.index).filter(|_| diagnostic.resource == *self.draft.id()) {
                Some(origin) => origin.locate(diagnostic),
                None => diagnostic.into(),
            };
            note(finding, at, is_unfinished)
        });
        self.text.findings.iter().map(|flaw| note(flaw.clone(), Vec::new(), false)).chain(located).collect()
    }
}
