use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use clap::{Arg, CommandFactory};
use penstock_planner::{Code, rdf};

use super::{Command, catalog};
use crate::sheet::{Block, Sheet};

/// Write the generated pages of the manual, and the vocabulary
#[derive(Debug, clap::Args)]
pub struct Generate {
    /// The root of the repository
    root: PathBuf,
}

impl Generate {
    pub fn run(self) -> Result<()> {
        let elements = catalog::reference()?.into_iter().map(|(name, sheet)| (format!("elements/{name}"), sheet));
        let sheets = elements.chain([("cli-reference".into(), commands()), ("errors".into(), codes())]);
        let pages = sheets.map(|(name, sheet)| (format!("docs/{name}.md"), sheet.to_markdown()));
        let vocabulary = rdf::generated_files().into_iter().map(|(path, text)| (path.to_owned(), text));
        for (path, text) in pages.chain(vocabulary) {
            let path = self.root.join(path);
            let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

fn commands() -> Sheet {
    let mut root = Command::command().disable_help_subcommand(true);
    root.build();
    let mut blocks = vec![Block::Paragraph("Every command and option. [cli.md](cli.md) shows how to use them.".into())];
    add_subcommands(&mut root, "penstock", &mut blocks);
    Sheet { title: "Command reference".into(), blocks }
}

fn add_subcommands(parent: &mut clap::Command, name: &str, blocks: &mut Vec<Block>) {
    for command in parent.get_subcommands_mut().filter(|command| !command.is_hide_set()) {
        let name = format!("{name} {}", command.get_name());
        if command.is_subcommand_required_set() {
            add_subcommands(command, &name, blocks);
            continue;
        }
        let usage = command.render_usage().to_string();
        let options = command.get_arguments().filter(|argument| argument.get_id() != "help").map(option_row).collect();
        blocks.extend([
            Block::Heading(name),
            Block::Paragraph(command.get_about().map(|about| format!("{about}.")).unwrap_or_default()),
            Block::Code("text", format!("{}\n", usage.trim_start_matches("Usage: "))),
            Block::Table(&["Argument", "Meaning"], options),
        ]);
    }
}

fn option_row(argument: &Arg) -> Vec<String> {
    let short = argument.get_short().map(|short| format!("`-{short}`, ")).unwrap_or_default();
    let mut meaning = argument.get_help().map(ToString::to_string).unwrap_or_default();
    if argument.get_action().takes_values() && !argument.is_hide_possible_values_set() {
        let values: Vec<_> =
            argument.get_possible_values().iter().map(|value| format!("`{}`", value.get_name())).collect();
        meaning.extend((!values.is_empty()).then(|| format!(" [{}]", values.join(", "))));
        meaning.extend(argument.get_default_values().iter().map(|value| format!(" [default: `{}`]", value.display())));
    }
    meaning.extend(argument.get_env().map(|name| format!(" [default: `${}`]", name.display())));
    vec![format!("{short}`{argument}`"), meaning]
}

fn codes() -> Sheet {
    let about =
        "Each error and warning about a manifest has one of these codes. `penstock explain CODE` says the same.";
    let explained = |code: &Code| [Block::Heading(code.to_string()), Block::Paragraph(code.explanation().into())];
    let blocks = std::iter::once(Block::Paragraph(about.into())).chain(Code::ALL.iter().flat_map(explained)).collect();
    Sheet { title: "Error codes".into(), blocks }
}
