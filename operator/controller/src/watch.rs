//! The watches: caches of Penstock's resources, and wake-ups for all else that matters.
//!
//! An install that is limited to some namespaces has a set of watches for each, and they share the caches.

use std::{
    collections::{BTreeSet, HashSet},
    fmt::Debug,
    pin::pin,
    sync::{Arc, Mutex},
};

use futures::{FutureExt, StreamExt, future::BoxFuture};
use k8s_openapi::{
    NamespaceResourceScope,
    api::{
        apps::v1::Deployment,
        core::v1::{ConfigMap, Pod},
    },
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use kube::{
    Api, Client, Resource, ResourceExt,
    core::PartialObjectMeta,
    runtime::{
        WatchStreamExt,
        reflector::{ObjectRef, Store, store::Writer},
        watcher::{self, Event},
    },
};
use penstock_planner::Resources;
use serde::de::DeserializeOwned;
use tokio::sync::{Notify, Semaphore, futures::Notified};

use crate::{
    build::labels,
    object::{self, Key, Kind, Object},
    status::Status,
    wakeups::{Dependency, Wakeups, lock},
};

pub struct Caches {
    shelves: [Arc<Shelf>; Kind::ALL.len()],
    /// All that a pipeline can refer to, parsed once for every plan.
    pub resources: Arc<Mutex<Resources>>,
}

/// The objects of one kind.
struct Shelf {
    kind: Kind,
    /// The namespaces that have a watch; an empty name stands for the whole cluster.
    scopes: BTreeSet<String>,
    /// Gains a permit from each watch that has listed its objects.
    listed: Semaphore,
    edited: Notify,
    store: Store<Object>,
    writer: Mutex<Writer<Object>>,
    resources: Arc<Mutex<Resources>>,
    wakeups: Arc<Wakeups>,
}

impl Caches {
    /// The caches, and the watches that fill them as long as they are polled. No `namespaces` means all.
    pub fn watch(
        client: &Client,
        namespaces: &[String],
        wakeups: &Arc<Wakeups>,
    ) -> (Self, Vec<BoxFuture<'static, ()>>) {
        let everywhere = BTreeSet::from([String::new()]);
        let scopes = if namespaces.is_empty() { everywhere.clone() } else { namespaces.iter().cloned().collect() };
        let resources = Arc::<Mutex<Resources>>::default();
        let shelves = Kind::ALL.map(|kind| {
            let mut writer = Writer::new(kind);
            // A listing would replace what the other watches have stored, so the store hears only of this empty one.
            writer.apply_watcher_event(&Event::InitDone);
            Arc::new(Shelf {
                kind,
                scopes: if object::is_namespaced(kind) { scopes.clone() } else { everywhere.clone() },
                listed: Semaphore::new(0),
                edited: Notify::new(),
                store: writer.as_reader(),
                writer: Mutex::new(writer),
                resources: resources.clone(),
                wakeups: wakeups.clone(),
            })
        });
        let mut watches = Vec::new();
        for scope in &scopes {
            watches.push(watch_stages::<Pod>(api(client, scope), labels::owner_of, wakeups.clone()).boxed());
            watches.push(watch_stages::<Deployment>(api(client, scope), Key::controlling, wakeups.clone()).boxed());
            watches.push(watch_config_maps(api(client, scope), wakeups.clone()).boxed());
        }
        for shelf in &shelves {
            watches.extend(shelf.scopes.iter().map(|it| shelf.clone().watch(client.clone(), it.clone()).boxed()));
        }
        (Self { shelves, resources }, watches)
    }

    pub async fn filled(&self) -> anyhow::Result<()> {
        for shelf in &self.shelves {
            drop(shelf.listed.acquire_many(shelf.scopes.len().try_into()?).await?);
        }
        Ok(())
    }

    pub fn of(&self, kind: Kind) -> &Store<Object> {
        &self.shelves[kind as usize].store
    }

    /// Ends once the cache has a new spec of any object of this kind.
    pub fn next_edit(&self, kind: Kind) -> Notified<'_> {
        self.shelves[kind as usize].edited.notified()
    }

    pub fn in_namespace(&self, kind: Kind, namespace: &str) -> Vec<Arc<Object>> {
        self.of(kind).state_filter(|object| object.metadata.namespace.as_deref() == Some(namespace))
    }

    pub fn get(&self, key: &Key) -> Option<Arc<Object>> {
        self.of(key.kind).get(&reference(key))
    }
}

pub fn reference(key: &Key) -> ObjectRef<Object> {
    let reference = ObjectRef::new_with(&key.name, key.kind);
    if object::is_namespaced(key.kind) { reference.within(&key.namespace) } else { reference }
}

impl Shelf {
    async fn watch(self: Arc<Self>, client: Client, scope: String) {
        let (mut listed, mut is_first) = (HashSet::new(), true);
        follow(object::api(&client, self.kind, &scope), watcher::Config::default(), |event| match event {
            Event::Apply(object) => self.put(object),
            Event::Delete(object) => self.remove(object),
            Event::Init => listed.clear(),
            Event::InitApply(object) => {
                listed.insert(Key::of(self.kind, &object));
                self.put(object);
            }
            Event::InitDone => {
                let listed = std::mem::take(&mut listed);
                let is_gone = |key: Key| (scope.is_empty() || key.namespace == scope) && !listed.contains(&key);
                for gone in self.store.state_filter(|object| is_gone(Key::of(self.kind, object))) {
                    self.remove(Arc::unwrap_or_clone(gone));
                }
                self.listed.add_permits(std::mem::take(&mut is_first).into());
            }
        })
        .await;
    }

