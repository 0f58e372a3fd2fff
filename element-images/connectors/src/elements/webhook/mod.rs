//! Sends each event in an HTTP request.

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use penstock_model::{expression::Expression, invocation::Transport, resources::KeyRef};
use penstock_runtime::{
    connect::{
        Setback, Unavailable, Writing,
        http::{Request, header::CONTENT_TYPE},
        secrets,
    },
    formats::Writer,
};
use penstock_sdk::{Setup, SetupError};
use serde::Deserialize;
use sha2::Sha256;

use crate::notification::{Channel, Endpoint, Notice, Notify, Template};

pub type Webhook = Notify<Receiver>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    method: String,
    format: Option<String>,
    text: Option<Expression>,
    signing_key: Option<KeyRef>,
}

enum Body {
    Event(Box<Writer>),
    Text(Template),
}

pub struct Receiver {
    endpoint: Endpoint,
    method: String,
    body: Body,
    signing_key: Option<KeyRef>,
}

impl Channel for Receiver {
    fn new(setup: &Setup<'_>, _: &Writing) -> Result<Self, SetupError> {
        let Parameters { method, format, text, signing_key } = setup.parameters()?;
        let transport = Transport { format: format.unwrap_or_else(|| "json".to_owned()), ..Transport::default() };
        let body = match text {
            Some(text) => Body::Text(Template::new(setup, &text)?),
            None => Body::Event(Box::new(Writer::new(&transport, setup.fields(0))?)),
        };
        Ok(Self { endpoint: Endpoint::new(setup)?, method, body, signing_key })
    }

    fn deliver(&mut self, Notice { event, id, held_back }: &Notice<'_>) -> Result<(), Setback> {
        let mut body = Vec::new();
        let media_type = match &mut self.body {
            Body::Event(writer) => writer.write(event.values, &mut body).map(|()| writer.media_type())?,
            Body::Text(text) => {
                body = text.fill(*event)?.into_bytes();
                "text/plain; charset=utf-8"
            }
        };
        let mut request = Request::builder().method(&*self.method).header(CONTENT_TYPE, media_type);
        request = request.header("idempotency-key", id);
        if let Some(count) = held_back.count() {
            request = request.header("penstock-held-back", count);
        }
        if let Some(key) = &self.signing_key {
            let now = Timestamp::now().as_second();
            request = request.header("webhook-id", id).header("webhook-timestamp", now);
            request = request.header("webhook-signature", signature(key, id, now, &body)?);
        }
        self.endpoint.send(request, "", &body)?.verdict().map(drop)
    }

    fn check(&mut self) -> Result<(), Unavailable> {
        self.signing_key.iter().try_for_each(|key| signature(key, "", 0, &[]).map(drop))?;
        self.endpoint.probe()
    }
}

/// As the Standard Webhooks specification has it, so that its libraries can verify it.
fn signature(entry: &KeyRef, id: &str, time: i64, body: &[u8]) -> Result<String, Unavailable> {
    let text = secrets::read(entry)?;
    let key =
        text.strip_prefix("whsec_").map_or_else(|| Some(text.clone().into()), |it| BASE64_STANDARD.decode(it).ok());
    let mac = key.and_then(|key| Hmac::<Sha256>::new_from_slice(&key).ok());
    let mac = mac.ok_or_else(|| Unavailable::new("`signingKey` starts with `whsec_`, but the rest is not Base64"))?;
    let digest = mac.chain_update(format!("{id}.{time}.")).chain_update(body).finalize().into_bytes();
    Ok(format!("v1,{}", BASE64_STANDARD.encode(digest)))
}
