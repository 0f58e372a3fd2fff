//! Makes up pipelines that tempt the optimiser, and untidy events for them.

use fastrand::Rng;
use serde_json::{Value, json};

use super::runs::Events;

pub fn manifest(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": "penstock.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}

pub fn streams() -> Vec<Value> {
    let fields = json!([
        {"name": "id", "type": "string"},
        {"name": "t", "type": "timestamp", "encoding": "epochSeconds"},
        {"name": "kind", "type": "string"},
        {"name": "n", "type": "integer"},
        {"name": "v", "type": "float", "optional": true},
    ]);
    let stream = |name, site: Option<&str>| {
        manifest(
            "EventStream",
            name,
            json!({"key": ["id"], "site": site, "fields": fields, "grounding": {"topic": name}}),
        )
    };
    vec![stream("a", Some("north")), stream("b", None)]
}

pub fn events(random: &mut Rng) -> Events {
    let mut event = |second: u64| {
        let delay = if random.u8(..10) == 0 { random.u64(..8) } else { 0 };
        let (id, kind) = (pick(random, &["p", "q", "r"]), pick(random, &["p", "pq"]));
        let v = (random.u8(..6) > 0).then(|| f64::from(random.u8(..8)) / 2.0);
        json!({"id": id, "t": 1000 + second - delay, "kind": kind, "n": random.u8(..4), "v": v}).to_string()
    };
    ["a", "b"].map(|stream| (stream.to_owned(), (0..40).map(&mut event).collect())).into()
}

fn pick<T: Clone>(random: &mut Rng, among: &[T]) -> T {
    among[random.usize(..among.len())].clone()
}

/// A port, and the fields that later steps may name. The first text is always a `groupBy` that will do.
#[derive(Clone, PartialEq)]
struct Flow {
    from: String,
    texts: Vec<String>,
    numbers: Vec<String>,
    /// It has just the fields of a stream.
    is_plain: bool,
}

struct Writer<'r> {
    random: &'r mut Rng,
    steps: Vec<Value>,
}

pub fn random(random: &mut Rng) -> Value {
    let streams = ["a", "b"].map(|name| json!({"name": name, "stream": name}));
    let (texts, numbers) = (vec!["id".to_owned(), "kind".to_owned()], vec!["n".to_owned(), "v".to_owned()]);
    let [a, b] = ["a", "b"].map(|from| Flow {
        from: from.to_owned(),
        texts: texts.clone(),
        numbers: numbers.clone(),
        is_plain: true,
    });
    let mut writer = Writer { random, steps: streams.into() };
    let mut flow = a;
    for _ in 0..writer.random.u8(1..5) {
        flow = writer.grow(&flow, &b);
    }
    writer.end(flow);
    let fusion = pick(writer.random, &["auto", "auto", "auto", "none"]);
    json!({"steps": writer.steps, "tasks": pick(writer.random, &[1, 2, 2]), "fusion": fusion})
}

