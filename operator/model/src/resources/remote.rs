//! An element that runs elsewhere, and how its proxy talks to its host.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{KeyRef, Tls};
use crate::is_default;

/// Where an element's host is, and how to get in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Remote {
    /// The element's address at its host.
    pub url: String,
    /// The bearer token that the host asks for, in a Secret of the pipeline's namespace.
    #[serde(default, skip_serializing_if = "is_default")]
    pub token: Option<KeyRef>,
    /// For `https`: the host's authority, unless it is a public one, and a certificate for mutual TLS.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tls: Tls,
}

impl Remote {
    /// All that its proxy reads from Secrets.
    pub fn secrets(&self) -> impl Iterator<Item = &KeyRef> {
        [&self.token, &self.tls.ca, &self.tls.certificate, &self.tls.key].into_iter().flatten()
    }
}

/// What a host says of one invocation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HostReport {
    pub version: u32,
    pub state: HostedState,
    /// Why it is not running.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: String,
    /// What a pod would serve as `/metrics`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub metrics: String,
    /// What a pod would serve as `/findings`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub findings: serde_json::Map<String, serde_json::Value>,
}

impl HostReport {
    /// The version of the protocol between proxy and host.
    pub const VERSION: u32 = 1;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HostedState {
    /// As a pod that is not ready.
    #[default]
    Waiting,
    Running,
    /// It has crashed or hangs, and the host tries again.
    Failed,
}
