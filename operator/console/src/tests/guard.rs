use std::net::{SocketAddr, TcpListener, TcpStream};

use serde_json::json;

use super::Served;
use crate::{
    LARGEST_REQUEST,
    neighbours::{Neighbours, Peer},
};

#[test]
fn only_the_names_of_loopback_are_answered() {
    let console = Served::folder(&[]);
    let status = |host: &str| console.send("GET /api/session", &[&format!("Host: {host}")], "").status;
    assert_eq!(["localhost", "127.0.0.1:9000", "[::1]:80"].map(status), [200; 3]);
    assert_eq!(["rebound.example", "localhost.example", "127.0.0.1.example:80", ""].map(status), [403; 4]);
    assert_eq!(console.send("GET /", &[], "").status, 403);
}

#[test]
fn another_site_may_link_to_a_page_and_do_nothing_else() {
    let console = Served::folder(&[]);
    let foreign = ["Origin: https://elsewhere.example", "Origin: http://localhost:81", "Origin: null"];
    for header in foreign.into_iter().chain(["Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site"]) {
        for request in ["GET /api/session", "POST /api/namespaces/default/check", "OPTIONS /api/session"] {
            assert_eq!(console.call(request, header, json!({"yaml": ""})).status, 403, "{request} with {header}");
        }
    }
    assert_eq!(console.call("GET /default/pipelines", "Sec-Fetch-Site: cross-site", json!({})).text, "the page");
    let like_a_form = ["Host: localhost", "Content-Type: application/json"];
    assert_eq!(console.send("POST /api/namespaces/default/check", &like_a_form, r#"{"yaml": ""}"#).status, 403);
}

#[test]
fn pages_answers_and_refusals_all_carry_the_policy() {
    let console = Served::folder(&[]);
    for (request, host) in [("GET /", "localhost"), ("GET /api/session", "localhost"), ("GET /", "other.example")] {
        let head = console.send(request, &[&format!("Host: {host}")], "").head;
        for wanted in ["default-src 'none'; script-src 'self';", "frame-ancestors 'none'", "nosniff", "no-store"] {
            assert!(head.contains(wanted), "{head}");
        }
    }
}

#[test]
fn every_refusal_is_a_problem_that_the_page_can_show() {
    let console = Served::folder(&[]);
    let refusals = [
        console.ask("POST", "check", json!({"yaml": "#".repeat(LARGEST_REQUEST)})),
        console.ask("POST", "check", json!({})),
        console.ask("PATCH", "check", json!({})),
        console.ask("GET", "resources/Secret", json!({})),
        console.ask("GET", "/api/nothing", json!({})),
        console.ask("GET", "/api/namespaces/..%2F/rights", json!({})),
    ];
    assert!(refusals.iter().all(|(_, problem)| problem["message"].is_string()), "{refusals:?}");
    assert_eq!(refusals.map(|(status, _)| status), [413, 422, 405, 404, 404, 404]);
}

#[test]
fn no_address_leads_out_of_the_pages_folder() {
    let console = Served::folder(&[("recipe.txt", "the recipe")]);
    let absolute = format!("/{}", console.path("recipe.txt").display());
    for path in ["/../plant/recipe.txt", "/assets/../../plant/recipe.txt", "/%2e%2e/plant/recipe.txt", &absolute] {
        assert!(!console.send(&format!("GET {path}"), &["Host: localhost"], "").text.contains("the recipe"));
    }
}

#[tokio::test]
async fn a_connection_whose_owner_cannot_be_told_is_refused() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = listener.local_addr().unwrap();
    let neighbours = Neighbours::of(server).unwrap();
    let connection = TcpStream::connect(server).unwrap();
    let client: SocketAddr = connection.local_addr().unwrap();

    assert!(neighbours.admit(&Peer::at(client)).await);
    drop(connection);
    assert!(!neighbours.admit(&Peer::at(client)).await);
}
