//! One version of the pod's stage: an invocation graph, and the credentials to run it with.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use penstock_model::{
    formats,
    invocation::{self, Invocation},
};

use super::{health::Health, metrics::Metrics, tail::Tails};
use crate::{
    Catalog, Error,
    engine::Engine,
    kafka::{Access, Ends, Refusals, Surveyor},
    view::Viewers,
};

/// What the threads of a pod share. What is behind an `Arc` outlives the version.
pub(crate) struct Stage {
    pub invocation: Invocation,
    /// The invocation graph as it was mounted.
    pub text: String,
    pub access: Access,
    pub surveyor: Surveyor,
    pub refusals: Refusals,
    pub scratch: PathBuf,
    pub catalog: Arc<Catalog>,
    pub health: Arc<Health>,
    pub metrics: Arc<Metrics>,
    pub tails: Arc<Tails>,
    pub viewers: Arc<Viewers>,
    ends: Mutex<Option<Arc<Ends>>>,
}

impl Stage {
    pub fn new(text: String, catalog: Arc<Catalog>, scratch: PathBuf) -> Result<Self, Error> {
        let invocation = parse(&text)?;
        // A step that cannot start never will, so say so at once instead of trying again in each task.
        match catalog.ingest_of(&invocation) {
            Some(step) => drop(catalog.intake(&invocation, step)?),
            None => drop(Engine::new(&invocation, &catalog, 0)?),
        }
        let access = Access::load(&invocation.kafka, &invocation.kafka_security)?;
        Ok(Self {
            surveyor: Surveyor::new(&access)?,
            refusals: Refusals::default(),
            health: Arc::default(),
            metrics: Arc::new(Metrics::new()?),
            tails: Arc::default(),
            viewers: Arc::default(),
            ends: Mutex::default(),
            invocation,
            text,
            access,
            scratch,
            catalog,
        })
    }

    /// The version that takes over in the same process.
    pub fn successor(&self, text: String) -> Result<Self, Error> {
        let next = Self::new(text, self.catalog.clone(), self.scratch.clone())?;
        if next.invocation.skeleton() != self.invocation.skeleton() {
            return Err(Error::Invocation("it differs in more than a running pod can take in".to_owned()));
        }
        let (tails, viewers) = (self.tails.clone(), self.viewers.clone());
        Ok(Self { health: self.health.clone(), metrics: self.metrics.clone(), tails, viewers, ..next })
    }

    pub fn revision(&self) -> String {
        invocation::revision(&self.text)
    }

    pub fn lag_group(&self) -> String {
        self.invocation.lag_group()
    }

    /// Asks where the inputs end. A stage without any asks about its dead letters, to know that Kafka answers.
    pub fn survey(&self) -> Result<Ends, Error> {
        let inputs = self.invocation.inputs.iter().map(|input| input.grounding.topic.as_str());
        let otherwise = self.invocation.inputs.is_empty().then_some(self.invocation.dead_letter_topic.as_str());
        self.surveyor.ends(inputs.chain(otherwise))
    }

    pub fn publish_ends(&self, ends: Result<Ends, Error>) {
        self.health.set_broker_problem(ends.as_ref().err().map(Error::to_string));
        *self.ends.lock().unwrap_or_else(PoisonError::into_inner) = ends.ok().map(Arc::new);
    }

    /// The latest survey, unless it is the one that the caller has.
    pub fn latest_ends(&self, known: Option<&Arc<Ends>>) -> Option<Arc<Ends>> {
        let latest = self.ends.lock().unwrap_or_else(PoisonError::into_inner).clone();
        latest.filter(|latest| known.is_none_or(|known| !Arc::ptr_eq(known, latest)))
    }
}

fn parse(text: &str) -> Result<Invocation, Error> {
    let invocation: Invocation = serde_json::from_str(text).map_err(|why| Error::Invocation(why.to_string()))?;
    if invocation.version > invocation::VERSION {
        let (theirs, ours) = (invocation.version, invocation::VERSION);
        return Err(Error::Invocation(format!("it is of version {theirs}, and this image reads up to {ours}")));
    }
    let inputs = invocation.inputs.iter().map(|input| &input.grounding);
    let mut groundings = inputs.chain(invocation.outputs.iter().map(|output| &output.grounding));
    match groundings.find(|grounding| grounding.protocol != "kafka" || !formats::is_readable(&grounding.format)) {
        Some(other) => {
            Err(Error::Invocation(format!("this image does not speak {} over {}", other.format, other.protocol)))
        }
        None => Ok(invocation),
    }
}
