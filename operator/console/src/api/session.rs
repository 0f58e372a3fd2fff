//! Where the user is, who they are, and what they may do.

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    routing::get,
};
use futures::future::try_join_all;
use penstock_model::resources::Kind;
use penstock_workbench::cluster::rights::Right;
use serde_json::{Map, Value, json};

use crate::{Console, Mode, Visit, blocking, error::Answer, store::Account};

pub fn routes() -> Router<Console> {
    Router::new().route("/api/session", get(session))
}

pub fn rights() -> Router<Console> {
    Router::new().route("/rights", get(list_rights))
}

async fn session(State(console): State<Console>, headers: HeaderMap) -> Answer<Json<Value>> {
    let usual = console.namespace;
    let session = match console.mode {
        Mode::Folder(folder) => {
            let place = folder.path().display().to_string();
            let namespaces = blocking(move || Ok(folder.namespaces()?)).await?;
            let namespace = namespaces.first().filter(|_| !namespaces.contains(&usual)).unwrap_or(&usual);
            json!({"mode": "folder", "namespace": namespace, "namespaces": namespaces, "place": place})
        }
        Mode::Personal(account) => {
            let mut session = describe(&account, std::slice::from_ref(&usual), &usual).await?;
            (session["namespace"], session["place"]) = (usual.into(), account.cluster.server().into());
            session
        }
        Mode::Shared(logins) => {
            let described = match logins.session(&headers) {
                Some(session) => {
                    async { describe(&*session.account().await?, logins.namespaces(), &usual).await.map(Some) }.await
                }
                None => Ok(None),
            };
            match described {
                Ok(Some(mut session)) => {
                    (session["place"], session["canLogOut"]) = (logins.place().into(), true.into());
                    session
                }
                Err(problem) if problem.status != StatusCode::UNAUTHORIZED => return Err(problem),
                _ => json!({
                    "mode": "cluster", "login": logins.ways(), "namespace": usual, "namespaces": [], "place": logins.place()
                }),
            }
        }
    };
    Ok(Json(session))
}

async fn describe(account: &Account, likely: &[String], usual: &String) -> Answer<Value> {
    let user = account.cluster.user().await?;
    // A service account mostly has its rights at home.
    let home = user.strip_prefix("system:serviceaccount:").and_then(|rest| Some(rest.split_once(':')?.0.to_owned()));
    let namespaces = account.namespaces(home.iter().chain(likely).chain([usual])).await?;
    let namespace = namespaces.first().or(home.as_ref()).unwrap_or(usual);
    let mut sorted = namespaces.clone();
    sorted.sort();
    Ok(json!({"mode": "cluster", "user": user, "namespace": namespace, "namespaces": sorted}))
}

async fn list_rights(visit: Visit) -> Answer<Json<Value>> {
    let kinds = Kind::ALL.map(|kind| (kind.name(), Right::to("update", kind)));
    let (names, rights): (Vec<_>, Vec<_>) =
        kinds.into_iter().chain([("ConfigMap", Right::core("update", "configmaps"))]).unzip();
    let (write, watch, repair) = match visit.cluster() {
        Ok(cluster) => {
            let events = Right::to("get", Kind::Pipeline).part("events");
            let write = try_join_all(rights.into_iter().map(|right| cluster.may(right)));
            let patch = cluster.may(Right::to("patch", Kind::Pipeline));
            let (write, patch, forward) = tokio::try_join!(write, patch, cluster.may_forward_ports())?;
            (write, forward || visit.watcher(cluster, events).await?.is_some(), patch && forward)
        }
        Err(_) => (vec![true; names.len()], true, false),
    };
    let write: Map<_, _> = names.into_iter().map(String::from).zip(write.into_iter().map(Value::from)).collect();
    Ok(Json(json!({"write": write, "watch": watch, "repair": repair})))
}
