//! The two places that keep manifests, a folder and a cluster, and what is the same for both.

mod account;
pub mod cluster;
mod file;
mod folder;
pub mod managed;
pub mod review;
mod samples;
mod tidy;

use penstock_model::resources::{API_VERSION, Kind};
use penstock_planner::is_resource_name;
use penstock_workbench::cluster::stored::Identity;
use serde::Serialize;
use serde_json::Value;

use self::managed::Manager;
pub use self::{account::Account, folder::Folder};
use crate::error::{Answer, Conflict, Problem};

/// A kind of ours, or ConfigMap, which holds imported vocabularies.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Ours(Kind),
    ConfigMap,
}

#[derive(Clone)]
pub struct Address {
    sort: Sort,
    namespace: String,
    name: String,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    name: String,
    manifest: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Value>,
    /// The spec's, to compare with the one that the status is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    generation: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    managed_by: Option<Manager>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    /// The streams that a pipeline's query names.
    #[serde(skip_serializing_if = "Option::is_none")]
    queried: Option<penstock_planner::query::Streams>,
}

#[derive(Debug, Serialize)]
pub struct Opened {
    #[serde(flatten)]
    resource: Resource,
    yaml: String,
    /// It changes with what users write, and not with the status or with neighbours in a file.
    version: String,
}

/// A manifest that has passed [`review::admit`].
pub struct Change {
    pub address: Address,
    pub manifest: Value,
    pub yaml: String,
    pub version: Option<String>,
    pub is_dry_run: bool,
}

impl Sort {
    pub fn named(name: &str) -> Answer<Self> {
        let mut all = Kind::ALL.map(Self::Ours).into_iter().chain([Self::ConfigMap]);
        all.find(|sort| sort.name() == name).ok_or_else(|| Problem::missing("the console keeps no such kind"))
    }

    fn name(self) -> &'static str {
        if let Self::Ours(kind) = self { kind.name() } else { "ConfigMap" }
    }

    fn api_version(self) -> &'static str {
        if self == Self::ConfigMap { "v1" } else { API_VERSION }
    }

    fn is_namespaced(self) -> bool {
        self != Self::Ours(Kind::ClusterPipelineElement)
    }
}

impl Address {
    pub fn new((namespace, kind, name): (String, String, String)) -> Answer<Self> {
        // It becomes part of a file's name, or of a URL.
        if !is_resource_name(&name) {
            return Err(Problem::invalid("that cannot be a name")
                .with_help("use small letters, digits and hyphens, and start and end with a letter or a digit"));
        }
        Ok(Self { sort: Sort::named(&kind)?, namespace, name })
    }

    fn identity(&self) -> Identity {
        let namespace = if self.sort.is_namespaced() { self.namespace.clone() } else { String::new() };
        (self.sort.name().into(), namespace, self.name.clone())
    }

    fn missing(&self) -> Problem {
        Problem::missing(format!("there is no {self} in the namespace `{}`", self.namespace))
    }

    /// Fails unless what is stored is what the writer has seen. `None` is nothing at all.
    fn expect(&self, seen: Option<&str>, stored: Option<&str>) -> Answer<()> {
        let (conflict, what, help) = match (seen, stored) {
            _ if seen == stored => return Ok(()),
            (None, _) => (Conflict::Exists, "exists already", "choose another name, or open that one"),
            (_, None) => (Conflict::Changed, "was deleted since you opened it", "save it as a new one"),
            _ => (Conflict::Changed, "was changed since you opened it", "open it again, and repeat your change"),
        };
        Err(Problem::conflict(conflict, format!("{self} {what}")).with_help(help))
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} `{}`", self.sort.name(), self.name)
    }
}

impl Resource {
    fn new(manifest: Value) -> Self {
        let name = manifest["metadata"]["name"].as_str().unwrap_or_default().into();
        Self {
            name,
            queried: manifest["spec"]["query"].as_str().map(penstock_planner::query::streams),
            manifest,
            ..Self::default()
        }
    }
}
