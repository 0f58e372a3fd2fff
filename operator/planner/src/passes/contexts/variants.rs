//! A step whose parameters differ by context.
//!
//! A limit that may be read from a field of each event is put into a helper field, so the step stays one, with one
//! memory. For any other difference the step is copied for each context, which is right only if it remembers nothing.

use std::collections::BTreeSet;

use penstock_model::{
    resolved::{Amount, Convert},
    resources::{ElementSpec, ParameterType, Role, Step, With},
    schema::{self, Field},
};
use serde_json::{Value, json};

use super::{HELPER, Served, field};
use crate::{
    Code, Path,
    lineage::outline,
    passes::{
        node::{PortId, keeps_state},
        resolve::Element,
        steps::Builder,
    },
    wording::list,
};

/// What a step comes to with one set of parameters.
pub(super) struct Trial {
    with: With,
    pub group_by: Vec<String>,
    /// Its ports, and their fields.
    emits: Vec<(String, Value)>,
}

impl<'a> Builder<'a, '_> {
    pub(super) fn vary(&mut self, served: Served<'_, 'a>, element: Element<'a>, from: Vec<PortId>) -> Option<usize> {
        let Served { step, path, .. } = served;
        let usual = self.try_parameters(step, element, &from, path)?;
        let trials: Vec<_> =
            (0..step.by_context.len()).map(|index| self.try_variant(served, index, element, &from, &usual)).collect();
        let trials: Vec<Trial> = trials.into_iter().collect::<Option<_>>()?;
        let differs = |name: &&String| trials.iter().any(|trial| trial.with.get(*name) != usual.with.get(*name));
        let names = trials.iter().chain([&usual]).flat_map(|trial| trial.with.keys());
        let differing: BTreeSet<_> = names.filter(differs).collect();
        // For each, the value in each variant and then the usual one.
        let fields = from.first().map(|from| self.graph.offer(*from).fields.clone()).unwrap_or_default();
        let values = |name: &str| {
            let value = |trial: &Trial| in_cel(trial.with.get(name)?, &fields);
            trials
                .iter()
                .chain([&usual])
                .map(value)
                .collect::<Option<Vec<_>>>()
                .filter(|_| is_limit(element.spec, name))
        };
        let other = differing.iter().find(|name| values(name).is_none());
        let is_sink = element.spec.role == Role::Sink;
        let reported = self.cx.diagnostics.len();
        let node = match (from.as_slice(), other) {
            // Even if nothing differs, so that its manifest alone tells which copies it has.
            ([from], _) if is_sink => self.with_copies(served, element, *from),
            _ if differing.is_empty() => self.element_step(step, element, Some(from.clone()), path),
            ([from], None) => {
                let limits: Vec<_> = differing.iter().filter_map(|name| Some((name.as_str(), values(name)?))).collect();
                self.with_limits(served, element, *from, &usual, &limits)
            }
            ([from], _) if !keeps_state(element.spec) => self.with_copies(served, element, *from),
            (_, other) => return self.refuse(served, element, from.len(), other.or(differing.first())?),
        };
        // The trials have given the step's warnings, each at its own place.
        let again = self.cx.diagnostics.split_off(reported);
        self.cx.diagnostics.extend(again.into_iter().filter(|it| it.is_error() || !it.path.0.starts_with(&path.0)));
        node
    }

    /// Checks a step, and takes it out of the graph again.
    pub(super) fn try_parameters(
        &mut self,
        step: &Step,
        element: Element<'a>,
        from: &[PortId],
        path: &Path,
    ) -> Option<Trial> {
        let nodes = self.graph.nodes.len();
        let trial = self.element_step(step, element, Some(from.to_vec()), path).and_then(|node| {
            let node = &self.graph.nodes[node];
            let emits = node.ports.iter().map(|port| (port.name.clone(), outline(port.offer.fields.iter())));
            let group_by = node.inputs.first().map(|edge| edge.group_by.clone()).unwrap_or_default();
            Some(Trial { with: node.running()?.with.clone(), group_by, emits: emits.collect() })
        });
        self.graph.nodes.truncate(nodes);
        self.bridges.retain(|_, bridge| bridge.node < nodes);
        trial
    }

    fn try_variant(
        &mut self,
        served: Served<'_, 'a>,
        index: usize,
        element: Element<'a>,
        from: &[PortId],
        usual: &Trial,
    ) -> Option<Trial> {
        let (variant, path) = (&served.step.by_context[index], served.path.join("byContext").join(index));
        let reported = self.cx.diagnostics.len();
        let trial = self.try_parameters(&copy(served.step, index), element, from, &path);
        let is_own = |at: &Path| variant.with.keys().any(|key| at.0.starts_with(&path.join("with").join(key).0));
        let found = self.cx.diagnostics.split_off(reported);
        self.cx.diagnostics.extend(found.into_iter().filter(|it| it.is_error() || is_own(&it.path)));
        if trial.as_ref()?.emits != usual.emits {
            let message = format!("it would emit other fields, units or ports in {}", list(&variant.context, "or"));
            self.cx
                .error(Code::InvalidParameter, &path.join("with"), message)
                .advise("keep them the same, or write two steps, one with `onlyIn` and one with `onlyOutside`");
            return None;
        }
        trial
    }

    fn refuse(&mut self, served: Served<'_, 'a>, element: Element<'_>, inputs: usize, name: &str) -> Option<usize> {
        let (variants, spec) = (&served.step.by_context, element.spec);
        let index = variants.iter().position(|variant| variant.with.contains_key(name)).unwrap_or_default();
        let limits = spec.parameters.iter().map(|it| &it.name).filter(|name| is_limit(spec, name));
        let limits: Vec<_> = limits.collect();
        let why = match inputs {
            1 if is_limit(spec, name) => "it needs a quantity or a field in `with` and in every context".to_owned(),
            1 if limits.is_empty() => format!("what `{}` remembers depends on it", element.name),
            1 => format!("what `{}` remembers depends on it; only {} can", element.name, list(limits, "and")),
            _ => "the step does not have exactly one input".to_owned(),
        };
        let path = served.path.join("byContext").join(index).join("with").join(name);
        self.cx
            .error(Code::InvalidParameter, &path, format!("`{name}` cannot differ by context, as {why}"))
            .advise("write two steps, one with `onlyIn` and one with `onlyOutside`, each with a memory of its own")
            .at_key = true;
        None
    }

    /// Gives the condition of each variant.
    fn mark_variants(&mut self, served: Served<'_, 'a>, mut from: PortId) -> Option<(PortId, Vec<String>)> {
        let (label, mut conditions) = (format!("{}:by", served.step.name), Vec::new());
        for variant in &served.step.by_context {
            let (marked, condition) = self.mark(served, &label, from, &variant.context, None)?;
            from = marked;
            conditions.push(condition);
        }
        Some((from, conditions))
    }

    fn with_limits(
        &mut self,
        served: Served<'_, 'a>,
        element: Element<'a>,
        from: PortId,
        usual: &Trial,
        limits: &[(&str, Vec<String>)],
    ) -> Option<usize> {
        let (marked, conditions) = self.mark_variants(served, from)?;
        let helper = |name: &str| format!("{HELPER}{name}");
        let computed = |(name, values): &(&str, Vec<String>)| {
            let cases: String =
                conditions.iter().zip(values).map(|(when, then)| format!("{when} ? {then} : ")).collect();
            Some(json!({"name": helper(name), "expression": cases + values.last()?}))
        };
        let with = json!({"fields": limits.iter().map(computed).collect::<Option<Vec<_>>>()?});
        let chosen =
            self.insert_helper(served, format!("{}:limits", served.step.name), ("compute", with), &[marked])?;

        // What was bound as the only number must not find a helper field now.
        let mut step = served.step.clone();
        let required = element.spec.inputs.iter().flat_map(|input| &input.fields);
        step.with.extend(required.filter_map(|it| Some((it.name.clone(), usual.with.get(&it.name)?.clone()))));
        let node = self.element_step(&step, element, Some(vec![PortId { node: chosen, port: 0 }]), served.path)?;
        for (name, _) in limits {
            // The values are in the right unit already.
            let amount = Amount::Field { field: helper(name), convert: None };
            self.resolved_with(node)?.insert((*name).to_owned(), json!(amount));
            self.graph.nodes[node].inputs.first_mut()?.uses.push(helper(name));
        }
        Some(node)
    }

    fn with_copies(&mut self, served: Served<'_, 'a>, element: Element<'a>, from: PortId) -> Option<usize> {
        let Served { step, path, .. } = served;
        let (marked, conditions) = self.mark_variants(served, from)?;
        let names: Vec<_> = step.by_context.iter().map(|it| it.context.first()).collect::<Option<_>>()?;
        let (copies, is_sink) = (Vec::from_iter(step.copy_names()), element.spec.role == Role::Sink);
        let local = self.resolver.options.single_process.as_ref().filter(|it| is_sink && !it.is_live);
        let with = match local.filter(|it| it.observed.contains(&step.name)) {
            Some(local) => routes_to_observed(&names, &conditions, |at| local.observed.contains(&copies[at])),
            None => {
                json!({"routes": Vec::from_iter(names.iter().zip(&conditions).map(|(name, when)| route(name, when)))})
            }
        };
        let router = self.insert_helper(served, format!("{}:route", step.name), ("route", with), &[marked])?;
        let routed = |port| Some(vec![PortId { node: router, port }]);

        let own = self.element_step(step, element, routed(names.len()), path)?;
        let mut nodes = vec![own];
        for (index, name) in copies.into_iter().enumerate() {
            let node = self.element_step(&Step { name, ..copy(step, index) }, element, routed(index), path)?;
            self.graph.nodes[node].inserted = true;
            nodes.push(node);
        }
        if is_sink {
            return Some(own);
        }
        for own in (0..self.graph.nodes[own].ports.len()).map(|port| PortId { node: own, port }) {
            let all: Vec<_> = nodes.iter().map(|&node| PortId { node, port: own.port }).collect();
            let name = format!("{}:{}:union", step.name, self.graph.port(own).name);
            let with = json!({"groupBy": self.graph.offer(own).key.fields()});
            let node = self.insert_helper(served, name, ("union", with), &all)?;
            self.graph.relay(own, PortId { node, port: 0 });
        }
        Some(own)
    }
}

