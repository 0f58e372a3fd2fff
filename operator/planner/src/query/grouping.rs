//! Makes the steps that aggregate, and puts their results in the place of the aggregates.

use std::collections::HashMap;

use indexmap::IndexMap;
use penstock_model::schema::{self, FieldType};
use serde_json::{Value, json};

use super::{
    aggregates::is_aggregate,
    check::quoted_column,
    compiler::{Compiler, fresh, has_field},
    mistake::{Checked, Mistake, Span, all, invalid, mistake, unsupported},
    scope::Relation,
    term::{Aggregate, Form, Over, Term},
    windows::Window,
};
use crate::{Code, context::unit_of, wording::a};

/// The field that holds each term, by its CEL.
type Results = HashMap<String, String>;

/// An aggregate whose argument is in a field.
struct Wanted<'t> {
    term: &'t Term,
    aggregate: &'t Aggregate,
    field: String,
}

fn aggregates(terms: &[Term]) -> Vec<(&Term, &Aggregate)> {
    let found = terms.iter().flat_map(|term| term.find(&is_aggregate)).filter_map(|term| match &term.form {
        Form::Aggregate(aggregate) => Some((&*term.cel, (term, &**aggregate))),
        _ => None,
    });
    found.rev().collect::<IndexMap<_, _>>().into_values().rev().collect()
}

impl Compiler<'_, '_, '_, '_> {
    /// GROUP BY. Afterwards `terms` read only what the window's step gives.
    pub fn group(
        &mut self,
        scope: &str,
        input: Relation,
        (window, span): (Window, &Span),
        groups: &[Term],
        terms: &mut Vec<Term>,
    ) -> Checked<Relation> {
        let wanted = aggregates(terms);
        if let Some((term, _)) = wanted.iter().find(|(_, it)| it.over.is_some()) {
            return unsupported(&term.span, "OVER in a SELECT with GROUP BY").help("group in a subquery").fail();
        }
        self.warnings.extend(window.gaps(span));
        let (mut relation, results) =
            self.aggregate(&format!("{scope}-window"), input, window.step(), groups, wanted, span)?;
        let result = |term: &Term| match (results.get(&*term.cel), &term.form) {
            (Some(field), _) => Some(Ok(term.held_in(field))),
            (_, Form::Bound(field)) => Some(Ok(term.held_in(field))),
            (_, Form::Field(_)) => {
                let written = self.source.text.get(term.span.clone()).unwrap_or_default();
                let help = "add it to GROUP BY, or use an aggregate such as LAST_VALUE; the window's times are window_start and window_end";
                Some(invalid(&term.span, format!("`{written}` is neither grouped by nor aggregated")).help(help).fail())
            }
            _ => None,
        };
        *terms = all(terms.iter().map(|term| term.replace(&result)))?;
        (relation.columns, relation.times) = Default::default();
        Ok(relation)
    }

    /// OVER: a step for each different window.
    pub fn slide(&mut self, scope: &str, mut relation: Relation, terms: &mut Vec<Term>) -> Checked<Relation> {
        let mut windows = IndexMap::<String, (&Over, Vec<_>)>::new();
        for (term, aggregate) in aggregates(terms) {
            let Some(over) = &aggregate.over else { continue };
            windows.entry(over.identity()).or_insert((over, Vec::new())).1.push((term, aggregate));
        }
        let mut results = Results::new();
        for (over, wanted) in windows.into_values() {
            let (step, span) = (("moving-aggregate", json!({"window": over.window})), wanted[0].0.span.clone());
            let more;
            (relation, more) =
                self.aggregate(&format!("{scope}-over"), relation, step, &over.partition, wanted, &span)?;
            results.extend(more);
        }
        let result = |term: &Term| results.get(&*term.cel).map(|field| Ok(term.held_in(field)));
        *terms = all(terms.iter().map(|term| term.replace(&result)))?;
        Ok(relation)
    }

