//! `GROUP BY` with its aggregates, and `ORDER BY`.

use indexmap::{IndexMap, IndexSet};
use oxsdatatypes::{DateTime, DayTimeDuration, Decimal};
use penstock_sdk::{
    Value,
    model::sparql::{Aggregate, AggregateFunction, Expression, Operator, Variable},
};
use spareval::ExpressionTerm;

use super::{
    Node, Row, Solved, Solver, Stop, expressions::Valued, functions::check_length, node::Kind, quantities::Quantity,
    row::distinct,
};
use crate::aggregate::ordinal;

/// A total order that agrees with SPARQL's.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Unbound,
    Blank,
    Iri(String),
    /// As a float, and for large integers exactly.
    Number(i64, i64),
    Time(Decimal),
    Other(String),
}

impl Solver<'_> {
    pub(super) fn group(
        &self,
        by: &[Variable],
        aggregates: &[Aggregate],
        rows: Vec<Row>,
        seed: &Row,
    ) -> Solved<Vec<Row>> {
        let mut groups = IndexMap::<_, Vec<Row>>::new();
        if by.is_empty() {
            groups.insert(Vec::new(), Vec::new());
        }
        rows.into_iter().for_each(|row| groups.entry(row.values_of(by)).or_default().push(row));
        let result = |(key, members): (Vec<_>, Vec<Row>)| {
            let mut row = seed.clone();
            by.iter().zip(key).for_each(|(variable, value)| row[*variable] = value);
            for aggregate in aggregates {
                row[aggregate.into] = Self::bindable(self.aggregate(aggregate, &members))?;
            }
            Ok(row)
        };
        groups.into_iter().map(result).collect()
    }

    fn aggregate(&self, aggregate: &Aggregate, rows: &[Row]) -> Valued {
        self.spend_on_rows(rows.len())?;
        let count = |count: usize| Node::integer(count as i64);
        let Some(expression) = &aggregate.of else {
            let mut rows = rows.to_vec();
            if aggregate.distinct {
                distinct(&mut rows);
            }
            return Ok(count(rows.len()));
        };
        let mut all: Vec<Node> = self.column(expression, rows)?.into_iter().flatten().collect();
        if aggregate.distinct {
            all = IndexSet::<_>::from_iter(all).into_iter().collect();
        }
        match &aggregate.function {
            AggregateFunction::Count => Ok(count(all.len())),
            AggregateFunction::Sample => all.pop().ok_or(Stop::Error),
            function @ (AggregateFunction::Min | AggregateFunction::Max) => {
                let ranked = self.ranks(&all)?.into_iter().zip(all);
                let order = |first: &(Rank, _), second: &(Rank, _)| first.0.cmp(&second.0);
                let extreme =
                    if *function == AggregateFunction::Min { ranked.min_by(order) } else { ranked.max_by(order) };
                extreme.map(|(_, node)| node).ok_or(Stop::Error)
            }
            // SPARQL has 0 for both, which would pass for a temperature.
            AggregateFunction::Avg if all.is_empty() => Err(Stop::Error),
            AggregateFunction::Avg => self.calculate(&Operator::Divide, &self.sum(&all)?, &count(all.len())),
            AggregateFunction::Sum => self.sum(&all),
            AggregateFunction::GroupConcat(separator) => {
                let bytes = all.iter().map(|node| node.size().max(8) + separator.len()).sum();
                check_length(bytes)?;
                self.scene.budget.spend_on_text(bytes)?;
                Ok(Node::text(
                    all.iter().map(Node::lexical).collect::<Option<Vec<_>>>().ok_or(Stop::Error)?.join(separator),
                ))
            }
        }
    }

    /// A value for each row, where it has one.
    fn column(&self, expression: &Expression, rows: &[Row]) -> Valued<Vec<Option<Node>>> {
        let value = |row| match self.value(expression, row) {
            Err(Stop::Error) => Ok(None),
            other => other.map(Some),
        };
        rows.iter().map(value).collect()
    }

    /// The first of some quantities, and the values of all in its unit. `None` if they are no quantities.
    fn in_one_unit(&self, all: &[Node]) -> Valued<Option<(Quantity, Vec<f64>)>> {
        let each: Vec<_> = all.iter().map(|node| self.scene.measure(node)).collect::<Valued<_>>()?;
        let Some(first) = each.iter().flatten().next() else { return Ok(None) };
        let value = |(quantity, node): (&Option<Quantity>, &Node)| match quantity {
            Some(quantity) => quantity.value_in(&first.unit, first.is_difference),
            None => Err(Stop::misread(format!("{first} is aggregated or ordered with {node}, which has no unit"))),
        };
        match each.iter().zip(all).map(value).collect() {
            Ok(values) => Ok(Some((first.clone(), values))),
            Err(_) if all.iter().all(|node| node.as_text().is_some() || node.is_resource()) => Ok(None),
            Err(stop) => Err(stop),
        }
    }

    fn sum(&self, all: &[Node]) -> Valued {
        if let Some((first, values)) = self.in_one_unit(all)? {
            return Ok(Quantity { value: values.iter().sum(), ..first }.into());
        }
        if all.iter().any(|node| matches!(node.term(), Some(ExpressionTerm::DoubleLiteral(_)))) {
            return Ok(Node::float(all.iter().map(Node::as_number).sum::<Option<f64>>().ok_or(Stop::Error)?));
        }
        all.iter().try_fold(Node::integer(0), |sum, node| self.calculate(&Operator::Add, &sum, node))
    }

    fn ranks(&self, all: &[Node]) -> Valued<Vec<Rank>> {
        let number = |value: f64, exact| Rank::Number(ordinal(&Value::Float(value)), exact);
        if let Some((_, values)) = self.in_one_unit(all)? {
            return Ok(values.into_iter().map(|value| number(value, 0)).collect());
        }
        self.scene.budget.spend_on_text(all.iter().map(Node::size).sum())?;
        let epoch: Option<DateTime> = "1970-01-01T00:00:00Z".parse().ok();
        let rank = |node: &Node| match node.term() {
            Some(ExpressionTerm::BlankNode(_)) => Rank::Blank,
            Some(ExpressionTerm::NamedNode(iri)) => Rank::Iri(iri.as_str().to_owned()),
            Some(&ExpressionTerm::IntegerLiteral(whole)) => number(i64::from(whole) as f64, whole.into()),
            Some(ExpressionTerm::DateTimeLiteral(time)) => Rank::Time(
                epoch.and_then(|epoch| time.checked_sub(epoch)).map(DayTimeDuration::as_seconds).unwrap_or_default(),
            ),
            _ if let Some(value) = node.as_number() => number(value, value as i64),
            _ => Rank::Other(node.lexical().unwrap_or_default()),
        };
        Ok(all.iter().map(rank).collect())
    }

    pub(super) fn order(&self, keys: &[(Expression, bool)], mut rows: Vec<Row>) -> Solved<Vec<Row>> {
        // A stable sort for each key, the weightiest last.
        for (expression, descends) in keys.iter().rev() {
            self.spend(rows.len() * rows.len().max(1).ilog2() as usize / 4)?;
            let ranks = self.column(expression, &rows).and_then(|column| {
                let mut ranks = self.ranks(&column.iter().flatten().cloned().collect::<Vec<_>>())?.into_iter();
                Ok(column
                    .iter()
                    .map(|it| it.as_ref().and_then(|_| ranks.next()).unwrap_or(Rank::Unbound))
                    .collect::<Vec<_>>())
            });
            let Some(ranks) = Stop::settle(ranks)? else { continue };
            let mut ranked: Vec<_> = ranks.into_iter().zip(rows).collect();
            ranked.sort_by(|(first, _), (second, _)| if *descends { second.cmp(first) } else { first.cmp(second) });
            rows = ranked.into_iter().map(|(_, row)| row).collect();
        }
        Ok(rows)
    }

    /// A misreading is kept in the variable, and fails the event only if something needs that.
    pub(super) fn bindable(value: Valued) -> Solved<Option<Node>> {
        match value {
            Err(Stop::Misread(why)) => Ok(Some(Node::new(Kind::Misread(why)))),
            other => Stop::settle(other),
        }
    }
}
