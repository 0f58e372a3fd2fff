//! Runs users' queries in child processes, so that the worst of them costs the server only that process.

pub(super) mod worker;

use std::{
    env,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdin, Command, Stdio},
    time::Duration,
};

use anyhow::Context;
use axum::http::StatusCode;
use penstock_model::resources::Kind;
use penstock_workbench::{descriptions, project::Project};
use tokio::{sync::Semaphore, task::spawn_blocking, time::timeout};

use self::worker::{MAX_MEMORY_MIB, OUT_OF_MEMORY, Question};
use crate::error::{Answer, Problem};

static PROCESSES: Semaphore = Semaphore::const_new(2);
const MAX_WAIT: Duration = Duration::from_secs(25);
/// For reading the knowledge too. The planner gives the query itself less.
const MAX_TIME: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: usize = 16 << 20;
const NARROW_IT: &str = "join its patterns by shared variables, or add a LIMIT";

pub fn question(query: String, project: &Project) -> Question {
    let documents = project.manifests.documents.iter().filter(|document| {
        [Kind::KnowledgeGraph.name(), "ConfigMap"].iter().any(|kind| document["kind"] == *kind)
            && document["metadata"]["namespace"].as_str().is_none_or(|home| home == project.namespace)
    });
    let (namespace, descriptions) = (project.namespace.clone(), descriptions::documents(project, true));
    Question { query, namespace, descriptions, knowledge: documents.cloned().collect() }
}

/// The answer, in JSON. If the caller goes away, the child's input is closed, and it ends.
pub async fn ask(question: impl FnOnce() -> Question + Send + 'static) -> Answer<Vec<u8>> {
    let busy = || Problem::new(StatusCode::SERVICE_UNAVAILABLE, "other queries are running").with_help("try again");
    let turn = timeout(MAX_WAIT, PROCESSES.acquire()).await.map_err(|_| busy())?.map_err(|_| busy())?;
    let (give, input) = tokio::sync::oneshot::channel();
    let running = spawn_blocking(move || {
        let _turn = turn;
        let mut child = start().context("cannot start a process for the query")?;
        // A child that does not listen has ended, and its status says why.
        drop(give.send(tell(&mut child, &question()).ok()));
        outcome(child)
    });
    let answered = timeout(MAX_TIME, async {
        let _input = input.await;
        running.await.context("the query's process was lost")?
    });
    let late = format!("the query took more than {} s", MAX_TIME.as_secs());
    answered.await.map_err(|_| Problem::invalid(late).with_help(NARROW_IT))?
}

fn start() -> io::Result<Child> {
    // Unlike the program's path, this still leads to it after an upgrade has replaced the file.
    let running = Path::new("/proc/self/exe");
    let program = if running.exists() { PathBuf::from(running) } else { env::current_exe()? };
    let mut command = Command::new(program);
    command.arg("answer-query").env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
}

fn tell(child: &mut Child, question: &Question) -> io::Result<ChildStdin> {
    let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut line = serde_json::to_vec(question)?;
    line.push(b'\n');
    input.write_all(&line).map(|()| input)
}

fn outcome(mut child: Child) -> Answer<Vec<u8>> {
    let mut answer = Vec::new();
    // Closing its output ends a child that has more to say.
    let read = child.stdout.take().map(|output| output.take(MAX_ANSWER_BYTES as u64 + 1).read_to_end(&mut answer));
    let status = child.wait().context("the query's process was lost")?;
    let message = match status.code() {
        _ if answer.len() > MAX_ANSWER_BYTES => format!("the answer is larger than {} MiB", MAX_ANSWER_BYTES >> 20),
        Some(0) if matches!(read, Some(Ok(_))) => return Ok(answer),
        Some(OUT_OF_MEMORY) => format!("the query needs more than {MAX_MEMORY_MIB} MiB of memory"),
        _ => "the query engine failed on this query".into(),
    };
    Err(Problem::invalid(message).with_help(NARROW_IT))
}
