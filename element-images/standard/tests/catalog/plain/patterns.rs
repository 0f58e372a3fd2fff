//! `pattern` against a matcher that tries every assignment of events to parts, and knows only `docs/patterns.md`.

use std::cmp::Reverse;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{
    Reading, Trial, millis,
    random_patterns::{CLASSES, Case, MODEL, Node, Part, Test},
};
use crate::harness::Pipeline;

/// An event of one key. In a list of them, its index is its place in their order.
struct Seen {
    input: usize,
    reading: Reading,
}

/// The parts that were chosen, in the order in which they are written, each with the places of its events.
type Match = Vec<(usize, Vec<usize>)>;

/// A match, and each of its `not`s with the places of the events before it and after it.
#[derive(Clone, Default)]
struct Assignment {
    runs: Match,
    nots: Vec<(usize, Vec<usize>, Vec<usize>)>,
}

fn places(runs: &Match) -> Vec<usize> {
    let mut places: Vec<_> = runs.iter().flat_map(|(_, run)| run.clone()).collect();
    places.sort_unstable();
    places
}

struct BruteForce<'a> {
    case: &'a Case,
    events: &'a [Seen],
}

impl BruteForce<'_> {
    fn time(&self, place: usize) -> i64 {
        self.events[place].reading.t
    }

    fn is_within(&self, places: &[usize]) -> bool {
        let times = || places.iter().map(|place| self.time(*place));
        times().max().unwrap_or(0) - times().min().unwrap_or(0) <= self.case.within
    }

    /// All that have the right shape, whatever the conditions say.
    fn assignments(&self, node: &Node) -> Vec<Assignment> {
        match node {
            Node::Part(part) if self.case.parts[*part].negated => {
                vec![Assignment { runs: vec![], nots: vec![(*part, vec![], vec![])] }]
            }
            Node::Part(part) => {
                let Part { input, min, max, .. } = self.case.parts[*part];
                let mut subsets = vec![vec![]];
                for place in (0..self.events.len()).filter(|place| self.events[*place].input == input) {
                    let longer = subsets.iter().map(|run: &Vec<usize>| [run, &[place][..]].concat());
                    subsets.extend(longer.filter(|run| run.len() <= max && self.is_within(run)).collect::<Vec<_>>());
                }
                subsets.retain(|run| run.len() >= min);
                subsets.into_iter().map(|run| Assignment { runs: vec![(*part, run)], nots: vec![] }).collect()
            }
            Node::AnyOf(nodes) => nodes.iter().flat_map(|node| self.assignments(node)).collect(),
            Node::Sequence(nodes) | Node::AllOf(nodes) | Node::Maybe(nodes) => {
                let whole = nodes.iter().fold(vec![Assignment::default()], |all, next| {
                    let (more, is_ordered) = (self.assignments(next), !matches!(node, Node::AllOf(_)));
                    all.iter()
                        .flat_map(|it| more.iter().filter_map(move |more| self.join(it, more, is_ordered)))
                        .collect()
                });
                whole.into_iter().chain(matches!(node, Node::Maybe(_)).then(Assignment::default)).collect()
            }
        }
    }

    fn join(&self, left: &Assignment, right: &Assignment, is_ordered: bool) -> Option<Assignment> {
        let (ours, theirs) = (places(&left.runs), places(&right.runs));
        let fits = |a: &usize| theirs.iter().all(|b| if is_ordered { a < b } else { a != b });
        if !ours.iter().all(fits) || !self.is_within(&[&ours[..], &theirs].concat()) {
            return None;
        }
        let (mut left, mut right) = (left.clone(), right.clone());
        if is_ordered {
            left.nots.iter_mut().for_each(|(_, _, after)| after.extend(&theirs));
            right.nots.iter_mut().for_each(|(_, before, _)| before.extend(&ours));
        }
        Some(Assignment { runs: [left.runs, right.runs].concat(), nots: [left.nots, right.nots].concat() })
    }

    fn fits(&self, part: usize, place: usize, runs: &Match) -> bool {
        let n = |place: &usize| self.events[*place].reading.n;
        let run = |other: usize| runs.iter().find(|(part, _)| *part == other).map_or(&[][..], |(_, run)| run);
        let holds = |test: &Test| {
            let own = n(&place)?;
            Some(match *test {
                Test::Constant(comparison, value) => comparison.holds(own.cmp(&value)),
                Test::Other(comparison, other) | Test::First(comparison, other) => {
                    comparison.holds(own.cmp(&n(run(other).first()?)?))
                }
                Test::Sum(other) => (own + n(run(other).first()?)?) % 2 == 0,
                Test::Gap(comparison, other, is_absolute) => {
                    let gap = own - n(run(other).first()?)?;
                    comparison.holds(1.cmp(&if is_absolute { gap.abs() } else { gap }))
                }
                Test::Size(other) => own <= run(other).len() as i64,
            })
        };
        let it = &self.case.parts[part];
        let is_of_class = it.class.is_none_or(|class| n(&place).is_some_and(|n| CLASSES[class].1.contains(&n)));
        self.events[place].input == it.input && is_of_class && it.tests.iter().all(|test| holds(test) == Some(true))
    }

    /// Whether it is a match, and if so at what moment: a time, whether a window ends then, and an event.
    fn moment(&self, it: &Assignment) -> Option<(i64, bool, usize)> {
        let all = places(&it.runs);
        let is_run = |(part, run): &(usize, Vec<usize>)| {
            let Part { input, consecutive, rising, .. } = self.case.parts[*part];
            let follows = |pair: &[usize]| {
                let [a, b] = [pair[0], pair[1]].map(|place| self.events[place].reading.n);
                (!consecutive || self.events[pair[0] + 1..pair[1]].iter().all(|it| it.input != input))
                    && (!rising || a.zip(b).is_some_and(|(a, b)| b >= a))
            };
            run.iter().all(|place| self.fits(*part, *place, &it.runs)) && run.windows(2).all(follows)
        };
        let is_blocked = |(not, before, after): &(usize, Vec<usize>, Vec<usize>)| {
            (0..self.events.len()).any(|place| {
                !all.contains(&place)
                    && before.iter().all(|it| *it < place)
                    && after.iter().all(|it| *it > place)
                    && self.is_within(&[&all[..], &[place]].concat())
                    && self.fits(*not, place, &it.runs)
            })
        };
        let having = self.case.having.is_none_or(|having| {
            it.runs.iter().any(|(part, run)| *part == having && !run.is_empty() && run.len() != 2)
        });
        let (first, last) = (*all.first()?, *all.last()?);
        let waits = it.nots.iter().any(|(_, _, after)| after.is_empty());
        (having && it.runs.iter().all(is_run) && !it.nots.iter().any(is_blocked)).then(|| {
            if waits { (self.time(first) + self.case.within, true, first) } else { (self.time(last), false, last) }
        })
    }

    fn is_available(&self, runs: &Match, consumed: &[usize]) -> bool {
        let skips = |(part, run): &(usize, Vec<usize>)| {
            let mut between = run.windows(2).flat_map(|pair| pair[0] + 1..pair[1]);
            between.any(|place| !consumed.contains(&place) && self.fits(*part, place, runs))
        };
        !places(runs).iter().any(|place| consumed.contains(place)) && !runs.iter().any(skips)
    }

    /// The matches of each moment, in order.
    fn moments(&self) -> Vec<(i64, Vec<Match>)> {
        let all = self.assignments(&self.case.shape).into_iter();
        let mut all: Vec<_> = all.filter_map(|it| Some((self.moment(&it)?, it.runs))).collect();
        all.sort_by_key(|(moment, _)| *moment);
        let moments = all.chunk_by(|a, b| a.0 == b.0);
        moments.map(|same| (same[0].0.0, same.iter().map(|(_, runs)| runs.clone()).collect())).collect()
    }

    fn reported(&self, moments: &[(i64, Vec<Match>)], select: &str, consume: &str) -> Vec<Value> {
        let (mut reported, mut consumed) = (Vec::new(), Vec::new());
        for (time, matches) in moments {
            let mut matches: Vec<_> = matches.iter().filter(|it| self.is_available(it, &consumed)).collect();
            matches.sort_by_key(|runs| {
                let rank = |index: usize| match runs.get(index).map_or(&[][..], |(_, run)| run) {
                    [] => (i64::MAX, Reverse(0)),
                    run if select == "last" => (-(run[run.len() - 1] as i64), Reverse(run.len())),
                    run => (run[0] as i64, Reverse(run.len())),
                };
                let parts: Vec<_> = runs.iter().map(|(part, _)| *part).collect();
                ((0..self.case.parts.len()).map(rank).collect::<Vec<_>>(), parts)
            });
            let mut events = Vec::new();
            for runs in matches.into_iter().take(if select == "each" { usize::MAX } else { 1 }) {
                let event = self.event(*time, runs);
                events.extend((!events.contains(&event)).then_some(event));
                consumed.extend(places(runs).into_iter().filter(|_| consume == "once"));
            }
            reported.extend(events);
        }
        reported
    }

    fn event(&self, end: i64, runs: &Match) -> Value {
        let first = &self.events[places(runs)[0]].reading;
        let mut event = json!({"id": first.id, "matchStart": first.t, "matchEnd": end});
        for (number, part) in self.case.parts.iter().enumerate().filter(|(_, part)| !part.negated) {
            let run = runs.iter().filter(|(part, _)| *part == number).flat_map(|(_, run)| run);
            let run: Vec<_> = run.map(|place| &self.events[*place].reading).collect();
            event[format!("p{number}")] = if part.repeats { json!(run) } else { json!(run.first()) };
        }
        event
    }
}

