mod source;

use std::{path::PathBuf, pin::pin, thread};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueHint;
use penstock_model::{
    gateway::writable_topic,
    resources::{EventStreamSpec, Kind},
};
use penstock_planner::{Resource, ResourceId};
use penstock_runtime::gateway::protocol::{self, Event};
use tokio::sync::mpsc;

use self::source::{Pace, Source, Tally};
use crate::{
    cluster::{Cluster, Target, gateway::Gateway, stored::Stored},
    events::Dialect,
    manifests::{self, Manifests, is_stdin},
    output::{print_if_read, say},
    project::Project,
    words::{counted, json_line},
};

const NEEDS: &str = "get and patch on eventstreams, list on pods, and get and create on pods/portforward";
/// A batch ends at whichever of these it reaches first, or with the events that are at hand.
const BATCH_EVENTS: usize = 10_000;
const BATCH_BYTES: usize = 1 << 20;

/// Write the events of a file to a stream's topic
#[derive(Debug, clap::Args)]
pub struct Send {
    /// The EventStream
    stream: String,
    /// A .csv, .tsv, .jsonl, .ndjson or .json file, or `-` for JSON lines on standard input
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Send the other rows if some are bad; without this, a file with a bad row is not sent at all
    #[arg(long)]
    skip_bad: bool,
    /// Pass over this many rows or JSON values, to go on after an interruption
    #[arg(long, value_name = "N", default_value_t = 0)]
    resume_after: u64,
    #[command(flatten)]
    pace: Pace,
    /// Print the records, as JSON lines of `key` and `value` or `valueBase64`, and send nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    dialect: Dialect,
}

impl Send {
    pub fn run(self) -> Result<()> {
        self.target.visit(NEEDS, async |cluster| {
            let stream = described(cluster, &self.stream).await?;
            let (path, dialect, resume_after) = (self.file.clone(), self.dialect.clone(), self.resume_after);
            let source = Source { stream, path, dialect, resume_after };
            self.check(&source).with_context(|| format!("cannot send to the stream `{}`", self.stream))?;
            let tally = if self.dry_run { show(&source)? } else { self.send(cluster, source).await? };
            let verb = if self.dry_run { "Would send" } else { "Sent" };
            say(format_args!("{verb} {} to `{}`", counted(tally.good, "event"), self.stream));
            tally.notes.iter().for_each(|note| say(format_args!("  {note}")));
            ensure!(tally.bad == 0 || self.skip_bad, "{} left out", counted(tally.bad, "bad row"));
            Ok(())
        })
    }

    fn check(&self, source: &Source) -> Result<()> {
        writable_topic(&source.stream).map_err(anyhow::Error::msg)?;
        source.check(self.pace)
    }

    async fn send(&self, cluster: &Cluster, source: Source) -> Result<Tally> {
        // Mending a file and sending it again must not double its good rows. A pipe can be read only once.
        if !is_stdin(&self.file) && (self.file.is_file() || !self.file.exists()) {
            let bad = source.read(Pace::default(), !self.skip_bad, |_, _| Ok(true))?.bad;
            if bad > 0 && !self.skip_bad {
                let (name, rows) = (manifests::name(&self.file), counted(bad, "bad row"));
                bail!("{name} has {rows}, so nothing was sent; mend the file, or add --skip-bad");
            }
        }
        let mut gateway = Gateway::open(cluster, Kind::EventStream, &self.stream).await?;
        // The pace begins once Kafka has answered.
        gateway.call::<usize>(protocol::SEND, &protocol::Events::new()).await?;

        let (queue, mut queued) = mpsc::channel(BATCH_EVENTS);
        let pace = self.pace;
        let reader =
            thread::spawn(move || source.read(pace, true, |event, row| Ok(queue.blocking_send((event, row)).is_ok())));
        let (mut interrupt, mut sent, mut last_row) = (pin!(tokio::signal::ctrl_c()), 0, self.resume_after);
        let progress = |sent: usize, row: u64| {
            format!("Sent {} to `{}`; to go on, add --resume-after {row}", counted(sent, "event"), self.stream)
        };
        loop {
            let first = tokio::select! {
                biased;
                _ = &mut interrupt => bail!("interrupted\n{}", progress(sent, last_row)),
                first = queued.recv() => first,
            };
            let Some(first) = first else { break };
            let (events, end) = batch(first, &mut queued);
            if let Err(error) = gateway.call::<usize>(protocol::SEND, &events).await {
                let doubt = format!("The rows from there to row {end} have either all arrived, or none has.");
                bail!("{error:#}\n{}\n{doubt}", progress(sent, last_row));
            }
            (sent, last_row) = (sent + events.len(), end);
        }
        let tally = reader.join().map_err(|_| anyhow!("reading the file failed"))?;
        tally.map_err(|error| anyhow!("{error:#}\n{}", progress(sent, last_row)))
    }
}

/// The stream, with the fields of its class if it lists none.
async fn described(cluster: &Cluster, name: &str) -> Result<EventStreamSpec> {
    let spec = cluster.named(Kind::EventStream, name).await?.data["spec"].clone();
    let stream: EventStreamSpec = serde_json::from_value(spec).context("the stream's spec cannot be read")?;
    let Some(class) = stream.defining_class() else { return Ok(stream) };
    let mut stored = Stored::new(cluster);
    let read = stored.read(cluster, &cluster.namespace, &[]).await;
    read.with_context(|| format!("the stream takes its fields from `{class}`, so its namespace must be read"))?;
    let manifests = Manifests { documents: stored.documents_beside(&[]), ..Manifests::default() };
    let project = Project::new(manifests, stored.namespace, None);
    let derived = project.workspace.resources.get(&ResourceId::new(Kind::EventStream, &project.namespace, name));
    let derived = derived.and_then(Resource::stream).filter(|it| !it.fields.is_empty()).cloned();
    derived.with_context(|| format!("the knowledge has no fields for `{class}`; see `penstock status {name}`"))
}

/// The events that are at hand, and the row of the last.
fn batch(first: (Event, u64), queued: &mut mpsc::Receiver<(Event, u64)>) -> (Vec<Event>, u64) {
    let (mut bytes, mut end, mut events) = (first.0.value.as_written().len(), first.1, vec![first.0]);
    while events.len() < BATCH_EVENTS
        && bytes < BATCH_BYTES
        && let Ok((event, row)) = queued.try_recv()
    {
        (bytes, end) = (bytes + event.value.as_written().len(), row);
        events.push(event);
    }
    (events, end)
}

fn show(source: &Source) -> Result<Tally> {
    source.read(Pace::default(), true, |event, _| print_if_read(json_line(&event)?))
}
