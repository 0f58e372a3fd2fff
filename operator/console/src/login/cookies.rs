//! The console's two cookies, which no script can read.

use anyhow::{Context, anyhow};
use axum::http::{HeaderMap, HeaderValue, header};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use cookie::{Cookie, SameSite, time::Duration};
use jiff::SignedDuration;
use url::Url;

use crate::{error::Answer, guard};

pub struct Purpose(&'static str, SameSite);

pub const SESSION: Purpose = Purpose("penstock-session", SameSite::Strict);
/// It must come back with the provider's redirect.
pub const ATTEMPT: Purpose = Purpose("penstock-login", SameSite::Lax);

/// The cookies of one request.
pub struct Jar<'a> {
    headers: &'a HeaderMap,
    is_secure: bool,
}

impl<'a> Jar<'a> {
    pub fn new(headers: &'a HeaderMap, public: Option<&Url>) -> Self {
        let host = guard::text(headers, "host");
        // A port-forward reaches the same console without TLS.
        let is_public = public.is_some_and(|url| url.scheme() == "https" && Some(url.authority()) == host);
        Self { headers, is_secure: is_public || guard::text(headers, "x-forwarded-proto") == Some("https") }
    }

    pub fn read(&self, purpose: Purpose) -> Option<String> {
        let lines = self.headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let (name, mut cookies) = (self.name(&purpose), lines.flat_map(Cookie::split_parse).flatten());
        cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
    }

    /// The value of a `Set-Cookie` header.
    pub fn write(&self, purpose: Purpose, value: &str, lifetime: SignedDuration) -> Answer<HeaderValue> {
        let cookie = Cookie::build((self.name(&purpose), value)).path("/").http_only(true).same_site(purpose.1);
        let cookie = cookie.secure(self.is_secure).max_age(Duration::seconds(lifetime.as_secs()));
        Ok(cookie.to_string().try_into().context("the cookie cannot be written")?)
    }

    pub fn remove(&self, purpose: Purpose) -> Answer<HeaderValue> {
        self.write(purpose, "", SignedDuration::ZERO)
    }

    /// With the prefix, no sibling domain can set it.
    fn name(&self, purpose: &Purpose) -> String {
        format!("{}{}", if self.is_secure { "__Host-" } else { "" }, purpose.0)
    }
}

pub fn random() -> Answer<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|why| anyhow!("the system has no random numbers: {why}"))?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}
