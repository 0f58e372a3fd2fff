//! Resolves a step's parameters: checks them, fills in defaults, converts quantities and looks up facts.

mod args;
mod classes;
mod facts;
mod given;
mod keys;
mod numbers;
mod outside;
mod pattern;
mod rules;
mod sparql;
mod texts;

use std::{collections::HashSet, fmt::Display};

pub use args::{Arg, Args, Scope};
pub use given::Given;
use given::as_list;
pub use outside::{attachments, objection_to};
use penstock_model::{
    area::Area,
    resources::{ElementSpec, Parameter, ParameterType, With},
};
use serde_json::Value;
pub use texts::gives;

use super::binding::{Bindings, Incoming};
use crate::{
    Code, Diagnostic, Path,
    context::Context,
    template,
    wording::{list, shown},
};

/// `incoming` are the inputs after any conversion, or the stream that an adapter feeds; without them, what depends on them is [`Arg::Broken`].
pub fn resolve(
    spec: &ElementSpec,
    given: &Given,
    bindings: &Bindings<'_>,
    incoming: Option<&[Incoming]>,
    cx: &mut Context<'_>,
) -> Args {
    let mut args = Args::new();
    for (requirement, input, names) in &bindings.fields {
        let bind = |name: &String| Some(Arg::Field(incoming?.get(*input)?.offer.bind(*input, name)?.into()));
        let fields: Option<Vec<_>> = names.as_ref().and_then(|names| names.iter().map(bind).collect());
        let arg = fields.and_then(|mut fields| if requirement.many { Some(Arg::List(fields)) } else { fields.pop() });
        args.insert(requirement.name.clone(), arg.unwrap_or(Arg::Broken));
    }
    let mut resolver = Resolver { spec, incoming, cx };
    for parameter in in_order(&spec.parameters) {
        let name = &parameter.name;
        let site =
            Site { reference: name.clone(), subject: format!("`{name}`"), path: given.path.join(name), typed: true };
        let arg = match given.broken.contains(name) {
            true => Some(Arg::Broken),
            false => resolver.entry(parameter, given.values.get(name), &site, &Scope::new(&args)),
        };
        args.extend(arg.map(|arg| (name.clone(), arg)));
    }
    let fed = incoming.and_then(<[Incoming]>::first).filter(|_| spec.inputs.is_empty());
    rules::check(&spec.rules, &Scope::new(&args), fed.map(|stream| &stream.offer), &given.path, cx);
    pattern::key::check(spec, &args, &given.path, cx);
    args
}

/// Checks a sound description's defaults, as far as they depend on no step and no knowledge.
pub fn check_defaults(spec: &ElementSpec, cx: &mut Context<'_>) {
    let reported = cx.diagnostics.len();
    let mut resolver = Resolver { spec, incoming: None, cx };
    for (index, it) in spec.parameters.iter().enumerate() {
        let is_independent = it.instance_of.is_none()
            && it.unit_of.is_none()
            && it.members.is_empty()
            && it.unit.as_deref().is_none_or(template::is_literal);
        if let Some(default) = it.default.as_ref().filter(|_| is_independent) {
            let path = Path::spec().join("parameters").join(index).join("default");
            let site = Site {
                reference: it.name.clone(),
                subject: format!("the default of `{}`", it.name),
                path,
                typed: false,
            };
            resolver.whole(it, default, &site, &Scope::new(&Args::new()));
        }
    }
    let found = cx.diagnostics.iter_mut().skip(reported);
    found.filter(|it| it.code == Code::InvalidParameter).for_each(|it| it.code = Code::InvalidManifest);
}

/// Reports what is wrong with one value of a parameter, as far as that depends on no input and no other parameter.
pub fn try_value(spec: &ElementSpec, parameter: &Parameter, value: &Value, cx: &mut Context<'_>) {
    let site =
        Site { reference: parameter.name.clone(), subject: "it".to_owned(), path: Path::default(), typed: false };
    Resolver { spec, incoming: None, cx }.one(parameter, value, &site, &Scope::new(&Args::new()));
}

/// The resolved `with`, in the order of the description.
pub fn json(spec: &ElementSpec, args: &Args) -> With {
    let requirements = spec.inputs.iter().flat_map(|input| &input.fields).map(|it| &it.name);
    let names = requirements.chain(spec.parameters.iter().map(|it| &it.name));
    names.filter_map(|name| Some((name.clone(), args.get(name)?.json()))).collect()
}

/// Those that others may refer to come first.
fn in_order(parameters: &[Parameter]) -> Vec<&Parameter> {
    let rank = |it: &&Parameter| match it.r#type {
        _ if it.is_filled_in() => 4,
        Some(ParameterType::Record) => 3,
        _ if it.unit_of.is_some() || it.type_of.is_some() => 2,
        Some(ParameterType::Expression | ParameterType::Construct) => 1,
        _ => u8::from(it.unit.as_deref().is_some_and(|unit| !template::is_literal(unit))),
    };
    let mut ordered: Vec<_> = parameters.iter().collect();
    ordered.sort_by_key(rank);
    ordered
}

