mod listing;
mod resending;

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueHint;
use jiff::{SignedDuration, Timestamp};
use penstock_model::{duration::Duration, resources::Kind};
use penstock_runtime::gateway::protocol::{Letter, State};

use self::resending::Mended;
use crate::{
    cluster::{
        Cluster, Target,
        letters::{Filter, Pages, REASONS},
    },
    output::{Output, WrongUsage},
};

const NEEDS: &str = "get and patch on pipelines, list on pods, and get and create on pods/portforward";

/// List the events that a pipeline has set aside, or resend them
#[derive(Debug, clap::Args)]
pub struct DeadLetters {
    /// The pipeline, or else a stream whose ingest pod or adapter has set messages aside
    pipeline: String,
    /// Only the letters of this step
    #[arg(long, value_name = "NAME")]
    step: Option<String>,
    /// Only those with this reason
    #[arg(long, value_parser = REASONS)]
    reason: Option<String>,
    /// Only those written since a time, or within a duration such as `2h`
    #[arg(long, value_name = "WHEN", value_parser = parse_since)]
    since: Option<Timestamp>,
    /// Only those with these ids
    #[arg(long = "id", value_name = "ID,...", value_delimiter = ',', value_parser = clap::value_parser!(i64).range(0..))]
    ids: Vec<i64>,
    /// Also list those that were resent, and those of earlier runs
    #[arg(long, conflicts_with = "resend")]
    all: bool,
    /// List only the last few [default: 20 as text, all as JSON]
    #[arg(long, value_name = "N", conflicts_with = "resend")]
    last: Option<usize>,
    /// Put their records on the stream again, each once, and for this pipeline alone
    #[arg(long, conflicts_with = "form")]
    resend: bool,
    /// Resend the letters in this file, which `-o json` wrote, each with its `original` as it is there
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "resend")]
    mended: Option<PathBuf>,
    /// Also resend events that had entered the pipeline; the steps that have seen them see them twice
    #[arg(long, requires = "resend")]
    allow_repeats: bool,
    /// Say what would be resent, and send nothing
    #[arg(long, requires = "resend")]
    dry_run: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    target: Target,
}

impl DeadLetters {
    pub fn run(self) -> Result<()> {
        let mended = self.mended.as_deref().map(Mended::read).transpose()?;
        self.target.visit(NEEDS, async |cluster| {
            let pages = Pages::open(cluster, self.kind(cluster).await?, &self.pipeline, &self.filter()).await?;
            if self.resend { resending::resend(&self, pages, mended).await } else { listing::list(&self, pages).await }
        })
    }

    async fn kind(&self, cluster: &Cluster) -> Result<Kind> {
        let name = &self.pipeline;
        let stream = match cluster.named(Kind::Pipeline, name).await {
            Err(error) if error.is::<WrongUsage>() => cluster.named(Kind::EventStream, name).await.or(Err(error))?,
            found => return found.map(|_| Kind::Pipeline),
        };
        if stream.data["status"]["applied"].is_null() {
            bail!(WrongUsage(format!(
                "the stream `{name}` has no pod, and so no letters; name a pipeline that reads it"
            )));
        }
        if self.resend {
            bail!(WrongUsage(format!("these never reached the stream `{name}`; let their sender send them again")));
        }
        Ok(Kind::EventStream)
    }

    fn filter(&self) -> Filter {
        Filter { step: self.step.clone(), reason: self.reason.clone(), since: self.since, ids: self.ids.clone() }
    }

    /// Letters that are done with show only on request.
    fn hides(&self, letter: &Letter) -> bool {
        letter.state != State::Open && !self.all && self.ids.is_empty() && self.mended.is_none()
    }
}

fn parse_since(text: &str) -> Result<Timestamp, &'static str> {
    let ago = |duration: Duration| Timestamp::now().checked_sub(SignedDuration::from_nanos(duration.nanos())).ok();
    let time = text.parse().ok().or_else(|| ago(text.parse().ok()?));
    time.ok_or("give a duration such as 2h, or a time such as 2024-03-05T10:00:00Z")
}
