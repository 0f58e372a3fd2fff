//! Picks the runtime that a step asks for.

use penstock_model::resources::{FLINK, Step};

use super::resolve::Element;
use crate::{Path, context::Context};

/// Where a step runs, if not where its element does by default. No state moves from one such place to another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Venue {
    pub runtime: Option<String>,
    pub cluster: Option<String>,
}

/// The element as it is on the step's runtime.
pub fn choose<'a>(element: Element<'a>, step: &Step, path: &Path, cx: &mut Context<'_>) -> (Element<'a>, Venue) {
    let (mut chosen, mut venue) = (element, Venue { runtime: None, cluster: step.cluster.clone() });
    let offered = || element.variants.iter().chain([element.spec]).filter_map(|spec| spec.runtime.as_deref());
    if let Some(name) = step.runtime.as_ref().filter(|_| step.runtime != element.spec.runtime) {
        let Some(spec) = element.variants.iter().find(|spec| spec.runtime == step.runtime) else {
            let help = cx.suggest(name, offered(), "it runs on").unwrap_or_else(|| "leave `runtime` out".to_owned());
            cx.invalid(&path.join("runtime"), format!("`{}` has no runtime `{name}`", element.name)).with_help(help);
            return (element, Venue::default());
        };
        (chosen.spec, venue.runtime) = (spec, Some(name.clone()));
    }
    if step.cluster.is_some() && chosen.spec.runtime.as_deref() != Some(FLINK) {
        let help = if offered().any(|name| name == FLINK) { "add `runtime: flink`" } else { "leave `cluster` out" };
        cx.invalid(&path.join("cluster"), "it names a `cluster`, but does not run on Flink").advise(help).at_key = true;
    }
    (chosen, venue)
}
