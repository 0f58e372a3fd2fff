//! Where Kafka is, and what lets a client in.

use std::{env, path::PathBuf};

use penstock_model::kafka::{CREDENTIALS_PATH, KafkaSecurity};
use rdkafka::ClientConfig;

use crate::Error;

/// It holds secrets, so it is not `Debug`. Two differ when the credentials were rotated between them.
#[derive(Clone, PartialEq)]
pub struct Access {
    bootstrap: String,
    properties: Vec<(&'static str, String)>,
}

impl Access {
    /// Reads the credentials as they are now.
    pub fn load(bootstrap: &str, security: &KafkaSecurity) -> Result<Self, Error> {
        let folder = env::var_os("PENSTOCK_KAFKA_CREDENTIALS").map_or_else(|| CREDENTIALS_PATH.into(), PathBuf::from);
        Ok(Self { bootstrap: bootstrap.to_owned(), properties: security.properties(&folder)? })
    }

    pub fn config(&self) -> ClientConfig {
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", &self.bootstrap);
        for (key, value) in &self.properties {
            config.set(*key, value);
        }
        config
    }
}
