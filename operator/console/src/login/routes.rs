//! Logging in and out.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, FromRequestParts, Query},
    http::{HeaderMap, StatusCode, header::SET_COOKIE, request::Parts},
    response::{AppendHeaders, Html, IntoResponse, Redirect, Response},
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::SignedDuration;
use serde::Deserialize;

use super::{
    LONGEST_TOKEN, Logins,
    cookies::{self, ATTEMPT, SESSION},
    oidc::{self, Attempt, Provider},
    session::Grant,
};
use crate::{
    Console, Mode,
    error::{Answer, Problem},
};

const TIME_TO_LOG_IN: SignedDuration = SignedDuration::from_mins(15);

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/api/login", post(with_token).layer(DefaultBodyLimit::max(2 * LONGEST_TOKEN)))
        .route("/api/logout", post(log_out))
        .route("/login/oidc", get(async |gate, headers, query| as_page(begin(gate, headers, query).await)))
        .route("/login/callback", get(async |gate, headers, query| as_page(finish(gate, headers, query).await)))
}

struct Gate(Arc<Logins>);

#[derive(Deserialize)]
struct Token {
    token: String,
}

#[derive(Deserialize)]
struct Begin {
    /// The page to come back to.
    next: Option<String>,
}

#[derive(Deserialize)]
struct Finish {
    state: Option<String>,
    code: Option<String>,
    error: Option<String>,
}

impl FromRequestParts<Console> for Gate {
    type Rejection = Problem;

    async fn from_request_parts(_: &mut Parts, console: &Console) -> Answer<Self> {
        match &console.mode {
            Mode::Shared(logins) => Ok(Self(logins.clone())),
            _ => Err(Problem::missing("this console has no login")),
        }
    }
}

async fn with_token(Gate(logins): Gate, headers: HeaderMap, Json(Token { token }): Json<Token>) -> Answer<Response> {
    if logins.settings.no_token_login {
        return Err(Problem::forbidden("this console takes no tokens"));
    }
    let cookie = logins.log_in(&headers, Grant { token: token.trim().to_owned(), renewal: None }).await?;
    Ok((StatusCode::NO_CONTENT, [(SET_COOKIE, cookie)]).into_response())
}

async fn log_out(Gate(logins): Gate, headers: HeaderMap) -> Answer<Response> {
    if let Some(session) = logins.session(&headers) {
        session.end();
        tracing::info!(user = session.user, "logged out");
    }
    Ok((StatusCode::NO_CONTENT, [(SET_COOKIE, logins.jar(&headers).remove(SESSION)?)]).into_response())
}

async fn begin(Gate(logins): Gate, headers: HeaderMap, Query(Begin { next }): Query<Begin>) -> Answer<Response> {
    let next = next.filter(|path| is_own_page(path)).unwrap_or_default();
    let attempt = Attempt(format!("{}.{}", cookies::random()?, BASE64_URL_SAFE_NO_PAD.encode(next)));
    let url = provider(&logins)?.authorization(&attempt).await?;
    let cookie = logins.jar(&headers).write(ATTEMPT, &attempt.0, TIME_TO_LOG_IN)?;
    Ok(([(SET_COOKIE, cookie)], Redirect::to(url.as_str())).into_response())
}

async fn finish(Gate(logins): Gate, headers: HeaderMap, Query(answer): Query<Finish>) -> Answer<Response> {
    let (jar, provider) = (logins.jar(&headers), provider(&logins)?);
    let attempt = jar.read(ATTEMPT).map(Attempt).filter(|attempt| Some(attempt.state()) == answer.state);
    let attempt = attempt.ok_or_else(|| {
        Problem::forbidden("this login was begun too long ago, in another browser, or at another address")
    })?;
    let code = answer.code.ok_or_else(|| oidc::refusal(answer.error.as_deref().unwrap_or("no_code")))?;
    let session = logins.log_in(&headers, provider.redeem(&attempt, &code).await?).await.map_err(|problem| {
        if problem.status != StatusCode::UNAUTHORIZED {
            return problem;
        }
        Problem::forbidden("the provider knows you, but the cluster does not accept its word")
            .with_help("the API server must trust this provider, with the console's client as an audience")
    })?;
    let next = attempt.0.split_once('.').and_then(|(_, next)| BASE64_URL_SAFE_NO_PAD.decode(next).ok());
    let next = next.and_then(|next| String::from_utf8(next).ok()).filter(|path| is_own_page(path));
    let cookies = AppendHeaders([(SET_COOKIE, session), (SET_COOKIE, jar.remove(ATTEMPT)?)]);
    Ok((cookies, Redirect::to(next.as_deref().unwrap_or("/"))).into_response())
}

fn provider(logins: &Logins) -> Answer<&Arc<Provider>> {
    logins.provider.as_ref().ok_or_else(|| Problem::missing("this console has no login provider"))
}

/// Browsers take `//host` and `/\host` for another site.
fn is_own_page(path: &str) -> bool {
    let is_plain = path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    is_plain && path.len() <= 1_000 && path.starts_with('/') && !path.starts_with("//")
}

/// The browser shows these answers itself.
fn as_page(answer: Answer<Response>) -> Response {
    answer.unwrap_or_else(|Problem { status, message, help, .. }| {
        tracing::warn!(why = message, "a login failed");
        let why = [message].into_iter().chain(help).collect::<Vec<_>>().join("; ");
        let why = why.replace('&', "&amp;").replace('<', "&lt;");
        (status, Html(include_str!("failed.html").replace("{why}", &why))).into_response()
    })
}
