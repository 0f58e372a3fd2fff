//! Parameters that point outside the pipeline: to a server, or to a Secret or a volume of the namespace.

use penstock_model::{
    kafka::CREDENTIALS_SECRET,
    resources::{ElementSpec, KeyRef, Parameter, ParameterType, Role, With},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Arg, Resolver, Site, given::as_list};
use crate::{Attachments, names, wording::list};

impl Resolver<'_, '_> {
    pub(super) fn secret(&mut self, value: &Value, site: &Site) -> Option<Arg> {
        let Ok(entry) = KeyRef::deserialize(value) else {
            // What was given may be the secret itself, so it is not repeated.
            self.invalid(site, "must refer to a Secret of this namespace").advise("write `{name: SECRET, key: KEY}`");
            return None;
        };
        if let Some(objection) = objection_to(&entry) {
            self.invalid(site, format!("cannot be used: {objection}"));
            return None;
        }
        Some(Arg::Value(json!(entry)))
    }

    pub(super) fn volume(&mut self, kind: &str, value: &Value, site: &Site) -> Option<Arg> {
        if !value.as_str().is_some_and(names::is_resource_name) {
            self.must_be(site, format!("the name of a {kind} of this namespace"), value);
            return None;
        }
        Some(Arg::Value(value.clone()))
    }

    /// No message repeats it, since even one that is malformed may hold a password.
    pub(super) fn url(&mut self, schemes: &[String], value: &Value, site: &Site) -> Option<Arg> {
        let url = value.as_str().and_then(|text| url::Url::parse(text).ok().filter(|_| text.contains("://")));
        let Some(url) = url.filter(|url| url.has_host() && schemes.iter().any(|scheme| scheme == url.scheme())) else {
            let starts = list(schemes.iter().map(|scheme| format!("{scheme}://")), "or");
            self.invalid(site, format!("must be a URL that starts with {starts} and names a host"));
            return None;
        };
        if url.password().is_some() || url.query_pairs().any(|(key, _)| key.eq_ignore_ascii_case("password")) {
            self.invalid(site, "holds a password, which all could read who may see this resource")
                .advise("put it in a Secret, and refer to that from a parameter such as `password`");
            return None;
        }
        if value.as_str().is_some_and(|text| text.contains(['{', '}'])) {
            self.invalid(site, "is the same for all events, so it takes no placeholder")
                .advise("if the braces are a part of the URL, write them as `%7B` and `%7D`");
            return None;
        }
        Some(Arg::Value(value.clone()))
    }
}

/// Why no pod can be handed this entry.
pub fn objection_to(KeyRef { name, key }: &KeyRef) -> Option<String> {
    if !names::is_resource_name(name) || !names::is_entry_key(key) {
        return Some("no Secret can have that name and key".to_owned());
    }
    (name == CREDENTIALS_SECRET)
        .then(|| format!("the Secret `{name}` is only for the installation's Kafka; create another"))
}

/// What a step's resolved parameters name.
pub fn attachments(spec: &ElementSpec, with: &With) -> Attachments {
    let mut found = Attachments::default();
    let mut open = vec![(spec.parameters.as_slice(), with)];
    while let Some((parameters, given)) = open.pop() {
        for Parameter { name, r#type, members, .. } in parameters {
            for value in given.get(name).into_iter().flat_map(as_list) {
                let named = value.as_str().map(str::to_owned);
                match r#type {
                    Some(ParameterType::Secret) => found.secrets.extend(KeyRef::deserialize(value).ok()),
                    Some(ParameterType::ConfigMap) => found.config_maps.extend(named),
                    Some(ParameterType::VolumeClaim) => {
                        found.claims.extend(named.map(|claim| (claim, spec.role == Role::Sink)));
                    }
                    _ => open.extend(value.as_object().map(|record| (members.as_slice(), record))),
                }
            }
        }
    }
    found
}
