//! A client of a schema registry with Confluent's API.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use penstock_model::formats;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::datum::WriterSchema;
use crate::{
    connect::{
        Setback, Unavailable,
        http::{Client, Login, Reply, Request, header},
    },
    formats::reader::undecodable,
};

const TIMEOUT: Duration = Duration::from_secs(10);
const MEDIA_TYPE: &str = "application/vnd.schemaregistry.v1+json";
/// The error codes for a subject, a version and a schema that do not exist. Any other 404 is a wrong URL.
const NOT_FOUND: [u64; 3] = [40401, 40402, 40403];
/// A replica of the registry may be a moment behind, so an id is not taken for unknown for longer.
const UNKNOWN_FOR: Duration = Duration::from_secs(2);
const MOST_CACHED: usize = 256;
const MOST_REFERENCES: usize = 32;
const IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub struct Registry {
    url: String,
    subject: String,
    client: Client,
    /// An id means the same schema for ever, so one that cannot be used is remembered too.
    schemas: HashMap<u32, Result<WriterSchema, String>>,
    /// The last id that the registry did not know, and when.
    unknown: Option<(u32, Instant)>,
    own_id: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    schema: String,
    schema_type: Option<String>,
    references: Option<Vec<Reference>>,
}

#[derive(Clone, PartialEq, Deserialize)]
struct Reference {
    subject: String,
    version: i64,
}

#[derive(Deserialize)]
struct Registered {
    id: u32,
}

impl Registry {
    pub fn new(registry: &formats::Registry, topic: &str) -> Self {
        let formats::Registry { url, username, password, token, tls } = registry.clone();
        Self {
            url: url.trim_end_matches('/').to_owned(),
            subject: format!("{topic}-value"),
            client: Client::new(Login { username, password, token, tls: tls.unwrap_or_default() }, TIMEOUT),
            schemas: HashMap::new(),
            unknown: None,
            own_id: None,
        }
    }

    pub fn schema(&mut self, id: u32) -> Result<&WriterSchema, Setback> {
        let unknown = || undecodable(format!("the registry has no schema with the id {id}"));
        if !self.schemas.contains_key(&id) {
            // The API's ids have a sign.
            if i32::try_from(id).is_err()
                || self.unknown.is_some_and(|(last, at)| last == id && at.elapsed() < UNKNOWN_FOR)
            {
                return Err(unknown());
            }
            let Some(stored) = self.get(&format!("schemas/ids/{id}"))? else {
                self.unknown = Some((id, Instant::now()));
                return Err(unknown());
            };
            let mut references = Vec::new();
            self.gather(&stored, &mut Vec::new(), &mut references)?;
            let schema = match stored.schema_type.as_deref() {
                None | Some("AVRO") => WriterSchema::parse(&stored.schema, &references),
                Some(other) => Err(format!("its schema is of the type {other:.20}, and not Avro")),
            };
            if self.schemas.len() == MOST_CACHED {
                self.schemas.clear();
            }
            self.schemas.insert(id, schema);
        }
        self.schemas.get(&id).ok_or_else(unknown)?.as_ref().map_err(undecodable)
    }

    /// Fetches the schemas that one refers to, each after those that it needs.
    fn gather(&mut self, of: &Stored, seen: &mut Vec<Reference>, texts: &mut Vec<String>) -> Result<(), Setback> {
        for reference @ Reference { subject, version } in of.references.iter().flatten() {
            if seen.contains(reference) {
                continue;
            } else if seen.len() == MOST_REFERENCES {
                return Err(undecodable(format!("its schema refers to more than {MOST_REFERENCES} others")));
            }
            seen.push(reference.clone());
            let stored =
                self.get(&format!("subjects/{}/versions/{version}", utf8_percent_encode(subject, IN_A_PATH)))?;
            let missing = || undecodable(format!("its schema refers to `{subject:.200}`, which the registry lacks"));
            let stored = stored.ok_or_else(missing)?;
            self.gather(&stored, seen, texts)?;
            texts.push(stored.schema);
        }
        Ok(())
    }

    /// It asks first whether the subject has the schema, which takes no right to write. A refusal would meet every
    /// event alike, so it is an outage.
    pub fn own_id(&mut self, schema: impl FnOnce() -> String) -> Result<u32, Unavailable> {
        if let Some(id) = self.own_id {
            return Ok(id);
        }
        let path = format!("subjects/{}", utf8_percent_encode(&self.subject, IN_A_PATH));
        let body = json!({"schema": schema()}).to_string();
        let mut reply = self.post(&path, &body)?;
        if reply.status == 404 {
            reply = self.post(&format!("{path}/versions"), &body)?;
        }
        if reply.status == 409 {
            let (subject, complaint) = (&self.subject, reply.complaint());
            return Err(Unavailable::new(format!(
                "the events' schema is not compatible with the subject `{subject}`; make new fields optional, \
                 publish to another topic, or change the subject's compatibility: {complaint}"
            )));
        }
        Ok(*self.own_id.insert(content::<Registered>(&reply)?.id))
    }

    fn post(&mut self, path: &str, body: &str) -> Result<Reply, Unavailable> {
        let request = Request::post(format!("{}/{path}", self.url)).header(header::CONTENT_TYPE, MEDIA_TYPE);
        self.client.send(request, body.as_bytes()).map_err(of_registry)
    }

    fn get(&mut self, path: &str) -> Result<Option<Stored>, Unavailable> {
        let reply = self.client.send(Request::get(format!("{}/{path}", self.url)), &[]).map_err(of_registry)?;
        let code = || serde_json::from_slice::<Value>(&reply.body).ok()?.get("error_code")?.as_u64();
        // Without a code it is not the registry's word: a TLS port answers 400 to plain HTTP.
        if code().is_some_and(|code| NOT_FOUND.contains(&code) || [400, 422].contains(&reply.status)) {
            return Ok(None);
        }
        content(&reply).map(Some)
    }
}

fn content<T: DeserializeOwned>(reply: &Reply) -> Result<T, Unavailable> {
    serde_json::from_slice(&reply.body).ok().filter(|_| reply.status == 200).ok_or_else(|| of_registry(reply.outage()))
}

fn of_registry(outage: Unavailable) -> Unavailable {
    Unavailable::new(format!("the schema registry: {outage}")).retry_after(outage.asked_wait())
}
