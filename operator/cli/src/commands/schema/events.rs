//! The schema of a stream's or a step's events, in a format's own language.

use anyhow::{Context, Result, bail, ensure};
use clap::builder::PossibleValuesParser;
use penstock_model::{formats::FORMATS, invocation::NATIVE_FORMAT, resources::Kind, schema::Field};
use penstock_planner::{PipelinePlan, Resource, ResourceId, Spec, in_full};
use penstock_runtime::formats;
use serde_json::json;

use crate::{
    manifests::to_yaml,
    output::{Reported, WrongUsage, print},
    project::{Project, Sources},
    report,
    words::advice,
};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "The schema of events")]
#[command(group(clap::ArgGroup::new("whose").args(["stream", "step"]).conflicts_with_all(["kind", "output"])))]
pub struct Events {
    /// Print the schema of this stream's messages
    #[arg(long, value_name = "NAME")]
    stream: Option<String>,
    /// Print the schema of what this step emits, or what this sink gets
    #[arg(long, value_name = "STEP[.PORT]")]
    step: Option<String>,
    /// The step's pipeline, if there are several
    #[arg(long, value_name = "NAME", requires = "step")]
    pipeline: Option<String>,
    /// The format to describe [default: the stream's or the sink's own, or else json]
    #[arg(long, value_parser = PossibleValuesParser::new(FORMATS), requires = "whose")]
    format: Option<String>,
    /// Print the fields as an EventStream declares them, also those that are derived from its class
    #[arg(long, requires = "whose", conflicts_with = "format")]
    fields: bool,
}

/// Fields, and the format that they are said to travel in.
type Described = (Vec<Field>, String);

impl Events {
    pub fn is_wanted(&self) -> bool {
        self.stream.is_some() || self.step.is_some()
    }

    pub fn run(&self, sources: &Sources) -> Result<()> {
        let project = sources.load_some()?;
        let id = match &self.stream {
            Some(name) => ResourceId::of_stream(&project.namespace, name),
            None => project.pipeline(self.pipeline.as_deref())?,
        };
        let (plan, mut findings) = project.plan(&project.options());
        let pipeline = plan.pipelines.iter().find(|it| (&it.name, &it.namespace) == (&id.name, &id.namespace));
        // What is wrong with others does not matter, unless it keeps the pipeline from being planned.
        let is_stuck = self.step.is_some() && pipeline.is_none();
        findings.retain(|it| it.is_error() && (is_stuck || it.resource.as_ref().is_none_or(|about| *about == id)));
        report::show(&findings);
        ensure!(findings.is_empty(), Reported);
        let (fields, own) = match self.step.as_deref().zip(pipeline) {
            Some((step, pipeline)) => of_step(pipeline, step)?,
            None => of_stream(&project, &id)?,
        };
        if self.fields {
            let declared = project.workspace.resources.get(&id).and_then(Resource::stream).map(|it| &it.fields);
            return print(to_yaml(&json!({"fields": declared.unwrap_or(&fields)})));
        }
        let fields = in_full(&fields, project.workspace.resources.knowledge(&id.namespace));
        let format = self.format.as_deref().unwrap_or(if own == NATIVE_FORMAT { "json" } else { &own });
        let schema = formats::schema(format, &fields);
        print(schema.with_context(|| format!("no schema is derived for `{format}`; name another with --format"))?)
    }
}

fn of_stream(project: &Project, id: &ResourceId) -> Result<Described> {
    let resources = &project.workspace.resources;
    let Some(Resource { spec: Some(Spec::Stream(spec)), .. }) = resources.get(id) else {
        let names = resources.of_kind(Kind::EventStream, &id.namespace).map(|stream| stream.id.name.as_str());
        bail!(WrongUsage(format!("there is no stream `{}`; {}", id.name, advice(&id.name, names))));
    };
    Ok((spec.payload_fields(), spec.format().to_owned()))
}

fn of_step(pipeline: &PipelinePlan, wanted: &str) -> Result<Described> {
    let (name, port) = wanted.split_once('.').map_or((wanted, None), |(name, port)| (name, Some(port)));
    let Some(step) = pipeline.steps.iter().find(|step| step.name == name) else {
        let names = pipeline.steps.iter().filter(|step| !step.inserted).map(|step| step.name.as_str());
        bail!(WrongUsage(format!("there is no step `{name}`; {}", advice(name, names))));
    };
    let output = port.map_or_else(|| step.outputs.values().next(), |port| step.outputs.get(port));
    match (output, port) {
        (Some(output), _) => Ok((output.fields.to_vec(), "json".to_owned())),
        (None, None) => {
            let mut invoked = pipeline.stages.iter().flat_map(|stage| &stage.invocation.steps);
            let input = invoked.find(|it| it.name == name).and_then(|sink| sink.inputs.first());
            let format = step.with.get("format").and_then(|format| format.as_str()).filter(|it| FORMATS.contains(it));
            Ok((input.context("the sink is in no stage")?.fields.clone(), format.unwrap_or("json").to_owned()))
        }
        (None, Some(port)) => bail!(WrongUsage(format!("step `{name}` has no port `{port}`"))),
    }
}
