//! The URL to which a step sends, with all that it takes to get in there.

use penstock_model::duration::Duration;
use penstock_runtime::connect::{
    Setback, Unavailable,
    http::{Address, Builder, Client, Header, Login, Reply, Request, header::CONTENT_TYPE},
};
use penstock_sdk::{Setup, SetupError};
use serde::Deserialize;

#[derive(Deserialize)]
struct Parameters {
    #[serde(flatten)]
    address: Address,
    #[serde(flatten)]
    login: Login,
    #[serde(default)]
    headers: Vec<Header>,
    timeout: Duration,
}

pub struct Endpoint {
    address: Address,
    headers: Vec<Header>,
    client: Client,
}

impl Endpoint {
    pub fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { address, login, headers, timeout } = setup.parameters()?;
        Ok(Self { address, headers, client: Client::new(login, timeout.into()) })
    }

    /// `path` is empty, or starts with a slash and goes behind the step's URL.
    pub fn send(&mut self, request: Builder, path: &str, body: &[u8]) -> Result<Reply, Unavailable> {
        let url = self.address.read()?;
        let url = if path.is_empty() { url } else { format!("{}{path}", url.trim_end_matches('/')) };
        self.client.send(Header::set_all(&self.headers, request.uri(url))?, body)
    }

    pub fn post_json(&mut self, path: &str, json: &serde_json::Value) -> Result<(), Setback> {
        let request = Request::builder().method("POST").header(CONTENT_TYPE, "application/json");
        self.send(request, path, json.to_string().as_bytes())?.verdict().map(drop)
    }

    pub fn probe(&mut self) -> Result<(), Unavailable> {
        Header::set_all(&self.headers, Request::builder()).map(drop)?;
        self.client.probe(&self.address.read()?)
    }
}
