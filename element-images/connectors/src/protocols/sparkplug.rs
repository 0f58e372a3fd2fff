//! What only a listener to the whole of a Sparkplug B session can know.
//!
//! A birth gives each metric a name, a type and perhaps an alias, and data may then leave out all but the alias. They
//! are put back before a message lands, so that a pipeline can start anywhere in the topic.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    time::{Duration, Instant},
};

use penstock_runtime::{
    Reason,
    connect::{Inbox, Memory, Message, Unavailable},
    formats::message::sparkplug::wire::{Kind, Metric, NAMESPACE, Payload, Topic, datatype},
};
use prost::Message as _;
use serde::{Deserialize, Serialize};

/// Starts each key in the memory. `GROUP/NODE` and `GROUP/NODE/DEVICE` follow it.
const PREFIX: &str = "sparkplug1/";
/// The key of a count of the bytes in all the others.
const SIZE: &str = "sparkplug1";
const MOST_REMEMBERED: usize = 16 << 20;
const MOST_DEVICES: usize = 2000;
const MOST_NODES_ASKED: usize = 50_000;
const LARGEST_MESSAGE: usize = 1 << 20;
/// A node with many metrics takes a while to be born again.
const ASK_EVERY: Duration = Duration::from_secs(10);

/// To be made anew for each connection, since births may have been missed in between.
#[derive(Default)]
pub struct Host {
    births: HashMap<String, Known>,
    /// The nodes and devices whose remembered birth came in this connection, and so is surely their last.
    confirmed: HashSet<String>,
    /// When each node was last asked to be born again, and whether it has answered.
    asked: HashMap<String, (Instant, bool)>,
    /// The nodes that had to be asked again.
    deaf: BTreeSet<String>,
}

/// A command that has an edge node send its births again.
pub struct Rebirth {
    pub topic: String,
    pub payload: Vec<u8>,
}

/// What is remembered of a node or a device.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Birth {
    /// Each metric's name, alias and type.
    metrics: Vec<(String, Option<u64>, Option<u32>)>,
    /// The number by which a node's death names the connection that it ends.
    session: Option<u64>,
    devices: BTreeSet<String>,
}

#[derive(Default)]
struct Known {
    names: HashMap<u64, String>,
    types: HashMap<String, Option<u32>>,
}

impl Host {
    /// Puts a message in the inbox. What cannot be read lands as it is, for each pipeline to make a dead letter of.
    pub fn land(&mut self, message: Message<'_>, inbox: &mut Inbox) -> Option<Rebirth> {
        let topic = message.key.and_then(Topic::parse);
        let Some((topic, payload)) = topic.and_then(|topic| Some((topic, Payload::decode(message.payload).ok()?)))
        else {
            inbox.push(message);
            return None;
        };
        let node = format!("{PREFIX}{}/{}", topic.group, topic.node);
        let owner = topic.device.map_or_else(|| node.clone(), |device| format!("{node}/{device}"));
        if topic.kind == Kind::Birth || topic.kind == Kind::Death && topic.device.is_none() {
            self.asked.entry(node.clone()).and_modify(|(_, has_answered)| *has_answered = true);
            self.deaf.remove(&node);
        }
        let mut rebirth = None;
        match topic.kind {
            Kind::Birth => self.birth(topic, (node, owner), &payload, message, inbox),
            Kind::Death => self.death(topic, (node, owner), &payload, message, inbox),
            Kind::Data if self.data(owner, payload, message, inbox) => {}
            Kind::Data => rebirth = self.ask(topic, node),
        }
        inbox.flaw = self.deaf.first().map(|node| {
            Unavailable::new(format!(
                "the edge node `{}` does not answer requests for its births, so its metrics go by those from before \
                 an outage, or cannot be read; let the Broker's user publish to its NCMD topic, or restart the node",
                node.trim_start_matches(PREFIX)
            ))
        });
        rebirth
    }

    fn birth(
        &mut self,
        topic: Topic<'_>,
        (node, owner): (String, String),
        payload: &Payload,
        message: Message<'_>,
        inbox: &mut Inbox,
    ) {
        let memory = &mut inbox.memory;
        let metrics = metrics(payload).filter_map(|metric| Some((metric.name?, metric.alias, metric.datatype)));
        let birth = Birth { metrics: metrics.collect(), session: session(payload), devices: BTreeSet::new() };
        // A node's birth voids all that was known of its devices.
        self.forget(&owner, memory);
        let is_listed = topic.device.is_none_or(|device| {
            let mut parent = recall(&node, memory);
            !parent.devices.insert(device.to_owned())
                || parent.devices.len() <= MOST_DEVICES && store(&node, Some(&parent), memory)
        });
        let is_kept = is_listed && store(&owner, Some(&birth), memory);
        if is_kept {
            self.confirmed.insert(owner);
        } else {
            let why = format!(
                "this birth is not remembered: a stream keeps {} MiB of them, and {MOST_DEVICES} devices of a node; \
                 share the nodes out among several streams",
                MOST_REMEMBERED >> 20
            );
            inbox.set_aside(Reason::Refused, why, message.payload);
        }
        inbox.push(message);
    }

