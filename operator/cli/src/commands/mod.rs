//! One module for each subcommand.

mod catalog;
mod check;
mod completions;
mod dead_letters;
mod diff;
mod draw;
mod element;
mod epl;
mod explain;
mod generate;
mod infer;
mod plan;
mod rdf;
mod run;
mod schema;
mod send;
mod status;
mod suggest;
mod tail;
mod test;

use anyhow::Result;

/// Check, run and look after stream pipelines that know what their data means
#[derive(Debug, clap::Parser)]
#[command(name = "penstock", version, after_help = EXIT_STATUS)]
pub enum Command {
    Check(check::Check),
    Plan(plan::Plan),
    Run(run::Run),
    Test(test::Test),
    Diff(diff::Diff),
    Draw(draw::Draw),
    Status(status::Status),
    Tail(tail::Tail),
    DeadLetters(dead_letters::DeadLetters),
    Send(send::Send),
    Console(penstock_console::Command),
    Catalog(catalog::Catalog),
    Suggest(suggest::Suggest),
    Infer(infer::Infer),
    Element(element::Element),
    Explain(explain::Explain),
    Sparql(rdf::Sparql),
    Export(rdf::Export),
    Import(rdf::Import),
    Schema(schema::Schema),
    Completions(completions::Completions),
    #[command(hide = true)]
    Generate(generate::Generate),
    /// The console runs each SPARQL query in a process of its own
    #[command(hide = true)]
    AnswerQuery,
    /// And each preview
    #[command(hide = true)]
    AnswerPreview,
    /// And each check of a sample
    #[command(hide = true)]
    AnswerSample,
}

const EXIT_STATUS: &str = "Exit status: 0 if all is well, warnings and dead letters included; \
                           1 if the manifests or an input cannot be used, or a test fails; 2 for wrong usage; \
                           3 if `diff` finds a change that is not safe.";

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Check(command) => command.run(),
            Self::Plan(command) => command.run(),
            Self::Run(command) => command.run(),
            Self::Test(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Draw(command) => command.run(),
            Self::Status(command) => command.run(),
            Self::Tail(command) => command.run(),
            Self::DeadLetters(command) => command.run(),
            Self::Send(command) => command.run(),
            Self::Console(command) => command.run(),
            Self::Catalog(command) => command.run(),
            Self::Suggest(command) => command.run(),
            Self::Infer(command) => command.run(),
            Self::Element(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Sparql(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Import(command) => command.run(),
            Self::Schema(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::AnswerQuery => penstock_console::answer_query(),
            Self::AnswerPreview => penstock_console::answer_preview(),
            Self::AnswerSample => penstock_console::answer_sample(),
        }
    }
}
