use std::{fs, io::Write, path::Path};

use flate2::{Compression, write::GzEncoder};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::*;
use crate::adapting::tests::{adapter, landed};

fn replay(folder: &Path, fields: &Value, mut with: Value) -> FileReplay {
    for key in ["loop", "shiftToNow"] {
        with[key] = with[key].as_bool().unwrap_or(false).into();
    }
    with["claim"] = "files".into();
    let mut replay: FileReplay = adapter(fields.clone(), with);
    replay.origin.folder = Some(folder.to_owned());
    replay
}

/// Its messages, up to where it has nothing more to do.
fn played(replay: &mut FileReplay, inbox: &mut Inbox) -> Vec<String> {
    let mut messages = Vec::new();
    while replay.lap.is_some() || replay.is_worth_opening() {
        replay.receive(inbox, Duration::ZERO).unwrap();
        messages.extend(landed(inbox));
    }
    messages
}

#[test]
fn it_goes_on_where_it_was_unless_the_file_is_another() {
    let (folder, fields) = (tempfile::tempdir().unwrap(), json!([{"name": "n", "type": "integer"}]));
    let start = || replay(folder.path(), &fields, json!({"file": "n.csv"}));
    let rows = |numbers: std::ops::Range<u32>| numbers.map(|n| format!("{{\"n\":{n}}}")).collect::<Vec<_>>();
    let write = |numbers: std::ops::Range<u32>| {
        fs::write(folder.path().join("n.csv"), numbers.fold("n\n".to_owned(), |text, n| text + &format!("{n}\n")))
            .unwrap();
    };
    let (mut inbox, mut first) = (Inbox::default(), start());
    assert!(played(&mut first, &mut inbox).is_empty());
    assert_eq!(
        inbox.flaw.as_ref().unwrap().to_string(),
        "`n.csv` on claim `files` cannot be read: there is no such file"
    );

    write(0..5000);
    first.receive(&mut inbox, Duration::ZERO).unwrap();
    assert!(landed(&mut inbox) == rows(0..4096) && inbox.flaw.is_none());
    let mut second = start();
    assert_eq!(played(&mut second, &mut inbox), rows(4096..5000));
    assert!(played(&mut start(), &mut inbox).is_empty());
    write(0..5002);
    assert_eq!(played(&mut second, &mut inbox), rows(5000..5002));
    write(1..5004);
    assert_eq!(played(&mut second, &mut inbox), rows(1..5004));
    write(1..3);
    assert_eq!(played(&mut second, &mut inbox), rows(1..3));
}

#[test]
fn a_table_keeps_its_values_as_they_were_written() {
    let folder = tempfile::tempdir().unwrap();
    let place =
        json!({"name": "place", "type": "object", "optional": true, "fields": [{"name": "hall", "type": "string"}]});
    let fields = json!([{"name": "id", "type": "string"}, place, {"name": "heat", "type": "float"}]);
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(b"Export\r\nHeat;ID;place.hall\r\n1.234,5;007;S\xfcd\r\nbroken;true;\r\n1;2;3;4\r\n").unwrap();
    fs::write(folder.path().join("a.CSV.gz"), packed.finish().unwrap()).unwrap();
    let mut inbox = Inbox::default();
    replay(folder.path(), &fields, json!({"file": "a.CSV.gz"})).receive(&mut inbox, Duration::ZERO).unwrap();
    assert!(inbox.dead_letters()[0].message.starts_with("on line 5, it has 4 cells"));
    let expected = [r#"{"id":"007","place":{"hall":"Süd"},"heat":1234.5}"#, r#"{"id":"true","heat":"broken"}"#];
    assert_eq!(landed(&mut inbox), expected);

    fs::write(folder.path().join("b.csv"), "id;heat\na;1,234\n").unwrap();
    let mut inbox = Inbox::default();
    assert!(played(&mut replay(folder.path(), &fields, json!({"file": "b.csv"})), &mut inbox).is_empty());
    assert!(inbox.flaw.unwrap().to_string().contains("`decimal: comma` to read it as 1.234"));
}

#[test]
fn a_row_that_is_shifted_past_a_change_takes_the_new_form() {
    let folder = tempfile::tempdir().unwrap();
    let was = json!({"name": "rate", "unit": "m3/h"});
    let flow = json!({"name": "flow", "type": "float", "unit": "L/min", "since": "2021-01-01T00:00:00Z", "was": was});
    let fields = json!([{"name": "at", "type": "timestamp"}, flow]);
    fs::write(folder.path().join("a.csv"), "at,rate\n2020-03-09 10:00:00,3\n2020-03-09 10:00:01,6\n").unwrap();
    let with = json!({"file": "a.csv", "speed": 100, "loop": true, "shiftToNow": true});
    let (mut replay, mut inbox, mut events) =
        (replay(folder.path(), &fields, with), Inbox::default(), Vec::<Value>::new());
    let begun = Timestamp::now().as_millisecond();
    while events.len() < 4 {
        replay.receive(&mut inbox, Duration::from_millis(10)).unwrap();
        events.extend(landed(&mut inbox).iter().map(|text| serde_json::from_str::<Value>(text).unwrap()));
    }
    let time = |event: &Value| event["at"].as_str().unwrap().parse::<Timestamp>().unwrap().as_millisecond();
    let seen: Vec<_> =
        events[..4].iter().map(|it| (time(it) - time(&events[0]), it["flow"].as_f64().unwrap())).collect();
    assert_eq!(seen, [(0, 50.0), (10, 100.0), (20, 50.0), (30, 100.0)]);
    assert!(begun <= time(&events[0]) && time(&events[3]) <= Timestamp::now().as_millisecond());
}
