//! What can be offered for each of a step's requirements and parameters.

use std::collections::BTreeMap;

use penstock_model::{
    resources::{ElementSpec, Parameter, ParameterType, RequiredType},
    schema::{Field, FieldType},
    units::Unit,
};
use serde::Serialize;

use super::{Choice, Draft, choices};
use crate::{
    Path,
    context::{Context, unit_of},
    passes::{
        binding::{self, Incoming},
        matching,
        offer::Offer,
        parameters::{self, Arg, Given, Scope},
    },
    wording::a,
};

/// Later records of a list are offered what the first is.
const RECORDS: usize = 50;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Form<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<&'a ElementSpec>,
    /// By reference: `field`, `ranges.below`; and for one record of a list, `ranges.0.below`.
    pub offered: BTreeMap<String, Offered>,
    /// The fields that reach each input; `None` where that is not known.
    pub inputs: Vec<Option<Vec<Choice>>>,
    /// The names of the inputs, if they are separate ones.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ports: Vec<String>,
    /// Those of a stream step.
    pub fields: Vec<Choice>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Offered {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<Vec<Choice>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instances: Option<Vec<Choice>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<Choice>,
    /// The units to which a quantity must convert. A bare number is in the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub like: Vec<String>,
    /// For a `value`: the type of its field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#type: Option<FieldType>,
    /// The fields that are taken when it is left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub implied: Vec<String>,
}

impl<'a> Draft<'a> {
    pub fn form(&self, step: &str) -> Result<Form<'a>, String> {
        let index = self.number(step)?;
        let (place, graph, knowledge) = (&self.places[index], &self.builder.graph, self.builder.cx.knowledge);
        let node = place.node.map(|node| &graph.nodes[node]);
        let all = |offer: &Offer| choices::fields(offer, knowledge, |_, _| None);
        let Some(element) = place.element else {
            let fields = node.and_then(|node| node.ports.first()).map(|port| all(&port.offer)).unwrap_or_default();
            return Ok(Form { fields, ..Form::default() });
        };
        let (spec, mut cx) = (element.spec, Context::lenient(self.id(), knowledge));
        let offer = |input: usize| Some(graph.offer(self.port((*place.sources.get(input)?)?)?));
        let inputs = if spec.has_separate_inputs() { place.sources.len() } else { spec.inputs.len() };
        let offers: Vec<_> = (0..inputs).map(offer).collect();

        // Parameters see the fields as they are after any conversion.
        let edges = node.map(|node| node.inputs.iter().map(|edge| (edge.name.clone(), graph.offer(edge.from).clone())));
        let incoming: Option<Vec<_>> =
            edges.map(|edges| edges.map(|(port, offer)| Incoming { port, source: String::new(), offer }).collect());
        let given = Given::read(&self.spec.steps[index].with, element, Path::default(), &mut cx);
        let bindings = binding::bind(spec, &given, incoming.as_deref(), &mut cx);
        let args = parameters::resolve(spec, &given, &bindings, incoming.as_deref(), &mut cx);
        let scope = Scope::new(&args);

