//! The mapped nodes on one subscription: finding them, and reading their changes as values of their fields.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use opcua::types::{DataValue, EUInformation, NodeId, StatusCode};
use penstock_model::{schema::Field, units::Conversion};
use penstock_runtime::connect::Unavailable;
use penstock_sdk::Value;

use super::{
    nodes::{AT_ONCE, Namespaces},
    subscription::{Published, Subscription},
    timeline::Change,
    values,
};
use crate::adapting::flaw_of;

/// A node that is missing may come, as when a controller has loaded its program.
const SEARCH_EVERY: Duration = Duration::from_secs(5);
const LONGEST_SEARCH: Duration = Duration::from_secs(10);

pub struct Link {
    pub subscription: Subscription,
    nodes: Vec<Node>,
    /// When to look for the nodes that are not subscribed to, and with which to go on.
    search: (Instant, usize),
    search_failure: Option<Unavailable>,
    /// Its values can no longer be trusted to be the latest, or in the units that they had.
    pub is_outdated: bool,
}

struct Node {
    id: String,
    field: Field,
    /// Present once it is subscribed to.
    conversion: Option<Conversion>,
    was_heard: bool,
    problem: Option<String>,
}

impl Link {
    pub fn new<'a>(subscription: Subscription, mapped: impl Iterator<Item = (&'a String, &'a Field)>) -> Self {
        let node = |(id, field): (&String, &Field)| Node {
            id: id.clone(),
            field: field.clone(),
            conversion: None,
            was_heard: false,
            problem: None,
        };
        Self {
            subscription,
            nodes: mapped.map(node).collect(),
            search: (Instant::now(), 0),
            search_failure: None,
            is_outdated: false,
        }
    }

    /// Subscribes to the nodes that it lacks, if that is due. False if it needs another call to get through them.
    /// A failure does not end the subscription, whose queues may yet be fetched.
    pub fn complete(&mut self) -> bool {
        let (due, from) = self.search;
        if Instant::now() < due || self.subscription.is_broken() {
            return true;
        }
        let outcome = self.search_from(from);
        self.search_failure = outcome.as_ref().err().cloned();
        let next = outcome.ok().flatten();
        self.search = next.map_or((Instant::now() + SEARCH_EVERY, 0), |next| (due, next));
        next.is_none()
    }

    /// Gives the node at which it ran out of time.
    fn search_from(&mut self, from: usize) -> Result<Option<usize>, Unavailable> {
        let begun = Instant::now();
        let lacking: Vec<_> =
            (from..self.nodes.len()).filter(|&index| self.nodes[index].conversion.is_none()).collect();
        if !lacking.is_empty() {
            let namespaces = Namespaces::of(&self.subscription.connection)?;
            for some in lacking.chunks(AT_ONCE) {
                if begun.elapsed() > LONGEST_SEARCH {
                    return Ok(Some(some[0]));
                }
                self.subscribe(some, &namespaces)?;
            }
        }
        Ok(None)
    }

    fn subscribe(&mut self, indices: &[usize], namespaces: &Namespaces) -> Result<(), Unavailable> {
        let found = |&index: &usize| {
            let node = &mut self.nodes[index];
            let id = namespaces.node(&node.id);
            Some((index, node.noting(id)?))
        };
        let (indices, ids): (Vec<usize>, Vec<NodeId>) = indices.iter().filter_map(found).unzip();
        let units = self.subscription.connection.property::<EUInformation>(&ids, "EngineeringUnits")?;
        let (mut readable, mut items) = (Vec::new(), Vec::new());
        for ((index, id), unit) in indices.into_iter().zip(ids).zip(units) {
            let node = &mut self.nodes[index];
            let conversion = match unit {
                _ if values::measured(&node.field).unit.is_none() => Ok(Conversion::IDENTITY),
                Ok(unit) => unit.map_or(Ok(Conversion::IDENTITY), |unit| values::conversion(&unit, &node.field)),
                Err(status @ StatusCode::BadNodeIdUnknown) => Err(refusal(status)),
                Err(status) => Err(format!("has a unit that cannot be read: {status}")),
            };
            if let Some(conversion) = node.noting(conversion) {
                readable.push((index, conversion));
                items.push((index as u32 + 1, id));
            }
        }
        for ((index, conversion), status) in readable.into_iter().zip(self.subscription.monitor(items)?) {
            let node = &mut self.nodes[index];
            node.conversion = node.noting(if status.is_bad() { Err(refusal(status)) } else { Ok(conversion) });
        }
        Ok(())
    }

    /// The changes, and whether the server has dropped any.
    pub fn changes(&mut self, published: Published) -> (Vec<Change>, bool) {
        let (mut changes, mut has_lost) = (Vec::new(), published.has_gap);
        self.is_outdated |= published.has_gap;
        for (item, sent) in published.changes {
            let index = (item.client_handle as usize).wrapping_sub(1);
            let Some(node) = self.nodes.get_mut(index) else { continue };
            let (status, is_initial) = (item.value.status.unwrap_or(StatusCode::Good), !node.was_heard);
            if status.semantics_changed() && !is_initial {
                (node.conversion, self.is_outdated) = (None, true);
            }
            (node.was_heard, has_lost) = (true, has_lost || status.overflow());
            let times = [item.value.source_timestamp, item.value.server_timestamp, Some(sent)];
            let time = times.into_iter().flatten().find_map(values::time).unwrap_or_else(Timestamp::now);
            let value = node.value(&item.value, status);
            let value = node.noting(value).unwrap_or_default();
            changes.push(Change { node: index, time, value, is_initial });
        }
        (changes, has_lost)
    }

    pub fn flaw(&self, other: Option<&str>) -> Option<Unavailable> {
        let problems = self.nodes.iter().filter_map(|node| node.problem.as_deref());
        self.search_failure.clone().or_else(|| flaw_of(&self.subscription.connection.server, problems.chain(other)))
    }
}

impl Node {
    /// Even an uncertain value may be the last one of a sensor that has failed, so only a good one counts.
    fn value(&self, read: &DataValue, status: StatusCode) -> Result<Value, String> {
        use StatusCode as It;
        let is_lasting = |it: &It| it.sub_code() == status.sub_code();
        match (&read.value, self.conversion) {
            (Some(variant), Some(conversion)) if status.is_good() => values::value(variant, &self.field, conversion),
            _ if [It::BadNodeIdUnknown, It::BadNotReadable, It::BadUserAccessDenied].iter().any(is_lasting) => {
                Err(refusal(status))
            }
            _ => Ok(Value::Null),
        }
    }

    /// Keeps what is wrong with it, or that nothing is.
    fn noting<T>(&mut self, outcome: Result<T, String>) -> Option<T> {
        self.problem =
            outcome.as_ref().err().map(|why| format!("the node `{}` for `{}` {why}", self.id, self.field.name));
        outcome.ok()
    }
}

fn refusal(status: StatusCode) -> String {
    match status {
        StatusCode::BadNodeIdUnknown => "does not exist".to_owned(),
        _ => format!("cannot be read: {status}"),
    }
}
