//! A process of the host's own program, set up as a stage's pod would be.

use std::{
    ffi::OsString,
    fs,
    io::{BufRead, BufReader, Read},
    net::{Ipv4Addr, SocketAddr, TcpListener},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use penstock_model::{
    invocation::{HOSTED, Invocation},
    resources::{HostReport, HostedState},
};
use serde_json::Value;
use tempfile::TempDir;
use ureq::Agent;

use crate::say;

/// For committing, after which a proxy still waits for its answer.
const GRACE: Duration = Duration::from_secs(8);
const PATIENCE: Duration = Duration::from_secs(2);
const LARGEST_PAGE: u64 = 1 << 20;
const LONGEST_LINE: u64 = 16 << 10;
const GRAPH: &str = "invocation.json";

/// How to start one invocation. Its folder outlasts each process, which is how an event that kills them is found.
pub struct Recipe {
    pub name: String,
    program: Vec<OsString>,
    credentials: PathBuf,
    folder: TempDir,
}

pub struct Process {
    child: Child,
    address: SocketAddr,
    agent: Agent,
    /// The last error in its log.
    complaint: Arc<Mutex<String>>,
}

impl Recipe {
    pub fn new(name: &str, program: &[OsString], invocation: &Invocation, credentials: &Path) -> Result<Self> {
        let folder = TempDir::with_prefix("penstock-host-").context("cannot make a temporary folder; set TMPDIR")?;
        fs::write(folder.path().join(GRAPH), serde_json::to_string(invocation)?)?;
        Ok(Self { name: name.to_owned(), program: program.to_vec(), credentials: credentials.to_owned(), folder })
    }

    pub fn start(&self) -> Result<Process> {
        // Should another process take the port first, this one ends and is started again.
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let (program, arguments) = self.program.split_first().context("there is no program")?;
        let (mut command, folder) = (Command::new(program), self.folder.path());
        command.args(arguments).env(HOSTED, "1").env("PENSTOCK_LISTEN", address.to_string());
        command.env("PENSTOCK_INVOCATION", folder.join(GRAPH)).env("PENSTOCK_SCRATCH", folder);
        command.env("PENSTOCK_KAFKA_CREDENTIALS", &self.credentials);
        // No parameter is to name a Secret or a volume of the host.
        command.env("PENSTOCK_SECRETS", folder.join("none")).env("PENSTOCK_VOLUMES", folder.join("none"));
        let child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().context("its process cannot start")?;
        let config = Agent::config_builder().proxy(None).http_status_as_error(false).timeout_global(Some(PATIENCE));
        let mut process = Process { child, address, agent: config.build().into(), complaint: Arc::default() };
        if let Some(log) = process.child.stderr.take() {
            let (name, complaint) = (self.name.clone(), process.complaint.clone());
            thread::Builder::new().spawn(move || pass_on(log, &name, &complaint))?;
        }
        Ok(process)
    }
}

impl Process {
    /// Fails if it has ended.
    pub fn check(&mut self) -> Result<()> {
        let Some(status) = self.child.try_wait()? else { return Ok(()) };
        bail!("its process has ended with {status}{}", self.complaint.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn ask(&self) -> Result<HostReport> {
        let (state, reason) = match self.get("readyz")? {
            (200, _) => (HostedState::Running, String::new()),
            (_, why) => (HostedState::Waiting, why.trim().to_owned()),
        };
        let (metrics, findings) = (self.get("metrics")?.1, serde_json::from_str(&self.get("findings")?.1)?);
        Ok(HostReport { state, reason, metrics, findings, ..HostReport::default() })
    }

    fn get(&self, page: &str) -> Result<(u16, String)> {
        let mut response = self.agent.get(format!("http://{}/{page}", self.address)).call()?;
        Ok((response.status().as_u16(), response.body_mut().with_config().limit(LARGEST_PAGE).read_to_string()?))
    }
}

impl Drop for Process {
    /// Closing its input tells it to commit and stop.
    fn drop(&mut self) {
        self.child.stdin = None;
        let start = Instant::now();
        while start.elapsed() < GRACE && matches!(self.child.try_wait(), Ok(None)) {
            thread::sleep(Duration::from_millis(50));
        }
        let _ = (self.child.kill(), self.child.wait());
    }
}

fn pass_on(log: impl Read, name: &str, complaint: &Mutex<String>) {
    let (mut log, mut line) = (BufReader::new(log), Vec::new());
    while log.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        say(format_args!("{name}: {}", String::from_utf8_lossy(line.trim_ascii_end())));
        let entry: Value = serde_json::from_slice(&line).unwrap_or_default();
        if let Some(message) = entry["message"].as_str().filter(|_| entry["level"] == "ERROR") {
            *complaint.lock().unwrap_or_else(PoisonError::into_inner) = format!("; its last error: {message}");
        }
        line.clear();
    }
}
