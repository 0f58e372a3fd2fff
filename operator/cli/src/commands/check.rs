use anyhow::{Result, ensure};
use penstock_planner::Options;
use serde_json::json;

use crate::{
    output::{Form, Output, Reported, print, print_json, say},
    project::Sources,
    report,
    words::counted,
};

/// Find what is wrong with manifests, and point at it
#[derive(Debug, clap::Args)]
pub struct Check {
    #[command(flatten)]
    sources: Sources,
    /// Make errors of warnings
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    output: Output,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let project = self.sources.load_some()?;
        let (plan, findings) = project.check(&Options { strict: self.strict, ..project.options() });
        match self.output.form {
            Form::Json => print_json(&json!({"diagnostics": findings}))?,
            Form::Text => report::show(&findings),
        }
        ensure!(!report::has_errors(&findings), Reported);
        if self.output.form == Form::Text {
            plan.pipelines.iter().filter_map(report::obstacles).for_each(|note| say(format_args!("note: {note}")));
            let resources = project.manifests.documents.iter().filter(|each| each["kind"] != "ConfigMap").count();
            print(format!("Checked {}: {}.\n", counted(resources, "resource"), report::tally(&findings)))?;
        }
        Ok(())
    }
}
