//! Joins. The part that promises the fewest rows goes next, and each filter as soon as its variables are settled.

use foldhash::HashMap;
use penstock_sdk::model::sparql::{Filter, Join, Nested, Part, Path, Step, Term, Variable};

use super::{
    Node, Row, Solved, Solver, Stop,
    row::{FOREVER, distinct},
};

/// What a row is joined with.
pub(super) enum Source<'q> {
    Triple([Term; 3]),
    Path(Term, &'q Path, Term),
    /// Solved anew for each row, which looks at only the triples that concern it.
    Seeded(&'q [Nested]),
    Table(Table),
}

#[derive(Default)]
pub(super) struct Table {
    rows: Vec<Row>,
    /// The variables that all its rows bind, and all that they are joined with.
    key: Vec<Variable>,
    index: HashMap<Vec<Option<Node>>, Vec<usize>>,
}

impl Source<'_> {
    pub fn indexed_for(mut self, others: &[Row]) -> Self {
        if let Self::Table(Table { rows, key, index }) = &mut self {
            let both = always_bound(rows).into_iter().zip(always_bound(others)).enumerate();
            *key = both.filter(|(_, (own, other))| *own && *other).map(|(variable, _)| variable).collect();
            rows.iter().enumerate().for_each(|(place, row)| index.entry(row.values_of(key)).or_default().push(place));
        }
        self
    }
}

fn always_bound(rows: &[Row]) -> Vec<bool> {
    let width = rows.first().map_or(0, |row| row.len());
    (0..width).map(|variable| rows.iter().all(|row| row[variable].is_some())).collect()
}

fn mentions(part: &Part) -> Vec<Variable> {
    match part {
        Part::Triple(terms) => terms.iter().filter_map(|term| term.variable()).collect(),
        Part::Path(from, _, to) => [from, to].iter().filter_map(|term| term.variable()).collect(),
        Part::Values(variables, _) => variables.clone(),
        Part::Union(branches) => branches.iter().flat_map(|branch| branch.mentions.clone()).collect(),
    }
}

/// Its parts, if it gives the same whether or not it is told what is bound around it.
fn plain(nested: &Nested) -> Option<&[Part]> {
    let [Step::Join(Join { parts, .. })] = &nested.steps[..] else { return None };
    let own: Vec<_> = parts.iter().flat_map(mentions).collect();
    let is_plain = parts.iter().all(|part| matches!(part, Part::Triple(_) | Part::Path(..)));
    (is_plain && nested.mentions.iter().all(|variable| own.contains(variable))).then_some(parts)
}

