//! A step that would compute what an earlier one does.
//!
//! Its flows are that one's. It still has its own counts, dead letters and stored state, so an edit can part the two.

use penstock_sdk::Batch;

use super::{Engine, Operator, step::Work};
use crate::{DeadLetter, time::Progress};

pub struct Idle;

impl Operator for Idle {
    fn take(&mut self, _: usize, _: &Batch, _: &[Progress], _: &mut Work<'_>) {}
}

impl Engine {
    /// Runs a step, and credits its twins with what it did.
    pub(super) fn with_twins(&mut self, step: usize, run: impl FnOnce(&mut Self) -> bool) -> bool {
        if self.steps[step].twins.is_empty() {
            return run(self);
        }
        let (first_outlet, letters) = (self.inputs.len(), self.dead_letters.len());
        let emitted =
            |engine: &Self| Vec::from_iter(engine.outlets[first_outlet + step].ports.iter().map(|it| it.emitted));
        let before = emitted(self);
        let more = run(self);
        let (after, letters) = (emitted(self), letters..self.dead_letters.len());
        for &twin in &self.steps[step].twins {
            for ((port, after), before) in self.outlets[first_outlet + twin].ports.iter_mut().zip(&after).zip(&before) {
                port.emitted += after - before;
            }
            for letter in letters.clone() {
                let letter = DeadLetter { step: self.steps[twin].name.clone(), ..self.dead_letters[letter].clone() };
                self.dead_letters.push(letter);
            }
        }
        more
    }
}
