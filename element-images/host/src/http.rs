//! One request on each connection. Anybody may connect, so their number, time and size are bounded, which the server of
//! a pod's endpoints cannot do.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use rustls::{ServerConnection, StreamOwned};
use ureq::http::StatusCode;

use crate::{host::Host, say};

const MOST_CONNECTIONS: usize = 256;
const LARGEST_HEAD: usize = 16 << 10;
/// As much as the ConfigMap of an invocation graph holds.
const LARGEST_BODY: usize = 1 << 20;
/// For a whole request, and again for its answer.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Request<'a> {
    pub method: &'a str,
    pub path: &'a str,
    headers: &'a [httparse::Header<'a>],
    rest: &'a mut dyn Read,
}

pub struct Response {
    pub status: u16,
    pub kind: &'static str,
    pub body: String,
}

impl Response {
    pub fn text(status: u16, message: impl ToString) -> Self {
        Self { status, kind: "text/plain; charset=utf-8", body: message.to_string() + "\n" }
    }
}

impl<'a> Request<'a> {
    /// Empty if it is missing.
    pub fn header(&self, name: &str) -> &'a str {
        let found = self.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.and_then(|header| str::from_utf8(header.value).ok()).unwrap_or_default()
    }

    pub fn body(&mut self) -> Result<Vec<u8>, Response> {
        let length =
            self.header("content-length").parse().map_err(|_| Response::text(411, "state a Content-Length"))?;
        if length > LARGEST_BODY {
            return Err(Response::text(413, "an invocation graph may take 1 MiB"));
        }
        let mut body = vec![0; length];
        self.rest.read_exact(&mut body).map_err(|why| Response::text(400, format!("the body is cut short: {why}")))?;
        Ok(body)
    }
}

pub fn serve(listener: &TcpListener, host: &Arc<Host>) {
    // Each connection holds a clone.
    let connections = Arc::new(());
    loop {
        match listener.accept() {
            Ok((socket, _)) if Arc::strong_count(&connections) <= MOST_CONNECTIONS => {
                let (host, place) = (host.clone(), connections.clone());
                // A client that went away, or for which there is no thread, gets no answer.
                let _ = thread::Builder::new().spawn(move || drop((connect(socket, &host), place)));
            }
            Ok(_) => {}
            Err(_) => thread::sleep(Duration::from_millis(100)),
        }
    }
}

fn connect(socket: TcpStream, host: &Host) -> Result<()> {
    socket.set_nodelay(true)?;
    let mut wire = Wire { socket, deadline: Instant::now() + PATIENCE };
    if let Some(config) = host.settings.tls().inspect_err(|why| say(format_args!("{why:#}")))? {
        let mut stream = StreamOwned::new(ServerConnection::new(config)?, wire);
        let response = respond(&mut stream, host)?;
        stream.sock.deadline = Instant::now() + PATIENCE;
        write(&mut stream, &response)?;
        stream.conn.send_close_notify();
        stream.flush()?;
        wire = stream.sock;
    } else {
        let response = respond(&mut wire, host)?;
        wire.deadline = Instant::now() + PATIENCE;
        write(&mut wire, &response)?;
    }
    // To close with a body unread would reset the connection, and the client might miss why it was refused.
    wire.socket.shutdown(Shutdown::Write)?;
    io::copy(&mut wire.take(4 * LARGEST_BODY as u64), &mut io::sink())?;
    Ok(())
}

fn respond(stream: &mut impl Read, host: &Host) -> io::Result<Response> {
    let (mut buffer, mut filled) = (vec![0; LARGEST_HEAD], 0);
    loop {
        let read = stream.read(&mut buffer[filled..])?;
        filled += read;
        let mut headers = [httparse::EMPTY_HEADER; 100];
        let mut head = httparse::Request::new(&mut headers);
        match head.parse(&buffer[..filled]) {
            Ok(httparse::Status::Complete(length)) => {
                let (method, path) = (head.method.unwrap_or_default(), head.path.unwrap_or_default());
                let rest = &mut (&buffer[length..filled]).chain(stream);
                return Ok(host.answer(Request { method, path, headers: head.headers, rest }));
            }
            Ok(_) if filled == LARGEST_HEAD => return Ok(Response::text(431, "the headers may take 16 KiB")),
            Ok(_) if read == 0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(_) => {}
            Err(why) => return Ok(Response::text(400, format!("this is no HTTP request: {why}"))),
        }
    }
}

fn write(stream: &mut impl Write, Response { status, kind, body }: &Response) -> Result<()> {
    let (line, length) = (StatusCode::from_u16(*status)?, body.len());
    let challenge = if *status == 401 { "WWW-Authenticate: Bearer\r\n" } else { "" };
    let headers = format!("Content-Type: {kind}\r\nContent-Length: {length}\r\nConnection: close\r\n{challenge}");
    Ok(stream.write_all(format!("HTTP/1.1 {line}\r\n{headers}\r\n{body}").as_bytes())?)
}

/// A socket that a client cannot hold by sending or reading a byte now and then.
struct Wire {
    socket: TcpStream,
    deadline: Instant,
}

impl Wire {
    fn time_left(&self) -> io::Result<Duration> {
        self.deadline.checked_duration_since(Instant::now()).ok_or_else(|| io::ErrorKind::TimedOut.into())
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.socket.set_read_timeout(Some(self.time_left()?))?;
        self.socket.read(buffer)
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.set_write_timeout(Some(self.time_left()?))?;
        self.socket.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
