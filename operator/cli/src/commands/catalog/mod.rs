mod element;

use std::path::PathBuf;

use anyhow::{Result, bail};
use penstock_model::resources::ElementSpec;
use penstock_planner::is_shipped;
use penstock_standard::Example;
use serde_json::{Value, json};

use crate::{
    manifests::Manifests,
    output::{Output, WrongUsage},
    project::Sources,
    sheet::{Block, Sheet},
    shipped,
    words::{advice, aligned, first_sentence},
};

/// List the elements, or show what one needs, asks for and emits, with an example
#[derive(Debug, clap::Args)]
pub struct Catalog {
    /// The element to show, or words to look for in the descriptions; without either, all are listed
    element: Option<String>,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    output: Output,
}

impl Catalog {
    pub fn run(mut self) -> Result<()> {
        let is_path = |word: &mut String| {
            let is_standard = shipped::descriptions().any(|each| each.name == word);
            word == "-" || word.contains('/') || (!is_standard && PathBuf::from(&word).exists())
        };
        self.sources.paths.splice(0..0, self.element.take_if(is_path).map(PathBuf::from));
        let project = self.sources.load()?.readable()?;
        let elements = project.elements(&project.namespace);
        let wanted = self.element.as_deref().unwrap_or_default();
        let Some((name, spec)) = elements.get_key_value(wanted) else {
            let found: Vec<_> = elements.iter().filter(|(name, spec)| mentions(name, spec, wanted)).collect();
            if found.is_empty() {
                bail!(WrongUsage(format!(
                    "there is no element `{wanted}`; {}",
                    advice(wanted, elements.keys().copied())
                )));
            }
            let all: Vec<_> = found.iter().map(|(name, spec)| json!({"name": name, "spec": spec})).collect();
            return self.output.print(&json!({"elements": all}), || {
                let mut rows: Vec<_> = found.iter().map(|(name, spec)| summary(name, spec)).collect();
                rows.sort_by(|one, other| one[1].cmp(&other[1]));
                rows.insert(0, ["NAME", "CATEGORY", "DESCRIPTION"].map(Into::into).into());
                aligned(&rows, "")
            });
        };
        let example = example_text(name, spec);
        let as_json = example.and_then(|text| Manifests::built_in(text).next()).unwrap_or(Value::Null);
        let sheet = element::sheet(name, spec, example.map(Example::parse).transpose()?.as_ref());
        self.output.print(&json!({"name": name, "spec": spec, "example": as_json}), || sheet.to_text())
    }
}

/// Whether its name, title or description has each of these words, or the word's plural.
fn mentions(name: &str, spec: &ElementSpec, wanted: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        words.map(|word| word.to_lowercase().trim_end_matches('s').into()).collect()
    };
    let texts = [Some(name), spec.title.as_deref(), spec.description.as_deref()];
    let known: Vec<_> = texts.into_iter().flatten().flat_map(words).collect();
    words(wanted).iter().all(|word| known.contains(word))
}

/// The name, the category, and what it does.
fn summary(name: &str, spec: &ElementSpec) -> Vec<String> {
    let about = spec.description.as_deref().or(spec.title.as_deref()).unwrap_or_default();
    vec![name.into(), spec.category.clone().unwrap_or_else(|| element::word(&spec.role)), first_sentence(about).into()]
}

fn example_text(name: &str, spec: &ElementSpec) -> Option<&'static str> {
    let standard = shipped::descriptions().find(|each| each.name == name);
    standard.filter(|_| is_shipped(&spec.image)).map(|each| each.example)
}

/// The reference: an index named `README`, and a sheet for each element.
pub fn reference() -> Result<Vec<(String, Sheet)>> {
    let project = Sources::default().load()?;
    let elements = project.elements(&project.namespace);
    let mut rows: Vec<_> = elements.iter().map(|(name, spec)| summary(&format!("[{name}]({name}.md)"), spec)).collect();
    rows.sort_by(|one, other| one[1].cmp(&other[1]));
    let about = "A step names one of these under `element`. `penstock catalog NAME` shows the same as its page.";
    let blocks = vec![Block::Paragraph(about.into()), Block::Table(&["Element", "Category", "What it does"], rows)];
    let mut sheets = vec![("README".to_owned(), Sheet { title: "The standard elements".into(), blocks })];
    for (name, spec) in elements {
        let example = example_text(name, spec).map(Example::parse).transpose()?;
        sheets.push((name.into(), element::sheet(name, spec, example.as_ref())));
    }
    Ok(sheets)
}
