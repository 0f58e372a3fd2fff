//! Refuses what would misread a quantity, where the inputs' fields settle its unit. The pod sees to the rest.

use oxigraph::model::{Literal, Term as Node, vocab::xsd};
use penstock_model::{
    sparql::{Expression, Operator, Term, Variable},
    units::{Quantity, Unit, UnitError},
};

use super::{
    Problem,
    lower::{Lowered, Lowering},
};
use crate::{Code, knowledge::values::of_literal};

impl Lowering<'_> {
    pub fn note_unit(&mut self, variable: Variable, unit: Option<Unit>) {
        let known = self.units.entry(variable).or_insert_with(|| unit.clone());
        known.take_if(|known| !unit.is_some_and(|unit| unit.converts_to(known)));
    }

    pub fn note_object(&mut self, [_, predicate, object]: [Term; 3]) -> Lowered<()> {
        let unit = match self.node(&Expression::Term(predicate)) {
            Some(Node::NamedNode(iri)) => self.inputs.unit_of(iri.as_str()),
            _ => None,
        };
        match (object, unit) {
            (Term::Variable(variable), unit) => self.note_unit(variable, unit),
            (_, Some(unit)) if let Some(literal) = self.literal(&Expression::Term(object)) => {
                return Err(self
                    .mismatch(
                        format!("looks for `{}` where the events have a quantity in `{unit}`", literal.value()),
                        literal,
                    )
                    .advise(format!("bind a variable, and compare it as in `FILTER(?value = \"1 {unit}\")`")));
            }
            _ => {}
        }
        Ok(())
    }

    fn node(&self, expression: &Expression) -> Option<&Node> {
        if let Expression::Term(Term::Constant(constant)) = expression {
            self.constants.get_index(*constant)
        } else {
            None
        }
    }

    fn literal(&self, expression: &Expression) -> Option<&Literal> {
        if let Node::Literal(literal) = self.node(expression)? { Some(literal) } else { None }
    }

    /// One that its unit converts to, if it is sure to have a unit.
    pub fn unit_of(&self, expression: &Expression) -> Option<Unit> {
        match expression {
            Expression::Term(Term::Variable(variable)) => self.units.get(variable)?.clone(),
            Expression::Call(Operator::Add | Operator::Subtract, all) => self.unit_of(all.first()?),
            Expression::Call(Operator::Standard(name), all) if ["ABS", "CEIL", "FLOOR", "ROUND"].contains(&&**name) => {
                self.unit_of(all.first()?)
            }
            _ => None,
        }
    }

    pub fn check_units(&self, operator: &Operator, arguments: &[Expression]) -> Lowered<()> {
        use Operator::*;
        match (operator, arguments) {
            (Equal | Less | LessOrEqual | Greater | GreaterOrEqual | Add | Subtract | In, [first, others @ ..]) => {
                others.iter().try_for_each(|other| self.check_pair(first, other).and(self.check_pair(other, first)))
            }
            (Quantity | Level | Difference, [text]) => {
                self.text(text).map_or(Ok(()), |text| self.quantity(text).map(drop))
            }
            (Quantity | Level | Difference | ValueIn, [value, unit]) => {
                let Some(text) = self.text(unit) else { return Ok(()) };
                let wanted = Unit::parse(text.value()).map_err(|error| self.unreadable(&error, text))?;
                self.unit_of(value).map_or(Ok(()), |own| self.check_converts(&own, &wanted, text))
            }
            _ => Ok(()),
        }
    }

    fn check_pair(&self, measured: &Expression, other: &Expression) -> Lowered<()> {
        let Some(unit) = self.unit_of(measured) else { return Ok(()) };
        if let Some(second) = self.unit_of(other).filter(|second| !second.converts_to(&unit)) {
            let span =
                if let Expression::Term(Term::Variable(it)) = other { self.query.variables.get(*it) } else { None };
            let problem = Problem::new(format!("holds {} against {}", unit.measures(), second.measures()));
            return Err(problem
                .coded(Code::UnitMismatch)
                .at(span.and_then(|name| self.source.word(&format!("?{name}")))));
        }
        let Some(literal) = self.literal(other) else { return Ok(()) };
        let stated = match (self.text(other), of_literal(literal).as_f64()) {
            (Some(text), _) => self.quantity(text)?.unit,
            (None, Some(number)) if number != 0.0 || unit.has_offset() => None,
            _ => return Ok(()),
        };
        let Some(stated) = stated else {
            let number = literal.value();
            let problem = self
                .mismatch(format!("holds {} in `{unit}` against the bare number {number}", unit.measures()), literal);
            return Err(problem.advise(format!("give it a unit, as in \"{number} {unit}\"")));
        };
        self.check_converts(&unit, &stated, literal)
    }

    fn check_converts(&self, own: &Unit, other: &Unit, written: &Literal) -> Lowered<()> {
        if own.converts_to(other) {
            return Ok(());
        }
        let message =
            format!("holds {} in `{own}` against `{}`, which is {}", own.measures(), written.value(), other.measures());
        Err(Problem { help: crate::wording::slip(own, other), ..self.mismatch(message, written) })
    }

    fn text(&self, expression: &Expression) -> Option<&Literal> {
        self.literal(expression).filter(|literal| literal.datatype() == xsd::STRING)
    }

    fn quantity(&self, text: &Literal) -> Lowered<Quantity> {
        Quantity::parse(text.value()).map_err(|error| self.unreadable(&error, text))
    }

    fn unreadable(&self, error: &UnitError, text: &Literal) -> Problem {
        let code = if error.is_unknown_unit() { Code::UnknownUnit } else { Code::UnitMismatch };
        Problem { help: error.help(), ..self.mismatch(format!("needs a quantity: {error}"), text).coded(code) }
    }

    fn mismatch(&self, message: String, at: &Literal) -> Problem {
        let quoted = || self.source.find(&format!("\"{}\"", at.value()));
        let span = quoted()
            .or_else(|| self.source.word(at.value().trim_start_matches('-')))
            .or_else(|| self.source.find(at.value()));
        Problem::new(message).coded(Code::UnitMismatch).at(span)
    }
}
