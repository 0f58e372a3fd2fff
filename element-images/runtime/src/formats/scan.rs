//! The quick way through a JSON object. It takes what producers mostly write, eight bytes at a time, and gives up on
//! all else, so serde_json remains the judge of what is valid and the author of every error.

use serde_json::value::RawValue;

const ONES: u64 = u64::from_ne_bytes([1; 8]);
const HIGH_BITS: u64 = ONES * 0x80;

pub struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    #[inline]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// The next byte that is not white space.
    #[inline]
    fn token(&mut self) -> Option<u8> {
        while let b' ' | b'\n' | b'\r' | b'\t' = self.peek()? {
            self.at += 1;
        }
        self.peek()
    }

    /// Passes this byte, if it comes next.
    #[inline]
    pub fn takes(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte) || self.token() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Passes these very bytes, if they come next.
    #[inline]
    pub fn takes_all(&mut self, bytes: &[u8]) -> bool {
        self.token();
        let found = self.text.as_bytes().get(self.at..).is_some_and(|rest| rest.starts_with(bytes));
        self.at += if found { bytes.len() } else { 0 };
        found
    }

    pub fn is_at_end(&mut self) -> bool {
        self.token().is_none()
    }

    /// A member's name that has no escapes, and the colon behind it.
    pub fn name(&mut self) -> Option<&'a str> {
        let start = self.takes(b'"').then_some(self.at)?;
        self.pass_text()?;
        self.text.get(start..self.at - 1).filter(|_| self.takes(b':'))
    }

    /// The text of the next value.
    #[inline]
    pub fn value(&mut self) -> Option<&'a str> {
        let (first, start) = (self.token()?, self.at);
        let passed = match first {
            b'-' | b'0'..=b'9' => self.pass_number(),
            b'"' => {
                self.at += 1;
                self.pass_text()
            }
            b't' => self.takes_all(b"true").then_some(()),
            b'f' => self.takes_all(b"false").then_some(()),
            b'n' => self.takes_all(b"null").then_some(()),
            _ => None,
        };
        passed.or_else(|| self.pass_any(start))?;
        self.text.get(start..self.at)
    }

    #[cold]
    fn pass_any(&mut self, start: usize) -> Option<()> {
        let mut values = serde_json::Deserializer::from_str(self.text.get(start..)?).into_iter::<&RawValue>();
        self.at = start + values.next()?.ok()?.get().len();
        Some(())
    }

    /// Passes the rest of a string, unless it has an escape.
    #[inline]
    fn pass_text(&mut self) -> Option<()> {
        self.at += plain_text(self.text.as_bytes().get(self.at..)?);
        (self.peek()? == b'"').then(|| self.at += 1)
    }

    /// Passes a number, unless it has an exponent.
    #[inline]
    fn pass_number(&mut self) -> Option<()> {
        self.at += usize::from(self.peek()? == b'-');
        let leading_zero = self.peek()? == b'0';
        self.pass_digits().filter(|count| !leading_zero || *count == 1)?;
        if self.peek()? == b'.' {
            self.at += 1;
            self.pass_digits()?;
        }
        (self.peek()? | 0x20 != b'e').then_some(())
    }

    #[inline]
    fn pass_digits(&mut self) -> Option<usize> {
        let is_other = |word: u64| (word.wrapping_sub(ONES * b'0' as u64) | word.wrapping_add(ONES * 0x46)) & HIGH_BITS;
        let count = length_before(self.text.as_bytes().get(self.at..)?, is_other);
        self.at += count;
        (count > 0).then_some(count)
    }
}

/// How many bytes come before the first that a JSON string must escape.
#[inline]
pub fn plain_text(bytes: &[u8]) -> usize {
    length_before(bytes, |word| below(word, b' ') | equal(word, b'"') | equal(word, b'\\'))
}

/// How many bytes come before the first that is `byte`.
#[inline]
pub fn before(byte: u8, bytes: &[u8]) -> usize {
    length_before(bytes, |word| equal(word, byte))
}

#[inline]
fn below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(ONES * u64::from(limit)) & !word & HIGH_BITS
}

#[inline]
fn equal(word: u64, byte: u8) -> u64 {
    below(word ^ (ONES * u64::from(byte)), 1)
}

/// How many bytes come before the first that `flags` marks in its word. Flags behind the first may be wrong.
#[inline]
fn length_before(bytes: &[u8], flags: impl Fn(u64) -> u64) -> usize {
    let (words, rest) = bytes.as_chunks();
    for (index, word) in words.iter().enumerate() {
        let found = flags(u64::from_le_bytes(*word));
        if found != 0 {
            return 8 * index + found.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + rest.iter().take_while(|byte| flags(u64::from(**byte)) & 0x80 == 0).count()
}
