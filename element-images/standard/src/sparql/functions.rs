//! Functions: SPARQL's own, with a price on the text that they read and make, and those for quantities.

use std::{collections::HashMap, sync::LazyLock};

use oxrdf::Variable;
use penstock_sdk::{Failure, model::sparql::Operator};
use regex::Regex;
use spareval::{ExpressionTerm, QueryEvaluator};
use sparopt::algebra::{Expression, Function};

use super::{
    Node, Solved, Solver, Stop,
    expressions::Valued,
    node::{Kind, LONGEST_TEXT},
    quantities::{Quantity, unit_named},
};

/// What a call of `spareval` costs, beside its text.
const CALL: usize = 8;
const NUMERIC_CASTS: [&str; 4] = ["#double>", "#float>", "#decimal>", "#integer>"];
/// The functions that take texts, and fail on an IRI.
#[rustfmt::skip]
const OF_TEXTS: [&str; 16] = [
    "CONCAT", "SUBSTR", "STRLEN", "UCASE", "LCASE", "ENCODE_FOR_URI", "CONTAINS", "STRSTARTS", "STRENDS", "STRBEFORE",
    "STRAFTER", "MD5", "SHA1", "SHA256", "SHA384", "SHA512",
];

static FUNCTIONS: LazyLock<HashMap<String, Function>> = LazyLock::new(|| {
    use Function::*;
    #[rustfmt::skip]
    let all = [
        Str, Lang, LangMatches, Datatype, Iri, Abs, Ceil, Floor, Round, Concat, SubStr, StrLen, UCase, LCase,
        EncodeForUri, Contains, StrStarts, StrEnds, StrBefore, StrAfter, Year, Month, Day, Hours, Minutes, Seconds,
        Timezone, Tz, Md5, Sha1, Sha256, Sha384, Sha512, StrLang, StrDt, IsIri, IsBlank, IsLiteral, IsNumeric, Adjust,
    ];
    all.into_iter().map(|function| (function.to_string(), function)).collect()
});

pub(super) fn check_length(bytes: usize) -> Solved<()> {
    match bytes > LONGEST_TEXT {
        true => Err(Failure::Refused(format!("a query would have a text of more than {} KiB", LONGEST_TEXT >> 10))),
        false => Ok(()),
    }
}

