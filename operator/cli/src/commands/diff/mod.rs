mod versions;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::ValueHint;
use penstock_model::resources::Kind;
use penstock_workbench::comparison::{Action, Comparison, Entry, compare};
use serde::Serialize;

use super::plan::parse_partitions;
use crate::{
    manifests::is_stdin,
    output::{Form, NotSafe, Output, Reported, WrongUsage, print, print_json},
    project::Sources,
    report::{self, Finding},
    words::{counted, printable},
};

/// Say what a change would do to running pipelines: what restarts, what state is lost, and what breaks
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exit status: 0 if the change is safe; 3 if it loses state, would wait, or breaks something that it \
                  does not edit; 1 if what it edits has errors; 2 for wrong usage.",
    mut_arg("cluster", |cluster| cluster.help("Compare with what kubectl's cluster has now")),
    mut_arg("paths", |paths| paths.required(true).help("Files and folders of the new manifests; `-` is standard input"))
)]
pub struct Diff {
    #[command(flatten)]
    sources: Sources,
    /// Compare with these manifests; what only they have counts as deleted. May be repeated
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath, conflicts_with = "cluster")]
    against: Vec<PathBuf>,
    /// Count the resources that the files' namespaces have only on the cluster as deleted
    #[arg(long, requires = "cluster", conflicts_with = "against")]
    prune: bool,
    /// How many partitions a stream's topic has [default: one, or on a cluster its readers' tasks]; may be repeated
    #[arg(long, value_name = "TOPIC=N", value_parser = parse_partitions)]
    partitions: Vec<(String, u32)>,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Json<'a> {
    safe: bool,
    changes: &'a [Entry],
    /// What is wrong with the files, and with the resources that are edited.
    diagnostics: &'a [Finding],
    /// What the comparison could not take into account.
    notes: &'a [String],
}

impl Diff {
    pub fn run(self) -> Result<()> {
        if self.sources.paths.iter().chain(&self.against).filter(|path| is_stdin(path)).count() > 1 {
            bail!(WrongUsage("standard input can give only one side".into()));
        }
        let mut versions = match (self.sources.cluster, self.against.is_empty()) {
            (true, _) => versions::on_cluster(&self.sources, self.prune)?,
            (false, false) => versions::in_files(&self.sources, &self.against)?,
            (false, true) => bail!(WrongUsage("say what to compare with: --against PATH, or --cluster".into())),
        };
        versions.partitions.extend(self.partitions);
        let Comparison { entries, findings, notes } = compare(versions);
        let is_usable = !report::has_errors(&findings);
        let changes = if is_usable { entries.as_slice() } else { &[] };
        let safe = is_usable && changes.iter().all(|entry| entry.safe);
        match self.output.form {
            Form::Json => print_json(&Json { safe, changes, diagnostics: &findings, notes: &notes })?,
            Form::Text => {
                report::show(&findings);
                ensure!(is_usable, Reported);
                print(describe(changes, &notes))?;
            }
        }
        ensure!(is_usable, Reported);
        ensure!(safe, NotSafe);
        Ok(())
    }
}

fn describe(entries: &[Entry], notes: &[String]) -> String {
    let mut lines = Vec::new();
    for Entry { resource, action, effects, errors, .. } in entries {
        let (sign, what) = match action {
            Action::Added => ('+', "is new"),
            Action::Changed => ('~', "is edited"),
            Action::Deleted => ('-', "is deleted"),
            Action::Affected => ('~', "uses something that is edited"),
            Action::Broken => ('!', "would break"),
        };
        let slash = if resource.kind == Kind::ClusterPipelineElement { "" } else { "/" };
        lines.push(format!("{sign} {} {}{slash}{} {what}", resource.kind, resource.namespace, resource.name));
        for effect in effects {
            lines.push(format!("  {} {}", if effect.kind.is_harmful() { '!' } else { ' ' }, effect.message));
        }
        lines.extend(errors.iter().map(|error| format!("  ! {}", error.message)));
    }
    lines.extend(notes.iter().map(|note| format!("note: {note}")));
    lines.push(match entries.iter().filter(|entry| !entry.safe).count() {
        _ if entries.is_empty() => "Nothing changes.".into(),
        0 => "\nSafe: no state is lost, and nothing breaks.".into(),
        count => format!("\nNot safe for {}; see the lines with `!`.", counted(count, "resource")),
    });
    let text = lines.join("\n") + "\n";
    text.chars().map(|letter| if letter == '\n' { letter } else { printable(letter) }).collect()
}
