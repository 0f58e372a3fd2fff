//! Parameters that name classes, and give the element what the knowledge says of them as expressions.

use std::collections::BTreeSet;

use penstock_model::{
    resolved::ClassTest,
    resources::{Parameter, ParameterType},
    schema::{Field, FieldType},
};
use serde_json::{Value, json};

use super::{Arg, Resolver, Scope, Site, given::as_list};
use crate::{
    Code, Lookup,
    expression::{self, Compiled, Events},
    knowledge::{Membership, Term},
};

impl Resolver<'_, '_> {
    /// `None` as the value stands for every class, or for the constraints of the input's event type.
    pub(super) fn classes(
        &mut self,
        it: &Parameter,
        value: Option<&Value>,
        site: &Site,
        scope: &Scope<'_>,
    ) -> Option<Arg> {
        self.cx.has_read_terms = true;
        let named = value.map_or(Some(Vec::new()), |value| self.named_classes(it, value, site))?;
        let ((input, from), knowledge) = (self.input_of(it)?, self.cx.knowledge);
        if it.over.as_ref().is_some_and(|over| matches!(scope.first(over), Some(Arg::Broken))) {
            return None;
        }
        let over = it.over.as_ref().map(|over| scope.field_names(over)).unwrap_or_default();
        let declared = from.offer.class();
        let text = Field::new("", FieldType::String);
        let (json, parts, items) = if it.r#type == Some(ParameterType::Classes) {
            let events = Events { fields: &from.offer.fields, knowledge, classes: &[("", declared)] };
            let tests = expression::class_tests(&named, &over, events);
            let (classes, parts): (Vec<_>, Vec<_>) = self.reported(tests, site)?.into_iter().unzip();
            let test = |(class, test): (&Term, &Compiled)| ClassTest {
                class: class.to_string(),
                when: test.expression.clone(),
            };
            let tests: Vec<_> = classes.iter().zip(&parts).map(test).collect();
            (json!(tests), parts, Field { one_of: classes.iter().map(|it| it.as_str().into()).collect(), ..text })
        } else {
            let class = self.held_class(named.first(), declared, site)?;
            let events = Events { fields: &from.offer.fields, knowledge, classes: &[("", class)] };
            let parts = self.reported(expression::constraints(&over, events), site)?;
            (json!(parts.iter().map(|it| &it.expression).collect::<Vec<_>>()), parts, text)
        };
        let parts = parts.into_iter().filter_map(|part| self.cx.compiled(Ok(part), &site.path));
        let uses: BTreeSet<_> = parts.flat_map(|part| part.uses).collect();
        let result = Field { items: Some(items.into()), ..Field::new("", FieldType::List) };
        Some(Arg::Reads { json, input, uses: uses.into_iter().collect(), result: Some(result.into()) })
    }

    fn named_classes(&mut self, parameter: &Parameter, value: &Value, site: &Site) -> Option<Vec<Term>> {
        let takes_many = parameter.r#type == Some(ParameterType::Classes);
        let texts: Option<Vec<_>> = as_list(value).iter().map(Value::as_str).collect();
        let Some(texts) = texts.filter(|texts| texts.len() == 1 || takes_many && !texts.is_empty()) else {
            self.must_be(site, if takes_many { "a class or a list of classes" } else { "one class" }, value);
            return None;
        };
        let read = |text| self.cx.term(text, &site.path, Code::InvalidParameter);
        let classes: Vec<_> = texts.into_iter().map(read).collect();
        classes.iter().flatten().for_each(|class| self.cx.note(Lookup::AllOf(class.clone())));
        classes.into_iter().collect()
    }

    /// The class that events are held against: the named one, unless their own is that or a narrower one.
    fn held_class<'n>(
        &mut self,
        named: Option<&'n Term>,
        declared: Option<&'n str>,
        site: &Site,
    ) -> Option<Option<&'n str>> {
        let knowledge = self.cx.knowledge;
        let Some(named) = named else { return Some(declared) };
        match declared.and_then(|it| knowledge.term(it).ok()).map(|it| knowledge.membership(&it, named)) {
            Some(Membership::Always) => Some(declared),
            Some(Membership::Never) => {
                let (declared, named) = (declared.unwrap_or_default(), knowledge.compact(named));
                let message = format!("events of type `{declared}` can never be `{named}`");
                self.cx.error(Code::EventTypeMismatch, &site.path, message);
                None
            }
            _ => Some(Some(named.as_str())),
        }
    }

    fn reported<T>(&mut self, result: Result<T, Vec<expression::Problem>>, site: &Site) -> Option<T> {
        result.map_err(|problems| self.cx.compiled(Err(problems), &site.path)).ok()
    }
}
