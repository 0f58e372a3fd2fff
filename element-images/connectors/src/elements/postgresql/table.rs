//! The table for a step's events: its columns, making it fit, and rows for it.

use std::{collections::HashMap, io::Write};

use penstock_model::schema::{Field, FieldType};
use penstock_runtime::connect::Numbered;
use penstock_sdk::timestamp_of;
use tokio_postgres::{
    Error, Statement, Transaction,
    types::{Kind, Type},
};

use crate::{
    postgres::Fault,
    storing::{ID, Leaf, Naming, Portion, TIME, UNIT_LINE, caption, innermost, units_differ},
};

const NAMING: Naming = Naming {
    clean: |name| name.replace('\0', "_"),
    reserved: &[ID, TIME, "tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"],
    longest: 63,
    ignores_case: false,
};
const POSITIONS: &str = "penstock_positions";
/// Two `CREATE TABLE IF NOT EXISTS` at once can still collide, so tasks take turns. The number spells `penstock`.
const TAKE_TURNS: &str = "SELECT pg_advisory_xact_lock(x'70656e73746f636b'::bigint)";
const DESCRIBE: &str = "
    SELECT attname::text, format_type(atttypid, atttypmod), coalesce(col_description(attrelid, attnum), ''),
        attnotnull AND NOT atthasdef AND attidentity = '',
        relkind NOT IN ('r', 'p') OR EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND indkey[0] = attnum)
    FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
    WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped";

pub struct Table {
    /// Both as SQL writes them.
    pub name: String,
    pub positions: String,
    leaves: Vec<Leaf>,
    /// The id, the time, and then the leaves, each with the name of its column.
    columns: Vec<(String, Field)>,
}

/// A column as the database has it.
struct Found {
    r#type: Type,
    declared: String,
    comment: String,
    needs_value: bool,
    lacks_index: bool,
}

