//! What later steps must know of the contexts that events have passed.

use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub struct Trail {
    /// For the fields in the keys of the pipeline's states: the name in the stream, and one that it has here.
    keys: BTreeSet<(String, String)>,
    /// The contexts by which events were dropped on the way.
    pub passed: BTreeSet<String>,
}

impl Trail {
    pub fn follow_key(&mut self, field: &str) {
        self.keys.insert((field.to_owned(), field.to_owned()));
    }

    /// That behind a step. `follow` gives the name under which a field of an input comes out.
    pub fn behind<'t>(inputs: impl Iterator<Item = &'t Self>, follow: impl Fn(usize, &str) -> Option<String>) -> Self {
        let mut trail = Self::default();
        for (input, Self { keys, passed }) in inputs.enumerate() {
            trail.keys.extend(keys.iter().filter_map(|(first, name)| Some((first.clone(), follow(input, name)?))));
            trail.passed.extend(passed.iter().cloned());
        }
        trail
    }

    /// What a key's field is called here. Behind a join it has two names, and one among `preferred` is taken.
    pub fn name_of<'n>(&'n self, field: &'n str, preferred: &[String]) -> &'n str {
        let names = self.keys.iter().filter(|(first, _)| first == field).map(|(_, name)| name);
        names.min_by_key(|name| !preferred.contains(name)).map_or(field, String::as_str)
    }
}