/// `v` tells them apart.
fn events(id: &'static str, inputs: usize, random: &mut Rng) -> Vec<Seen> {
    let mut t = 0;
    let event = |number: u8| {
        t += random.choice([0, 0, 1, 1, 1, 2, 3, 9]).unwrap();
        let n = (random.u8(..10) > 0).then(|| random.i64(0..4));
        Seen { input: random.usize(..inputs), reading: Reading { id, t, v: Some(number.into()), n } }
    };
    let mut events: Vec<_> = (0..6 + 4 * inputs as u8).map(event).collect();
    events.sort_by_key(|it| (it.reading.t, it.input));
    events
}

#[test]
fn random_patterns_match_as_documented() {
    try_random_patterns(|_, _| {}, 20);
}

#[test]
fn random_patterns_that_ask_for_classes_match_as_documented() {
    try_random_patterns(Case::ask_for_classes, 10);
}

/// The patterns must have more than `least` matches on average. `PATTERNS=5000` makes a long run of it.
fn try_random_patterns(vary: fn(&mut Case, &mut Rng), least: u64) {
    let count = std::env::var("PATTERNS").map_or(40, |count| count.parse().unwrap());
    let mut matches = 0;
    for seed in 0..count {
        let random = &mut Rng::with_seed(seed);
        let mut case = Case::random(random);
        vary(&mut case, random);
        let keys = ["a", "b", "c"].map(|id| events(id, case.inputs, random));
        let of_input = |input| {
            let own = keys.iter().flatten().filter(|it| it.input == input);
            let mut readings: Vec<_> = own.map(|it| it.reading.clone()).collect();
            readings.sort_by_key(|it| it.t);
            readings
        };
        let inputs: Vec<_> = (0..case.inputs).map(of_input).collect();
        let with = json!({"match": case.written(&case.shape), "within": millis(case.within), "having": case.having()});
        let mut trial = Trial::new("pattern", with.clone(), &inputs.iter().map(Vec::as_slice).collect::<Vec<_>>());
        trial.example.knowledge = Some(json!({"prefixes": {"x": "urn:x:"}, "turtle": MODEL}));
        trial.example.streams.values_mut().for_each(|stream| stream["fields"][3]["means"] = "x:n".into());
        let mut pipeline = Pipeline::new(&trial.example, "x");
        let matchers = keys.iter().map(|events| BruteForce { case: &case, events });
        let moments: Vec<_> = matchers.map(|it| (it.moments(), it)).collect();

        for (select, consume) in ["first", "last", "each"].into_iter().flat_map(|it| [(it, "once"), (it, "again")]) {
            pipeline.set("x", json!({"select": select, "consume": consume}));
            let mut got = pipeline.run(&trial.example.input, || random.u8(..12) == 0);
            got.events.sort_by_key(|event| event["id"].to_string());
            let wanted: Vec<_> = moments.iter().flat_map(|(all, it)| it.reported(all, select, consume)).collect();
            let context = format!("seed {seed}, {select}, {consume}: {with}\nof {}", json!(inputs));
            crate::harness::assert_alike(&got.events, &wanted, &context);
            assert!(got.dead_letters.is_empty(), "{context}: {:?}", got.dead_letters);
            matches += wanted.len() as u64;
        }
    }
    assert!(matches > least * count, "only {matches} matches");
}
