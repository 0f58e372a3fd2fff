//! What an edit would do to what runs: to the resource's own pods, and to the pipelines that read or run it.

use std::{collections::BTreeSet, sync::Arc, time::Instant};

use jiff::Timestamp;
use penstock_planner::{
    Lineage, Options, Outcome, PipelinePlan, Resource, ResourceId, Resources,
    change::{Applied, Change, Effect, is_read_by, runs_element},
};
use tokio::task::spawn_blocking;

use crate::{
    context::Context,
    library,
    object::{Key, Kind, Object},
    reconcile::Error,
    report::quoted,
    status::Status,
    wakeups::lock,
};

/// Each is planned twice, while `kubectl` waits.
const MAX_READERS: usize = 50;
const MAX_NAMED: usize = 10;

/// A stream or an element as the edit leaves it; `None` for an export that goes.
type Edited = (ResourceId, Option<Arc<Resource>>);

/// A pipeline that reads an edited stream, or runs an edited element.
struct Reader {
    resource: Resource,
    /// Those that its run is planned with.
    options: Options,
    /// That of the version that runs, if any does.
    lineage: Option<Lineage>,
}

/// Restarts, lost state, and why the edit would wait.
pub fn on_itself(key: &Key, object: &Object, plan: &PipelinePlan) -> Vec<String> {
    let Some(applied) = object.status::<Status>().applied else { return Vec::new() };
    let effects = effects(&applied, plan, object.parse(key.kind).as_ref());
    effects.iter().map(|effect| format!("{} {}: {}", key.kind, key.name, effect.message)).collect()
}

fn effects(old: &Applied, plan: &PipelinePlan, resource: Option<&Resource>) -> Vec<Effect> {
    let policy = resource.and_then(Resource::pipeline).map(|spec| spec.on_state_change).unwrap_or_default();
    let mut effects = Change::between(old, &Applied::of(plan), policy).at(Timestamp::now()).effects();
    effects.retain(|effect| if plan.suspend { effect.kind.is_harmful() } else { effect.kind.is_disruptive() });
    effects
}

/// Names those that run an element which is being deleted.
pub fn of_deletion(context: &Context, element: &Key) -> Option<String> {
    let users = [Kind::Pipeline, Kind::EventStream].into_iter().flat_map(|kind| users(context, element, kind));
    let users: BTreeSet<_> = users
        .map(|(user, _)| user.id)
        .map(|id| match id.namespace == element.namespace {
            true => format!("{} {}", id.kind, id.name),
            false => format!("{} {}/{}", id.kind, id.namespace, id.name),
        })
        .collect();
    let mut named = users.iter().take(MAX_NAMED).cloned().reduce(|all, next| format!("{all}, {next}"))?;
    if users.len() > MAX_NAMED {
        named = format!("{named} and {} more", users.len() - MAX_NAMED);
    }
    let shared = context.caches.get(&Key::new(Kind::ClusterPipelineElement, "", &element.name));
    let sequel = match shared.filter(|_| element.kind == Kind::PipelineElement) {
        Some(_) => "the ClusterPipelineElement of that name takes its place",
        None => "what runs goes on, but is not Ready and takes no edit until the element is back",
    };
    Some(format!("{} {} is in use by {named}; {sequel}", element.kind, element.name))
}

/// The resources of one kind for which a name stands for this very element.
fn users(context: &Context, element: &Key, kind: Kind) -> Vec<(Resource, Arc<Object>)> {
    let is_shadowed =
        |namespace: String| context.caches.get(&Key::new(Kind::PipelineElement, &namespace, &element.name)).is_some();
    let candidates = match element.kind {
        Kind::PipelineElement => context.caches.in_namespace(kind, &element.namespace),
        Kind::ClusterPipelineElement => context.caches.of(kind).state(),
        _ => Vec::new(),
    };
    let sees = |it: &&Arc<Object>| {
        element.kind == Kind::PipelineElement || !is_shadowed(it.metadata.namespace.clone().unwrap_or_default())
    };
    let parsed = candidates
        .iter()
        .filter(|it| !it.is_deleted())
        .filter(sees)
        .filter_map(|it| Some((it.parse(kind)?, it.clone())));
    parsed.filter(|(user, _)| runs_element(user, &element.name)).collect()
}

/// Of a reader in another namespace it tells only that namespace, which the stream's author has named under `readers`.
pub async fn on_readers(
    context: &Context,
    key: &Key,
    object: &Object,
    plan: Option<&PipelinePlan>,
    deadline: Instant,
) -> Result<Vec<String>, Error> {
    let mut before = lock(&context.caches.resources).clone();
    let edited = edited(context, key, object, plan, &before);
    let readers = readers(context, key, &edited, &before);
    if readers.is_empty() {
        return Ok(Vec::new());
    }
    let namespaces = readers.iter().map(|reader| &reader.resource.id.namespace).chain([&key.namespace]);
    for namespace in namespaces.filter(|it| !it.is_empty()).cloned().collect::<BTreeSet<_>>() {
        before.set_knowledge(&namespace, context.graphs.load(context, &namespace, &|_| ()).await?.knowledge);
    }
    let mut after = before.clone();
    for (id, stream) in edited {
        after.remove(&id);
        stream.into_iter().for_each(|stream| after.insert(stream));
    }
    let key = key.clone();
    // The thread outlives a caller that has given up, so it gives up too.
    let in_time = readers.into_iter().take_while(move |_| Instant::now() < deadline);
    Ok(spawn_blocking(move || warnings(&key, in_time, &before, &after)).await?)
}

