//! Follows the mounted invocation graph and credentials, so that a change to either needs no new pod.

use std::{
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::SystemTime,
};

use super::Stage;
use crate::{Catalog, Error, kafka::Access};

/// What tells that the mounts have changed, without reading the graph.
#[derive(Default, PartialEq)]
struct Mounts {
    file: Option<(u64, u64, SystemTime)>,
    access: Option<Access>,
}

pub(crate) struct Live {
    path: PathBuf,
    current: Mutex<Arc<Stage>>,
    seen: Mutex<Mounts>,
}

impl Live {
    pub fn new(path: PathBuf, catalog: Catalog, scratch: PathBuf) -> Result<Self, Error> {
        let stage = Stage::new(read(&path)?, Arc::new(catalog), scratch)?;
        Ok(Self { path, current: Mutex::new(Arc::new(stage)), seen: Mutex::default() })
    }

    /// The version that tasks are to run.
    pub fn current(&self) -> Arc<Stage> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Returns the new version, if there is one. One that cannot be used is reported, and the former goes on.
    pub fn look(&self) -> Option<Arc<Stage>> {
        let stage = self.current();
        let mounts = Mounts {
            file: fs::metadata(&self.path).and_then(|file| Ok((file.ino(), file.len(), file.modified()?))).ok(),
            access: Access::load(&stage.invocation.kafka, &stage.invocation.kafka_security).ok(),
        };
        let is_rotated = mounts.access.as_ref() != Some(&stage.access);
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if *seen == mounts {
            return None;
        }
        *seen = mounts;

        let take = |text: String| (is_rotated || text != stage.text).then(|| stage.successor(text)).transpose();
        let next = read(&self.path).and_then(take);
        let problem = next.as_ref().err().map(|why| format!("a change is not in effect, since {why}"));
        problem.iter().for_each(|problem| tracing::error!("{problem}"));
        stage.health.set_change_problem(problem);
        // A bad graph must not keep good credentials out.
        let next = Arc::new(next.or_else(|_| take(stage.text.clone())).ok()??);
        tracing::info!(revision = next.revision(), new_credentials = is_rotated, "taking in a change");
        *self.current.lock().unwrap_or_else(PoisonError::into_inner) = next.clone();
        Some(next)
    }
}

fn read(path: &Path) -> Result<String, Error> {
    fs::read_to_string(path).map_err(|why| Error::Invocation(format!("{}: {why}", path.display())))
}

#[cfg(test)]
mod tests {
    use penstock_model::invocation::Invocation;

    use super::*;

    #[test]
    fn only_a_change_that_can_be_run_is_taken_in() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("invocation");
        let mount = |invocation: &Invocation| {
            fs::write(folder.path().join("next"), serde_json::to_string(invocation).unwrap()).unwrap();
            fs::rename(folder.path().join("next"), &path).unwrap();
        };
        let first = Invocation { tasks: 1, ..Invocation::default() };
        mount(&first);
        let live = Live::new(path.clone(), Catalog::default(), folder.path().into()).unwrap();
        let problems = || live.current().health.findings().problems.join("\n");
        assert!(live.look().is_none());

        mount(&Invocation { tasks: 2, ..first.clone() });
        assert!(live.look().is_none() && problems().contains("not in effect"));

        let second = Invocation { until: Some(Default::default()), ..first };
        mount(&second);
        assert!(live.look().is_some() && live.look().is_none() && !problems().contains("not in effect"));
        assert_eq!(live.current().invocation, second);
    }
}
