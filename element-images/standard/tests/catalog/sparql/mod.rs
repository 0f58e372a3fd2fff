//! `sparql-agent`, through the real planner and runtime.

mod limits;
mod reference;
mod units;
mod windows;

use penstock_planner::{Code, Diagnostic};
use penstock_standard::Example;
use serde_json::{Value, json};

use crate::harness::{self, Outcome, Pipeline, now_and_then};

/// An agent on one stream, whose events have `at` in seconds, and perhaps these fields.
struct Agent(Example);

const FIELDS: &str = r#"
- {name: at, type: timestamp, encoding: epochSeconds}
- {name: id, type: string, optional: true, means: "ex:thing"}
- {name: count, type: integer, optional: true, means: "ex:count"}
- {name: heat, type: float, optional: true, means: "ex:heat", unit: Cel}
- {name: class, type: string, optional: true, means: "rdf:type"}
- name: result
  type: object
  optional: true
  means: sosa:hasResult
  fields: [{name: value, type: float, means: "qudt:numericValue"}, {name: unit, type: string, means: "qudt:hasUnit"}]
"#;

impl Agent {
    fn new(with: Value) -> Self {
        let stream = json!({"fields": serde_saphyr::from_str::<Value>(FIELDS).unwrap(), "eventType": "ex:Reading"});
        let steps = vec![
            json!({"name": "in", "stream": "in"}),
            json!({"name": "agent", "element": "sparql-agent", "with": with}),
            json!({"name": "end", "element": "log"}),
        ];
        let streams = [("in".to_owned(), stream.as_object().unwrap().clone())].into();
        Self(Example { streams, steps, ..Example::default() }).knowing("")
    }

    fn knowing(mut self, turtle: &str) -> Self {
        self.0.knowledge = Some(json!({"prefixes": {"ex": "https://example.org/"}, "turtle": turtle}));
        self
    }

    /// Each event is a second after the one before, unless it has its own time.
    fn run(&self, events: Value) -> Outcome {
        let mut events = events.as_array().unwrap().clone();
        for (second, event) in events.iter_mut().enumerate() {
            event.as_object_mut().unwrap().entry("at").or_insert(second.into());
        }
        Pipeline::new(&self.0, "agent").run_checked(&[("in".to_owned(), events)].into(), now_and_then())
    }

    /// The times of the events that come out, and the reasons of the dead letters.
    fn passes(&self, events: Value) -> (Vec<i64>, Vec<String>) {
        let outcome = self.run(events);
        (outcome.events.iter().map(|event| event["at"].as_i64().unwrap()).collect(), outcome.dead_letters)
    }

    #[track_caller]
    fn objection(&self) -> Diagnostic {
        harness::plan(&self.0, Vec::new()).diagnostics.into_iter().next().expect("it plans")
    }
}

fn filter(pattern: &str) -> Agent {
    Agent::new(json!({"filter": pattern}))
}

#[test]
fn a_mistake_is_pointed_at() {
    let cases = [
        ("?e ex:count ?n\nFILTER(?n >> 3)\n?e ex:thing ?t", Code::InvalidSparql, ">>"),
        ("?e ex:count ?n ?e ex:thing ?thing", Code::InvalidSparql, "?e"),
        ("SELECT * { ?e ex:count 'é' ", Code::InvalidSparql, "'é'"),
        ("?e exx:count ?n", Code::UnknownPrefix, "exx:count"),
        ("?e field:cuont ?n", Code::UnknownField, "field:cuont"),
        ("?e ex:cuont ?n", Code::UnmatchedTerm, "ex:cuont"),
        ("?e ex:thing 'ex:pump'", Code::UnmatchedTerm, "ex:pump"),
        ("?e ex:count ?count FILTER(?cuont > 3)", Code::UnmatchedTerm, "?cuont"),
        ("SELECT ?cuont { ?e ex:count ?count }", Code::UnmatchedTerm, "?cuont"),
        ("SELECT (SUM(?n) AS ?sum) { ?e ex:count ?n } HAVING(?sum > 3)", Code::UnmatchedTerm, "?sum"),
        ("BIND(?n * 2 AS ?twice) ?e ex:count ?n", Code::UnmatchedTerm, "?n"),
        ("# no SERVICE\nservice silent <urn:x> { ?s ?p ?o }", Code::InvalidSparql, "service"),
        ("FILTER EXISTS { SERVICE ?where { ?s ?p ?o } }", Code::InvalidSparql, "SERVICE"),
        ("SELECT * FROM <urn:x> { ?s ?p ?o }", Code::InvalidSparql, "FROM"),
        ("PREFIX a: <urn:a#> INSERT DATA { a:a a:b a:c }", Code::InvalidSparql, "INSERT"),
        ("FILTER(rand() < 0.5)", Code::InvalidSparql, "rand"),
        ("BIND(STRUUID() AS ?id)", Code::InvalidSparql, "STRUUID"),
        ("FILTER(ex:near(1))", Code::InvalidSparql, "ex:near"),
        ("?e ex:thing ?t FILTER REGEX('a', ?t)", Code::InvalidSparql, "REGEX"),
        ("?e ex:heat ?h FILTER(?h > 80)", Code::UnitMismatch, "80"),
        ("?e ex:heat ?h FILTER(?h > \"5 km\")", Code::UnitMismatch, "\"5 km\""),
        ("SELECT (AVG(?h) AS ?a) { ?e ex:heat ?h } HAVING(AVG(?h) < -5)", Code::UnitMismatch, "5"),
    ];
    for (query, code, place) in cases {
        let found = filter(query).objection();
        assert_eq!((found.code, found.inner_span.clone().map(|span| &query[span])), (code, Some(place)), "{found}");
    }
}

