use serde_json::{Value, json};

use super::{
    super::{details::details, glossary::Glossary, proposals::proposals, search::Search, words::spelt_out},
    PLANT, project,
};

fn glossary() -> Glossary {
    Glossary::of(&project(PLANT))
}

fn ids(search: Value) -> Vec<String> {
    let found = serde_json::from_value::<Search>(search).unwrap().run(&glossary()).unwrap();
    found.terms.into_iter().map(|term| term.name.id).collect()
}

#[test]
fn the_hierarchy_reaches_every_class_even_in_a_circle() {
    assert_eq!(ids(json!({"kind": "class", "from": "ours", "below": ""})), ["plant:Egg", "kit:Pump"]);
    assert_eq!(ids(json!({"kind": "class", "below": "kit:Machine"})), ["kit:Pump"]);
    assert_eq!(details(&glossary(), "plant:Egg").unwrap().path.len(), 1);
}

#[test]
fn a_search_puts_the_nearest_first_and_comes_in_pages() {
    assert_eq!(ids(json!({"kind": "class", "q": "PUMP"})), ["kit:Pump", "plant:FeedPump"]);
    assert_eq!(ids(json!({"kind": "class", "q": "pump", "offset": 1, "limit": 1})), ["plant:FeedPump"]);
    assert_eq!(ids(json!({"q": "https://example.org/plant#pump2"})), ["plant:pump2"]);
    assert_eq!(ids(json!({"kind": "property", "q": "latitude"}))[0], "geo:lat");
    assert_eq!(ids(json!({"kind": "instance", "class": "kit:Machine"})), ["plant:pump1", "plant:pump2"]);
    assert_eq!(ids(json!({"kind": "instance", "class": "plant:FeedPump"})), ["plant:pump1"]);
}

#[test]
fn an_extended_term_tells_what_is_ours_and_what_is_imported() {
    let pump = json!(details(&glossary(), "kit:Pump").unwrap());
    assert_eq!((&pump["label"], &pump["source"]["document"]), (&json!("Pump"), &json!("kit.ttl")));
    let origins: Vec<_> = pump["facts"].as_array().unwrap().iter().map(|fact| &fact["source"]["origin"]).collect();
    assert_eq!(origins, ["own", "imported", "imported", "imported"]);
    assert_eq!(glossary().prefix.as_deref(), Some("plant"));
}

#[test]
fn a_term_tells_who_uses_it() {
    let glossary = glossary();
    assert_eq!(details(&glossary, "plant:pump2").unwrap().references[0].subject.label, "Pump 1");
    assert_eq!(details(&glossary, "plant:limit").unwrap().references[0].shown, "80 °C");
    let meaning = json!(details(&glossary, "plant:bearingTemperature").unwrap());
    assert_eq!(meaning["mentions"][0]["part"], "oil");
    assert_eq!(meaning["shape"], json!({"form": "quantity", "unit": "°F"}));
}

#[test]
fn a_class_proposes_what_its_instances_have_and_what_it_inherits() {
    let proposed = proposals(&glossary(), "plant:FeedPump").unwrap();
    let proposed: Value = proposed.iter().map(|it| (it.property.id.clone(), json!(it.shape))).collect();
    let want = json!({
        "plant:limit": {"form": "quantity", "unit": "Cel"},
        "kit:feeds": {"form": "link", "kind": "instance", "class": "kit:Machine"},
        "kit:weight": {"form": "number"},
    });
    assert_eq!(proposed, want);
}

#[test]
fn a_term_without_a_label_is_spelt_out() {
    let labels = ["urn:x:oilTemperature", "urn:x:pump12", "urn:x:Air_Handler", "urn:x:maxRPM", "http://x.org/ont#"];
    assert_eq!(labels.map(spelt_out), ["Oil temperature", "Pump 12", "Air Handler", "Max RPM", "Ont"]);
}
