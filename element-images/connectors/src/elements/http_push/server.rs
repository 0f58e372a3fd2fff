//! Connections: how many there may be, how long they may idle, and TLS.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr},
    sync::Arc,
    time::Duration,
};

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use penstock_model::resources::Tls;
use penstock_runtime::connect::tls;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;

use super::request::{self, Door};
use crate::io::PATIENCE;

const MOST_CONNECTIONS: usize = 512;
/// For a request's line and headers.
const LARGEST_HEAD: usize = 16 * 1024;
/// Until the head of the next request is complete.
const LONGEST_IDLE: Duration = Duration::from_secs(20);
/// After this a connection ends with its next answer, so that one whose client never reads does not stay.
const LONGEST_LIFE: Duration = Duration::from_secs(600);

/// On every address of the pod, in a cluster of either IP version.
pub async fn bind(port: u16) -> io::Result<TcpListener> {
    match TcpListener::bind((Ipv6Addr::UNSPECIFIED, port)).await {
        Ok(socket) => Ok(socket),
        Err(_) => TcpListener::bind((Ipv4Addr::UNSPECIFIED, port)).await,
    }
}

pub async fn serve(socket: TcpListener, door: Door, tls: Option<Tls>) {
    let router = Router::new().fallback(request::answer).with_state(Arc::new(door));
    let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        let Ok((stream, _)) = socket.accept().await else {
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        // Half of the places stay for those who come and go.
        let may_stay = places.available_permits() >= MOST_CONNECTIONS / 2;
        let (router, tls) = (router.clone(), tls.clone());
        tokio::spawn(async move {
            let _ = stream.set_nodelay(true);
            match tls {
                None => converse(stream, router, may_stay).await,
                Some(tls) => {
                    if let Some(stream) = secured(stream, &tls).await {
                        converse(stream, router, may_stay).await;
                    }
                }
            }
            drop(place);
        });
    }
}

/// With the certificates as they are now.
async fn secured(stream: TcpStream, tls: &Tls) -> Option<impl AsyncRead + AsyncWrite + Unpin + use<>> {
    let acceptor = TlsAcceptor::from(Arc::new(tls::server_config(tls).ok()?));
    timeout(PATIENCE, acceptor.accept(stream)).await.ok()?.ok()
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin + 'static, router: Router, may_stay: bool) {
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(LONGEST_IDLE).max_buf_size(LARGEST_HEAD);
    // Small devices close their half as soon as they have sent.
    builder.keep_alive(may_stay).half_close(true);
    let mut connection = Box::pin(builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router)));
    if timeout(LONGEST_LIFE, &mut connection).await.is_err() {
        connection.as_mut().graceful_shutdown();
        let _ = timeout(3 * PATIENCE, connection).await;
    }
}
