//! Tells resources that something else writes, which would undo an edit.

use kube::{ResourceExt, api::DynamicObject};
use penstock_model::resources::API_VERSION;
use serde::Serialize;
use similar::TextDiff;

use super::Address;
use crate::error::{Conflict, Problem};

const OPERATOR: &str = "Penstock";
const DIFF_PATIENCE: std::time::Duration = std::time::Duration::from_millis(200);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Manager {
    pub tool: &'static str,
    /// The tool's own object that says so, such as `Kustomization flux-system/plant`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

pub fn by(object: &DynamicObject) -> Option<Manager> {
    let mark = |key: &str| object.labels().get(key).or_else(|| object.annotations().get(key)).map(String::as_str);
    let was_written_by = |names: &[&str]| {
        object.managed_fields().iter().any(|it| it.manager.as_deref().is_some_and(|name| names.contains(&name)))
    };
    let named = |kind: &str, key: &str| {
        let namespace = mark(&format!("{key}namespace")).map(|it| format!("{it}/")).unwrap_or_default();
        Some(format!("{kind} {namespace}{}", mark(&format!("{key}name"))?))
    };
    let found = |tool, source: Option<String>, is_evident: bool| {
        (is_evident || source.is_some()).then_some(Manager { tool, source })
    };

    if let Some(owner) = object.owner_references().iter().find(|owner| owner.api_version == API_VERSION) {
        return Some(Manager::operator(format!("{} {}", owner.kind, owner.name)));
    }
    // Flux's own way to let go of one resource.
    if mark("kustomize.toolkit.fluxcd.io/reconcile") == Some("disabled") {
        return None;
    }
    let flux = named("Kustomization", "kustomize.toolkit.fluxcd.io/");
    let flux = flux.or_else(|| named("HelmRelease", "helm.toolkit.fluxcd.io/"));
    let argo = mark("argocd.argoproj.io/tracking-id").and_then(|id| id.split(':').next());
    let argo = argo.or(mark("argocd.argoproj.io/instance")).map(|name| format!("Application {name}"));
    let is_helms = mark("app.kubernetes.io/managed-by") == Some("Helm") || was_written_by(&["helm"]);
    found("Flux", flux, was_written_by(&["kustomize-controller", "helm-controller"]))
        .or_else(|| found("Argo CD", argo, was_written_by(&["argocd-controller", "argocd-application-controller"])))
        .or_else(|| found("Helm", named("release", "meta.helm.sh/release-"), is_helms))
        .or_else(|| mark("penstock.dev/catalog").map(|_| Manager::catalog()))
}

/// Whether a label or an annotation is a tool's claim, which belongs neither in Git nor on a copy.
pub fn is_claim(key: &str, value: &str) -> bool {
    let flux = key.strip_prefix("kustomize.toolkit.fluxcd.io/").or_else(|| key.strip_prefix("helm.toolkit.fluxcd.io/"));
    matches!(flux, Some("name" | "namespace"))
        || ["argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance", "penstock.dev/catalog"].contains(&key)
        || key.starts_with("meta.helm.sh/release-")
        || (key, value) == ("app.kubernetes.io/managed-by", "Helm")
}

impl Manager {
    pub(super) fn operator(source: String) -> Self {
        Self { tool: OPERATOR, source: Some(source) }
    }

    pub(super) fn catalog() -> Self {
        Self::operator("the standard catalog".into())
    }

    /// The answer to a change from one text to another. A deletion leaves none.
    pub(super) fn refuse(&self, address: &Address, old: &str, new: Option<&str>) -> Problem {
        let source = self.source.as_deref().unwrap_or_default();
        if self.tool == OPERATOR {
            return Problem::invalid(format!("{address} comes from {source}, and cannot be changed by itself"))
                .with_help("change its source, or save a copy under another name");
        }
        let file = format!("{}.yaml", address.name);
        let (before, after) = (format!("a/{file}"), new.map_or("/dev/null".into(), |_| format!("b/{file}")));
        let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(old, new.unwrap_or_default());
        let patch = diff.unified_diff().header(&before, &after).to_string();
        let message = format!("{} manages {address}, and would undo a change that is made here", self.tool);
        Problem::conflict(Conflict::Git { patch }, message).with_help("make this change in Git")
    }
}
