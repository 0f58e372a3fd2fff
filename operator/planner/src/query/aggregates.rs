//! Calls of aggregates, over a group or OVER a sliding window.

use std::rc::Rc;

use penstock_model::duration::Duration;
use sqlparser::ast::{
    Expr, NamedWindowDefinition, NamedWindowExpr, NullTreatment, OrderByExpr, OrderByOptions, OrderBySort, Value,
    WindowFrame, WindowFrameBound, WindowFrameUnits, WindowSpec, WindowType,
};

use super::{
    calls::Call,
    functions::wrong_count,
    measures::Measure,
    mistake::{Checked, Span, invalid, unsupported},
    operators::choose,
    scope::Scope,
    source::{bytes, in_bytes},
    term::{Aggregate, Form, Over, Term},
    windows,
};

/// SQL's names, the standard elements' function, and what is made of its result `0` and the count of values `1`.
const AGGREGATES: [(&str, &str, &str); 18] = [
    ("COUNT", "count", ""),
    ("COUNT_DISTINCT APPROX_COUNT_DISTINCT", "countDistinct", ""),
    ("SUM", "sum", ""),
    ("AVG", "avg", ""),
    ("MIN", "min", ""),
    ("MAX", "max", ""),
    ("MEDIAN", "median", ""),
    ("PERCENTILE PERCENTILE_CONT", "percentile", ""),
    ("FIRST_VALUE FIRST EARLIEST_BY_OFFSET", "first", ""),
    ("LAST_VALUE LAST LATEST_BY_OFFSET", "last", ""),
    ("TIME_AVG", "timeAvg", ""),
    ("DELTA", "delta", ""),
    ("RATE", "rate", ""),
    ("STDDEV_POP", "stddev", ""),
    ("STDDEV_SAMP STDDEV STDDEV_SAMPLE", "stddev", "#1 > 1 ? #0 * sqrt(double($1) / (#1 - 1)) : null"),
    ("VAR_POP", "stddev", "#0 * #0"),
    ("VAR_SAMP VARIANCE", "stddev", "#1 > 1 ? #0 * #0 * #1 / (#1 - 1) : null"),
    ("LAG", "first", ""),
];
const FRAMES: &str = "write RANGE BETWEEN 30s PRECEDING AND CURRENT ROW, or ROWS BETWEEN 9 PRECEDING AND CURRENT ROW";

pub fn is_aggregate(form: &Form) -> bool {
    matches!(form, Form::Aggregate(_))
}

/// Refuses what only a window's step can give.
pub fn of_one_event(term: Term, place: &str, help: &str) -> Checked<Term> {
    match term.find(&|form| matches!(form, Form::Aggregate(_) | Form::Bound(_))).first() {
        Some(inner) => {
            invalid(&inner.span, format!("{place} sees one event at a time, and no window")).help(help).fail()
        }
        None => Ok(term),
    }
}

fn aggregate(
    function: &'static str,
    of: Option<&Term>,
    percentile: Option<f64>,
    over: &Option<Over>,
    span: &Span,
) -> Term {
    let form = Form::Aggregate(Rc::new(Aggregate { function, percentile, over: over.clone() }));
    let term = Term::new(span, form, of.cloned().into_iter().collect());
    let is_timestamp = ["min", "max", "first", "last"].contains(&function) && of.is_some_and(|it| it.is_timestamp);
    let may_be_null = function == "rate" || term.may_be_null && !function.starts_with("count");
    term.nullable(may_be_null).timestamp(is_timestamp)
}

fn number(expr: &Expr) -> Option<f64> {
    let Expr::Value(value) = expr else { return None };
    if let Value::Number(digits, _) = &value.value { digits.parse().ok() } else { None }
}

fn whole(expr: &Expr) -> Option<u32> {
    number(expr).filter(|it| it.fract() == 0.0 && *it < f64::from(u32::MAX)).map(|it| it as u32)
}

