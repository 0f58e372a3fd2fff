//! What every request must pass, and what every answer carries.

use axum::{
    body::to_bytes,
    extract::{ConnectInfo, Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};

use crate::{
    Console, LARGEST_REQUEST, Mode,
    error::{Answer, Problem},
    neighbours::{Neighbours, Peer},
};

const LOOPBACK: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
                      font-src 'self'; connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'self'; \
                      frame-ancestors 'none'";
const HEADERS: [(&str, &str); 7] = [
    ("content-security-policy", POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("permissions-policy", "camera=(), geolocation=(), microphone=()"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

pub async fn guard(State(console): State<Console>, request: Request, next: Next) -> Response {
    let extensions = request.extensions();
    let is_stranger = match (extensions.get::<Neighbours>(), extensions.get::<ConnectInfo<Peer>>()) {
        (Some(neighbours), Some(peer)) => !neighbours.admit(peer).await,
        (neighbours, _) => neighbours.is_some(),
    };
    let mut response = if is_stranger {
        let problem = Problem::forbidden("this console serves only the user who started it");
        problem.with_help("start your own; `penstock console --any-user` lets all of this machine in").into_response()
    } else if let Err(problem) = check(&console.mode, &request) {
        problem.into_response()
    } else {
        as_problem(next.run(request).await).await
    };
    // There is no login to offer here: it is the kubeconfig that the cluster has refused.
    if response.status() == StatusCode::UNAUTHORIZED && !matches!(console.mode, Mode::Shared(_)) {
        *response.status_mut() = StatusCode::BAD_GATEWAY;
    }
    let headers = response.headers_mut();
    for (name, value) in HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

fn check(mode: &Mode, request: &Request) -> Answer<()> {
    let headers = request.headers();
    let host = text(headers, "host").unwrap_or_default();
    let own_origin = match mode {
        // Any name will do, since a browser sends the login's cookie only to the one that set it.
        Mode::Shared(logins) => logins.origin(),
        // Another site can make its own name point here. Any port will do, for the sake of tunnels.
        _ if host.parse::<Authority>().is_ok_and(|host| LOOPBACK.contains(&host.host())) => None,
        _ => return Err(Problem::forbidden("this console answers only at 127.0.0.1 and localhost")),
    };
    let is_own = |origin: &str| {
        own_origin.as_deref() == Some(origin) || origin.split_once("://").is_some_and(|(_, name)| name == host)
    };
    // A link from elsewhere may open a page, and no more.
    let is_sent_from_elsewhere = text(headers, "sec-fetch-site").is_some_and(|it| it != "same-origin" && it != "none");
    if text(headers, "origin").is_some_and(|origin| !is_own(origin))
        || (is_sent_from_elsewhere && request.uri().path().starts_with("/api/"))
    {
        return Err(Problem::forbidden("this console answers only its own page"));
    }
    // No form can set a header, and another site's script would first have to ask.
    if !request.method().is_safe() && text(headers, "x-penstock") != Some("1") {
        return Err(Problem::forbidden("this request needs the header `X-Penstock: 1`"));
    }
    Ok(())
}

pub fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// axum's own refusals are plain text.
async fn as_problem(response: Response) -> Response {
    let status = response.status();
    let is_plain = text(response.headers(), "content-type").is_none_or(|it| it.starts_with("text/plain"));
    if !status.is_client_error() || !is_plain {
        return response;
    }
    let message = match to_bytes(response.into_body(), 4096).await {
        _ if status == StatusCode::PAYLOAD_TOO_LARGE => {
            format!("this is too large; most requests may have {} MiB", LARGEST_REQUEST >> 20)
        }
        Ok(text) if !text.is_empty() => String::from_utf8_lossy(&text).into_owned(),
        _ => status.canonical_reason().unwrap_or_default().to_lowercase(),
    };
    Problem::new(status, message).into_response()
}
