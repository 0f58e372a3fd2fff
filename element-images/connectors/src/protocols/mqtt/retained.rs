//! Counts a retained message once, though the broker sends it again for each subscription.
//!
//! The memory has the digest of a topic's retained payload under `retained TOPIC`. Where the broker does not say
//! which of the live messages are retained, it has that of the topic's last one under `live TOPIC`.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use penstock_runtime::connect::Memory;

use crate::protocols::peer::digest;

const MOST_REMEMBERED: usize = 100_000;
/// A change to the memory takes a transaction, which is too slow for every few messages.
const SAVE_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// From the broker's store, because we have subscribed.
    Replayed,
    /// Live, and the broker retains it.
    Retained,
    /// Live, and the broker does not.
    Passing,
    /// Live, and the broker does not say.
    Unknown,
}

#[derive(Default)]
pub struct Retained {
    /// The digest of each topic's last message of [`Arrival::Unknown`].
    unsaved: HashMap<Vec<u8>, String>,
    saved_at: Option<Instant>,
}

impl Retained {
    /// Whether the message counts.
    pub fn admit(&mut self, arrival: Arrival, topic: &[u8], payload: &[u8], memory: &mut Memory) -> bool {
        match arrival {
            Arrival::Passing => true,
            Arrival::Unknown => {
                match self.unsaved.get_mut(topic) {
                    Some(last) => *last = digest(payload),
                    None => drop(self.unsaved.insert(topic.to_vec(), digest(payload))),
                }
                true
            }
            Arrival::Retained | Arrival::Replayed => {
                let (retained, live, digest) = (key("retained", topic), key("live", topic), digest(payload));
                let last = self.unsaved.remove(topic).or_else(|| memory.get(&live).map(str::to_owned));
                let is_known = memory.get(&retained) == Some(&digest) || last.as_ref() == Some(&digest);
                memory.remove(&live);
                // An empty one only clears the topic.
                if payload.is_empty() {
                    memory.remove(&retained);
                    return false;
                }
                remember(memory, &retained, &digest);
                arrival == Arrival::Retained || !is_known
            }
        }
    }

    /// To be called for each inbox, also for an empty one.
    pub fn save(&mut self, memory: &mut Memory) {
        if !self.unsaved.is_empty() && self.saved_at.is_none_or(|at| at.elapsed() >= SAVE_EVERY) {
            self.unsaved.drain().for_each(|(topic, digest)| remember(memory, &key("live", &topic), &digest));
            self.saved_at = Some(Instant::now());
        }
    }
}

fn key(kind: &str, topic: &[u8]) -> String {
    format!("{kind} {}", String::from_utf8_lossy(topic))
}

fn remember(memory: &mut Memory, key: &str, digest: &str) {
    if memory.size() < MOST_REMEMBERED || memory.get(key).is_some() {
        memory.set(key, digest);
    }
}

#[cfg(test)]
mod tests {
    use super::{
        Arrival::{Passing, Replayed, Unknown},
        *,
    };

    /// The payloads that count, when the pod restarts after each message.
    fn counted(messages: &[(Arrival, &str)]) -> String {
        let mut memory = Memory::default();
        let counts = |(arrival, payload): &&(Arrival, &str)| {
            let mut retained = Retained::default();
            let counts = retained.admit(*arrival, b"valve", payload.as_bytes(), &mut memory);
            retained.save(&mut memory);
            counts
        };
        messages.iter().filter(counts).map(|(_, payload)| *payload).collect()
    }

    #[test]
    fn a_replay_counts_only_if_it_is_news() {
        let kept = Arrival::Retained;
        assert_eq!(counted(&[(Replayed, "a"), (Replayed, "a"), (Replayed, "b"), (Replayed, "a")]), "aba");
        assert_eq!(counted(&[(kept, "a"), (kept, "a"), (Passing, "b"), (Replayed, "a")]), "aab");
        assert_eq!(counted(&[(Replayed, "a"), (kept, "b"), (Replayed, "a")]), "aba");
        assert_eq!(counted(&[(kept, "a"), (kept, ""), (Replayed, "a")]), "aa");
    }

    #[test]
    fn a_live_message_may_be_the_retained_one() {
        assert_eq!(counted(&[(Unknown, "a"), (Unknown, "a"), (Replayed, "a"), (Replayed, "b")]), "aab");
        assert_eq!(counted(&[(Replayed, "a"), (Unknown, "b"), (Replayed, "a"), (Replayed, "b")]), "abb");
    }
}
