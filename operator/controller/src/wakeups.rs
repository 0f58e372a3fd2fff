//! Who depends on what, so that a change wakes just the objects that it concerns.

use std::{
    collections::{HashMap, HashSet},
    sync::{Mutex, MutexGuard, PoisonError},
};

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};

use crate::object::{Key, Kind};

/// Something that a reconciler looked at, whether or not it was there.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Dependency {
    Object(Key),
    /// What the status of this EventStream says of its server.
    Outage(Key),
    /// Any KnowledgeGraph of this namespace.
    Knowledge(String),
    /// Any EventStream of this namespace.
    Streams(String),
    /// Any Pipeline of this namespace, and which version of it runs.
    Pipelines(String),
    /// Any Broker of this namespace.
    Brokers(String),
    ConfigMap {
        namespace: String,
        name: String,
    },
    /// Whether a topic exists, and its partition count.
    Topic(String),
    /// Whether Kafka answers.
    Kafka,
}

#[derive(Default)]
pub struct Wakeups(Mutex<Index>);

#[derive(Default)]
struct Index {
    queues: HashMap<Kind, UnboundedSender<Key>>,
    dependencies: HashMap<Key, HashSet<Dependency>>,
    dependents: HashMap<Dependency, HashSet<Key>>,
}

impl Wakeups {
    /// The objects of a kind that need reconciling. Until somebody asks, as on a standby replica, none are queued.
    pub fn subscribe(&self, kind: Kind) -> UnboundedReceiver<Key> {
        let (sender, receiver) = unbounded();
        lock(&self.0).queues.insert(kind, sender);
        receiver
    }

    pub fn wake(&self, key: &Key) {
        lock(&self.0).wake(key);
    }

    pub fn changed(&self, dependency: &Dependency) {
        let index = lock(&self.0);
        index.dependents.get(dependency).into_iter().flatten().for_each(|key| index.wake(key));
    }

    /// For when a watch was interrupted, and may have missed changes.
    pub fn changed_any(&self, concerned: impl Fn(&Dependency) -> bool) {
        let index = lock(&self.0);
        let dependents = index.dependents.iter().filter(|(dependency, _)| concerned(dependency));
        dependents.flat_map(|(_, keys)| keys).for_each(|key| index.wake(key));
    }

    /// To be called before reading `dependency`, so that no change falls between the two.
    pub fn depend(&self, key: &Key, dependency: Dependency) {
        let mut index = lock(&self.0);
        index.dependents.entry(dependency.clone()).or_default().insert(key.clone());
        index.dependencies.entry(key.clone()).or_default().insert(dependency);
    }

    pub fn forget(&self, key: &Key) {
        let mut index = lock(&self.0);
        for dependency in index.dependencies.remove(key).into_iter().flatten() {
            let dependents = index.dependents.entry(dependency.clone()).or_default();
            dependents.remove(key);
            if dependents.is_empty() {
                index.dependents.remove(&dependency);
            }
        }
    }
}

impl Index {
    fn wake(&self, key: &Key) {
        if let Some(queue) = self.queues.get(&key.kind) {
            // The receiver only goes away while the process ends.
            queue.unbounded_send(key.clone()).ok();
        }
    }
}

/// Locks without minding poison: a panic in any task ends the process anyway.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use futures::{FutureExt, StreamExt};

    use super::*;

    #[test]
    fn a_change_wakes_only_those_that_still_depend_on_it() {
        let wakeups = Wakeups::default();
        let mut queue = wakeups.subscribe(Kind::Pipeline);
        let [reader, former, other] = ["reader", "former", "other"].map(|name| Key::new(Kind::Pipeline, "ns", name));
        let pump = Dependency::Object(Key::new(Kind::EventStream, "ns", "pump"));
        wakeups.depend(&reader, pump.clone());
        wakeups.depend(&former, pump.clone());
        wakeups.depend(&other, Dependency::Kafka);
        wakeups.forget(&former);

        wakeups.changed(&pump);

        assert_eq!(queue.next().now_or_never(), Some(Some(reader)));
        assert_eq!(queue.next().now_or_never(), None);
    }
}
