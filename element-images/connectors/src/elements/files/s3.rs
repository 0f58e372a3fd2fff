//! Files in a bucket of S3, or of a store that speaks its API.

use std::time::Duration;

use penstock_model::resources::{KeyRef, Tls};
use penstock_runtime::connect::{
    Unavailable,
    http::{Client, Login, Reply, Request, header},
    secrets,
};
use penstock_sdk::{Setup, SetupError};
use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};
use serde::Deserialize;

use super::{Store, TAIL};

/// As much as S3 lets clocks differ.
const SIGNED_FOR: Duration = Duration::from_secs(900);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    url: String,
    bucket: String,
    region: String,
    addressing: String,
    access_key: Option<KeyRef>,
    secret_key: Option<KeyRef>,
    token: Option<KeyRef>,
    #[serde(default)]
    tls: Tls,
    timeout: penstock_model::duration::Duration,
}

pub struct S3 {
    client: Client,
    bucket: Bucket,
    keys: Option<(KeyRef, KeyRef)>,
    token: Option<KeyRef>,
}

impl S3 {
    pub fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { url, bucket, region, addressing, access_key, secret_key, token, tls, timeout } =
            setup.parameters()?;
        let style = if addressing == "path" { UrlStyle::Path } else { UrlStyle::VirtualHost };
        let bucket = url.parse().ok().and_then(|url| Bucket::new(url, style, bucket, region).ok());
        let bucket = bucket.ok_or_else(|| {
            SetupError::Invalid("`url` and `bucket` make no address; `virtualHost` needs a host's name".to_owned())
        })?;
        let client = Client::new(Login { tls, ..Login::default() }, timeout.into());
        Ok(Self { client, bucket, keys: access_key.zip(secret_key), token })
    }

    fn credentials(&self) -> Result<Option<Credentials>, Unavailable> {
        let Some((access, secret)) = &self.keys else { return Ok(None) };
        let (access, secret) = (secrets::read(access)?, secrets::read(secret)?);
        Ok(Some(match &self.token {
            Some(token) => Credentials::new_with_token(access, secret, secrets::read(token)?),
            None => Credentials::new(access, secret),
        }))
    }
}

impl Store for S3 {
    fn tail(&mut self, path: &str) -> Result<Option<Vec<u8>>, Unavailable> {
        let url = self.bucket.get_object(self.credentials()?.as_ref(), path).sign(SIGNED_FOR);
        let reply =
            self.client.send(Request::get(url.as_str()).header(header::RANGE, format!("bytes=-{TAIL}")), &[])?;
        match reply.status {
            200 | 206 => Ok(Some(reply.body)),
            404 if element(&reply, "Code").as_deref() == Some("NoSuchKey") => Ok(None),
            _ => Err(outage(reply)),
        }
    }

    fn create(&mut self, path: &str, content: &[u8]) -> Result<bool, Unavailable> {
        let credentials = self.credentials()?;
        let mut put = self.bucket.put_object(credentials.as_ref(), path);
        put.headers_mut().insert("if-none-match", "*");
        let request = Request::put(put.sign(SIGNED_FOR).as_str()).header(header::IF_NONE_MATCH, "*");
        let reply = self.client.send(request, content)?;
        match reply.status {
            200..300 => Ok(true),
            409 | 412 => Ok(false),
            _ => Err(outage(reply)),
        }
    }

    /// Asks for a file that is not there, since the reply to a HEAD would not say what is wrong.
    fn check(&mut self, folder: &str) -> Result<(), Unavailable> {
        self.tail(&format!("{folder}/.penstock")).map(drop)
    }
}

/// Without the rest of S3's error, which can quote the signed request.
fn outage(mut reply: Reply) -> Unavailable {
    if let Some(code) = element(&reply, "Code") {
        reply.body = format!("{code}: {}", element(&reply, "Message").unwrap_or_default()).into_bytes();
    }
    reply.outage()
}

fn element(reply: &Reply, name: &str) -> Option<String> {
    let body = String::from_utf8_lossy(&reply.body);
    Some(body.split_once(&format!("<{name}>"))?.1.split_once('<')?.0.to_owned())
}
