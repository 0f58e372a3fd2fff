//! Resends dead letters, and tells what became of each.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use penstock_runtime::gateway::protocol::{Letter, Outcome, Resend};
use serde::Deserialize;
use serde_json::Value;

use super::{DeadLetters, Pages};
use crate::{
    cluster::letters::{BATCH, mended},
    events::{Record, buffer::Buffer, json::Json},
    manifests,
    output::{print, say},
    words::{counted, shortened},
};

const REFUSALS_SHOWN: usize = 20;

/// The `original` of each letter in a file. With its time, a letter of another pipeline is not mistaken for ours.
pub struct Mended(BTreeMap<(i64, Timestamp), Value>);

impl Mended {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path).with_context(|| format!("cannot read {}", manifests::name(path)))
    }

    fn parse(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Entry {
            id: i64,
            time: Timestamp,
            original: Value,
        }
        let mut file = Json::any_shape(Buffer::open(path, None)?)?;
        let mut originals = BTreeMap::new();
        while let Some(record) = file.next()? {
            let Record::Json { bytes, line } = record else { bail!("a letter in it is too long") };
            let Entry { id, time, original } = serde_json::from_slice(bytes)
                .with_context(|| format!("the letter on line {line} is not as `-o json` writes it"))?;
            ensure!(originals.insert((id, time), original).is_none(), "it has letter {id} again on line {line}");
        }
        Ok(Self(originals))
    }

    /// `None` if the file does not have the letter; else the record to send, if that was changed.
    fn take(&mut self, letter: &Letter) -> Option<Option<String>> {
        Some(mended(letter, self.0.remove(&(letter.id, letter.time))?))
    }
}

#[derive(Default)]
struct Tally {
    resent: usize,
    before: usize,
    refused: usize,
}

pub async fn resend(command: &DeadLetters, mut pages: Pages, mut mended: Option<Mended>) -> Result<()> {
    let (mut tally, filter, mut unseen) = (Tally::default(), command.filter(), command.ids.clone());
    while let Some(page) = pages.next().await? {
        let mut chosen = Vec::new();
        for letter in page {
            unseen.retain(|id| *id != letter.id);
            let record = mended.as_mut().map_or(Some(None), |mended| mended.take(&letter));
            let record = record.filter(|_| filter.matches(&letter) && !command.hides(&letter));
            chosen.extend(record.map(|record| (letter, record)));
        }
        for letters in chosen.chunks(BATCH) {
            let (allow_repeats, dry_run) = (command.allow_repeats, command.dry_run);
            let request = Resend { letters: letters.to_vec(), allow_repeats, dry_run };
            let outcomes = pages.resend(&request).await.with_context(|| {
                format!("stopped after {}; it is safe to run this again", counted(tally.resent, "letter"))
            })?;
            letters.iter().zip(outcomes).for_each(|((letter, _), outcome)| tally.note(letter, outcome));
        }
    }
    // With `--since` or `--id`, the file's earlier letters were not read.
    let strangers = mended.filter(|_| command.since.is_none() && command.ids.is_empty());
    for id in strangers.into_iter().flat_map(|mended| mended.0.into_keys()).map(|(id, _)| id).chain(unseen) {
        tally.refuse(id, "this pipeline has no such letter");
    }

    let verb = if command.dry_run { "Would resend" } else { "Resent" };
    let before = if tally.before > 0 { format!("; {} resent already", tally.before) } else { String::new() };
    print(format!("{verb} {}{before}.\n", counted(tally.resent, "dead letter")))?;
    if tally.resent > 0 {
        say("A step with state sets an event aside again, as late, once its stream is more than `maxDelay` past it.");
    }
    ensure!(tally.refused == 0, "{} cannot be resent", counted(tally.refused, "letter"));
    Ok(())
}

impl Tally {
    fn note(&mut self, letter: &Letter, outcome: Outcome) {
        let why = match outcome {
            Outcome::Resent => return self.resent += 1,
            Outcome::AlreadyResent => return self.before += 1,
            Outcome::WouldRepeat => {
                "other steps have had its event, and would see it twice; if they may, add --allow-repeats".into()
            }
            Outcome::StillBad(why) => format!("{why}; mend the stream, or the letter with --mended"),
            Outcome::Impossible(why) => why,
        };
        self.refuse(letter.id, &why);
    }

    fn refuse(&mut self, id: i64, why: &str) {
        self.refused += 1;
        if self.refused <= REFUSALS_SHOWN {
            say(format_args!("letter {id}: {}", shortened(why)));
        }
    }
}
