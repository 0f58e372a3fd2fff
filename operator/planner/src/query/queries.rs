//! WITH and UNION ALL.

use std::sync::Arc;

use penstock_model::schema::{Field, FieldType};
use serde_json::json;
use sqlparser::{
    ast::{Cte, LimitClause, Query, SetExpr, SetOperator, SetQuantifier, With},
    keywords::Keyword,
    tokenizer::Token,
};

use super::{
    compiler::Compiler,
    from::alias_of,
    mistake::{Checked, Mistake, Span, all, both, invalid, mistake, unsupported},
    scope::Relation,
    shape::Output,
    source::{bytes, in_bytes, keyword},
    term::Term,
};
use crate::{Code, context::unit_of, passes::offer::Key, wording::counted};

const ENDLESS: &str = "a stream has no end, and comes in the order of time; the element `top-k` can follow the query";

impl Compiler<'_, '_, '_, '_> {
    /// Its last step gets the name `scope`, which has been taken.
    pub fn query(&mut self, query: &Query, scope: &str) -> Checked<Relation> {
        self.branch(query, scope, &[])
    }

    /// `first` is as for [`Self::select`].
    fn branch(&mut self, query: &Query, scope: &str, first: &[Field]) -> Checked<Relation> {
        let Query {
            with,
            body,
            order_by,
            limit_clause,
            fetch,
            locks,
            for_clause,
            settings,
            format_clause,
            pipe_operators,
        } = query;
        let is_offset = matches!(limit_clause, Some(LimitClause::LimitOffset { limit: None, .. }));
        let refused = self.source.refuse(
            bytes(&**body).end,
            &[
                ("ORDER BY", order_by.is_some(), ENDLESS),
                (if is_offset { "OFFSET" } else { "LIMIT" }, limit_clause.is_some(), ENDLESS),
                ("FETCH", fetch.is_some(), ENDLESS),
                ("FOR", !locks.is_empty() || for_clause.is_some(), ""),
                ("SETTINGS", settings.is_some(), ""),
                ("FORMAT", format_clause.is_some(), ""),
                ("|>", !pipe_operators.is_empty(), ""),
            ],
        );
        let known = self.tables.len();
        let result = both(with.as_ref().map_or(Ok(()), |with| self.with(with)), self.body(body, scope, first));
        self.tables.truncate(known);
        Ok(both(result, refused)?.0.1)
    }

    fn with(&mut self, With { with_token, recursive, cte_tables }: &With) -> Checked<()> {
        let known = self.tables.len();
        let define = |Cte { alias, query, from, materialized, closing_paren_token: _ }: &Cte| {
            let span = in_bytes(alias.name.span);
            let clauses = [("FROM behind a WITH", from.is_some(), ""), ("MATERIALIZED", materialized.is_some(), "")];
            self.source.refuse(span.start, &clauses)?;
            let name = alias.name.value.to_lowercase();
            if self.tables[known..].iter().any(|(other, _)| *other == name) {
                return mistake(Code::DuplicateName, &span, format!("WITH names `{name}` twice")).fail();
            }
            let scope = self.name(&name);
            let table = alias_of(alias).and_then(|_| self.query(query, &scope));
            self.tables.push((name, table.as_ref().ok().cloned()));
            table.map(drop)
        };
        match recursive {
            true => unsupported(&bytes(&with_token.0), "WITH RECURSIVE").fail(),
            false => all(cte_tables.iter().map(define)).map(drop),
        }
    }

    fn body(&mut self, body: &SetExpr, scope: &str, first: &[Field]) -> Checked<Relation> {
        match body {
            SetExpr::Select(select) => self.select(select, scope, first),
            SetExpr::Query(query) => self.branch(query, scope, first),
            SetExpr::SetOperation { .. } => self.union(body, scope),
            SetExpr::Values(_) => unsupported(&self.source.find("VALUES", 0), "VALUES").help("read a stream").fail(),
            SetExpr::Insert(_) => invalid(&self.source.find("INSERT", 0), "INSERT INTO comes before WITH").fail(),
            SetExpr::Update(_) | SetExpr::Delete(_) | SetExpr::Merge(_) | SetExpr::Table(_) => {
                unsupported(&bytes(body), "a statement other than SELECT").fail()
            }
        }
    }

