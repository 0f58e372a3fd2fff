//! What an installation can set, as flags or environment variables.

use std::{collections::BTreeMap, net::SocketAddr, path::PathBuf};

use penstock_model::{
    duration::Duration,
    kafka::{CREDENTIALS_PATH, KafkaSecurity, Sasl},
};
use penstock_planner::{CONNECTORS_IMAGE, STANDARD_IMAGE};

#[derive(Clone, Debug, clap::Args)]
pub struct Settings {
    /// The bootstrap servers of the Kafka that holds Penstock's own topics
    #[arg(long, env = "PENSTOCK_KAFKA")]
    pub kafka: String,
    /// The replication factor of new topics; -1 leaves it to the broker
    #[arg(long, default_value_t = -1, allow_negative_numbers = true)]
    pub replication_factor: i32,
    /// Reach Kafka over TLS
    #[arg(long)]
    pub kafka_tls: bool,
    /// Show Kafka a client certificate
    #[arg(long)]
    pub kafka_client_certificate: bool,
    /// Log in to Kafka with SCRAM-SHA-256 or SCRAM-SHA-512
    #[arg(long, value_name = "MECHANISM")]
    pub kafka_sasl: Option<Sasl>,
    /// The folder with the operator's own ca.crt, tls.crt, tls.key, username and password
    #[arg(long, value_name = "DIR", default_value = CREDENTIALS_PATH)]
    pub kafka_credentials: PathBuf,
    /// A Secret of the operator's own namespace that no pipeline's pod may be handed; may be repeated
    #[arg(long = "own-secret", value_name = "NAME")]
    pub own_secrets: Vec<String>,
    /// Lets a namespace use the topics that start so; may be repeated. Without any, all topics are open to all
    #[arg(long = "topic-grant", value_name = "NAMESPACE=PREFIX", value_parser = grant)]
    pub topic_grants: Vec<(String, String)>,

    /// The image that runs the standard elements
    #[arg(long, env = "PENSTOCK_STANDARD_IMAGE")]
    pub standard_image: String,
    /// The image that runs the connectors; unless stated, it is named like the standard image
    #[arg(long, env = "PENSTOCK_CONNECTORS_IMAGE")]
    connectors_image: Option<String>,
    /// The pull policy of the stages' images
    #[arg(long, default_value = "IfNotPresent", value_parser = ["Always", "IfNotPresent", "Never"])]
    pub image_pull_policy: String,
    /// A Secret that the stages' pods look for in their own namespace to pull images; may be repeated
    #[arg(long = "image-pull-secret")]
    pub image_pull_secrets: Vec<String>,
    /// The StorageClass of the volumes that elements ask for; the cluster's default unless stated
    #[arg(long)]
    pub storage_class: Option<String>,
    /// A Flink cluster that steps may name, and the HTTP URL of its REST API; may be repeated
    #[arg(long = "flink-cluster", value_name = "NAME=URL", value_parser = flink_cluster)]
    pub flink_clusters: Vec<(String, String)>,
    /// Keeps a Flink cluster for this namespace; may be repeated. A cluster without any is open to all
    #[arg(long = "flink-grant", value_name = "NAME=NAMESPACE", value_parser = flink_grant)]
    pub flink_grants: Vec<(String, String)>,
    /// A file of ClusterPipelineElements to install as the standard catalog
    #[arg(long)]
    pub catalog: Option<PathBuf>,
    /// Give each stage a NetworkPolicy that admits only readers of its metrics
    #[arg(long)]
    pub network_policies: bool,
    /// A namespace, besides the operator's, whose pods those policies admit; may be repeated
    #[arg(long = "metrics-reader", value_name = "NAMESPACE")]
    pub metrics_readers: Vec<String>,
    /// A Prometheus server to ask for the stages' metrics; without it the operator reads them from the pods
    #[arg(long, value_name = "URL")]
    pub prometheus: Option<String>,
    /// A namespace whose resources the operator serves; may be repeated. Without any, it serves all
    #[arg(long = "watch-namespace", value_name = "NAMESPACE")]
    pub watch_namespaces: Vec<String>,

    /// The operator's own namespace
    #[arg(long, env = "PENSTOCK_NAMESPACE")]
    pub namespace: String,
    /// What tells this replica from the others: its pod's name
    #[arg(long, env = "PENSTOCK_INSTANCE")]
    pub instance: String,
    /// The Lease that elects the leader
    #[arg(long, default_value = "penstock-operator")]
    pub lease: String,
    /// Where to serve /metrics, /healthz and /readyz
    #[arg(long, default_value = "0.0.0.0:8080")]
    pub listen: SocketAddr,

    /// The name of the webhook's Service, Secret and ValidatingWebhookConfiguration; without it there is no webhook
    #[arg(long)]
    pub webhook: Option<String>,
    /// Where to serve the webhook
    #[arg(long, default_value = "0.0.0.0:8443")]
    pub webhook_listen: SocketAddr,

    /// How many objects of one kind are reconciled at a time
    #[arg(long, default_value_t = 16, value_parser = clap::value_parser!(u16).range(1..))]
    pub concurrency: u16,
    /// How many running pipelines an upgrade of Penstock restarts at a time
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    pub upgrade_concurrency: u16,
    /// How long an edit waits for the old stages to empty the topics that it drops
    #[arg(long, default_value = "2m")]
    pub drain_timeout: Duration,
    /// How long a deletion waits for pods and Kafka before it leaves things behind
    #[arg(long, default_value = "45s")]
    pub cleanup_timeout: Duration,
}

impl Settings {
    pub fn connectors_image(&self) -> String {
        self.connectors_image.clone().unwrap_or_else(|| match self.standard_image.rsplit_once(STANDARD_IMAGE) {
            Some((registry, tag)) => format!("{registry}{CONNECTORS_IMAGE}{tag}"),
            None => CONNECTORS_IMAGE.to_owned(),
        })
    }

    /// The URLs of those that a namespace may use, by name.
    pub fn flink_clusters_of(&self, namespace: &str) -> BTreeMap<String, String> {
        let is_open = |name: &String| {
            let mut granted = self.flink_grants.iter().filter(|(cluster, _)| cluster == name).peekable();
            granted.peek().is_none() || granted.any(|(_, to)| to == namespace)
        };
        self.flink_clusters.iter().filter(|(name, _)| is_open(name)).cloned().collect()
    }

    pub fn kafka_security(&self) -> KafkaSecurity {
        KafkaSecurity { tls: self.kafka_tls, client_certificate: self.kafka_client_certificate, sasl: self.kafka_sasl }
    }
}

fn flink_cluster(text: &str) -> Result<(String, String), &'static str> {
    let named = text.split_once('=').filter(|(_, url)| url.starts_with("http://") && !url.contains(['@', '?', '#']));
    let (name, url) = named.ok_or("write it as NAME=http://HOST:PORT")?;
    Ok((name.to_owned(), url.trim_end_matches('/').to_owned()))
}

fn flink_grant(text: &str) -> Result<(String, String), &'static str> {
    grant(text).map_err(|_| "write it as NAME=NAMESPACE")
}

fn grant(text: &str) -> Result<(String, String), &'static str> {
    let (namespace, prefix) = text.split_once('=').ok_or("write it as NAMESPACE=PREFIX")?;
    Ok((namespace.to_owned(), prefix.to_owned()))
}
