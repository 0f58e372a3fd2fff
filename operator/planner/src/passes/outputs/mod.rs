//! Derives what each port of a step offers, from the description and the step's inputs and parameters.

mod classes;
mod fields;
mod sketch;
mod tree;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use fields::{Entry, Expander};
use penstock_model::{
    invocation::{Origin, TimeRules},
    resources::{Contract, ElementSpec, Emits, EventStreamSpec, Output, Role, Strategy},
    schema::{self, Field, FieldType},
};
pub use tree::follow;
use tree::{Tree, kept_origins};

use super::{
    binding::Incoming,
    contexts::Trail,
    merging,
    node::{Edge, OUT, Port, keeps_state, stands_alone},
    offer::{Key, Offer},
    parameters::Scope,
};
use crate::{Code, Path, checks, context::Context, limits, names, template};

/// Dead letters name no more streams than this.
const NAMED_STREAMS: usize = 16;

/// A step whose parameters are resolved.
pub struct Resolved<'r> {
    pub name: &'r str,
    pub spec: &'r ElementSpec,
    pub incoming: &'r [Incoming],
    pub edges: &'r [Edge],
    pub scope: &'r Scope<'r>,
    pub path: &'r Path,
}

impl<'r> Resolved<'r> {
    pub fn ports(&self, cx: &mut Context<'_>) -> Option<Vec<Port>> {
        if self.spec.publishes.is_some() {
            let offer = self.incoming.first()?.offer.clone();
            return Some(vec![Port { name: OUT.to_owned(), origins: kept_origins(0, "", &offer.fields), offer }]);
        }
        let mut ports: Vec<Port> = Vec::new();
        let exists =
            |output: &&Output| output.unless_given.as_ref().is_none_or(|name| self.scope.first(name).is_none());
        for output in self.spec.outputs.iter().filter(exists) {
            for scope in self.scope.for_each(output.for_each.as_deref()) {
                let Some(name) = scope.fill(Some(&output.name)) else { continue };
                let path = self.blame(Some(&output.name));
                if !names::is_step_name(&name) {
                    cx.error(Code::InvalidParameter, &path, format!("`{name}` is not a valid name for a port"))
                        .advise(names::STEP_NAME_RULE);
                } else if ports.len() == limits::PORTS_AND_PARAMETERS {
                    cx.error(Code::InvalidParameter, &path, format!("it would have more than {} ports", ports.len()));
                } else if ports.iter().any(|port| port.name == name) {
                    cx.error(Code::NameClash, &path, format!("it would have two ports named `{name}`"));
                } else {
                    let (fields, origins) = self.fields(output, &scope, cx)?;
                    let mut offer = self.offer(output, fields, &origins);
                    self.give_classes(&mut offer, output, &scope, cx.knowledge);
                    ports.push(Port { name, offer, origins });
                    continue;
                }
                return None;
            }
        }
        Some(ports)
    }

    /// The entry of `with` that a name is made from, or else the step's element.
    fn blame(&self, name: Option<&String>) -> Path {
        let reference = name.and_then(|name| template::references(name).next()?.split('.').next());
        reference.map_or_else(|| self.path.join("element"), |key| self.path.join("with").join(key))
    }

    /// The input whose fields go on as they are, unless each input goes under its port's name.
    fn main_input(&self, output: &Output) -> Option<usize> {
        let inputs = &self.spec.inputs;
        match &output.input {
            Some(name) => inputs.iter().position(|input| input.name == *name),
            None => (inputs.len() == 1 && !self.spec.has_separate_inputs()).then_some(0),
        }
    }

    /// Whether several sources count as one input.
    fn is_merged(&self) -> bool {
        self.incoming.len() > self.spec.inputs.len() && !self.spec.has_separate_inputs()
    }

    fn input_fields(&self, input: usize) -> Option<Arc<[Field]>> {
        let fields = &self.incoming.get(input)?.offer.fields;
        if !self.is_merged() {
            return Some(fields.clone());
        }
        let mut merged = fields.to_vec();
        self.incoming.iter().for_each(|other| merging::weaken(&mut merged, &other.offer.fields));
        Some(merged.into())
    }