    fn aggregate(
        &mut self,
        name: &str,
        input: Relation,
        (element, mut with): (&str, Value),
        groups: &[Term],
        mut wanted: Vec<(&Term, &Aggregate)>,
        span: &Span,
    ) -> Checked<(Relation, Results)> {
        // The step, and so its state, does not depend on the order of the SELECT's columns.
        wanted.sort_by_key(|&(term, _)| &term.cel);
        self.warnings.extend(groups.iter().filter_map(|it| quoted_column(it, &input)));
        let name = self.name(name);
        // Events are counted by a field that all of them have.
        let time = input.time().map(|time| input.term(time, span));
        let time = time.filter(|it| !it.may_be_null && !has_field(&input, &format!("{}_count", it.cel)));
        let each = time.unwrap_or_else(|| Term::literal(span, 1));
        let arguments = wanted.iter().map(|(term, _)| term.parts.first().map_or(("event", &each), |of| ("value", of)));
        let keys: Vec<_> = groups.iter().map(|term| input.as_key(term)).collect();
        let mut held: Vec<_> = keys.iter().map(|term| ("group", term)).chain(arguments).collect();
        let plain = wanted.iter().position(|(term, aggregate)| is_plain(term, aggregate, &input));
        held.extend(plain.is_none().then_some(("event", &each)));
        let (input, mut fields) = self.hold(&format!("{name}-input"), input, &held)?;

        let mut results: Results = groups.iter().map(|it| it.cel.to_string()).zip(fields.iter().cloned()).collect();
        with["groupBy"] =
            json!(fields.drain(..groups.len()).collect::<indexmap::IndexSet<_>>().into_iter().collect::<Vec<_>>());
        let first = plain.map_or(fields.last(), |at| fields.get(at)).cloned().unwrap_or_default();
        let wanted = wanted.iter().zip(fields).map(|(&(term, aggregate), field)| Wanted { term, aggregate, field });
        let mut wanted = all(wanted.map(|it| it.checked(&input)))?;
        self.warnings.extend(wanted.iter().filter_map(|it| it.sum_of_levels(&input)));
        wanted.sort_by(|one, other| one.field.cmp(&other.field));

        // `fields` and `functions` take one field's aggregates, and `also` the others.
        let (mut functions, mut also, mut names) = (Vec::new(), Vec::new(), vec![format!("{first}_count")]);
        for Wanted { term, aggregate, field } in &wanted {
            let Aggregate { function, percentile, .. } = aggregate;
            let mut result = format!("{field}_{function}");
            if *field == first && (is_plain(term, aggregate, &input) || *function == "count") {
                functions.extend((!functions.contains(function)).then_some(*function));
            } else {
                result = fresh(&result.replace('.', "_"), "_", |it| {
                    has_field(&input, it) || names.iter().any(|name| name == it)
                });
                let entry = also.push_mut(json!({"name": result, "field": field, "function": function}));
                percentile.iter().for_each(|percentile| entry["percentile"] = json!(percentile));
            }
            names.push(result.clone());
            results.insert(term.cel.to_string(), result);
        }
        functions.extend(functions.is_empty().then_some("count"));
        (with["fields"], with["functions"]) = (json!([first]), json!(functions));
        if !also.is_empty() {
            with["also"] = also.into();
        }
        Ok((self.step(name, element, &[&input], with, span)?, results))
    }
}

/// Whether `fields` and `functions` can ask for it: it is of a number, and the name that they give it is free.
fn is_plain(term: &Term, aggregate: &Aggregate, input: &Relation) -> bool {
    let Some(name) = term.parts.first().and_then(Term::as_field) else { return false };
    let is_number = schema::find(&input.offer.fields, name).is_some_and(|(_, field)| field.r#type.is_number());
    let is_free = |function| !has_field(input, &format!("{name}_{function}"));
    is_number && aggregate.percentile.is_none() && is_free(aggregate.function) && is_free("count")
}

impl Wanted<'_> {
    /// Such a sum holds the unit's offset once for each value, and a conversion takes it off only once.
    fn sum_of_levels(&self, input: &Relation) -> Option<Mistake> {
        let (_, field) = schema::find(&input.offer.fields, &self.field)?;
        let unit =
            unit_of(field).filter(|it| self.aggregate.function == "sum" && it.has_offset() && !field.difference)?;
        let message = format!("{unit} does not start at zero, so this sum is wrong wherever it meets another unit");
        let help = format!("use AVG, or add up differences, as in SUM(x - 0 {unit})");
        Some(mistake(Code::UnitMismatch, &self.term.span, message).help(help).warning())
    }

    fn checked(self, input: &Relation) -> Checked<Self> {
        let Some((_, field)) = schema::find(&input.offer.fields, &self.field) else { return Ok(self) };
        let takes = match self.aggregate.function {
            _ if field.r#type.is_number() => return Ok(self),
            "count" | "countDistinct" | "first" | "last" => return Ok(self),
            "min" | "max" if field.r#type == FieldType::Timestamp => return Ok(self),
            "min" | "max" => "numbers or timestamps",
            _ => "numbers",
        };
        mistake(Code::TypeMismatch, &self.term.span, format!("this aggregate takes {takes}, not {}", a(field.r#type)))
            .help("COUNT, FIRST_VALUE and LAST_VALUE take any type")
            .fail()
    }
}
