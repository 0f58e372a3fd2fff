use std::{fs, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueHint;
use penstock_runtime::connect::mounts::Folders;
use penstock_workbench::testing::{self, Outcome, Runner, Verdict};

use crate::{
    guest::{Hosting, LocalElement, parse_element},
    manifests,
    output::{self, Form, Output, Reported, WrongUsage},
    words::{counted, listed, printable},
};

/// Run pipelines on the events of their test files, and compare the results with what those expect
#[derive(Debug, clap::Args)]
pub struct Test {
    /// Test files, and folders to search for them
    #[arg(value_name = "PATH", default_value = ".", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Run only the tests whose name contains this; may be repeated
    #[arg(short = 'k', long = "filter", value_name = "TEXT")]
    filters: Vec<String>,
    /// Test these manifests, in place of those beside each test file; `-` is standard input; may be repeated
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    manifests: Vec<PathBuf>,
    /// Add an RDF file to the knowledge; may be repeated
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    knowledge: Vec<PathBuf>,
    /// The namespace of resources that name none [default: `default`]
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    /// Run an element of your own by this command, in place of its image; may be repeated
    #[arg(long = "element", value_name = "NAME=COMMAND", value_parser = parse_element)]
    elements: Vec<LocalElement>,
    /// Fail if a pipeline has no test
    #[arg(long, conflicts_with = "filters")]
    every_pipeline: bool,
    /// Also write the verdicts here, in JUnit's XML
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    junit: Option<PathBuf>,
    /// With `-o json`: add all that went in and came out, for the end-to-end tests
    #[arg(long, hide = true)]
    transcripts: bool,
    #[command(flatten)]
    output: Output,
}

impl Test {
    pub fn run(self) -> Result<()> {
        let found = testing::find(&self.paths);
        let host = Hosting::new(&self.elements, false, Folders::default())?;
        let mut runner = Runner {
            manifests: [self.manifests, found.others].concat(),
            knowledge: self.knowledge,
            namespace: self.namespace,
            filters: self.filters,
            with_transcripts: self.transcripts,
            ..Runner::default()
        };
        // Each test file has the manifests read again, and standard input can be read only once.
        let mut piped = tempfile::NamedTempFile::with_suffix(".yaml")?;
        for path in runner.manifests.iter_mut().filter(|path| manifests::is_stdin(path)) {
            std::io::copy(&mut std::io::stdin(), &mut piped)?;
            *path = piped.path().into();
        }
        let mut verdicts = Vec::new();
        let mut tell = |new: Vec<Verdict>| {
            let text = if self.output.form == Form::Text { describe(&new) } else { String::new() };
            verdicts.extend(new);
            output::print(text)
        };
        found.tests.iter().try_for_each(|file| tell(runner.run(file, &host)))?;
        if self.every_pipeline {
            tell(runner.untested(&self.paths))?;
        }
        if let Some(path) = &self.junit {
            fs::write(path, testing::junit(&verdicts)?).with_context(|| format!("cannot write {}", path.display()))?;
        }
        ensure!(
            !found.tests.is_empty(),
            "there is no test in {}\nA test file has `tests:`, and lies in a folder `tests` beside its manifests.",
            listed(self.paths.iter().map(|path| path.display()))
        );
        if verdicts.is_empty() {
            bail!(WrongUsage(format!("no test has a name that contains {}", listed(&runner.filters))));
        }
        let count = |outcome| verdicts.iter().filter(|verdict| verdict.outcome == outcome).count();
        let [passed, failed, errors] = [Outcome::Passed, Outcome::Failed, Outcome::Error].map(count);
        let json = serde_json::json!({"passed": passed, "failed": failed, "errors": errors, "tests": verdicts});
        self.output.print(&json, || format!("\n{passed} passed, {failed} failed, {}\n", counted(errors, "error")))?;
        ensure!(passed == verdicts.len(), Reported);
        Ok(())
    }
}

fn describe(verdicts: &[Verdict]) -> String {
    let mut lines = Vec::new();
    for of_file in verdicts.chunk_by(|one, next| one.file == next.file) {
        lines.push(of_file[0].file.clone());
        for (index, verdict) in of_file.iter().enumerate() {
            let word = match verdict.outcome {
                Outcome::Passed => "ok",
                Outcome::Failed => "FAILED",
                Outcome::Error => "ERROR",
            };
            lines.push(format!("  {word:6} {}", verdict.name));
            // An error in the manifests stops every test alike.
            if of_file[..index].last().is_none_or(|last| last.details != verdict.details) {
                lines.extend(verdict.details.iter().map(|line| format!("    {line}")));
            }
        }
    }
    lines.iter().flat_map(|line| line.chars().map(printable).chain(['\n'])).collect()
}
