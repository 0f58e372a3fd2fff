use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use penstock_model::{
    invocation::{Delivery, NATIVE_FORMAT},
    schema::Field,
};
use penstock_planner::{Options, PipelinePlan, PlannedStep, rdf};
use serde::Serialize;
use serde_json::Value;

use crate::{
    manifests::to_flow,
    output::{Reported, print, print_json},
    project::Sources,
    report::{self, Finding},
    words::{aligned, counted, shortened},
};

/// Show what would run: each step with its parameters and fields, the stages, and the topics between them
#[derive(Debug, clap::Args)]
pub struct Plan {
    #[command(flatten)]
    sources: Sources,
    /// Make errors of warnings
    #[arg(long)]
    strict: bool,
    /// How many partitions a stream's topic has, if not one; may be repeated
    #[arg(long, value_name = "TOPIC=N", value_parser = parse_partitions)]
    partitions: Vec<(String, u32)>,
    /// The bootstrap servers to write into the invocation graphs; they are not contacted
    #[arg(long, value_name = "HOST:PORT")]
    kafka: Option<String>,
    /// The form of the output; `jsonld` gives the invocation graph of every stage
    #[arg(short, long, value_enum, default_value = "text", value_name = "FORM")]
    output: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Form {
    Text,
    Json,
    Jsonld,
}

#[derive(Serialize)]
struct Json<'a> {
    diagnostics: &'a [Finding],
    pipelines: &'a [PipelinePlan],
    adapters: &'a [PipelinePlan],
}

impl Plan {
    pub fn run(self) -> Result<()> {
        let project = self.sources.load_some()?;
        let mut options = Options { strict: self.strict, ..project.options() };
        options.partitions.extend(self.partitions);
        options.kafka = self.kafka.unwrap_or(options.kafka);
        let (plan, findings) = project.plan(&options);
        match self.output {
            Form::Json => {
                print_json(&Json { diagnostics: &findings, pipelines: &plan.pipelines, adapters: &plan.adapters })?;
            }
            Form::Text | Form::Jsonld => report::show(&findings),
        }
        ensure!(!report::has_errors(&findings), Reported);
        match self.output {
            Form::Json => Ok(()),
            Form::Jsonld => print_json(&rdf::invocations_json_ld(&invocations(&plan))),
            Form::Text => {
                let adapters = plan.adapters.iter().map(|each| describe(feeder(each), each));
                let texts: Vec<_> =
                    adapters.chain(plan.pipelines.iter().map(|each| describe("Pipeline", each))).collect();
                print(if texts.is_empty() { "Nothing would run.\n".into() } else { texts.join("\n") })
            }
        }
    }
}

/// The invocation graph of every stage.
pub fn invocations(plan: &penstock_planner::Plan) -> Vec<&penstock_model::invocation::Invocation> {
    plan.adapters.iter().chain(&plan.pipelines).flat_map(|each| &each.stages).map(|stage| &stage.invocation).collect()
}

pub fn parse_partitions(text: &str) -> Result<(String, u32), &'static str> {
    let parsed = text.rsplit_once('=').and_then(|(topic, count)| Some((topic.to_owned(), count.parse().ok()?)));
    parsed.filter(|&(_, count)| count > 0).ok_or("give a topic and its partitions, as in plant.pump=4")
}

fn feeder(stream: &PipelinePlan) -> &'static str {
    match (stream.stages.is_empty(), stream.steps.is_empty()) {
        (true, _) => "The operator's events, as the stream",
        (_, true) => "Ingest of the stream",
        _ => "Adapter of the stream",
    }
}

