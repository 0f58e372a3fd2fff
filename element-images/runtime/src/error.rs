//! What stops a task or a pod. What is wrong with one event is a dead letter instead.

use penstock_sdk::SetupError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("step `{step}` cannot start: {source}")]
    Setup { step: String, source: SetupError },
    #[error("step `{step}` needs the element `{element}`, which this program does not contain")]
    UnknownElement { step: String, element: String },
    #[error("the invocation graph cannot be used: {0}")]
    Invocation(String),
    #[error("the state in topic {topic} cannot be used: {why}")]
    State { topic: String, why: String },
    #[error("Kafka: {0}")]
    Kafka(#[from] rdkafka::error::KafkaError),
    #[error("{cause}; its client says: {complaint}")]
    Broker { cause: Box<Self>, complaint: String },
    #[error(transparent)]
    Credentials(#[from] penstock_model::kafka::CredentialError),
    #[error("step `{step}` reaches its state limit while state is rebuilt; raise the step's `stateLimit`")]
    TooLargeToRebuild { step: String },
    #[error("topic {topic}: {why}")]
    Topic { topic: String, why: String },
    #[error("step `{step}`: {why}")]
    Unavailable { step: String, why: String },
    #[error("stopped before it could finish")]
    Stopped,
    #[error(transparent)]
    Metrics(#[from] prometheus::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    pub(crate) fn setup(step: &str) -> impl Fn(SetupError) -> Self {
        move |source| Self::Setup { step: step.to_owned(), source }
    }
}
