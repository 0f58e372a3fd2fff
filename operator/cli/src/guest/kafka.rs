//! The topics around a stage, on the user's Kafka or on the broker that is built into librdkafka.

use std::{
    collections::BTreeMap,
    sync::OnceLock,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures::executor::block_on;
use penstock_model::invocation::Invocation;
use rdkafka::{
    ClientConfig, ClientContext, Message, Offset, TopicPartitionList,
    admin::{AdminClient, AdminOptions, NewTopic, TopicReplication},
    client::DefaultClientContext,
    consumer::{BaseConsumer, Consumer},
    error::{KafkaError, RDKafkaErrorCode},
    mocking::MockCluster,
    producer::{BaseProducer, BaseRecord, DefaultProducerContext, DeliveryResult, Producer, ProducerContext},
};

const PATIENCE: Duration = Duration::from_secs(30);

pub enum Kafka {
    /// It lives in this process, keeps 5 MB of each partition, and does not hide aborted transactions.
    BuiltIn(MockCluster<'static, DefaultProducerContext>),
    At(String),
}

impl Kafka {
    pub fn new(bootstrap: Option<String>) -> Result<Self> {
        let built_in = || MockCluster::new(1).map(Self::BuiltIn).context("cannot start the built-in broker");
        bootstrap.map(Self::At).map_or_else(built_in, Ok)
    }

    fn bootstrap(&self) -> String {
        match self {
            Self::BuiltIn(cluster) => cluster.bootstrap_servers(),
            Self::At(bootstrap) => bootstrap.clone(),
        }
    }
}

pub struct Received {
    /// The output that it is from; `None` for a dead letter.
    pub output: Option<usize>,
    pub partition: u32,
    pub payload: Vec<u8>,
}

/// The far end of each of a stage's topics.
pub struct Topics {
    stage: Invocation,
    producer: BaseProducer<FirstFailure>,
    reader: BaseConsumer,
    /// They only ask: for the offsets of the stage's two groups, and for records that are not committed yet.
    askers: [BaseConsumer; 2],
    /// How many records went to each topic and partition.
    sent: BTreeMap<(String, i32), i64>,
    _created: Option<Created>,
}

impl Topics {
    /// Creates them, each with a partition for each task, and tells the stage where they are.
    pub fn new(kafka: &Kafka, stage: &mut Invocation) -> Result<Self> {
        stage.kafka = kafka.bootstrap();
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", &stage.kafka);
        let wanted = topics_of(stage);
        let created = match kafka {
            Kafka::BuiltIn(cluster) => {
                wanted.iter().try_for_each(|topic| cluster.create_topic(topic.name, topic.num_partitions, 1))?;
                None
            }
            Kafka::At(at) => Some(Created::new(&config, stage).with_context(|| format!("cannot use Kafka at {at}"))?),
        };
        let consumer = |group: &str, isolation: &str| -> Result<BaseConsumer> {
            let mut config = config.clone();
            config.set("group.id", group).set("isolation.level", isolation).set("enable.auto.commit", "false");
            Ok(config.set("auto.offset.reset", "error").set("fetch.wait.max.ms", "50").create()?)
        };
        let reader = consumer("penstock.local", "read_committed")?;
        // A broker may take a moment to know of a topic that it has agreed to create.
        let started = Instant::now();
        for topic in &wanted {
            while let Err(why) =
                (0..topic.num_partitions).try_for_each(|at| reader.fetch_watermarks(topic.name, at, PATIENCE).map(drop))
            {
                ensure!(started.elapsed() < PATIENCE, "the topic {} cannot be read: {why}", topic.name);
                std::thread::sleep(Duration::from_millis(100));
            }
        }
        let mut written = TopicPartitionList::new();
        for output in &stage.outputs {
            written.add_partition_range(&output.grounding.topic, 0, stage.tasks as i32 - 1);
        }
        written.add_partition(&stage.dead_letter_topic, 0);
        written.set_all_offsets(Offset::Offset(0))?;
        reader.assign(&written)?;
        Ok(Self {
            askers: [consumer(&stage.lag_group(), "read_uncommitted")?, consumer(&stage.group, "read_uncommitted")?],
            producer: config
                .set("enable.idempotence", "true")
                .set("message.timeout.ms", "30000")
                .create_with_context(FirstFailure::default())?,
            stage: stage.clone(),
            reader,
            sent: BTreeMap::new(),
            _created: created,
        })
    }

    /// Writes records, each with its input and partition, and waits until Kafka has them.
    pub fn send(&mut self, records: Vec<(usize, u32, Vec<u8>)>) -> Result<()> {
        for some in records.chunks(10_000) {
            for (input, partition, payload) in some {
                let topic = &self.stage.inputs.get(*input).context("there is no such input")?.grounding.topic;
                let record = BaseRecord::<(), _>::to(topic).partition(*partition as i32).payload(payload);
                self.producer.send(record).map_err(|(why, _)| why)?;
                *self.sent.entry((topic.clone(), *partition as i32)).or_default() += 1;
            }
            // `flush` would wait in steps of 100 ms.
            while self.producer.in_flight_count() > 0 {
                self.producer.poll(Duration::from_millis(1));
            }
        }
        self.producer.context().0.get().map_or(Ok(()), |why| bail!("Kafka did not take an event: {why}"))
    }

    /// What the stage has written and committed, after waiting so long for the first of it.
    pub fn receive(&mut self, wait: Duration) -> Result<Vec<Received>> {
        let mut received = Vec::new();
        while received.len() < 10_000
            && let Some(record) = self.reader.poll(if received.is_empty() { wait } else { Duration::ZERO })
        {
            match record {
                Ok(record) => received.push(Received {
                    output: self.stage.outputs.iter().position(|output| output.grounding.topic == record.topic()),
                    partition: record.partition().unsigned_abs(),
                    payload: record.payload().unwrap_or_default().to_vec(),
                }),
                Err(KafkaError::MessageConsumption(RDKafkaErrorCode::AutoOffsetReset)) => {
                    bail!("the broker dropped some of its output before that was read")
                }
                // The client tries again by itself.
                Err(_) => break,
            }
        }
        Ok(received)
    }

    /// Whether all that the stage has committed so far was received.
    pub fn has_received_all(&self) -> Result<bool> {
        for partition in self.reader.position()?.elements() {
            let (_, end) = self.reader.fetch_watermarks(partition.topic(), partition.partition(), PATIENCE)?;
            if partition.offset().to_raw().unwrap_or(0).max(0) < end {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// How many records the stage has written to its outputs, committed or not.
    pub fn written(&self) -> Result<i64> {
        let topics = self.stage.outputs.iter().map(|output| &output.grounding.topic);
        let partitions = topics.flat_map(|topic| (0..self.stage.tasks as i32).map(move |at| (topic, at)));
        partitions.map(|(topic, at)| Ok(self.askers[0].fetch_watermarks(topic, at, PATIENCE)?.1)).sum()
    }

    /// How far the inputs have been written.
    pub fn ends(&self) -> Vec<i64> {
        let partitions = self.input_partitions();
        let sent = |it: &rdkafka::topic_partition_list::TopicPartitionListElem<'_>| {
            self.sent.get(&(it.topic().to_owned(), it.partition())).copied().unwrap_or(0)
        };
        partitions.elements().iter().map(sent).collect()
    }

    /// How many of the records before these ends the stage has yet to commit, in either of its groups.
    pub fn lag(&self, ends: &[i64]) -> Result<i64> {
        let mut lags = ends.to_vec();
        for asker in self.askers.iter().filter(|_| !ends.is_empty()) {
            let offsets = asker.committed_offsets(self.input_partitions(), PATIENCE)?;
            for ((lag, end), partition) in lags.iter_mut().zip(ends).zip(offsets.elements()) {
                *lag = (end - partition.offset().to_raw().unwrap_or(0).clamp(0, *end)).min(*lag);
            }
        }
        Ok(lags.iter().sum())
    }

    fn input_partitions(&self) -> TopicPartitionList {
        let mut partitions = TopicPartitionList::new();
        for input in &self.stage.inputs {
            partitions.add_partition_range(&input.grounding.topic, 0, self.stage.tasks as i32 - 1);
        }
        partitions
    }
}

#[derive(Default)]
struct FirstFailure(OnceLock<KafkaError>);

impl ClientContext for FirstFailure {}

impl ProducerContext for FirstFailure {
    type DeliveryOpaque = ();

    fn delivery(&self, result: &DeliveryResult<'_>, (): ()) {
        if let Err((why, _)) = result {
            self.0.get_or_init(|| why.clone());
        }
    }
}

fn topics_of(stage: &Invocation) -> Vec<NewTopic<'_>> {
    let new = |name, partitions: u32| NewTopic::new(name, partitions as i32, TopicReplication::Fixed(-1));
    let events = stage.inputs.iter().map(|it| &it.grounding).chain(stage.outputs.iter().map(|it| &it.grounding));
    let states = stage.steps.iter().flat_map(|step| &step.state).map(|state| &state.topic);
    let compacted = stage.inputs.iter().map(|input| &input.position_topic).chain(states);
    let compacted = compacted.map(|name| new(name.as_str(), stage.tasks).set("cleanup.policy", "compact"));
    events.map(|it| new(&it.topic, stage.tasks)).chain(compacted).chain([new(&stage.dead_letter_topic, 1)]).collect()
}

/// A stage's topics and groups on the user's Kafka, which go when this is dropped.
struct Created(AdminClient<DefaultClientContext>, Invocation);

impl Created {
    fn new(config: &ClientConfig, stage: &Invocation) -> Result<Self> {
        let admin: AdminClient<_> = config.create()?;
        admin.inner().fetch_metadata(None, Duration::from_secs(10)).ok().context("it does not answer")?;
        let created = Self(admin, stage.clone());
        for outcome in block_on(created.0.create_topics(&topics_of(stage), &Self::options()))? {
            outcome.map_err(|(topic, why)| anyhow!("it does not create the topic {topic}: {why}"))?;
        }
        Ok(created)
    }

    fn options() -> AdminOptions {
        AdminOptions::new().request_timeout(Some(PATIENCE)).operation_timeout(Some(PATIENCE))
    }
}

impl Drop for Created {
    fn drop(&mut self) {
        let Self(admin, stage) = self;
        let topics: Vec<_> = topics_of(stage).iter().map(|topic| topic.name).collect();
        let _ = block_on(admin.delete_groups(&[&stage.group, &stage.lag_group()], &Self::options()));
        let _ = block_on(admin.delete_topics(&topics, &Self::options()));
    }
}