fn describe(what: &str, plan: &PipelinePlan) -> String {
    let stages = plan.stages.iter().map(|stage| {
        let size = format!("{}, {}", counted(stage.tasks, "task"), counted(stage.replicas, "replica"));
        let carried = stage.invocation.steps.iter().filter(|_| stage.steps.is_empty());
        let carried = carried.filter_map(|step| Some((step.sink, step.grounding.as_ref()?)));
        let carried = carried.map(|(is_sink, it)| {
            format!("({} {} over {})", if is_sink { "publishes to" } else { "subscribes to" }, it.topic, it.protocol)
        });
        let work: Vec<_> = stage.steps.iter().cloned().chain(carried).collect();
        vec![stage.name.clone(), stage.image.clone(), size, work.join(", ")]
    });
    let services = plan.stages.iter().flat_map(|stage| &stage.attachments.service);
    let services = services.map(|it| vec![it.step.clone(), format!("{}:{}", it.name, it.listens.port)]);
    let channels = plan.channels.iter().map(|channel| {
        let ends = format!("{} -> {}", channel.from, channel.to);
        vec![ends, format!("{}, {}", channel.protocol, channel.format), channel.topic.clone()]
    });
    let sinks = plan.sinks.iter().map(|sink| {
        let delivery = if sink.delivery == Delivery::ExactlyOnce { "exactly once" } else { "at least once" };
        vec![sink.step.clone(), delivery.into(), sink.reason.clone().unwrap_or_default()]
    });
    let inputs = plan.stages.iter().flat_map(|stage| &stage.invocation.inputs);
    let untimed = inputs.filter(|input| input.time.field.is_none() && input.grounding.format != NATIVE_FORMAT);
    let untimed = untimed.filter(|input| input.stream.is_some());
    let untimed: BTreeSet<_> = untimed.map(|input| &input.step).collect();
    let arrival = "its events have no timestamp field, so their time is when they arrive";
    let sections: [(&str, Vec<_>); _] = [
        ("Steps", plan.steps.iter().flat_map(step_rows).collect()),
        ("Time", untimed.into_iter().map(|step| vec![step.clone(), arrival.into()]).collect()),
        ("Optimised", plan.moves.iter().map(|it| vec![it.step.clone(), it.message.clone()]).collect()),
        ("Stages", stages.collect()),
        ("Services", services.collect()),
        ("Channels", channels.collect()),
        ("Sinks", sinks.collect()),
        match plan.stages.is_empty() {
            true => ("Topic", plan.topics.iter().map(|topic| vec![topic.name.clone()]).collect()),
            false => ("Dead letters", vec![vec![plan.dead_letter_topic.clone()]]),
        },
        ("It cannot run on a cluster", plan.cannot_run.iter().map(|reason| vec![reason.clone()]).collect()),
    ];
    let mut text = format!("{what} {}/{}\n", plan.namespace, plan.name);
    for (title, rows) in sections.iter().filter(|(_, rows)| !rows.is_empty()) {
        text += &format!("\n{title}\n{}", aligned(rows, "  "));
    }
    text
}

fn step_rows(step: &PlannedStep) -> Vec<Vec<String>> {
    let mut what = step.element.clone().unwrap_or_else(|| format!("stream {}", step.stream.as_deref().unwrap_or("")));
    if step.inserted {
        what += " (inserted)";
    }
    if !step.from.is_empty() {
        let sources: Vec<_> = step.from.iter().map(|from| from.strip_suffix(".out").unwrap_or(from)).collect();
        what += &format!(", from {}", sources.join(" and "));
    }
    let mut lines = vec![what];
    if !step.with.is_empty() {
        lines.push(format!("with {}", shortened(&to_flow(&as_written(step.with.clone().into())))));
    }
    lines.extend(step.outputs.iter().map(|(port, output)| format!("{port}: {}", field_list(&output.fields))));
    let names = std::iter::once(step.name.clone()).chain(std::iter::repeat(String::new()));
    names.zip(lines).map(|(name, line)| vec![name, line]).collect()
}

/// Each expression or SPARQL query as its source, without the program that the planner made of it.
fn as_written(value: Value) -> Value {
    match value {
        Value::Object(mut members)
            if members.keys().all(|key| key == "source" || key == "program") && members.len() == 2 =>
        {
            members.remove("source").unwrap_or_default()
        }
        Value::Object(mut members) if members.contains_key("touches") => members.remove("text").unwrap_or_default(),
        Value::Object(members) => members.into_iter().map(|(key, value)| (key, as_written(value))).collect(),
        Value::Array(items) => items.into_iter().map(as_written).collect(),
        other => other,
    }
}

fn field_list(fields: &[Field]) -> String {
    fields.iter().map(|field| format!("{} ({})", field.name, field_type(field))).collect::<Vec<_>>().join(", ")
}

fn field_type(field: &Field) -> String {
    let optional = if field.optional { "optional " } else { "" };
    match (&field.unit, &field.items) {
        (_, Some(items)) => format!("{optional}list of {}", field_type(items)),
        _ if !field.fields.is_empty() => format!("{optional}object of {}", field_list(&field.fields)),
        (Some(unit), None) => format!("{optional}{} in {unit}", field.r#type),
        (None, None) => format!("{optional}{}", field.r#type),
    }
}