#[test]
fn a_variable_that_is_bound_in_any_way_is_no_slip() {
    for query in [
        "FILTER(?n > 1) ?e ex:count ?n",
        "?e ex:count ?n FILTER NOT EXISTS { ?e ex:thing ?t FILTER(?t != ?n) }",
        "?e ex:count ?n OPTIONAL { ?e ex:thing ?t FILTER(?n > 1) } VALUES ?m { 1 } FILTER(?m < ?n)",
        "SELECT ?k (SUM(?n) AS ?sum) { ?e ex:count ?n } GROUP BY (?n * 2 AS ?k) ORDER BY ?sum",
        "{ SELECT (MAX(?n) AS ?most) { ?e ex:count ?n } } FILTER(?most > 1)",
        "SELECT ?n { ?e ex:count ?m FILTER(?m > 1) } VALUES ?n { 1 }",
    ] {
        assert_eq!(harness::plan(&filter(query).0, Vec::new()).diagnostics, [], "{query}");
    }
}

#[test]
fn a_habit_from_another_language_is_told_its_remedy() {
    for (condition, help) in [("?h == 1", "`=`"), ("?h > 0 and ?h < 1", "`&&`"), ("?h>80 °C", "in quotes")] {
        let found = filter(&format!("?e ex:heat ?h FILTER({condition})")).objection();
        assert!(found.help.as_ref().is_some_and(|it| it.contains(help)), "{found}");
    }
}

#[test]
fn a_time_is_compared_with_a_text_a_date_and_a_time_without_a_zone() {
    for limit in ["'1970-01-02T01:00:00+01:00'", "'1970-01-02T00:00:00'^^xsd:dateTime", "'1970-01-02'^^xsd:date"] {
        for test in ["?at >= LIMIT", "?at - LIMIT >= '0 s'", "?at > LIMIT - '1 s'", "xsd:date(?at) >= LIMIT"] {
            let agent = filter(&format!("?e field:at ?at FILTER({})", test.replace("LIMIT", limit)));
            let passed = agent.passes(json!([{"at": 86_399}, {"at": 86_400}]));
            assert_eq!(passed, (vec![86_400], vec![]), "{test} with {limit}");
        }
    }
}

#[test]
fn a_fields_text_is_a_text_even_if_it_reads_as_a_term_or_a_quantity() {
    let events = json!([{"id": "/admin"}, {"id": "https://shop.example/admin"}, {"id": "ex:admin"}, {"id": "ex:home"}]);
    for test in [
        "CONTAINS(?id, 'admin')",
        "STRENDS(LCASE(?id), 'admin')",
        "REGEX(?id, 'admin$')",
        "REPLACE(?id, '.*[:/]', '') = 'admin'",
        "STRLEN(STRBEFORE(?id, 'admin')) > 0",
        "?id IN ('/admin', 'https://shop.example/admin', ex:admin)",
    ] {
        let agent = filter(&format!("?e ex:thing ?id FILTER({test})"));
        assert_eq!(agent.passes(events.clone()), (vec![0, 1, 2], vec![]), "{test}");
    }
    let seats = json!([{"id": "12A"}, {"id": "012A"}, {"id": "12 A"}]);
    assert_eq!(filter("?e ex:thing ?id FILTER(?id = '12A')").passes(seats), (vec![0], vec![]));
    let stated = filter("ex:crane ex:load ?load FILTER(?load = '1 t')").knowing("ex:crane ex:load '1000 kg' .");
    assert_eq!(stated.passes(json!([{}])), (vec![0], vec![]));
}

