//! A session with an OPC UA server: choosing its endpoint, trusting its certificate, and logging in.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use futures::StreamExt;
use opcua::{
    client::{ClientBuilder, IdentityToken, Session, SessionPollResult},
    crypto::{PrivateKey, SecurityPolicy},
    types::{EndpointDescription, Error, MessageSecurityMode, StatusCode, UserTokenType},
};
use penstock_runtime::connect::Unavailable;
use rustls::pki_types::{CertificateDer, pem::PemObject};
use tempfile::TempDir;
use tokio::task::JoinHandle;
use x509_cert::{
    Certificate,
    der::Decode,
    ext::pkix::{SubjectAltName, name::GeneralName},
};

use crate::io::{self, PATIENCE};

/// How long the server is asked to keep a session, and its subscription, while the connection is broken.
pub const KEPT_FOR: Duration = Duration::from_secs(120);
const LARGEST_MESSAGE: usize = 16 << 20;

/// How to get in to a server.
pub struct Access {
    pub url: String,
    /// A user's name and password.
    pub login: Option<(String, String)>,
    pub security: Option<Security>,
    /// Where the client library may keep files.
    pub scratch: PathBuf,
}

/// Certificates are files in PEM or DER, and the key is one in PEM.
pub struct Security {
    /// Otherwise messages are only signed.
    pub encrypts: bool,
    pub certificate: PathBuf,
    pub key: PathBuf,
    pub server_certificate: PathBuf,
}

/// After a break it connects again by itself, to the same session if the server still has that.
pub struct Connection {
    pub session: Arc<Session>,
    /// `HOST:PORT`, for messages.
    pub server: String,
    driver: JoinHandle<()>,
    _folder: TempDir,
}

impl Connection {
    pub fn open(access: &Access) -> Result<Self, Unavailable> {
        let (server, url) = address(&access.url)?;
        let folder = tempfile::tempdir_in(&access.scratch).map_err(|why| unusable(&access.scratch, why))?;
        let retrying = |limit| {
            let client = builder(access, folder.path())?.session_retry_limit(limit).client();
            client.map_err(|whys| Unavailable::new(whys.join("; ")))
        };
        // A session tries for ever. If asking for the endpoints did, it would never tell why it fails.
        let (scout, client) = (retrying(0)?, retrying(-1)?);
        let failed = |why: Error| failure(&server, &why);
        let (session, driver) = io::within(PATIENCE, &server, async {
            let offered = scout.get_server_endpoints_from_url(url.as_str()).await.map_err(failed)?;
            // Servers advertise a name of their own, which often means nothing where we are.
            let endpoint =
                EndpointDescription { endpoint_url: url.as_str().into(), ..choose(&offered, access, &server)? };
            let identity = match &access.login {
                Some((name, password)) => IdentityToken::new_user_name(name.as_str(), password.as_str()),
                None => IdentityToken::Anonymous,
            };
            let builder = client.session_builder().connect_to_endpoint_directly(endpoint).map_err(failed)?;
            let built = builder.user_identity_token(identity).build(client.certificate_store().clone());
            let (session, events) = built.map_err(failed)?;
            let mut events = events.enter().boxed();
            loop {
                match events.next().await.unwrap_or(Err(StatusCode::BadConnectionClosed)) {
                    Ok(SessionPollResult::Reconnected(_)) => break,
                    Ok(SessionPollResult::ReconnectFailed(status)) | Err(status) => {
                        return Err(Unavailable::new(format!("{server} opens no session: {status}{}", advice(status))));
                    }
                    Ok(_) => {}
                }
            }
            Ok((session, tokio::spawn(async move { while let Some(Ok(_)) = events.next().await {} })))
        })?;
        Ok(Self { session, server, driver, _folder: folder })
    }

    /// Waits for the answer to a request.
    pub fn ask<T>(&self, request: impl Future<Output = Result<T, Error>>) -> Result<T, Unavailable> {
        io::within(PATIENCE, &self.server, async { request.await.map_err(|why| failure(&self.server, &why)) })
    }
}

impl Drop for Connection {
    /// A controller has room for only a few sessions, so none is left to time out.
    fn drop(&mut self) {
        let _ = io::within(Duration::from_secs(1), &self.server, async { Ok(self.session.disconnect().await) });
        self.driver.abort();
    }
}

fn failure(server: &str, why: &Error) -> Unavailable {
    match why.status() {
        StatusCode::BadCommunicationError => Unavailable::new(format!("{server} cannot be reached: {why}")),
        _ => Unavailable::new(format!("a request to {server} fails: {why}")),
    }
}

fn advice(status: StatusCode) -> &'static str {
    match status {
        StatusCode::BadUserAccessDenied
        | StatusCode::BadIdentityTokenRejected
        | StatusCode::BadIdentityTokenInvalid => "; check the user's name and password",
        StatusCode::BadSecurityChecksFailed | StatusCode::BadCertificateUntrusted => {
            "; have the server trust the client's certificate"
        }
        _ => "",
    }
}

/// The server's `HOST:PORT`, and its URL with that port.
fn address(stated: &str) -> Result<(String, String), Unavailable> {
    let url =
        url::Url::parse(stated).ok().filter(|url| url.scheme() == "opc.tcp" && url.authority().find('@').is_none());
    let parts = url.as_ref().and_then(|url| Some((url.host_str()?, url.port().unwrap_or(4840), url.path())));
    let (host, port, path) = parts.ok_or_else(|| Unavailable::new("write its URL as opc.tcp://HOST:PORT/PATH"))?;
    Ok((format!("{host}:{port}"), format!("opc.tcp://{host}:{port}{path}")))
}

