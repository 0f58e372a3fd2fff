//! Feeds a task's engine from the partitions that it owns.

use std::{collections::BTreeMap, time::Duration};

use penstock_model::invocation::StartFrom;
use penstock_sdk::Time;
use rdkafka::{
    Offset, TopicPartitionList,
    consumer::{CommitMode, Consumer},
    error::{KafkaError, RDKafkaErrorCode},
};

use super::{
    bulk::{Fetcher, Record},
    clients::{self, PATIENCE},
    ends::{self, Ends, Surveyor, unusable},
    pacing::Pacing,
    records::take,
};
use crate::{
    Error, Reason,
    engine::{Engine, Place},
    formats::message::Opener,
    pod::Stage,
    time,
};

/// Enough to make a round cheap for each event, and few enough to stay in the processor's cache.
const ROUND_EVENTS: usize = 512;

struct Partition {
    /// The inputs that read it. Two stream steps can name one topic.
    inputs: Vec<usize>,
    /// The end that is being read toward, and when it was the end.
    target: Option<(i64, Time)>,
    end: i64,
    paused: bool,
}

pub struct Reader {
    fetcher: Fetcher,
    /// How many partitions each topic was last seen to have, and those that this task reads.
    topics: BTreeMap<String, (usize, BTreeMap<u32, Partition>)>,
    /// For each input of bare records.
    openers: Vec<Option<Opener>>,
    pacing: Pacing,
}

impl Reader {
    pub fn new(stage: &Stage, engine: &Engine) -> Result<Self, Error> {
        let openers = engine.inputs.iter().map(|input| {
            let opener = (!input.is_native()).then(|| Opener::new(&input.stream, input.decoder.columns()));
            opener.transpose().map_err(Error::setup(&input.stream.step))
        });
        Ok(Self {
            fetcher: Fetcher::new(&clients::consumer(&stage.access, &stage.lag_group()))?,
            topics: BTreeMap::new(),
            openers: openers.collect::<Result<_, _>>()?,
            pacing: Pacing::default(),
        })
    }

    /// Takes in what the broker said of the topics: starts on new partitions, and notes how far there is to read.
    pub fn survey(&mut self, ends: &Ends, surveyor: &Surveyor, engine: &mut Engine) -> Result<(), Error> {
        for (topic, offsets) in &ends.topics {
            if self.topics.get(topic).is_none_or(|(known, _)| *known < offsets.len()) {
                self.assign(topic, offsets.len(), surveyor, engine)?;
            }
            for (number, partition) in self.topics.get_mut(topic).into_iter().flat_map(|(_, owned)| owned) {
                partition.end = offsets.get(*number as usize).copied().unwrap_or(partition.end);
                partition.target.get_or_insert((partition.end, ends.at));
            }
        }
        Ok(())
    }

    fn assign(&mut self, topic: &str, count: usize, surveyor: &Surveyor, engine: &mut Engine) -> Result<(), Error> {
        let mut added: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        let (known, owned) = self.topics.entry(topic.to_owned()).or_default();
        let has_grown = std::mem::replace(known, count) > 0;
        for (index, input) in engine.inputs.iter_mut().enumerate() {
            if input.stream.grounding.topic == topic {
                if has_grown {
                    input.watch.roster.note_growth();
                }
                let new = input.spread(count as u32).filter(|number| !owned.contains_key(number));
                new.for_each(|number| added.entry(number).or_default().push(index));
            }
        }
        let mut assignment = TopicPartitionList::new();
        for (number, inputs) in added {
            inputs.iter().try_for_each(|input| find_start(engine, *input, number, surveyor))?;
            let partition = Partition { inputs, target: None, end: 0, paused: false };
            assignment.add_partition_offset(topic, number as i32, partition.resume_at(number, engine))?;
            owned.insert(number, partition);
        }
        if assignment.count() > 0 {
            // Left to itself, the client takes up to a second to look for the leaders.
            ends::partitions(self.fetcher.consumer.client(), topic)?;
            self.fetcher.assign(&assignment)?;
        }
        Ok(())
    }

