//! The commands that speak RDF.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{ValueEnum, ValueHint};
use penstock_planner::rdf::{self, Answer, Syntax};
use penstock_workbench::descriptions::documents;
use penstock_workbench::import::with_help;
use serde_json::json;

use super::plan::invocations;
use crate::{
    manifests::{self, Source, to_yaml},
    output::{Output, Reported, print},
    project::{Sources, read_rdf},
    report,
    words::aligned,
};

/// Query the knowledge and the descriptions of all streams, elements and pipelines
#[derive(Debug, clap::Args)]
pub struct Sparql {
    /// A SPARQL query, or `@FILE` for the query in a file. The namespace's prefixes need not be declared
    query: String,
    /// Also see the facts and classes that follow from the knowledge's axioms
    #[arg(long)]
    inferred: bool,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    output: Output,
}

/// Write streams, elements and pipelines as RDF, or one pipeline for Esper
#[derive(Debug, clap::Args)]
pub struct Export {
    #[command(flatten)]
    sources: Sources,
    /// Also write the invocation graph of every stage
    #[arg(long)]
    invocations: bool,
    /// Also write the standard elements
    #[arg(long)]
    catalog: bool,
    /// The syntax
    #[arg(short, long, value_enum, default_value = "turtle", value_name = "SYNTAX")]
    output: RdfForm,
    /// Write a pipeline as a module of Esper's EPL, in place of RDF
    #[arg(long, conflicts_with_all = ["invocations", "catalog", "output"])]
    epl: bool,
    /// With --epl: the pipeline, if there are several
    #[arg(long, value_name = "NAME", requires = "epl")]
    pipeline: Option<String>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum RdfForm {
    Turtle,
    #[value(alias = "json")]
    Jsonld,
}

/// Turn descriptions in RDF back into manifests
#[derive(Debug, clap::Args)]
pub struct Import {
    /// Turtle, N-Triples, JSON-LD or RDF/XML, plain or gzip
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    output: Output,
}

impl Sparql {
    pub fn run(self) -> Result<()> {
        let query = match self.query.strip_prefix('@') {
            Some(path) => Source::read(path.as_ref())?.text,
            None => self.query,
        };
        let project = self.sources.load()?.readable()?;
        let knowledge = project.workspace.resources.knowledge(&project.namespace);
        let knowledge = if self.inferred { &knowledge.written_out()? } else { knowledge };
        match rdf::query(&query, &documents(&project, true), knowledge).map_err(with_help)? {
            Answer::Rows { variables, rows, json } => {
                self.output.print(&json, || aligned(&[vec![variables], rows].concat(), ""))
            }
            Answer::Boolean(holds) => {
                self.output.print(&json!({"head": {}, "boolean": holds}), || format!("{holds}\n"))
            }
            Answer::Turtle(text) => self.output.print(&json!({"turtle": text}), || text.clone()),
        }
    }
}

impl Export {
    pub fn run(self) -> Result<()> {
        let project = if self.catalog { self.sources.load() } else { self.sources.load_some() }?;
        if self.epl {
            return super::epl::export(&project, self.pipeline.as_deref());
        }
        let (plan, findings) = project.plan(&project.options());
        report::show(&findings);
        ensure!(!report::has_errors(&findings), Reported);
        let invocations = if self.invocations { invocations(&plan) } else { Vec::new() };
        let knowledge = project.workspace.resources.knowledge(&project.namespace);
        let syntax = match self.output {
            RdfForm::Turtle => Syntax::Turtle,
            RdfForm::Jsonld => Syntax::JsonLd,
        };
        print(rdf::export(&documents(&project, self.catalog), &invocations, knowledge, syntax).map_err(with_help)?)
    }
}

impl Import {
    pub fn run(self) -> Result<()> {
        let name = manifests::name(&self.file);
        let items = rdf::import(&name, &read_rdf(&self.file)?)
            .map_err(with_help)
            .with_context(|| format!("cannot import {name}"))?;
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
        self.output.print(&list, || items.iter().map(to_yaml).collect::<Vec<_>>().join("---\n"))
    }
}
