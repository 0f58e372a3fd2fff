//! TLS for every client, from certificates in Secrets.

use std::{fmt::Display, sync::Arc};

use penstock_model::resources::{KeyRef, Tls};
use rustls::{
    ClientConfig, RootCertStore, ServerConfig,
    crypto::{CryptoProvider, ring},
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};

use super::{Unavailable, secrets};

pub fn config(tls: &Tls) -> Result<ClientConfig, Unavailable> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(authorities(tls)?);
    let builder = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
    let builder = builder.map_err(unusable)?.with_root_certificates(roots);
    let Some((chain, key)) = tls.certificate.as_ref().zip(tls.key.as_ref()) else {
        return Ok(builder.with_no_client_auth());
    };
    builder.with_client_auth_cert(certificates(chain)?, private_key(key)?).map_err(unusable)
}

/// For a connector that listens. With `ca`, it admits only clients whose certificates that authority has signed.
pub fn server_config(tls: &Tls) -> Result<ServerConfig, Unavailable> {
    let identity = tls.certificate.as_ref().zip(tls.key.as_ref());
    let (chain, key) = identity.ok_or_else(|| unusable("it needs a `certificate` and a `key`"))?;
    let clients = match &tls.ca {
        Some(ca) => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(certificates(ca)?);
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider()).build().map_err(unusable)?
        }
        None => WebPkiClientVerifier::no_client_auth(),
    };
    let builder = ServerConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
    let builder = builder.map_err(unusable)?.with_client_cert_verifier(clients);
    builder.with_single_cert(certificates(chain)?, private_key(key)?).map_err(unusable)
}

fn private_key(entry: &KeyRef) -> Result<PrivateKeyDer<'static>, Unavailable> {
    PrivateKeyDer::from_pem_slice(secrets::read(entry)?.as_bytes()).map_err(|why| not_pem(entry, "a private key", why))
}

fn unusable(why: impl Display) -> Unavailable {
    Unavailable::new(format!("TLS cannot be set up: {why}"))
}

#[allow(
    deprecated,
    reason = "ring lacks post-quantum algorithms, but it is the one provider that all our clients share"
)]
pub(super) fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

/// The stated authority, or else the public ones.
pub fn authorities(tls: &Tls) -> Result<Vec<CertificateDer<'static>>, Unavailable> {
    tls.ca.as_ref().map_or_else(|| Ok(rustls_native_certs::load_native_certs().certs), certificates)
}

pub fn certificates(entry: &KeyRef) -> Result<Vec<CertificateDer<'static>>, Unavailable> {
    let text = secrets::read_public(entry)?;
    match CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<Vec<_>, _>>() {
        Ok(found) if found.is_empty() => Err(not_pem(entry, "a certificate", "none was found")),
        found => found.map_err(|why| not_pem(entry, "a certificate", why)),
    }
}

pub(super) fn not_pem(KeyRef { name, key }: &KeyRef, what: &str, why: impl Display) -> Unavailable {
    Unavailable::new(format!("the key `{key}` of Secret `{name}` must hold {what} in PEM: {why}"))
}
