//! Adds values from the JSON that an HTTP service gives for each event's URL.

use std::collections::HashMap;

use penstock_model::{duration::Duration, expression::Expression};
use penstock_runtime::connect::{
    Setback, Unavailable,
    http::{Client, Header, Login, Request, header::ACCEPT},
};
use penstock_sdk::{Evaluator, Event, Failure, Key, Setup, SetupError, Value};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::enrichment::{Directory, Enrich, Row};

/// In bytes. Most servers take no more.
const LONGEST_URL: usize = 8000;

pub type HttpEnrich = Enrich<Service>;

#[derive(Deserialize)]
struct Parameters {
    url: Expression,
    add: Vec<Addition>,
    #[serde(default)]
    headers: Vec<Header>,
    #[serde(flatten)]
    login: Login,
    timeout: Duration,
}

#[derive(Deserialize)]
struct Addition {
    name: String,
    path: Option<String>,
}

pub struct Service {
    url: Evaluator,
    /// The URL up to its first placeholder, which the planner has made sure is behind the server.
    base: String,
    paths: Vec<String>,
    headers: Vec<Header>,
    client: Client,
}

impl Directory for Service {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { url, add, headers, login, timeout } = setup.parameters()?;
        Ok(Self {
            base: url.source.split('{').next().unwrap_or_default().to_owned(),
            url: setup.evaluator(0, &url)?,
            paths: add.into_iter().map(|addition| addition.path.unwrap_or(addition.name)).collect(),
            headers,
            client: Client::new(login, timeout.into()),
        })
    }

    fn question(&self, event: Event<'_>) -> Result<Key, Failure> {
        let url = self.url.evaluate(event.values)?;
        match url.as_str() {
            Some(text) if text.len() > LONGEST_URL => {
                Err(Failure::Failed(format!("its URL would have {} bytes, and the limit is {LONGEST_URL}", text.len())))
            }
            Some(text) if climbs(text) => Err(Failure::Failed("its URL would have `.` or `..` in its path".to_owned())),
            _ => Ok([url].into()),
        }
    }

    fn ask(&mut self, question: &[Value]) -> Result<Option<Row>, Setback> {
        let url = question.first().and_then(Value::as_str).unwrap_or_default();
        let request = Request::builder().uri(url).header(ACCEPT, "application/json");
        let reply = self.client.send(Header::set_all(&self.headers, request)?, &[])?;
        if matches!(reply.status, 204 | 404 | 410) {
            return Ok(None);
        }
        let reply = reply.verdict()?;
        let body = reply.body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&reply.body);
        // Often a proxy's page, which passes.
        let no_json = |_| Unavailable::new(format!("no JSON came: {}", reply.complaint())).blaming_event();
        let json: &RawValue = serde_json::from_slice(body).map_err(no_json)?;
        Ok(Some(self.paths.iter().map(|path| find(json, path).and_then(cell)).collect()))
    }

    fn check(&mut self) -> Result<(), Unavailable> {
        Header::set_all(&self.headers, Request::builder()).map(drop)?;
        self.client.probe(&self.base)
    }
}

/// Decoded first, since some servers and proxies resolve `..%2F` too. Others drop what follows a `;`.
fn climbs(url: &str) -> bool {
    let path = percent_decode_str(url.split('?').next().unwrap_or_default()).decode_utf8_lossy();
    path.split(['/', '\\']).any(|segment| matches!(segment.split(';').next(), Some("." | "..")))
}

/// Follows names and places that are joined by dots. A name that itself holds a dot wins, as among fields.
/// Values stay text, so that no number is rounded on its way.
fn find<'a>(json: &'a RawValue, path: &str) -> Option<&'a RawValue> {
    if path == "." {
        return Some(json);
    }
    let (first, rest) = path.split_once('.').unwrap_or((path, "."));
    if json.get().starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(json.get()).ok()?;
        return find(items.get(first.parse::<usize>().ok()?)?, rest);
    }
    let members: HashMap<String, &RawValue> = serde_json::from_str(json.get()).ok()?;
    members.get(path).copied().or_else(|| find(members.get(first)?, rest))
}

fn cell(json: &RawValue) -> Option<String> {
    serde_json::from_str(json.get()).unwrap_or_else(|_| Some(json.get().to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_finds_its_value_as_it_was_written() {
        let json = r#" {"a": {"b.c": "x\ny", "list": [null, {"n": 9007199254740993.0}]}, "a.b": true} "#;
        let found = |path| find(serde_json::from_str(json).unwrap(), path).and_then(cell);
        assert_eq!(["a.b.c", "a.list.1.n", "a.b"].map(|it| found(it).unwrap()), ["x\ny", "9007199254740993.0", "true"]);
        assert!(["a.list.0", "a.list.2", "a.list.n", "a.b.c.d", "b", ""].into_iter().all(|it| found(it).is_none()));
    }

    #[test]
    fn no_value_climbs_the_path() {
        for path in ["..", "./a", "..%2Fadmin", "a%5C..%5Cb", "..%3Bx/a"] {
            assert!(climbs(&format!("http://erp/pumps/{path}?a=1")), "{path}");
        }
        assert!(!climbs("http://erp/pumps/p..1/.hidden?up=%2F..%2F"));
    }
}
