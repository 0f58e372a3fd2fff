//! Adds steps to the pipeline, and names them.
//!
//! A step is named after its *scope*, which is its statement or subquery, and its role there. No name depends on a
//! value or on the place of another step, so state outlasts the edits that it would outlast in steps written by hand.

use std::collections::{HashMap, HashSet};

use penstock_model::{
    resources::{Export, Step},
    schema::{self, Field},
};
use serde_json::{Value, json};

use super::{
    check::{check, quoted_column},
    mistake::{Checked, Mistake, Span, all, invalid, mistake},
    parse::Statement,
    scope::{Column, Relation},
    source::Source,
    term::{Form, Term},
};
use crate::{
    Code,
    expression::Wanted,
    limits,
    names::digest_of,
    passes::{
        lowering::{Lowered, is_settings},
        node::PortId,
        steps::Builder,
    },
};

/// The step that gives the results of a SELECT that names no stream for them.
const RESULT: &str = "query";

pub struct Compiler<'q, 's, 'a, 'c> {
    pub source: &'q Source<'q>,
    lowered: &'q mut Lowered<'s>,
    builder: &'q mut Builder<'a, 'c>,
    names: HashSet<String>,
    streams: HashMap<String, Relation>,
    /// What WITH and earlier statements have named, the innermost last. `None` for one that has errors.
    pub tables: Vec<(String, Option<Relation>)>,
    steps: usize,
    /// The parameters of each step so far that keeps state.
    pub stateful: Vec<Value>,
    pub warnings: Vec<Mistake>,
}

impl<'q, 's, 'a, 'c> Compiler<'q, 's, 'a, 'c> {
    pub fn new(source: &'q Source<'q>, lowered: &'q mut Lowered<'s>, builder: &'q mut Builder<'a, 'c>) -> Self {
        let names = lowered.spec.steps.iter().filter(|step| !is_settings(step)).map(|step| step.name.clone()).collect();
        let (streams, tables, steps, stateful, warnings) = Default::default();
        Self { source, lowered, builder, names, streams, tables, steps, stateful, warnings }
    }

