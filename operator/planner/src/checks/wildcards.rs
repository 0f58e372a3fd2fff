//! Wildcards in the topic of a stream.

use super::transport::KAFKA;
use crate::{Path, context::Context};

/// How a protocol writes its topics.
struct Syntax {
    separator: char,
    one_level: char,
    the_rest: char,
}

const MQTT: Syntax = Syntax { separator: '/', one_level: '+', the_rest: '#' };
const DOTTED: Syntax = Syntax { separator: '.', one_level: '*', the_rest: '>' };

fn syntax(protocol: &str) -> Option<Syntax> {
    match protocol {
        "mqtt" => Some(MQTT),
        "nats" | "jms" => Some(DOTTED),
        _ => None,
    }
}

/// What stands between the levels of a topic. A Kafka key that has levels is as a rule an MQTT topic.
pub fn separator(protocol: &str) -> char {
    syntax(protocol).unwrap_or(MQTT).separator
}

/// The levels of the topics that a subscription is for, and whether any number of others may follow them.
pub fn levels<'a>(topic: &'a str, protocol: &str) -> Option<(Vec<&'a str>, bool)> {
    let syntax = syntax(protocol)?;
    let shared = topic.strip_prefix("$share/").and_then(|rest| rest.split_once('/'));
    let mut levels: Vec<_> = shared.map_or(topic, |(_, filter)| filter).split(syntax.separator).collect();
    let is_open = levels.pop_if(|last| last.chars().eq([syntax.the_rest])).is_some();
    Some((levels, is_open))
}

/// Whether a subscription gets what is published to a topic.
pub fn covers(subscription: &str, topic: &str, protocol: &str) -> bool {
    let Some((syntax, (wanted, is_open))) = syntax(protocol).zip(levels(subscription, protocol)) else {
        return subscription == topic;
    };
    let given: Vec<_> = topic.split(syntax.separator).collect();
    (given.len() == wanted.len() || is_open && given.len() > wanted.len())
        && wanted.iter().zip(given).all(|(wanted, given)| *wanted == given || wanted.chars().eq([syntax.one_level]))
}

/// Returns whether they are fine.
pub fn check(topic: &str, protocol: &str, path: &Path, cx: &mut Context<'_>) -> bool {
    if protocol == KAFKA && topic.contains(['*', '+', '#', '>', '^']) {
        cx.invalid(path, format!("`{topic}` has a wildcard, but a stream on Kafka reads one topic")).advise(
            "if it is on MQTT, NATS or JMS, state `protocol`; \
                 else declare a stream for each topic, and bring them together with a `union` step",
        );
        return false;
    }
    let Some((Syntax { separator, one_level, the_rest }, (levels, _))) = syntax(protocol).zip(levels(topic, protocol))
    else {
        return true;
    };
    let foreign = if protocol == "mqtt" { DOTTED } else { MQTT };
    let is = |level: &str, sign: char| level.chars().eq([sign]);
    let is_foreign = |level: &str| is(level, foreign.one_level) || is(level, foreign.the_rest);
    let problem = if levels.iter().any(|level| is(level, the_rest)) {
        format!("`{the_rest}` is not its last level")
    } else if let Some(level) = levels.iter().find(|it| it.contains([one_level, the_rest]) && !is(it, one_level)) {
        format!("the wildcard in `{level}` is only a part of a level")
    } else if let Some(sign) = topic.split([separator, '/']).find(|level| is_foreign(level)) {
        format!("`{sign}` is no wildcard in {protocol}")
    } else if protocol == "nats" && levels.iter().any(|level| level.is_empty() || level.contains(char::is_whitespace)) {
        "a level is empty or holds a space".to_owned()
    } else {
        return true;
    };
    cx.invalid(path, format!("`{topic}` is not a valid topic: {problem}")).with_help(format!(
        "`{one_level}` stands for one level, and `{the_rest}` at the end for all the rest, \
         as in `plant{separator}{one_level}{separator}pumps{separator}{the_rest}`"
    ));
    false
}
