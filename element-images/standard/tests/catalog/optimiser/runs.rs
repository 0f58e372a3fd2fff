//! Runs a plan's stages on the real engine.

use std::collections::BTreeMap;

use penstock_planner::PipelinePlan;
use penstock_runtime::local::{Local, Options};
use penstock_sdk::model::invocation::{Invocation, OutputStream, Transport};
use penstock_standard::catalog;
use serde_json::json;

/// The lines of each stream.
pub type Events = BTreeMap<String, Vec<String>>;

#[derive(Default)]
pub struct Results {
    /// What each sink got, and the dead letters of each reason, sorted.
    pub lines: BTreeMap<String, Vec<String>>,
    /// Of state, or of the topics between stages.
    pub bytes: usize,
}

struct Running {
    local: Local,
    /// Each with its relay.
    sinks: Vec<(String, usize)>,
}

impl Running {
    fn start(invocation: &Invocation) -> Self {
        let mut local =
            Local::new(&Invocation { tasks: 1, ..invocation.clone() }, &catalog(), Options::default()).unwrap();
        let sinks = invocation.steps.iter().filter(|step| step.sink).map(|sink| {
            let (from, fields) = (format!("{}.(in)", sink.name), sink.inputs[0].fields.clone());
            let grounding = Transport { format: "json".to_owned(), ..Transport::default() };
            (
                sink.name.clone(),
                local.relay(&OutputStream { from, grounding, fields, ..OutputStream::default() }).unwrap(),
            )
        });
        Self { sinks: sinks.collect(), local }
    }

    /// Gives each stream's input these of its lines, a few at a time.
    fn feed(&mut self, invocation: &Invocation, events: &Events, lines: std::ops::Range<usize>) {
        for line in lines {
            for (index, input) in invocation.inputs.iter().enumerate() {
                let event = input.stream.as_ref().and_then(|stream| events[stream].get(line));
                event.into_iter().for_each(|event| self.local.push_json(index, event.as_bytes(), line as u64));
            }
            if line % 7 == 6 {
                self.local.process(0).unwrap();
            }
        }
    }

    fn end(&mut self, invocation: &Invocation) {
        (0..invocation.inputs.len()).for_each(|input| self.local.end(input));
        self.local.process(0).unwrap();
    }

    /// Behind a topic, an event that fails lacks the fields that no step there needs, unless `is_whole`.
    fn report(&mut self, results: &mut Results, is_whole: bool) {
        for (sink, relay) in &self.sinks {
            let lines = self.local.take_records(*relay).into_iter().map(|line| String::from_utf8(line).unwrap());
            results.lines.entry(sink.clone()).or_default().extend(lines);
        }
        for letter in self.local.dead_letters().drain(..) {
            let (reason, mut letter) = (letter.reason.as_str(), json!(letter));
            if reason == "failed" && !is_whole {
                letter["original"].take();
            }
            results.lines.entry(reason.to_owned()).or_default().push(letter.to_string());
        }
        results.lines.values_mut().for_each(|lines| lines.sort());
    }
}

/// One plan takes the first half of the events, and another goes on from what that one has stored.
pub fn handing_over(first: &PipelinePlan, second: &PipelinePlan, events: &Events) -> Results {
    let (mut results, count) = (Results::default(), events.values().map(Vec::len).max().unwrap());
    let [first, second] = [first, second].map(|plan| {
        let text = json!(plan.stages[0].invocation).to_string();
        // The two pipelines have different names, and so have their topics.
        serde_json::from_str::<Invocation>(&text.replace(&plan.name, "p")).unwrap()
    });
    let (mut before, mut after) = (Running::start(&first), Running::start(&second));
    before.feed(&first, events, 0..count / 2);
    results.bytes = before.local.checkpoint().unwrap();
    before.report(&mut results, true);
    after.local.stored().append(before.local.stored());
    after.local.restore().unwrap();
    after.feed(&second, events, count / 2..count);
    after.end(&second);
    after.report(&mut results, true);
    results
}

/// Each stage runs to its end, as one task, once all that it reads is written.
pub fn stage_by_stage(plan: &PipelinePlan, events: &Events) -> Results {
    let (mut results, mut topics) = (Results::default(), BTreeMap::<String, Vec<Vec<u8>>>::new());
    let mut waiting: Vec<_> = plan.stages.iter().map(|stage| &stage.invocation).collect();
    while !waiting.is_empty() {
        let is_ready = |stage: &&Invocation| {
            stage.inputs.iter().all(|it| it.stream.is_some() || topics.contains_key(&it.grounding.topic))
        };
        let stage = waiting.remove(waiting.iter().position(is_ready).unwrap());
        let mut running = Running::start(stage);
        let relays: Vec<_> = stage.outputs.iter().map(|output| running.local.relay(output).unwrap()).collect();
        running.feed(stage, events, 0..events.values().map(Vec::len).max().unwrap());
        for (index, input) in stage.inputs.iter().enumerate() {
            let records = topics.get(&input.grounding.topic).into_iter().flatten();
            records.for_each(|record| running.local.push_native(index, record));
        }
        running.end(stage);
        running.report(&mut results, false);
        let written = stage.outputs.iter().zip(relays);
        topics.extend(written.map(|(it, relay)| (it.grounding.topic.clone(), running.local.take_records(relay))));
    }
    Results { bytes: topics.values().flatten().map(Vec::len).sum(), ..results }
}
