//! Elements that use each part of the SDK, run through its own harness.

use std::{cell::Cell, collections::BTreeMap};

use penstock_element::{
    Elements,
    prelude::*,
    testing::{Trial, assert_events},
};
use serde::{Deserialize, Serialize};

const PUMPS: &str = "
    key: [pump]
    fields:
      - {name: pump, type: string}
      - {name: at, type: timestamp, encoding: epochSeconds}
      - {name: heat, type: float, unit: Cel, optional: true}";

fn description<E: Element>() -> Result<Json, String> {
    let text = Elements::default().and::<E>().catalog()?.descriptions();
    Ok(serde_saphyr::from_str::<Json>(&text).map_err(|why| why.to_string())?["spec"].take())
}

/// Counts a burst of readings,
/// once it is over.
///
/// This is no part of the description.
#[derive(Element)]
#[element(category = "aggregate", state(version = 2))]
struct BurstSize {
    #[field(unit = "K")]
    heat: Field<f64>,
    /// The silence that ends it.
    #[parameter(default = "10s", positive)]
    gap: Duration,
    #[output]
    out: Summary<Burst>,
}

#[derive(Fields, Default, Serialize, Deserialize)]
struct Burst {
    count: i64,
    #[field(name = "{heat}_max", unit = "K")]
    hottest: Option<f64>,
}

impl Stateful<f64> for BurstSize {
    type State = i64;

    fn on_event(&self, event: &mut Event, group: &mut Group<Self, f64>) -> Result {
        group.queue.push_back(event.get(&self.heat)?);
        *group.state += 1;
        group.wake_after(self.gap);
        Ok(())
    }

    fn on_timer(&self, timer: &mut Timer, group: &mut Group<Self, f64>) -> Result {
        group.forget();
        timer.emit(&self.out, Burst { count: *group.state, hottest: group.queue.iter().copied().reduce(f64::max) })
    }
}

#[test]
fn the_description_comes_from_types_attributes_and_comments() {
    let group = "The fields that pick a group; the stream's key unless stated.";
    let expected = json!({
        "description": "Counts a burst of readings, once it is over.",
        "category": "aggregate",
        "role": "processor",
        "image": concat!("elements:", env!("CARGO_PKG_VERSION")),
        "contract": "native",
        "contractVersion": 2,
        "inputs": [{"name": "in", "fields": [
            {"name": "heat", "type": "number", "unit": "K"},
            {"name": "groupBy", "description": group, "many": true, "optional": true},
        ]}],
        "parameters": [
            {"name": "gap", "description": "The silence that ends it.", "type": "duration", "default": "10s", "positive": true},
        ],
        "outputs": [{"name": "out", "strategy": "custom", "fields": [
            {"copy": "groupBy"},
            {"name": "count", "type": "integer"},
            {"name": "{heat}_max", "type": "float", "unit": "K", "optional": true},
        ]}],
        "state": {"groupBy": "groupBy", "version": 2},
        "groundings": {"protocols": ["kafka"], "formats": ["any"]},
    });
    assert_eq!((BurstSize::NAME, description::<BurstSize>()), ("burst-size", Ok(expected)));
}

#[test]
fn timers_run_out_for_each_group_and_a_null_is_a_dead_letter() {
    let readings = "
        - {pump: a, at: 0, heat: 10}
        - {pump: a, at: 5, heat: 20}
        - {pump: b, at: 6, heat: 0}
        - {pump: a, at: 14}
        - {pump: a, at: 16, heat: 5}";
    let outcome = Trial::new::<BurstSize>().stream(PUMPS, readings).with("{heat: heat}").run();
    let bursts = "
        - {pump: a, count: 2, heat_max: 293.15}
        - {pump: b, count: 1, heat_max: 273.15}
        - {pump: a, count: 1, heat_max: 278.15}";
    assert_events(&outcome.events, bursts);
    let [letter] = &outcome.dead_letters[..] else { panic!("{outcome:?}") };
    assert_eq!(letter["message"], "field `heat` has no value, and the element needs one");
}

#[test]
fn the_planner_refuses_a_wrong_step() {
    let trial = Trial::new::<BurstSize>().stream(PUMPS, "[]").with("{heat: pump}");
    assert!(trial.try_run().unwrap_err().contains("type-mismatch"));
}

