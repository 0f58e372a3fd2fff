//! What all of the operator's tasks share.

use std::sync::Arc;

use crate::{
    health::Monitor, kafka::Kafka, knowledge::Graphs, settings::Settings, telemetry::Telemetry, wakeups::Wakeups,
    watch::Caches,
};

pub struct Context {
    pub settings: Settings,
    pub client: kube::Client,
    pub kafka: Kafka,
    pub caches: Caches,
    pub graphs: Graphs,
    pub wakeups: Arc<Wakeups>,
    pub health: Monitor,
    pub journal: crate::journal::Journal,
    pub telemetry: Telemetry,
    pub upgrades: crate::rollout::Upgrades,
}
