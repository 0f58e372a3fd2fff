//! Runs asynchronous client libraries for a task, which is a plain thread.

use std::{sync::LazyLock, time::Duration};

use penstock_runtime::connect::Unavailable;
use tokio::runtime::{Builder, Runtime};

/// How long a server may take over a connection or a request, unless a parameter says otherwise.
pub const PATIENCE: Duration = Duration::from_secs(10);

/// Its one thread keeps connections alive while the tasks are busy elsewhere.
static RUNTIME: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).thread_name("io").enable_all().build());

/// Runs `work` on this thread, for at most `limit`. What it spawns runs on after it. `server` is for the message.
pub fn within<T>(
    limit: Duration,
    server: &str,
    work: impl Future<Output = Result<T, Unavailable>>,
) -> Result<T, Unavailable> {
    let runtime = RUNTIME.as_ref().map_err(|why| Unavailable::new(format!("no thread can be started: {why}")))?;
    let outcome = runtime.block_on(async { tokio::time::timeout(limit, work).await });
    outcome.unwrap_or_else(|_| Err(Unavailable::new(format!("{server} does not answer within {limit:?}"))))
}
