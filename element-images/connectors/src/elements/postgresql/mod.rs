//! Inserts events into a table, each once.
//!
//! A transaction locks and moves the position of each partition, and inserts the rows. An event beyond that position
//! is new. One at or before it is mostly a repeat, after a crash, a lost reply, or from a pod that was frozen. But it
//! may also be of a topic that was made anew, or have been refused before a crash took its dead letter. So it is passed
//! over only if the table has its id.

mod table;

use std::collections::{BTreeMap, HashSet};

use penstock_runtime::connect::{Numbered, Receipt, Sink, Unavailable, Writing};
use penstock_sdk::{Setup, SetupError};
use serde::Deserialize;
use tokio_postgres::{Client, Error, IsolationLevel, Statement, Transaction, types::Type};

use self::table::Table;
use crate::{
    postgres::Database,
    storing::{ID, Portion},
};

/// An event's offset and index.
type Place = (i64, i64);

#[derive(Deserialize)]
struct Parameters {
    table: String,
}

pub struct Postgresql {
    database: Database,
    writer: Writer,
    portion: Portion,
}

struct Writer {
    table: Table,
    origin: String,
    /// For people who read the table of positions.
    step: String,
    /// Run at the start of each transaction, so that they hold behind a connection pooler too.
    settings: String,
}

impl Sink for Postgresql {
    fn new(setup: &Setup<'_>, writing: &Writing) -> Result<Self, SetupError> {
        let Parameters { table } = setup.parameters()?;
        let database = Database::new(setup)?;
        // A frozen pod must not keep its locks, and a commit must be on disk before Kafka's position moves.
        let settings = format!(
            "SET LOCAL statement_timeout = {0}; SET LOCAL idle_in_transaction_session_timeout = {0};
             SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'",
            database.timeout().as_millis().max(1)
        );
        let step = format!("{}/{}/{}", writing.namespace, writing.pipeline, writing.step);
        let table = Table::new(&table, setup.fields(0));
        let writer = Writer { table, origin: writing.origin.clone(), step, settings };
        Ok(Self { database, writer, portion: Portion::default() })
    }

    fn send(&mut self, events: &[Numbered<'_>], receipt: &mut Receipt) -> Result<(), Unavailable> {
        let Self { database, writer, portion } = self;
        portion.send(events, receipt, |events, receipt| {
            let rows = writer.table.rows(events);
            database.run(
                async |client| writer.table.prepare(writer.begin(client).await?).await,
                async |client, insert| writer.store(client, insert, &events[..rows.len()], &rows).await,
            )?;
            (0..rows.len()).for_each(|event| receipt.accept(event));
            Ok(())
        })
    }

    fn check(&mut self) -> Result<(), Unavailable> {
        let writer = &self.writer;
        self.database.check(async |client| writer.table.prepare(writer.begin(client).await?).await)
    }
}

impl Writer {
    async fn begin<'a>(&self, client: &'a mut Client) -> Result<Transaction<'a>, Error> {
        // What is read after a lock was granted must include what its last holder committed.
        let transaction = client.build_transaction().isolation_level(IsolationLevel::ReadCommitted).start().await?;
        transaction.batch_execute(&self.settings).await?;
        Ok(transaction)
    }

    async fn store(
        &self,
        client: &mut Client,
        insert: &Statement,
        events: &[Numbered<'_>],
        rows: &[String],
    ) -> Result<(), Error> {
        let transaction = self.begin(client).await?;
        // In the order of partitions, so that two writers cannot deadlock.
        let mut positions: BTreeMap<u32, Place> = events.iter().map(|it| (it.position.partition, place(it))).collect();
        for (partition, position) in &mut positions {
            *position = self.advance(&transaction, *partition, *position).await?;
        }
        let is_behind = |it: &&Numbered<'_>| positions.get(&it.position.partition) >= Some(&place(it));
        let stored = self.stored(&transaction, events.iter().filter(is_behind).map(Numbered::id).collect()).await?;
        let new = events.iter().zip(rows).filter(|(event, _)| stored.is_empty() || !stored.contains(&event.id()));
        let new: Vec<&str> = new.map(|(_, row)| row.as_str()).collect();
        transaction.execute(insert, &[&format!("[{}]", new.join(","))]).await?;
        transaction.commit().await
    }

    /// Locks a partition's position, moves it on to `last`, and returns where it was.
    async fn advance(&self, transaction: &Transaction<'_>, partition: u32, last: Place) -> Result<Place, Error> {
        let (positions, partition) = (&self.table.positions, i64::from(partition));
        let lock = format!(
            "INSERT INTO {positions} (origin, kafka_partition, step, kafka_offset, event) VALUES ($1, $2, $3, -1, 0)
             ON CONFLICT (origin, kafka_partition) DO UPDATE SET step = $3 RETURNING kafka_offset, event"
        );
        let row = transaction
            .query_typed_one(&lock, &[(&self.origin, Type::TEXT), (&partition, Type::INT8), (&self.step, Type::TEXT)])
            .await?;
        let former: Place = (row.try_get(0)?, row.try_get(1)?);
        let (offset, event) = last.max(former);
        let update =
            format!("UPDATE {positions} SET kafka_offset = $3, event = $4 WHERE origin = $1 AND kafka_partition = $2");
        transaction
            .query_typed(
                &update,
                &[(&self.origin, Type::TEXT), (&partition, Type::INT8), (&offset, Type::INT8), (&event, Type::INT8)],
            )
            .await?;
        Ok(former)
    }

    /// Those of the ids that the table has.
    async fn stored(&self, transaction: &Transaction<'_>, ids: Vec<String>) -> Result<HashSet<String>, Error> {
        if ids.is_empty() {
            return Ok(HashSet::new());
        }
        let query = format!("SELECT {ID}::text FROM {} WHERE {ID} = ANY($1)", self.table.name);
        transaction.query_typed(&query, &[(&ids, Type::TEXT_ARRAY)]).await?.iter().map(|row| row.try_get(0)).collect()
    }
}

fn place(event: &Numbered<'_>) -> Place {
    (event.position.offset, event.position.index.into())
}
