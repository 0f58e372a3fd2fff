use std::{fs, path::PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use penstock_planner::Code;
use penstock_workbench::diagram::{self, Direction, Form};

use crate::{
    output::{Reported, print, say},
    project::Sources,
    report,
    words::counted,
};

/// Draw a pipeline, or a sketch of one, as an event processing network
#[derive(Debug, clap::Args)]
pub struct Draw {
    #[command(flatten)]
    sources: Sources,
    /// The pipeline to draw, if there are several
    #[arg(long, value_name = "NAME")]
    pipeline: Option<String>,
    /// `svg`, `mermaid` or `dot`, on standard output; or a file that ends in .svg, .mmd or .dot
    #[arg(short, long, alias = "format", default_value = "svg", value_name = "FORM|FILE", value_parser = target)]
    output: Target,
    /// Which way events flow
    #[arg(long, value_enum, default_value = "down", value_name = "WAY")]
    direction: Direction,
}

#[derive(Clone, Debug)]
struct Target {
    form: Form,
    file: Option<PathBuf>,
}

fn target(text: &str) -> Result<Target, &'static str> {
    let (file, form) = text.rsplit_once('.').map_or((None, text), |(_, ending)| (Some(text.into()), ending));
    let form = Form::from_str(form, true);
    form.map(|form| Target { form, file })
        .map_err(|_| "write `svg`, `mermaid` or `dot`, or a file that ends in .svg, .mmd or .dot")
}

impl Draw {
    pub fn run(self) -> Result<()> {
        let project = self.sources.load_some()?.readable()?;
        let id = project.pipeline(self.pipeline.as_deref())?;
        let pipeline = project.workspace.resources.get(&id).into_iter();
        let library = project.library();
        let used: Vec<_> = pipeline.flat_map(|it| library.resources.plan(it, &library.options).diagnostics).collect();
        let (_, mut errors) = project.plan(&project.options());
        errors.retain(|it| it.is_error() && used.iter().any(|own| it.resource.as_ref() == Some(&own.resource)));
        let sketched = errors.extract_if(.., |it| it.code == Code::Sketch).count();
        report::show(&errors);

        let network = library.network(&id).map_err(|reason| anyhow!(reason))?;
        let text = diagram::draw(&network, self.output.form, self.direction)?;
        match &self.output.file {
            Some(file) => fs::write(file, text).with_context(|| format!("cannot write {}", file.display()))?,
            None => print(text)?,
        }
        if sketched > 0 {
            let steps = counted(sketched, "step");
            say(format_args!("note: this is a sketch, with {steps} to fill in; `penstock check` says what is missing"));
        }
        // Nobody expects a sketch to be sound yet.
        ensure!(errors.is_empty() || sketched > 0, Reported);
        Ok(())
    }
}
