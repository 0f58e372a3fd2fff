//! What `dashboard` and `notification` steps remember, passed on from their pods, or from a trial run in a folder.

mod inbox;
mod rehearsal;
mod script;
mod watch;

use axum::{
    Router,
    extract::Path,
    response::sse::{Event, KeepAlive, Sse},
    routing::get,
};
use futures::{Stream, StreamExt};
use penstock_planner::{Resource, Spec, is_built_in};
use penstock_workbench::project::Project;
use serde::Serialize;

use crate::{
    Console, Visit,
    error::{Answer, Problem},
};

const DASHBOARD: &str = "dashboard";
const NOTIFICATION: &str = "notification";

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/dashboards/{pipeline}/{step}", get(dashboard))
        .route("/inbox", get(inbox::recent))
        .route("/inbox/live", get(inbox::live))
}

/// A step that people can look at.
#[derive(Clone, Debug, PartialEq, Serialize)]
struct Sink {
    pipeline: String,
    step: String,
}

/// The namespace's steps of this standard element. It has none if an element of its own has taken the name.
fn sinks(project: &Project, element: &str) -> Vec<Sink> {
    let mut sinks = Vec::new();
    let described = project.workspace.resources.element(&project.namespace, element).and_then(Resource::element);
    if !described.is_some_and(|it| is_built_in(&it.image)) {
        return sinks;
    }
    for resource in project.workspace.resources.iter().filter(|it| it.id.namespace == project.namespace) {
        let Some(Spec::Pipeline(spec)) = &resource.spec else { continue };
        let steps = spec.steps.iter().filter(|step| step.element.as_deref() == Some(element));
        let names = steps.flat_map(|step| [step.name.clone()].into_iter().chain(step.copy_names()));
        sinks.extend(names.map(|step| Sink { pipeline: resource.id.name.clone(), step }));
    }
    sinks
}

async fn dashboard(
    visit: Visit,
    Path((_, pipeline, step)): Path<(String, String, String)>,
) -> Answer<Sse<impl Stream<Item = Result<Event, axum::Error>>>> {
    let sink = Sink { pipeline, step };
    if !sinks(&*visit.project().await?, DASHBOARD).contains(&sink) {
        let message = format!("the pipeline `{}` has no dashboard `{}`", sink.pipeline, sink.step);
        return Err(Problem::missing(message).with_help("it may have been renamed or removed"));
    }
    Ok(events(watch::watch(visit, sink, u64::MAX).await?))
}

/// Nothing is fetched until the browser has taken the last message, so a slow one holds up only itself.
fn events(
    messages: impl Stream<Item: Serialize> + Send + 'static,
) -> Sse<impl Stream<Item = Result<Event, axum::Error>>> {
    Sse::new(messages.map(|message| Event::default().json_data(message))).keep_alive(KeepAlive::default())
}

#[cfg(test)]
mod tests {
    use penstock_workbench::manifests::Manifests;

    use super::*;

    #[test]
    fn a_namespaces_own_element_of_the_same_name_feeds_no_inbox() {
        let pipeline = "apiVersion: penstock.dev/v1alpha1\nkind: Pipeline\nmetadata: {name: a}\n\
                        spec: {steps: [{name: pumps, stream: pumps}, {name: tell, element: notification}]}";
        let own = "apiVersion: penstock.dev/v1alpha1\nkind: PipelineElement\nmetadata: {name: notification}\n\
                   spec: {role: sink, image: registry.example/pager, inputs: [{name: in}]}";
        let project = Project::new(Manifests::of_text("", pipeline), "default".into(), None);
        assert_eq!(sinks(&project, NOTIFICATION), [Sink { pipeline: "a".into(), step: "tell".into() }]);
        assert_eq!(sinks(&project.with(own), NOTIFICATION), []);
    }
}
