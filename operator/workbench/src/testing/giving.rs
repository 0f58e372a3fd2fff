//! Gives a test's events to the engine, and keeps the test's clock.

use penstock_connectors::reading::{Reader, Record};
use penstock_model::{duration::Duration, invocation::Invocation, schema::Field};
use penstock_planner::{Resource, ResourceId};
use penstock_runtime::local::Local;
use penstock_sdk::Time;
use serde::Serialize;
use serde_json::Value;

use super::{
    file::Test,
    part::{Checked, Part},
    recording::{Recording, Unseen},
    values,
};
use crate::{
    project::Project,
    run::{self, Feed, Origin, Subscription, Supply},
    words::advice,
};

/// Of one test. All of an entry's events are held in memory.
const MOST_EVENTS: usize = 1_000_000;

#[derive(Serialize)]
pub struct Given {
    stream: String,
    /// How far its stream had come with it, in nanoseconds since 1970.
    reached: Time,
    json: String,
}

pub struct Giver<'a> {
    test: &'a Test,
    project: &'a Project,
    invocation: &'a Invocation,
    /// `None` before the first event or wait, since the events need not be near the `start`.
    clock: Option<Time>,
    waited: Time,
    pub count: usize,
    pub recorded: Option<Vec<Given>>,
}

/// One stream, while it gets its events.
struct Target<'a> {
    name: &'a str,
    inputs: Vec<usize>,
    fields: &'a [Field],
    time: Option<(Vec<String>, &'a Field)>,
}

impl<'a> Giver<'a> {
    pub fn new(test: &'a Test, project: &'a Project, invocation: &'a Invocation, record: bool) -> Self {
        Self { test, project, invocation, clock: None, waited: 0, count: 0, recorded: record.then(Vec::new) }
    }

    pub fn clock(&self) -> Time {
        self.clock.unwrap_or(self.test.start)
    }

    pub fn wait(&mut self, length: Duration) {
        self.clock = Some(self.clock().saturating_add(length.nanos()));
        self.waited = self.waited.saturating_add(length.nanos());
    }

    pub fn give(&mut self, streams: &[(Part, Part)], local: &mut Local) -> Checked<()> {
        for (stream, events) in streams {
            let target = self.target(stream)?;
            // A stream without a time field goes by the wall clock. For any other, that only tells what is future.
            let now = self.test.now.map_or(Time::MAX, |now| now.saturating_add(self.waited));
            local.hold_clock(if target.time.is_some() { now } else { self.clock() });
            if events.is_list() {
                self.list(events, &target, local)?;
            } else if events.is_null() {
                return Err(stream.error("its events are missing", "list them, each after a dash, or name a file"));
            } else {
                self.read(&Recording::read(events)?, &target, local)?;
            }
        }
        self.clock = (0..self.invocation.inputs.len()).map(|input| local.newest(input)).fold(self.clock, Ord::max);
        Ok(())
    }

