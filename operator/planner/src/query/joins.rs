//! Joins. The step `join` pairs events by key and time, and a filter behind it sees to the rest of the condition.

use penstock_model::{
    duration::Duration,
    schema::{Field, FieldType},
};
use serde_json::json;
use sqlparser::ast::{BinaryOperator, Expr, Join, JoinConstraint, JoinOperator, ObjectNamePart, TableWithJoins};

use super::{
    aggregates::of_one_event,
    compiler::Compiler,
    conditions::{SIDES, key, reach},
    from::Table,
    mistake::{Checked, Span, all, both, invalid, mistake, unsupported},
    operators::compare,
    scalars::chain,
    scope::{Column, Relation, Scope},
    source::bytes,
    term::Term,
};
use crate::{Code, limits, passes::offer::Offer};

/// What a SELECT says about one of its joins.
struct Joining<'q> {
    constraint: &'q JoinConstraint,
    within: Option<Duration>,
    /// Its WHERE, which may hold the key and the times too.
    selection: Option<&'q Expr>,
}

impl Compiler<'_, '_, '_, '_> {
    /// All tables of a FROM as one. `select` is the byte at which the SELECT starts.
    pub fn joined(
        &mut self,
        from: &[TableWithJoins],
        selection: Option<&Expr>,
        select: &Span,
        scope: &str,
    ) -> Checked<Table> {
        let within = self.source.clauses.get(&select.start).map(|it| &it.within);
        let (mut tables, mut joins) = (Vec::new(), 0);
        for TableWithJoins { relation, joins: others } in from {
            let comma = Joining { constraint: &JoinConstraint::None, within: None, selection };
            tables.push(self.from(relation, scope).map(|table| (table, comma)));
            for join in others {
                joins += 1;
                let within = within.and_then(|all| all.get(&joins)).copied();
                let joining = self.constraint(join).map(|constraint| Joining { constraint, within, selection });
                tables.push(joining.and_then(|joining| Ok((self.from(&join.relation, scope)?, joining))));
            }
        }
        let tables = all(tables)?;
        if let Some((table, _)) = tables.get(limits::QUERY_TABLES) {
            return invalid(&table.span, format!("a FROM has at most {} tables", limits::QUERY_TABLES))
                .help("join some of them in a WITH")
                .fail();
        }
        let mut tables = tables.into_iter();
        let (first, _) =
            tables.next().ok_or_else(|| invalid(select, "this SELECT has no FROM").help("name a stream"))?;
        tables.try_fold(first, |left, (right, joining)| {
            if let Some(window) = left.window.as_ref().or(right.window.as_ref()) {
                return unsupported(&window.span, "a JOIN of windows that are not aggregated")
                    .help("JOIN the streams WITHIN a time, and then GROUP BY TUMBLE(5m)")
                    .fail();
            }
            Ok(Table { relation: self.join(left.relation, right, &joining, scope)?, ..left })
        })
    }

