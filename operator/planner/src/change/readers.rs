//! Whether each step can go on reading where it is.

use std::collections::{HashMap, HashSet};

use super::{Applied, AppliedInput, AppliedStage};
use crate::passes::contexts::STATE_READER;

/// A step, and the one whose events it reads.
type Reading<'a> = (&'a String, &'a String);

pub fn inputs(version: &Applied) -> impl Iterator<Item = (&AppliedStage, &AppliedInput)> {
    version.stages.iter().flat_map(|stage| stage.inputs.iter().map(move |input| (stage, input)))
}

/// The topics that would be read on from another position than their own, skipping or repeating events. That happens
/// where several stages read one, and a step changes its stage or a stage its name; and where a stream
/// step is renamed. A topic also counts if a new reader would miss what the optimiser left out of it.
///
/// A step that is not among the `reset` may come to get a stream through another stage, as from a site, or cease to,
/// as long as the position in that stream is the same one.
pub fn moved_topics<'a>(old: &'a Applied, new: &Applied, reset: &[&str]) -> HashSet<&'a String> {
    let positions = |version| inputs(version).map(|(_, input)| input.position_topic.clone()).collect::<HashSet<_>>();
    let (before, after) = (positions(old), positions(new));
    let mut read_from = HashMap::new();
    let mut begun_anew = HashSet::new();
    for (_, input) in inputs(new) {
        read_from.extend(readings(input).map(|reading| (reading, &input.position_topic)));
        begun_anew.extend((!before.contains(&input.position_topic) && !serves_context(input)).then_some(&input.topic));
    }
    let mut in_streams = stream_positions(new);
    in_streams.retain(|(reader, _), _| !reset.contains(&reader.as_str()));
    let left = stream_positions(old).into_iter();
    let left = left.filter(|(reading, position)| in_streams.get(reading).is_some_and(|next| next != position));
    let left: HashSet<_> = left.map(|(_, position)| position).collect();

    let is_moved = |input: &AppliedInput| {
        let mut next = readings(input).filter_map(|reading| {
            in_streams.get(&reading).filter(|_| input.stream.is_some()).or(read_from.get(&reading)).copied()
        });
        next.any(|position| *position != input.position_topic)
            || left.contains(&input.position_topic)
            || begun_anew.contains(&input.topic)
                && !serves_context(input)
                && (!after.contains(&input.position_topic) || new.lineage.has_gap(&input.topic))
    };
    inputs(old).map(|(_, input)| input).filter(|input| is_moved(input)).map(|input| &input.topic).collect()
}

/// Such a reader comes and goes with the step that keeps the state, which learns it from the topic's beginning.
fn serves_context(input: &AppliedInput) -> bool {
    input.step.ends_with(STATE_READER)
}

fn readings(input: &AppliedInput) -> impl Iterator<Item = Reading<'_>> {
    input.readers.iter().map(|reader| (reader, &input.step))
}

/// For each reader of a stream, the topic that says how far that is read: by its own stage, or by one that hands it on.
fn stream_positions(version: &Applied) -> HashMap<Reading<'_>, &String> {
    let mut handed_on = HashMap::new();
    for (stage, input) in inputs(version).filter(|(_, input)| input.stream.is_some()) {
        handed_on.extend(stage.outputs.iter().map(|topic| ((topic, &input.step), &input.position_topic)));
    }
    let mut positions = HashMap::new();
    for (_, input) in inputs(version) {
        let own = input.stream.as_ref().map(|_| &input.position_topic);
        if let Some(position) = own.or(handed_on.get(&(&input.topic, &input.step)).copied()) {
            positions.extend(readings(input).map(|reading| (reading, position)));
        }
    }
    positions
}
