//! Keeps the machine's other users out. Loopback is open to them all, but Linux tells whose a connection is.

use std::{
    fs,
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use axum::{extract::connect_info::Connected, serve::IncomingStream};
use tokio::{net::TcpListener, sync::OnceCell};

const ESTABLISHED: &str = "01";
const LISTENING: &str = "0A";
const ROOT: u32 = 0;

#[derive(Clone, Copy)]
pub struct Neighbours {
    server: SocketAddr,
    owner: u32,
}

/// The other end of a connection.
#[derive(Clone)]
pub struct Peer {
    address: SocketAddr,
    is_welcome: Arc<OnceCell<bool>>,
}

impl Connected<IncomingStream<'_, TcpListener>> for Peer {
    fn connect_info(stream: IncomingStream<'_, TcpListener>) -> Self {
        // Live events should not wait for more. If this fails, they merely do.
        let _ = stream.io().set_nodelay(true);
        Self::at(*stream.remote_addr())
    }
}

impl Peer {
    pub fn at(address: SocketAddr) -> Self {
        Self { address, is_welcome: Arc::default() }
    }
}

impl Neighbours {
    /// `None` where the system does not tell.
    pub fn of(server: SocketAddr) -> Option<Self> {
        let nobody = SocketAddr::from(([0, 0, 0, 0], 0));
        Some(Self { server, owner: owner(server, nobody, LISTENING)? })
    }

    /// Root can read the owner's credentials anyway.
    pub async fn admit(self, peer: &Peer) -> bool {
        let address = peer.address;
        let look = async || {
            // The table lists a closed socket as root's, so only an open one counts.
            let found = tokio::task::spawn_blocking(move || owner(address, self.server, ESTABLISHED)).await;
            matches!(found, Ok(Some(user)) if user == self.owner || user == ROOT)
        };
        *peer.is_welcome.get_or_init(look).await
    }
}

fn owner(local: SocketAddr, remote: SocketAddr, state: &str) -> Option<u32> {
    let look = |(table, is_mapped)| {
        let wanted = [&written(local, is_mapped), &written(remote, is_mapped), state];
        fs::read_to_string(table).ok()?.lines().find_map(|line| {
            let columns: Vec<_> = line.split_whitespace().collect();
            (*columns.get(1..4)? == wanted).then(|| columns.get(7)?.parse().ok())?
        })
    };
    // A table that changes while it is read can skip a line.
    [("/proc/net/tcp", false), ("/proc/net/tcp6", true)].repeat(3).into_iter().find_map(look)
}

/// An address as the tables have it. A program may reach IPv4 through an IPv6 socket.
fn written(address: SocketAddr, is_mapped: bool) -> String {
    let bytes = match address.ip() {
        IpAddr::V4(ip) if is_mapped => ip.to_ipv6_mapped().octets().to_vec(),
        IpAddr::V4(ip) => ip.octets().to_vec(),
        IpAddr::V6(ip) => ip.octets().to_vec(),
    };
    let words: String = bytes.as_chunks().0.iter().map(|word| format!("{:08X}", u32::from_ne_bytes(*word))).collect();
    format!("{words}:{:04X}", address.port())
}
