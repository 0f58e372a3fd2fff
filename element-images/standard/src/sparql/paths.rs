//! Property paths.

use indexmap::IndexSet;
use penstock_sdk::model::sparql::Path;

use super::{Node, Solved, Solver, Triple};

impl Solver<'_> {
    /// Each start and end that a path joins, of those that are given.
    pub(super) fn pairs(&self, path: &Path, from: Option<&Node>, to: Option<&Node>) -> Solved<Vec<[Node; 2]>> {
        let starts: IndexSet<&Node> = match (from, to) {
            (Some(from), _) => [from].into(),
            (None, Some(to)) => {
                return Ok(self.ends(path, to, false)?.into_iter().map(|it| [it, to.clone()]).collect());
            }
            (None, None) => {
                self.scene.find([None; 3])?.into_iter().flat_map(|[subject, _, object]| [subject, object]).collect()
            }
        };
        let mut pairs = Vec::new();
        for start in starts {
            let ends = self.ends(path, start, true)?.into_iter().filter(|end| to.is_none_or(|to| to == end));
            pairs.extend(ends.map(|end| [start.clone(), end]));
        }
        Ok(pairs)
    }

    fn ends(&self, path: &Path, start: &Node, forward: bool) -> Solved<Vec<Node>> {
        self.spend(1)?;
        let constant = |place: &usize| &self.prepared.constants[*place];
        let links = |by| self.scene.find(if forward { [Some(start), by, None] } else { [None, by, Some(start)] });
        let end = |triple: &Triple| triple[if forward { 2 } else { 0 }].clone();
        Ok(match path {
            Path::Link(by) => links(Some(constant(by)))?.into_iter().map(end).collect(),
            Path::AnyBut(these) => {
                let all = links(None)?;
                self.spend(all.len().saturating_mul(these.len()) / 16)?;
                all.into_iter().filter(|[_, by, _]| these.iter().all(|it| constant(it) != by)).map(end).collect()
            }
            Path::Reverse(inner) => self.ends(inner, start, !forward)?,
            Path::Either(first, second) => {
                [self.ends(first, start, forward)?, self.ends(second, start, forward)?].concat()
            }
            Path::Sequence(first, second) => {
                let (first, second) = if forward { (first, second) } else { (second, first) };
                let middles = self.ends(first, start, forward)?;
                middles.iter().map(|middle| self.ends(second, middle, forward)).collect::<Solved<Vec<_>>>()?.concat()
            }
            Path::ZeroOrOne(inner) => {
                IndexSet::<_>::from_iter([start.clone()].into_iter().chain(self.ends(inner, start, forward)?))
                    .into_iter()
                    .collect()
            }
            Path::ZeroOrMore(inner) => self.closure(inner, vec![start.clone()], forward)?,
            Path::OneOrMore(inner) => self.closure(inner, self.ends(inner, start, forward)?, forward)?,
        })
    }

    fn closure(&self, path: &Path, starts: Vec<Node>, forward: bool) -> Solved<Vec<Node>> {
        let (mut reached, mut left) = (IndexSet::<_>::from_iter(starts), 0);
        while let Some(next) = reached.get_index(left).cloned() {
            reached.extend(self.ends(path, &next, forward)?);
            left += 1;
        }
        Ok(reached.into_iter().collect())
    }
}
