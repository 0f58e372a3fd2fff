//! Runs the planner's [`Query`] over events and knowledge.
//!
//! `spareval` gives the functions of SPARQL their meaning. The joins are our own, because its evaluator cannot be
//! stopped by a count of its work, orders joins by names that its parser draws at random, and knows no units.
#![allow(clippy::mutable_key_type, reason = "what a node caches is no part of its hash")]

mod aggregates;
mod expressions;
mod functions;
mod graph;
mod increment;
mod join;
mod lifting;
mod node;
mod paths;
mod quantities;
mod results;
mod row;
mod steps;
mod turtle;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use foldhash::HashMap;
pub use graph::{Graph, Triple};
pub use lifting::Lifter;
pub use node::{Node, fingerprint};
use penstock_sdk::{
    Failure, SetupError,
    model::sparql::{Filter, Query, Term},
};
use regex::Regex;
pub use results::Outlet;
pub use row::Row;

type Solved<T> = Result<T, Failure>;

/// Why an expression has no value.
#[derive(Clone)]
enum Stop {
    /// SPARQL's own error, which makes a filter false and leaves a variable unbound.
    Error,
    /// It would misread a quantity. That fails the event, unless the result does not depend on it.
    Misread(Rc<str>),
    Limit(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Limit(failure)
    }
}

impl Stop {
    fn misread(why: impl AsRef<str>) -> Self {
        Self::Misread(why.as_ref().into())
    }

    /// Where a value is needed for good.
    fn settle<T>(result: Result<T, Self>) -> Solved<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Self::Error) => Ok(None),
            Err(Self::Misread(why)) => Err(Failure::Failed(why.to_string())),
            Err(Self::Limit(failure)) => Err(failure),
        }
    }
}

/// A query whose constants have been read.
pub struct Prepared {
    pub query: Query,
    constants: Vec<Node>,
    regexes: Vec<Regex>,
}

impl Prepared {
    pub fn new(query: Query) -> Result<Self, SetupError> {
        let constant = |text: &String| {
            let term = text.parse().map_err(|_| SetupError::Invalid(format!("`{text}` is no RDF term")));
            term.map(Node::of_term)
        };
        let constants = query.constants.iter().map(constant).collect::<Result<_, _>>()?;
        let regexes = query.regexes.iter().map(|pattern| penstock_sdk::regex(pattern)).collect::<Result<_, _>>()?;
        Ok(Self { query, constants, regexes })
    }

    /// The place of a variable that has this name.
    pub fn place(&self, name: &str) -> Option<usize> {
        self.query.variables.iter().position(|it| it == name && !name.is_empty())
    }

    pub fn unbound(&self) -> Row {
        self.query.variables.iter().map(|_| None).collect()
    }

    fn node<'n>(&'n self, term: Term, row: &'n [Option<Node>]) -> Option<&'n Node> {
        match term {
            Term::Variable(variable) => row[variable].as_ref(),
            Term::Constant(constant) => Some(&self.constants[constant]),
        }
    }
}

/// The steps of work that one event may still take.
pub struct Budget {
    pub whole: usize,
    left: Cell<usize>,
}

impl Budget {
    pub fn new(steps: usize) -> Self {
        Self { whole: steps, left: Cell::new(steps) }
    }

    fn spend(&self, steps: usize) -> Solved<()> {
        let left = self.left.get().checked_sub(steps).ok_or_else(|| {
            Failure::Refused(format!(
                "its queries need more than {} steps for this event; join their patterns by shared variables, \
                 shorten the window, or raise `maxWork`",
                self.whole
            ))
        });
        left.map(|left| self.left.set(left))
    }

    fn spend_on_text(&self, bytes: usize) -> Solved<()> {
        self.spend(bytes / 32)
    }
}

/// All that the queries see at one event.
#[derive(Clone, Copy)]
pub struct Scene<'s> {
    pub facts: &'s Graph,
    pub events: &'s Graph,
    /// Few queries ask for it, and it is dear to make.
    pub now: &'s dyn Fn() -> Node,
    pub budget: &'s Budget,
}

impl Scene<'_> {
    /// The solutions that agree with `seed`.
    pub fn solve(self, prepared: &Prepared, seed: &Row) -> Solved<Vec<Row>> {
        Solver::new(prepared, self).run(&prepared.query.steps, seed)
    }
}

struct Solver<'s> {
    prepared: &'s Prepared,
    scene: Scene<'s>,
    verdicts: RefCell<HashMap<Question, bool>>,
}

/// A filter, and the values of its variables.
type Question = (*const Filter, Vec<Option<Node>>);

impl<'s> Solver<'s> {
    fn new(prepared: &'s Prepared, scene: Scene<'s>) -> Self {
        Self { prepared, scene, verdicts: RefCell::default() }
    }

    fn spend(&self, steps: usize) -> Solved<()> {
        self.scene.budget.spend(steps)
    }

    /// Wide rows cost more, so that the count bounds memory too.
    fn spend_on_rows(&self, rows: usize) -> Solved<()> {
        self.spend(rows.saturating_mul(1 + self.prepared.query.variables.len() / 16))
    }
}
