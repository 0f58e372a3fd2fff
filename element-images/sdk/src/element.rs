//! The traits that make a type an element.

use serde::{Serialize, de::DeserializeOwned};

use crate::{Event, Group, Output, Queue, Setup, SetupError, Time};

/// Why an event could not be processed. It becomes a dead letter, and the next one is processed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    /// The element could not work out a result, as in a division by zero.
    #[error("{0}")]
    Failed(String),
    /// The result that it belongs in was already emitted.
    #[error("{0}")]
    Late(String),
    /// A target or a limit would not take it.
    #[error("{0}")]
    Refused(String),
}

/// A processor or sink that looks at one event at a time. It sees events as they arrive, late ones too.
pub trait Element: Sized + 'static {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError>;

    fn on_event(&mut self, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Failure>;
}

/// Like an [`Element`], but it works on many events at once. The result for one must not depend on the others.
pub trait Batched: Sized + 'static {
    type Results;

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError>;

    /// After a failure it gets each half again, so that only an event that fails on its own is a dead letter.
    fn on_batch(&mut self, events: &[Event<'_>]) -> Result<Self::Results, Failure>;

    /// Emits the results for one of those events.
    fn emit(
        &self,
        results: &Self::Results,
        index: usize,
        event: Event<'_>,
        out: &mut Output<'_>,
    ) -> Result<(), Failure>;
}

/// An element that remembers. It sees each group's events in the order of their times, and all that it remembers
/// must be in the [`Group`], which is committed with its output and restored after a failure.
///
/// Time can step back once events resume after a silence: such an event is still to be processed, unless the
/// result that it belongs in was already emitted (see [`Group::last_alarm`]).
///
/// The serialised forms of `State` and `Item` are stored: a change to either must go on reading the old one.
pub trait Stateful: Sized + 'static {
    /// What a group remembers besides its queue. Written whole at each commit that touched the group, so keep it
    /// small. Mark what can be derived from the queue `#[serde(skip)]`, and rebuild it in [`Self::on_restore`].
    type State: Default + Serialize + DeserializeOwned;
    /// What the group's [`Queue`] holds, such as a window's values. Each item is written once.
    type Item: Serialize + DeserializeOwned;

    /// Late and future events reach it at once, where for other elements they are dead letters.
    const IGNORES_TIME: bool = false;

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError>;

    /// An event that fails must leave the group as it was, or as it should be without that event's result.
    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure>;

    /// The time given to [`Group::wake_at`] has passed, and all events up to and at it have been seen.
    /// What is emitted here has that time. At the end of a file every alarm goes off, so don't set them without end.
    fn on_alarm(&self, _time: Time, _group: &mut Group<'_, Self>, _out: &mut Output<'_>) -> Result<(), Failure> {
        Ok(())
    }

    /// Rebuilds what the state does not store.
    fn on_restore(&self, _state: &mut Self::State, _queue: &Queue<Self::Item>) {}
}

/// A sink whose memory people look at, as a chart or a list. Its pod serves that at `/view`, as of the last commit.
///
/// It gets events as they arrive, late ones too, and no alarms. It must keep its memory bounded.
pub trait Shown: Stateful {
    /// In one task. When there are so many, a new group takes the place of one whose [`Group::forget_after`] has
    /// passed, or else its event is passed over. Nothing else makes a group go.
    fn most_groups(&self) -> usize;

    /// What a viewer is told first, such as titles and units.
    fn heading(&self) -> serde_json::Value;

    /// A viewer is told this whenever the group has had events.
    fn show_state(&self, _state: &Self::State) -> serde_json::Value {
        serde_json::Value::Null
    }

    /// A viewer is told of each item once.
    fn show_item(&self, item: &Self::Item) -> serde_json::Value;
}

/// An element that brings events in. It computes every field of the stream that it feeds.
pub trait Source: Sized + 'static {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError>;

    /// Emits what has happened up to `now`, without blocking. It is called many times a second.
    fn poll(&mut self, now: Time, out: &mut Output<'_>) -> Result<(), Failure>;
}
