//! The admission webhook: `kubectl apply` hears at once what the planner thinks.
//!
//! It is a courtesy and no guard. When it is down or in doubt, the resource is admitted and its status says the same.

mod certificate;
mod impact;
mod review;
mod tls;

use std::{sync::Arc, time::Duration};

use anyhow::Context as _;
use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Path, Request as HttpRequest, State},
    http::StatusCode,
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
    routing::post,
};
pub use certificate::Keeper;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::Semaphore;

use self::{certificate::Served, review::Verdict, tls::TlsListener};
use crate::{
    context::Context,
    object::{Key, Object, kind_named},
    reconcile::Error,
};

/// The API server takes objects of 3 MiB, and sends the old one along.
const MAX_REQUEST: usize = 8 << 20;
/// Less than the API server waits, so that the user hears why there is no verdict.
const TIMEOUT: Duration = Duration::from_secs(8);

/// Reviews share the process with the reconcilers.
static TURNS: Semaphore = Semaphore::const_new(4);

// kube's own admission types parse the whole request, which fails on an object that is nested too deeply.
#[derive(Deserialize)]
struct Review {
    request: Request,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    uid: String,
    kind: RequestKind,
    #[serde(default)]
    namespace: String,
    object: Option<Object>,
    old_object: Option<Object>,
}

#[derive(Deserialize)]
struct RequestKind {
    kind: String,
}

/// Binds the port, and returns the server.
pub async fn listen(
    context: Arc<Context>,
    keeper: &Keeper,
) -> anyhow::Result<impl Future<Output = anyhow::Result<()>> + use<>> {
    let address = context.settings.webhook_listen;
    let listener = TlsListener::bind(address, keeper.served.clone()).await;
    let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
    let routes = Router::new()
        .route("/validate/{token}", post(validate))
        .route_layer(from_fn_with_state(keeper.served.clone(), guard))
        .layer(DefaultBodyLimit::max(MAX_REQUEST));
    Ok(async move { Ok(axum::serve(listener, routes.with_state(context)).await?) })
}

async fn guard(
    State(served): State<Arc<Served>>,
    Path(token): Path<String>,
    request: HttpRequest,
    next: Next,
) -> Response {
    if served.admits(&token) { next.run(request).await } else { StatusCode::NOT_FOUND.into_response() }
}

/// A task of its own keeps its turn until the work is really done, also when nobody waits for it any more.
async fn review_in_turn(context: Arc<Context>, key: Key, object: Object) -> Result<Verdict, Error> {
    let turn = TURNS.acquire().await;
    tokio::spawn(async move {
        let _turn = turn;
        review::review(&context, &key, &object).await
    })
    .await?
}

async fn validate(State(context): State<Arc<Context>>, Json(Review { request }): Json<Review>) -> Json<Value> {
    let Request { uid, kind, namespace, object, old_object } = request;
    let mut verdict = Verdict::default();
    if let (Some(kind), None, Some(deleted)) = (kind_named(&kind.kind), &object, &old_object) {
        verdict.warnings.extend(impact::of_deletion(&context, &Key::of(kind, deleted)));
    }
    let is_new_spec = |new: &Object| !new.is_deleted() && old_object.is_none_or(|old| is_edit(&old, new));
    if let (Some(kind), Some(mut object)) = (kind_named(&kind.kind), object.filter(is_new_spec)) {
        object.metadata.namespace = Some(namespace);
        let key = Key::of(kind, &object);
        verdict = match tokio::time::timeout(TIMEOUT, review_in_turn(context.clone(), key, object)).await {
            Ok(Ok(verdict)) => verdict,
            Ok(Err(error)) => Verdict::unchecked(&error.to_string()),
            Err(_) => Verdict::unchecked("it took too long"),
        };
        let answer = if verdict.refusal.is_some() { "denied" } else { "admitted" };
        context.telemetry.admissions.with_label_values(&[kind.name(), answer]).inc();
    }
    let mut response = json!({"uid": uid, "allowed": verdict.refusal.is_none(), "warnings": verdict.warnings});
    if let Some(message) = verdict.refusal {
        response["status"] = json!({"code": 400, "message": message});
    }
    Json(json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}))
}

/// Labels, finalizers and `suspend` may always change: a pipeline that has become wrong must still be stoppable.
fn is_edit(old: &Object, new: &Object) -> bool {
    let without_suspend = |object: &Object| {
        let mut spec: Map<String, Value> = object.spec()?;
        spec.remove("suspend");
        Some(spec)
    };
    without_suspend(old) != without_suspend(new)
}
