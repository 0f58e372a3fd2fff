//! OpenID Connect's code flow, with PKCE. The API server checks an ID token's signature, before any login begins.

use std::{fs, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use axum::http::StatusCode;
use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use jiff::Timestamp;
use penstock_runtime::connect::http::{Builder, Client, Login, Reply, Request, header};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::sync::{OnceCell, Semaphore};
use url::{Url, form_urlencoded};

use super::session::Grant;
use crate::error::{Answer, Problem};

const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, clap::Args)]
#[group(id = "oidc")]
pub struct Settings {
    /// The OIDC provider, as the API server knows it
    #[arg(long, value_name = "URL", requires_all = ["in_cluster", "url", "oidc_client_id"])]
    oidc_issuer: Option<String>,
    /// The console's name at the provider. The API server must accept it as an audience
    #[arg(long, value_name = "ID", requires = "oidc_issuer")]
    oidc_client_id: Option<String>,
    /// A file with the client's secret, if it has one
    #[arg(long, value_name = "FILE", requires = "oidc_issuer")]
    oidc_client_secret_file: Option<PathBuf>,
    /// The scopes to ask for beside `openid`
    #[arg(long, value_name = "LIST", value_delimiter = ',', num_args = 0.., default_value = "email,profile", requires = "oidc_issuer")]
    oidc_scopes: Vec<String>,
}

pub struct Provider {
    issuer: String,
    client_id: String,
    secret_file: Option<PathBuf>,
    scope: String,
    pub callback: Url,
    endpoints: OnceCell<Endpoints>,
}

#[derive(Deserialize)]
struct Endpoints {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    refresh_token: Option<String>,
}

/// The secret of one attempt to log in. Only the browser that began it has it, and all else follows from it.
pub struct Attempt(pub String);

/// What a JWT says, unverified.
pub struct Claims(Value);

impl Attempt {
    pub fn state(&self) -> String {
        self.derive("state")
    }

    fn derive(&self, purpose: &str) -> String {
        digest(&format!("{purpose}:{}", self.0))
    }
}

impl Provider {
    pub fn new(settings: &Settings, console: Option<&Url>) -> Result<Option<Self>> {
        let Some(((issuer, client_id), console)) =
            settings.oidc_issuer.clone().zip(settings.oidc_client_id.clone()).zip(console)
        else {
            return Ok(None);
        };
        ensure!(issuer.starts_with("https://"), "--oidc-issuer must start with https://, as it must for Kubernetes");
        let scopes = settings.oidc_scopes.iter().map(String::as_str).filter(|scope| !["", "openid"].contains(scope));
        let provider = Self {
            issuer,
            client_id,
            secret_file: settings.oidc_client_secret_file.clone(),
            scope: ["openid"].into_iter().chain(scopes).collect::<Vec<_>>().join(" "),
            callback: console.join("/login/callback")?,
            endpoints: OnceCell::new(),
        };
        provider.secret()?;
        Ok(Some(provider))
    }

