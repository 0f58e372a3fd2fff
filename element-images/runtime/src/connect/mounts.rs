//! Where a step finds the Secrets, claims and ConfigMaps that its parameters name.

use std::{env, path::PathBuf, sync::OnceLock};

use penstock_model::invocation::{CLAIMS, CONFIG_MAPS, SECRETS_PATH, VOLUMES_PATH};

/// What stands in for a pod's mounts in a process that is in none.
#[derive(Default)]
pub struct Folders {
    pub secrets: Option<PathBuf>,
    pub volumes: Option<PathBuf>,
}

static FOLDERS: OnceLock<Folders> = OnceLock::new();

impl Folders {
    /// Only the first call counts.
    pub fn install(self) {
        FOLDERS.get_or_init(|| self);
    }
}

/// The folder of a `volumeClaim` parameter.
pub fn claim(name: &str) -> PathBuf {
    volumes().join(CLAIMS).join(name)
}

/// The folder of a `configMap` parameter, with a file for each key.
pub fn config_map(name: &str) -> PathBuf {
    volumes().join(CONFIG_MAPS).join(name)
}

pub(super) fn is_in_pod() -> bool {
    FOLDERS.get().is_none()
}

pub(super) fn secret(name: &str) -> PathBuf {
    root(|folders| &folders.secrets, "PENSTOCK_SECRETS", SECRETS_PATH).join(name)
}

fn volumes() -> PathBuf {
    root(|folders| &folders.volumes, "PENSTOCK_VOLUMES", VOLUMES_PATH)
}

fn root(installed: fn(&Folders) -> &Option<PathBuf>, variable: &str, in_pod: &str) -> PathBuf {
    let installed = FOLDERS.get().and_then(|folders| installed(folders).clone());
    installed.or_else(|| env::var_os(variable).map(PathBuf::from)).unwrap_or_else(|| in_pod.into())
}
