//! Turns the output fields of a description into fields.

use penstock_model::{
    resources::{Aspect, OutputField},
    schema::{Field, FieldQuality, FieldType, TimeEncoding},
    units::Unit,
};

use crate::{
    Code,
    context::unit_of,
    limits,
    passes::{
        matching::converted_range,
        offer::{Bound, give_quality_its_unit},
        parameters::{Arg, Scope},
    },
    wording::a,
};

/// Why a field cannot be derived: the code, and what completes "its output ...".
pub type Failure = (Code, String);

/// One field of an output.
pub struct Entry<'s> {
    /// Its name is empty if it keeps that of the field which it copies or replaces.
    pub field: Field,
    pub copy: Option<&'s Bound>,
    pub replaces: Option<&'s Bound>,
    pub described: &'s OutputField,
}

pub struct Expander {
    /// Of timestamps that are computed.
    encoding: TimeEncoding,
    /// How many more fields there may be.
    room: usize,
}

impl Expander {
    pub fn new(encoding: TimeEncoding) -> Self {
        Self { encoding, room: limits::FIELDS }
    }

    pub fn entries<'s>(&mut self, described: &'s [OutputField], scope: &Scope<'s>) -> Result<Vec<Entry<'s>>, Failure> {
        let mut entries = Vec::new();
        for it in described {
            // A `copy` of several fields is one entry for each.
            let lists = it.for_each.iter().chain(it.copy.iter().filter(|copy| !it.for_each.contains(copy)));
            let count = lists.clone().map(|list| scope.opened(list).len()).fold(1, usize::saturating_mul);
            self.room = self
                .room
                .checked_sub(count)
                .ok_or_else(|| (Code::InvalidParameter, format!("would have more than {} fields", limits::FIELDS)))?;
            let scopes = lists.fold(vec![scope.clone(); count.min(1)], |scopes, list| {
                scopes.iter().flat_map(|scope| scope.for_each(Some(list))).collect()
            });
            for scope in scopes {
                let given = |name: &Option<String>| name.as_ref().map(|name| scope.first(name).is_some());
                if !scope.holds(&it.when) || given(&it.if_given) == Some(false) || given(&it.unless_given) == Some(true)
                {
                    continue;
                }
                if let Some(Arg::Yields { fields, .. }) = it.fields_of.as_ref().and_then(|name| scope.first(name)) {
                    let entry =
                        |field: &Field| Entry { field: field.clone(), copy: None, replaces: None, described: it };
                    entries.extend(fields.iter().map(entry));
                }
                entries.extend(self.entry(it, &scope)?);
            }
        }
        Ok(entries)
    }

    /// `None` if it rests on something that is left out.
    fn entry<'s>(&mut self, described: &'s OutputField, scope: &Scope<'s>) -> Result<Option<Entry<'s>>, Failure> {
        let bound = |reference: &Option<String>| scope.first(reference.as_ref()?)?.bound();
        let (copy, replaces) = (bound(&described.copy), bound(&described.replaces));
        let name = scope.fill(described.name.as_ref());
        if name.is_none() && copy.is_none() && replaces.is_none() {
            return Ok(None);
        }
        if name.as_ref().is_some_and(String::is_empty) {
            return Err((Code::InvalidParameter, "would have a field without a name".to_owned()));
        }
        let name = name.unwrap_or_default();
        let field = match copy {
            Some(copy) => Some(copy.field.clone()),
            None => self.computed(described, scope)?,
        };
        Ok(field.map(|field| Entry { field: Field { name, ..field }, copy, replaces, described }))
    }

    fn computed<'s>(&mut self, it: &'s OutputField, scope: &Scope<'s>) -> Result<Option<Field>, Failure> {
        let case = it.cases.iter().find(|case| scope.holds(&case.when)).unwrap_or(it);
        let stated = |text: fn(&OutputField) -> &Option<String>| scope.fill(text(case).as_ref().or(text(it).as_ref()));
        let source = |reference: &Option<String>| scope.first(reference.as_ref()?)?.field();
        let model = source(&it.like).or_else(|| source(&it.item_of)?.items.as_deref());
        let keeps = case.keeps.as_ref().or(it.keeps.as_ref());
        let keeps = |aspect| keeps.is_none_or(|keeps| keeps.contains(&aspect));

