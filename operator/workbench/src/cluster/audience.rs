//! Lets any number of readers in this process follow a step on one of its pods' few places for listeners.
//!
//! One of them at a time listens for all, with its own credentials. When it leaves or is refused, the next takes over.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::Duration,
};

use anyhow::{Context, Result};
use tokio::{
    sync::broadcast::{self, error::RecvError},
    task::JoinSet,
    time::sleep,
};

use super::{
    Cluster,
    tail::{Heard, Listener, Note, Tap},
};

/// How many pieces a reader may fall behind before it misses some.
const BACKLOG: usize = 64;
const PAUSE: Duration = Duration::from_secs(1);

/// The API server, the namespace and the step.
type Place = (String, String, Tap);

static ROOMS: Mutex<BTreeMap<Place, Weak<Room>>> = Mutex::new(BTreeMap::new());

struct Room {
    /// Each piece, with the number of events before it.
    pieces: broadcast::Sender<(u64, Heard)>,
    /// The number of events so far, and the last note.
    so_far: Mutex<(u64, Option<Note>)>,
    turn: tokio::sync::Mutex<()>,
}

/// One reader. However slow it is, it holds up neither the others nor the pod.
pub struct Seat {
    pieces: broadcast::Receiver<(u64, Heard)>,
    /// The events that it has had, or was told that it missed.
    told: u64,
    held: Option<Heard>,
    listening: JoinSet<anyhow::Error>,
}

impl Tap {
    /// Like [`Self::listen`]. A reader gets what another's credentials fetch, so the caller must have made sure that
    /// it may see these events.
    pub fn share(&self, reader: &Cluster, pods: &Cluster) -> Seat {
        let room = Room::at((reader.server.clone(), reader.namespace.clone(), self.clone()));
        let (tap, reader, pods) = (self.clone(), reader.clone(), pods.clone());
        room.seat(move |room| relay(tap.listen(&reader, &pods), room))
    }
}

/// Ends without an error to give another a turn, whose credentials the cluster may still accept.
async fn relay(mut listener: Listener, room: Arc<Room>) -> Result<()> {
    loop {
        let heard = listener.next().await?;
        let is_failing = matches!(heard, Heard::Note(Note::Retrying(_)));
        room.tell(heard);
        if is_failing {
            sleep(PAUSE).await;
            return Ok(());
        }
    }
}

impl Room {
    fn at(place: Place) -> Arc<Self> {
        let mut rooms = lock(&ROOMS);
        rooms.retain(|_, room| room.strong_count() > 0);
        let room = rooms.get(&place).and_then(Weak::upgrade).unwrap_or_else(Self::new);
        rooms.insert(place, Arc::downgrade(&room));
        room
    }

    fn new() -> Arc<Self> {
        Arc::new(Self { pieces: broadcast::Sender::new(BACKLOG), so_far: Mutex::default(), turn: Default::default() })
    }

    fn seat<F>(self: Arc<Self>, listen: impl Fn(Arc<Self>) -> F + Send + 'static) -> Seat
    where
        F: Future<Output = Result<()>> + Send,
    {
        let (pieces, (told, note)) = {
            let so_far = lock(&self.so_far);
            (self.pieces.subscribe(), so_far.clone())
        };
        let mut listening = JoinSet::new();
        listening.spawn(async move {
            loop {
                let _turn = self.turn.lock().await;
                let listening = listen(self.clone());
                if let Err(error) = listening.await {
                    return error;
                }
            }
        });
        Seat { pieces, told, held: note.map(Heard::Note), listening }
    }

    fn tell(&self, heard: Heard) {
        let (count, note) = &mut *lock(&self.so_far);
        let before = std::mem::replace(count, count.saturating_add(size(&heard)));
        if let Heard::Note(news) = &heard {
            *note = Some(news.clone());
        }
        // The last reader may just have left.
        let _ = self.pieces.send((before, heard));
    }
}

impl Seat {
    /// An error is one that waiting does not mend. It is safe to cancel.
    pub async fn next(&mut self) -> Result<Heard> {
        if let Some(heard) = self.held.take() {
            return Ok(heard);
        }
        loop {
            let piece = tokio::select! {
                Some(ended) = self.listening.join_next() => return Err(ended?),
                piece = self.pieces.recv() => piece,
            };
            let (before, heard) = match piece {
                Err(RecvError::Lagged(_)) => continue,
                Err(RecvError::Closed) => return Err(self.listening.join_next().await.context("it has ended")??),
                Ok(piece) => piece,
            };
            let missed = before - std::mem::replace(&mut self.told, before.saturating_add(size(&heard)));
            if missed == 0 {
                return Ok(heard);
            }
            self.held = Some(heard);
            return Ok(Heard::Skipped(missed));
        }
    }
}

fn size(heard: &Heard) -> u64 {
    match heard {
        Heard::Events(events) => events.len() as u64,
        Heard::Skipped(count) => *count,
        Heard::Note(_) => 0,
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use anyhow::anyhow;
    use serde_json::json;

    use super::*;

    fn following(pod: &str) -> Heard {
        Heard::Note(Note::Following { pod: pod.into() })
    }

    fn seat(room: &Arc<Room>, name: &'static str) -> Seat {
        room.clone().seat(move |room| async move {
            room.tell(following(name));
            pending().await
        })
    }

    #[tokio::test]
    async fn one_listens_for_all_until_it_leaves() {
        let room = Room::new();
        let mut first = seat(&room, "first");
        assert_eq!(first.next().await.unwrap(), following("first"));
        let mut second = seat(&room, "second");
        assert_eq!(second.next().await.unwrap(), following("first"));
        tokio::task::yield_now().await;
        room.tell(Heard::Skipped(1));
        assert_eq!(second.next().await.unwrap(), Heard::Skipped(1));
        drop(first);
        assert_eq!(second.next().await.unwrap(), following("second"));
    }

    #[tokio::test]
    async fn a_refusal_ends_only_the_reader_whose_credentials_were_refused() {
        let room = Room::new();
        let mut refused = room.clone().seat(|_| async { Err(anyhow!("no")) });
        let mut other = seat(&room, "other");
        assert_eq!(other.next().await.unwrap(), following("other"));
        let error = loop {
            if let Err(error) = refused.next().await {
                break error;
            }
        };
        assert_eq!(error.to_string(), "no");
    }

    #[tokio::test]
    async fn one_who_cannot_reach_the_cluster_gives_the_next_a_turn() {
        let room = Room::new();
        let mut failing = room.clone().seat(|_| async {
            tokio::task::yield_now().await;
            Ok(())
        });
        let _other = seat(&room, "other");
        assert_eq!(failing.next().await.unwrap(), following("other"));
    }

    #[tokio::test]
    async fn a_slow_reader_is_told_how_many_it_missed() {
        let room = Room::new();
        let mut slow = seat(&room, "slow");
        slow.next().await.unwrap();
        (0..BACKLOG + 5).for_each(|at| room.tell(Heard::Events([json!(at), json!(at)].into())));
        assert_eq!(slow.next().await.unwrap(), Heard::Skipped(10));
        assert_eq!(slow.next().await.unwrap(), Heard::Events([json!(5), json!(5)].into()));
    }
}
