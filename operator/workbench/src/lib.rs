//! What the command line and the console both do: read manifests, talk to a cluster, try pipelines.

pub mod cluster;
pub mod comparison;
pub mod descriptions;
pub mod diagram;
pub mod epl;
pub mod goal;
pub mod import;
pub mod infer;
pub mod manifests;
pub mod output;
pub mod project;
pub mod report;
pub mod run;
pub mod scaffold;
pub mod sheet;
pub mod shipped;
pub mod testing;
pub mod words;
