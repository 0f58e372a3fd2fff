//! The graph that the first passes build and the later ones lay out. Each node comes after those that it reads.

use std::collections::HashMap;

use penstock_model::{
    expression::Expression,
    formats::is_readable,
    invocation::{FedStream, Origin, Transport, flow},
    resources::{Contract, ElementSpec, EventStreamSpec, ParameterType, Role, With},
    schema::Field,
};

use super::{offer::Offer, runtimes::Venue};
use crate::{
    CONNECTORS_IMAGE, Standbys,
    checks::transport::{KAFKA, is_spoken},
    is_built_in, is_shipped,
};

/// The port that a step's name stands for.
pub const OUT: &str = "out";

pub struct Node<'a> {
    pub name: String,
    pub inserted: bool,
    pub replicas: u32,
    pub work: Work<'a>,
    pub inputs: Vec<Edge>,
    /// A sink has one only if it publishes, and no step can read that.
    pub ports: Vec<Port>,
}

pub enum Work<'a> {
    Stream(Reading<'a>),
    Element(Running<'a>),
}

#[derive(Clone)]
pub struct Reading<'a> {
    /// As the step names it.
    pub reference: String,
    pub spec: &'a EventStreamSpec,
    /// As declared, with all that says how they are read.
    pub fields: Vec<Field>,
    /// Where its producer puts it, without the way to its Broker.
    pub transport: Transport,
    /// The one that it names.
    pub broker: Option<&'a str>,
    /// Where it lands, if it is not on the installation's Kafka.
    pub ingest_topic: Option<String>,
    /// It is of another namespace, whose Brokers and Secrets are not the reader's.
    pub is_foreign: bool,
    /// Whatever `startFrom` says, since what it said long ago may still hold.
    pub is_read_from_start: bool,
    pub partitions: u32,
}

pub struct Running<'a> {
    pub element: &'a str,
    pub spec: &'a ElementSpec,
    pub with: With,
    pub state_limit: u64,
    pub venue: Venue,
    pub publishes: Option<Publication>,
    pub feeds: Option<FedStream>,
    /// The fields of the stream that it feeds, as they are declared.
    pub declared: &'a [Field],
}

/// Where a sink's events, or an adapter's, end up.
pub struct Publication {
    pub transport: Transport,
    pub broker: Option<String>,
    pub key: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PortId {
    pub node: usize,
    pub port: usize,
}

pub struct Port {
    pub name: String,
    pub offer: Offer,
    /// Empty for a stream.
    pub origins: Vec<Origin>,
}

/// One input of a step.
pub struct Edge {
    pub name: String,
    pub from: PortId,
    pub link: Link,
    pub condition: Option<Expression>,
    /// The fields that the step reads, as opposed to those that it only passes on.
    pub uses: Vec<String>,
    pub group_by: Vec<String>,
    pub member: Vec<String>,
}

/// How events get from one step to the next.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Link {
    /// In memory, or in Penstock's own format.
    Native,
    /// On a topic, in what both ends speak.
    Topic { protocol: String, format: String },
}

impl Link {
    /// Its protocol, if that takes a Broker.
    pub fn outside_kafka(&self) -> Option<&str> {
        match self {
            Self::Topic { protocol, .. } if protocol != KAFKA => Some(protocol),
            _ => None,
        }
    }
}

/// A port whose events become a stream.
pub struct Exported<'a> {
    pub name: &'a str,
    pub readers: &'a [String],
    pub from: PortId,
    pub link: Link,
}

#[derive(Default)]
pub struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    pub exports: Vec<Exported<'a>>,
    pub standbys: Vec<Standbys>,
    /// For a port of a user's step, the port of an inserted one that emits in its name.
    relays: HashMap<PortId, PortId>,
    /// What messages call the ports of the steps that are inserted for contexts.
    pub written_names: HashMap<PortId, String>,
}

impl<'a> Graph<'a> {
    pub fn port(&self, id: PortId) -> &Port {
        &self.nodes[id.node].ports[id.port]
    }

    pub fn offer(&self, id: PortId) -> &Offer {
        &self.port(id).offer
    }

    /// `STEP.PORT`.
    pub fn flow(&self, id: PortId) -> String {
        flow(&self.nodes[id.node].name, &self.port(id).name)
    }

    /// For each stream step with standbys, the step that emits in its name.
    pub fn emitters(&self) -> HashMap<&str, &str> {
        self.standbys
            .iter()
            .filter_map(|it| Some((it.step.as_str(), it.streams.first()?.failover.as_deref()?)))
            .collect()
    }

    pub fn relay(&mut self, own: PortId, emitter: PortId) {
        if emitter != own {
            self.relays.insert(own, emitter);
        }
    }

    /// The port that stands for this one wherever a user names it.
    pub fn relayed(&self, id: PortId) -> PortId {
        self.relays.get(&id).copied().unwrap_or(id)
    }

    /// The same by the names of flows.
    pub fn relayed_flows(&self) -> HashMap<String, String> {
        self.relays.iter().map(|(own, emitter)| (self.flow(*own), self.flow(*emitter))).collect()
    }

