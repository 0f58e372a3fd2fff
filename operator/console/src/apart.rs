//! Does work that cannot be bounded from within in a child process, so that the worst of it costs only that process.

use std::{
    env, fs,
    io::{self, BufRead, Read, Write},
    path::{Path, PathBuf},
    process::{self, Child, ChildStdin, Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use axum::http::StatusCode;
use serde::{Serialize, de::DeserializeOwned};
use tokio::{sync::Semaphore, task::spawn_blocking, time::timeout};

use crate::error::{Answer, Problem};

const MAX_WAIT: Duration = Duration::from_secs(25);
const MAX_ANSWER_BYTES: usize = 16 << 20;
const OUT_OF_MEMORY: i32 = 3;
const WATCH_EVERY: Duration = Duration::from_millis(5);

/// One kind of such work.
pub struct Apart {
    /// The hidden command of this program that does it.
    pub command: &'static str,
    /// What messages call it.
    pub noun: &'static str,
    /// How to make it smaller.
    pub help: &'static str,
    pub max_time: Duration,
    pub max_memory_mib: u64,
    pub processes: Semaphore,
}

impl Apart {
    /// The answer, in JSON. If the caller goes away, the child's input is closed, and it ends.
    pub async fn ask<Q: Serialize>(&'static self, question: impl FnOnce() -> Q + Send + 'static) -> Answer<Vec<u8>> {
        let noun = self.noun;
        let busy = || {
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, format!("the {noun} has to wait for others"))
                .with_help("try again")
        };
        let turn = timeout(MAX_WAIT, self.processes.acquire()).await.map_err(|_| busy())?.map_err(|_| busy())?;
        let (give, input) = tokio::sync::oneshot::channel();
        let running = spawn_blocking(move || {
            let _turn = turn;
            let mut child = self.start().with_context(|| format!("cannot start a process for the {noun}"))?;
            // A child that does not listen has ended, and its status says why.
            drop(give.send(tell(&mut child, &question()).ok()));
            self.outcome(child)
        });
        let answered = timeout(self.max_time, async {
            let _input = input.await;
            running.await.with_context(|| format!("the {noun}'s process was lost"))?
        });
        let late = format!("the {noun} took more than {} s", self.max_time.as_secs());
        answered.await.map_err(|_| Problem::invalid(late).with_help(self.help))?
    }

    fn start(&self) -> io::Result<Child> {
        // Unlike the program's path, this still leads to it after an upgrade has replaced the file.
        let running = Path::new("/proc/self/exe");
        let program = if running.exists() { PathBuf::from(running) } else { env::current_exe()? };
        let mut command = Command::new(program);
        command.arg(self.command).env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
    }

    fn outcome(&self, mut child: Child) -> Answer<Vec<u8>> {
        let (noun, mut answer) = (self.noun, Vec::new());
        // Closing its output ends a child that has more to say.
        let read = child.stdout.take().map(|output| output.take(MAX_ANSWER_BYTES as u64 + 1).read_to_end(&mut answer));
        let status = child.wait().with_context(|| format!("the {noun}'s process was lost"))?;
        let message = match status.code() {
            _ if answer.len() > MAX_ANSWER_BYTES => format!("the answer is larger than {} MiB", MAX_ANSWER_BYTES >> 20),
            Some(0) if matches!(read, Some(Ok(_))) => return Ok(answer),
            Some(OUT_OF_MEMORY) => format!("the {noun} needs more than {} MiB of memory", self.max_memory_mib),
            _ => format!("the {noun} engine failed on this {noun}"),
        };
        Err(Problem::invalid(message).with_help(self.help))
    }

    /// The child's side: reads a line of standard input, and writes the answer. It ends as soon as that input is closed.
    pub fn serve<Q: DeserializeOwned>(&'static self, answer: impl FnOnce(Q) -> Result<String>) -> Result<()> {
        let mut line = String::new();
        io::stdin().lock().read_line(&mut line)?;
        thread::spawn(|| process::exit(io::stdin().read(&mut [0]).map_or(1, |_| 2)));
        thread::spawn(|| {
            while resident_kib().is_none_or(|used| used <= self.max_memory_mib << 10) {
                thread::sleep(WATCH_EVERY);
            }
            process::exit(OUT_OF_MEMORY)
        });
        let question = serde_json::from_str(&std::mem::take(&mut line))?;
        let (answer, mut output) = (answer(question)?, io::stdout().lock());
        Ok(output.write_all(answer.as_bytes()).and_then(|()| output.flush())?)
    }
}

fn tell(child: &mut Child, question: &impl Serialize) -> io::Result<ChildStdin> {
    let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut line = serde_json::to_vec(question)?;
    line.push(b'\n');
    input.write_all(&line).map(|()| input)
}

fn resident_kib() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?.parse().ok()
}
