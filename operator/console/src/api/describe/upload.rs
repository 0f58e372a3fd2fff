//! A sample as the page sends it. The server keeps none, so it comes with every request.

use std::{
    io::{Cursor, Read},
    path::PathBuf,
};

use anyhow::{Context, Result, anyhow, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use clap::Parser;
use flate2::read::MultiGzDecoder;
use penstock_connectors::reading::{Dialect, buffer::Buffer};
use penstock_workbench::{
    infer::{self, Limit},
    run::Sample,
};
use serde::{Deserialize, Serialize};

/// How much of a file's start the page sends.
pub const LARGEST: usize = 2560 << 10;
/// Reading stops well before that, even in UTF-16, so it never meets the event that was cut in two.
pub const LIMIT: Limit = Limit { events: 1_000, bytes: 1 << 20 };
const GZIP: [u8; 2] = [0x1f, 0x8b];

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", tag = "kind")]
pub enum Upload {
    File(File),
    /// The newest events of a stream on the cluster.
    Recent(Sample),
}

#[derive(Deserialize, Serialize)]
pub struct File {
    pub name: PathBuf,
    base64: String,
    #[serde(default)]
    reading: Reading,
}

/// What a user says about a file that does not show it.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Reading {
    format: Option<String>,
    separator: Option<String>,
    decimal: Option<String>,
    encoding: Option<String>,
    no_header: bool,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    dialect: Dialect,
}

impl File {
    pub fn open(&self) -> Result<(Vec<u8>, Dialect)> {
        let dialect = self.reading.dialect()?;
        let mut bytes = BASE64_STANDARD.decode(&self.base64).context("it is not in Base64")?;
        ensure!(bytes.len() <= LARGEST, "send only the first {} KiB of a sample", LARGEST >> 10);
        // The readers would unpack it too, but without an end.
        if bytes.starts_with(&GZIP) {
            let mut plain = Vec::new();
            MultiGzDecoder::new(&bytes[..]).take(LARGEST as u64).read_to_end(&mut plain).context("it is damaged")?;
            ensure!(!plain.starts_with(&GZIP), "it is compressed twice; unpack it first");
            bytes = plain;
        }
        Ok((bytes, dialect))
    }

    pub fn sample(&self) -> Result<infer::Sample> {
        let (bytes, dialect) = self.open()?;
        infer::Sample::of_content(Buffer::new(Cursor::new(bytes), dialect.encoding)?, &self.name, &dialect, LIMIT)
    }
}

impl Reading {
    /// Read as the flags of these names are, so that both take the same values.
    fn dialect(&self) -> Result<Dialect> {
        let Self { format, separator, decimal, encoding, no_header } = self;
        let given = [("format", format), ("separator", separator), ("decimal", decimal), ("encoding", encoding)];
        let flags = given.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?)));
        let flags = Flags::try_parse_from(flags).map_err(|_| anyhow!("that is no known way to read a file"))?;
        Ok(Dialect { no_header: *no_header, ..flags.dialect })
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, write::GzEncoder};

    use super::*;

    fn sample(name: &str, bytes: &[u8]) -> Result<infer::Sample> {
        let base64 = BASE64_STANDARD.encode(&bytes[..bytes.len().min(LARGEST)]);
        File { name: name.into(), base64, reading: Reading::default() }.sample()
    }

    fn packed(bytes: &[u8]) -> Result<Vec<u8>> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes)?;
        Ok(encoder.finish()?)
    }

    #[test]
    fn the_start_of_a_long_file_reads_like_a_whole_one() -> Result<()> {
        let array = format!("[{}]", vec![format!(r#"{{"note":"{}"}}"#, "x".repeat(5_000)); 600].join(","));
        let wide: Vec<_> = "\u{feff}".encode_utf16().chain(array.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        for (name, bytes) in [("a.json", array.as_bytes()), ("a.json", &wide), ("a.json.gz", &packed(&wide)?)] {
            let sample = sample(name, bytes)?;
            assert_eq!((sample.events.len(), sample.unreadable), (210, 0));
        }
        Ok(())
    }

    #[test]
    fn a_file_is_unpacked_once_and_only_so_far() -> Result<()> {
        let late = packed(&[&vec![b'\n'; LARGEST][..], br#"{"level":1}"#].concat())?;
        assert_eq!(sample("a.jsonl.gz", &late)?.events.len(), 0);
        assert!(sample("a.jsonl.gz", &packed(&late)?).is_err_and(|error| error.to_string().contains("twice")));
        Ok(())
    }
}
