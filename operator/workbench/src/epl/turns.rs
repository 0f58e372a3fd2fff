//! Penstock's order of events, in Esper.
//!
//! Penstock takes events of equal times in the order of a step's inputs, and what is due at a time after them. Esper
//! takes events as they come, and timers first. So a step for which that matters holds its events in a named window
//! until their millisecond is over. Then a *turn* goes through the steps from first to last, and each lets go of them
//! in order. Esper works through inserted events first in, first out, so a turn's phase `n` comes after all that was
//! inserted `n - 1` statements before.

use penstock_model::schema::{Field, FieldType};

use super::{
    Exact, Flow, Module, Step,
    row::{Cell, Row},
    syntax,
};

/// What starts the turns, and counts their phases.
pub fn statements(phases: usize) -> String {
    format!(
        "
// Some steps hold events until their millisecond is over. Then a turn lets each, in its phase, take them in order.
create schema _Alarm (_wait long);
create schema _Turn (_phase int);
create schema _End (_end long);
insert into _Due select current_timestamp as _at from pattern [every _a=_Alarm -> timer:interval(_a._wait / 1000.0)];
insert into _Turn select 0 as _phase from _Due where prior(1, _at) is not _at;
insert into _Turn select _phase + 1 as _phase from _Turn(_phase < {phases});
"
    )
}

/// Events that enter a merged stream.
pub struct Arrival {
    pub input: usize,
    /// Its `_input`, which orders equal times.
    pub rank: usize,
    /// The side whose columns its fields fill, if they are needed.
    pub side: Option<usize>,
    /// In microseconds. It makes an alarm of each event.
    pub delay: i64,
}

impl Arrival {
    pub fn of(input: usize) -> Self {
        Self { input, rank: input, side: Some(input), delay: 0 }
    }
}

/// The fields of one side of a merged stream. `read` makes an expression of each column.
pub fn side<'a>(fields: &'a [Field], side: usize, read: impl Fn(String) -> String) -> Row<'a> {
    Row::new(fields, &|column| read(format!("_{side}_{column}")))
}

/// The conditions that two events of a merged stream are of one group.
pub fn same_group(step: &Step<'_>, one: &str, other: &str) -> Vec<String> {
    (0..step.it.inputs[0].group_by.len()).map(|part| format!("{one}._key{part} is {other}._key{part}")).collect()
}

impl<'a> Module<'a> {
    /// A named window with these columns and a `_time`, whose events cause a turn when that has passed.
    pub(super) fn holder(&mut self, step: &Step<'_>, columns: &[(&str, FieldType)]) -> String {
        let name = self.name(&format!("{}_held", step.it.name));
        let columns: String =
            columns.iter().map(|(name, kind)| format!(", {name} {}", syntax::type_name(*kind))).collect();
        self.write(format!("create window {name}#keepall (_time long{columns})"));
        let wait = "max(1L, Math.floorDiv(_time, 1000L) + 1L - current_timestamp)";
        self.write(format!("insert into _Alarm\nselect {wait} as _wait\nfrom {name}"));
        name
    }

    /// Takes out of a holder what is due, once all the step's inputs have had their turn. `rest` follows the `where`.
    pub(super) fn release(&mut self, step: &Step<'a>, holder: &str, columns: &str, rest: &str) -> Flow<'a> {
        let phase = step.inputs.iter().map(|input| input.depth).max().unwrap_or_default() + 2;
        self.phases = self.phases.max(Some(phase));
        let name = self.name(&format!("{}_due", step.it.name));
        let now = "current_timestamp * 1000L";
        let now = self.until.map_or(now.into(), |until| format!("min({now}, {})", syntax::integer(until)));
        self.write(format!(
            "on _Turn(_phase = {phase})\ninsert into {name}\nselect and delete {columns}\nfrom {holder} as _h\nwhere _h._time < {now}{rest}"
        ));
        Flow { name, fields: &[], depth: phase + 1, has_window_times: step.inputs.iter().any(|it| it.has_window_times) }
    }

    /// One stream of a step's events and alarms, in Penstock's order. Each has its `_time`, its `_input`, its `_arrival`
    /// there, its `_place` in the order, `_key0` and so on for its group, and the columns of its [`side`].
    pub(super) fn merge(&mut self, step: &Step<'a>, arrivals: &[Arrival]) -> Exact<Flow<'a>> {
        let cell_of = |number: usize| side(step.inputs[number].fields, number, |column| column).cell;
        let mut sides: Vec<_> = arrivals.iter().filter_map(|arrival| arrival.side).collect();
        sides.sort_unstable();
        sides.dedup();
        let keys = step.keys(0)?.into_iter().enumerate().map(|(part, (_, kind))| Cell::of(format!("_key{part}"), kind));
        let own = ["_input", "_arrival"].map(|name| Cell::of(name, FieldType::Integer)).into_iter().chain(keys);
        let all = Cell::Object(None, own.chain(sides.into_iter().map(cell_of)).collect());
        let holder = self.holder(step, &all.columns());
        for &Arrival { input, rank, side, delay } in arrivals {
            let flow = &step.inputs[input];
            let time = if delay == 0 { "_time".into() } else { format!("_time + {delay}L as _time") };
            let mut columns = vec![time, format!("{rank}L as _input"), "count(*) as _arrival".into()];
            columns.extend(step.keys(input)?.iter().enumerate().map(|(part, (key, _))| format!("{key} as _key{part}")));
            columns.extend(
                side.map(|side| cell_of(side).filled_by(&Row::plain(flow.fields).cell))
                    .transpose()?
                    .unwrap_or_default(),
            );
            self.write(format!("insert into {holder}\nselect {}\nfrom {}", columns.join(", "), flow.name));
        }
        let columns: String = all.columns().iter().map(|(name, _)| format!(", {name}")).collect();
        let due = self.release(step, &holder, &format!("_time{columns}"), "\norder by _time, _input, _arrival");
        let name = self.name(&format!("{}_merged", step.it.name));
        self.write(format!("insert into {name}\nselect count(*) as _place, _time{columns}\nfrom {}", due.name));
        Ok(Flow { name, depth: due.depth + 1, ..due })
    }
}
