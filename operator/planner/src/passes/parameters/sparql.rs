//! SPARQL queries, the knowledge that they see, and the fields that are filled from their results.

use oxigraph::model::vocab::rdf;
use penstock_model::{
    resources::{Parameter, ParameterType},
    schema::Field,
    sparql::{EVENT_ID, Query, Term, field_predicate},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Arg, Resolver, Scope, Site};
use crate::{
    Code, Diagnostic, Lookup, Path, checks,
    passes::offer::in_full,
    resource::read_part,
    sparql::{self, Form, Inputs, Problem, Source},
};

impl Resolver<'_, '_> {
    pub(super) fn sparql(
        &mut self,
        parameter: &Parameter,
        value: &Value,
        site: &Site,
        scope: &Scope<'_>,
    ) -> Option<Arg> {
        let Some(text) = value.as_str() else {
            self.must_be(site, "SPARQL, as text", value).advise("write `|`, and the query on the lines below");
            return None;
        };
        self.cx.has_read_terms = true;
        let knowledge = self.cx.knowledge;
        let form = if parameter.r#type == Some(ParameterType::Construct) { Form::Construct } else { Form::Pattern };
        let (inputs, errors) = (Inputs::of(self.incoming, knowledge), self.cx.errors);
        let (query, slips) =
            sparql::compile(text, form, &inputs, knowledge).map_err(|problem| self.report(problem, site)).ok()?;
        let source = Source::new(text);
        slips.into_iter().for_each(|problem| self.report(problem, site));
        if form == Form::Construct {
            let before = self.queries(ParameterType::GraphPattern, scope)?.pop().unwrap_or_default();
            self.check_template(&query, &before, &source, site);
        }
        for [_, predicate, object] in query.touches.iter().map(|it| it.map(|it| sparql::iri(&query, it?))) {
            match (predicate, object) {
                (Some(predicate), Some(class)) if predicate.as_str() == rdf::TYPE.as_str() => {
                    self.cx.note(Lookup::AllOf(class))
                }
                (Some(property), _) => self.cx.note(Lookup::Column { by: property.clone(), property }),
                _ => {}
            }
        }
        (self.cx.errors == errors).then(|| Arg::Value(json!(query)))
    }

    fn report(&mut self, problem: Problem, site: &Site) {
        let message = format!("{} {}", site.subject, problem.message);
        let diagnostic: &mut Diagnostic = match problem.code {
            Code::UnmatchedTerm => self.cx.warning(problem.code, &site.path, message),
            code => self.cx.error(code, &site.path, message),
        };
        diagnostic.with_help(problem.help).inner_span = problem.span;
    }

    /// The step's queries of one type, in the order of the description; `None` if one has errors.
    fn queries(&self, r#type: ParameterType, scope: &Scope<'_>) -> Option<Vec<Query>> {
        let described = self.spec.parameters.iter().filter(|it| it.r#type == Some(r#type));
        described.flat_map(|it| scope.all(&it.name)).map(|arg| Query::deserialize(arg.value()?).ok()).collect()
    }

    fn check_template(&mut self, query: &Query, before: &Query, source: &Source<'_>, site: &Site) {
        let bound: Vec<_> = selected(query).chain(selected(before)).collect();
        let used = query.template.iter().flatten().filter_map(|term| query.variables.get(term.variable()?));
        if let Some(name) = used.into_iter().find(|name| !name.is_empty() && !bound.contains(name)) {
            let help = self.cx.suggest(name, bound.iter(), "it can use");
            let problem = Problem::new(format!("constructs with `?{name}`, which nothing binds or selects"));
            self.report(Problem { help, ..problem.at(source.word(&format!("?{name}"))) }, site);
        }
    }

    pub(super) fn background(&mut self, site: &Site, scope: &Scope<'_>) -> Option<Arg> {
        let (incoming, with) = (self.incoming?, Path(site.path.0.split_last()?.1.to_vec()));
        let mut instead = self.spec.outputs.iter().filter_map(|output| output.unless_given.as_ref());
        if let Some(name) = instead.find(|name| incoming.len() > 1 && scope.first(name).is_none()) {
            self.cx.error(
                Code::MissingParameter,
                &with,
                format!("it has several inputs, so it needs `{name}` in `with`"),
            );
        }
        let queries =
            [self.queries(ParameterType::GraphPattern, scope)?, self.queries(ParameterType::Construct, scope)?];
        match sparql::background(&queries.concat(), incoming, self.cx.knowledge) {
            Ok(background) => {
                let uses = background.inputs.iter().map(|input| input.fields.clone()).collect();
                Some(Arg::Yields { json: json!(background), uses, fields: Vec::new(), classes: Vec::new() })
            }
            Err(problem) => {
                self.cx.error(problem.code, &with, problem.message).with_help(problem.help);
                None
            }
        }
    }

    pub(super) fn new_field(&mut self, value: &Value, site: &Site, scope: &Scope<'_>) -> Option<Arg> {
        let errors = self.cx.errors;
        let field: Field = read_part(value, &site.path, self.cx)?;
        checks::new_field(&field, &site.path, self.cx);
        let keys = self.spec.parameters.iter().filter(|it| it.r#type == Some(ParameterType::Key));
        if keys.flat_map(|it| scope.opened(&it.name)).any(|it| it.bound().is_some_and(|it| it.name == field.name)) {
            self.cx
                .error(
                    Code::NameClash,
                    &site.path,
                    format!("`{}` is a part of the key, which is emitted anyway", field.name),
                )
                .advise("leave it out, or give this field another name");
        }
        let full = in_full(std::slice::from_ref(&field), self.cx.knowledge).pop()?;
        if self.cx.errors == errors {
            self.check_filled(&full, site, scope)?;
        }
        (self.cx.errors == errors).then(|| Arg::Yields {
            json: json!(full),
            uses: Vec::new(),
            fields: vec![field],
            classes: Vec::new(),
        })
    }

    /// A step's queries must be able to give the field: by a predicate of a `CONSTRUCT`, or else by a variable.
    fn check_filled(&mut self, field: &Field, site: &Site, scope: &Scope<'_>) -> Option<()> {
        let name = &field.name;
        if let Some(query) = self.queries(ParameterType::Construct, scope)?.pop() {
            let own = [field.means.clone(), Some(field_predicate(name))];
            let gives = |[_, predicate, _]: &[Term; 3]| match predicate {
                Term::Constant(constant) => own.contains(&sparql::iri(&query, *constant).map(|it| it.to_string())),
                Term::Variable(_) => true,
            };
            if !field.optional && !query.template.iter().any(gives) && field.means.as_deref() != Some(EVENT_ID) {
                let predicate = field
                    .means
                    .as_ref()
                    .map_or_else(|| format!("field:{name}"), |it| self.cx.knowledge.prefixes().compact(it));
                self.cx
                    .error(Code::MissingField, &site.path, format!("nothing is constructed for the field `{name}`"))
                    .with_help(format!(
                        "add `{predicate} ?{name}` to the CONSTRUCT, or give the field the `means` that is there"
                    ));
            }
        } else if let Some(query) = self.queries(ParameterType::GraphPattern, scope)?.pop()
            && !selected(&query).any(|variable| variable == name)
        {
            let help = self.cx.suggest(name, selected(&query).collect::<Vec<_>>(), "it selects");
            self.cx
                .error(Code::MissingField, &site.path, format!("its query selects no `?{name}` for the field `{name}`"))
                .with_help(help);
        }
        Some(())
    }
}

fn selected(query: &Query) -> impl Iterator<Item = &String> {
    query.selects.iter().filter_map(|variable| query.variables.get(*variable))
}
