//! The lines of a table as text, with a way to look ahead.

use std::collections::VecDeque;

use anyhow::{Result, bail};
use encoding_rs::WINDOWS_1252;

use crate::reading::buffer::{Buffer, Piece, too_long};

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub text: String,
    pub number: u64,
    /// Why it cannot be used.
    pub damage: Option<String>,
}

#[derive(Default)]
pub struct Lines {
    buffer: Option<Buffer>,
    piece: Piece,
    ahead: VecDeque<Line>,
    /// The first line that was not UTF-8.
    pub first_windows_line: Option<u64>,
}

impl Lines {
    pub fn new(buffer: Buffer) -> Self {
        Self { buffer: Some(buffer), ..Self::default() }
    }

    pub fn next(&mut self) -> Result<Option<Line>> {
        self.ahead.pop_front().map_or_else(|| self.read(), |line| Ok(Some(line)))
    }

    /// A line to come; 0 is the next.
    pub fn peek(&mut self, index: usize) -> Result<Option<&Line>> {
        while self.ahead.len() <= index {
            let Some(line) = self.read()? else { break };
            self.ahead.push_back(line);
        }
        Ok(self.ahead.get(index))
    }

    /// A copy of the next lines, enough to judge the layout by.
    pub fn sample(&mut self) -> Result<Self> {
        const LINES: usize = 1_000;
        const BYTES: usize = 1 << 20;
        let (mut count, mut bytes) = (0, 0);
        while count < LINES && (bytes < BYTES || count < 2) {
            let Some(line) = self.peek(count)? else { break };
            (count, bytes) = (count + 1, bytes + line.text.len());
        }
        Ok(Self { ahead: self.ahead.clone(), ..Self::default() })
    }

    /// The encoding is judged line by line, since the first byte that tells may come anywhere in the file.
    fn read(&mut self) -> Result<Option<Line>> {
        let Some(buffer) = &mut self.buffer else { return Ok(None) };
        if !buffer.take_line(&mut self.piece)? {
            return Ok(None);
        }
        let Piece { bytes, line: number, is_cut } = &self.piece;
        let damaged = |why: String| (String::from_utf8_lossy(bytes).into_owned(), Some(why));
        let (text, damage) = match str::from_utf8(bytes) {
            _ if *is_cut => damaged(too_long()),
            Ok(text) => {
                buffer.is_unicode |= self.first_windows_line.is_none() && !text.is_ascii();
                // Files that were joined end to end repeat the byte-order mark. DOS ends a file with Control-Z.
                (text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').to_owned(), None)
            }
            Err(_) if buffer.is_unicode => damaged("it is not valid UTF-8, as the lines before it were".into()),
            Err(_) if bytes.split(u8::is_ascii).any(is_other_script) => bail!(
                "line {number} is neither UTF-8 nor Western European text; save the file as UTF-8, \
                 or name its encoding, as in --encoding windows-1251"
            ),
            Err(_) => {
                self.first_windows_line.get_or_insert(*number);
                (WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned(), None)
            }
        };
        Ok(Some(Line { text, number: *number, damage }))
    }
}

/// Western text has accents here and there. A string of rare ones is another script in another encoding.
fn is_other_script(run: &[u8]) -> bool {
    const COMMON: &str = "äöüÄÖÜßéèêÉàçñåæøÅÆØ€£°µ²³«»„“”‘’–—…\u{a0}";
    let rare = || WINDOWS_1252.decode_without_bom_handling(run).0.chars().filter(|&c| !COMMON.contains(c)).count();
    run.len() >= 4 && rare() >= 2
}
