//! Puts a verdict into the status: `Healthy`, the faults, and the standbys in use, each with its Events.

use std::collections::BTreeSet;

use penstock_planner::Standbys;

use super::{
    judge::{Hearing, Verdict},
    reading::Detail,
    stream::STREAM_FAULTS,
};
use crate::{
    report::{Report, quoted, shorten},
    status::{Fault, Finding, HEALTHY, Reason, StandbyStatus, Status},
};

/// The faults on which a step moves to a standby.
const FAILURES: [Reason; 3] = [Reason::Silent, Reason::SilentMembers, Reason::OutOfRange];

/// Enters the standbys of the version that has been applied.
pub fn note_standbys(status: &mut Status, planned: &[Standbys]) {
    let entry = |Standbys { step, streams }: &Standbys| {
        let before = status.standbys.iter().filter(|known| known.step == *step).flat_map(|known| &known.in_use);
        StandbyStatus {
            step: step.clone(),
            streams: streams.iter().map(|it| it.stream.clone()).collect(),
            in_use: before.filter(|name| streams.iter().any(|it| it.stream == **name)).cloned().collect(),
            readers: streams.iter().map(|it| it.step.clone()).collect(),
            failovers: streams.iter().filter_map(|it| it.failover.clone()).collect(),
        }
    };
    status.standbys = planned.iter().map(entry).collect();
}

/// `running` is the finding behind `Running`, for a resource that has pods.
pub fn note(report: &mut Report<'_>, verdict: &Verdict, running: Option<&Finding>) {
    for event in moves(&mut report.status.standbys, verdict) {
        report.event(event);
    }
    let faults = verdict.faults.iter().map(|fault| Fault { message: shorten(&fault.message), ..fault.clone() });
    let before = std::mem::replace(&mut report.status.faults, faults.collect());
    let is_known = |fault: &Fault| {
        before.iter().any(|it| (&it.reason, &it.stage, &it.step) == (&fault.reason, &fault.stage, &fault.step))
    };
    let mut news: Vec<_> =
        verdict.faults.iter().filter(|fault| !is_known(fault)).filter_map(|it| finding(it, &report.status)).collect();

    let was_unhealthy = report.status.condition(HEALTHY).is_some_and(|it| it.status == "False");
    match healthy(&report.status, verdict, running) {
        Some((holds, finding)) => {
            report.set_condition(HEALTHY, holds, &finding);
            news.extend((was_unhealthy && holds == Some(true)).then(|| Reason::Healthy.because(finding.message)));
        }
        None => report.renew_condition(HEALTHY),
    }
    news.into_iter().for_each(|finding| report.event(finding));
}

/// `None` where what the status says stands for now.
pub fn healthy(status: &Status, verdict: &Verdict, running: Option<&Finding>) -> Option<(Option<bool>, Finding)> {
    let halted = running.filter(|running| running.reason != Reason::Running);
    if let Some(Finding { reason: Reason::KafkaUnreachable, message }) = halted {
        return Some((Some(false), Reason::BrokerUnreachable.because(message)));
    }
    let open = status.faults.iter().filter(|fault| !is_covered(fault, status));
    let open: Vec<_> = open.filter_map(|fault| finding(fault, status)).collect();
    if let Some((Finding { reason, message }, others)) = open.split_first() {
        let more = if others.is_empty() { "" } else { " (and more in status.faults)" };
        return Some((Some(false), reason.because(format!("{message}{more}"))));
    }
    if halted.is_some() {
        return Some((None, Reason::NotRunning.because("it is not running; the condition `Running` says why")));
    }
    let on_standby: Vec<_> = status.standbys.iter().filter_map(on_standby).collect();
    let stands = status.condition(HEALTHY).is_some_and(|it| it.status != "False");
    Some(match verdict.hearing {
        Hearing::All if on_standby.is_empty() => (Some(true), Reason::Healthy.because(all_clear(verdict))),
        Hearing::All => (Some(true), Reason::OnStandby.because(on_standby.join("; "))),
        Hearing::NotYet if stands => return None,
        _ if running.is_none() => {
            let message = "nothing tells how it is: no running pipeline of this namespace reads it";
            (None, Reason::Unobserved.because(message))
        }
        Hearing::NotYet => (None, Reason::NoMetrics.because("its pods' metrics have yet to be read")),
        Hearing::Missing => {
            let missed = verdict.stages.iter().filter(|(_, stage)| stage.hearing == Hearing::Missing);
            let stages = quoted(missed.map(|(name, _)| name));
            let advice = "the operator, or its Prometheus, must reach port 8080 of the pods";
            (None, Reason::NoMetrics.because(format!("there are no metrics of {stages}; {advice}")))
        }
    })
}

