//! Avro's container files, which bring their schema.

use std::{collections::HashMap, io::Read};

use flate2::read::DeflateDecoder;

use super::datum::{self, WriterSchema};
use crate::formats::{
    files::Lines,
    shape::Shape,
    transcript::{Done, at_end, take_array},
};

/// Once it is unpacked. Writers make them of some 64 KiB.
const LARGEST_BLOCK: usize = 64 << 20;
/// Of a block in Snappy.
const CHECKSUM: usize = 4;

pub fn read(file: &[u8], event: &Shape, lines: &mut Lines) -> Done {
    let rest = &mut file.strip_prefix(b"Obj\x01").ok_or("it is not an Avro container file")?;
    let mut header = HashMap::new();
    datum::blocks(rest, |rest| {
        header.insert(datum::bytes(rest)?, datum::bytes(rest)?);
        Ok(())
    })?;
    let entry = |key: &str| header.get(key.as_bytes()).map(|value| String::from_utf8_lossy(value));
    let schema = WriterSchema::parse(&entry("avro.schema").ok_or("it has no schema")?, &[])?;
    let (codec, marker) = (entry("avro.codec").unwrap_or("null".into()), take_array::<16>(rest)?);
    while !rest.is_empty() {
        let (count, block) = (datum::long(rest)?, unpacked(&codec, datum::bytes(rest)?)?);
        if take_array(rest)? != marker {
            return Err("it is damaged: a block does not end as the others do".to_owned());
        }
        let block = &mut block.as_slice();
        (0..count).try_for_each(|_| lines.add(block.len(), |json| schema.read(block, event, json)))?;
        at_end(block)?;
    }
    Ok(())
}

fn unpacked(codec: &str, block: &[u8]) -> Result<Vec<u8>, String> {
    let unpacked = match codec {
        "null" => Some(block.to_vec()),
        "deflate" => {
            let mut whole = Vec::new();
            DeflateDecoder::new(block).take(LARGEST_BLOCK as u64 + 1).read_to_end(&mut whole).ok().map(|_| whole)
        }
        "snappy" => {
            let packed = &block[..block.len().saturating_sub(CHECKSUM)];
            let fits = snap::raw::decompress_len(packed).is_ok_and(|size| size <= LARGEST_BLOCK);
            fits.then(|| snap::raw::Decoder::new().decompress_vec(packed).ok()).flatten()
        }
        other => return Err(format!("it is compressed with `{other:.20}`; write it with deflate, snappy or none")),
    };
    let unpacked = unpacked.filter(|whole| whole.len() <= LARGEST_BLOCK);
    unpacked.ok_or_else(|| "a block of it is damaged, or larger than 64 MiB".to_owned())
}
