use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use penstock_planner::{
    Suggestion,
    goal::{Goal, MOST_PROPOSALS},
};
use penstock_workbench::{
    goal::{self, Answer},
    manifests::{Source, has_manifest_ending, is_stdin},
};
use serde_json::json;

use crate::{
    output::{Form, Output, Reported, WrongUsage, say},
    project::{Project, Sources},
    words::aligned,
};

/// Find pipelines that give what you want, the elements that fit after a step, or the streams that fit an element
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("question").required(true).args(["goal", "after", "streams_for"]))]
pub struct Suggest {
    #[command(flatten)]
    sources: Sources,
    /// Suggest pipelines for this, such as 'plant:temperature in °F, accuracy <= 1 K, sink dashboard', or for the goal
    /// in a YAML file; phrases may be repeated, and add up
    #[arg(long, value_name = "PHRASE|FILE")]
    goal: Vec<String>,
    /// The most pipelines to print
    #[arg(long, value_name = "COUNT", default_value_t = goal::SHOWN as u8, requires = "goal")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=MOST_PROPOSALS as i64))]
    limit: u8,
    /// Suggest elements to read this step; the pipeline may be unfinished
    #[arg(long, value_name = "STEP[.PORT]")]
    after: Option<String>,
    /// The pipeline that has the step, if there are several
    #[arg(long, value_name = "NAME", requires = "after")]
    pipeline: Option<String>,
    /// Suggest streams for this element's input
    #[arg(long, value_name = "ELEMENT")]
    streams_for: Option<String>,
    /// Which of the element's inputs [default: the first]
    #[arg(long, value_name = "NAME", requires = "streams_for")]
    input: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Suggest {
    pub fn run(self) -> Result<()> {
        let project = self.sources.load_some()?.readable()?;
        if !self.goal.is_empty() {
            return self.reach(&project);
        }
        let (workspace, options) = (&project.workspace, project.options());
        let suggestions = match (&self.after, self.streams_for.as_deref()) {
            (Some(step), _) => workspace.suggest_elements(&project.pipeline(self.pipeline.as_deref())?, step, &options),
            (None, element) => {
                let element = element.unwrap_or_default();
                workspace.suggest_streams(&project.namespace, element, self.input.as_deref(), &options)
            }
        };
        let suggestions = suggestions.map_err(|reason| anyhow!(reason))?;
        self.output.print(&json!({"suggestions": suggestions}), || {
            let section = |title: &str, fits: bool| {
                let rows: Vec<_> = suggestions.iter().filter(|each| each.fits == fits).flat_map(rows).collect();
                format!("{title}\n{}", if rows.is_empty() { "  none\n".into() } else { aligned(&rows, "  ") })
            };
            format!("{}\n{}", section("These fit", true), section("These do not", false))
        })
    }

    fn reach(&self, project: &Project) -> Result<()> {
        let answer = goal::answer(project, &read_goal(&self.goal)?, self.limit.into())?;
        let Answer { pipelines, nearest, complete } = &answer;
        self.output.print(&answer, || pipelines.iter().map(|it| format!("---\n{}", it.yaml)).collect())?;
        if !complete {
            say("note: the search reached its limit on work; a goal with fewer fields is searched further");
        }
        if pipelines.is_empty() && self.output.form == Form::Text {
            say("error: no pipeline gives this. What comes nearest:");
            for shortfall in nearest {
                say(format_args!("\n  {}\n    {}", shortfall.summary, shortfall.reasons.join("\n    ")));
            }
        }
        ensure!(!pipelines.is_empty(), Reported);
        Ok(())
    }
}

fn read_goal(given: &[String]) -> Result<Goal> {
    let is_file = |text: &&String| has_manifest_ending(Path::new(text)) || is_stdin(Path::new(text));
    match (given.iter().find(is_file), given) {
        (None, phrases) => goal::typed(&phrases.join(", ")).map_err(|reason| WrongUsage(reason.to_string()).into()),
        (Some(file), [_]) => goal::from_yaml(&Source::read(Path::new(file))?.text),
        (Some(file), _) => bail!(WrongUsage(format!("{file} holds a whole goal, so --goal cannot be repeated"))),
    }
}

fn rows(suggestion: &Suggestion) -> Vec<Vec<String>> {
    let uses = match suggestion.uses {
        0 => None,
        1 => Some("used like this once".to_owned()),
        uses => Some(format!("used like this {uses} times")),
    };
    let mut notes = uses.into_iter().chain(suggestion.notes.iter().cloned());
    let first = vec![suggestion.name.clone(), notes.next().unwrap_or_default()];
    std::iter::once(first).chain(notes.map(|note| vec![String::new(), note])).collect()
}
