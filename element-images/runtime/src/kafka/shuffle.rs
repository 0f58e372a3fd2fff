//! Shares a flow's events and progress out among the partitions of a topic in Penstock's own format.

use std::{collections::BTreeMap, sync::Arc};

use penstock_model::invocation::{Invocation, OutputStream};
use penstock_sdk::{Batch, Key, Picked, Slot, Time, Value, pick};

use super::{ends::unusable, writer::Writer};
use crate::{
    Error,
    engine::Thinning,
    formats::native::{self, Header},
    time::{Mark, Progress},
    wire,
};

/// A record is sent once it has this size.
const FULL_RECORD: usize = 32 * 1024;
/// So that the progress of a large fleet fits in records too.
const MEMBERS_AT_ONCE: usize = 256;

pub struct Shuffle {
    topic: String,
    key: Vec<Slot>,
    thinning: Arc<Thinning>,
    /// Where events without a key go.
    own_partition: u32,
    header: Vec<u8>,
    largest_record: usize,
    /// The record being filled for each partition.
    records: Vec<Vec<u8>>,
    /// What each origin last reported.
    reported: BTreeMap<u32, (Mark, Time)>,
}

impl Shuffle {
    pub fn new(
        stage: &Invocation,
        output: &OutputStream,
        task: u32,
        key: Vec<Slot>,
        writer: &Writer,
    ) -> Result<Self, Error> {
        let (topic, partitions) = (output.grounding.topic.clone(), output.partitions.max(1));
        let (mut header, layout) = (Vec::new(), native::layout(&output.fields));
        Header { run: stage.run, sender: task, layout: &layout }
            .put(&mut header)
            .map_err(|why| unusable(&topic, why))?;
        let records = vec![header.clone(); partitions as usize];
        // A topic that refuses even records of the usual size is broken, and no event is to blame.
        let largest_record = writer.largest_for(&topic).max(2 * FULL_RECORD + header.len());
        Ok(Self {
            thinning: Arc::new(Thinning::new(output)?),
            topic,
            key,
            own_partition: task % partitions,
            header,
            largest_record,
            records,
            reported: BTreeMap::new(),
        })
    }

    /// Returns the events that are too large for a record. Others may be kept until [`Self::flush`].
    pub fn write<'a>(
        &mut self,
        batch: &'a Batch,
        progress: &[Progress],
        writer: &mut Writer,
    ) -> Result<Vec<&'a [Value]>, Error> {
        let (mut too_large, mut room) = (Vec::new(), Picked::new());
        let thinning = Arc::clone(&self.thinning);
        for (stamp, values) in batch.iter().filter(|event| !thinning.sieve.drops(*event)) {
            let partition = self.partition_of(pick(&self.key, values, &mut room));
            if !self.append(partition, writer, |record| thinning.put(record, (stamp, values)))? {
                too_large.push(values);
            }
        }
        progress.iter().try_for_each(|progress| self.share_out(progress, writer)).map(|()| too_large)
    }

    #[inline]
    fn partition_of(&self, key: &[Value]) -> u32 {
        if self.key.is_empty() || self.records.len() == 1 {
            return self.own_partition;
        }
        // Zero and minus zero are one key, but not the same bytes.
        let is_zero = |part: &Value| matches!(part, Value::Float(0.0));
        let hash = match key.iter().any(is_zero) {
            true => wire::stable_hash(&Key::from_iter(
                key.iter().map(|part| if is_zero(part) { 0.0.into() } else { part.clone() }),
            )),
            false => wire::stable_hash(key),
        };
        (hash % self.records.len() as u64) as u32
    }

    /// Behind a repartition every partition needs every origin's progress, and each member's goes where its events go.
    fn share_out(&mut self, progress: &Progress, writer: &mut Writer) -> Result<(), Error> {
        let (partitions, peers) = match self.key.is_empty() {
            true => (self.own_partition..self.own_partition + 1, progress.peers),
            false => (0..self.records.len() as u32, progress.total),
        };
        let before = self.reported.insert(progress.origin, (progress.mark, progress.listened));
        let (mark, listened) = before.unwrap_or((Mark::NOT_BEGUN, Time::MIN));
        let mut shares = vec![Vec::new(); partitions.len()];
        for member in &progress.members {
            shares[(self.partition_of(&member.0) - partitions.start) as usize].push(member);
        }
        for (partition, share) in partitions.zip(shares) {
            let mut parts = share.chunks(MEMBERS_AT_ONCE);
            let last = parts.next_back().unwrap_or_default();
            // Only the last part moves the origin on, since that vouches for all its members.
            let earlier = parts.map(|members| Progress { mark, listened, peers, ..progress.with(members) });
            for part in earlier.chain([Progress { peers, ..progress.with(last) }]) {
                self.append(partition, writer, |record| native::put_progress(record, &part))?;
            }
        }
        Ok(())
    }

    /// Adds an entry to a partition's record, unless it is too large for one.
    #[inline]
    fn append(
        &mut self,
        partition: u32,
        writer: &mut Writer,
        put: impl FnOnce(&mut Vec<u8>) -> wire::Result<()>,
    ) -> Result<bool, Error> {
        let record = &mut self.records[partition as usize];
        let start = record.len();
        put(record).map_err(|why| unusable(&self.topic, why))?;
        if record.len() - start + self.header.len() + FULL_RECORD > self.largest_record {
            record.truncate(start);
            return Ok(false);
        }
        if record.len() >= self.header.len() + FULL_RECORD {
            self.send(partition, writer)?;
        }
        Ok(true)
    }

    fn send(&mut self, partition: u32, writer: &mut Writer) -> Result<(), Error> {
        let record = &mut self.records[partition as usize];
        if record.len() > self.header.len() {
            writer.send(&self.topic, Some(partition), None, Some(record))?;
            record.truncate(self.header.len());
        }
        Ok(())
    }

    pub fn flush(&mut self, writer: &mut Writer) -> Result<(), Error> {
        (0..self.records.len() as u32).try_for_each(|partition| self.send(partition, writer))
    }
}
