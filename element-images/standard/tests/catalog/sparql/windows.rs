//! When a match fires, against a count over a plain list.

use serde_json::{Value, json};

use super::Agent;

#[test]
fn a_match_fires_when_it_comes_to_hold() {
    let matcher = "SELECT ?id (COUNT(*) AS ?n) { [] ex:thing ?id } GROUP BY ?id HAVING(COUNT(*) >= 2)";
    let fields = json!([{"name": "id", "type": "string"}, {"name": "n", "type": "integer"}]);
    let mut random = fastrand::Rng::with_seed(1);
    for (window, fire) in
        ["5s", "4 events"].into_iter().flat_map(|it| ["once", "onChange", "always"].map(|fire| (it, fire)))
    {
        let mut at = 0;
        let event = |_| {
            at += random.choice([0, 1, 1, 2, 5]).unwrap();
            (at, random.choice(["a", "b", "c"]).unwrap())
        };
        let events: Vec<(i64, &str)> = (0..60).map(event).collect();

        let (mut expected, mut before) = (Vec::new(), Vec::new());
        for (place, (now, _)) in events.iter().enumerate() {
            let is_inside =
                |(other, (at, _)): &(usize, &(i64, _))| if window == "5s" { *at > now - 5 } else { other + 4 > place };
            let inside: Vec<_> =
                events[..=place].iter().enumerate().filter(is_inside).map(|(_, (_, id))| *id).collect();
            let firsts = inside.iter().enumerate().filter(|(at, id)| !inside[..*at].contains(id));
            let counts = firsts.map(|(_, id)| (*id, inside.iter().filter(|other| *other == id).count()));
            let holding: Vec<_> = counts.filter(|(_, count)| *count >= 2).collect();
            let is_new = |(id, count): &&(&str, usize)| {
                fire == "always" || !before.iter().any(|(old, was)| old == id && (fire == "once" || was == count))
            };
            expected.extend(holding.iter().filter(is_new).map(|(id, count)| json!({"id": id, "n": count})));
            before = holding;
        }
        let agent =
            Agent::new(json!({"matcher": matcher, "window": window, "fire": fire, "outputs": [{"fields": fields}]}));
        let given: Value = events.iter().map(|(at, id)| json!({"at": at, "id": id})).collect();
        assert_eq!(agent.run(given).events, expected, "{window}, {fire}");
    }
}

/// An `EXISTS` that always holds has the whole window searched at each event.
#[test]
fn looking_only_at_what_is_new_gives_the_same() {
    let patterns = [
        "[] ex:thing ?id ; ex:count ?n",
        "?a ex:thing ?id ; ex:count ?n . ?b ex:thing ?id ; ex:count ?m FILTER(?m > ?n)",
        "?a ex:thing ?id ; ex:count ?n . ?b ex:thing ?other . ?id ex:near+ ?other",
        "?a ex:thing ?id . ?b ex:count ?m . ?c ex:count ?k BIND(?m - ?k AS ?n) FILTER(?n > 0)",
        "?id ex:count ?n VALUES ?n { 1 2 }",
    ];
    let fields = json!([{"name": "id", "type": "string", "optional": true}, {"name": "n", "type": "integer", "range": {"max": 2}}]);
    let mut random = fastrand::Rng::with_seed(2);
    for (number, pattern) in patterns.into_iter().enumerate() {
        for window in ["4s", "3 events"] {
            let mut at = 0;
            let event = |_| {
                at += random.choice([0, 1, 1, 2, 4]).unwrap();
                json!({"at": at, "id": random.choice(["ex:a", "ex:b", "ex:c"]), "count": random.choice([0, 0, 1, 1, 2, 2, 3])})
            };
            let events: Value = (0..50).map(event).collect();
            let [quick, whole] = ["", "FILTER EXISTS {}"].map(|rest| {
                let matcher = format!("SELECT ?id ?n {{ {pattern} {rest} }}");
                let mut agent =
                    Agent::new(json!({"matcher": matcher, "window": window, "outputs": [{"fields": fields}]}))
                        .knowing("ex:a ex:near ex:b . ex:b ex:near ex:c ; ex:count 1 .");
                if number == patterns.len() - 1 {
                    agent.0.streams.get_mut("in").unwrap()["fields"][1]["means"] = json!("epa:eventId");
                }
                let outcome = agent.run(events.clone());
                let mut events: Vec<_> = outcome.events.iter().map(Value::to_string).collect();
                events.sort();
                (events, outcome.dead_letters)
            });
            assert!(!whole.0.is_empty() && quick == whole, "{pattern}, {window}: {quick:?} {whole:?}");
        }
    }
}

#[test]
fn a_pair_of_events_fires_once() {
    let matcher =
        "?a ex:count 1 ; epa:eventTime ?first . ?b ex:count 2 ; epa:eventTime ?second FILTER(?first < ?second)";
    let agent = Agent::new(json!({"matcher": matcher, "window": "4s"}));
    assert_eq!(agent.passes([2, 1, 2, 3, 2, 2].map(|count| json!({"count": count})).into()).0, [2, 4]);
}

#[test]
fn several_inputs_meet_by_key() {
    let with = json!({
        "matcher": "SELECT ?heat { [] epa:fromInput 'orders' . [] a ex:Reading ; ex:heat ?heat }",
        "window": "1m",
        "key": [{"in": "id", "orders": "machine"}],
        "outputs": [{"fields": [{"name": "heat", "type": "float", "unit": "K"}]}],
    });
    let mut example = Agent::new(with).0;
    let fields = json!({"fields": [{"name": "machine", "type": "string"}, {"name": "time", "type": "timestamp", "encoding": "epochSeconds"}]});
    example.streams.insert("orders".into(), fields.as_object().unwrap().clone());
    example.steps[1]["from"] = json!(["in", "orders"]);
    example.steps.insert(0, json!({"name": "orders", "stream": "orders"}));
    let readings = vec![json!({"at": 1, "id": "a", "heat": 20.0}), json!({"at": 2, "id": "b", "heat": 30.0})];
    let input = [("in".into(), readings), ("orders".into(), vec![json!({"time": 3, "machine": "b"})])].into();
    let outcome = crate::harness::Pipeline::new(&example, "agent").run_checked(&input, || true);
    assert_eq!(outcome.events, [json!({"id": "b", "heat": 303.15})]);
}
