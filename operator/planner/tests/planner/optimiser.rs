//! Which moves the optimiser makes, which it must not, and what later edits do.

use penstock_model::resources::{Kind, OnStateChange, SITE_LABEL};
use penstock_planner::{
    MoveKind, Options, PipelinePlan, ResourceId, SingleProcess,
    change::{Applied, Change, EffectKind},
};
use serde_json::json;

use crate::support::*;

const OTHER: &str = "name: other, stream: u";
const JOIN: &str = "name: pair, element: join, from: [src, other], with: {within: 1m, key: id}";
const WINDOW: &str =
    "element: window-aggregate, from: [src], with: {fields: v, functions: max, window: 1m, groupBy: id}";

fn plan_of(steps: &[&str], more: &str, options: &Options) -> PipelinePlan {
    planned_with(&[stream("s", ""), stream("u", ""), pipeline(steps, more)], options)
}

/// Each as `STEP>PLACE`, without the start of a topic's name.
fn moves(plan: &PipelinePlan, kind: MoveKind) -> Vec<String> {
    let moves = plan.moves.iter().filter(|it| it.kind == kind);
    moves.map(|it| format!("{}>{}", it.step, it.to.trim_start_matches("penstock.default.p."))).collect()
}

fn filters(steps: &[&str], more: &str) -> Vec<String> {
    moves(&plan_of(steps, more, &Options::default()), MoveKind::Filter)
}

fn end(condition: &str) -> String {
    format!("{LOG}, where: \"{condition}\"")
}

fn pinned(running: &Applied) -> Options {
    let pin = (ResourceId::new(Kind::Pipeline, "default", "p"), running.lineage.pin(running.run));
    Options { pinned_moves: [pin].into(), ..Options::default() }
}

fn started(steps: &[&str], more: &str) -> Applied {
    Applied::of(&plan_of(steps, more, &Options::default()))
}

fn edited(running: &Applied, steps: &[&str], more: &str) -> Applied {
    let mut plan = plan_of(steps, more, &pinned(running));
    plan.succeed(&running.lineage, Default::default());
    Applied { generation: running.generation + 1, ..Applied::of(&plan) }
}

fn objection(old: &Applied, new: &Applied, policy: OnStateChange) -> String {
    Change::between(old, new, policy).objection().unwrap_or_default()
}

fn effects(old: &Applied, new: &Applied, policy: OnStateChange) -> Vec<EffectKind> {
    Change::between(old, new, policy).effects().iter().map(|it| it.kind).collect()
}

#[test]
fn each_conjunct_goes_to_the_side_of_a_join_that_it_is_about() {
    let end = end("left.v > 1.0 && left.v < right.v && (right.site == 'a&&b' || right.v > 9.0) && left.id != 'x'");
    let plan = plan_of(&[OTHER, JOIN, &end], "", &Options::default());
    let sieves = invoked(&plan, "pair").inputs.iter().map(|it| Vec::from_iter(it.sieve.iter().map(|it| &it.source)));
    assert_eq!(
        json!(sieves.collect::<Vec<_>>()),
        json!([["left.v > 1.0", "left.id != 'x'"], ["(right.site == 'a&&b' || right.v > 9.0)", "left.id != 'x'"]])
    );
    assert_eq!(
        plan.moves[0].message,
        "`left.v > 1.0` is already applied to `src`, ahead of `pair`; an edit of it holds only for events that reach `pair` afterwards"
    );
    assert_eq!(filters(&[OTHER, JOIN, &end], "optimisation: none"), [""; 0]);
}

#[test]
fn conditions_and_projections_go_ahead_of_a_repartition() {
    let plan = plan_of(&[&format!("name: w, where: \"site == 'a'\", {WINDOW}"), LOG], "tasks: 2", &Options::default());
    assert_eq!(moves(&plan, MoveKind::Filter), ["w>in.w.in"]);
    assert_eq!(filters(&[OTHER, JOIN, &end("right.v > 1.0")], "tasks: 2"), ["end>in.pair.right"]);
    let plan =
        plan_of(&[HOT, &format!("name: w, {}", WINDOW.replace("src", "hot")), LOG], "tasks: 2", &Options::default());
    assert_eq!(stage_of(&plan, "hot").invocation.outputs[0].unused, ["t", "site"]);
}

