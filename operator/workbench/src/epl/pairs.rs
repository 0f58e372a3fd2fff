//! The steps with several inputs.

use penstock_model::duration::Duration;
use serde::Deserialize;

use super::{
    Exact, Module, Step, clause, micros,
    row::{Parts, Row},
    span,
    turns::{Arrival, same_group, side},
};

#[derive(Deserialize)]
struct Parameters {
    within: Option<Duration>,
}

fn within(step: &Step<'_>) -> Exact<Option<i64>> {
    step.parameters::<Parameters>()?.within.map(micros).transpose()
}

/// The events of the first `count` inputs, where `read` makes an expression of an input's number and column.
fn sides<'a>(step: &Step<'a>, count: usize, read: impl Fn(usize, String) -> String) -> Parts<'a> {
    let row = |input: usize| -> Row<'a> { side(step.inputs[input].fields, input, |column| read(input, column)) };
    Parts { inputs: (0..count).map(row).collect(), ..Parts::default() }
}

impl<'a> Module<'a> {
    pub(super) fn union(&mut self, step: &Step<'a>) -> Exact<()> {
        let arrivals: Vec<_> =
            (0..step.inputs.len()).map(|input| Arrival { side: Some(0), ..Arrival::of(input) }).collect();
        let merged = self.merge(step, &arrivals)?;
        self.emit(step, 0, &sides(step, 1, |_, column| column), ("_time", &format!("from {}", merged.name)), &merged)
    }

    pub(super) fn compose(&mut self, step: &Step<'a>) -> Exact<()> {
        let (within, merged) = (within(step)?, self.merge(step, &[0, 1].map(Arrival::of))?);
        // `lastever` passes over nulls.
        let latest = |input, column: String| {
            let last = |value: &str| format!("lastever({value}, _input = {input})");
            format!("(case when {} then {} end)", last(&format!("{column} is not null")), last(&column))
        };
        let keys: Vec<_> = (0..step.keys(0)?.len()).map(|part| format!("_key{part}")).collect();
        let is_recent = |input| {
            let time = latest(input, "_time".to_owned());
            within.map_or(format!("{time} is not null"), |within| format!("_time - {time} <= {within}L"))
        };
        let groups = clause("group by", Some(keys.join(", ")));
        let rest = format!("from {}{groups}{}", merged.name, clause("having", [0, 1].map(is_recent)));
        self.emit(step, 0, &sides(step, 2, latest), ("_time", &rest), &merged)
    }

    pub(super) fn join(&mut self, step: &Step<'a>) -> Exact<()> {
        let (within, merged) = (within(step)?.unwrap_or_default(), self.merge(step, &[0, 1].map(Arrival::of))?);
        let conditions = ["_e._input != _o._input".into()].into_iter().chain(same_group(step, "_e", "_o"));
        let from = format!("from {0} as _e unidirectional, {0}{1} as _o", merged.name, span(within));
        let rest = format!("{from}{}\norder by _o._place", clause("where", conditions));
        let parts = sides(step, 2, |_, column| format!("coalesce(_e.{column}, _o.{column})"));
        self.emit(step, 0, &parts, ("_e._time", &rest), &merged)
    }

    pub(super) fn sequence(&mut self, step: &Step<'a>) -> Exact<()> {
        let (within, merged) = (within(step)?.unwrap_or_default(), self.merge(step, &[0, 1].map(Arrival::of))?);
        let (name, span) = (&merged.name, span(within));
        let earlier = ["_s._time > _o._time", "_s._place < _e._place"].map(str::to_owned);
        let earlier = clause("where", same_group(step, "_s", "_e").into_iter().chain(earlier));
        let conditions = same_group(step, "_e", "_o").into_iter().chain([
            format!("_o._time < _e._time and _e._time - _o._time <= {within}L"),
            format!("not exists (select * from {name}(_input = 1){span} as _s{earlier})"),
        ]);
        let from = format!("from {name}(_input = 1) as _e unidirectional, {name}(_input = 0){span} as _o");
        let rest = format!("{from}{}\norder by _o._place", clause("where", conditions));
        let parts = sides(step, 2, |input, column| format!("{}.{column}", ["_o", "_e"][input]));
        self.emit(step, 0, &parts, ("_e._time", &rest), &merged)
    }

    pub(super) fn absence(&mut self, step: &Step<'a>) -> Exact<()> {
        let within = within(step)?.unwrap_or_default();
        let deadlines = Arrival { rank: 2, delay: within, ..Arrival::of(0) };
        let merged = self.merge(step, &[Arrival { side: None, ..Arrival::of(1) }, deadlines])?;
        let answers = same_group(step, "_s", "_e").into_iter().chain([format!("_s._time > _e._time - {within}L")]);
        let answers =
            format!("select * from {}(_input = 1){} as _s{}", merged.name, span(within), clause("where", answers));
        let rest = format!("from {}(_input = 2) as _e\nwhere not exists ({answers})", merged.name);
        self.emit(step, 0, &sides(step, 1, |_, column| format!("_e.{column}")), ("_e._time", &rest), &merged)
    }
}
