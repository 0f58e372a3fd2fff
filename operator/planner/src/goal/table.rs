//! The settings of a step that looks facts up in the knowledge.

use penstock_model::{
    resources::{Requirement, Table},
    schema::{self, FieldType},
    units::Quantity,
};
use serde_json::{Value, json};

use super::{
    fill::Settings,
    need::{is_a, is_same_word, last_part},
    search::{Search, Way},
};
use crate::wording::shown;

impl Search<'_> {
    /// Fills in a table of facts. The field that finds the row must mean, or be named like, a property of the
    /// instances; where no stream has such a field, a key of one field, or else a text, is a fair guess.
    pub fn look_up(
        &self,
        table: &Table,
        facts: &[Requirement],
        source: &Way,
        settings: &mut Settings,
    ) -> Result<(), String> {
        let (knowledge, offer) = (self.knowledge, self.offer(source));
        let sample =
            |fact: &Requirement| knowledge.values_of(&knowledge.term(fact.means.as_ref()?).ok()?).into_iter().next();
        let samples: Vec<_> =
            facts.iter().map(sample).collect::<Option<_>>().ok_or("the knowledge has no such fact")?;
        let (instance, _) = samples.first().ok_or("nothing is to be looked up")?;
        let mut tags: Vec<_> =
            knowledge.properties_of(instance).into_iter().map(|it| (knowledge.compact(&it), it)).collect();
        tags.retain(|(tag, _)| !facts.iter().flat_map(|it| &it.means).any(|fact| is_a(tag, fact, knowledge)));
        tags.sort_by_key(|(tag, _)| tag.starts_with("rdfs:"));

        let fields = schema::walk(&offer.fields);
        let pairs = || tags.iter().flat_map(|tag| fields.iter().map(move |field| (tag, field)));
        let meant = pairs().find(|((tag, _), (_, it))| it.means.as_ref().is_some_and(|it| is_a(it, tag, knowledge)));
        let named = || pairs().find(|((tag, _), (_, field))| is_same_word(last_part(tag), &field.name));
        let is_word =
            |value: &Value| value.as_str().is_some_and(|it| !it.contains(':') && Quantity::parse(it).is_err());
        let mut meanings =
            self.streams.iter().flat_map(|way| schema::walk(&self.offer(way).fields)).flat_map(|it| &it.1.means);
        let is_declared = meanings.any(|means| tags.iter().any(|(tag, _)| is_a(means, tag, knowledge)));
        let keyed = || {
            pairs().filter(|_| !is_declared).find(|((_, tag), (name, field))| {
                let is_name = field.r#type == FieldType::String && field.one_of.is_empty();
                (offer.key.fields() == [name.as_str()] || offer.key.fields().is_empty() && is_name)
                    && knowledge.facts(instance, tag).iter().any(is_word)
            })
        };
        let unpaired =
            || format!("no field tells which instance an event is about, such as `{}`", knowledge.compact(instance));
        let ((tag, _), (field, _)) = meant.or_else(named).or_else(keyed).ok_or_else(unpaired)?;
        settings.with.insert(table.matches.clone(), json!(field));
        match meant {
            Some(_) => _ = settings.with.insert(table.by.clone(), json!(tag)),
            None => settings.guess(
                &table.by,
                json!(tag),
                format!("It is a guess that `{field}` holds this property's values."),
            ),
        }
        let columns = facts.iter().zip(&samples).map(|(fact, (_, value))| column(fact, value));
        settings.with.insert(table.columns.clone(), columns.collect());
        Ok(())
    }
}

/// Its type and unit are those of one of its values, unless they are wanted otherwise.
fn column(fact: &Requirement, sample: &Value) -> Value {
    let property = fact.means.as_deref().unwrap_or_default();
    let unit = Quantity::parse(&shown(sample)).ok().and_then(|it| it.unit).map(|it| it.to_string());
    let r#type = match sample {
        Value::Bool(_) => "boolean",
        Value::Number(_) => "float",
        _ if unit.is_some() => "float",
        _ => "string",
    };
    let mut column = json!({"name": last_part(property), "property": property, "type": r#type});
    if let Some(unit) = fact.unit.clone().or(unit) {
        column["unit"] = unit.into();
    }
    column
}