impl Solver<'_> {
    pub(super) fn join(&self, join: &Join, mut rows: Vec<Row>, seed: &Row) -> Solved<Vec<Row>> {
        let open = join.parts.iter().map(|part| Ok((self.source(part, seed)?, mentions(part))));
        let mut open: Vec<_> = open.collect::<Solved<_>>()?;
        let (mut waiting, mut doubtful): (Vec<&Filter>, Vec<&Filter>) = (join.filters.iter().collect(), Vec::new());
        while let Some(sample) = rows.first() {
            self.spend_on_rows(rows.len() + open.len() + waiting.len())?;
            let costs = open.iter().map(|(source, mentions)| self.cost(source, mentions, sample));
            let Some((next, _)) = costs.enumerate().min_by_key(|(_, cost)| *cost) else { break };
            let source = open.remove(next).0.indexed_for(&rows);
            for row in std::mem::take(&mut rows) {
                rows.extend(self.extensions(&source, &row)?);
            }
            if rows.is_empty() || open.is_empty() {
                break;
            }

            let mut is_needed = vec![false; seed.len()];
            open.iter().flat_map(|(_, mentions)| mentions).for_each(|variable| is_needed[*variable] = true);
            let is_bound = always_bound(&rows);
            for filter in waiting.extract_if(.., |it| it.mentions.iter().all(|it| is_bound[*it] || !is_needed[*it])) {
                doubtful.extend(self.sift(&mut rows, filter)?);
            }
            if let Some(kept) = &join.keeps {
                let read = waiting.iter().chain(&doubtful).flat_map(|filter| &filter.mentions);
                read.chain(kept).for_each(|variable| is_needed[*variable] = true);
                forget_unneeded(&mut rows, &is_needed);
            }
        }
        self.passing(rows, waiting.into_iter().chain(doubtful))
    }

    /// Drops the rows that a filter refuses. Returns it if it cannot read some, which the rest of the join may yet drop.
    fn sift<'f>(&self, rows: &mut Vec<Row>, filter: &'f Filter) -> Solved<Option<&'f Filter>> {
        let mut doubtful = None;
        for row in std::mem::take(rows) {
            match self.meets(filter, &row) {
                Ok(true) => rows.push(row),
                Ok(false) | Err(Stop::Error) => {}
                Err(Stop::Misread(_)) => {
                    doubtful = Some(filter);
                    rows.push(row);
                }
                Err(Stop::Limit(failure)) => return Err(failure),
            }
        }
        Ok(doubtful)
    }

    fn source<'q>(&self, part: &'q Part, seed: &Row) -> Solved<Source<'q>> {
        Ok(match part {
            Part::Triple(terms) => Source::Triple(*terms),
            Part::Path(from, path, to) => Source::Path(*from, path, *to),
            Part::Union(branches) => self.union(branches, seed)?,
            Part::Values(variables, constants) => {
                self.spend_on_rows(constants.len())?;
                let row = |constants: &Vec<Option<usize>>| {
                    let mut row = self.prepared.unbound();
                    for (variable, constant) in variables.iter().zip(constants) {
                        row[*variable] = constant.map(|constant| self.prepared.constants[constant].clone());
                    }
                    row
                };
                Source::Table(Table { rows: constants.iter().map(row).collect(), ..Table::default() })
            }
        })
    }

    pub(super) fn union<'q>(&self, branches: &'q [Nested], seed: &Row) -> Solved<Source<'q>> {
        self.spend(branches.iter().map(|branch| 1 + branch.mentions.len()).sum())?;
        if branches.iter().all(|branch| plain(branch).is_some()) {
            return Ok(Source::Seeded(branches));
        }
        Ok(Source::Table(Table { rows: self.all_of(branches, seed)?, ..Table::default() }))
    }

    fn all_of(&self, branches: &[Nested], seed: &Row) -> Solved<Vec<Row>> {
        let each = branches.iter().map(|branch| self.run(&branch.steps, seed));
        Ok(each.collect::<Solved<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// How many rows it may make of this one.
    fn cost(&self, source: &Source<'_>, mentions: &[Variable], row: &Row) -> usize {
        let node = |term| self.prepared.node(term, row);
        let of_triple = |terms: &[Term; 3]| self.scene.count(terms.map(node));
        let of_path = |from, to| if node(from).or(node(to)).is_some() { 8 } else { self.scene.count([None; 3]) };
        let of_part = |part: &Part| match part {
            Part::Triple(terms) => of_triple(terms),
            Part::Path(from, _, to) => of_path(*from, *to),
            _ => usize::MAX,
        };
        match source {
            Source::Triple(terms) => of_triple(terms),
            Source::Path(from, _, to) => of_path(*from, *to),
            Source::Seeded(branches) => {
                let steps = branches.iter().flat_map(|branch| &branch.steps);
                steps
                    .filter_map(
                        |step| if let Step::Join(it) = step { it.parts.iter().map(of_part).min() } else { None },
                    )
                    .sum()
            }
            Source::Table(Table { rows, .. }) => {
                let meets = |first: &Row| mentions.iter().any(|it| row[*it].is_some() && first[*it].is_some());
                if rows.first().is_some_and(meets) { 1 } else { rows.len() }
            }
        }
    }

    /// Whether a solution of the source shares a variable with the row, and agrees with it.
    pub(super) fn is_met(&self, source: &Source<'_>, mentions: &[Variable], row: &Row) -> Solved<bool> {
        let shared = || mentions.iter().filter(|variable| row[**variable].is_some());
        let Source::Table(table) = source else {
            return Ok(shared().next().is_some() && !self.extensions(source, row)?.is_empty());
        };
        Ok(self.agreeing(table, row)?.iter().any(|other| shared().any(|variable| other[*variable].is_some())))
    }

    fn agreeing<'t>(&self, Table { rows, key, index }: &'t Table, row: &Row) -> Solved<Vec<&'t Row>> {
        let places = index.get(&row.values_of(key)).map_or(&[][..], Vec::as_slice);
        self.spend_on_rows(1 + places.len())?;
        let agrees = |other: &&Row| {
            other.iter().zip(row.iter()).all(|(other, own)| own.is_none() || other.is_none() || own == other)
        };
        Ok(places.iter().map(|place| &rows[*place]).filter(agrees).collect())
    }

    /// The row with each solution of the source that agrees with it.
    pub(super) fn extensions(&self, source: &Source<'_>, row: &Row) -> Solved<Vec<Row>> {
        let node = |term| self.prepared.node(term, row);
        let with = |terms: &[Term], nodes: &[Node], event: u64| {
            let mut row = row.clone();
            row.leaves_with = row.leaves_with.min(event);
            let mut pairs = terms.iter().zip(nodes);
            pairs.all(|(term, node)| term.variable().is_none_or(|variable| row.bind(variable, node))).then_some(row)
        };
        match source {
            Source::Triple(terms) => {
                let found = self.scene.find_with_events(terms.map(node))?;
                self.spend_on_rows(found.len())?;
                Ok(found.into_iter().filter_map(|(triple, event)| with(terms, triple, event)).collect())
            }
            Source::Path(from, path, to) => {
                let found = self.pairs(path, node(*from), node(*to))?;
                self.spend_on_rows(found.len())?;
                Ok(found.iter().filter_map(|pair| with(&[*from, *to], pair, FOREVER)).collect())
            }
            Source::Seeded(branches) => self.all_of(branches, row),
            Source::Table(table) => Ok(self.agreeing(table, row)?.into_iter().map(|other| row.merged(other)).collect()),
        }
    }
}

fn forget_unneeded(rows: &mut Vec<Row>, is_needed: &[bool]) {
    let unneeded = rows.iter_mut().flat_map(|row| row.iter_mut().zip(is_needed)).filter(|(_, is_needed)| !**is_needed);
    if unneeded.filter_map(|(value, _)| value.take()).count() > 0 {
        distinct(rows);
    }
}
