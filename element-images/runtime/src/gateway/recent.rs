//! The newest records of a stream's topic.

use std::{collections::VecDeque, io};

use base64::{Engine, prelude::BASE64_STANDARD};
use penstock_model::schema::Field;
use penstock_sdk::Time;
use serde_json::{Map, Value, json};

use super::{
    broker::{Broker, Stored},
    protocol::{RECENT_BYTES, RECENT_RECORDS, Recent},
};
use crate::{
    Error,
    formats::{
        json::Encoder,
        native::{self, Entry, Header},
    },
};

/// Commit markers and records of progress take offsets too, so this many are read for each that is wanted.
const REACH: usize = 10;
const MOST_PARTITIONS: u32 = 32;

/// The newest lines that fit the limits, oldest first.
struct Newest {
    lines: VecDeque<(Time, String)>,
    bytes: usize,
    most: usize,
}

impl Newest {
    fn new(most: usize) -> Self {
        Self { lines: VecDeque::new(), bytes: 0, most }
    }

    fn push(&mut self, time: Time, line: String) {
        self.bytes += line.len() + 1;
        self.lines.push_back((time, line));
        while self.lines.len() > self.most || self.bytes > RECENT_BYTES {
            self.bytes -= self.lines.pop_front().map_or(self.bytes, |(_, line)| line.len() + 1);
        }
    }
}

pub fn read(broker: &mut Broker<'_>, topic: &str, asked: &Recent) -> Result<String, Error> {
    let most = asked.most.min(RECENT_RECORDS);
    let ends = broker.ends(topic, MOST_PARTITIONS)?;
    let reach = (most * REACH).div_ceil(ends.len().max(1)).max(most) as i64;
    let mut all = Vec::new();
    for (partition, end) in ends {
        let mut newest = Newest::new(most);
        broker.scan((topic, partition), end - reach, |record| {
            let record = Stored::of(record);
            match &asked.native {
                // What is damaged or of other fields is no event of the stream as it is now.
                Some(fields) => drop(events(&record.payload, fields, &mut newest)),
                None => newest.push(record.arrival, message(record)),
            }
            true
        })?;
        all.extend(newest.lines);
    }
    all.sort_by_key(|(time, _)| *time);
    let mut newest = Newest::new(most);
    all.into_iter().for_each(|(time, line)| newest.push(time, line));
    Ok(newest.lines.into_iter().map(|(_, line)| line + "\n").collect())
}

fn message(Stored { key, headers, payload, .. }: Stored) -> String {
    let text = |bytes: &[u8]| Value::from(String::from_utf8_lossy(bytes));
    let headers: Map<_, _> = headers.into_iter().map(|(name, value)| (name, text(&value))).collect();
    let (name, payload) = match String::from_utf8(payload) {
        Ok(text) => ("payload", text),
        Err(binary) => ("payloadBase64", BASE64_STANDARD.encode(binary.as_bytes())),
    };
    json!({"key": key.as_deref().map(text), "headers": headers, name: payload}).to_string()
}

fn events(mut record: &[u8], fields: &[Field], newest: &mut Newest) -> io::Result<()> {
    let header = Header::take(&mut record).map_err(io::Error::other)?;
    let written: Vec<Field> = serde_json::from_str(header.layout)?;
    let (encoder, mut values) = (Encoder::new(fields), Vec::new());
    while !record.is_empty() {
        if let Entry::Event(stamp) = Entry::take(&mut record, &mut values).map_err(io::Error::other)? {
            let mut line = Vec::new();
            encoder.encode(&native::adapt(&values, &written, fields).map_err(io::Error::other)?, &mut line);
            newest.push(stamp.time, String::from_utf8_lossy(&line).into_owned());
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_lines_give_way_to_both_limits() {
        let mut newest = Newest::new(3);
        (0..5).for_each(|time| newest.push(time, "a".into()));
        assert_eq!(newest.lines.iter().map(|(time, _)| *time).collect::<Vec<_>>(), [2, 3, 4]);
        newest.push(5, "a".repeat(RECENT_BYTES - 3));
        assert_eq!(newest.lines.iter().map(|(time, _)| *time).collect::<Vec<_>>(), [4, 5]);
    }
}
