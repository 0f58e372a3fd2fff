//! Fetches a URL again and again.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use penstock_model::{duration::Duration as Stated, invocation::Transport};
use penstock_runtime::{
    connect::{
        Inbox, Intake, Memory, Message, Unavailable, Writing,
        http::{Address, Client, Header, Login, Reply, Request, header},
    },
    formats::Writer,
};
use penstock_sdk::{Setup, SetupError};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::adapting::{Ticker, fed_stream, is_public};

/// The keys of its memory, which is about the last reply that was landed.
const ETAG: &str = "etag";
const LAST_MODIFIED: &str = "last-modified";
const DIGEST: &str = "sha256";
const LONGEST_VALIDATOR: usize = 1024;
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(24 * 3600);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    #[serde(flatten)]
    address: Address,
    #[serde(flatten)]
    login: Login,
    #[serde(default)]
    headers: Vec<Header>,
    interval: Stated,
    timeout: Stated,
    only_changes: bool,
}

pub struct HttpPoll {
    with: Parameters,
    client: Client,
    accept: String,
    ticker: Ticker,
    failures: u32,
}

impl Intake for HttpPoll {
    fn new(setup: &Setup<'_>, _: &Writing) -> Result<Self, SetupError> {
        let (with, (fields, stream)) = (setup.parameters::<Parameters>()?, fed_stream(setup)?);
        let writer = Writer::new(&Transport { format: stream.format.clone(), ..Transport::default() }, fields);
        let accept = writer.map_or("*/*".to_owned(), |writer| format!("{}, */*;q=0.1", writer.media_type()));
        let (client, ticker) = (Client::new(with.login.clone(), with.timeout.into()), Ticker::new(with.interval));
        Ok(Self { with, client, accept, ticker, failures: 0 })
    }

    /// It keeps its own pace after a failure, as the runtime's would exhaust the quota of a service that is polled hourly.
    fn receive(&mut self, inbox: &mut Inbox, wait: Duration) -> Result<(), Unavailable> {
        if self.ticker.ticks(wait) {
            inbox.flaw = self.poll(inbox).err();
            self.failures = if inbox.flaw.is_some() { self.failures.saturating_add(1) } else { 0 };
            if let Some(outage) = &inbox.flaw {
                let backoff = Duration::from_secs(1 << (self.failures - 1).min(9)).min(self.ticker.interval);
                self.ticker.next_in(backoff.max(outage.asked_wait().min(LONGEST_ASKED_WAIT)));
            }
        }
        Ok(())
    }
}

impl HttpPoll {
    fn poll(&mut self, inbox: &mut Inbox) -> Result<(), Unavailable> {
        let mut request = Request::get(self.with.address.read()?).header(header::ACCEPT, &self.accept);
        // A date is only good to the second, so it is the second choice.
        let validators = [(header::IF_NONE_MATCH, ETAG), (header::IF_MODIFIED_SINCE, LAST_MODIFIED)];
        let known = validators.into_iter().find_map(|(name, key)| Some((name, inbox.memory.get(key)?)));
        if let Some((name, value)) = known.filter(|_| self.with.only_changes) {
            request = request.header(name, value);
        }
        let reply = self.client.send(Header::set_all(&self.with.headers, request)?, &[])?;
        match reply.status {
            304 => {}
            200..300 if reply.body.is_empty() => {}
            200..300 if self.with.only_changes && !remember(&reply, &mut inbox.memory) => {}
            200..300 => {
                // These repeat the URL, with any key that it holds.
                let is_kept = |name: &str| is_public(name) && !["link", "location", "content-location"].contains(&name);
                let public = reply.headers.iter().filter(|(name, _)| is_kept(name.as_str()));
                let headers: Vec<_> =
                    public.map(|(name, value)| (name.to_string(), value.as_bytes().to_vec())).collect();
                inbox.push(Message { key: self.path().map(str::as_bytes), headers: &headers, payload: &reply.body });
            }
            _ => return Err(reply.outage()),
        }
        Ok(())
    }

    /// Without its first slash. That of a secret URL is not told.
    fn path(&self) -> Option<&str> {
        self.with.address.url.as_ref()?.split(['?', '#']).next()?.splitn(4, '/').nth(3)
    }
}

/// Whether the body differs from the one before.
fn remember(reply: &Reply, memory: &mut Memory) -> bool {
    for key in [ETAG, LAST_MODIFIED] {
        match reply.headers.get(key).and_then(|value| value.to_str().ok()).filter(|it| it.len() <= LONGEST_VALIDATOR) {
            Some(value) => memory.set(key, value),
            None => memory.remove(key),
        }
    }
    let digest = BASE64_STANDARD.encode(Sha256::digest(&reply.body));
    let is_new = memory.get(DIGEST) != Some(digest.as_str());
    memory.set(DIGEST, &digest);
    is_new
}
