//! Pipeline tests: given events and expected results, run on the real planner and engine with a clock of their own.

mod difference;
mod expected;
mod file;
mod giving;
mod host;
mod junit;
mod part;
mod recording;
mod shape;
mod trial;
mod values;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    time::Instant,
};

use annotate_snippets::Renderer;
use penstock_model::resources::{API_VERSION, Kind};
use penstock_planner::{Resource, ResourceId, SingleProcess};
use serde::Serialize;

use self::{
    file::{Test, TestFile},
    part::{Checked, Part, invalid},
    trial::{Transcript, Trial},
};
pub use self::{
    host::{Guests, Host},
    junit::junit,
};
use crate::{
    manifests::{self, Manifests, Source, files},
    project::{Project, Sources},
    report::Finding,
    words::advice,
};

/// The ending of a test file that kubectl passes over, wherever it lies.
const ENDING: &str = "test";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Passed,
    Failed,
    /// It could not be run.
    Error,
}

#[derive(Serialize)]
pub struct Verdict {
    pub file: String,
    pub name: String,
    pub pipeline: Option<String>,
    pub outcome: Outcome,
    /// The difference or the errors, line by line.
    pub details: Vec<String>,
    pub seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    transcript: Option<Transcript>,
}

impl Verdict {
    fn error(file: &str, name: &str, findings: &[Finding]) -> Self {
        let text: Vec<_> = findings.iter().map(|finding| finding.render(&Renderer::plain())).collect();
        let details = text.iter().flat_map(|text| text.lines()).map(str::to_owned).collect();
        let (file, name) = (file.to_owned(), name.to_owned());
        Self { file, name, pipeline: None, outcome: Outcome::Error, details, seconds: 0.0, transcript: None }
    }
}

/// What the paths of a command line hold.
#[derive(Default)]
pub struct Found {
    pub tests: Vec<PathBuf>,
    /// Files that were named, and are no tests.
    pub others: Vec<PathBuf>,
}

pub fn find(paths: &[PathBuf]) -> Found {
    let has_ending = |path: &Path, wanted: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
    let is_yaml = |path: &Path| has_ending(path, "yaml") || has_ending(path, "yml");
    let mut found = Found::default();
    for files::Found { path, is_named } in files::find_by(paths, |path| is_yaml(path) || has_ending(path, ENDING)) {
        // Where a test is to be expected, a file whose `tests` is misspelt must not be passed over.
        let has_name = has_ending(&path, ENDING) || has_ending(&path.with_extension(""), ENDING);
        let is_meant = is_named || has_name || file::is_in_tests(&path);
        match Source::read(&path).ok() {
            Some(source) if source.holds_tests() => found.tests.push(path),
            Some(source) if source.text.contains("\ntests:") && source.text.contains(API_VERSION) => {
                found.tests.push(path)
            }
            Some(source) if source.text.contains("apiVersion") => found.others.extend(is_named.then_some(path)),
            _ => found.tests.extend(is_meant.then_some(path)),
        }
    }
    found
}

/// Runs test files, and remembers which pipelines they were about.
#[derive(Default)]
pub struct Runner {
    /// If there are any, they take the place of every file's own.
    pub manifests: Vec<PathBuf>,
    pub knowledge: Vec<PathBuf>,
    pub namespace: Option<String>,
    /// A test runs if its name contains one of these, or there are none.
    pub filters: Vec<String>,
    pub with_transcripts: bool,
    /// Each pipeline's file and name.
    pub tested: HashSet<(PathBuf, String)>,
}

impl Runner {
    pub fn run(&mut self, path: &Path, host: &dyn Host) -> Vec<Verdict> {
        let name = manifests::name(path);
        let files = match read(path) {
            Ok(files) => files,
            Err(finding) => return vec![Verdict::error(&name, "the file can be read", &[*finding])],
        };
        let mut verdicts = Vec::new();
        for TestFile { manifests, knowledge, mut tests } in files {
            let is_wanted = |name: &str| self.filters.iter().any(|it| name.to_lowercase().contains(&it.to_lowercase()));
            tests.retain(|test| self.filters.is_empty() || is_wanted(&test.name));
            if tests.is_empty() {
                continue;
            }
            let own = manifests.unwrap_or_else(|| vec![file::folder_of_manifests(path)]);
            let (project, sources) = self.load(&own, &knowledge);
            let project = host.describe(project, &sources);
            for test in &tests {
                let began = Instant::now();
                let verdict = match &project {
                    Ok(project) => self.run_one(&name, test, project, host),
                    Err(why) => Err(test.failure(why)),
                };
                let verdict = verdict.unwrap_or_else(|finding| Verdict::error(&name, &test.name, &[*finding]));
                verdicts.push(Verdict { seconds: began.elapsed().as_secs_f64(), ..verdict });
            }
        }
        verdicts
    }

