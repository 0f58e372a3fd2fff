//! The newest events of a stream, whether or not a pipeline reads it.

use anyhow::{Context, Result};
use penstock_model::resources::{EventStreamSpec, Kind};
use penstock_runtime::gateway::protocol::{RECENT, Recent};
use serde::Deserialize;

use super::{Cluster, gateway::Gateway};
use crate::run::Sample;

const RECORDS: usize = 1_000;

/// `forwarder` reaches the gateway's pod.
pub async fn recent(cluster: &Cluster, forwarder: &Cluster, stream: &str) -> Result<Sample> {
    let object = cluster.named(Kind::EventStream, stream).await?;
    let spec = EventStreamSpec::deserialize(&object.data["spec"]).context("the stream's description cannot be read")?;
    let asked = Recent { most: RECORDS, native: spec.export.map(|_| spec.fields) };
    let text = Gateway::open_by(cluster, forwarder, Kind::EventStream, stream).await?.call(RECENT, &asked).await?;
    Ok(Sample { name: "recent.jsonl".to_owned(), text, messages: asked.native.is_none() })
}
