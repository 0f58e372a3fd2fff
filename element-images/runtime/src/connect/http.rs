//! The HTTP client of all connectors, and what a reply's status means for an event.

use std::{
    net::{TcpStream, ToSocketAddrs},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::{Timestamp, fmt::rfc2822};
use penstock_model::resources::{KeyRef, Tls};
use serde::Deserialize;
pub use ureq::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Uri, header, request::Builder};
use ureq::{
    Agent,
    tls::{Certificate, ClientCert, PrivateKey, RootCerts, TlsConfig},
};

use super::{Setback, Unavailable, secrets, tls};

pub const LARGEST_REPLY: u64 = 16 * 1024 * 1024;
const LONGEST_QUOTE: usize = 300;
/// Shorter parts of a secret URL are words such as `services`.
const SHORTEST_KEY: usize = 12;
const INVALID_URL: &str = "its URL is not valid; write it as https://HOST/PATH";

/// The parameters by which a step gets in to an HTTP server. They have these names in every element.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Login {
    pub username: Option<String>,
    pub password: Option<KeyRef>,
    /// Sent as a bearer token.
    pub token: Option<KeyRef>,
    pub tls: Tls,
}

/// The parameters `url` and `urlFrom`, of which a step has one.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Address {
    pub url: Option<String>,
    pub url_from: Option<KeyRef>,
}

impl Address {
    pub fn read(&self) -> Result<String, Unavailable> {
        let Some(entry) = &self.url_from else { return Ok(self.url.clone().unwrap_or_default()) };
        let text = secrets::read_public(entry)?;
        let url = text.trim();
        let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
        let (server, behind) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let login = server.rsplit_once('@').map_or("", |(login, _)| login);
        // A server that does not know the path tends to quote it, or a part of it.
        let parts = behind.split(['/', '?', '&', '=']).filter(|part| part.len() >= SHORTEST_KEY);
        behind.split('?').chain(login.split(':').skip(1)).chain(parts).for_each(secrets::conceal);
        Ok(url.to_owned())
    }
}

/// An entry of the parameter `headers`.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    name: String,
    value: Option<String>,
    value_from: Option<KeyRef>,
}

impl Header {
    /// Sets each in place of what the request has under that name. How the body is framed stays the client's affair.
    pub fn set_all(headers: &[Self], mut request: Builder) -> Result<Builder, Unavailable> {
        for Self { name, value, value_from } in headers {
            let secret = value_from.as_ref().map(secrets::read).transpose()?;
            // As in `Bearer KEY`.
            secret.iter().filter_map(|secret| secret.rsplit(' ').next()).for_each(secrets::conceal);
            let value = secret.as_ref().or(value.as_ref()).map_or("", String::as_str);
            let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
            let (name, value) = header.ok_or_else(|| {
                Unavailable::new(format!("the header `{name}` cannot be sent: its value must be one line of text"))
            })?;
            let is_framing = name == header::CONTENT_LENGTH || name == header::TRANSFER_ENCODING;
            if let Some(all) = request.headers_mut().filter(|_| !is_framing) {
                all.insert(name, value);
            }
        }
        Ok(request)
    }
}

/// It follows no redirect, which could take credentials elsewhere, and uses no proxy.
pub struct Client {
    login: Login,
    timeout: Duration,
    /// Made anew after a failure, with the certificates as they are then.
    agent: Option<Agent>,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    server: String,
}

impl Client {
    /// `timeout` is for a whole request, with its reply.
    pub fn new(login: Login, timeout: Duration) -> Self {
        Self { login, timeout, agent: None }
    }

