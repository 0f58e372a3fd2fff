//! The endpoints that every element's pod serves.

use std::{io, sync::Arc, thread};

use tiny_http::{Header, Response, Server};

use super::Live;

const TEXT: &str = "text/plain; charset=utf-8";

pub trait Pages: Send + Sync + 'static {
    fn description(&self) -> String;
    fn invocation(&self) -> String;
    fn metrics(&self) -> String;
    fn findings(&self) -> String;
    /// Why the pod is not ready.
    fn problem(&self) -> Option<String>;
}

impl Pages for Live {
    fn description(&self) -> String {
        self.current().catalog.descriptions()
    }

    fn invocation(&self) -> String {
        self.current().text.clone()
    }

    fn metrics(&self) -> String {
        let stage = self.current();
        stage.metrics.render(&stage.invocation, &stage.health.vitals())
    }

    fn findings(&self) -> String {
        serde_json::to_string(&self.current().health.findings()).unwrap_or_default()
    }

    fn problem(&self) -> Option<String> {
        self.current().health.problem()
    }
}

pub fn spawn(address: &str, pages: Arc<impl Pages>) -> io::Result<()> {
    let server = Server::http(address).map_err(|why| io::Error::other(format!("cannot listen on {address}: {why}")))?;
    thread::spawn(move || {
        for request in server.incoming_requests() {
            let (status, kind, body) = match request.url().split('?').next().unwrap_or_default() {
                "/description" => (200, "application/yaml", pages.description()),
                "/invocation" => (200, "application/ld+json", pages.invocation()),
                "/metrics" => (200, prometheus::TEXT_FORMAT, pages.metrics()),
                "/findings" => (200, "application/json", pages.findings()),
                "/healthz" => (200, TEXT, "ok\n".to_owned()),
                "/readyz" => match pages.problem() {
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
