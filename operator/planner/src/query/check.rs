//! Checks a term's types and units, finds the part that is at fault, and says it in SQL's terms.

use penstock_model::schema::Field;

use super::{
    functions,
    mistake::{Mistake, invalid, mistake},
    scope::{Relation, written},
    term::{Form, Term},
};
use crate::{
    Code, Severity,
    expression::{self, Problem, Wanted},
};

/// How CEL's advice reads for SQL. Advice that is not here, and has CEL in it, is left out.
const ADVICE: [(&str, &str); 10] = [
    ("write a time as", "write a time as TIMESTAMP '2024-03-01 08:00:00'"),
    ("duration(", "write a length of time as 5m or INTERVAL '5' MINUTE"),
    ("convert one with", "convert one with CAST; a number with a unit takes no quotes: 15 m"),
    ("make a text of the other", "texts are joined by ||"),
    ("compare it with something", "compare it with something, as in level > 0"),
    ("write quantity(\"… ", "write the unit behind the number, so that it stays right if a column's unit changes"),
    ("declare the field's unit", "declare the field's unit, or give the number one with QUANTITY(x, 'unit')"),
    ("gives the number alone", "MAGNITUDE(x, 'unit') gives the number alone"),
    ("changes a unit", "CONVERT(x, 'unit') changes a unit, and MAGNITUDE takes one off"),
    ("a difference of two levels", "use CONVERT(x, 'K'), a difference of two levels, or MAGNITUDE(x, 'unit')"),
];

/// Finding its part costs a compilation, so that is done for only so many problems of one expression.
const MOST: usize = 20;

/// What a term gives, unless it has errors; and all that there is to say about it.
pub fn check(term: &Term, fields: &[Field], wanted: Wanted<'_>) -> (Option<Field>, Vec<Mistake>) {
    let (result, problems) = problems(term, fields, wanted);
    let mut mistakes = Vec::new();
    locate(term, problems, fields, &mut mistakes);
    (result, mistakes)
}

/// For a place where a fixed text is of no use: warns if it is a column's name.
pub fn quoted_column(term: &Term, of: &Relation) -> Option<Mistake> {
    let Form::Text(text) = &term.form else { return None };
    let column = of.columns.iter().find(|it| it.name.eq_ignore_ascii_case(text))?;
    let mistake = invalid(&term.span, format!("'{text}' is a text, and the same for all events"));
    Some(mistake.help(format!("for the column, write {}", written(&column.name))).warning())
}

fn problems(term: &Term, fields: &[Field], wanted: Wanted<'_>) -> (Option<Field>, Vec<(Severity, Problem)>) {
    match expression::compile(&term.cel, fields, wanted) {
        Ok(it) => (Some(it.result), it.warnings.into_iter().map(|it| (Severity::Warning, it)).collect()),
        Err(errors) => (None, errors.into_iter().map(|it| (Severity::Error, it)).collect()),
    }
}

/// A problem names the CEL that it is in, so one that a part has by itself too is that part's.
fn locate(term: &Term, mut found: Vec<(Severity, Problem)>, fields: &[Field], into: &mut Vec<Mistake>) {
    for part in term.parts.iter().filter(|part| !part.parts.is_empty()) {
        if found.is_empty() || into.len() >= MOST || found.iter().any(|(_, problem)| is_too_deep(problem)) {
            break;
        }
        let (_, inner) = problems(part, fields, Wanted::default());
        let shared;
        (shared, found) = found.into_iter().partition(|problem| inner.contains(problem));
        locate(part, shared, fields, into);
    }
    into.extend(found.into_iter().map(|(severity, problem)| Mistake { severity, ..reword(problem, term) }));
}

fn is_too_deep(problem: &Problem) -> bool {
    problem.message.contains("nested too deeply")
}

fn reword(problem: Problem, term: &Term) -> Mistake {
    if is_too_deep(&problem) {
        return super::parse::too_deep(&term.span);
    }
    let code = if problem.code == Code::InvalidParameter { Code::InvalidQuery } else { problem.code };
    let message = problem.message.split_once("`: ").map_or(&*problem.message, |(_, message)| message);
    if let (Some((_, given)), Form::Made { usage: Some(usage), .. }) =
        (message.split_once("cannot be called with "), &term.form)
    {
        return mistake(code, &term.span, format!("{} cannot take {given}", functions::shown(usage)));
    }
    let message = message.replace("must give the type `boolean`", "a condition must be true or false");
    let help = problem.help.and_then(|help| match ADVICE.iter().find(|(cel, _)| help.contains(cel)) {
        Some((_, sql)) => Some((*sql).to_owned()),
        None => (!help.contains('(')).then_some(help),
    });
    let has_minutes = |it: &Term| matches!(it.form, Form::Duration(_)) && it.cel.ends_with("m\")");
    let is_order = |it: &Term| matches!(it.form, Form::Infix("<" | "<=" | ">" | ">="));
    let help = match &term.form {
        _ if is_order(term) && term.parts.iter().any(is_order) => Some("write x BETWEEN low AND high".to_owned()),
        Form::Null => Some(
            "give it a type, as in CAST(NULL AS DOUBLE); in a union, put a SELECT that has a value first".to_owned(),
        ),
        _ if code == Code::UnitMismatch && term.parts.iter().any(has_minutes) => {
            Some("5m is five minutes; five metres are written 5 m".to_owned())
        }
        _ => help,
    };
    Mistake { help, ..mistake(code, &term.span, message) }
}