        let r#type = stated(|it| &it.r#type).map(|name| name.parse::<FieldType>());
        let r#type =
            r#type.transpose().map_err(|error| (Code::InvalidParameter, format!("cannot be made: {error}")))?;
        let Some(r#type) = r#type.or(model.map(|model| model.r#type)) else { return Ok(None) };
        let mut field = Field { encoding: self.encoding, ..Field::new("", r#type) };
        if let Some(model) = model {
            inherit(&mut field, model, keeps);
            // An item has the unit that its list states for all of them.
            if let Some(list) = source(&it.item_of).filter(|_| field.unit.is_none() && keeps(Aspect::Unit)) {
                (field.unit, field.difference) = (list.unit.clone(), list.difference);
            }
        }
        let is_measured = r#type.is_number() || r#type == FieldType::List;
        if let Some(unit) = stated(|it| &it.unit) {
            if !is_measured {
                return Err((
                    Code::InvalidParameter,
                    format!("would have {} in `{unit}`, but only a number has a unit", a(r#type)),
                ));
            }
            change_unit(&mut field, unit);
        }
        if let Some(per) = stated(|it| &it.per) {
            let quotient = Unit::parse(&per).and_then(|per| unit_of(&field).unwrap_or_else(Unit::one).per(&per));
            let quotient = quotient.map_err(|error| (Code::UnitMismatch, format!("cannot be made: {error}")))?;
            change_unit(&mut field, quotient.to_string());
        }
        field.description = it.description.clone().or(field.description);
        field.means = stated(|it| &it.means).or(field.means);
        field.difference = is_measured && case.difference.or(it.difference).unwrap_or(field.difference);
        field.optional = case.optional.or(it.optional).unwrap_or(field.optional)
            || !it.optional_when.is_empty() && scope.holds(&it.optional_when);
        field.range = it.range.or(field.range).filter(|_| r#type.is_number());
        field.encoding =
            Some(it.encoding.unwrap_or(field.encoding)).filter(|_| r#type == FieldType::Timestamp).unwrap_or_default();
        if !it.one_of.is_empty() {
            field.one_of.clone_from(&it.one_of);
        }
        if it.quality != FieldQuality::default() {
            field.quality = it.quality.clone();
            give_quality_its_unit(&mut field);
        }
        self.content(&mut field, it, scope)?;
        Ok(Some(field))
    }

    /// What is inside an object or a list.
    fn content<'s>(&mut self, field: &mut Field, it: &'s OutputField, scope: &Scope<'s>) -> Result<(), Failure> {
        if field.r#type == FieldType::Object && !it.fields.is_empty() {
            field.fields = self.entries(&it.fields, scope)?.into_iter().map(|entry| entry.field).collect();
        }
        if let Some(items) = it.items.as_ref().filter(|_| field.r#type == FieldType::List) {
            field.items = self.computed(items, scope)?.map(Box::new);
        }
        match field.r#type {
            FieldType::Object if field.fields.is_empty() => {
                Err((Code::InvalidParameter, "would have an object without fields".into()))
            }
            FieldType::List if field.items.is_none() => {
                Err((Code::InvalidParameter, "would have a list of nothing".into()))
            }
            _ => Ok(()),
        }
    }
}

/// What only fits the model's type is taken only if `field` has a type of that kind.
fn inherit(field: &mut Field, model: &Field, keeps: impl Fn(Aspect) -> bool) {
    let is_same = field.r#type == model.r#type;
    let is_alike = is_same || field.r#type.is_number() && model.r#type.is_number();
    if is_same {
        (field.fields, field.items) = (model.fields.clone(), model.items.clone());
        if keeps(Aspect::Type) && !model.name.is_empty() {
            field.encoding = model.encoding;
        }
    }
    if keeps(Aspect::Meaning) {
        (field.means, field.description) = (model.means.clone(), model.description.clone());
    }
    if keeps(Aspect::Unit) && is_alike {
        (field.unit, field.difference) = (model.unit.clone(), model.difference);
    }
    if keeps(Aspect::Quality) && is_alike {
        field.quality = model.quality.clone();
    }
    if keeps(Aspect::Range) && is_alike && (is_same || field.r#type == FieldType::Float) {
        (field.range, field.one_of) = (model.range, model.one_of.clone());
    }
    field.optional = keeps(Aspect::Optional) && model.optional;
}

fn change_unit(field: &mut Field, unit: String) {
    let (old, new) = (unit_of(field), Unit::parse(&unit).ok());
    if old.is_some() && old != new {
        field.range = field.range.zip(new.as_ref()).and_then(|(range, new)| converted_range(range, field, new));
        field.one_of.clear();
        if !old.zip(new).is_some_and(|(old, new)| old.converts_to(&new)) {
            field.quality = FieldQuality::default();
        }
    }
    field.unit = Some(unit);
}
