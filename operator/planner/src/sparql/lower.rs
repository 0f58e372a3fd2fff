//! From SPARQL's algebra to steps. Variables are numbered as they appear, so the parser's random names leave no trace.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexSet;
use oxigraph::model::Term as Node;
use penstock_model::{
    sparql::{Constant, Join, Nested, Part, Path, Query, Step, Term, Variable},
    units::Unit,
};
use spargebra::{
    algebra::{GraphPattern, OrderExpression, PropertyPathExpression},
    term::{NamedNode, NamedNodePattern, TermPattern, TriplePattern},
};

use super::{Inputs, Problem, Source, text::too_deep, unbound::Uses};
use crate::knowledge;

const MAX_VARIABLES: usize = 256;
const MAX_PATTERNS: usize = 256;
/// Of groups, paths and expressions inside each other. The pod recurses along them, and so does the reader of its JSON.
const MAX_DEPTH: usize = 16;

pub(super) type Lowered<T> = Result<T, Problem>;

pub(super) struct Lowering<'l> {
    pub source: &'l Source<'l>,
    pub inputs: &'l Inputs,
    pub query: Query,
    pub constants: IndexSet<Node>,
    /// The variables by name, as the innermost subselect has them.
    scope: HashMap<String, Variable>,
    is_in_subselect: bool,
    /// Each variable as often as it has occurred.
    mentioned: Vec<Variable>,
    pub totals: BTreeSet<Variable>,
    /// `None` for a variable that may have no unit, or several.
    pub units: HashMap<Variable, Option<Unit>>,
    /// The objects of its triple patterns.
    pub compared: Vec<Term>,
    uses: Uses,
    depth: usize,
    patterns: usize,
}

impl<'l> Lowering<'l> {
    pub fn new(source: &'l Source<'l>, inputs: &'l Inputs) -> Self {
        let (query, constants, scope, mentioned, totals, units) = Default::default();
        Self {
            source,
            inputs,
            query,
            constants,
            scope,
            is_in_subselect: false,
            mentioned,
            totals,
            units,
            compared: Vec::new(),
            uses: Uses::default(),
            depth: 0,
            patterns: 0,
        }
    }

    /// With the constants that it compares values with.
    pub fn query(mut self, text: String, parsed: &spargebra::Query) -> Lowered<(Query, Vec<Node>, Uses)> {
        use spargebra::Query::{Ask, Construct, Describe, Select};
        let (Select { dataset, pattern, .. }
        | Ask { dataset, pattern, .. }
        | Construct { dataset, pattern, .. }
        | Describe { dataset, pattern, .. }) = parsed;
        if dataset.is_some() {
            return Err(self.outside("FROM"));
        }
        let mut steps = self.steps(pattern, true)?;
        if matches!(parsed, Ask { .. }) {
            steps.pop_if(|last| matches!(last, Step::Project(_)));
            steps.push(Step::Project(Vec::new()));
        }
        if let Construct { template, .. } = parsed {
            self.scope.retain(|name, _| !name.starts_with("_:"));
            self.query.template = template.iter().map(|triple| self.terms(triple)).collect::<Lowered<_>>()?;
        } else {
            distinct(&mut steps);
        }
        let selects = steps.iter().rev().find_map(|step| if let Step::Project(all) = step { Some(all) } else { None });
        let selects = selects.cloned().unwrap_or_default();
        let totals = selects.iter().copied().filter(|it| self.totals.contains(it)).collect();
        let constants = self.constants.iter().map(Node::to_string).collect();
        let compared = self.constants.iter().enumerate().filter(|(it, _)| self.compared.contains(&Term::Constant(*it)));
        let compared = compared.map(|(_, node)| node.clone()).collect();
        Ok((Query { text, constants, steps, selects, totals, ..self.query }, compared, self.uses))
    }

    fn outside(&self, keyword: &str) -> Problem {
        Problem::new(format!("uses {keyword}, but a query sees only its events and the namespace's knowledge"))
            .advise("they are one graph; put other data in a KnowledgeGraph, or fetch it in an `http-enrich` step")
            .at(self.source.word(keyword))
    }

    pub fn deeper<T>(&mut self, inside: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        let lowered = inside(self);
        self.depth -= 1;
        lowered
    }

