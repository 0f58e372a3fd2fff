use std::collections::BTreeSet;

use penstock_model::resources::KnowledgeGraphSpec;
use penstock_planner::knowledge::{Graph, Knowledge, Prefixes};
use serde_json::{Value as Json, json};

use super::super::{edit::Draft, value::Value, words};
use crate::error::Answer;

fn prefixes() -> Prefixes {
    let spec = serde_json::from_value(json!({"prefixes": {"p": "urn:p:"}})).unwrap();
    Prefixes::declared([("plant", &spec)]).0
}

fn edit(spec: Json, mut request: Json) -> Answer<Json> {
    request["yaml"] = "".into();
    for (key, default) in [("subject", "p:a"), ("kind", "instance")] {
        request.as_object_mut().unwrap().entry(key).or_insert(default.into());
    }
    Ok(Draft::of(spec, &prefixes(), serde_json::from_value(request).unwrap())?.spec)
}

/// Values are written `FORM TEXT`, or are empty.
fn change(spec: Json, property: &str, from: &str, to: &str) -> Answer<Json> {
    let value = |text: &str| text.split_once(' ').map(|(form, text)| json!({"form": form, "text": text}));
    edit(spec, json!({"changes": [{"property": property, "from": value(from), "to": value(to)}]}))
}

fn in_turtle(text: &str, property: &str, from: &str, to: &str) -> String {
    change(json!({"turtle": text}), property, from, to).unwrap()["turtle"].as_str().unwrap_or_default().to_owned()
}

const PUMP: &str = "# The first.\np:a a p:Pump ; # bought used\n    p:max 80 ;\n    p:tag 'x', 'y' .\np:b p:max 80 .\n";

