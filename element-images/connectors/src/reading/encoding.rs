//! Tells from a file's first bytes how its text is encoded.

use anyhow::{Result, bail};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// How many bytes [`detect`] looks at.
pub const SIGNATURE_BYTES: usize = 4;
pub const GZIP: [u8; 2] = [0x1F, 0x8B];

/// The encoding that these bytes give away, and the length of its byte-order mark. Fails on what is not text.
pub fn detect(start: &[u8]) -> Result<Option<(&'static Encoding, usize)>> {
    Ok(match start {
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            bail!("it is a workbook or an archive, not text; save the sheet as CSV, or unpack it")
        }
        _ if start.starts_with(&GZIP) => bail!("it is compressed with gzip; unpack it first"),
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => bail!("it is encoded as UTF-32; save it as UTF-8"),
        [1..=0x7F, 0, 1..=0x7F, 0, ..] => Some((UTF_16LE, 0)),
        [0, 1..=0x7F, 0, 1..=0x7F, ..] => Some((UTF_16BE, 0)),
        _ => Encoding::for_bom(start),
    })
}

/// The text of a whole file in UTF-8 or UTF-16, which are the encodings that kubectl reads.
pub fn decode_unicode(bytes: &[u8]) -> Result<String> {
    let (encoding, mark) = detect(bytes)?.unwrap_or((UTF_8, 0));
    let (text, is_damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    if is_damaged {
        let line = text.chars().take_while(|&c| c != char::REPLACEMENT_CHARACTER).filter(|&c| c == '\n').count() + 1;
        bail!("line {line} is not valid {}; save the file with the encoding UTF-8", encoding.name());
    }
    Ok(text.into_owned())
}
