//! What the names in an expression stand for.

use std::{cell::Cell, collections::HashMap};

use penstock_model::schema::{self, FieldType};
use sqlparser::ast::{Ident, NamedWindowDefinition};

use super::{
    mistake::{Checked, Mistake, Span, invalid, mistake},
    source::{Source, in_bytes},
    term::Term,
    windows::{self, Window},
};
use crate::{
    Code,
    passes::{node::PortId, offer::Offer},
    wording::{list, nearest},
};

/// The events that a step emits, as the rows of a table.
#[derive(Clone)]
pub struct Relation {
    pub step: String,
    pub port: PortId,
    pub offer: Offer,
    pub columns: Vec<Column>,
    /// The fields that follow the event's time, each with its *lag*: how many nanoseconds the two can be apart.
    pub times: Vec<(String, i64)>,
    /// How many ways lead here from the streams.
    pub ways: usize,
}

#[derive(Clone)]
pub struct Column {
    /// The name by which the FROM knows its table.
    pub table: String,
    pub name: String,
    /// The full name of the field that holds it.
    pub field: String,
    /// A USING has merged it into another, so it goes only by its full name.
    pub is_merged: bool,
    /// A field of a fleet's key to which a join has made it equal.
    pub equal_key: Option<String>,
}

impl Relation {
    pub fn named(mut self, table: &str) -> Self {
        self.columns.iter_mut().for_each(|column| table.clone_into(&mut column.table));
        self
    }

    pub fn lag(&self, term: &Term) -> Option<i64> {
        self.times.iter().find(|(field, _)| term.as_field() == Some(field)).map(|(_, lag)| *lag)
    }

    /// The field that holds the event's own time.
    pub fn time(&self) -> Option<&str> {
        self.times.iter().find(|(_, lag)| *lag <= windows::LAST_INSTANT).map(|(field, _)| &**field)
    }

    /// The same value from the key's own field, if it has one. Only a step that groups by that goes by members' clocks.
    pub fn as_key(&self, term: &Term) -> Term {
        let column = self.columns.iter().find(|it| term.as_field() == Some(&it.field));
        column.and_then(|it| it.equal_key.as_ref()).map_or_else(|| term.clone(), |key| term.held_in(key))
    }

    pub fn term(&self, field: &str, span: &Span) -> Term {
        let term = Term::field(span, field);
        match self.offer.bind(0, field) {
            Some(it) => term.nullable(it.field.optional).timestamp(it.field.r#type == FieldType::Timestamp),
            None => term,
        }
    }
}

/// A column, or a field inside one.
struct Entry<'s> {
    column: &'s Column,
    name: String,
    field: String,
}

pub struct Scope<'s> {
    pub source: &'s Source<'s>,
    pub relation: &'s Relation,
    /// By their names in small letters.
    entries: HashMap<String, Vec<Entry<'s>>>,
    /// That by which the SELECT groups.
    pub window: Option<Window>,
    pub named_windows: &'s [NamedWindowDefinition],
    /// The SELECT's own columns, for WHERE, GROUP BY and HAVING.
    pub aliases: Vec<(String, Term)>,
    /// In HAVING, the fields that GROUP BY reads. Any other gives way to an alias of its name.
    pub grouped: Option<Vec<String>>,
    /// Set by [`Self::term_of_event`].
    pub sees_event: Cell<bool>,
    pub depth: Cell<usize>,
}

impl<'s> Scope<'s> {
    pub fn new(source: &'s Source<'s>, relation: &'s Relation) -> Self {
        let mut entries = HashMap::<_, Vec<_>>::new();
        let fields: HashMap<_, _> = schema::walk(&relation.offer.fields).into_iter().collect();
        for column in &relation.columns {
            let inside = fields.get(&column.field).map(|it| schema::walk(&it.fields)).unwrap_or_default();
            for rest in [String::new()].into_iter().chain(inside.iter().map(|(name, _)| format!(".{name}"))) {
                let (name, field) = (format!("{}{rest}", column.name), format!("{}{rest}", column.field));
                entries.entry(name.to_lowercase()).or_default().push(Entry { column, name, field });
            }
        }
        Self {
            source,
            relation,
            entries,
            window: None,
            named_windows: &[],
            aliases: Vec::new(),
            grouped: None,
            sees_event: Cell::new(false),
            depth: Cell::new(0),
        }
    }

    pub fn has_table(&self, name: &str) -> bool {
        self.relation.columns.iter().any(|column| column.table == name.to_lowercase())
    }

