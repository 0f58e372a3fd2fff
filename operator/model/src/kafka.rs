//! How clients prove themselves to the installation's Kafka.

use std::{
    fs, io,
    path::{Path, PathBuf},
    str::FromStr,
};

use serde::{Deserialize, Serialize};

use crate::is_default;

/// The Secret that holds a namespace's credentials.
pub const CREDENTIALS_SECRET: &str = "penstock-kafka";
/// Where a pod finds them, unless `PENSTOCK_KAFKA_CREDENTIALS` names another folder.
pub const CREDENTIALS_PATH: &str = "/etc/penstock/kafka";

/// What the broker asks of its clients. It holds no secret; the default asks nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KafkaSecurity {
    #[serde(default, skip_serializing_if = "is_default")]
    pub tls: bool,
    /// Mutual TLS, which implies `tls`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub client_certificate: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sasl: Option<Sasl>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sasl {
    #[serde(rename = "SCRAM-SHA-256")]
    ScramSha256,
    #[serde(rename = "SCRAM-SHA-512")]
    ScramSha512,
}

#[derive(Debug, thiserror::Error)]
#[error("the Kafka credential {path} cannot be read ({cause}); the Secret that is mounted there needs this key")]
pub struct CredentialError {
    path: PathBuf,
    cause: io::Error,
}

impl KafkaSecurity {
    /// Whether clients need no credentials.
    pub fn is_open(&self) -> bool {
        is_default(self)
    }

    /// librdkafka's properties, from the files `ca.crt`, `tls.crt`, `tls.key`, `username` and `password` in `folder`.
    /// They hold the files' contents, so they differ after a rotation, and must not be logged.
    pub fn properties(&self, folder: &Path) -> Result<Vec<(&'static str, String)>, CredentialError> {
        let read = |name: &str| {
            let path = folder.join(name);
            // `echo` and editors end a file with a newline, which is no part of a password.
            let text = fs::read_to_string(&path).map(|text| text.trim_end_matches(['\r', '\n']).to_owned());
            text.map_err(|cause| CredentialError { path, cause })
        };
        let is_encrypted = self.tls || self.client_certificate;
        let protocol = match (is_encrypted, self.sasl) {
            (false, None) => return Ok(Vec::new()),
            (true, None) => "ssl",
            (false, Some(_)) => "sasl_plaintext",
            (true, Some(_)) => "sasl_ssl",
        };
        let mut properties = vec![("security.protocol", protocol.to_owned())];
        if is_encrypted {
            properties.push(match read("ca.crt") {
                Err(error) if error.cause.kind() == io::ErrorKind::NotFound => ("ssl.ca.location", "probe".to_owned()),
                authority => ("ssl.ca.pem", authority?),
            });
        }
        if self.client_certificate {
            properties.extend([("ssl.certificate.pem", read("tls.crt")?), ("ssl.key.pem", read("tls.key")?)]);
        }
        if let Some(sasl) = self.sasl {
            properties.push(("sasl.mechanism", sasl.name().to_owned()));
            properties.extend([("sasl.username", read("username")?), ("sasl.password", read("password")?)]);
        }
        Ok(properties)
    }
}

impl Sasl {
    pub fn name(self) -> &'static str {
        match self {
            Self::ScramSha256 => "SCRAM-SHA-256",
            Self::ScramSha512 => "SCRAM-SHA-512",
        }
    }
}

impl FromStr for Sasl {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = [Self::ScramSha256, Self::ScramSha512].into_iter().find(|it| it.name() == name);
        found.ok_or_else(|| format!("`{name}` is neither SCRAM-SHA-256 nor SCRAM-SHA-512"))
    }
}