    fn fields(
        &self,
        output: &'r Output,
        scope: &Scope<'r>,
        cx: &mut Context<'_>,
    ) -> Option<(Arc<[Field]>, Vec<Origin>)> {
        let mut tree = match (output.strategy, self.main_input(output)) {
            (Strategy::Fixed | Strategy::Custom, _) => Tree::default(),
            (Strategy::Keep, Some(input)) => {
                let fields = self.input_fields(input)?;
                return Some((fields.clone(), kept_origins(input, "", &fields)));
            }
            (_, Some(input)) => Tree::keeping(input, &self.input_fields(input)?),
            (_, None) => {
                let object = |it: &Incoming| Field {
                    fields: it.offer.fields.to_vec(),
                    ..Field::new(&it.port, FieldType::Object)
                };
                let origins = (0..self.incoming.len()).map(|input| Origin::Event { input }).collect();
                Tree { fields: self.incoming.iter().map(object).collect(), origins }
            }
        };
        let encoding = self.incoming.first().map(|from| from.offer.encoding).unwrap_or_default();
        let path = self.path.join("element");
        let mut fail = |code, problem: String| {
            cx.error(code, &path, format!("its output {problem}"));
        };
        let entries = Expander::new(encoding)
            .entries(&output.fields, scope)
            .map_err(|(code, problem)| fail(code, problem))
            .ok()?;
        let named: Vec<_> = entries.iter().map(|it| (it.field.name.clone(), it.described)).collect();
        self.place(entries, output, &mut tree);
        checks::size(&tree.fields)
            .map_err(|excess| fail(Code::InvalidManifest, format!("would have {excess}")))
            .ok()?;

        let is_new: HashMap<_, _> = named.iter().map(|(name, described)| (name.as_str(), *described)).collect();
        if let Some(name) = clash(&tree.fields, |name| is_new.contains_key(name)) {
            let described = is_new.get(name.as_str());
            let path = match described.and_then(|it| it.fields_of.as_ref()) {
                Some(parameter) => self.path.join("with").join(parameter),
                None => self.blame(described.and_then(|it| it.name.as_ref())),
            };
            cx.error(Code::NameClash, &path, format!("it would emit two fields named `{name}`"))
                .advise("choose another name, or `rename` the field that is in the way in an earlier step");
            return None;
        }
        Some((tree.fields.into(), tree.origins))
    }

    fn place(&self, entries: Vec<Entry<'_>>, output: &Output, tree: &mut Tree) {
        let whole: HashSet<_> = entries
            .iter()
            .filter(|it| it.field.name.is_empty())
            .filter_map(|it| it.copy)
            .map(|it| (it.input, it.name.clone()))
            .collect();
        let mut seen = HashSet::new();
        let mut computed = 0;
        for Entry { mut field, copy, replaces, described } in entries {
            let origin = match copy {
                Some(bound) => self.origin_of_copy(bound.input, &bound.name, described.copy.as_deref(), output),
                None => {
                    computed += 1;
                    Origin::Computed(computed - 1)
                }
            };
            if let Some(old) = replaces {
                let under_port = self.incoming.get(old.input).filter(|_| self.main_input(output).is_none());
                let port = under_port.map(|from| Field::new(&from.port, FieldType::Object));
                if field.name.is_empty() {
                    field.name = port.iter().flat_map(|port| [&port.name, "."]).chain([&*old.name]).collect();
                }
                let parents: Vec<_> = port.into_iter().chain(old.parents.iter().cloned()).collect();
                tree.replace(&parents, old.input, &old.field.name, field, origin);
            } else if let Some(copy) = copy.filter(|_| field.name.is_empty()) {
                let mut around = copy.parents.iter().scan(String::new(), |name, parent| {
                    *name = if name.is_empty() { parent.name.clone() } else { format!("{name}.{}", parent.name) };
                    Some((copy.input, name.clone()))
                });
                if !around.any(|object| whole.contains(&object)) && seen.insert((copy.input, &copy.name)) {
                    let from = matches!(origin, Origin::Field { .. }).then_some(copy.input);
                    tree.push(&copy.parents, from, Field { name: copy.field.name.clone(), ..field }, origin);
                }
            } else {
                tree.push(&[], None, field, origin);
            }
        }
    }

    /// A `custom` output takes a group's fields from its key, so that an element can emit without an event at hand.
    fn origin_of_copy(&self, input: usize, name: &str, reference: Option<&str>, output: &Output) -> Origin {
        let is_group = self.spec.state.as_ref().is_some_and(|state| state.group_by.as_deref() == reference);
        let group_by = self.edges.get(input).filter(|_| is_group && output.strategy == Strategy::Custom);
        let place = group_by.and_then(|edge| edge.group_by.iter().position(|field| field == name));
        place.map_or_else(|| Origin::Field { input, name: name.to_owned() }, Origin::Group)
    }

    fn offer(&self, output: &Output, fields: Arc<[Field]>, origins: &[Origin]) -> Offer {
        let main = self.incoming.get(self.main_input(output).unwrap_or(0)).map(|from| &from.offer);
        let mut offer = Offer { fields, ..main.cloned().unwrap_or_default() };
        let all = || self.incoming.iter().map(|from| &from.offer);
        let is_merged = self.is_merged();
        offer.filtered |= output.emits == Emits::AtMostOne || self.edges.iter().any(|edge| edge.condition.is_some());
        if output.emits == Emits::Any || is_merged || self.main_input(output).is_none() {
            (offer.frequency, offer.latency) = (None, None);
        }
        if self.incoming.len() > 1 {
            let mut seen = HashSet::new();
            let streams = all().flat_map(|offer| offer.streams.iter()).filter(|stream| seen.insert(*stream));
            offer.streams = streams.take(NAMED_STREAMS).cloned().collect();
            offer.repeats = all().find_map(|offer| offer.repeats.clone());
        }
        let key = self.key(output, &offer.fields, origins);
        // The frequency held for each member, and says nothing about other groups.
        if output.key.is_some() && offer.key != Key::default() && offer.key != key {
            offer.frequency = None;
        }
        offer.key = key;
        offer.time = self.time(&offer, output, origins);
        let follow = |input, name: &str| self.follow(&offer.fields, origins, input, name);
        offer.trail = Trail::behind(all().map(|offer| &offer.trail), is_merged, follow);
        if self.spec.contract == Contract::Plain {
            offer.repeats =
                Some(format!("step `{}` runs a `plain` element, which may repeat events", self.name).into());
        }
        offer
    }

