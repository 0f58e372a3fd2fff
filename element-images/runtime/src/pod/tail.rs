//! `/tail`: shows a step's events as they pass. A listener that is slow misses events, and never holds the step up.
//! `/view` shows what a sink remembers; see [`crate::view`].
//!
//! It listens on the loopback address, so only those whom Kubernetes allows a port-forward see events.

use std::{
    io::{self, Write},
    mem::take,
    net::Ipv4Addr,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use penstock_model::{
    gateway::PORT,
    invocation::{self, Invocation},
    schema::Field,
};
use penstock_sdk::{Batch, timestamp_of};
use tiny_http::{Request, Response, Server};

use super::{Live, Stage};
use crate::{
    engine::{Engine, Flow},
    formats::json::Encoder,
    view::MOST_VIEWERS,
};

const MOST_LISTENERS: usize = 8;
/// What a listener gets at most in each period, which also bounds the work that it causes.
const MOST_LINES: usize = 1000;
const MOST_BYTES: usize = 1 << 20;
const PERIOD: Duration = Duration::from_millis(200);
/// Only a write shows that a listener has gone.
const KEEP_ALIVE: Duration = Duration::from_secs(1);
const HEAD: &str = "HTTP/1.1 200 OK\r\nContent-Type: application/x-ndjson\r\nTransfer-Encoding: chunked\r\n\r\n";

#[derive(Default)]
struct Queue {
    text: Vec<u8>,
    lines: usize,
    skipped: usize,
}

struct Listener {
    step: String,
    port: Option<String>,
    queue: Mutex<Queue>,
}

/// Those who listen to a pod.
#[derive(Default)]
pub(crate) struct Tails {
    listeners: Mutex<Vec<Arc<Listener>>>,
    /// Counts changes to the list, so that tasks need not lock it.
    changes: AtomicU64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Tails {
    fn change(&self, change: impl FnOnce(&mut Vec<Arc<Listener>>)) {
        change(&mut lock(&self.listeners));
        self.changes.fetch_add(1, Ordering::Release);
    }
}

/// A flow that a listener asked for.
struct Source<'a> {
    flow: String,
    fields: &'a [Field],
    /// Before a sink, a null may only mean that the pipeline does not use the field.
    with_nulls: bool,
}

impl Listener {
    fn take(&self) -> Vec<u8> {
        let Queue { mut text, skipped, .. } = take(&mut *lock(&self.queue));
        if skipped > 0 {
            text.extend_from_slice(format!("{{\"skipped\":{skipped}}}\n").as_bytes());
        }
        text
    }

    fn sources<'a>(&self, stage: &'a Invocation) -> Vec<Source<'a>> {
        let is_asked = |port: &str| self.port.as_deref().is_none_or(|asked| asked == port);
        let source = |flow: &str, fields: &'a [Field], with_nulls| Source { flow: flow.to_owned(), fields, with_nulls };
        match stage.steps.iter().find(|step| step.name == self.step) {
            Some(sink) if sink.sink => {
                let inputs = sink.inputs.iter().filter(|input| is_asked(&input.name));
                inputs.map(|input| source(&input.from, &input.fields, true)).collect()
            }
            Some(step) => {
                let port = step.outputs.iter().filter(|port| is_asked(&port.name)).take(1);
                port.map(|port| source(&invocation::flow(&step.name, &port.name), &port.fields, false)).collect()
            }
            None => {
                let streams = stage.inputs.iter().filter(|input| input.stream.is_some() && input.step == self.step);
                streams.filter(|_| is_asked("out")).take(1).map(|it| source(&it.name, &it.fields, false)).collect()
            }
        }
    }
}

struct Feed {
    listener: Arc<Listener>,
    flow: Flow,
    encoder: Encoder,
    with_nulls: bool,
    /// Whether the flow's events were built before this asked for them.
    was_built: bool,
}

