//! A group with `times` is written out, once for each round, so the element knows only single parts and their runs.

use penstock_model::pattern::{Shape, Times};
use serde_json::Value;

use super::Reader;
use crate::Path;

/// Each makes the resolved pattern nest deeper.
const MAX_OPTIONAL_ROUNDS: u32 = 10;

#[derive(Clone, Copy, PartialEq)]
pub struct Round {
    /// The number of the group's first part.
    group: usize,
    /// From 1.
    pub number: u32,
}

/// What these rounds add to the name of a part.
pub fn suffix(rounds: &[Round]) -> String {
    rounds.iter().flat_map(|round| ["_".to_owned(), round.number.to_string()]).collect()
}

impl<'p> Reader<'p, '_, '_, '_> {
    /// `value` has the group under `kind`, and `times` beside it.
    pub(super) fn repeated(&mut self, kind: &str, value: &'p Value, path: &Path, optional: bool) -> Option<Shape> {
        let (min, max) = self.round_count(&value["times"], &path.join("times"))?;
        let (group, depth, errors) = (self.parts.len(), self.rounds.len(), self.resolver.cx.errors);
        let (mut required, mut spare) = (Vec::new(), Vec::new());
        for number in 1..=max {
            self.rounds.extend((max > 1).then_some(Round { group, number }));
            let round = self.group(kind, &value[kind], &path.join(kind), optional || number > min);
            self.rounds.truncate(depth);
            let round = round.filter(|_| self.resolver.cx.errors == errors)?;
            if self.may_be_empty(&round) {
                let help = "give it a part that is no `not` and takes at least one event";
                return self.refuse(&path.join(kind), "a group with `times` must take an event in each round", help);
            }
            if number > min { spare.push(round) } else { required.push(round) }
        }
        let or_nothing = |later: Option<Shape>, round| {
            Some(Shape::AnyOf(vec![Shape::Sequence([round].into_iter().chain(later).collect()), Shape::default()]))
        };
        required.extend(spare.into_iter().rfold(None, or_nothing));
        Some(Shape::Sequence(required))
    }

    fn round_count(&mut self, times: &Value, path: &Path) -> Option<(u32, u32)> {
        if let Some(key) = ["consecutive", "trend"].into_iter().find(|key| times.get(key).is_some()) {
            let help = "that is for a run of single events; a `not` in the group keeps other events out";
            return self.refuse(&path.join(key), format!("the `times` of a group cannot have `{key}`"), help);
        }
        let Times { min, max, .. } = self.times(times, path)?;
        let Some(max) = max else {
            let help = format!("add one, or write `times: {}`, which also matches if more rounds come", min.max(1));
            return self.refuse(path, "the `times` of a group needs a `max`", &help);
        };
        self.optional_rounds += max - min;
        if self.optional_rounds > MAX_OPTIONAL_ROUNDS {
            let problem = format!("the pattern's groups have more than {MAX_OPTIONAL_ROUNDS} rounds above their `min`");
            return self.refuse(path, problem, "lower `max`; the pattern also matches if more rounds come");
        }
        Some((min, max))
    }
}
