//! The form of a test file. Its events are read later, when the pipeline's fields are known.

use std::{
    collections::HashSet,
    fmt::Display,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use penstock_model::{
    duration::Duration,
    schema::{Field, FieldType},
};
use penstock_runtime::formats::timestamp;
use penstock_sdk::{Time, time_of};

use super::part::{Checked, Part};
use crate::report::Finding;

/// 2024-01-01T00:00:00Z, which is a Monday.
const DEFAULT_START: Time = 1_704_067_200_000_000_000;
const SETTINGS: [&str; 4] = ["pipeline", "start", "now", "tolerance"];
const ACT: [&str; 4] = ["given", "wait", "expect", "deadLetters"];

pub struct TestFile {
    pub manifests: Option<Vec<PathBuf>>,
    pub knowledge: Vec<PathBuf>,
    pub tests: Vec<Test>,
}

pub struct Test {
    pub name: String,
    pub at: Part,
    pub pipeline: Option<Part>,
    pub start: Time,
    /// What the wall clock shows before any wait. Without it, no event is from the future.
    pub now: Option<Time>,
    pub tolerance: Option<Part>,
    pub script: Vec<Act>,
}

/// Its parts are done in this order.
pub struct Act {
    /// Streams, each with its events.
    pub given: Vec<(Part, Part)>,
    pub wait: Option<Wait>,
    /// Steps, each with its events.
    pub expect: Vec<(Part, Part)>,
    pub dead_letters: Option<Part>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    For(Duration),
    Forever,
}

impl TestFile {
    pub fn read(root: &Part) -> Checked<Self> {
        if let Some(version) = root.get("apiVersion") {
            return Err(version.error("a manifest and tests are in one file", "move the tests to a folder `tests`"));
        }
        root.allow("a test file", &[&["tests", "manifests", "knowledge"][..], &SETTINGS].concat())?;
        let paths = |key| root.get(key).map(|it| it.items().iter().map(Part::path).collect()).transpose();
        let listed = root.get("tests").filter(|tests| !tests.is_null()).map(|tests| tests.items()).unwrap_or_default();
        if listed.is_empty() {
            return Err(root.error("this file has no tests", "list them under `tests`, each with a `name`"));
        }
        let tests = listed.iter().map(|test| Test::read(test, root)).collect::<Checked<Vec<_>>>()?;
        let mut names = HashSet::new();
        if let Some(Test { at, name, .. }) = tests.iter().find(|test| !names.insert(&test.name)) {
            return Err(at.error(format!("there are two tests named `{name}`"), "rename one"));
        }
        Ok(Self { manifests: paths("manifests")?, knowledge: paths("knowledge")?.unwrap_or_default(), tests })
    }
}

/// Where the manifests of a test file are unless it says: in its folder, or above that if it is named `tests`.
pub fn folder_of_manifests(file: &Path) -> PathBuf {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    match folder.parent().filter(|_| folder.ends_with("tests")) {
        Some(above) if above.as_os_str().is_empty() => ".".into(),
        Some(above) => above.into(),
        None if is_in_tests(file) => folder.join(".."),
        None => folder.into(),
    }
}

pub fn is_in_tests(file: &Path) -> bool {
    let file = file.canonicalize().unwrap_or_default();
    file.parent().is_some_and(|folder| folder.ends_with("tests"))
}

impl Test {
    /// For what keeps it from running, and is nowhere in its text.
    pub fn failure(&self, why: impl Display) -> Box<Finding> {
        self.at.error(format!("{why:#}"), "")
    }

    fn read(test: &Part, file: &Part) -> Checked<Self> {
        test.allow("a test", &[&["name", "script"][..], &ACT, &SETTINGS].concat())?;
        let at = test.get("name").ok_or_else(|| test.error("this test has no `name`", "say what it shows"))?;
        let name = at.word()?.to_owned();
        let script = match (test.get("script"), ACT.into_iter().find(|key| test.get(key).is_some())) {
            (Some(_), Some(key)) => {
                return Err(at.error(format!("this test has both `script` and `{key}`"), "move it into the script"));
            }
            (Some(script), None) => {
                let read = |act: &Part| act.allow("an entry of a script", &ACT).and_then(|()| Act::read(act));
                script.items().iter().map(read).collect::<Checked<_>>()?
            }
            (None, _) => {
                let act = Act::read(test)?;
                vec![Act { wait: act.wait.or(Some(Wait::Forever)), ..act }]
            }
        };
        check(&script, &at)?;
        let setting = |key| test.get(key).or_else(|| file.get(key));
        let time = |key| setting(key).as_ref().map(full_time).transpose();
        let (start, now) = (time("start")?.unwrap_or(DEFAULT_START), time("now")?);
        Ok(Self { name, at, pipeline: setting("pipeline"), start, now, tolerance: setting("tolerance"), script })
    }
}

/// Refuses a script that could pass without showing anything.
fn check(script: &[Act], at: &Part) -> Checked<()> {
    let mut after_the_end = script.iter().skip_while(|act| act.wait != Some(Wait::Forever)).skip(1);
    if !script.iter().any(Act::expects) {
        Err(at.error("this test expects nothing", "add `expect`; that a step emits no event is `STEP: []`"))
    } else if !script.last().is_some_and(Act::expects) {
        Err(at.error("the last entry of this test's script expects nothing", "end it with `expect`"))
    } else if after_the_end.any(|act| !act.given.is_empty() || act.wait.is_some()) {
        Err(at.error("this test goes on after `wait: forever`", "wait for a duration there, such as `1h`"))
    } else {
        Ok(())
    }
}

impl Act {
    fn read(act: &Part) -> Checked<Self> {
        let entries = |key, what| act.get(key).map_or(Ok(Vec::new()), |map| map.entries(what));
        let wait = |wait: Part| match wait.word()? {
            "forever" => Ok(Wait::Forever),
            word => word.parse().map(Wait::For).map_err(|why| wait.error(format!("{why}"), "or write `forever`")),
        };
        Ok(Self {
            given: entries("given", "streams, each with its events")?,
            wait: act.get("wait").map(wait).transpose()?,
            expect: entries("expect", "steps, each with its events")?,
            dead_letters: act.get("deadLetters"),
        })
    }

    pub fn expects(&self) -> bool {
        !self.expect.is_empty() || self.dead_letters.is_some()
    }
}

fn full_time(part: &Part) -> Checked<Time> {
    let word = part.word()?;
    let reader = timestamp::Reader::new(&Field::new("", FieldType::Timestamp)).ok();
    let time: Option<Timestamp> = reader.and_then(|reader| reader.read(word, None).ok());
    time.map(time_of).ok_or_else(|| part.error(format!("`{word}` is not a time"), "write it like 2024-03-05T10:00:00Z"))
}
