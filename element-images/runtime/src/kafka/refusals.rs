//! Learns which records a topic refuses for good, so that they become dead letters.
//!
//! A refusal fails the whole transaction, and the broker does not say what it would have taken. So the task starts
//! over from its last commit, and then sets aside what is like the refused record without sending it.

use std::{
    collections::{BTreeMap, HashSet},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use rdkafka::error::RDKafkaErrorCode;

use super::clients::BATCH_BYTES;
use crate::wire;

/// After this a topic is tried again, since it may have been mended.
const REMEMBERED_FOR: Duration = Duration::from_secs(300);
const MOST_INVALID: usize = 100_000;

/// What one topic does not take.
#[derive(Clone, Default)]
pub struct Refused {
    /// The size of the smallest record that was too large.
    pub from_size: Option<usize>,
    keyless: bool,
    invalid: HashSet<u64>,
}

impl Refused {
    pub fn why(&self, topic: &str, key: Option<&[u8]>, payload: &[u8]) -> Option<String> {
        let size = key.map_or(0, <[u8]>::len) + payload.len();
        if self.from_size.is_some_and(|limit| size >= limit) {
            Some(format!("at {size} bytes it is too large for topic {topic}; raise the topic's `max.message.bytes`"))
        } else if self.keyless && key.is_none() {
            Some(format!("topic {topic} has refused a record without a key; if it is compacted, give the sink a `key`"))
        } else {
            let is_invalid = !self.invalid.is_empty() && self.invalid.contains(&wire::stable_hash(&(key, payload)));
            is_invalid.then(|| format!("the broker finds it invalid for topic {topic}"))
        }
    }
}

#[derive(Default)]
struct Known {
    batch_bytes: Option<usize>,
    topics: BTreeMap<String, Refused>,
    expires: Option<Instant>,
}

/// What a pod's tasks have learnt.
#[derive(Clone, Default)]
pub struct Refusals(Arc<Mutex<Known>>);

impl Refusals {
    fn lock(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For a task that starts.
    pub fn lessons(&self) -> Lessons {
        let mut known = self.lock();
        if known.expires.take_if(|expires| *expires <= Instant::now()).is_some() {
            *known = Known::default();
        }
        let batch_bytes = known.batch_bytes.unwrap_or(BATCH_BYTES);
        Lessons { refusals: self.clone(), batch_bytes, expires: known.expires }
    }
}

/// What one start of a task goes by.
#[derive(Clone)]
pub struct Lessons {
    refusals: Refusals,
    /// The largest batch that its producers are to make.
    pub batch_bytes: usize,
    expires: Option<Instant>,
}

impl Lessons {
    pub fn of(&self, topic: &str) -> Option<Refused> {
        self.refusals.lock().topics.get(topic).cloned()
    }

    /// The task should start over, and try the topics again.
    pub fn have_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires <= Instant::now())
    }

    /// Takes a record that was not delivered.
    pub fn learn(&self, code: RDKafkaErrorCode, topic: &str, key: Option<&[u8]>, payload: &[u8]) {
        use RDKafkaErrorCode::{InvalidRecord, MessageBatchTooLarge, MessageSizeTooLarge};
        let size = key.map_or(0, <[u8]>::len) + payload.len();
        let mut known = self.refusals.lock();
        match code {
            // The limit is on batches. Only a record that fills one alone is known to be too large itself.
            MessageSizeTooLarge | MessageBatchTooLarge if size < self.batch_bytes => {
                let smaller = (self.batch_bytes / 8).max(1);
                known.batch_bytes = Some(known.batch_bytes.map_or(smaller, |bytes| bytes.min(smaller)));
                return;
            }
            MessageSizeTooLarge | MessageBatchTooLarge => {
                let limit = &mut known.topics.entry(topic.to_owned()).or_default().from_size;
                *limit = Some(limit.map_or(size, |limit| limit.min(size)));
            }
            InvalidRecord => {
                let refused = known.topics.entry(topic.to_owned()).or_default();
                refused.keyless |= key.is_none();
                if key.is_some() && refused.invalid.len() < MOST_INVALID {
                    refused.invalid.insert(wire::stable_hash(&(key, payload)));
                }
            }
            _ => return,
        }
        known.expires.get_or_insert_with(|| Instant::now() + REMEMBERED_FOR);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_refused(refusals: &Refusals, key: Option<&[u8]>, size: usize) -> bool {
        refusals.lessons().of("t").is_some_and(|refused| refused.why("t", key, &vec![0; size]).is_some())
    }

    #[test]
    fn a_record_is_too_large_only_once_it_has_failed_alone() {
        let refusals = Refusals::default();
        let attempts = (1..9).find(|_| {
            let lessons = refusals.lessons();
            let batch = if lessons.batch_bytes > 50_000 { &[100, 50_000, 100][..] } else { &[50_000] };
            batch
                .iter()
                .for_each(|size| lessons.learn(RDKafkaErrorCode::MessageSizeTooLarge, "t", None, &vec![0; *size]));
            is_refused(&refusals, None, 50_000)
        });
        assert_eq!(attempts, Some(2));
        assert!(!is_refused(&refusals, None, 49_999));
        refusals.lock().expires = Some(Instant::now());
        assert_eq!(refusals.lessons().batch_bytes, BATCH_BYTES);
    }

    #[test]
    fn only_what_is_refused_for_good_is_set_aside_and_only_for_a_while() {
        let refusals = Refusals::default();
        refusals.lessons().learn(RDKafkaErrorCode::MessageTimedOut, "t", Some(b"a"), &[0]);
        refusals.lessons().learn(RDKafkaErrorCode::InvalidRecord, "t", Some(b"b"), &[0]);
        assert_eq!([b"a", b"b"].map(|key| is_refused(&refusals, Some(key), 1)), [false, true]);
        refusals.lock().expires = Some(Instant::now());
        assert!(!is_refused(&refusals, Some(b"b"), 1));
    }
}