    fn load(&self, own: &[PathBuf], knowledge: &[PathBuf]) -> (Project, Sources) {
        let paths = if self.manifests.is_empty() { own } else { &self.manifests };
        let sources = Sources { knowledge: [&self.knowledge, knowledge].concat(), ..Sources::default() };
        (sources.project(Manifests::read(paths), self.namespace.clone()), sources)
    }

    fn run_one(&mut self, file: &str, test: &Test, project: &Project, host: &dyn Host) -> Checked<Verdict> {
        let id = match chosen(test, project) {
            Err(_) if project.manifests.has_gaps => {
                return Ok(Verdict::error(file, &test.name, &project.manifests.findings));
            }
            id => id?,
        };
        self.tested.extend(identities(project).filter(|(_, name)| *name == id.name));
        let places = test.script.iter().flat_map(|act| &act.expect).map(|(step, _)| step.word().map(str::to_owned));
        let process = SingleProcess { observed: places.collect::<Checked<_>>()?, is_live: false };
        let (pipeline, _, mut findings) = project.plan_alone(Some(&id), process, false);
        findings.retain(Finding::is_error);
        let mut verdict = Verdict { pipeline: Some(id.name), ..Verdict::error(file, &test.name, &findings) };
        if let Some(pipeline) = pipeline.filter(|_| findings.is_empty()) {
            let mut trial = Trial::new(test, project, &pipeline, host, self.with_transcripts)?;
            verdict.details = trial.play()?;
            verdict.outcome = if verdict.details.is_empty() { Outcome::Passed } else { Outcome::Failed };
            verdict.transcript = self.with_transcripts.then(|| trial.transcript(project));
        }
        Ok(verdict)
    }

    /// An error for each pipeline in these paths that no test was about.
    pub fn untested(&self, paths: &[PathBuf]) -> Vec<Verdict> {
        let (project, _) = self.load(paths, &[]);
        let lacking = identities(&project).filter(|pipeline| !self.tested.contains(pipeline));
        let verdict = |(file, name): (PathBuf, String)| {
            let finding = invalid(Finding::of_file(&file, format!("no test runs the pipeline `{name}`"), None));
            Verdict::error(&manifests::name(&file), &format!("{name} has a test"), &[*finding])
        };
        lacking.map(verdict).collect()
    }
}

/// A file may have several documents.
fn read(path: &Path) -> Checked<Vec<TestFile>> {
    let refuse = |message| invalid(Finding::of_file(path, message, None));
    let documents = Part::documents(Source::read(path).map_err(|why| refuse(format!("{why:#}")))?)?;
    if documents.is_empty() {
        return Err(refuse("this file has no tests".into()));
    }
    documents.iter().map(TestFile::read).collect()
}

fn chosen(test: &Test, project: &Project) -> Checked<ResourceId> {
    let wanted = test.pipeline.as_ref().map(Part::word).transpose()?;
    project.pipeline(wanted).map_err(|_| {
        let ids =
            project.workspace.resources.iter().map(|resource| &resource.id).filter(|id| id.kind == Kind::Pipeline);
        let names: Vec<_> = ids.map(|id| id.name.as_str()).collect();
        let at = test.pipeline.as_ref().unwrap_or(&test.at);
        match wanted {
            _ if names.is_empty() => at.error("the manifests have no Pipeline", "name their files under `manifests`"),
            Some(name) if names.contains(&name) => at.error("several namespaces have it", "write NAMESPACE/NAME"),
            Some(name) => at.error(format!("there is no pipeline `{name}`"), advice(name, names)),
            None => at.error("there are several pipelines", format!("add `pipeline`; {}", advice("", names))),
        }
    })
}

/// The file and the name of each pipeline.
fn identities(project: &Project) -> impl Iterator<Item = (PathBuf, String)> {
    let documents = project.manifests.documents.iter().zip(&project.manifests.origins);
    documents.filter(|(document, _)| document["kind"] == Kind::Pipeline.name()).filter_map(|(document, origin)| {
        let file = Path::new(origin.file());
        let id = Resource::parse(document, &project.namespace)?.id;
        Some((file.canonicalize().unwrap_or(file.into()), id.name))
    })
}
