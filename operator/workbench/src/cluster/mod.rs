//! The cluster that kubectl would talk to.

pub mod audience;
pub mod figures;
pub mod gateway;
pub mod letters;
pub mod pods;
pub mod recent;
pub mod rights;
pub mod status;
pub mod stored;
pub mod tail;

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, anyhow, bail};
use kube::{
    Api, Client, Config,
    api::{ApiResource, DynamicObject, GroupVersionKind, ListParams},
    config::{KubeConfigOptions, Kubeconfig},
};
use penstock_model::resources::{API_VERSION, Kind};
use penstock_planner::is_resource_name;

use crate::{output::WrongUsage, words::advice};

const PATIENCE: Duration = Duration::from_secs(30);

/// Which cluster is meant, in kubectl's words.
#[derive(Debug, Default, clap::Args)]
pub struct Access {
    /// The kubeconfig to use [default: that of kubectl]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The context of the kubeconfig to use
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

/// Where a command finds what runs.
#[derive(Debug, clap::Args)]
pub struct Target {
    /// The namespace [default: that of kubectl's context]
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    #[command(flatten)]
    access: Access,
}

/// Kubernetes' RBAC does not allow a request.
#[derive(Debug, thiserror::Error)]
#[error("a permission is missing: {0}")]
pub struct Denied(String);

/// The API server answers with another error.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refused {
    pub code: u16,
    pub message: String,
}

/// The API server does not answer, or does not know the user.
#[derive(Debug, thiserror::Error)]
#[error("cannot read from the cluster at {server}: {cause}")]
pub struct Unreachable {
    server: String,
    cause: String,
    pub is_about_credentials: bool,
}

/// One namespace of a cluster.
#[derive(Clone)]
pub struct Cluster {
    client: Client,
    server: String,
    pub namespace: String,
}

impl Target {
    /// `needs` names all the permissions that the work takes, so that a user can ask for them at once.
    pub fn visit<T>(&self, needs: &str, work: impl AsyncFnOnce(&Cluster) -> Result<T>) -> Result<T> {
        self.access.visit(self.namespace.clone(), work).map_err(|error| match error.is::<Denied>() {
            true => anyhow!("{error:#}\nThis command needs: {needs}."),
            false => error,
        })
    }
}

impl Access {
    pub fn visit<T>(&self, namespace: Option<String>, work: impl AsyncFnOnce(&Cluster) -> Result<T>) -> Result<T> {
        // Connections have a thread of their own, so they live on while this one waits for a pipe.
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let result = runtime.block_on(async { work(&self.connect(namespace).await?).await });
        runtime.shutdown_background();
        result
    }

    pub async fn connect(&self, namespace: Option<String>) -> Result<Cluster> {
        let config = self.config().await.map_err(|error| anyhow!("a cluster needs a kubeconfig: {error}"))?;
        Cluster::new(config, namespace)
    }

    async fn config(&self) -> Result<Config> {
        let options = KubeConfigOptions { context: self.context.clone(), ..Default::default() };
        Ok(match (&self.kubeconfig, &self.context) {
            (Some(path), _) => Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options).await?,
            (None, Some(_)) => Config::from_kubeconfig(&options).await?,
            (None, None) => Config::infer().await?,
        })
    }
}

impl Cluster {
    pub fn new(config: Config, namespace: Option<String>) -> Result<Self> {
        let namespace = namespace.unwrap_or_else(|| config.default_namespace.clone());
        if !is_resource_name(&namespace) {
            bail!(WrongUsage(format!("`{namespace}` cannot be the name of a namespace")));
        }
        let server = config.cluster_url.to_string();
        Ok(Self { client: Client::try_from(config)?, server, namespace })
    }

    /// Another namespace, with the same credentials.
    pub fn within(&self, namespace: &str) -> Self {
        Self { namespace: namespace.to_owned(), ..self.clone() }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub fn server(&self) -> &str {
        &self.server
    }

    /// Awaits a request for a limited time, and puts its failure into plain words.
    pub async fn ask<T>(&self, request: impl Future<Output = kube::Result<T>>) -> Result<T> {
        let mut is_about_credentials = false;
        let cause = match tokio::time::timeout(PATIENCE, request).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(kube::Error::Api(status))) => match status.code {
                401 => {
                    is_about_credentials = true;
                    format!("it does not accept the kubeconfig's credentials ({}); log in again", status.message)
                }
                403 if status.message.contains(" cannot ") => bail!(Denied(status.message)),
                code => bail!(Refused { code, message: status.message }),
            },
            Ok(Err(other)) => anyhow::Error::new(other).root_cause().to_string(),
            Err(_) => format!("no answer within {} s", PATIENCE.as_secs()),
        };
        bail!(Unreachable { server: self.server.clone(), cause, is_about_credentials })
    }

    pub fn api(&self, api_version: &str, kind: &str, namespace: Option<&str>) -> Api<DynamicObject> {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind));
        match namespace {
            Some(namespace) => Api::namespaced_with(self.client.clone(), namespace, &resource),
            None => Api::all_with(self.client.clone(), &resource),
        }
    }

    pub async fn list(&self, kind: Kind, namespace: &str) -> Result<Vec<DynamicObject>> {
        let api = self.api(API_VERSION, kind.name(), (kind != Kind::ClusterPipelineElement).then_some(namespace));
        let listed = self.ask(async {
            match api.list(&ListParams::default()).await {
                Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
                listed => listed.map(|list| Some(list.items)),
            }
        });
        listed.await?.with_context(|| format!("Penstock is not installed in the cluster at {}", self.server))
    }

    pub async fn get(&self, version: &str, kind: &str, namespace: &str, name: &str) -> Result<Option<DynamicObject>> {
        // The planner refuses any other name, and it has no place in a URL.
        if !is_resource_name(namespace) || !is_resource_name(name) {
            return Ok(None);
        }
        self.ask(self.api(version, kind, Some(namespace)).get_opt(name)).await
    }

    /// The resource that the user named.
    pub async fn named(&self, kind: Kind, name: &str) -> Result<DynamicObject> {
        if let Some(object) = self.get(API_VERSION, kind.name(), &self.namespace, name).await? {
            return Ok(object);
        }
        let advice = match self.list(kind, &self.namespace).await {
            Ok(all) => format!("; {}", advice(name, all.iter().filter_map(|each| each.metadata.name.as_deref()))),
            Err(error) if error.is::<Denied>() => String::new(),
            Err(error) => return Err(error),
        };
        bail!(WrongUsage(format!("there is no {kind} `{name}` in the namespace `{}`{advice}", self.namespace)))
    }
}