#[derive(Element)]
#[rule(at_least_one = ["bands"])]
struct Route {
    #[field]
    value: Field<Option<f64>>,
    #[field]
    place: Option<Field<BTreeMap<String, Value>>>,
    #[parameter]
    bands: Vec<Band>,
    #[parameter(default = "true")]
    only_if: Expression<bool>,
    #[parameter(default = "firstMatch")]
    mode: Mode,
    #[output(name = "{bands.name}", for_each = "bands")]
    ports: Vec<Append<Routed>>,
    #[output]
    rest: Keep,
}

#[derive(Record)]
struct Band {
    #[parameter(name = "name", unique)]
    _name: String,
    #[parameter(unit_of = "value")]
    above: Relative,
}

#[derive(Choice, Clone, Copy, PartialEq)]
enum Mode {
    FirstMatch,
    #[choice(name = "all")]
    EveryMatch,
}

#[derive(Fields)]
struct Routed {
    mode: Mode,
    #[field(if_given = "place")]
    parts: Each<Vec<String>>,
    margin: Margin,
}

#[derive(Fields)]
struct Margin {
    #[field(like = "value", keeps = ["unit"], difference)]
    by: Value,
}

impl Stateless for Route {
    fn on_event(&self, event: &mut Event) -> Result {
        let (Some(value), true) = (event.get(&self.value)?, event.get(&self.only_if)?) else {
            return event.pass(&self.rest);
        };
        for (band, port) in self.bands.iter().zip(&self.ports) {
            let by = value - event.get(&band.above)?.of(200.0);
            if by > 0.0 {
                let parts = Each(event.get(&self.place)?.into_iter().map(|it| it.into_keys().collect()).collect());
                event.emit(port, Routed { mode: self.mode, parts, margin: Margin { by: by.into() } })?;
                if self.mode == Mode::FirstMatch {
                    break;
                }
            }
        }
        Ok(())
    }
}

#[test]
fn parameters_shape_ports_and_fields() {
    let stream = "
        fields:
          - {name: heat, type: integer, unit: Cel, optional: true}
          - {name: limit, type: float, unit: K}
          - {name: site, type: object, fields: [{name: hall, type: integer}]}";
    let events = "[{heat: 120, limit: 300.15, site: {hall: 1}}, {limit: 1, site: {hall: 2}}]";
    let bands = json!([{"name": "hot", "above": "50 %"}, {"name": "warm", "above": {"field": "limit"}}]);
    let run = |with: Json| Trial::new::<Route>().stream(stream, events).with(with).run();

    let first = run(json!({"value": "heat", "bands": bands}));
    first.assert_emits("[{heat: 120, limit: 300.15, site: {hall: 1}, mode: firstMatch, margin: {by: 20}}]");
    assert_events(&first.ports["warm"], "[]");
    assert_events(&first.ports["rest"], "[{heat: null, limit: 1, site: {hall: 2}}]");

    let all =
        run(json!({"value": "heat", "place": "site", "bands": bands, "mode": "all", "only_if": "site.hall == 1"}));
    let warm = "[{heat: 120, limit: 300.15, site: {hall: 1}, mode: all, parts: [hall], margin: {by: 93}}]";
    assert_events(&all.ports["warm"], warm);

    let halves = run(json!({"value": "heat", "bands": [{"name": "hot", "above": "0.5 Cel"}]}));
    assert_eq!(
        halves.dead_letters[0]["message"].as_str().map(|it| it.starts_with("output `hot` promises")),
        Some(true)
    );
}

#[derive(Element)]
struct Answer {
    #[input]
    asked: Input,
    #[input]
    told: Input,
    #[field]
    heat: Field<f64>,
    #[output]
    pairs: Append<Answered>,
    #[output(input = "asked")]
    open: Keep,
}

#[derive(Fields)]
struct Answered {
    seconds: i64,
}

impl Stateful for Answer {
    type State = Option<Kept>;

    fn on_event(&self, event: &mut Event, group: &mut Group<Self>) -> Result {
        if event.is_from(self.asked) {
            *group.state = Some(event.keep());
            group.wake_after(Duration::from_secs(10));
        } else if let Some(asked) = group.state.take_if(|_| event.is_from(self.told)) {
            assert!(asked.get(&self.heat).is_err() && event.get(&self.heat).is_ok());
            assert!(event.pass(&self.open).is_err());
            let seconds = event.time().duration_since(asked.time()).as_secs();
            event.emit_with(&self.pairs, &[&asked], Answered { seconds })?;
            group.cancel_timer();
        }
        Ok(())
    }

    fn on_timer(&self, timer: &mut Timer, group: &mut Group<Self>) -> Result {
        timer.emit_with(&self.open, &[&group.state.take().ok_or(Error::new("nothing was asked"))?], ())
    }
}

