//! What every check needs: the namespace's knowledge, and somewhere to report.

use std::{
    collections::{BTreeSet, HashSet},
    fmt::Display,
};

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use penstock_model::{
    schema::{self, Field},
    units::{Quantity, Unit, UnitError},
};

use crate::{
    Code, Diagnostic, Lookup, Path, ResourceId, Severity, expression,
    knowledge::{Knowledge, Term, TermError},
    limits,
    wording::{list, nearest},
};

/// Looking for a near name takes time in proportion to the candidates, so it stops after this many errors.
const SUGGESTIONS: usize = 100;

pub struct Context<'a> {
    pub knowledge: &'a Knowledge,
    pub resource: &'a ResourceId,
    /// The step that is being looked at.
    pub step: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// How many errors were reported so far.
    pub errors: usize,
    /// Whatever depends on the knowledge begins with a term that is read here.
    pub has_read_terms: bool,
    pub lookups: BTreeSet<(Option<String>, Lookup)>,
    /// For a [draft](crate::draft): a step with errors is taken as far as it goes.
    pub is_lenient: bool,
    /// The latest error past the limit, for its reporter to add to.
    unshown: Option<Diagnostic>,
}

impl<'a> Context<'a> {
    pub fn new(resource: &'a ResourceId, knowledge: &'a Knowledge) -> Self {
        Self {
            knowledge,
            resource,
            step: None,
            diagnostics: Vec::new(),
            errors: 0,
            has_read_terms: false,
            lookups: BTreeSet::new(),
            is_lenient: false,
            unshown: None,
        }
    }

    pub fn lenient(resource: &'a ResourceId, knowledge: &'a Knowledge) -> Self {
        Self { is_lenient: true, ..Self::new(resource, knowledge) }
    }

    pub fn error(&mut self, code: Code, path: &Path, message: impl Display) -> &mut Diagnostic {
        self.errors += 1;
        if self.errors == limits::ERRORS + 1 {
            let message = format!("it has more than {} errors; the others are not shown", limits::ERRORS);
            self.report(Severity::Error, Code::InvalidManifest, path, message);
        }
        if self.errors > limits::ERRORS {
            return self.unshown.insert(Diagnostic::error(code, self.resource.clone(), Path::default(), String::new()));
        }
        self.report(Severity::Error, code, path, message)
    }

    pub fn invalid(&mut self, path: &Path, message: impl Display) -> &mut Diagnostic {
        self.error(Code::InvalidManifest, path, message)
    }

    pub fn warning(&mut self, code: Code, path: &Path, message: impl Display) -> &mut Diagnostic {
        self.report(Severity::Warning, code, path, message)
    }

    fn report(&mut self, severity: Severity, code: Code, path: &Path, message: impl Display) -> &mut Diagnostic {
        let message = match &self.step {
            Some(step) => format!("step `{step}`: {message}"),
            None => format!("{}: {message}", self.resource),
        };
        let diagnostic = Diagnostic::error(code, self.resource.clone(), path.clone(), message);
        let waiting = matches!(
            code,
            Code::UnknownStream
                | Code::UnknownElement
                | Code::UnknownBroker
                | Code::UnknownPrefix
                | Code::UnknownInstance
                | Code::UnknownClass
                | Code::UndecidedClass
        );
        self.diagnostics.push_mut(Diagnostic { severity, waiting, step: self.step.clone(), ..diagnostic })
    }

    /// Takes over the errors of a resource that this one uses, which mending that resource ends.
    pub fn inherit(&mut self, diagnostics: Vec<Diagnostic>) {
        let errors = diagnostics.into_iter().filter(Diagnostic::is_error);
        self.diagnostics.extend(errors.map(|error| Diagnostic { waiting: true, ..error }));
    }

    /// The candidate that is most likely meant.
    pub fn nearest<S: AsRef<str>>(&self, name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
        if self.errors > SUGGESTIONS { None } else { nearest(name, candidates) }
    }

