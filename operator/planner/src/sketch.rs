//! Steps that have only a kind and a label. They can be drawn, but a pipeline with one does not run.

use std::{borrow::Cow, cmp::Reverse};

use penstock_model::resources::{AgentKind, Kind, Step};
use serde_json::Value;

use crate::{
    Code, Path, Resource, Resources,
    context::Context,
    wording::{a, list},
};

const EXAMPLES: usize = 6;

/// A pipeline's spec, in which each sketched step without a name goes by its label, or else by its kind.
pub fn with_names(spec: &Value) -> Cow<'_, Value> {
    let mut named = Cow::Borrowed(spec);
    for (index, step) in spec["steps"].as_array().into_iter().flatten().enumerate() {
        let sketched = step["kind"].as_str().filter(|_| step["stream"].is_null() && step["element"].is_null());
        if let Some(kind) = sketched.filter(|_| step["name"].is_null()) {
            named.to_mut()["steps"][index]["name"] = step["label"].as_str().unwrap_or(kind).into();
        }
    }
    named
}

/// Says what a step lacks if it is sketched, and what there is to choose from.
pub fn report(step: &Step, path: &Path, resources: &Resources, cx: &mut Context<'_>) {
    let Some(kind) = step.sketched() else { return };
    let namespace = &cx.resource.namespace;
    let (key, mut found): (_, Vec<_>) = match kind {
        AgentKind::Input => ("stream", resources.of_kind(Kind::EventStream, namespace).collect()),
        _ => {
            let is_of_kind = |it: &&Resource| it.element().is_some_and(|spec| spec.kind() == kind);
            ("element", resources.elements(namespace).filter(is_of_kind).collect())
        }
    };
    // The namespace's own come first, then those that are named for the kind.
    let word = kind.to_string();
    found.sort_by_key(|it| (it.id.namespace.is_empty(), Reverse(it.id.name.ends_with(&word)), it.id.name.len()));
    let names = found.iter().take(EXAMPLES).map(|it| &it.id.name);
    let examples = if found.is_empty() { String::new() } else { format!(", such as {}", list(names, "or")) };
    let message = format!("it is only a sketch of {} step, with no `{key}`, so the pipeline cannot run yet", a(kind));
    cx.error(Code::Sketch, &path.join("kind"), message)
        .with_help(format!("name its `{key}`{examples}; until then, `penstock draw` shows it"));
}
