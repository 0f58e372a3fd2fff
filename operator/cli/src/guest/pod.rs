//! A process or a container that is given what a stage's pod is given.

use std::{
    ffi::OsString,
    fs::{self, File, Permissions},
    io::{Read, Seek, SeekFrom, Write},
    net::{SocketAddr, TcpListener},
    os::unix::{fs::PermissionsExt, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    time::Duration,
};

use anyhow::{Context, Result};
use penstock_model::{
    invocation::{Invocation, SCRATCH_PATH, SECRETS_PATH, STATE_VOLUME, VOLUMES_PATH},
    resources::PodNeeds,
};
use tempfile::TempDir;

use super::Program;

const INVOCATION: &str = "invocation.jsonld";
/// As long as a probe waits.
const ANSWERS_WITHIN: Duration = Duration::from_secs(3);
const LOG_LINES: usize = 8;

/// A minder passes on the signals that it reads. Once its input ends, as it does however this program ends, it kills
/// all that is left of the pod.
const PROCESS_MINDER: &str = r#"while read -r signal; do kill -s "$signal" "$1"; done; kill -s KILL -- "-$1""#;
const CONTAINER_MINDER: &str =
    r#"while read -r signal; do "$2" kill --signal "$signal" "$1"; done; "$2" kill "$1"; "$2" rm --force "$1""#;

pub struct Pod {
    program: Program,
    needs: PodNeeds,
    secrets: Option<PathBuf>,
    folder: TempDir,
    address: SocketAddr,
    /// The process, and its minder.
    running: Option<(Child, Child)>,
    /// The invocation graph, as the pod finds it.
    pub invocation: String,
    /// What it prints is added to this file.
    pub log: PathBuf,
}

impl Pod {
    pub fn new(program: &Program, needs: &PodNeeds, secrets: Option<&Path>) -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let state = needs.volume.as_ref().map(|_| format!("volumes/{STATE_VOLUME}"));
        for name in ["mount", "scratch", "volumes"].into_iter().chain(state.as_deref()) {
            fs::create_dir(folder.path().join(name))?;
            // A container has a user of its own. The folder around these keeps all others out.
            fs::set_permissions(folder.path().join(name), Permissions::from_mode(0o777))?;
        }
        let absolute = |path: &Path| path.canonicalize().with_context(|| format!("cannot read {}", path.display()));
        Ok(Self {
            program: program.clone(),
            needs: needs.clone(),
            secrets: secrets.map(absolute).transpose()?,
            address: TcpListener::bind("127.0.0.1:0")?.local_addr()?,
            log: folder.path().join("log"),
            folder,
            running: None,
            invocation: String::new(),
        })
    }

    /// Replaces the file in one step, as Kubernetes does.
    pub fn mount(&mut self, invocation: &Invocation) -> Result<()> {
        self.invocation = penstock_planner::rdf::invocation_json_ld(invocation).to_string();
        let next = self.folder.path().join("next");
        fs::write(&next, &self.invocation)?;
        fs::set_permissions(&next, Permissions::from_mode(0o644))?;
        Ok(fs::rename(next, self.folder.path().join("mount").join(INVOCATION))?)
    }

    pub fn start(&mut self) -> Result<()> {
        self.kill();
        let here = self.folder.path();
        let folders = [
            ("PENSTOCK_SCRATCH", Some(here.join("scratch")), SCRATCH_PATH),
            ("PENSTOCK_VOLUMES", Some(here.join("volumes")), VOLUMES_PATH),
            ("PENSTOCK_SECRETS", self.secrets.clone(), SECRETS_PATH),
        ];
        let folders = folders.into_iter().filter_map(|(variable, folder, inside)| Some((variable, folder?, inside)));
        let name = format!("penstock-{:016x}", fastrand::u64(..));
        let mut command = match &self.program {
            Program::Command(..) => {
                let mut command = self.program.command(&[]);
                command.envs(folders.map(|(variable, folder, _)| (variable, folder)));
                command.env("PENSTOCK_INVOCATION", here.join("mount").join(INVOCATION)).process_group(0);
                command
            }
            Program::Image { .. } => {
                let volume = |folder: &Path, inside| format!("--volume={}:{inside}", folder.display());
                let restricted = ["--read-only", "--user=65532:65532", "--cap-drop=ALL", "--network=host"];
                let mut options = Vec::from(restricted.map(String::from));
                options.extend([format!("--name={name}"), "--env=PENSTOCK_LISTEN".into()]);
                options.extend(self.needs.tmp.then(|| "--tmpfs=/tmp:exec,mode=1777".into()));
                options.push(volume(&here.join("mount"), "/etc/penstock"));
                options.extend(folders.map(|(_, folder, inside)| volume(&folder, inside)));
                self.program.command(&options.into_iter().map(OsString::from).collect::<Vec<_>>())
            }
        };
        let log = File::options().create(true).append(true).open(&self.log);
        let log = log.with_context(|| format!("cannot write {}", self.log.display()))?;
        command.env("PENSTOCK_LISTEN", self.address.to_string());
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let child = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
        let mut minder = Command::new("sh");
        match &self.program {
            Program::Command(..) => minder.args(["-c", PROCESS_MINDER, "sh", &child.id().to_string()]),
            Program::Image { runner, .. } => minder.args(["-c", CONTAINER_MINDER, "sh", &name]).arg(runner),
        };
        minder.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        self.running = Some((child, minder.spawn().context("cannot run sh")?));
        Ok(())
    }

    /// Sends SIGTERM, and returns how long it may then take to end.
    pub fn terminate(&mut self) -> Result<Duration> {
        let minder = self.running.as_mut().and_then(|(_, minder)| minder.stdin.as_mut());
        minder.context("it is not running")?.write_all(b"TERM\n")?;
        Ok(self.needs.grace_period.map_or(Duration::from_secs(20), Into::into))
    }

    pub fn kill(&mut self) {
        if let Some((mut child, mut minder)) = self.running.take() {
            // Waiting for the minder closes its input.
            let _ = (minder.wait(), child.kill(), child.wait());
        }
    }

    pub fn ended(&mut self) -> Option<ExitStatus> {
        self.running.as_mut()?.0.try_wait().ok()?
    }

    /// The body of an endpoint that answers with 200.
    pub fn get(&self, path: &str) -> Result<String> {
        let config = ureq::Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
        let agent = config.timeout_global(Some(ANSWERS_WITHIN)).build().new_agent();
        let silent = || format!("{path} gives no answer at the address in PENSTOCK_LISTEN");
        let mut answer = agent.get(format!("http://{}{path}", self.address)).call().with_context(silent)?;
        let (status, body) = (answer.status(), answer.body_mut().read_to_string().with_context(silent)?);
        anyhow::ensure!(status == 200, "{path} answers {status}: {}", crate::words::shortened(body.trim()));
        Ok(body)
    }

    /// The last that it has said, as the end of a message.
    pub fn last_words(&self) -> String {
        let mut bytes = Vec::new();
        if let Ok(mut log) = File::open(&self.log) {
            let _ = (log.seek(SeekFrom::End(-4096)), log.take(4096).read_to_end(&mut bytes));
        }
        let text = String::from_utf8_lossy(&bytes).replace('\t', "  ");
        let lines: Vec<_> = text.lines().collect();
        lines[lines.len().saturating_sub(LOG_LINES)..].iter().map(|line| format!("\n  | {line}")).collect()
    }
}

impl Drop for Pod {
    fn drop(&mut self) {
        self.kill();
    }
}