    /// Where to send the browser.
    pub async fn authorization(&self, attempt: &Attempt) -> Answer<Url> {
        let url = Url::parse(&self.endpoints().await?.authorization_endpoint);
        let mut url = url.map_err(|_| trouble("it names no address for logging in"))?;
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &self.client_id),
            ("redirect_uri", self.callback.as_str()),
            ("scope", &self.scope),
            ("state", &attempt.state()),
            ("nonce", &attempt.derive("nonce")),
            ("code_challenge", &digest(&attempt.derive("verifier"))),
            ("code_challenge_method", "S256"),
        ]);
        Ok(url)
    }

    pub async fn redeem(self: &Arc<Self>, attempt: &Attempt, code: &str) -> Answer<Grant> {
        let (verifier, callback) = (attempt.derive("verifier"), self.callback.as_str());
        let form = [("code", code), ("code_verifier", &verifier), ("redirect_uri", callback)];
        let Tokens { id_token, refresh_token } = self.exchange("authorization_code", &form).await?;
        if !Claims::of(&id_token).is_some_and(|claims| claims.0["nonce"] == attempt.derive("nonce")) {
            return Err(Problem::forbidden("the provider's answer belongs to another attempt to log in"));
        }
        Ok(Grant { token: id_token, renewal: refresh_token.map(|token| (self.clone(), token)) })
    }

    pub async fn renew(self: &Arc<Self>, refresh_token: String) -> Answer<Grant> {
        let tokens = self.exchange("refresh_token", &[("refresh_token", &refresh_token)]).await?;
        let renewal = Some((self.clone(), tokens.refresh_token.unwrap_or(refresh_token)));
        Ok(Grant { token: tokens.id_token, renewal })
    }

    async fn exchange(&self, grant_type: &str, form: &[(&str, &str)]) -> Answer<Tokens> {
        let mut request = Request::post(&self.endpoints().await?.token_endpoint)
            .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded");
        let mut pairs = [&[("grant_type", grant_type)], form].concat();
        match self.secret()? {
            Some(secret) => {
                let encode = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
                let login = BASE64_STANDARD.encode(format!("{}:{}", encode(&self.client_id), encode(&secret)));
                request = request.header(header::AUTHORIZATION, format!("Basic {login}"));
            }
            None => pairs.push(("client_id", &self.client_id)),
        }
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
        let reply = send(request, body).await?;
        // Only the error's code is repeated, since the rest may quote a secret.
        if reply.status != 200 {
            let answer: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
            return Err(answer["error"]
                .as_str()
                .filter(|_| reply.status < 500)
                .map_or_else(|| trouble(&format!("it answers {}", reply.status)), refusal));
        }
        let tokens: Option<Tokens> = serde_json::from_slice(&reply.body).ok();
        let is_ours =
            |tokens: &Tokens| Claims::of(&tokens.id_token).is_some_and(|it| it.are_for(&self.issuer, &self.client_id));
        tokens.filter(is_ours).ok_or_else(|| Problem::forbidden("the provider sent no valid ID token for this console"))
    }

    async fn endpoints(&self) -> Answer<&Endpoints> {
        let discover = async || {
            let url = format!("{}/.well-known/openid-configuration", self.issuer.trim_end_matches('/'));
            let reply = send(Request::get(url), String::new()).await?;
            match serde_json::from_slice::<Endpoints>(&reply.body) {
                Ok(found) if found.issuer != self.issuer => Err(trouble("it calls itself by another address")),
                Ok(found) if !found.token_endpoint.starts_with("https://") => Err(trouble("it does not use TLS")),
                Ok(found) => Ok(found),
                Err(_) => Err(trouble(&format!("it answers {} with no OpenID configuration", reply.status))),
            }
        };
        self.endpoints.get_or_try_init(discover).await
    }

    /// Read for each use, so that a new one needs no restart.
    fn secret(&self) -> Result<Option<String>> {
        let read = |path: &PathBuf| fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()));
        Ok(self.secret_file.as_ref().map(read).transpose()?.map(|text| text.trim().to_owned()))
    }
}

impl Claims {
    pub fn of(token: &str) -> Option<Self> {
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok().map(Self)
    }

    pub fn expiry(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.0["exp"].as_f64()? as i64).ok()
    }

    fn are_for(&self, issuer: &str, client: &str) -> bool {
        let audience = &self.0["aud"];
        self.0["iss"] == issuer
            && (audience == client || audience.as_array().is_some_and(|all| all.iter().any(|one| one == client)))
            && (self.0["azp"].is_null() || self.0["azp"] == client)
            && self.expiry().is_some_and(|end| end > Timestamp::now())
    }
}

/// Under a bound of its own, since anybody can cause these calls, and they must not hold up the planner's.
async fn send(request: Builder, body: String) -> Answer<Reply> {
    static TURNS: Semaphore = Semaphore::const_new(8);
    let turn = TURNS.acquire().await;
    let sent = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        Client::new(Login::default(), PATIENCE).send(request, body.as_bytes())
    });
    sent.await.map_err(|_| trouble("the call failed"))?.map_err(|why| trouble(&why.to_string()))
}

/// For one of OAuth's error codes.
pub fn refusal(code: &str) -> Problem {
    let is_code = code.len() <= 40 && code.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    Problem::forbidden(format!("the login provider refuses ({})", if is_code { code } else { "for no known reason" }))
}

fn trouble(why: &str) -> Problem {
    Problem::new(StatusCode::BAD_GATEWAY, format!("the login provider cannot be used: {why}"))
}

fn digest(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(text))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_id_token_must_be_current_from_the_issuer_and_for_this_client() {
        let passes = |(key, value): (&str, Value)| {
            let mut claims = json!({"iss": "https://a", "aud": "console", "exp": Timestamp::now().as_second() + 3600});
            claims[key] = value;
            Claims(claims).are_for("https://a", "console")
        };
        assert!([("aud", json!(["other", "console"])), ("azp", json!("console"))].into_iter().all(passes));
        let wrong = [("iss", json!("https://b")), ("aud", json!(["b"])), ("azp", json!("b")), ("exp", json!(1))];
        assert!(!wrong.into_iter().chain([("exp", Value::Null)]).any(passes));
    }
}
