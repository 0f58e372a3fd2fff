//! The operator's connections to Kafka, with its credentials as they are now.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

use penstock_model::kafka::KafkaSecurity;
use rdkafka::{ClientConfig, admin::AdminClient, client::DefaultClientContext};
use tokio::task::spawn_blocking;

use super::Error;
use crate::{settings::Settings, wakeups::lock};

pub type Admin = AdminClient<DefaultClientContext>;
/// They hold keys and passwords, and must not be logged.
type Properties = Vec<(&'static str, String)>;

pub struct Clients {
    access: Access,
    current: Mutex<Connection>,
}

struct Access {
    bootstrap: String,
    security: KafkaSecurity,
    credentials: PathBuf,
}

struct Connection {
    admin: Arc<Admin>,
    made_with: Properties,
}

impl Clients {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let access = Access {
            bootstrap: settings.kafka.clone(),
            security: settings.kafka_security(),
            credentials: settings.kafka_credentials.clone(),
        };
        Ok(Self { current: Mutex::new(access.connect()?), access })
    }

    pub fn config(&self) -> Result<ClientConfig, Error> {
        Ok(self.access.config(&self.access.properties()?))
    }

    pub fn admin(&self) -> Arc<Admin> {
        lock(&self.current).admin.clone()
    }

    /// Where no new client can be made, the old one goes on.
    pub fn reconnect(&self) {
        match self.access.connect() {
            Ok(fresh) => {
                let stale = std::mem::replace(&mut *lock(&self.current), fresh);
                // Closing waits for the client's threads.
                spawn_blocking(move || drop(stale));
            }
            Err(error) => tracing::warn!(%error, "cannot make a new client for Kafka"),
        }
    }

    pub fn follow_rotation(&self) {
        if !self.access.properties().is_ok_and(|now| now == lock(&self.current).made_with) {
            tracing::info!("the credentials for Kafka have changed");
            self.reconnect();
        }
    }
}

impl Access {
    fn properties(&self) -> Result<Properties, Error> {
        Ok(self.security.properties(&self.credentials)?)
    }

    fn config(&self, properties: &Properties) -> ClientConfig {
        let mut config = ClientConfig::new();
        config
            .set("bootstrap.servers", &self.bootstrap)
            .set("client.id", "penstock-operator")
            .set("allow.auto.create.topics", "false")
            .set("reconnect.backoff.max.ms", "2000");
        for (name, value) in properties {
            config.set(*name, value);
        }
        config
    }

    fn connect(&self) -> Result<Connection, Error> {
        let made_with = self.properties()?;
        Ok(Connection { admin: Arc::new(self.config(&made_with).create()?), made_with })
    }
}
