//! The server as a browser meets it, over real connections.

mod folder;
mod guard;
mod logins;
mod objects;

use std::{
    fs,
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
    path::PathBuf,
    sync::Arc,
};

use axum::{Extension, Router};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{net::TcpListener, runtime::Runtime};

use crate::{
    Console, Mode,
    neighbours::{Neighbours, Peer},
    page::Page,
    store::Folder,
};

struct Served {
    address: SocketAddr,
    /// Holds `page/` and `plant/`.
    home: TempDir,
    _runtime: Runtime,
}

struct Reply {
    status: u16,
    head: String,
    text: String,
}

/// Serves on a free port of loopback until the runtime ends.
async fn listen(router: impl FnOnce(SocketAddr) -> Router) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let service = router(address).into_make_service_with_connect_info::<Peer>();
    tokio::spawn(async { axum::serve(listener, service).await });
    address
}

impl Served {
    fn new(files: &[(&str, &str)], mode: impl AsyncFnOnce(PathBuf) -> Mode) -> Self {
        let (home, runtime) = (TempDir::new().unwrap(), Runtime::new().unwrap());
        for (name, text) in [("../page/index.html", "the page")].iter().chain(files) {
            let path = home.path().join("plant").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let page = Arc::new(Page::new(Some(home.path().join("page"))).unwrap());
        let address = runtime.block_on(async {
            let mode = mode(home.path().join("plant")).await;
            let console = Console { mode, page, namespace: "default".into(), imports: Arc::default() };
            listen(|address| console.router().layer(Extension(Neighbours::of(address).unwrap()))).await
        });
        Self { address, home, _runtime: runtime }
    }

    fn folder(files: &[(&str, &str)]) -> Self {
        Self::new(files, async |path| Mode::Folder(Folder::open(&path, "default".into()).unwrap()))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join("plant").join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `request` is a method and a path. Only the given headers are sent.
    fn send(&self, request: &str, headers: &[&str], body: &str) -> Reply {
        let mut connection = TcpStream::connect(self.address).unwrap();
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let request = format!("{request} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        let mut answer = String::new();
        // A refusal may come before all is sent.
        let _ = (connection.write_all(request.as_bytes()), connection.read_to_string(&mut answer));
        let (head, text) = answer.split_once("\r\n\r\n").unwrap();
        Reply { status: head[9..12].parse().unwrap(), head: head.into(), text: text.into() }
    }

    /// As the page sends it.
    fn call(&self, request: &str, header: &str, body: Value) -> Reply {
        let usual = ["Host: localhost", "X-Penstock: 1", "Content-Type: application/json", header];
        self.send(request, &usual, &body.to_string())
    }

    fn ask(&self, method: &str, route: &str, body: Value) -> (u16, Value) {
        let path = if route.starts_with('/') { route.into() } else { format!("/api/namespaces/default/{route}") };
        let reply = self.call(&format!("{method} {path}"), "Origin: http://localhost", body);
        (reply.status, serde_json::from_str(&reply.text).unwrap_or_default())
    }

    fn get(&self, route: &str) -> Value {
        let (status, answer) = self.ask("GET", route, json!({}));
        assert_eq!(status, 200, "{answer}");
        answer
    }

    /// Opens a resource, and saves it with one change.
    fn edit(&self, route: &str, old: &str, new: &str) -> (u16, Value) {
        let opened = self.get(route);
        let yaml = opened["yaml"].as_str().unwrap().replace(old, new);
        self.ask("PUT", route, json!({"yaml": yaml, "version": opened["version"]}))
    }
}