fn all_clear(verdict: &Verdict) -> String {
    let terse = verdict.stages.iter().filter(|(_, stage)| stage.detail != Detail::Full);
    match quoted(terse.map(|(name, _)| name)).as_str() {
        "" => "all is as it was declared".to_owned(),
        stages => format!("no fault shows, though some could not: the pods of {stages} do not give all the metrics"),
    }
}

fn finding(fault: &Fault, status: &Status) -> Option<Finding> {
    let reason = Reason::FAULTS.into_iter().find(|reason| reason.name() == fault.reason)?;
    Some(reason.because(match (&fault.step, &fault.stage) {
        (Some(step), _) => format!("step `{step}`{}: {}", named(status.element_of(step)), fault.message),
        (None, Some(stage)) => {
            let elements = status.applied.iter().filter_map(|it| it.stage(stage)).flat_map(|it| &it.elements);
            format!("stage `{stage}`{}: {}", named(elements), fault.message)
        }
        (None, None) => fault.message.clone(),
    }))
}

/// A pipeline's author may not know whose code a step runs.
fn named<'a>(elements: impl IntoIterator<Item = &'a String>) -> String {
    let elements: BTreeSet<_> = elements.into_iter().collect();
    match elements.len() {
        0 => String::new(),
        1 => format!(" (element {})", quoted(elements)),
        _ => format!(" (elements {})", quoted(elements)),
    }
}

/// While events go on, a stream's fault does not touch a pipeline that is not using that stream, or has a sound one to
/// move to. Whether a standby has the very members that are silent is not known.
fn is_covered(fault: &Fault, status: &Status) -> bool {
    let is_one_of = |fault: &Fault, reasons: &[Reason]| reasons.iter().any(|reason| reason.name() == fault.reason);
    let has_failed = |reader: &String| {
        status.faults.iter().any(|other| other.step.as_ref() == Some(reader) && is_one_of(other, &FAILURES))
    };
    let covers = |standbys: &StandbyStatus| {
        let mut streams = standbys.readers.iter().zip(&standbys.streams);
        streams.find(|(reader, _)| fault.step.as_ref() == Some(*reader)).is_some_and(|(_, stream)| {
            let can_move =
                is_one_of(fault, &[Reason::Silent, Reason::OutOfRange]) && !standbys.readers.iter().all(has_failed);
            !standbys.in_use.is_empty() && (can_move || !standbys.in_use.contains(stream))
        })
    };
    (is_one_of(fault, &STREAM_FAULTS) || is_one_of(fault, &[Reason::ServerUnavailable]))
        && status.standbys.iter().any(covers)
}

fn on_standby(StandbyStatus { step, streams, in_use, .. }: &StandbyStatus) -> Option<String> {
    let own = streams.first()?;
    let standbys = quoted(in_use.iter().filter(|stream| *stream != own));
    let whom = if in_use.contains(own) { " for some members" } else { "" };
    (!standbys.is_empty()).then(|| format!("step `{step}` reads the standby {standbys} in place of `{own}`{whom}"))
}

/// Enters the streams in use, and returns what has changed.
fn moves(all: &mut [StandbyStatus], verdict: &Verdict) -> Vec<Finding> {
    let enter = |standbys: &mut StandbyStatus| {
        let now = verdict.in_use.get(&standbys.step).filter(|now| **now != standbys.in_use)?;
        let now = now.iter().all(|name| standbys.streams.contains(name)).then(|| now.clone())?;
        let is_return = on_standby(standbys).is_some() && !now.is_empty();
        standbys.in_use = now;
        let back = || format!("step `{}` reads {} again", standbys.step, quoted(&standbys.in_use));
        let moved = on_standby(standbys).map(|message| Reason::OnStandby.because(message));
        moved.or_else(|| is_return.then(|| Reason::OffStandby.because(back())))
    };
    all.iter_mut().filter_map(enter).collect()
}
