//! Reads a resource's dead letters through its gateway, and resends them.

use anyhow::Result;
use jiff::Timestamp;
use penstock_model::resources::Kind;
use penstock_runtime::gateway::protocol::{self, Letter, Outcome, Page, Resend, Start};
use serde_json::Value;

use super::{Cluster, gateway::Gateway};

pub const REASONS: [&str; 6] = ["undecodable", "out-of-range", "late", "future", "failed", "refused"];
/// The gateway holds the records of this many letters at a time.
pub const BATCH: usize = 200;

/// What is left out holds for every letter.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub step: Option<String>,
    pub reason: Option<String>,
    pub since: Option<Timestamp>,
    pub ids: Vec<i64>,
}

/// The letters that were there when the first page was read. Those that resending makes are never among them.
pub struct Pages {
    gateway: Gateway,
    next: Option<Start>,
    end: Option<i64>,
}

impl Filter {
    pub fn matches(&self, letter: &Letter) -> bool {
        self.step.as_ref().is_none_or(|step| *step == letter.step)
            && self.reason.as_ref().is_none_or(|reason| *reason == letter.reason)
            && self.since.is_none_or(|since| since <= letter.time)
            && (self.ids.is_empty() || self.ids.contains(&letter.id))
    }
}

impl Pages {
    /// They begin where the first letter that the filter admits may be, and hold the others too.
    pub async fn open(cluster: &Cluster, kind: Kind, name: &str, filter: &Filter) -> Result<Self> {
        let start = filter.since.map_or(Start::Id(filter.ids.iter().copied().min().unwrap_or(0)), Start::Time);
        Ok(Self { gateway: Gateway::open(cluster, kind, name).await?, next: Some(start), end: None })
    }

    pub async fn next(&mut self) -> Result<Option<Vec<Letter>>> {
        let Some(start) = self.next else { return Ok(None) };
        let mut page: Page = self.gateway.call(protocol::LIST, &start).await?;
        let end = *self.end.get_or_insert(page.end);
        self.next = page.next.filter(|next| *next < end).map(Start::Id);
        page.letters.retain(|letter| letter.id < end);
        Ok(Some(page.letters))
    }

    /// Passes over all but the last `ids` ids, once a page has told where they end. Returns whether there were others.
    pub fn skip_to_last(&mut self, ids: i64) -> bool {
        match (&mut self.next, self.end) {
            (Some(Start::Id(next)), Some(end)) if *next < end - ids => {
                *next = end - ids;
                true
            }
            _ => false,
        }
    }

    /// At most a [`BATCH`].
    pub async fn resend(&mut self, request: &Resend) -> Result<Vec<Outcome>> {
        self.gateway.call(protocol::RESEND, request).await
    }
}

/// The record to send in place of a letter's own, if `original` is not what the letter has.
pub fn mended(letter: &Letter, original: Value) -> Option<String> {
    match original {
        same if same == letter.original => None,
        Value::String(text) => Some(text),
        event => Some(event.to_string()),
    }
}
