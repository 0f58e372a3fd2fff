//! Plays one test's script on the engine.

use std::collections::BTreeMap;

use jiff::Timestamp;
use penstock_model::{invocation::Invocation, schema::Field};
use penstock_planner::PipelinePlan;
use penstock_runtime::local::{Local, Options};
use penstock_sdk::{Time, timestamp_of};
use serde::Serialize;
use serde_json::Value;

use super::{
    difference,
    expected::{Events, Expected, Reading},
    file::{Test, Wait},
    giving::{Given, Giver},
    host::{Guests, Host},
    part::{Checked, Part},
};
use crate::{
    project::Project,
    run::{self, Obstacle, offline_catalog},
};

/// All that went in and came out, for whoever repeats the test on a cluster.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Transcript {
    pub given: Vec<Given>,
    /// Where the clock stood at the end, unless time ran out.
    pub end: Option<Timestamp>,
    /// Of the sinks and the exported steps.
    pub results: BTreeMap<String, Vec<Value>>,
    pub dead_letters: Vec<Value>,
}

/// A place whose events are kept.
struct Tap {
    relay: usize,
    fields: Vec<Field>,
    events: Vec<Value>,
    /// So many were already held against an expectation.
    seen: usize,
}

pub struct Trial<'a> {
    test: &'a Test,
    pipeline: &'a PipelinePlan,
    local: Local,
    guests: Box<dyn Guests>,
    streams: usize,
    giver: Giver<'a>,
    /// By sink or flow, so that `hot` and `hot.out` are one.
    taps: BTreeMap<String, Tap>,
    letters: Vec<Value>,
    letters_seen: usize,
    has_ended: bool,
}

impl<'a> Trial<'a> {
    pub fn new(
        test: &'a Test,
        project: &'a Project,
        pipeline: &'a PipelinePlan,
        host: &dyn Host,
        record: bool,
    ) -> Checked<Self> {
        let stage = pipeline.stages.first().ok_or_else(|| test.at.error("the pipeline has no step to run", ""))?;
        let (mut own_part, streams) = (stage.invocation.clone(), stage.invocation.inputs.len());
        let mut guests = host.start(project, pipeline, &mut own_part).map_err(|why| test.failure(why))?;
        refuse_steps(test, project, &own_part)?;
        let mut local =
            Local::new(&own_part, &offline_catalog(), Options::default()).map_err(|why| test.failure(why))?;
        guests.connect(&mut local).map_err(|why| test.failure(why))?;
        let (giver, taps) = (Giver::new(test, project, &stage.invocation, record), BTreeMap::new());
        let mut trial = Self {
            test,
            pipeline,
            local,
            guests,
            streams,
            giver,
            taps,
            letters: Vec::new(),
            letters_seen: 0,
            has_ended: false,
        };
        for end in ends(project, pipeline).iter().filter(|_| record) {
            run::source_of(pipeline, end).iter().try_for_each(|source| trial.tap(source).map(drop))?;
        }
        Ok(trial)
    }

    /// How the results differ from the first entry of the script that they do not meet; empty if the test passes.
    pub fn play(&mut self) -> Checked<Vec<String>> {
        let test = self.test;
        let reading = Reading { start: test.start, tolerance: test.tolerance.as_ref(), all_fields: false };
        let steps: Vec<_> = self.pipeline.steps.iter().map(|step| step.name.as_str()).collect();
        let mut checks = Vec::new();
        for act in &test.script {
            let mut of_steps = Vec::new();
            for (step, events) in &act.expect {
                let name = run::source_of(self.pipeline, step.word()?).map_err(|[why, help]| step.error(why, help))?;
                let mut all = self.pipeline.stages.iter().flat_map(|stage| &stage.invocation.steps);
                if all.any(|it| it.name == name && it.inputs.len() > 1) {
                    return Err(
                        step.error("this sink has several inputs", "expect the events of the steps that it reads")
                    );
                }
                let expected = Expected::of_step(step, events, &self.tap(name)?.fields, reading)?;
                of_steps.push((name, expected));
            }
            let letters = act.dead_letters.as_ref().map(|it| Expected::of_dead_letters(it, &steps, reading));
            checks.push((of_steps, letters.transpose()?));
        }

        let mut lines = Vec::new();
        for (act, (of_steps, letters)) in test.script.iter().zip(&checks) {
            self.giver.give(&act.given, &mut self.local)?;
            if !self.has_ended && (act.wait.is_some() || act.expects()) {
                self.pass_time(act.wait)?;
            }
            for (name, expected) in of_steps {
                let Some(tap) = self.taps.get(*name) else { continue };
                let fresh = &tap.events[tap.seen..];
                let about = format!("`{}`: ", expected.at.word()?);
                lines.extend(told(&expected.at, &about, difference::between(&expected.events, fresh, "event")));
            }
            // Only now, since an entry may name one place in two ways.
            for (name, _) in of_steps {
                self.taps.get_mut(*name).into_iter().for_each(|tap| tap.seen = tap.events.len());
            }
            letters.iter().for_each(|letters| lines.extend(self.check_letters(&letters.at, &letters.events)));
            if !lines.is_empty() {
                break;
            }
        }
        if lines.is_empty() && self.giver.count == 0 {
            return Err(test.at.error("this test gives no event", "add `given`, with a stream and its events"));
        }
        // Also after a failure, since they are its likely cause.
        lines.extend(self.check_letters(&test.at, &Events::AnyOrder(Vec::new())));
        Ok(lines)
    }