fn builder(access: &Access, folder: &Path) -> Result<ClientBuilder, Unavailable> {
    let builder = ClientBuilder::new().application_name("Penstock").session_name("Penstock").pki_dir(folder);
    let builder = builder.product_uri("urn:penstock").application_uri("urn:penstock:client");
    let builder = builder.session_timeout(KEPT_FOR.as_millis() as u32).channel_lifetime(3_600_000);
    let builder = builder.session_retry_max(Duration::from_secs(2));
    let builder = builder.recreate_subscriptions(false).max_message_size(LARGEST_MESSAGE).max_chunk_count(2048);
    let builder = builder.max_array_length(1 << 17).max_string_length(1 << 20).max_byte_string_length(1 << 20);
    let Some(Security { certificate, key, .. }) = &access.security else { return Ok(builder) };

    let own = certificates(certificate)?.swap_remove(0);
    let no_uri = || unusable(certificate, "an OPC UA certificate needs a URI among its alternative names");
    let uri = application_uri(&own).ok_or_else(no_uri)?;
    let pem = fs::read(key).map_err(|why| unusable(key, why))?;
    PrivateKey::from_pem(&pem).map_err(|_| unusable(key, "it must hold an RSA key in PEM, without a passphrase"))?;
    // The library tells a certificate's form by the ending of its file.
    let copy = folder.join("own.der");
    fs::write(&copy, own).map_err(|why| unusable(&copy, why))?;
    let key = std::path::absolute(key).map_err(|why| unusable(key, why))?;
    let builder = builder.application_uri(uri).certificate_path("own.der").private_key_path(key);
    // `choose` admits only the very certificate that was named, whatever host that is made out to.
    Ok(builder.trust_server_certs(true).verify_server_certs(false))
}

/// The safest endpoint with the mode that was asked for.
fn choose(offered: &[EndpointDescription], access: &Access, server: &str) -> Result<EndpointDescription, Unavailable> {
    let mode = match &access.security {
        Some(Security { encrypts: true, .. }) => MessageSecurityMode::SignAndEncrypt,
        Some(_) => MessageSecurityMode::Sign,
        None => MessageSecurityMode::None,
    };
    let policy = |endpoint: &EndpointDescription| SecurityPolicy::from_uri(endpoint.security_policy_uri.as_ref());
    let is_sound = |policy: SecurityPolicy| {
        policy.is_supported()
            && !policy.is_deprecated()
            && (policy == SecurityPolicy::None) == access.security.is_none()
    };
    let mut fitting: Vec<_> = offered.iter().filter(|it| it.security_mode == mode && is_sound(policy(it))).collect();
    if fitting.is_empty() {
        let name = |it: &EndpointDescription| {
            format!("{:?} by {}", it.security_mode, it.security_policy_uri.as_ref().rsplit('#').next().unwrap_or(""))
        };
        let offers = offered.iter().take(10).map(name).collect::<Vec<_>>().join(", ");
        let advice = if access.security.is_none() { "; give a certificate, its key, and the server's" } else { "" };
        return Err(Unavailable::new(format!(
            "{server} has no usable endpoint of the mode {mode:?}, only {offers}{advice}"
        )));
    }
    if let Some(Security { server_certificate, .. }) = &access.security {
        let trusted = certificates(server_certificate)?;
        fitting.retain(|it| trusted.iter().any(|der| it.server_certificate.as_ref() == der.as_slice()));
        if fitting.is_empty() {
            return Err(Unavailable::new(format!(
                "{server} shows another certificate than {}",
                server_certificate.display()
            )));
        }
    }
    let (token, refusal) = match access.login {
        Some(_) => (UserTokenType::UserName, "takes no user's name and password"),
        None => (UserTokenType::Anonymous, "admits nobody anonymously; give a user's name and password"),
    };
    let best = fitting.into_iter().filter(|it| it.find_policy(token).is_some()).max_by_key(|it| it.security_level);
    best.cloned().ok_or_else(|| Unavailable::new(format!("{server} {refusal}")))
}

/// At least one, each in DER.
fn certificates(file: &Path) -> Result<Vec<Vec<u8>>, Unavailable> {
    let bytes = fs::read(file).map_err(|why| unusable(file, why))?;
    let in_pem: Vec<_> = CertificateDer::pem_slice_iter(&bytes).map_while(Result::ok).map(|der| der.to_vec()).collect();
    let found = if in_pem.is_empty() { vec![bytes] } else { in_pem };
    let is_valid = found.iter().all(|der| Certificate::from_der(der).is_ok());
    is_valid.then_some(found).ok_or_else(|| unusable(file, "it must hold a certificate in PEM or DER"))
}

/// A server turns a client away that calls itself otherwise than its certificate does.
fn application_uri(der: &[u8]) -> Option<String> {
    let (_, names) = Certificate::from_der(der).ok()?.tbs_certificate.get::<SubjectAltName>().ok()??;
    names.0.iter().find_map(|name| match name {
        GeneralName::UniformResourceIdentifier(uri) => Some(uri.to_string()),
        _ => None,
    })
}

fn unusable(file: &Path, why: impl std::fmt::Display) -> Unavailable {
    Unavailable::new(format!("{} cannot be used: {why}", file.display()))
}