    /// Reads a round's worth of records, waiting for the first at most `wait`. Returns whether there are more.
    pub fn read(&mut self, engine: &mut Engine, mut wait: Duration) -> Result<bool, Error> {
        // A record in Penstock's own format holds many events, and so may a device's message.
        let are_large = self.openers.iter().any(|opener| opener.as_ref().is_none_or(Opener::finds_many));
        let at_once = if are_large { 4 } else { ROUND_EVENTS };
        let mut taken = 0;
        while taken < ROUND_EVENTS {
            let (records, now) = (self.fetcher.fetch(at_once, std::mem::take(&mut wait)), time::now());
            for run in records.chunk_by(Record::is_beside) {
                let first = &run[0];
                if let Some(code) = first.error() {
                    unless_transient(KafkaError::MessageConsumption(code))?;
                    continue;
                }
                let owned = self.topics.get(first.topic()).and_then(|(_, owned)| owned.get(&first.partition()));
                for input in owned.map_or(&[][..], |partition| &partition.inputs) {
                    taken += take(run, engine, *input, self.openers[*input].as_mut(), now)?;
                }
            }
            if records.len() < at_once {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Fails if the client has met an error that it does not mend by itself.
    pub fn check(&self) -> Result<(), Error> {
        while let Some(heard) = self.fetcher.consumer.poll(Duration::ZERO) {
            // A record belongs in the other queue, and would be missed here.
            unless_transient(heard.err().unwrap_or(KafkaError::MessageConsumption(RDKafkaErrorCode::State)))?;
        }
        Ok(())
    }

    /// Tells the clocks of the partitions that are read to their end.
    pub fn note_caught_up(&mut self, engine: &mut Engine) -> Result<(), Error> {
        if self.topics.values().flat_map(|(_, owned)| owned.values()).all(|partition| partition.target.is_none()) {
            return Ok(());
        }
        let mut caught_up = vec![BTreeMap::new(); engine.inputs.len()];
        let consumed = self.fetcher.consumer.position()?;
        for (topic, (_, owned)) in &mut self.topics {
            for (number, partition) in owned.iter_mut().filter(|(_, partition)| !partition.paused) {
                let Some((end, at)) = partition.target else { continue };
                let passed = consumed.find_partition(topic, *number as i32).and_then(|found| found.offset().to_raw());
                for index in &partition.inputs {
                    let input = &mut engine.inputs[*index];
                    // Only markers can lie between the last record and where the consumer is.
                    let behind = input.position(*number).map(|position| (position.first_needed(), position.next));
                    if let Some(passed) =
                        passed.filter(|passed| behind.is_some_and(|(first, next)| first == next && next < *passed))
                    {
                        input.position_mut(*number).into_iter().for_each(|position| position.pass(passed));
                    }
                    if input.position(*number).is_some_and(|position| position.next >= end) {
                        caught_up[*index].insert(*number, at);
                        partition.target = None;
                    }
                }
            }
        }
        engine.inputs.iter_mut().zip(caught_up).for_each(|(input, times)| input.caught_up(&times));
        Ok(())
    }

    /// Pauses what runs ahead while too many events wait for the rest, and resumes it afterwards.
    pub fn pace(&mut self, engine: &mut Engine) -> Result<(), Error> {
        let owned = self.topics.values().flat_map(|(_, owned)| owned);
        let read = owned.flat_map(|(number, partition)| partition.inputs.iter().map(|input| (*input, *number)));
        let Some(ahead) = self.pacing.ahead(engine, read) else { return Ok(()) };
        for (topic, (_, owned)) in &mut self.topics {
            for (number, partition) in owned {
                let mut list = TopicPartitionList::new();
                let (mut paused, mut changed) = (true, false);
                for index in &partition.inputs {
                    let senders = ahead.get(&(*index, *number)).cloned().unwrap_or_default();
                    let input = &mut engine.inputs[*index];
                    paused &= !input.is_native() && !senders.is_empty();
                    if input.is_native() && input.position(*number).is_some_and(|position| position.paused != senders) {
                        input.position_mut(*number).into_iter().for_each(|position| position.paused = senders.clone());
                        changed = true;
                    }
                }
                list.add_partition_offset(topic, *number as i32, partition.resume_at(*number, engine))?;
                match (std::mem::replace(&mut partition.paused, paused), paused) {
                    (false, true) => self.fetcher.consumer.pause(&list)?,
                    (true, false) => self.fetcher.consumer.resume(&list)?,
                    _ if changed => {
                        let sought = self.fetcher.consumer.seek_partitions(list, PATIENCE)?;
                        sought
                            .elements()
                            .iter()
                            .try_for_each(|each| each.error().map_err(|why| unusable(topic, why)))?;
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// The records that each input has yet to read.
    pub fn lags(&self, engine: &Engine) -> Vec<i64> {
        let mut lags = vec![0; engine.inputs.len()];
        for (number, partition) in self.topics.values().flat_map(|(_, owned)| owned) {
            for input in &partition.inputs {
                let first = engine.inputs[*input].position(*number).map_or(0, |position| position.first_needed());
                lags[*input] += (partition.end - first).max(0);
            }
        }
        lags
    }

    /// How far each partition has been read.
    pub fn offsets(&self, engine: &Engine) -> Result<TopicPartitionList, Error> {
        let mut offsets = TopicPartitionList::new();
        for (topic, (_, owned)) in &self.topics {
            for (number, partition) in owned {
                let positions = partition.inputs.iter().filter_map(|input| engine.inputs[*input].position(*number));
                let first = positions.map(|position| position.first_needed()).min().unwrap_or(0);
                offsets.add_partition_offset(topic, *number as i32, Offset::Offset(first))?;
            }
        }
        Ok(offsets)
    }

    /// Shows committed offsets to tools that watch consumer groups. Nothing is ever restored from there.
    pub fn mirror(&self, offsets: &TopicPartitionList) -> Result<(), Error> {
        if offsets.count() > 0 {
            self.fetcher.consumer.commit(offsets, CommitMode::Async)?;
        }
        Ok(())
    }
}

impl Partition {
    fn resume_at(&self, number: u32, engine: &Engine) -> Offset {
        let positions = self.inputs.iter().filter_map(|input| engine.inputs[*input].position(number));
        Offset::Offset(positions.map(|position| position.resume_at()).min().unwrap_or(0))
    }
}

/// The client mends a broken connection by itself. Anything else may mean that records would be missed.
pub fn unless_transient(error: KafkaError) -> Result<(), Error> {
    use RDKafkaErrorCode::{AllBrokersDown, BrokerTransportFailure, OperationTimedOut, Resolve};
    match error.rdkafka_error_code() {
        Some(AllBrokersDown | BrokerTransportFailure | OperationTimedOut | Resolve) => Ok(()),
        _ => Err(error.into()),
    }
}

/// Gives a partition its first position, or holds the one that it has against what the topic still keeps.
fn find_start(engine: &mut Engine, input: usize, partition: u32, surveyor: &Surveyor) -> Result<(), Error> {
    let Some((input, _, dead_letters)) = engine.entry(input) else { return Ok(()) };
    let topic = input.stream.grounding.topic.clone();
    let (first, end) = surveyor.bounds(&topic, partition)?;
    let (start, loss) =
        match (input.position(partition).map(|position| position.first_needed()), input.stream.start_from) {
            (None, StartFrom::Earliest) => (first, None),
            (None, StartFrom::Time(time)) => {
                (surveyor.first_since(&topic, partition, time.as_millisecond())?.unwrap_or(end), None)
            }
            (Some(needed), _) if needed < first => {
                let (lost, last) = (first - needed, first - 1);
                let why = format!("{lost} records, offsets {needed} to {last}, were deleted before they were read");
                (
                    first,
                    Some((needed, format!("{why}; give the topic a longer retention, or the pipeline more replicas"))),
                )
            }
            (Some(needed), _) if needed > end => {
                let why = format!("the partition ends at offset {end}, but was read up to {needed}");
                (
                    first,
                    Some((
                        needed,
                        format!("{why}; the topic was made anew or lost records, and is read from its start"),
                    )),
                )
            }
            (Some(_), _) => return Ok(()),
        };
    if let Some((offset, why)) = &loss {
        tracing::error!(topic, partition, "{why}");
        let at = Place { partition, offset: *offset, arrival: 0 };
        dead_letters.push(input.dead_letter((Reason::Failed, why.clone()), &[], at));
    }
    if let Some(position) = input.position_mut(partition) {
        if position.next > end {
            *position = Default::default();
        }
        position.pass(start);
    }
    Ok(())
}
