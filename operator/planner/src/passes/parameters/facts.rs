//! Instances and tables from the knowledge.

use std::collections::{HashMap, HashSet};

use penstock_model::resources::{Parameter, ParameterType, Table};
use serde_json::Value;

use super::{Arg, Args, Resolver, Scope, Site, texts::parameter_for};
use crate::{
    Code, Lookup, Path,
    context::{Context, timestamp},
    knowledge::Term,
    wording::{list, shown},
};

/// The class that everything belongs to.
const ANYTHING: &str = "http://www.w3.org/2000/01/rdf-schema#Resource";

pub fn known_instance(text: &str, path: &Path, cx: &mut Context<'_>) -> Option<Term> {
    let term = cx.term(text, path, Code::InvalidParameter)?;
    if !cx.knowledge.knows_of(&term) {
        let help = cx.knowledge.similar_instance(&term).map(|near| format!("did you mean `{near}`?"));
        let help = help.unwrap_or_else(|| "describe it in a KnowledgeGraph of this namespace".to_owned());
        cx.error(Code::UnknownInstance, path, format!("nothing is known about `{text}`")).with_help(help);
        return None;
    }
    Some(term)
}

/// A fact that is read as text may be a number in the knowledge, as a tag often is.
fn as_typed(fact: Value, parameter: &Parameter) -> Value {
    if parameter.r#type == Some(ParameterType::String) && !fact.is_string() { fact.to_string().into() } else { fact }
}

impl Resolver<'_, '_> {
    pub(super) fn instance(
        &mut self,
        parameter: &Parameter,
        value: &Value,
        site: &Site,
        scope: &Scope<'_>,
    ) -> Option<Arg> {
        let Some(text) = value.as_str() else {
            self.must_be(site, if parameter.many { "an instance or `{allOf: CLASS}`" } else { "one instance" }, value);
            return None;
        };
        let instance = known_instance(text, &site.path, self.cx)?;
        self.read_instance(parameter, &instance, site, scope)
    }

    pub(super) fn all_of(
        &mut self,
        parameter: &Parameter,
        class: &Value,
        site: &Site,
        scope: &Scope<'_>,
    ) -> Vec<Option<Arg>> {
        let (text, path) = (class.as_str().map_or_else(|| shown(class), str::to_owned), site.path.join("allOf"));
        let Some(class) = self.cx.term(&text, &path, Code::InvalidParameter) else { return vec![None] };
        let stated = self.cx.knowledge.as_stated().instances_of(&class);
        let mut instances = self.cx.knowledge.instances_of(&class);
        instances.retain(|instance| {
            stated.binary_search(instance).is_ok()
                || self.quietly(|this| this.read_instance(parameter, instance, site, scope)).is_some()
        });
        self.cx.note(Lookup::AllOf(class.clone()));
        let message = format!("the knowledge has no instance of `{text}`");
        if instances.is_empty() && self.cx.knowledge.knows(&class) {
            self.cx.warning(Code::UnknownInstance, &path, message);
        } else if instances.is_empty() {
            self.cx.error(Code::UnknownInstance, &path, message).advise("check the class's name");
            return vec![None];
        }
        instances.iter().map(|instance| self.read_instance(parameter, instance, site, scope)).collect()
    }

    /// Tries a reading that rests on inference. One that fails is passed over, so that no axiom breaks a pipeline.
    fn quietly<T>(&self, read: impl FnOnce(&mut Resolver<'_, '_>) -> Option<T>) -> Option<T> {
        let mut cx = Context::new(self.cx.resource, self.cx.knowledge);
        read(&mut Resolver { cx: &mut cx, ..*self }).filter(|_| cx.errors == 0)
    }