    fn put(&self, object: Object) {
        let key = Key::of(self.kind, &object);
        // A new status is the operator's own work, and news only to the readers of a stream that is cut off.
        let is_same = |old: Arc<Object>| (old.edition(), old.is_deleted()) == (object.edition(), object.is_deleted());
        let old = self.store.get(&reference(&key));
        let is_edit = old.is_some() && !object.is_deleted();
        let outage = |stream: &Object| stream.status::<Status>().outage().map(str::to_owned);
        let is_outage_news = self.kind == Kind::EventStream && old.as_deref().and_then(outage) != outage(&object);
        let applied = |pipeline: &Object| pipeline.status::<Status>().applied.map(|applied| applied.generation);
        let has_caught_up = self.kind == Kind::Pipeline && old.as_deref().and_then(applied) != applied(&object);
        if old.is_some_and(is_same) {
            lock(&self.writer).apply_watcher_event(&Event::Apply(object));
            if has_caught_up {
                self.wakeups.changed(&Dependency::Pipelines(key.namespace));
            } else if is_outage_news {
                self.wakeups.changed(&Dependency::Outage(key));
            }
            return;
        }
        // Objects are parsed before they are stored, so that whatever the store shows can be planned with.
        if let Some(parsed) = (self.kind != Kind::Pipeline).then(|| object.parse(self.kind)).flatten() {
            lock(&self.resources).insert(parsed);
        }
        let owner = Key::controlling(&object.metadata);
        lock(&self.writer).apply_watcher_event(&Event::Apply(object));
        if is_edit {
            self.edited.notify_waiters();
        }
        self.announce(key, owner);
    }

    fn remove(&self, object: Object) {
        let (key, owner) = (Key::of(self.kind, &object), Key::controlling(&object.metadata));
        lock(&self.resources).remove(&key.id());
        lock(&self.writer).apply_watcher_event(&Event::Delete(object));
        self.announce(key, owner);
    }

    fn announce(&self, key: Key, owner: Option<Key>) {
        match self.kind {
            Kind::KnowledgeGraph => self.wakeups.changed(&Dependency::Knowledge(key.namespace.clone())),
            Kind::EventStream => self.wakeups.changed(&Dependency::Streams(key.namespace.clone())),
            Kind::Pipeline => self.wakeups.changed(&Dependency::Pipelines(key.namespace.clone())),
            Kind::Broker => self.wakeups.changed(&Dependency::Brokers(key.namespace.clone())),
            _ => {}
        }
        owner.iter().chain([&key]).for_each(|key| self.wakeups.wake(key));
        self.wakeups.changed(&Dependency::Object(key));
    }
}

fn api<K>(client: &Client, scope: &str) -> Api<K>
where
    K: Resource<Scope = NamespaceResourceScope, DynamicType = ()>,
{
    if scope.is_empty() { Api::all(client.clone()) } else { Api::namespaced(client.clone(), scope) }
}

/// None of it is kept: a reconciler reads its workloads afresh.
async fn watch_stages<K>(api: Api<PartialObjectMeta<K>>, owner: fn(&ObjectMeta) -> Option<Key>, wakeups: Arc<Wakeups>)
where
    K: Resource + Clone + DeserializeOwned + Debug + Send + 'static,
{
    follow(api, watcher::Config::default().labels(labels::STAGE), |event| {
        if let Some(owner) = touched(&event).and_then(|object| owner(&object.metadata)) {
            wakeups.wake(&owner);
        }
    })
    .await;
}

/// Any ConfigMap may hold a graph's document, so all are watched; but only their metadata, and none of it is kept.
async fn watch_config_maps(api: Api<PartialObjectMeta<ConfigMap>>, wakeups: Arc<Wakeups>) {
    follow(api, watcher::Config::default(), |event| {
        if let Some(map) = touched(&event) {
            let namespace = map.namespace().unwrap_or_default();
            wakeups.changed(&Dependency::ConfigMap { namespace, name: map.name_any() });
            if let Some(owner) = Key::controlling(&map.metadata) {
                wakeups.wake(&owner);
            }
        } else if matches!(event, Event::InitDone) {
            wakeups.changed_any(|dependency| matches!(dependency, Dependency::ConfigMap { .. }));
        }
    })
    .await;
}

fn touched<K>(event: &Event<K>) -> Option<&K> {
    match event {
        Event::Apply(object) | Event::InitApply(object) | Event::Delete(object) => Some(object),
        Event::Init | Event::InitDone => None,
    }
}

async fn follow<K>(api: Api<K>, config: watcher::Config, mut handle: impl FnMut(Event<K>))
where
    K: Resource + Clone + DeserializeOwned + Debug + Send + 'static,
{
    let resource = api.resource_url().to_owned();
    let mut events = pin!(watcher::watcher(api, config).default_backoff());
    while let Some(event) = events.next().await {
        match event {
            Ok(event) => handle(event),
            Err(error) => tracing::warn!(resource, %error, "the watch failed, and will be retried"),
        }
    }
}
