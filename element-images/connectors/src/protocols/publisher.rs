//! What the sinks of all protocols share: they differ only in how they send an [`Outgoing`].

use penstock_runtime::{
    connect::{Numbered, Receipt, Setback, Sink, Unavailable, Writing},
    formats::{Writer, json::ValueEncoder},
};
use penstock_sdk::{Setup, SetupError, Slot, Value};
use percent_encoding::percent_encode_byte;
use serde::Deserialize;

use super::{
    line::{Connection, Line},
    peer::Peer,
};

/// The header, or property, that holds an event's id.
pub const ID_HEADER: &str = "penstock-id";
/// A batch ends at either. The client of NATS reports no more than 128 refusals at once.
const MOST_MESSAGES: usize = 100;
const MOST_BYTES: usize = 1024 * 1024;
/// NATS hangs up on a much longer one.
const LONGEST_TOPIC: usize = 2048;

/// A connection that sends.
pub trait Outlet: Connection {
    /// What outlasts a connection, but not the process.
    type Lasting: Default;
    /// What separates the levels of a topic, and what else has a meaning in one.
    const LEVELS: (char, &'static str) = ('/', "");

    async fn open(peer: &Peer, manner: &Manner, lasting: &mut Self::Lasting) -> Result<Self, Unavailable>;

    /// Settles those for which the broker answers.
    async fn send(&mut self, peer: &Peer, messages: &[Outgoing], receipt: &mut Receipt) -> Result<(), Unavailable>;

    async fn check(&mut self, peer: &Peer) -> Result<(), Unavailable>;
}

pub struct Outgoing {
    /// Its event's, in the receipt.
    pub place: usize,
    pub id: String,
    pub topic: String,
    pub key: Option<Vec<u8>>,
    pub payload: Vec<u8>,
}

/// How a step publishes.
pub struct Manner {
    pub task: u32,
    pub is_text: bool,
    pub media_type: &'static str,
    /// How many are added to the topic.
    pub levels: usize,
    pub qos: u8,
    pub retain: bool,
}

/// Each publisher has some of these, and a bridge has none.
#[derive(Deserialize)]
struct Parameters {
    key: Option<Vec<String>>,
    levels: Option<Vec<String>>,
    qos: Option<u8>,
    retain: Option<bool>,
}

pub struct Publisher<O: Outlet> {
    line: Line<O>,
    lasting: O::Lasting,
    manner: Manner,
    writer: Writer,
    key: Vec<Part>,
    levels: Vec<Part>,
}

/// A field that goes into a key or a topic.
struct Part {
    name: String,
    slot: Slot,
    encoder: ValueEncoder,
}

impl<O: Outlet> Sink for Publisher<O> {
    fn new(setup: &Setup<'_>, writing: &Writing) -> Result<Self, SetupError> {
        let Parameters { key, levels, qos, retain } = setup.parameters()?;
        let part = |name: String| -> Result<Part, SetupError> {
            Ok(Part { slot: setup.slot(0, &name)?, encoder: ValueEncoder::new(setup.field(0, &name)?), name })
        };
        let parts = |names: Option<Vec<String>>| names.into_iter().flatten().map(part).collect::<Result<Vec<_>, _>>();
        let (key, levels) = (parts(key)?, parts(levels)?);
        let mut peer = Peer::new(setup, writing)?;
        peer.client = format!("{}_{}", peer.client, writing.task);
        let writer = Writer::new(&peer.grounding, setup.fields(0))?;
        let manner = Manner {
            task: writing.task,
            is_text: writer.is_text(),
            media_type: writer.media_type(),
            levels: levels.len(),
            qos: qos.unwrap_or(1),
            retain: retain.unwrap_or(false),
        };
        Ok(Self { line: Line::new(peer), lasting: O::Lasting::default(), manner, writer, key, levels })
    }

    fn send(&mut self, events: &[Numbered<'_>], receipt: &mut Receipt) -> Result<(), Unavailable> {
        self.open()?;
        let (mut messages, mut bytes) = (Vec::new(), 0);
        for (place, event) in events.iter().enumerate().take(MOST_MESSAGES) {
            match self.message(place, event) {
                Ok(message) => {
                    bytes += message.payload.len();
                    messages.push(message);
                }
                Err(setback) => receipt.settle(place, Err(setback))?,
            }
            if bytes >= MOST_BYTES {
                break;
            }
        }
        self.line.call(async |outlet, peer| outlet.send(peer, &messages, receipt).await)
    }

    fn check(&mut self) -> Result<(), Unavailable> {
        self.writer.prepare()?;
        self.open()?;
        self.line.call(async |outlet, peer| outlet.check(peer).await)
    }
}

impl<O: Outlet> Publisher<O> {
    fn open(&mut self) -> Result<(), Unavailable> {
        let (manner, lasting) = (&self.manner, &mut self.lasting);
        self.line.open(async |peer| O::open(peer, manner, lasting).await)
    }

    fn message(&mut self, place: usize, numbered: &Numbered<'_>) -> Result<Outgoing, Setback> {
        let (values, mut payload) = (numbered.event.values, Vec::new());
        self.writer.write(values, &mut payload)?;
        Ok(Outgoing { place, id: numbered.id(), topic: self.topic(values)?, key: self.key(values), payload })
    }

    fn topic(&self, values: &[Value]) -> Result<String, Setback> {
        let mut topic = self.line.peer.topic().to_owned();
        for Part { name, slot, encoder } in &self.levels {
            let (value, mut text) = (slot.of(values), Vec::new());
            encoder.encode_bare(value, &mut text);
            if value.is_null() || text.is_empty() {
                return Err(Setback::refused(format!("its field `{name}` is empty, so it makes no level of a topic")));
            }
            add_level(&mut topic, &String::from_utf8_lossy(&text), O::LEVELS);
        }
        if topic.len() > LONGEST_TOPIC {
            return Err(Setback::refused(format!("its topic would have more than {LONGEST_TOPIC} bytes")));
        }
        Ok(topic)
    }

    /// As on the installation's Kafka: one field bare, and several as a JSON list.
    fn key(&self, values: &[Value]) -> Option<Vec<u8>> {
        let mut key = Vec::new();
        match self.key.as_slice() {
            [] => return None,
            [only] => only.encoder.encode_bare(only.slot.of(values), &mut key),
            parts => {
                for part in parts {
                    key.push(if key.is_empty() { b'[' } else { b',' });
                    part.encoder.encode(part.slot.of(values), &mut key);
                }
                key.push(b']');
            }
        }
        Some(key)
    }
}

/// Percent-encodes what would split the level, be a wildcard, or make a broker hang up.
fn add_level(topic: &mut String, value: &str, (separator, special): (char, &str)) {
    topic.push(separator);
    for letter in value.chars() {
        let is_noncharacter = ('\u{fdd0}'..='\u{fdef}').contains(&letter) || u32::from(letter) & 0xfffe == 0xfffe;
        if letter == separator || letter == '%' || special.contains(letter) || letter.is_control() || is_noncharacter {
            topic.extend(letter.encode_utf8(&mut [0; 4]).bytes().map(percent_encode_byte));
        } else {
            topic.push(letter);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_one_level() {
        let mut topic = "plant".to_owned();
        add_level(&mut topic, "Öl a/+/#\0\r\n%2F\u{ffff}.", ('/', "+#"));
        assert_eq!(topic, "plant/Öl a%2F%2B%2F%23%00%0D%0A%252F%EF%BF%BF.");
    }
}
