//! What the operator asks of Kafka: which topics exist, creating and deleting them, and how far they are read.

mod clients;
mod creation;
mod offsets;

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use penstock_model::kafka::CredentialError;
use rdkafka::{
    ClientConfig,
    admin::AdminOptions,
    error::{KafkaError, RDKafkaErrorCode},
};
use tokio::task::{JoinError, spawn_blocking};

use self::clients::{Admin, Clients};
use crate::{
    context::Context,
    settings::Settings,
    wakeups::{Dependency, lock},
};

const TIMEOUT: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_secs(5);

/// The partition count of every topic.
pub type Topics = Arc<BTreeMap<String, u32>>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("Kafka at {0} does not answer")]
    Unreachable(String),
    #[error("Kafka refused to {action} `{name}`: {code}")]
    Refused { action: &'static str, name: String, code: RDKafkaErrorCode },
    #[error("a request to Kafka failed: {0}")]
    Failed(String),
}

impl From<KafkaError> for Error {
    fn from(error: KafkaError) -> Self {
        Self::Failed(match error {
            // The value may be a password, and this text goes into the status of other people's resources.
            KafkaError::ClientConfig(_, _, key, _) => format!("its client does not accept the value of `{key}`"),
            other => other.to_string(),
        })
    }
}

impl From<CredentialError> for Error {
    fn from(error: CredentialError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<JoinError> for Error {
    fn from(error: JoinError) -> Self {
        Self::Failed(error.to_string())
    }
}

pub struct Kafka {
    bootstrap: String,
    replication_factor: i32,
    clients: Clients,
    fetching: tokio::sync::Mutex<()>,
    latest: Mutex<Listing>,
}

#[derive(Clone, Default)]
struct Listing {
    asked: Option<Instant>,
    /// From the last answer, however old.
    topics: Topics,
    unreachable: bool,
}

impl Kafka {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        Ok(Self {
            bootstrap: settings.kafka.clone(),
            replication_factor: settings.replication_factor,
            clients: Clients::new(settings)?,
            fetching: tokio::sync::Mutex::default(),
            latest: Mutex::default(),
        })
    }

    /// The topics as of now. While Kafka is known to be away this fails at once, so that no reconciler waits for it.
    pub async fn topics(&self) -> Result<Topics, Error> {
        self.listed()?;
        self.refresh().await;
        self.listed()
    }

    /// The answer to the last request, since a listing takes long where there are many topics.
    pub fn listed(&self) -> Result<Topics, Error> {
        let latest = lock(&self.latest);
        if latest.unreachable { Err(Error::Unreachable(self.bootstrap.clone())) } else { Ok(latest.topics.clone()) }
    }

    pub fn last_known_topics(&self) -> Topics {
        lock(&self.latest).topics.clone()
    }

    /// What a client starts from, with the operator's credentials as they are now.
    pub fn client_config(&self) -> Result<ClientConfig, Error> {
        self.clients.config()
    }

    /// All who wait for their turn share the next request.
    async fn refresh(&self) -> Listing {
        let wanted = Instant::now();
        let _turn = self.fetching.lock().await;
        let known = lock(&self.latest).clone();
        if known.asked.is_some_and(|asked| asked >= wanted || known.unreachable && wanted.elapsed() > TIMEOUT / 2) {
            return known;
        }
        let asked = Some(Instant::now());
        let admin = self.clients.admin();
        let listing = match spawn_blocking(move || list(&admin)).await {
            Ok(Ok(topics)) => Listing { asked, topics, unreachable: false },
            failure => {
                tracing::warn!(bootstrap = self.bootstrap, ?failure, "Kafka does not answer");
                // A client whose request timed out on a stalled broker may never connect again.
                self.clients.reconnect();
                Listing { asked, unreachable: true, ..known }
            }
        };
        *lock(&self.latest) = listing.clone();
        listing
    }

    /// Returns once the topics are no longer listed, so that their names can be used again.
    pub async fn delete_topics(&self, names: &[&str]) -> Result<(), Error> {
        if names.is_empty() {
            return Ok(());
        }
        // A request to a broker that is away could be delivered later, when the names belong to somebody else.
        self.topics().await?;
        let results = self.clients.admin().delete_topics(names, &options()).await?;
        refusal("delete the topic", results, RDKafkaErrorCode::UnknownTopicOrPartition)?;
        tracing::info!(topics = ?names, "deleted topics");
        self.await_listing(|topics| !names.iter().any(|name| topics.contains_key(*name))).await.map(drop)
    }

    pub async fn delete_groups(&self, names: &[&str]) -> Result<(), Error> {
        if names.is_empty() {
            return Ok(());
        }
        self.topics().await?;
        let results = self.clients.admin().delete_groups(names, &options()).await?;
        refusal("delete the consumer group", results, RDKafkaErrorCode::GroupIdNotFound)
    }

    /// Brokers learn of a change a moment after it was acknowledged.
    pub async fn await_listing(&self, settled: impl Fn(&Topics) -> bool) -> Result<Topics, Error> {
        let deadline = Instant::now() + TIMEOUT;
        while Instant::now() < deadline {
            let topics = self.topics().await?;
            if settled(&topics) {
                return Ok(topics);
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Err(Error::Failed("its list of topics does not show a change that it has accepted".into()))
    }
}

fn options() -> AdminOptions {
    AdminOptions::new().request_timeout(Some(TIMEOUT * 2)).operation_timeout(Some(TIMEOUT))
}

fn list(admin: &Admin) -> Result<Topics, KafkaError> {
    let metadata = admin.inner().fetch_metadata(None, TIMEOUT)?;
    let topics = metadata.topics().iter().filter(|topic| !topic.partitions().is_empty());
    Ok(Arc::new(topics.map(|topic| (topic.name().to_owned(), topic.partitions().len() as u32)).collect()))
}

fn refusal(
    action: &'static str,
    results: Vec<Result<String, (String, RDKafkaErrorCode)>>,
    harmless: RDKafkaErrorCode,
) -> Result<(), Error> {
    let refused = results.into_iter().filter_map(Result::err).find(|(_, code)| *code != harmless);
    refused.map_or(Ok(()), |(name, code)| Err(Error::Refused { action, name, code }))
}

/// Kafka has no watch: asks it every few seconds, and wakes those whose topics came, went or grew.
pub async fn poll(context: Arc<Context>) -> anyhow::Result<()> {
    let mut before = Listing::default();
    loop {
        context.kafka.clients.follow_rotation();
        let now = context.kafka.refresh().await;
        context.telemetry.kafka_up.set((!now.unreachable).into());
        if now.unreachable != before.unreachable {
            context.wakeups.changed(&Dependency::Kafka);
        }
        for name in before.topics.keys().chain(now.topics.keys()) {
            if before.topics.get(name) != now.topics.get(name) {
                context.wakeups.changed(&Dependency::Topic(name.clone()));
            }
        }
        tokio::time::sleep(if now.unreachable { POLL_INTERVAL / 10 } else { POLL_INTERVAL }).await;
        before = now;
    }
}
