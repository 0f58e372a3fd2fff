//! What must hold between parameters.

use std::collections::HashSet;

use penstock_model::{
    expression::REGEX_SIZE_LIMIT,
    resources::Rule,
    schema::Field,
    units::{Unit, compare},
};
use regex::Regex;
use serde_json::Value;

use super::{Arg, Scope};
use crate::{
    Code, Path,
    context::{Context, unit_of},
    passes::offer::Offer,
    template::{self, magnitude},
    wording::{list, shown},
};

/// `fed` is the stream that an adapter feeds.
pub fn check(rules: &[Rule], scope: &Scope<'_>, fed: Option<&Offer>, with: &Path, cx: &mut Context<'_>) {
    for rule in rules {
        let pattern = rule.has_form.as_deref().and_then(template::form);
        for (index, scope) in scope.for_each(rule.for_each.as_deref()).iter().enumerate() {
            if !scope.holds(&rule.when) || rule.if_given.as_ref().is_some_and(|name| scope.first(name).is_none()) {
                continue;
            }
            for (code, reference, message) in [
                presence(rule, scope),
                order(rule, scope),
                regex(rule, scope),
                field(rule, scope),
                form(rule, pattern.as_ref(), scope),
                supply(rule, fed, scope),
            ]
            .into_iter()
            .flatten()
            {
                let (head, member) = reference.split_once('.').unwrap_or((reference, ""));
                let path = match rule.for_each.as_deref() == Some(head) {
                    true => with.join(head).join(index).join(member),
                    false => with.join(head),
                };
                cx.error(code, &path, message).with_help(rule.help.clone());
            }
        }
    }
}

/// The code, the reference that is at fault, and the message.
type Breach<'r> = Option<(Code, &'r str, String)>;

fn reason(rule: &Rule) -> String {
    rule.when.keys().next().or(rule.if_given.as_ref()).map(|name| format!(", because of `{name}`")).unwrap_or_default()
}

fn presence<'r>(rule: &'r Rule, scope: &Scope<'_>) -> Breach<'r> {
    let given = |names: &'r [String]| names.iter().filter(|name| scope.first(name).is_some()).collect::<Vec<_>>();
    if let Some(first) = rule.at_least_one.first().filter(|_| given(&rule.at_least_one).is_empty()) {
        return Some((
            Code::MissingParameter,
            first,
            format!("it needs {} in `with`{}", list(&rule.at_least_one, "or"), reason(rule)),
        ));
    }
    let mut given = given(&rule.at_most_one);
    given.retain(|name| !matches!(scope.first(name), Some(Arg::Broken)));
    Some((Code::InvalidParameter, given.get(1)?, format!("{} exclude each other", list(&given, "and"))))
}

fn order<'r>(rule: &'r Rule, scope: &Scope<'_>) -> Breach<'r> {
    let values = |name: &'r String| scope.all(name).into_iter().filter_map(Arg::value).map(move |value| (name, value));
    let values: Vec<(&String, &Value)> = rule.ordered.iter().flat_map(values).collect();
    values.iter().zip(values.iter().skip(1)).find_map(|((low_name, low), (high_name, high))| {
        let sizes = magnitude(low).zip(magnitude(high));
        // Resolved times of day are written so that they sort as text.
        let order = sizes.map(|(low, high)| compare(low, high)).or_else(|| {
            let is_time_of_day = |text: &&str| text.parse::<jiff::civil::Time>().is_ok();
            Some(low.as_str().filter(is_time_of_day)?.cmp(high.as_str()?))
        })?;
        let (low, high) = (shown(low), shown(high));
        let message = if !rule.any_order && (order.is_gt() || order.is_eq() && rule.strictly) {
            let relation = if rule.strictly { "less than" } else { "at most" };
            let next = if low_name == high_name { "the next".to_owned() } else { format!("`{high_name}`") };
            format!("`{low_name}` must be {relation} {next}, but they are {low} and {high}")
        } else {
            let ratio = rule.max_ratio.filter(|ratio| sizes.is_some_and(|(low, high)| high > low * ratio))?;
            format!("`{high_name}` must be at most {ratio} times `{low_name}`, but they are {high} and {low}")
        };
        Some((Code::InvalidParameter, low_name.as_str(), message))
    })
}

