//! The windows by which a SELECT groups, in all their spellings.

use penstock_model::duration::Duration;
use serde_json::{Value as Json, json};
use sqlparser::ast::{Expr, Value};

use super::{
    calls::Call,
    functions::wrong_count,
    measures::{Measure, no_duration},
    mistake::{Checked, Mistake, Span, invalid, unsupported},
    scope::{Scope, written},
    source::bytes,
    term::Term,
};

pub const START: &str = "windowStart";
pub const END: &str = "windowEnd";
/// `window_time` is this many nanoseconds before a window's end, as in Flink.
pub const LAST_INSTANT: i64 = 1_000_000;
/// The windows that one event can be in.
const OVERLAP: i64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Window {
    Fixed { size: Duration, every: Duration },
    Session { gap: Duration },
    Batch { size: u64 },
}

/// The text of a measure, and its place.
type Length<'t> = (&'t str, Span);

pub fn measure(expr: &Expr) -> Checked<Length<'_>> {
    match expr {
        Expr::Value(value) if let Value::Placeholder(text) = &value.value => Ok((text, bytes(expr))),
        other => no_duration(&other.to_string(), &bytes(other)).fail(),
    }
}

fn positive((text, span): Length<'_>) -> Checked<Duration> {
    match Measure::duration(text, &span)? {
        Duration::ZERO => invalid(&span, "a window's length must be more than 0").fail(),
        duration => Ok(duration),
    }
}

fn plain(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}

pub fn is_bound(name: &str) -> bool {
    matches!(plain(name).as_str(), "windowstart" | "windowend" | "windowtime")
}

pub fn is_window(name: &str) -> bool {
    ["TUMBLE", "HOP", "SESSION"].iter().any(|it| it.eq_ignore_ascii_case(name))
}

impl Window {
    pub fn tumbling(size: Length<'_>) -> Checked<Self> {
        match Measure::read(size.0, &size.1)? {
            Measure::Events(0) => invalid(&size.1, "a window must hold at least one event").fail(),
            Measure::Events(size) => Ok(Self::Batch { size }),
            _ => positive(size).map(|size| Self::Fixed { size, every: size }),
        }
    }

    pub fn hopping(size: Length<'_>, every: Length<'_>) -> Checked<Self> {
        if let Measure::Events(_) = Measure::read(size.0, &size.1)? {
            return unsupported(&size.1, "a hopping window of events")
                .help("for the last ten events, write AVG(x) OVER (ROWS 9 PRECEDING)")
                .fail();
        }
        let (span, size, every) = (every.1.clone(), positive(size)?, positive(every)?);
        if size.max(every).nanos() / size.min(every).nanos() > OVERLAP {
            return invalid(&span, format!("a window's size and slide may differ by at most a factor of {OVERLAP}"))
                .fail();
        }
        Ok(Self::Fixed { size, every })
    }

    pub fn session(gap: Length<'_>) -> Checked<Self> {
        Ok(Self::Session { gap: positive(gap)? })
    }

