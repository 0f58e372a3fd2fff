//! Adds the columns of the row that a query finds for each event.

use std::{collections::HashMap, error::Error};

use bytes::BytesMut;
use penstock_runtime::{
    connect::{Setback, Unavailable},
    formats::json::ValueEncoder,
};
use penstock_sdk::{Event, Failure, Key, Setup, SetupError, Slot, Value};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio_postgres::{
    Client, Statement,
    types::{Format, IsNull, ToSql, Type, to_sql_checked},
};

use crate::{
    enrichment::{Directory, Enrich, Row},
    postgres::{Database, Fault},
    storing::{text_of, with_text_times},
};

/// Of a row as JSON.
const MOST_BYTES: usize = 1024 * 1024;

pub type SqlEnrich = Enrich<Sql>;

#[derive(Deserialize)]
struct Parameters {
    query: String,
    fields: Vec<String>,
    add: Vec<Added>,
}

#[derive(Deserialize)]
struct Added {
    name: String,
    column: Option<String>,
}

pub struct Sql {
    database: Database,
    query: Query,
}

struct Query {
    text: String,
    parameters: Vec<(Slot, ValueEncoder)>,
    columns: Vec<String>,
}

impl Directory for Sql {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { query, fields, add } = setup.parameters()?;
        let bind =
            |name: &String| Ok((setup.slot(0, name)?, ValueEncoder::new(&with_text_times(setup.field(0, name)?))));
        let query = Query {
            text: query.trim_end().trim_end_matches(';').to_owned(),
            parameters: fields.iter().map(bind).collect::<Result<_, SetupError>>()?,
            columns: add.into_iter().map(|added| added.column.unwrap_or(added.name)).collect(),
        };
        Ok(Self { database: Database::new(setup)?, query })
    }

    fn question(&self, event: Event<'_>) -> Result<Key, Failure> {
        Ok(self.query.parameters.iter().map(|(slot, _)| event.get(slot).clone()).collect())
    }

    fn ask(&mut self, question: &[Value]) -> Result<Option<Row>, Setback> {
        let query = &self.query;
        let texts = query.parameters.iter().zip(question).map(|((_, encoder), value)| Text(text_of(encoder, value)));
        let texts: Vec<Text> = texts.collect();
        let values: Vec<&(dyn ToSql + Sync)> = texts.iter().map(|text| text as _).collect();
        let timeout = self.database.timeout().as_millis().max(1);
        let begin = format!("BEGIN READ ONLY; SET LOCAL statement_timeout = {timeout}; SET LOCAL TIME ZONE 'UTC'");
        let rows: Vec<Option<String>> = self.database.run(
            async |client| query.prepare(client).await,
            async |client, statement| {
                client.batch_execute(&begin).await?;
                let rows = client.query(statement, &values).await;
                // It also undoes any setting that the query has changed.
                client.batch_execute("ROLLBACK").await?;
                rows?.iter().map(|row| row.try_get(0)).collect()
            },
        )?;
        let failed = |why: String| Setback::Final(Failure::Failed(why));
        match rows.as_slice() {
            [] => Ok(None),
            [Some(row)] => query.cells(row).map(Some).map_err(|why| failed(format!("its row cannot be read: {why}"))),
            [None] => Err(failed(format!("its row has more than {MOST_BYTES} bytes; select less"))),
            _ => Err(failed("the query finds several rows; narrow it, or add ORDER BY and LIMIT 1".to_owned())),
        }
    }

    fn check(&mut self) -> Result<(), Unavailable> {
        self.database.check(async |client| self.query.prepare(client).await)
    }
}

impl Query {
    async fn prepare(&self, client: &Client) -> Result<Statement, Fault> {
        let plain = client.prepare(&self.text).await?;
        let (wanted, given) = (plain.params().len(), self.parameters.len());
        if wanted != given {
            let why = format!("the query has {wanted} parameters, but `fields` lists {given}; use $1 for the first");
            return Err(Fault::Unfit(why));
        }
        let offered: Vec<&str> = plain.columns().iter().map(|column| column.name()).collect();
        for name in &self.columns {
            let count = offered.iter().filter(|offered| *offered == name).count();
            if count != 1 {
                let all = offered.join(", ");
                return Err(Fault::Unfit(format!("the query must give one column `{name}`, but it gives: {all}")));
            }
        }
        // As JSON, the server writes a value of any type in a way that does not depend on its settings.
        let wrapped = format!(
            "SELECT CASE WHEN octet_length(json) <= {MOST_BYTES} THEN json END
             FROM (SELECT to_json(found.*)::text AS json FROM ({}\n) AS found LIMIT 2) AS texts",
            self.text
        );
        Ok(client.prepare(&wrapped).await?)
    }

    fn cells(&self, row: &str) -> serde_json::Result<Row> {
        let row: HashMap<String, &RawValue> = serde_json::from_str(row)?;
        let cell = |column: &String| match row.get(column).map_or("null", |raw| raw.get()) {
            text if text == "null" || text.starts_with('"') => serde_json::from_str(text),
            text => Ok(Some(text.to_owned())),
        };
        self.columns.iter().map(cell).collect()
    }
}

/// A bound value, which the server reads as whichever type the query needs there.
#[derive(Debug)]
struct Text(String);

impl ToSql for Text {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        out.extend_from_slice(self.0.as_bytes());
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}
