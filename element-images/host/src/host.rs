//! What a host answers, and the invocations that it has.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use penstock_planner::rdf::Syntax;
use serde_json::{Value, json};

use crate::{
    admission::admit,
    hosted::Hosted,
    http::{Request, Response},
    offer::Offer,
    process::Recipe,
    say,
    settings::Settings,
};

const LONGEST_ID: usize = 64;

/// A refusal is a response too.
type Answer = Result<Response, Response>;
/// By their paths.
type Invocations = BTreeMap<String, Arc<Hosted>>;

pub struct Host {
    pub settings: Settings,
    offer: Offer,
    program: Vec<OsString>,
    invocations: Mutex<Invocations>,
    is_closing: AtomicBool,
}

impl Host {
    pub fn new(offer: Offer, program: Vec<OsString>, settings: Settings) -> Self {
        Self { settings, offer, program, invocations: Mutex::default(), is_closing: AtomicBool::new(false) }
    }

    pub fn answer(&self, request: Request<'_>) -> Response {
        self.route(request).unwrap_or_else(|refusal| refusal)
    }

    /// Returns once every invocation has committed and ended.
    pub fn close(&self) {
        self.is_closing.store(true, Ordering::SeqCst);
        let all = self.invocations().clone();
        all.values().for_each(|hosted| hosted.stop());
        all.values().for_each(|hosted| hosted.wait());
    }

    fn route(&self, mut request: Request<'_>) -> Answer {
        let path = request.path.split('?').next().unwrap_or_default().trim_matches('/');
        if (request.method, path) == ("GET", "healthz") {
            return Ok(Response::text(200, "ok"));
        }
        self.authenticate(request.header("authorization"))?;
        let parts: Vec<_> = path.split_terminator('/').collect();
        if parts.first().is_some_and(|element| !self.offer.has(element)) {
            return Err(Response::text(404, format!("there is no such element; this host has {}", self.offer.names())));
        }
        match (request.method, &parts[..]) {
            ("GET", [] | [_]) => self.describe(parts.first().copied(), request.header("accept")),
            ("GET", [element, "invocations"]) => Ok(self.list(element)),
            ("GET", [_, "invocations", _]) => Ok(report(200, &*self.find(path)?)),
            ("PUT", [element, "invocations", id]) if is_id(id) => self.attach(path, element, &request.body()?),
            ("PUT", [_, "invocations", _]) => {
                Err(Response::text(400, format!("an id has up to {LONGEST_ID} letters, digits and dashes")))
            }
            ("DELETE", [_, "invocations", _]) => {
                let hosted = self.find(path)?;
                hosted.stop();
                hosted.wait();
                Ok(Response::text(200, "detached"))
            }
            _ => Err(Response::text(405, "try GET /ELEMENT, or PUT, GET or DELETE /ELEMENT/invocations/ID")),
        }
    }

    fn authenticate(&self, header: &str) -> Result<(), Response> {
        let token = header.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let (_, token) = token.ok_or_else(|| Response::text(401, "it takes a token"))?;
        let is_accepted = self.settings.accepts(token.trim()).map_err(failure)?;
        is_accepted.then_some(()).ok_or_else(|| Response::text(401, "the token is wrong"))
    }

    fn describe(&self, element: Option<&str>, accepted: &str) -> Answer {
        let (syntax, kind) = match accepted.contains("text/turtle") && !accepted.contains("json") {
            true => (Syntax::Turtle, "text/turtle; charset=utf-8"),
            false => (Syntax::JsonLd, "application/ld+json"),
        };
        Ok(Response { status: 200, kind, body: self.offer.describe(element, syntax).map_err(failure)? })
    }

    fn list(&self, element: &str) -> Response {
        let start = format!("{element}/invocations/");
        let entry = |(path, hosted): (&String, &Arc<Hosted>)| {
            let (id, it) = (path.strip_prefix(&start)?, &hosted.invocation);
            let state = hosted.report().state;
            Some(
                json!({"id": id, "namespace": it.namespace, "pipeline": it.pipeline, "stage": it.stage, "state": state}),
            )
        };
        let all: Value = self.invocations().iter().filter_map(entry).collect();
        Response { status: 200, kind: "application/json", body: all.to_string() }
    }

    fn attach(&self, path: &str, element: &str, graph: &[u8]) -> Answer {
        let invocation =
            admit(graph, element, &self.settings).map_err(|why| Response::text(422, format!("{why:#}")))?;
        let mut all = self.invocations();
        let mut related = all.iter().filter(|(at, other)| *at == path || other.invocation.group == invocation.group);
        if related.any(|(_, other)| other.invocation != invocation) {
            return Err(Response::text(409, "another version is attached, until it is deleted or its lease ends"));
        }
        if let Some(hosted) = all.get(path) {
            return Ok(report(200, hosted));
        }
        if self.is_closing.load(Ordering::SeqCst) {
            return Err(Response::text(503, "it is shutting down"));
        }
        if all.len() >= self.settings.max_invocations {
            return Err(Response::text(429, format!("it is full, with --max-invocations {}", all.len())));
        }
        let recipe =
            Recipe::new(path, &self.program, &invocation, &self.settings.kafka_credentials).map_err(failure)?;
        let hosted = Hosted::start(invocation, recipe, Duration::from_secs(self.settings.lease)).map_err(failure)?;
        Ok(report(201, all.entry(path.to_owned()).or_insert(hosted)))
    }

    fn find(&self, path: &str) -> Result<Arc<Hosted>, Response> {
        self.invocations().get(path).cloned().ok_or_else(|| Response::text(404, "there is no such invocation"))
    }

    fn invocations(&self) -> MutexGuard<'_, Invocations> {
        let mut all = self.invocations.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|_, hosted| !hosted.has_ended());
        all
    }
}

fn report(status: u16, hosted: &Hosted) -> Response {
    hosted.renew();
    Response { status, kind: "application/json", body: json!(hosted.report()).to_string() }
}

fn is_id(id: &str) -> bool {
    (1..=LONGEST_ID).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

/// The host's own affairs go to its log only.
fn failure(why: anyhow::Error) -> Response {
    say(format_args!("{why:#}"));
    Response::text(500, "the host has failed; its log says why")
}
