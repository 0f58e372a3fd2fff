//! Finds the event that kills the process, so that it can be set aside.
//!
//! A task keeps a file while it runs, so one that finds its file was killed. For a while it then notes each call of
//! an element there before making it. A call during which the process died twice in a row is not made again.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use penstock_sdk::{Stamp, Value};

use crate::wire;

/// After a crash the task is back at the deadly event within one commit, so this is ample.
const CAREFUL_FOR: Duration = Duration::from_secs(30);
const CAREFUL_COMMITS: u32 = 3;
const NO_CALL: u64 = 0;

/// The file holds numbers of eight bytes: the call being made, the call of the last death, then the deadly calls.
#[derive(Default)]
pub struct Guard {
    file: Option<(File, PathBuf)>,
    /// Until when it notes calls, and the commits since it began to.
    careful: Option<(Instant, u32)>,
    in_call: bool,
    deadly: Vec<u64>,
}

impl Guard {
    /// `idle_after` is how long a restored event may wait for its turn.
    pub fn open(path: &Path, idle_after: Duration) -> io::Result<Self> {
        let before = fs::read(path).ok();
        let (numbers, _) = before.as_deref().unwrap_or_default().as_chunks();
        let mut numbers = numbers.iter().map(|bytes| u64::from_le_bytes(*bytes));
        let (last, earlier) = (numbers.next().unwrap_or(NO_CALL), numbers.next().unwrap_or(NO_CALL));
        let deadly: Vec<u64> = numbers.chain((last != NO_CALL && last == earlier).then_some(last)).collect();
        let suspect = if last == NO_CALL { earlier } else { last };
        let file = File::create(path)?;
        file.write_all_at(
            &[NO_CALL, suspect].iter().chain(&deadly).flat_map(|n| n.to_le_bytes()).collect::<Vec<_>>(),
            0,
        )?;
        let careful = before.map(|_| (Instant::now() + idle_after + CAREFUL_FOR, 0));
        Ok(Self { file: Some((file, path.to_owned())), careful, in_call: false, deadly })
    }

    /// Whether the element may be given this event.
    #[inline]
    pub fn enter(&mut self, step: &str, (stamp, values): (Stamp, &[Value])) -> bool {
        if self.careful.is_none() {
            return true;
        }
        let call = wire::stable_hash(&(step, stamp.time, stamp.partition, stamp.offset, values));
        self.note(call);
        !self.deadly.contains(&call)
    }

    pub fn is_careful(&self) -> bool {
        self.careful.is_some()
    }

    pub fn leave(&mut self) {
        if self.in_call {
            self.note(NO_CALL);
        }
    }

    /// Counts a commit that made progress.
    pub fn committed(&mut self) {
        if let Some((until, commits)) = &mut self.careful {
            *commits = commits.saturating_add(1);
            if *commits >= CAREFUL_COMMITS && Instant::now() >= *until {
                self.careful = None;
            }
        }
    }

    fn note(&mut self, call: u64) {
        self.in_call = call != NO_CALL;
        if let Some((file, _)) = &self.file {
            // A note that is lost only costs another restart.
            let _ = file.write_all_at(&call.to_le_bytes(), 0);
        }
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        if let Some((_, path)) = self.file.as_ref().filter(|_| self.careful.is_none() && !std::thread::panicking()) {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_call_that_is_deadly_again_and_again_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("guard");
        let event = |offset| (Stamp { offset, ..Stamp::default() }, &[][..]);
        let dies_at = |offset| {
            let mut guard = Guard::open(&path, Duration::ZERO).unwrap();
            let allowed = guard.enter("step", event(0)) && guard.enter("step", event(offset));
            std::mem::forget(guard);
            allowed
        };
        assert_eq!([1, 2, 3, 4, 5].map(dies_at), [true; 5]);
        assert_eq!([7, 7, 7, 8, 7].map(dies_at), [true, true, false, true, false]);
    }
}