#[test]
fn two_inputs_are_joined_by_their_key() {
    let trial = Trial::new::<Answer>().stream(PUMPS, "[{pump: a, at: 0, heat: 1}, {pump: b, at: 1, heat: 2}]");
    let outcome = trial.stream(PUMPS, "[{pump: a, at: 3, heat: 3}, {pump: b, at: 30, heat: 4}]").run();
    outcome.assert_emits("[{asked: {pump: a, at: 0, heat: 1}, told: {pump: a, at: 3, heat: 3}, seconds: 3}]");
    assert_events(&outcome.ports["open"], "[{pump: b, at: 1, heat: 2}]");
}

#[derive(Element)]
#[element(ungrouped)]
struct Forgetful {
    #[skip]
    seen: Cell<i64>,
    #[output]
    out: Fixed<Answered>,
}

impl Stateful for Forgetful {
    type State = ();

    fn start(&mut self) -> Result {
        self.seen.set("100".parse()?);
        Ok(())
    }

    fn on_event(&self, event: &mut Event, _: &mut Group<Self>) -> Result {
        event.emit(&self.out, Answered { seconds: self.seen.replace(self.seen.get() + 1) })
    }
}

#[test]
fn memory_outside_the_group_is_found_out() {
    let readings = "[{pump: a, at: 0}, {pump: a, at: 600}, {pump: a, at: 1200}]";
    let trial = Trial::new::<Forgetful>().stream(PUMPS, readings);
    let fault = trial.try_run().unwrap_err();
    assert!(fault.starts_with(r#"with restarts it also emits {"seconds":100}"#), "{fault}");
}

#[derive(Element)]
struct Picky {
    #[field]
    x: Field<i64>,
}

impl Stateless for Picky {
    fn on_event(&self, event: &mut Event) -> Result {
        u8::try_from(event.get(&self.x)?)?;
        Ok(())
    }
}

#[test]
fn without_outputs_it_is_a_sink_and_any_error_is_a_dead_letter() {
    let outcome = Trial::new::<Picky>().stream("fields: [{name: x, type: integer}]", "[{x: 1}, {x: 300}]").run();
    assert_eq!((outcome.events.len(), outcome.dead_letters.len()), (2, 1));
    assert_eq!(outcome.dead_letters[0]["original"], json!({"x": 300}));
}

#[derive(Element)]
struct Clock {
    #[output]
    out: Fixed<Tick>,
}

#[derive(Fields)]
struct Tick {
    at: Timestamp,
}

impl Source for Clock {
    fn poll(&mut self, timer: &mut Timer) -> Result {
        timer.emit(&self.out, Tick { at: timer.time() })
    }
}

#[test]
fn a_source_is_polled_at_the_times_given() {
    let outcome = Trial::new::<Clock>().polled_at([1, 2].map(|it| Timestamp::from_second(it).unwrap())).run();
    outcome.assert_emits("[{at: '1970-01-01T00:00:01Z'}, {at: '1970-01-01T00:00:02Z'}]");
}

#[derive(Element)]
struct Groupless {
    #[output]
    _out: Summary<Answered>,
}

impl Stateless for Groupless {
    fn on_event(&self, _: &mut Event) -> Result {
        Ok(())
    }
}

#[test]
fn a_program_says_what_is_wrong_with_its_elements() {
    assert!(description::<Groupless>().unwrap_err().contains("use `Fixed`"));
    let twice = Elements::default().and::<Clock>().and::<Clock>().catalog();
    assert_eq!(twice.err().as_deref(), Some("two elements are named `clock`"));
}

#[derive(Element)]
struct Copies {
    #[parameter(name = "once")]
    _once: Option<bool>,
    #[output(unless_given = "once")]
    spare: Vec<Keep>,
    #[output]
    out: Keep,
}

impl Stateless for Copies {
    fn on_event(&self, event: &mut Event) -> Result {
        self.spare.iter().chain([&self.out]).try_for_each(|port| event.pass(port))
    }
}

#[test]
fn a_parameter_can_take_a_port_away() {
    let events = "[{pump: a, at: 0, heat: 1}]";
    for (with, has_spare) in [(json!({}), true), (json!({"once": true}), false)] {
        let outcome = Trial::new::<Copies>().stream(PUMPS, events).with(with).run();
        assert_events(&outcome.ports["out"], events);
        assert_eq!(outcome.ports.contains_key("spare"), has_spare);
    }
}