impl Table {
    pub fn new(table: &str, fields: &[Field]) -> Self {
        let (schema, table) = table.split_once('.').map_or((None, table), |(schema, table)| (Some(schema), table));
        let schema = schema.map(|schema| format!("{}.", quoted(schema))).unwrap_or_default();
        let table = Naming { reserved: &[POSITIONS], ..NAMING }.names([table]).concat();
        let own = |name: &str, r#type, about: &str| {
            (name.to_owned(), Field { description: Some(about.to_owned()), ..Field::new(name, r#type) })
        };
        let mut columns = vec![
            own(ID, FieldType::String, "The event's id, which is the same for a retry."),
            own(TIME, FieldType::Timestamp, "The event's time."),
        ];
        let leaves = Leaf::all(fields);
        let names = NAMING.names(leaves.iter().map(|leaf| leaf.field.name.as_str()));
        columns.extend(names.into_iter().zip(leaves.iter().map(|leaf| leaf.field.clone())));
        Self { name: format!("{schema}{}", quoted(&table)), positions: format!("{schema}{POSITIONS}"), leaves, columns }
    }

    /// As many of the events as suit one statement, each as a JSON object whose keys number the columns.
    pub fn rows(&self, events: &[Numbered<'_>]) -> Vec<String> {
        let (mut rows, mut bytes) = (Vec::new(), 0);
        for numbered in events {
            let mut row =
                format!(r#"{{"0":"{}","1":"{}""#, numbered.id(), timestamp_of(numbered.event.time)).into_bytes();
            for (number, leaf) in (2..).zip(&self.leaves) {
                // Writing to a Vec cannot fail.
                let _ = write!(row, r#","{number}":"#);
                leaf.encoder.encode(leaf.of(numbered.event.values), &mut row);
            }
            row.push(b'}');
            bytes += row.len();
            rows.push(String::from_utf8(row).unwrap_or_default());
            if Portion::is_full(bytes) {
                break;
            }
        }
        rows
    }

    /// Creates only what is missing, so that a user without that right can fill tables that somebody else made.
    /// Returns the statement that inserts a JSON list of [`Self::rows`].
    pub async fn prepare(&self, transaction: Transaction<'_>) -> Result<Statement, Fault> {
        let table = &self.name;
        transaction.batch_execute(TAKE_TURNS).await?;
        let positions = "origin text, kafka_partition bigint, step text NOT NULL, kafka_offset bigint NOT NULL,
            event bigint NOT NULL, PRIMARY KEY (origin, kafka_partition)";
        for (name, columns) in [(&self.positions, positions), (table, "")] {
            if transaction.query_one("SELECT to_regclass($1) IS NULL", &[name]).await?.try_get(0)? {
                transaction.batch_execute(&format!("CREATE TABLE {name} ({columns})")).await?;
            }
        }
        let before = self.describe(&transaction).await?;
        for (name, field) in self.columns.iter().filter(|(name, _)| !before.contains_key(name)) {
            let (column, comment) = (quoted(name), literal(&comment(name, field)));
            let add = format!("ALTER TABLE {table} ADD {column} {}", type_of(field));
            transaction.batch_execute(&format!("{add}; COMMENT ON COLUMN {table}.{column} IS {comment}")).await?;
        }
        let found = self.describe(&transaction).await?;
        self.compare(&found).map_err(Fault::Unfit)?;
        if found.get(ID).is_some_and(|id| id.lacks_index) {
            transaction.batch_execute(&format!("CREATE INDEX ON {table} ({ID})")).await?;
        }

        // Each value is read as its column's own type, so that one which is too long or too large is an error.
        let types = self.columns.iter().filter_map(|(name, _)| found.get(name)).enumerate();
        let types: Vec<String> = types.map(|(number, column)| format!(r#""{number}" {}"#, column.declared)).collect();
        let names: Vec<String> = self.columns.iter().map(|(name, _)| quoted(name)).collect();
        let (names, types) = (names.join(", "), types.join(", "));
        let insert = format!("INSERT INTO {table} ({names}) SELECT * FROM json_to_recordset($1::json) AS r ({types})");
        let insert = transaction.prepare_typed(&insert, &[Type::TEXT]).await?;
        transaction.commit().await?;
        Ok(insert)
    }

    async fn describe(&self, transaction: &Transaction<'_>) -> Result<HashMap<String, Found>, Error> {
        let all = transaction.prepare(&format!("SELECT * FROM {}", self.name)).await?;
        let mut found = HashMap::new();
        for row in transaction.query(DESCRIBE, &[&self.name]).await? {
            let name: String = row.try_get(0)?;
            let Some(column) = all.columns().iter().find(|column| column.name() == name) else { continue };
            let (r#type, declared, comment) = (column.type_().clone(), row.try_get(1)?, row.try_get(2)?);
            let (needs_value, lacks_index) = (row.try_get(3)?, !row.try_get::<_, bool>(4)?);
            found.insert(name, Found { r#type, declared, comment, needs_value, lacks_index });
        }
        Ok(found)
    }

    /// Refuses a table that would refuse or misread every event.
    fn compare(&self, found: &HashMap<String, Found>) -> Result<(), String> {
        const FIX: &str = "change the column or the field, or name another table";
        for (name, column) in found {
            let at = format!("the column `{name}` of table {}", self.name);
            let Some((_, field)) = self.columns.iter().find(|(ours, _)| ours == name) else {
                if column.needs_value {
                    return Err(format!("{at} is NOT NULL, but no field has that name; give the column a default"));
                }
                continue;
            };
            if !fits(field, &column.r#type) {
                return Err(format!("{at} is {}, but its field needs {}; {FIX}", column.declared, type_of(field)));
            }
            let theirs = column.comment.lines().rev().find_map(|line| line.strip_prefix(UNIT_LINE));
            let units = theirs.zip(innermost(field).unit.as_deref());
            if let Some((theirs, ours)) = units.filter(|(theirs, ours)| units_differ(theirs, ours)) {
                return Err(format!("{at} holds {theirs}, as its comment says, but its field is in {ours}; {FIX}"));
            }
        }
        Ok(())
    }
}

fn type_of(field: &Field) -> String {
    match (field.r#type, field.items.as_deref()) {
        (FieldType::Boolean, _) => "boolean".to_owned(),
        (FieldType::Integer, _) => "bigint".to_owned(),
        (FieldType::Float, _) => "double precision".to_owned(),
        (FieldType::String, _) => "text".to_owned(),
        (FieldType::Timestamp, _) => "timestamptz".to_owned(),
        (FieldType::List, Some(items)) if is_scalar(items) => format!("{}[]", type_of(items)),
        _ => "jsonb".to_owned(),
    }
}

fn is_scalar(field: &Field) -> bool {
    !matches!(field.r#type, FieldType::Object | FieldType::List)
}

fn fits(field: &Field, column: &Type) -> bool {
    let fractions = [Type::FLOAT4, Type::FLOAT8, Type::NUMERIC];
    match (field.r#type, column.kind()) {
        (_, Kind::Domain(base)) => fits(field, base),
        (FieldType::List, Kind::Array(item)) => field.items.as_ref().is_some_and(|it| is_scalar(it) && fits(it, item)),
        (FieldType::String, Kind::Enum(_)) => true,
        (FieldType::String, _) => ["text", "varchar", "bpchar", "citext", "uuid", "inet"].contains(&column.name()),
        (FieldType::Boolean, _) => *column == Type::BOOL,
        (FieldType::Integer, _) => [Type::INT2, Type::INT4, Type::INT8].contains(column) || fractions.contains(column),
        (FieldType::Float, _) => fractions.contains(column),
        (FieldType::Timestamp, _) => [Type::TIMESTAMPTZ, Type::TIMESTAMP].contains(column),
        (FieldType::Object | FieldType::List, _) => [Type::JSON, Type::JSONB].contains(column),
    }
}

fn comment(column: &str, field: &Field) -> String {
    let renamed = if column == field.name { String::new() } else { format!("Field: {}\n", field.name) };
    (renamed + &caption(field)).trim_end().to_owned()
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// It reads the same whatever `standard_conforming_strings` is.
fn literal(text: &str) -> String {
    format!("E'{}'", text.replace('\0', "").replace('\\', r"\\").replace('\'', "''"))
}