impl Scope<'_> {
    /// `None` if the call is of no aggregate.
    pub fn aggregate(&self, call: &Call<'_>) -> Option<Checked<Term>> {
        let (_, function, template) =
            AGGREGATES.iter().find(|(names, ..)| names.split(' ').any(|it| it == call.name))?;
        Some(if call.name == "LAG" { self.lag(call) } else { self.summary(call, function, template) })
    }

    fn summary(&self, call: &Call<'_>, function: &'static str, template: &'static str) -> Checked<Term> {
        let Call { name, span, arguments, has_star, is_distinct, filter, within_group, nulls, over } = call;
        let function = match function {
            "count" if *is_distinct => "countDistinct",
            "min" | "max" | "countDistinct" => function,
            _ if *is_distinct => return unsupported(span, format!("{name} with DISTINCT")).fail(),
            _ => function,
        };
        if *nulls == Some(NullTreatment::RespectNulls) {
            return unsupported(span, "RESPECT NULLS").help("aggregates pass over nulls").fail();
        }
        let (of, fraction) = match (function, arguments.as_slice(), *within_group) {
            ("count", [], []) if *has_star => (None, None),
            ("percentile", [of, fraction], []) => (Some(*of), Some(*fraction)),
            ("percentile", [fraction], [order]) => (Some(ascending(order)?), Some(*fraction)),
            ("percentile", ..) => return wrong_count(name, "PERCENTILE(x, 0.95)", span).fail(),
            (_, [of], []) => (Some(*of), None),
            _ => return wrong_count(name, &format!("{name}(x)"), span).fail(),
        };
        let percentile = fraction.map(|expr| {
            let percent = number(expr).filter(|it| *it <= 1.0).map(|it| (it * 1e12).round() / 1e10);
            percent.ok_or_else(|| invalid(&bytes(expr), "a percentile is a number from 0 to 1").help("write 0.95"))
        });
        let mut of = of.map(|it| self.argument(it)).transpose()?;
        if let Some(condition) = filter {
            let value = of.unwrap_or_else(|| Term::literal(span, 1));
            of = Some(choose(self.argument(condition)?, value, Term::null(span), span));
        }
        let over = over.map(|over| self.over(over, None, span)).transpose()?;
        let result = aggregate(function, of.as_ref(), percentile.transpose()?, &over, span);
        if template.is_empty() {
            return Ok(result);
        }
        let count = template.contains("#1").then(|| aggregate("count", of.as_ref(), None, &over, span));
        Ok(Term::made(span, template, [result].into_iter().chain(count).collect::<Vec<_>>()).nullable(true))
    }

    /// The value `n` events ago is the first of the last `n + 1`, once there are as many.
    fn lag(&self, call: &Call<'_>) -> Checked<Term> {
        let (span, usage) = (&call.span, "LAG(x, 1, default) OVER (PARTITION BY key ORDER BY time)");
        Call { name: call.name.clone(), span: span.clone(), arguments: Vec::new(), over: None, ..*call }.plain()?;
        let back = call.arguments.get(1).map_or(Some(1), |it| whole(it));
        let (Some(back), Some(over), 1..=3) = (back, call.over, call.arguments.len()) else {
            return wrong_count("LAG", usage, span).fail();
        };
        let over = Some(self.over(over, Some(back), span)?);
        let value = self.argument(call.arguments[0])?;
        let first = match value.may_be_null {
            // In a list, a null is a value that `first` does not pass over.
            true => {
                let list = Term::made(span, "[$0]", [value.clone()]).nullable(false);
                Term::made(span, "#0[0]", [aggregate("first", Some(&list), None, &over, span)]).nullable(true)
            }
            false => aggregate("first", Some(&value), None, &over, span),
        };
        let is_full = Term::infix(span, ">", [aggregate("count", None, None, &over, span), Term::literal(span, back)]);
        let default = call.arguments.get(2).map_or(Ok(Term::null(span)), |it| self.argument(it))?;
        Ok(choose(is_full, first.timestamp(value.is_timestamp), default, span))
    }

    fn argument(&self, expr: &Expr) -> Checked<Term> {
        of_one_event(self.term_of_event(expr)?, "an aggregate's argument", "work the inner one out in a subquery")
    }

    /// `back` takes the place of a frame.
    fn over(&self, over: &WindowType, back: Option<u32>, span: &Span) -> Checked<Over> {
        let WindowSpec { window_name, partition_by, order_by, window_frame } = self.window_spec(over)?;
        if let Some(name) = window_name {
            return unsupported(&in_bytes(name.span), "a window that builds on another").fail();
        }
        match order_by.as_slice() {
            [] => {}
            [order] => {
                self.event_time(ascending(order)?, "leave ORDER BY out: events come in the order of their times")?
            }
            [_, second, ..] => return unsupported(&bytes(second), "ORDER BY with several columns").fail(),
        }
        let window = match (back, window_frame) {
            (Some(back), _) => format!("{} events", u64::from(back) + 1),
            (None, Some(frame)) => extent(frame, span)?,
            (None, None) => {
                return unsupported(span, "OVER without a frame, which would never end,").help(FRAMES).fail();
            }
        };
        Ok(Over { partition: super::mistake::all(partition_by.iter().map(|it| self.argument(it)))?, window })
    }

    fn window_spec<'e>(&'e self, over: &'e WindowType) -> Checked<&'e WindowSpec> {
        let name = match over {
            WindowType::WindowSpec(spec) => return Ok(spec),
            WindowType::NamedWindow(name) => name,
        };
        match self.named_windows.iter().find(|it| it.0.value.eq_ignore_ascii_case(&name.value)) {
            Some(NamedWindowDefinition(_, NamedWindowExpr::WindowSpec(spec))) => Ok(spec),
            _ => invalid(&in_bytes(name.span), format!("there is no window `{}`", name.value))
                .help("define it after WHERE: WINDOW w AS (PARTITION BY key ORDER BY time ROWS 9 PRECEDING)")
                .fail(),
        }
    }
}

