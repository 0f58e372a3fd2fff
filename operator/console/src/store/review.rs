//! Whether a manifest may be stored, and with which warnings. The rule is the admission webhook's.

use std::collections::HashSet;

use penstock_planner::{Diagnostic, Severity};
use penstock_workbench::{
    cluster::stored::identity,
    project::{DRAFT, Project},
    report::{Finding, has_errors},
};
use serde_json::Value;

use super::Address;
use crate::error::{Answer, Problem};

/// What is wrong with the manifests of a text, and what they would break.
pub fn check(stored: &Project, yaml: &str) -> Vec<Finding> {
    let drafted = stored.with(yaml);
    let found = consequences(stored, &drafted).into_iter().map(|(diagnostic, _)| drafted.locate(diagnostic));
    drafted.manifests.findings.iter().cloned().chain(found).collect()
}

/// The one manifest of a text, and the warnings.
pub fn admit(stored: &Project, address: &Address, yaml: &str) -> Answer<(Value, Vec<Finding>)> {
    let drafted = stored.with(yaml);
    let manifests = &drafted.manifests;
    let refuse = |findings| Problem::invalid(format!("{address} has errors")).with_diagnostics(findings);
    let mut findings = manifests.findings.clone();
    if has_errors(&findings) {
        return Err(refuse(findings));
    }
    let ([_], 0, Some(manifest)) = (&manifests.origins[..], manifests.others, manifests.documents.first()) else {
        return Err(Problem::invalid("exactly one manifest can be saved at a time"));
    };
    let (kind, namespace, name) = identity(manifest, &address.namespace);
    if (kind.clone(), namespace.clone(), name.clone()) != address.identity() {
        let message = format!("this is {kind} `{name}` of `{namespace}`, not {address} of `{}`", address.namespace);
        return Err(Problem::invalid(message).with_help("correct its `metadata`"));
    }
    let mut is_refused = false;
    for (diagnostic, is_new) in consequences(stored, &drafted) {
        // What it waits for may be saved next. An error that it had before is no reason to lose an edit.
        is_refused |= is_new && diagnostic.is_error() && !diagnostic.waiting && diagnostic.document == Some(0);
        findings.push(drafted.locate(diagnostic));
    }
    if is_refused { Err(refuse(findings)) } else { Ok((manifest.clone(), findings)) }
}

/// All about the draft's own manifests, and what is new about the others. Each comes with whether it is new.
fn consequences(stored: &Project, drafted: &Project) -> Vec<(Diagnostic, bool)> {
    let plan = |project: &Project| project.workspace.plan(&project.options()).diagnostics;
    let after = plan(drafted);
    let before = if after.is_empty() { Vec::new() } else { plan(stored) };
    let known: HashSet<_> = before.iter().map(|it| (&it.resource, &it.message)).collect();
    let is_drafted = |it: &Diagnostic| {
        it.document.and_then(|index| drafted.manifests.origins.get(index)).is_some_and(|origin| origin.file() == DRAFT)
    };
    let judged = after.into_iter().map(|it| {
        let is_new = !known.contains(&(&it.resource, &it.message));
        (it, is_new)
    });
    judged.filter(|(it, is_new)| *is_new || is_drafted(it)).collect()
}

/// Adds the API server's warnings, which repeat the planner's and also tell of state that would be lost.
pub fn add_new(findings: &mut Vec<Finding>, warnings: Vec<String>) {
    for warning in warnings {
        if !findings.iter().any(|finding| warning.contains(&finding.message)) {
            findings.push(Finding { severity: Severity::Warning, ..Finding::error(warning, None) });
        }
    }
}
