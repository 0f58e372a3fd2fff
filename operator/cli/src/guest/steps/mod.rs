//! The steps that `--element` hands to other programs. Each is cut out of the pipeline: what it reads leaves as
//! records, and its ports come back as inputs.

mod piped;
mod plain;

use std::{collections::HashSet, ops::Range, sync::Arc};

use anyhow::{Context, Result, bail};
use penstock_model::{
    invocation::{
        InputStream, Invocation, NATIVE_FORMAT, Origin, OutputStream, StepInput, StepInvocation, StepOutput, flow,
    },
    resources::{Contract, ElementSpec},
};
use penstock_planner::PipelinePlan;
use penstock_runtime::{
    connect::{Message, mounts::Folders},
    local::Local,
    pipe::Frame,
};
use penstock_sdk::Time;
use penstock_workbench::testing;

use self::{piped::Piped, plain::Plain};
use crate::{
    guest::{self, Program},
    manifests::Manifests,
    output::WrongUsage,
    project::{Project, Sources},
    words::advice,
};

/// `--element NAME=COMMAND`.
#[derive(Clone, Debug)]
pub struct LocalElement {
    pub name: String,
    program: Program,
}

pub fn parse_element(text: &str) -> Result<LocalElement, &'static str> {
    let parts = text.split_once('=').filter(|(name, command)| !name.is_empty() && !command.trim().is_empty());
    let (name, command) = parts.ok_or("give an element and its command, as in spike=target/debug/spike")?;
    Ok(LocalElement { name: name.into(), program: Program::typed(command) })
}

/// Which elements are programs, and what those are given.
pub struct Hosting<'a> {
    elements: &'a [LocalElement],
    /// Otherwise no sink is started.
    live: bool,
    folders: Folders,
}

impl<'a> Hosting<'a> {
    pub fn new(elements: &'a [LocalElement], live: bool, folders: Folders) -> Result<Self> {
        let mut names = HashSet::new();
        if let Some(LocalElement { name, .. }) = elements.iter().find(|it| !names.insert(&it.name)) {
            bail!(WrongUsage(format!("--element names `{name}` twice")));
        }
        Ok(Self { elements, live, folders })
    }

    /// Asks the programs for the descriptions that the manifests lack.
    pub fn with_descriptions(&self, mut project: Project, sources: &Sources) -> Result<Project> {
        for LocalElement { name, program } in self.elements {
            if project.elements(&project.namespace).contains_key(name.as_str()) {
                continue;
            }
            let lacking = || format!("the manifests do not describe `{name}`, and neither does its command");
            let mut described = Manifests::default();
            described.add(&Arc::new(program.description().with_context(lacking)?), true);
            let Project { mut manifests, namespace, .. } = project;
            let names: Vec<_> = described.documents.iter().filter_map(|it| it["metadata"]["name"].as_str()).collect();
            let Some(at) = described.documents.iter().position(|it| it["metadata"]["name"] == **name) else {
                bail!("{}; {}", lacking(), advice(name, names))
            };
            // Those that were read from a cluster have no origin, and come last.
            manifests.documents.insert(manifests.origins.len(), described.documents.swap_remove(at));
            manifests.origins.push(described.origins.swap_remove(at));
            project = sources.project(manifests, Some(namespace));
        }
        Ok(project)
    }
}

impl testing::Host for Hosting<'_> {
    fn describe(&self, project: Project, sources: &Sources) -> Result<Project> {
        self.with_descriptions(project, sources)
    }

    fn start(
        &self,
        project: &Project,
        pipeline: &PipelinePlan,
        whole: &mut Invocation,
    ) -> Result<Box<dyn testing::Guests>> {
        Ok(Box::new(Guests::start(self, project, pipeline, whole)?))
    }
}

/// The way to one step's program.
trait Link {
    /// Takes records, each with its input. Returns what has come out; after the last records, all of it.
    fn exchange(&mut self, records: Vec<(usize, Vec<u8>)>, are_last: bool) -> Result<Vec<Frame>>;

    /// Waits for what has yet to come out of the records that it has taken.
    fn outstanding(&mut self) -> Result<Vec<Frame>> {
        Ok(Vec::new())
    }
}

struct Guest {
    /// What its program is told.
    stage: Invocation,
    link: Box<dyn Link>,
    /// For each of its inputs, the flow that leaves the pipeline.
    exits: Vec<OutputStream>,
    relays: Vec<usize>,
    /// The pipeline's inputs for its ports.
    ports: Range<usize>,
    /// Whether the events of all ports say when they happened.
    is_timed: bool,
}

pub struct Guests {
    /// Each after those that it reads.
    all: Vec<Guest>,
    /// How many of the pipeline's inputs are streams. They come first.
    pub streams: usize,
}

impl Guests {
    /// Starts the programs, and cuts their steps out of `whole`.
    pub fn start(
        hosting: &Hosting<'_>,
        project: &Project,
        pipeline: &PipelinePlan,
        whole: &mut Invocation,
    ) -> Result<Self> {
        let (specs, mut guests) = (project.elements(&pipeline.namespace), Vec::new());
        let streams = whole.inputs.len();
        for step in std::mem::take(&mut whole.steps) {
            let element =
                hosting.elements.iter().find(|it| it.name == step.element).filter(|_| hosting.live || !step.sink);
            let Some((element, spec)) = element.zip(specs.get(step.element.as_str())) else {
                whole.steps.push(step);
                continue;
            };
            let guest = Guest::start(&step, spec, &element.program, pipeline, whole, &hosting.folders);
            guests.push(guest.with_context(|| blame(&step))?);
        }
        Ok(Self { all: guests, streams })
    }

