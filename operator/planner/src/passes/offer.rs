//! What is known of the events that leave a port.

use std::sync::Arc;

use penstock_model::{
    invocation::TimeRules,
    resources::EventStreamSpec,
    schema::{self, Field, TimeEncoding},
    units::Quantity,
};

use super::contexts::Trail;
use crate::{
    checks,
    context::Context,
    expression::{self, Compiled, Events, Problem, Wanted},
    knowledge::{Cases, Knowledge},
};

#[derive(Clone, Debug, Default)]
pub struct Offer {
    pub fields: Arc<[Field]>,
    pub event_type: Option<String>,
    /// What unions and tests for classes before it tell of each event's classes.
    pub cases: Cases,
    /// The narrowest class that follows from that, if there is no event type.
    pub common_class: Option<String>,
    pub frequency: Option<String>,
    /// Events were filtered out, so the frequency is only a ceiling.
    pub filtered: bool,
    /// It comes from standbys of different frequencies, so the frequency is only a floor.
    pub is_faster_at_times: bool,
    pub latency: Option<String>,
    pub key: Key,
    /// Those of the first stream that it derives from, with `field` and `member` as they are named here, if they are
    /// still here. The members' clocks are gone behind a step that mixes members.
    pub time: TimeRules,
    /// How derived timestamps are written.
    pub encoding: TimeEncoding,
    /// The streams that it derives from.
    pub streams: Arc<[String]>,
    /// Why an event may come twice, even under `exactlyOnce`.
    pub repeats: Option<Arc<str>>,
    pub trail: Trail,
    /// In a draft: a step before it is unfinished, so its fields may yet change.
    pub is_partial: bool,
}

/// What tells the members of a fleet apart.
#[derive(Clone, Debug, PartialEq)]
pub enum Key {
    /// Empty if it is no fleet.
    Fields(Vec<String>),
    /// It is a fleet, but these fields were dropped.
    Lost(Vec<String>),
}

impl Default for Key {
    fn default() -> Self {
        Self::Fields(Vec::new())
    }
}

impl Key {
    /// Empty if it was lost.
    pub fn fields(&self) -> &[String] {
        match self {
            Self::Fields(fields) => fields,
            Self::Lost(_) => &[],
        }
    }
}

/// A field of one of a step's inputs.
#[derive(Clone, Debug)]
pub struct Bound {
    pub input: usize,
    /// Its full name.
    pub name: String,
    /// Optional also if an object around it is.
    pub field: Field,
    /// The objects around it, outermost first, without their fields.
    pub parents: Vec<Field>,
}

impl Offer {
    /// `fields` are the stream's, with terms that hold in the reader's namespace.
    pub fn of_stream(reference: &str, spec: &EventStreamSpec, mut fields: Vec<Field>) -> Self {
        each_field(&mut fields, &mut |field| {
            // These say how a value is read, and nothing about the value that goes on.
            (field.since, field.was, field.pattern, field.timezone) = (None, None, None, None);
            (field.number, field.wire_type) = (None, None);
            give_quality_its_unit(field);
        });
        let time = checks::time_rules(spec);
        let export = spec.export.clone().unwrap_or_default();
        let time_field = time.field.as_ref().and_then(|name| schema::find(&fields, name));
        Self {
            event_type: spec.event_type.clone(),
            cases: Cases::default(),
            common_class: None,
            frequency: spec.quality.frequency.clone(),
            filtered: export.filtered,
            is_faster_at_times: false,
            latency: spec.quality.latency.clone(),
            key: if export.lost_key.is_empty() { Key::Fields(spec.key.clone()) } else { Key::Lost(export.lost_key) },
            encoding: export.encoding.or(time_field.map(|(_, field)| field.encoding)).unwrap_or_default(),
            time,
            streams: [reference.to_owned()].into(),
            repeats: export.repeats.map(Arc::from),
            trail: Trail::default(),
            is_partial: false,
            fields: fields.into(),
        }
    }

    /// The class that tests for classes start from.
    pub fn class(&self) -> Option<&str> {
        self.event_type.as_deref().or(self.common_class.as_deref())
    }

    /// What is known of the classes of those events that meet a condition.
    pub fn cases_where(&self, condition: Option<&str>, knowledge: &Knowledge) -> Cases {
        let declared = self.event_type.as_ref().and_then(|class| knowledge.term(class).ok());
        let declared = declared.map(|class| Cases::of(class, true)).unwrap_or_default();
        let picked = condition.map(|it| expression::picked_classes(it, knowledge)).unwrap_or_default();
        self.cases.clone().and(declared).and(picked)
    }

    /// Compiles an expression over these events. Its result goes to [`Context::compiled`].
    pub fn compile(&self, source: &str, wanted: Wanted<'_>, cx: &Context<'_>) -> Result<Compiled, Vec<Problem>> {
        let classes = &[("", self.class())];
        expression::compile_for(source, Events { fields: &self.fields, knowledge: cx.knowledge, classes }, wanted)
    }

    pub fn bind(&self, input: usize, name: &str) -> Option<Bound> {
        let (path, field) = schema::find(&self.fields, name)?;
        let mut parents = Vec::new();
        let mut level = &*self.fields;
        for index in path.split_last()?.1 {
            let parent = level.get(*index)?;
            let Field { name, r#type, optional, .. } = parent;
            let (description, means) = (parent.description.clone(), parent.means.clone());
            parents.push(Field { description, means, optional: *optional, ..Field::new(name, *r#type) });
            level = &parent.fields;
        }
        let optional = field.optional || parents.iter().any(|parent| parent.optional);
        Some(Bound { input, name: name.to_owned(), field: Field { optional, ..field.clone() }, parents })
    }
}

/// Calls `change` on every field at every depth, the items of lists too.
pub fn each_field(fields: &mut [Field], change: &mut impl FnMut(&mut Field)) {
    for field in fields {
        change(field);
        each_field(&mut field.fields, change);
        each_field(field.items.as_deref_mut().map(std::slice::from_mut).unwrap_or_default(), change);
    }
}

/// The fields with each meaning as its full IRI.
pub fn in_full(fields: &[Field], knowledge: &Knowledge) -> Vec<Field> {
    let mut fields = fields.to_vec();
    each_field(&mut fields, &mut |field| expand(&mut field.means, knowledge));
    fields
}

/// Writes a term as its full IRI, which means the same under any prefixes.
pub fn expand(term: &mut Option<String>, knowledge: &Knowledge) {
    if let Some(Ok(full)) = term.as_deref().map(|term| knowledge.term(term)) {
        *term = Some(full.as_str().to_owned());
    }
}

/// A bare number is in the field's unit. Saying so keeps it true when the field is converted.
pub fn give_quality_its_unit(field: &mut Field) {
    let Some(unit) = &field.unit else { return };
    let quality = &mut field.quality;
    for text in [&mut quality.accuracy, &mut quality.precision, &mut quality.resolution].into_iter().flatten() {
        if Quantity::parse(text).is_ok_and(|quantity| quantity.unit.is_none()) {
            *text = format!("{text} {unit}");
        }
    }
}
