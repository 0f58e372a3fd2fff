//! Where streams and elements use terms, which no graph need define.

use oxigraph::model::Term as Node;
use penstock_model::resources::Kind;
use penstock_planner::knowledge::Prefixes;
use penstock_workbench::project::Project;
use serde::Serialize;
use serde_json::Value;

use super::{glossary::TermKind, words};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mention {
    pub kind: String,
    pub name: String,
    /// The field or the parameter.
    pub part: Option<String>,
    pub unit: Option<String>,
}

/// Each term that a description of the namespace names, and as what.
pub fn find(project: &Project, prefixes: &Prefixes) -> Vec<(Node, TermKind, Mention)> {
    let mut found = Vec::new();
    for document in &project.manifests.documents {
        let describes = [Kind::EventStream, Kind::PipelineElement].iter().any(|kind| document["kind"] == kind.name());
        let metadata = &document["metadata"];
        if !describes || metadata["namespace"].as_str().is_some_and(|home| home != project.namespace) {
            continue;
        }
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let mut open = vec![&document["spec"]];
        while let Some(part) = open.pop() {
            open.extend(part.as_array().into_iter().flatten().rev());
            for (key, value) in part.as_object().into_iter().flatten() {
                open.push(value);
                let Some(role) = role(key) else { continue };
                let each = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                for node in each.iter().filter_map(|term| words::node(term.as_str()?, prefixes).ok()) {
                    let mention = Mention {
                        kind: text(&document["kind"]).unwrap_or_default(),
                        name: text(&metadata["name"]).unwrap_or_default(),
                        part: text(&part["name"]),
                        unit: text(&part["unit"]),
                    };
                    found.push((node, role, mention));
                }
            }
        }
    }
    found
}

fn role(key: &str) -> Option<TermKind> {
    match key {
        "means" | "property" | "properties" => Some(TermKind::Property),
        "eventType" | "instanceOf" => Some(TermKind::Class),
        "observes" => Some(TermKind::Instance),
        _ => None,
    }
}
