use std::cmp::Ordering;

use penstock_sdk::{
    Event, Failure, Group, Operand, Output, Setup, SetupError, Slot, Stateful, Time, Value, compare,
    model::{duration::Duration, resolved::Amount},
};
use serde::{Deserialize, Serialize};

use crate::pausing::Pausing;

pub struct Observe {
    field: Slot,
    /// Each limit, and on which side of it a value is outside.
    limits: Vec<(Operand, Ordering)>,
    lasting: i64,
    pausing: Pausing,
}

#[derive(Deserialize)]
struct Parameters {
    field: String,
    min: Option<Amount>,
    max: Option<Amount>,
    r#for: Duration,
}

#[derive(Default, Serialize, Deserialize)]
pub enum Run {
    #[default]
    None,
    /// It has not lasted long enough yet; this is its latest event.
    Going(Vec<Value>),
    Reported,
}

impl Stateful for Observe {
    type State = Run;
    type Item = ();

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { field, min, max, r#for } = setup.parameters()?;
        let given = min.iter().map(|min| (min, Ordering::Less)).chain(max.iter().map(|max| (max, Ordering::Greater)));
        let limits = given.map(|(limit, side)| Ok((Operand::new(setup, 0, limit)?, side)));
        let limits = limits.collect::<Result<_, SetupError>>()?;
        Ok(Self { field: setup.slot(0, &field)?, limits, lasting: r#for.nanos(), pausing: Pausing::new(setup)? })
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, _: &mut Output<'_>) -> Result<(), Failure> {
        let is_outside = match (self.pausing.pauses(event)?, self.pausing.is_notice(event)?) {
            (true, _) => Some(false),
            (_, true) => None,
            _ => self.is_outside(event),
        };
        match (is_outside, &mut *group.state) {
            (Some(false), _) | (None, Run::None) => group.forget(),
            (Some(true), Run::None) => {
                *group.state = Run::Going(event.values.to_vec());
                group.wake_at(event.time.saturating_add(self.lasting));
            }
            (Some(true), Run::Going(latest)) => event.values.clone_into(latest),
            (Some(true), Run::Reported) | (None, _) => {}
        }
        Ok(())
    }

    fn on_alarm(&self, _: Time, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        match std::mem::replace(group.state, Run::Reported) {
            Run::Going(latest) => out.emit(0, &latest, &[]),
            _ => Ok(()),
        }
    }
}

impl Observe {
    /// `None` if a null, as the value or as a limit, leaves it open.
    fn is_outside(&self, event: Event<'_>) -> Option<bool> {
        let mut verdict = Some(false);
        for (limit, outside) in &self.limits {
            match compare(event.get(&self.field), &limit.of(event)) {
                Some(side) if side == *outside => return Some(true),
                Some(_) => {}
                None => verdict = None,
            }
        }
        verdict
    }
}
