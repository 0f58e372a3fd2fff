//! The JSON that a message is turned into. It holds the limits that all formats share.

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use penstock_model::schema::{FieldType, TimeEncoding};

use super::{json, shape::Shape, timestamp};

pub const LARGEST_MESSAGE: usize = 4 << 20;
/// Levels of objects and lists.
pub const DEEPEST: usize = 64;
pub const TOO_DEEP: &str = "it is nested more than 64 levels deep";
pub const TOO_LARGE: &str = "it expands to far more than its own size";
pub const CUT_SHORT: &str = "it ends too early";

/// How many bytes a message may be expanded to. A format without names can honestly grow a hundredfold.
pub fn allowance(message: usize) -> usize {
    const ANY_MESSAGE: usize = 1 << 20;
    (ANY_MESSAGE + 256 * message).min(32 * ANY_MESSAGE + 8 * message)
}

/// Each value is followed by a comma, which the end of its object or list takes back.
pub struct Transcript<'a> {
    out: &'a mut Vec<u8>,
    end: usize,
    depth: usize,
}

pub type Done = Result<(), String>;

impl<'a> Transcript<'a> {
    /// Appends the one value that `read` makes of a message of this size, or nothing.
    pub fn of(size: usize, out: &'a mut Vec<u8>, read: impl FnOnce(&mut Self) -> Done) -> Done {
        let start = out.len();
        let mut transcript = Self { end: start + allowance(size), out, depth: 0 };
        let done = read(&mut transcript);
        transcript.out.truncate(if done.is_ok() { start.max(transcript.out.len().saturating_sub(1)) } else { start });
        done
    }