    pub fn connect(&mut self, local: &mut Local) -> Result<()> {
        for guest in &mut self.all {
            guest.relays = guest.exits.iter().map(|exit| local.relay(exit)).collect::<Result<_, _>>()?;
        }
        Ok(())
    }

    /// Gives each what the pipeline has for it, and has `drain` take the answer through the pipeline.
    pub fn exchange(
        &mut self,
        local: &mut Local,
        is_last: bool,
        mut drain: impl FnMut(&mut Local) -> Result<()>,
    ) -> Result<()> {
        for guest in &mut self.all {
            guest.exchange(local, is_last).with_context(|| guest.blame())?;
            drain(local)?;
        }
        Ok(())
    }
}

impl testing::Guests for Guests {
    fn connect(&mut self, local: &mut Local) -> Result<()> {
        self.connect(local)
    }

    fn come_to(&mut self, local: &mut Local, time: Time, clock: Time) -> Result<()> {
        for guest in &mut self.all {
            // The wall clock dates an event that has no time. Of the others, it would only make some future.
            local.hold_clock(if guest.is_timed { Time::MAX } else { clock });
            guest.exchange(local, time == Time::MAX).with_context(|| guest.blame())?;
            guest.link.outstanding().and_then(|rest| guest.take(rest, local)).with_context(|| guest.blame())?;
            local.promise(guest.ports.clone(), time)?;
        }
        Ok(())
    }
}

impl Guest {
    fn start(
        step: &StepInvocation,
        spec: &ElementSpec,
        program: &Program,
        pipeline: &PipelinePlan,
        whole: &mut Invocation,
        folders: &Folders,
    ) -> Result<Self> {
        let time_of = |flow: &str| {
            let (step, port) = flow.rsplit_once('.')?;
            Some(pipeline.steps.iter().find(|it| it.name == step)?.outputs.get(port)?.time.clone())
        };
        let format = if spec.contract == Contract::Native { NATIVE_FORMAT } else { guest::bare_format(spec)? };
        let mut stage = guest::alone(whole, step, spec.contract, format);
        let mut exits = Vec::new();
        for (number, (input, stream)) in step.inputs.iter().zip(&mut stage.inputs).enumerate() {
            stream.time = time_of(&input.from).unwrap_or_else(|| stream.time.clone());
            whole.steps.push(gate(step, input, number));
            let (from, grounding) = (flow(&step.name, &gate_port(number)), stream.grounding.clone());
            exits.push(OutputStream { from, grounding, fields: input.fields.clone(), ..OutputStream::default() });
        }
        let first_input = whole.inputs.len();
        whole.inputs.extend(stage.outputs.iter().map(|output| InputStream {
            name: output.from.clone(),
            step: step.name.clone(),
            grounding: output.grounding.clone(),
            fields: output.fields.clone(),
            time: time_of(&output.from).unwrap_or_default(),
            ..InputStream::default()
        }));
        let link: Box<dyn Link> = match spec.contract {
            Contract::Native => Box::new(Piped::start(program, &stage, folders)?),
            Contract::Plain => Box::new(Plain::start(program, spec, &mut stage, folders.secrets.as_deref())?),
        };
        let is_timed = whole.inputs[first_input..].iter().all(|input| input.time.field.is_some());
        Ok(Self { stage, link, exits, relays: Vec::new(), ports: first_input..whole.inputs.len(), is_timed })
    }

    fn blame(&self) -> String {
        self.stage.steps.iter().map(blame).collect()
    }

    fn exchange(&mut self, local: &mut Local, is_last: bool) -> Result<()> {
        let mut records = Vec::new();
        for (input, relay) in self.relays.iter().enumerate() {
            records.extend(local.take_records(*relay).into_iter().map(|record| (input, record)));
        }
        let frames = self.link.exchange(records, is_last)?;
        self.take(frames, local)?;
        if is_last {
            self.ports.clone().for_each(|port| local.end(port));
        }
        Ok(())
    }

    fn take(&self, frames: Vec<Frame>, local: &mut Local) -> Result<()> {
        for frame in frames {
            match frame {
                Frame::Record(number, payload) => {
                    let output = self.stage.outputs.get(number as usize);
                    let output = output.with_context(|| format!("it wrote to output {number}, and has no such"))?;
                    let input = self.ports.start + number as usize;
                    if output.grounding.format == NATIVE_FORMAT {
                        local.push_native(input, &payload);
                    } else {
                        local.push_message(input, Message { key: None, headers: &[], payload: &payload }, 0)?;
                    }
                }
                Frame::DeadLetter(letter) => local.dead_letters().push(*letter),
                Frame::Invocation(_) | Frame::Sync => {}
            }
        }
        Ok(())
    }
}

/// Stays in the step's place for one of its inputs, and applies its `where`.
fn gate(step: &StepInvocation, input: &StepInput, number: usize) -> StepInvocation {
    let origins = input.fields.iter().map(|field| Origin::Field { input: 0, name: field.name.clone() }).collect();
    StepInvocation {
        name: step.name.clone(),
        element: "bridge".to_owned(),
        inputs: vec![input.clone()],
        outputs: vec![StepOutput { name: gate_port(number), fields: input.fields.clone(), origins }],
        sink: step.sink,
        ..StepInvocation::default()
    }
}

/// A name that no description can give a port.
fn gate_port(number: usize) -> String {
    format!("<{number}>")
}

fn blame(step: &StepInvocation) -> String {
    format!("the program of step `{}` (element `{}`) failed", step.name, step.element)
}