impl Solver<'_> {
    pub(super) fn function(&self, operator: &Operator, arguments: &[Node]) -> Valued {
        match (operator, arguments) {
            (Operator::Now, []) => Ok((self.scene.now)()),
            (Operator::Regex(place), [text]) => {
                let (regex, text) = (&self.prepared.regexes[*place], text.as_written().as_text().ok_or(Stop::Error)?);
                self.spend(CALL + text.len())?;
                Ok(regex.is_match(text).into())
            }
            (Operator::Replace(place), [text, with]) => {
                self.replace(&self.prepared.regexes[*place], text.as_written(), with.as_written())
            }
            (Operator::Quantity, _) => Ok(self.stated(arguments)?.into()),
            (Operator::Level | Operator::Difference, _) => {
                Ok(Quantity { is_difference: Some(*operator == Operator::Difference), ..self.stated(arguments)? }
                    .into())
            }
            (Operator::ValueIn, [value, _]) if value.as_number().is_some() => {
                Err(Stop::misread(format!("{value} has no unit to convert from; declare its field's `unit`")))
            }
            (Operator::ValueIn, _) => Ok(Node::float(self.stated(arguments)?.value)),
            (Operator::Standard(name), [only]) if let Kind::Quantity(quantity) = only.kind() => match name.as_str() {
                "ABS" | "CEIL" | "FLOOR" | "ROUND" => {
                    let value =
                        self.standard(operator, &[Node::float(quantity.value)])?.as_number().ok_or(Stop::Error)?;
                    Ok(Quantity { value, ..quantity.clone() }.into())
                }
                _ if name.eq_ignore_ascii_case("isNumeric") => Ok(true.into()),
                _ if NUMERIC_CASTS.iter().any(|cast| name.ends_with(cast)) => {
                    Err(Stop::misread(format!("a cast would drop the unit of {only}; use epa:valueIn(…, UNIT)")))
                }
                _ => self.standard(operator, arguments),
            },
            (Operator::Standard(name), _) if OF_TEXTS.contains(&name.as_str()) => {
                self.standard(operator, &Vec::from_iter(arguments.iter().map(|it| it.as_written().clone())))
            }
            _ => self.standard(operator, arguments),
        }
    }

    /// A quantity, perhaps in another unit; or a number and its unit.
    fn stated(&self, arguments: &[Node]) -> Valued<Quantity> {
        self.spend(CALL)?;
        let value = arguments.first().ok_or(Stop::Error)?;
        let unit = arguments.get(1).map(|name| {
            let unit = name.as_text().or(name.as_iri()).and_then(unit_named);
            unit.ok_or_else(|| Stop::misread(format!("{name} is not a unit that Penstock knows")))
        });
        let number = || value.as_number().or_else(|| value.as_text()?.trim().parse().ok());
        match (self.scene.measure(value)?, unit.transpose()?) {
            (Some(quantity), None) => Ok(quantity),
            (Some(quantity), Some(unit)) => Ok(Quantity { value: quantity.value_in(&unit, None)?, unit, ..quantity }),
            (None, Some(unit)) if let Some(value) = number() => Ok(Quantity { value, unit, is_difference: None }),
            _ => Err(Stop::misread(format!("{value} is not a quantity"))),
        }
    }

    /// Each search may read the text to its end, and each `$1` may repeat all of it.
    fn replace(&self, regex: &Regex, original: &Node, with: &Node) -> Valued {
        let (text, with) = original.as_text().zip(with.as_text()).ok_or(Stop::Error)?;
        self.spend(CALL + text.len())?;
        let (mut result, mut done, references) = (String::new(), 0, with.matches('$').count());
        for found in regex.captures_iter(text) {
            let Some(whole) = found.get(0) else { continue };
            self.spend(1 + (text.len() - done + with.len()) / 32)?;
            check_length(result.len() + with.len() + references * whole.len())?;
            result.push_str(&text[done..whole.start()]);
            found.expand(with, &mut result);
            done = whole.end();
        }
        result.push_str(&text[done..]);
        check_length(result.len())?;
        self.scene.budget.spend_on_text(result.len())?;
        Ok(match original.term() {
            Some(ExpressionTerm::LangStringLiteral { language, .. }) => {
                ExpressionTerm::LangStringLiteral { value: result, language: language.clone() }.into()
            }
            _ => Node::text(result),
        })
    }

    pub(super) fn standard(&self, operator: &Operator, arguments: &[Node]) -> Valued {
        self.spend(CALL + arguments.len())?;
        self.scene.budget.spend_on_text(arguments.iter().map(Node::size).sum())?;
        let variables: Vec<_> = (0..arguments.len()).map(|place| Variable::new_unchecked(place.to_string())).collect();
        let all: Vec<_> = variables.iter().cloned().map(Expression::Variable).collect();
        let binary = |make: fn(_, _) -> Expression| match &all[..] {
            [left, right] => Ok(make(Box::new(left.clone()), Box::new(right.clone()))),
            _ => Err(Stop::Error),
        };
        let expression = match operator {
            Operator::Equal => binary(Expression::Equal)?,
            Operator::Less => binary(Expression::Less)?,
            Operator::LessOrEqual => binary(Expression::LessOrEqual)?,
            Operator::Greater => binary(Expression::Greater)?,
            Operator::GreaterOrEqual => binary(Expression::GreaterOrEqual)?,
            Operator::Add => binary(Expression::Add)?,
            Operator::Subtract => binary(Expression::Subtract)?,
            Operator::Multiply => binary(Expression::Multiply)?,
            Operator::Divide => binary(Expression::Divide)?,
            Operator::Standard(name) => {
                let function = FUNCTIONS.get(name).cloned().or_else(|| name.parse().ok().map(Function::Custom));
                Expression::FunctionCall(function.ok_or(Stop::Error)?, all)
            }
            _ => return Err(Stop::Error),
        };
        let values = variables.iter().zip(arguments.iter().map(Node::to_term));
        thread_local!(static EVALUATOR: QueryEvaluator = QueryEvaluator::new());
        let result =
            Node::of_term(EVALUATOR.with(|it| it.evaluate_expression(&expression, values)).ok_or(Stop::Error)?);
        check_length(result.size())?;
        result.readable().cloned()
    }
}
