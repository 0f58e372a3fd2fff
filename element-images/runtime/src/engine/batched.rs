//! A step that keeps nothing, and hands its element many events at once.

use penstock_sdk::{Batch, Batched, Event, Output, Setup, SetupError, Stamp, Value};

use super::{Operator, stateless, step::Work};
use crate::{dead_letter, time::Progress};

pub struct BatchedStep<E>(E);

type Row<'a> = (Stamp, &'a [Value]);

fn event((stamp, values): Row<'_>) -> Event<'_> {
    Event { input: 0, time: stamp.time, values }
}

impl<E: Batched> BatchedStep<E> {
    pub fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        stateless::check(setup)?;
        E::new(setup).map(Self)
    }

    /// Halves what fails until it has found the events that are the cause.
    fn offer(&mut self, rows: &[Row<'_>], work: &mut Work<'_>) {
        if let [row] = *rows {
            let outcome = work.guarded(row, |outlet| {
                let results = self.0.on_batch(&[event(row)])?;
                self.0.emit(&results, 0, event(row), &mut Output::new(&mut outlet.ports, &[], row.0))
            });
            return outcome.unwrap_or_else(|cause| work.set_aside(0, row, cause));
        }
        let events: Vec<_> = rows.iter().copied().map(event).collect();
        let Ok(results) = self.0.on_batch(&events) else {
            let (first, second) = rows.split_at(rows.len() / 2);
            self.offer(first, work);
            return self.offer(second, work);
        };
        for (index, row) in rows.iter().enumerate() {
            let mut out = Output::new(&mut work.outlet.ports, &[], row.0);
            if let Err(failure) = self.0.emit(&results, index, events[index], &mut out) {
                work.set_aside(0, *row, dead_letter::cause(failure));
            }
        }
    }
}

impl<E: Batched> Operator for BatchedStep<E> {
    fn take(&mut self, input: usize, batch: &Batch, _: &[Progress], work: &mut Work<'_>) {
        let mut rows = Vec::with_capacity(batch.len());
        rows.extend(batch.iter().filter(|row| work.admits(input, *row)));
        // Batches are cut differently after each restart, so a deadly event is only recognised on its own.
        let size = if work.is_careful() { 1 } else { rows.len().max(1) };
        rows.chunks(size).for_each(|rows| self.offer(rows, work));
    }
}
