//! One step backward: the ways in which an element could be the last step towards a need.

use penstock_model::resources::{Input, Output, Requirement, Strategy, With};
use serde::Serialize;

use super::{
    gift::{Gift, forms},
    need::{Need, is_a, is_anonymous, want},
};
use crate::{knowledge::Knowledge, passes::resolve::Element, template};

/// An element's step, as far as a need decides it.
#[derive(Clone, Serialize)]
pub struct Move<'a> {
    #[serde(skip)]
    pub element: Element<'a>,
    /// The port that gives what is needed; none for a sink.
    pub port: Option<&'a str>,
    pub with: With,
    /// Its `where`.
    pub condition: Option<String>,
    /// What is asked of the fields of some of its requirements, besides what the description asks.
    pub asked: Vec<(&'a str, Requirement)>,
    /// The facts that it is to look up, each with its property as `means`.
    pub facts: Vec<Requirement>,
    /// It works on any field, so another element of its kind would be no real alternative.
    pub is_generic: bool,
    /// What must go through it, and by which input.
    #[serde(skip)]
    pub carried: (usize, Need),
}

impl<'a> Move<'a> {
    /// One that asks for no more than the description does.
    pub fn plain(element: Element<'a>) -> Self {
        let port = element.spec.outputs.iter().map(|it| it.name.as_str()).find(|name| template::is_literal(name));
        let (with, asked, facts, carried) = Default::default();
        Self { element, port, with, condition: None, asked, facts, is_generic: false, carried }
    }

    /// The requirements of an input that get a field, each with all that is wanted of that field.
    pub fn bindings(&self, input: &'a Input) -> Vec<(&'a Requirement, Requirement)> {
        let mut bindings = Vec::new();
        for requirement in &input.fields {
            let asked = self.asked.iter().filter(|(name, _)| *name == requirement.name).map(|(_, asked)| asked);
            let wants: Vec<_> = asked.map(|asked| both(asked, requirement)).collect();
            let is_needed = wants.is_empty() && !requirement.optional && !requirement.defaults_to_key;
            bindings.extend(wants.into_iter().chain(is_needed.then(|| want(requirement))).map(|it| (requirement, it)));
        }
        bindings
    }

    /// What each of its inputs needs.
    pub fn needs(&self) -> Vec<Need> {
        let need = |(at, input): (usize, &'a Input)| {
            let carried = if at == self.carried.0 { self.carried.1.clone() } else { Need::default() };
            carried.and([input.clone()], [self.bindings(input).into_iter().map(|(_, want)| want).collect()])
        };
        self.element.spec.inputs.iter().enumerate().map(need).collect()
    }
}

/// Where both say something, `asked` counts; the planner holds the field against the requirement in any case.
fn both(asked: &Requirement, requirement: &Requirement) -> Requirement {
    let (asked, own) = (asked.clone(), want(requirement));
    Requirement {
        r#type: asked.r#type.or(own.r#type),
        means: asked.means.or(own.means),
        unit: asked.unit.or(own.unit),
        range: asked.range.or(own.range),
        quality: if asked.quality == Default::default() { own.quality } else { asked.quality },
        items: asked.items.or(own.items),
        ..Requirement { name: asked.name, one_of: asked.one_of, ..want(requirement) }
    }
}

/// The moves by which an element brings about some part of a need, and lets the rest through.
pub fn moves<'a>(element: Element<'a>, need: &Need, knowledge: &Knowledge) -> Vec<Move<'a>> {
    let mut found = Vec::new();
    for output in element.spec.outputs.iter().filter(|output| template::is_literal(&output.name)) {
        let start = Move { port: Some(&output.name), ..Move::plain(element) };
        let Some((events, gives_class)) = events_before(output, need, knowledge) else { continue };
        let forms = forms(&output.fields);
        let mut seeds = Vec::from_iter(gives_class.then(|| (start.clone(), None)));
        for (at, want) in need.wants().enumerate() {
            let gifts = forms.iter().filter_map(|form| Gift::of(&start, form, want, knowledge));
            seeds.extend(gifts.filter(|gift| gift.is_new).map(|gift| (gift.by, Some(at))));
        }
        for (mut by, given) in seeds {
            let passes = !matches!(output.strategy, Strategy::Fixed | Strategy::Custom);
            let mut at = 0..;
            let mut is_left = |want: &Requirement| {
                if at.next() == given {
                    return false;
                }
                let is_of_use = |gift: &Gift<'_>| {
                    !passes || gift.by.asked.len() == by.asked.len() && (gift.is_new || is_anonymous(want))
                };
                let gift = forms.iter().filter_map(|form| Gift::of(&by, form, want, knowledge)).find(is_of_use);
                gift.map(|gift| by = Move { is_generic: by.is_generic, ..gift.by }).is_none()
            };
            let groups: Vec<Vec<_>> =
                need.groups.iter().map(|group| group.iter().filter(|it| is_left(it)).cloned().collect()).collect();
            let rest = Need::default().and(events.clone(), groups);
            if passes || rest.groups.is_empty() {
                let inputs = element.spec.inputs.iter().enumerate();
                let carriers = inputs.filter(|(_, it)| output.input.as_ref().is_none_or(|name| *name == it.name));
                let carriers = carriers.take(if rest == Need::default() { 1 } else { usize::MAX });
                found.extend(carriers.map(|(at, _)| Move { carried: (at, rest.clone()), ..by.clone() }));
            }
        }
    }
    found
}

/// What is asked of the stream before an output, and whether that gives a class that is needed.
/// `None` if its class is another.
fn events_before(output: &Output, need: &Need, knowledge: &Knowledge) -> Option<(Vec<Input>, bool)> {
    let mut events = need.events.clone();
    let Some(class) = &output.event_type else { return Some((events, false)) };
    let wanted: Vec<_> = events.iter_mut().filter_map(|it| it.event_type.take()).collect();
    wanted.iter().all(|wanted| is_a(class, wanted, knowledge)).then_some((events, !wanted.is_empty()))
}
