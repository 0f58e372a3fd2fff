//! Where an event holds the values of a property.

use penstock_model::{
    expression::{Function, Loop, Operation},
    schema::{Field, FieldType},
};

use super::{Tester, truth::Truth};
use crate::{
    expression::{
        Checked,
        types::{Type, Typed},
    },
    knowledge::{Id, Role, built_in, node},
};

/// An event, or an object in one.
#[derive(Clone)]
pub struct Subject<'s> {
    /// `None` for the event itself.
    pub object: Option<Typed>,
    pub fields: &'s [Field],
    /// The class that it is declared to have.
    pub class: Option<Id>,
    /// The fields of an object with a meaning belong to that object alone, as they do in OWL.
    pub is_strict: bool,
}

/// A field, or an item of one.
#[derive(Clone)]
pub struct Place<'s> {
    pub value: Typed,
    pub field: &'s Field,
}

impl<'s> Place<'s> {
    /// Inside a loop over it.
    pub fn item(&self) -> Checked<Option<Self>> {
        let Some(field) = self.field.items.as_deref() else { return Ok(None) };
        let unit = field.unit.clone().or_else(|| self.field.unit.clone().filter(|_| field.r#type.is_number()));
        let value = Typed::leaf(Operation::Item(0), Type::of(&Field { unit, ..field.clone() })?);
        Ok(Some(Self { value: value.optional_if(field.optional), field }))
    }

    /// Whether a test holds of some or of all of its values. A null counts as `absent`.
    pub fn each(&self, kind: Loop, absent: Option<bool>, test: impl FnOnce(&Self) -> Checked<Truth>) -> Checked<Truth> {
        let truth = match self.item()? {
            Some(item) => test(&item)?.given(&item.value, absent).over(self.value.clone(), kind),
            None => test(self)?,
        };
        Ok(truth.given(&self.value, absent))
    }

    /// How many of its values pass a test; `None` if no event can tell.
    pub fn count(&self, test: impl FnOnce(&Self) -> Checked<Truth>) -> Checked<Option<Typed>> {
        let item = self.item()?;
        let one = item.as_ref().unwrap_or(self);
        let truth = test(one)?.given(&one.value, Some(false));
        if !truth.may_hold && !truth.may_fail {
            return Ok(None);
        } else if item.is_none() {
            return Ok(Some(truth.choose(Typed::integer(1), Typed::integer(0))));
        }
        let operands = [self.value.clone(), truth.certain()];
        let passed = Typed::apply(Operation::Loop(Loop::Filter), operands, self.value.r#type.clone());
        let size = Typed::call(Function::Size, [passed], Type::INTEGER);
        Ok(Some(Typed::apply(Operation::Coalesce, [size, Typed::integer(0)], Type::INTEGER).required()))
    }

    pub fn as_subject(&self) -> Subject<'s> {
        Subject { object: Some(self.value.clone()), fields: &self.field.fields, class: None, is_strict: false }
    }
}

impl Tester<'_, '_> {
    /// The fields that mean a property or one below it. Those inside objects count where none further out does.
    pub(super) fn places<'s>(&mut self, subject: &Subject<'s>, role: &Role) -> Checked<Vec<Place<'s>>> {
        let (mut level, is_strict) = (vec![subject.clone()], subject.is_strict);
        while !level.is_empty() {
            let (mut found, mut next) = (Vec::new(), Vec::new());
            for subject in &level {
                self.spend(subject.fields.len())?;
                for field in subject.fields {
                    if self.means(field, role) {
                        found.push(self.place(subject, field)?);
                    } else if field.r#type == FieldType::Object && !(is_strict && field.means.is_some()) {
                        next.push(self.place(subject, field)?.as_subject());
                    }
                }
            }
            found.retain(|place| place.value.as_field().is_none_or(|name| self.counts(name)));
            if !found.is_empty() {
                return Ok(found);
            }
            level = next;
        }
        Ok(Vec::new())
    }

    /// The fields that name its classes. Those of an object inside it name that object's.
    pub(super) fn type_places<'s>(&mut self, subject: &Subject<'s>) -> Checked<Vec<Place<'s>>> {
        self.spend(subject.fields.len())?;
        let fields: Vec<_> = subject.fields.iter().filter(|field| self.names_classes(field)).collect();
        fields.into_iter().map(|field| self.place(subject, field)).collect()
    }

    pub(super) fn names_classes(&mut self, field: &Field) -> bool {
        field.means.is_some()
            && field.items.as_deref().unwrap_or(field).r#type == FieldType::String
            && self.means(field, &Role::of(&built_in("rdf:type")))
    }

    pub(super) fn place<'s>(&mut self, subject: &Subject<'_>, field: &'s Field) -> Checked<Place<'s>> {
        let value = match &subject.object {
            Some(object) => self.checker.index(object.clone(), Typed::text(&field.name))?,
            None => self.checker.field(&field.name)?,
        };
        Ok(Place { value, field })
    }

    pub(super) fn counts(&self, name: &str) -> bool {
        let is_inside =
            |object: &String| name.strip_prefix(object).is_some_and(|it| it.is_empty() || it.starts_with('.'));
        self.over.is_empty() || self.over.iter().any(is_inside)
    }

    pub(super) fn means(&mut self, field: &Field, role: &Role) -> bool {
        let (Some(means), knowledge) = (&field.means, self.knowledge) else { return false };
        let above = || knowledge.term(means).map(|it| knowledge.roles_above(Role::of(&node(&it)))).unwrap_or_default();
        self.meanings.entry(means.clone()).or_insert_with(above).contains(role)
    }
}
