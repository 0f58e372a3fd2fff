//! The list of a SELECT, and the names of its columns.

use std::collections::HashMap;

use sqlparser::ast::{ExceptSelectItem, Expr, SelectItem, SelectItemQualifiedWildcardKind, WildcardAdditionalOptions};

use super::{
    mistake::{Checked, Span, all, mistake, unsupported},
    scope::{Column, Scope},
    shape::Output,
    source::bytes,
    term::{Form, Term},
};
use crate::{Code, limits};

/// A column, and the table whose name tells it from others of its name.
type Item = (Output, Option<String>);

impl Scope<'_> {
    pub fn outputs(&self, items: &[SelectItem]) -> Checked<Vec<Output>> {
        let mut count = 0;
        let items = items.iter().enumerate().map_while(|(index, item)| {
            let listed = (count <= limits::QUERY_COLUMNS).then(|| self.item(item, index + 1))?;
            count += listed.as_ref().map_or(1, Vec::len);
            Some(listed)
        });
        let items: Vec<Item> = all(items)?.into_iter().flatten().collect();
        if let Some((output, _)) = items.get(limits::QUERY_COLUMNS) {
            let message = format!("a SELECT has at most {} columns", limits::QUERY_COLUMNS);
            return mistake(Code::InvalidQuery, &output.term.span, message).fail();
        }
        let mut uses = HashMap::<String, usize>::new();
        items.iter().for_each(|(output, _)| *uses.entry(output.name.clone()).or_default() += 1);
        let is_joined = self.relation.columns.windows(2).any(|pair| pair[0].table != pair[1].table);
        let named = |(output, table): Item| match table.filter(|_| is_joined && uses[&output.name] > 1) {
            Some(table) => Output { name: format!("{table}_{}", output.name), ..output },
            None => output,
        };
        Ok(items.into_iter().map(named).collect())
    }

    fn item(&self, item: &SelectItem, place: usize) -> Checked<Vec<Item>> {
        match item {
            SelectItem::ExprWithAlias { expr, alias } => Ok(vec![(self.output(&alias.value, self.term(expr)?), None)]),
            SelectItem::UnnamedExpr(expr) => {
                let term = self.term(expr)?;
                let name = self.name_of(expr, &term).unwrap_or_else(|| format!("column_{place}"));
                let table = self.column_of(&term).map(|column| column.table.clone());
                Ok(vec![(self.output(&name, term), table)])
            }
            SelectItem::Wildcard(options) => self.star(|column| !column.is_merged, options),
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), options) => {
                let table =
                    name.0.iter().filter_map(|it| Some(it.as_ident()?.value.to_lowercase())).collect::<Vec<_>>();
                match table.as_slice() {
                    [table] if self.has_table(table) => self.star(|column| column.table == *table, options),
                    _ => mistake(Code::UnknownField, &bytes(name), format!("FROM has no table `{name}`"))
                        .help("`.*` follows a table's name or alias; list an object's fields one by one")
                        .fail(),
                }
            }
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::Expr(expr), _)
            | SelectItem::ExprWithAliases { expr, .. } => unsupported(&bytes(expr), format!("`{item}`")).fail(),
        }
    }

    fn star(&self, is_meant: impl Fn(&Column) -> bool, options: &WildcardAdditionalOptions) -> Checked<Vec<Item>> {
        let WildcardAdditionalOptions {
            wildcard_token,
            opt_ilike,
            opt_exclude,
            opt_except,
            opt_replace,
            opt_rename,
            opt_alias,
        } = options;
        let span: Span = bytes(&wildcard_token.0);
        if opt_ilike.is_some()
            || opt_exclude.is_some()
            || opt_replace.is_some()
            || opt_rename.is_some()
            || opt_alias.is_some()
        {
            return unsupported(&span, format!("*{options}")).help("only * EXCEPT (column) is").fail();
        }
        let except = opt_except.iter().flat_map(|ExceptSelectItem { first_element, additional_elements }| {
            [first_element].into_iter().chain(additional_elements)
        });
        let mut columns: Vec<_> = self.relation.columns.iter().filter(|it| is_meant(it)).collect();
        for name in except {
            let before = columns.len();
            columns.retain(|it| !it.name.eq_ignore_ascii_case(&name.value));
            if columns.len() == before {
                self.name(std::slice::from_ref(name))?;
            }
        }
        let item = |it: &Column| (self.output(&it.name, self.relation.term(&it.field, &span)), Some(it.table.clone()));
        Ok(columns.into_iter().map(item).collect())
    }

    fn output(&self, name: &str, term: Term) -> Output {
        // A column that is grouped by says nothing of when its window ends.
        let lag = self.window.map_or_else(|| self.relation.lag(&term), |window| window.lag(&term));
        Output { name: name.to_owned(), term, lag }
    }

    fn column_of(&self, term: &Term) -> Option<&Column> {
        let field = term.as_field()?;
        let holds = |it: &&Column| field.strip_prefix(&it.field).is_some_and(|rest| rest.starts_with('.'));
        let columns = || self.relation.columns.iter();
        columns().find(|it| it.field == field).or_else(|| columns().find(holds))
    }

    /// For a column without AS: that of its field as it is declared, or as the standard elements would name it.
    fn name_of(&self, expr: &Expr, term: &Term) -> Option<String> {
        let declared = |term: &Term| {
            let name = self.relation.offer.bind(0, term.as_field()?)?.field.name;
            Some(
                self.column_of(term)
                    .filter(|it| Some(&*it.field) == term.as_field())
                    .map_or(name, |it| it.name.clone()),
            )
        };
        match (&term.form, term.parts.first(), expr) {
            (Form::Field(_), ..) => declared(term),
            (Form::Aggregate(it), None, _) => Some(it.function.to_owned()),
            (Form::Aggregate(it), Some(of), _) => Some(format!("{}_{}", declared(of)?, it.function)),
            (_, _, Expr::Identifier(name)) => Some(name.value.clone()),
            (_, _, Expr::CompoundIdentifier(parts)) => Some(parts.last()?.value.clone()),
            _ => None,
        }
    }
}
