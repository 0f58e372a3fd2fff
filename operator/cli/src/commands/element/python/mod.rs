//! Projects of the Python SDK.

mod code;
mod syntax;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use serde::Deserialize;

use self::syntax::Names;
use super::{
    Runtime,
    image::Image,
    new::Scaffold,
    pack::{Build, output_of},
};

pub const RUNTIME: Runtime = Runtime {
    name: "python",
    marker: "pyproject.toml",
    test: "python3 -m venv .venv && .venv/bin/pip install -e '.[test]' && .venv/bin/pytest",
    scaffold,
    lay_out,
};

fn scaffold(Scaffold { name, sdk, from }: &Scaffold) -> Result<Vec<(String, String)>> {
    let escaped = |byte: u8| match byte {
        b'/' | b'-' | b'_' | b'.' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let url = format!("file://{}/element-images/python", sdk.bytes().map(escaped).collect::<String>());
    let (ident, code, test) = match from {
        Some(spec) => {
            let (class, code) = code::generate(name, spec)?;
            (class, Some(code), include_str!("template/test_description.py.in"))
        }
        None => (Names::default().of_attribute(name), None, include_str!("template/test_elements.py.in")),
    };
    let filled = |text: &str| text.replace("$NAME", name).replace("$IDENT", &ident).replace("$SDK", &url);
    let mut files = vec![
        ("pyproject.toml", filled(include_str!("template/pyproject.toml.in"))),
        (".gitignore", "/.venv\n/dist\n__pycache__\n".into()),
        ("test_elements.py", filled(test)),
    ];
    match code {
        Some(code) => files.push(("elements/__init__.py", code)),
        None => files.extend([
            ("elements/__init__.py", filled(include_str!("template/elements.py.in"))),
            ("pipeline.yaml", filled(include_str!("template/pipeline.yaml"))),
            ("pumps.csv", include_str!("template/pumps.csv").into()),
        ]),
    }
    Ok(files.into_iter().map(|(path, text)| (path.to_owned(), text)).collect())
}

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