    pub fn name(&self, parts: &[Ident]) -> Checked<Term> {
        let span = in_bytes(sqlparser::tokenizer::Span::union_iter(parts.iter().map(|part| part.span)));
        let qualified = parts.split_first().filter(|(table, rest)| !rest.is_empty() && self.has_table(&table.value));
        let bare = spelt(qualified.map_or(parts, |(_, rest)| rest));
        let of_table = qualified.map(|(table, rest)| self.candidates(Some(&table.value.to_lowercase()), rest));
        let found = of_table.filter(|found| !found.is_empty()).unwrap_or_else(|| self.candidates(None, parts));
        let sees_column = self.sees_event.get() && !found.is_empty();
        if let Some(bound) = self.window.filter(|_| !sees_column).and_then(|window| window.bound(&bare, &span)) {
            return Ok(bound);
        }
        let gives_way =
            |it: &Entry<'_>| !sees_column && self.grouped.as_ref().is_some_and(|all| !all.contains(&it.field));
        let alias = || self.aliases.iter().find(|(name, _)| name.eq_ignore_ascii_case(&spelt(parts)));
        let time = || self.relation.time().filter(|_| bare.eq_ignore_ascii_case("ROWTIME"));
        match (found.as_slice(), alias(), time()) {
            (found, Some((_, term)), _) if found.iter().all(|it| gives_way(it)) => Ok(Term { span, ..term.clone() }),
            ([only], ..) => Ok(self.relation.term(&only.field, &span)),
            ([], _, Some(time)) => Ok(self.relation.term(time, &span)),
            ([], _, None) => self.unknown(parts, qualified.map(|(table, _)| table), &span).fail(),
            (several, ..) => {
                let names = several.iter().map(|it| format!("{}.{}", written(&it.column.table), written(&it.name)));
                mistake(Code::AmbiguousField, &span, format!("`{bare}` could be several columns"))
                    .help(format!("write {}", list(names, "or")))
                    .fail()
            }
        }
    }

    /// The case of letters counts in quotes, and between columns that differ in nothing else.
    fn candidates(&self, table: Option<&str>, parts: &[Ident]) -> Vec<&Entry<'s>> {
        let name = spelt(parts);
        let is_meant = |it: &&Entry<'_>| table.map_or(!it.column.is_merged, |table| it.column.table == table);
        let alike: Vec<_> = self.entries.get(&name.to_lowercase()).into_iter().flatten().filter(is_meant).collect();
        let exact: Vec<_> = alike.iter().copied().filter(|it| it.name == name).collect();
        if exact.is_empty() && parts.iter().all(|part| part.quote_style.is_none()) { alike } else { exact }
    }

    fn unknown(&self, parts: &[Ident], table: Option<&Ident>, span: &Span) -> Mistake {
        let name = spelt(&parts[usize::from(table.is_some())..]);
        if windows::is_bound(&name) {
            return invalid(span, format!("`{name}` needs a window, and there is none here"))
                .help("add one such as GROUP BY TUMBLE(5m); its bounds can be used in SELECT and HAVING");
        }
        let is_meant = |it: &&Entry<'_>| table.is_none_or(|table| it.column.table == table.value.to_lowercase());
        let mut names: Vec<_> = self.entries.values().flatten().filter(is_meant).map(|it| &*it.name).collect();
        names.sort_unstable();
        names.dedup();
        let mut tables: Vec<_> = self.relation.columns.iter().map(|column| &column.table).collect();
        tables.dedup();
        let columns = || format!("the columns are {}", list(names.iter().map(|name| written(name)), "and"));
        let help = match (nearest(&name, &names), parts) {
            (Some(near), _) => format!("did you mean `{}`?", written(near)),
            (None, [only]) if only.quote_style.is_some() => format!("a text takes single quotes; {}", columns()),
            (None, [_, _, ..]) if table.is_none() => format!("FROM has {}; {}", list(tables, "and"), columns()),
            _ => columns(),
        };
        let owner = table.map_or("there is".to_owned(), |table| format!("`{}` has", table.value));
        mistake(Code::UnknownField, span, format!("{owner} no column `{name}`")).help(help)
    }
}

fn spelt(parts: &[Ident]) -> String {
    parts.iter().map(|part| &*part.value).collect::<Vec<_>>().join(".")
}

/// A name as SQL needs it.
pub fn written(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c)) && !name.starts_with(char::is_numeric);
    if is_plain { name.to_owned() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}