    fn death(
        &mut self,
        topic: Topic<'_>,
        (node, owner): (String, String),
        payload: &Payload,
        message: Message<'_>,
        inbox: &mut Inbox,
    ) {
        let mut parent = recall(&node, &inbox.memory);
        if let Some(device) = topic.device {
            if parent.devices.remove(device) {
                store(&node, Some(&parent), &mut inbox.memory);
            }
        } else if self.confirmed.contains(&node)
            && parent.session.zip(session(payload)).is_some_and(|(living, dead)| living != dead)
        {
            // The broker has only now noticed the end of a former connection.
            return;
        } else {
            for device in &parent.devices {
                let key = format!("{NAMESPACE}/{}/DDEATH/{}/{device}", topic.group, topic.node);
                inbox.push(Message { key: Some(key.as_bytes()), headers: message.headers, payload: &[] });
            }
        }
        self.forget(&owner, &mut inbox.memory);
        inbox.push(message);
    }

    /// Returns whether every metric now has a name and a type that can be relied on.
    fn data(&mut self, owner: String, mut payload: Payload, message: Message<'_>, inbox: &mut Inbox) -> bool {
        let (nothing, is_confirmed) = (Known::default(), self.confirmed.contains(&owner));
        let known = match inbox.memory.get(&owner) {
            Some(_) => &*self.births.entry(owner).or_insert_with_key(|owner| recall(owner, &inbox.memory).into()),
            None => &nothing,
        };
        let (mut is_sure, mut size) = (true, message.payload.len());
        for encoded in &mut payload.metrics {
            let Ok(metric) = Metric::decode(encoded.as_slice()) else { continue };
            let stated = metric.name.as_ref().filter(|name| !name.is_empty());
            let name = stated.or_else(|| known.names.get(&metric.alias?));
            let datatype = metric.datatype.filter(|it| *it != 0).or_else(|| *known.types.get(name?)?);
            let needs_no_birth = stated.is_some() && datatype == metric.datatype;
            is_sure &= name.is_some() && datatype.is_some() && (is_confirmed || needs_no_birth);
            // Of a field that an encoded message has twice, the last counts.
            let missing = Metric { name: name.filter(|_| stated.is_none()).cloned(), datatype, ..Metric::default() };
            size += missing.encoded_len();
            if size > LARGEST_MESSAGE {
                let why = "with the names of its metrics it is too large; send smaller messages";
                inbox.set_aside(Reason::Refused, why, message.payload);
                return true;
            }
            encoded.extend(missing.encode_to_vec());
        }
        inbox.push(Message { payload: &payload.encode_to_vec(), ..message });
        is_sure
    }

    fn ask(&mut self, topic: Topic<'_>, node: String) -> Option<Rebirth> {
        match self.asked.get(&node) {
            Some((at, _)) if at.elapsed() < ASK_EVERY => return None,
            Some((_, false)) => self.deaf.extend([node.clone()]),
            _ if self.asked.len() >= MOST_NODES_ASKED => (self.asked, self.deaf) = Default::default(),
            _ => {}
        }
        self.asked.insert(node, (Instant::now(), false));
        let timestamp = jiff::Timestamp::now().as_millisecond().try_into().ok();
        let (name, datatype) = (Some("Node Control/Rebirth".to_owned()), Some(datatype::BOOLEAN));
        let metric = Metric { name, timestamp, datatype, boolean_value: Some(true), ..Metric::default() };
        let payload = Payload { timestamp, metrics: vec![metric.encode_to_vec()], ..Payload::default() };
        let topic = format!("{NAMESPACE}/{}/NCMD/{}", topic.group, topic.node);
        Some(Rebirth { topic, payload: payload.encode_to_vec() })
    }

    /// Forgets a device, or a node with its devices.
    fn forget(&mut self, owner: &str, memory: &mut Memory) {
        let devices = recall(owner, memory).devices.into_iter().map(|device| format!("{owner}/{device}"));
        for key in devices.chain([owner.to_owned()]) {
            self.births.remove(&key);
            self.confirmed.remove(&key);
            store(&key, None, memory);
        }
    }
}

impl From<Birth> for Known {
    fn from(birth: Birth) -> Self {
        let names = birth.metrics.iter().filter_map(|(name, alias, _)| Some(((*alias)?, name.clone()))).collect();
        Self { names, types: birth.metrics.into_iter().map(|(name, _, datatype)| (name, datatype)).collect() }
    }
}

