//! A schema as the formats need it: with the names, numbers and types by which its fields travel.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use penstock_model::{
    formats::{self, WireType},
    schema::{Field, FieldType, TimeEncoding},
};

use super::json;

/// One field, the items of a list, or a whole event.
#[derive(Default)]
pub struct Shape {
    /// As it was declared, but without `fields` and `items`.
    pub field: Field,
    /// Its name in JSON, with the colon.
    pub label: Vec<u8>,
    /// The same for the name that it had before.
    pub former_label: Option<Vec<u8>>,
    /// Its name in a schema language.
    pub identifier: String,
    /// For an object, a list or an enum: the name of its type, which no other type of the event has.
    pub type_name: String,
    pub number: u32,
    pub members: Vec<Shape>,
    pub items: Option<Box<Shape>>,
    by_name: foldhash::HashMap<String, usize>,
    by_number: foldhash::HashMap<u32, usize>,
}

impl Shape {
    pub fn of_event(fields: &[Field]) -> Self {
        let event = Field { fields: fields.to_vec(), ..Field::new("", FieldType::Object) };
        Self { type_name: "Event".to_owned(), ..Self::new(event, String::new(), &mut Names::default()) }
    }

    fn new(mut field: Field, identifier: String, types: &mut Names) -> Self {
        let (fields, items) = (std::mem::take(&mut field.fields), field.items.take());
        let items = items
            .map(|items| Box::new(Self::new(Field { name: field.name.clone(), ..*items }, identifier.clone(), types)));
        let is_named = !fields.is_empty() || items.is_some() || field.wire_type == Some(WireType::Enum);
        let mut shape = Self {
            label: json::label(&field.name),
            type_name: if is_named { types.claim(format!("{}Type", capitalised(&identifier))) } else { String::new() },
            identifier,
            field,
            items,
            ..Self::default()
        };
        let numbers: Vec<u32> = formats::numbers(&fields).collect();
        let identifiers = identifiers(&fields);
        for ((field, identifier), number) in fields.into_iter().zip(identifiers).zip(numbers) {
            shape.by_name.insert(field.name.clone(), shape.members.len());
            shape.by_number.insert(number, shape.members.len());
            shape.members.push(Self { number, ..Self::new(field, identifier, types) });
        }
        for (place, member) in shape.members.iter().enumerate() {
            shape.by_name.entry(member.identifier.clone()).or_insert(place);
        }
        for (place, member) in shape.members.iter_mut().enumerate() {
            let former = member.field.was.as_ref().and_then(|was| was.name.as_ref());
            if let Some(former) = former.filter(|former| !shape.by_name.contains_key(*former)) {
                member.former_label = Some(json::label(former));
                shape.by_name.insert(former.clone(), place);
                shape.by_name.entry(identifier_for(former)).or_insert(place);
            }
        }
        shape
    }

    /// The place of the member that has this name, identifier or former name.
    #[inline]
    pub fn place(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    #[inline]
    pub fn named(&self, name: &str) -> Option<&Self> {
        self.members.get(self.place(name)?)
    }

    #[inline]
    pub fn place_of_number(&self, number: u32) -> Option<usize> {
        self.by_number.get(&number).copied()
    }

    #[inline]
    pub fn is(&self, r#type: FieldType) -> bool {
        self.field.r#type == r#type
    }

    /// The type that a format with a schema gives a number, a text or a count of time. A timestamp in text has none,
    /// and travels as the format's own kind of time.
    #[inline]
    pub fn wire_type(&self) -> Option<WireType> {
        self.field.wire_type.or(match (self.field.r#type, self.field.encoding) {
            (FieldType::Timestamp, TimeEncoding::Text) => None,
            // Seconds often have a fraction.
            (FieldType::Float, _) | (FieldType::Timestamp, TimeEncoding::EpochSeconds) => Some(WireType::Double),
            (FieldType::Integer | FieldType::Timestamp, _) => Some(WireType::Int64),
            (FieldType::String, _) => Some(WireType::String),
            (FieldType::Boolean | FieldType::Object | FieldType::List, _) => None,
        })
    }

    /// The values of an enum, in the order of their numbers.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        self.field.one_of.iter().filter_map(|value| value.as_str())
    }

    /// It and all that is in it, each after its parts.
    pub fn all(&self) -> Vec<&Self> {
        let parts = self.members.iter().chain(self.items.as_deref());
        parts.flat_map(Self::all).chain([self]).collect()
    }

    pub fn cannot(&self, why: &str) -> String {
        format!("`{}` cannot be written in this format: {why}", self.field.name)
    }

    /// Whole units of its encoding since 1970, rounded down.
    pub fn count(&self, time: Timestamp) -> Result<i64, String> {
        let count = time.as_nanosecond().div_euclid(self.field.encoding.nanos_per_unit().unwrap_or(1).into());
        count.try_into().map_err(|_| self.cannot("its nanoseconds do not fit in 64 bits"))
    }
}

/// Hands out names, each only once.
#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl Names {
    pub fn claim(&mut self, wanted: String) -> String {
        self.claim_by(wanted, str::to_owned)
    }

    /// Two names count as the same if they have the same `key`.
    pub fn claim_by(&mut self, wanted: String, key: fn(&str) -> String) -> String {
        let (mut name, repeats) = (wanted.clone(), self.repeats.entry(key(&wanted)).or_insert(1));
        while !self.taken.insert(key(&name)) {
            *repeats += 1;
            name = format!("{wanted}_{repeats}");
        }
        name
    }
}

/// A name that is an identifier already stays as it is, wherever it stands.
fn identifiers(fields: &[Field]) -> Vec<String> {
    let is_valid = |field: &&Field| identifier_for(&field.name) == field.name;
    let mut taken: HashSet<String> = fields.iter().filter(is_valid).map(|field| field.name.clone()).collect();
    let identify = |(index, field): (usize, &Field)| {
        let mut name = identifier_for(&field.name);
        while !is_valid(&field) && !taken.insert(name.clone()) {
            name = format!("{name}_{}", index + 1);
        }
        name
    };
    fields.iter().enumerate().map(identify).collect()
}

/// ASCII letters, digits and `_`, and no digit first. Avro and XML have it on the wire, so the rule never changes.
pub fn identifier_for(name: &str) -> String {
    let start = if name.chars().next().is_none_or(|first| first.is_ascii_digit()) { "_" } else { "" };
    name.chars().fold(start.to_owned(), |done, next| match next {
        'a'..='z' | 'A'..='Z' | '0'..='9' => done + next.encode_utf8(&mut [0; 4]),
        '\0'..='\x7f' => done + "_",
        _ => done + &format!("_x{:X}", u32::from(next)),
    })
}

fn capitalised(identifier: &str) -> String {
    let word = identifier.trim_start_matches(|first: char| !first.is_ascii_alphabetic());
    word.split_at_checked(1).map_or_else(String::new, |(first, rest)| first.to_ascii_uppercase() + rest)
}

/// Sorts what was found for an object's members, each part with its member's place, and gives each member its parts.
pub fn by_member<'a, T>(
    members: &'a [Shape],
    found: &'a mut [(usize, T)],
) -> impl Iterator<Item = (&'a Shape, &'a [(usize, T)])> {
    found.sort_by_key(|(place, _)| *place);
    let mut rest = &*found;
    members.iter().enumerate().map(move |(place, member)| {
        let own;
        (own, rest) = rest.split_at(rest.iter().take_while(|(other, _)| *other == place).count());
        (member, own)
    })
}
