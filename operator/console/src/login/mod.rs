//! Who gets into a console that runs in a cluster. Logins are kept in memory; a browser holds only a random key.

mod cookies;
mod oidc;
mod routes;
mod session;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use jiff::{SignedDuration, Timestamp};
use kube::{Config, config::AuthInfo};
use penstock_workbench::cluster::Cluster;
use serde_json::{Value, json};
use url::Url;

use self::{cookies::Jar, oidc::Provider, session::Grant};
pub use self::{routes::routes, session::Session};
use crate::{
    error::{Answer, Problem},
    lock,
    store::Account,
};

const MOST_SESSIONS: usize = 2_000;
/// So that no user can fill the table.
const MOST_PER_USER: usize = 50;
const LONGEST_TOKEN: usize = 32 << 10;
const TIDY_EVERY: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, clap::Args)]
pub struct Settings {
    /// The address at which browsers reach the console
    #[arg(long, value_name = "URL", requires = "in_cluster")]
    url: Option<Url>,
    /// What the page calls the cluster
    #[arg(long, value_name = "TEXT", default_value = "Kubernetes", requires = "in_cluster")]
    cluster_name: String,
    /// Offer this namespace to users who have rights in it, but may not list namespaces; may be repeated
    #[arg(long, value_name = "NAME", requires = "in_cluster")]
    offer_namespace: Vec<String>,
    /// How long a login lasts at most
    #[arg(long, value_name = "DURATION", default_value = "12h", requires = "in_cluster")]
    session_lifetime: SignedDuration,
    /// Fetch events with the console's own account for users who may `get` `pipelines/events`
    #[arg(long, requires = "in_cluster")]
    watchers: bool,
    /// Accept no Kubernetes tokens, only OIDC
    #[arg(long, requires = "oidc_issuer")]
    no_token_login: bool,
    #[command(flatten)]
    oidc: oidc::Settings,
}

pub struct Logins {
    settings: Settings,
    door: Door,
    provider: Option<Arc<Provider>>,
    /// The console's own account.
    pub deputy: Option<Cluster>,
    sessions: Mutex<HashMap<String, Arc<Session>>>,
}

/// The way to the API server, without any credentials.
#[derive(Clone)]
struct Door(Config);

impl Door {
    /// The API server alone judges a token. Returns its user's name too.
    async fn enter(&self, token: &str) -> Answer<(String, Account)> {
        let refused = || {
            Problem::new(StatusCode::UNAUTHORIZED, "the cluster does not accept this token")
                .with_help("it may have expired, or be meant for another cluster")
        };
        if token.is_empty() || token.len() > LONGEST_TOKEN || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(refused());
        }
        let mut config = self.0.clone();
        config.auth_info.token = Some(token.into());
        let cluster = Cluster::new(config, None)?;
        match cluster.user().await.map_err(Problem::from) {
            Ok(user) if user != "system:anonymous" => Ok((user, Account::new(cluster))),
            Err(problem) if problem.status != StatusCode::UNAUTHORIZED => Err(problem),
            _ => Err(refused()),
        }
    }
}

impl Logins {
    pub fn start(settings: Settings) -> Result<Arc<Self>> {
        Self::start_with(settings, Config::incluster().context("--in-cluster works only in a pod")?)
    }

    pub fn start_with(settings: Settings, mut config: Config) -> Result<Arc<Self>> {
        ensure!(settings.session_lifetime.is_positive(), "--session-lifetime must be more than nothing");
        let deputy = settings.watchers.then(|| Cluster::new(config.clone(), None)).transpose()?;
        config.auth_info = AuthInfo::default();
        let provider = Provider::new(&settings.oidc, settings.url.as_ref())?.map(Arc::new);
        let logins = Arc::new(Self { settings, door: Door(config), provider, deputy, sessions: Mutex::default() });
        tokio::spawn(logins.clone().keep_tidy());
        Ok(logins)
    }

    pub fn session(&self, headers: &HeaderMap) -> Option<Arc<Session>> {
        let key = self.jar(headers).read(cookies::SESSION)?;
        lock(&self.sessions).get(&key).filter(|session| !session.is_over()).cloned()
    }

    pub fn origin(&self) -> Option<String> {
        self.settings.url.as_ref().map(|url| url.origin().ascii_serialization())
    }

    pub fn place(&self) -> &str {
        &self.settings.cluster_name
    }

    pub fn namespaces(&self) -> &[String] {
        &self.settings.offer_namespace
    }

    pub fn ways(&self) -> Value {
        json!({"token": !self.settings.no_token_login, "oidc": self.provider.is_some()})
    }

    fn jar<'a>(&self, headers: &'a HeaderMap) -> Jar<'a> {
        Jar::new(headers, self.settings.url.as_ref())
    }

    /// Returns the cookie. A login that the browser had before ends.
    async fn log_in(&self, headers: &HeaderMap, grant: Grant) -> Answer<HeaderValue> {
        let lifetime = self.settings.session_lifetime;
        let deadline = Timestamp::now().checked_add(lifetime).unwrap_or(Timestamp::MAX);
        let (session, key) = (Session::open(self.door.clone(), grant, deadline).await?, cookies::random()?);
        self.session(headers).inspect(|earlier| earlier.end());
        let mut sessions = lock(&self.sessions);
        let own: Vec<_> = sessions.values().filter(|it| it.user == session.user && !it.is_over()).collect();
        own.iter().min_by_key(|it| it.deadline).filter(|_| own.len() >= MOST_PER_USER).inspect(|oldest| oldest.end());
        sessions.retain(|_, session| !session.is_over());
        if sessions.len() >= MOST_SESSIONS {
            return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "too many are logged in; try again later"));
        }
        tracing::info!(user = session.user, "logged in");
        sessions.insert(key.clone(), Arc::new(session));
        self.jar(headers).write(cookies::SESSION, &key, lifetime)
    }

    async fn keep_tidy(self: Arc<Self>) {
        loop {
            tokio::time::sleep(TIDY_EVERY).await;
            let mut sessions = lock(&self.sessions);
            sessions.retain(|_, session| !session.is_over());
            sessions.values().for_each(|session| session.tidy());
        }
    }
}