    fn target(&self, stream: &Part) -> Checked<Target<'a>> {
        let (wanted, mut readers) = (stream.word()?, run::readers(self.invocation));
        let own = wanted.strip_prefix(&format!("{}/", self.invocation.namespace)).unwrap_or(wanted);
        let Some((name, inputs)) = readers.shift_remove_entry(own) else {
            let message = format!("the pipeline `{}` reads no stream `{wanted}`", self.invocation.pipeline);
            return Err(stream.error(message, advice(wanted, readers.keys().copied())));
        };
        let input = &self.invocation.inputs[inputs[0]];
        let time = input.time.field.as_ref().and_then(|name| values::route(&input.fields, name));
        Ok(Target { name, inputs, fields: &input.fields, time })
    }

    fn list(&mut self, events: &Part, target: &Target<'_>, local: &mut Local) -> Checked<()> {
        for part in events.items() {
            let json = match part.scalar() {
                // Text is sent as it is, so that a test can give a broken record.
                Some(Value::String(text)) => text.clone(),
                _ => self.event(&part, target, local)?.to_string(),
            };
            self.push(&Record::Json { bytes: json.as_bytes(), line: part.line() as u64 }, target, local);
            self.add(1, &part)?;
        }
        Ok(())
    }

    fn event(&self, part: &Part, target: &Target<'_>, local: &Local) -> Checked<Value> {
        let mut event = values::event(part, target.fields, &format!("the stream `{}`", target.name), self.test.start)?;
        if let Some((keys, field)) = &target.time
            && keys.iter().try_fold(&event, |value, key| value.get(key)).is_none()
        {
            let time = self.clock.max(local.newest(target.inputs[0])).unwrap_or(self.test.start);
            *values::slot(&mut event, keys) = values::written(time, field);
        }
        Ok(event)
    }

    fn read(&mut self, recording: &Recording, target: &Target<'_>, local: &mut Local) -> Checked<()> {
        let (at, path) = (&recording.file, recording.file.path()?);
        let origin = if recording.holds_messages { Origin::Messages(&path) } else { Origin::File(&path) };
        let described =
            self.project.workspace.resources.get(&ResourceId::of_stream(&self.invocation.namespace, target.name));
        let subscription = described.and_then(Resource::stream).and_then(Subscription::of);
        let supply = Supply { stream: target.name.to_owned(), inputs: target.inputs.clone(), origin, subscription };
        let unreadable = |why: anyhow::Error| {
            let why = format!("{why:#}");
            let help = "in a test, such an option stands beside the file: {file: a.csv, decimal: comma}";
            at.error(&why, if why.contains(" --") { help } else { "" })
        };
        let mut feed = Feed::open(supply, self.invocation, local, &recording.dialect, |it| it).map_err(unreadable)?;
        let (before, mut unseen) = (self.count, Unseen::of(local.columns(target.inputs[0])));
        while let Some(record) = feed.reader.next().map_err(unreadable)? {
            unseen.see(&record);
            let count = if feed.holds_messages {
                let pushed = run::push_message(local, &target.inputs, feed.subscription.as_ref(), &record);
                pushed.map_err(unreadable)?.unwrap_or(0)
            } else {
                self.push(&record, target, local);
                1
            };
            self.add(count, at)?;
        }
        if self.count == before {
            return Err(at.error(format!("{} has no event of the stream", feed.name), "to give none, write `[]`"));
        }
        match &feed.reader {
            Reader::Table(table) => unseen.check(&table.undeclared, at),
            Reader::Json(_) if feed.holds_messages => Ok(()),
            Reader::Json(_) => unseen.check(&local.summary().inputs[target.inputs[0]].drift.names, at),
        }
    }

    fn add(&mut self, events: usize, at: &Part) -> Checked<()> {
        self.count += events;
        let too_many =
            || at.error(format!("a test may give {MOST_EVENTS} events at most"), "for more, use `penstock run`");
        if self.count > MOST_EVENTS { Err(too_many()) } else { Ok(()) }
    }

    fn push(&mut self, record: &Record<'_>, target: &Target<'_>, local: &mut Local) {
        for &input in &target.inputs {
            run::push(local, input, record);
        }
        let reached = local.newest(target.inputs[0]).max(self.clock).unwrap_or(Time::MIN);
        if let Some(recorded) = &mut self.recorded {
            recorded.push(Given { stream: target.name.to_owned(), reached, json: as_json(record, target, local) });
        }
    }
}

fn as_json(record: &Record<'_>, target: &Target<'_>, local: &Local) -> String {
    match record {
        Record::Json { bytes: text, .. } | Record::Undecodable { original: text, .. } => {
            String::from_utf8_lossy(text).into_owned()
        }
        Record::Cells { cells, .. } => {
            let mut event = Value::Null;
            for (column, cell) in local.columns(target.inputs[0]).iter().zip(cells) {
                let keys = values::route(target.fields, &column.name).map_or(vec![column.name.clone()], |it| it.0);
                *values::slot(&mut event, &keys) = cell.as_deref().into();
            }
            event.to_string()
        }
    }
}
