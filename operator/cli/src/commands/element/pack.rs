//! Turns a project into an image and its manifest. What is in the image is up to its [`Runtime`](super::Runtime).

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueHint;
use serde_json::Value;

use super::{RUNTIMES, checked_elements, image::Image};
use crate::{
    manifests::{Manifests, Source, to_yaml},
    output::{WrongUsage, print},
    words::listed,
};

/// Build a project into an image archive and its manifest, without Docker
#[derive(Debug, clap::Args)]
pub struct Pack {
    /// The project's folder, or a program that is built already
    #[arg(default_value = ".", value_hint = ValueHint::AnyPath)]
    path: PathBuf,
    /// The image's name; without a tag, it gets one that changes with its content [default: `localhost/ELEMENT`]
    #[arg(long, value_name = "NAME[:TAG]")]
    image: Option<String>,
    /// Where to write ELEMENT.tar and ELEMENT.yaml [default: `dist` in the project]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    to: Option<PathBuf>,
    /// Build without optimising, which is quicker
    #[arg(long)]
    debug: bool,
}

/// What a runtime is asked to build.
pub struct Build<'a> {
    /// Absolute.
    pub project: &'a Path,
    /// An empty folder, which lasts until the image is written.
    pub scratch: &'a Path,
    pub debug: bool,
}

impl Pack {
    pub fn run(self) -> Result<()> {
        ensure!(cfg!(target_os = "linux"), "an image holds this machine's libraries, so it must be packed on Linux");
        self.image.as_deref().map(check_image_name).transpose()?;
        let path = self.path.canonicalize().with_context(|| format!("cannot read {}", self.path.display()))?;
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let mut image = Image::new()?;
        let program = if path.is_dir() {
            let Some(runtime) = RUNTIMES.iter().find(|it| path.join(it.marker).is_file()) else {
                let markers = listed(RUNTIMES.iter().map(|it| it.marker));
                bail!("{} has none of {markers}; start a project with `penstock element new`", path.display())
            };
            (runtime.lay_out)(&Build { project: &path, scratch: scratch.path(), debug: self.debug }, &mut image)?
        } else {
            image.run_program(&path)?
        };
        let mut elements = described_by(program)?;
        let first = elements.first().and_then(|it| it["metadata"]["name"].as_str());
        let name = first.context("the program describes no element")?.to_owned();

        let folder = self.to.unwrap_or_else(|| if path.is_dir() { self.path.join("dist") } else { "dist".into() });
        let folder = folder.strip_prefix(".").unwrap_or(&folder);
        let [archive, manifest] = ["tar", "yaml"].map(|ending| folder.join(format!("{name}.{ending}")));
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let tagged = image.write(&self.image.unwrap_or_else(|| format!("localhost/{name}")), &archive)?;
        elements.iter_mut().for_each(|element| element["spec"]["image"] = tagged.as_str().into());
        let text = elements.iter().map(to_yaml).collect::<Vec<_>>().join("---\n");
        fs::write(&manifest, text).with_context(|| format!("cannot write {}", manifest.display()))?;
        print(format!("Packed {tagged}\n  image:    {}\n  manifest: {}\n", archive.display(), manifest.display()))
    }
}

/// Runs a tool that must succeed, and returns its standard output. Its standard error is the user's.
pub fn output_of(command: &mut Command) -> Result<String> {
    let tool = command.get_program().display().to_string();
    let done = match command.stdin(Stdio::null()).stderr(Stdio::inherit()).output() {
        Err(why) if why.kind() == io::ErrorKind::NotFound => bail!("`{tool}` is missing; install it on the PATH"),
        done => done.with_context(|| format!("cannot run `{tool}`"))?,
    };
    ensure!(done.status.success(), "`{tool}` failed ({})", done.status);
    Ok(String::from_utf8_lossy(&done.stdout).into_owned())
}

fn described_by(mut program: Command) -> Result<Vec<Value>> {
    let text = output_of(program.arg("describe")).context("the program does not describe its elements")?;
    let mut manifests = Manifests::default();
    manifests.add(&Arc::new(Source::new("the program's description".into(), &text)), true);
    checked_elements(manifests)
}

fn check_image_name(name: &str) -> Result<()> {
    let (repository, tag) = Image::name_and_tag(name);
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-:".contains(c))
    };
    let is_valid = repository.split('/').chain(tag).all(is_part)
        && !repository.contains(|c: char| c.is_ascii_uppercase())
        && !repository.rsplit('/').next().unwrap_or_default().contains(':')
        && repository.len() <= 255
        && tag.is_none_or(|tag| tag.len() <= 128);
    ensure!(is_valid, WrongUsage(format!("`{name}` cannot name an image; write it like `registry.example/spike:2`")));
    Ok(())
}
