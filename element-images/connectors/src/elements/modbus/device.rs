//! The connection to one unit of a Modbus TCP server.

use std::time::Duration;

use penstock_runtime::connect::Unavailable;
use tokio::net::TcpStream;
use tokio_modbus::{
    ExceptionCode, Request, Response, Slave,
    client::{Client, Context, tcp},
};

use super::registers::{Address, Block};
use crate::io;

pub struct Device {
    /// `HOST:PORT`.
    pub name: String,
    unit: u8,
    timeout: Duration,
    connection: Option<Context>,
}

impl Device {
    pub fn new(host: &str, port: u16, unit: u8, timeout: Duration) -> Self {
        let name = if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") };
        Self { name, unit, timeout, connection: None }
    }

    /// A word for each address of the block, or the exception with which the device refuses it.
    pub fn read(&mut self, block: &Block) -> Result<Result<Vec<u16>, ExceptionCode>, Unavailable> {
        let request = match block.start {
            Address::Coil(start) => Request::ReadCoils(start, block.count),
            Address::DiscreteInput(start) => Request::ReadDiscreteInputs(start, block.count),
            Address::InputRegister(start) => Request::ReadInputRegisters(start, block.count),
            Address::HoldingRegister(start) => Request::ReadHoldingRegisters(start, block.count),
        };
        // Devices close a connection that was idle, so a failure on an old one says nothing yet.
        let was_connected = self.connection.is_some();
        let reply = match self.call(request.clone()) {
            Err(_) if was_connected => self.call(request)?,
            reply => reply?,
        };
        let (name, count) = (&self.name, usize::from(block.count));
        let words = match reply {
            // Bits come in whole bytes.
            Ok(Response::ReadCoils(bits) | Response::ReadDiscreteInputs(bits)) => {
                bits.into_iter().take(count).map(u16::from).collect()
            }
            Ok(Response::ReadInputRegisters(words) | Response::ReadHoldingRegisters(words)) => words,
            Ok(_) => Vec::new(),
            Err(code @ (ExceptionCode::GatewayPathUnavailable | ExceptionCode::GatewayTargetDevice)) => {
                return Err(Unavailable::new(format!("{name} does not reach unit {}: {}", self.unit, named(code))));
            }
            Err(code) => return Ok(Err(code)),
        };
        if words.len() != count {
            return Err(Unavailable::new(format!("{name} sends {} values where {count} are asked for", words.len())));
        }
        Ok(Ok(words))
    }

    /// Keeps the connection only if a reply came, lest a late one be taken for the next.
    fn call(&mut self, request: Request<'_>) -> Result<Result<Response, ExceptionCode>, Unavailable> {
        let (name, unit, former) = (&self.name, self.unit, self.connection.take());
        let (connection, reply) = io::within(self.timeout, &format!("unit {unit} at {name}"), async {
            let mut connection = match former {
                Some(connection) => connection,
                None => {
                    let unreachable = |why| Unavailable::new(format!("{name} cannot be reached: {why}"));
                    tcp::attach_slave(TcpStream::connect(name).await.map_err(unreachable)?, Slave(unit))
                }
            };
            let reply = connection.call(request).await.map_err(|why| match why {
                tokio_modbus::Error::Transport(why) if why.kind() != std::io::ErrorKind::InvalidData => {
                    Unavailable::new(format!("{name} has closed the connection; it may have too many clients"))
                }
                why => Unavailable::new(format!("{name} does not answer in Modbus TCP: {why}")),
            })?;
            Ok((connection, reply))
        })?;
        self.connection = Some(connection);
        Ok(reply)
    }
}

/// As a device's manual lists it.
pub fn named(code: ExceptionCode) -> String {
    format!("exception {}, {}", u8::from(code), code.to_string().to_lowercase())
}
