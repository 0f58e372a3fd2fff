//! The rate limit: so many messages in any period of the wall clock, for each member and for all together.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use penstock_model::duration::Duration;
use penstock_sdk::Value;
use serde::Deserialize;

/// Of so many members it is remembered how many of their messages were held back. The rest are counted together.
const MOST_MEMBERS_HELD: usize = 10_000;

/// By the step's origin. Its tasks count together, and go on counting after a restart or an edit.
static COUNTS: Mutex<BTreeMap<String, Arc<Mutex<Counts>>>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy, Deserialize)]
pub struct RateLimit {
    each: usize,
    total: usize,
    per: Duration,
}

/// A digest of its key, so that a long key takes no more memory.
type Member = u64;

#[derive(Default)]
struct Counts {
    /// The messages of the last period, oldest first.
    sent: VecDeque<(Instant, Member)>,
    sent_by: HashMap<Member, usize>,
    held_of: HashMap<Member, u64>,
    held_of_any: u64,
}

/// The messages that were held back, and that no message has told of yet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HeldBack {
    /// By this member's own limit.
    own: u64,
    /// By the limit on all. Whoever comes next tells of them, since their members may never send again.
    of_any: u64,
}

/// Leave to send one message.
pub struct Turn {
    sent: (Instant, Member),
    pub held_back: HeldBack,
}

pub struct Limiter {
    limit: RateLimit,
    counts: Arc<Mutex<Counts>>,
}

impl Limiter {
    pub fn of_step(origin: &str, limit: RateLimit) -> Self {
        Self { limit, counts: lock(&COUNTS).entry(origin.to_owned()).or_default().clone() }
    }

    /// Fails with the reason why the message is held back.
    pub fn admit(&self, key: &[Value], now: Instant) -> Result<Turn, String> {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        let (member, RateLimit { each, total, per }) = (hasher.finish(), self.limit);
        let counts = &mut *lock(&self.counts);
        while let Some((_, member)) =
            counts.sent.pop_front_if(|(at, _)| now.duration_since(*at) >= std::time::Duration::from(per))
        {
            counts.uncount(member);
        }
        if counts.sent_by.get(&member).is_some_and(|sent| *sent >= each) {
            match counts.held_of.len() < MOST_MEMBERS_HELD || counts.held_of.contains_key(&member) {
                true => *counts.held_of.entry(member).or_default() += 1,
                false => counts.held_of_any += 1,
            }
            return Err(format!("the `rateLimit` holds it back: `each` allows {each} in {per}"));
        }
        if counts.sent.len() >= total {
            counts.held_of_any += 1;
            return Err(format!("the `rateLimit` holds it back: `total` allows {total} in {per}"));
        }
        counts.sent.push_back((now, member));
        *counts.sent_by.entry(member).or_default() += 1;
        let own = counts.held_of.get(&member).copied().unwrap_or_default();
        Ok(Turn { sent: (now, member), held_back: HeldBack { own, of_any: counts.held_of_any } })
    }

    /// The message has told of those that were held back before it.
    pub fn delivered(&self, Turn { sent: (_, member), held_back }: &Turn) {
        let mut counts = lock(&self.counts);
        counts.held_of_any = counts.held_of_any.saturating_sub(held_back.of_any);
        if let Some(since) = counts.held_of.remove(member).filter(|held| *held > held_back.own) {
            counts.held_of.insert(*member, since - held_back.own);
        }
    }

    /// The message will be tried again, and counts only then.
    pub fn give_back(&self, turn: &Turn) {
        let mut counts = lock(&self.counts);
        if let Some(at) = counts.sent.iter().rposition(|sent| *sent == turn.sent) {
            counts.sent.remove(at);
            counts.uncount(turn.sent.1);
        }
    }
}

impl Counts {
    fn uncount(&mut self, member: Member) {
        if let Some(sent) = self.sent_by.remove(&member).filter(|sent| *sent > 1) {
            self.sent_by.insert(member, sent - 1);
        }
    }
}

impl HeldBack {
    pub fn count(self) -> Option<u64> {
        Some(self.own + self.of_any).filter(|count| *count > 0)
    }

    pub fn sentence(self) -> Option<String> {
        let messages = |count| if count == 1 { "1 message".to_owned() } else { format!("{count} messages") };
        let what = match self {
            Self { own: 0, of_any: 0 } => return None,
            Self { own, of_any: 0 } => format!("{} like this", messages(own)),
            Self { own: 0, of_any } => format!("{} of this step", messages(of_any)),
            Self { own, of_any } => format!("{} like this, and {of_any} more of this step", messages(own)),
        };
        Some(format!("The rate limit held back {what}. The pipeline's dead letters have them."))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMIT: RateLimit = RateLimit { each: 2, total: 3, per: Duration::from_secs(10) };

    #[test]
    fn no_period_has_too_many_none_is_held_without_need_and_all_that_are_held_are_told_of() {
        for seed in 0..50 {
            let (mut random, start) = (fastrand::Rng::with_seed(seed), Instant::now());
            let (mut second, mut sent, mut held, mut told) = (0, Vec::new(), 0, 0);
            let members = 0..4;
            let lively: Vec<_> =
                (0..200).map(|_| (random.u64(..3), random.i64(members.clone()), random.u8(..5) > 0)).collect();
            for (pause, member, is_up) in lively.into_iter().chain(members.map(|member| (10, member, true))) {
                second += pause;
                let limiter = Limiter::of_step(&format!("seed {seed}"), LIMIT);
                let lately: Vec<_> = sent.iter().filter(|(at, _)| at + 10 > second).map(|(_, by)| *by).collect();
                let has_room = lately.len() < 3 && lately.iter().filter(|by| **by == member).count() < 2;
                let turn = limiter.admit(&[member.into()], start + std::time::Duration::from_secs(second));
                assert_eq!(turn.is_ok(), has_room, "seed {seed}");
                match turn {
                    Ok(turn) if is_up => {
                        limiter.delivered(&turn);
                        told += turn.held_back.count().unwrap_or(0);
                        sent.push((second, member));
                    }
                    Ok(turn) => limiter.give_back(&turn),
                    Err(_) => held += 1,
                }
            }
            assert!(held > 0 && held == told, "seed {seed}: {held} held, {told} told");
        }
    }

    #[test]
    fn a_flood_of_members_takes_bounded_memory() {
        let (limiter, start) = (Limiter::of_step("flood", RateLimit { each: 1, ..LIMIT }), Instant::now());
        for member in 0..2 * MOST_MEMBERS_HELD as u64 {
            let admit =
                || limiter.admit(&[(member as i64).into()], start + std::time::Duration::from_secs(10 * member));
            assert!(admit().is_ok() && admit().is_err());
        }
        let counts = lock(&limiter.counts);
        let most = MOST_MEMBERS_HELD;
        assert_eq!((counts.sent_by.len(), counts.held_of.len(), counts.held_of_any), (1, most, most as u64));
    }
}
