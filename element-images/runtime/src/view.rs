//! Lets people look at what a [`Shown`](penstock_sdk::Shown) sink remembers.
//!
//! A viewer is told nothing more until it has taken what it was told last. So a slow one costs a task no work and
//! no memory, and still misses nothing that the sink remembers.

use std::{
    mem::take,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::{Duration, Instant},
};

use crate::engine::{Cursor, Engine};

pub const MOST_VIEWERS: usize = 64;
/// How often a viewer is told what has changed, at most.
pub const PERIOD: Duration = Duration::from_millis(200);
/// A task that is behind works this many times as long on events as it last did for its viewers.
const CATCHING_UP: u32 = 30;
/// However dear they are, viewers hear from it this often.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// Those who look at the steps of one process.
#[derive(Default)]
pub struct Viewers(Mutex<Vec<Weak<Viewer>>>);

/// It stops looking when it is dropped.
pub struct Viewer {
    step: String,
    last: u64,
    unread: Mutex<Unread>,
}

#[derive(Default)]
struct Unread {
    lines: Vec<u8>,
    /// How often lines were taken.
    turn: u64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Viewers {
    /// `last` says how many of each group's earlier items it wants. `None` if there are too many viewers.
    pub fn join(&self, step: &str, last: u64) -> Option<Arc<Viewer>> {
        let mut viewers = lock(&self.0);
        viewers.retain(|viewer| viewer.strong_count() > 0);
        (viewers.len() < MOST_VIEWERS).then(|| {
            let viewer = Arc::new(Viewer { step: step.to_owned(), last, unread: Mutex::default() });
            viewers.push(Arc::downgrade(&viewer));
            viewer
        })
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).iter().all(|viewer| viewer.strong_count() == 0)
    }
}

impl Viewer {
    /// Whole lines of JSON; see `/view` in docs/dashboards.md.
    pub fn take(&self) -> Vec<u8> {
        let mut unread = lock(&self.unread);
        unread.turn += 1;
        take(&mut unread.lines)
    }
}

struct Seat {
    viewer: Weak<Viewer>,
    cursor: Cursor,
    /// What waits for the commit.
    lines: Vec<u8>,
    /// The viewer's turn in which it was last given lines.
    given: Option<u64>,
}

/// One task's side. It must not outlive the engine that it shows.
#[derive(Default)]
pub(crate) struct Showing {
    seats: Vec<Seat>,
    /// When it last began to prepare, and how long that took.
    last: Option<(Instant, Duration)>,
}

impl Showing {
    /// Whether it is time to prepare again. `is_behind` says that events are waiting for the task.
    pub fn is_due(&self, now: Instant, is_behind: bool) -> bool {
        let pause = |took: Duration| if is_behind { (took * CATCHING_UP).clamp(PERIOD, LONGEST_PAUSE) } else { PERIOD };
        self.last.is_none_or(|(began, took)| now.saturating_duration_since(began) >= pause(took))
    }

    /// Notes what has changed. To be called when the engine's state is that of a commit.
    pub fn prepare(&mut self, viewers: &Viewers, engine: &Engine) {
        let began = Instant::now();
        self.seats.retain(|seat| seat.viewer.strong_count() > 0);
        let viewers: Vec<_> = lock(&viewers.0).iter().filter_map(Weak::upgrade).collect();
        for viewer in viewers {
            let weak = Arc::downgrade(&viewer);
            if !self.seats.iter().any(|seat| seat.viewer.ptr_eq(&weak)) {
                let cursor = Cursor::new(viewer.last);
                self.seats.push(Seat { viewer: weak.clone(), cursor, lines: Vec::new(), given: None });
            }
            let turn = lock(&viewer.unread).turn;
            let seat = self.seats.iter_mut().find(|seat| seat.viewer.ptr_eq(&weak) && seat.given != Some(turn));
            if let Some((seat, step)) = seat.zip(engine.steps.iter().find(|step| step.name == viewer.step)) {
                step.show(&mut seat.cursor, &mut seat.lines);
            }
        }
        self.last = Some((began, began.elapsed()));
    }

    /// Hands that over, once the commit is through: nobody sees what a crash could take back.
    pub fn publish(&mut self) {
        for seat in self.seats.iter_mut().filter(|seat| !seat.lines.is_empty()) {
            let Some(viewer) = seat.viewer.upgrade() else { continue };
            let mut unread = lock(&viewer.unread);
            unread.lines.extend(take(&mut seat.lines));
            seat.given = Some(unread.turn);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dear_viewers_wait_longer_only_while_the_task_is_behind() {
        let (began, ms) = (Instant::now(), Duration::from_millis);
        let first_due = |took, is_behind| {
            let showing = Showing { last: Some((began, ms(took))), ..Showing::default() };
            (0..).find(|after| showing.is_due(began + ms(*after), is_behind)).unwrap()
        };
        assert_eq!([1, 100, 900].map(|took| first_due(took, false)), [200; 3]);
        assert_eq!([1, 100, 900].map(|took| first_due(took, true)), [200, 3000, 5000]);
    }
}
