//! XML: an event is an element, and its fields are the elements and attributes in it.

mod tree;

use penstock_model::schema::FieldType;
use penstock_sdk::Value;
use smallvec::SmallVec;

use self::tree::Element;
use super::{
    files::Lines,
    json::ValueEncoder,
    shape::{self, Shape},
    transcript::{Done, Transcript},
};

pub const ROOT: &str = "event";
pub const ITEM: &str = "item";
/// The field that gets the text of an element which is read as an object.
const TEXT: &str = "value";
const NIL: &str = r#"<item xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:nil="true"/>"#;

/// The elements of one name.
type Same<'a> = [(usize, &'a Element)];

pub fn read(message: &[u8], event: &Shape, json: &mut Transcript<'_>) -> Done {
    match tree::parse(message)?.as_slice() {
        [root] => object(root, Some(event), json),
        roots => Err(format!("it has {} root elements instead of one", roots.len())),
    }
}

/// A file's events are its outermost elements that have most of the fields which any element has.
pub fn read_file(file: &[u8], event: &Shape, lines: &mut Lines) -> Done {
    let roots = tree::parse(file)?;
    let fields_in = |element: &Element| {
        let places = element.children.iter().filter_map(|child| event.place(&child.name));
        places.collect::<std::collections::HashSet<_>>().len()
    };
    let (mut level, mut best) = (Vec::from_iter(&roots), (0, Vec::new()));
    while let Some((most, name)) = level.iter().map(|element| (fields_in(element), &element.name)).max() {
        if most > best.0 {
            best = (most, level.iter().copied().filter(|it| it.name == *name || fields_in(it) == most).collect());
        }
        level = level.into_iter().flat_map(Element::elements).collect();
    }
    if best.1.is_empty() && roots.iter().any(|root| !root.elements().is_empty()) {
        return Err("no element in it has any of the stream's fields".to_owned());
    }
    best.1.into_iter().try_for_each(|element| lines.add(file.len(), |json| object(element, Some(event), json)))
}

fn object(element: &Element, shape: Option<&Shape>, json: &mut Transcript<'_>) -> Done {
    json.object(|json| {
        let mut found = SmallVec::<[(usize, &Element); 16]>::new();
        for child in &element.children {
            match shape.and_then(|shape| shape.place(&child.name)) {
                Some(place) => found.push((place, child)),
                None if child.children.is_empty() => json.key(&child.name).text(&child.text)?,
                None => object(child, None, json.key(&child.name))?,
            }
        }
        let members = shape.map_or(&[][..], |shape| &shape.members);
        shape::by_member(members, &mut found).try_for_each(|(member, same)| {
            json.member(member, |json| match (same, &member.items) {
                ([], None) if member.field.name == TEXT && !element.text.trim().is_empty() => json.text(&element.text),
                ([], items) if items.is_none() || member.field.optional => json.null(),
                _ => value(same, member, json),
            })
        })
    })
}

fn value(same: &Same<'_>, shape: &Shape, json: &mut Transcript<'_>) -> Done {
    match (same, shape.items.as_deref()) {
        ([(_, element)], _) if element.is_nil => json.null(),
        ([(_, element)], Some(items)) if is_wrapper(element, items) => {
            json.list(|json| element.elements().iter().try_for_each(|item| value(&[(0, item)], items, json)))
        }
        ([(_, element)], Some(items)) if items.field.r#type.is_number() => {
            json.list(|json| element.text.split_ascii_whitespace().try_for_each(|number| json.text(number)))
        }
        (_, Some(items)) => json.list(|json| same.chunks(1).try_for_each(|item| value(item, items, json))),
        ([(_, element)], None) if shape.is(FieldType::Object) => object(element, Some(shape), json),
        ([(_, element)], None) if element.elements().is_empty() => json.text(&element.text),
        ([_], None) => json.unreadable("an element with elements in it; declare an object", Some(shape)),
        _ => json.unreadable("several elements; declare a list", Some(shape)),
    }
}

/// Whether the only element of a list's name holds the items, and is not the only item itself.
fn is_wrapper(element: &Element, items: &Shape) -> bool {
    let is_field = |child: &Element| items.place(&child.name).is_some() && (child.is_attribute || child.name != ITEM);
    element.text.trim().is_empty() && !element.children.iter().any(is_field)
}

/// A field's own name if XML allows that, else its identifier.
pub fn name_of(shape: &Shape) -> &str {
    let name = &shape.field.name;
    let is_letter =
        |it: char| it.is_ascii_alphabetic() || it == '_' || it >= 'À' && it.is_alphabetic() && it < '\u{d7ff}';
    let is_valid =
        name.starts_with(is_letter) && name.chars().all(|it| is_letter(it) || it.is_ascii_digit() || "-.".contains(it));
    if is_valid { name } else { &shape.identifier }
}

/// Writes one element, and all that is in it.
pub struct Encoder {
    open: String,
    close: String,
    scalar: ValueEncoder,
    parts: Vec<Encoder>,
}

impl Encoder {
    pub fn new(name: &str, shape: &Shape) -> Self {
        let members = shape.members.iter().map(|member| Self::new(name_of(member), member));
        let parts = members.chain(shape.items.iter().map(|items| Self::new(ITEM, items))).collect();
        Self { open: format!("<{name}>"), close: format!("</{name}>"), scalar: ValueEncoder::new(&shape.field), parts }
    }

    pub fn write(&self, values: &[Value], out: &mut Vec<u8>) -> Done {
        out.extend_from_slice(self.open.as_bytes());
        let mut present = self.parts.iter().zip(values).filter(|(_, value)| !value.is_null());
        present.try_for_each(|(member, value)| member.write_value(value, out))?;
        out.extend_from_slice(self.close.as_bytes());
        Ok(())
    }

    fn write_value(&self, value: &Value, out: &mut Vec<u8>) -> Done {
        match value {
            Value::Object(values) => return self.write(values, out),
            Value::Null => out.extend_from_slice(NIL.as_bytes()),
            _ => {
                out.extend_from_slice(self.open.as_bytes());
                match (value, self.parts.first()) {
                    (Value::Text(text), _) => self.write_text(text, out)?,
                    (Value::List(all), Some(items)) => all.iter().try_for_each(|item| items.write_value(item, out))?,
                    _ => self.scalar.encode_bare(value, out),
                }
                out.extend_from_slice(self.close.as_bytes());
            }
        }
        Ok(())
    }

    fn write_text(&self, text: &str, out: &mut Vec<u8>) -> Done {
        for character in text.chars() {
            match character {
                '<' => out.extend_from_slice(b"&lt;"),
                '>' => out.extend_from_slice(b"&gt;"),
                '&' => out.extend_from_slice(b"&amp;"),
                // A parser would make a line feed of the first. The second keeps an event on one line.
                '\r' => out.extend_from_slice(b"&#13;"),
                '\n' => out.extend_from_slice(b"&#10;"),
                '\t' | ' '..='\u{fffd}' | '\u{10000}'.. => {
                    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                }
                _ => return Err(format!("{} holds U+{:04X}, which XML cannot carry", self.open, u32::from(character))),
            }
        }
        Ok(())
    }
}