    fn check_letters(&mut self, at: &Part, expected: &Events) -> Vec<String> {
        let fresh = &self.letters[std::mem::replace(&mut self.letters_seen, self.letters.len())..];
        told(at, "", difference::between(expected, fresh, "dead letter"))
    }

    fn tap(&mut self, name: &str) -> Checked<&Tap> {
        if !self.taps.contains_key(name) {
            let (relay, fields) = self.local.observe(name).map_err(|why| self.test.failure(why))?;
            self.taps.insert(name.to_owned(), Tap { relay, fields, events: Vec::new(), seen: 0 });
        }
        Ok(&self.taps[name])
    }

    /// Lets all happen that is due up to the clock, after the wait.
    fn pass_time(&mut self, wait: Option<Wait>) -> Checked<()> {
        if let Some(Wait::For(length)) = wait {
            self.giver.wait(length);
        }
        self.has_ended |= wait == Some(Wait::Forever);
        let clock = self.giver.clock();
        let time = if self.has_ended { Time::MAX } else { clock };
        let passed = self.local.pass_time(self.streams, time, |local, time| self.guests.come_to(local, time, clock));
        passed.map_err(|why| self.test.failure(why))?;
        for tap in self.taps.values_mut() {
            for record in self.local.take_records(tap.relay) {
                tap.events.push(serde_json::from_slice(&record).map_err(|why| self.test.failure(why))?);
            }
        }
        for letter in self.local.dead_letters().drain(..) {
            let original = letter.original.as_ref().and_then(|it| serde_json::from_str::<Value>(it.get()).ok());
            // A record that could not enter is kept as text, though it mostly is an object.
            let inside = original.as_ref().and_then(|it| serde_json::from_str::<Value>(it.as_str()?).ok());
            let mut shown =
                serde_json::json!({"reason": letter.reason, "step": letter.step, "message": letter.message});
            letter.event_time.into_iter().for_each(|time| shown["eventTime"] = time.to_string().into());
            shown["original"] = inside.filter(Value::is_object).or(original).into();
            self.letters.push(shown);
        }
        Ok(())
    }

    pub fn transcript(self, project: &Project) -> Transcript {
        let events = |end: String| {
            let tap = self.taps.get(run::source_of(self.pipeline, &end).ok()?)?;
            Some((end, tap.events.clone()))
        };
        Transcript {
            end: (!self.has_ended).then(|| timestamp_of(self.giver.clock())),
            given: self.giver.recorded.unwrap_or_default(),
            results: ends(project, self.pipeline).into_iter().filter_map(events).collect(),
            dead_letters: self.letters,
        }
    }
}

fn ends(project: &Project, pipeline: &PipelinePlan) -> Vec<String> {
    pipeline.sinks.iter().map(|sink| sink.step.clone()).chain(run::exported_steps(project, pipeline)).collect()
}

fn told(at: &Part, about: &str, difference: Option<Vec<String>>) -> Vec<String> {
    let indented =
        |(index, line)| if index == 0 { format!("{}: {about}{line}", at.place()) } else { format!("  {line}") };
    difference.into_iter().flatten().enumerate().map(indented).collect()
}

/// Sinks do not run, so they may be anybody's.
fn refuse_steps(test: &Test, project: &Project, invocation: &Invocation) -> Checked<()> {
    let (elements, built_in) = (project.elements(&invocation.namespace), penstock_connectors::catalog());
    for step in invocation.steps.iter().filter(|step| !step.sink) {
        let name = step.element.as_str();
        let (why, help) = match elements.get(name).and_then(|it| run::obstacle(name, it, &built_in)) {
            Some(Obstacle::Foreign) => {
                ("is not part of this program", format!("name its program with --element {name}=COMMAND"))
            }
            Some(Obstacle::AsksServer) => (
                "asks a server about each event",
                "test the steps before and after it as pipelines of their own".into(),
            ),
            None => continue,
        };
        let message = format!("step `{}` uses the element `{name}`, which {why}", step.name);
        return Err(test.at.error(message, help));
    }
    Ok(())
}
