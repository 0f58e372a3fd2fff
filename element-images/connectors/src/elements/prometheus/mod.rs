//! Serves the latest values as gauges, for Prometheus to scrape.

mod board;
pub(super) mod names;

use std::{
    net::Ipv4Addr,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

use axum::{Router, http::header, routing::get};
use jiff::Timestamp;
use penstock_runtime::connect::{Numbered, Receipt, Setback, Sink, Unavailable, Writing};
use penstock_sdk::{Setup, SetupError, time_of};
use tokio::net::TcpListener;

use self::board::{Board, Layout};
use crate::io;

/// As its description says under `listens`.
const PORT: u16 = 9464;

/// A pod's tasks share one, and it outlives them, so that an edit or an outage of Kafka leaves no gap.
static BOARD: Mutex<Option<Board>> = Mutex::new(None);
static IS_SERVED: AtomicBool = AtomicBool::new(false);

pub struct Prometheus {
    layout: Arc<Layout>,
    /// It is built to try an edit, too, which must leave the board alone.
    has_started: bool,
}

impl Sink for Prometheus {
    fn new(setup: &Setup<'_>, _: &Writing) -> Result<Self, SetupError> {
        Ok(Self { layout: Arc::new(Layout::new(setup.parameters()?, setup.fields(0))), has_started: false })
    }

    fn send(&mut self, events: &[Numbered<'_>], receipt: &mut Receipt) -> Result<(), Unavailable> {
        self.check()?;
        let (now, clock) = (Instant::now(), time_of(Timestamp::now()));
        let mut board = board();
        let board = board.get_or_insert_with(|| Board::new(self.layout.clone()));
        for (place, numbered) in events.iter().enumerate() {
            receipt.settle(place, board.set(numbered.event, now, clock).map_err(Setback::refused))?;
        }
        Ok(())
    }

    fn check(&mut self) -> Result<(), Unavailable> {
        let mut board = board();
        if !std::mem::replace(&mut self.has_started, true) {
            board.iter_mut().for_each(|board| board.adopt(self.layout.clone()));
        }
        // The board's lock keeps two tasks from both listening.
        if !IS_SERVED.load(Ordering::Relaxed) {
            io::within(io::PATIENCE, "its port", serve())?;
            IS_SERVED.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}

fn board() -> MutexGuard<'static, Option<Board>> {
    BOARD.lock().unwrap_or_else(PoisonError::into_inner)
}

async fn serve() -> Result<(), Unavailable> {
    let listener = TcpListener::bind((Ipv4Addr::UNSPECIFIED, PORT)).await;
    let listener = listener.map_err(|why| Unavailable::new(format!("it cannot listen on port {PORT}: {why}")))?;
    let page = async || {
        let text = board().as_mut().map(|board| board.page(Instant::now())).unwrap_or_default();
        ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text)
    };
    tokio::spawn(axum::serve(listener, Router::new().route("/metrics", get(page))).into_future());
    Ok(())
}