    fn read_instance(&mut self, parameter: &Parameter, instance: &Term, site: &Site, scope: &Scope<'_>) -> Option<Arg> {
        let knowledge = self.cx.knowledge;
        let (name, required) = (knowledge.compact(instance), parameter.instance_of.as_ref()?);
        let class = knowledge.term(required).ok()?;
        self.cx.note(Lookup::Instance(instance.clone()));
        let asked = parameter.properties.iter().chain(parameter.members.iter().filter_map(|it| it.property.as_ref()));
        for property in asked.filter_map(|property| knowledge.term(property).ok()) {
            self.cx.note(Lookup::Fact { instance: instance.clone(), property });
        }
        if class.as_str() != ANYTHING && !knowledge.is_instance_of(instance, &class) {
            let types = knowledge.types(instance);
            let is = match types.is_empty() {
                true => "has no class".to_owned(),
                false => format!("is of class {}", list(types.iter().map(|class| knowledge.compact(class)), "and")),
            };
            self.invalid(site, format!("needs an instance of `{required}`, but `{name}` {is}")).waiting =
                types.is_empty();
            return None;
        }
        let facts =
            |property: &str| knowledge.term(property).map(|it| knowledge.facts(instance, &it)).unwrap_or_default();
        let needed = parameter.members.iter().filter(|it| !it.optional && it.default.is_none());
        let needed = parameter.properties.iter().chain(needed.filter_map(|member| member.property.as_ref()));
        let missing: Vec<_> = needed.filter(|property| facts(property).is_empty()).collect();
        if !missing.is_empty() {
            let missing = list(missing, "and");
            self.invalid(site, format!("needs an instance with {missing}, which `{name}` lacks")).waiting = true;
            return None;
        }
        let listed =
            parameter.properties.iter().filter_map(|it| Some((it.clone(), Arg::Value(one_or_all(facts(it))?))));
        let start: Args = [("id".to_owned(), Arg::Value(instance.as_str().into()))].into_iter().chain(listed).collect();
        self.members(parameter, start, site, scope, |this, member, scope| {
            let property = member.property.as_ref()?;
            let site = Site {
                subject: format!("the `{property}` of `{name}`"),
                path: site.path.clone(),
                ..site.member(&member.name)
            };
            let value = one_or_all(facts(property).into_iter().map(|fact| as_typed(fact, member)).collect());
            let is_stated =
                knowledge.term(property).is_ok_and(|it| !knowledge.as_stated().facts(instance, &it).is_empty());
            let is_spare = !is_stated && (member.optional || member.default.is_some());
            let value =
                value.filter(|it| !is_spare || this.quietly(|this| this.whole(member, it, &site, scope)).is_some());
            this.entry(member, value.as_ref(), &site, scope)
        })
    }

