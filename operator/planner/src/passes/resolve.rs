//! Finds the streams, elements and brokers that steps name, and checks each once.

use std::collections::{BTreeSet, HashMap};

use penstock_model::{
    invocation::Transport,
    resources::{Adapter, BrokerSpec, ElementSpec, EventStreamSpec, Kind},
};

use super::{
    node::Reading,
    offer::{Offer, each_field, expand},
};
use crate::{
    CONNECTORS_IMAGE, Code, Dependencies, Options, Path, Resource, ResourceId, Resources, Spec,
    checks::{
        self,
        transport::{JSON, KAFKA},
    },
    context::Context,
    names,
    resources::streams_read,
};

/// An element whose description has been checked.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub name: &'a str,
    pub spec: &'a ElementSpec,
    /// As it is on its other runtimes.
    pub variants: &'a [ElementSpec],
}

pub struct Resolver<'a> {
    pub resources: &'a Resources,
    pub options: &'a Options,
    pub dependencies: Dependencies,
    is_sound: HashMap<&'a ResourceId, bool>,
    /// For the exporters that were looked at, whether they read what the planned pipeline exports.
    leads_back: HashMap<&'a ResourceId, bool>,
}

impl<'a> Resolver<'a> {
    pub fn new(resources: &'a Resources, options: &'a Options) -> Self {
        Self {
            resources,
            options,
            dependencies: Dependencies::default(),
            is_sound: HashMap::new(),
            leads_back: HashMap::new(),
        }
    }

    /// One that has looked at nothing yet.
    pub fn fresh(&self) -> Self {
        Self::new(self.resources, self.options)
    }

