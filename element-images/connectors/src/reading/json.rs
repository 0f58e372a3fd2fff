//! Cuts JSON files into events. Whether an event is valid JSON is for the runtime to say.

use anyhow::{Result, bail};
use serde::de::IgnoredAny;

use super::{
    Record,
    buffer::{Buffer, MAX_RECORD_BYTES, Piece, line_end, too_long},
};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Json {
    buffer: Buffer,
    piece: Piece,
    shape: Shape,
}

#[derive(PartialEq)]
enum Shape {
    /// One event a line, so a broken one does not harm the next.
    Lines,
    /// Events one after the other, or in arrays, laid out in any way.
    Values { in_array: bool },
}

impl Json {
    pub fn lines(buffer: Buffer) -> Self {
        Self { buffer, piece: Piece::default(), shape: Shape::Lines }
    }

    /// A `.json` file holds an array, objects that span lines, or JSON lines.
    pub fn any_shape(mut buffer: Buffer) -> Result<Self> {
        let mut shape = Shape::Values { in_array: false };
        if buffer.skip(|byte| byte.is_ascii_whitespace())? == Some(b'{') {
            let mut searched = 0;
            while line_end(&buffer.unread()[searched..]).is_none() && searched <= MAX_RECORD_BYTES {
                searched = buffer.unread().len();
                if !buffer.fill()? {
                    break;
                }
            }
            let first_line = line_end(buffer.unread()).map(|end| &buffer.unread()[..end]);
            if first_line.is_some_and(|line| serde_json::from_slice::<IgnoredAny>(line).is_ok()) {
                shape = Shape::Lines;
            }
        }
        Ok(Self { buffer, piece: Piece::default(), shape })
    }

    /// Whether the next event has been read from the file already.
    pub fn has_next(&self) -> bool {
        self.shape == Shape::Lines && line_end(self.buffer.unread().trim_ascii_start()).is_some()
    }

    pub fn next(&mut self) -> Result<Option<Record<'_>>> {
        let is_there = if self.shape == Shape::Lines { self.take_line()? } else { self.take_value()? };
        let Piece { bytes, line, is_cut } = &self.piece;
        Ok(is_there.then(|| match is_cut {
            true => Record::Undecodable { message: too_long(), original: bytes, line: *line },
            false => Record::Json { bytes: bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes), line: *line },
        }))
    }

    fn take_line(&mut self) -> Result<bool> {
        while self.buffer.take_line(&mut self.piece)? {
            match self.piece.bytes.trim_ascii() {
                b"" => {}
                // An array that was saved under the wrong name.
                b"[" if self.piece.line == 1 => {
                    self.shape = Shape::Values { in_array: true };
                    return self.take_value();
                }
                _ => return Ok(true),
            }
        }
        Ok(false)
    }

    fn take_value(&mut self) -> Result<bool> {
        loop {
            let in_array = self.shape == Shape::Values { in_array: true };
            match (self.buffer.skip(|byte| byte.is_ascii_whitespace() || byte == b',')?, in_array) {
                (None, false) => return Ok(false),
                (None, true) => bail!("it ends on line {} inside its array; is it cut short?", self.buffer.line()),
                (Some(b'['), false) | (Some(b']'), true) => {
                    self.shape = Shape::Values { in_array: !in_array };
                    self.buffer.advance(1);
                }
                (Some(_), _) => {
                    let mut scanner = Scanner::default();
                    let is_ended = self.buffer.take(&mut self.piece, |bytes| scanner.find_end(bytes))?;
                    if !is_ended && (scanner.depth > 0 || scanner.in_string) {
                        bail!("the value that starts on line {} never ends; is a bracket missing?", self.piece.line);
                    }
                    return Ok(true);
                }
            }
        }
    }
}

/// Finds the end of one value by its brackets and quotes.
#[derive(Default)]
struct Scanner {
    depth: u64,
    in_string: bool,
    escaped: bool,
    has_begun: bool,
}

impl Scanner {
    fn find_end(&mut self, bytes: &[u8]) -> Option<usize> {
        for (at, &byte) in bytes.iter().enumerate() {
            match byte {
                // No string spans lines, so a missing quote costs only its own event.
                b'\n' | b'\r' if self.in_string => (self.in_string, self.escaped) = (false, false),
                _ if self.escaped => self.escaped = false,
                b'\\' if self.in_string => self.escaped = true,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => {}
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' if self.depth == 1 => return Some(at + 1),
                b'}' | b']' if self.depth > 1 => self.depth -= 1,
                b',' | b']' | b'\n' | b'\r' if self.depth == 0 && self.has_begun => return Some(at),
                _ => {}
            }
            self.has_begun = true;
        }
        None
    }
}
