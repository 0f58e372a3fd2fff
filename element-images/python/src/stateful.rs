//! Python elements that remember. Each call gets a copy of its group's state, so one that fails changes nothing.

use penstock_sdk::{Event, Failure, Group, Output, Setup, SetupError, Stateful, Time, Value, time_of, timestamp_of};
use pyo3::{intern, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    interpreter::{attach, failure},
    step::{Given, Step},
    values::{from_datetime, storable, to_datetime, to_python},
};

/// It is stored, and the variant's number is its version: add variants at the end only.
#[derive(Default, Serialize, Deserialize)]
pub enum Memory {
    #[default]
    Empty,
    First {
        /// As `_state.py` lays it out.
        state: Value,
        /// The group's latest event on each input, where an output may need it later.
        latest: Vec<Vec<Value>>,
    },
}

/// The calls of [`Group`]'s timers that Python has made, in their order.
type Orders<'py> = Vec<(String, Option<Bound<'py, PyAny>>)>;

/// With `ALARMS`, it has an `on_alarm`.
pub struct Remembering<const ALARMS: bool> {
    step: Step,
    keeps_events: bool,
}

impl<const ALARMS: bool> Remembering<ALARMS> {
    fn call(
        &self,
        event: Option<Event<'_>>,
        time: Time,
        group: &mut Group<'_, Self>,
        out: &mut Output<'_>,
    ) -> Result<(), Failure> {
        let (before, latest) = match &*group.state {
            Memory::Empty => (&Value::Null, &[][..]),
            Memory::First { state, latest } => (state, latest.as_slice()),
        };
        let (emitted, state, orders) = attach(|py| {
            let values = event.map(|event| self.step.read(py, event).map(|values| (event.input, values)));
            let context = || {
                let key = group.key.iter().map(|part| to_python(py, part, None)).collect::<PyResult<Vec<_>>>()?;
                let last_alarm = Some(group.last_alarm()).filter(|time| *time != Time::MIN);
                let last_alarm = last_alarm.map(|time| to_datetime(py, timestamp_of(time))).transpose()?;
                Ok((key, to_datetime(py, timestamp_of(time))?, last_alarm, to_python(py, before, None)?))
            };
            let arguments = (values.transpose()?, context().map_err(|error| failure(py, error))?);
            let (given, state, orders): (Given<'_>, Bound<'_, PyAny>, Orders<'_>) =
                self.step.call(intern!(py, "on_group"), arguments)?;
            Ok::<_, Failure>((self.step.checked(given)?, storable(&state, 0).map_err(Failure::Failed)?, timed(orders)?))
        })?;

        let event_on = |input| match event {
            Some(event) if event.input == input => event.values,
            _ => latest.get(input).map_or(&[][..], Vec::as_slice),
        };
        let events: Vec<_> = (0..self.step.wanted.len()).map(event_on).collect();
        for (port, _) in &emitted {
            if self.step.port(*port)?.inputs.iter().any(|input| events.get(*input).is_none_or(|it| it.is_empty())) {
                let why = "its output passes on an event of an input on which this group has had none yet";
                return Err(Failure::Failed(why.to_owned()));
            }
        }
        emitted.iter().try_for_each(|(port, computed)| out.emit_joined(*port, &events, computed))?;
        let latest = events.iter().filter(|_| self.keeps_events).map(|values| values.to_vec()).collect();
        *group.state = Memory::First { state, latest };
        for (order, time) in orders {
            match order.as_str() {
                "wake_at" => group.wake_at(time),
                "forget_after" => group.forget_after(time),
                _ => group.forget(),
            }
        }
        Ok(())
    }
}

fn timed(orders: Orders<'_>) -> Result<Vec<(String, Option<Time>)>, Failure> {
    let timed = |(order, time): (String, Option<Bound<'_, PyAny>>)| {
        let refusal = || Failure::Failed(format!("`{order}` takes a datetime with a time zone, or None"));
        let time = time.map(|time| from_datetime(&time).map(time_of).ok_or_else(refusal)).transpose()?;
        Ok((order, time))
    };
    orders.into_iter().map(timed).collect()
}

impl<const ALARMS: bool> Stateful for Remembering<ALARMS> {
    type State = Memory;
    type Item = ();

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let step = Step::new(setup)?;
        let passes_events_on = step.ports.iter().any(|port| !port.inputs.is_empty());
        Ok(Self { keeps_events: passes_events_on && (ALARMS || step.wanted.len() > 1), step })
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        self.call(Some(event), event.time, group, out)
    }

    fn on_alarm(&self, time: Time, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        if ALARMS { self.call(None, time, group, out) } else { Ok(()) }
    }
}
