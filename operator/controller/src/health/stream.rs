//! Holds a stream against its declaration: where a stage reads it, and for the EventStream itself.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use super::{
    alarms::{Alarms, Signal},
    judge::{Evidence, Hearing, Verdict},
    reading::{Detail, Reading},
    sample::{InputFindings, MAX_NAMES, Metric},
    stage::StageVerdict,
    subject::{Declared, Stream, Subject},
    trends::{Latency, Level, Rate},
};
use crate::{
    report::quoted,
    status::{Fault, Reason},
};

const STEADY: Duration = Duration::from_secs(10);
/// How long a fault that is made of single events outlasts the last of them.
const LINGERING: Duration = Duration::from_secs(60);
/// How long a stream waits for its readers, which may be restarting, before it is no longer observed.
const WITHOUT_READERS: Duration = Duration::from_secs(120);

/// What a reader can hold against a stream.
pub const STREAM_FAULTS: [Reason; 7] = [
    Reason::Silent,
    Reason::SilentMembers,
    Reason::OutOfRange,
    Reason::DeadLetters,
    Reason::SchemaDrift,
    Reason::RateOutOfRange,
    Reason::LatencyTooHigh,
];

/// Silence ends only when events have come for longer than a silence takes to show, so one event does not end it.
fn silence(stream: &Declared, limit: Duration, quiet: Duration, has_spoken: bool) -> Signal {
    if quiet < limit {
        return if has_spoken { Signal::Good(limit + STEADY) } else { Signal::Unsure };
    }
    let frequency = stream.frequency.as_ref().map_or("", |(text, _)| text);
    Signal::Bad(Duration::ZERO, format!("the stream `{}` is silent, where {frequency} is declared", stream.name))
}

/// For one stream that a stage reads.
#[derive(Default)]
pub struct StreamJudge {
    /// A pod that restarts has heard no silence yet, which does not mean that it has heard an event.
    has_spoken: bool,
    rate: Rate,
    latency: Latency,
}

impl StreamJudge {
    pub fn judge(
        &mut self,
        reading: &Reading<'_>,
        step: &str,
        stream: &Declared,
        topic: Option<&Quiet>,
        is_reading: bool,
        elapsed: Duration,
    ) -> Vec<(Reason, Signal)> {
        let name = &stream.name;
        let names = |pick: fn(&InputFindings) -> &Vec<String>| {
            let names: BTreeSet<_> = reading.findings(step).flat_map(pick).collect();
            if names.is_empty() { String::new() } else { format!(": {}", quoted(names.into_iter().take(MAX_NAMES))) }
        };
        let counted = |metric, message: &dyn Fn() -> String| {
            reading.signal((reading.rise(metric, step) > 0.0).then(message), Duration::ZERO, LINGERING)
        };
        let out_of_range = || {
            let example = reading.findings(step).find_map(|it| it.out_of_range.as_ref());
            let example = example.map(|text| format!(", such as: {text}")).unwrap_or_default();
            format!("the stream `{name}` has values outside what it declares{example}")
        };
        let drift = || format!("the stream `{name}` has fields that it does not declare{}", names(|it| &it.undeclared));
        let mut signals = vec![
            (Reason::OutOfRange, counted(Metric::OutOfRange, &out_of_range)),
            (Reason::SchemaDrift, counted(Metric::Drift, &drift)),
        ];

        // A stream is silent if each of its partitions is.
        let quiet = reading.points(Metric::SilentSeconds, step).map(|point| point.value).reduce(f64::min);
        let quiet = quiet.filter(|_| is_reading).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let is_silent = quiet.zip(stream.silent_after).is_some_and(|(quiet, limit)| quiet >= limit);
        self.has_spoken = !is_silent && (self.has_spoken || reading.rise(Metric::Records, step) > 0.0);
        if let Some(limit) = stream.silent_after {
            let signal = match (quiet, topic) {
                (Some(quiet), _) => silence(stream, limit, quiet, self.has_spoken),
                // Not every image tells of silence.
                (None, Some(topic)) if is_reading => silence(stream, limit, topic.duration, topic.has_spoken),
                (None, _) => Signal::Unsure,
            };
            signals.push((Reason::Silent, signal));
        }
        if let Some(limit) = stream.silent_after.filter(|_| stream.is_fleet) {
            let silent = reading.total(Metric::SilentMembers, step);
            let more = if silent > MAX_NAMES as f64 { ", and more" } else { "" };
            let fault = (silent > 0.0)
                .then(|| format!("members of the stream `{name}` are silent{}{more}", names(|it| &it.silent_members)));
            // When a whole fleet stops, its members fall silent a moment before the stream does.
            let signal = reading.signal(fault, Duration::from_secs(4), limit + STEADY);
            signals.push((Reason::SilentMembers, if is_reading && self.has_spoken { signal } else { Signal::Unsure }));
        }

        let signal = |level, words: &str, declared: &str| match level {
            Level::Right => Signal::Good(STEADY),
            Level::Unclear => Signal::Unsure,
            _ => Signal::Bad(Duration::ZERO, format!("the stream `{name}` {words} the {declared} that it declares")),
        };
        if let Some((text, hertz)) = &stream.frequency {
            if is_silent || !is_reading {
                self.rate = Rate::default();
            }
            let level = self.rate.follow(reading, step, stream, *hertz);
            let words = if level == Level::Low { "is slower than" } else { "is faster than" };
            signals.push((Reason::RateOutOfRange, signal(level, words, text)));
        }
        if let Some((text, limit)) = &stream.latency {
            let level = self.latency.follow(reading, step, *limit, elapsed);
            signals.push((Reason::LatencyTooHigh, signal(level, "takes longer to reach Kafka than", text)));
        }
        signals
    }
}

