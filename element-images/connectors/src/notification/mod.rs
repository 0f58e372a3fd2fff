//! What the sinks that notify share: a maximum age, a rate limit, and the words of a message.

mod endpoint;
mod limit;

use std::time::{Duration, Instant};

use jiff::Timestamp;
use penstock_model::duration;
use penstock_runtime::connect::{Numbered, Receipt, Setback, Sink, Unavailable, Writing};
pub use penstock_sdk::wording::{Template, Wording, one_line, shortened};
use penstock_sdk::{Event, Failure, Picked, Setup, SetupError, Slot, pick, time_of, timestamp_of};
use serde::Deserialize;

use self::limit::{Limiter, RateLimit};
pub use self::{endpoint::Endpoint, limit::HeldBack};

/// These servers are mostly somebody else's, so one that was fine is left alone for this long.
const TRUSTED_FOR: Duration = Duration::from_secs(60);

/// A way to tell somebody of an event.
pub trait Channel: Sized + 'static {
    fn new(setup: &Setup<'_>, writing: &Writing) -> Result<Self, SetupError>;

    fn deliver(&mut self, notice: &Notice<'_>) -> Result<(), Setback>;

    /// See [`Sink::check`].
    fn check(&mut self) -> Result<(), Unavailable>;

    /// Whether the event calls an alarm off. Neither its age nor the rate limit holds such an event back.
    fn is_all_clear(&self, _event: Event<'_>) -> Result<bool, Failure> {
        Ok(false)
    }
}

pub struct Notice<'a> {
    pub event: Event<'a>,
    pub id: String,
    pub held_back: HeldBack,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    #[serde(default)]
    key: Vec<String>,
    max_age: Option<duration::Duration>,
    rate_limit: Option<RateLimit>,
}

pub struct Notify<C> {
    channel: C,
    key: Vec<Slot>,
    max_age: Option<duration::Duration>,
    limiter: Option<Limiter>,
    was_fine: Option<Instant>,
}

impl<C: Channel> Sink for Notify<C> {
    const AT_ONCE: usize = 1;

    fn new(setup: &Setup<'_>, writing: &Writing) -> Result<Self, SetupError> {
        let Parameters { key, max_age, rate_limit } = setup.parameters()?;
        let limiter = rate_limit.map(|limit| Limiter::of_step(&writing.origin, limit));
        Ok(Self { channel: C::new(setup, writing)?, key: setup.slots(0, &key)?, max_age, limiter, was_fine: None })
    }

    fn send(&mut self, events: &[Numbered<'_>], receipt: &mut Receipt) -> Result<(), Unavailable> {
        events.first().map_or(Ok(()), |event| receipt.settle(0, self.notify(event)))
    }

    fn check(&mut self) -> Result<(), Unavailable> {
        if self.was_fine.is_none_or(|then| then.elapsed() > TRUSTED_FOR) {
            self.channel.check()?;
            self.was_fine = Some(Instant::now());
        }
        Ok(())
    }
}

impl<C: Channel> Notify<C> {
    /// Called for each attempt, so an event can grow too old while it waits.
    fn notify(&mut self, numbered: &Numbered<'_>) -> Result<(), Setback> {
        let event = numbered.event;
        let is_alarm = !self.channel.is_all_clear(event)?;
        let age = time_of(Timestamp::now()).saturating_sub(event.time);
        if let Some(max_age) = self.max_age.filter(|max_age| is_alarm && age > max_age.nanos()) {
            let time = timestamp_of(event.time);
            return Err(Setback::refused(format!("it happened at {time}, longer ago than the `maxAge` of {max_age}")));
        }
        let limiter = self.limiter.as_ref().filter(|_| is_alarm);
        let turn =
            limiter.map(|limiter| limiter.admit(pick(&self.key, event.values, &mut Picked::new()), Instant::now()));
        let turn = turn.transpose().map_err(Setback::refused)?;
        let held_back = turn.as_ref().map(|turn| turn.held_back).unwrap_or_default();
        let outcome = self.channel.deliver(&Notice { event, id: numbered.id(), held_back });
        match (&outcome, limiter.zip(turn)) {
            (Ok(()), Some((limiter, turn))) => limiter.delivered(&turn),
            (Err(Setback::Unavailable(_)), Some((limiter, turn))) => limiter.give_back(&turn),
            _ => {}
        }
        self.was_fine = outcome.is_ok().then(Instant::now);
        outcome
    }
}
