//! A connection to PostgreSQL, for the sink and the lookup.

use std::{error::Error as _, time::Duration};

use penstock_model::resources::{KeyRef, Tls};
use penstock_runtime::connect::{Setback, Unavailable, secrets, tls};
use penstock_sdk::{Setup, SetupError};
use serde::Deserialize;
use tokio::task::JoinHandle;
use tokio_postgres::{
    Client, Config, Statement,
    config::{Host, SslMode},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::io;

/// The starts of the SQLSTATEs that are about one row's values: bad data, a constraint, a view's check, a value too
/// large for an index, and a trigger's exception.
const ABOUT_THE_ROW: [&str; 5] = ["22", "23", "44", "54000", "P0"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    url: Option<String>,
    url_from: Option<KeyRef>,
    username: Option<String>,
    password: Option<KeyRef>,
    tls: Option<Tls>,
    timeout: penstock_model::duration::Duration,
}

pub struct Database {
    parameters: Parameters,
    connection: Option<Connection>,
}

struct Connection {
    server: String,
    client: Client,
    statement: Statement,
    _driver: Driver,
}

/// Left alone, it would keep the socket open for as long as a reply is due.
struct Driver(JoinHandle<Result<(), tokio_postgres::Error>>);

impl Drop for Driver {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub enum Fault {
    Server(tokio_postgres::Error),
    /// The database is not as the step needs it.
    Unfit(String),
}

impl From<tokio_postgres::Error> for Fault {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Server(error)
    }
}

impl Database {
    pub fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        Ok(Self { parameters: setup.parameters()?, connection: None })
    }

    pub fn timeout(&self) -> Duration {
        self.parameters.timeout.into()
    }

    /// Does `work` with the statement that `prepare` makes for each new connection. An outage ends the connection.
    pub fn run<T>(
        &mut self,
        prepare: impl AsyncFnOnce(&mut Client) -> Result<Statement, Fault>,
        work: impl AsyncFnOnce(&mut Client, &Statement) -> Result<T, tokio_postgres::Error>,
    ) -> Result<T, Setback> {
        let (limit, kept) = (self.timeout(), self.connection.take().filter(|kept| !kept.client.is_closed()));
        let mut config = Config::new();
        if kept.is_none() {
            config = self.parameters.config()?;
        }
        let server = kept.as_ref().map_or_else(|| server_of(&config), |kept| kept.server.clone());
        let (connection, outcome) = io::within(limit, &server, async {
            let mut connection = match kept {
                Some(kept) => kept,
                None => self.connect(&config, prepare).await?,
            };
            match work(&mut connection.client, &connection.statement).await {
                Err(error) if !is_about_the_row(&error) => Err(Unavailable::new(explain(&server, &error))),
                outcome => Ok((connection, outcome)),
            }
        })?;
        self.connection = Some(connection);
        outcome.map_err(|error| Setback::refused(explain(&server, &error)))
    }

    pub fn check(
        &mut self,
        prepare: impl AsyncFnOnce(&mut Client) -> Result<Statement, Fault>,
    ) -> Result<(), Unavailable> {
        match self.run(prepare, async |client, _| client.check_connection().await) {
            Err(Setback::Unavailable(outage)) => Err(outage),
            _ => Ok(()),
        }
    }

    async fn connect(
        &self,
        config: &Config,
        prepare: impl AsyncFnOnce(&mut Client) -> Result<Statement, Fault>,
    ) -> Result<Connection, Unavailable> {
        let server = server_of(config);
        let failed = |fault| match fault {
            Fault::Server(error) => Unavailable::new(explain(&server, &error)),
            Fault::Unfit(why) => Unavailable::new(format!("{server}: {why}")),
        };
        let tls = MakeRustlsConnect::new(tls::config(&self.parameters.tls.clone().unwrap_or_default())?);
        let (mut client, driver) = config.connect(tls).await.map_err(|error| failed(error.into()))?;
        let driver = Driver(tokio::spawn(driver));
        let statement = prepare(&mut client).await.map_err(failed)?;
        Ok(Connection { server, client, statement, _driver: driver })
    }
}

impl Parameters {
    fn config(&self) -> Result<Config, Unavailable> {
        let url = self.url_from.as_ref().map(secrets::read).transpose()?.or_else(|| self.url.clone());
        // The library knows only `require`, with which the certificate and its name are verified here.
        let url = ["sslmode=verify-full", "sslmode=verify-ca"]
            .iter()
            .fold(url.unwrap_or_default(), |url, mode| url.replace(mode, "sslmode=require"));
        let mut config: Config = url.parse().map_err(|error: tokio_postgres::Error| {
            // Of a URL from a Secret, the library's message could quote a part of the password.
            let cause = error.source().filter(|_| self.url_from.is_none());
            Unavailable::new(format!(
                "its URL is not valid{}; write it as postgresql://HOST:PORT/DATABASE, and give certificates under `tls`",
                cause.map(|cause| format!(" ({cause})")).unwrap_or_default()
            ))
        })?;
        secrets::conceal(&String::from_utf8_lossy(config.get_password().unwrap_or_default()));
        if let Some(username) = &self.username {
            config.user(username);
        }
        if config.get_user().is_none() {
            return Err(Unavailable::new("it names no user of PostgreSQL; give `username`"));
        }
        if let Some(password) = &self.password {
            config.password(secrets::read(password)?);
        }
        if config.get_application_name().is_none() {
            config.application_name("penstock");
        }
        // `prefer` would fail on the self-signed certificate that many servers offer unasked.
        let wants_tls = self.tls.is_some() || config.get_ssl_mode() == SslMode::Require;
        config.ssl_mode(if wants_tls { SslMode::Require } else { SslMode::Disable });
        Ok(config)
    }
}

fn server_of(config: &Config) -> String {
    match config.get_hosts().first() {
        Some(Host::Tcp(host)) => format!("PostgreSQL at {host}:{}", config.get_ports().first().unwrap_or(&5432)),
        _ => "PostgreSQL".to_owned(),
    }
}

fn is_about_the_row(error: &tokio_postgres::Error) -> bool {
    error.code().is_some_and(|state| ABOUT_THE_ROW.iter().any(|start| state.code().starts_with(start)))
}

fn explain(server: &str, error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(said), _) => format!("{server} answers: {} (SQLSTATE {})", said.message(), said.code().code()),
        (None, Some(cause)) => format!("{server}: {error}: {cause}"),
        (None, None) => format!("{server}: {error}"),
    }
}