#[test]
fn events_and_facts_follow_the_hierarchies() {
    let knowledge =
        "ex:Reading rdfs:subClassOf ex:Event . ex:Jam rdfs:subClassOf ex:Slow . ex:Slow owl:equivalentClass ex:Bad .
        ex:thing rdfs:subPropertyOf ex:about . ex:has owl:inverseOf ex:in . ex:in a owl:TransitiveProperty .
        ex:plant ex:has ex:hall . ex:pump ex:in ex:hall .";
    let agent = filter("?e a ex:Event, ex:Bad ; ex:about/ex:in ex:plant").knowing(knowledge);
    let events = json!([
        {"id": "ex:pump", "class": "ex:Jam"},
        {"id": "https://example.org/hall", "class": "ex:Bad"},
        {"id": "ex:pump", "class": "ex:Reading"},
        {"id": "ex:plant", "class": "ex:Jam"},
    ]);
    assert_eq!(agent.passes(events), (vec![0, 1], vec![]));
}

#[test]
fn a_pod_is_handed_only_what_its_queries_can_touch() {
    let agent = filter("?e ex:thing/ex:limit ?limit")
        .knowing("ex:a ex:limit [ qudt:numericValue 5 ; qudt:hasUnit unit:M ] ; ex:secret 7 .");
    let pipeline = Pipeline::new(&agent.0, "agent");
    let background = &pipeline.invocation().steps[0].with["background"];
    let facts = background["facts"].as_str().unwrap();
    assert!(facts.contains("unit:M") && !facts.contains("secret"), "{facts}");
    assert_eq!(background["inputs"][0]["fields"], json!(["id", "result"]));
}

#[test]
fn each_constructed_node_goes_to_the_output_of_its_class() {
    let with = json!({
        "deriver": "CONSTRUCT { [] a ex:Fire ; ex:when ?now ; ex:near ?other ; ex:place [ ex:name ?name ] . [] a ex:Note ; field:text 'hot' }
                    WHERE { [] ex:thing ?thing . ?thing rdfs:label ?name ; ex:near ?other BIND(NOW() AS ?now) }",
        "outputs": [
            {"name": "notes", "eventType": "ex:Note", "fields": [{"name": "text", "type": "string"}]},
            {"eventType": "ex:Alarm", "fields": [
                {"name": "time", "type": "timestamp", "means": "ex:when"},
                {"name": "near", "type": "list", "items": {"type": "string"}, "means": "ex:near"},
                {"name": "place", "type": "object", "means": "ex:place", "fields": [{"name": "name", "type": "string", "means": "ex:name"}]},
            ]},
        ],
    });
    let agent = Agent::new(with).knowing("ex:Fire rdfs:subClassOf ex:Alarm . ex:a rdfs:label 'A'@en ; ex:near ex:b .");
    let alarm = json!({"time": "1970-01-01T00:01:00Z", "near": ["https://example.org/b"], "place": {"name": "A"}});
    assert_eq!(agent.run(json!([{"id": "ex:b"}, {"id": "ex:a", "at": 60}])).events, [alarm]);
}

#[test]
fn an_event_may_bring_its_own_triples() {
    let mut agent = filter("?sensor sosa:madeObservation [ sosa:hasResult ?result ] FILTER(?result > '70 °F')");
    let fields = agent.0.streams.get_mut("in").unwrap()["fields"].as_array_mut().unwrap();
    fields.push(json!({"name": "graph", "type": "string", "means": "epa:eventGraph"}));
    let graph = |celsius| {
        let result = format!(
            "<http://qudt.org/1.1/schema/qudt#numericValue> {celsius} ; <http://qudt.org/1.1/schema/qudt#unit> <http://qudt.org/1.1/vocab/unit#DegreeCelsius>"
        );
        json!({"graph": format!("ex:s sosa:madeObservation ex:o . ex:o sosa:hasResult [ {result} ] .")})
    };
    assert_eq!(
        agent.passes(json!([graph(21.0), graph(22.4), {"graph": "ex:s ex:"}])),
        (vec![1], vec!["failed".into()])
    );
}
