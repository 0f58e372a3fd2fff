//! A remote element: its host's address, and what cannot follow it there.

use penstock_model::resources::{ElementSpec, Parameter, ParameterType, Remote};
use serde_json::json;

use super::transport::KAFKA;
use crate::{Path, context::Context, passes::objection_to};

/// The others are about a pod, or about Brokers.
const KEYS: [&str; 14] = [
    "title",
    "description",
    "category",
    "role",
    "remote",
    "contract",
    "contractVersion",
    "inputs",
    "parameters",
    "rules",
    "outputs",
    "state",
    "delivery",
    "groundings",
];

pub fn remote(spec: &ElementSpec, remote: &Remote, cx: &mut Context<'_>) {
    let path = Path::spec();
    for key in json!(spec).as_object().into_iter().flat_map(|all| all.keys()).filter(|it| !KEYS.contains(&it.as_str()))
    {
        cx.invalid(&path.join(key.as_str()), format!("a remote element cannot have `{key}`")).at_key = true;
    }
    if spec.groundings.protocols.iter().any(|protocol| protocol != KAFKA) {
        cx.invalid(&path.join("groundings").join("protocols"), "a remote element can speak only `kafka`")
            .advise("leave `protocols` out; a bridge is added where a neighbour speaks another");
    }
    parameters(&spec.parameters, &path.join("parameters"), cx);

    let path = path.join("remote");
    if !is_address(&remote.url) {
        // It is not repeated, since it may hold a password.
        cx.invalid(&path.join("url"), "`url` must be of the form https://HOST[:PORT]/PATH, or http://")
            .advise("leave out any login, query and fragment; a token goes into a Secret, and `token` refers to that");
    }
    if remote.tls.certificate.is_some() != remote.tls.key.is_some() {
        cx.invalid(&path.join("tls"), "mutual TLS needs both `certificate` and `key`");
    }
    for objection in remote.secrets().filter_map(objection_to) {
        cx.invalid(&path, objection);
    }
}

fn is_address(text: &str) -> bool {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic() && !b"@?#\\<>\"`".contains(&byte));
    is_plain && (text.starts_with("https://") || text.starts_with("http://")) && url::Url::parse(text).is_ok()
}

fn parameters(all: &[Parameter], path: &Path, cx: &mut Context<'_>) {
    for (index, Parameter { name, r#type, members, .. }) in all.iter().enumerate() {
        let path = path.join(index);
        if matches!(r#type, Some(ParameterType::Secret | ParameterType::ConfigMap | ParameterType::VolumeClaim)) {
            cx.invalid(
                &path.join("type"),
                format!("`{name}` asks for a Secret or a volume, and a host is handed none"),
            )
            .advise("let the host keep its own credentials and files");
        }
        parameters(members, &path.join("members"), cx);
    }
}
