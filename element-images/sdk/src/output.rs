//! Emitting events. An element hands over only what it computed; the plan says where every other field comes from.

use std::ops::Range;

use penstock_model::invocation::{Origin, StepOutput};

use crate::{Batch, Failure, Setup, SetupError, Slot, Stamp, Value};

/// An element's output ports, numbered in the order of its description.
pub struct Output<'a> {
    ports: &'a mut [Port],
    group: &'a [Value],
    stamp: Stamp,
}

impl<'a> Output<'a> {
    /// For the runtime: what is emitted here gets this stamp, and belongs to the group with this key.
    #[inline]
    pub fn new(ports: &'a mut [Port], group: &'a [Value], stamp: Stamp) -> Self {
        Self { ports, group, stamp }
    }

    /// Emits an event that takes the fields which the description keeps from `event` (empty, if it keeps none),
    /// and the others from `computed`, in the order in which the description lists them.
    #[inline]
    pub fn emit(&mut self, port: usize, event: &[Value], computed: &[Value]) -> Result<(), Failure> {
        self.emit_joined(port, &[event], computed)
    }

    /// Like [`Self::emit`], with an event for each of the element's inputs. An empty one stands for null.
    #[inline]
    pub fn emit_joined(&mut self, port: usize, events: &[&[Value]], computed: &[Value]) -> Result<(), Failure> {
        if !computed.iter().all(Value::is_finite) {
            return Err(Failure::Failed("its result is not a finite number".to_owned()));
        }
        let Some(Port { parts, batch, emitted, read }) = self.ports.get_mut(port) else {
            return Err(Failure::Failed(format!("the element has no output number {port}")));
        };
        *emitted += 1;
        if *read {
            batch.push_with(self.stamp, |row| {
                parts.iter().for_each(|part| part.append(events, self.group, computed, row))
            });
        }
        Ok(())
    }
}

/// For the runtime: one output of a step, and what was emitted on it.
pub struct Port {
    parts: Vec<Part>,
    pub batch: Batch,
    pub emitted: u64,
    /// Events on a port that nothing reads are counted, but not built.
    pub read: bool,
}

impl Port {
    pub fn new(setup: &Setup<'_>, output: &StepOutput) -> Result<Self, SetupError> {
        let parts = Part::all(setup, &output.origins)?;
        Ok(Self { batch: Batch::new(output.origins.len()), parts, emitted: 0, read: false })
    }

    /// A port on which whole events of `width` fields arrive from outside.
    pub fn entry(width: usize) -> Self {
        Self { batch: Batch::new(width), parts: Vec::new(), emitted: 0, read: false }
    }
}

/// An [`Origin`] with its names turned into slots.
enum Part {
    /// Fields that lie side by side in an input, and stay so.
    Fields(usize, Range<usize>),
    Nested(usize, Slot),
    Event(usize),
    Group(usize),
    Computed(usize),
    /// Null where the field in that slot is.
    Object(Option<(usize, Slot)>, Vec<Part>),
}

impl Part {
    fn all(setup: &Setup<'_>, origins: &[Origin]) -> Result<Vec<Self>, SetupError> {
        let mut parts = Vec::new();
        for origin in origins {
            match (parts.last_mut(), Self::new(setup, origin)?) {
                (Some(Self::Fields(input, run)), Self::Fields(same, next))
                    if (*input, run.end) == (same, next.start) =>
                {
                    run.end = next.end;
                }
                (_, part) => parts.push(part),
            }
        }
        Ok(parts)
    }

    fn new(setup: &Setup<'_>, origin: &Origin) -> Result<Self, SetupError> {
        Ok(match origin {
            Origin::Field { input, name } => {
                let slot = setup.slot(*input, name)?;
                slot.at_top().map_or(Self::Nested(*input, slot), |at| Self::Fields(*input, at..at + 1))
            }
            Origin::Event { input } => Self::Event(*input),
            Origin::Group(index) => Self::Group(*index),
            Origin::Computed(index) => Self::Computed(*index),
            Origin::Object(inner) => Self::Object(None, Self::all(setup, inner)?),
            Origin::Within { input, name, fields } => {
                Self::Object(Some((*input, setup.slot(*input, name)?)), Self::all(setup, fields)?)
            }
        })
    }

    #[inline]
    fn append(&self, events: &[&[Value]], group: &[Value], computed: &[Value], row: &mut Vec<Value>) {
        let event = |input: &usize| events.get(*input).copied().unwrap_or_default();
        match self {
            Self::Fields(input, run) => match event(input).get(run.clone()) {
                Some(values) => row.extend_from_slice(values),
                None => row.extend(run.clone().map(|at| event(input).get(at).cloned().unwrap_or_default())),
            },
            Self::Nested(input, slot) => row.push(slot.of(event(input)).clone()),
            Self::Event(input) if event(input).is_empty() => row.push(Value::Null),
            Self::Event(input) => row.push(Value::Object(event(input).into())),
            Self::Group(index) => row.push(group.get(*index).cloned().unwrap_or_default()),
            Self::Computed(index) => row.push(computed.get(*index).cloned().unwrap_or_default()),
            Self::Object(Some((input, slot)), _) if slot.of(event(input)).is_null() => row.push(Value::Null),
            Self::Object(_, parts) => Self::append_object(parts, events, group, computed, row),
        }
    }

    #[inline(never)]
    fn append_object(parts: &[Self], events: &[&[Value]], group: &[Value], computed: &[Value], row: &mut Vec<Value>) {
        let start = row.len();
        parts.iter().for_each(|part| part.append(events, group, computed, row));
        let object = Value::Object(row.drain(start..).collect());
        row.push(object);
    }
}
