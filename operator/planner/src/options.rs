//! All that a plan depends on, besides resources and knowledge.

use std::collections::BTreeMap;

use jiff::Timestamp;
use penstock_model::kafka::KafkaSecurity;

use crate::{ResourceId, optimiser::Pin};

/// What descriptions call the image of the standard catalog.
pub const STANDARD_IMAGE: &str = "penstock-standard";
/// What they call the image that has the connectors too.
pub const CONNECTORS_IMAGE: &str = "penstock-connectors";

/// The images for the JVM, which are installed beside the standard one.
const JVM_IMAGES: [&str; 2] = ["penstock-flink", "penstock-esper"];

/// Whether an image is one of a release of Penstock.
pub fn is_shipped(image: &str) -> bool {
    is_built_in(image) || JVM_IMAGES.contains(&image)
}

/// Whether an image comes with the operator, and so knows all that an invocation graph can say.
pub fn is_built_in(image: &str) -> bool {
    [STANDARD_IMAGE, CONNECTORS_IMAGE].contains(&image)
}

#[derive(Clone, Debug)]
pub struct Options {
    /// The namespace of documents that name none.
    pub namespace: String,
    /// The bootstrap servers of the installation's Kafka.
    pub kafka: String,
    pub kafka_security: KafkaSecurity,
    /// For each namespace, the prefixes of the users' topics that it may name. With no entry at all, any may name any.
    pub topic_grants: BTreeMap<String, Vec<String>>,
    /// The installed image that [`STANDARD_IMAGE`] stands for.
    pub standard_image: String,
    /// The one that [`CONNECTORS_IMAGE`] stands for.
    pub connectors_image: String,
    /// The URLs of the Flink clusters that this namespace may use, by name. `None` where they are not known.
    pub flink_clusters: Option<BTreeMap<String, String>>,
    /// Warnings are errors.
    pub strict: bool,
    /// The partitions of users' topics, by name. One that is not listed has one.
    pub partitions: BTreeMap<String, u32>,
    /// The tasks that a running pipeline was started with, which hold unless its spec states a number.
    pub pinned_tasks: Option<u32>,
    /// What the optimiser has done to the pipelines that run.
    pub pinned_moves: BTreeMap<ResourceId, Pin>,
    /// When the run began, which is what `startFrom: latest` means.
    pub run_started: Timestamp,
    /// For a stream: a reader runs in a version that is not among the resources, and may need anything.
    pub has_former_readers: bool,
    /// Plan for one process and not for a cluster: one stage with one task, and no bridges.
    pub single_process: Option<SingleProcess>,
}

impl Options {
    /// The image that runs what a description names.
    pub(crate) fn installed(&self, image: &str) -> String {
        match image {
            STANDARD_IMAGE => self.standard_image.clone(),
            CONNECTORS_IMAGE => self.connectors_image.clone(),
            other => match self.standard_image.rsplit_once(STANDARD_IMAGE).filter(|_| is_shipped(other)) {
                Some((registry, tag)) => format!("{registry}{other}{tag}"),
                None => other.to_owned(),
            },
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct SingleProcess {
    /// What will be printed, each `STEP` or `STEP.PORT`: all its fields count as used.
    pub observed: Vec<String>,
    /// The sinks do their work.
    pub is_live: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            namespace: "default".to_owned(),
            kafka: "localhost:9092".to_owned(),
            kafka_security: KafkaSecurity::default(),
            topic_grants: BTreeMap::new(),
            standard_image: STANDARD_IMAGE.to_owned(),
            connectors_image: CONNECTORS_IMAGE.to_owned(),
            flink_clusters: None,
            strict: false,
            partitions: BTreeMap::new(),
            pinned_tasks: None,
            pinned_moves: BTreeMap::new(),
            run_started: Timestamp::UNIX_EPOCH,
            has_former_readers: false,
            single_process: None,
        }
    }
}
