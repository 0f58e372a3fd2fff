//! Seeded random queries, against the evaluator of `spareval`.

use std::collections::BTreeSet;

use fastrand::Rng;
use oxrdf::{Dataset, GraphName, Term};
use serde_json::{Value, json};
use spareval::{QueryEvaluator, QueryResults};

use super::Agent;

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

fn variable(random: &mut Rng) -> String {
    format!("?{}", random.choice(NAMES).unwrap())
}

fn thing(random: &mut Rng) -> String {
    format!("ex:t{}", random.u8(..4))
}

fn triple(random: &mut Rng) -> String {
    let term = |random: &mut Rng| if random.u8(..6) == 0 { thing(random) } else { variable(random) };
    let paths = ["ex:p", "ex:q", "ex:p", "ex:q", "ex:p+", "ex:p/^ex:q", "(ex:p|ex:q)", "(ex:q/ex:p?)+", "(ex:q/ex:p*)"];
    format!("{} {} {} .", term(random), random.choice(paths).unwrap(), term(random))
}

fn group(random: &mut Rng, depth: u8) -> String {
    let part = |_| match random.u8(..if depth == 0 { 4 } else { 12 }) {
        0 | 1 => triple(random),
        2 => format!("FILTER({} != {} || !BOUND({}))", variable(random), variable(random), variable(random)),
        3 => format!("VALUES {} {{ {} {} UNDEF }}", variable(random), thing(random), thing(random)),
        4 | 5 => format!("OPTIONAL {}", group(random, depth - 1)),
        6 => format!("{} UNION {}", group(random, depth - 1), group(random, depth - 1)),
        7 => format!("MINUS {}", group(random, depth - 1)),
        8 => format!("FILTER {} EXISTS {{ {} }}", if random.bool() { "NOT" } else { "" }, triple(random)),
        9 => group(random, depth - 1),
        10 => format!("{{ SELECT DISTINCT ?a ?c {} ORDER BY DESC(?a) ?c LIMIT 5 }}", group(random, depth - 1)),
        _ => format!(
            "{{ SELECT ?a (MAX(?b) AS ?d) {{ ?a ex:p ?b {} }} GROUP BY ?a HAVING(COUNT(DISTINCT ?b) > 1) }}",
            group(random, depth - 1)
        ),
    };
    let parts: Vec<_> = (0..2).map(part).collect();
    format!("{{ {} {} }}", triple(random), parts.join(" "))
}

fn expected(query: &str, facts: &str) -> BTreeSet<String> {
    let parser = oxttl::TurtleParser::new().with_prefix("ex", "https://example.org/").unwrap();
    let dataset: Dataset = parser.for_slice(facts).map(|it| it.unwrap().in_graph(GraphName::DefaultGraph)).collect();
    let parser = spargebra::SparqlParser::new().with_prefix("ex", "https://example.org/").unwrap();
    let (query, evaluator) = (parser.parse_query(query).unwrap(), QueryEvaluator::new().without_optimizations());
    let QueryResults::Solutions(solutions) = evaluator.prepare(&query).execute(&dataset).unwrap() else { panic!() };
    let iri =
        |term: Option<&Term>| if let Some(Term::NamedNode(iri)) = term { json!(iri.as_str()) } else { Value::Null };
    solutions
        .map(Result::unwrap)
        .map(|row| Value::from_iter(NAMES.map(|name| (name, iri(row.get(name))))).to_string())
        .collect()
}

#[test]
fn solutions_are_those_of_sparql() {
    let fields = NAMES.map(|name| json!({"name": name, "type": "string", "optional": true}));
    let seeds = std::env::var("SEEDS").map_or(40, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let random = &mut Rng::with_seed(seed);
        let facts: String =
            (0..12).map(|n| format!("{} ex:{} {} . ", thing(random), ["p", "q"][n % 2], thing(random))).collect();
        let query = format!("SELECT ?a ?b ?c ?d {}", group(random, 2));
        let agent = Agent::new(json!({"filter": query, "outputs": [{"fields": fields}]})).knowing(&facts);
        let found: BTreeSet<_> = agent.run(json!([{}])).events.iter().map(Value::to_string).collect();
        assert_eq!(found, expected(&query, &facts), "seed {seed}: {query}\n{facts}");
    }
}