impl Feed {
    fn show(&self, batch: &Batch) {
        let Queue { text, lines, skipped } = &mut *lock(&self.listener.queue);
        let before = *lines;
        for (stamp, values) in batch.iter() {
            if *lines >= MOST_LINES || text.len() >= MOST_BYTES {
                break;
            }
            text.extend_from_slice(format!(r#"{{"time":"{}","event":"#, timestamp_of(stamp.time)).as_bytes());
            self.encoder.encode_where(|value| self.with_nulls || !value.is_null(), values, text);
            text.extend_from_slice(b"}\n");
            *lines += 1;
        }
        *skipped += batch.len() - (*lines - before);
    }
}

/// One task's side.
#[derive(Default)]
pub struct Feeds {
    changes: u64,
    feeds: Vec<Feed>,
}

impl Feeds {
    /// Shows what the engine holds, and readies it for those who have come or gone.
    pub fn serve(&mut self, stage: &Stage, engine: &mut Engine) {
        self.feeds.iter().for_each(|feed| feed.show(engine.read(feed.flow).0));
        let changes = stage.tails.changes.load(Ordering::Acquire);
        if std::mem::replace(&mut self.changes, changes) == changes {
            return;
        }
        for feed in self.feeds.drain(..).rev() {
            engine.set_built(feed.flow, feed.was_built);
        }
        for listener in lock(&stage.tails.listeners).iter() {
            for Source { flow, fields, with_nulls } in listener.sources(&stage.invocation) {
                let Ok(flow) = engine.flow(&flow) else { continue };
                let (encoder, was_built) = (Encoder::new(fields), engine.set_built(flow, true));
                self.feeds.push(Feed { listener: listener.clone(), flow, encoder, with_nulls, was_built });
            }
        }
    }
}

/// A stage can do without it, as when several run on one host.
pub fn spawn(live: Arc<Live>) {
    match Server::http((Ipv4Addr::LOCALHOST, PORT)) {
        Ok(server) => {
            drop(thread::spawn(move || server.incoming_requests().for_each(|it| answer(it, &live.current()))))
        }
        Err(why) => tracing::warn!("/tail is not served, since port {PORT} cannot be listened on: {why}"),
    }
}

fn answer(request: Request, stage: &Stage) {
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let parameter = |name| query.split('&').find_map(|pair| decode(pair.strip_prefix(name)?));
    let (step, port) = (parameter("step=").unwrap_or_default(), parameter("port="));
    if path == "/view" {
        let last = parameter("last=").and_then(|last| last.parse().ok());
        return view(request, stage, &step, last.unwrap_or(u64::MAX));
    }
    let listener = Arc::new(Listener { step, port, queue: Mutex::default() });
    let refusal = if path != "/tail" {
        Some((404, "try /tail?step=STEP or /tail?step=STEP&port=PORT".to_owned()))
    } else if listener.sources(&stage.invocation).is_empty() {
        let port = listener.port.as_ref().map(|port| format!(" with a port `{port}`")).unwrap_or_default();
        Some((404, format!("stage `{}` has no step `{}`{port}", stage.invocation.stage, listener.step)))
    } else {
        let is_full = lock(&stage.tails.listeners).len() >= MOST_LISTENERS;
        is_full.then(|| (429, format!("this pod already has {MOST_LISTENERS} listeners; stop one of them")))
    };
    if let Some((status, why)) = refusal {
        return refuse(request, status, why);
    }
    let tails = stage.tails.clone();
    tails.change(|listeners| listeners.push(listener.clone()));
    thread::spawn(move || {
        // Its only way to end is that the listener goes.
        let _ = stream(request.into_writer(), || listener.take());
        tails.change(|listeners| listeners.retain(|other| !Arc::ptr_eq(other, &listener)));
    });
}

fn view(request: Request, stage: &Stage, name: &str, last: u64) {
    if !stage.invocation.steps.iter().any(|step| step.name == name && step.sink && step.state.is_some()) {
        return refuse(request, 404, format!("stage `{}` has no sink `{name}` to look at", stage.invocation.stage));
    }
    let Some(viewer) = stage.viewers.join(name, last) else {
        return refuse(request, 429, format!("this pod already has {MOST_VIEWERS} viewers; close one of them"));
    };
    thread::spawn(move || stream(request.into_writer(), || viewer.take()));
}

fn refuse(request: Request, status: u16, why: String) {
    // A client that went away needs no answer.
    let _ = request.respond(Response::from_string(why + "\n").with_status_code(status));
}

fn stream(mut out: impl Write, lines: impl Fn() -> Vec<u8>) -> io::Result<()> {
    out.write_all(HEAD.as_bytes())?;
    let mut written = Instant::now();
    loop {
        out.flush()?;
        thread::sleep(PERIOD);
        let mut text = lines();
        if text.is_empty() && written.elapsed() >= KEEP_ALIVE {
            text.push(b'\n');
        }
        if !text.is_empty() {
            write!(out, "{:x}\r\n", text.len())?;
            out.write_all(&text)?;
            out.write_all(b"\r\n")?;
            written = Instant::now();
        }
    }
}

/// Undoes percent-encoding.
fn decode(text: &str) -> Option<String> {
    let mut parts = text.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend_from_slice(rest.as_bytes());
    }
    String::from_utf8(bytes).ok()
}

#[cfg(test)]
mod tests {
    use penstock_sdk::Stamp;

    use super::*;

    #[test]
    fn a_listener_that_takes_nothing_is_told_what_it_missed() {
        let listener = Arc::new(Listener { step: String::new(), port: None, queue: Mutex::default() });
        let (flow, encoder) = (Flow::default(), Encoder::new(&[]));
        let feed = Feed { listener: listener.clone(), flow, encoder, with_nulls: false, was_built: false };
        let mut batch = Batch::new(0);
        (0..600).for_each(|_| batch.push_with(Stamp::default(), |_| {}));
        (0..3).for_each(|_| feed.show(&batch));
        let queue = lock(&listener.queue);
        assert_eq!((queue.lines, queue.skipped), (1000, 800));
        assert!(queue.text.starts_with(b"{\"time\":\"1970-01-01T00:00:00Z\",\"event\":{}}\n"));
    }

    #[test]
    fn names_are_percent_decoded() {
        assert_eq!(["a%3Ab", "a%3", "%ff"].map(decode), [Some("a:b".to_owned()), None, None]);
    }
}
