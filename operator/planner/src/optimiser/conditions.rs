//! Conditions as the optimiser takes them apart.

use penstock_model::{
    expression::{Comparison, Expression, Function, Operation},
    resources::{Selects, With},
};
use serde::Deserialize;
use serde_json::Value;

/// What an event must meet to come out of a filter's first port, given the step's resolved parameters.
pub fn selection(selects: &Selects, with: &With) -> Option<Expression> {
    let given = |reference: &Option<String>| with.get(reference.as_ref()?);
    if let Some(condition) = given(&selects.condition) {
        return Expression::deserialize(condition).ok();
    }
    let (field, operator, value) =
        (given(&selects.field)?.as_str()?, given(&selects.operator)?, given(&selects.value)?);
    let (operand, shown) = match value {
        Value::Number(it) => {
            (it.as_i64().map(Operation::Integer).or(it.as_f64().map(Operation::Float))?, it.to_string())
        }
        Value::String(text) => (Operation::Text(text.clone()), value.to_string()),
        // One that is converted first is left to the element.
        Value::Object(other) if other.get("convert").is_none_or(Value::is_null) => {
            let other = other.get("field")?.as_str()?;
            (Operation::Field(other.to_owned()), other.to_owned())
        }
        _ => return None,
    };
    let word = operator.as_str()?;
    let rest = match word {
        "matches" => vec![Operation::Matches(value.as_str()?.to_owned())],
        "equals" => vec![operand, Operation::Compare(Comparison::Equal)],
        "contains" => vec![operand, Operation::Call(Function::Contains, 2)],
        "startsWith" => vec![operand, Operation::Call(Function::StartsWith, 2)],
        "endsWith" => vec![operand, Operation::Call(Function::EndsWith, 2)],
        _ => vec![operand, Operation::Compare(Comparison::deserialize(operator).ok()?)],
    };
    let program = [Operation::Field(field.to_owned())].into_iter().chain(rest).collect();
    Some(Expression { source: format!("{field} {word} {shown}"), program })
}

/// The parts that `&&` joins. If one of them is false, so is the whole, even if another is null or fails.
pub fn conjuncts(whole: &Expression) -> Vec<Expression> {
    let program = &whole.program;
    // For each operation, where its tree starts.
    let (mut starts, mut open) = (Vec::with_capacity(program.len()), Vec::new());
    for (at, operation) in program.iter().enumerate() {
        let start = open.drain(open.len().saturating_sub(operation.operands())..).next().unwrap_or(at);
        open.push(start);
        starts.push(start);
    }
    let (mut parts, mut ends) = (Vec::new(), vec![program.len()]);
    while let Some(root) = ends.pop().and_then(|end| end.checked_sub(1)) {
        match &program[root] {
            Operation::And if root > 0 => ends.extend([root, starts[root - 1]]),
            _ => parts.push(&program[starts[root]..=root]),
        }
    }
    let texts = split(&whole.source);
    let source = |at: usize| match parts.len() {
        1 => whole.source.clone(),
        count if count == texts.len() => texts[at].trim().to_owned(),
        _ => format!("part {} of {}", at + 1, crate::wording::shown(&whole.source.as_str().into())),
    };
    parts.iter().enumerate().map(|(at, part)| Expression { source: source(at), program: part.to_vec() }).collect()
}

/// Cuts CEL at each `&&` outside brackets and quotes. It serves only to quote a part.
fn split(source: &str) -> Vec<&str> {
    let (mut parts, mut start, mut depth, mut quote) = (Vec::new(), 0, 0, None);
    let mut characters = source.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (Some(_), '\\') => drop(characters.next()),
            (Some(_), _) => quote = quote.filter(|quote| *quote != character),
            (None, '"' | '\'') => quote = Some(character),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            (None, '&') if depth == 0 && characters.next_if(|(_, next)| *next == '&').is_some() => {
                parts.push(&source[start..at]);
                start = at + 2;
            }
            _ => {}
        }
    }
    parts.push(&source[start..]);
    parts
}

/// Whether some event could make a dead letter of it. What is not known to be safe, may.
pub fn may_fail(expression: &Expression) -> bool {
    use Function::*;
    use Operation::*;
    !expression.program.iter().all(|operation| match operation {
        Null | Boolean(_) | Integer(_) | Float(_) | Text(_) | Timestamp(_) | Field(_) | Member(_) | List(_) => true,
        Compare(_) | And | Or | Choose | Coalesce | Present | Matches(_) | Calendar { .. } => true,
        Call(function, _) => {
            matches!(function, Not | Size | In | Contains | StartsWith | EndsWith | Lower | Upper | Trim)
        }
        _ => false,
    })
}

/// Whether any expression among a step's resolved parameters [may fail](may_fail).
pub fn any_may_fail(with: &With) -> bool {
    let (mut values, mut fails) = (Vec::from_iter(with.values()), false);
    while let Some(value) = values.pop() {
        match value {
            Value::Object(members) if members.contains_key("program") => {
                fails |= !Expression::deserialize(value).is_ok_and(|it| !may_fail(&it));
            }
            Value::Object(members) => values.extend(members.values()),
            Value::Array(items) => values.extend(items),
            _ => {}
        }
    }
    fails
}

/// The same condition on other fields, if each of its fields has another name.
pub fn renamed(condition: &Expression, mut rename: impl FnMut(&str) -> Option<String>) -> Option<Expression> {
    let program = condition.program.iter().map(|operation| match operation {
        Operation::Field(name) => rename(name).map(Operation::Field),
        other => Some(other.clone()),
    });
    Some(Expression { program: program.collect::<Option<_>>()?, source: condition.source.clone() })
}