    pub fn statements(&mut self, statements: &[Statement]) -> Checked<()> {
        let steps = self.lowered.spec.steps.iter().enumerate();
        let own: Vec<_> = steps.filter(|(_, step)| !is_settings(step)).map(|(index, _)| index).collect();
        let has_reader = !own.is_empty() || !self.lowered.spec.exports.is_empty();
        let scopes = all(statements.iter().map(|statement| self.result_name(statement)))?;
        all(statements.iter().zip(&scopes).map(|(statement, scope)| {
            let result = self.query(&statement.query, scope);
            match &statement.into {
                Some((name, span)) => {
                    self.tables.push((name.clone(), result.as_ref().ok().cloned()));
                    let step = result?.step;
                    if !statement.is_view {
                        self.lowered.export(Export { step, r#as: name.clone(), readers: Vec::new() }, span);
                    }
                }
                None if has_reader => drop(result?),
                None => {
                    let step = Step { name: self.name("log"), element: Some("log".to_owned()), ..Step::default() };
                    self.lowered.push(Step { from: vec![result?.step], ..step }, &statement.span);
                }
            }
            Ok(())
        }))?;
        // The step above the first of the user's own is the query's last.
        let mut above = scopes.last().cloned();
        for index in own {
            let step = &mut self.lowered.spec.to_mut().steps[index];
            let above = above.replace(step.name.clone());
            step.from.extend(above.filter(|_| step.from.is_empty() && step.stream.is_none()));
        }
        Ok(())
    }

    fn result_name(&mut self, Statement { into, span, .. }: &Statement) -> Checked<String> {
        let (name, span) = into.as_ref().map_or((RESULT.to_owned(), span), |(name, span)| (step_name(name), span));
        if self.names.insert(name.clone()) {
            return Ok(name);
        }
        mistake(Code::DuplicateName, span, format!("its results would be the step `{name}`, and that name is taken"))
            .help("give each statement an INSERT INTO with a name of its own, or join them by UNION ALL")
            .fail()
    }

    /// Takes a name for a step or a scope.
    pub fn name(&mut self, wanted: &str) -> String {
        let name = fresh(&step_name(wanted), "-", |name| self.names.contains(name));
        self.names.insert(name.clone());
        name
    }

    /// What a name in a FROM stands for.
    pub fn table(&mut self, name: &str, span: &Span) -> Checked<Relation> {
        if let Some((_, table)) = self.tables.iter().rfind(|(known, _)| known == name) {
            return table.clone().ok_or_else(Vec::new);
        } else if let Some(stream) = self.streams.get(name) {
            return Ok(stream.clone());
        }
        let step = Step { name: self.name(name), stream: Some(name.to_owned()), ..Step::default() };
        let mut stream = self.add(step, &[], span)?;
        stream.times = stream.offer.time.field.iter().map(|field| (field.clone(), 0)).collect();
        stream.columns = columns(&stream.offer.fields);
        self.streams.insert(name.to_owned(), stream.clone());
        Ok(stream)
    }

    /// Adds a step under a name that has been taken. It has the columns of the first that it reads.
    pub fn step(
        &mut self,
        name: String,
        element: &str,
        from: &[&Relation],
        with: Value,
        span: &Span,
    ) -> Checked<Relation> {
        if element == "join" || element.ends_with("-aggregate") {
            self.stateful.push(with.clone());
        }
        let Value::Object(with) = with else { return Err(Vec::new()) };
        let step =
            Step { name, element: Some(element.to_owned()), with: with.into_iter().collect(), ..Step::default() };
        self.add(step, from, span)
    }

    fn add(&mut self, step: Step, from: &[&Relation], span: &Span) -> Checked<Relation> {
        self.steps += 1;
        if self.steps > limits::QUERY_STEPS {
            let too_many = invalid(span, format!("it compiles to more than {} steps", limits::QUERY_STEPS))
                .help("split it into pipelines, and join them by INSERT INTO");
            return Err((self.steps == limits::QUERY_STEPS + 1).then_some(too_many).into_iter().collect());
        }
        let ways = from.iter().map(|it| it.ways).sum::<usize>().max(1);
        if ways > limits::QUERY_WAYS {
            return invalid(span, format!("events would come here by more than {} ways", limits::QUERY_WAYS))
                .help("a WITH gives its events again each time that it is read; read it less often")
                .fail();
        }
        let step = Step { from: from.iter().map(|it| it.step.clone()).collect(), ..step };
        let path = self.lowered.push(step.clone(), span);
        let node = self.builder.trial(&step, from.iter().map(|it| it.port).collect(), &path).ok_or_else(Vec::new)?;
        let port = PortId { node, port: 0 };
        let (columns, times) = from.first().map(|it| (it.columns.clone(), it.times.clone())).unwrap_or_default();
        Ok(Relation { step: step.name, port, offer: self.builder.graph.offer(port).clone(), columns, times, ways })
    }

    /// What a term gives.
    pub fn check(&mut self, term: &Term, of: &Relation, wanted: Wanted<'_>) -> Checked<Field> {
        let (result, mistakes) = check(term, &of.offer.fields, wanted);
        let Some(result) = result else { return Err(mistakes) };
        let comparisons = term.find(&|form| matches!(form, Form::Infix("==" | "!=")));
        let of_texts = comparisons.iter().filter(|it| it.parts.iter().all(|part| matches!(part.form, Form::Text(_))));
        self.warnings.extend(of_texts.filter_map(|it| it.parts.iter().find_map(|part| quoted_column(part, of))));
        self.warnings.extend(mistakes);
        Ok(result)
    }

    pub fn filter(&mut self, name: &str, input: Relation, condition: Option<&Term>) -> Checked<Relation> {
        let Some(condition) = condition else { return Ok(input) };
        self.check(condition, &input, Wanted::CONDITION)?;
        let name = self.name(name);
        self.step(name, "filter", &[&input], json!({"condition": &*condition.cel}), &condition.span)
    }

    pub fn compute(&mut self, name: &str, input: Relation, fields: &[(String, Term)]) -> Checked<Relation> {
        let Some((_, first)) = fields.first() else { return Ok(input) };
        all(fields.iter().map(|(_, term)| self.check(term, &input, Wanted::default())))?;
        let fields: Vec<_> =
            fields.iter().map(|(name, term)| json!({"name": name, "expression": &*term.cel})).collect();
        let name = self.name(name);
        self.step(name, "compute", &[&input], json!({"fields": fields}), &first.span)
    }

    /// Makes sure that each term is in a field, and returns their names. A new one's begins as is given, and ends in a
    /// digest of the term: state goes by the names of fields, and must not pass from one expression to another.
    pub fn hold(&mut self, name: &str, input: Relation, terms: &[(&str, &Term)]) -> Checked<(Relation, Vec<String>)> {
        let mut new: Vec<(String, Term)> = Vec::new();
        let mut field = |(stem, term): &(&str, &Term)| {
            let known = term.as_field().or_else(|| new.iter().find(|(_, it)| it.cel == term.cel).map(|(it, _)| &**it));
            known.map(str::to_owned).unwrap_or_else(|| {
                let is_taken = |name: &str| has_field(&input, name) || new.iter().any(|(it, _)| it == name);
                let name = fresh(&format!("{stem}_{}", digest_of(&[&term.cel], 6)), "_", is_taken);
                new.push_mut((name, (*term).clone())).0.clone()
            })
        };
        let fields = terms.iter().map(&mut field).collect();
        Ok((self.compute(name, input, &new)?, fields))
    }
}

/// A column for each of these fields.
pub fn columns(fields: &[Field]) -> Vec<Column> {
    let column = |Field { name, .. }: &Field| Column {
        table: String::new(),
        name: name.clone(),
        field: name.clone(),
        is_merged: false,
        equal_key: None,
    };
    fields.iter().map(column).collect()
}

pub fn has_field(relation: &Relation, name: &str) -> bool {
    schema::find(&relation.offer.fields, name).is_some()
}

/// The name itself if it is free, and else with a number behind it.
pub fn fresh(name: &str, separator: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}{separator}{number}"));
    [name.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

fn step_name(text: &str) -> String {
    let plain = text.chars().map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' });
    plain.take(limits::NAME - 10).collect()
}
