//! What the events at some place must offer, and which of their fields do.

use penstock_model::{
    resources::{Input, Requirement},
    schema,
};
use serde::Serialize;

use crate::{
    draft::label_of,
    knowledge::Knowledge,
    passes::{matching, offer::Offer},
};

/// A *want* is a requirement on a field. If it has a name, the field or its meaning must be called that.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Need {
    /// Requirements on the event type and on the stream's quality.
    pub events: Vec<Input>,
    /// The wants of a group are for one step, so each takes a field of its own.
    pub groups: Vec<Vec<Requirement>>,
}

/// Only what a requirement asks of a field.
pub fn want(requirement: &Requirement) -> Requirement {
    let Requirement { r#type, means, unit, range, one_of, quality, items, fields, .. } = requirement.clone();
    Requirement { r#type, means, unit, range, one_of, quality, items, fields, ..Requirement::default() }
}

/// Whether it says nothing about what the field stands for.
pub fn is_anonymous(want: &Requirement) -> bool {
    want.name.is_empty() && want.means.is_none()
}

/// As in "a field called `speed` in `km/h`".
pub fn describe(want: &Requirement) -> String {
    let name = if want.name.is_empty() { String::new() } else { format!(" called `{}`", want.name) };
    matching::describe(want, false) + &name
}

impl Need {
    pub fn of_field(want: Requirement) -> Self {
        Self { groups: vec![vec![want]], ..Self::default() }
    }

    pub fn of_events(events: Input) -> Self {
        Self::default().and([events], [])
    }

    /// This and more, without what asks for nothing or for the same again.
    pub fn and(
        mut self,
        events: impl IntoIterator<Item = Input>,
        groups: impl IntoIterator<Item = Vec<Requirement>>,
    ) -> Self {
        for Input { event_type, quality, .. } in events {
            let events = Input { event_type, quality, ..Input::default() };
            if events != Input::default() && !self.events.contains(&events) {
                self.events.push(events);
            }
        }
        for group in groups {
            if !group.is_empty() && !self.groups.contains(&group) {
                self.groups.push(group);
            }
        }
        self
    }

    pub fn wants(&self) -> impl Iterator<Item = &Requirement> + Clone {
        self.groups.iter().flatten()
    }

    /// Each thing that it asks for, by itself.
    pub fn parts(&self) -> Vec<Self> {
        self.events.iter().cloned().map(Self::of_events).chain(self.wants().cloned().map(Self::of_field)).collect()
    }

    /// Only what says which events and fields are meant, and not how good or in what form they must be.
    pub fn loosened(&self) -> Self {
        let class = |it: &Input| Input { event_type: it.event_type.clone(), ..Input::default() };
        let loose = |it: &Requirement| match is_anonymous(it) {
            true => Requirement { unit: it.unit.clone(), r#type: it.r#type, ..Requirement::default() },
            false => Requirement { name: it.name.clone(), means: it.means.clone(), ..Requirement::default() },
        };
        Self::default().and(self.events.iter().map(class), self.groups.iter().map(|it| it.iter().map(loose).collect()))
    }

    pub fn is_met_by(&self, offer: &Offer, knowledge: &Knowledge) -> bool {
        self.events.iter().all(|events| matching::stream(events, offer, None, "", knowledge).is_empty())
            && self.groups.iter().all(|it| assign(it, offer, knowledge, |_, _| false).iter().all(|it| !it.is_empty()))
    }

    /// What is left for another stream to bring.
    pub fn beyond(&self, offer: &Offer, knowledge: &Knowledge) -> Self {
        let unmet = |group: &Vec<Requirement>| {
            let found = group.iter().zip(assign(group, offer, knowledge, |_, _| false));
            found.filter(|(_, fields)| fields.is_empty()).map(|(want, _)| want.clone()).collect()
        };
        Self::default().and([], self.groups.iter().map(unmet))
    }
}

/// For each want, the field that it gets and then the others that would do; none if it gets none.
pub fn assign(
    group: &[Requirement],
    offer: &Offer,
    knowledge: &Knowledge,
    is_preferred: impl Fn(usize, &str) -> bool,
) -> Vec<Vec<String>> {
    let fields = schema::walk(&offer.fields);
    let meeting = |(at, want): (usize, &Requirement)| {
        let meant = fields.iter().filter(|(name, field)| is_meant(want, name, field.means.as_deref(), knowledge));
        let meeting =
            meant.filter(|(name, it)| matching::field(want, false, name, it, knowledge).mismatches.is_empty());
        let mut names: Vec<_> = meeting.map(|(name, _)| name.clone()).collect();
        names.sort_by_key(|name| !is_preferred(at, name));
        names
    };
    let mut found: Vec<_> = group.iter().enumerate().map(meeting).collect();
    // Those with the least choice go first.
    let mut order: Vec<_> = (0..group.len()).collect();
    order.sort_by_key(|at| found[*at].len());
    let mut taken = Vec::new();
    for at in order {
        match found[at].iter().position(|name| !taken.contains(name)) {
            Some(free) => found[at][..=free].rotate_right(1),
            None => found[at].clear(),
        }
        taken.extend(found[at].first().cloned());
    }
    found
}

/// Whether a field of this name and meaning is the thing wanted, whatever its form.
pub fn is_meant(want: &Requirement, name: &str, means: Option<&str>, knowledge: &Knowledge) -> bool {
    let is_called = |means: &str| {
        let Ok(means) = knowledge.term(means) else { return false };
        let mut above = knowledge.properties_above(&means).into_iter().chain(knowledge.classes_above(&means));
        above.any(|it| {
            is_same_word(last_part(it.as_str()), &want.name) || is_same_word(&label_of(&it, knowledge), &want.name)
        })
    };
    want.means.as_ref().is_none_or(|wanted| means.is_some_and(|means| is_a(means, wanted, knowledge)))
        && (want.name.is_empty()
            || [name, last_part(name)].iter().any(|it| is_same_word(it, &want.name))
            || means.is_some_and(is_called))
}

pub fn is_a(offered: &str, wanted: &str, knowledge: &Knowledge) -> bool {
    matches!((knowledge.term(offered), knowledge.term(wanted)), (Ok(it), Ok(wanted)) if knowledge.is_a(&it, &wanted))
}

/// The terms that "top speed" may stand for: `topSpeed`, under any prefix.
pub fn terms_called(words: &str, knowledge: &Knowledge) -> Vec<String> {
    let capital = |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect();
    let mut words = words.split_whitespace();
    let name = words.next().unwrap_or_default().to_owned() + &words.map(capital).collect::<Vec<String>>().concat();
    knowledge.prefixes().iter().map(|(prefix, _)| format!("{prefix}:{name}")).collect()
}

/// Of a nested field's name, or of a term.
pub fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':', '#', '/']).next().unwrap_or(name)
}

pub fn is_same_word(one: &str, other: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}
