//! One user's credentials for a cluster, and what was last read with them. No two users share one.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use futures::future::try_join_all;
use indexmap::IndexSet;
use kube::api::ListParams;
use penstock_model::resources::{API_VERSION, Kind};
use penstock_planner::Severity;
use penstock_workbench::{
    cluster::{Cluster, Denied, rights::Right, stored::Stored},
    manifests::Manifests,
    project::Project,
    report::Finding,
};

use crate::{blocking, error::Answer, lock};

/// The requests with which a page opens share one reading.
const FRESH: Duration = Duration::from_secs(1);
/// Up to this age a reading serves those in a hurry, while the next is made.
const USABLE: Duration = Duration::from_secs(60);
const KEPT_NAMESPACES: usize = 4;

pub struct Account {
    pub cluster: Cluster,
    views: Mutex<VecDeque<Arc<View>>>,
}

struct View {
    cluster: Cluster,
    /// Held while the cluster is read.
    turn: Arc<tokio::sync::Mutex<()>>,
    /// With the time at which its reading began, unless it is known to be out of date.
    last: Mutex<Option<(Arc<Project>, Option<Instant>)>>,
}

impl Account {
    pub fn new(cluster: Cluster) -> Self {
        Self { cluster, views: Mutex::default() }
    }

    pub async fn project(&self, namespace: &str, is_hurried: bool) -> Answer<Arc<Project>> {
        let (view, asked) = (self.view(namespace), Instant::now());
        if let Some(project) = view.as_of(asked, FRESH) {
            return Ok(project);
        }
        if let Some(project) = view.as_of(asked, USABLE).filter(|_| is_hurried) {
            if let Ok(turn) = view.turn.clone().try_lock_owned() {
                // If it fails, the next caller reads again and hears why.
                tokio::spawn(async move { (view.read().await, drop(turn)) });
            }
            return Ok(project);
        }
        let _turn = view.turn.lock().await;
        match view.as_of(asked, FRESH) {
            Some(project) => Ok(project),
            None => view.read().await,
        }
    }

    pub async fn outdate(&self, namespace: &str) {
        let view = self.view(namespace);
        // A reading that is under way may have missed the change.
        let _turn = view.turn.lock().await;
        view.outdate();
    }

    /// Frees what nobody has asked for in a while.
    pub fn tidy(&self) {
        lock(&self.views).retain(|view| view.as_of(Instant::now(), USABLE * 10).is_some());
    }

    /// Those with pipelines that the user may list, the most promising first. Few users may ask which there are.
    pub async fn namespaces(&self, likely: impl Iterator<Item = &String>) -> Answer<Vec<String>> {
        let likely: IndexSet<_> = likely.cloned().collect();
        let in_use = self.names_across(API_VERSION, Kind::EventStream.name()).await?;
        let all = self.names_across("v1", "Namespace").await?.unwrap_or_default();
        let others = all.into_iter().filter(|name| !name.starts_with("kube-"));
        if let Some(in_use) = in_use {
            let (first, later): (Vec<_>, Vec<_>) = likely.into_iter().partition(|name| in_use.contains(name));
            let all: IndexSet<_> = first.into_iter().chain(in_use).chain(later).chain(others).collect();
            return Ok(all.into_iter().collect());
        }
        let candidates: IndexSet<_> = likely.into_iter().chain(others).take(100).collect();
        let if_allowed = async |name: String| {
            anyhow::Ok(self.cluster.within(&name).may(Right::to("list", Kind::Pipeline)).await?.then_some(name))
        };
        Ok(try_join_all(candidates.into_iter().map(if_allowed)).await?.into_iter().flatten().collect())
    }

    /// The namespaces of all objects of a kind, if the user may list them.
    async fn names_across(&self, version: &str, kind: &str) -> Answer<Option<Vec<String>>> {
        let api = self.cluster.api(version, kind, None);
        match self.cluster.ask(api.list_metadata(&ListParams::default())).await {
            Ok(all) => Ok(Some(all.into_iter().filter_map(|it| it.metadata.namespace.or(it.metadata.name)).collect())),
            Err(error) if error.is::<Denied>() => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    fn view(&self, namespace: &str) -> Arc<View> {
        let mut views = lock(&self.views);
        let known = views.iter().position(|view| view.cluster.namespace == namespace).and_then(|at| views.remove(at));
        let view = known.unwrap_or_else(|| {
            Arc::new(View { cluster: self.cluster.within(namespace), turn: Arc::default(), last: Mutex::default() })
        });
        views.push_front(view.clone());
        views.truncate(KEPT_NAMESPACES);
        view
    }
}

impl View {
    fn as_of(&self, time: Instant, age: Duration) -> Option<Arc<Project>> {
        let (project, read_at) = lock(&self.last).clone()?;
        (time.saturating_duration_since(read_at?) < age).then_some(project)
    }

    fn outdate(&self) {
        lock(&self.last).iter_mut().for_each(|(_, read_at)| *read_at = None);
    }

    async fn read(&self) -> Answer<Arc<Project>> {
        let (began, cluster) = (Instant::now(), &self.cluster);
        let mut stored = Stored::new(cluster);
        stored.refusals = Some(Vec::new());
        stored.read(cluster, &cluster.namespace, &[]).await.inspect_err(|_| self.outdate())?;
        let earlier = lock(&self.last).as_ref().map(|(project, _)| project.clone());
        let project = blocking(move || {
            let documents = stored.documents_beside(&[]);
            if let Some(same) = earlier.as_ref().filter(|earlier| earlier.manifests.documents == documents) {
                return Ok(same.clone());
            }
            let warn = |refusal| Finding { severity: Severity::Warning, ..Finding::error(refusal, None) };
            let findings = stored.refusals.into_iter().flatten().map(warn).collect();
            let manifests = Manifests { documents, findings, ..Manifests::default() };
            Ok(Arc::new(Project::new(manifests, stored.namespace, earlier.as_deref())))
        });
        let project = project.await?;
        *lock(&self.last) = Some((project.clone(), Some(began)));
        Ok(project)
    }
}
