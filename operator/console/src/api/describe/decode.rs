//! Reads a sample by a draft of its stream, with the engine that a pipeline would use.

use std::{collections::BTreeMap, time::Duration};

use anyhow::{Context, Error, Result};
use axum::Json;
use penstock_connectors::reading::Dialect;
use penstock_model::{
    invocation::Invocation,
    resources::{API_VERSION, Kind},
    schema::Field,
};
use penstock_planner::{Options, Resource, SingleProcess};
use penstock_runtime::{
    DeadLetter,
    local::{self, Local},
};
use penstock_workbench::{
    project::Project,
    run::{Feed, Origin, Supply, offline_catalog},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::sync::Semaphore;

use super::{
    columns::{self, Column},
    draft, faulty, for_the_page, refusal,
    upload::{LIMIT, Upload},
};
use crate::{
    Visit,
    apart::Apart,
    blocking,
    error::{Answer, Problem},
};

const SINK: &str = "decoded";
const SHOWN: usize = 50;

/// A stream's expressions can be slow, and can make very many events of one message.
static CHECKS: Apart = Apart {
    command: "answer-sample",
    noun: "check",
    help: "give a smaller sample",
    max_time: Duration::from_secs(10),
    max_memory_mib: 128,
    processes: Semaphore::const_new(1),
};

#[derive(Deserialize)]
pub struct Request {
    yaml: String,
    sample: Upload,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Decoded {
    /// The first of those that were read.
    events: Vec<Map<String, Value>>,
    read: usize,
    /// The first of those that were refused.
    refusals: Vec<Refusal>,
    refused: usize,
    out_of_range: u64,
    notes: Vec<String>,
    columns: BTreeMap<String, Column>,
}

#[derive(Serialize)]
struct Refusal {
    /// In a file; otherwise the message's number.
    line: Option<i64>,
    message: String,
}

pub async fn decode(visit: Visit, Json(Request { yaml, sample }): Json<Request>) -> Answer<Json<Value>> {
    let project = visit.project().await?;
    let mut invocation = blocking(move || reading(&project, draft(&project, &yaml)?)).await?;
    // A registry's address is whatever a user wrote, so the engine never gets to see it.
    let registries = invocation.inputs.iter_mut().filter_map(|input| input.grounding.registry.take()).count();
    if registries > 0 && matches!(&sample, Upload::Recent(recent) if recent.messages) {
        let problem = Problem::invalid("these messages take a schema registry, which the console does not contact");
        return Err(problem.with_help("try the description on a file of events"));
    }
    let answer = CHECKS.ask(|| (invocation, sample)).await?;
    let answer: Result<Value, String> = serde_json::from_slice(&answer).context("the check gave no answer")?;
    answer.map(Json).map_err(|why| refusal(Error::msg(why)))
}

pub fn answer_sample() -> Result<()> {
    CHECKS.serve(|(invocation, sample): (Invocation, Upload)| {
        Ok(serde_json::to_string(&decoded(&invocation, &sample).map_err(|error| format!("{error:#}")))?)
    })
}

/// A pipeline that only reads the stream.
fn reading(project: &Project, stream: Resource) -> Answer<Invocation> {
    let steps = json!([{"name": "sample", "stream": stream.id.name}, {"name": SINK, "element": "log"}]);
    let metadata = json!({"name": "sample", "namespace": stream.id.namespace});
    let pipeline =
        json!({"apiVersion": API_VERSION, "kind": Kind::Pipeline, "metadata": metadata, "spec": {"steps": steps}});
    let pipeline = Resource::parse(&pipeline, &project.namespace).filter(|_| stream.stream().is_some());
    let pipeline = pipeline.ok_or_else(|| Problem::invalid("this is not an EventStream"))?;
    let mut resources = project.workspace.resources.clone();
    resources.insert(stream);
    let single_process = Some(SingleProcess::default());
    let outcome = resources.plan(&pipeline, &Options { single_process, ..project.options() });
    let stage = outcome.plan.and_then(|plan| plan.stages.into_iter().next());
    stage.map(|stage| stage.invocation).ok_or_else(|| faulty(outcome.diagnostics))
}

fn decoded(invocation: &Invocation, sample: &Upload) -> Result<Decoded> {
    let options = local::Options { taps: vec![SINK.into()], unsorted: true, ..local::Options::default() };
    let mut local = Local::new(invocation, &offline_catalog(), options)?;
    let notes = feed(&mut local, invocation, sample)?;
    local.end(0);
    let (mut events, mut letters) = (Vec::new(), Vec::new());
    local.drain(&mut events, &mut letters)?;
    let mut events: Vec<Map<String, Value>> = lines(&events)?;
    let letters: Vec<DeadLetter> = lines(&letters)?;
    let fields: &[Field] = invocation.inputs.first().map_or(&[], |input| &input.fields);
    let (read, refused, columns) = (events.len(), letters.len(), columns::of(fields, &events));
    events.truncate(SHOWN);
    let refusal = |it: DeadLetter| Refusal { line: it.source.line, message: for_the_page(&it.message) };
    let refusals = letters.into_iter().take(SHOWN).map(refusal).collect();
    let out_of_range = local.summary().inputs.iter().map(|input| input.out_of_range).sum();
    Ok(Decoded { events, read, refusals, refused, out_of_range, notes, columns })
}

/// Gives what the reader has to say.
fn feed(local: &mut Local, invocation: &Invocation, sample: &Upload) -> Result<Vec<String>> {
    let bytes;
    let mut dialect = Dialect::default();
    let origin = match sample {
        Upload::File(file) => {
            (bytes, dialect) = file.open()?;
            Origin::Bytes(&file.name, &bytes)
        }
        Upload::Recent(recent) => Origin::Text(recent),
    };
    let supply = Supply { stream: String::new(), inputs: vec![0], origin, subscription: None };
    let mut feed = Feed::open(supply, invocation, local, &dialect, |bytes| bytes)?;
    feed.push(local, LIMIT.events)?;
    Ok(feed.reader.notes().iter().map(|note| for_the_page(note)).collect())
}

fn lines<T: serde::de::DeserializeOwned>(text: &[u8]) -> Result<Vec<T>> {
    Ok(serde_json::Deserializer::from_slice(text).into_iter().collect::<Result<_, _>>()?)
}

#[cfg(test)]
mod tests {
    use base64::{Engine, prelude::BASE64_STANDARD};
    use penstock_workbench::manifests::Manifests;

    use super::*;

    #[test]
    fn a_samples_name_opens_no_file_of_the_server() -> Result<()> {
        let stream = "apiVersion: penstock.dev/v1alpha1\nkind: EventStream\nmetadata: {name: pumps}\n\
                      spec: {fields: [{name: pump, type: string}, {name: level, type: float}], grounding: {topic: a}}";
        let project = Project::new(Manifests::default(), "default".into(), None);
        let invocation = reading(&project, draft(&project, stream).unwrap()).unwrap();
        // This file would tell what the sample's point means.
        let home = tempfile::tempdir()?;
        let path = home.path().join("pumps.csv");
        std::fs::write(&path, "pump;level\na;1,5\n")?;
        let base64 = BASE64_STANDARD.encode("pump;level\na;1.234\n");
        let sample = serde_json::from_value(json!({"kind": "file", "name": path, "base64": base64}))?;

        assert!(decoded(&invocation, &sample).is_err_and(|error| format!("{error:#}").contains("no other number")));
        Ok(())
    }
}