    /// With the variables that occur in it.
    pub fn noting<T>(&mut self, inside: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<(T, Vec<Variable>)> {
        let start = self.mentioned.len();
        let lowered = inside(self)?;
        Ok((lowered, BTreeSet::from_iter(self.mentioned.iter().skip(start).copied()).into_iter().collect()))
    }

    /// A variable that gets a value here.
    pub fn bound(&mut self, name: &str) -> Lowered<Variable> {
        self.variable(name).map(|it| self.uses.bind(it))
    }

    /// A variable whose value is needed here.
    pub fn read(&mut self, name: &str) -> Lowered<Variable> {
        self.variable(name).map(|it| self.uses.read(it))
    }

    pub fn variable(&mut self, name: &str) -> Lowered<Variable> {
        let next = self.query.variables.len();
        let variable = *self.scope.entry(name.to_owned()).or_insert(next);
        if variable == MAX_VARIABLES {
            return Err(Problem::new(format!("has more than {MAX_VARIABLES} variables and blank nodes")));
        }
        if variable == next {
            let is_written = ['?', '$'].iter().any(|sign| self.source.find(&format!("{sign}{name}")).is_some());
            self.query.variables.push(if is_written && !self.is_in_subselect { name } else { "" }.to_owned());
        }
        self.mentioned.push(variable);
        Ok(variable)
    }

    fn variables(
        &mut self,
        all: &[spargebra::term::Variable],
        used: fn(&mut Self, &str) -> Lowered<Variable>,
    ) -> Lowered<Vec<Variable>> {
        all.iter().map(|it| used(self, it.as_str())).collect()
    }

    pub fn constant(&mut self, node: impl Into<Node>) -> Constant {
        let node = match node.into() {
            Node::NamedNode(iri) => knowledge::Term::new(iri).0.into(),
            other => other,
        };
        self.constants.insert_full(node).0
    }

    fn term(&mut self, term: &TermPattern) -> Lowered<Term> {
        Ok(match term {
            TermPattern::NamedNode(iri) => Term::Constant(self.constant(iri.clone())),
            TermPattern::Literal(literal) => Term::Constant(self.constant(literal.clone())),
            TermPattern::BlankNode(node) => Term::Variable(self.variable(&node.to_string())?),
            TermPattern::Variable(variable) => Term::Variable(self.bound(variable.as_str())?),
        })
    }

    fn terms(&mut self, TriplePattern { subject, predicate, object }: &TriplePattern) -> Lowered<[Term; 3]> {
        let predicate = match predicate {
            NamedNodePattern::NamedNode(iri) => TermPattern::from(iri.clone()),
            NamedNodePattern::Variable(variable) => variable.clone().into(),
        };
        self.count()?;
        Ok([self.term(subject)?, self.term(&predicate)?, self.term(object)?])
    }

    fn count(&mut self) -> Lowered<()> {
        self.patterns += 1;
        match self.patterns > MAX_PATTERNS {
            true => Err(Problem::new(format!("has more than {MAX_PATTERNS} triple patterns"))),
            false => Ok(()),
        }
    }

    fn touch(&mut self, pattern: [Option<Constant>; 3]) {
        if !self.query.touches.contains(&pattern) {
            self.query.touches.push(pattern);
        }
    }

    fn triple(&mut self, triple: &TriplePattern) -> Lowered<Part> {
        let terms = self.terms(triple)?;
        self.touch(terms.map(|term| if let Term::Constant(constant) = term { Some(constant) } else { None }));
        self.note_object(terms)?;
        self.compared.push(terms[2]);
        Ok(Part::Triple(terms))
    }

    fn path(&mut self, path: &PropertyPathExpression) -> Lowered<Box<Path>> {
        use PropertyPathExpression as Written;
        let link = |this: &mut Self, iri: &NamedNode| this.constant(iri.clone());
        self.deeper(|this| {
            Ok(Box::new(match path {
                Written::NamedNode(iri) => {
                    let constant = link(this, iri);
                    this.count()?;
                    this.touch([None, Some(constant), None]);
                    Path::Link(constant)
                }
                Written::NegatedPropertySet(all) => {
                    this.touch([None; 3]);
                    Path::AnyBut(all.iter().map(|iri| link(this, iri)).collect())
                }
                Written::Reverse(inner) => Path::Reverse(this.path(inner)?),
                Written::Sequence(first, second) => Path::Sequence(this.path(first)?, this.path(second)?),
                Written::Alternative(first, second) => Path::Either(this.path(first)?, this.path(second)?),
                Written::ZeroOrOne(inner) => Path::ZeroOrOne(this.path(inner)?),
                Written::ZeroOrMore(inner) => Path::ZeroOrMore(this.path(inner)?),
                Written::OneOrMore(inner) => Path::OneOrMore(this.path(inner)?),
            }))
        })
    }

    pub fn nested(&mut self, pattern: &GraphPattern) -> Lowered<Nested> {
        let (steps, mentions) = self.noting(|this| this.deeper(|this| this.steps(pattern, false)))?;
        Ok(Nested { steps, mentions })
    }

    fn branches(&mut self, pattern: &GraphPattern) -> Lowered<Vec<Nested>> {
        match pattern {
            GraphPattern::Union { left, right } => Ok([self.branches(left)?, self.branches(right)?].concat()),
            other => Ok(vec![self.nested(other)?]),
        }
    }

    /// `is_outermost` until the query's own projection is passed.
    fn steps(&mut self, pattern: &GraphPattern, is_outermost: bool) -> Lowered<Vec<Step>> {
        use GraphPattern as Written;
        let only = |parts| Ok(vec![Step::Join(Join { parts, ..Join::default() })]);
        let (mut steps, step);
        match pattern {
            Written::Service { .. } => return Err(self.outside("SERVICE")),
            Written::Graph { .. } => return Err(self.outside("GRAPH")),
            Written::Lateral { .. } => {
                return Err(Problem::new("uses LATERAL, which is not SPARQL 1.1").at(self.source.word("LATERAL")));
            }
            Written::Bgp { patterns } => {
                return only(patterns.iter().map(|it| self.triple(it)).collect::<Lowered<_>>()?);
            }
            Written::Path { subject, path, object } => {
                let (subject, path, object) = (self.term(subject)?, *self.path(path)?, self.term(object)?);
                object.variable().into_iter().for_each(|variable| self.note_unit(variable, None));
                return only(vec![Part::Path(subject, path, object)]);
            }
            Written::Values { variables, bindings } => {
                let variables = self.variables(variables, Self::bound)?;
                variables.iter().for_each(|variable| self.note_unit(*variable, None));
                let rows = bindings.iter().map(|row| row.iter().map(|it| Some(self.constant(it.clone()?))).collect());
                return only(vec![Part::Values(variables, rows.collect())]);
            }
            Written::Union { .. } => return only(vec![Part::Union(self.branches(pattern)?)]),
            Written::Join { left, right } => {
                steps = self.steps(left, false)?;
                let right = self.nested(right)?;
                let parts = match &right.steps[..] {
                    [Step::Join(join)] if join.filters.is_empty() => join.parts.clone(),
                    _ => vec![Part::Union(vec![right])],
                };
                // A filter of an inner group does not see what is bound outside that group.
                let mut join = last_join(&mut steps, |join| join.filters.is_empty());
                join.parts.extend(parts);
                step = Step::Join(join);
            }
            Written::Filter { expr, inner } => {
                steps = self.steps(inner, false)?;
                let mut join = last_join(&mut steps, |_| true);
                join.filters.extend(self.filters(expr)?);
                step = Step::Join(join);
            }
            Written::LeftJoin { left, right, expression } => {
                steps = self.steps(left, false)?;
                let right = self.nested(right)?;
                step = Step::Optional(right, expression.as_ref().map_or(Ok(Vec::new()), |it| self.filters(it))?);
            }
            Written::Minus { left, right } => {
                (steps, step) = (self.steps(left, false)?, Step::Minus(self.nested(right)?))
            }
            Written::Extend { inner, variable, expression } => {
                (steps, step) = (self.steps(inner, false)?, self.bind(variable.as_str(), expression)?);
            }
            Written::Group { inner, variables, aggregates } => {
                steps = self.steps(inner, false)?;
                let aggregates = aggregates.iter().map(|(into, it)| self.aggregate(into.as_str(), it));
                let aggregates = aggregates.collect::<Lowered<_>>()?;
                step = Step::Group(self.variables(variables, Self::read)?, aggregates);
            }
            Written::OrderBy { inner, expression } => {
                steps = self.steps(inner, false)?;
                let keys = expression.iter().map(|key| {
                    let (OrderExpression::Asc(by) | OrderExpression::Desc(by)) = key;
                    Ok((self.expression(by)?, matches!(key, OrderExpression::Desc(_))))
                });
                step = Step::Order(keys.collect::<Lowered<_>>()?);
            }
            Written::Project { inner, variables } if is_outermost => {
                (steps, step) = (self.steps(inner, false)?, Step::Project(self.variables(variables, Self::read)?));
            }
            Written::Project { inner, variables } => {
                let selected = self.variables(variables, Self::variable)?;
                let own = variables.iter().map(|it| it.as_str().to_owned()).zip(selected.iter().copied()).collect();
                let around = (std::mem::replace(&mut self.scope, own), self.is_in_subselect);
                self.is_in_subselect = true;
                (steps, step) = (self.steps(inner, false)?, Step::Project(selected));
                (self.scope, self.is_in_subselect) = around;
            }
            Written::Distinct { inner } | Written::Reduced { inner } => {
                steps = self.steps(inner, is_outermost)?;
                distinct(&mut steps);
                return Ok(steps);
            }
            Written::Slice { inner, start, length } => {
                (steps, step) = (self.steps(inner, is_outermost)?, Step::Slice(*start, *length));
            }
        }
        steps.push(step);
        Ok(steps)
    }
}

/// Takes the last step if it is such a join, or else starts one.
fn last_join(steps: &mut Vec<Step>, fits: impl Fn(&Join) -> bool) -> Join {
    match steps.pop_if(|last| matches!(last, Step::Join(join) if fits(join))) {
        Some(Step::Join(join)) => join,
        _ => Join::default(),
    }
}

/// Where only distinct solutions count, a join need not list every way to each.
pub(super) fn distinct(steps: &mut Vec<Step>) {
    if let [.., Step::Join(join), Step::Project(selected)] = &mut steps[..] {
        join.keeps = Some(selected.clone());
    }
    if steps.last() != Some(&Step::Distinct) {
        steps.push(Step::Distinct);
    }
}
