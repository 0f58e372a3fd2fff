//! The web console's server. It keeps nothing of its own: a folder or a cluster is its store.

mod apart;
mod api;
mod command;
mod error;
mod guard;
mod login;
mod neighbours;
mod page;
mod store;
mod streams;
#[cfg(test)]
mod tests;
mod visit;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::{Router, extract::DefaultBodyLimit, http::StatusCode, middleware, routing::get};
use tokio::sync::Semaphore;

pub use self::{
    api::{answer_preview, answer_query, answer_sample},
    command::Command,
};
use self::{
    error::{Answer, Problem},
    login::Logins,
    page::Page,
    store::{Account, Folder},
    visit::Visit,
};

const LARGEST_REQUEST: usize = 4 << 20;

#[derive(Clone)]
pub struct Console {
    mode: Mode,
    page: Arc<Page>,
    /// The namespace to open first.
    namespace: String,
    imports: Arc<api::Imports>,
}

#[derive(Clone)]
enum Mode {
    Folder(Folder),
    /// On loopback, with the credentials of whoever started it.
    Personal(Arc<Account>),
    /// In a cluster, for all who log in.
    Shared(Arc<Logins>),
}

impl Console {
    fn router(self) -> Router {
        Router::new()
            .merge(api::routes(&self))
            .merge(login::routes())
            .route("/healthz", get("ok"))
            .fallback(get(page::serve))
            .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
            .layer(middleware::from_fn_with_state(self.clone(), guard::guard))
            .with_state(self)
    }
}

/// Does work that computes or reads files on a thread of its own, a few at a time. A panic fails only its request.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Answer<T> + Send + 'static) -> Answer<T> {
    static TURNS: Semaphore = Semaphore::const_new(8);
    let turn = TURNS.acquire().await;
    let done = tokio::task::spawn_blocking(move || {
        // The work goes on when its caller gives up, so it holds the turn itself.
        let _turn = turn;
        work()
    });
    done.await.unwrap_or_else(|_| Err(Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "the console failed at this")))
}

/// No update under one of our locks can be left half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
