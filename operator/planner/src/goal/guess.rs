//! Stand-ins for the parameters that no goal decides. Each is marked as the user's to choose.

use penstock_model::{
    resources::{ElementSpec, Parameter, ParameterType, Rule, With},
    schema::Field,
};
use serde_json::{Value, json};

use super::fill::Settings;
use crate::{context::Context, draft::instances, passes::parameters, wording::list};

/// What stands where only the user can know the word.
const WORD: &str = "changeme";

pub struct Guesser<'g> {
    pub spec: &'g ElementSpec,
    /// The step's requirements, each with its field.
    pub bound: Vec<(&'g str, &'g Field)>,
    /// Those of its first input.
    pub fields: &'g [Field],
    pub cx: &'g Context<'g>,
}

impl Guesser<'_> {
    pub fn complete(&self, settings: &mut Settings) -> Result<(), String> {
        for parameter in &self.spec.parameters {
            let name = &parameter.name;
            if !settings.with.contains_key(name) && self.is_needed(parameter, &settings.with) {
                let value = self.value(parameter, name).ok_or_else(|| match parameter.instance_of {
                    Some(_) => format!(
                        "`{name}` takes an instance, and the knowledge has none with the class and facts that it needs"
                    ),
                    None => format!("only you can write its `{name}`"),
                })?;
                let options = parameter.one_of.iter().chain(&parameter.any_of).map(crate::wording::shown);
                let note = parameter.description.clone().unwrap_or_else(|| match options.clone().next() {
                    Some(_) => format!("It takes {}.", list(options, "or")),
                    None => "The goal does not say.".to_owned(),
                });
                settings.guess(name, value, note);
            }
        }
        Ok(())
    }

    fn is_needed(&self, parameter: &Parameter, with: &With) -> bool {
        let asks_for_it = |rule: &Rule| {
            let chosen = |name: &String| with.get(name).or_else(|| self.named(name)?.default.as_ref());
            rule.at_least_one.first() == Some(&parameter.name)
                && rule.at_least_one.iter().all(|name| chosen(name).is_none())
                && rule.if_given.iter().all(|name| chosen(name).is_some())
                && rule.when.iter().all(|(name, values)| chosen(name).is_some_and(|it| values.contains(it)))
        };
        is_required(parameter) || self.spec.rules.iter().any(asks_for_it)
    }

    fn named(&self, name: &str) -> Option<&Parameter> {
        self.spec.parameters.iter().find(|it| it.name == name)
    }

    /// `reference` is how rules name the parameter.
    fn value(&self, parameter: &Parameter, reference: &str) -> Option<Value> {
        let candidates = self.candidates(parameter, reference)?;
        let is_taken = |value: &&Value| {
            let mut trial = Context::new(self.cx.resource, self.cx.knowledge);
            parameters::try_value(self.spec, parameter, value, &mut trial);
            trial.errors == 0
        };
        let value = candidates.iter().find(is_taken).or(candidates.first())?.clone();
        Some(if parameter.many || !parameter.any_of.is_empty() { json!([value]) } else { value })
    }

    fn candidates(&self, it: &Parameter, reference: &str) -> Option<Vec<Value>> {
        use ParameterType as Type;
        if it.instance_of.is_some() {
            let fitting = instances(self.spec, it, self.cx).0.into_iter().find(|it| it.refusal.is_none());
            return Some(vec![fitting?.id.into()]);
        }
        let Some(r#type) = it.r#type else { return Some([&it.one_of[..], &it.any_of].concat()) };
        // Values that must be in order get rising ones.
        let ordered = self.spec.rules.iter().find_map(|rule| rule.ordered.iter().position(|name| name == reference));
        let number = ordered.unwrap_or(0) + 1;
        let field = |name: &Option<String>| self.bound.iter().find(|it| Some(it.0) == name.as_deref()).map(|it| it.1);
        let measured = |field: Option<&Field>| {
            let unit = it.unit.as_ref().filter(|it| !it.contains('{')).or(it.units.first());
            unit.or_else(|| field?.unit.as_ref()).map_or(json!(number), |unit| json!(format!("{number} {unit}")))
        };
        let first = match r#type {
            Type::String | Type::Template => match it.schemes.first().map(String::as_str) {
                Some(scheme) => json!(format!("{scheme}://{WORD}.invalid/{WORD}")),
                None => return Some(self.words(it, reference)),
            },
            Type::Boolean => json!(false),
            Type::Integer | Type::Float | Type::Quantity => measured(field(&it.unit_of)),
            Type::Value => match field(&it.type_of)? {
                field if field.r#type.is_number() => measured(Some(field)),
                field => field.one_of.first().cloned().unwrap_or(json!(WORD)),
            },
            Type::Duration | Type::Window => json!(format!("{number}m")),
            Type::Timestamp => json!("2000-01-01T00:00:00Z"),
            Type::TimeOfDay => json!("00:00"),
            Type::TimeZone => json!("UTC"),
            Type::Unit => json!(field(&it.unit_of).and_then(|it| it.unit.as_deref()).unwrap_or("1")),
            Type::Term => json!(format!("https://{WORD}.invalid/{WORD}")),
            Type::Area => json!("POLYGON ((0 0, 1 0, 1 1, 0 0))"),
            Type::Secret => json!({"name": WORD, "key": WORD}),
            Type::VolumeClaim | Type::ConfigMap => json!(WORD),
            Type::Expression => json!(if it.gives.as_deref() == Some("boolean") { "true" } else { "0" }),
            Type::Field => json!(self.fields.first()?.name),
            Type::Key => json!([]),
            Type::Record => {
                let members = it.members.iter().filter(|member| is_required(member));
                let value = |member: &Parameter| self.value(member, &format!("{reference}.{}", member.name));
                members.map(|member| Some((member.name.clone(), value(member)?))).collect::<Option<_>>()?
            }
            // A pattern, say, is a program, and there is none that stands for all.
            _ => return None,
        };
        Some([Some(first), it.min.clone(), it.max.clone()].into_iter().flatten().collect())
    }

    /// Texts that have the form which the rules ask for.
    fn words(&self, parameter: &Parameter, reference: &str) -> Vec<Value> {
        let rules = self.spec.rules.iter().filter(|rule| rule.text.as_deref() == Some(reference));
        let forms: Vec<_> = rules.filter_map(|rule| crate::template::form(rule.has_form.as_ref()?)).collect();
        let words = [WORD.to_owned(), format!("{WORD}@{WORD}.invalid"), format!("https://{WORD}.invalid/{WORD}")];
        let words = words.into_iter().chain([format!("{WORD}.invalid:1"), WORD.to_uppercase()]);
        let is_url = parameter.placeholders == penstock_model::resources::Placeholders::Url;
        let fits = |word: &String| forms.iter().all(|form| form.is_match(word)) && (!is_url || word.contains("://"));
        words.filter(fits).map(Value::from).collect()
    }
}

fn is_required(parameter: &Parameter) -> bool {
    !parameter.optional && parameter.default.is_none() && !parameter.is_filled_in()
}
