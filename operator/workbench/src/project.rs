//! The resources that a command works on, from files, from a cluster, or from both.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{LazyLock, OnceLock},
    thread,
};

use anyhow::{Result, bail, ensure};
use clap::{ArgGroup, ValueHint};
use penstock_model::resources::{ElementSpec, Kind};
use penstock_planner::{
    Code, Diagnostic, Options, PipelinePlan, Plan, ResourceId, Severity, SingleProcess, Spec, Workspace,
    draft::Library, knowledge::Graph,
};
use serde_json::Value;

use crate::{
    cluster::{
        self,
        stored::{Stored, identity},
    },
    manifests::{self, Manifests},
    output::{Reported, WrongUsage},
    report::{self, Finding},
    shipped,
    words::{advice, listed},
};

const MAX_RDF_BYTES: u64 = 64 << 20;
/// The file that findings name for the text given to [`Project::with`].
pub const DRAFT: &str = "<draft>";

static STANDARD: LazyLock<Vec<Value>> =
    LazyLock::new(|| shipped::descriptions().flat_map(|each| Manifests::built_in(each.manifest)).collect());

#[derive(Debug, Default, clap::Args)]
#[command(group(ArgGroup::new("which").args(["kubeconfig", "context"]).multiple(true).requires("cluster")))]
pub struct Sources {
    /// Files and folders of manifests; `-` is standard input
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Add an RDF file to the knowledge; may be repeated
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub knowledge: Vec<PathBuf>,
    /// The namespace of resources that name none [default: that of kubectl's context with --cluster, else `default`]
    #[arg(short, long, value_name = "NAME")]
    pub namespace: Option<String>,
    /// Also read the namespace's resources from kubectl's cluster; a file replaces the resource of its name
    #[arg(long)]
    pub cluster: bool,
    #[command(flatten)]
    pub access: cluster::Access,
}

pub struct Project {
    pub namespace: String,
    /// Those from files come first.
    pub manifests: Manifests,
    /// The standard elements that no document replaces.
    pub catalog: Vec<Value>,
    pub workspace: Workspace,
    library: OnceLock<Library>,
}

impl Sources {
    /// For a command that has nothing to do without manifests.
    pub fn load_some(&self) -> Result<Project> {
        if self.paths.is_empty() && !self.cluster {
            bail!(WrongUsage("name a file or folder of manifests, or add --cluster".into()));
        }
        let mut project = self.load()?;
        let Manifests { documents, findings, others, .. } = &mut project.manifests;
        if let [first, ..] = &self.paths[..]
            && documents.is_empty()
            && findings.is_empty()
            && *others == 0
        {
            let message = format!("there is no manifest in {}", listed(self.paths.iter().map(|p| manifests::name(p))));
            let help = "in a folder, the files that end in .yaml, .yml or .json are read";
            findings.push(Finding::of_file(first, message, first.is_dir().then(|| help.into())));
        }
        Ok(project)
    }

    pub fn load(&self) -> Result<Project> {
        // Parsed meanwhile, since it is a third of a check's work. If no thread is to be had, it is parsed when needed.
        let _ = thread::Builder::new().spawn(|| LazyLock::force(&STANDARD));
        let mut manifests = Manifests::read(&self.paths);
        let mut namespace = self.namespace.clone();
        if self.cluster {
            let stored = self.access.visit(namespace, async |cluster| {
                let mut stored = Stored::new(cluster);
                stored.read(cluster, &cluster.namespace, &manifests.documents).await?;
                Ok(stored)
            })?;
            manifests.documents.extend(stored.documents_beside(&manifests.documents));
            namespace = Some(stored.namespace);
        }
        Ok(self.project(manifests, namespace))
    }

    /// These manifests, with the knowledge that the command line names and the standard catalog.
    pub fn project(&self, mut manifests: Manifests, namespace: Option<String>) -> Project {
        let namespace = namespace.unwrap_or_else(|| Options::default().namespace);
        let mut graphs = Vec::new();
        for path in &self.knowledge {
            match read_graph(path) {
                Ok(graph) => graphs.push(graph),
                Err(finding) => manifests.add_gap(*finding),
            }
        }
        Project::assemble(manifests, namespace, &graphs, &Workspace::default())
    }
}

