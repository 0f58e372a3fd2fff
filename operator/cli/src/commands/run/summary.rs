//! What became of the events of a run.

use std::collections::BTreeSet;

use penstock_model::invocation::Invocation;
use penstock_runtime::local::Summary;

use super::feed::Feeds;
use crate::words::{counted, listed, shortened};

pub fn describe(summary: &Summary, feeds: &Feeds, are_dead_letters_kept: bool) -> String {
    let mut lines = Vec::new();
    for feed in &feeds.all {
        let Some(counts) = feed.inputs.first().and_then(|&input| summary.inputs.get(input)) else { continue };
        let read = counted(counts.records, if feed.holds_messages { "message" } else { "event" });
        lines.push(format!("Read {read} of `{}` from {}", feed.stream, feed.name));
        if let Some(subscription) = feed.subscription.as_ref().filter(|_| feed.strays > 0) {
            lines.push(format!("  {} more left out, on topics outside `{}`", feed.strays, subscription.topic));
        }
        lines.extend((counts.passed_over > 0).then(|| format!("  {} of other kinds passed over", counts.passed_over)));
        if counts.passed_over >= counts.records.max(1) && summary.events_out == 0 && summary.dead_letters.is_empty() {
            lines.push("  If some should be this stream's, run without `message.where` to see what they lack.".into());
        }
        let drift = (counts.drift.count > 0).then(|| {
            let (names, times) = (listed(&counts.drift.names), counted(counts.drift.count, "time"));
            format!("drift: the stream does not declare {names} (seen {times})")
        });
        let strays = (counts.out_of_range > 0)
            .then(|| format!("{} with a value outside its `range` or `oneOf`", counted(counts.out_of_range, "event")));
        lines.extend(feed.reader.notes().into_iter().chain(drift).chain(strays).map(|note| format!("  {note}")));
    }
    let dead: u64 = summary.dead_letters.values().map(|(count, _)| count).sum();
    lines.push(format!("Printed {}; {}", counted(summary.events_out, "event"), counted(dead, "dead letter")));
    for ((step, reason), (count, first)) in &summary.dead_letters {
        let place = first.source.line.map(|line| format!(", on line {line}")).unwrap_or_default();
        lines.push(format!(
            "  {count} {} at step `{step}`; the first{place}: {}",
            reason.as_str(),
            shortened(&first.message)
        ));
    }
    if dead > 0 && !are_dead_letters_kept {
        lines.push("  To see them all, add --dead-letters FILE.".into());
    }
    // No step of the user's can read an inserted one.
    for ((step, port), &count) in summary.unread.iter().filter(|((step, _), _)| !step.contains(':')) {
        let events = counted(count, "event");
        lines
            .push(format!("{events} went to `{step}.{port}`, which nothing reads; to look, add --print {step}.{port}"));
    }
    lines.join("\n")
}

/// A note for each stream without a time field whose events reach a step with state.
pub fn untimed_streams(invocation: &Invocation) -> BTreeSet<String> {
    let untimed = invocation.inputs.iter().filter(|input| input.time.field.is_none());
    let note = |stream: &String| {
        let steps = invocation.steps.iter().filter(|step| step.state.is_some());
        let steps = steps.filter(|step| step.inputs.iter().any(|input| input.streams.contains(stream)));
        let steps = Some(listed(steps.map(|step| &step.name))).filter(|steps| !steps.is_empty())?;
        Some(format!(
            "note: the stream `{stream}` has no time field, so for {steps} an event's time is the wall clock \
             when it is read; declare a timestamp field to go by the events' own time"
        ))
    };
    untimed.filter_map(|input| note(input.stream.as_ref()?)).collect()
}