    pub(super) fn table(&mut self, table: &Table, site: &Site, scope: &Scope<'_>) -> Option<Arg> {
        let knowledge = &self.cx.knowledge.as_stated();
        let beside = |name: &str| Path(site.path.0.iter().take(site.path.0.len() - 1).cloned().collect()).join(name);
        let by = knowledge.term(&scope.text(&table.by)?).ok()?;
        let field = scope.first(&table.matches)?.field()?;
        let key = Parameter { unit: field.unit.clone(), ..parameter_for(field.r#type)? };
        let column = |scope: &Scope<'_>| {
            let member = |name: &str| scope.text(&format!("{}.{name}", table.columns));
            let like = parameter_for(member("type")?.parse().ok()?)?;
            Some((knowledge.term(&member("property")?).ok()?, Parameter { unit: member("unit"), ..like }))
        };
        let columns: Vec<_> = scope.for_each(Some(&table.columns)).iter().map(column).collect::<Option<_>>()?;
        for property in [&by].into_iter().chain(columns.iter().map(|(property, _)| property)) {
            self.cx.note(Lookup::Column { by: by.clone(), property: property.clone() });
        }

        let (by_path, columns_path) = (beside(&table.by), beside(&table.columns));
        let mut owners = HashMap::new();
        let mut rows = Vec::new();
        let (mut classes, mut lacking) = (HashSet::new(), Vec::new());
        for (instance, value) in knowledge.values_of(&by) {
            let name = knowledge.compact(&instance);
            let site = |property: &Term, path| Site {
                subject: format!("the `{}` of `{name}`", knowledge.compact(property)),
                path,
                ..site.clone()
            };
            let facts: Option<Vec<_>> =
                columns.iter().map(|(it, _)| one_or_all(knowledge.facts(&instance, it))).collect();
            let Some(value) = comparable(value, &key) else { continue };
            let Some(facts) = facts else {
                lacking.push(instance);
                continue;
            };
            classes.extend(knowledge.types(&instance));
            let value = self.one(&key, &value, &site(&by, by_path.clone()), scope)?.json();
            if let Some(other) = owners.insert(value.to_string(), name.clone()) {
                if other == name {
                    continue;
                }
                let problem = format!("is `{}`, and so is that of `{other}`", shown(&value));
                self.invalid(&site(&by, by_path.clone()), problem).advise("choose a property that tells them apart");
                return None;
            }
            let mut row = vec![value];
            for (index, ((property, parameter), fact)) in columns.iter().zip(facts).enumerate() {
                let fact = if fact.is_array() { fact } else { as_typed(fact, parameter) };
                row.push(self.one(parameter, &fact, &site(property, columns_path.join(index)), scope)?.json());
            }
            rows.push(Value::from(row));
        }
        let inferred = self.inferred_rows(&by, &key, &columns, &owners, site, scope);
        let served: HashSet<_> = inferred.iter().map(|(instance, _)| instance).collect();
        lacking.retain(|instance| !served.contains(instance));
        rows.extend(inferred.into_iter().map(|(_, row)| Value::from(row)));
        if rows.is_empty() {
            let properties = [&by].into_iter().chain(columns.iter().map(|(property, _)| property));
            let properties = list(properties.map(|property| knowledge.compact(property)), "and");
            self.cx.warning(
                Code::UnknownInstance,
                &by_path,
                format!("the knowledge has no instance with {properties}"),
            );
        }
        // Things of other classes may well have such a tag and none of these facts.
        lacking.retain(|instance| knowledge.types(instance).iter().any(|class| classes.contains(class)));
        if let Some(first) = lacking.first() {
            let missing = columns.iter().map(|(it, _)| it).filter(|it| knowledge.facts(first, it).is_empty());
            let (name, missing) = (knowledge.compact(first), list(missing.map(|it| knowledge.compact(it)), "or"));
            let others = if lacking.len() > 1 { format!(" and {} more", lacking.len() - 1) } else { String::new() };
            let message = format!(
                "events about `{name}`{others} will find no facts: unlike others of its class, it has no {missing}"
            );
            self.cx
                .warning(Code::UnknownInstance, &columns_path, message)
                .advise("add the fact, or check its spelling");
        }
        Some(Arg::Value(rows.into()))
    }

    /// The rows that inference completes, but for those whose `by` value another has too.
    fn inferred_rows(
        &self,
        by: &Term,
        key: &Parameter,
        columns: &[(Term, Parameter)],
        taken: &HashMap<String, String>,
        site: &Site,
        scope: &Scope<'_>,
    ) -> Vec<(Term, Vec<Value>)> {
        let knowledge = self.cx.knowledge;
        let row = |(instance, value): (Term, Value)| {
            self.quietly(|this| {
                let value = this.one(key, &comparable(value, key)?, site, scope)?.json();
                let mut row = vec![Some(value).filter(|it| !taken.contains_key(&it.to_string()))?];
                for (property, parameter) in columns {
                    let [fact] = <[Value; 1]>::try_from(knowledge.facts(&instance, property)).ok()?;
                    row.push(this.one(parameter, &as_typed(fact, parameter), site, scope)?.json());
                }
                Some((instance, row))
            })
        };
        let mut rows: Vec<_> = knowledge.values_of(by).into_iter().filter_map(row).collect();
        let mut counts = HashMap::<_, usize>::new();
        rows.iter().for_each(|(_, row)| *counts.entry(row[0].clone()).or_default() += 1);
        rows.retain(|(_, row)| counts[&row[0]] == 1);
        rows
    }
}

/// `None` for a value that no field of the key's type can equal.
fn comparable(value: Value, key: &Parameter) -> Option<Value> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match key.r#type? {
        ParameterType::Integer if key.unit.is_none() => text.parse::<i64>().ok().map(Value::from),
        ParameterType::Float if key.unit.is_none() => {
            text.parse::<f64>().ok().filter(|it| it.is_finite()).map(Value::from)
        }
        ParameterType::Boolean => text.parse::<bool>().ok().map(Value::from),
        ParameterType::Timestamp => timestamp(&text).map(|_| value),
        _ => Some(text.into()),
    }
}

pub fn one_or_all(mut facts: Vec<Value>) -> Option<Value> {
    if facts.len() > 1 { Some(facts.into()) } else { facts.pop() }
}