pub fn read_rdf(path: &Path) -> Result<Vec<u8>> {
    manifests::read_bytes(path, MAX_RDF_BYTES)
}

fn read_graph(path: &Path) -> Result<Graph, Box<Finding>> {
    let bytes = read_rdf(path).map_err(|error| Finding::of_file(path, format!("{error:#}"), None))?;
    Graph::from_document(&manifests::name(path), &bytes).map_err(|problem| {
        let line = problem.line.map(|line| line as usize);
        Finding { line, column: line.and(Some(1)), ..Finding::of_file(path, problem.message, problem.help) }.into()
    })
}

impl Project {
    /// These manifests with the standard catalog. Knowledge that `earlier` has parsed is not parsed again.
    pub fn new(manifests: Manifests, namespace: String, earlier: Option<&Self>) -> Self {
        let nothing = Workspace::default();
        Self::assemble(manifests, namespace, &[], earlier.map_or(&nothing, |earlier| &earlier.workspace))
    }

    fn assemble(manifests: Manifests, namespace: String, graphs: &[Graph], earlier: &Workspace) -> Self {
        let is_replaced = |element: &Value| {
            let mut same_kind = manifests.documents.iter().filter(|document| document["kind"] == element["kind"]);
            same_kind.any(|document| document["metadata"]["name"] == element["metadata"]["name"])
        };
        let catalog: Vec<_> = STANDARD.iter().filter(|element| !is_replaced(element)).cloned().collect();
        let workspace = earlier.reload(&manifests.documents, &catalog, graphs, &namespace);
        Self { namespace, manifests, catalog, workspace, library: OnceLock::new() }
    }

    /// This project with the manifests of a text on top. They come first, and only they have origins.
    pub fn with(&self, yaml: &str) -> Self {
        let mut manifests = Manifests::of_text(DRAFT, yaml);
        let identity = |document| identity(document, &self.namespace);
        let replaced: HashSet<_> = manifests.documents.iter().map(identity).collect();
        let kept = self.manifests.documents.iter().filter(|document| !replaced.contains(&identity(document)));
        let kept: Vec<_> = kept.cloned().collect();
        manifests.documents.extend(kept);
        Self::new(manifests, self.namespace.clone(), Some(self))
    }

    /// What drafts can use. Its pipelines are planned once, for their exports.
    pub fn library(&self) -> &Library {
        self.library.get_or_init(|| self.workspace.library(self.options()))
    }

    pub fn options(&self) -> Options {
        Options { namespace: self.namespace.clone(), ..Options::default() }
    }

    /// The plan, and all that is wrong with the files or the resources, in the order of the files.
    pub fn plan(&self, options: &Options) -> (Plan, Vec<Finding>) {
        self.plan_with(Vec::new(), options)
    }

    /// The same, and what there is to say about the knowledge as a whole.
    pub fn check(&self, options: &Options) -> (Plan, Vec<Finding>) {
        self.plan_with(self.workspace.review(), options)
    }

    fn plan_with(&self, remarks: Vec<Diagnostic>, options: &Options) -> (Plan, Vec<Finding>) {
        let mut plan = self.workspace.plan(options);
        let diagnostics = std::mem::take(&mut plan.diagnostics).into_iter().chain(remarks);
        let sure = diagnostics.filter(|diagnostic| !(diagnostic.waiting && self.manifests.has_gaps));
        let mut findings: Vec<_> =
            self.manifests.findings.iter().cloned().chain(sure.map(|d| self.locate(d))).collect();
        if options.strict {
            let warnings = findings.iter_mut().filter(|finding| finding.severity == Severity::Warning);
            warnings.for_each(|finding| finding.severity = Severity::Error);
        }
        let mut file_order = HashMap::new();
        for (index, origin) in self.manifests.origins.iter().enumerate() {
            file_order.entry(origin.file()).or_insert(index);
        }
        findings.sort_by_cached_key(|finding| {
            let order = finding.file.as_deref().and_then(|file| file_order.get(file).copied());
            (order, finding.file.clone(), finding.line, finding.column)
        });
        (plan, findings)
    }

