//! A window that moves over a file, so that memory does not grow with the file.

use std::{
    fs::File,
    io::{self, Cursor, Read},
    path::Path,
};

use anyhow::Result;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::{encoding, is_stdin};

/// The most that one event may take in a file.
pub const MAX_RECORD_BYTES: usize = 16 << 20;
/// How much of a longer one its dead letter quotes.
const QUOTED_BYTES: usize = 1024;
const CHUNK_BYTES: usize = 64 << 10;

/// A file's bytes. They are UTF-8 if the file or the user names any Unicode or other encoding, else as they are.
pub struct Buffer {
    reader: Box<dyn Read>,
    bytes: Vec<u8>,
    start: usize,
    end: usize,
    /// The encoding is known, so bytes that are not UTF-8 are damage.
    pub is_unicode: bool,
    /// The line on which the unread bytes start, from 1.
    line: u64,
    after_return: bool,
}

/// A piece of a file, with the line on which it starts.
#[derive(Clone, Debug, Default)]
pub struct Piece {
    pub bytes: Vec<u8>,
    pub line: u64,
    /// It is longer than [`MAX_RECORD_BYTES`], and `bytes` holds only its start.
    pub is_cut: bool,
}

impl Buffer {
    pub fn open(path: &Path, named: Option<&'static Encoding>) -> Result<Self> {
        Self::new(bytes_of(path)?, named)
    }

    pub fn new(reader: impl Read + 'static, named: Option<&'static Encoding>) -> Result<Self> {
        let mut reader: Box<dyn Read> = Box::new(reader);
        let mut signature = signature_of(&mut reader)?;
        if signature.starts_with(&encoding::GZIP) {
            reader = Box::new(MultiGzDecoder::new(Cursor::new(signature).chain(reader)));
            signature = signature_of(&mut reader)?;
        }
        let (encoding, mark) = encoding::detect(&signature)?.map_or((named, 0), |(found, mark)| (Some(found), mark));
        let rest = Cursor::new(signature.split_off(mark)).chain(reader);
        let reader: Box<dyn Read> = match encoding {
            Some(other) if other != UTF_8 => Box::new(DecodeReaderBytesBuilder::new().encoding(encoding).build(rest)),
            _ => Box::new(rest),
        };
        let is_unicode = encoding.is_some();
        Ok(Self { reader, bytes: Vec::new(), start: 0, end: 0, is_unicode, line: 1, after_return: false })
    }

    /// What has been read from the file and not yet taken.
    pub fn unread(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    /// Reads more of the file; false at its end.
    pub fn fill(&mut self) -> io::Result<bool> {
        if self.start > 0 {
            self.bytes.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        self.bytes.resize(self.bytes.len().max(self.end + CHUNK_BYTES), 0);
        loop {
            match self.reader.read(&mut self.bytes[self.end..]) {
                Ok(count) => {
                    self.end += count;
                    return Ok(count > 0);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// Passes over bytes while they are `unwanted`, and gives the next one without taking it.
    pub fn skip(&mut self, unwanted: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        loop {
            match self.unread().first().copied() {
                Some(byte) if unwanted(byte) => self.advance(1),
                Some(byte) => return Ok(Some(byte)),
                None if self.fill()? => {}
                None => return Ok(None),
            }
        }
    }

    /// Takes bytes up to the place that `find_end` names in one of the successive parts that it is shown.
    /// False if the file ended first.
    pub fn take(&mut self, piece: &mut Piece, mut find_end: impl FnMut(&[u8]) -> Option<usize>) -> io::Result<bool> {
        piece.bytes.clear();
        (piece.line, piece.is_cut) = (self.line, false);
        loop {
            let end = find_end(self.unread());
            let length = end.unwrap_or(self.unread().len());
            if !piece.is_cut {
                piece.bytes.extend_from_slice(&self.unread()[..length]);
                if piece.bytes.len() > MAX_RECORD_BYTES {
                    piece.bytes.truncate(QUOTED_BYTES);
                    piece.is_cut = true;
                }
            }
            self.advance(length);
            if end.is_some() || !self.fill()? {
                return Ok(end.is_some());
            }
        }
    }

    /// Takes a line, whichever way it ends; false at the end of the file. Never waits for a byte of the next line.
    pub fn take_line(&mut self, piece: &mut Piece) -> io::Result<bool> {
        let Some(first) = self.skip(|_| false)? else { return Ok(false) };
        if first == b'\n' && self.after_return {
            self.advance(1);
            return self.take_line(piece);
        }
        if self.take(piece, line_end)? {
            self.advance(1);
        }
        Ok(true)
    }

    /// Takes `count` of the unread bytes.
    pub fn advance(&mut self, count: usize) {
        let taken = &self.bytes[self.start..self.start + count];
        for at in memchr::memchr2_iter(b'\r', b'\n', taken) {
            let after_return = at.checked_sub(1).map_or(self.after_return, |before| taken[before] == b'\r');
            self.line += u64::from(taken[at] == b'\r' || !after_return);
        }
        self.after_return = taken.last().map_or(self.after_return, |&last| last == b'\r');
        self.start += count;
    }

    pub fn line(&self) -> u64 {
        self.line
    }
}

/// A file or standard input, as it is.
pub fn bytes_of(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

fn signature_of(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut signature = Vec::new();
    reader.take(encoding::SIGNATURE_BYTES as u64).read_to_end(&mut signature)?;
    Ok(signature)
}

pub fn line_end(bytes: &[u8]) -> Option<usize> {
    memchr::memchr2(b'\r', b'\n', bytes)
}

pub fn too_long() -> String {
    format!("it is longer than the limit of {} MiB for one event", MAX_RECORD_BYTES >> 20)
}
