//! The steps that aggregate. Esper's own sums round as they go, so those are worked out from each window's values.

use FieldType::{Float, Integer, Timestamp};
use penstock_model::{duration::Duration, resolved::Window, schema::FieldType};
use serde::Deserialize;

use super::{
    Exact, Flow, Module, Step, clause, micros,
    row::{Cell, Parts, Row},
    span, syntax,
    turns::{Arrival, side},
};

/// Each event is held once for every window that it is in.
const MOST_OVERLAPS: i64 = 1_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    fields: Vec<String>,
    functions: Vec<String>,
    percentile: f64,
    #[serde(default)]
    also: Vec<Further>,
    window: Option<Window>,
    every: Option<Duration>,
    #[serde(default)]
    empty_windows: bool,
    size: Option<u64>,
    timeout: Option<Duration>,
    gap: Option<Duration>,
}

#[derive(Deserialize)]
struct Further {
    field: String,
    function: String,
    percentile: Option<f64>,
}

/// The aggregates of a step, and the conditions that none has overflowed.
#[derive(Default)]
struct Results {
    cells: Vec<Cell>,
    conditions: Vec<String>,
}

impl Parameters {
    fn results(&self, row: &Row<'_>) -> Exact<Results> {
        let all = self.fields.iter().flat_map(|field| self.functions.iter().map(move |it| (field, it, None)));
        let mut results = Results::default();
        for (field, function, percent) in all.chain(self.also.iter().map(|it| (&it.field, &it.function, it.percentile)))
        {
            let (key, kind) = row.key(field)?;
            let value = row.field(field)?.columns().first().map_or("", |column| column.0);
            let of = |method: &str, more: &str| format!("Penstock.{method}Of(window({value}){more})");
            let percentile = |percent| of("percentile", &format!(", {}", syntax::float(percent)));
            let (text, kind) = match function.as_str() {
                "count" => (format!("count({value})"), Integer),
                "countDistinct" => (format!("count(distinct {key})"), Integer),
                "min" | "max" => (format!("{function}({value})"), kind),
                "first" | "last" => (format!("cast({}, {})", of(function, ""), syntax::type_name(kind)), kind),
                "sum" => (of(if kind == Integer { "wholeSum" } else { "sum" }, ""), kind),
                "avg" | "stddev" => (of(function, ""), Float),
                "median" => (percentile(50.0), Float),
                "percentile" => (percentile(percent.unwrap_or(self.percentile)), Float),
                _ => return Err(format!("Esper has no aggregate like `{function}`")),
            };
            if function == "sum" {
                results.conditions.push(format!("(count({value}) = 0 or {text} is not null)"));
            }
            results.cells.push(Cell::of(text, kind));
        }
        Ok(results)
    }
}

fn listed(keys: &[(String, FieldType)]) -> Option<String> {
    Some(keys.iter().map(|(key, _)| key.as_str()).collect::<Vec<_>>().join(", ")).filter(|all| !all.is_empty())
}

/// What gives each group a data window of its own.
fn for_each(keys: &[(String, FieldType)]) -> String {
    listed(keys).map(|keys| format!("#groupwin({keys})")).unwrap_or_default()
}

fn in_millis(micros: &str) -> Cell {
    Cell::of(format!("Math.floorDiv({micros}, 1000L)"), Timestamp)
}

fn cells(keys: &[(String, FieldType)]) -> Vec<Cell> {
    keys.iter().map(|(key, kind)| Cell::of(key, *kind)).collect()
}

impl<'a> Module<'a> {
    pub(super) fn moving_aggregate(&mut self, step: &Step<'a>) -> Exact<()> {
        let (parameters, keys, input) = (step.parameters::<Parameters>()?, step.keys(0)?, &step.inputs[0]);
        let window = match parameters.window.ok_or("it has no window")? {
            // A query's window holds its start, and so is a nanosecond longer.
            Window::Time(length) => span(match Duration::from_nanos(length.nanos() - 1).map(micros) {
                Some(Ok(closed)) => closed,
                _ => micros(length)? - 1,
            }),
            Window::Events(count) => format!("{}#length({count})", for_each(&keys)),
        };
        let Results { cells, conditions } = parameters.results(&step.row())?;
        let rest =
            format!("from {}{window}{}{}", input.name, clause("group by", listed(&keys)), clause("having", conditions));
        self.emit(
            step,
            0,
            &Parts { inputs: vec![step.row()], computed: cells, ..Parts::default() },
            ("_time", &rest),
            input,
        )
    }

