//! Finds a protocol and a format that both ends of an edge speak.

use std::fmt;

use penstock_model::{invocation::NATIVE_FORMAT, resources::ElementSpec};

use super::node::{Link, Node, Work, stands_alone};
use crate::{
    checks::transport::{ANY, JSON, KAFKA},
    is_built_in,
    wording::list,
};

/// What one end of an edge speaks, each in order of preference.
pub struct Speech<'a> {
    protocols: Vec<&'a str>,
    formats: Vec<&'a str>,
    /// It can use Penstock's own format.
    native: bool,
    /// It is on this other Kafka, which only an element that speaks `any` protocol reaches.
    other_kafka: Option<&'a str>,
    /// It is in an image that comes with the operator.
    is_built_in: bool,
    is_stream: bool,
    /// For a stream: why anybody else's element cannot read it where it is.
    barrier: Option<Barrier>,
}

#[derive(Clone, Copy)]
enum Barrier {
    Packed,
    ForeignBroker,
    Queue,
}

impl<'a> Speech<'a> {
    /// What the stage that writes an export can read.
    pub fn of_export() -> Self {
        Self {
            protocols: vec![KAFKA],
            formats: vec![ANY],
            native: true,
            other_kafka: None,
            is_built_in: true,
            is_stream: false,
            barrier: None,
        }
    }

    pub fn of_element(spec: &'a ElementSpec) -> Self {
        let or = |names: &'a [String], default| match names {
            [] => vec![default],
            names => names.iter().map(String::as_str).collect(),
        };
        let (protocols, formats) = (or(&spec.groundings.protocols, KAFKA), or(&spec.groundings.formats, JSON));
        let (native, is_built_in) = (!stands_alone(spec), is_built_in(&spec.image));
        Self { protocols, formats, native, other_kafka: None, is_built_in, is_stream: false, barrier: None }
    }

    pub fn of_node(node: &'a Node<'_>) -> Self {
        match &node.work {
            Work::Element(running) => Self::of_element(running.spec),
            Work::Stream(reading) => Self {
                protocols: vec![&reading.transport.protocol],
                formats: vec![&reading.transport.format],
                native: reading.transport.format == NATIVE_FORMAT,
                other_kafka: reading.broker.filter(|_| reading.transport.protocol == KAFKA),
                is_built_in: false,
                is_stream: true,
                barrier: match () {
                    () if reading.is_packed() => Some(Barrier::Packed),
                    () if reading.is_foreign && reading.transport.protocol != KAFKA => Some(Barrier::ForeignBroker),
                    () if reading.is_queue() => Some(Barrier::Queue),
                    () => None,
                },
            },
        }
    }

    pub fn has_format(&self, format: &str) -> bool {
        speaks(&self.formats, format)
    }

    pub fn formats(&self) -> String {
        list(&self.formats, "or")
    }

    /// How this producer's events can reach a consumer, whose first choice wins.
    pub fn link_to(&self, consumer: &Self) -> Option<Link> {
        let is_barred = match self.barrier.filter(|_| !consumer.is_built_in) {
            Some(Barrier::Packed) => true,
            Some(Barrier::ForeignBroker | Barrier::Queue) => {
                self.protocols.iter().any(|protocol| consumer.protocols.contains(protocol))
            }
            None => false,
        };
        if is_barred || self.other_kafka.is_some() && !consumer.protocols.contains(&ANY) {
            return None;
        }
        // Even an export takes a reader that knows where a run starts, and how a stream is watched.
        if self.is_stream && consumer.formats == [NATIVE_FORMAT] {
            return None;
        }
        if self.native && consumer.native && speaks(&self.protocols, KAFKA) && speaks(&consumer.protocols, KAFKA) {
            return Some(Link::Native);
        }
        let protocol = common(&self.protocols, &consumer.protocols, KAFKA)?;
        let format = common(&self.formats, &consumer.formats, JSON).filter(|format| *format != NATIVE_FORMAT)?;
        Some(Link::Topic { protocol: protocol.to_owned(), format: format.to_owned() })
    }
}

fn speaks(names: &[&str], name: &str) -> bool {
    names.contains(&name) || names.contains(&ANY)
}

fn common<'a>(offered: &[&'a str], wanted: &[&'a str], default: &'a str) -> Option<&'a str> {
    wanted.iter().find_map(|wanted| match *wanted {
        ANY => offered.first().map(|first| if *first == ANY { default } else { *first }),
        wanted => speaks(offered, wanted).then_some(wanted),
    })
}

impl fmt::Display for Speech<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = |names: &[&str], what| if names.contains(&ANY) { format!("any {what}") } else { list(names, "or") };
        write!(f, "{} over {}", names(&self.formats, "format"), names(&self.protocols, "protocol"))?;
        self.other_kafka.iter().try_for_each(|broker| write!(f, " on Broker `{broker}`"))?;
        self.barrier.iter().try_for_each(|barrier| match barrier {
            Barrier::Packed => write!(f, ", in messages that only Penstock's own elements can read"),
            Barrier::ForeignBroker => write!(f, ", on a Broker of another namespace"),
            Barrier::Queue => write!(f, ", in a queue whose messages are all for its ingest pod"),
        })
    }
}
