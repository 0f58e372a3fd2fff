//! Finds only the solutions that a new event takes part in. For a pattern over two events, that is one pass over the
//! window in place of one for each event in it.

use penstock_sdk::model::sparql::{Expression, Operator, Part, Path, Step, Term};

use super::{Graph, Lifter, Node, Prepared, Row, Scene, Solved, Solver, expressions::has, join::Source, row::distinct};

impl Prepared {
    /// Whether a solution holds just as long as the triples that it was found by, so that only a new triple can bring
    /// a new one. `ignores_totals` says that a variable from `NOW()` does not tell solutions apart.
    pub fn is_incremental(&self, lifter: &Lifter, ignores_totals: bool) -> bool {
        let [Step::Join(first), rest @ .., Step::Project(_), Step::Distinct] = &self.query.steps[..] else {
            return false;
        };
        // Else a path of no length would start at every node, the events' too.
        let is_anchored = |end: &Term| end.variable().is_none() || self.triples().flatten().any(|term| term == end);
        let is_plain = |part: &Part| match part {
            Part::Triple(_) | Part::Values(..) => true,
            Part::Path(from, path, to) => (is_anchored(from) || is_anchored(to)) && self.is_among_facts(path, lifter),
            Part::Union(_) => false,
        };
        let last_join = rest.iter().rposition(|step| matches!(step, Step::Join(_)));
        let keeps_steady = |(place, step): (usize, &Step)| match step {
            Step::Join(join) => join.parts.is_empty() && join.filters.iter().all(|it| is_steady(&it.condition, false)),
            Step::Bind(_, value) => is_steady(value, ignores_totals && Some(place) > last_join),
            _ => false,
        };
        first.parts.iter().all(is_plain)
            && first.filters.iter().all(|filter| is_steady(&filter.condition, false))
            && rest.iter().enumerate().all(keeps_steady)
    }

    /// The triple patterns that the query starts with.
    fn triples(&self) -> impl Iterator<Item = &[Term; 3]> {
        let parts = if let Some(Step::Join(join)) = self.query.steps.first() { &join.parts[..] } else { &[] };
        parts.iter().filter_map(|part| if let Part::Triple(terms) = part { Some(terms) } else { None })
    }

    fn is_among_facts(&self, path: &Path, lifter: &Lifter) -> bool {
        match path {
            Path::Link(by) => !lifter.may_state(&self.constants[*by]),
            Path::AnyBut(_) => false,
            Path::Sequence(first, second) | Path::Either(first, second) => {
                self.is_among_facts(first, lifter) && self.is_among_facts(second, lifter)
            }
            Path::Reverse(inner) | Path::ZeroOrOne(inner) | Path::ZeroOrMore(inner) | Path::OneOrMore(inner) => {
                self.is_among_facts(inner, lifter)
            }
        }
    }
}

/// Whether the row alone decides it.
fn is_steady(expression: &Expression, allows_now: bool) -> bool {
    !has(expression, &|it| match it {
        Expression::Exists(_) => true,
        Expression::Call(Operator::Now, _) => !allows_now,
        _ => false,
    })
}

impl Scene<'_> {
    /// The solutions of an incremental query that use a triple of `newest`, which is a part of the scene's events.
    pub fn solve_with(self, prepared: &Prepared, newest: &Graph) -> Solved<Vec<Row>> {
        let (unbound, no_facts) = (prepared.unbound(), Graph::default());
        let alone = Solver::new(prepared, Scene { facts: &no_facts, events: newest, ..self });
        let (solver, mut subjects, mut found) = (Solver::new(prepared, self), Vec::new(), Vec::new());
        for terms @ [subject, ..] in prepared.triples() {
            let mut starts = alone.extensions(&Source::Triple(*terms), &unbound)?;
            // No other event speaks of a blank node, so the first pattern about it has led to all its solutions.
            if subjects.contains(subject) {
                starts.retain(|row| !prepared.node(*subject, row).is_some_and(Node::is_blank));
            }
            subjects.push(*subject);
            found.extend(solver.run_on(&prepared.query.steps, starts, &unbound)?);
        }
        distinct(&mut found);
        Ok(found)
    }
}