    fn constraint<'j>(&self, Join { relation, global, join_operator }: &'j Join) -> Checked<&'j JoinConstraint> {
        use JoinOperator::*;
        let name = match join_operator {
            _ if *global => "GLOBAL JOIN",
            Join(JoinConstraint::Natural) | Inner(JoinConstraint::Natural) => "NATURAL JOIN",
            Join(constraint) | Inner(constraint) | CrossJoin(constraint) => return Ok(constraint),
            Left(_) | LeftOuter(_) => "LEFT JOIN",
            Right(_) | RightOuter(_) => "RIGHT JOIN",
            FullOuter(_) => "FULL JOIN",
            Semi(_) | LeftSemi(_) | RightSemi(_) => "SEMI JOIN",
            Anti(_) | LeftAnti(_) | RightAnti(_) => "ANTI JOIN",
            CrossApply | OuterApply => "APPLY",
            AsOf { .. } => "ASOF JOIN",
            StraightJoin(_) => "STRAIGHT_JOIN",
            ArrayJoin | LeftArrayJoin | InnerArrayJoin => "ARRAY JOIN",
        };
        unsupported(&self.source.find_before(name, bytes(relation).start), name)
            .help(
                "only JOIN … ON is; the element `absence` finds events without a partner, and `compose` the latest one",
            )
            .fail()
    }

    fn join(&mut self, left: Relation, right: Table, joining: &Joining<'_>, scope: &str) -> Checked<Relation> {
        let (span, name) = (&right.span, self.name(&format!("{scope}-join-{}", right.name)));
        let mut sides = [left, right.relation];
        let mut pairs = pairs(&sides, span)?;
        let stated = self.condition(&sides, &mut pairs, joining.constraint)?;
        let names = Scope::new(self.source, &pairs);
        let implied = joining.selection.into_iter().flat_map(|it| chain(it, &BinaryOperator::And));
        let implied: Vec<_> = implied.filter_map(|it| names.term(it).ok()).flat_map(|it| it.conjuncts()).collect();

        let within = joining.within.or_else(|| reach(stated.iter().chain(&implied), &pairs)).ok_or_else(|| {
            invalid(span, "this JOIN has no limit in time, so it would have to remember every event")
                .help("write JOIN b WITHIN 5m ON …, or ON … AND b.time BETWEEN a.time AND a.time + 5m")
        })?;
        let (mut keys, mut rest) = (Vec::new(), Vec::new());
        for condition in &stated {
            key(condition, &sides).map_or_else(|| rest.push(condition.clone()), |key| keys.push(key));
        }
        if keys.is_empty() {
            keys.extend(implied.iter().filter_map(|it| key(it, &sides)));
        }
        // To the step, null is a key like any other. In SQL it equals nothing.
        let unknown = keys.iter().filter(|key| key.iter().all(|it| it.may_be_null));
        let known: Vec<_> = unknown.map(|[left, _]| Term::made(span, "#0 != null", [left.clone()])).collect();
        let known = (!known.is_empty()).then(|| Term::infix(span, "&&", known));
        sides[0] = self.filter(&format!("{name}-known"), sides[0].clone(), known.as_ref())?;

        let mut hold = |side: usize| {
            let terms: Vec<_> = keys.iter().map(|key| sides[side].as_key(&key[side])).collect();
            let terms: Vec<_> = terms.iter().map(|term| ("key", term)).collect();
            self.hold(&format!("{name}-{}", SIDES[side]), sides[side].clone(), &terms)
        };
        let ((left, ours), (right, theirs)) = both(hold(0), hold(1))?;
        let key: Vec<_> = ours.iter().zip(&theirs).map(|(left, right)| json!({"left": left, "right": right})).collect();
        let mut joined =
            self.step(name.clone(), "join", &[&left, &right], json!({"within": within, "key": key}), span)?;
        (joined.columns, joined.times) = (pairs.columns.clone(), pairs.times.clone());
        joined.times.iter_mut().for_each(|(_, lag)| *lag = lag.saturating_add(within.nanos()));
        ours.iter().zip(&theirs).for_each(|(left, right)| note_equal(&mut joined, [left, right]));
        let whole = rest.first().zip(rest.last()).map(|(first, last)| first.span.start..last.span.end);
        self.filter(&format!("{name}-on"), joined, whole.map(|span| Term::infix(&span, "&&", rest)).as_ref())
    }

    /// The conditions that ON or USING states.
    fn condition(
        &self,
        sides: &[Relation; 2],
        pairs: &mut Relation,
        constraint: &JoinConstraint,
    ) -> Checked<Vec<Term>> {
        let columns = match constraint {
            JoinConstraint::None | JoinConstraint::Natural => return Ok(Vec::new()),
            JoinConstraint::On(condition) => {
                let condition = Scope::new(self.source, pairs).term(condition)?;
                return Ok(of_one_event(condition, "ON", "aggregate in a subquery")?.conjuncts());
            }
            JoinConstraint::UsingAlias(_, alias) => {
                return unsupported(&super::source::in_bytes(alias.span), "a name for USING").fail();
            }
            JoinConstraint::Using(columns) => columns,
        };
        all(columns.iter().map(|column| {
            let parts: Vec<_> = column.0.iter().filter_map(ObjectNamePart::as_ident).cloned().collect();
            let on = |side: usize| {
                let term = Scope::new(self.source, &sides[side]).name(&parts)?;
                Checked::Ok(term.held_in(&format!("{}.{}", SIDES[side], term.as_field().unwrap_or_default())))
            };
            let (left, right) = both(on(0), on(1))?;
            pairs.columns.iter_mut().for_each(|it| it.is_merged |= right.as_field() == Some(&it.field));
            compare(left, "==", right, &bytes(column))
        }))
    }
}

/// Lets the pairs' key stand in for the other side's field, where nobody could tell them apart.
fn note_equal(pairs: &mut Relation, [left, right]: [&String; 2]) {
    let (left, right) = (format!("{}.{left}", SIDES[0]), format!("{}.{right}", SIDES[1]));
    let form = |name| {
        pairs
            .offer
            .bind(0, name)
            .map(|it| (it.field.r#type, it.field.unit, it.field.means, it.field.optional, it.field.encoding))
    };
    let is_alike = form(&left) == form(&right);
    for (key, other) in [(&left, &right), (&right, &left)] {
        if is_alike && pairs.offer.key.fields().contains(key) {
            let is_equal = |it: &&mut Column| it.field == *other || it.equal_key.as_ref() == Some(other);
            pairs.columns.iter_mut().filter(is_equal).for_each(|it| it.equal_key = Some(key.clone()));
        }
    }
}

/// The rows that a join would give, before there is a step for it.
fn pairs(sides: &[Relation; 2], span: &Span) -> Checked<Relation> {
    let table = sides[1].columns.first().map(|it| &it.table);
    if let Some(table) = table.filter(|table| sides[0].columns.iter().any(|it| it.table == **table)) {
        return mistake(Code::DuplicateName, span, format!("FROM has `{table}` twice"))
            .help("give one an alias")
            .fail();
    }
    let named = || SIDES.into_iter().zip(sides);
    let object = |(name, side): (&str, &Relation)| Field {
        fields: side.offer.fields.to_vec(),
        ..Field::new(name, FieldType::Object)
    };
    let columns = named().flat_map(|(name, side)| {
        let inside = move |field: &String| format!("{name}.{field}");
        side.columns.iter().map(move |it| Column {
            field: inside(&it.field),
            equal_key: it.equal_key.as_ref().map(inside),
            ..it.clone()
        })
    });
    let offer = Offer { fields: named().map(object).collect(), ..Offer::default() };
    let times = named().flat_map(|(name, side)| side.times.iter().map(move |(it, lag)| (format!("{name}.{it}"), *lag)));
    Ok(Relation { offer, columns: columns.collect(), times: times.collect(), ..sides[0].clone() })
}
