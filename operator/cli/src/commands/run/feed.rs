//! Moves events from their files into the pipeline, and its results out.

use std::io::Write;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use penstock_model::invocation::Invocation;
use penstock_runtime::{local::Local, terminal::escaped};
use penstock_workbench::run::{Feed, Supply};

use crate::{events::Dialect, guest::Guests};

const BATCH_EVENTS: usize = 1_024;
/// Files get a progress bar from this size on.
const LONG_BYTES: u64 = 8 << 20;

pub struct Feeds {
    pub all: Vec<Feed>,
    progress: ProgressBar,
}

impl Feeds {
    pub fn open(supplies: Vec<Supply<'_>>, invocation: &Invocation, local: &Local, dialect: &Dialect) -> Result<Self> {
        let progress = progress_bar(supplies.iter().filter_map(|supply| supply.origin.size()).sum())?;
        let open = |supply| Feed::open(supply, invocation, local, dialect, |bytes| Box::new(progress.wrap_read(bytes)));
        Ok(Self { all: supplies.into_iter().map(open).collect::<Result<_>>()?, progress })
    }

    /// Reads all feeds to their ends. Always taking from the one that is furthest behind keeps few events waiting.
    pub fn pump(
        &mut self,
        local: &mut Local,
        guests: &mut Guests,
        events: &mut impl Write,
        dead_letters: &mut impl Write,
    ) -> Result<()> {
        let mut drain = |local: &mut Local| {
            let (mut results, mut letters) = (Vec::new(), Vec::new());
            let drained = local.drain(&mut results, &mut letters);
            dead_letters.write_all(&escaped(&letters))?;
            drained?;
            dead_letters.flush()?;
            if !results.is_empty() {
                self.progress.suspend(|| events.write_all(&escaped(&results)).and_then(|()| events.flush()))?;
            }
            Ok(())
        };
        while let Some(slowest) = local.slowest_of_first(guests.streams) {
            let feed = self.all.iter_mut().find(|feed| feed.inputs.contains(&slowest));
            let feed = feed.context("one of the pipeline's inputs is not a stream")?;
            let pushed = feed.push(local, BATCH_EVENTS);
            drain(local)?;
            guests.exchange(local, false, &mut drain)?;
            pushed?;
        }
        guests.exchange(local, true, &mut drain)?;
        self.progress.finish_and_clear();
        Ok(())
    }
}

/// It shows only if standard error is a terminal.
fn progress_bar(bytes: u64) -> Result<ProgressBar> {
    if bytes < LONG_BYTES {
        return Ok(ProgressBar::hidden());
    }
    let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left")?;
    Ok(ProgressBar::new(bytes).with_style(style).with_finish(ProgressFinish::AndClear))
}
