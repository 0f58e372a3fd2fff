//! One SELECT: FROM, WHERE, its window, HAVING, and its columns, in that order.

use penstock_model::schema::Field;
use sqlparser::ast::{Distinct, Expr, GroupByExpr, Select, SelectFlavor, Value};

use super::{
    aggregates::{is_aggregate, of_one_event},
    calls::Call,
    compiler::Compiler,
    from::TableWindow,
    mistake::{Checked, Span, all, both, invalid, unsupported},
    scope::{Relation, Scope},
    shape::Output,
    source::bytes,
    term::{Form, Term},
    windows::{Window, is_window},
};

const NEEDS_WINDOW: &str =
    "add a window, as in GROUP BY TUMBLE(5m), or give the aggregate one: AVG(x) OVER (RANGE 5m PRECEDING)";

/// A window, and where it is written.
type WrittenWindow = (Window, Span);

impl Compiler<'_, '_, '_, '_> {
    /// In a later branch of a union, `first` are the columns of the first.
    pub fn select(&mut self, select: &Select, scope: &str, first: &[Field]) -> Checked<Relation> {
        let Select {
            select_token,
            optimizer_hints,
            distinct,
            select_modifiers,
            top,
            top_before_distinct: _,
            projection,
            exclude,
            into,
            from,
            lateral_views,
            prewhere,
            selection,
            connect_by,
            group_by,
            cluster_by,
            distribute_by,
            sort_by,
            having,
            named_window,
            qualify,
            window_before_qualify: _,
            value_table_mode,
            flavor,
        } = select;
        let span = bytes(&select_token.0);
        let (GroupByExpr::Expressions(_, modifiers) | GroupByExpr::All(modifiers)) = group_by;
        let is_distinct = matches!(distinct, Some(Distinct::Distinct | Distinct::On(_)));
        let is_modified = select_modifiers.is_some() || value_table_mode.is_some() || !optimizer_hints.is_empty();
        self.source.refuse(
            span.start,
            &[
                ("DISTINCT", is_distinct, "GROUP BY the columns and a window, or let the element `deduplicate` follow"),
                ("TOP", top.is_some(), "the element `top-k` can follow the query"),
                ("EXCLUDE", exclude.is_some(), "write * EXCEPT (column)"),
                ("INTO", into.is_some(), "write INSERT INTO name SELECT …"),
                ("LATERAL VIEW", !lateral_views.is_empty(), "the element `unnest` makes an event of each item"),
                ("PREWHERE", prewhere.is_some(), "write WHERE"),
                ("CONNECT BY", !connect_by.is_empty(), ""),
                ("CLUSTER BY", !cluster_by.is_empty(), ""),
                ("DISTRIBUTE BY", !distribute_by.is_empty(), ""),
                ("SORT BY", !sort_by.is_empty(), ""),
                ("QUALIFY", qualify.is_some(), "put the SELECT in a subquery, and use WHERE"),
                ("GROUP BY ALL", matches!(group_by, GroupByExpr::All(_)), "list the columns"),
                ("WITH behind GROUP BY", !modifiers.is_empty(), ""),
                ("SELECT with a modifier or a hint", is_modified, ""),
                ("FROM before SELECT", *flavor != SelectFlavor::Standard, ""),
            ],
        )?;
        let table = self.joined(from, selection.as_ref(), &span, scope)?;
        let input = table.relation;
        let mut names = Scope::new(self.source, &input);
        names.named_windows = named_window;
        let listed = if let GroupByExpr::Expressions(listed, _) = group_by { listed.as_slice() } else { &[] };
        let (window, listed) = names.window_among(listed, table.window.as_ref(), &span)?;
        names.window = window.as_ref().map(|(window, _)| *window);

        let outputs = names.outputs(projection);
        names.aliases = outputs.iter().flatten().map(|it| (it.name.clone(), it.term.clone())).collect();
        let condition =
            selection.as_ref().map(|it| of_one_event(names.term_of_event(it)?, "WHERE", "use HAVING, or a subquery"));
        let (condition, mut outputs) = both(condition.transpose(), outputs)?;
        let groups = names.groups(&listed, &outputs, table.window.as_ref());
        let read = groups.iter().flatten().flat_map(|it| it.find(&|form| matches!(form, Form::Field(_))));
        names.grouped = Some(read.filter_map(Term::as_field).map(str::to_owned).collect());
        let (groups, having) = both(groups, having.as_ref().map(|it| names.term(it)).transpose())?;

        let filtered = self.filter(&format!("{scope}-where"), input.clone(), condition.as_ref());
        let (filtered, faulty) = filtered.map_or_else(|faulty| (input.clone(), Err(faulty)), |it| (it, Ok(())));
        let mut terms: Vec<_> = outputs.iter().map(|it| it.term.clone()).chain(having.clone()).collect();
        let rest = || {
            let grouped = match &window {
                Some((window, at)) => self.group(scope, filtered, (*window, at), &groups, &mut terms)?,
                None => {
                    ungrouped(&groups, &terms, having.as_ref())?;
                    self.slide(scope, filtered, &mut terms)?
                }
            };
            let kept = self.filter(&format!("{scope}-having"), grouped, terms.get(outputs.len()))?;
            for (output, term) in outputs.iter_mut().zip(&terms) {
                // So that the results keep a key that is selected only from a join's other side.
                let key = Some(kept.as_key(term))
                    .filter(|key| key.cel != term.cel && terms.iter().all(|it| it.cel != key.cel));
                output.term = key.unwrap_or_else(|| term.clone());
            }
            outputs.iter_mut().zip(first).for_each(|(output, field)| output.follow(field));
            self.shape(scope, kept, &outputs, &span)
        };
        Ok(both(faulty, { rest }())?.1)
    }
}

