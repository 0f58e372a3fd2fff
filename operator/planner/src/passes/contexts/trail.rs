//! What later steps must know of the contexts that events have passed.

use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub struct Trail {
    keys: BTreeSet<KeyField>,
    /// The contexts by which events were dropped on the way, each with whether those inside it were kept.
    pub passed: BTreeSet<(String, bool)>,
}

/// A field in the key of one of the pipeline's states.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct KeyField {
    context: String,
    in_stream: String,
    here: String,
}

impl Trail {
    pub fn follow_key(&mut self, context: &str, field: &str) {
        self.keys.insert(KeyField { context: context.into(), in_stream: field.into(), here: field.into() });
    }

    /// That behind a step. `follow` gives the name under which a field of an input comes out. Where the inputs are
    /// merged, one makes up for what another has dropped.
    pub fn behind<'t>(
        inputs: impl Iterator<Item = &'t Self>,
        is_merged: bool,
        follow: impl Fn(usize, &str) -> Option<String>,
    ) -> Self {
        let mut trail = Self::default();
        for (input, Self { keys, passed }) in inputs.enumerate() {
            trail
                .keys
                .extend(keys.iter().filter_map(|it| Some(KeyField { here: follow(input, &it.here)?, ..it.clone() })));
            trail.passed = if is_merged && input > 0 { &trail.passed & passed } else { &trail.passed | passed };
        }
        trail
    }

    /// What a field of a state's key is called here. Behind a join it has two names, and a field that was worked out
    /// anew may have taken its first one; then one among `preferred` is taken.
    pub fn name_of<'n>(&'n self, context: &str, field: &'n str, preferred: &[String]) -> &'n str {
        let followed = self.keys.iter().filter(|it| it.context == context && it.in_stream == field);
        let names = followed.map(|it| it.here.as_str()).chain([field]);
        names.min_by_key(|name| preferred.iter().all(|it| it != name)).unwrap_or(field)
    }
}
