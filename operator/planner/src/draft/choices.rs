//! The fields, instances and facts that could serve a step, each with the reason if it would not.

use std::collections::BTreeSet;

use penstock_model::{
    resources::{ElementSpec, Parameter, ParameterType, Requirement},
    schema::{self, Field},
    units::{Quantity, Unit},
};
use serde::Serialize;
use serde_json::Value;

use super::words;
use crate::{
    Code,
    context::{Context, unit_of},
    knowledge::{Knowledge, Term},
    passes::{
        matching::{self, Mismatch},
        offer::Offer,
        parameters,
        steps::Builder,
    },
    wording::shown,
};

/// More instances or facts than this are not listed, and must be typed.
const LISTED: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Choice {
    /// A field's name, or a term.
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Its unit, meaning, class or value, for people.
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

/// The first way in which a field falls short of a requirement, and of what the rest of the description asks of it.
pub fn mismatch(
    builder: &Builder<'_, '_>,
    spec: &ElementSpec,
    (requirement, any_type): (&Requirement, bool),
    name: &str,
    field: &Field,
) -> Option<Mismatch> {
    let verdict = matching::field(requirement, any_type, name, field, builder.cx.knowledge);
    if let Some(first) = verdict.mismatches.into_iter().next() {
        return Some(first);
    }
    let converts_it = |it: &Parameter| {
        it.r#type == Some(ParameterType::Unit) && !it.optional && it.unit_of.as_ref() == Some(&requirement.name)
    };
    if field.unit.is_none() && spec.parameters.iter().any(converts_it) {
        return Some(Mismatch::new(Code::UnitMismatch, "a number with a unit", format!("field `{name}` has none")));
    }
    let wanted =
        requirement.unit.as_ref().filter(|unit| !builder.may_mediate && Unit::parse(unit).ok() != unit_of(field))?;
    let offered = format!("field `{name}` is in `{}`", field.unit.as_deref().unwrap_or_default());
    let mismatch = Mismatch::new(Code::UnitMismatch, format!("a number in `{wanted}`"), offered);
    Some(mismatch.with_help("this pipeline converts nothing by itself, so add a step that does"))
}

/// Every field of an offer. `objection` says why one would not do.
pub fn fields(offer: &Offer, knowledge: &Knowledge, objection: impl Fn(&str, &Field) -> Option<String>) -> Vec<Choice> {
    let choice = |(id, field): (String, &Field)| Choice {
        refusal: objection(&id, field).map(|why| words::sentence(&why, knowledge)),
        detail: words::detail(field, knowledge),
        label: None,
        id,
    };
    schema::walk(&offer.fields).into_iter().map(choice).collect()
}

/// The instances that have a parameter's class or its first fact, and the classes of those that would do.
pub fn instances(spec: &ElementSpec, parameter: &Parameter, cx: &Context<'_>) -> (Vec<Choice>, Vec<Choice>) {
    let knowledge = cx.knowledge;
    let term = |text: &String| knowledge.term(text).ok();
    let needed = parameter.members.iter().filter(|it| !it.optional).filter_map(|it| it.property.as_ref());
    let of_class = parameter.instance_of.iter().filter_map(term).flat_map(|class| knowledge.instances_of(&class));
    let mut candidates: BTreeSet<_> = of_class.collect();
    if candidates.is_empty() {
        let property = parameter.properties.iter().chain(needed).find_map(term);
        candidates.extend(property.iter().flat_map(|it| knowledge.values_of(it)).map(|(instance, _)| instance));
    }
    let (mut instances, mut classes) = (Vec::new(), BTreeSet::new());
    for instance in candidates.into_iter().take(LISTED) {
        let (types, mut trial) = (knowledge.types(&instance), Context::new(cx.resource, knowledge));
        parameters::try_value(spec, parameter, &knowledge.compact(&instance).into(), &mut trial);
        let error = trial.diagnostics.iter().find(|it| it.is_error());
        let refusal = error.map(|it| words::sentence(it.message.split_once(": ").unwrap_or_default().1, knowledge));
        let detail: Vec<_> = types.iter().map(|class| words::label_of(class, knowledge)).collect();
        classes.extend(types.into_iter().filter(|_| refusal.is_none()));
        instances.push(Choice { detail: detail.join(", "), refusal, ..named(&instance, knowledge) });
    }
    (instances, classes.iter().map(|class| named(class, knowledge)).collect())
}

/// What is known about an instance, by property. With units, a fact must be a number that converts to one of them.
pub fn facts(knowledge: &Knowledge, instance: &Term, like: &[Unit]) -> Vec<Choice> {
    let converts = |value: &Value| {
        let quantity = Quantity::parse(&shown(value));
        quantity.is_ok_and(|it| like.iter().any(|unit| it.value_in(unit, true).is_some()))
    };
    let choice = |property: Term| {
        let values = knowledge.facts(instance, &property);
        let wanted = like.first().filter(|_| !values.iter().all(converts));
        let refusal = wanted.map(|unit| format!("It is not {}.", unit.measures()));
        let detail = values.iter().take(3).map(shown).collect::<Vec<_>>().join(", ");
        (!values.is_empty()).then(|| Choice { detail, refusal, ..named(&property, knowledge) })
    };
    knowledge.properties_of(instance).into_iter().take(LISTED).filter_map(choice).collect()
}

fn named(term: &Term, knowledge: &Knowledge) -> Choice {
    Choice { id: knowledge.compact(term), label: Some(words::label_of(term, knowledge)), ..Choice::default() }
}
