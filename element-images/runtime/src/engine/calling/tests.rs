//! Sinks and lookups whose servers follow a script.

use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
};

use penstock_model::invocation::Invocation;
use penstock_sdk::{Setup, SetupError, Value};
use serde_json::{Value as Json, json};

use super::*;
use crate::{
    Catalog, Error,
    connect::Writing,
    engine::{Engine, Guard, Place},
    formats::decoder::Raw,
    local::{Local, Options},
};

/// The answer to an event's number, and to how often it was tried before.
type Script = fn(i64, usize) -> Result<(), Setback>;

#[derive(Default)]
struct Server {
    script: Option<Script>,
    /// Each attempt's event and id.
    tried: Vec<(i64, String)>,
    taken: Vec<i64>,
}

thread_local!(static SERVER: RefCell<Server> = RefCell::default());

fn number(event: Event<'_>) -> i64 {
    event.values[0].as_f64().unwrap() as i64
}

fn call(number: i64, id: String) -> Result<(), Setback> {
    SERVER.with_borrow_mut(|server| {
        let before = server.tried.iter().filter(|(other, _)| *other == number).count();
        server.tried.push((number, id));
        server.script.unwrap()(number, before)
    })
}

fn take(number: i64) {
    SERVER.with_borrow_mut(|server| server.taken.push(number));
}

/// A request for each event.
struct Single;
/// One request for all, which an outage of any event fails as a whole.
struct Whole;
/// One request for all, with an answer for each.
struct Bulk;

impl Sink for Single {
    const AT_ONCE: usize = 1;

    fn new(_: &Setup<'_>, _: &Writing) -> Result<Self, SetupError> {
        Ok(Self)
    }

    fn send(&mut self, events: &[Numbered<'_>], receipt: &mut Receipt) -> Result<(), Unavailable> {
        assert_eq!(events.len(), 1);
        Bulk.send(events, receipt)
    }
}

impl Sink for Whole {
    fn new(_: &Setup<'_>, _: &Writing) -> Result<Self, SetupError> {
        Ok(Self)
    }

    fn send(&mut self, events: &[Numbered<'_>], receipt: &mut Receipt) -> Result<(), Unavailable> {
        let answers: Vec<_> = events.iter().map(|it| call(number(it.event), it.id())).collect();
        if let Some(Err(Setback::Unavailable(outage))) =
            answers.iter().find(|answer| matches!(answer, Err(Setback::Unavailable(_))))
        {
            return Err(outage.clone());
        }
        let mut answers = events.iter().zip(answers).enumerate();
        answers.try_for_each(|(at, (it, answer))| receipt.settle(at, answer.map(|()| take(number(it.event)))))
    }
}

impl Sink for Bulk {
    fn new(_: &Setup<'_>, _: &Writing) -> Result<Self, SetupError> {
        Ok(Self)
    }

    fn send(&mut self, events: &[Numbered<'_>], receipt: &mut Receipt) -> Result<(), Unavailable> {
        let settle = |(at, it): (_, &Numbered<'_>)| {
            receipt.settle(at, call(number(it.event), it.id()).map(|()| take(number(it.event))))
        };
        events.iter().enumerate().map(settle).collect::<Vec<_>>().into_iter().collect()
    }
}

impl Lookup for Single {
    fn new(_: &Setup<'_>) -> Result<Self, SetupError> {
        Ok(Self)
    }

