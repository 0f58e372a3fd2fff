//! What a host and an import both do to the description of an element that runs elsewhere.

use penstock_model::resources::Remote;
use serde_json::{Value, json};

use crate::{
    Options, Workspace,
    checks::transport::{ANY, KAFKA},
};

/// Puts a host in the place of all that says how to run the element in a pod.
pub fn relocate(spec: &mut Value, remote: &Remote) {
    let Some(spec) = spec.as_object_mut() else { return };
    spec.retain(|key, _| !["image", "pod", "runtime", "runtimes"].contains(&key.as_str()));
    spec.insert("remote".into(), json!(remote));
    let protocols = spec.get_mut("groundings").and_then(|groundings| groundings.get_mut("protocols"));
    if let Some(protocols) =
        protocols.filter(|it| it.as_array().into_iter().flatten().any(|it| it == KAFKA || it == ANY))
    {
        *protocols = json!([KAFKA]);
    }
}

/// The first error in these manifests that no other resource, such as a KnowledgeGraph, could mend.
pub fn objection(documents: &[Value]) -> Option<String> {
    let options = Options::default();
    let plan = Workspace::load(documents, &[], &[], &options.namespace).plan(&options);
    let error = plan.diagnostics.into_iter().find(|it| it.is_error() && !it.waiting)?;
    Some(error.message + &error.help.map(|help| format!("\nhelp: {help}")).unwrap_or_default())
}
