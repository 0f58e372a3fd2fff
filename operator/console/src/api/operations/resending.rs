//! Resends dead letters, and tells what became of them.

use std::collections::BTreeSet;

use anyhow::Context;
use axum::{Json, extract::Path};
use penstock_model::resources::Kind;
use penstock_runtime::gateway::protocol::{Outcome, Resend};
use penstock_workbench::cluster::letters::{BATCH, mended};
use serde::{Deserialize, Serialize};

use super::{
    Running,
    letters::{Choice, Search},
};
use crate::{
    Visit,
    error::{Answer, Problem},
};

const REFUSALS_SHOWN: usize = 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Asked {
    choice: Choice,
    /// The record to send in place of that of the one letter that is chosen.
    mended: Option<String>,
    #[serde(default)]
    allow_repeats: bool,
    #[serde(default)]
    dry_run: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    resent: usize,
    already_resent: usize,
    would_repeat: usize,
    refused: usize,
    /// The first few.
    refusals: Vec<Refusal>,
}

#[derive(Serialize)]
struct Refusal {
    id: i64,
    why: String,
}

pub async fn resend(visit: Visit, Path(running): Path<Running>, Json(asked): Json<Asked>) -> Answer<Json<Tally>> {
    let Asked { choice, mended: record, allow_repeats, dry_run } = asked;
    if running.kind() != Kind::Pipeline {
        return Err(
            Problem::bad("These messages never reached the stream.").with_help("Let their sender send them again.")
        );
    } else if record.is_some() && choice.ids.len() != 1 {
        return Err(Problem::bad("A mended record takes the place of one letter, named by its id."));
    }
    let mut search = Search::open(&visit, &running, &choice).await?;
    let (mut tally, mut unseen) = (Tally::default(), BTreeSet::from_iter(choice.ids.iter().copied()));
    while let Some(page) = search.next().await? {
        for batch in choice.among(page).chunks(BATCH) {
            let letters = batch.iter().map(|it| (it.clone(), record.clone().and_then(|text| mended(it, text.into()))));
            let request = Resend { letters: letters.collect(), allow_repeats, dry_run };
            let outcomes = search.pages.resend(&request).await.context("resending stopped; it is safe to try again")?;
            for (letter, outcome) in batch.iter().zip(outcomes) {
                unseen.remove(&letter.id);
                tally.note(letter.id, outcome);
            }
        }
    }
    unseen.into_iter().for_each(|id| tally.note(id, Outcome::Impossible("this letter is no longer there".into())));
    Ok(Json(tally))
}

impl Tally {
    fn note(&mut self, id: i64, outcome: Outcome) {
        match outcome {
            Outcome::Resent => self.resent += 1,
            Outcome::AlreadyResent => self.already_resent += 1,
            Outcome::WouldRepeat => self.would_repeat += 1,
            Outcome::StillBad(why) | Outcome::Impossible(why) => {
                self.refused += 1;
                self.refusals.extend((self.refused <= REFUSALS_SHOWN).then_some(Refusal { id, why }));
            }
        }
    }
}
