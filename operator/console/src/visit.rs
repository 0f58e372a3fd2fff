//! One user's request about one namespace.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
};

use axum::{
    extract::{FromRequestParts, RawPathParams, Request, State},
    http::{StatusCode, request::Parts},
    middleware::Next,
    response::Response,
};
use penstock_model::resources::Kind;
use penstock_planner::is_resource_name;
use penstock_workbench::{
    cluster::{Cluster, rights::Right},
    project::Project,
};

use crate::{
    Console, Mode, blocking,
    error::{Answer, Problem},
    lock,
    login::Session,
    store::{Account, Folder},
    streams,
};

#[derive(Clone)]
pub struct Visit {
    pub namespace: String,
    place: Place,
    session: Option<Arc<Session>>,
    /// A connection is checked during a drag, and should not wait for the cluster. Other answers stay on the page.
    is_hurried: bool,
    /// Those whose events it was allowed to see.
    watched: Arc<Mutex<BTreeSet<(Kind, String)>>>,
}

#[derive(Clone)]
enum Place {
    Folder(Folder),
    Cluster {
        account: Arc<Account>,
        cluster: Box<Cluster>,
        /// The console's own account, which may only list pods and forward their ports.
        deputy: Option<Box<Cluster>>,
    },
}

/// Stands before every route of a namespace, so that none can forget to ask for a login.
pub async fn admit(
    State(console): State<Console>,
    path: RawPathParams,
    mut request: Request,
    next: Next,
) -> Answer<Response> {
    let namespace = path.iter().find(|(key, _)| *key == "namespace").map(|(_, name)| name).unwrap_or_default();
    let in_cluster = |account: Arc<Account>, deputy: Option<&Cluster>| {
        let (cluster, deputy) = (account.cluster.within(namespace), deputy.map(|it| it.within(namespace).into()));
        Place::Cluster { account, cluster: cluster.into(), deputy }
    };
    let (place, session) = match &console.mode {
        Mode::Folder(folder) => (Place::Folder(folder.clone()), None),
        Mode::Personal(account) => (in_cluster(account.clone(), None), None),
        Mode::Shared(logins) => {
            let session = logins.session(request.headers()).ok_or_else(Problem::logged_out)?;
            (in_cluster(session.account().await?, logins.deputy.as_ref()), Some(session))
        }
    };
    if !is_resource_name(namespace) {
        return Err(Problem::missing("that cannot be the name of a namespace"));
    }
    let _task = session.as_ref().filter(|_| !request.method().is_safe()).map(|it| it.begin_task()).transpose()?;
    let is_hurried = request.uri().path().ends_with("/drafts/connections");
    let visit = Visit { namespace: namespace.to_owned(), place, session, is_hurried, watched: Arc::default() };
    request.extensions_mut().insert(visit.clone());
    let response = next.run(request).await;
    match &visit.session {
        Some(session) if response.status() == StatusCode::UNAUTHORIZED => {
            session.end();
            Err(Problem::logged_out())
        }
        Some(session) => streams::while_allowed(response, session.clone(), visit.clone()),
        None => Ok(response),
    }
}

impl<S: Sync> FromRequestParts<S> for Visit {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Answer<Self> {
        parts.extensions.get().cloned().ok_or_else(|| Problem::missing("this address names no namespace"))
    }
}

impl Visit {
    /// The resources, catalog and knowledge that this user can read. It is the same `Arc` until one of them changes.
    pub async fn project(&self) -> Answer<Arc<Project>> {
        match &self.place {
            Place::Folder(folder) => {
                let (folder, namespace) = (folder.clone(), self.namespace.clone());
                blocking(move || Ok(folder.project(&namespace)?)).await
            }
            Place::Cluster { account, .. } => account.project(&self.namespace, self.is_hurried).await,
        }
    }

    /// After a write, so that the next [`Self::project`] shows it.
    pub async fn changed(&self) {
        if let Place::Cluster { account, .. } = &self.place {
            account.outdate(&self.namespace).await;
        }
    }

    /// With the user's own credentials.
    pub fn cluster(&self) -> Answer<&Cluster> {
        match &self.place {
            Place::Cluster { cluster, .. } => Ok(cluster),
            Place::Folder(_) => Err(Problem::bad("this needs a cluster, and the console shows a folder")
                .with_help("start `penstock console` without a folder to use kubectl's cluster")),
        }
    }

    pub fn folder(&self) -> Option<&Folder> {
        if let Place::Folder(folder) = &self.place { Some(folder) } else { None }
    }

    /// Whether the console runs in a cluster, where its machine is not the user's.
    pub fn is_shared(&self) -> bool {
        self.session.is_some()
    }

    /// The client by which to reach the pods of a pipeline or a stream, for their events and metrics and nothing else.
    pub async fn watching(&self, kind: Kind, name: &str) -> Answer<Cluster> {
        let client = self.watcher(self.cluster()?, Right::to("get", kind).part("events").named(name)).await?;
        let client = client.ok_or_else(|| {
            let has_deputy = matches!(self.place, Place::Cluster { deputy: Some(_), .. });
            let role = if has_deputy { "penstock-watcher" } else { "penstock-troubleshooter" };
            Problem::forbidden(format!("you may not see the events of `{name}`"))
                .with_help(format!("ask for the role {role} in the namespace `{}`", self.namespace))
        })?;
        lock(&self.watched).insert((kind, name.to_owned()));
        Ok(client)
    }

    /// The client for a user who may forward ports, or else has the right to these events.
    pub async fn watcher(&self, user: &Cluster, events: Right) -> Answer<Option<Cluster>> {
        Ok(match &self.place {
            _ if user.may_forward_ports().await? => Some(user.clone()),
            Place::Cluster { deputy: Some(deputy), .. } if user.may(events).await? => Some(Cluster::clone(deputy)),
            _ => None,
        })
    }

    /// Fails unless this user may still see all that the visit was allowed to.
    pub async fn confirm(&self, current: &Arc<Account>) -> Answer<()> {
        // The visit's own token has been replaced, and is about to expire.
        if !matches!(&self.place, Place::Cluster { account, .. } if Arc::ptr_eq(account, current)) {
            return Err(Problem::logged_out());
        }
        let user = self.cluster()?;
        let watched = lock(&self.watched).clone();
        for (kind, name) in watched {
            if self.watcher(user, Right::to("get", kind).part("events").named(&name)).await?.is_none() {
                return Err(Problem::forbidden(format!("you may no longer see the events of `{name}`")));
            }
        }
        Ok(())
    }
}