        let mut offered = BTreeMap::new();
        for (input, offer) in spec.inputs.iter().zip(&offers) {
            for requirement in &input.fields {
                let any_type = given.takes_any_type(spec, requirement);
                let objection = |name: &str, field: &Field| {
                    let mismatch = choices::mismatch(&self.builder, spec, (requirement, any_type), name, field)?;
                    Some(format!("it needs {}, but {}", mismatch.needed, mismatch.offered))
                };
                let fields = offer.map(|offer| choices::fields(offer, knowledge, objection));
                let is_given = given.values.contains_key(&requirement.name);
                let implied = if is_given { Vec::new() } else { scope.field_names(&requirement.name) };
                offered.insert(requirement.name.clone(), Offered { fields, implied, ..Offered::default() });
            }
        }
        let mut open: Vec<_> = spec.parameters.iter().map(|it| (it.name.clone(), it)).collect();
        while let Some((reference, parameter)) = open.pop() {
            if parameter.r#type == Some(ParameterType::Record) {
                open.extend(parameter.members.iter().map(|member| (format!("{reference}.{}", member.name), member)));
            }
            // A member may take its unit from another of the same record.
            let items = scope.all(&reference).into_iter().take(RECORDS).enumerate().filter(|_| parameter.many);
            for (at, item) in items {
                for member in parameter.members.iter().filter(|it| it.unit_of.is_some() || it.type_of.is_some()) {
                    let found = offered_for(spec, member, &scope.with(&reference, item), &offers, &cx);
                    offered.insert(format!("{reference}.{at}.{}", member.name), found);
                }
            }
            let mut found = offered_for(spec, parameter, &scope, &offers, &cx);
            if let Some(Arg::Key { fields, .. }) = scope.first(&reference) {
                found.implied =
                    fields.first().filter(|_| !given.values.contains_key(&reference)).cloned().unwrap_or_default();
            }
            offered.extend((found != Offered::default()).then_some((reference, found)));
        }
        Ok(Form {
            element: Some(spec),
            offered,
            inputs: offers.iter().map(|it| it.map(all)).collect(),
            ports: incoming.into_iter().flatten().map(|it| it.port).filter(|_| spec.has_separate_inputs()).collect(),
            fields: Vec::new(),
        })
    }
}

fn offered_for(
    spec: &ElementSpec,
    parameter: &Parameter,
    scope: &Scope<'_>,
    offers: &[Option<&Offer>],
    cx: &Context<'_>,
) -> Offered {
    if parameter.instance_of.is_some() {
        let (instances, classes) = choices::instances(spec, parameter, cx);
        return Offered { instances: Some(instances), classes, ..Offered::default() };
    }
    let model = parameter.unit_of.as_ref().or(parameter.type_of.as_ref()).and_then(|reference| scope.first(reference));
    let field = model.and_then(Arg::field);
    let unit = field.map_or_else(|| scope.fill(parameter.unit.as_ref()), |field| field.unit.clone());
    let named = spec.inputs.iter().position(|input| Some(&input.name) == parameter.input.as_ref());
    let input = model.and_then(Arg::bound).map(|bound| bound.input).or(named).unwrap_or(0);
    let offer = offers.get(input).copied().flatten();
    let fields = match parameter.r#type {
        Some(ParameterType::Field) => {
            let wanted = scope.fill(parameter.gives.as_ref()).and_then(|name| name.parse::<FieldType>().ok());
            let objection = |name: &str, field: &Field| {
                let wanted = wanted.filter(|wanted| !parameters::gives(field.r#type, *wanted))?;
                Some(format!("it needs {}, but field `{name}` is {}", a(wanted), a(field.r#type)))
            };
            offer.map(|offer| choices::fields(offer, cx.knowledge, objection))
        }
        Some(ParameterType::Integer | ParameterType::Float) if parameter.unit_of.is_some() => {
            let wanted = unit.as_deref().and_then(|unit| Unit::parse(unit).ok());
            let objection = |name: &str, other: &Field| in_place_of_number(name, other, field.map(|_| wanted.as_ref()));
            offer.map(|offer| choices::fields(offer, cx.knowledge, objection))
        }
        _ => None,
    };
    let like = unit.into_iter().chain(parameter.units.iter().cloned()).collect();
    Offered { fields, like, r#type: field.map(|field| field.r#type), ..Offered::default() }
}

/// Why a field cannot stand for a number in a unit, or in none. Without `wanted`, that is not known yet.
fn in_place_of_number(name: &str, field: &Field, wanted: Option<Option<&Unit>>) -> Option<String> {
    if !matching::serves(field.r#type, RequiredType::Number) {
        return Some(format!("it needs a number, but field `{name}` is {}", a(field.r#type)));
    }
    let measures = |unit: Option<&Unit>| unit.map_or("a number without a unit".to_owned(), Unit::measures);
    let (wanted, own) = (wanted?, unit_of(field));
    let converts = own.as_ref().zip(wanted).map_or(own.is_none() && wanted.is_none(), |(own, to)| own.converts_to(to));
    (!converts).then(|| format!("it needs {}, but field `{name}` is {}", measures(wanted), measures(own.as_ref())))
}
