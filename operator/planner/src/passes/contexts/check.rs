//! Checks a pipeline's contexts and all that names them, and words errors as the user would.

use std::collections::HashSet;

use penstock_model::resources::{NamedContext, PipelineSpec, Step, With};
use serde_json::Value;

use super::{Contexts, Kind, Test};
use crate::{
    Code, Path, limits, names,
    passes::{graph::step_path, node::Reading, offer::Offer, steps::Builder},
};

impl<'a> Builder<'a, '_> {
    pub(in crate::passes) fn contexts(&mut self, spec: &'a PipelineSpec) -> Contexts<'a> {
        let path = Path::spec().join("contexts");
        if spec.contexts.len() > limits::CONTEXTS {
            let message = format!("it has {} contexts, and the most is {}", spec.contexts.len(), limits::CONTEXTS);
            self.cx.invalid(&path, message).advise("split it up, and join the parts by `exports`");
            return Contexts::default();
        }
        let named = spec.contexts.iter().enumerate().map(|(at, it)| (it.name.as_str(), path.join(at).join("name")));
        self.cx.distinct("contexts", named);
        let mut used = self.check_uses(spec, [&spec.only_in, &spec.only_outside], &[], &Path::spec());
        for (index, step) in spec.steps.iter().enumerate() {
            self.cx.step = Some(step.name.clone());
            used.extend(self.check_step(spec, step, &step_path(index)));
        }
        self.cx.step = None;

        let mut contexts = Contexts { only_in: &spec.only_in, only_outside: &spec.only_outside, ..Contexts::default() };
        if self.cx.is_lenient {
            return Contexts::default();
        }
        for (index, context) in spec.contexts.iter().enumerate() {
            let path = path.join(index);
            if !used.contains(context.name.as_str()) {
                self.cx
                    .warning(
                        Code::UnusedContext,
                        &path.join("name"),
                        format!("nothing names context `{}`", context.name),
                    )
                    .advise("name it under `onlyIn`, `onlyOutside` or `byContext`, or remove it");
            }
            contexts.tests.extend(self.tests(context, &path).map(|tests| (context.name.as_str(), tests)));
        }
        contexts
    }

    fn check_step(&mut self, spec: &PipelineSpec, step: &'a Step, path: &Path) -> HashSet<&'a str> {
        let mut used = self.check_uses(spec, [&step.only_in, &step.only_outside], &spec.only_outside, path);
        let (path, mut earlier) = (path.join("byContext"), HashSet::new());
        if !step.by_context.is_empty() && step.stream.is_some() {
            let message = "it reads a stream, so it cannot have `byContext`";
            self.cx.invalid(&path, message).advise("put it on a step that runs an element").at_key = true;
        }
        for (index, variant) in step.by_context.iter().enumerate() {
            let path = path.join(index).join("context");
            if variant.context.is_empty() {
                self.cx.invalid(&path, "`context` must name at least one");
            }
            self.check_names(spec, &variant.context, &mut earlier, &path);
            self.check_reached(&variant.context, &[&step.only_outside, &spec.only_outside], &path);
        }
        used.extend(earlier);
        used
    }

    fn check_uses(
        &mut self,
        spec: &PipelineSpec,
        [only_in, only_outside]: [&'a [String]; 2],
        excluded: &[String],
        path: &Path,
    ) -> HashSet<&'a str> {
        let (mut inside, mut outside) = (HashSet::new(), HashSet::new());
        self.check_names(spec, only_in, &mut inside, &path.join("onlyIn"));
        self.check_names(spec, only_outside, &mut outside, &path.join("onlyOutside"));
        self.check_reached(only_in, &[only_outside, excluded], &path.join("onlyIn"));
        &inside | &outside
    }

    fn check_names(&mut self, spec: &PipelineSpec, names: &'a [String], seen: &mut HashSet<&'a str>, path: &Path) {
        let known = spec.contexts.iter().map(|context| &context.name);
        for (index, name) in names.iter().enumerate() {
            if !known.clone().any(|it| it == name) {
                let help = self.cx.suggest(name, known.clone(), "the contexts are");
                self.cx
                    .error(Code::UnknownContext, &path.join(index), format!("there is no context `{name}`"))
                    .with_help(help.unwrap_or_else(|| "describe it under the pipeline's `contexts`".to_owned()));
            } else if !seen.insert(name) {
                self.cx
                    .error(Code::DuplicateName, &path.join(index), format!("it names context `{name}` twice"))
                    .advise("only the first could count, so remove this one");
            }
        }
    }

    fn check_reached(&mut self, names: &[String], excluded: &[&[String]], path: &Path) {
        let excluded: HashSet<_> = excluded.iter().copied().flatten().collect();
        for (index, name) in names.iter().enumerate().filter(|(_, name)| excluded.contains(name)) {
            self.cx
                .invalid(
                    &path.join(index),
                    format!("no event reaches it in context `{name}`, which `onlyOutside` names"),
                )
                .advise("name the context in only one of the two places");
        }
    }

    fn tests(&mut self, context: &'a NamedContext, path: &Path) -> Option<Vec<Test<'a>>> {
        let NamedContext { name, schedule, place, state, .. } = context;
        let errors = self.cx.errors;
        if !names::is_step_name(name) {
            let message = format!("`{name}` is not a valid name for a context");
            self.cx.invalid(&path.join("name"), message).advise(names::STEP_NAME_RULE);
        }
        if schedule.is_none() && place.is_none() && state.is_none() {
            self.cx.invalid(path, format!("context `{name}` needs a `schedule`, a `place` or a `state`"));
        }
        let stated = [(Kind::Schedule, schedule), (Kind::Place, place), (Kind::State, state)];
        let stated = stated.into_iter().filter_map(|(kind, with)| Some((kind, with.clone()?)));
        let tests: Vec<_> = stated.map(|(kind, with)| self.test(context, kind, with, path)).collect();
        tests.into_iter().collect::<Option<_>>().filter(|_| self.cx.errors == errors)
    }

    /// Checks all of it that does not depend on the events which it judges.
    fn test(&mut self, context: &'a NamedContext, kind: Kind, mut with: With, path: &Path) -> Option<Test<'a>> {
        let path = path.join(kind.key());
        let element = self.resolver.element(&format!("in-{}", kind.key()), &path, &mut self.cx)?;
        let mut control = None;
        if kind == Kind::State {
            with.remove(NamedContext::STREAM);
            control = self.control(context, &path.join(NamedContext::STREAM));
        }
        let test = Test { context: &context.name, kind, element, with, control, path };
        let reported = self.cx.diagnostics.len();
        self.insert_serving(&Step::default(), String::new(), element, &test.with, None, &test.path);
        self.reword(&test, reported);
        self.warn_if_it_never_holds(&test);
        (kind != Kind::State || test.control.is_some()).then_some(test)
    }

    fn warn_if_it_never_holds(&mut self, Test { context, kind, with, path, .. }: &Test<'_>) {
        let is_empty = |key: &&str| with.get(*key).and_then(Value::as_array).is_some_and(Vec::is_empty);
        let (key, is, help) = match kind {
            Kind::Schedule if let Some(key) = ["days", "dates"].into_iter().find(is_empty) => {
                (key, "is empty", "list some, or leave it out to mean all")
            }
            Kind::State if with.get("opens").is_some_and(|opens| Some(opens) == with.get("closes")) => {
                ("closes", "is the same as `opens`, and an event that meets both closes it", "correct one of them")
            }
            _ => return,
        };
        let message = format!("context `{context}` never begins, since `{key}` {is}");
        self.cx.warning(Code::InvalidParameter, &path.join(key), message).advise(help);
    }

    fn control(&mut self, context: &NamedContext, path: &Path) -> Option<(Reading<'a>, Offer)> {
        let Some(stream) = context.stream() else {
            self.cx
                .error(Code::MissingParameter, path, format!("context `{}` needs `stream` in `state`", context.name))
                .advise("name the EventStream whose events open and close it");
            return None;
        };
        let (mut reading, offer) = self.resolver.stream(stream, path, &mut self.cx)?;
        reading.is_read_from_start = true;
        Some((reading, offer))
    }

    /// Makes what was reported of a test's step, from `reported` on, speak of its context. Each thing is said once.
    pub(super) fn reword(&mut self, test: &Test<'_>, reported: usize) {
        let (key, depth) = (test.kind.key(), test.path.0.len());
        for mut it in self.cx.diagnostics.split_off(reported) {
            if it.resource == *self.cx.resource && it.path.0.starts_with(&test.path.0) {
                let is_in_with = it.path.0.get(depth).is_some_and(|next| next == "with");
                it.path.0.drain(depth..if is_in_with { depth + 1 } else { it.path.0.len() });
                let own_words = |text: &str| text.replace("in `with`", &format!("in `{key}`"));
                let said = own_words(it.message.split_once(": ").map_or(&it.message, |(_, said)| said));
                let said = said.replace(&format!("`{}`", test.element.name), &format!("`{key}`"));
                it.message = format!("context `{}`: {said}", test.context);
                (it.help, it.step) = (it.help.as_deref().map(own_words), None);
            }
            self.cx.diagnostics.push(it);
        }
    }
}
