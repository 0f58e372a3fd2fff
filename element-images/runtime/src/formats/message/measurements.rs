//! Gathers named measurements into events, for SenML and Sparkplug.

use std::{collections::BTreeMap, hash::Hash};

use foldhash::HashMap;
use jiff::Timestamp;
use penstock_model::{invocation::InputStream, resources::FieldSource};
use smol_str::SmolStr;

use super::{
    events::{Events, check_room},
    target::Target,
    unpacker::Placed,
};

/// The fields that a payload fills.
#[derive(Default)]
pub struct Fields {
    by_name: BTreeMap<String, Vec<Target>>,
    time: Option<Target>,
    /// Those that say something about an event.
    others: Vec<(Target, FieldSource)>,
}

impl Fields {
    pub fn new(placed: Vec<Placed>, input: &InputStream) -> Self {
        let mut fields = Self::default();
        for (target, source) in placed {
            match source {
                None if input.time.field.as_ref() == Some(&target.field.name) => fields.time = Some(target),
                None => {
                    if let Some(former) = target.field.was.as_ref().and_then(|was| was.name.clone()) {
                        fields.by_name.entry(former).or_default().push(Target::new(&target.field, input));
                    }
                    fields.by_name.entry(target.field.name.clone()).or_default().push(target);
                }
                Some(FieldSource::Payload(names)) => fields.by_name.entry(names.join(".")).or_default().push(target),
                Some(source) => fields.others.push((target, source)),
            }
        }
        fields
    }

    pub fn named(&self, name: &str) -> &[Target] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn sourced(&self, source: FieldSource) -> impl Iterator<Item = &Target> {
        self.others.iter().filter(move |(_, other)| *other == source).map(|(target, _)| target)
    }
}

/// The measurements that have one time and one `K` are one event. A name that comes again starts another.
pub struct Gathering<K> {
    groups: Vec<(Timestamp, K, Group)>,
    places: HashMap<(Timestamp, K, u32), usize>,
    seen: HashMap<(Timestamp, K, SmolStr), u32>,
}

#[derive(Default)]
pub struct Group {
    pub members: Vec<u8>,
    pub flaw: Option<String>,
    /// It is an event even if it has no measurement of ours.
    pub matters: bool,
}

impl<K: Copy + Eq + Hash> Gathering<K> {
    pub fn new() -> Self {
        Self { groups: Vec::new(), places: HashMap::default(), seen: HashMap::default() }
    }

    /// Undeclared measurements count too, so that an event's place in its message is the same for every description.
    pub fn group(&mut self, time: Timestamp, key: K, name: &str) -> Result<&mut Group, String> {
        let round = self.seen.entry((time, key, name.into())).and_modify(|round| *round += 1).or_default();
        let place = *self.places.entry((time, key, *round)).or_insert(self.groups.len());
        if place == self.groups.len() {
            check_room(place)?;
            self.groups.push((time, key, Group::default()));
        }
        Ok(&mut self.groups[place].2)
    }

    /// Adds the events, the oldest first. `describe` writes the members that come from an event's `K`.
    pub fn finish(
        mut self,
        fields: &Fields,
        events: &mut Events,
        describe: impl Fn(K, &mut Vec<u8>),
    ) -> Result<(), String> {
        self.groups.sort_by_key(|(time, ..)| *time);
        self.groups.into_iter().try_for_each(|(time, key, Group { members, flaw, matters })| {
            if members.is_empty() && flaw.is_none() && !matters {
                return events.pass_over();
            }
            events.push(flaw, |out| {
                fields.time.iter().for_each(|target| target.value(&time.into(), out));
                describe(key, out);
                out.extend_from_slice(&members);
            })
        })
    }
}

impl Group {
    /// Notes that a measurement cannot be read, which costs a pipeline that does not use it nothing.
    pub fn spoil(&mut self, target: &Target, why: String) {
        self.matters = true;
        if target.is_used {
            self.flaw.get_or_insert(why);
        }
    }
}