    /// Help for a name that is none of `candidates`: the nearest, or else a list under the heading `all`.
    pub fn suggest<S: AsRef<str> + Display>(
        &self,
        name: &str,
        candidates: impl IntoIterator<Item = S> + Clone,
        all: &str,
    ) -> Option<String> {
        if self.errors > SUGGESTIONS {
            return None;
        }
        match nearest(name, candidates.clone()) {
            Some(near) => Some(format!("did you mean `{near}`?")),
            None => candidates.clone().into_iter().next().map(|_| format!("{all} {}", list(candidates, "and"))),
        }
    }

    /// Reports that `owner` has no field of this name.
    pub fn unknown_field(&mut self, name: &str, fields: &[Field], owner: &str, path: &Path) {
        let names = if self.errors > SUGGESTIONS { Vec::new() } else { schema::walk(fields) };
        let help = self.suggest(name, names.iter().map(|(name, _)| name), "the fields are");
        self.error(Code::UnknownField, path, format!("{owner} has no field `{name}`")).with_help(help);
    }

    /// Reports each name that repeats an earlier one.
    pub fn distinct<'n>(&mut self, what: &str, names: impl IntoIterator<Item = (&'n str, Path)>) {
        let mut seen = HashSet::new();
        for (name, path) in names {
            if !seen.insert(name) {
                self.error(Code::DuplicateName, &path, format!("two {what} are named `{name}`")).advise("rename one");
            }
        }
    }

    pub fn check_terms(&mut self, terms: impl IntoIterator<Item = impl AsRef<str>>, path: &Path) {
        for term in terms {
            self.term(term.as_ref(), path, Code::InvalidManifest);
        }
    }

    pub fn check_units(&mut self, units: impl IntoIterator<Item = impl AsRef<str>>, path: &Path) {
        for unit in units {
            self.unit(unit.as_ref(), path);
        }
    }

    /// Text that is no term at all is reported as `malformed`.
    pub fn term(&mut self, text: &str, path: &Path, malformed: Code) -> Option<Term> {
        self.has_read_terms = true;
        let knowledge = self.knowledge;
        let report = |error: TermError| {
            let code = if error.code() == Code::UnknownPrefix.as_str() { Code::UnknownPrefix } else { malformed };
            self.error(code, path, &error).with_help(error.help());
        };
        knowledge.term(text).map_err(report).ok()
    }

    pub fn note(&mut self, lookup: Lookup) {
        self.lookups.insert((self.step.clone(), lookup));
    }

    pub fn unit(&mut self, text: &str, path: &Path) -> Option<Unit> {
        let report = |error: UnitError| {
            self.error(Code::UnknownUnit, path, &error).with_help(error.help());
        };
        Unit::parse(text).map_err(report).ok()
    }

    pub fn quantity(&mut self, text: &str, path: &Path) -> Option<Quantity> {
        let report = |error: UnitError| {
            let code = if error.is_unknown_unit() { Code::UnknownUnit } else { Code::InvalidManifest };
            self.error(code, path, &error).with_help(error.help());
        };
        Quantity::parse(text).map_err(report).ok()
    }

    /// Reports what the compiler of expressions found.
    pub fn compiled(
        &mut self,
        result: Result<expression::Compiled, Vec<expression::Problem>>,
        path: &Path,
    ) -> Option<expression::Compiled> {
        // The compiler reads the terms of `isA` by itself.
        self.has_read_terms |= result.as_ref().map_or(true, |it| it.expression.source.contains("isA"));
        match result {
            Ok(compiled) => {
                for problem in &compiled.warnings {
                    self.warning(problem.code, path, &problem.message).with_help(problem.help.clone());
                }
                Some(compiled)
            }
            Err(problems) => {
                for problem in problems {
                    self.error(problem.code, path, &problem.message).with_help(problem.help);
                }
                None
            }
        }
    }
}

/// Reads a time in a manifest: RFC 3339, or a date or date and time in UTC.
pub fn timestamp(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}

/// The unit of a field that has been checked.
pub fn unit_of(field: &Field) -> Option<Unit> {
    Unit::parse(field.unit.as_deref()?).ok()
}
