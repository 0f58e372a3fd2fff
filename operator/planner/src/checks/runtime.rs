//! What a description says of an image: of the element's own, and of those of its other runtimes.

use penstock_model::{
    duration::Duration,
    invocation::NATIVE_FORMAT,
    resources::{Contract, ElementSpec, PodNeeds, Role},
};

use super::{
    description::Description,
    element::named,
    placement,
    transport::{self, ANY, KAFKA},
};
use crate::{Code, Path, context::Context, is_built_in, limits};

const LONGEST_GRACE: Duration = Duration::from_secs(600);

pub fn others(spec: &ElementSpec, description: &Description<'_>, cx: &mut Context<'_>) {
    let path = Path::spec().join("runtimes");
    if spec.runtimes.len() > limits::RUNTIMES {
        cx.invalid(&path, format!("it has more than {} other runtimes", limits::RUNTIMES));
        return;
    }
    let own = spec.runtime.as_deref().map(|name| (name, Path::spec().join("runtime")));
    let names = spec.runtimes.iter().enumerate().map(|(at, it)| (&*it.name, path.join(at).join("name")));
    named("runtimes", own.into_iter().chain(names).collect(), cx);
    for (index, runtime) in spec.runtimes.iter().enumerate() {
        let path = path.join(index);
        image(&spec.on(runtime), &path, cx);
        for (at, rule) in runtime.rules.iter().enumerate() {
            description.rule(rule, &path.join("rules").join(at), cx);
        }
    }
}

pub fn image(spec: &ElementSpec, path: &Path, cx: &mut Context<'_>) {
    if spec.image.is_empty() && spec.remote.is_none() || spec.image.contains(char::is_whitespace) {
        cx.invalid(&path.join("image"), format!("`{}` is not the name of an image", spec.image));
    }
    if let Some(version) = spec.contract_version.filter(|version| !(1..=2).contains(version)) {
        cx.invalid(&path.join("contractVersion"), format!("`contractVersion` must be 1 or 2, not {version}"));
    }
    groundings(spec, &path.join("groundings"), cx);
    pod(&spec.pod, &path.join("pod"), cx);
}

fn groundings(spec: &ElementSpec, path: &Path, cx: &mut Context<'_>) {
    for (index, protocol) in spec.groundings.protocols.iter().enumerate().filter(|(_, it)| *it != ANY) {
        transport::protocol(protocol, &path.join("protocols").join(index), Code::InvalidManifest, cx);
    }
    let is_native_only = spec.is_native_only() && spec.contract == Contract::Native && !is_built_in(&spec.image);
    for (index, format) in spec.groundings.formats.iter().enumerate().filter(|(_, it)| *it != ANY && !is_native_only) {
        transport::format(format, &path.join("formats").join(index), Code::InvalidManifest, cx);
    }
    let is_inside = spec.groundings.protocols.iter().all(|it| it == KAFKA);
    if is_native_only && (spec.role == Role::Source || spec.publishes.is_some() || !is_inside) {
        cx.invalid(&path.join("formats"), format!("`{NATIVE_FORMAT}` travels only between stages, over Kafka"))
            .advise("a source, a sink that `publishes`, and any other protocol need a format such as `json`");
    }
}

fn pod(pod: &PodNeeds, path: &Path, cx: &mut Context<'_>) {
    let is_size = |text: &str| !text.ends_with('m') && placement::amount(text).is_some_and(|bytes| bytes >= 1.0);
    if let Some(size) = pod.volume.as_deref().filter(|size| !is_size(size)) {
        cx.invalid(&path.join("volume"), format!("`{size}` is not the size of a volume")).advise("write it like 1Gi");
    }
    if let Some(grace) = pod.grace_period.filter(|it| !(Duration::from_secs(1)..=LONGEST_GRACE).contains(it)) {
        cx.invalid(&path.join("gracePeriod"), format!("`gracePeriod` must be from 1s to {LONGEST_GRACE}, not {grace}"));
    }
    placement::resources(&pod.resources, path, cx);
}
