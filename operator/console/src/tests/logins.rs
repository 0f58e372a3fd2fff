//! Against a stand-in for the API server. The end-to-end suite has the real one.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use clap::Parser;
use jiff::Timestamp;
use kube::Config;
use serde_json::{Value, json};

use super::{Reply, Served, listen};
use crate::{Mode, guard, login};

#[derive(Parser)]
struct Flags {
    #[arg(long)]
    in_cluster: bool,
    #[command(flatten)]
    settings: login::Settings,
}

/// A token is its user's name, up to a dot.
async fn review(headers: HeaderMap) -> (StatusCode, Json<Value>) {
    let token = guard::text(&headers, "authorization").and_then(|value| value.strip_prefix("Bearer "));
    let user = token.and_then(|token| token.split('.').next());
    let status = json!({"userInfo": {"username": user}});
    (
        StatusCode::CREATED,
        Json(json!({"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview", "status": status})),
    )
}

fn shared(flags: &[&str]) -> Served {
    let settings = Flags::parse_from([&["console", "--in-cluster"], flags].concat()).settings;
    Served::new(&[], async |_| {
        let api = listen(|_| Router::new().route("/apis/authentication.k8s.io/v1/selfsubjectreviews", post(review)));
        let mut config = Config::new(format!("http://{}", api.await).parse().unwrap());
        config.root_cert = Some(Vec::new());
        Mode::Shared(login::Logins::start_with(settings, config).unwrap())
    })
}

fn log_in(console: &Served, token: &str) -> String {
    cookie(&console.call("POST /api/login", "Accept: */*", json!({"token": token})))
}

fn cookie(reply: &Reply) -> String {
    let line = reply.head.lines().find_map(|line| line.strip_prefix("set-cookie: ")).unwrap_or_default();
    format!("Cookie: {}", line.split(';').next().unwrap())
}

/// Without asking the cluster: a kind that does not exist is told only to those who are in.
fn is_in(console: &Served, cookie: &str) -> bool {
    let status = console.call("GET /api/namespaces/plant/resources/Nothing", cookie, json!({})).status;
    assert!([401, 404].contains(&status));
    status == 404
}

#[test]
fn a_login_lasts_no_longer_than_its_token_or_the_limit() {
    let token = |seconds: i64| {
        let claims = json!({"exp": Timestamp::now().as_second() + seconds}).to_string();
        format!("ada.{}.signature", BASE64_URL_SAFE_NO_PAD.encode(claims))
    };
    let (usual, strict) = (shared(&[]), shared(&["--session-lifetime=1ns"]));
    assert!(is_in(&usual, &log_in(&usual, &token(3600))));
    assert!(!is_in(&usual, &log_in(&usual, &token(-1))));
    assert!(!is_in(&strict, &log_in(&strict, &token(3600))));
    assert!(!is_in(&usual, &log_in(&usual, "system:anonymous")));
}

#[test]
fn one_users_many_logins_push_out_only_their_own() {
    let console = shared(&[]);
    let other = log_in(&console, "grace");
    let own: Vec<_> = (0..51).map(|_| log_in(&console, "ada")).collect();
    assert_eq!([&other, &own[0], &own[1], &own[50]].map(|cookie| is_in(&console, cookie)), [true, false, true, true]);
}

#[test]
fn a_login_with_too_much_under_way_is_refused_and_no_other() {
    const SAVE: &str = "PUT /api/namespaces/plant/resources/Nothing/x";
    let console = shared(&[]);
    let (busy, other) = (log_in(&console, "ada"), log_in(&console, "grace"));
    let unfinished = |_| {
        let mut connection = TcpStream::connect(console.address).unwrap();
        let headers = "Host: localhost\r\nX-Penstock: 1\r\nContent-Type: application/json\r\nContent-Length: 9";
        write!(connection, "{SAVE} HTTP/1.1\r\n{busy}\r\n{headers}\r\nExpect: 100-continue\r\n\r\n").unwrap();
        let mut status = [0; 12];
        connection.read_exact(&mut status).unwrap();
        assert_eq!(&status, b"HTTP/1.1 100");
        connection
    };
    let _open: Vec<_> = (0..16).map(unfinished).collect();
    assert_eq!([&busy, &other].map(|cookie| console.call(SAVE, cookie, json!({"yaml": ""})).status), [429, 404]);
    assert!(is_in(&console, &busy));
}

#[test]
fn behind_tls_the_cookie_is_bound_to_it_and_to_the_host() {
    let console = shared(&["--url=https://console.example"]);
    let headers = ["Host: console.example", "X-Penstock: 1", "Content-Type: application/json"];
    let reply = console.send("POST /api/login", &headers, r#"{"token": "ada"}"#);
    assert!(reply.head.contains("set-cookie: __Host-penstock-session=") && reply.head.contains("; Secure"));

    let status =
        |cookie: &str| console.send("GET /api/namespaces/a/resources/Nothing", &[headers[0], cookie], "").status;
    assert_eq!([status(&cookie(&reply)), status(&cookie(&reply).replace("__Host-", ""))], [404, 401]);
}
