//! The objects inside an event that are things of their own, and must meet the model too.

use indexmap::IndexSet;
use penstock_model::{expression::Loop, schema::FieldType};

use super::{
    Tester,
    places::{Place, Subject},
    truth::Truth,
};
use crate::{
    expression::Checked,
    knowledge::{ANYTHING, Form, Id, Membership},
};

/// A field that holds an object with a meaning, or a list of objects.
pub struct Object<'s> {
    pub place: Place<'s>,
    /// The object, or an item of the list.
    subject: Subject<'s>,
    /// What its property's range and its holder's `allValuesFrom` say that it is.
    classes: Vec<Id>,
    inside: Vec<Self>,
}

impl Tester<'_, '_> {
    /// Those of a holder of these classes. An object without a meaning only groups its holder's fields.
    pub(super) fn objects<'s>(
        &mut self,
        holder: &Subject<'s>,
        classes: &[Id],
        demands: &IndexSet<(Id, Id)>,
    ) -> Checked<Vec<Object<'s>>> {
        let (mut found, ontology) = (Vec::new(), self.ontology);
        for field in holder.fields.iter().filter(|it| it.items.as_deref().unwrap_or(it).r#type == FieldType::Object) {
            let place = self.place(holder, field)?;
            let subject = place.item()?.unwrap_or_else(|| place.clone()).as_subject();
            if field.means.is_none() && field.items.is_none() {
                found.extend(self.objects(&subject, classes, demands)?);
                continue;
            }
            self.spend(demands.len())?;
            let mut own = Vec::new();
            for &(class, demand) in demands {
                if let Form::Only(it) = &ontology.forms[demand]
                    && !ontology.is_data(it.of)
                    && self.means(field, &it.role)
                    && self.is_surely(classes, class)
                {
                    own.push(it.of);
                }
            }
            let inside = self.objects(&subject, &own, demands)?;
            if field.items.is_none() || place.value.as_field().is_none_or(|name| self.counts(name)) {
                found.push(Object { place, subject, classes: own, inside });
            }
        }
        Ok(found)
    }

    /// Whether these objects, and those inside them, meet what is asked of the members of a class.
    pub(super) fn met_in(&mut self, object: &Object<'_>, class: Id, demand: Id) -> Checked<Truth> {
        let subject = Subject { is_strict: class == ANYTHING, ..object.subject.clone() };
        let is_about_it = match self.ontology.forms[demand].restriction() {
            Some(it) => !self.places(&subject, &it.role)?.is_empty(),
            None => true,
        };
        let mut parts = Vec::new();
        if is_about_it {
            let subject = Subject { class: object.classes.first().copied(), ..subject };
            let applies = if self.is_surely(&object.classes, class) {
                Truth::constant(true)
            } else {
                self.form(&subject, class)?
            };
            if applies.may_hold {
                parts.push(Truth::any(vec![applies.negated(), self.demanded(&subject, demand)?]));
            }
        }
        for inner in &object.inside {
            parts.push(self.met_in(inner, class, demand)?);
        }
        let met = Truth::all(parts);
        if met.may_fail { object.place.each(Loop::All, Some(true), |_| Ok(met)) } else { Ok(Truth::constant(true)) }
    }

    fn is_surely(&self, classes: &[Id], class: Id) -> bool {
        let given = Vec::from_iter(classes.iter().map(|it| (*it, true)));
        class == ANYTHING || self.ontology.membership(&given, class, &self.effort) == Membership::Always
    }
}
