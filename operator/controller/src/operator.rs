//! The process: what starts when, who leads, and how it ends.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use anyhow::{Context as _, anyhow, bail};
use futures::{FutureExt, future::BoxFuture};
use kube::Client;
use kube_lease_manager::LeaseManagerBuilder;
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::watch::Receiver,
    task::JoinSet,
};

use crate::{
    catalog::Catalog,
    context::Context,
    health::{self, Source},
    kafka::{self, Kafka},
    object::Kind,
    reconcile,
    settings::Settings,
    telemetry::{self, Telemetry},
    watch::Caches,
    webhook::{self, Keeper},
};

const LEASE_SECONDS: u64 = 12;
const LEASE_GRACE_SECONDS: u64 = 6;

/// Tasks that are meant to run for ever. The end of any is the end of the process: Kubernetes starts a whole one.
#[derive(Default)]
struct Tasks(JoinSet<anyhow::Error>);

impl Tasks {
    fn spawn(&mut self, name: &'static str, task: impl Future<Output = anyhow::Result<()>> + Send + 'static) {
        self.0.spawn(async move { task.await.err().unwrap_or_else(|| anyhow!("it ended")).context(name) });
    }

    async fn failure(&mut self) -> anyhow::Error {
        match self.0.join_next().await {
            Some(ended) => ended.unwrap_or_else(anyhow::Error::from),
            None => std::future::pending().await,
        }
    }

    /// Awaits `work`, unless a task ends first.
    async fn alongside<T>(&mut self, work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
        tokio::select! {
            result = work => result,
            error = self.failure() => Err(error),
        }
    }
}

pub async fn run(settings: Settings) -> anyhow::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let client = Client::try_default().await.context("cannot reach Kubernetes")?;
    let lease = LeaseManagerBuilder::new(client.clone(), &settings.lease)
        .with_namespace(&settings.namespace)
        .with_identity(&settings.instance)
        .with_duration(LEASE_SECONDS)
        .with_grace(LEASE_GRACE_SECONDS);
    let (leadership, election) = lease.build().await.context("cannot take part in the election")?.watch().await;

    let mut tasks = Tasks::default();
    let result = tokio::select! {
        result = operate(client, settings, &mut tasks, leadership) => result,
        _ = terminate.recv() => Ok(()),
        _ = tokio::signal::ctrl_c() => Ok(()),
    };
    tasks.0.abort_all();
    // With its receiver gone, the election gives up the lease, so that the next leader need not wait for it to expire.
    tokio::time::timeout(Duration::from_secs(3), election).await.ok();
    result
}

async fn operate(
    client: Client,
    settings: Settings,
    tasks: &mut Tasks,
    mut leadership: Receiver<bool>,
) -> anyhow::Result<()> {
    let catalog = settings.catalog.as_deref().map(Catalog::read).transpose()?;
    let source = Source::new(settings.prometheus.as_deref())?;
    let (context, watches) = connect(client, settings)?;
    for watch in watches {
        tasks.spawn("a watch", watch.map(Ok));
    }
    tasks.spawn("the probes and metrics", telemetry::serve(context.settings.listen, context.clone()));
    tasks.spawn("polling Kafka", kafka::poll(context.clone()));

    // Every replica does this, leader or not: in an upgrade, the old leader stays until its successor is ready.
    if let Some(catalog) = &catalog {
        tasks.alongside(persist("complete the standard catalog", || catalog.complete(&context))).await?;
    }
    tasks.alongside(context.caches.filled()).await?;
    if let Some(name) = &context.settings.webhook {
        let keeper = Keeper::new(&context.client, &context.settings.namespace, name);
        tasks.alongside(persist("set up the webhook's certificate", || keeper.sync())).await?;
        tasks.spawn("the webhook", webhook::listen(context.clone(), &keeper).await?);
        tasks.spawn("renewing the certificate", async move { keeper.maintain().await });
    }
    context.telemetry.ready.store(true, Ordering::Relaxed);
    tracing::info!("ready");

    tasks.alongside(async { Ok(leadership.wait_for(|leads| *leads).await.map(drop)?) }).await?;
    tracing::info!("leading");
    context.telemetry.leader.set(1);
    if let Some(catalog) = catalog {
        // The last leader may have put back what this version removed.
        tasks.alongside(persist("install the standard catalog", || catalog.install(&context))).await?;
        let context = context.clone();
        tasks.spawn("maintaining the catalog", async move { catalog.maintain(&context).await });
    }
    tasks.spawn("reading the pods' metrics", health::poll(context.clone(), source));
    tasks.spawn("following the streams' topics", health::poll_topics(context.clone()));
    tasks.spawn("following the stages' consumer groups", health::poll_groups(context.clone()));
    tasks.spawn("writing lifecycle events", crate::journal::write(context.clone()));
    tasks.spawn("the gateways", crate::gateway::run(context.clone()));
    for kind in Kind::ALL {
        tasks.spawn(kind.name(), reconcile::run(kind, context.clone()).map(Ok));
    }
    tasks.alongside(async { Ok(leadership.wait_for(|leads| !leads).await.map(drop)?) }).await?;
    bail!("another replica has taken the lease")
}

fn connect(client: Client, settings: Settings) -> anyhow::Result<(Arc<Context>, Vec<BoxFuture<'static, ()>>)> {
    let wakeups = Arc::default();
    let (caches, watches) = Caches::watch(&client, &settings.watch_namespaces, &wakeups);
    let context = Context {
        kafka: Kafka::new(&settings)?,
        telemetry: Telemetry::register()?,
        health: Default::default(),
        journal: Default::default(),
        graphs: Default::default(),
        upgrades: Default::default(),
        client,
        settings,
        caches,
        wakeups,
    };
    Ok((Arc::new(context), watches))
}

/// Tries until it works: during an install, the CRDs and the webhook's configuration may come after the operator.
async fn persist<F, E>(what: &str, attempt: impl Fn() -> F) -> anyhow::Result<()>
where
    F: Future<Output = Result<(), E>>,
    E: std::fmt::Display,
{
    while let Err(error) = attempt().await {
        tracing::warn!(error = format!("{error:#}"), "cannot {what} yet");
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    Ok(())
}
