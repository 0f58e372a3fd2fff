//! `penstock element import`: manifests for what lives elsewhere, from its description.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::ValueHint;
use penstock_runtime::connect::secrets;
use penstock_workbench::import::{Adoption, Imported, address, fetch};
use serde_json::json;

use crate::output::{Output, say};

/// Write the manifests of a remote element or producer, from the description at its URL
#[derive(Debug, clap::Args)]
pub struct Import {
    /// The element's address, or a host's for all that it has. It must answer with JSON-LD or Turtle
    #[arg(value_hint = ValueHint::Url)]
    url: String,
    /// A file with the token that the host asks for
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    #[command(flatten)]
    adoption: Adoption,
    #[command(flatten)]
    output: Output,
}

impl Import {
    pub fn run(self) -> Result<()> {
        let url = address(&self.url)?;
        let token = self.token_file.as_deref().map(token).transpose()?;
        let text = fetch(&url, token.as_deref())?;
        let imported = Imported::read(&text, Some(&url), &self.adoption, token.is_some());
        let imported = imported.with_context(|| format!("cannot import {url}"))?;
        imported.warnings.iter().for_each(|warning| say(format_args!("warning: {warning}")));
        let list = json!({"apiVersion": "v1", "kind": "List", "items": imported.manifests});
        self.output.print(&list, || imported.to_yaml())
    }
}

fn token(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let token = text.split_whitespace().next().with_context(|| format!("{} is empty", path.display()))?;
    secrets::conceal(token);
    Ok(token.to_owned())
}
