//! Brokers, and the topics that are published to there.

use penstock_model::resources::BrokerSpec;

use super::transport::{self, KAFKA};
use crate::{Code, Path, context::Context, names, wording::list};

const MQTT_VERSIONS: [&str; 3] = ["5", "5.0", "3.1.1"];

pub fn broker(spec: &BrokerSpec, cx: &mut Context<'_>) {
    let path = Path::spec();
    transport::protocol(&spec.protocol, &path.join("protocol"), Code::InvalidManifest, cx);
    address(spec, &path.join("address"), cx);
    if spec.tls.as_ref().is_some_and(|tls| tls.certificate.is_some() != tls.key.is_some()) {
        cx.invalid(&path.join("tls"), "mutual TLS needs both `certificate` and `key`");
    }
    let particular: [(&str, bool, &[&str]); 3] = [
        ("token", spec.token.is_some(), &["nats", "websocket"]),
        ("saslMechanism", spec.sasl_mechanism.is_some(), &[KAFKA]),
        ("mqttVersion", spec.mqtt_version.is_some(), &["mqtt"]),
    ];
    for (key, is_stated, protocols) in particular {
        if is_stated && transport::is_spoken(&spec.protocol) && !protocols.contains(&spec.protocol.as_str()) {
            cx.invalid(&path.join(key), format!("`{key}` is only for {}", list(protocols, "and")));
        }
    }
    if spec.token.is_some() && spec.credentials.is_some() {
        cx.invalid(&path.join("token"), "it has both `credentials` and a `token`").advise("keep one of them");
    }
    if spec.sasl_mechanism.is_some() && spec.credentials.is_none() {
        cx.invalid(&path.join("saslMechanism"), "`saslMechanism` needs `credentials`");
    }
    if let Some(version) = spec.mqtt_version.as_deref().filter(|it| !MQTT_VERSIONS.contains(it)) {
        cx.invalid(&path.join("mqttVersion"), format!("`{version}` is no version of MQTT that Penstock speaks"))
            .advise("write 5 or 3.1.1");
    }
    if let Some(name) = spec.client_name.as_deref().filter(|it| !names::is_step_name(it)) {
        cx.invalid(&path.join("clientName"), format!("`{name}` is not a valid name")).advise(names::STEP_NAME_RULE);
    }
}

fn address(spec: &BrokerSpec, path: &Path, cx: &mut Context<'_>) {
    let has_password = spec
        .address
        .rsplit_once('@')
        .is_some_and(|(before, _)| before.split_once("://").map_or(before, |(_, login)| login).contains(':'));
    if spec.address.trim().is_empty() {
        cx.invalid(path, "its address is empty").advise("write HOST:PORT");
    } else if has_password {
        cx.invalid(path, "its address holds a password, which all who may read the Broker would see")
            .advise("put the name and the password in a Secret, and refer to them under `credentials`");
    } else if let Err(why) = spec.endpoints() {
        // Only a warning: an element of one's own may understand it, and files can be run without it.
        cx.warning(Code::UnusableAddress, path, format!("Penstock cannot connect to it: {why}"))
            .advise("write HOST:PORT or SCHEME://HOST:PORT, and separate several by commas");
    }
}

/// A message goes to one topic.
pub fn published_topic(topic: &str, protocol: &str, path: &Path, cx: &mut Context<'_>) {
    let has_level = |separator: char, bad: &[&str]| topic.split(separator).any(|level| bad.contains(&level));
    let other_kind = topic.split_once("://").is_some_and(|(kind, _)| !["queue", "topic"].contains(&kind));
    let problem = match protocol {
        KAFKA => return,
        _ if topic.is_empty() => return,
        "mqtt" if topic.contains(['+', '#']) => "it has a wildcard",
        "nats" | "jms" if has_level('.', &["*", ">"]) => "it has a wildcard",
        "mqtt" | "nats" if topic.contains(['{', '}']) => "it is no template; name fields under `levels` instead",
        "nats" if has_level('.', &[""]) || topic.contains(char::is_whitespace) => "a level is empty or holds a space",
        "jms" if other_kind => "it starts with neither `queue://` nor `topic://`",
        "websocket" if topic.contains(|it: char| !it.is_ascii_graphic()) => "a URL's path must be percent-encoded",
        _ => return,
    };
    cx.error(Code::InvalidParameter, path, format!("nothing can be published to `{topic}`: {problem}"));
}
