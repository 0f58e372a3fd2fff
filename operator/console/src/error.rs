//! What the page is told when a request fails.

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use penstock_workbench::{
    cluster::{Denied, Refused, Unreachable},
    output::WrongUsage,
    report::Finding,
};
use serde::Serialize;

pub type Answer<T> = Result<T, Problem>;

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    #[serde(skip)]
    pub status: StatusCode,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub diagnostics: Box<[Finding]>,
    #[serde(flatten)]
    pub conflict: Option<Conflict>,
}

/// Why a write was not made, though it is valid and allowed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "conflict", rename_all = "camelCase")]
pub enum Conflict {
    Changed,
    Exists,
    Git { patch: String },
}

impl Problem {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), help: None, diagnostics: Box::default(), conflict: None }
    }

    pub fn bad(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    pub fn missing(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    }

    pub fn conflict(conflict: Conflict, message: impl Into<String>) -> Self {
        Self { conflict: Some(conflict), ..Self::new(StatusCode::CONFLICT, message) }
    }

    pub fn logged_out() -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "you are not logged in, or no longer").with_help("log in again")
    }

    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    #[must_use]
    pub fn with_diagnostics(self, diagnostics: Vec<Finding>) -> Self {
        Self { diagnostics: diagnostics.into(), ..self }
    }
}

impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        let message = format!("{error:#}");
        if error.is::<Denied>() {
            Self::forbidden(message).with_help("ask whoever runs the cluster for that permission")
        } else if let Some(Unreachable { is_about_credentials, .. }) = error.downcast_ref() {
            Self::new(if *is_about_credentials { StatusCode::UNAUTHORIZED } else { StatusCode::BAD_GATEWAY }, message)
        } else if let Some(Refused { code, .. }) = error.downcast_ref() {
            let status = StatusCode::from_u16(*code).ok().filter(StatusCode::is_client_error);
            Self::new(status.unwrap_or(StatusCode::BAD_GATEWAY), message)
        } else if error.is::<WrongUsage>() {
            // Here it always means a name that does not exist.
            Self::missing(message)
        } else {
            Self::invalid(message)
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}