    /// Reads `TUMBLE(…, size)`, `HOP(…, slide, size)` or `SESSION(…, gap)`, and returns the arguments before those.
    pub fn of_call<'c, 'e>(name: &str, call: &'c Call<'e>) -> Checked<(Self, &'c [&'e Expr])> {
        let usage = "TUMBLE(time, size), HOP(time, slide, size) or SESSION(time, gap)";
        let is_length = |it: &&&Expr| matches!(it, Expr::Value(_));
        let lengths = call.arguments.iter().rev().take_while(is_length).count();
        let (before, lengths) = call.arguments.split_at(call.arguments.len() - lengths);
        let window = match (name, lengths) {
            ("TUMBLE", [size]) => Self::tumbling(measure(size)?)?,
            ("HOP", [slide, size]) => Self::hopping(measure(size)?, measure(slide)?)?,
            ("SESSION", [gap]) => Self::session(measure(gap)?)?,
            ("TUMBLE", [_, offset]) | ("HOP", [_, _, offset]) => {
                return unsupported(&bytes(*offset), "a window's offset")
                    .help("the element `calendar-aggregate` has windows for local days and shifts")
                    .fail();
            }
            _ => return wrong_count(&call.name, usage, &call.span).fail(),
        };
        Ok((window, before))
    }

    /// Warns of a hop that is longer than its window, which comes of writing the size first.
    pub fn gaps(self, span: &Span) -> Option<Mistake> {
        let Self::Fixed { size, every } = self else { return None };
        let message = format!("a window of {size} begins only every {every}, so the events in between are left out");
        let mistake = invalid(span, message).help("HOP takes the slide first, and then the size");
        (every > size).then_some(mistake.warning())
    }

    /// The element that keeps it, and its parameters.
    pub fn step(self) -> (&'static str, Json) {
        match self {
            Self::Fixed { size, every } if size == every => ("window-aggregate", json!({"window": size})),
            Self::Fixed { size, every } => ("window-aggregate", json!({"window": size, "every": every})),
            Self::Session { gap } => ("session-aggregate", json!({"gap": gap})),
            Self::Batch { size } => ("batch-aggregate", json!({"size": size})),
        }
    }

    /// What `window_start`, `window_end` and `window_time` stand for; `None` for any other name.
    pub fn bound(self, name: &str, span: &Span) -> Option<Term> {
        let shifted =
            |term, operator, by| Term::infix(span, operator, [term, Term::duration(span, by)]).timestamp(true);
        let last = Term::bound(span, END);
        // In SQL a session ends with its gap, and that is when it is emitted.
        let end = if let Self::Session { gap } = self { shifted(last, "+", gap) } else { last };
        match (plain(name).as_str(), self) {
            ("windowstart", _) => Some(Term::bound(span, START)),
            ("windowend", _) | ("windowtime", Self::Session { .. } | Self::Batch { .. }) => Some(end),
            ("windowtime", _) => Some(shifted(end, "-", Duration::from_nanos(LAST_INSTANT)?)),
            _ => None,
        }
    }

    fn stands_for(self, name: &str, term: &Term) -> bool {
        self.bound(name, &term.span).is_some_and(|it| it.cel == term.cel)
    }

    pub fn is_bound(self, term: &Term) -> bool {
        ["window_start", "window_end", "window_time"].iter().any(|name| self.stands_for(name, term))
    }

    /// If a term is one of its bounds: how far that can be from the time of the window's event.
    pub fn lag(self, term: &Term) -> Option<i64> {
        match self {
            _ if self.stands_for("window_time", term) => Some(LAST_INSTANT),
            Self::Fixed { size, .. } if self.is_bound(term) => Some(size.nanos().max(LAST_INSTANT + 1)),
            _ => None,
        }
    }
}

impl Scope<'_> {
    /// Reads Flink's `TUMBLE_START(time, size)` and its kin; `None` for any other call.
    pub fn window_bound(&self, call: &Call<'_>) -> Option<Checked<Term>> {
        let (kind, bound) = call.name.split_once('_').filter(|(kind, _)| is_window(kind))?;
        let bound = ["START", "END", "ROWTIME"].into_iter().find(|it| *it == bound)?.trim_start_matches("ROW");
        let read = || {
            let (window, times) = Window::of_call(kind, call)?;
            times.iter().try_for_each(|time| self.window_time(time))?;
            let term = window.bound(&format!("window{bound}"), &call.span).filter(|_| self.window == Some(window));
            term.ok_or_else(|| {
                invalid(&call.span, format!("{} does not match a window in GROUP BY", call.name))
                    .help("give it the same arguments, or write window_start and window_end")
                    .into()
            })
        };
        Some(read())
    }

    pub fn window_time(&self, expr: &Expr) -> Checked<()> {
        self.event_time(expr, "leave the column out, as in GROUP BY TUMBLE(5m), to go by the events' times")
    }

    /// Windows go by event time, so a query must not seem to say otherwise.
    pub fn event_time(&self, expr: &Expr, without: &str) -> Checked<()> {
        let term = self.term_of_event(expr)?;
        if self.relation.lag(&term).is_some_and(|lag| lag <= LAST_INSTANT) {
            return Ok(());
        }
        let column = |field: &str| {
            let column = self.relation.columns.iter().find(|it| it.field == field);
            written(column.map_or(field, |it| &it.name))
        };
        let help = self.relation.time().map_or(without.to_owned(), |time| format!("that is `{}`", column(time)));
        invalid(&term.span, format!("`{expr}` is not the time of these events")).help(help).fail()
    }
}
