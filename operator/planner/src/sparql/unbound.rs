//! Variables that are read where nothing has bound them. SPARQL allows it, and then quietly finds nothing.

use std::collections::BTreeSet;

use penstock_model::sparql::Variable;

use super::{Problem, Source};
use crate::{Code, wording::nearest};

/// Is told of each use of a variable, in the order in which the query is worked out.
#[derive(Default)]
pub(super) struct Uses {
    bound: BTreeSet<Variable>,
    early: BTreeSet<Variable>,
}

impl Uses {
    pub fn bind(&mut self, variable: Variable) -> Variable {
        self.bound.insert(variable);
        variable
    }

    pub fn read(&mut self, variable: Variable) -> Variable {
        self.early.extend((!self.bound.contains(&variable)).then_some(variable));
        variable
    }

    /// `names` has an empty one for each variable that the user did not write, or that a subselect hides.
    pub fn slips(&self, names: &[String], source: &Source<'_>) -> Vec<Problem> {
        let name = |variable: &Variable| names.get(*variable).filter(|it| !it.is_empty()).map(|it| format!("?{it}"));
        let slip = |variable| {
            let written = name(variable)?;
            let problem = if self.bound.contains(variable) {
                Problem::new(format!("uses `{written}` before it has a value")).advise(
                    "in HAVING, write the aggregate itself and not its name; elsewhere, bind it earlier and in the same braces",
                )
            } else {
                let near = nearest(&written[1..], self.bound.iter().filter_map(|it| names.get(*it)));
                let help = "bind it by a triple or BIND; a matcher does not see the filter's variables";
                Problem::new(format!("uses `{written}`, which nothing binds"))
                    .advise(near.map_or(help.to_owned(), |near| format!("did you mean `?{near}`?")))
            };
            Some(problem.coded(Code::UnmatchedTerm).at(source.word(&written)))
        };
        self.early.iter().filter_map(slip).collect()
    }
}
