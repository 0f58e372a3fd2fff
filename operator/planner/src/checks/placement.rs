//! What a step asks of its pods. Whoever writes a pipeline may have no right to create pods, and gains none by this.

use penstock_model::resources::{PodResources, Step, TaintEffect, Toleration, TolerationOperator};

use crate::{Path, context::Context, limits, names};

const RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
/// Of Kubernetes' own taints, those that every pod tolerates for a while.
const COMMON_TAINTS: [&str; 2] = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];
const SYSTEM_TAINTS: [&str; 4] =
    ["node-role.kubernetes.io/", "node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "CriticalAddonsOnly"];
const LABEL_RULE: &str = "use up to 63 letters, digits, `-`, `_` and `.`; a key may start with `DOMAIN/`";

pub fn placement(step: &Step, path: &Path, cx: &mut Context<'_>) {
    let (requests, limits) = (&step.resources.requests, &step.resources.limits);
    if [requests.len(), limits.len(), step.node_selector.len(), step.tolerations.len()].iter().sum::<usize>()
        > limits::PLACEMENT
    {
        cx.invalid(path, format!("it has more than {} resources, selectors and tolerations", limits::PLACEMENT));
        return;
    }
    resources(&step.resources, path, cx);
    for (key, value) in &step.node_selector {
        label(key, value, &path.join("nodeSelector").join(key), cx);
    }
    for (index, each) in step.tolerations.iter().enumerate() {
        toleration(each, &path.join("tolerations").join(index), cx);
    }
}

/// `path` is that of what has them.
pub fn resources(PodResources { requests, limits }: &PodResources, path: &Path, cx: &mut Context<'_>) {
    for (side, amounts) in [("requests", requests), ("limits", limits)] {
        for (name, text) in amounts {
            resource(name, text, &path.join("resources").join(side).join(name), cx);
        }
    }
    for (name, request) in requests {
        let (path, limit) = (path.join("resources").join("requests").join(name), limits.get(name));
        if let Some(limit) = limit.filter(|limit| exceeds(request, limit)) {
            cx.invalid(&path, format!("it requests {request} of `{name}`, which is more than its limit of {limit}"));
        } else if name.contains('/') && limit.is_none_or(|limit| exceeds(limit, request)) {
            cx.invalid(&path, format!("Kubernetes hands out `{name}` only by its limit"))
                .advise("state it under `limits` alone");
        }
    }
}

fn resource(name: &str, text: &str, path: &Path, cx: &mut Context<'_>) {
    let is_device = name.contains('/') && is_label_key(name);
    if !RESOURCES.contains(&name) && !is_device {
        let help = cx.suggest(name, RESOURCES, "besides devices such as `nvidia.com/gpu`, there are");
        cx.invalid(path, format!("there is no resource `{name}`")).with_help(help).at_key = true;
    } else if amount(text)
        .is_none_or(|amount| name != "cpu" && (text.ends_with('m') || amount.fract() != 0.0 && is_device))
    {
        let example = match name {
            "cpu" => "500m or 2",
            _ if is_device => "1",
            _ => "256Mi or 1.5Gi",
        };
        cx.invalid(path, format!("`{text}` is not an amount of `{name}`"))
            .with_help(format!("write it like {example}"));
    }
}

/// It becomes the value of a label.
pub fn site(site: &str, path: &Path, cx: &mut Context<'_>) {
    if !is_label_word(site) {
        cx.invalid(path, format!("`{site}` cannot be the name of a site, since no node could have it as a label"))
            .advise("use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end");
    }
}

fn toleration(it: &Toleration, path: &Path, cx: &mut Context<'_>) {
    let key = it.key.as_str();
    if key.is_empty() {
        cx.invalid(&path.join("key"), "a toleration without a key would tolerate every taint").advise("name the taint");
    } else if SYSTEM_TAINTS.iter().any(|start| key.starts_with(start)) && !COMMON_TAINTS.contains(&key) {
        cx.invalid(&path.join("key"), format!("`{key}` keeps workloads off a node, and no pipeline may tolerate it"))
            .advise("give the nodes for pipelines a taint of your own");
    } else {
        label(key, it.value.as_deref().unwrap_or_default(), path, cx);
    }
    if it.operator == Some(TolerationOperator::Exists) && it.value.as_ref().is_some_and(|value| !value.is_empty()) {
        cx.invalid(&path.join("value"), "a toleration with `operator: Exists` takes no `value`");
    }
    if it.toleration_seconds.is_some() && it.effect != Some(TaintEffect::NoExecute) {
        cx.invalid(&path.join("tolerationSeconds"), "`tolerationSeconds` needs `effect: NoExecute`");
    }
}

fn label(key: &str, value: &str, path: &Path, cx: &mut Context<'_>) {
    if !is_label_key(key) {
        cx.invalid(path, format!("`{key}` is not a valid key")).advise(LABEL_RULE);
    } else if !value.is_empty() && !is_label_word(value) {
        cx.invalid(path, format!("`{value}` is not a valid value for `{key}`")).advise(LABEL_RULE);
    }
}

fn is_label_key(key: &str) -> bool {
    key.split_once('/')
        .map_or(is_label_word(key), |(domain, name)| names::is_resource_name(domain) && is_label_word(name))
}

fn is_label_word(text: &str) -> bool {
    let is_end = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_end)
        && text.ends_with(is_end)
        && text.chars().all(|c| is_end(c) || "-_.".contains(c))
}

/// Whether both are amounts, and the first is the larger.
pub fn exceeds(one: &str, other: &str) -> bool {
    amount(one).zip(amount(other)).is_some_and(|(one, other)| one > other)
}

/// A number in Kubernetes' notation, such as `500m`, `1.5Gi` or `1e9`.
pub fn amount(text: &str) -> Option<f64> {
    let (number, suffix) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let number = number.parse().ok().filter(|number: &f64| number.is_sign_positive())?;
    let scaled = |base: f64, suffixes: [&str; 5]| {
        suffixes.into_iter().zip(0..).find(|(it, _)| *it == suffix).map(|(_, power)| number * base.powi(power))
    };
    let amount = scaled(1024.0, ["", "Ki", "Mi", "Gi", "Ti"]).or_else(|| scaled(1000.0, ["", "k", "M", "G", "T"]));
    amount.or((suffix == "m").then_some(number / 1000.0)).filter(|amount| *amount < 1e18)
}