/// What a topic's end offsets have shown.
#[derive(Clone, Copy)]
pub struct Quiet {
    end: i64,
    duration: Duration,
    has_spoken: bool,
}

impl Quiet {
    pub fn after(before: Option<&Self>, end: i64, elapsed: Duration) -> Self {
        match before {
            Some(before) if before.end == end => Self { duration: before.duration + elapsed, ..*before },
            _ => Self { end, duration: Duration::ZERO, has_spoken: before.is_some() },
        }
    }
}

/// What a namespace's pipelines have seen of that same namespace's streams, by the stream's name.
#[derive(Default)]
pub struct Testimony(HashMap<String, Vec<Fault>>);

impl Testimony {
    pub fn hear(&mut self, namespace: &str, reader: &Subject, verdict: &Verdict) {
        let tells = |stage: &StageVerdict| stage.hearing == Hearing::All && stage.detail != Detail::Nothing;
        let is_heard = |name| verdict.stages.get(name).is_some_and(tells);
        for stage in reader.stages.iter().filter(|stage| is_heard(&stage.name)) {
            for (step, stream) in stage.inputs.iter().filter_map(|it| Some((&it.step, it.stream.as_ref()?))) {
                let (home, name) = stream.name.split_once('/').unwrap_or((namespace, &stream.name));
                if home == namespace {
                    let faults = verdict.faults.iter().filter(|fault| fault.step.as_ref() == Some(step));
                    self.0.entry(name.to_owned()).or_default().extend(faults.cloned());
                }
            }
        }
    }
}

/// Judges an EventStream itself. `unread` is how long no reader has been heard.
pub fn judge_itself(stream: &Stream, evidence: &Evidence<'_>, unread: &mut Duration, alarms: &mut Alarms) -> Hearing {
    let witnessed = evidence.testimony.0.get(&stream.declared.name);
    if witnessed.is_some() {
        *unread = Duration::ZERO;
    }
    let is_awaited = *unread < WITHOUT_READERS;
    let quiet = stream.topic.as_ref().and_then(|topic| evidence.topics.get(topic));
    for reason in STREAM_FAULTS {
        let signal = match (stream.declared.silent_after, witnessed) {
            (Some(limit), _) if reason == Reason::Silent && stream.topic.is_some() => {
                quiet.map_or(Signal::Unsure, |it| silence(&stream.declared, limit, it.duration, it.has_spoken))
            }
            (_, Some(faults)) => match faults.iter().find(|fault| fault.reason == reason.name()) {
                Some(fault) => Signal::Bad(Duration::ZERO, fault.message.clone()),
                None => Signal::Good(STEADY),
            },
            (_, None) if is_awaited => Signal::Unsure,
            (_, None) => continue,
        };
        alarms.signal(reason, None, None, signal);
    }
    if stream.is_on_kafka {
        let signal = match evidence.is_kafka_down {
            true => Signal::Bad(Duration::from_secs(4), "Kafka does not answer the operator".to_owned()),
            false => Signal::Good(STEADY),
        };
        alarms.signal(Reason::BrokerUnreachable, None, None, signal);
    }
    match () {
        () if witnessed.is_some() || quiet.is_some() => Hearing::All,
        () if is_awaited || stream.topic.is_some() => Hearing::NotYet,
        () => Hearing::Missing,
    }
}
