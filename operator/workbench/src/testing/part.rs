//! A value in a test file, which knows where it was written.

use std::{path::Path, sync::Arc};

use penstock_planner::{Code, Severity};
use serde_json::Value;

use crate::{
    manifests::{
        Source,
        node::{Content, Node},
        yaml::{self, Flaw},
    },
    report::Finding,
    words::advice,
};

pub type Checked<T> = Result<T, Box<Finding>>;

#[derive(Clone)]
pub struct Part {
    source: Arc<Source>,
    node: Arc<Node>,
}

pub fn invalid(finding: Finding) -> Box<Finding> {
    Box::new(Finding { code: Code::InvalidTest, ..finding })
}

impl Part {
    /// The documents of a text in YAML, JSON or JSON lines, without the empty ones.
    pub fn documents(source: Source) -> Checked<Vec<Self>> {
        let source = Arc::new(source);
        let refuse = |flaw: Flaw| invalid(flaw.in_source(&source));
        let mut documents = Vec::new();
        for parsed in yaml::parse(&source.text) {
            let parsed = parsed.map_err(refuse)?;
            if let Some(flaw) = parsed.flaws.into_iter().find(|flaw| flaw.severity == Severity::Error) {
                return Err(refuse(flaw));
            }
            documents.push(Self { source: source.clone(), node: parsed.root });
        }
        documents.retain(|document| !document.is_null());
        Ok(documents)
    }

    pub fn error(&self, message: impl Into<String>, help: impl Into<String>) -> Box<Finding> {
        let help = Some(help.into()).filter(|help| !help.is_empty());
        invalid(Finding::error(message.into(), help).at(&self.source, self.node.span.clone()))
    }

    pub fn line(&self) -> usize {
        self.source.position(self.node.span.start).0
    }

    /// `FILE:LINE`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.source.name, self.line())
    }

    fn with(&self, node: &Arc<Node>) -> Self {
        Self { source: self.source.clone(), node: node.clone() }
    }

    pub fn json(&self) -> Value {
        self.node.to_json()
    }

    pub fn scalar(&self) -> Option<&Value> {
        self.node.scalar()
    }

    pub fn is_null(&self) -> bool {
        self.scalar().is_some_and(Value::is_null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.node.content, Content::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.node.content, Content::List(_))
    }

    /// A single value as it was written, so that `on`, `y` and `007` are the texts that they look like.
    pub fn word(&self) -> Checked<&str> {
        match self.scalar() {
            Some(Value::String(text)) => Ok(text),
            Some(Value::Null) => Err(self.error("a value is missing here", "")),
            Some(_) => Ok(self.source.text.get(self.node.span.clone()).unwrap_or_default()),
            None => Err(self.error("this must be a single value, not a list or a map", "")),
        }
    }

    /// The file that it names, from the folder of its own.
    pub fn path(&self) -> Checked<std::path::PathBuf> {
        let folder = Path::new(&self.source.name).parent().filter(|it| !it.as_os_str().is_empty());
        let path = folder.unwrap_or(Path::new(".")).join(self.word()?);
        let help = "a path starts from the folder of the test file";
        if path.exists() { Ok(path) } else { Err(self.error(format!("there is no file {}", path.display()), help)) }
    }

    /// Anything but a list stands for a list of one.
    pub fn items(&self) -> Vec<Self> {
        if self.is_list() { self.node.items().iter().map(|item| self.with(item)).collect() } else { vec![self.clone()] }
    }

    /// The keys and values of a map. `what` says what it should hold.
    pub fn entries(&self, what: &str) -> Checked<Vec<(Self, Self)>> {
        let Content::Map(entries) = &self.node.content else {
            return Err(self.error(format!("this must be a map of {what}"), ""));
        };
        Ok(entries.values().map(|entry| (self.with(&entry.key), self.with(&entry.value))).collect())
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        self.node.entry(key).map(|entry| self.with(&entry.value))
    }

    /// Fails unless it is a map of only these keys.
    pub fn allow(&self, what: &str, keys: &[&str]) -> Checked<()> {
        for (key, _) in self.entries(&crate::words::listed(keys))? {
            let word = key.word()?;
            if !keys.contains(&word) {
                return Err(key.error(format!("{what} has no key `{word}`"), advice(word, keys.iter().copied())));
            }
        }
        Ok(())
    }

    /// The place of its word among these.
    pub fn one_of(&self, words: &[&str]) -> Checked<usize> {
        let word = self.word()?;
        let unknown = || self.error(format!("`{word}` is not possible here"), advice(word, words.iter().copied()));
        words.iter().position(|other| *other == word).ok_or_else(unknown)
    }
}