    pub fn push(&mut self, node: Node<'a>) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}

impl<'a> Node<'a> {
    pub fn reading(&self) -> Option<&Reading<'a>> {
        if let Work::Stream(reading) = &self.work { Some(reading) } else { None }
    }

    pub fn running(&self) -> Option<&Running<'a>> {
        if let Work::Element(running) = &self.work { Some(running) } else { None }
    }

    pub fn is_sink(&self) -> bool {
        self.running().is_some_and(|running| running.spec.role == Role::Sink)
    }

    /// Whether its events are in Penstock's own format, and no image of Penstock has looked at them yet.
    pub fn is_unverified(&self) -> bool {
        match &self.work {
            Work::Stream(reading) => reading.spec.export.as_ref().is_some_and(|export| export.verify),
            Work::Element(running) => !running.is_standard() && !stands_alone(running.spec),
        }
    }

    /// Whether all its inputs have the same fields, so that its origins name the first for any of them.
    pub fn is_merging(&self) -> bool {
        self.running().is_some_and(|it| it.spec.inputs.iter().any(|it| it.many && !it.separate))
    }

    pub fn is_stateful(&self) -> bool {
        self.running().is_some_and(|running| keeps_state(running.spec))
    }
}

impl Reading<'_> {
    /// Its place on the installation's Kafka.
    pub fn landed(&self) -> Transport {
        let topic = self.ingest_topic.as_ref().unwrap_or(&self.transport.topic).clone();
        Transport { protocol: KAFKA.to_owned(), topic, ..self.transport.clone() }
    }

    /// Whether each message goes to only one of those who subscribe.
    pub fn is_queue(&self) -> bool {
        let Transport { protocol, topic, .. } = &self.transport;
        protocol == "jms" && !topic.starts_with("topic://") || protocol == "mqtt" && topic.starts_with("$share/")
    }

    /// Whether Penstock's own images can read it.
    pub fn is_readable(&self) -> bool {
        is_spoken(&self.transport.protocol) && is_readable(&self.transport.format)
    }

    /// Whether it takes more than its format to make events of its records, which only those images know.
    pub fn is_packed(&self) -> bool {
        self.transport.registry.is_some() || self.spec.is_unpacked()
    }
}

impl Publication {
    pub fn is_on_own_kafka(&self) -> bool {
        self.transport.protocol == KAFKA && self.broker.is_none()
    }
}

impl<'a> Running<'a> {
    /// One of Penstock's elements, on any of its runtimes. It reads only the fields that its description requires.
    pub fn is_standard(&self) -> bool {
        is_built_in(&self.spec.image) || self.venue.runtime.is_some() && is_shipped(&self.spec.image)
    }

    /// A built-in sink publishes to a Broker from the image that has the clients.
    pub fn image(&self) -> &'a str {
        if self.grounding().is_some() { CONNECTORS_IMAGE } else { &self.spec.image }
    }

    /// Where the runtime publishes in the element's stead.
    pub fn grounding(&self) -> Option<&Publication> {
        self.publishes.as_ref().filter(|it| is_built_in(&self.spec.image) && !it.is_on_own_kafka())
    }

    /// It brings messages in, for the runtime to land.
    pub fn is_ingest(&self) -> bool {
        self.spec.role == Role::Source && self.spec.image == CONNECTORS_IMAGE
    }

    /// Whether its own pod connects to a Broker of this protocol. Nothing in a description tells that an image would
    /// reach another Kafka than the installation's.
    pub fn connects_by(&self, protocol: &str) -> bool {
        !is_built_in(&self.spec.image)
            && protocol != KAFKA
            && self.spec.groundings.protocols.iter().any(|named| named == protocol)
    }

    /// Likewise to write. A plain element has no other way to be rid of its events.
    pub fn writes_by(&self, protocol: &str) -> bool {
        self.connects_by(protocol) || stands_alone(self.spec) && !is_built_in(&self.spec.image) && protocol != KAFKA
    }

    pub fn is_plain(&self) -> bool {
        self.spec.contract == Contract::Plain
    }

    /// The images that come with the operator always have the latest.
    pub fn has_first_contract(&self) -> bool {
        !is_built_in(&self.spec.image) && self.spec.contract_version.unwrap_or(1) < 2
    }
}

/// It runs in a pod of its own, and its topics hold bare events.
pub fn stands_alone(spec: &ElementSpec) -> bool {
    spec.contract == Contract::Plain || spec.role == Role::Source
}

/// Bringing several inputs into one order takes state, whatever the description says.
pub fn keeps_state(spec: &ElementSpec) -> bool {
    spec.state.is_some() || spec.inputs.len() > 1 || spec.inputs.iter().any(|input| input.many)
}

/// The requirement or parameter whose fields pick an event's group.
pub fn grouped_by(spec: &ElementSpec) -> Option<&str> {
    let key = || spec.parameters.iter().find(|it| it.r#type == Some(ParameterType::Key) && keeps_state(spec));
    spec.state.as_ref().map_or_else(|| key().map(|key| key.name.as_str()), |state| state.group_by.as_deref())
}
