//! The mapped nodes on one subscription: finding them, and reading their changes as values of their fields.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use opcua::types::{AttributeId, DataValue, EUInformation, NodeId, StatusCode};
use penstock_model::{schema::Field, units::Conversion};
use penstock_runtime::connect::Unavailable;
use penstock_sdk::Value;

use super::{
    deadband::Deadband,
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
    /// The server has refused a deadband, or has kept back a value beyond one.
    pub fails_deadbands: bool,
}

struct Node {
    id: String,
    field: Field,
    /// Present once it is subscribed to.
    conversion: Option<Conversion>,
    deadband: Option<Deadband>,
    was_heard: bool,
    problem: Option<String>,
}

impl Link {
    pub fn new<'a>(
        subscription: Subscription,
        mapped: impl Iterator<Item = ((&'a String, Option<f64>), &'a Field)>,
    ) -> Self {
        let node = |((id, deadband), field): ((&String, Option<f64>), &Field)| Node {
            id: id.clone(),
            field: field.clone(),
            conversion: None,
            deadband: deadband.map(Deadband::new),
            was_heard: false,
            problem: None,
        };
        Self {
            subscription,
            nodes: mapped.map(node).collect(),
            search: (Instant::now(), 0),
            search_failure: None,
            is_outdated: false,
            fails_deadbands: false,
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
        self.audit_deadbands().map(|()| None)
    }

    /// Reads the nodes that have a deadband, to see whether the server keeps back what it should report.
    fn audit_deadbands(&mut self) -> Result<(), Unavailable> {
        let (ids, deadbands): (Vec<_>, Vec<_>) = self
            .nodes
            .iter_mut()
            .filter_map(|node| node.deadband.as_mut())
            .filter_map(|it| Some((it.node()?, it)))
            .unzip();
        for (deadband, value) in deadbands.into_iter().zip(self.subscription.connection.read(&ids, AttributeId::Value)?)
        {
            self.fails_deadbands |= deadband.is_broken_by(&value);
        }
        Ok(())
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
                let filter = node.deadband.as_mut().map(|deadband| deadband.filter(&id, conversion));
                items.push((index as u32 + 1, id, filter.unwrap_or_default()));
            }
        }
        for ((index, conversion), status) in readable.into_iter().zip(self.subscription.monitor(items)?) {
            let node = &mut self.nodes[index];
            self.fails_deadbands |= node.deadband.as_ref().is_some_and(|deadband| deadband.is_refused_by(status));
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
            node.deadband.iter_mut().for_each(|it| it.note(item.value.value.as_ref().filter(|_| status.is_good())));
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