impl Writer<'_> {
    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    fn add(&mut self, prefix: &str, mut step: Value) -> String {
        let name = format!("{prefix}{}", self.steps.len());
        step["name"] = name.clone().into();
        self.steps.push(step);
        name
    }

    fn condition(&mut self, flow: &Flow) -> String {
        let parts = (0..self.random.u8(1..3)).map(|_| {
            let (text, number) = (pick(self.random, &flow.texts), pick(self.random, &flow.numbers));
            let other = pick(self.random, &flow.numbers);
            match self.random.u8(..8) {
                0..3 => format!("{text} != 'p'"),
                3 => format!("({text} == 'q' || {number} < 2)"),
                4 => format!("6.0 / double({number}) > 2.0"),
                5 => format!("{number} >= {other}"),
                _ => format!("{number} > 1"),
            }
        });
        parts.collect::<Vec<_>>().join(" && ")
    }

    fn filter(&mut self, flow: &Flow) -> (&'static str, Value) {
        let (text, number) = (pick(self.random, &flow.texts), pick(self.random, &flow.numbers));
        match self.random.u8(..3) {
            0 => ("filter", json!({"condition": self.condition(flow)})),
            1 => {
                let values = [json!(2), json!(1.5), json!({"field": pick(self.random, &flow.numbers)})];
                let operator = pick(self.random, &["<", "<=", "==", "!=", ">=", ">"]);
                ("numeric-filter", json!({"field": number, "operator": operator, "value": pick(self.random, &values)}))
            }
            _ => {
                let operator = pick(self.random, &["equals", "contains", "startsWith", "endsWith", "matches"]);
                ("text-filter", json!({"field": text, "operator": operator, "value": pick(self.random, &["p", "q"])}))
            }
        }
    }

    /// Adds a step behind a flow; now and then with an equal one, or with a reader of what it rejects.
    fn grow(&mut self, flow: &Flow, other: &Flow) -> Flow {
        let (mut from, mut next) = (vec![flow.from.clone()], flow.clone());
        let (group, number) = (pick(self.random, &flow.texts), pick(self.random, &flow.numbers));
        let new = format!("x{}", self.steps.len());
        let (element, with) = match self.random.u8(..12) {
            0 | 1 => self.filter(flow),
            2 => {
                let expression = pick(self.random, &["6.0 / double(N)", "N > 1 ? 1 : 3"]).replace('N', &number);
                (next.is_plain, _) = (false, next.numbers.push(new.clone()));
                ("compute", json!({"fields": [{"name": new, "expression": expression}]}))
            }
            3 => {
                (next.is_plain, next.numbers) = (false, vec![new.clone()]);
                ("rename", json!({"field": number, "to": new}))
            }
            4 => {
                (next.is_plain, next.texts, next.numbers) = (false, vec![group.clone()], vec![number.clone()]);
                ("project", json!({"fields": [group, number]}))
            }
            5 if flow.is_plain => {
                (next.is_plain, _) = (false, next.numbers.push(format!("{number}_sum")));
                (
                    "moving-aggregate",
                    json!({"fields": number, "functions": "sum", "window": "3 events", "groupBy": group}),
                )
            }
            5 | 6 if !number.contains('.') => {
                (next.is_plain, next.texts, next.numbers) = (false, vec![group.clone()], vec![format!("{number}_max")]);
                ("window-aggregate", json!({"fields": number, "functions": "max", "window": "5s", "groupBy": group}))
            }
            7..11 if flow.is_plain => {
                from.push(other.from.clone());
                let key = pick(self.random, &[json!(["id"]), json!(["kind"]), json!(["id", "kind"])]);
                let (element, sides) = pick(self.random, &JOINS);
                if !sides.is_empty() {
                    let both = |names: &[String]| {
                        sides.iter().flat_map(|side| names.iter().map(move |it| format!("{side}.{it}"))).collect()
                    };
                    (next.is_plain, next.texts, next.numbers) = (false, both(&flow.texts), both(&flow.numbers));
                }
                (
                    element,
                    if element == "union" { json!({"groupBy": key}) } else { json!({"within": "4s", "key": key}) },
                )
            }
            _ => ("on-change", json!({"field": number, "groupBy": group})),
        };
        let mut step = json!({"element": element, "from": from, "with": with});
        if self.one_in(4) {
            step["where"] = self.condition(flow).into();
        }
        next.from = self.add("step", step.clone());
        if self.one_in(5) {
            let twin = Flow { from: self.add("step", step), ..next.clone() };
            self.end(twin);
        }
        if (element.ends_with("filter") || element == "on-change") && self.one_in(3) {
            self.end(Flow { from: format!("{}.rejected", next.from), ..next.clone() });
        }
        next
    }

    fn end(&mut self, mut flow: Flow) {
        if !self.one_in(3) {
            let (element, with) = self.filter(&flow);
            flow.from = self.add("step", json!({"element": element, "from": [flow.from], "with": with}));
        }
        let condition = self.one_in(2).then(|| self.condition(&flow));
        self.add("sink", json!({"element": "log", "from": [flow.from], "where": condition}));
    }
}

/// Each with the objects that hold its inputs' events.
const JOINS: [(&str, &[&str]); 6] = [
    ("join", &["left", "right"]),
    ("join", &["left", "right"]),
    ("compose", &["left", "right"]),
    ("sequence", &["first", "second"]),
    ("absence", &[]),
    ("union", &[]),
];
