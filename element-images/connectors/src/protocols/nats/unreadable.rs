//! The library drops its connection at a message whose headers it cannot read, and JetStream would send that again
//! for ever. So after a lost connection, what is unacknowledged is searched for such messages.

use async_nats::{Client, HeaderName, Subject, jetstream::consumer::Info};
use base64::{Engine, prelude::BASE64_STANDARD};
use penstock_runtime::{Reason, connect::Inbox};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
struct Answer {
    message: Stored,
}

/// Headers and payload are in Base64.
#[derive(Deserialize)]
struct Stored {
    subject: String,
    seq: u64,
    #[serde(default)]
    hdrs: String,
    #[serde(default)]
    data: String,
}

/// Makes dead letters of them, and adds the subjects by which they are acknowledged.
pub async fn set_aside(client: &Client, consumer: &Info, inbox: &mut Inbox, unacknowledged: &mut Vec<Subject>) {
    let (stream, mut after) = (&consumer.stream_name, consumer.ack_floor.stream_sequence);
    while consumer.num_ack_pending > 0 && !inbox.is_full() {
        let question = json!({"seq": after + 1, "next_by_subj": consumer.config.filter_subject}).to_string();
        let answer = client.request(format!("$JS.API.STREAM.MSG.GET.{stream}"), question.into()).await;
        let found = answer.ok().and_then(|answer| serde_json::from_slice::<Answer>(&answer.payload).ok());
        let was_sent = |it: &Stored| it.seq > after && it.seq <= consumer.delivered.stream_sequence;
        let Some(Stored { subject, seq, hdrs, data }) = found.map(|it| it.message).filter(was_sent) else { return };
        if !hdrs.is_empty() && !are_readable(&BASE64_STANDARD.decode(hdrs).unwrap_or_default()) {
            let why = format!("on {subject}: its headers are not lines of `NAME: VALUE` in UTF-8");
            inbox.set_aside(Reason::Undecodable, why, &BASE64_STANDARD.decode(data).unwrap_or_default());
            unacknowledged.push(format!("$JS.ACK.{stream}.{}.1.{seq}.0.0.0", consumer.name).into());
        }
        after = seq;
    }
}

fn are_readable(headers: &[u8]) -> bool {
    let Ok(mut lines) = str::from_utf8(headers).map(str::lines) else { return false };
    let is_header = |line: &str| line.split_once(':').is_some_and(|(name, _)| name.parse::<HeaderName>().is_ok());
    lines.next().is_some_and(|first| first.starts_with("NATS/1.0"))
        && lines.all(|line| line.is_empty() || line.starts_with(char::is_whitespace) || is_header(line))
}
