//! TLS for every client, from certificates in Secrets.

use std::{fmt::Display, sync::Arc};

use penstock_model::resources::{KeyRef, Tls};
use rustls::{
    ClientConfig, RootCertStore,
    crypto::{CryptoProvider, ring},
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};

use super::{Unavailable, secrets};

pub fn config(tls: &Tls) -> Result<ClientConfig, Unavailable> {
    let unusable = |why: rustls::Error| Unavailable::new(format!("TLS cannot be set up: {why}"));
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(authorities(tls)?);
    let builder = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
    let builder = builder.map_err(unusable)?.with_root_certificates(roots);
    let Some((chain, key)) = tls.certificate.as_ref().zip(tls.key.as_ref()) else {
        return Ok(builder.with_no_client_auth());
    };
    let private = PrivateKeyDer::from_pem_slice(secrets::read(key)?.as_bytes());
    let private = private.map_err(|why| not_pem(key, "a private key", why))?;
    builder.with_client_auth_cert(certificates(chain)?, private).map_err(unusable)
}

#[allow(
    deprecated,
    reason = "ring lacks post-quantum algorithms, but it is the one provider that all our clients share"
)]
pub(super) fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

/// The stated authority, or else the public ones.
pub(super) fn authorities(tls: &Tls) -> Result<Vec<CertificateDer<'static>>, Unavailable> {
    tls.ca.as_ref().map_or_else(|| Ok(rustls_native_certs::load_native_certs().certs), certificates)
}

pub(super) fn certificates(entry: &KeyRef) -> Result<Vec<CertificateDer<'static>>, Unavailable> {
    let text = secrets::read_public(entry)?;
    match CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<Vec<_>, _>>() {
        Ok(found) if found.is_empty() => Err(not_pem(entry, "a certificate", "none was found")),
        found => found.map_err(|why| not_pem(entry, "a certificate", why)),
    }
}

pub(super) fn not_pem(KeyRef { name, key }: &KeyRef, what: &str, why: impl Display) -> Unavailable {
    Unavailable::new(format!("the key `{key}` of Secret `{name}` must hold {what} in PEM: {why}"))
}
