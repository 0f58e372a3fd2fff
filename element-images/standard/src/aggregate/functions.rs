//! The result of each function, from what a window has kept.

use penstock_sdk::{Failure, Time, Value, model::schema::FieldType};
use serde::Deserialize;

use super::{
    Column, Computed,
    bags::Bag,
    exact::{Exact, Sign, Term},
    extreme::from_ordinal,
    summary::{Course, Sample, Summary},
};

const NANOS_PER_SECOND: u64 = 1_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Function {
    Count,
    Min,
    Max,
    Sum,
    Avg,
    Median,
    Stddev,
    First,
    Last,
    CountDistinct,
    Percentile,
    TimeAvg,
    Delta,
    Rate,
}

/// What a window holds of one field.
pub struct Contents<'a> {
    pub summary: &'a Summary,
    pub bag: Option<&'a Bag>,
    /// The last value before the window, as of the time from which it counts as holding in the window.
    pub earlier: Option<(&'a Sample, Time)>,
    /// Until when the last value holds.
    pub end: Time,
}

impl Column {
    /// Appends the result of each function.
    #[inline]
    pub(super) fn finish(&self, contents: &Contents<'_>, into: &mut Computed) -> Result<(), Failure> {
        for &(function, percent) in &self.results {
            into.push(match function {
                Function::Count => Value::Integer(contents.summary.count as i64),
                Function::CountDistinct => Value::Integer(contents.bag.map_or(0, |bag| bag.distinct.len() as i64)),
                _ if contents.summary.count == 0 => Value::Null,
                _ => self.result(function, percent, contents)?,
            });
        }
        Ok(())
    }

    /// The result over a window that has values.
    #[inline]
    fn result(&self, function: Function, percent: f64, contents: &Contents<'_>) -> Result<Value, Failure> {
        let Summary { count, sum, extremes, squares, course } = contents.summary;
        Ok(match (function, course.as_deref()) {
            (Function::Min, _) => from_ordinal(extremes.0, self.r#type),
            (Function::Max, _) => from_ordinal(extremes.1, self.r#type),
            (Function::Sum, _) => self.total(sum, "sum")?,
            (Function::Avg, _) => sum.over(*count).into(),
            (Function::Stddev, _) => squares.as_ref().map(|squares| Exact::deviation(*count, sum, squares)).into(),
            (Function::Median, _) => percentile(self, contents, 50.0).into(),
            (Function::Percentile, _) => percentile(self, contents, percent).into(),
            (Function::First, Some(course)) => course.first.value.clone(),
            (Function::Last, Some(course)) => course.last.value.clone(),
            (Function::TimeAvg, Some(course)) => time_average(course, contents).into(),
            (Function::Delta, Some(course)) => self.total(&self.rise(course, contents).0, "delta")?,
            (Function::Rate, Some(course)) => {
                let (rise, nanos) = self.rise(course, contents);
                (nanos > 0).then(|| rise.times(NANOS_PER_SECOND).over(nanos)).into()
            }
            _ => Value::Null,
        })
    }

    /// How much a counter grew up to the window's last value, and in how many nanoseconds.
    fn rise(&self, course: &Course, contents: &Contents<'_>) -> (Exact, u64) {
        let from = contents.earlier.map_or(&course.first, |(earlier, _)| earlier);
        let mut whole = Course { rise: course.rise.clone(), ..Course::default() };
        whole.add_step(Sign::Plus, from, &course.first, self.needs);
        (whole.rise, course.last.time.abs_diff(from.time))
    }

    /// A sum in the field's own type.
    fn total(&self, sum: &Exact, function: &str) -> Result<Value, Failure> {
        let total = match self.r#type {
            FieldType::Integer => sum.to_integer().map(Value::Integer),
            _ => Some(Value::Float(sum.over(1))).filter(Value::is_finite),
        };
        total.ok_or_else(|| {
            Failure::Failed(format!("the {function} of `{}` overflows a 64-bit {}", self.name, self.r#type))
        })
    }
}

/// Interpolates between the two nearest values.
fn percentile(column: &Column, contents: &Contents<'_>, percent: f64) -> Option<f64> {
    let ranks = &contents.bag?.ranks;
    let position = (contents.summary.count - 1) as f64 * percent / 100.0;
    let at = |rank: f64| Some(from_ordinal(ranks.nth(rank as usize)?, column.r#type));
    let below = at(position)?;
    if position.fract() == 0.0 {
        return below.as_f64();
    }
    // Weights that add up to a power of two keep the sum exact, so it rounds once and cannot overflow.
    const WHOLE: u64 = 1 << 63;
    let weight = (position.fract() * WHOLE as f64) as u64;
    let mut mix = Exact::default();
    mix.add(Sign::Plus, Term::of(&below).times(WHOLE - weight));
    mix.add(Sign::Plus, Term::of(&at(position + 1.0)?).times(weight));
    Some(mix.over(WHOLE))
}

/// The mean when each value holds until the next. Over no time at all, it is the last value.
fn time_average(course: &Course, contents: &Contents<'_>) -> Option<f64> {
    let (earlier, start) = contents.earlier.unwrap_or((&course.first, course.first.time));
    if start == contents.end {
        return course.last.value.as_f64();
    }
    let mut area = course.area.clone();
    area.add(Sign::Plus, Term::of(&earlier.value).times(course.first.time.abs_diff(start)));
    area.add(Sign::Plus, Term::of(&course.last.value).times(contents.end.abs_diff(course.last.time)));
    Some(area.over(contents.end.abs_diff(start)))
}
