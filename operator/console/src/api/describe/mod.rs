//! The description editor: streams from samples, scaffolds for new elements, and imports.

mod columns;
mod decode;
mod import;
mod infer;
mod samples;
mod scaffold;
mod upload;

use axum::{
    Router,
    routing::{get, post, put},
};
use penstock_planner::{Diagnostic, Resource};
use penstock_workbench::{manifests::Manifests, project::Project, report::Finding};

pub use self::{decode::answer_sample, import::Imports};
use crate::{
    Console,
    error::{Answer, Problem},
};

/// The command line's advice, and what the page calls the same thing.
const CONTROLS: [(&str, &str); 18] = [
    ("add a `timezone`", "choose a “Time zone”"),
    ("its name: means", "its name: meaning"),
    ("rename it, or add --format", "choose its “Format”"),
    ("add --no-header", "switch on “No header row”"),
    ("say which with --separator", "choose its “Separator”"),
    ("Add --decimal point", "As “Decimal sign”, choose the point"),
    ("--decimal comma", "the comma"),
    ("name its encoding, as in --encoding windows-1251", "choose its “Encoding”"),
    ("pass it with --token-file", "enter it as “Token”"),
    ("use --token-file", "enter a “Token”"),
    ("pass --token-secret SECRET/KEY", "name that as “Secret with the token”"),
    ("with --at URL", "as “Address from the cluster”"),
    ("--at is", "“Address from the cluster” is"),
    ("with --prefix", "with a “Name prefix”"),
    ("name it with --broker", "choose it as “Broker”"),
    ("; for a file, use `penstock import`", ""),
    ("give --sdk the root of one", "enter the root of one"),
    ("with --runtime rust or python", "in Rust or Python"),
];

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/describe/infer", post(infer::infer))
        .route("/describe/decode", post(decode::decode))
        .route("/describe/samples", get(samples::list))
        .route("/describe/sample", get(samples::start))
        .route("/describe/samples/{stream}", put(samples::keep))
        .route("/describe/scaffold", get(scaffold::choices).post(scaffold::archive))
        .route("/describe/import", get(import::reach).post(import::import))
}

fn for_the_page(message: &str) -> String {
    CONTROLS.iter().fold(message.to_owned(), |message, (flag, control)| message.replace(flag, control))
}

/// What the workbench finds wrong with a user's input.
fn refusal(error: anyhow::Error) -> Problem {
    let text = for_the_page(&format!("{error:#}"));
    match text.split_once('\n') {
        Some((message, help)) => Problem::invalid(message).with_help(help.trim_start_matches("help: ")),
        None => Problem::invalid(text),
    }
}

/// The resource in a text, unless it has an error that nothing else could mend.
fn draft(project: &Project, yaml: &str) -> Answer<Resource> {
    let resource = Manifests::built_in(yaml).find_map(|document| Resource::parse(&document, &project.namespace));
    let resource = resource.ok_or_else(|| Problem::invalid("this is not a manifest of Penstock"))?;
    let mut errors = project.workspace.resources.plan(&resource, &project.options()).diagnostics;
    errors.retain(|it| it.is_error() && !it.waiting);
    if errors.is_empty() { Ok(resource) } else { Err(faulty(errors)) }
}

fn faulty(diagnostics: Vec<Diagnostic>) -> Problem {
    let errors = diagnostics.into_iter().filter(Diagnostic::is_error).map(Finding::from);
    Problem::invalid("the description has errors").with_diagnostics(errors.collect())
}
