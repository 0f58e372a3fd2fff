//! `Broker`: how to reach a message broker.

use std::{fmt, net::Ipv6Addr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::KeyRef;
use crate::{
    is_default,
    schema::{any_value, number_or_text},
};

/// How to reach a message broker other than the installation's own Kafka.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BrokerSpec {
    /// What it is, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// What it speaks: `kafka`, `mqtt`, `jms`, `websocket` or `nats`.
    pub protocol: String,
    /// Where it listens: `HOST:PORT` or a URL; several are separated by commas.
    pub address: String,
    /// Connect over TLS.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tls: Option<Tls>,
    /// Log in with a name and a password.
    #[serde(default, skip_serializing_if = "is_default")]
    pub credentials: Option<Credentials>,
    /// For `nats` and `websocket`: log in with a token, which is in a Secret of the same namespace.
    #[serde(default, skip_serializing_if = "is_default")]
    pub token: Option<KeyRef>,
    /// For `kafka`: how `credentials` are proven; `SCRAM-SHA-512` unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sasl_mechanism: Option<SaslMechanism>,
    /// For `mqtt`: `5` or `3.1.1`. Unless stated it is 5, and 3.1.1 if the broker refuses that.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "number_or_text")]
    #[schemars(schema_with = "any_value")]
    pub mqtt_version: Option<String>,
    /// How the names of Penstock's sessions and subscriptions start; `penstock` unless stated. Installations that share
    /// a broker each need their own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub client_name: Option<String>,
}

/// How a name and a password are proven to Kafka.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum SaslMechanism {
    #[serde(rename = "PLAIN")]
    Plain,
    #[serde(rename = "SCRAM-SHA-256")]
    ScramSha256,
    #[default]
    #[serde(rename = "SCRAM-SHA-512")]
    ScramSha512,
}

impl SaslMechanism {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "PLAIN",
            Self::ScramSha256 => "SCRAM-SHA-256",
            Self::ScramSha512 => "SCRAM-SHA-512",
        }
    }
}

/// One of the addresses of a Broker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    /// An IPv6 address has its brackets.
    pub host: String,
    pub port: u16,
    pub is_encrypted: bool,
    /// Of a WebSocket's URL; else empty.
    pub path: String,
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// A protocol's URL schemes, the usual one first, and its port: without TLS, and with it.
type Addressing = [(&'static [&'static str], u16); 2];

fn addressing(protocol: &str) -> Option<Addressing> {
    Some(match protocol {
        "kafka" => [(&["kafka", "plaintext", "sasl_plaintext"], 9092), (&["ssl", "sasl_ssl"], 9093)],
        "mqtt" => [(&["mqtt", "tcp"], 1883), (&["mqtts", "ssl", "tls"], 8883)],
        "jms" => [(&["amqp"], 5672), (&["amqps", "amqp+ssl"], 5671)],
        "websocket" => [(&["ws", "http"], 80), (&["wss", "https"], 443)],
        "nats" => [(&["nats"], 4222), (&["tls"], 4222)],
        _ => return None,
    })
}

impl BrokerSpec {
    /// All that a client of it reads from Secrets.
    pub fn secrets(&self) -> impl Iterator<Item = &KeyRef> {
        let tls = self.tls.iter().flat_map(|tls| [&tls.ca, &tls.certificate, &tls.key]).flatten();
        let credentials = self.credentials.iter().flat_map(|it| [&it.username, &it.password]);
        tls.chain(credentials).chain(&self.token)
    }

    /// Its addresses, of which there is at least one; or what is wrong with them. For a protocol that Penstock does not
    /// speak there are none.
    pub fn endpoints(&self) -> Result<Vec<Endpoint>, String> {
        let Some(addressing) = addressing(&self.protocol) else { return Ok(Vec::new()) };
        let all = self.address.split(',').map(|address| self.endpoint(address.trim(), addressing));
        let all = all.collect::<Result<Vec<_>, _>>()?;
        if all.iter().any(|endpoint| endpoint.is_encrypted != all[0].is_encrypted) {
            return Err("only some of its addresses use TLS".to_owned());
        }
        Ok(all)
    }

    fn endpoint(&self, address: &str, [plain, secure]: Addressing) -> Result<Endpoint, String> {
        let (scheme, rest) = address.split_once("://").unwrap_or((plain.0[0], address));
        let scheme = scheme.to_ascii_lowercase();
        let is_secure = secure.0.contains(&scheme.as_str());
        if !is_secure && !plain.0.contains(&scheme.as_str()) {
            let (protocol, plain, secure) = (&self.protocol, plain.0[0], secure.0[0]);
            return Err(format!("`{protocol}` is spoken over `{plain}://` or `{secure}://`, and not `{scheme}://`"));
        }
        let (server, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let path = path.trim_end_matches('/');
        if !path.is_empty() && self.protocol != "websocket" || rest.contains(['?', '#', '@']) {
            return Err("an address has more than a host and a port".to_owned());
        }
        let is_encrypted = is_secure || self.tls.is_some();
        let (host, port) = match server.rsplit_once(':').filter(|_| !server.ends_with(']')) {
            Some((host, port)) => (host, port.parse().ok().filter(|port| *port != 0)),
            None => (server, Some(if is_encrypted { secure.1 } else { plain.1 })),
        };
        let is_name = !host.is_empty() && host.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it));
        let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
        match port.filter(|_| is_name || bracketed.is_some_and(|host| host.parse::<Ipv6Addr>().is_ok())) {
            Some(port) => Ok(Endpoint { host: host.to_owned(), port, is_encrypted, path: path.to_owned() }),
            None => Err(format!("`{server}` is not of the form HOST:PORT")),
        }
    }
}

/// The certificates of a TLS connection, each in a Secret of the same namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tls {
    /// The authority that signed the broker's certificate; the public ones unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ca: Option<KeyRef>,
    /// The client's own certificate, for mutual TLS.
    #[serde(default, skip_serializing_if = "is_default")]
    pub certificate: Option<KeyRef>,
    /// The private key of that certificate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Option<KeyRef>,
}

/// A name and a password, each in a Secret of the same namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Credentials {
    /// The user's name.
    pub username: KeyRef,
    /// The password.
    pub password: KeyRef,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(protocol: &str, address: &str) -> Result<String, String> {
        let spec = BrokerSpec { protocol: protocol.into(), address: address.into(), ..BrokerSpec::default() };
        let show = |it: &Endpoint| format!("{}{it}{}", if it.is_encrypted { "TLS " } else { "" }, it.path);
        Ok(spec.endpoints()?.iter().map(show).collect::<Vec<_>>().join(", "))
    }

    #[test]
    fn addresses_are_read_as_people_write_them() {
        assert_eq!(read("mqtt", "one, tcp://two:1884/").unwrap(), "one:1883, two:1884");
        assert_eq!(read("mqtt", "mqtts://[::1]").unwrap(), "TLS [::1]:8883");
        assert_eq!(read("kafka", "SASL_SSL://[::1]:9").unwrap(), "TLS [::1]:9");
        assert_eq!(read("websocket", "wss://feed/v2/").unwrap(), "TLS feed:443/v2");
        assert_eq!(read("zenoh", "tcp/host:7447").unwrap(), "");
    }

    #[test]
    fn addresses_that_lead_nowhere_are_refused() {
        for address in ["", "a,", "a:b", "a:0", "a:65536", "a b", "::1", "ws://a", "a/b", "u:p@a", "a,mqtts://b"] {
            assert!(read("mqtt", address).is_err(), "{address}");
        }
    }
}
