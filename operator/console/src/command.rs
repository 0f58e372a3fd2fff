//! `penstock console`.

use std::{
    io::ErrorKind,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    path::PathBuf,
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use axum::Extension;
use clap::ValueHint;
use penstock_planner::{Options, is_resource_name};
use penstock_workbench::{
    cluster::Access,
    output::{WrongUsage, print, say},
};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};
use tracing_subscriber::EnvFilter;

use crate::{
    Console, Mode,
    api::Imports,
    login::{self, Logins},
    neighbours::{self, Neighbours},
    page::Page,
    store::{Account, Folder},
};

const USUAL_PORT: u16 = 8470;

/// Draw, watch and repair pipelines in a browser, on a folder or on kubectl's cluster
#[derive(Debug, clap::Args)]
pub struct Command {
    /// A folder of manifests and sample files [default: kubectl's cluster]
    #[arg(value_name = "FOLDER", value_hint = ValueHint::DirPath, conflicts_with_all = ["kubeconfig", "context"])]
    folder: Option<PathBuf>,
    /// The port; 0 is any free one [default: 8470, or a free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// The namespace to open; in a folder, that of resources that name none
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    #[command(flatten)]
    access: Access,
    /// Let every user of this machine in, to act with your rights
    #[arg(long)]
    any_user: bool,
    /// Serve the page from this folder, not the one that is built in
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    page: Option<PathBuf>,
    /// Serve all who log in, on every address of a pod. The chart runs this
    #[arg(long, conflicts_with_all = ["folder", "kubeconfig", "context", "any_user"], help_heading = "In a cluster")]
    in_cluster: bool,
    #[command(flatten, next_help_heading = "In a cluster")]
    login: login::Settings,
    #[command(flatten, next_help_heading = "In a cluster")]
    imports: Imports,
}

impl Command {
    pub fn run(self) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let result = runtime.block_on(self.serve());
        runtime.shutdown_background();
        result
    }

    async fn serve(self) -> Result<()> {
        let page = Arc::new(Page::new(self.page.clone())?);
        let (mode, namespace) = self.open().await?;
        let listener = self.listen().await?;
        let address = listener.local_addr()?;
        let mut router = Console { mode, page, namespace, imports: Arc::new(self.imports.clone()) }.router();
        let (mut terminated, mut interrupted) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        if self.in_cluster {
            // Libraries stay quiet at every level, since they may quote a request.
            let filter = EnvFilter::new("penstock_console=info");
            tracing_subscriber::fmt().json().flatten_event(true).with_env_filter(filter).init();
            tracing::info!(port = address.port(), "the console listens");
        } else {
            match Neighbours::of(address) {
                _ if self.any_user => {}
                Some(neighbours) => router = router.layer(Extension(neighbours)),
                None => say("warning: on this system, other users of the machine can use the console with your rights"),
            }
            print(format!("The console is at http://{address}/\n"))?;
        }
        let service = router.into_make_service_with_connect_info::<neighbours::Peer>();
        // Live streams never end by themselves, so nothing is waited for.
        tokio::select! {
            served = axum::serve(listener, service) => Ok(served?),
            _ = terminated.recv() => Ok(()),
            _ = interrupted.recv() => Ok(()),
        }
    }

    async fn open(&self) -> Result<(Mode, String)> {
        if let Some(name) = self.namespace.as_ref().filter(|name| !is_resource_name(name)) {
            bail!(WrongUsage(format!("`{name}` cannot be the name of a namespace")));
        }
        let namespace = self.namespace.clone().unwrap_or_else(|| Options::default().namespace);
        if let Some(path) = &self.folder {
            Ok((Mode::Folder(Folder::open(path, namespace.clone())?), namespace))
        } else if self.in_cluster {
            Ok((Mode::Shared(Logins::start(self.login.clone())?), namespace))
        } else {
            let cluster = self.access.connect(self.namespace.clone()).await;
            let cluster = cluster.context("name a folder of manifests, or set up kubectl")?;
            let namespace = cluster.namespace.clone();
            Ok((Mode::Personal(Arc::new(Account::new(cluster))), namespace))
        }
    }

    async fn listen(&self) -> Result<TcpListener> {
        let port = self.port.unwrap_or(USUAL_PORT);
        let bind = |address: IpAddr, port| TcpListener::bind(SocketAddr::new(address, port));
        let bound = if self.in_cluster {
            match bind(Ipv6Addr::UNSPECIFIED.into(), port).await {
                Err(_) => bind(Ipv4Addr::UNSPECIFIED.into(), port).await,
                bound => bound,
            }
        } else {
            match bind(Ipv4Addr::LOCALHOST.into(), port).await {
                Err(error) if error.kind() == ErrorKind::AddrInUse && self.port.is_none() => {
                    bind(Ipv4Addr::LOCALHOST.into(), 0).await
                }
                bound => bound,
            }
        };
        bound.with_context(|| format!("cannot listen on port {port}; choose another with --port"))
    }
}
