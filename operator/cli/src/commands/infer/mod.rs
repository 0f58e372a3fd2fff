mod clock;
mod fields;
mod messages;
mod names;
mod sample;
mod server;
mod topic;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use penstock_model::resources::{API_VERSION, EventStreamSpec, Grounding, Kind};
use penstock_model::schema::Field;
use serde_json::json;

use self::{sample::Sample, server::Server};
use crate::{
    events::Dialect,
    manifests::{self, to_yaml},
    output::{Output, say},
    words::counted,
};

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
        let limit = self.events as usize;
        let mut packing = None;
        let (source, sample) = match (&self.file, self.topic.as_deref().unwrap_or_default()) {
            (Some(file), _) => (manifests::name(file), Sample::of_file(file, &self.dialect, limit)),
            (None, topic) => {
                let records = topic::newest_records(self.kafka.as_deref().unwrap_or_default(), topic, limit);
                let sample = records.and_then(|records| {
                    let (sample, found) =
                        messages::sample(&records, limit).filter(|_| self.dialect.format.is_none()).unzip();
                    packing = found;
                    sample.map_or_else(|| Sample::of_records(&records, &self.dialect), Ok)
                });
                (format!("the topic {topic}"), sample)
            }
        };
        let sample = sample.with_context(|| format!("cannot read {source}"))?;
        if sample.unreadable > 0 {
            say(format_args!("note: passed over {} that could not be read", counted(sample.unreadable, "event")));
        }
        if sample.had_totals {
            say("note: passed over the last row, which looks like a row of totals");
        }
        let mut spec = EventStreamSpec { fields: fields::of_events(&sample)?, ..Default::default() };
        ensure!(!spec.fields.is_empty(), "{source} holds no event with any field");
        let mut remarks = vec![format!("Inferred from {}.", counted(sample.events.len(), "event"))];
        remarks.extend(clock::describe(&mut spec, &sample));
        let stem = self.file.as_ref().and_then(|file| file.file_stem()).map(|stem| stem.to_string_lossy().into_owned());
        let name =
            self.name.clone().unwrap_or_else(|| resource_name(self.topic.as_ref().or(stem.as_ref()).map_or("", |s| s)));
        remarks.extend(self.topic.is_none().then(|| "Guessed: the grounding.".into()));
        let mut format = if sample.is_table && self.topic.is_some() { "csv" } else { "json" };
        if let Some(packing) = packing {
            (format, spec.message) = (packing.format, packing.message);
            let is_new = |new: &Field| sample.events.iter().all(|event| !event.contains_key(&new.name));
            spec.fields.splice(..0, packing.fields.into_iter().filter(is_new));
        }
        spec.grounding = Some(Grounding {
            protocol: Some("kafka".into()),
            format: Some(format.into()),
            topic: self.topic.clone().unwrap_or_else(|| name.clone()),
            ..Default::default()
        });
        spec.description = Some(remarks.join(" "));
        Ok((name, spec))
    }
}

/// The nearest name that Kubernetes takes.
fn resource_name(text: &str) -> String {
    let lower: String = text.to_lowercase().chars().take(63).collect();
    let words: Vec<_> = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "events".into() } else { words.join("-") }
}
