//! The endpoints that every element's pod serves.

use std::{io, sync::Arc, thread};

use tiny_http::{Header, Response, Server};

use super::Live;

const TEXT: &str = "text/plain; charset=utf-8";

pub fn spawn(address: &str, live: Arc<Live>) -> io::Result<()> {
    let server = Server::http(address).map_err(|why| io::Error::other(format!("cannot listen on {address}: {why}")))?;
    thread::spawn(move || {
        for request in server.incoming_requests() {
            let stage = live.current();
            let (status, kind, body) = match request.url().split('?').next().unwrap_or_default() {
                "/description" => (200, "application/yaml", stage.catalog.descriptions()),
                "/invocation" => (200, "application/ld+json", stage.text.clone()),
                "/metrics" => {
                    (200, prometheus::TEXT_FORMAT, stage.metrics.render(&stage.invocation, &stage.health.vitals()))
                }
                "/findings" => {
                    (200, "application/json", serde_json::to_string(&stage.health.findings()).unwrap_or_default())
                }
                "/healthz" => (200, TEXT, "ok\n".to_owned()),
                "/readyz" => match stage.health.problem() {
                    Some(problem) => (503, TEXT, format!("{problem}\n")),
                    None => (200, TEXT, "ok\n".to_owned()),
                },
                _ => {
                    (404, TEXT, "try /description, /invocation, /metrics, /findings, /healthz or /readyz\n".to_owned())
                }
            };
            let mut response = Response::from_data(body).with_status_code(status);
            Header::from_bytes("Content-Type", kind).into_iter().for_each(|header| response.add_header(header));
            // A client that went away needs no answer.
            let _ = request.respond(response);
        }
    });
    Ok(())
}
