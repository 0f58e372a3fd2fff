//! Whether a field that a description lists could be the one wanted, and what that takes of the step and its input.

use penstock_model::{
    resources::{Aspect, OutputField, Parameter, RequiredType, Requirement},
    schema::{FieldQuality, FieldType},
    units::Unit,
};
use serde_json::Value;

use super::{
    moves::Move,
    need::{is_a, is_anonymous, is_meant, terms_called},
};
use crate::{knowledge::Knowledge, passes::matching::serves, template};

/// A field of an output, in one of its cases.
pub struct Form<'a> {
    field: &'a OutputField,
    case: &'a OutputField,
}

pub fn forms(fields: &[OutputField]) -> Vec<Form<'_>> {
    let mut found = Vec::new();
    for field in fields {
        found.extend([field].into_iter().chain(&field.cases).map(|case| Form { field, case }));
        found.extend(forms(&field.fields));
    }
    found
}

impl<'a> Form<'a> {
    fn stated(&self, key: fn(&OutputField) -> &Option<String>) -> Option<&'a str> {
        key(self.case).as_deref().or(key(self.field).as_deref())
    }

    fn model(&self) -> Option<&'a str> {
        self.field.copy.as_deref().or(self.field.like.as_deref()).or(self.field.item_of.as_deref())
    }

    fn keeps(&self, aspect: Aspect) -> bool {
        let keeps = self.case.keeps.as_ref().or(self.field.keeps.as_ref());
        self.model().is_some() && keeps.is_none_or(|keeps| keeps.contains(&aspect))
    }
}

pub struct Gift<'a> {
    pub by: Move<'a>,
    /// The step brings about something that is wanted, and does not only pass it on.
    pub is_new: bool,
    /// What is left to ask of the field that it is modelled on.
    rest: Requirement,
}

impl<'a> Gift<'a> {
    pub fn of(by: &Move<'a>, form: &Form<'a>, want: &Requirement, knowledge: &Knowledge) -> Option<Self> {
        let mut gift = Self { by: by.clone(), is_new: false, rest: Requirement::default() };
        if let Some(fact) = gift.fact(form, want, knowledge) {
            gift.by.facts.push(fact);
            return Some(Self { is_new: true, ..gift });
        }
        for (reference, values) in form.field.when.iter().chain(&form.case.when) {
            gift.choose(reference, values, |_| true)?;
        }
        gift.meaning(form, want, knowledge)?;
        gift.by.is_generic = !gift.is_new && form.model().is_some();
        gift.unit(form, want)?;
        gift.r#type(form, want)?;
        gift.quality(form, want)?;
        gift.ask(form)
    }

