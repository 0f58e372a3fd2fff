//! Expressions, filters and aggregates.

use oxigraph::model::vocab::xsd;
use penstock_model::{
    expression::REGEX_SIZE_LIMIT,
    sparql::{Aggregate, AggregateFunction, Expression, Filter, Operator, Step, Term},
};
use spargebra::{
    algebra::{self, AggregateExpression, Expression as Written, Function},
    term::{Literal, NamedNode},
};

use super::{
    Problem,
    lower::{Lowered, Lowering, distinct},
};
use crate::rdf::NAMESPACE;

const MAX_REGEXES: usize = 16;
const XSD: &str = "http://www.w3.org/2001/XMLSchema#";
#[rustfmt::skip]
const CASTS: [&str; 12] = [
    "string", "boolean", "double", "float", "integer", "decimal", "date", "time", "dateTime", "duration",
    "yearMonthDuration", "dayTimeDuration",
];

impl Lowering<'_> {
    /// Each side of an `&&` is a filter of its own, which can be applied as soon as its variables are bound.
    pub fn filters(&mut self, condition: &Written) -> Lowered<Vec<Filter>> {
        let filter = |part| self.noting(|this| this.expression(part));
        let all = operands(condition, &Operator::And).into_iter().map(filter);
        all.map(|it| it.map(|(condition, mentions)| Filter { condition, mentions })).collect()
    }

    pub fn bind(&mut self, name: &str, written: &Written) -> Lowered<Step> {
        let (expression, mentions) = self.noting(|this| this.expression(written))?;
        let variable = self.bound(name)?;
        if mentions.iter().any(|it| self.totals.contains(it)) || reads_time(&expression) {
            self.totals.insert(variable);
        }
        self.note_unit(variable, self.unit_of(&expression));
        Ok(Step::Bind(variable, expression))
    }

    pub fn aggregate(&mut self, name: &str, written: &AggregateExpression) -> Lowered<Aggregate> {
        use algebra::AggregateFunction as Named;
        let (function, of, distinct) = match written {
            AggregateExpression::CountSolutions { distinct } => (AggregateFunction::Count, None, *distinct),
            AggregateExpression::FunctionCall { name, expr, distinct } => {
                let function = match name {
                    Named::Count => AggregateFunction::Count,
                    Named::Sum => AggregateFunction::Sum,
                    Named::Avg => AggregateFunction::Avg,
                    Named::Min => AggregateFunction::Min,
                    Named::Max => AggregateFunction::Max,
                    Named::Sample => AggregateFunction::Sample,
                    Named::GroupConcat { separator } => {
                        AggregateFunction::GroupConcat(separator.clone().unwrap_or_else(|| " ".to_owned()))
                    }
                    Named::Custom(iri) => return Err(self.unknown(iri)),
                };
                (function, Some(self.expression(expr)?), *distinct)
            }
        };
        let into = self.bound(name)?;
        let keeps_unit = !matches!(function, AggregateFunction::Count | AggregateFunction::GroupConcat(_));
        self.note_unit(into, of.as_ref().filter(|_| keeps_unit).and_then(|it| self.unit_of(it)));
        self.totals.insert(into);
        Ok(Aggregate { into, function, of, distinct })
    }

    pub fn expression(&mut self, written: &Written) -> Lowered<Expression> {
        let minus_one = Written::Literal(Literal::from(-1));
        let (operator, arguments): (_, Vec<&Written>) = match written {
            Written::NamedNode(iri) => return Ok(Expression::Term(Term::Constant(self.constant(iri.clone())))),
            Written::Literal(it) => return Ok(Expression::Term(Term::Constant(self.constant(it.clone())))),
            Written::Variable(it) => return Ok(Expression::Term(Term::Variable(self.read(it.as_str())?))),
            Written::Bound(it) => return Ok(Expression::Bound(self.variable(it.as_str())?)),
            Written::UnaryPlus(inner) => return self.expression(inner),
            Written::UnaryMinus(inner) => match &**inner {
                Written::Literal(it)
                    if [xsd::INTEGER, xsd::DECIMAL, xsd::DOUBLE].contains(&it.datatype())
                        && !it.value().starts_with(['-', '+']) =>
                {
                    return self
                        .expression(&Literal::new_typed_literal(format!("-{}", it.value()), it.datatype()).into());
                }
                _ => (Operator::Multiply, vec![&**inner, &minus_one]),
            },
            Written::Exists(pattern) => {
                let mut steps = self.nested(pattern)?.steps;
                steps.push(Step::Project(Vec::new()));
                distinct(&mut steps);
                return Ok(Expression::Exists(steps));
            }
            Written::Or(..) => (Operator::Or, operands(written, &Operator::Or)),
            Written::And(..) => (Operator::And, operands(written, &Operator::And)),
            Written::Not(inner) => (Operator::Not, vec![inner]),
            Written::Equal(left, right) => (Operator::Equal, vec![left, right]),
            Written::SameTerm(left, right) => (Operator::SameTerm, vec![left, right]),
            Written::Greater(left, right) => (Operator::Greater, vec![left, right]),
            Written::GreaterOrEqual(left, right) => (Operator::GreaterOrEqual, vec![left, right]),
            Written::Less(left, right) => (Operator::Less, vec![left, right]),
            Written::LessOrEqual(left, right) => (Operator::LessOrEqual, vec![left, right]),
            Written::Add(left, right) => (Operator::Add, vec![left, right]),
            Written::Subtract(left, right) => (Operator::Subtract, vec![left, right]),
            Written::Multiply(left, right) => (Operator::Multiply, vec![left, right]),
            Written::Divide(left, right) => (Operator::Divide, vec![left, right]),
            Written::If(condition, then, otherwise) => (Operator::If, vec![condition, then, otherwise]),
            Written::In(item, list) => (Operator::In, [&**item].into_iter().chain(list).collect()),
            Written::Coalesce(all) => (Operator::Coalesce, all.iter().collect()),
            Written::FunctionCall(function, arguments) => self.function(function, arguments)?,
        };
        let arguments: Vec<_> = self.deeper(|this| arguments.iter().map(|it| this.expression(it)).collect())?;
        self.check_units(&operator, &arguments)?;
        Ok(Expression::Call(operator, arguments))
    }

    fn function<'w>(&mut self, function: &Function, all: &'w [Written]) -> Lowered<(Operator, Vec<&'w Written>)> {
        let name = function.to_string();
        let operator = match (function, all) {
            (Function::Rand | Function::Uuid | Function::StrUuid | Function::BNode, _) => {
                return Err(Problem::new(format!("uses {name}(), which would give another result in each run"))
                    .advise("make a name from the data, as with IRI(CONCAT(…)) or SHA1(…), or write `[]` in CONSTRUCT")
                    .at(self.source.word(&name)));
            }
            (Function::Now, _) => Operator::Now,
            (Function::Regex, [text, pattern, flags @ ..]) => {
                return Ok((Operator::Regex(self.regex(&name, pattern, flags.first())?), vec![text]));
            }
            (Function::Replace, [text, pattern, with, flags @ ..]) => {
                return Ok((Operator::Replace(self.regex(&name, pattern, flags.first())?), vec![text, with]));
            }
            (Function::Custom(iri), _) => match (iri.as_str().strip_prefix(NAMESPACE), all.len()) {
                (Some("quantity"), 1 | 2) => Operator::Quantity,
                (Some("level"), 1 | 2) => Operator::Level,
                (Some("difference"), 1 | 2) => Operator::Difference,
                (Some("valueIn"), 2) => Operator::ValueIn,
                (None, 1) if iri.as_str().strip_prefix(XSD).is_some_and(|it| CASTS.contains(&it)) => {
                    Operator::Standard(name)
                }
                _ => return Err(self.unknown(iri)),
            },
            _ => Operator::Standard(name),
        };
        Ok((operator, all.iter().collect()))
    }

    fn unknown(&self, function: &NamedNode) -> Problem {
        let help = "beside SPARQL's own there are casts such as xsd:integer(X), and epa:valueIn(QUANTITY, UNIT), \
                    epa:quantity(NUMBER, UNIT), epa:level(…) and epa:difference(…)";
        Problem::new(format!("calls {function}, which is no function of so many arguments"))
            .advise(help)
            .at(self.source.iri(function.as_str()))
    }

    /// Compiling one is dear, so none may come from the data.
    fn regex(&mut self, name: &str, pattern: &Written, flags: Option<&Written>) -> Lowered<usize> {
        let problem = |message: String| Problem::new(message).at(self.source.word(name));
        let text = |it: &Written| match it {
            Written::Literal(literal) => Ok(literal.value().to_owned()),
            _ => Err(problem(format!("gives {name} a pattern or flags that are not written out"))
                .advise("to compare with text from the data, use CONTAINS, STRSTARTS or STRENDS")),
        };
        let (pattern, flags) = (text(pattern)?, flags.map(text).transpose()?.unwrap_or_default());
        if let Some(flag) = flags.chars().find(|flag| !"smixq".contains(*flag)) {
            return Err(problem(format!("gives {name} the flag `{flag}`, and there are only s, m, i, x and q")));
        }
        let modes: String =
            "smix".chars().filter(|mode| flags.contains(*mode)).map(|mode| format!("(?{mode})")).collect();
        let whole = modes + &if flags.contains('q') { regex::escape(&pattern) } else { pattern.clone() };
        if self.query.regexes.len() == MAX_REGEXES {
            return Err(problem(format!("has more than {MAX_REGEXES} regular expressions")));
        }
        if let Err(error) = regex::RegexBuilder::new(&whole).size_limit(REGEX_SIZE_LIMIT).build() {
            let error = error.to_string();
            let why = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            return Err(problem(format!("has `{pattern:.60}`, which is not a usable regular expression: {why}")));
        }
        self.query.regexes.push(whole);
        Ok(self.query.regexes.len() - 1)
    }
}

/// All that a chain of `&&`, or of `||`, joins.
fn operands<'w>(chain: &'w Written, operator: &Operator) -> Vec<&'w Written> {
    let (mut found, mut open) = (Vec::new(), vec![chain]);
    while let Some(next) = open.pop() {
        match (next, operator) {
            (Written::And(left, right), Operator::And) | (Written::Or(left, right), Operator::Or) => {
                open.extend([&**right, &**left]);
            }
            _ => found.push(next),
        }
    }
    found
}

fn reads_time(expression: &Expression) -> bool {
    matches!(expression, Expression::Call(operator, all) if *operator == Operator::Now || all.iter().any(reads_time))
}
