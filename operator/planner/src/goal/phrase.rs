//! A goal as it is typed: `plant:temperature in °F, accuracy <= 1 K, sink dashboard`.

use std::str::FromStr;

use penstock_model::resources::{Bounds, Requirement};

use super::Goal;

const LONGEST: usize = 4_096;
const KEYWORDS: [&str; 10] =
    ["sink", "events", "eventType", "means", "unit", "accuracy", "precision", "resolution", "frequency", "latency"];
/// Each with whether it sets the lower bound.
const SIGNS: [(&str, bool); 6] =
    [("<=", false), ("≤", false), ("at most", false), (">=", true), ("≥", true), ("at least", true)];

impl FromStr for Goal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.len() > LONGEST {
            return Err(format!("the goal is longer than {LONGEST} bytes"));
        }
        let mut goal = Self::default();
        let clauses = text.split([',', '\n']).flat_map(|part| part.split(" and ")).map(str::trim);
        for clause in clauses.filter(|clause| !clause.is_empty()) {
            goal.add(clause).map_err(|problem| format!("in the goal, `{clause}` {problem}"))?;
        }
        Ok(goal)
    }
}

impl Goal {
    fn add(&mut self, clause: &str) -> Result<(), &'static str> {
        let Some((keyword, rest)) = KEYWORDS.into_iter().find_map(|it| Some((it, after(it, clause)?))) else {
            self.fields.push(field(clause)?);
            return Ok(());
        };
        let once = |place: &mut Option<String>| {
            place.replace(rest.to_owned()).map_or(Ok(()), |_| Err("is the second of its sort"))
        };
        match (keyword, self.fields.last_mut()) {
            ("sink", _) => once(&mut self.sink),
            ("events" | "eventType", _) => once(&mut self.event_type),
            ("frequency", _) => bound(&mut self.quality.frequency, rest, true),
            ("latency", _) => bound(&mut self.quality.latency, rest, false),
            ("means", _) => self.add(rest),
            ("unit", Some(last)) if last.unit.is_none() => once(&mut last.unit),
            ("unit", _) => self.add(&format!("in {rest}")),
            (_, None) => Err("must follow the field that it is about, as in `temperature, accuracy <= 1 K`"),
            ("accuracy", Some(last)) => bound(&mut last.quality.accuracy, rest, false),
            ("precision", Some(last)) => bound(&mut last.quality.precision, rest, false),
            (_, Some(last)) => bound(&mut last.quality.resolution, rest, false),
        }
    }
}

/// What follows a keyword. `frequency in Hz` and `unit:DEG_C` begin with none.
fn after<'c>(keyword: &str, clause: &'c str) -> Option<&'c str> {
    let rest = clause.strip_prefix(keyword)?;
    let rest = rest.strip_prefix(": ").or_else(|| rest.starts_with([' ', '=', '<', '>', '≤', '≥']).then_some(rest))?;
    let rest = rest.trim_start_matches([' ', '=']);
    (!["in ", "as "].iter().any(|word| rest.starts_with(word))).then_some(rest)
}

/// Without a sign, it is the bound that asks for "this good, or better".
fn bound(bounds: &mut Option<Bounds>, text: &str, more_is_better: bool) -> Result<(), &'static str> {
    let signed = SIGNS.into_iter().find_map(|(sign, is_min)| Some((text.strip_prefix(sign)?, is_min)));
    let (quantity, is_min) = signed.unwrap_or((text, more_is_better));
    if quantity.starts_with(['<', '>']) {
        return Err("needs `<=` or `>=`, since a bound includes its end");
    }
    let Bounds { min, max } = bounds.get_or_insert_default();
    *(if is_min { min } else { max }) = Some(quantity.trim().to_owned());
    Ok(())
}

/// `[TERM or NAME] [in UNIT] [as TYPE]`, the last two in either order.
fn field(clause: &str) -> Result<Requirement, &'static str> {
    let clause = format!(" {clause}");
    let (rest, r#type) = clause.rsplit_once(" as ").map_or((&*clause, None), |(rest, it)| (rest, Some(it.trim())));
    let (r#type, last_unit) = r#type.map(in_unit).unzip();
    let (what, unit) = in_unit(rest);
    let unit = match (unit, last_unit.flatten()) {
        (Some(_), Some(_)) => return Err("has two units"),
        (first, last) => first.or(last),
    };
    let r#type = r#type.map(|name| serde_json::from_value(name.into())).transpose();
    let r#type = r#type.map_err(|_| "has no type after `as`, such as `integer`, `float`, `string` or `boolean`")?;
    let field = Requirement { unit, r#type, ..Requirement::default() };
    match what.trim() {
        what if what.contains(['<', '>', '=', '≤', '≥']) && !what.contains("://") => Err(
            "compares what is no quality; those are `accuracy`, `precision`, `resolution`, `frequency` and `latency`, \
             each after a comma. To keep only some events, give a step of the result a `where`",
        ),
        what if what.contains(':') => Ok(Requirement { means: Some(what.to_owned()), ..field }),
        what => Ok(Requirement { name: what.to_owned(), ..field }),
    }
}

fn in_unit(text: &str) -> (&str, Option<String>) {
    text.split_once(" in ").map_or((text, None), |(what, unit)| (what, Some(unit.trim().to_owned())))
}

/// A field's meaning or name, and its unit, as they are typed.
pub fn of_field(want: &Requirement) -> String {
    let what = want.means.as_deref().or(Some(want.name.as_str()).filter(|name| !name.is_empty())).unwrap_or("a value");
    want.unit.iter().fold(what.to_owned(), |what, unit| format!("{what} in {unit}"))
}
