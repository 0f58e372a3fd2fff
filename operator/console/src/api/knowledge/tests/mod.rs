mod browsing;
mod editing;

use penstock_workbench::{manifests::Manifests, project::Project};
use serde_json::{Value, json};

use super::{impact::impact, sources::vocabulary, sparql::question};

const PLANT: &str = r#"
apiVersion: penstock.dev/v1alpha1
kind: KnowledgeGraph
metadata: {name: plant}
spec:
  prefixes: {plant: "https://example.org/plant#", kit: "https://example.org/kit#"}
  turtle: |
    plant:FeedPump rdfs:subClassOf kit:Pump .
    plant:Egg rdfs:subClassOf plant:Hen . plant:Hen rdfs:subClassOf plant:Egg .
    plant:oilTemperature rdfs:subPropertyOf plant:temperature .
    kit:Pump rdfs:comment "Ours are blue." .
  instances:
    - {id: plant:pump1, type: plant:FeedPump, label: Pump 1, properties: {plant:limit: 80 Cel, kit:feeds: plant:pump2}}
    - {id: plant:pump2, type: kit:Pump}
  documents: [{configMap: {name: kit, key: kit.ttl}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: kit}
data:
  kit.ttl: |
    @prefix : <https://example.org/kit#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    :Pump rdfs:subClassOf :Machine ; rdfs:label "Pumpe"@de, "Pump"@en .
    :feeds rdfs:domain :Machine ; rdfs:range :Machine .
    :weight rdfs:domain :Machine ; rdfs:range <http://www.w3.org/2001/XMLSchema#double> .
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pump}
spec:
  fields:
    - {name: at, type: timestamp}
    - {name: oil, type: float, unit: °F, means: plant:bearingTemperature}
  grounding: {protocol: kafka, format: json, topic: pump}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: overheating}
spec:
  steps:
    - {name: readings, stream: pump}
    - name: hot
      element: observe
      with: {max: {knowledge: {instance: plant:pump1, property: plant:limit}}, for: 1min}
    - {name: alerts, element: kafka-publisher, with: {topic: alerts}}
"#;

fn project(yaml: &str) -> Project {
    Project::new(Manifests::of_text("plant.yaml", yaml), "default".into(), None)
}

#[test]
fn an_edit_tells_which_pipelines_change_break_or_are_mended() {
    let outcome = |old: &str, new: &str| {
        let found = json!(impact(&project(old), &project(old).with(new)));
        (found["affected"][0]["action"].clone(), found["mended"].clone())
    };
    let wrong = PLANT.replace("80 Cel", "80 bar");
    assert_eq!(outcome(PLANT, &PLANT.replace("Pump 1", "First pump")), (Value::Null, json!([])));
    assert_eq!(outcome(PLANT, &PLANT.replace("80 Cel", "85 Cel")), (json!("affected"), json!([])));
    assert_eq!(outcome(PLANT, &wrong), (json!("broken"), json!([])));
    assert_eq!(outcome(&wrong, PLANT), (Value::Null, json!(["overheating"])));
}

#[test]
fn a_query_sees_knowledge_and_descriptions_but_no_other_graph() {
    let with_a_slip =
        project(&format!("{PLANT}---\n{}", PLANT.replace("grounding", "ground").replace("pump}", "slip}")));
    let ask = |query: &str| question(query.into(), &with_a_slip).answer();
    let rows = ask("SELECT ?thing ?name { ?thing a/rdfs:subClassOf kit:Pump . [] a epa:Pipeline ; epa:name ?name }");
    assert_eq!(rows["rows"], json!([[{"term": "plant:pump1"}, "overheating"]]));
    assert_eq!(ask("SELECT * FROM <urn:other> { ?s ?p ?o }")["message"], "a query cannot read FROM another graph");
    assert_eq!(ask("SELECT * {\n  ?s plnt:limit ?o }")["line"], 2);
}

#[test]
fn a_file_is_counted_and_gets_a_prefix_unless_it_has_one() {
    let text = b"@prefix : <https://example.org/Kit#> . :a a :Pump . :Pump a <http://www.w3.org/2002/07/owl#Class> .";
    let read = |text: &[u8]| vocabulary("kit.ttl", text, &Default::default());
    let found = json!(read(text).unwrap());
    assert_eq!(found["terms"], json!({"class": 1, "property": 0, "instance": 1}));
    assert_eq!(found["prefixes"][0]["prefix"], "kit");
    assert!(read(b"<http://www.w3.org/ns/sosa/Sensor> <urn:p> 1 .").unwrap().prefixes.is_empty());
    assert!(read(b"\n\nnonsense").unwrap_err().message.contains("line 3"));
    assert!(read(b"").unwrap_err().message.contains("no facts"));
}
