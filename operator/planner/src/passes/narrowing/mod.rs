//! Has a stream's adapter collect only what its [`readers`] need.
//!
//! The steps stay where they are, so an adapter that brings more than it was asked for changes nothing.

mod readers;

use std::collections::HashSet;

use penstock_model::{
    duration::Duration,
    resources::{Applies, Collect, ElementSpec, EventStreamSpec, OutOfRange, With},
    schema,
};
pub use readers::may_read;
use readers::{Reader, Search, Use, Wants, named};
use serde_json::Value;

use super::{node::Work, steps::Builder};
use crate::{Dependencies, Move, MoveKind, Options, ResourceId, checks, limits, wording::list};

/// Narrows the adapter that is the graph's only step, or says what that would gain.
pub fn narrow(builder: &mut Builder<'_, '_>, stream: &EventStreamSpec) -> Vec<Move> {
    let (id, options) = (builder.cx.resource, builder.resolver.options);
    let is_allowed = stream.adapter.as_ref().is_some_and(|adapter| adapter.collect == Collect::Needed);
    let Some(node) = builder.graph.nodes.first_mut().filter(|_| options.single_process.is_none()) else {
        return Vec::new();
    };
    let Work::Element(running) = &mut node.work else { return Vec::new() };
    let (spec, with) = (running.spec, running.with.clone());
    let mut adapter = Adapter { id, stream, spec, with, step: &node.name, moves: Vec::new(), withheld: Vec::new() };
    let fields = adapter.fields();
    let mut search = Search {
        id,
        stream,
        fields: &fields,
        resources: builder.resolver.resources,
        // Which Flink clusters a reader may use is not the stream's to know.
        options: Options { flink_clusters: None, ..options.clone() },
        effort: if is_allowed { limits::READERS_STEPS } else { limits::READERS_STEPS / 100 },
        dependencies: Dependencies::default(),
    };
    let obstacles = [
        (spec.applies == Applies::default(), "its element has no way to collect less"),
        (stream.message.is_some(), "its `message` may need any of it"),
        (options.has_former_readers, "an earlier version of a reader still runs"),
    ];
    match obstacles
        .into_iter()
        .find(|(holds, _)| *holds)
        .map_or_else(|| search.readers(), |(_, why)| Err(why.to_owned()))
    {
        Ok(readers) => adapter.narrow(&readers),
        Err(why) => adapter.withheld.push(format!("collects everything, as {why}")),
    }
    let Adapter { with, mut moves, withheld, .. } = adapter;
    if !is_allowed {
        for it in &mut moves {
            (it.kind, it.message) =
                (MoveKind::NotMoved, format!("with `collect: needed` in `adapter`: {}", it.message));
        }
        return moves;
    }
    running.with = with;
    let (all, found) = (&mut builder.resolver.dependencies, search.dependencies);
    all.resources.extend(found.resources);
    all.knowledge.extend(found.knowledge);
    all.all_streams |= found.all_streams;
    let remark = |message| Move { kind: MoveKind::NotMoved, step: node.name.clone(), to: id.name.clone(), message };
    moves.extend(withheld.into_iter().map(remark));
    moves
}

struct Adapter<'n> {
    id: &'n ResourceId,
    stream: &'n EventStreamSpec,
    spec: &'n ElementSpec,
    /// Its resolved parameters.
    with: With,
    step: &'n str,
    moves: Vec<Move>,
    /// What was not moved, and why.
    withheld: Vec<String>,
}

impl<'n> Adapter<'n> {
    fn narrow(&mut self, readers: &[Reader]) {
        self.project(readers);
        self.set_deadbands(readers);
        self.sample(readers);
        if self.moves.is_empty() && self.withheld.is_empty() {
            self.withheld.push("collects everything, as its readers need all of it".to_owned());
        }
    }

    /// The list of records, and the member that names the field of each.
    fn mapping(&self) -> Option<(&'n str, &'n str)> {
        self.spec.applies.projection.as_ref()?.split_once('.')
    }

    fn fields(&self) -> Vec<String> {
        let Some((records, member)) = self.mapping() else { return Vec::new() };
        let records = self.with.get(records).and_then(Value::as_array).into_iter().flatten();
        records.filter_map(|record| Some(record[member].as_str()?.to_owned())).collect()
    }

    /// Why no event may be left out, whatever the readers need.
    fn promise(&self) -> Option<String> {
        self.stream.quality.frequency.as_ref().map(|_| "the stream promises a `frequency`".to_owned())
    }

    /// Notes a move, or why it is not made. Returns whether to make it.
    fn decide(&mut self, step: &str, what: String, objection: Option<String>) -> bool {
        match &objection {
            Some(why) => self.withheld.push(format!("does not {what}, as {why}")),
            None => self.moves.push(Move {
                kind: MoveKind::Adapter,
                step: step.to_owned(),
                to: self.id.name.clone(),
                message: format!("the adapter will {what}"),
            }),
        }
        objection.is_none()
    }

