//! A connection to NATS. The library would reconnect by itself and hide the outage, so a second connection is a failure.

use std::{
    future,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use async_nats::{Client, ConnectOptions, Event, Message, Request, ServerError, Subscriber, connection::State};
use bytes::Bytes;
use futures::StreamExt;
use penstock_runtime::connect::Unavailable;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use crate::{
    io::PATIENCE,
    protocols::peer::{DIAL_WITHIN, PING_EVERY, Peer},
};

/// How often a step on core NATS looks whether a stream has come to cover its subject.
pub const LOOK_EVERY: Duration = Duration::from_secs(5);
/// How many messages of core NATS may wait for Kafka.
const MOST_WAITING: usize = 16_384;
const MOST_COMPLAINTS: usize = 1000;
const LIST_STREAMS: &str = "$JS.API.STREAM.LIST";
const ASK_OTHERS_WITHIN: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(50);
/// The codes by which a server says that it, or the account, has no JetStream.
const NOT_ENABLED: [u64; 2] = [10039, 10076];

pub struct Link {
    pub client: Client,
    reports: Arc<Reports>,
    /// All of `INBOX.*`.
    replies: Subscriber,
    inbox: String,
    /// Why it is no use to ask about streams again.
    lack: Option<&'static str>,
}

#[derive(Default)]
struct Reports {
    /// The server's errors. It refuses a subject in this way, and goes on.
    complaints: Mutex<Vec<String>>,
    has_dropped: AtomicBool,
}

#[derive(Deserialize)]
pub struct JetStreamError {
    #[serde(default)]
    pub err_code: u64,
    #[serde(default)]
    pub description: String,
}

impl Link {
    pub async fn open(peer: &Peer) -> Result<Self, Unavailable> {
        let reports = Arc::new(Reports::default());
        let noted = reports.clone();
        let mut options = ConnectOptions::new()
            .name(&peer.client)
            .require_tls(peer.is_encrypted())
            .tls_client_config(peer.tls()?)
            .ignore_discovered_servers()
            .retain_servers_order()
            .max_reconnects(peer.endpoints.len())
            .connection_timeout(DIAL_WITHIN)
            .ping_interval(PING_EVERY)
            .subscription_capacity(MOST_WAITING)
            .event_callback(move |event| {
                noted.note(event);
                future::ready(())
            });
        if let Some((username, password)) = peer.login()? {
            options = options.user_and_password(username, password);
        }
        if let Some(token) = peer.token()? {
            options = options.token(token);
        }
        let addresses: Vec<String> = peer.endpoints.iter().map(|endpoint| format!("nats://{endpoint}")).collect();
        let client =
            options.connect(addresses).await.map_err(|why| peer.outage(format!("cannot be reached: {why}")))?;
        let inbox = client.new_inbox();
        let replies = client.subscribe(format!("{inbox}.*")).await.map_err(|why| peer.lost(why))?;
        Ok(Self { client, reports, replies, inbox, lack: None })
    }

    pub fn check(&self, peer: &Peer) -> Result<(), Unavailable> {
        let is_first = self.client.statistics().connects.load(Ordering::Relaxed) <= 1;
        if is_first && self.client.connection_state() == State::Connected {
            return Ok(());
        }
        Err(peer.lost("it has hung up, or stopped answering"))
    }

    /// Whether messages found no room since this was last asked.
    pub fn has_dropped(&self) -> bool {
        self.reports.has_dropped.swap(false, Ordering::Relaxed)
    }

    /// Whether the server has refused `Publish` or `Subscription` on this subject.
    pub fn is_refused(&self, action: &str, subject: &str) -> bool {
        let complaints = self.reports.complaints.lock().unwrap_or_else(PoisonError::into_inner);
        complaints.iter().any(|complaint| complaint.contains(&format!("{action} to {subject:?}")))
    }

    pub fn forget_refusals(&self) {
        self.reports.complaints.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    pub fn reply_to(&self, token: impl std::fmt::Display) -> String {
        format!("{}.{token}", self.inbox)
    }

    /// The next reply, with its token; or `None` after a moment.
    pub async fn reply(&mut self, peer: &Peer) -> Result<Option<(String, Message)>, Unavailable> {
        let Ok(Some(reply)) = timeout(TICK, self.replies.next()).await else {
            if self.is_refused("Subscription", &self.reply_to('*')) {
                return Err(peer.outage("does not let this user subscribe to `_INBOX.>`, where its answers come"));
            }
            return self.check(peer).map(|()| None);
        };
        Ok(Some((reply.subject.rsplit('.').next().unwrap_or_default().to_owned(), reply)))
    }

    /// Returns once the server has dealt with all that was sent, with the replies that came meanwhile.
    ///
    /// The library's `flush` only fills the socket. So this sends a message to itself, which comes back or is refused.
    pub async fn settle(&mut self, peer: &Peer) -> Result<Vec<(String, Message)>, Unavailable> {
        let (own, mut replies) = (self.reply_to("echo"), Vec::new());
        self.client.publish(own.clone(), Bytes::new()).await.map_err(|why| peer.lost(why))?;
        let echoed = async {
            while !self.is_refused("Publish", &own) {
                match self.reply(peer).await? {
                    Some((token, _)) if token == "echo" => break,
                    reply => replies.extend(reply),
                }
            }
            Ok::<(), Unavailable>(())
        };
        peer.awaited(echoed).await??;
        // The server's errors reach us through another task, which may not have had its turn.
        let _ = tokio::spawn(tokio::task::yield_now()).await;
        self.check(peer).map(|()| replies)
    }

    /// The name of the stream that stores all of these subjects.
    ///
    /// Only JetStream's own word that there is none counts if `had_stream`, or if this server has JetStream.
    pub async fn stream_of(
        &mut self,
        peer: &Peer,
        subjects: &str,
        had_stream: bool,
    ) -> Result<Option<String>, Unavailable> {
        let down = |why: &str| peer.outage(format!("has no JetStream for `{subjects}` at the moment: {why}"));
        let absent = |why: &str| if had_stream { Err(down(why)) } else { Ok(None) };
        if let Some(why) = self.lack {
            return absent(why);
        }
        // Another server of its cluster may have JetStream. If none has, a subscriber to `>` makes for silence.
        let is_here = self.client.server_info().jetstream;
        let question = Request::new().payload(json!({"subject": subjects}).to_string().into());
        let question = question.timeout(Some(if is_here { PATIENCE } else { ASK_OTHERS_WITHIN }));
        let refusal = async {
            while !self.is_refused("Publish", LIST_STREAMS) {
                tokio::time::sleep(TICK).await;
            }
        };
        let answer = tokio::select! {
            answer = self.client.send_request(LIST_STREAMS, question) => Some(answer),
            () = refusal => None,
        };
        self.check(peer)?;
        let answer = match answer {
            Some(Ok(answer)) => answer,
            Some(Err(why)) if is_here => return Err(down(&why.to_string())),
            Some(Err(_)) => return absent(self.lack.insert("it is switched off")),
            None => return absent(self.lack.insert("this user may not publish to `$JS.API.>`")),
        };
        let listing: Listing = serde_json::from_slice(&answer.payload).map_err(|why| down(&why.to_string()))?;
        match listing.error {
            Some(error) if NOT_ENABLED.contains(&error.err_code) => return absent(&error.description),
            Some(error) => return Err(down(&error.description)),
            None if listing.missing.is_some_and(|names| !names.is_empty()) => return Err(down("a stream is offline")),
            None => {}
        }
        let mut streams = listing.streams.into_iter().flatten().map(|stream| stream.config);
        Ok(streams.find(|it| it.subjects.iter().any(|wide| covers(wide, subjects))).map(|it| it.name))
    }
}

impl Reports {
    fn note(&self, event: Event) {
        match event {
            Event::SlowConsumer(_) => self.has_dropped.store(true, Ordering::Relaxed),
            Event::ServerError(ServerError::Other(complaint)) => {
                let mut complaints = self.complaints.lock().unwrap_or_else(PoisonError::into_inner);
                complaints.truncate(MOST_COMPLAINTS);
                complaints.push(complaint);
            }
            _ => {}
        }
    }
}

/// The library's own listing passes over the streams that are offline.
#[derive(Deserialize)]
struct Listing {
    error: Option<JetStreamError>,
    streams: Option<Vec<Listed>>,
    missing: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Listed {
    config: StreamConfig,
}

#[derive(Deserialize)]
struct StreamConfig {
    name: String,
    #[serde(default)]
    subjects: Vec<String>,
}

/// Whether each subject that `narrow` matches is one that `wide` does.
fn covers(wide: &str, narrow: &str) -> bool {
    let mut narrow = narrow.split('.');
    for level in wide.split('.') {
        match (level, narrow.next()) {
            (">", Some(_)) => return true,
            (_, None | Some(">")) => return false,
            (level, Some(other)) if level != "*" && level != other => return false,
            _ => {}
        }
    }
    narrow.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::covers;

    #[test]
    fn a_stream_that_stores_only_some_of_the_subjects_does_not_cover_them() {
        for (wide, narrow) in [("a.>", "a.b.*"), ("a.>", "a.>"), ("a.*", "a.b"), ("a.*", "a.*"), ("a", "a")] {
            assert!(covers(wide, narrow), "{wide} {narrow}");
        }
        for (wide, narrow) in [("a.>", "a"), ("a.*", "a.>"), ("a.b", "a.*"), ("a.*", "a.b.c"), ("a.b", "a")] {
            assert!(!covers(wide, narrow), "{wide} {narrow}");
        }
    }
}