fn route(context: &str, when: &str) -> Value {
    json!({"name": format!("in-{context}"), "when": when})
}

/// A sink that does no work and is looked at stands for its copies too, so it gets every event. A copy gets its share
/// as well only if that is looked at, since each makes dead letters of its own.
fn routes_to_observed(contexts: &[&String], conditions: &[String], is_observed: impl Fn(usize) -> bool) -> Value {
    let when = |at: usize| match is_observed(at) {
        true => conditions[..at].iter().fold(format!("({})", conditions[at]), |all, it| format!("{all} && !({it})")),
        false => "false".to_owned(),
    };
    let routes = contexts.iter().enumerate().map(|(at, context)| route(context, &when(at)));
    json!({"match": "all", "routes": Vec::from_iter(routes.chain([json!({"name": "all", "when": "true"})]))})
}

/// The step, with the parameters of one of its variants.
fn copy(step: &Step, index: usize) -> Step {
    let mut copy = Step { by_context: Vec::new(), ..step.clone() };
    copy.with.extend(step.by_context[index].with.clone());
    copy
}

/// Whether a parameter can be a field of each event.
fn is_limit(spec: &ElementSpec, name: &str) -> bool {
    let mut named = spec.parameters.iter().filter(|it| it.name == name && it.unit_of.is_some() && !it.many);
    named.any(|it| matches!(it.r#type, Some(ParameterType::Float | ParameterType::Integer)))
}

/// A resolved limit, as a number without a unit. A share has no such form.
fn in_cel(amount: &Value, fields: &[Field]) -> Option<String> {
    match serde_json::from_value(amount.clone()).ok()? {
        Amount::Fixed(number) => Some(number.to_string()),
        Amount::Field { field: name, convert } => Some(match convert {
            None => match &schema::find(fields, &name)?.1.unit {
                Some(unit) => format!("magnitude({}, {})", field(&name), json!(unit)),
                None => field(&name),
            },
            Some(Convert { from, to, difference }) => {
                let (kind, from, to) = (if difference { "difference" } else { "level" }, json!(from), json!(to));
                format!("magnitude({kind}(magnitude({}, {from}), {from}), {to})", field(&name))
            }
        }),
        Amount::Relative { .. } => None,
    }
}
