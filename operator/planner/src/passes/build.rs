//! Builds a pipeline's graph, step by step, and an adapter's.

use penstock_model::{
    invocation::{FedStream, Origin},
    resources::{Adapter, Automatic, EventStreamSpec, Export, Kind, PipelineSpec, Role, Step},
    schema::Field,
    units::{Quantity, Unit},
};

use super::{
    binding::Incoming,
    graph::{Source, Steps, step_path},
    groundings::Speech,
    mediators::Pending,
    node::{Exported, Node, OUT, Port, PortId, Publication, Reading, Running, Work},
    offer::Offer,
    resolve::Element,
    runtimes,
    steps::{Author, Builder, Request},
};
use crate::{
    CONNECTORS_IMAGE, Code, Diagnostic, Path, PlannedStep, ResourceId,
    checks::{self, transport::JSON},
    context::{Context, unit_of},
    sketch,
    wording::a,
};

impl<'a> Builder<'a, '_> {
    /// Whether every step could be added.
    pub fn pipeline(&mut self, spec: &'a PipelineSpec) -> bool {
        self.may_mediate = spec.mediation == Automatic::Auto;
        let steps = Steps::new(&spec.steps, &mut self.cx);
        let contexts = self.contexts(spec);
        let mut elements = Vec::new();
        let mut sources = Vec::new();
        for (index, step) in spec.steps.iter().enumerate() {
            self.cx.step = Some(step.name.clone());
            let name = step.element.as_ref().filter(|_| step.stream.is_none());
            let element =
                name.and_then(|name| self.resolver.element(name, &step_path(index).join("element"), &mut self.cx));
            sketch::report(step, &step_path(index), self.resolver.resources, &mut self.cx);
            let reads = name.is_some() || step.sketched().is_some();
            sources.push(if reads {
                steps.sources(index, element.map(|it| it.spec), &mut self.cx)
            } else {
                Vec::new()
            });
            elements.push(element);
        }

        let mut nodes = vec![None; spec.steps.len()];
        for index in steps.order(&sources, &mut self.cx) {
            let (step, path) = (&spec.steps[index], step_path(index));
            self.cx.step = Some(step.name.clone());
            let ports: Vec<_> = sources[index].iter().map(|source| self.port(source.as_ref()?, &nodes)).collect();
            let node = match (&step.stream, elements[index]) {
                _ if !self.has_room() => None,
                (Some(stream), _) if step.element.is_none() => self.stream_step(step, stream, &path),
                (_, Some(element)) => {
                    self.step_in_context(&contexts, step, element, ports.into_iter().collect(), &path)
                }
                _ => None,
            };
            nodes[index] = node.and_then(|node| self.gate_outputs(&contexts, step, node, &path));
        }
        self.cx.step = None;

        let exported = spec.exports.iter().enumerate().filter_map(|(index, it)| self.export(it, index, &steps, &nodes));
        let is_whole = exported.count() == spec.exports.len() && nodes.iter().all(Option::is_some);
        let may_be_sink = |(step, element): (&Step, &Option<Element<'_>>)| {
            element.map_or(step.stream.is_none() || step.element.is_some(), |element| element.spec.role == Role::Sink)
        };
        if spec.exports.is_empty() && !spec.steps.iter().zip(&elements).any(may_be_sink) {
            self.cx
                .error(Code::NoSink, &Path::spec().join("steps"), "nothing comes out of it")
                .advise("add a sink such as `kafka-publisher` or `log`, or list a step under `exports`");
        }
        is_whole
    }

    /// `None` also if the step is broken, which has been reported.
    fn port(&mut self, source: &Source<'_>, nodes: &[Option<usize>]) -> Option<PortId> {
        let node = nodes[source.step]?;
        let it = &self.graph.nodes[node];
        if it.is_sink() {
            let message = format!("it reads `{}`, which is a sink and emits nothing", it.name);
            self.cx.error(Code::UnknownStep, &source.path, message).advise("name another step under `from`");
            return None;
        }
        let port = it.ports.iter().position(|port| port.name == source.port);
        if port.is_none() {
            let help = self.cx.suggest(source.port, it.ports.iter().map(|port| &port.name), "its ports are");
            let message = format!("step `{}` has no port `{}`", it.name, source.port);
            self.cx.error(Code::UnknownStep, &source.path, message).with_help(help);
        }
        Some(self.graph.relayed(PortId { node, port: port? }))
    }

    pub fn stream_step(&mut self, step: &Step, stream: &str, path: &Path) -> Option<usize> {
        let (reading, own) = self.resolver.stream(stream, &path.join("stream"), &mut self.cx)?;
        let offer = self.stand_ins.on_trial.take_if(|(name, _)| *name == step.name).map_or(own, |(_, offer)| offer);
        let node = self.read(&step.name, false, step, (reading, offer), path)?;
        self.stand_ins.chosen.remove(&step.name).map_or(Some(node), |fits| self.chain(step, node, fits, path))
    }

    /// Adds a node that reads a stream for `step`.
    pub(super) fn read(
        &mut self,
        name: &str,
        inserted: bool,
        step: &Step,
        (reading, offer): (Reading<'a>, Offer),
        path: &Path,
    ) -> Option<usize> {
        let ports = vec![Port { name: OUT.to_owned(), offer, origins: Vec::new() }];
        let (name, replicas, work) = (name.to_owned(), step.replicas.unwrap_or(1), Work::Stream(reading));
        self.push(Node { name, inserted, replicas, work, inputs: Vec::new(), ports }, path)
    }

    /// The errors that a step would have behind these ports, and the steps that would be inserted. Nothing is kept.
    pub fn try_step(
        &mut self,
        step: &Step,
        element: Element<'a>,
        from: Vec<PortId>,
    ) -> (Vec<Diagnostic>, Vec<PlannedStep>) {
        let (nodes, room) = (self.graph.nodes.len(), self.room);
        let trial = Context::lenient(self.cx.resource, self.cx.knowledge);
        let kept = std::mem::replace(&mut self.cx, trial);
        self.element_step(step, element, Some(from), &Path::default());
        let mut errors = std::mem::replace(&mut self.cx, kept).diagnostics;
        errors.retain(Diagnostic::is_error);
        for error in &mut errors {
            error.message = error.message.split_once(": ").unwrap_or_default().1.to_owned();
        }
        let inserted = self.graph.nodes.drain(nodes..).filter(|node| node.inserted).filter_map(|node| {
            let Work::Element(Running { element, with, .. }) = node.work else { return None };
            Some(PlannedStep { name: node.name, element: Some(element.to_owned()), with, ..PlannedStep::default() })
        });
        let inserted = inserted.collect();
        self.bridges.retain(|_, bridge| bridge.node < nodes);
        self.room = room;
        (errors, inserted)
    }

    pub fn element_step(
        &mut self,
        step: &Step,
        element: Element<'a>,
        from: Option<Vec<PortId>>,
        path: &Path,
    ) -> Option<usize> {
        // Every runtime gives the same results, so a single process takes the one that it has.
        let (chosen, venue) = runtimes::choose(element, step, path, &mut self.cx);
        let element = if self.in_one_process { element } else { chosen };
        let request = Request::new(step.name.clone(), element, &step.with, path, Author::User).sized_as(step);
        let request = Request { condition: step.r#where.as_deref(), from: &step.from, ..request };
        if step.r#where.is_some() && element.spec.inputs.is_empty() {
            self.cx.invalid(&path.join("where"), "a source has no input for `where` to look at").at_key = true;
        }
        let node = self
            .add(&request, from.map(|from| from.into_iter().map(|from| Pending { from, condition: None }).collect()))?;
        if let Work::Element(running) = &mut self.graph.nodes[node].work {
            running.venue = venue;
        }
        let has_no_fields = self.graph.nodes[node].ports.iter().any(|port| port.offer.fields.is_empty());
        if element.spec.role == Role::Source && (has_no_fields || element.spec.image == CONNECTORS_IMAGE) {
            self.cx
                .invalid(
                    &path.join("element"),
                    format!("`{}` takes its fields from the stream that it feeds", element.name),
                )
                .advise("name it as the `adapter` of an EventStream, and read that stream");
            return None;
        }
        Some(node)
    }

    fn export(&mut self, export: &'a Export, index: usize, steps: &Steps<'a>, nodes: &[Option<usize>]) -> Option<()> {
        let path = Path::spec().join("exports").join(index);
        let id = ResourceId::new(Kind::EventStream, &self.cx.resource.namespace, &export.r#as);
        self.resolver.claim(id, &path.join("as"), &mut self.cx);
        let source = steps.source(&export.step, path.join("step"), &mut self.cx)?;
        let from = self.port(&source, nodes)?;
        let (from, link) = self.connect(from, &Speech::of_export(), true, &path)?;
        self.graph.exports.push(Exported { name: &export.r#as, readers: &export.readers, from, link });
        Some(())
    }

    /// Adds the one step that feeds a checked stream.
    pub fn adapter(&mut self, stream: &'a EventStreamSpec, adapter: &Adapter) -> Option<()> {
        let (path, id) = (Path::spec().join("adapter"), self.cx.resource);
        let element = self.resolver.element(&adapter.element, &path.join("element"), &mut self.cx)?;
        if element.spec.role != Role::Source {
            self.cx.invalid(
                &path.join("element"),
                format!("an adapter must be a source, which `{}` is not", element.name),
            );
            return None;
        }
        let format = adapter.format.as_deref().unwrap_or(JSON);
        let is_connector = element.spec.image == CONNECTORS_IMAGE;
        let speech = Speech::of_element(element.spec);
        // Whatever its description says, a source that is told no format has always been told to write JSON.
        if (is_connector || adapter.format.is_some()) && !speech.has_format(format) {
            let message = format!("`{}` brings {}, and not `{format}`", element.name, speech.formats());
            self.cx.error(Code::GroundingMismatch, &path.join("format"), message);
        }
        let request = Request::new("adapter".to_owned(), element, &adapter.with, &path, Author::User);
        let offer = Offer::of_stream(&id.name, stream, stream.fields.clone());
        self.fed = Some(Incoming { port: OUT.to_owned(), source: id.name.clone(), offer: offer.clone() });
        let node = self.add(&request, Some(Vec::new()))?;

        let emitted = &self.graph.nodes[node].ports.first()?.offer.fields;
        let origins = stream.fields.iter().enumerate().map(|(index, field)| match emitted.is_empty() {
            true => Some(Origin::Computed(index)),
            false => {
                let path = Path::spec().join("fields").join(index);
                let report = |(code, problem)| {
                    self.cx.error(code, &path, format!("`{}` emits {problem}", element.name));
                };
                place_among(emitted, field).map(Origin::Computed).map_err(report).ok()
            }
        });
        let origins = origins.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        let transport = self.resolver.reading(id, &id.name, stream).transport;
        let Node { work: Work::Element(running), ports, .. } = &mut self.graph.nodes[node] else { return None };
        running.feeds = Some(fed_stream(stream, if is_connector { format } else { "" }));
        running.declared = &stream.fields;
        running.publishes = Some(Publication { transport, broker: None, key: stream.key.clone() });
        let port = ports.first_mut()?;
        (port.offer, port.origins) = (offer, origins);
        Some(())
    }
}

pub fn fed_stream(stream: &EventStreamSpec, format: &str) -> FedStream {
    let hertz = |text: &String| Quantity::parse(text).ok()?.value_in(&Unit::parse("Hz").ok()?, true);
    FedStream {
        time_field: checks::time_rules(stream).field,
        key: stream.key.clone(),
        frequency: stream.quality.frequency.as_ref().and_then(hertz),
        format: format.to_owned(),
    }
}

/// Which of an adapter's fields gives a declared one; or the code, and what it emits instead.
fn place_among(emitted: &[Field], declared: &Field) -> Result<usize, (Code, String)> {
    let name = &declared.name;
    let found = emitted.iter().enumerate().find(|(_, field)| field.name == *name);
    let (index, field) = found.ok_or_else(|| (Code::MissingField, format!("no field `{name}`")))?;
    if field.r#type != declared.r#type {
        return Err((Code::TypeMismatch, format!("`{name}` as {}, not as {}", a(field.r#type), a(declared.r#type))));
    }
    match &field.unit {
        Some(unit) if unit_of(field) != unit_of(declared) => Err((Code::UnitMismatch, format!("`{name}` in `{unit}`"))),
        _ => Ok(index),
    }
}