fn regex<'r>(rule: &'r Rule, scope: &Scope<'_>) -> Breach<'r> {
    let name = rule.regex.as_ref()?;
    let mut patterns = scope.all(name).into_iter().filter_map(|arg| arg.value()?.as_str());
    let error = patterns
        .find_map(|pattern| regex::RegexBuilder::new(pattern).size_limit(REGEX_SIZE_LIMIT).build().err())?
        .to_string();
    let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
    Some((Code::InvalidParameter, name, format!("`{name}` is not a regular expression: {cause}")))
}

fn form<'r>(rule: &'r Rule, pattern: Option<&Regex>, scope: &Scope<'_>) -> Breach<'r> {
    let (name, pattern) = (rule.text.as_deref()?, pattern?);
    let mut texts = scope.all(name).into_iter().filter_map(|arg| arg.value()?.as_str());
    // The text is not repeated, since a mistaken one may hold a password.
    let is_wrong = texts.any(|text| !pattern.is_match(text));
    is_wrong.then(|| (Code::InvalidParameter, name, format!("`{name}` is not written as it must be{}", reason(rule))))
}

fn supply<'r>(rule: &'r Rule, fed: Option<&Offer>, scope: &Scope<'_>) -> Breach<'r> {
    let (reference, fed) = (rule.supplies.as_deref()?, fed?);
    let named = scope.all(reference).into_iter().map(|arg| arg.bound().map(|bound| bound.name.as_str()));
    let mut supplied: HashSet<&str> = named.collect::<Option<_>>()?;
    supplied.extend(fed.time.field.as_deref());
    let lacking = unsupplied(&fed.fields, "", &supplied);
    let message = format!("no `{reference}` names {}, which the stream needs", list(&lacking, "or"));
    (!lacking.is_empty()).then_some((Code::MissingField, reference, message))
}

/// An optional object is there, and needs its members, as soon as one of them is supplied.
fn unsupplied(fields: &[Field], prefix: &str, supplied: &HashSet<&str>) -> Vec<String> {
    let lacking = |field: &Field| {
        let name = format!("{prefix}{}", field.name);
        let inside = format!("{name}.");
        let is_begun = || !field.fields.is_empty() && supplied.iter().any(|other| other.starts_with(&inside));
        match supplied.contains(name.as_str()) || (field.optional && !is_begun()) {
            true => Vec::new(),
            false if field.fields.is_empty() => vec![name],
            false => unsupplied(&field.fields, &inside, supplied),
        }
    };
    fields.iter().flat_map(lacking).collect()
}

fn field<'r>(rule: &'r Rule, scope: &Scope<'_>) -> Breach<'r> {
    let reference = rule.field.as_deref()?;
    let reason = reason(rule);
    scope.all(reference).into_iter().filter_map(Arg::bound).find_map(|bound| {
        let (name, r#type) = (&bound.name, bound.field.r#type);
        if !rule.types.is_empty() && !rule.types.contains(&r#type) {
            let wanted = list(&rule.types, "or");
            return Some((Code::TypeMismatch, reference, format!("it needs {wanted}{reason}, but `{name}` is {type}")));
        }
        let (unit, wanted) = (unit_of(&bound.field)?, Unit::parse(rule.converts_to.as_ref()?).ok()?);
        let message = format!("it needs a unit that converts to {wanted}{reason}, but `{name}` is in {unit}");
        unit.conversion_to(&wanted, true).is_none().then_some((Code::UnitMismatch, reference, message))
    })
}
