//! Finds the Broker for each protocol that is spoken outside the installation's Kafka.

use std::collections::{BTreeMap, BTreeSet};

use penstock_model::{
    invocation::Transport,
    resources::{BrokerSpec, Kind},
};

use super::resolve::Resolver;
use crate::{Code, Path, Resource, ResourceId, Resources, checks, context::Context, wording::list};

/// Those of one namespace. One that is missing is no error, since it may be in another file, or come later.
pub struct Brokers<'a> {
    resources: &'a Resources,
    namespace: &'a str,
    /// What the pipeline names, by protocol.
    preferred: BTreeMap<&'a str, &'a str>,
    /// One was looked for by its protocol.
    pub was_searched: bool,
    /// What is said of the protocols that have none.
    pub missing: BTreeSet<String>,
    /// And of those whose Broker cannot be told, or used.
    pub unclear: BTreeSet<String>,
}

impl<'a> Brokers<'a> {
    pub fn new(resources: &'a Resources, namespace: &'a str, preferred: BTreeMap<&'a str, &'a str>) -> Self {
        Self {
            resources,
            namespace,
            preferred,
            was_searched: false,
            missing: BTreeSet::new(),
            unclear: BTreeSet::new(),
        }
    }

    /// For a topic of the pipeline's choosing.
    pub fn for_step(&mut self, transport: &Transport, named: Option<&str>) -> Transport {
        let named = named.or_else(|| self.preferred.get(transport.protocol.as_str()).copied());
        self.reach(transport, named, "the pipeline's `brokers`")
    }

    /// For the topic of a stream of this namespace.
    pub fn for_stream(&mut self, transport: &Transport, named: Option<&str>) -> Transport {
        self.reach(transport, named, "the stream's `grounding.broker`")
    }

    /// Adds the way to the Broker, if there is one. `key` is where the user can name it.
    fn reach(&mut self, transport: &Transport, named: Option<&str>, key: &str) -> Transport {
        let spec = match named {
            Some(name) => {
                self.resources.get(&ResourceId::new(Kind::Broker, self.namespace, name)).and_then(Resource::broker)
            }
            None => self.only(&transport.protocol, key),
        };
        // An edit of what is only for people must restart no pod.
        let broker = spec.map(|spec| Box::new(BrokerSpec { description: None, ..spec.clone() }));
        Transport { broker, ..transport.clone() }
    }

    fn only(&mut self, protocol: &str, key: &str) -> Option<&'a BrokerSpec> {
        self.was_searched = true;
        let all = self.resources.of_kind(Kind::Broker, self.namespace).filter_map(|it| Some((&it.id, it.broker()?)));
        let speakers: Vec<_> = all.filter(|(_, spec)| spec.protocol == protocol).collect();
        let problem = match speakers[..] {
            [] => {
                self.missing.insert(format!("no Broker of this namespace speaks `{protocol}`; create one"));
                return None;
            }
            [(id, spec)] => {
                let mut cx = Context::new(id, self.resources.knowledge(self.namespace));
                checks::broker(spec, &mut cx);
                if cx.errors == 0 {
                    return Some(spec);
                }
                format!("{id}, the only one that speaks `{protocol}`, has errors")
            }
            _ => {
                let names = list(speakers.iter().map(|(id, _)| &id.name), "and");
                format!("the Brokers {names} speak `{protocol}`; name one in {key}")
            }
        };
        self.unclear.insert(problem);
        None
    }
}

/// Checks a pipeline's `brokers`, and gives them by protocol.
pub fn preferred<'a>(
    names: &'a [String],
    resolver: &mut Resolver<'a>,
    cx: &mut Context<'_>,
) -> BTreeMap<&'a str, &'a str> {
    let mut found = BTreeMap::new();
    for (index, name) in names.iter().enumerate() {
        let path = Path::spec().join("brokers").join(index);
        let Some(BrokerSpec { protocol, .. }) = resolver.any_broker(name, &path, cx) else { continue };
        if protocol == checks::transport::KAFKA {
            cx.error(
                Code::GroundingMismatch,
                &path,
                format!("Broker `{name}` is a Kafka, and its own topics stay here"),
            )
            .advise("name it in the `broker` of a `kafka-publisher`");
        } else if let Some(other) = found.insert(protocol.as_str(), name.as_str()) {
            cx.invalid(&path, format!("the Brokers `{other}` and `{name}` both speak `{protocol}`")).advise("keep one");
        }
    }
    found
}