fn edited(
    context: &Context,
    key: &Key,
    object: &Object,
    plan: Option<&PipelinePlan>,
    before: &Resources,
) -> Vec<Edited> {
    let mut edited: Vec<Edited> = Vec::new();
    match (key.kind, plan) {
        // Of an export, its pipeline's author has been told.
        (Kind::EventStream, _) if Key::controlling(&object.metadata).is_none() => {
            edited.push((key.id(), object.parse(key.kind).map(Arc::new)));
        }
        (Kind::PipelineElement | Kind::ClusterPipelineElement, _) => {
            edited.push((key.id(), object.parse(key.kind).map(Arc::new)));
        }
        (Kind::Pipeline, Some(plan)) => {
            let exports: Vec<_> = plan.exports.iter().filter_map(|it| Resource::parse(it, &key.namespace)).collect();
            for stream in context.caches.in_namespace(Kind::EventStream, &key.namespace) {
                if Key::controlling(&stream.metadata).as_ref() == Some(key) {
                    let id = Key::of(Kind::EventStream, &stream).id();
                    let next = exports.iter().find(|export| export.id == id).cloned();
                    edited.push((id, next.map(Arc::new)));
                }
            }
        }
        _ => {}
    }
    // A new element may hide one of the cluster's.
    let may_hide = key.kind == Kind::PipelineElement;
    edited.retain(|(id, next)| before.get(id).map_or(may_hide, |former| Some(former) != next.as_deref()));
    edited
}

fn readers(context: &Context, key: &Key, edited: &[Edited], before: &Resources) -> Vec<Reader> {
    let admitted = edited.iter().filter_map(|(id, _)| before.get(id)?.stream()).flat_map(|stream| &stream.readers);
    let foreign: BTreeSet<_> = admitted.filter(|namespace| **namespace != key.namespace).collect();
    let namespaces = (!edited.is_empty()).then_some(&key.namespace).into_iter().chain(foreign);
    let pipelines = namespaces.flat_map(|namespace| context.caches.in_namespace(Kind::Pipeline, namespace));
    let topics = context.kafka.last_known_topics();
    let readers = pipelines.filter_map(|pipeline| {
        let reader = pipeline.parse(Kind::Pipeline).filter(|it| edited.iter().any(|(id, _)| is_read_by(id, it)))?;
        Some((reader, pipeline))
    });
    let users = if edited.is_empty() { Vec::new() } else { users(context, key, Kind::Pipeline) };
    let readers = readers.chain(users).map(|(reader, pipeline)| {
        let options = library::options(context, &Key::from(&reader.id), &pipeline);
        let options = Options { partitions: (*topics).clone(), ..options };
        Reader { resource: reader, options, lineage: library::running(&pipeline).map(|it| it.lineage) }
    });
    readers.take(MAX_READERS).collect()
}

fn warnings(key: &Key, readers: impl Iterator<Item = Reader>, before: &Resources, after: &Resources) -> Vec<String> {
    let (mut own, mut foreign) = (Vec::new(), BTreeSet::new());
    for Reader { resource: reader, options, lineage } in readers {
        let ResourceId { namespace, name, .. } = &reader.id;
        let (old, new) = (before.plan(&reader, &options), after.plan(&reader, &options));
        let error = new.diagnostics.iter().find(|it| it.is_error() && !old.has_errors()).cloned();
        let now = Timestamp::now();
        let version = |outcome: Outcome| {
            let (lineage, mut plan) = lineage.as_ref().zip(outcome.plan)?;
            plan.succeed(lineage, now);
            Some(plan)
        };
        let compare = |(old, new)| effects(&Applied::of(&old), &new, Some(&reader));
        let effects = version(old).zip(version(new)).map(compare).unwrap_or_default();
        if *namespace == key.namespace {
            own.extend(error.map(|it| format!("Pipeline {name} would break: [{}] {}", it.code, it.message)));
            own.extend(effects.iter().map(|effect| format!("Pipeline {name}: {}", effect.message)));
        } else if error.is_some() || effects.iter().any(|effect| effect.kind.is_harmful()) {
            foreign.insert(namespace.clone());
        }
    }
    let foreign = (!foreign.is_empty()).then(|| {
        format!("{} {}: readers in the namespace {} would break or lose state", key.kind, key.name, quoted(foreign))
    });
    foreign.into_iter().chain(own).collect()
}