#[test]
fn a_step_whose_events_bear_on_one_another_is_not_passed() {
    for (element, side) in [("compose", "left"), ("sequence", "first")] {
        let pair = JOIN.replace("join", element);
        assert_eq!(filters(&[OTHER, &pair, &end(&format!("{side}.v > 1.0"))], ""), [""; 0]);
        assert_eq!(filters(&[OTHER, &pair, &end(&format!("{side}.id == 'a'"))], ""), [""; 0]);
    }
    assert_eq!(filters(&[&format!("name: w, {WINDOW}"), &end("id == 'a'")], "tasks: 2"), [""; 0]);
    assert_eq!(filters(&[SUM, HOT, LOG], ""), [""; 0]);
    assert_eq!(filters(&[SUM, &end("id == 'a'")], ""), [""; 0]);
}

#[test]
fn results_that_could_be_late_further_on_are_still_made() {
    let mixing = "name: w, element: join, from: [both, other], with: {within: 1m, key: site}";
    let by_member = "name: both, element: union, from: [src, other]";
    let steps = pipeline(&[OTHER, by_member, mixing, &end("left.v > 1.0")], "");
    let plan = planned(&[stream("s", "key: [id]"), stream("u", "key: [id]"), steps]);
    assert_eq!(moves(&plan, MoveKind::Filter), ["end>w"]);
}

#[test]
fn a_port_keeps_its_events_for_whoever_else_looks_at_them() {
    let (name, hot) = ("name: named, element: rename, with: {field: site, to: place}", HOT);
    assert_eq!(filters(&[name, hot, LOG], ""), ["hot>named"]);
    assert_eq!(filters(&[name, hot, LOG, "name: rest, element: log, from: [hot.rejected]"], ""), [""; 0]);
    assert_eq!(filters(&[name, hot, LOG, "name: all, element: log, from: [named]"], ""), [""; 0]);
    assert_eq!(filters(&[name, hot, LOG], "exports: [{step: named, as: named}]"), [""; 0]);
    for observed in ["named", "hot.rejected"] {
        let single_process = Some(SingleProcess { observed: vec![observed.to_owned()], is_live: false });
        assert_eq!(plan_of(&[name, hot, LOG], "", &Options { single_process, ..Options::default() }).moves, []);
    }
}

#[test]
fn nothing_goes_ahead_of_what_may_fail() {
    let compute =
        |expression| format!("name: c, element: compute, with: {{fields: [{{name: x, expression: '{expression}'}}]}}");
    assert_eq!(filters(&[&compute("v > 2.0"), HOT, LOG], ""), ["hot>c"]);
    assert_eq!(filters(&[&compute("1 / size(site)"), HOT, LOG], ""), [""; 0]);
    assert_eq!(filters(&["name: b, element: bridge, where: 'int(site) > 1'", HOT, LOG], ""), [""; 0]);
}

#[test]
fn only_a_description_allows_a_move() {
    let kinds = |assumptions: &str| {
        let outputs = "outputs: [{name: out, strategy: keep}]";
        let element = probe(&format!(
            "role: processor, contract: native, contractVersion: 2, {outputs}, optimiser: {{{assumptions}}}"
        ));
        let twice = ["name: a, element: probe", HOT, LOG, "name: b, element: probe, from: [src]"];
        let plan = planned(&[stream("s", ""), element, pipeline(&twice, "")]);
        plan.moves.iter().map(|it| it.kind).collect::<Vec<_>>()
    };
    assert!(kinds("independent: events").contains(&MoveKind::Filter) && !kinds("").contains(&MoveKind::Merge));
    let selects = "optimiser: {selects: {condition: nothing}}";
    assert_eq!(codes(&[probe(selects)]), ["invalid-manifest"]);
}

fn twins(second: &str) -> [String; 4] {
    let sink = |name| format!("name: {name}, element: log");
    [format!("name: a, {WINDOW}"), sink("one"), format!("name: b, {second}"), sink("two")]
}

#[test]
fn equal_steps_share_a_repartition_and_can_be_parted_with_their_state() {
    let steps = twins(WINDOW);
    let steps = steps.each_ref().map(String::as_str);
    let plan = plan_of(&steps, "tasks: 2", &Options::default());
    assert_eq!(
        (outline(&plan), moves(&plan, MoveKind::Merge)),
        ("src×2[] a×2[a one b two]".into(), vec!["b>a".into()])
    );
    assert_eq!(moves(&plan_of(&steps, "fusion: none", &Options::default()), MoveKind::Merge), [""; 0]);

    let (old, other) = (Applied::of(&plan), twins(&format!("where: 'v > 0.0', {WINDOW}")));
    assert_eq!(edited(&old, &steps, "tasks: 2").stages, old.stages);
    for new in [
        edited(&old, &other.each_ref().map(String::as_str), "tasks: 2"),
        edited(&old, &steps, "tasks: 2, optimisation: none"),
    ] {
        let change = Change::between(&old, &new, OnStateChange::Refuse);
        assert_eq!((change.objection(), change.reset.len(), change.drains.len()), (None, 0, 1));
        assert_eq!(edited(&new, &steps, "tasks: 2").stages.len(), 3, "they have seen different events since");
    }
    let without_first = edited(&old, &steps[2..], "tasks: 2");
    let change = Change::between(&old, &without_first, OnStateChange::Refuse);
    assert_eq!((change.objection(), change.removed, change.reset.len()), (None, vec!["a"], 0));
}