/// The place of a value.
#[derive(Clone)]
struct Site {
    /// How the description refers to it.
    reference: String,
    /// How messages name it.
    subject: String,
    path: Path,
    /// The step's author wrote it, so a warning is of use to them.
    typed: bool,
}

impl Site {
    fn item(&self, index: usize) -> Self {
        Self { path: self.path.join(index), ..self.clone() }
    }

    fn member(&self, name: &str) -> Self {
        let reference = format!("{}.{name}", self.reference);
        Self { subject: format!("`{reference}`"), reference, path: self.path.join(name), typed: self.typed }
    }
}

struct Resolver<'r, 'c> {
    spec: &'r ElementSpec,
    incoming: Option<&'r [Incoming]>,
    cx: &'r mut Context<'c>,
}

impl<'r> Resolver<'r, '_> {
    fn invalid(&mut self, site: &Site, problem: impl Display) -> &mut Diagnostic {
        self.cx.error(Code::InvalidParameter, &site.path, format!("{} {problem}", site.subject))
    }

    fn must_be(&mut self, site: &Site, wanted: impl Display, value: &Value) -> &mut Diagnostic {
        self.invalid(site, format!("must be {wanted}, not `{}`", shown(value)))
    }

    /// The input whose fields a parameter sees.
    fn input_of(&self, parameter: &Parameter) -> Option<(usize, &'r Incoming)> {
        let index = match &parameter.input {
            Some(name) => self.spec.inputs.iter().position(|input| input.name == *name)?,
            None => 0,
        };
        Some((index, self.incoming?.get(index)?))
    }

    /// `None` if it is optional and left out.
    fn entry(&mut self, parameter: &Parameter, value: Option<&Value>, site: &Site, scope: &Scope<'_>) -> Option<Arg> {
        let arg = match (value, &parameter.default, &parameter.table) {
            (_, _, Some(table)) => self.table(table, site, scope),
            _ if parameter.is_filled_in() => self.background(site, scope),
            (Some(value), ..) => self.whole(parameter, value, site, scope),
            (None, Some(default), _) => self.whole(parameter, default, &Site { typed: false, ..site.clone() }, scope),
            _ if parameter.r#type == Some(ParameterType::Key) => self.stream_keys(site),
            _ if parameter.optional
                && matches!(parameter.r#type, Some(ParameterType::Classes | ParameterType::Constraints)) =>
            {
                self.classes(parameter, None, site, scope)
            }
            _ if parameter.optional => return None,
            _ => {
                let choices = if parameter.any_of.is_empty() { &parameter.one_of } else { &parameter.any_of };
                let choices =
                    (!choices.is_empty()).then(|| format!("it takes {}", list(choices.iter().map(shown), "or")));
                let help = choices.or_else(|| Some(format!("{}: {}", site.subject, parameter.description.as_ref()?)));
                self.cx
                    .error(Code::MissingParameter, &site.path, format!("it needs {} in `with`", site.subject))
                    .with_help(help);
                None
            }
        };
        Some(arg.unwrap_or(Arg::Broken))
    }

    /// Here and below, `None` stands for [`Arg::Broken`].
    fn whole(&mut self, parameter: &Parameter, value: &Value, site: &Site, scope: &Scope<'_>) -> Option<Arg> {
        if !parameter.many && parameter.any_of.is_empty() {
            return self.one(parameter, value, site, scope);
        }
        if as_list(value).is_empty() && !parameter.optional {
            self.invalid(site, "needs at least one value");
            return None;
        }
        let mut items = Vec::new();
        for (index, item) in as_list(value).iter().enumerate() {
            let site = if value.is_array() { site.item(index) } else { site.clone() };
            match item
                .get("allOf")
                .filter(|_| parameter.instance_of.is_some() && item.as_object().map(With::len) == Some(1))
            {
                Some(class) => items.extend(self.all_of(parameter, class, &site, scope)),
                None => items.push(self.one(parameter, item, &site, scope)),
            }
        }
        let gap = self.cx.is_lenient.then_some(Arg::Broken);
        let mut items: Vec<Arg> = items.into_iter().map(|item| item.or(gap.clone())).collect::<Option<_>>()?;
        if !parameter.any_of.is_empty() || parameter.instance_of.is_some() {
            let mut seen = HashSet::new();
            items.retain(|item| seen.insert(item.json().to_string()));
        }
        self.unique_members(parameter, &items, site)?;
        Some(Arg::List(items))
    }

    fn unique_members(&mut self, parameter: &Parameter, items: &[Arg], site: &Site) -> Option<()> {
        for member in parameter.members.iter().filter(|member| member.unique) {
            let mut seen = HashSet::new();
            for (index, item) in items.iter().enumerate() {
                if let Arg::Record(members) = item
                    && let Some(value) = members.get(&member.name).filter(|it| !it.has_gap()).map(Arg::json)
                    && !seen.insert(value.to_string())
                {
                    let site = site.item(index).member(&member.name);
                    let code = if member.name == "name" { Code::NameClash } else { Code::InvalidParameter };
                    self.invalid(&site, format!("is `{}` twice", shown(&value))).code = code;
                    return None;
                }
            }
        }
        Some(())
    }

    fn one(&mut self, parameter: &Parameter, value: &Value, site: &Site, scope: &Scope<'_>) -> Option<Arg> {
        if let Some(choices) = [&parameter.one_of, &parameter.any_of].into_iter().find(|choices| !choices.is_empty()) {
            return self.choice(choices, value, site);
        }
        if parameter.instance_of.is_some() {
            return self.instance(parameter, value, site, scope);
        }
        match parameter.r#type? {
            ParameterType::Boolean if value.is_boolean() => Some(Arg::Value(value.clone())),
            ParameterType::Boolean => {
                self.must_be(site, "true or false", value);
                None
            }
            ParameterType::Integer | ParameterType::Float => self.number(parameter, value, site, scope),
            ParameterType::Quantity => self.quantity(parameter, value, site),
            ParameterType::Duration | ParameterType::Window => self.duration(parameter, value, site),
            ParameterType::Value => self.value_of_field(parameter, value, site, scope),
            ParameterType::Area => match Area::read(value) {
                Ok(area) => Some(Arg::Value(serde_json::json!(area))),
                Err(error) => {
                    self.invalid(site, format!("cannot be used: {error}"));
                    None
                }
            },
            ParameterType::Secret => self.secret(value, site),
            ParameterType::VolumeClaim => self.volume("PersistentVolumeClaim", value, site),
            ParameterType::ConfigMap => self.volume("ConfigMap", value, site),
            ParameterType::String if !parameter.schemes.is_empty() => self.url(&parameter.schemes, value, site),
            ParameterType::GraphPattern | ParameterType::Construct => self.sparql(parameter, value, site, scope),
            ParameterType::NewField => self.new_field(value, site, scope),
            ParameterType::Key => self.key(value, site),
            ParameterType::Pattern => self.pattern(value, site),
            ParameterType::Classes | ParameterType::Constraints => self.classes(parameter, Some(value), site, scope),
            ParameterType::Record => self.record(parameter, value, site, scope),
            other => self.text(other, parameter, value, site, scope),
        }
    }

    fn choice(&mut self, choices: &[Value], value: &Value, site: &Site) -> Option<Arg> {
        let chosen = choices.iter().find(|it| *it == value || it.is_number() && it.as_f64() == value.as_f64());
        if chosen.is_none() {
            let near =
                self.cx.nearest(&shown(value), choices.iter().map(shown)).map(|near| format!("did you mean `{near}`?"));
            let all: Vec<_> = choices.iter().map(|choice| format!("`{}`", shown(choice))).collect();
            self.must_be(site, format!("one of {}", all.join(", ")), value).with_help(near);
        }
        chosen.cloned().map(Arg::Value)
    }

    fn record(&mut self, parameter: &Parameter, value: &Value, site: &Site, scope: &Scope<'_>) -> Option<Arg> {
        let names = parameter.members.iter().map(|member| &member.name);
        let Some(entries) = value.as_object() else {
            self.must_be(site, format!("a mapping of {}", list(names, "and")), value);
            return None;
        };
        let unknown: Vec<_> = entries.keys().filter(|key| !names.clone().any(|name| name == *key)).collect();
        for key in &unknown {
            let help = self.cx.suggest(key, names.clone(), "it takes");
            let message = format!("{} has no member `{key}`", site.subject);
            self.cx.error(Code::InvalidParameter, &site.path.join(key), message).with_help(help).at_key = true;
        }
        if !unknown.is_empty() {
            return None;
        }
        self.members(parameter, Args::new(), site, scope, |this, member, scope| {
            this.entry(member, entries.get(&member.name), &site.member(&member.name), scope)
        })
    }

    /// Adds each member to `start`, in a scope that has those before it.
    fn members(
        &mut self,
        parameter: &Parameter,
        start: Args,
        site: &Site,
        scope: &Scope<'_>,
        mut resolve: impl FnMut(&mut Self, &Parameter, &Scope<'_>) -> Option<Arg>,
    ) -> Option<Arg> {
        let mut record = Arg::Record(start);
        let mut is_broken = false;
        for member in in_order(&parameter.members) {
            let arg = resolve(self, member, &scope.with(&site.reference, &record));
            is_broken |= matches!(arg, Some(Arg::Broken));
            if let Arg::Record(members) = &mut record {
                members.extend(arg.map(|arg| (member.name.clone(), arg)));
            }
        }
        (!is_broken || self.cx.is_lenient).then_some(record)
    }
}
