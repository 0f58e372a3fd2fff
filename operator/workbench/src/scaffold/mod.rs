//! The files of a new element's project, for each SDK.

mod flink;
mod python;
mod rust;

use std::path::Path;

use anyhow::{Context, Result, bail};
use penstock_model::resources::ElementSpec;
use penstock_planner::is_resource_name;

use crate::output::WrongUsage;

const BUILT_FROM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub const SDKS: &[Sdk] = &[rust::SDK, python::SDK, flink::SDK];

/// Those of a new project, each with its path.
pub type Files = Vec<(String, String)>;

#[derive(Debug)]
pub struct Sdk {
    pub name: &'static str,
    /// The command that builds and tests a new project.
    pub test: &'static str,
    pub scaffold: fn(&Scaffold) -> Result<Files>,
}

/// What a project is made from.
pub struct Scaffold {
    /// It has passed [`check_name`].
    pub name: String,
    /// The absolute path of a checkout. It may hold any character, so quote it.
    pub sdk: String,
    /// That checkout is on this machine, so files may be copied from it.
    pub sdk_is_here: bool,
    /// The planner has found no fault with it.
    pub from: Option<ElementSpec>,
}

impl Sdk {
    pub fn named(name: &str) -> Result<&'static Self> {
        SDKS.iter().find(|it| it.name == name).context("there is no such runtime")
    }
}

impl Scaffold {
    /// The name as that of a type: `PumpScore`.
    fn type_name(&self) -> String {
        self.name.split('-').map(capitalised).collect()
    }
}

pub fn check_name(name: &str) -> Result<()> {
    let is_word = name.starts_with(|c: char| c.is_ascii_lowercase()) && !name.contains('.') && !name.contains("--");
    if !(is_word && is_resource_name(name) && name.len() <= 63) {
        let rule = "use up to 63 small letters, digits and single hyphens, with a letter first, as in `pump-score`";
        bail!(WrongUsage(format!("`{name}` cannot name an element's project; {rule}")));
    }
    Ok(())
}

/// The absolute path of the `given` checkout, or else of the one that this program was built from.
pub fn checkout(given: Option<&Path>) -> Result<String> {
    let folder = given.unwrap_or(Path::new(BUILT_FROM));
    let found = folder.canonicalize().ok().filter(|it| it.join("element-images/sdk/Cargo.toml").is_file());
    let found = found.with_context(|| match given {
        Some(given) => format!("{} is not a checkout of Penstock; give --sdk the root of one", given.display()),
        None => "the SDKs are in Penstock's sources; clone them, and name that folder with --sdk".to_owned(),
    })?;
    found.to_str().map(str::to_owned).context("the checkout's path is not UTF-8; move it, or name another")
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
