//! Indexes events through the bulk API, which Elasticsearch and OpenSearch share.

mod mapping;

use penstock_model::{duration::Duration, resources::KeyRef};
use penstock_runtime::connect::{
    Numbered, Receipt, Setback, Sink, Unavailable, Writing,
    http::{Client, Method, Reply, Request, header},
    secrets,
};
use penstock_sdk::{Setup, SetupError};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::json;

use self::mapping::Mapping;
use crate::storing::Portion;

/// Errors that come with status 400 for a document, but are about the index or the cluster.
const NOT_THE_DOCUMENT: [&str; 6] = [
    "index_closed_exception",
    "invalid_index_name_exception",
    "validation_exception",
    "no write index",
    "pipeline with id",
    "Limit of total fields",
];
const LONGEST_REASON: usize = 500;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    url: String,
    index: String,
    api_key: Option<KeyRef>,
    timeout: Duration,
}

pub struct Elasticsearch {
    index: Index,
    portion: Portion,
}

struct Index {
    client: Client,
    url: String,
    api_key: Option<KeyRef>,
    mapping: Mapping,
    /// False again after an outage, from which a server may come back empty.
    is_mapped: bool,
}

#[derive(Deserialize)]
struct Bulk {
    items: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    create: Outcome,
}

#[derive(Deserialize)]
struct Outcome {
    status: u16,
    #[serde(default)]
    error: Problem,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Problem {
    r#type: String,
    reason: Option<String>,
}

impl Sink for Elasticsearch {
    fn new(setup: &Setup<'_>, _: &Writing) -> Result<Self, SetupError> {
        let Parameters { url, index, api_key, timeout } = setup.parameters()?;
        let url = format!("{}/{}", url.trim_end_matches('/'), utf8_percent_encode(&index, NON_ALPHANUMERIC));
        let (client, mapping) = (Client::new(setup.parameters()?, timeout.into()), Mapping::new(setup.fields(0)));
        Ok(Self { index: Index { client, url, api_key, mapping, is_mapped: false }, portion: Portion::default() })
    }

    fn send(&mut self, events: &[Numbered<'_>], receipt: &mut Receipt) -> Result<(), Unavailable> {
        if !self.index.is_mapped {
            self.index.check()?;
        }
        self.portion.send(events, receipt, |events, receipt| self.index.bulk(events, receipt))
    }

    fn check(&mut self) -> Result<(), Unavailable> {
        self.index.check()
    }
}

impl Index {
    fn request(&mut self, method: Method, path: &str, body: &[u8]) -> Result<Reply, Unavailable> {
        let media_type = if method == Method::POST { "application/x-ndjson" } else { "application/json" };
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        if let Some(key) = &self.api_key {
            request = request.header(header::AUTHORIZATION, format!("ApiKey {}", secrets::read(key)?));
        }
        let reply = self.client.send(request.header(header::CONTENT_TYPE, media_type), body);
        self.is_mapped &= reply.is_ok();
        reply
    }

    /// Creates the index, or adds the fields that it lacks. A user who may only write leaves that to a template.
    fn check(&mut self) -> Result<(), Unavailable> {
        let found = self.request(Method::GET, "/_mapping?filter_path=**.meta.unit", &[])?;
        match found.status {
            200 if self.is_mapped => {}
            200 => {
                self.mapping.compare(&found.body).map_err(Unavailable::new)?;
                self.extend()?;
            }
            403 if says(&found, "security_exception") => {}
            404 => self.create()?,
            _ => return Err(found.outage()),
        }
        self.is_mapped = true;
        Ok(())
    }

    fn create(&mut self) -> Result<(), Unavailable> {
        let body = json!({"mappings": {"properties": self.mapping.properties}}).to_string();
        let reply = self.request(Method::PUT, "", body.as_bytes())?;
        match reply.status {
            200 | 403 => Ok(()),
            400 if says(&reply, "resource_already_exists_exception") => self.extend(),
            // A template makes one of this name, with the first document.
            400 if says(&reply, "data stream") => Ok(()),
            _ => Err(reply.outage()),
        }
    }

    /// Field by field if the server refuses them together, so that one which is mapped otherwise stays as it is.
    fn extend(&mut self) -> Result<(), Unavailable> {
        let all = self.mapping.properties.clone();
        let mut is_taken = |properties: serde_json::Value| {
            let body = json!({"properties": properties}).to_string();
            let reply = self.request(Method::PUT, "/_mapping", body.as_bytes())?;
            if matches!(reply.status, 200 | 400 | 403) { Ok(reply.status != 400) } else { Err(reply.outage()) }
        };
        if !is_taken(all.clone().into())? {
            for (name, property) in all {
                is_taken(json!({name: property}))?;
            }
        }
        Ok(())
    }

    fn bulk(&mut self, events: &[Numbered<'_>], receipt: &mut Receipt) -> Result<(), Setback> {
        let (mut body, mut count) = (Vec::new(), 0);
        while let Some(event) = events.get(count).filter(|_| !Portion::is_full(body.len())) {
            // Unlike `index`, `create` also serves a data stream, and leaves a document alone that is there.
            body.extend_from_slice(format!("{{\"create\":{{\"_id\":\"{}\"}}}}\n", event.id()).as_bytes());
            self.mapping.write(event, &mut body);
            count += 1;
        }
        let reply = self.request(Method::POST, "/_bulk?filter_path=items.*.status,items.*.error", &body)?;
        if reply.status == 413 {
            return Err(Setback::refused(format!("it is too large: {}", reply.complaint())));
        }
        let bulk = serde_json::from_slice::<Bulk>(&reply.body).ok();
        let Some(Bulk { items }) = bulk.filter(|bulk| reply.status == 200 && bulk.items.len() == count) else {
            return Err(reply.outage().into());
        };
        let mut outcome = Ok(());
        for (event, item) in items.into_iter().enumerate() {
            outcome = outcome.and(receipt.settle(event, item.create.verdict()));
        }
        Ok(outcome?)
    }
}

impl Outcome {
    fn verdict(self) -> Result<(), Setback> {
        let Self { status, error: Problem { r#type: kind, reason } } = self;
        if matches!(status, 200 | 201 | 409) {
            return Ok(());
        }
        let reason = reason.unwrap_or_default();
        // The end of a reason may quote the document.
        let is_general = NOT_THE_DOCUMENT.iter().any(|sign| kind == *sign || reason.starts_with(sign));
        let mut why = secrets::scrub(format!("the index answers {status} for a document: {kind}: {reason}"));
        why.truncate(why.floor_char_boundary(LONGEST_REASON));
        Err(match status {
            400 | 413 if !is_general => Setback::refused(why),
            // As from a script in an ingest pipeline.
            500 => Unavailable::new(why).blaming_event().into(),
            _ => Unavailable::new(why).into(),
        })
    }
}

fn says(reply: &Reply, text: &str) -> bool {
    String::from_utf8_lossy(&reply.body).contains(text)
}
