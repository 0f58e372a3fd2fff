//! The steps of a query, each of which takes rows and gives rows.

use penstock_sdk::model::sparql::{Filter, Step};

use super::{Row, Solved, Solver, Stop, row::distinct};

impl Solver<'_> {
    /// What `seed` binds is bound throughout.
    pub(super) fn run(&self, steps: &[Step], seed: &Row) -> Solved<Vec<Row>> {
        self.run_on(steps, vec![seed.clone()], seed)
    }

    pub(super) fn run_on(&self, steps: &[Step], rows: Vec<Row>, seed: &Row) -> Solved<Vec<Row>> {
        steps.iter().try_fold(rows, |rows, step| {
            self.spend_on_rows(1 + rows.len())?;
            self.step(step, rows, seed)
        })
    }

    fn step(&self, step: &Step, mut rows: Vec<Row>, seed: &Row) -> Solved<Vec<Row>> {
        match step {
            Step::Group(by, aggregates) => return self.group(by, aggregates, rows, seed),
            _ if rows.is_empty() => {}
            Step::Join(join) => return self.join(join, rows, seed),
            Step::Optional(nested, filters) => {
                let source = self.union(std::slice::from_ref(nested), seed)?.indexed_for(&rows);
                for row in std::mem::take(&mut rows) {
                    let found = self.passing(self.extensions(&source, &row)?, filters.iter())?;
                    if found.is_empty() { rows.push(row) } else { rows.extend(found) }
                }
            }
            Step::Minus(nested) => {
                let source = self.union(std::slice::from_ref(nested), seed)?.indexed_for(&rows);
                for row in std::mem::take(&mut rows) {
                    if !self.is_met(&source, &nested.mentions, &row)? {
                        rows.push(row);
                    }
                }
            }
            Step::Bind(variable, expression) => {
                for mut row in std::mem::take(&mut rows) {
                    let value = Self::bindable(self.value(expression, &row))?;
                    if value.is_none_or(|value| row.bind(*variable, &value)) {
                        rows.push(row);
                    }
                }
            }
            Step::Order(keys) => return self.order(keys, rows),
            Step::Project(selected) => {
                for row in &mut rows {
                    let mut projected = seed.clone();
                    selected.iter().for_each(|variable| projected[*variable] = row[*variable].take());
                    projected.leaves_with = row.leaves_with;
                    *row = projected;
                }
            }
            Step::Distinct => distinct(&mut rows),
            Step::Slice(offset, limit) => {
                return Ok(rows.into_iter().skip(*offset).take(limit.unwrap_or(usize::MAX)).collect());
            }
        }
        Ok(rows)
    }

    /// A row that one filter refuses is not missed, even if another cannot read it.
    pub(super) fn passing<'f>(
        &self,
        rows: Vec<Row>,
        filters: impl Iterator<Item = &'f Filter> + Clone,
    ) -> Solved<Vec<Row>> {
        let mut passed = Vec::new();
        for row in rows {
            let each = filters.clone().map(|filter| match self.meets(filter, &row) {
                Err(Stop::Error) => Ok(false),
                other => other,
            });
            if Stop::settle(super::expressions::decided_by(false, each))? == Some(true) {
                passed.push(row);
            }
        }
        Ok(passed)
    }
}
