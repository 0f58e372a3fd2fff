//! A first description for a sample.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use axum::Json;
use penstock_connectors::reading::Dialect;
use penstock_model::{resources::EventStreamSpec, schema::Field};
use penstock_workbench::{
    infer::{Found, Sample, resource_name},
    run,
};
use serde::Serialize;

use super::{
    columns::{self, Column},
    for_the_page, refusal,
    upload::{LIMIT, Upload},
};
use crate::{Visit, blocking, error::Answer};

#[derive(Serialize)]
pub struct Inferred {
    name: String,
    spec: EventStreamSpec,
    events: usize,
    /// What was left out or guessed about the whole.
    notes: Vec<String>,
    /// What was guessed about each field. The page shows it, so it need not stay in the manifest.
    guesses: BTreeMap<String, String>,
    columns: BTreeMap<String, Column>,
}

pub async fn infer(visit: Visit, Json(upload): Json<Upload>) -> Answer<Json<Inferred>> {
    // To be logged in is not enough: any account of the cluster can be.
    visit.project().await?;
    blocking(move || inferred(&upload).map(Json).map_err(refusal)).await
}

fn inferred(upload: &Upload) -> Result<Inferred> {
    let (name, sample) = match upload {
        Upload::File(file) => (file.name.file_prefix().unwrap_or_default().to_string_lossy(), file.sample()),
        Upload::Recent(recent) => ("".into(), of_recent(recent)),
    };
    let (name, sample) = (resource_name(&name), sample.context("the sample cannot be read")?);
    let found = if matches!(upload, Upload::File(_)) { Found::ForStream(&name) } else { Found::OnTopic(&name) };
    let mut spec = sample.stream("the sample", found)?;
    let mut guesses = BTreeMap::new();
    take_guesses(&mut spec.fields, "", &mut guesses);
    let remarks = spec.description.take().unwrap_or_default();
    let mut notes = sample.notes();
    let guessed = remarks.split(" Guessed: ").skip(1).map(|guess| guess.trim_end_matches('.'));
    notes.extend(guessed.map(|guess| format!("guessed {}", guess.replace("grounding", "topic, from the file's name"))));
    let columns = columns::of(&spec.fields, &sample.events);
    Ok(Inferred { name, spec, events: sample.events.len(), notes, guesses, columns })
}

fn of_recent(recent: &run::Sample) -> Result<Sample> {
    let records: Vec<_> = match recent.messages {
        true => run::payloads(&recent.text).take(LIMIT.events).collect::<Result<_>>()?,
        false => recent.text.lines().take(LIMIT.events).map(Into::into).collect(),
    };
    ensure!(!records.is_empty(), "the topic has no events yet; start its producer, or check the topic's name");
    Sample::of_records(&records, &Dialect::default(), LIMIT)
}

fn take_guesses(fields: &mut [Field], above: &str, guesses: &mut BTreeMap<String, String>) {
    for field in fields {
        let name = format!("{above}{}", field.name);
        take_guesses(&mut field.fields, &format!("{name}."), guesses);
        take_guesses(field.items.as_deref_mut().map_or(&mut [], std::slice::from_mut), &name, guesses);
        guesses.extend(field.description.take().map(|guess| (name, for_the_page(&guess))));
    }
}