    pub fn element(&mut self, name: &str, path: &Path, cx: &mut Context<'_>) -> Option<Element<'a>> {
        let namespace = &cx.resource.namespace;
        let kinds = [Kind::PipelineElement, Kind::ClusterPipelineElement];
        self.dependencies.resources.extend(kinds.map(|kind| ResourceId::new(kind, namespace, name)));
        let Some(resource) = self.resources.element(namespace, name) else {
            let help = cx.suggest(name, self.resources.elements(namespace).map(|it| &it.id.name), "the catalog has");
            cx.error(Code::UnknownElement, path, format!("there is no element `{name}`")).with_help(help);
            return None;
        };
        self.sound(resource, cx)?;
        Some(Element { name: &resource.id.name, spec: resource.element()?, variants: &resource.variants })
    }

    pub fn stream(&mut self, reference: &str, path: &Path, cx: &mut Context<'_>) -> Option<(Reading<'a>, Offer)> {
        let own = &cx.resource.namespace;
        let id = ResourceId::of_stream(own, reference);
        self.dependencies.resources.insert(id.clone());
        let resources = self.resources;
        // An export cannot take the name of a declared stream, and is told so.
        let is_declared = resources.get(&id).and_then(Resource::stream).is_some_and(|spec| spec.export.is_none());
        if !is_declared && resources.exporters(&id).any(|exporter| self.derives_from(exporter, cx.resource)) {
            cx.error(Code::Cycle, path, format!("stream `{reference}` is made from what this pipeline exports"));
            return None;
        }
        let is_foreign = id.namespace != *own;
        // Whether another namespace has a stream, and what is wrong with it, is only for its readers to know.
        let admits = |stream: &&Resource| match stream.stream() {
            Some(spec) => !is_foreign || spec.readers.contains(own),
            None => !is_foreign || stream.diagnostics.is_empty(),
        };
        let Some(resource) = self.resources.get(&id).filter(admits) else {
            self.report_unknown(&id, reference, path, cx);
            return None;
        };
        self.sound(resource, cx)?;

        let spec = resource.stream()?;
        let mut reading = Reading { is_foreign, ..self.reading(&id, reference, spec) };
        let mut event_type = spec.event_type.clone();
        if is_foreign {
            let knowledge = self.resources.knowledge(&id.namespace);
            each_field(&mut reading.fields, &mut |field| expand(&mut field.means, knowledge));
            expand(&mut event_type, knowledge);
        }
        let mut offer = Offer { event_type, ..Offer::of_stream(reference, spec, reading.fields.clone()) };
        if reading.ingest_topic.is_some() || self.has_connector(&id.namespace, spec) {
            offer.repeats = Some(format!("stream `{reference}` comes from outside the installation's Kafka").into());
        }
        Some((reading, offer))
    }

    /// Whether a stream's adapter brings its events from a server.
    fn has_connector(&mut self, namespace: &str, spec: &EventStreamSpec) -> bool {
        let Some(Adapter { element, .. }) = &spec.adapter else { return false };
        let kinds = [Kind::PipelineElement, Kind::ClusterPipelineElement];
        self.dependencies.resources.extend(kinds.map(|kind| ResourceId::new(kind, namespace, element)));
        let element = self.resources.element(namespace, element).and_then(Resource::element);
        element.is_some_and(|element| element.image == CONNECTORS_IMAGE)
    }

    pub fn reading(&mut self, id: &ResourceId, reference: &str, spec: &'a EventStreamSpec) -> Reading<'a> {
        let grounding = spec.grounding.as_ref();
        let adapted = || spec.adapter.as_ref()?.format.as_deref();
        let transport = Transport {
            protocol: grounding.and_then(|it| it.protocol.as_deref()).unwrap_or(KAFKA).to_owned(),
            format: grounding.and_then(|it| it.format.as_deref()).or_else(adapted).unwrap_or(JSON).to_owned(),
            topic: grounding.map_or_else(|| names::ingest_topic(&id.namespace, &id.name), |it| it.topic.clone()),
            registry: grounding.and_then(|it| it.registry.clone()).map(Box::new),
            ..Transport::default()
        };
        let broker = grounding.and_then(|it| it.broker.as_deref());
        let partitions = match &spec.export {
            Some(export) => export.partitions,
            None if grounding.is_some() && transport.protocol == KAFKA && broker.is_none() => {
                self.dependencies.topics.insert(transport.topic.clone());
                self.options.partitions.get(&transport.topic).map_or(1, |count| (*count).max(1))
            }
            None => 1,
        };
        let is_outside = transport.protocol != KAFKA || broker.is_some();
        let ingest_topic = is_outside.then(|| names::ingest_topic(&id.namespace, &id.name));
        let (reference, fields) = (reference.to_owned(), spec.fields.clone());
        Reading {
            reference,
            spec,
            fields,
            transport,
            broker,
            ingest_topic,
            is_foreign: false,
            is_read_from_start: false,
            partitions,
        }
    }

    fn report_unknown(&self, id: &ResourceId, reference: &str, path: &Path, cx: &mut Context<'_>) {
        let own = &cx.resource.namespace;
        let help = if id.namespace != *own {
            Some(format!("a stream of another namespace must list `{own}` under `readers`"))
        } else if let Some(exporter) = self.resources.exporters(id).next() {
            Some(format!("it will be there once {exporter}, which exports it, is planned"))
        } else {
            cx.suggest(&id.name, self.resources.of_kind(Kind::EventStream, own).map(|it| &it.id.name), "there are")
        };
        let whom = if id.namespace == *own { "" } else { " that this namespace may read" };
        cx.error(Code::UnknownStream, path, format!("there is no stream `{reference}`{whom}")).with_help(help);
    }

    /// Whether `exporter` is `pipeline`, or reads what that exports, by any number of other pipelines.
    fn derives_from(&mut self, exporter: &'a ResourceId, pipeline: &ResourceId) -> bool {
        let resources = self.resources;
        *self.leads_back.entry(exporter).or_insert_with(|| {
            let mut seen = BTreeSet::from([exporter]);
            let mut open = vec![exporter];
            while let Some(next) = open.pop() {
                for stream in resources.get(next).into_iter().flat_map(streams_read) {
                    open.extend(resources.exporters(&stream).filter(|upstream| seen.insert(*upstream)));
                }
            }
            seen.contains(pipeline)
        })
    }

    /// Checks that the name of an export is free for the pipeline in `cx`.
    pub fn claim(&mut self, stream: ResourceId, path: &Path, cx: &mut Context<'_>) {
        let holder = self.resources.get(&stream).and_then(Resource::stream).and_then(|spec| match &spec.export {
            Some(export) if export.pipeline == cx.resource.name => None,
            Some(export) => Some(format!("Pipeline `{}` already exports", export.pipeline)),
            None => Some("there already is".to_owned()),
        });
        if let Some(holder) = holder {
            cx.error(Code::DuplicateName, path, format!("{holder} a stream named `{}`", stream.name))
                .advise("export it under another name");
        }
        self.dependencies.resources.insert(stream);
    }

    /// A Broker of the namespace in `cx` that has no errors.
    pub fn any_broker(&mut self, name: &str, path: &Path, cx: &mut Context<'_>) -> Option<&'a BrokerSpec> {
        let namespace = &cx.resource.namespace;
        let id = ResourceId::new(Kind::Broker, namespace, name);
        let found = self.resources.get(&id);
        self.dependencies.resources.insert(id);
        let Some(resource) = found else {
            let help =
                cx.suggest(name, self.resources.of_kind(Kind::Broker, namespace).map(|it| &it.id.name), "there are");
            cx.error(Code::UnknownBroker, path, format!("there is no Broker `{name}`")).with_help(help);
            return None;
        };
        self.sound(resource, cx)?;
        resource.broker()
    }

    /// Checks that a Broker of the namespace in `cx` exists, and speaks this protocol.
    pub fn broker(&mut self, name: &str, protocol: &str, path: &Path, cx: &mut Context<'_>) -> Option<()> {
        let spoken = &self.any_broker(name, path, cx)?.protocol;
        if spoken != protocol {
            cx.error(
                Code::GroundingMismatch,
                path,
                format!("it needs `{protocol}`, but Broker `{name}` speaks `{spoken}`"),
            );
            return None;
        }
        Some(())
    }

    /// All that a stream's readers rely on.
    pub fn check_stream(&mut self, spec: &EventStreamSpec, cx: &mut Context<'_>) -> Option<()> {
        checks::stream(spec, cx);
        let on_kafka = spec.grounding.as_ref().filter(|it| it.protocol.as_deref().is_none_or(|it| it == KAFKA));
        if let Some(grounding) = on_kafka.filter(|_| spec.export.is_none()) {
            checks::transport::granted(
                &grounding.topic,
                self.options,
                &Path::spec().join("grounding").join("topic"),
                cx,
            );
        }
        if let Some(grounding) = &spec.grounding
            && let Some(broker) = &grounding.broker
        {
            let path = Path::spec().join("grounding").join("broker");
            self.broker(broker, grounding.protocol.as_deref().unwrap_or(KAFKA), &path, cx)?;
        }
        (cx.errors == 0).then_some(())
    }

    /// `None` if the resource has errors, which `cx` then inherits.
    fn sound(&mut self, resource: &'a Resource, cx: &mut Context<'_>) -> Option<()> {
        if let Some(is_sound) = self.is_sound.get(&resource.id) {
            return is_sound.then_some(());
        }
        let is_shared = resource.id.kind == Kind::ClusterPipelineElement;
        let knowledge = if is_shared { cx.knowledge } else { self.resources.knowledge(&resource.id.namespace) };
        let mut own = Context::new(&resource.id, knowledge);
        let mut is_sound = true;
        match &resource.spec {
            Some(Spec::Stream(spec)) => is_sound = self.check_stream(spec, &mut own).is_some(),
            Some(Spec::Element(spec)) => checks::element(spec, &mut own),
            Some(Spec::Broker(spec)) => checks::broker(spec, &mut own),
            _ => (is_sound, own.diagnostics) = (false, resource.diagnostics.clone()),
        }
        is_sound &= own.errors == 0;
        let namespace = if is_shared { &cx.resource.namespace } else { &resource.id.namespace };
        self.dependencies.knowledge.extend(own.has_read_terms.then(|| namespace.clone()));
        cx.inherit(own.diagnostics);
        self.is_sound.insert(&resource.id, is_sound);
        is_sound.then_some(())
    }
}
