use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Running, example, items, pumps, reading, refusals};

fn board(with: Value) -> Running {
    Running::new(&pumps("dashboard", with, "Cel"))
}

/// The widgets that it shows, each as its type and fields.
fn shown(key: &[&str], fields: Value) -> Vec<String> {
    let lines = Running::new(&example("dashboard", json!({}), key, fields)).look();
    let brief = |widget: &Value| {
        let parts = ["/type", "/field", "/fields/0", "/latitude", "/longitude"];
        parts.iter().filter_map(|part| widget.pointer(part)?.as_str()).collect::<Vec<_>>().join(" ")
    };
    lines[0]["heading"]["widgets"].as_array().unwrap().iter().map(brief).collect()
}

/// The lowest and highest value of each member in each stretch.
fn extents(lines: &[Value]) -> BTreeMap<(String, i64), (f64, f64)> {
    let mut all = BTreeMap::new();
    for line in lines.iter().filter(|line| line.get("member").is_some()) {
        let stretches = [&line["items"], &line["state"]["open"]].into_iter().flat_map(|it| it.as_array().unwrap());
        for stretch in stretches.filter(|stretch| !stretch[3].is_null()) {
            let place = (line["member"][0].as_str().unwrap().to_owned(), stretch[0].as_i64().unwrap());
            for end in [0, 1].map(|end| stretch[3].get(end).unwrap_or(&stretch[3]).as_f64().unwrap()) {
                widen(&mut all, place.clone(), end);
            }
        }
    }
    all
}

fn widen(all: &mut BTreeMap<(String, i64), (f64, f64)>, place: (String, i64), value: f64) {
    let (low, high) = all.entry(place).or_insert((value, value));
    (*low, *high) = (low.min(value), high.max(value));
}

fn members(lines: &[Value]) -> Vec<&str> {
    lines.iter().filter_map(|line| line["member"][0].as_str()).collect()
}

#[test]
fn widgets_are_proposed_from_meanings_units_ranges_and_the_key() {
    let fields = json!([
        {"name": "van", "type": "integer"},
        {"name": "order_id", "type": "integer"},
        {"name": "stops", "type": "integer"},
        {"name": "y", "type": "float", "means": "geo:lat", "unit": "deg"},
        {"name": "x", "type": "float", "means": "geo:long", "unit": "deg"},
        {"name": "fuel", "type": "float", "unit": "%", "range": {"min": 0, "max": 100}},
        {"name": "gear", "type": "integer", "oneOf": [1, 2]},
        {"name": "note", "type": "string"},
    ]);
    let fleet = ["map y x", "line fuel", "gauge fuel", "line stops", "bar stops", "value gear", "table"];
    assert_eq!(shown(&["van"], fields), fleet);

    // A name counts only where neither a meaning nor a unit says otherwise.
    let fields = json!([{"name": "lat", "type": "float", "unit": "ms"}, {"name": "long", "type": "float"}]);
    assert_eq!(shown(&[], fields), ["line lat", "value lat", "line long", "value long", "table"]);
    assert_eq!(shown(&[], json!([])), ["table"]);
}

#[test]
fn the_planner_checks_each_widgets_fields() {
    for (widget, words) in [
        (json!({"type": "line", "fields": ["heat", "pump"]}), "but `pump` is string"),
        (json!({"type": "line", "field": "heat"}), "it needs `widgets.fields`"),
        (json!({"type": "gauge", "field": "haet"}), "no field `haet`"),
        (json!({"type": "gauge", "field": "heat", "max": "3 bar"}), "pressure"),
        (json!({"type": "gauge", "field": "heat", "min": "100 °C", "max": "200 °F"}), "must be less than"),
        (json!({"type": "heatmap", "field": "at"}), "but `at` is timestamp"),
        (json!({"type": "map", "latitude": "heat", "longitude": "heat"}), "converts to deg"),
        (json!({"type": "map", "latitude": "heat"}), "it needs `widgets.longitude`"),
        (json!({"type": "pie", "field": "heat"}), "pie"),
    ] {
        let said = refusals(&pumps("dashboard", json!({"widgets": [{"type": "table"}, widget]}), "Cel"));
        assert!(said.contains(words), "{widget}: {said}");
    }
}

#[test]
fn a_scale_is_in_the_unit_of_its_own_widgets_field() {
    let fields = json!([{"name": "heat", "type": "float", "unit": "Cel"}, {"name": "limit", "type": "float", "unit": "K"},
        {"name": "load", "type": "float", "unit": "bar"}]);
    let widgets = json!([{"type": "gauge", "field": "heat", "min": "32 °F", "max": {"field": "limit"}},
        {"type": "bar", "field": "load", "max": "500 kPa"}]);
    let lines = Running::new(&example("dashboard", json!({"widgets": widgets}), &[], fields)).look();
    let (heading, widgets) = (&lines[0]["heading"], &lines[0]["heading"]["widgets"]);
    let numbers = [&widgets[0]["min"], &widgets[0]["max"]["factor"], &widgets[0]["max"]["offset"], &widgets[1]["max"]];
    assert_eq!(numbers.map(|it| (it.as_f64().unwrap() * 100.0).round()), [0.0, 100.0, -27315.0, 500.0]);
    assert_eq!(heading["fields"][0]["unit"], "°C");
}