fn metrics(payload: &Payload) -> impl Iterator<Item = Metric> {
    payload.metrics.iter().filter_map(|encoded| Metric::decode(encoded.as_slice()).ok())
}

fn session(payload: &Payload) -> Option<u64> {
    metrics(payload).find(|metric| metric.name.as_deref() == Some("bdSeq"))?.bits()
}

fn recall(key: &str, memory: &Memory) -> Birth {
    memory.get(key).and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}

/// Returns whether there was room.
fn store(key: &str, birth: Option<&Birth>, memory: &mut Memory) -> bool {
    let json = birth.and_then(|birth| serde_json::to_string(birth).ok());
    let size = |json: Option<&str>| json.map_or(0, |json| key.len() + json.len());
    let total: usize = memory.get(SIZE).and_then(|text| text.parse().ok()).unwrap_or(0);
    let total = total.saturating_sub(size(memory.get(key))) + size(json.as_deref());
    match json {
        Some(_) if total > MOST_REMEMBERED => return false,
        Some(json) => memory.set(key, &json),
        None => memory.remove(key),
    }
    memory.set(SIZE, &total.to_string());
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn metric(name: Option<&str>, alias: u64, value: u32) -> Metric {
        let (name, datatype) = (name.map(str::to_owned), name.map(|_| datatype::INT16));
        Metric { name, alias: Some(alias), datatype, int_value: Some(value), ..Metric::default() }
    }

    /// Whether a rebirth was asked for, and what landed: each topic with the name and type of its first metric.
    fn land(host: &mut Host, inbox: &mut Inbox, topic: &str, metric: Metric) -> (bool, Vec<String>) {
        let payload = Payload { metrics: vec![metric.encode_to_vec()], ..Payload::default() }.encode_to_vec();
        let key = format!("spBv1.0/g/{topic}");
        inbox.clear();
        let asked = host.land(Message { key: Some(key.as_bytes()), headers: &[], payload: &payload }, inbox);
        let landed = inbox.messages().map(|message| {
            let first = metrics(&Payload::decode(message.payload).unwrap()).next().unwrap_or_default();
            format!("{} {} {}", str::from_utf8(&message.key.unwrap()[10..]).unwrap(), first.name(), first.datatype())
        });
        (asked.is_some_and(|rebirth| rebirth.topic == "spBv1.0/g/NCMD/n"), landed.collect())
    }

    #[test]
    fn aliases_hold_from_a_birth_until_the_nodes_next_birth_or_death() {
        let (host, inbox) = (&mut Host::default(), &mut Inbox::default());
        let data = |host: &mut Host, inbox: &mut Inbox| land(host, inbox, "DDATA/n/d", metric(None, 7, 1));
        let (unknown, resolved) = (vec!["DDATA/n/d  0".to_owned()], vec!["DDATA/n/d rpm 2".to_owned()]);
        assert_eq!([data(host, inbox), data(host, inbox)], [(true, unknown.clone()), (false, unknown.clone())]);

        land(host, inbox, "NBIRTH/n", metric(Some("bdSeq"), 0, 4));
        land(host, inbox, "DBIRTH/n/d", metric(Some("rpm"), 7, 0));
        assert_eq!(data(host, inbox), (false, resolved.clone()));

        // After an outage they hold too, but the node is asked until it answers.
        let later = &mut Host::default();
        assert_eq!((data(later, inbox), inbox.flaw.is_some()), ((true, resolved.clone()), false));
        later.asked.values_mut().for_each(|(at, _)| *at -= ASK_EVERY);
        assert_eq!((data(later, inbox), inbox.flaw.is_some()), ((true, resolved.clone()), true));
        land(later, inbox, "DBIRTH/n/d", metric(Some("rpm"), 7, 0));
        later.asked.clear();
        assert_eq!((data(later, inbox), inbox.flaw.is_some()), ((false, resolved.clone()), false));

        assert_eq!(land(host, inbox, "NDEATH/n", metric(Some("bdSeq"), 0, 3)), (false, vec![]));
        assert_eq!(data(host, inbox).1, resolved);
        land(host, inbox, "NBIRTH/n", metric(Some("bdSeq"), 0, 5));
        assert_eq!(data(host, inbox).1, unknown);

        land(host, inbox, "DBIRTH/n/d", metric(Some("rpm"), 7, 0));
        assert_eq!(land(host, inbox, "NDEATH/n", metric(Some("bdSeq"), 0, 5)).1, ["DDEATH/n/d  0", "NDEATH/n bdSeq 2"]);
        assert_eq!((data(host, inbox).1, inbox.memory.get(SIZE), inbox.memory.size()), (unknown, Some("0"), 1));
    }
}
