//! The outcome of each check. As text it shows at once, since a check may take a while.

use anyhow::Result;
use penstock_model::resources::Contract;
use serde::Serialize;

use super::subject::Subject;
use crate::{
    output::{Form, print, print_json},
    words::printable,
};

/// The check can tell nothing, and why.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Skipped(pub &'static str);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verdicts {
    element: String,
    contract: Contract,
    contract_version: u32,
    checks: Vec<Verdict>,
    #[serde(skip)]
    form: Form,
}

#[derive(Serialize)]
struct Verdict {
    name: &'static str,
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

const PASSED: &str = "passed";
const FAILED: &str = "failed";
const SKIPPED: &str = "skipped";

impl Verdicts {
    pub fn new(Subject { name, spec, step, .. }: &Subject, form: Form) -> Result<Self> {
        let (contract, contract_version) = (spec.contract, spec.contract_version.unwrap_or(1));
        let verdicts = Self { element: name.clone(), contract, contract_version, checks: Vec::new(), form };
        let contract = if contract == Contract::Native { "native" } else { "plain" };
        let with = serde_json::to_string(&step.with)?.chars().take(400).collect::<String>();
        verdicts.show(&format!("Verifying `{name}` against `{contract}`, version {contract_version}, with {with}"))?;
        Ok(verdicts)
    }

    /// Returns whether the check has passed.
    pub fn note(&mut self, name: &'static str, result: Result<()>) -> bool {
        let outcome =
            result.as_ref().map_or_else(|why| if why.is::<Skipped>() { SKIPPED } else { FAILED }, |()| PASSED);
        let message = result.err().map(|why| format!("{why:#}"));
        let cause = message.as_ref().map(|it| format!(": {}", it.replace('\n', "\n         "))).unwrap_or_default();
        // If it cannot be shown, neither can the conclusion, which says so.
        let _ = self.show(&format!("  {outcome:7}  {name}{cause}"));
        self.checks.push(Verdict { name, outcome, message });
        outcome == PASSED
    }

    /// Returns whether no check has failed.
    pub fn conclude(&self) -> Result<bool> {
        let count = |outcome| self.checks.iter().filter(|check| check.outcome == outcome).count();
        match self.form {
            Form::Json => print_json(self)?,
            Form::Text => self.show(&[PASSED, FAILED, SKIPPED].map(|it| format!("{} {it}", count(it))).join(", "))?,
        }
        Ok(count(FAILED) == 0)
    }

    fn show(&self, text: &str) -> Result<()> {
        let safe = text.chars().map(|c| if c == '\n' { c } else { printable(c) }).chain(['\n']);
        if self.form == Form::Text { print(safe.collect::<String>()) } else { Ok(()) }
    }
}