    /// Names the first step that stands in the way.
    fn objector(&self, readers: &[Reader], objects: impl Fn(&Reader, &Use) -> bool, why: &str) -> Option<String> {
        let (reader, it) = uses(readers).find(|(reader, it)| objects(reader, it))?;
        Some(format!("step `{}` of {} {why}", it.step, named(&reader.pipeline, self.id)))
    }

    fn project(&mut self, readers: &[Reader]) -> Option<()> {
        let ((records, member), fields) = (self.mapping()?, self.fields());
        let time = checks::time_rules(self.stream).field;
        let is_needed = |name: &String| {
            self.stream.key.iter().chain(&time).any(|it| it == name) || readers.iter().any(|it| it.needs.includes(name))
        };
        let unread: Vec<_> = fields.iter().filter(|name| !is_needed(name)).collect();
        if unread.is_empty() || unread.len() == fields.len() {
            return None;
        }
        let counted =
            || self.objector(readers, |_, it| it.counts_repeats, "may count the events that their changes make");
        let objection = self.promise().or_else(counted).filter(|_| self.spec.applies.on_change);
        let what = format!("leave out {}, which no reader needs", list(&unread, "and"));
        self.decide(self.step, what, objection).then_some(())?;
        let unread: HashSet<_> = unread.into_iter().map(String::as_str).collect();
        let records = self.with.get_mut(records)?.as_array_mut()?;
        records.retain(|record| record[member].as_str().is_none_or(|name| !unread.contains(name)));
        Some(())
    }

    /// Only a band that every step on the field has: behind a narrower one, a step would pass other values.
    fn set_deadbands(&mut self, readers: &[Reader]) -> Option<()> {
        let ((records, member), (_, band)) = (self.mapping()?, self.spec.applies.deadband.as_ref()?.split_once('.')?);
        for (index, field) in self.fields().into_iter().enumerate() {
            let banded = uses(readers).find_map(|(_, it)| match &it.wants {
                Wants::Changes(watched, Some(width)) if *watched == field => Some((it, *width)),
                _ => None,
            });
            let Some((first, width)) = banded else { continue };
            let needs_more = |reader: &Reader, it: &Use| match &it.wants {
                Wants::Changes(watched, _) if *watched != field => reader.needs.includes(&field),
                wants => *wants != first.wants,
            };
            let record = self.with.get(records)?.get(index).filter(|record| record[member] == *field)?;
            let rejects = self.stream.out_of_range == OutOfRange::Reject;
            let objection = (record.get(band).map(|_| "it has been given one".to_owned()))
                .or_else(|| self.promise())
                .or_else(|| rejects.then(|| "a server would measure from values that `outOfRange` rejects".to_owned()))
                .or_else(|| self.objector(readers, needs_more, "needs other events"));
            let unit = schema::find(&self.stream.fields, &field).and_then(|(_, it)| it.unit.as_ref());
            let unit = unit.map(|unit| format!(" {unit}")).unwrap_or_default();
            if self.decide(&first.step, format!("ask for a deadband of {width}{unit} on `{field}`"), objection) {
                self.with.get_mut(records)?.get_mut(index)?.as_object_mut()?.insert(band.to_owned(), width.into());
            }
        }
        Some(())
    }

    /// Twice as often as the quickest step samples, so that no jitter leaves one of its intervals empty.
    fn sample(&mut self, readers: &[Reader]) -> Option<()> {
        let name = self.spec.applies.sampling.as_ref()?;
        let sampling = uses(readers).filter_map(|(_, it)| match it.wants {
            Wants::OneIn(interval) => Some((interval, &it.step)),
            _ => None,
        });
        let (shortest, step) = sampling.min()?;
        let duration = |value: &Value| value.as_str()?.parse::<Duration>().ok();
        let longest = self.spec.parameters.iter().find(|it| it.name == *name)?.max.as_ref().and_then(duration);
        // Values that are sampled apart and dated by their changes come out of order by up to the interval.
        let is_unordered = self.spec.applies.on_change && self.fields().len() > 1;
        let in_order = is_unordered.then(|| checks::time_rules(self.stream).max_delay);
        let interval = [Duration::from_nanos(shortest.nanos() / 2), longest, in_order].into_iter().flatten().min()?;
        let stated = self.with.get(name).and_then(duration).filter(|stated| *stated < interval)?;
        let needs_more = |_: &Reader, it: &Use| !matches!(it.wants, Wants::OneIn(_));
        let objection = self.promise().or_else(|| self.objector(readers, needs_more, "needs other events"));
        self.decide(step, format!("look every {interval} in place of every {stated}"), objection).then_some(())?;
        self.with.insert(name.clone(), interval.to_string().into());
        Some(())
    }
}

fn uses(readers: &[Reader]) -> impl Iterator<Item = (&Reader, &Use)> {
    readers.iter().flat_map(|reader| reader.uses.iter().map(move |it| (reader, it)))
}