fn ascending(order: &OrderByExpr) -> Checked<&Expr> {
    let OrderByExpr { expr, options: OrderByOptions { sort, nulls_first }, with_fill } = order;
    match (sort, nulls_first, with_fill) {
        (None | Some(OrderBySort::Asc), None, None) => Ok(expr),
        _ => unsupported(&bytes(expr), format!("ORDER BY {order}")).help("only the plain ascending order is").fail(),
    }
}

fn extent(WindowFrame { units, start_bound, end_bound }: &WindowFrame, span: &Span) -> Checked<String> {
    let refuse = |what: String| unsupported(span, what).help(FRAMES).fail();
    let reach = match (start_bound, end_bound) {
        (WindowFrameBound::Preceding(Some(reach)), None | Some(WindowFrameBound::CurrentRow)) => reach,
        (_, None | Some(WindowFrameBound::CurrentRow)) => return refuse(format!("a frame from {start_bound}")),
        (_, Some(end)) => return refuse(format!("a frame up to {end}")),
    };
    match (units, whole(reach)) {
        (WindowFrameUnits::Rows, Some(rows)) => Ok(format!("{} events", u64::from(rows) + 1)),
        (WindowFrameUnits::Rows, None) => invalid(&bytes(&**reach), "ROWS takes a whole number").help(FRAMES).fail(),
        (WindowFrameUnits::Range, _) => {
            let (text, at) = windows::measure(reach)?;
            let reach = Measure::duration(text, &at)?;
            // SQL's frame holds its start, and the window of `moving-aggregate` does not.
            Ok(Duration::from_nanos(reach.nanos() + 1).unwrap_or(reach).to_string())
        }
        (WindowFrameUnits::Groups, _) => refuse("GROUPS".to_owned()),
    }
}