    pub(super) fn window_aggregate(&mut self, step: &Step<'a>) -> Exact<()> {
        let (parameters, keys, row) = (step.parameters::<Parameters>()?, step.keys(0)?, step.row());
        let Some(Window::Time(length)) = parameters.window else { return Err("it has no window".into()) };
        let (length, every) = (micros(length)?, micros(parameters.every.unwrap_or(length))?);
        if parameters.empty_windows {
            return Err("it has `emptyWindows`".into());
        } else if length / every.max(1) > MOST_OVERLAPS {
            return Err(format!("each event would be held for more than {MOST_OVERLAPS} windows"));
        }
        let held = Row::new(row.fields, &|column| format!("_h.`{column}`"));
        let Results { cells: results, conditions } = parameters.results(&held)?;
        let holder = self.holder(step, &row.cell.columns());
        let columns: String = row.cell.columns().iter().map(|(name, _)| format!("{name}, ")).collect();
        let windows = format!("select {columns}_end from Penstock.windows(_time, {length}L, {every}L)@type(_End)");
        self.write(format!(
            "insert into {holder}\nselect {columns}_end - 1L as _time\nfrom {}[{windows}]",
            step.inputs[0].name
        ));

        // Named anew, since a port's statement cannot be the one that empties the holder.
        let (mut columns, mut named) = (vec!["_time".to_owned()], Vec::new());
        for (index, cell) in cells(&keys).iter().chain(&results).enumerate() {
            let (text, kind) = cell.columns()[0];
            columns.push(format!("{text} as _{index}"));
            named.push(Cell::of(format!("_{index}"), kind));
        }
        let groups = listed(&[&[("_time".to_owned(), Integer)], &keys[..]].concat());
        let rest = format!("{}{}\norder by _time", clause("group by", groups), clause("having", conditions));
        let due = self.release(step, &holder, &columns.join(", "), &rest);
        let bounds = [in_millis(&format!("_time + 1L - {length}L")), in_millis("_time + 1L")];
        let computed = [&bounds[..], &named.split_off(keys.len())].concat();
        let parts = Parts { inputs: Vec::new(), group: named, computed };
        self.emit(step, 0, &parts, ("_time", &format!("from {}", due.name)), &Flow { has_window_times: true, ..due })
    }

    /// A session is a batch of any size, whose timeout counts from its last event.
    pub(super) fn batch_aggregate(&mut self, step: &Step<'a>) -> Exact<()> {
        step.check_times()?;
        let parameters = step.parameters::<Parameters>()?;
        let size = parameters.size;
        let from = if parameters.gap.is_some() { "max" } else { "min" };
        let (source, row, keys, time, window) = match parameters.timeout.or(parameters.gap).map(micros).transpose()? {
            None => (
                step.inputs[0].clone(),
                step.row(),
                step.keys(0)?,
                "_time",
                format!("#length_batch({})", size.unwrap_or(1)),
            ),
            // Each event sets an alarm. One that does not end the batch lies in it, with nulls for its values.
            Some(timeout) => {
                let alarms = Arrival { rank: 1, side: None, delay: timeout, input: 0 };
                let merged = self.merge(step, &[Arrival::of(0), alarms])?;
                let keys = step.keys(0)?.into_iter().enumerate().map(|(part, (_, kind))| (format!("_key{part}"), kind));
                let time = "case when _input = 0 then _time end";
                let is_over = format!("_input = 1 and _time - {from}({time}) >= {timeout}L");
                let is_full = size.map(|size| format!("count({time}) >= {size} or ")).unwrap_or_default();
                let window = format!("#expr_batch({is_full}coalesce({is_over}, false))");
                (merged, side(step.inputs[0].fields, 0, |column| column), keys.collect(), time, window)
            }
        };
        let Results { cells: results, conditions } = parameters.results(&row)?;
        let bounds = ["min", "max"].map(|function| in_millis(&format!("{function}({time})")));
        let parts = Parts { inputs: Vec::new(), group: cells(&keys), computed: [&bounds[..], &results].concat() };
        let from = format!("from {}{}{window}", source.name, for_each(&keys));
        let rest = format!("{from}{}{}", clause("group by", listed(&keys)), clause("having", conditions));
        self.emit(step, 0, &parts, ("max(_time)", &rest), &source)
    }
}
