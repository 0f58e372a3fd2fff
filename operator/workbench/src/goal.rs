//! Goals as people write them, and the pipelines for them as YAML.

use anyhow::{Result, anyhow, bail};
use penstock_planner::goal::{Findings, Goal, Proposal};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    manifests::{to_yaml, yaml},
    output::WrongUsage,
    project::Project,
    words::{first_sentence, listed, printable},
};

/// How many pipelines are shown, unless more are asked for.
pub const SHOWN: usize = 3;
/// Where the events go if the goal does not say.
const PLAIN_SINK: &str = "log";

#[derive(Serialize)]
pub struct Answer {
    pub pipelines: Vec<Written>,
    pub nearest: Vec<penstock_planner::goal::Shortfall>,
    pub complete: bool,
}

#[derive(Serialize)]
pub struct Written {
    #[serde(flatten)]
    pub proposal: Proposal,
    /// The manifest, with a comment at each value that is the user's to choose.
    pub yaml: String,
}

/// Reads a phrase, or YAML in braces.
pub fn typed(text: &str) -> Result<Goal> {
    if text.trim_start().starts_with('{') {
        from_yaml(text)
    } else {
        text.parse().map_err(|reason: String| anyhow!(reason))
    }
}

pub fn from_yaml(text: &str) -> Result<Goal> {
    let documents = yaml::parse(text).into_iter().map(|parsed| parsed.map(|it| it.root.to_json()));
    let documents: Vec<_> =
        documents.collect::<Result<_, _>>().map_err(|flaw| anyhow!("in the goal: {}", flaw.message))?;
    let [document @ Value::Object(_)] = documents.as_slice() else {
        bail!("the goal must be one mapping, with any of `fields`, `eventType`, `quality` and `sink`")
    };
    serde_json::from_value(document.clone()).map_err(|error| anyhow!("in the goal: {error}"))
}

pub fn answer(project: &Project, goal: &Goal, limit: usize) -> Result<Answer> {
    let found = project.library().reach(goal, PLAIN_SINK, limit);
    let Findings { pipelines, nearest, complete } = found.map_err(WrongUsage)?;
    let pipelines = pipelines.into_iter().map(|proposal| Written { yaml: commented(&proposal), proposal }).collect();
    Ok(Answer { pipelines, nearest, complete })
}

fn commented(proposal: &Proposal) -> String {
    let comment = |text: String| {
        format!("# {}\n", text.chars().map(|c| if c.is_whitespace() { ' ' } else { printable(c) }).collect::<String>())
    };
    let mut text = comment(proposal.summary.clone());
    for given in &proposal.gives {
        text += &comment(format!("The field `{}` gives {}.", given.field, given.wanted));
        if !given.alternatives.is_empty() {
            text += &comment(format!("CHOOSE the field: {} would also do.", listed(&given.alternatives)));
        }
    }
    let mut head = proposal.manifest.clone();
    let steps = head.as_object_mut().and_then(|head| head.shift_remove("spec")).unwrap_or_default()["steps"].take();
    text += &(to_yaml(&head) + "spec:\n  steps:\n");
    for step in steps.as_array().into_iter().flatten() {
        let choices = proposal.choices.iter().filter(|choice| step["name"] == choice.step);
        let notes: String =
            choices.map(|it| comment(format!("CHOOSE `{}`: {}", it.key, first_sentence(&it.note)))).collect();
        text.extend((notes + &to_yaml(&json!([step]))).lines().map(|line| format!("    {line}\n")));
    }
    text
}
