mod server;
mod topic;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueHint;
use penstock_model::resources::{API_VERSION, EventStreamSpec, Kind};
use penstock_workbench::infer::{Found, Limit, Sample, resource_name};
use serde_json::json;

use self::server::Server;
use crate::{
    events::Dialect,
    manifests::{self, to_yaml},
    output::{Output, say},
};

/// Reading stops here, however few events that makes.
const MAX_BYTES: usize = 32 << 20;

/// Write an EventStream for sample events or an OPC UA server; each guess is marked as one in a `description`
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("source").required(true).args(["file", "topic"]))]
pub struct Infer {
    /// A file of events, `-` for standard input, or a server as opc.tcp://HOST:PORT
    #[arg(value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,
    /// Read the newest events of this Kafka topic instead
    #[arg(long, value_name = "NAME", requires = "kafka")]
    topic: Option<String>,
    /// The bootstrap servers that have the topic
    #[arg(long, value_name = "HOST:PORT", env = "KAFKA_BOOTSTRAP", hide_env_values = true)]
    kafka: Option<String>,
    /// The stream's name [default: that of the file, topic or node]
    #[arg(long)]
    name: Option<String>,
    /// The most events to look at
    #[arg(long, value_name = "N", default_value = "10000", value_parser = clap::value_parser!(u32).range(1..))]
    events: u32,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    dialect: Dialect,
    #[command(flatten)]
    server: Server,
}

impl Infer {
    pub fn run(self) -> Result<()> {
        let url = self.file.as_ref().and_then(|file| file.to_str()).filter(|it| it.starts_with(server::SCHEME));
        let is_address = |text: &str| text.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let missing = self.file.as_ref().filter(|file| url.is_none() && !file.exists()).and_then(|file| file.to_str());
        if let Some(address) = missing.filter(|it| is_address(it)) {
            let address = address.rsplit("://").next().unwrap_or(address);
            anyhow::bail!("that is no file; for a server of OPC UA, write {}{address}", server::SCHEME);
        }
        let (name, spec) = match url {
            Some(url) => self.server.stream(url, self.name.clone())?,
            None => self.of_sample()?,
        };
        let stream =
            json!({"apiVersion": API_VERSION, "kind": Kind::EventStream, "metadata": {"name": name}, "spec": spec});
        self.output.print(&stream, || to_yaml(&stream))
    }

    fn of_sample(&self) -> Result<(String, EventStreamSpec)> {
        let limit = Limit { events: self.events as usize, bytes: MAX_BYTES };
        let (source, sample) = match (&self.file, self.topic.as_deref().unwrap_or_default()) {
            (Some(file), _) => (manifests::name(file), Sample::of_file(file, &self.dialect, limit)),
            (None, topic) => {
                let records = topic::newest_records(self.kafka.as_deref().unwrap_or_default(), topic, limit.events);
                let sample = records.and_then(|records| Sample::of_records(&records, &self.dialect, limit));
                (format!("the topic {topic}"), sample)
            }
        };
        let sample = sample.with_context(|| format!("cannot read {source}"))?;
        sample.notes().iter().for_each(|note| say(format_args!("note: {note}")));
        let stem = self.file.as_ref().and_then(|file| file.file_stem()).map(|stem| stem.to_string_lossy().into_owned());
        let name =
            self.name.clone().unwrap_or_else(|| resource_name(self.topic.as_ref().or(stem.as_ref()).map_or("", |s| s)));
        let spec = sample.stream(&source, self.topic.as_deref().map_or(Found::ForStream(&name), Found::OnTopic))?;
        Ok((name, spec))
    }
}
