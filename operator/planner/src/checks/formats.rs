//! What a format must be told: a schema registry, and the numbers of fields.

use std::collections::HashMap;

use penstock_model::{
    formats::{self, Registry},
    resources::EventStreamSpec,
    schema::Field,
};

use crate::{Code, Path, context::Context};

pub fn stream(spec: &EventStreamSpec, cx: &mut Context<'_>) {
    let path = Path::spec();
    match spec.format() {
        "protobuf" => numbers(&spec.payload_fields(), (1 << 29) - 1, &path.join("fields"), cx),
        "thrift" | "thrift-compact" => numbers(&spec.payload_fields(), (1 << 15) - 1, &path.join("fields"), cx),
        _ => {}
    }
    let Some(it) = spec.grounding.as_ref().and_then(|grounding| grounding.registry.as_ref()) else { return };
    let at = path.join("grounding").join("registry");
    registry(it, spec.format(), &at, Code::InvalidManifest, cx);
    // A reader's pod would look for the Secrets in its own namespace, and show them to this one's server.
    if !spec.readers.is_empty() && it.secrets().next().is_some() {
        cx.invalid(&path.join("readers"), "other namespaces cannot use the Secrets of its `registry`")
            .advise("let a pipeline of this namespace read it, and give its export the `readers`");
    }
}

fn numbers(fields: &[Field], highest: u32, path: &Path, cx: &mut Context<'_>) {
    let mut holders = HashMap::new();
    for (field, number) in fields.iter().zip(formats::numbers(fields)) {
        let name = &field.name;
        if !(1..=highest).contains(&number) {
            cx.invalid(path, format!("field `{name}` has the number {number}, which is not from 1 to {highest}"));
        } else if let Some(holder) = holders.insert(number, name) {
            cx.invalid(path, format!("the fields `{holder}` and `{name}` both have the number {number}"))
                .advise("a field that states no `number` takes the one after that of the field before it");
        }
        for inner in std::iter::successors(Some(field), |outer| outer.items.as_deref()) {
            numbers(&inner.fields, highest, path, cx);
        }
    }
}

pub fn registry(it: &Registry, format: &str, path: &Path, code: Code, cx: &mut Context<'_>) {
    let address = it.url.strip_prefix("https://").or_else(|| it.url.strip_prefix("http://")).unwrap_or_default();
    let is_address = address.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '[')
        && address.chars().all(|each| each.is_ascii_alphanumeric() || "-._~:/[]%".contains(each));
    let is_half_a_pair = it.tls.as_ref().is_some_and(|tls| tls.certificate.is_some() != tls.key.is_some());
    // The URL is not quoted, since it may hold a password.
    let flaws = [
        (format != "avro", "a `registry` serves only the format `avro`", "state `format: avro`, or leave it out"),
        (
            !is_address,
            "the registry's `url` is not like https://HOST:PORT/PATH",
            "a login goes in `username` and `password`",
        ),
        (it.password.is_some() && it.username.is_none(), "the registry has a `password` but no `username`", "add one"),
        (it.token.is_some() && it.username.is_some(), "the registry has both a `token` and a `username`", "keep one"),
        (
            it.tls.is_some() && it.url.starts_with("http:"),
            "the registry has `tls`, but a `url` without",
            "use https://",
        ),
        (is_half_a_pair, "mutual TLS needs both `certificate` and `key`", "add the other to the registry's `tls`"),
    ];
    for (_, message, help) in flaws.into_iter().filter(|(is_so, ..)| *is_so) {
        cx.error(code, path, message).advise(help);
    }
}
