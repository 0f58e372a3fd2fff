//! Holds events against what was expected, and says how they differ.

use std::collections::VecDeque;

use serde_json::Value;

use super::{
    expected::{Events, MOST_UNORDERED},
    shape::Shape,
};
use crate::words::{counted, shortened};

/// Of the events that differ, no more are shown.
const SHOWN: usize = 10;

/// A headline and the lines below it, or `None` if all is as expected. `noun` is what one of `got` is called.
pub fn between(expected: &Events, got: &[Value], noun: &str) -> Option<Vec<String>> {
    let fit = |(shape, event): &(&Shape, &Value)| shape.fits(event);
    let (shapes, before, after) = match expected {
        Events::Count(count) if *count == got.len() => return None,
        Events::Count(count) => {
            let lines = got.iter().take(SHOWN).map(|event| format!("  {}", shown(event)));
            return Some([counts(*count, got.len(), noun)].into_iter().chain(lines).collect());
        }
        Events::AnyOrder(shapes) => (shapes, 0, 0),
        Events::InOrder(shapes) => {
            let before = shapes.iter().zip(got).take_while(fit).count();
            if before == shapes.len() && before == got.len() {
                return None;
            }
            (shapes, before, shapes[before..].iter().rev().zip(got[before..].iter().rev()).take_while(fit).count())
        }
    };
    // Only the stretch that differs is searched, and of a long one only the start.
    let stretch = |length: usize| before..(length - after).min(before + MOST_UNORDERED + 1);
    let (wanted, came) = (&shapes[stretch(shapes.len())], &got[stretch(got.len())]);
    let owners = pair(wanted, came);
    let missing: Vec<_> = (0..wanted.len()).filter(|index| !owners.contains(&Some(*index))).collect();
    let mut extra: Vec<_> = (0..came.len()).filter(|index| owners[*index].is_none()).collect();

    if missing.is_empty() && extra.is_empty() && shapes.len() == got.len() {
        let (Events::InOrder(_), Some((shape, event))) = (expected, wanted.first().zip(came.first())) else {
            return None;
        };
        return Some(vec![
            format!("the {noun}s came in another order; if any will do, write `order: any`"),
            format!("- {noun} {} should be {}", before + 1, shown(shape)),
            format!("+ {noun} {} is {}", before + 1, shown(event)),
        ]);
    }
    let mut entries = Vec::new();
    let total = missing.len().max(extra.len());
    for &index in missing.iter().take(SHOWN) {
        let differences = |event: &usize| {
            let mut lines = Vec::new();
            wanted[index].differences("", &came[*event], &mut lines);
            lines
        };
        let Some((place, lines)) = extra.iter().map(differences).enumerate().min_by_key(|(_, it)| it.len()) else {
            entries.push(vec![format!("- missing: {}", shown(&wanted[index]))]);
            continue;
        };
        let event = extra.remove(place);
        let headline = format!("~ {noun} {}: {}", before + event + 1, shown(&came[event]));
        let lines = lines.iter().take(SHOWN).map(|line| format!("    {}", shortened(line)));
        entries.push([headline].into_iter().chain(lines).collect());
    }
    let unexpected =
        |event: &usize| vec![format!("+ unexpected {noun} {}: {}", before + event + 1, shown(&came[*event]))];
    entries.extend(extra.iter().take(SHOWN - entries.len()).map(unexpected));
    let more = (total > SHOWN).then(|| "and more".to_owned());
    Some([counts(shapes.len(), got.len(), noun)].into_iter().chain(entries.concat()).chain(more).collect())
}

fn counts(expected: usize, got: usize, noun: &str) -> String {
    match expected {
        _ if expected == got => format!("got {}, but not as expected", counted(got, noun)),
        0 => format!("expected no {noun}, got {got}"),
        _ => format!("expected {}, got {got}", counted(expected, noun)),
    }
}

fn shown(value: &impl ToString) -> String {
    shortened(&value.to_string())
}

/// For each event, the shape that it meets, with as many met as can be. A shape that lists few fields may fit several
/// events, so an earlier one moves on to another event where that makes room.
fn pair(shapes: &[Shape], events: &[Value]) -> Vec<Option<usize>> {
    let (mut owners, mut taken) = (vec![None; events.len()], vec![None; shapes.len()]);
    // For each event that a search has reached, the shape that it came from. What was a dead end stays one until a
    // search succeeds.
    let mut reached_from = vec![None; events.len()];
    for (first, shape) in shapes.iter().enumerate() {
        let mut free = (0..events.len()).find(|event| owners[*event].is_none() && shape.fits(&events[*event]));
        free.into_iter().for_each(|event| reached_from[event] = Some(first));
        let mut waiting = VecDeque::from([first]);
        while let Some(shape) = waiting.pop_front().filter(|_| free.is_none()) {
            for (index, event) in events.iter().enumerate() {
                if reached_from[index].is_none() && shapes[shape].fits(event) {
                    reached_from[index] = Some(shape);
                    waiting.extend(owners[index]);
                    free = free.or(owners[index].is_none().then_some(index));
                }
            }
        }
        let has_succeeded = free.is_some();
        while let Some((event, shape)) = free.and_then(|event| Some((event, reached_from[event]?))) {
            owners[event] = Some(shape);
            free = taken[shape].replace(event);
        }
        if has_succeeded {
            reached_from.fill(None);
        }
    }
    owners
}