    fn follow(&self, fields: &[Field], origins: &[Origin], input: usize, name: &str) -> Option<String> {
        follow(fields, origins, input, &self.edges.get(input)?.group_by, name)
    }

    fn key(&self, output: &Output, fields: &[Field], origins: &[Origin]) -> Key {
        // A field that is changed in place, as by a cast, still tells members apart.
        let in_place = |name: &str| {
            let replaced = output.fields.iter().filter(|it| it.name.is_none()).filter_map(|it| it.replaces.as_ref());
            let mut replaced = replaced.flat_map(|reference| self.scope.field_names(reference));
            replaced.find(|it| it == name).filter(|_| schema::find(fields, name).is_some())
        };
        let follow_all = |key: Vec<(usize, &String)>| {
            let followed = key.iter().map(|(input, name)| {
                self.follow(fields, origins, *input, name).or_else(|| in_place(name)).ok_or(*name)
            });
            let followed: Vec<_> = followed.collect();
            let lost: Vec<_> = followed.iter().filter_map(|it| it.as_ref().err()).map(|name| (*name).clone()).collect();
            if lost.is_empty() { Key::Fields(followed.into_iter().flatten().collect()) } else { Key::Lost(lost) }
        };
        if let Some(references) = &output.key {
            let bound =
                references.iter().flat_map(|reference| self.scope.opened(reference)).filter_map(|arg| arg.bound());
            return follow_all(bound.map(|bound| (bound.input, &bound.name)).collect());
        }
        let inputs = self.main_input(output).map_or(0..self.incoming.len(), |input| input..input + 1);
        let keys: Vec<_> = inputs
            .filter_map(|input| match &self.incoming.get(input)?.offer.key {
                Key::Fields(key) if key.is_empty() => None,
                Key::Fields(key) => Some(follow_all(key.iter().map(|name| (input, name)).collect())),
                lost => Some(lost.clone()),
            })
            .collect();
        keys.iter().find(|key| matches!(key, Key::Fields(_))).or(keys.first()).cloned().unwrap_or_default()
    }

    fn time(&self, offer: &Offer, output: &Output, origins: &[Origin]) -> TimeRules {
        if self.spec.role == Role::Source {
            let rules = checks::time_rules(&EventStreamSpec::default());
            return TimeRules { field: first_timestamp(&offer.fields), ..rules };
        }
        let main = self.main_input(output).unwrap_or(0);
        let follow = |input, name: &String| self.follow(&offer.fields, origins, input, name);
        let field = offer.time.field.as_ref().and_then(|name| follow(main, name));
        if stands_alone(self.spec) {
            let member = if offer.time.member.is_empty() { Vec::new() } else { offer.key.fields().to_vec() };
            return TimeRules { field: field.or_else(|| first_timestamp(&offer.fields)), member, ..offer.time.clone() };
        }
        let member_of = |(input, edge): (usize, &Edge)| {
            let member = if keeps_state(self.spec) { &edge.member } else { &offer.time.member };
            member.iter().map(|name| follow(input, name)).collect::<Option<Vec<_>>>()
        };
        let member = self.edges.iter().enumerate().find_map(member_of).unwrap_or_default();
        TimeRules { field, member, ..offer.time.clone() }
    }
}

fn first_timestamp(fields: &[Field]) -> Option<String> {
    schema::walk(fields).into_iter().find(|(_, field)| field.r#type == FieldType::Timestamp).map(|(name, _)| name)
}

/// A name that two fields of one object have, or a new full name that another field has too.
fn clash(fields: &[Field], is_new: impl Fn(&str) -> bool) -> Option<String> {
    fn among_siblings(fields: &[Field]) -> Option<String> {
        let mut seen = HashSet::new();
        fields.iter().find_map(|field| match seen.insert(&field.name) {
            true => among_siblings(field.items.as_ref().map_or(&field.fields, |items| &items.fields)),
            false => Some(field.name.clone()),
        })
    }
    let mut seen = HashSet::new();
    let mut new = schema::walk(fields).into_iter().map(|(name, _)| name).filter(|name| is_new(name));
    new.find(|name| !seen.insert(name.clone())).or_else(|| among_siblings(fields))
}
