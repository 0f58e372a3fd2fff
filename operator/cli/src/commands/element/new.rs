//! Starts a project. What is in it is up to its [`Runtime`](super::Runtime).

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use clap::{ValueHint, builder::PossibleValuesParser};
use penstock_model::resources::ElementSpec;
use penstock_planner::is_resource_name;
use serde::Deserialize;

use super::{RUNTIMES, checked_elements};
use crate::{
    manifests::{self, Manifests},
    output::{WrongUsage, print, say},
    words::listed,
};

const BUILT_FROM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Start a project for an element, which builds, tests and packs as it is
#[derive(Debug, clap::Args)]
pub struct New {
    /// The element's name, and that of the new folder
    name: String,
    /// The SDK to write it with
    #[arg(long, default_value = "rust", value_parser = PossibleValuesParser::new(RUNTIMES.iter().map(|it| it.name)))]
    runtime: String,
    /// Generate typed code for the element that this manifest describes; `-` is standard input
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    from: Option<PathBuf>,
    /// A checkout of Penstock, which has the SDKs; unless stated, the one that this program was built from
    #[arg(long, env = "PENSTOCK_SDK", value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    sdk: Option<PathBuf>,
}

/// What a project is made from.
pub struct Scaffold {
    /// Small letters, digits and single hyphens, with a letter first.
    pub name: String,
    /// The absolute path of a checkout. It may hold any character, so quote it.
    pub sdk: String,
    /// The planner has found no fault with it.
    pub from: Option<ElementSpec>,
}

impl Scaffold {
    /// The name as that of a type: `PumpScore`.
    pub fn type_name(&self) -> String {
        self.name.split('-').map(capitalised).collect()
    }
}

pub fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl New {
    pub fn run(self) -> Result<()> {
        let name = &self.name;
        let is_word = name.starts_with(|c: char| c.is_ascii_lowercase()) && !name.contains('.') && !name.contains("--");
        if !(is_word && is_resource_name(name) && name.len() <= 63) {
            let rule = "use up to 63 small letters, digits and single hyphens, with a letter first, as in `pump-score`";
            bail!(WrongUsage(format!("`{name}` cannot name an element's project; {rule}")));
        }
        let runtime = RUNTIMES.iter().find(|it| it.name == self.runtime).context("there is no such runtime")?;
        let from = self.from.as_deref().map(|file| description(file, name)).transpose()?;
        let files = (runtime.scaffold)(&Scaffold { name: name.clone(), sdk: self.checkout()?, from })?;

        let folder = Path::new(name);
        let is_free = fs::read_dir(folder).map_or(!folder.exists(), |mut entries| entries.next().is_none());
        ensure!(is_free, "`{name}` exists already; remove it, or choose another name");
        for (path, text) in files {
            let path = folder.join(path);
            let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        if penstock_connectors::catalog().has(name) {
            say(format_args!("note: `{name}` is a standard element too; yours hides it wherever you apply it"));
        }
        print(format!("Made {name}/. Next:\n  cd {name}\n  {}\n  penstock element pack\n", runtime.test))
    }

    fn checkout(&self) -> Result<String> {
        let folder = self.sdk.as_deref().unwrap_or(Path::new(BUILT_FROM));
        let found = folder.canonicalize().ok().filter(|it| it.join("element-images/sdk/Cargo.toml").is_file());
        let found = found.with_context(|| match &self.sdk {
            Some(given) => format!("{} is not a checkout of Penstock; give --sdk the root of one", given.display()),
            None => "the SDKs are in Penstock's sources; clone them, and name that folder with --sdk".to_owned(),
        })?;
        found.to_str().map(str::to_owned).context("the checkout's path is not UTF-8; move it, or name another")
    }
}

/// The file's only element, or else the one of this name.
fn description(file: &Path, name: &str) -> Result<ElementSpec> {
    let elements = checked_elements(Manifests::read(&[file.to_owned()]))?;
    let named = elements.iter().find(|it| elements.len() == 1 || it["metadata"]["name"] == name);
    let file = manifests::name(file);
    match named {
        Some(element) => Ok(ElementSpec::deserialize(&element["spec"])?),
        None if elements.is_empty() => bail!("there is no PipelineElement in {file}"),
        None => {
            let names = listed(elements.iter().filter_map(|it| it["metadata"]["name"].as_str()));
            bail!("there are several elements in {file}; name the project after one of {names}")
        }
    }
}