#[test]
fn an_edited_condition_is_taken_in_at_once_and_state_is_kept() {
    let window = format!("name: w, {WINDOW}");
    let cases = [
        (vec![OTHER, JOIN], ["left.v > 5.0", "left.v > 1.0", "right.id == 'a'"]),
        (vec![&window], ["id == 'a'", "id == 'b'", "v_max > 1.0"]),
    ];
    for (steps, conditions) in cases {
        for tasks in ["tasks: 1", "tasks: 2"] {
            let ends = conditions.map(end);
            let [first, later @ ..] = ends.each_ref().map(|end| [steps.as_slice(), &[end.as_str()]].concat());
            let mut old = started(&first, tasks);
            for steps in later {
                let new = edited(&old, &steps, tasks);
                assert_eq!(effects(&old, &new, OnStateChange::Refuse), [EffectKind::Live], "{steps:?}");
                old = new;
            }
        }
    }
    let old = started(&[OTHER, JOIN, &end("left.v > 5.0")], "tasks: 2");
    let watched =
        edited(&old, &[OTHER, JOIN, &end("left.v > 5.0"), "name: all, element: log, from: [pair]"], "tasks: 2");
    assert_eq!(effects(&old, &watched, OnStateChange::Refuse), [EffectKind::Restart, EffectKind::Live]);
}

#[test]
fn a_rebuild_from_a_topic_that_lacks_something_goes_ahead_and_says_so() {
    let window = |limit, size| format!("name: w, where: 'v > {limit}.0', {}", WINDOW.replace("1m", size));
    let gravest =
        |old: &Applied, step: &str, more| effects(old, &edited(old, &[step, LOG], more), OnStateChange::Rebuild)[0];
    let old = started(&[&window(5, "1m"), LOG], "tasks: 2");
    assert_eq!(gravest(&old, &window(5, "2m"), "tasks: 2"), EffectKind::StateRebuilt);
    let wider = edited(&old, &[&window(1, "1m"), LOG], "tasks: 2");
    assert_eq!(effects(&old, &wider, OnStateChange::Refuse), [EffectKind::Live]);
    assert_eq!(gravest(&wider, &window(1, "2m"), "tasks: 2"), EffectKind::StateLost);

    for more in ["tasks: 2, onStateChange: rebuild", "tasks: 2, optimisation: none"] {
        let whole = started(&[&window(5, "1m"), LOG], more);
        assert_eq!(gravest(&whole, &window(1, "2m"), more), EffectKind::StateRebuilt);
        let by_unread_field = window(5, "2m").replace("v > 5.0", "size(site) > 1");
        assert_eq!(gravest(&whole, &by_unread_field, more), EffectKind::StateLost);
    }
}

#[test]
fn equal_steps_keep_their_own_topics_where_state_is_to_be_rebuilt() {
    let (equal, longer) = (twins(WINDOW), twins(&WINDOW.replace("1m", "2m")));
    let more = "tasks: 2, onStateChange: rebuild";
    let old = started(&equal.each_ref().map(String::as_str), more);
    let new = edited(&old, &longer.each_ref().map(String::as_str), more);
    assert_eq!(effects(&old, &new, OnStateChange::Rebuild)[0], EffectKind::StateRebuilt);
}

#[test]
fn a_run_from_before_the_optimiser_goes_on_as_it_was() {
    let steps = twins(&format!("where: 'v > 0.0', {WINDOW}"));
    let steps = steps.each_ref().map(String::as_str);
    let mut old = started(&steps, "tasks: 2, optimisation: none");
    old.lineage.optimised = None;
    assert_eq!(edited(&old, &steps, "tasks: 2"), Applied { generation: 1, ..old.clone() });
    assert_ne!(plan_of(&steps, "tasks: 2, run: 2", &pinned(&old)).moves, []);
}