    /// Fails only if no reply came. Messages name the host alone, since a URL's path can be a secret.
    pub fn send(&mut self, mut request: Builder, body: &[u8]) -> Result<Reply, Unavailable> {
        let server = request.uri_ref().map_or_else(|| "the server".to_owned(), server_of);
        if let Some(authorization) = self.authorization()? {
            request = request.header(header::AUTHORIZATION, authorization);
        }
        let agent = match self.agent.take() {
            Some(agent) => agent,
            None => self.connect()?,
        };
        let unusable = |why| Unavailable::new(format!("no request to {server} can be made: {why}"));
        let sent = match request.method_ref() {
            Some(&Method::GET | &Method::HEAD) => agent.run(request.body(()).map_err(unusable)?),
            _ => agent.run(request.body(body).map_err(unusable)?),
        };
        let failed = |why| match why {
            ureq::Error::BadUri(_) => Unavailable::new(INVALID_URL),
            ureq::Error::BodyExceedsLimit(_) => {
                Unavailable::new(format!("{server} replies with more than {LARGEST_REPLY} bytes")).blaming_event()
            }
            ureq::Error::Timeout(_) => Unavailable::new(format!("{server} does not answer within {:?}", self.timeout)),
            why => Unavailable::new(format!("{server} cannot be reached: {why}")),
        };
        let (head, mut body) = sent.map_err(failed)?.into_parts();
        let body = body.with_config().limit(LARGEST_REPLY).read_to_vec().map_err(failed)?;
        self.agent = Some(agent);
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, body, server })
    }

    /// For a server that has no harmless request: reads the Secrets, and opens a connection on which nothing is sent.
    pub fn probe(&mut self, url: &str) -> Result<(), Unavailable> {
        self.authorization()?;
        if self.agent.is_none() {
            self.agent = Some(self.connect()?);
        }
        let uri = url.parse::<Uri>().map_err(|_| Unavailable::new(INVALID_URL))?;
        let port = match uri.scheme_str() {
            Some("https") => uri.port_u16().unwrap_or(443),
            Some("http") => uri.port_u16().unwrap_or(80),
            _ => return Err(Unavailable::new(INVALID_URL)),
        };
        let unreachable = |why| Unavailable::new(format!("{} cannot be reached: {why}", server_of(&uri)));
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let addresses: Vec<_> = (host, port).to_socket_addrs().map_err(unreachable)?.collect();
        let mut outcome = Err(std::io::ErrorKind::NotFound.into());
        for address in &addresses {
            outcome = outcome.or_else(|_| TcpStream::connect_timeout(address, self.timeout / addresses.len() as u32));
        }
        outcome.map(drop).map_err(unreachable)
    }

    fn authorization(&self) -> Result<Option<String>, Unavailable> {
        let Login { username, password, token, .. } = &self.login;
        if let Some(token) = token {
            return Ok(Some(format!("Bearer {}", secrets::read(token)?)));
        }
        let Some(username) = username else { return Ok(None) };
        let password = password.as_ref().map(secrets::read).transpose()?.unwrap_or_default();
        let pair = BASE64_STANDARD.encode(format!("{username}:{password}"));
        secrets::conceal(&pair);
        Ok(Some(format!("Basic {pair}")))
    }

    fn connect(&self) -> Result<Agent, Unavailable> {
        let stated = &self.login.tls;
        let owned = |all: Vec<rustls::pki_types::CertificateDer<'_>>| -> Vec<Certificate<'static>> {
            all.iter().map(|der| Certificate::from_der(der).to_owned()).collect()
        };
        let mut identity = None;
        if let Some((chain, key)) = stated.certificate.as_ref().zip(stated.key.as_ref()) {
            let private = PrivateKey::from_pem(secrets::read(key)?.as_bytes());
            let private = private.map_err(|why| tls::not_pem(key, "a private key", why))?;
            identity = Some(ClientCert::new_with_certs(&owned(tls::certificates(chain)?), private));
            // The client would panic on a key that does not fit its certificate.
            tls::config(stated)?;
        }
        let roots = RootCerts::new_with_certs(&owned(tls::authorities(stated)?));
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(tls::provider()).root_certs(roots);
        let config = Agent::config_builder().tls_config(tls.client_cert(identity).build()).proxy(None);
        let config = config.http_status_as_error(false).max_redirects(0).timeout_global(Some(self.timeout));
        Ok(config.user_agent(concat!("penstock/", env!("CARGO_PKG_VERSION"))).build().into())
    }
}

fn server_of(uri: &Uri) -> String {
    let host = uri.host().unwrap_or("the server");
    uri.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"))
}

impl Reply {
    /// A success; a refusal of what was sent; or an outage, which a wrong address or password is too, since it would
    /// meet every event alike.
    pub fn verdict(self) -> Result<Self, Setback> {
        let outage = match self.status {
            200..300 => return Ok(self),
            300..400 | 401..=405 | 407 | 408 | 410 | 423 | 425 | 429 | 502..=504 | 507 => self.outage(),
            400..500 => return Err(Setback::refused(self.complaint())),
            _ => self.outage().blaming_event(),
        };
        Err(outage.into())
    }

    /// This reply as an outage, with the wait that it asks for.
    pub fn outage(&self) -> Unavailable {
        let asked = self.headers.get(header::RETRY_AFTER).and_then(|value| value.to_str().ok());
        let until =
            |text: &str| Timestamp::now().duration_until(rfc2822::parse(text).ok()?.timestamp()).try_into().ok();
        let wait = asked.and_then(|text| text.trim().parse().map(Duration::from_secs).ok().or_else(|| until(text)));
        Unavailable::new(self.complaint()).retry_after(wait.unwrap_or_default())
    }

    /// The server, the status and the start of the body.
    pub fn complaint(&self) -> String {
        // Scrubbed before it is cut, or the start of a secret could stay.
        let body = secrets::scrub(String::from_utf8_lossy(&self.body[..self.body.len().min(65_536)]).into_owned());
        let words = body.split_whitespace().collect::<Vec<_>>().join(" ");
        let quote = &words[..words.floor_char_boundary(LONGEST_QUOTE)];
        format!("{} answers {}{}{quote}", self.server, self.status, if quote.is_empty() { "" } else { ": " })
    }
}