    /// Counts work as if it were so many bytes, and fails once the allowance is used up.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Done {
        self.end = self.end.saturating_sub(work);
        if self.out.len() > self.end { Err(TOO_LARGE.to_owned()) } else { Ok(()) }
    }

    #[inline]
    pub fn object(&mut self, members: impl FnOnce(&mut Self) -> Done) -> Done {
        self.between(*b"{}", members)
    }

    #[inline]
    pub fn list(&mut self, items: impl FnOnce(&mut Self) -> Done) -> Done {
        self.between(*b"[]", items)
    }

    #[inline]
    fn between(&mut self, [open, close]: [u8; 2], parts: impl FnOnce(&mut Self) -> Done) -> Done {
        if self.depth == DEEPEST {
            return Err(TOO_DEEP.to_owned());
        }
        self.depth += 1;
        self.out.push(open);
        parts(self)?;
        self.out.pop_if(|last| *last == b',');
        self.out.push(close);
        self.depth -= 1;
        self.finish()
    }

    /// A declared member. It is also given under its former name, by which the decoder reads older events.
    #[inline]
    pub fn member(&mut self, shape: &Shape, value: impl FnOnce(&mut Self) -> Done) -> Done {
        self.out.extend_from_slice(&shape.label);
        let start = self.out.len();
        value(self)?;
        if let Some(former) = &shape.former_label {
            let value = start..self.out.len();
            self.out.extend_from_slice(former);
            self.out.extend_from_within(value);
        }
        Ok(())
    }

    /// A member by the name that the message gives it, declared in `of` or not.
    #[inline]
    pub fn named<'s>(
        &mut self,
        name: &str,
        of: Option<&'s Shape>,
        value: impl FnOnce(&mut Self, Option<&'s Shape>) -> Done,
    ) -> Done {
        match of.and_then(|object| object.named(name)) {
            Some(member) => self.member(member, |json| value(json, Some(member))),
            None => value(self.key(name), None),
        }
    }

    #[inline]
    pub fn key(&mut self, name: &str) -> &mut Self {
        json::write_text(name, self.out);
        self.out.push(b':');
        self
    }

    /// A field of which only the number is known, for the decoder to report as drift.
    pub fn unknown(&mut self, number: i64) -> Done {
        self.key(&format!("#{number}")).null()
    }

    #[inline]
    fn finish(&mut self) -> Done {
        self.out.push(b',');
        self.spend(0)
    }

    #[inline]
    fn bare(&mut self, text: &str) -> Done {
        self.out.extend_from_slice(text.as_bytes());
        self.finish()
    }

    pub fn null(&mut self) -> Done {
        self.bare("null")
    }

    pub fn boolean(&mut self, truth: bool) -> Done {
        self.bare(if truth { "true" } else { "false" })
    }

    #[inline]
    pub fn integer(&mut self, number: impl itoa::Integer) -> Done {
        self.bare(itoa::Buffer::new().format(number))
    }

    /// JSON has no NaN. As a text it is refused only by a pipeline that uses the field.
    #[inline]
    pub fn float(&mut self, number: f64) -> Done {
        if number.is_finite() { self.bare(zmij::Buffer::new().format(number)) } else { self.text(&number.to_string()) }
    }

    /// `digits` times ten to the `power`, exactly.
    pub fn decimal(&mut self, digits: i128, power: i128) -> Done {
        let (sign, magnitude) = (if digits < 0 { "-" } else { "" }, digits.unsigned_abs());
        match power {
            0 => self.integer(digits),
            -38..0 => {
                let places = power.unsigned_abs() as usize;
                let unit = 10_u128.pow(places as u32);
                self.bare(&format!("{sign}{}.{:0places$}", magnitude / unit, magnitude % unit))
            }
            _ => self.bare(&format!("{digits}e{power}")),
        }
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> Done {
        json::write_text(text, self.out);
        self.finish()
    }

    #[inline]
    pub fn utf8(&mut self, bytes: &[u8], shape: Option<&Shape>) -> Done {
        match str::from_utf8(bytes) {
            Ok(text) => self.text(text),
            Err(_) => self.unreadable("bytes that are not UTF-8", shape),
        }
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Done {
        self.text(&BASE64_STANDARD.encode(bytes))
    }

    /// The value of an enum by its number, or that number if it is not listed.
    pub fn symbol(&mut self, number: i64, shape: &Shape) -> Done {
        match usize::try_from(number).ok().and_then(|at| shape.field.one_of.get(at)?.as_str()) {
            Some(symbol) => self.text(symbol),
            None => self.integer(number),
        }
    }

    /// An instant, in the encoding that its field declares.
    pub fn time(&mut self, nanos: i128, shape: Option<&Shape>) -> Done {
        let Ok(time) = Timestamp::from_nanosecond(nanos) else {
            return self.unreadable("a time past the year 9999", shape);
        };
        let encoding = shape.map_or(TimeEncoding::Text, |shape| shape.field.encoding);
        let quote: &[u8] = if encoding == TimeEncoding::Text { b"\"" } else { b"" };
        self.out.extend_from_slice(quote);
        timestamp::write(time, encoding, self.out);
        self.out.extend_from_slice(quote);
        self.finish()
    }

    /// Stands for a value, and fits no field. So only a pipeline that uses it makes a dead letter, which quotes this.
    #[cold]
    pub fn unreadable(&mut self, what: &str, shape: Option<&Shape>) -> Done {
        match shape.is_some_and(|shape| shape.is(FieldType::Object)) {
            true => self.list(|json| json.text(what)),
            false => self.object(|json| json.key("sent as").text(what)),
        }
    }
}

/// The next `count` bytes.
#[inline]
pub fn take<'a>(rest: &mut &'a [u8], count: impl TryInto<usize>) -> Result<&'a [u8], String> {
    count.try_into().ok().and_then(|count| rest.split_off(..count)).ok_or_else(|| CUT_SHORT.to_owned())
}

#[inline]
pub fn take_array<const N: usize>(rest: &mut &[u8]) -> Result<[u8; N], String> {
    let (first, after) = rest.split_first_chunk().ok_or(CUT_SHORT)?;
    *rest = after;
    Ok(*first)
}

/// Bytes after the end are a sign that the message was misread.
pub fn at_end(rest: &[u8]) -> Done {
    if rest.is_empty() { Ok(()) } else { Err(format!("{} bytes follow its end", rest.len())) }
}

pub fn nanos(seconds: i64, nanos: i64) -> i128 {
    i128::from(seconds) * 1_000_000_000 + i128::from(nanos)
}
