//! Names that a store takes, for fields that may have any name. Tables keep them, so these rules never change.

use std::collections::HashSet;

use penstock_model::schema::Field;
use sha2::{Digest, Sha256};

pub struct Naming {
    /// Replaces what the store does not allow in a name.
    pub clean: fn(&str) -> String,
    pub reserved: &'static [&'static str],
    /// In bytes.
    pub longest: usize,
    pub ignores_case: bool,
}

impl Naming {
    /// A different name for each. One that is too long, reserved or taken by an earlier one ends in a digest of itself.
    pub fn names<'a>(&self, wanted: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let folded = |name: &str| if self.ignores_case { name.to_lowercase() } else { name.to_owned() };
        let mut taken: HashSet<String> = self.reserved.iter().map(|name| folded(name)).collect();
        let name = |wanted: &str| {
            let clean = (self.clean)(wanted);
            let (mut name, mut digest) = (clean.clone(), Sha256::digest(wanted));
            while name.is_empty() || name.len() > self.longest || !taken.insert(folded(&name)) {
                let ending: String = digest.iter().take(4).map(|byte| format!("{byte:02x}")).collect();
                let start = &clean[..clean.floor_char_boundary(self.longest - ending.len() - 1)];
                name = format!("{}_{ending}", if start.is_empty() { "field" } else { start });
                digest = Sha256::digest(digest);
            }
            name
        };
        wanted.into_iter().map(name).collect()
    }

    /// The fields under their names, at every level.
    pub fn rename(&self, fields: &[Field]) -> Vec<Field> {
        let names = self.names(fields.iter().map(|field| field.name.as_str()));
        fields.iter().zip(names).map(|(field, name)| Field { name, ..self.rename_inside(field) }).collect()
    }

    fn rename_inside(&self, field: &Field) -> Field {
        let items = field.items.as_deref().map(|items| Box::new(self.rename_inside(items)));
        Field { fields: Self { reserved: &[], ..*self }.rename(&field.fields), items, ..field.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_distinct_short_and_never_change() {
        let naming = Naming { clean: |name| name.replace('#', ""), reserved: &["a"], longest: 14, ignores_case: true };
        let names = naming.names(["a", "b", "B", "b", "b", "#", "ééééééé1", "ééééééé2"]);
        assert_eq!(names[..4], ["a_ca978112", "b", "B_df7e70e5", "b_3e23e816"]);
        assert_eq!(names.iter().collect::<HashSet<_>>().len(), 8);
        assert!(names.iter().all(|name| (1..=14).contains(&name.len())), "{names:?}");
    }
}