    fn union(&mut self, mut body: &SetExpr, scope: &str) -> Checked<Relation> {
        let mut branches = Vec::new();
        while let SetExpr::SetOperation { left, op, set_quantifier, right } = body {
            if (op, set_quantifier) != (&SetOperator::Union, &SetQuantifier::All) {
                let help = match op {
                    SetOperator::Union => "write UNION ALL; the element `deduplicate` can drop repeats within a time",
                    _ => "it would have to remember every event; JOIN, or the element `absence`, looks within a time",
                };
                let name = match set_quantifier {
                    SetQuantifier::None if *op == SetOperator::Union => "UNION without ALL".to_owned(),
                    _ => format!("{op} {set_quantifier}").trim_end().to_owned(),
                };
                return unsupported(&self.source.find(&name, bytes(&**left).end), name).help(help).fail();
            }
            branches.push(&**right);
            body = left;
        }
        branches.push(body);
        let mut first = None::<Arc<[Field]>>;
        let mut states = Vec::new();
        let branches = all(branches.into_iter().rev().map(|branch| {
            let (start, before) = (bytes(branch).start, self.stateful.len());
            let (table, span) = (self.first_read(start).to_owned(), self.source.find("SELECT", start));
            let scope = self.name(&format!("{scope}-{table}"));
            let branch = self.body(branch, &scope, first.as_deref().unwrap_or_default())?;
            first.get_or_insert_with(|| branch.offer.fields.clone());
            // State that goes to a step with other parameters is a change that `onStateChange` sees.
            let own: Vec<_> = self.stateful[before..].iter().map(|with| (table.clone(), with.clone())).collect();
            self.warnings.extend(own.iter().any(|it| states.contains(it)).then(|| alike(&table, &span)));
            states.extend(own);
            Ok((branch, span))
        }))?;
        let span = self.source.find("UNION", branches[0].1.start);
        let fields = common(&branches)?;
        let branches = all(branches.into_iter().map(|(branch, span)| self.align(branch, &fields, &span)))?;
        let key = branches[0].offer.key.clone();
        let key = if branches.iter().all(|it| it.offer.key == key) { key } else { Key::default() };
        let from: Vec<_> = branches.iter().collect();
        let mut union = self.step(scope.to_owned(), "union", &from, json!({"groupBy": key.fields()}), &span)?;
        let in_all = |(field, _): (String, i64)| {
            let term = Term::field(&span, &field);
            Some((field, branches.iter().try_fold(0, |most, it| Some(it.lag(&term)?.max(most)))?))
        };
        union.times = union.times.into_iter().filter_map(in_all).collect();
        Ok(union)
    }

    /// The first table that is read from this byte on, which names a branch better than its place would.
    fn first_read(&self, from: usize) -> &str {
        let pairs = self.source.tokens.windows(2).filter(|pair| bytes(&pair[0]).start >= from);
        let mut names = pairs.filter_map(|pair| match &pair[1].token {
            Token::Word(word) if word.quote_style.is_some() && keyword(Some(&pair[0])) == Keyword::FROM => Some(word),
            _ => None,
        });
        names.next().map_or("branch", |word| &word.value)
    }

    /// Gives a branch the names and types of the whole.
    fn align(&mut self, branch: Relation, fields: &[Field], span: &Span) -> Checked<Relation> {
        let pairs = || branch.offer.fields.iter().zip(fields);
        if pairs().all(|(own, wanted)| own.name == wanted.name && own.r#type == wanted.r#type) {
            return Ok(branch);
        }
        let output = |(own, wanted): (&Field, &Field)| {
            let term = branch.term(&own.name, span);
            let lag = branch.lag(&term);
            let term = if own.r#type == wanted.r#type { term } else { Term::made(span, "double($0)", [term]) };
            Output { name: wanted.name.clone(), term, lag }
        };
        let outputs: Vec<_> = pairs().map(output).collect();
        let scope = self.name(&format!("{}-aligned", branch.step));
        self.shape(&scope, branch, &outputs, span)
    }
}

fn alike(table: &str, span: &Span) -> Mistake {
    let message = format!(
        "only its place tells this SELECT's state from that of an earlier one on `{table}`, so moving or removing \
         one would give its state to the other"
    );
    invalid(span, message).help("name each in a WITH; in a pipeline that runs, that starts their state anew").warning()
}

/// The columns of a union: the first branch's, as floats where an integer would not hold the others' values.
fn common(branches: &[(Relation, Span)]) -> Checked<Vec<Field>> {
    let mut fields = branches[0].0.offer.fields.to_vec();
    for (branch, span) in branches {
        let others = &branch.offer.fields;
        if others.len() != fields.len() {
            let message =
                format!("this SELECT has {}, but the first has {}", counted(others.len(), "column"), fields.len());
            return mistake(Code::TypeMismatch, span, message).help("columns are paired by their order").fail();
        }
        for (field, other) in fields.iter_mut().zip(others.iter()) {
            let differ = |code, ours: String, theirs: String| {
                let message = format!("column `{}` is {theirs} here, but {ours} in the first SELECT", other.name);
                mistake(code, span, message).help("columns are paired by their order")
            };
            let units = (unit_of(field), unit_of(other));
            let measure = |it: &Field| it.unit.as_ref().map_or("without a unit".into(), |unit| format!("in {unit}"));
            if field.r#type != other.r#type && !(field.r#type.is_number() && other.r#type.is_number()) {
                return differ(Code::TypeMismatch, crate::wording::a(field.r#type), crate::wording::a(other.r#type))
                    .fail();
            } else if units.0 != units.1 && !matches!(&units, (Some(ours), Some(theirs)) if theirs.converts_to(ours)) {
                return differ(Code::UnitMismatch, measure(field), measure(other)).fail();
            } else if field.r#type.is_number() && (other.r#type == FieldType::Float || units.0 != units.1) {
                field.r#type = FieldType::Float;
            }
        }
    }
    Ok(fields)
}
