//! Makes the event that reports a match.

use penstock_runtime::stable_hash;
use penstock_sdk::{
    Evaluator, Failure, Output, Setup, SetupError, Time, Value,
    model::{expression::Expression, pattern::Part, schema::Field},
    timestamp_of,
};
use serde::Deserialize;

use super::found::Found;
use crate::ports::OUT;

#[derive(Deserialize)]
struct Parameters {
    #[serde(default)]
    fields: Vec<Computed>,
    causes: bool,
}

#[derive(Deserialize)]
struct Computed {
    expression: Expression,
}

pub struct Deriver {
    /// With none, the parts are emitted.
    fields: Vec<Evaluator>,
    causes: bool,
    /// The name of each input.
    sources: Vec<Value>,
}

impl Deriver {
    /// `row` has a field for each part.
    pub fn new(setup: &Setup<'_>, row: &[Field]) -> Result<Self, SetupError> {
        let Parameters { fields, causes } = setup.parameters()?;
        let fields = fields.iter().map(|it| Evaluator::new(&it.expression, row)).collect::<Result<_, _>>()?;
        Ok(Self { fields, causes, sources: setup.step.inputs.iter().map(|input| input.name.as_str().into()).collect() })
    }

    pub fn emit(
        &self,
        parts: &[Part],
        found: &Found,
        end: Time,
        out: &mut Output<'_>,
        steps: &mut usize,
    ) -> Result<(), Failure> {
        let mut row: Vec<_> = parts.iter().map(|part| Found::value(part, [])).collect();
        for (part, run) in &found.runs {
            row[*part] = Found::value(&parts[*part], run);
        }
        let start = found.events().map(|(_, event)| event.time).min().unwrap_or(end);
        let mut computed = vec![timestamp_of(start).into(), timestamp_of(end).into()];
        for field in &self.fields {
            computed.push(field.evaluate_counting(&row, steps)?);
        }
        if self.fields.is_empty() {
            computed.extend(row.into_iter().zip(parts).filter(|(_, part)| !part.negated).map(|(value, _)| value));
        }
        if self.causes {
            computed.push(self.causes(parts, found));
        }
        out.emit(OUT, &[], &computed)
    }

    /// An id depends on the event alone, so it is the same in every match, replica and run.
    fn causes(&self, parts: &[Part], found: &Found) -> Value {
        let mut events: Vec<_> = found.events().collect();
        events.sort_by_key(|(_, event)| event.place);
        let causes = events.into_iter().map(|(part, event)| {
            let (part, id) = (&parts[part], format!("{:016x}", stable_hash(&(event.time, &event.values))));
            let source = self.sources[part.input].clone();
            Value::Object(
                [part.name.as_str().into(), source, timestamp_of(event.time).into(), id.as_str().into()].into(),
            )
        });
        Value::List(causes.collect())
    }
}