#[test]
fn what_is_stored_of_the_moves_stays_as_it_is() {
    let applied = started(&[&format!("name: w, where: \"id == 'a'\", {WINDOW}"), LOG], "tasks: 2");
    let withheld = json!({"penstock.default.p.in.w.in": ["5455f2ab766a", "69a32884556a", "be12aed2c069"]});
    assert_eq!(json!(applied.lineage.optimised), json!({"withheld": withheld, "gaps": []}));
    assert_eq!(json!(started(&[LOG], "").lineage.optimised), json!({"gaps": []}), "Kubernetes needs a key in it");
    assert_eq!(json!(Applied::default()).get("lineage"), None, "and in this");
}

#[test]
fn the_steps_that_reduce_a_stream_run_at_its_site() {
    let at_sites = |steps: &[&str], more| {
        let plan = planned(&[stream("s", "site: north"), stream("u", "site: south"), pipeline(steps, more)]);
        let sites = plan.stages.iter().map(|it| it.placement.node_selector.get(SITE_LABEL).map_or("-", String::as_str));
        format!("{} at {}", outline(&plan), sites.collect::<Vec<_>>().join(" "))
    };
    assert_eq!(at_sites(&[HOT, SUM, LOG], ""), "hot×1[hot] sum×1[sum end] at north -");
    assert_eq!(at_sites(&[SUM, HOT, LOG], ""), "sum×1[sum hot] end×1[end] at north -");
    assert_eq!(at_sites(&[SUM, LOG], ""), "sum×1[sum end] at -");
    assert_eq!(at_sites(&[HOT, LOG], "optimisation: none"), "hot×1[hot end] at -");
    assert_eq!(
        at_sites(&[&format!("{HOT}, nodeSelector: {{disk: ssd}}"), LOG], ""),
        "src×1[] hot×1[hot end] at north -"
    );
    assert_eq!(
        at_sites(&[OTHER, JOIN, &end("left.id == 'a'")], ""),
        "src×1[] other×1[] pair×1[pair end] at north south -"
    );
}

#[test]
fn a_step_with_a_selector_stays_off_the_site_in_every_context() {
    let hot = "name: hot, element: filter, nodeSelector: {disk: ssd}, with: {condition: 'v > 1.0'}, \
               byContext: [{context: night, with: {condition: 'v > 2.0'}}]";
    let night = "contexts: [{name: night, schedule: {from: '22:00', to: '06:00', timezone: UTC}}]";
    let plan = planned(&[stream("s", "site: north"), pipeline(&[hot, LOG], night)]);
    let placement = &stage_of(&plan, "hot:with:night").placement;
    assert_eq!(placement.node_selector.keys().collect::<Vec<_>>(), ["disk"]);
}

#[test]
fn a_stream_comes_to_be_read_at_its_site_and_ceases_to_from_the_same_position() {
    let version = |site, steps: &[&str], more| {
        Applied::of(&planned(&[stream("s", site), stream("u", ""), pipeline(steps, more)]))
    };
    let both_ways = |one: &Applied, other: &Applied| {
        [(one, other), (other, one)].map(|(old, new)| objection(old, new, OnStateChange::Refuse))
    };
    let (hot, all) = (end("v > 1.0"), "name: all, element: log, from: [src]");
    for (plain, filtered) in
        [(vec![OTHER, JOIN, LOG], vec![OTHER, JOIN, &end("left.v > 1.0")]), (vec![LOG], vec![&hot])]
    {
        let at_site = version("site: north", &filtered, "");
        assert_eq!(both_ways(&version("site: north", &plain, ""), &at_site), ["", ""]);
        assert_eq!(both_ways(&version("", &filtered, ""), &at_site), ["", ""]);
    }
    assert_eq!(both_ways(&version("", &[&hot, all], ""), &version("site: north", &[&hot, all], "")), ["", ""]);

    // Two stages have two positions, which one can neither take over nor hand back.
    let [apart, at_site] = ["", "site: north"].map(|site| version(site, &[&hot, all], "fusion: none"));
    assert!(both_ways(&apart, &at_site).iter().all(|it| it.contains("could not go on reading `src`")));
}

#[test]
fn a_stream_is_brought_in_at_its_site() {
    let fed = plan(&[stream("s", "site: north, grounding: null, adapter: {element: simulator}")]);
    assert_eq!(fed.adapters[0].stages[0].placement.node_selector[SITE_LABEL], "north");
    assert_eq!(codes(&[stream("s", "site: north pole")]), ["invalid-manifest"]);
}
