//! The command line, and the files that it names. Those are read at each use, so that a rotation needs no restart.

use std::{fs, path::PathBuf, sync::Arc};

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use penstock_model::kafka::{CREDENTIALS_PATH, KafkaSecurity, Sasl};
use rustls::{
    ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use sha2::{Digest, Sha256};

const SHORTEST_TOKEN: usize = 16;

/// Run this program's elements for pipelines that are elsewhere
#[derive(Debug, clap::Parser)]
pub struct Settings {
    /// Where proxies reach this host
    #[arg(long, default_value = "0.0.0.0:8080", value_name = "ADDRESS")]
    pub listen: String,
    /// The tokens that it accepts, one a line
    #[arg(long, value_name = "FILE")]
    token_file: PathBuf,
    /// Serve HTTPS with this chain of certificates, in PEM
    #[arg(long, requires = "tls_key", value_name = "FILE")]
    tls_certificate: Option<PathBuf>,
    /// The private key of that certificate
    #[arg(long, requires = "tls_certificate", value_name = "FILE")]
    tls_key: Option<PathBuf>,
    /// The pipelines' Kafka, as this host reaches it
    #[arg(long, value_name = "HOST:PORT")]
    pub kafka: String,
    /// Connect to Kafka over TLS
    #[arg(long)]
    kafka_tls: bool,
    /// Show Kafka a client certificate
    #[arg(long)]
    kafka_client_certificate: bool,
    /// Log in to Kafka with SCRAM-SHA-256 or SCRAM-SHA-512
    #[arg(long, value_name = "MECHANISM")]
    kafka_sasl: Option<Sasl>,
    /// The folder with `ca.crt`, `tls.crt`, `tls.key`, `username` and `password`, as far as Kafka needs them
    #[arg(long, default_value = CREDENTIALS_PATH, value_name = "FOLDER")]
    pub kafka_credentials: PathBuf,
    /// EventStreams that its sources produce, and a KnowledgeGraph with the prefixes of its terms
    #[arg(long, value_name = "FILE")]
    pub manifests: Option<PathBuf>,
    /// The most invocations at once
    #[arg(long, default_value_t = 16, value_name = "COUNT")]
    pub max_invocations: usize,
    /// The most tasks of one invocation
    #[arg(long, default_value_t = 16, value_name = "COUNT")]
    pub max_tasks: u32,
    /// The highest `stateLimit` of a step
    #[arg(long, default_value_t = 256, value_name = "MIB")]
    pub max_state: u32,
    /// Stop an invocation whose proxy has not asked after it for this long
    #[arg(long, default_value_t = 30, value_parser = value_parser!(u64).range(5..), value_name = "SECONDS")]
    pub lease: u64,
}

impl Settings {
    pub fn check(&self) -> Result<()> {
        self.kafka_security().properties(&self.kafka_credentials).context("see --kafka-credentials")?;
        self.tokens().and(self.tls()).map(drop)
    }

    pub fn kafka_security(&self) -> KafkaSecurity {
        KafkaSecurity { tls: self.kafka_tls, client_certificate: self.kafka_client_certificate, sasl: self.kafka_sasl }
    }

    /// Digests are compared, so that the time which this takes tells nothing of a token.
    pub fn accepts(&self, token: &str) -> Result<bool> {
        let shown = Sha256::digest(token);
        Ok(self.tokens()?.iter().any(|token| Sha256::digest(token) == shown))
    }

    fn tokens(&self) -> Result<Vec<String>> {
        let path = self.token_file.display();
        let text = fs::read_to_string(&self.token_file).with_context(|| format!("cannot read {path}"))?;
        let tokens: Vec<_> = text.split_whitespace().map(str::to_owned).collect();
        ensure!(
            !tokens.is_empty() && tokens.iter().all(|token| token.len() >= SHORTEST_TOKEN),
            "{path} must hold tokens of at least {SHORTEST_TOKEN} characters; `openssl rand -hex 32` makes one"
        );
        Ok(tokens)
    }

    #[allow(deprecated, reason = "ring is the one provider that all our clients share")]
    pub fn tls(&self) -> Result<Option<Arc<ServerConfig>>> {
        let Some((chain, key)) = self.tls_certificate.as_ref().zip(self.tls_key.as_ref()) else { return Ok(None) };
        let chain = CertificateDer::pem_file_iter(chain).and_then(Iterator::collect);
        let chain = chain.context("--tls-certificate must name a file of certificates in PEM")?;
        let key = PrivateKeyDer::from_pem_file(key).context("--tls-key must name a private key in PEM")?;
        let builder = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let config = builder.with_safe_default_protocol_versions()?.with_no_client_auth().with_single_cert(chain, key);
        Ok(Some(Arc::new(config.context("--tls-certificate and --tls-key cannot be used")?)))
    }
}
