//! Answers that were given lately, bounded in age, number and size.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::{Duration, Instant},
};

use penstock_sdk::{Key, Value};

/// Of the texts in all questions and answers.
const MOST_BYTES: usize = 16 * 1024 * 1024;

/// `None` says that the thing is unknown.
pub type Answer = Option<Arc<[Value]>>;

pub struct Cache {
    lifetime: Duration,
    capacity: usize,
    answers: HashMap<Key, Answer>,
    /// Oldest first. All live equally long, so this is also the order in which they expire.
    arrivals: VecDeque<(Instant, Key)>,
    bytes: usize,
}

impl Cache {
    pub fn new(lifetime: Duration, capacity: usize) -> Self {
        Self { lifetime, capacity, answers: HashMap::new(), arrivals: VecDeque::new(), bytes: 0 }
    }

    pub fn get(&mut self, question: &Key, now: Instant) -> Option<Answer> {
        self.trim(now);
        self.answers.get(question).cloned()
    }

    /// For a question that [`Self::get`] has just missed.
    pub fn put(&mut self, question: Key, answer: Answer, now: Instant) {
        self.bytes += bytes(&question, &answer);
        self.arrivals.push_back((now, question.clone()));
        self.answers.insert(question, answer);
        self.trim(now);
    }

    fn trim(&mut self, now: Instant) {
        loop {
            let is_full = self.answers.len() > self.capacity || self.bytes > MOST_BYTES;
            let oldest = self.arrivals.pop_front_if(|(at, _)| is_full || now.duration_since(*at) >= self.lifetime);
            let Some((_, question)) = oldest else { return };
            self.bytes -= self.answers.remove(&question).map_or(0, |answer| bytes(&question, &answer));
        }
    }
}

fn bytes(question: &Key, answer: &Answer) -> usize {
    question.iter().chain(answer.as_deref().unwrap_or_default()).filter_map(Value::as_str).map(str::len).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    fn key(number: i64) -> Key {
        [Value::Integer(number)].into()
    }

    #[test]
    fn answers_and_misses_expire_however_often_they_are_used() {
        let (mut cache, start) = (Cache::new(MINUTE, 10), Instant::now());
        let fact: Answer = Some([Value::from("north")].into());
        cache.put(key(1), fact.clone(), start);
        cache.put(key(2), None, start + MINUTE / 2);
        assert_eq!(cache.get(&key(1), start + MINUTE / 2), Some(fact));
        assert_eq!((cache.get(&key(1), start + MINUTE), cache.get(&key(2), start + MINUTE)), (None, Some(None)));
        assert_eq!((cache.get(&key(2), start + 2 * MINUTE), cache.bytes), (None, 0));
    }

    #[test]
    fn the_oldest_make_room() {
        let (mut cache, now) = (Cache::new(MINUTE, 3), Instant::now());
        let held = |cache: &mut Cache| (0..9).filter(|at| cache.get(&key(*at), now).is_some()).collect::<Vec<_>>();
        (0..5).for_each(|number| cache.put(key(number), None, now));
        assert_eq!(held(&mut cache), [2, 3, 4]);
        let large: Answer = Some([Value::from("x".repeat(MOST_BYTES / 2).as_str())].into());
        (5..8).for_each(|number| cache.put(key(number), large.clone(), now));
        assert_eq!(held(&mut cache), [6, 7]);
    }
}
