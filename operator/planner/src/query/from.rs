//! What a FROM reads: streams, subqueries, and Flink's windows around them.

use sqlparser::ast::{Expr, Ident, ObjectNamePart, TableAlias, TableFactor, TableFunctionArgs};

use super::{
    calls::Call,
    compiler::Compiler,
    mistake::{Checked, Span, invalid, unsupported},
    scope::{Relation, Scope},
    source::{bytes, in_bytes},
    term::Term,
    windows::{Window, is_window},
};

/// One table of a FROM.
pub struct Table {
    pub relation: Relation,
    /// That of its stream or WITH, or else its alias.
    pub name: String,
    pub span: Span,
    pub window: Option<TableWindow>,
}

/// As in `FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(time), size))`.
pub struct TableWindow {
    pub window: Window,
    pub span: Span,
    /// What a session is partitioned by.
    pub partition: Vec<Term>,
}

pub fn alias_of(TableAlias { explicit: _, name, columns, at }: &TableAlias) -> Checked<String> {
    match columns.is_empty() && at.is_none() {
        true => Ok(name.value.to_lowercase()),
        false => unsupported(&in_bytes(name.span), "a list of columns behind a table's name")
            .help("name them with AS")
            .fail(),
    }
}

impl Compiler<'_, '_, '_, '_> {
    pub fn from(&mut self, factor: &TableFactor, scope: &str) -> Checked<Table> {
        let span = bytes(factor);
        let refuse = |what: &str, help: &str| unsupported(&self.source.find(what, span.start), what).help(help).fail();
        let (table, alias) = match factor {
            TableFactor::Table {
                name,
                alias,
                args,
                with_hints,
                version,
                with_ordinality,
                partitions,
                json_path,
                sample,
                index_directives,
                inheritance,
            } => {
                let is_addressed = !partitions.is_empty() || json_path.is_some() || inheritance.is_some();
                let clauses = [
                    (
                        "FOR SYSTEM_TIME",
                        version.is_some(),
                        "the elements `compose` and `lookup` add the latest of another",
                    ),
                    ("WITH behind a table", !with_hints.is_empty() || *with_ordinality, ""),
                    ("TABLESAMPLE", sample.is_some(), "the element `sample` can follow the query"),
                    ("a part of a table", is_addressed || !index_directives.is_empty(), ""),
                ];
                self.source.refuse(span.start, &clauses)?;
                let table = match (name.0.as_slice(), args) {
                    ([ObjectNamePart::Identifier(name)], None) => self.named(name)?,
                    (_, Some(TableFunctionArgs { args, settings: None })) => {
                        self.windowed(Call::new(name, args, bytes(name))?, scope)?
                    }
                    _ => {
                        return invalid(&bytes(name), "this is not a stream's name")
                            .help("write NAMESPACE/NAME")
                            .fail();
                    }
                };
                (table, alias)
            }
            TableFactor::TableFunction { expr: Expr::Function(function), alias } => {
                (self.windowed(Call::of(function)?.plain()?, scope)?, alias)
            }
            TableFactor::Derived { lateral: false, subquery, alias, sample: None } => {
                let name = alias.as_ref().map_or(Ok("subquery".to_owned()), alias_of)?;
                let inner = self.name(&format!("{scope}-{name}"));
                let span = self.source.find("SELECT", span.start);
                (Table { relation: self.query(subquery, &inner)?.named(&name), name, span, window: None }, alias)
            }
            TableFactor::Derived { lateral: false, .. } => return refuse("TABLESAMPLE", ""),
            TableFactor::Derived { .. } | TableFactor::Function { .. } => return refuse("LATERAL", ""),
            TableFactor::MatchRecognize { .. } => return refuse("MATCH_RECOGNIZE", "use the element `pattern`"),
            TableFactor::Pivot { .. } => return refuse("PIVOT", "the element `pivot` can follow the query"),
            TableFactor::Unpivot { .. } => return refuse("UNPIVOT", "write a SELECT for each column, and UNION ALL"),
            TableFactor::NestedJoin { .. } => return refuse("JOIN in brackets", "joins go from left to right"),
            other => return unsupported(&span, format!("`{other}` in FROM")).fail(),
        };
        match alias {
            Some(alias) => Ok(Table { relation: table.relation.named(&alias_of(alias)?), ..table }),
            None => Ok(table),
        }
    }

    fn named(&mut self, name: &Ident) -> Checked<Table> {
        let (name, span) = (name.value.to_lowercase(), in_bytes(name.span));
        let relation = self.table(&name, &span)?.named(name.rsplit('/').next().unwrap_or_default());
        Ok(Table { relation, name, span, window: None })
    }

    fn windowed(&mut self, call: Call<'_>, scope: &str) -> Checked<Table> {
        if !is_window(&call.name) {
            let help = match call.name.as_str() {
                "UNNEST" => "the element `unnest` makes an event of each item",
                "CUMULATE" => "the windows are TUMBLE, HOP and SESSION",
                _ => "the windows are TUMBLE, HOP and SESSION; a condition on a stream goes after WHERE",
            };
            return unsupported(&call.span, format!("{} in FROM", call.name)).help(help).fail();
        }
        let usage =
            || super::functions::wrong_count(&call.name, "TUMBLE(TABLE stream, DESCRIPTOR(time), size)", &call.span);
        let (window, before) = Window::of_call(&call.name, &call)?;
        let (table, rest) = match before {
            [Expr::Identifier(name), rest @ ..] => (self.named(name)?, rest),
            [Expr::Subquery(query), rest @ ..] => {
                let name = self.name(&format!("{scope}-subquery"));
                (Table { relation: self.query(query, &name)?, name, span: call.span.clone(), window: None }, rest)
            }
            _ => return usage().fail(),
        };
        let names = Scope::new(self.source, &table.relation);
        let partition = match rest {
            [] => &[][..],
            [partition @ .., Expr::Function(descriptor)] if partition.is_empty() || call.name == "SESSION" => {
                match Call::of(descriptor)?.plain()? {
                    Call { name, arguments, .. } if name == "DESCRIPTOR" && arguments.len() == 1 => {
                        names.window_time(arguments[0])?;
                    }
                    _ => return usage().fail(),
                }
                partition
            }
            [time] => names.window_time(time).map(|()| &[][..])?,
            _ => return usage().fail(),
        };
        let partition =
            partition.iter().flat_map(|it| if let Expr::Tuple(all) = it { all.iter().collect() } else { vec![*it] });
        let window = Some(TableWindow { window, span: call.span.clone(), partition: names.terms(partition)? });
        Ok(Table { window, ..table })
    }
}
