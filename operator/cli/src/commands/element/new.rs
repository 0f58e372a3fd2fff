//! Starts a project. What is in it is up to its [`Sdk`].

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use clap::{ValueHint, builder::PossibleValuesParser};
use penstock_model::resources::ElementSpec;
use penstock_workbench::scaffold::{self, SDKS, Scaffold, Sdk};
use serde::Deserialize;

use super::checked_elements;
use crate::{
    manifests::{self, Manifests},
    output::{print, say},
    words::listed,
};

/// Start a project for an element, which builds, tests and packs as it is
#[derive(Debug, clap::Args)]
pub struct New {
    /// The element's name, and that of the new folder
    name: String,
    /// The SDK to write it with
    #[arg(long, default_value = "rust", value_parser = PossibleValuesParser::new(SDKS.iter().map(|it| it.name)))]
    runtime: String,
    /// Generate typed code for the element that this manifest describes; `-` is standard input
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    from: Option<PathBuf>,
    /// A checkout of Penstock, which has the SDKs; unless stated, the one that this program was built from
    #[arg(long, env = "PENSTOCK_SDK", value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    sdk: Option<PathBuf>,
}

impl New {
    pub fn run(self) -> Result<()> {
        let name = &self.name;
        scaffold::check_name(name)?;
        let runtime = Sdk::named(&self.runtime)?;
        let from = self.from.as_deref().map(|file| description(file, name)).transpose()?;
        let sdk = scaffold::checkout(self.sdk.as_deref())?;
        let files = (runtime.scaffold)(&Scaffold { name: name.clone(), sdk, sdk_is_here: true, from })?;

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