    fn on_event(&mut self, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Setback> {
        call(number(event), String::new())?;
        take(number(event));
        Ok(out.emit(0, event.values, &[Value::Null])?)
    }
}

const ELEMENTS: [&str; 4] = ["single", "whole", "bulk", "lookup"];

fn stage(element: &str) -> (Invocation, Catalog) {
    let fields = json!([{"name": "n", "type": "integer"}]);
    let invocation = json!({
        "version": 1, "namespace": "plant", "pipeline": "test", "stage": "test", "run": 1, "kafka": "", "group": "",
        "tasks": 1, "delivery": "exactlyOnce", "commitInterval": "100ms", "deadLetterTopic": "", "outputs": [],
        "inputs": [{"name": "in", "step": "in", "fields": fields, "positionTopic": "in", "startFrom": "earliest",
            "time": {"maxDelay": "1s", "maxSkew": "0s", "maxAhead": "1h"},
            "grounding": {"protocol": "kafka", "format": "json", "topic": "in"}}],
        "steps": [{"name": "call", "element": element, "with": {}, "sink": element != "lookup",
            "inputs": [{"name": "in", "from": "in", "fields": fields}],
            "outputs": [{"name": "out", "fields": fields, "origins": [{"field": {"input": 0, "name": "n"}}]}]}],
    });
    let catalog = Catalog::default().sink::<Single>("single", "").sink::<Whole>("whole", "").sink::<Bulk>("bulk", "");
    (serde_json::from_value(invocation).unwrap(), catalog.lookup::<Single>("lookup", ""))
}

/// Gives what the server saw, and the number and message of each dead letter.
fn run(element: &str, numbers: &[i64], script: Script) -> (Server, Result<Vec<(i64, String)>, Error>) {
    let (invocation, catalog) = stage(element);
    let mut local = Local::new(&invocation, &catalog, Options { live: true, ..Options::default() }).unwrap();
    SERVER.set(Server { script: Some(script), ..Server::default() });
    for (line, number) in (1..).zip(numbers) {
        local.push_json(0, json!({"n": number}).to_string().as_bytes(), line);
    }
    local.end(0);
    let mut lines = Vec::new();
    let letters = local.drain(&mut Vec::new(), &mut lines).map(|()| {
        let letters = serde_json::Deserializer::from_slice(&lines).into_iter::<Json>().map(Result::unwrap);
        letters.map(|it| (it["original"]["n"].as_i64().unwrap(), it["message"].as_str().unwrap().to_owned())).collect()
    });
    (SERVER.take(), letters)
}

fn outage_if(is_down: bool, outage: Unavailable) -> Result<(), Setback> {
    if is_down { Err(outage.into()) } else { Ok(()) }
}

#[test]
fn an_event_that_is_refused_for_a_while_is_tried_again_under_its_id() {
    for element in ELEMENTS {
        let (server, letters) =
            run(element, &[1, 2, 3], |n, tries| outage_if(n == 2 && tries < 2, Unavailable::new("503")));
        assert_eq!(server.taken, if element == "bulk" { [1, 3, 2] } else { [1, 2, 3] }, "{element}");
        let ids: Vec<_> = server.tried.iter().filter(|(n, _)| *n == 2).map(|(_, id)| id).collect();
        assert_eq!((ids.clone(), letters.unwrap()), (vec![ids[0]; 3], vec![]), "{element}");
    }
}

#[test]
fn an_event_that_is_refused_for_good_is_a_dead_letter_without_the_secret_that_the_server_quotes() {
    secrets::conceal("s3/cr\"et");
    for element in ELEMENTS {
        let refusal = |n, _| match n {
            2 => Err(Failure::Failed(r#"s3/cr"et s3\/cr\"et s3%2Fcr%22et"#.to_owned()).into()),
            _ => Ok(()),
        };
        let (server, letters) = run(element, &[1, 2, 3], refusal);
        assert_eq!((server.taken, server.tried.len()), (vec![1, 3], 3), "{element}");
        assert_eq!(letters.unwrap(), [(2, "(secret) (secret) (secret)".to_owned())]);
    }
}

#[test]
fn an_event_that_the_server_blames_for_ever_is_found_and_the_others_are_delivered_once() {
    for element in ELEMENTS {
        let script: Script = |n, _| outage_if(n == 2, Unavailable::new("500").blaming_event());
        let (mut server, letters) = run(element, &[0, 1, 2, 3, 4, 5, 6], script);
        server.taken.sort_unstable();
        assert_eq!(
            (server.taken, letters.unwrap()),
            (vec![0, 1, 3, 4, 5, 6], vec![(2, "500".to_owned())]),
            "{element}"
        );
    }
}

#[test]
fn an_outage_gives_up_no_event_and_fails_a_run_outside_a_pod() {
    for element in ["single", "lookup"] {
        let (server, letters) = run(element, &[1, 2, 3], |n, _| outage_if(n == 2, Unavailable::new("it is down")));
        assert_eq!(server.taken, [1]);
        assert!(letters.unwrap_err().to_string().contains("it is down"));
    }
}

#[test]
fn the_wait_that_a_server_asks_for_is_kept() {
    const ASKED: Duration = Duration::from_millis(700);
    let scripts: [Script; 2] = [
        |_, tries| outage_if(tries == 0, Unavailable::new("429").retry_after(ASKED)),
        |_, tries| outage_if(tries == 0, Unavailable::new("500").retry_after(ASKED).blaming_event()),
    ];
    for script in scripts {
        let started = Instant::now();
        assert_eq!(run("whole", &[1, 2], script).0.taken, [1, 2]);
        assert!(started.elapsed() >= ASKED);
    }
}

#[test]
fn equal_events_have_different_ids() {
    let (server, _) = run("single", &[7, 7], |_, _| Ok(()));
    assert_ne!(server.tried[0].1, server.tried[1].1);
}

#[test]
fn an_event_that_kills_the_process_is_set_aside_in_the_end() {
    for element in ["single", "lookup"] {
        let ((invocation, catalog), folder) = (stage(element), tempfile::tempdir().unwrap());
        let life = || {
            let mut engine = Engine::new(&invocation, &catalog, 0).unwrap();
            engine.guard = Guard::open(&folder.path().join("guard"), Duration::ZERO).unwrap();
            let deadly: Script = |n, _| if n == 2 { panic!("poison") } else { Ok(()) };
            SERVER.set(Server { script: Some(deadly), ..Server::default() });
            let (input, outlet, _) = engine.entry(0).unwrap();
            for offset in 1..=3 {
                let (json, at) = (json!({"n": offset}).to_string(), Place { partition: 0, offset, arrival: 0 });
                input.take_bare(Raw::Json(json.as_bytes()), at, None, 0, outlet).unwrap();
            }
            engine.process(0);
            (SERVER.take().taken, engine.dead_letters.len())
        };
        let lives: Vec<_> = (0..4).map(|_| catch_unwind(AssertUnwindSafe(&life)).ok()).collect();
        assert_eq!(lives, [None, None, None, Some((vec![1, 3], 1))], "{element}");
    }
}
