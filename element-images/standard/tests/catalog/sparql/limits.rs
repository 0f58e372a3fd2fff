//! What is too much is refused: by the planner, or with a dead letter after which the next event is served.

use penstock_planner::Code;
use serde_json::json;

use super::{Agent, filter};

#[test]
fn work_is_counted_even_where_no_data_is_touched() {
    let each = |part: fn(usize) -> String| (1..30).map(part).collect::<String>();
    let blowups = [
        each(|n| format!("VALUES ?v{n} {{ 1 2 3 }} ")),
        each(|n| format!("{{ BIND(1 AS ?v{n}) }} UNION {{ BIND(2 AS ?v{n}) }} ")),
        "BIND('ab' AS ?v0) ".to_owned() + &each(|n| format!("BIND(CONCAT(?v{0}, ?v{0}) AS ?v{n}) ", n - 1)),
        "BIND('ab' AS ?v0) ".to_owned()
            + &(1..8).map(|n| format!("BIND(REPLACE(?v{0}, '.', ?v{0}) AS ?v{n}) ", n - 1)).collect::<String>(),
        each(|n| format!("?s{n} ex:near ?o{n} . ")),
        "ex:a ((((ex:near|^ex:near)*/ex:near*)*/ex:near*)*/ex:near*)* ?v".to_owned(),
    ];
    for blowup in blowups {
        let query =
            format!("?e ex:count ?n FILTER(?n = 0 || EXISTS {{ {{ SELECT (COUNT(*) AS ?all) {{ {blowup} }} }} }})");
        let facts = ["a", "b", "c", "d", "e", "f"]
            .map(|it| format!("ex:{it} ex:near ex:a, ex:b, ex:c, ex:d, ex:e, ex:f . "))
            .concat();
        let agent = Agent::new(json!({"filter": query, "maxWork": 10_000})).knowing(&facts);
        assert_eq!(agent.passes(json!([{"count": 1}, {"count": 0}])), (vec![1], vec!["refused".into()]), "{blowup}");
    }
}

#[test]
fn a_window_that_has_grown_too_dear_serves_again_when_it_has_moved_on() {
    for (fire, work) in [("always", 200), ("once", 80)] {
        let matcher = "?a ex:count ?x . ?b ex:count ?y";
        let agent = Agent::new(json!({"matcher": matcher, "window": "1m", "fire": fire, "maxWork": work}));
        let (passed, letters) = agent.passes((0..12).chain([100]).map(|at| json!({"at": at, "count": at})).collect());
        assert_eq!((passed.last(), passed.len() + letters.len()), (Some(&100), 13));
        assert!(letters.len() > 2, "{letters:?}");
    }
}

#[test]
fn only_distinct_matches_are_paid_for() {
    let matcher =
        "SELECT ?id { ?a ex:thing ?id ; ex:count ?x . ?b ex:thing ?id ; ex:count ?y . ?c ex:thing ?id ; ex:count ?z }";
    let agent = Agent::new(json!({"matcher": matcher, "window": "1h", "maxWork": 2_000}));
    assert_eq!(agent.passes((0..30).map(|count| json!({"id": "a", "count": count})).collect()), (vec![0], vec![]));
}

#[test]
fn ordinary_matchers_take_one_pass_over_the_window() {
    let events: serde_json::Value = (0..100).map(|at| json!({"id": "a", "count": at / 99 * 1_000 + at})).collect();
    let jump = "SELECT ?y { ?a ex:count ?x ; epa:eventTime ?s . ?b ex:count ?y ; epa:eventTime ?t FILTER(?s < ?t && ?y - ?x > 500) }";
    let none = "SELECT ?id { ?e ex:thing ?id FILTER NOT EXISTS { ?other ex:thing ?id ; ex:count ?n FILTER(?n < 0) } }";
    for (matcher, at) in [(jump, 99), (none, 0)] {
        let agent = Agent::new(json!({"matcher": matcher, "window": "1h", "maxWork": 6_000}));
        assert_eq!(agent.passes(events.clone()), (vec![at], vec![]), "{matcher}");
    }
}

#[test]
fn a_query_that_is_too_much_is_refused() {
    let nest = |open: &str, close: &str, times| format!("{}1{}", open.repeat(times), close.repeat(times));
    for query in [
        format!("FILTER({})", nest("!(", ")", 40)),
        format!("FILTER(?a<{}&&?b>1)", nest("!(", ")", 40)),
        format!("FILTER({})", nest("SUBSTR(", ",1)", 20)),
        format!("FILTER({})", nest("!SUBSTR(", ",1)", 11)),
        nest("<< ", " ?p ?o >>", 1_000),
        nest("{", "}", 5_000),
        format!("FILTER(1{})", "+1".repeat(5_000)),
        "[] ex:count [] . ".repeat(300),
        " ".repeat(20_000),
    ] {
        assert_eq!(filter(&query).objection().code, Code::InvalidSparql);
    }
    let long = Agent::new(json!({"matcher": "", "window": "10001 events"}));
    assert_eq!(long.objection().code, Code::InvalidParameter);
}

#[test]
fn knowledge_that_does_not_fit_is_refused_by_its_pattern() {
    let facts: String = (0..600).map(|n| format!("ex:t{n} rdfs:comment '{n}{}' . ", "x".repeat(1_000))).collect();
    let refusal = filter("?e ex:thing/rdfs:comment ?text").knowing(&facts).objection();
    assert!(refusal.message.contains("`?s rdfs:comment ?o`"), "{refusal}");
}
