//! Parses XML into elements, without namespaces and without a DTD.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use xml::{
    Reader, XmlVersion,
    escape::resolve_xml_entity,
    events::{BytesStart, Event},
};

use crate::formats::transcript::{DEEPEST, TOO_DEEP};

/// An element, or an attribute as an element that has only text.
#[derive(Default)]
pub struct Element {
    pub name: smol_str::SmolStr,
    pub text: String,
    /// Its attributes come first.
    pub children: Vec<Element>,
    pub is_attribute: bool,
    pub is_nil: bool,
}

impl Element {
    pub fn elements(&self) -> &[Self] {
        &self.children[self.children.partition_point(|child| child.is_attribute)..]
    }
}

/// By its byte-order mark, else as its declaration says, else as UTF-8.
fn decoded(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    let (encoding, mark) = match (Encoding::for_bom(bytes), bytes) {
        (Some(marked), _) => marked,
        (None, [b'<', 0, ..]) => (UTF_16LE, 0),
        (None, [0, b'<', ..]) => (UTF_16BE, 0),
        (None, _) => (declared(bytes.trim_ascii_start())?, 0),
    };
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
    text.ok_or_else(|| format!("it is not text in {}; name its encoding in its declaration", encoding.name()))
}

fn declared(bytes: &[u8]) -> Result<&'static Encoding, String> {
    let declaration = bytes.starts_with(b"<?xml").then(|| bytes.split_inclusive(|byte| *byte == b'>').next());
    let declaration = String::from_utf8_lossy(declaration.flatten().unwrap_or_default());
    let Ok(Event::Decl(declaration)) = Reader::from_str(&declaration).read_event() else { return Ok(UTF_8) };
    let Some(Ok(label)) = declaration.encoding() else { return Ok(UTF_8) };
    // .NET declares UTF-16 in any text that it writes to a string, however that is sent. This makes it UTF-8.
    let encoding = Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding);
    encoding.ok_or_else(|| format!("its encoding `{label:.40}` is not known"))
}

/// The elements at the top, of which a document has one.
pub fn parse(bytes: &[u8]) -> Result<Vec<Element>, String> {
    let text = decoded(bytes)?;
    let mut reader = Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    build(&mut reader).map_err(|why| {
        let read = &text.as_bytes()[..text.len().min(reader.buffer_position() as usize)];
        format!("line {}: {why:.200}", 1 + memchr::memchr_iter(b'\n', read).count())
    })
}

fn build(reader: &mut Reader<&[u8]>) -> Result<Vec<Element>, String> {
    let (mut current, mut around) = (Element::default(), Vec::new());
    loop {
        match reader.read_event().map_err(|why| why.to_string())? {
            Event::Start(_) if around.len() == DEEPEST => return Err(TOO_DEEP.to_owned()),
            Event::Start(start) => around.push(std::mem::replace(&mut current, opened(&start)?)),
            Event::End(_) => {
                let closed = std::mem::replace(&mut current, around.pop().ok_or("an element ends that has not begun")?);
                current.children.push(closed);
            }
            Event::Text(text) => current.text.push_str(&text.xml10_content()),
            Event::CData(text) => current.text.push_str(&text.xml10_content()),
            Event::GeneralRef(name) => match name.resolve_char_ref().map_err(|why| why.to_string())? {
                Some(character) => current.text.push(character),
                None => current.text.push_str(resolve_xml_entity(&name).ok_or("it uses an entity; none is expanded")?),
            },
            Event::DocType(_) => return Err("it has a DOCTYPE, which is not read; leave it out".to_owned()),
            Event::Eof if !around.is_empty() => return Err(format!("<{}> is not closed", current.name)),
            // Programs in C often send the zero that ends their text.
            Event::Eof if current.text.trim_matches([' ', '\t', '\n', '\0']).is_empty() => return Ok(current.children),
            Event::Eof => return Err("it has text outside of any element".to_owned()),
            Event::Empty(_) | Event::Comment(_) | Event::Decl(_) | Event::PI(_) => {}
        }
    }
}

fn opened(start: &BytesStart<'_>) -> Result<Element, String> {
    let mut element = Element { name: start.local_name().into_inner().into(), ..Element::default() };
    // The library's search for an attribute that is there twice need not be linear.
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute.map_err(|why| why.to_string())?;
        let text = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|why| why.to_string())?;
        let (name, prefix) = attribute.key.decompose();
        match (prefix.map(|prefix| prefix.into_inner()), name.into_inner()) {
            (Some(_), "nil") => element.is_nil = matches!(text.trim(), "true" | "1"),
            (Some("xmlns" | "xml" | "xsi"), _) | (None, "xmlns") => {}
            (_, name) => {
                let (name, text) = (name.into(), text.into_owned());
                element.children.push(Element { name, text, is_attribute: true, ..Element::default() });
            }
        }
    }
    Ok(element)
}
