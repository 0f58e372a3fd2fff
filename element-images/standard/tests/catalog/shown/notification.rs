use serde_json::{Value, json};

use super::{Running, items, pumps, reading};

fn inbox(with: Value) -> Running {
    Running::new(&pumps("notification", with, "Cel"))
}

/// Each message's number and title.
fn numbered(lines: &[Value]) -> Vec<(u64, String)> {
    let of_line = |line: &Value| {
        let titles = line["items"].as_array().into_iter().flatten().map(|it| it["title"].as_str().unwrap().to_owned());
        (line["from"].as_u64().unwrap_or(0)..).zip(titles).collect::<Vec<_>>()
    };
    lines.iter().flat_map(of_line).collect()
}

#[test]
fn a_message_shows_units_and_needs_no_parameters() {
    let mut plain = inbox(json!({}));
    plain.send([reading("p1", 1000, 81.304)]);
    let text = "pump: p1\nheat: 81.3 °C\nat: 1970-01-01 00:00:01 UTC";
    assert_eq!(
        items(&plain.look()),
        [&json!({"time": 1000, "severity": "warning", "title": "sink: p1", "text": text})]
    );

    let mut own =
        inbox(json!({"title": "{pump} is at {heat}", "text": r#"{convert(heat, "°F")}"#, "severity": "critical"}));
    own.send([reading("p1", 1000, 100.0)]);
    let message = json!({"time": 1000, "severity": "critical", "title": "p1 is at 100 °C", "text": "212 °F"});
    assert_eq!(items(&own.look()), [&message]);
}

#[test]
fn late_future_and_equal_events_each_make_a_message() {
    let mut inbox = inbox(json!({}));
    let times = [90_000, 90_000, 0, 8_000_000_000_000];
    assert_eq!(inbox.send(times.map(|at| reading("p1", at, 1.0))), [""; 0]);
    assert_eq!(items(&inbox.look()).iter().map(|it| it["time"].as_i64().unwrap()).collect::<Vec<_>>(), times);
}

#[test]
fn crashes_neither_lose_nor_double_a_message() {
    let (mut inbox, mut random) = (inbox(json!({"title": "{pump}"})), fastrand::Rng::with_seed(1));
    let (mut committed, mut next) = (0, 0);
    while committed < 300 {
        inbox.send([reading(&next.to_string(), next, 1.0)]);
        next += 1;
        match random.u8(..10) {
            0 => next = inbox.local.restore().map(|()| committed).unwrap(),
            1..4 => committed = inbox.local.checkpoint().map(|_| next).unwrap(),
            _ => {}
        }
    }
    assert_eq!(numbered(&inbox.look()), Vec::from_iter((0..committed as u64).map(|it| (it, it.to_string()))));
}

#[test]
fn the_oldest_make_way_and_a_viewer_may_ask_for_fewer() {
    let mut inbox = inbox(json!({"title": "{pump}", "keep": 3}));
    inbox.send((0..10).map(|at| reading(&format!("p{at}"), at, 1.0)));
    let lines = inbox.look();
    assert_eq!(numbered(&lines), [(7, "p7".into()), (8, "p8".into()), (9, "p9".into())]);
    assert_eq!(lines[1]["first"], 7);
    let brief = inbox.viewers.join(super::SINK, 1).unwrap();
    assert_eq!(numbered(&inbox.news(&brief)), [(9, "p9".into())]);
}

#[test]
fn a_viewer_that_takes_nothing_is_given_nothing_more_and_still_misses_nothing() {
    let mut inbox = inbox(json!({"title": "{pump}", "text": "x".repeat(900), "keep": 5000}));
    let stalled = inbox.join();
    for round in 0..50 {
        inbox.send((0..100).map(|at| reading(&(100 * round + at).to_string(), at, 1.0)));
        inbox.local.show(&inbox.viewers);
    }
    let held =
        serde_json::Deserializer::from_slice(&stalled.take()).into_iter().map(Result::unwrap).collect::<Vec<_>>();
    assert_eq!(items(&held).len(), 100);
    let all = numbered(&[held, inbox.news(&stalled)].concat());
    assert_eq!(all, Vec::from_iter((0..5000).map(|it| (it, it.to_string()))));
}

#[test]
fn messages_outlast_an_edit_of_the_words_and_of_the_fields() {
    let mut before = inbox(json!({"title": "{heat}"}));
    before.send([reading("p1", 0, 100.0)]);
    let mut after = before.edited(&pumps("notification", json!({"title": "now {heat}", "severity": "info"}), "°F"));
    after.send([reading("p1", 1, 212.0)]);
    assert_eq!(numbered(&after.look()), [(0, "100 °C".into()), (1, "now 212 °F".into())]);
}

/// If this fails, `state.version` must be raised, which empties every inbox.
#[test]
fn its_stored_form_never_changes() {
    let mut inbox = inbox(json!({"title": "a", "text": "b", "severity": "critical"}));
    inbox.send([reading("p1", 1, 1.0)]);
    assert_eq!(inbox.stored(), "000001000000000180897a0201610162");
}
