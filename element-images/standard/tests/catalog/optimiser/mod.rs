//! Random pipelines give the same results and dead letters with the optimiser as without it.

mod pipelines;
mod runs;

use std::{collections::BTreeMap, sync::LazyLock};

use fastrand::Rng;
use penstock_planner::{MoveKind, Options, PipelinePlan, SingleProcess, Workspace};
use penstock_standard::descriptions;
use runs::{Events, Results};
use serde_json::{Value, json};

/// `PENSTOCK_SEEDS` asks for more.
static SEEDS: LazyLock<u64> = LazyLock::new(|| std::env::var("PENSTOCK_SEEDS").map_or(60, |it| it.parse().unwrap()));

/// Each seed's pipeline, twice.
static WORKSPACE: LazyLock<Workspace> = LazyLock::new(|| {
    let mut manifests = pipelines::streams();
    for seed in 0..*SEEDS {
        let spec = pipelines::random(&mut Rng::with_seed(seed));
        for optimisation in ["auto", "none"] {
            let mut spec = spec.clone();
            spec["optimisation"] = optimisation.into();
            manifests.push(pipelines::manifest("Pipeline", &format!("{optimisation}-{seed}"), spec));
        }
    }
    let elements = descriptions().iter().map(|element| serde_saphyr::from_str(element.manifest).unwrap());
    Workspace::load(&manifests, &elements.collect::<Vec<Value>>(), &[], "default")
});

/// Runs each seed's two plans, and counts the moves.
fn compare(options: &Options, run: impl Fn(&PipelinePlan, &PipelinePlan, &Events) -> [Results; 2]) -> Tally {
    let plan = WORKSPACE.plan(options);
    assert!(!plan.has_errors(), "{:#?}", plan.diagnostics.iter().find(|it| it.is_error()));
    let named = |name: String| plan.pipelines.iter().find(|it| it.name == name).unwrap();
    let mut tally = Tally::default();
    for seed in 0..*SEEDS {
        let (optimised, plain) = (named(format!("auto-{seed}")), named(format!("none-{seed}")));
        assert_eq!((&optimised.steps, plain.moves.len()), (&plain.steps, 0));
        let [got, wanted] = run(optimised, plain, &pipelines::events(&mut Rng::with_seed(seed)));
        let story = || format!("{}\n{:#?}", pipelines::random(&mut Rng::with_seed(seed)), optimised.moves);
        for (place, wanted) in &wanted.lines {
            assert_eq!(got.lines.get(place), Some(wanted), "`{place}`, seed {seed}: {}", story());
        }
        assert_eq!(got.lines.len(), wanted.lines.len(), "seed {seed}: {}", story());
        tally.add(optimised, [&got, &wanted]);
    }
    tally
}

/// How often each thing happened that the comparison is there for.
#[derive(Debug, Default)]
struct Tally(BTreeMap<String, usize>);

impl Tally {
    fn add(&mut self, plan: &PipelinePlan, [got, wanted]: [&Results; 2]) {
        let step = |name: &str| plan.stages.iter().flat_map(|it| &it.invocation.steps).find(|it| it.name == name);
        for it in &plan.moves {
            let place = match step(&it.to).filter(|_| it.kind != MoveKind::Site) {
                Some(step) if step.inputs.len() > 1 => " at a join",
                Some(step) if step.state.is_some() => " at state",
                Some(_) => " at a plain step",
                None if it.to.starts_with("penstock.") => " at a topic",
                None => "",
            };
            self.count(format!("{}{place}", json!(it.kind).as_str().unwrap()), 1);
        }
        wanted.lines.iter().for_each(|(place, lines)| self.count(place.replace(char::is_numeric, ""), lines.len()));
        self.count("less was stored".to_owned(), usize::from(got.bytes < wanted.bytes));
    }

    fn count(&mut self, what: String, times: usize) {
        *self.0.entry(what).or_default() += times;
    }

    fn assert_has(&self, all: &[&str]) {
        for what in all.iter().chain(&["sink", "late", "failed", "less was stored"]) {
            assert!(self.0.get(*what).is_some_and(|count| *count >= 2), "too few of `{what}` in {self:#?}");
        }
    }
}

fn in_one_process() -> Options {
    Options { single_process: Some(SingleProcess::default()), ..Options::default() }
}

#[test]
fn in_one_process_even_if_it_is_turned_off_half_way() {
    let tally = compare(&in_one_process(), |optimised, plain, events| {
        [runs::handing_over(optimised, plain, events), runs::handing_over(plain, plain, events)]
    });
    tally.assert_has(&["filter at a join", "filter at a plain step", "projection"]);
    tally.assert_has(&["merge at a join", "merge at state", "merge at a plain step"]);
}

#[test]
fn in_stages_with_topics_between_them() {
    let tally = compare(&Options::default(), |optimised, plain, events| {
        [optimised, plain].map(|plan| runs::stage_by_stage(plan, events))
    });
    tally.assert_has(&["filter at a topic", "projection at a topic", "merge at state", "site"]);
}
