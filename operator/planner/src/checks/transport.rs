//! Protocols, formats and topics.

use penstock_model::resources::{SENML, SPARKPLUG, lists_measurements};
use penstock_model::{formats::FORMATS, invocation::NATIVE_FORMAT};

use crate::{Code, Options, Path, context::Context, names, wording::list};

pub const KAFKA: &str = "kafka";
pub const JSON: &str = "json";
/// In an element's groundings, stands for every protocol or format.
pub const ANY: &str = "any";
const PROTOCOLS: [&str; 5] = [KAFKA, "mqtt", "jms", "websocket", "nats"];

/// Whether Penstock's own images speak it.
pub fn is_spoken(protocol: &str) -> bool {
    PROTOCOLS.contains(&protocol)
}

pub fn protocol(name: &str, path: &Path, code: Code, cx: &mut Context<'_>) {
    spelling(name, "protocol", &PROTOCOLS, path, code, cx);
}

pub fn format(name: &str, path: &Path, code: Code, cx: &mut Context<'_>) {
    if name == NATIVE_FORMAT {
        cx.error(code, path, "the format `native` is for Penstock's own topics").advise("use `json`");
    } else if code == Code::InvalidParameter && lists_measurements(name) {
        cx.error(code, path, format!("Penstock reads `{name}`, but does not write it")).advise("use `json`");
    } else {
        spelling(name, "format", &[&FORMATS[..], &[SENML, SPARKPLUG]].concat(), path, code, cx);
    }
}

/// An element may speak something that Penstock has never heard of, so only a slip of the pen is refused.
fn spelling(name: &str, what: &str, known: &[&str], path: &Path, code: Code, cx: &mut Context<'_>) {
    if known.contains(&name) {
        return;
    }
    let is_slip = |known: &&&str| strsim::osa_distance(&name.to_lowercase(), known) <= 1;
    if !names::is_step_name(name) {
        cx.error(code, path, format!("`{name}` is not the name of a {what}")).advise(names::STEP_NAME_RULE);
    } else if let Some(meant) = known.iter().find(is_slip) {
        cx.error(code, path, format!("there is no {what} `{name}`")).with_help(format!("did you mean `{meant}`?"));
    }
}

/// A topic that a manifest names.
pub fn topic(name: &str, protocol: &str, path: &Path, code: Code, cx: &mut Context<'_>) {
    if name.starts_with(names::RESERVED_PREFIX) {
        cx.error(code, path, format!("the topic `{name}` starts with `penstock.`, which is kept for Penstock's own"))
            .advise("choose another name; to share a step's events with other pipelines, use `exports`");
    } else if name.is_empty() || protocol == KAFKA && !names::is_kafka_topic(name) {
        cx.error(code, path, format!("`{name}` is not a valid topic"))
            .advise("use up to 249 ASCII letters, digits, `.`, `_` and `-`");
    }
}

/// A user's Kafka topic must be among those that the namespace in `cx` is granted. That holds on a Broker too, whose
/// address may be one more name of the installation's Kafka.
pub fn granted(name: &str, options: &Options, path: &Path, cx: &mut Context<'_>) {
    let namespace = &cx.resource.namespace;
    let prefixes = options.topic_grants.get(namespace).map_or(&[][..], Vec::as_slice);
    if options.topic_grants.is_empty() || prefixes.iter().any(|prefix| name.starts_with(prefix)) {
        return;
    }
    let help = match prefixes {
        [] => "it is granted none; the chart's `kafka.topicGrants` can give it a prefix".to_owned(),
        _ => format!("its topics start with {}", list(prefixes, "or")),
    };
    let message = format!("the topic `{name}` is not granted to namespace `{namespace}`");
    cx.error(Code::TopicNotGranted, path, message).with_help(help);
}
