//! A stream's `message.where`, which tells our events from those of other kinds.

use penstock_model::{expression::Operation, invocation::InputStream, schema};
use penstock_sdk::{Evaluator, SetupError, Time, Value, timestamp_of};

use crate::formats::decoder::{Decoder, Drift, Raw, Reading};

pub struct Condition {
    evaluator: Evaluator,
    /// For each field at the top that it needs, a decoder of that alone: another kind may use the name otherwise.
    readers: Vec<(usize, Decoder)>,
    /// It could take a value that cannot be read for one that is missing.
    asks_for_null: bool,
    width: usize,
}

impl Condition {
    pub fn new(input: &InputStream) -> Result<Option<Self>, SetupError> {
        let Some(expression) = input.message.as_ref().and_then(|rules| rules.condition.as_ref()) else {
            return Ok(None);
        };
        let fields = schema::all_optional(&input.fields);
        let path_of = |name: &str| schema::find(&fields, name).map(|(path, _)| path);
        let used = expression.program.iter().filter_map(|operation| match operation {
            Operation::Field(name) => path_of(name),
            _ => None,
        });
        let used: Vec<_> = used.collect();
        let mut readers = Vec::new();
        for (top, field) in fields.iter().enumerate().filter(|(top, _)| used.iter().any(|it| it.first() == Some(top))) {
            let is_needed = |name: &str| {
                let related = |path: Vec<usize>| used.iter().any(|it| it.starts_with(&path) || path.starts_with(it));
                name.starts_with(&field.name)
                    && path_of(name).filter(|path| path.first() == Some(&top)).is_some_and(related)
            };
            let all = schema::walk(&fields).into_iter().map(|(name, _)| name);
            let unused: Vec<_> = all.filter(|name| !is_needed(name)).collect();
            readers.push((top, Decoder::new(&fields, &unused, input.time.field.as_deref())?));
        }
        let asks_for_null = expression.program.iter().any(|it| matches!(it, Operation::Present | Operation::Coalesce));
        Ok(Some(Self { evaluator: Evaluator::new(expression, &fields)?, readers, asks_for_null, width: fields.len() }))
    }

    /// The places of the fields that it reads.
    pub fn uses(&self) -> impl Iterator<Item = usize> {
        self.readers.iter().map(|(top, _)| *top)
    }

    /// Whether the event is ours, or why that cannot be told.
    pub fn admits(&self, event: Raw<'_>, arrival: Time) -> Result<bool, String> {
        self.admits_despite(None, event, arrival)
    }

    /// The same for an event of which something was `unreadable`, and is missing for that reason.
    pub(super) fn admits_despite(
        &self,
        mut unreadable: Option<String>,
        event: Raw<'_>,
        arrival: Time,
    ) -> Result<bool, String> {
        let (mut values, mut read) = (vec![Value::Null; self.width], Vec::new());
        for (top, decoder) in &self.readers {
            let (drift, time) = (&mut Drift::default(), Some(timestamp_of(arrival)));
            match decoder.decode(event, &mut Reading { newest: None, drift, out_of_range: None, time }, &mut read) {
                Ok(()) => values[*top] = read.swap_remove(*top),
                Err(why) => unreadable = Some(why),
            }
        }
        match (self.evaluator.evaluate(&values), unreadable) {
            (Ok(Value::Boolean(truth)), _) if !self.asks_for_null => Ok(truth),
            (_, Some(why)) => Err(why),
            (Ok(value), None) => Ok(value == Value::Boolean(true)),
            (Err(failure), None) => Err(failure.to_string()),
        }
    }
}
