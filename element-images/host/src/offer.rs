//! The descriptions that a host publishes.

use std::{collections::BTreeSet, fs, path::Path};

use anyhow::{Context, Result, bail, ensure};
use penstock_model::resources::{Kind, Remote};
use penstock_planner::{
    Options, Workspace,
    knowledge::Knowledge,
    rdf::{self, Syntax},
    remote,
};
use serde_json::Value;

use crate::say;

pub struct Offer {
    elements: BTreeSet<String>,
    documents: Vec<Value>,
    knowledge: Knowledge,
}

impl Offer {
    pub fn new(descriptions: &str, manifests: Option<&Path>) -> Result<Self> {
        let (mut elements, mut documents) = (BTreeSet::new(), Vec::new());
        for mut element in parse(descriptions).context("the descriptions cannot be read")? {
            let name = name_of(&element).to_owned();
            element["kind"] = Kind::PipelineElement.name().into();
            // The check needs a whole URL. What is published is relative, since only a client knows how it got here.
            remote::relocate(&mut element["spec"], &Remote { url: "http://host".to_owned(), ..Remote::default() });
            if let Some(objection) = remote::objection(std::slice::from_ref(&element)) {
                say(format_args!("`{name}` is not offered: {objection}"));
                continue;
            }
            element["spec"]["remote"]["url"] = name.as_str().into();
            elements.insert(name);
            documents.push(element);
        }
        ensure!(!elements.is_empty(), "this program has no element that could run remotely");
        if let Some(path) = manifests {
            documents.extend(read(path).with_context(|| format!("cannot use {}", path.display()))?);
        }
        let namespace = Options::default().namespace;
        let knowledge = Workspace::load(&documents, &[], &[], &namespace).resources.knowledge(&namespace).clone();
        let offer = Self { elements, documents, knowledge };
        offer.describe(None, Syntax::Turtle)?;
        Ok(offer)
    }

    pub fn has(&self, element: &str) -> bool {
        self.elements.contains(element)
    }

    pub fn names(&self) -> String {
        self.elements.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
    }

    /// One element with the streams that it produces, or else everything.
    pub fn describe(&self, element: Option<&str>, syntax: Syntax) -> Result<String> {
        let belongs = |document: &Value, element: &str| match document["kind"] == Kind::EventStream.name() {
            true => document["spec"]["adapter"]["element"] == element,
            false => name_of(document) == element,
        };
        let chosen = self.documents.iter().filter(|it| element.is_none_or(|element| belongs(it, element)));
        Ok(rdf::export(&chosen.cloned().collect::<Vec<_>>(), &[], &self.knowledge, syntax)?)
    }
}

fn read(path: &Path) -> Result<Vec<Value>> {
    let documents = parse(&fs::read_to_string(path)?)?;
    let is_allowed =
        |it: &Value| [Kind::EventStream, Kind::KnowledgeGraph].iter().any(|kind| it["kind"] == kind.name());
    ensure!(documents.iter().all(is_allowed), "it may hold only EventStreams and KnowledgeGraphs");
    if let Some(objection) = remote::objection(&documents) {
        bail!(objection);
    }
    Ok(documents)
}

fn parse(yaml: &str) -> Result<Vec<Value>> {
    let documents: Vec<Value> = serde_saphyr::from_multiple(yaml)?;
    ensure!(documents.iter().all(|document| document["spec"].is_object()), "a document is no manifest");
    Ok(documents)
}

fn name_of(document: &Value) -> &str {
    document["metadata"]["name"].as_str().unwrap_or_default()
}
