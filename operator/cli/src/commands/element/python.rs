//! Packs projects of the Python SDK.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{
    Runtime,
    image::Image,
    pack::{Build, output_of},
};

pub const RUNTIME: Runtime = Runtime { marker: "pyproject.toml", lay_out };

/// What the SDK's `_layout.py` prints.
#[derive(Deserialize)]
struct Layout {
    module: String,
    /// Where the image has the project and its packages.
    home: String,
    interpreter: String,
    /// For each path in the image, the file that goes there.
    files: BTreeMap<PathBuf, PathBuf>,
}

fn lay_out(build: &Build<'_>, image: &mut Image) -> Result<Command> {
    let own = build.project.join(".venv/bin/python");
    let python = |module: &str| {
        let mut python = Command::new(if own.exists() { &own } else { Path::new("python3") });
        python.current_dir(build.project).args(["-m", module]);
        python
    };
    let listing = output_of(python("penstock_element._layout").arg(build.scratch))
        .context("cannot list the project's files; is it installed, in its .venv or for `python3`?")?;
    let Layout { module, home, interpreter, files } = serde_json::from_str(&listing)?;
    files.iter().try_for_each(|(to, from)| image.add(from, to))?;
    let extensions = files.values().filter(|file| file.extension().is_some_and(|it| it == "so"));
    image.add_libraries_of(extensions.map(PathBuf::as_path).chain([Path::new(&interpreter)]))?;
    image.environment = vec![
        format!("PYTHONPATH={home}"),
        "SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt".into(),
        // Numerical libraries would start a thread for each of the node's cores, which spin between small batches.
        "OMP_NUM_THREADS=1".into(),
    ];
    image.entrypoint = vec![interpreter, "-m".into(), "penstock_element".into(), module.clone()];
    let mut program = python("penstock_element");
    program.arg(module);
    Ok(program)
}
