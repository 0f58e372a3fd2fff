//! `penstock element import`, and what the planner makes of a remote element.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread,
};

use serde_json::json;

use super::{Desk, Done, pipeline, resource, stream};

const TURTLE: &str = "@prefix epa: <https://penstock.dev/ns/epa#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .";
const SINK: &str = "[] a epa:SemanticEventConsumer ; epa:requiresStream [epa:name 'in'] ; epa:name";
const STREAM: &str = "[] a epa:EventStream ; epa:name 'tide' ;
    epa:hasSchema [epa:hasEventProperty [epa:runtimeName 'level' ; epa:runtimeType xsd:double]]";

/// Imports from a server that gives this answer. Returns its address too.
fn import_from(status: &'static str, body: String, flags: &str) -> (Done, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        BufReader::new(&socket).lines().take_while(|line| !line.as_ref().unwrap().is_empty()).for_each(drop);
        let _ = write!(socket, "HTTP/1.1 {status}\r\nLocation: /b\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    });
    (Desk::new().penstock(&format!("element import {server}/a/b -o json {flags}")), server)
}

fn import(turtle: &str, flags: &str) -> Done {
    import_from("200 OK", format!("{TURTLE} {turtle} ."), flags).0
}

#[test]
fn a_description_names_nothing_of_ours() {
    let turtle = format!(
        "{TURTLE} {SINK} 'audit' ; epa:kind 'ClusterPipelineElement' ; epa:namespace 'ours' ; epa:image 'theirs' ;
            epa:remote [epa:url 'audit' ; epa:token [epa:name 'database' ; epa:key 'password']] .
         {STREAM} ; epa:readers ('theirs') ; epa:hasGrounding [epa:topic 'tide' ; epa:broker 'ours' ;
            epa:registry [epa:url 'https://theirs.example' ; epa:token [epa:name 'database' ; epa:key 'password']]] ."
    );
    let (done, server) = import_from("200 OK", turtle, "--token-secret partner/token --broker partner --prefix p-");
    let items = &done.ok().json()["items"];
    let grounding = json!({"topic": "tide", "broker": "partner"});
    assert_eq!(items[0]["spec"], json!({"fields": [{"name": "level", "type": "float"}], "grounding": grounding}));
    assert_eq!((&items[1]["kind"], &items[1]["metadata"]), (&json!("PipelineElement"), &json!({"name": "p-audit"})));
    let remote = json!({"url": format!("{server}/a/audit"), "token": {"name": "partner", "key": "token"}});
    assert_eq!(items[1]["spec"], json!({"role": "sink", "inputs": [{"name": "in"}], "remote": remote}));
}

#[test]
fn a_description_declares_no_prefix() {
    let graph = resource("KnowledgeGraph", "theirs", "prefixes: {plant: 'https://theirs.example/'}");
    let desk = Desk::new().with("m.yaml", graph + &stream("tide", "{name: level, type: float, means: plant:level}"));
    let turtle = desk.penstock("export m.yaml").ok().stdout;
    let items = import_from("200 OK", turtle, "").0.ok().json()["items"].clone();
    assert_eq!(items.as_array().map(Vec::len), Some(1));
    assert_eq!(items[0]["spec"]["fields"][0]["means"], "https://theirs.example/level");
}

#[test]
fn a_description_that_reaches_for_more_is_refused() {
    import(&format!("{SINK} 'log'"), "").fails(1, &["standard element", "--prefix"]);
    let elsewhere = format!("{SINK} 'audit' ; epa:remote [epa:url 'https://other.example/audit']");
    import(&elsewhere, "").fails(1, &["another server", "--at"]);
    import(&elsewhere, "--at https://other.example/audit").ok();
    for kind in ["secret", "configMap", "volumeClaim"] {
        let asking = format!("{SINK} 'audit' ; epa:hasStaticProperty [epa:name 'key' ; epa:type '{kind}']");
        import(&asking, "").fails(1, &["`key` asks for a Secret or a volume"]);
    }
    import(&format!("{SINK} 'audit' ; epa:listens [epa:port 9000]"), "").fails(1, &["cannot have `listens`"]);
    import(&format!("{STREAM} ; epa:adapter [epa:element 'file-replay']"), "").fails(1, &["its adapter"]);
    import(&format!("{STREAM} ; epa:hasGrounding [epa:topic 't' ; epa:broker 'ours']"), "").fails(1, &["--broker"]);
}

#[test]
fn an_answer_that_is_no_description_is_explained() {
    let answered = |status, body: &str| import_from(status, body.to_owned(), "").0;
    answered("302 Found", "").fails(1, &["no redirect"]);
    answered("401 Unauthorized", "").fails(1, &["--token-file"]);
    answered("200 OK", &" ".repeat(2 << 20)).fails(1, &["larger than 1 MiB"]);
    answered("200 OK", "<!DOCTYPE html>").fails(1, &["cannot import"]);
    answered("200 OK", r#"{"@context": "https://context.invalid/", "@id": "urn:a"}"#).fails(1, &["context"]);
}

#[test]
fn remote_steps_each_get_a_proxy_with_only_its_token() {
    let element = |remote: &str| {
        let ports = "inputs: [{name: in}]\n  outputs: [{name: out, strategy: keep}]";
        resource("PipelineElement", "far", &format!("role: processor\n  contract: native\n  {ports}\n  {remote}"))
    };
    let desk = |remote| {
        let steps = "{name: a, element: far}, {name: b, element: far}, {name: end, element: log}";
        Desk::new().with("m.yaml", element(remote) + &stream("s", "{name: v, type: float}") + &pipeline("p", steps))
    };
    let plan = desk("remote: {url: 'https://h/far', token: {name: t, key: k}}").penstock("plan m.yaml -o json");
    let plan = plan.ok().json();
    for (stage, step) in plan["pipelines"][0]["stages"].as_array().unwrap().iter().zip(["a", "b"]) {
        assert_eq!((&stage["steps"], &stage["image"]), (&json!([step]), &json!("penstock-standard")));
        assert_eq!(stage["secrets"], json!([{"name": "t", "key": "k"}]));
        assert_eq!(stage["invocation"]["remote"]["url"], "https://h/far");
    }
    let refused = |remote, words| drop(desk(remote).penstock("check m.yaml").fails(1, &[words]));
    refused("", "is not the name of an image");
    refused("image: a\n  remote: {url: 'https://h/far'}", "cannot have `image`");
    refused("remote: {url: 'ftp://h/far'}", "`url` must be");
    refused(
        "remote: {url: 'https://h/far', token: {name: penstock-kafka, key: password}}",
        "only for the installation",
    );
    refused("remote: {url: 'https://h/far'}\n  groundings: {protocols: [mqtt]}", "only `kafka`");
}
