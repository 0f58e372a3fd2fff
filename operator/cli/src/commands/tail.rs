use anyhow::Result;
use penstock_model::resources::Kind;

use crate::{
    cluster::{
        Target,
        tail::{Heard, Note, Tap},
    },
    output::{print_if_read, say},
    words::{counted, json_line},
};

const NEEDS: &str = "get on pipelines, list on pods, and get and create on pods/portforward";

/// Show the events of a running pipeline's step as they pass
#[derive(Debug, clap::Args)]
pub struct Tail {
    /// The pipeline
    pipeline: String,
    /// The step whose output to show; for a sink, what it gets
    #[arg(value_name = "STEP[.PORT]")]
    step: String,
    /// End after this many events
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Print each event with its event time, as `{"time", "event"}`
    #[arg(long)]
    times: bool,
    #[command(flatten)]
    target: Target,
}

impl Tail {
    pub fn run(self) -> Result<()> {
        self.target.visit(NEEDS, async |cluster| {
            let tap = Tap::find(Kind::Pipeline, &cluster.named(Kind::Pipeline, &self.pipeline).await?, &self.step)?;
            let (mut listener, mut printed) = (tap.listen(cluster, cluster), 0);
            loop {
                match listener.next().await? {
                    Heard::Note(note) => say(self.worded(note, &tap)),
                    Heard::Skipped(count) => {
                        say(format_args!("({} not shown, since they came too fast)", counted(count, "event")));
                    }
                    Heard::Events(lines) => {
                        for line in lines.iter() {
                            printed += 1;
                            let is_read = print_if_read(json_line(if self.times { line } else { &line["event"] })?)?;
                            if !is_read || self.count == Some(printed) {
                                return Ok(());
                            }
                        }
                    }
                }
            }
        })
    }

    fn worded(&self, note: Note, tap: &Tap) -> String {
        match note {
            Note::Following { pod } => format!("Following `{}` in the pod {pod}", self.step),
            Note::NoPod => format!("No pod runs `{}` now; waiting. `penstock status {}` says why.", tap.step, tap.name),
            Note::Refused { pod, why } => format!(
                "Cannot follow the pod {pod} ({why}); trying on. A remote, plain or JVM element shows no events: \
                 follow the next step."
            ),
            Note::Lost { pod, why } => format!("Lost the pod {pod}: {why}"),
            Note::Retrying(why) => format!("{why}; trying again"),
        }
    }
}
