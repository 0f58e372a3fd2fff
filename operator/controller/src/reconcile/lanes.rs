//! Limits how many objects of a kind are reconciled at once, without letting an edit wait for all the others.
//!
//! A new leader, a broker that is back or a change to a shared stream wakes thousands of objects at one moment.

use serde::Deserialize;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{
    object::{Key, Object},
    watch::Caches,
};

pub struct Lanes {
    routine: Semaphore,
    edits: Semaphore,
}

impl Lanes {
    pub fn new(width: u16) -> Self {
        Self { routine: Semaphore::new(width.into()), edits: Semaphore::new(width.into()) }
    }

    /// An object that is edited while it waits changes lanes.
    pub async fn enter(&self, caches: &Caches, key: &Key) -> Option<SemaphorePermit<'_>> {
        let as_edit = async {
            let mut seen = None;
            loop {
                let next_edit = caches.next_edit(key.kind);
                let unseen = caches.get(key).filter(|it| seen.replace(it.generation()) != Some(it.generation()));
                if unseen.is_some_and(|object| is_edited(&object)) {
                    return self.edits.acquire().await;
                }
                next_edit.await;
            }
        };
        tokio::select! {
            biased;
            permit = self.routine.acquire() => permit.ok(),
            permit = as_edit => permit.ok(),
        }
    }
}

/// Objects are created and deleted by the thousand too, so neither counts.
fn is_edited(object: &Object) -> bool {
    #[derive(Default, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Status {
        observed_generation: i64,
    }
    !object.is_deleted() && (1..object.generation()).contains(&object.status::<Status>().observed_generation)
}
