//! One part of a pattern as it is written: which events it takes, how many, and under what name.

use std::collections::HashSet;

use penstock_model::{
    pattern::{PREVIOUS, Part, Times},
    resources::With,
};
use serde_json::Value;

use super::{
    GROUPS, NOT, Reader, WITHIN,
    rounds::{self, Round},
};
use crate::{
    Code, Diagnostic, Path,
    wording::{list, shown},
};

const KEYS: [&str; 5] = ["event", "as", "is", "where", "times"];
const TIMES_KEYS: [&str; 4] = ["min", "max", "consecutive", "trend"];
const MAX_TIMES: u32 = 100_000;
/// What CEL would not read as a name.
const RESERVED: &str = "as break const continue else false for function if import in let loop namespace null package \
    return true var void while";

/// A part whose conditions are still text.
pub struct Written<'p> {
    pub part: Part,
    pub path: Path,
    pub class: Option<&'p str>,
    pub condition: Option<&'p str>,
    pub trend: Option<&'p str>,
    /// Its name is the user's, not that of its input.
    is_named: bool,
    /// The rounds that it is in, the outermost first.
    pub rounds: Vec<Round>,
}

impl<'p> Reader<'p, '_, '_, '_> {
    pub(super) fn part(&mut self, value: &'p Value, path: &Path, mut part: Part) -> Option<Written<'p>> {
        let errors = self.resolver.cx.errors;
        let (event, event_path) = match value {
            Value::String(event) => (Some(event.as_str()), path.clone()),
            Value::Object(entries) if entries.contains_key("within") => {
                return self.refuse(&path.join("within"), "a part cannot have `within`", WITHIN);
            }
            Value::Object(entries) => {
                self.known_keys(entries, KEYS.into_iter().chain(GROUPS).chain([NOT]), "a pattern", path)?;
                (self.text(value, "event", path), path.join("event"))
            }
            _ => {
                let help = "write `{event: STEP}`, or a list under `sequence`, `allOf` or `anyOf`";
                return self.refuse(path, format!("`{}` is not a pattern", shown(value)), help);
            }
        };
        let [name, class, condition] = ["as", "is", "where"].map(|key| self.text(value, key, path));
        if self.resolver.cx.errors > errors {
            return None;
        }
        let (input, source) = self.input(event, &event_path).unwrap_or_default();
        part.input = input;
        part.name = name.map_or_else(|| source.replace(['-', '.', ':'], "_"), str::to_owned);
        let times = path.join("times");
        part.times = value.get("times").and_then(|written| match part.negated {
            true => self.refuse(&times, "a `not` cannot have `times`", "one such event is enough to prevent a match"),
            false => self.times(written, &times),
        });
        let trend = value.get("times").and_then(|written| self.text(written, "trend", &times));
        // Else the ends of two stretches would join across one that was consumed, and show a trend that never was.
        let is_plain_trend = trend.is_some() && class.or(condition).is_none();
        if let Some(times) = part.times.as_mut().filter(|_| value["times"].get("consecutive").is_none()) {
            times.consecutive = is_plain_trend;
        }
        let rounds = self.rounds.clone();
        Some(Written { part, path: path.clone(), class, condition, trend, is_named: name.is_some(), rounds })
    }

    fn known_keys(
        &mut self,
        entries: &With,
        keys: impl IntoIterator<Item = &'static str> + Clone,
        owner: &str,
        path: &Path,
    ) -> Option<()> {
        let Some(unknown) = entries.keys().find(|key| keys.clone().into_iter().all(|known| known != *key)) else {
            return Some(());
        };
        let (cx, message) = (&mut *self.resolver.cx, format!("{owner} has no key `{unknown}`"));
        let help = cx.suggest(unknown, keys, "it takes");
        cx.error(Code::InvalidParameter, &path.join(unknown), message).with_help(help).at_key = true;
        None
    }

    fn text(&mut self, value: &'p Value, key: &str, path: &Path) -> Option<&'p str> {
        let entry = value.get(key)?;
        let problem = || format!("`{key}` must be text, not `{}`", shown(entry));
        let help = if entry.is_array() { "for a choice, use `anyOf`" } else { Diagnostic::QUOTE_IT };
        entry.as_str().or_else(|| self.refuse(&path.join(key), problem(), help))
    }

    /// The number and the name of the input that `event` names.
    fn input(&mut self, event: Option<&str>, path: &Path) -> Option<(usize, String)> {
        let event = event.map(|event| event.strip_suffix(".out").unwrap_or(event));
        let inputs = self.inputs.clone()?;
        let Some(event) = event.or(inputs.first().copied().filter(|_| inputs.len() == 1)) else {
            let help = format!("write `event:` with {}", list(&inputs, "or"));
            return self.refuse(path, "the step has several inputs, so each part must say which it takes", &help);
        };
        let found = inputs.iter().position(|input| *input == event);
        if found.is_none() {
            let near = self.resolver.cx.nearest(event, &inputs).map(|near| format!("did you mean `{near}`?"));
            let negated = event.strip_prefix("not ").map(|step| format!("write `not: {step}`, with a colon"));
            let reader = self.resolver.incoming.into_iter().flatten().find(|it| *it.offer.streams == [event]);
            let help = negated
                .or(reader
                    .map(|it| format!("that is a stream; write the step that its events come from, `{}`", it.port)))
                .or(near)
                .unwrap_or_else(|| format!("it reads {}; add `{event}` to `from`", list(&inputs, "and")));
            self.resolver.cx.error(Code::UnknownStep, path, format!("it does not read `{event}`")).with_help(help);
        }
        Some((found?, event.to_owned()))
    }

    pub(super) fn times(&mut self, value: &Value, path: &Path) -> Option<Times> {
        let Some(entries) = value.as_object() else {
            let count = self.count(value, 1, path)?;
            return Some(Times { min: count, max: Some(count), ..Times::default() });
        };
        self.known_keys(entries, TIMES_KEYS, "`times`", path)?;
        let min = entries.get("min").map_or(Some(1), |min| self.count(min, 0, &path.join("min")))?;
        let max = match entries.get("max") {
            Some(max) => Some(self.count(max, min.max(1), &path.join("max"))?),
            None => None,
        };
        let consecutive = entries.get("consecutive").map_or(Some(false), |it| {
            let problem = format!("`consecutive` cannot be `{}`", shown(it));
            it.as_bool().or_else(|| self.refuse(&path.join("consecutive"), problem, "write true or false"))
        })?;
        Some(Times { min, max, consecutive, trend: None })
    }

    fn count(&mut self, value: &Value, least: u32, path: &Path) -> Option<u32> {
        let count = value.as_u64().and_then(|count| u32::try_from(count).ok());
        count.filter(|count| (least..=MAX_TIMES).contains(count)).or_else(|| {
            let problem = format!("a whole number from {least} to {MAX_TIMES} is needed here, not `{}`", shown(value));
            self.refuse(path, problem, "write `times: 3`, `times: {min: 3}` or `times: {min: 1, max: 3}`")
        })
    }

    /// Names must differ, but nothing else sees a `not`, so one without `as` gives way.
    pub(super) fn name_parts(&mut self) {
        let (cx, mut taken) = (&mut *self.resolver.cx, HashSet::<String>::new());
        let (matched, nots): (Vec<_>, Vec<_>) = self.parts.iter_mut().partition(|it| !it.part.negated);
        // A part whose input is unknown has no name of its own.
        for it in matched.into_iter().chain(nots).filter(|it| it.is_named || !it.part.name.is_empty()) {
            let suffix = rounds::suffix(&it.rounds);
            let is_repeat = !it.part.negated && it.rounds.iter().any(|round| round.number > 1);
            let is_taken =
                |name: &str| !is_repeat && taken.contains(name) || taken.contains(&format!("{name}{suffix}"));
            let name = &mut it.part.name;
            while it.part.negated && !it.is_named && (is_taken(name) || !is_name(name)) {
                *name = format!("no_{}", name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"));
            }
            let path = if it.is_named { it.path.join("as") } else { it.path.clone() };
            if !is_name(name) {
                cx.error(Code::InvalidParameter, &path, format!("a part cannot be named `{name}`")).advise(
                    "under `as`, give it a name of letters, digits and `_` that starts with a letter \
                     and means nothing else in a condition",
                );
            } else if is_taken(name) {
                cx.error(Code::DuplicateName, &path, format!("two parts of the pattern are named `{name}`"))
                    .advise("give each its own name with `as`");
            } else if !it.part.negated {
                taken.extend([name.clone(), format!("{name}{suffix}")]);
            }
            name.push_str(&suffix);
        }
    }
}

fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && RESERVED.split(' ').chain([PREVIOUS]).all(|reserved| reserved != name)
}
