//! The key by which the events of several inputs meet.

use std::{
    collections::BTreeSet,
    slice::{from_mut, from_ref},
};

use penstock_model::invocation::KeyParts;
use serde_json::{Value, json};

use super::{Arg, Resolver, Site, as_list};
use crate::{
    Code,
    context::unit_of,
    passes::{binding::stream_key, merging::weaken, offer::Bound},
    wording::{a, list},
};

impl<'r> Resolver<'r, '_> {
    /// The names of the inputs. Separate ones are known only once their sources are.
    pub(super) fn ports(&self) -> Option<Vec<&'r str>> {
        match self.spec.has_separate_inputs() {
            true => Some(self.incoming?.iter().map(|from| from.port.as_str()).collect()),
            false => Some(self.spec.inputs.iter().map(|input| input.name.as_str()).collect()),
        }
    }

    pub(super) fn key(&mut self, value: &Value, site: &Site) -> Option<Arg> {
        let ports = self.ports()?;
        let mut parts = Vec::new();
        for (index, entry) in as_list(value).iter().enumerate() {
            let site = site.item(index);
            let name_on = |port: &&str| entry.as_str().or_else(|| entry[*port].as_str());
            let names: Option<Vec<_>> = ports.iter().map(name_on).collect();
            let names = names.filter(|_| entry.as_object().is_none_or(|entries| entries.len() == ports.len()));
            if names.is_none() {
                let wanted =
                    format!("a list of fields, or of mappings with a field for each of {}", list(&ports, "and"));
                self.must_be(&site, wanted, entry);
            }
            parts.push(names.and_then(|names| self.key_part(&names, &site)));
        }
        self.key_of(parts)
    }

    /// For a key that is left out.
    pub(super) fn stream_keys(&mut self, site: &Site) -> Option<Arg> {
        let incoming = self.incoming?;
        let keys: Vec<_> = incoming.iter().map(|from| stream_key(&site.reference, from, &site.path, self.cx)).collect();
        let keys: Vec<Vec<String>> = keys.into_iter().collect::<Option<_>>()?;
        let first = keys.first().cloned().unwrap_or_default();
        if keys.iter().any(|key| key.iter().collect::<BTreeSet<_>>() != first.iter().collect()) {
            let each =
                incoming.iter().zip(&keys).map(|(from, key)| format!("`{}` has {}", from.source, list(key, "and")));
            let each: Vec<_> = each.collect();
            let example: Vec<_> = incoming.iter().map(|from| format!("{}: FIELD", from.port)).collect();
            let (name, example) = (&site.reference, example.join(", "));
            self.invalid(site, format!("is left out, but the streams' keys differ: {}", each.join(", and ")))
                .with_help(format!("write `{name}: [{{{example}}}]`, or `{name}: []` to let all events meet"))
                .code = Code::KeyMismatch;
            return None;
        }
        let inputs = self.ports()?.len();
        let parts = first.iter().map(|name| self.key_part(&vec![name.as_str(); inputs], site)).collect();
        self.key_of(parts)
    }

    /// One field of each input, which must be comparable.
    fn key_part(&mut self, names: &[&str], site: &Site) -> Option<Vec<Bound>> {
        let fields: Vec<_> =
            names.iter().enumerate().map(|(input, name)| self.find_field(input, name, &site.path)).collect();
        let fields: Vec<Bound> = fields.into_iter().collect::<Option<_>>()?;
        let first = fields.first()?;
        let units_differ =
            |other: &Bound| unit_of(&first.field).zip(unit_of(&other.field)).is_some_and(|(a, b)| a != b);
        let Some(other) = fields.iter().find(|it| it.field.r#type != first.field.r#type || units_differ(it)) else {
            return Some(fields);
        };
        let incoming = self.incoming?;
        let describe = |it: &Bound| {
            let unit = it.field.unit.as_ref().map(|unit| format!(" in `{unit}`")).unwrap_or_default();
            Some(format!("`{}` of `{}` is {}{unit}", it.name, incoming.get(it.input)?.source, a(it.field.r#type)))
        };
        self.invalid(site, format!("needs fields of one type, but {} and {}", describe(first)?, describe(other)?))
            .advise("pair other fields, or convert one in an earlier step")
            .code = Code::KeyMismatch;
        None
    }

    fn key_of(&self, parts: Vec<Option<Vec<Bound>>>) -> Option<Arg> {
        let parts: Vec<Vec<Bound>> = parts.into_iter().collect::<Option<_>>()?;
        let names = self.ports()?;
        let ports = || names.iter().map(|name| (*name).to_owned());
        let json: KeyParts =
            parts.iter().map(|part| ports().zip(part.iter().map(|it| it.name.clone())).collect()).collect();
        let of_input =
            |input| parts.iter().filter_map(|part| part.get(input)).map(|it: &Bound| it.name.clone()).collect();
        let shared = |part: &Vec<Bound>| {
            let mut first = part.first()?.clone();
            first.field.optional = part.iter().any(|it| it.field.optional);
            part.iter().for_each(|it| weaken(from_mut(&mut first.field), from_ref(&it.field)));
            Some(Arg::Field(first.into()))
        };
        let (fields, shared) = ((0..names.len()).map(of_input).collect(), parts.iter().filter_map(shared).collect());
        Some(Arg::Key { json: json!(json), fields, shared })
    }
}