#[test]
fn a_change_in_turtle_touches_only_its_value() {
    assert_eq!(in_turtle(PUMP, "p:max", "number 80", "number 85.5"), PUMP.replacen("80", "85.5", 1));
    assert_eq!(in_turtle(PUMP, "p:tag", "text y", "text \"z\"\n"), PUMP.replace("'y'", r#""\"z\"\n""#));
    assert_eq!(in_turtle(PUMP, "rdf:type", "link p:Pump", "link p:Fan"), PUMP.replace("Pump", "Fan"));
}

#[test]
fn a_removal_takes_its_punctuation_and_leaves_the_comments() {
    assert_eq!(in_turtle(PUMP, "p:max", "number 80", ""), PUMP.replace("    p:max 80 ;\n", ""));
    assert_eq!(in_turtle(PUMP, "p:tag", "text x", ""), PUMP.replace("'x', ", ""));
    assert_eq!(in_turtle(PUMP, "p:tag", "text y", ""), PUMP.replace(", 'y'", ""));
    assert_eq!(in_turtle("p:a p:x 1 ; # why\n  p:y 2 .\n", "p:y", "number 2", ""), "p:a p:x 1 . # why\n");
    assert_eq!(in_turtle("p:a p:x 1 ; p:y 2 .\n", "p:y", "number 2", ""), "p:a p:x 1 .\n");
    assert_eq!(in_turtle("p:a p:x 1.\np:b p:x 1.", "p:x", "number 1", ""), "p:b p:x 1.");
    let forgotten = edit(json!({"turtle": PUMP, "instances": [{"id": "urn:p:a"}]}), json!({"forget": true}));
    assert_eq!(forgotten.unwrap(), json!({"turtle": "# The first.\np:b p:max 80 .\n"}));
}

#[test]
fn an_addition_joins_its_subject() {
    assert_eq!(in_turtle(PUMP, "p:tag", "", "text z"), PUMP.replace("'y'", "'y', \"z\""));
    assert_eq!(in_turtle(PUMP, "p:on", "", "boolean true"), PUMP.replace("'y'", "'y' ;\n    p:on true"));
    assert_eq!(in_turtle(PUMP, "p:max", "", "number 80"), PUMP);
    let class = json!({"subject": "p:Fan", "kind": "class", "changes": [
        {"property": "rdf:type", "to": {"form": "link", "text": "owl:Class"}},
        {"property": "rdfs:label", "to": {"form": "text", "text": "Fan"}},
    ]});
    assert_eq!(edit(Json::Null, class).unwrap(), json!({"turtle": "p:Fan a owl:Class ;\n  rdfs:label \"Fan\" .\n"}));
}

#[test]
fn a_text_that_declares_its_own_prefixes_is_written_with_them() {
    let text = "@prefix p: <urn:other:> .\nPREFIX own: <urn:p:>\nown:a own:x 1 .\np:a p:x 1 .\n";
    assert_eq!(in_turtle(text, "p:x", "number 1", "link p:b"), text.replace("own:x 1", "own:x own:b"));
}

#[test]
fn a_quantity_keeps_the_way_in_which_it_is_stated() {
    let node = "p:a p:max [ qudt:numericValue 80 ; qudt:hasUnit unit:DEG_C ; rdfs:comment 'by the maker' ] .";
    let changed = in_turtle(node, "p:max", "quantity 80 unit:DEG_C", "quantity 190.5 °F");
    assert_eq!(changed, node.replace("80", "190.5").replace("DEG_C", "DEG_F"));
    let typed = "p:a p:max \"80\"^^unit:DEG_C .";
    assert_eq!(in_turtle(typed, "p:max", "quantity 80 unit:DEG_C", "quantity 85 Cel"), typed.replace("80", "85"));
}

#[test]
fn a_listed_instance_is_edited_in_its_entry() {
    let with = |properties: Json| json!({"instances": [{"id": "p:b"}, {"id": "p:a", "properties": properties}]});
    let edited = |properties, from, to| change(with(properties), "p:x", from, to).unwrap();
    assert_eq!(edited(json!({"urn:p:x": "8 m"}), "quantity 8 m", "quantity 9 m"), with(json!({"urn:p:x": "9 m"})));
    assert_eq!(edited(json!({"p:x": 1}), "", "link p:b"), with(json!({"p:x": [1, "p:b"]})));
    assert_eq!(edited(json!({"p:x": [1, 2, 1]}), "number 1", ""), with(json!({"p:x": [2]})));
    assert_eq!(edited(json!({"p:x": [1]}), "number 1", ""), json!({"instances": [{"id": "p:b"}, {"id": "p:a"}]}));
    let new = change(Json::Null, "rdf:type", "", "link p:Pump").unwrap();
    assert_eq!(new, json!({"instances": [{"id": "p:a", "type": "p:Pump"}]}));
}

#[test]
fn a_text_that_would_read_as_a_link_goes_to_turtle() {
    let edited =
        change(json!({"instances": [{"id": "p:a", "properties": {"p:x": "a"}}]}), "p:x", "text a", "text dc:01");
    assert_eq!(edited.unwrap(), json!({"instances": [{"id": "p:a"}], "turtle": "p:a p:x \"dc:01\" .\n"}));
}

#[test]
fn what_cannot_be_written_is_refused_with_its_cause() {
    for (text, from, to, cause) in [
        (PUMP, "number 81", "number 82", "does not state `81`"),
        (PUMP, "", "quantity 80 parsnips", "parsnips"),
        (PUMP, "", "number NaN", "not a number"),
        (PUMP, "", "number 9007199254740993", "too many digits"),
        (PUMP, "", "link q:a", "unknown prefix"),
        (PUMP, "", "link p:a> . p:b p:c <p:d", "not a term"),
        ("p:a p:x [", "", "number 1", "cannot be read"),
    ] {
        let message = change(json!({"turtle": text}), "p:max", from, to).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

/// The parser is the judge: each fact in turn is removed, then replaced, and no other may change.
#[test]
fn any_fact_of_awkward_turtle_is_changed_and_no_other() {
    let text = r##"BASE <urn:p:> prefix e: <urn:e#>
        p:a p:n 1.p:b p:n .5,1.e3,-2.5;;p:t true.
        p:a.b p:c\,d "#x;.",'''it's "so". '''@en-GB , "é" @fr; # ; . "
          p:d "2020-01-01" ^^ xsd:date, """a\"""" ;.
        <urn:e#s> a e:K;e:l (1 [e:m "]"] ) , [] ; e:q _:v . _:v qudt:value 3 ; qudt:unit "m" .
        [ e:m p:a ] e:n 1 . [ e:o 2 ] .
        p:c p:n"x",p:a;p:o"y".p:d p:n p:a;p:o 2.p:e p:n 3 .
        @prefix e: <urn:f#>. e:s e:é e: ."##;
    let facts = |spec: &Json| {
        let spec: KnowledgeGraphSpec = serde_json::from_value(spec.clone()).unwrap();
        let knowledge = Knowledge::new(prefixes(), vec![Graph::build("", &spec, &prefixes(), &[]).unwrap()]);
        let named = knowledge.graphs()[0].statements(&[]).filter_map(|it| {
            let value = json!(Value::of(it.object, &knowledge)).to_string();
            Some([words::iri(it.subject)?.to_owned(), words::iri(it.predicate)?.to_owned(), value])
        });
        named.collect::<BTreeSet<_>>()
    };
    let (spec, link) = (json!({"turtle": text}), json!({"form": "link", "text": "p:new"}));
    assert_eq!(facts(&spec).len(), 21);
    for fact @ [subject, property, value] in &facts(&spec) {
        for to in [Json::Null, link.clone()] {
            let change = json!({"property": property, "from": value.parse::<Json>().unwrap(), "to": to});
            let edited = edit(spec.clone(), json!({"subject": subject, "changes": [change]})).unwrap();
            let mut want = facts(&spec);
            want.remove(fact);
            want.extend(to.is_object().then(|| [subject.clone(), property.clone(), to.to_string()]));
            assert_eq!(facts(&edited), want, "{fact:?}");
        }
    }
}