#[test]
fn thinning_keeps_every_peak_whatever_the_order_and_the_restarts() {
    let (mut calm, mut shaken, mut random) = (board(json!({})), board(json!({})), fastrand::Rng::with_seed(1));
    let (follower, mut followed, mut expected) = (calm.join(), Vec::new(), BTreeMap::new());
    for round in 0..200 {
        let event = |_| {
            let late = if random.u8(..50) == 0 { random.i64(0..20_000) } else { 0 };
            let (pump, at) = (format!("p{}", random.u8(..3)), 100_000 + 300 * round + random.i64(0..400) - late);
            let heat = f64::from(random.i16(..));
            widen(&mut expected, (pump.clone(), at / 1000 * 1000), heat);
            reading(&pump, at, heat)
        };
        let events: Vec<_> = (0..50).map(event).collect();
        assert!(calm.send(events.clone()).is_empty() && shaken.send(events).is_empty());
        followed.extend(calm.news(&follower));
        shaken.local.restart().unwrap();
    }
    assert_eq!(extents(&followed), expected);
    assert_eq!(extents(&calm.look()), expected);
    assert_eq!(shaken.look(), calm.look());
    assert!(items(&calm.look()).len() < 1000, "10,000 events were not thinned out");
}

#[test]
fn history_is_bounded_and_a_late_event_is_not_the_latest() {
    let mut board = board(json!({}));
    board.send((0..2000).map(|second| reading("p1", 1000 * second, 1.0)).chain([reading("p1", 1_998_500, 9.0)]));
    let lines = board.look();
    assert_eq!((items(&lines).len(), &items(&lines)[0][0]), (600, &json!(1_398_000)));
    assert_eq!(lines[1]["state"]["recent"], json!([{"time": 1_999_000, "values": {"heat": 1.0, "at": 1_999_000}}]));
    assert_eq!(board.send([reading("p1", 8_000_000_000_000, 1.0)]), ["future"]);
}

#[test]
fn a_new_member_takes_only_the_place_of_one_that_has_long_been_silent() {
    let mut board = board(json!({"members": 2, "history": "1m"}));
    let viewer = board.join();
    board.send([reading("a", 0, 1.0), reading("b", 30_000, 1.0), reading("c", 60_000, 1.0)]);
    let lines = board.news(&viewer);
    assert_eq!((members(&lines), &lines[3]["crowded"]), (vec!["a", "b"], &json!(true)));

    board.send([reading("c", 60_001, 1.0), reading("d", 60_002, 1.0)]);
    let lines = board.news(&viewer);
    assert_eq!((&lines[0]["gone"], members(&lines)), (&json!(["a"]), vec!["c"]));

    let mut smaller = board.edited(&pumps("dashboard", json!({"members": 1}), "Cel"));
    assert_eq!(members(&smaller.look()), ["c"]);
}

#[test]
fn history_outlasts_other_widgets_but_is_never_shown_in_another_unit() {
    let mut before = board(json!({"widgets": [{"type": "table"}]}));
    before.send([reading("p1", 0, 80.0)]);
    assert!(extents(&before.look()).is_empty());
    let mut charted = before.edited(&pumps("dashboard", json!({}), "Cel"));
    assert_eq!(extents(&charted.look()), [(("p1".into(), 0), (80.0, 80.0))].into());

    let mut converted = charted.edited(&pumps("dashboard", json!({}), "°F"));
    assert_eq!(converted.look()[1]["state"]["recent"][0]["values"], json!({"at": 0}));
    converted.send([reading("p1", 1000, 176.0)]);
    assert_eq!(extents(&converted.look()), [(("p1".into(), 1000), (176.0, 176.0))].into());
}

#[test]
fn long_texts_are_cut_and_large_integers_stay_exact() {
    let fields = json!([{"name": "note", "type": "string"}, {"name": "count", "type": "integer"}]);
    let mut board = Running::new(&example("dashboard", json!({}), &[], fields));
    board.send((0..30).map(|at| json!({"at": at, "note": "ä".repeat(5000), "count": i64::MAX})));
    let lines = board.look();
    let recent = lines[1]["state"]["recent"].as_array().unwrap();
    assert_eq!((recent.len(), &recent[0]["time"]), (20, &json!(10)));
    assert_eq!(recent[0]["values"], json!({"at": 10, "note": "ä".repeat(199) + "…", "count": i64::MAX.to_string()}));
}

/// If this fails, `state.version` must be raised, which empties every chart.
#[test]
fn its_stored_form_never_changes() {
    let mut board = board(json!({}));
    board.send([0, 1000, 2000].map(|at| reading("p1", at, 1.5)));
    let stored = "\
        0001040270310100018090f89f85230180d0acf30e02fd92abc40303000000000000f83facabfb960a0504000280a8d6b90780a8d6b9\
        0780a8d6b90701fd92abc403000000000000f83f000000000000f83f000000000000f83f80d0acf30e80d0acf30e80d0acf30e01fd92\
        abc403000000000000f83f000000000000f83f000000000000f83f00000100000001fd92abc403000000000000f83f000000000000f8\
        3f000000000000f83f";
    assert_eq!(board.stored(), stored);
}