    fn parameter(&self, name: &str) -> Option<&'a Parameter> {
        self.by.element.spec.parameters.iter().find(|it| it.name == name)
    }

    /// Sets a parameter to the first of `values` that fits, unless it is set.
    fn choose(&mut self, name: &str, values: &[Value], fits: impl Fn(&str) -> bool) -> Option<()> {
        let parameter = self.parameter(name)?;
        let fits = |value: &Value| values.contains(value) && fits(value.as_str().unwrap_or_default());
        if let Some(chosen) = self.by.with.get(name) {
            return fits(chosen).then_some(());
        }
        let value = parameter.default.iter().chain(values).find(|value| fits(value))?;
        self.by.with.insert(name.to_owned(), value.clone());
        Some(())
    }

    /// Makes a template say something that fits. A parameter that takes any text cannot, since it would only claim it.
    fn make(&mut self, text: &str, fits: impl Fn(&str) -> bool) -> Option<()> {
        let Some(name) = template::references(text).next() else { return fits(text).then_some(()) };
        let Parameter { one_of, any_of, default, .. } = self.parameter(name)?;
        let values: Vec<_> = one_of.iter().chain(any_of).chain(default).cloned().collect();
        self.choose(name, &values, |value| template::fill(text, |_| Some(value.to_owned())).is_some_and(|it| fits(&it)))
    }

    /// For a column of a `table`: the wanted property, if the knowledge has values for it.
    fn fact(&self, form: &Form<'a>, want: &Requirement, knowledge: &Knowledge) -> Option<Requirement> {
        let table = self.by.element.spec.parameters.iter().find_map(|it| it.table.as_ref())?;
        form.stated(|it| &it.means).filter(|means| *means == format!("{{{}.property}}", table.columns))?;
        let named = want.means.clone().map_or_else(|| terms_called(&want.name, knowledge), |means| vec![means]);
        let has_values = |it: &String| knowledge.term(it).is_ok_and(|it| !knowledge.values_of(&it).is_empty());
        let means = named.into_iter().filter(|_| !is_anonymous(want)).find(has_values)?;
        Some(Requirement { means: Some(means), ..want.clone() })
    }

    fn meaning(&mut self, form: &Form<'a>, want: &Requirement, knowledge: &Knowledge) -> Option<()> {
        let default = |name: &str| Some(self.parameter(name)?.default.as_ref()?.as_str()?.to_owned());
        let name = form.field.name.as_ref().and_then(|name| template::fill(name, default)).unwrap_or_default();
        let fits = |means: &str| match &want.means {
            Some(wanted) => is_a(means, wanted, knowledge),
            None => is_meant(want, "", Some(means), knowledge),
        };
        match form.stated(|it| &it.means) {
            _ if is_anonymous(want) => return Some(()),
            _ if is_meant(want, &name, None, knowledge) => self.is_new = true,
            Some(means) => self.is_new = self.make(means, fits).map(|()| true)?,
            None if form.keeps(Aspect::Meaning) => {
                (self.rest.name, self.rest.means) = (want.name.clone(), want.means.clone());
            }
            None => return None,
        }
        Some(())
    }

    fn unit(&mut self, form: &Form<'a>, want: &Requirement) -> Option<()> {
        let Some(text) = &want.unit else { return Some(()) };
        let wanted = Unit::parse(text).ok()?;
        let converts = |unit: &str| Unit::parse(unit).is_ok_and(|unit| unit.converts_to(&wanted));
        match (form.stated(|it| &it.unit), form.stated(|it| &it.per)) {
            (Some(unit), None) if self.make(unit, converts).is_some() => self.is_new |= is_anonymous(want),
            // The step says in which unit it wants a field whose meaning is settled.
            (Some(unit), None) if self.is_new => {
                self.choose(template::references(unit).next()?, &[text.as_str().into()], |_| true)?;
            }
            (None, per) if form.keeps(Aspect::Unit) => {
                let before = per.map_or(Ok(wanted.clone()), |per| wanted.times(&Unit::parse(per)?)).ok()?;
                self.rest.unit = Some(if per.is_some() { before.to_string() } else { text.clone() });
                self.is_new |= per.is_some() && is_anonymous(want);
            }
            _ => return None,
        }
        Some(())
    }

    fn r#type(&mut self, form: &Form<'a>, want: &Requirement) -> Option<()> {
        use RequiredType::*;
        let Some(wanted) = want.r#type else { return Some(()) };
        let Some(stated) = form.stated(|it| &it.r#type) else {
            self.rest.r#type = Some(wanted);
            return Some(());
        };
        self.make(stated, |name| name.parse::<FieldType>().is_ok_and(|it| serves(it, wanted)))?;
        // Nearly every step gives some number or text, which is no reason to propose it.
        self.is_new |= match template::is_literal(stated) {
            true => matches!(wanted, Boolean | List | Object) && is_anonymous(want),
            false => !(is_anonymous(want) || matches!(wanted, Float | Number | Scalar) && want.unit.is_some()),
        };
        Some(())
    }

    /// Whether what is stated is good enough shows when the step is planned.
    fn quality(&mut self, form: &Form<'a>, want: &Requirement) -> Option<()> {
        if want.quality != Default::default() {
            match form.field.quality != FieldQuality::default() {
                true => self.is_new = true,
                false => self.rest.quality = form.keeps(Aspect::Quality).then(|| want.quality.clone())?,
            }
        }
        if want.range.is_some() || !want.one_of.is_empty() {
            match form.field.range.is_some() || !form.field.one_of.is_empty() {
                true => self.is_new |= !is_anonymous(want),
                false if form.keeps(Aspect::Range) => {
                    (self.rest.range, self.rest.one_of) = (want.range, want.one_of.clone());
                }
                false => return None,
            }
        }
        Some(())
    }

    /// Leaves the rest to the requirement that the field is modelled on.
    fn ask(mut self, form: &Form<'a>) -> Option<Self> {
        let requirements = || self.by.element.spec.inputs.iter().flat_map(|input| &input.fields);
        if let Some(needed) = &form.field.if_given {
            // Only a requirement can be given without making something up.
            let requirement = requirements().find(|it| it.name == *needed)?;
            if form.model() != Some(needed) && self.by.asked.iter().all(|(name, _)| name != needed) {
                self.by.asked.push((&requirement.name, Requirement::default()));
            }
        }
        let Some(model) = form.model() else { return Some(self) };
        let requirement = self.by.element.spec.inputs.iter().flat_map(|it| &it.fields).find(|it| it.name == model)?;
        let mut rest = std::mem::take(&mut self.rest);
        if form.field.item_of.is_some() {
            self.is_new |= rest.means.is_some();
            let item = Requirement { means: Some(rest.means?), ..Requirement::default() };
            rest = Requirement { r#type: Some(RequiredType::List), items: Some(item.into()), ..Requirement::default() };
        }
        if !self.by.asked.iter().any(|(name, asked)| *name == model && *asked == rest) {
            let is_free = requirement.many || self.by.asked.iter().all(|(name, _)| *name != model);
            is_free.then(|| self.by.asked.push((&requirement.name, rest)))?;
        }
        Some(self)
    }
}