    /// One pipeline as a single stage, the plan of the others, and the findings that are not theirs alone.
    pub fn plan_alone(
        &self,
        chosen: Option<&ResourceId>,
        process: SingleProcess,
        strict: bool,
    ) -> (Option<PipelinePlan>, Plan, Vec<Finding>) {
        let single_process = Some(process);
        let (mut plan, mut findings) = self.plan(&Options { strict, single_process, ..self.options() });
        let place = chosen.and_then(|id| {
            plan.pipelines.iter().position(|each| each.name == id.name && each.namespace == id.namespace)
        });
        if let (Some(chosen), Some(_)) = (chosen, place) {
            let is_other_pipeline = |id: &ResourceId| id.kind == chosen.kind && id != chosen;
            findings.retain(|finding| !finding.resource.as_ref().is_some_and(is_other_pipeline));
        }
        (place.map(|place| plan.pipelines.remove(place)), plan, findings)
    }

    pub fn locate(&self, diagnostic: Diagnostic) -> Finding {
        match diagnostic.document.and_then(|index| self.manifests.origins.get(index)) {
            Some(origin) => origin.locate(diagnostic),
            None => diagnostic.into(),
        }
    }

    /// For a command that works on unfinished pipelines too. It shows what is missing from its view, and fails if
    /// that is in a file.
    pub fn readable(self) -> Result<Self> {
        let (_, mut gaps) = self.plan(&self.options());
        gaps.retain(|finding| match finding.resource.as_ref().map(|id| id.kind) {
            Some(Kind::Pipeline) => false,
            Some(Kind::KnowledgeGraph) => finding.is_error(),
            _ => finding.is_error() && finding.code == Code::InvalidManifest,
        });
        report::show(&gaps);
        ensure!(gaps.iter().all(|gap| gap.file.is_none()), Reported);
        Ok(self)
    }

    /// The pipeline that `NAME` or `NAMESPACE/NAME` stands for; without a name, the only one.
    pub fn pipeline(&self, wanted: Option<&str>) -> Result<ResourceId> {
        let ids = self.workspace.resources.iter().map(|resource| &resource.id).filter(|id| id.kind == Kind::Pipeline);
        let named: Vec<_> = ids.map(|id| (self.short_name(id), id)).collect();
        let is_wanted = |(short, id): &&(String, &ResourceId)| {
            wanted
                .is_none_or(|name| name == id.name || name == short || name == format!("{}/{}", id.namespace, id.name))
        };
        let chosen: Vec<_> = named.iter().filter(is_wanted).collect();
        let exact = chosen.iter().find(|(short, _)| wanted == Some(short));
        match (exact, &chosen[..], wanted) {
            (Some((_, id)), ..) | (None, [(_, id)], _) => Ok((*id).clone()),
            _ if named.is_empty() => bail!("there is no Pipeline among the manifests"),
            (None, [], Some(name)) => {
                let advice = advice(name, named.iter().map(|(short, _)| short.as_str()));
                bail!(WrongUsage(format!("there is no pipeline `{name}`; {advice}")))
            }
            _ => {
                let names = listed(chosen.iter().map(|(short, _)| short));
                bail!(WrongUsage(format!("there are several pipelines; choose from {names} with --pipeline NAME")))
            }
        }
    }

    fn short_name(&self, id: &ResourceId) -> String {
        if id.namespace == self.namespace { id.name.clone() } else { format!("{}/{}", id.namespace, id.name) }
    }

    /// The elements that a pipeline of this namespace can use, by name.
    pub fn elements(&self, namespace: &str) -> BTreeMap<&str, &ElementSpec> {
        let of_kind = |kind| {
            self.workspace.resources.iter().filter_map(move |resource| match (&resource.id, &resource.spec) {
                (id, Some(Spec::Element(spec)))
                    if id.kind == kind && ["", namespace].contains(&id.namespace.as_str()) =>
                {
                    let spec: &ElementSpec = spec;
                    Some((id.name.as_str(), spec))
                }
                _ => None,
            })
        };
        of_kind(Kind::ClusterPipelineElement).chain(of_kind(Kind::PipelineElement)).collect()
    }
}
