//! The least that passes for a `plain` element: it answers its probes, and has no metrics. The end-to-end tests use it
//! to see how such a stage is judged.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    thread,
};

fn answer(mut client: &TcpStream) -> io::Result<()> {
    let head: Vec<_> = BufReader::new(client).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1));
    let status = if matches!(path, Some("/healthz" | "/readyz")) { "200 OK" } else { "404 Not Found" };
    write!(client, "HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
}

fn main() -> io::Result<()> {
    for client in TcpListener::bind("0.0.0.0:8080")?.incoming().flatten() {
        thread::spawn(move || answer(&client));
    }
    Ok(())
}
