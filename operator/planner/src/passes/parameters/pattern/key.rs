//! Notices a condition that asks for events of different keys, which never meet.

use penstock_model::{
    expression::{Comparison, Function, Operation},
    pattern::Pattern,
    resources::{ElementSpec, ParameterType},
};

use crate::{
    Code, Path,
    context::Context,
    passes::{
        node::grouped_by,
        parameters::{Arg, Args},
    },
};

pub fn check(spec: &ElementSpec, args: &Args, with: &Path, cx: &mut Context<'_>) {
    let Some((key, Arg::Key { fields, .. })) = grouped_by(spec).and_then(|key| args.get_key_value(key)) else { return };
    for parameter in spec.parameters.iter().filter(|it| it.r#type == Some(ParameterType::Pattern)) {
        let pattern = args.get(&parameter.name).and_then(|arg| serde_json::from_value(arg.json()).ok());
        if let Some((source, field)) = pattern.as_ref().and_then(|pattern| unequal_key(pattern, fields)) {
            let message = format!("`{source}` asks for two values of `{field}`, but a match's events agree in that");
            cx.warning(Code::InvalidParameter, &with.join(&parameter.name), message)
                .with_help(format!("leave it out of `{key}`; with `{key}: []`, all events meet"));
        }
    }
}

/// A condition in which two parts must differ in the same field of the key, and that field. `key` has each input's.
fn unequal_key<'p>(pattern: &'p Pattern, key: &[Vec<String>]) -> Option<(&'p str, &'p str)> {
    let place = |name: &str| {
        let (part, field) = name.split_once('.')?;
        key.get(pattern.parts.iter().find(|it| it.name == part)?.input)?.iter().position(|it| it == field)
    };
    // In these, a comparison need not hold for the whole to.
    let has_choice =
        |it: &Operation| matches!(it, Operation::Or | Operation::Choose | Operation::Call(Function::Not, _));
    let conditions = pattern.parts.iter().flat_map(|part| &part.conditions);
    conditions.filter(|it| !it.program.iter().any(has_choice)).find_map(|condition| {
        condition.program.windows(3).find_map(|window| match window {
            [Operation::Field(one), Operation::Field(other), Operation::Compare(Comparison::Unequal)]
                if place(one)? == place(other)? =>
            {
                Some((condition.source.as_str(), one.split_once('.')?.1))
            }
            _ => None,
        })
    })
}
