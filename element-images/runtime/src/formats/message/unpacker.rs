//! Takes a message apart by its stream's `message`.

use penstock_model::{
    invocation::{InputStream, MessageRules},
    resources::{FieldSource, SENML, SPARKPLUG},
};
use penstock_sdk::{SetupError, Time};

use super::{
    Condition, Found, Part,
    events::{Events, Flaw},
    senml::Senml,
    sparkplug::Sparkplug,
    target::Target,
    tree::Tree,
};
use crate::{
    connect::{Message, Unavailable},
    formats::decoder::Raw,
    gateway,
};

/// A field, and where the stream says that it is, if it does.
pub type Placed = (Target, Option<FieldSource>);

pub struct Unpacker {
    pub finds_many: bool,
    /// The fields that come from the topic, key or headers.
    envelope: Vec<Placed>,
    separator: char,
    body: Body,
    condition: Option<Condition>,
    /// The condition needs nothing of the payload, which for another kind may be in any format.
    goes_by_envelope: bool,
    events: Events,
}

enum Body {
    Tree(Tree),
    Senml(Senml),
    Sparkplug(Sparkplug),
}

impl Unpacker {
    pub fn new(input: &InputStream, rules: &MessageRules) -> Result<Self, SetupError> {
        let mut placed = Vec::new();
        for field in &input.fields {
            placed.push((Target::new(field, input), rules.sources.get(&field.name).map(|it| source(it)).transpose()?));
        }
        let is_outside = |(_, source): &Placed| {
            matches!(source, Some(FieldSource::Topic(_) | FieldSource::Key(_) | FieldSource::Header(_)))
        };
        let condition = Condition::new(input)?;
        let goes_by_envelope = condition.as_ref().is_some_and(|it| it.uses().all(|top| is_outside(&placed[top])));
        let (envelope, inside): (Vec<_>, Vec<_>) = placed.into_iter().partition(is_outside);
        let body = match input.grounding.format.as_str() {
            SENML => Body::Senml(Senml::new(inside, input)?),
            SPARKPLUG => Body::Sparkplug(Sparkplug::new(inside, &envelope, input)),
            _ => Body::Tree(Tree::new(inside, input, rules)?),
        };
        let finds_many = rules.events.is_some() || !matches!(body, Body::Tree(_));
        let (separator, events) = (rules.separator, Events::default());
        Ok(Self { finds_many, envelope, separator, body, condition, goes_by_envelope, events })
    }

    pub fn needs_headers(&self) -> bool {
        self.envelope.iter().any(|(_, source)| matches!(source, Some(FieldSource::Header(_))))
    }

    pub fn open(
        &mut self,
        message: Message<'_>,
        arrival: Time,
        take: &mut dyn FnMut(Found<'_>),
    ) -> Result<u64, Unavailable> {
        let Message { payload, key, .. } = message;
        if key.is_some_and(gateway::is_ours) {
            // The gateway has written one event, with all its fields.
            let part = self.finds_many.then_some(Part { index: 0, of: 1 });
            let event = judge(self.condition.as_ref(), payload, None, arrival);
            return Ok(event.map(|event| take(Found { event, original: payload, part })).map_or(1, |()| 0));
        }
        self.events.clear();
        let mut filled = self.read_envelope(message);
        let mut condition = self.condition.as_ref();
        if let Some(condition) = condition.take_if(|_| self.goes_by_envelope) {
            let envelope = self.events.compose(|_| ());
            match condition.admits(Raw::Json(&self.events.text[envelope]), arrival) {
                Ok(false) if filled.is_ok() => return Ok(1),
                admitted => filled = filled.and(admitted.map(drop)),
            }
        }
        if filled.is_ok() {
            filled = match &mut self.body {
                Body::Tree(tree) => tree.read(payload, &mut self.events)?,
                Body::Senml(senml) => senml.read(payload, arrival, &mut self.events),
                Body::Sparkplug(sparkplug) => sparkplug.read(message, arrival, &mut self.events),
            };
        }
        if let Err(why) = filled {
            take(Found { event: Err(why), original: payload, part: None });
            return Ok(0);
        }

        let Events { text, entries, .. } = &self.events;
        let ours = entries.iter().zip(0..).filter_map(|(entry, index)| {
            let entry = entry.as_ref()?;
            let event = judge(condition, &text[entry.event.clone()], entry.flaw.as_ref(), arrival)?;
            let part = self.finds_many.then_some(Part { index, of: entries.len() as u32 });
            Some(Found { event, original: part.map_or(payload, |_| &text[entry.original.clone()]), part })
        });
        let mut ours: Vec<_> = ours.collect();
        let passed_over = entries.len().max(1) - ours.len();
        // If no event can be made out, the description may be at fault, and a mended one may find others.
        if ours.iter().all(|found| found.event.is_err()) {
            ours.truncate(1);
            ours.iter_mut().for_each(|found| (found.original, found.part) = (payload, None));
        }
        ours.into_iter().for_each(take);
        Ok(passed_over as u64)
    }

    fn read_envelope(&mut self, Message { key, headers, .. }: Message<'_>) -> Result<(), String> {
        for (target, source) in &self.envelope {
            let (bytes, level) = match source {
                Some(FieldSource::Topic(level) | FieldSource::Key(level)) => (key.filter(|it| !it.is_empty()), *level),
                Some(FieldSource::Header(name)) => {
                    let header = headers.iter().rfind(|(other, _)| other.eq_ignore_ascii_case(name));
                    (header.map(|(_, value)| value.as_slice()), None)
                }
                _ => (None, None),
            };
            let text = match bytes.map(str::from_utf8) {
                Some(Err(_)) if target.is_used => {
                    return Err(format!("the key or header that holds `{}` is not UTF-8 text", target.field.name));
                }
                text => text.and_then(Result::ok),
            };
            let pick = |text| level.map_or(Some(text), |level| level_of(text, level, self.separator));
            match text.and_then(pick) {
                Some(text) => target.text(text, &mut self.events.envelope),
                None => target.json("null", &mut self.events.envelope),
            }
        }
        Ok(())
    }
}

pub fn source(text: &str) -> Result<FieldSource, SetupError> {
    text.parse().map_err(|advice| SetupError::Invalid(format!("`{text}` is no part of a message; {advice}")))
}

fn level_of(topic: &str, level: i16, separator: char) -> Option<&str> {
    let before = usize::from(level.unsigned_abs()).checked_sub(1)?;
    if level > 0 { topic.split(separator).nth(before) } else { topic.rsplit(separator).nth(before) }
}

/// `None` if it is of another kind.
fn judge<'a>(
    condition: Option<&Condition>,
    json: &'a [u8],
    flaw: Option<&Flaw>,
    arrival: Time,
) -> Option<Result<Raw<'a>, String>> {
    let unreadable = if let Some(Flaw::Unreadable(why)) = flaw { Some(why.clone()) } else { None };
    match (condition.map_or(Ok(true), |condition| condition.admits_despite(unreadable, Raw::Json(json), arrival)), flaw)
    {
        (Ok(false), _) => None,
        (_, Some(Flaw::Lacking(why) | Flaw::Unreadable(why))) => Some(Err(why.clone())),
        (admitted, None) => Some(admitted.map(|_| Raw::Json(json))),
    }
}