/// Refuses what needs a window, in a SELECT that has none.
fn ungrouped(groups: &[Term], terms: &[Term], having: Option<&Term>) -> Checked<()> {
    let is_whole = |it: &&Term| matches!(&it.form, Form::Aggregate(aggregate) if aggregate.over.is_none());
    let aggregate = terms.iter().flat_map(|term| term.find(&is_aggregate)).find(is_whole);
    match (groups.first().or(aggregate), having) {
        (Some(term), _) => {
            let what = if groups.is_empty() { "an aggregate" } else { "GROUP BY" };
            invalid(&term.span, format!("{what} needs a window, since a stream never ends")).help(NEEDS_WINDOW).fail()
        }
        (None, Some(having)) => {
            invalid(&having.span, "HAVING needs GROUP BY").help("use WHERE, around a subquery if need be").fail()
        }
        (None, None) => Ok(()),
    }
}

impl Scope<'_> {
    /// The window of a SELECT, wherever it is written, and the other items of its GROUP BY.
    fn window_among<'e>(
        &self,
        listed: &'e [Expr],
        of_table: Option<&TableWindow>,
        select: &Span,
    ) -> Checked<(Option<WrittenWindow>, Vec<&'e Expr>)> {
        let clauses = self.source.clauses.get(&select.start);
        let mut windows: Vec<_> = of_table.map(|it| (it.window, it.span.clone())).into_iter().collect();
        windows.extend(clauses.and_then(|it| it.window.clone()));
        let mut others = Vec::new();
        for expr in listed {
            match expr {
                Expr::Function(function) if is_window(&function.name.to_string()) => {
                    let call = Call::of(function)?.plain()?;
                    let (window, times) = Window::of_call(&call.name, &call)?;
                    times.iter().try_for_each(|time| self.window_time(time))?;
                    windows.push((window, call.span.clone()));
                }
                other => others.push(other),
            }
        }
        match (windows.as_slice(), clauses.and_then(|it| it.changes.as_ref())) {
            ([_, (_, second), ..], _) => invalid(second, "this SELECT already has a window").fail(),
            ([_], Some(changes)) => unsupported(changes, "EMIT CHANGES with a window")
                .help("a window's result comes once, when it closes: write EMIT FINAL, or nothing")
                .fail(),
            _ => Ok((windows.pop(), others)),
        }
    }

    /// What GROUP BY lists besides its window. A number is the place of a column.
    fn groups(&self, listed: &[&Expr], outputs: &[Output], of_table: Option<&TableWindow>) -> Checked<Vec<Term>> {
        let group = |expr: &&Expr| match expr {
            Expr::Value(value) if let Value::Number(place, _) = &value.value => {
                let output = place.parse::<usize>().ok().and_then(|place| outputs.get(place.checked_sub(1)?));
                let output = output.ok_or_else(|| invalid(&bytes(*expr), format!("there is no column {place}")))?;
                Ok(Term { span: bytes(*expr), ..output.term.clone() })
            }
            other => self.term(other),
        };
        let is_bound = |term: &Term| self.window.is_some_and(|window| window.is_bound(term));
        let (bounds, groups): (Vec<_>, Vec<_>) = all(listed.iter().map(group))?.into_iter().partition(is_bound);
        if let Some(TableWindow { span, partition, window }) = of_table {
            let is_fixed = !matches!(window, Window::Session { .. });
            let covers =
                |some: &[Term], all: &[Term]| some.iter().all(|it| all.iter().any(|other| other.cel == it.cel));
            if bounds.is_empty() {
                return invalid(span, "a window in FROM needs GROUP BY window_start, window_end").fail();
            } else if !(is_fixed && partition.is_empty() || covers(partition, &groups) && covers(&groups, partition)) {
                return invalid(span, "a session's PARTITION BY and its GROUP BY must have the same columns")
                    .help("write SESSION(TABLE stream PARTITION BY column, …) for sessions of each group")
                    .fail();
            }
        }
        all(groups.into_iter().map(|it| of_one_event(it, "GROUP BY", "group by columns, or by what is made of them")))
    }
}
