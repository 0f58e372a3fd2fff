//! A class that a user asks for by name, and what to say if it cannot be told.

use penstock_model::{
    expression::Loop,
    schema::{self, Field, FieldType},
};

use super::{
    HOW_TO_DEFINE, Tester,
    places::{Place, Subject},
    truth::Truth,
    values::can_name,
    within_limits,
};
use crate::{
    Code,
    expression::{
        Checked, Problem,
        check::Checker,
        types::{Type, Typed},
    },
    knowledge::{Form, Knowledge, Membership, Term, node},
};

impl Checker<'_> {
    /// `isA(CLASS)` of the event, or `x.isA(CLASS)` of an object or of a field that names a thing.
    pub fn is_a(&mut self, of: Option<Typed>, class: &str) -> Checked {
        let events = self.events.ok_or_else(|| Problem::invalid("`isA` cannot be used here"))?;
        let class = events.knowledge.term(class).map_err(|error| Problem {
            help: error.help(),
            ..Problem::new(
                error.code().parse().ok().filter(|it| *it == Code::UnknownPrefix).unwrap_or(Code::InvalidParameter),
                error.to_string(),
            )
        })?;
        let name = of.as_ref().map_or(Some(""), Typed::as_field);
        let declared = name.and_then(|name| events.declared(name));
        let field = match (&of, name.and_then(|name| schema::find(events.fields, name))) {
            (None, _) => Field { fields: events.fields.to_vec(), ..Field::new("", FieldType::Object) },
            (_, Some((_, field))) => field.clone(),
            (Some(value), None) => value.r#type.to_field(value.optional)?,
        };
        let mut tester = Tester::new(self, events.knowledge, &[]);
        tester.check_known(&class, declared.as_ref())?;
        let own = name.and_then(|it| events.class(it));
        let subject = Subject { object: of.clone(), fields: &field.fields, class: own, is_strict: false };
        let truth = match of.filter(|_| field.r#type != FieldType::Object) {
            Some(value) => tester.named_thing(&Place { value, field: &field }, &class)?,
            None => tester.class(&subject, declared.as_ref(), &class)?,
        };
        if !truth.may_hold && !truth.is(false) {
            return Err(tester.undecided(&subject, &class, declared.as_ref()));
        }
        within_limits([&truth.value])?;
        Ok(truth.value.retyped(Type::Boolean))
    }
}

impl Tester<'_, '_> {
    /// Records the problems that a test finds, with the class or the rule that they are about.
    pub(super) fn about<T>(&mut self, text: &str, test: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let result = test(self);
        let found = self.checker.within(|| text.to_owned(), |_| result);
        for warning in self.checker.warnings.iter_mut().filter(|it| it.code == Code::BareNumber) {
            warning.help =
                Some("write the bound as a quantity, such as \"80 Cel\", or give the property a `qudt:hasUnit`".into());
        }
        found
    }

    pub(super) fn class(&mut self, subject: &Subject<'_>, declared: Option<&Term>, class: &Term) -> Checked<Truth> {
        let name = node(class);
        match self.ontology.id(&name) {
            _ if declared == Some(class) => Ok(Truth::constant(true)),
            Some(id) => self.form(subject, id),
            None => {
                let places = self.type_places(subject)?;
                let listed = places.iter().map(|it| self.lists_one_of(it, vec![&name])).collect::<Checked<Vec<_>>>()?;
                Ok(if listed.is_empty() { Truth::unknown() } else { Truth::any(listed) })
            }
        }
    }

    fn named_thing(&mut self, place: &Place<'_>, class: &Term) -> Checked<Truth> {
        let (name, knowledge) = (node(class), self.knowledge);
        if !can_name(place) {
            return Err(Problem::types(format!("{} cannot name a thing", place.value.r#type)));
        }
        match (self.names_classes(place.field), self.ontology.id(&name)) {
            (true, Some(id)) => self.listed(place, None, id),
            (true, None) => self.lists_one_of(place, vec![&name]),
            (false, _) => place.each(Loop::Exists, None, |one| self.names_one_of(one, knowledge.things_of(&name))),
        }
    }

    pub(super) fn check_known(&self, class: &Term, declared: Option<&Term>) -> Checked<()> {
        let (knowledge, name) = (self.knowledge, node(class));
        let (id, written) = (self.ontology.id(&name), knowledge.compact(class));
        if id.is_some_and(|id| self.membership(None, id) == Membership::Never) {
            let problem = Problem::new(Code::Contradiction, format!("by the knowledge, nothing can be a `{written}`"));
            return Err(problem.help("`penstock check` names the axioms that contradict each other"));
        } else if id.is_some()
            || declared == Some(class)
            || knowledge.knows(class)
            || !knowledge.members_of(&name).is_empty()
        {
            return Ok(());
        }
        Err(knowledge.unknown_class(class))
    }

    pub(super) fn undecided(&mut self, subject: &Subject<'_>, class: &Term, declared: Option<&Term>) -> Problem {
        let (knowledge, ontology) = (self.knowledge, self.ontology);
        let (id, name) = (ontology.id(&node(class)), knowledge.compact(class));
        let events = declared.map_or("events without an `eventType`".to_owned(), |it| {
            format!("events of type `{}`", knowledge.compact(it))
        });
        if id.is_some_and(|id| self.membership(subject.class, id) == Membership::Never) {
            return Problem::new(Code::EventTypeMismatch, format!("{events} can never be `{name}`"));
        }
        let parts = ontology.conjuncts(id.into_iter().flat_map(|id| ontology.definitions(id)).copied());
        let mut parts = parts.into_iter().filter(|part| !matches!(ontology.forms[*part], Form::AllOf(_)));
        let why =
            parts.find(|part| self.form(subject, *part).is_ok_and(|truth| !truth.may_hold)).map(|part| match ontology
                .forms[part]
                .restriction()
            {
                Some(it) if self.places(subject, &it.role).is_ok_and(|places| places.is_empty()) => {
                    format!(": no field means `{}`", knowledge.role_name(&it.role))
                }
                _ => format!(": they would have to be `{}`", knowledge.words(part)),
            });
        let message = format!("nothing tells which {events} are `{name}`{}", why.unwrap_or_default());
        Problem::new(Code::UndecidedClass, message).help(HOW_TO_DEFINE)
    }
}

impl Knowledge {
    fn unknown_class(&self, class: &Term) -> Problem {
        let help = self.similar_class(class).map(|near| format!("did you mean `{near}`?"));
        Problem::new(Code::UnknownClass, format!("nothing is known about the class `{}`", self.compact(class)))
            .help(help.unwrap_or_else(|| "describe it in a KnowledgeGraph of this namespace".to_owned()))
    }
}
