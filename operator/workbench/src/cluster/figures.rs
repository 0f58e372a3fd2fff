//! Rates and levels of each step, from two looks at its pods' metrics.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::Result;
use futures::future::join_all;
use penstock_model::resources::Kind;
use penstock_planner::change::AppliedStage;
use serde::Serialize;

use super::{Cluster, Denied};

/// What is not known is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    /// Events a second.
    pub rate_in: Option<f64>,
    pub rate_out: BTreeMap<String, f64>,
    /// The records of its topic that the slowest reader has yet to read.
    pub lag: Option<u64>,
    /// Since the pods started.
    pub dead_letters: Option<u64>,
    pub state_bytes: Option<u64>,
}

#[derive(Default, Serialize)]
pub struct Measured {
    pub steps: BTreeMap<String, Figures>,
    /// Why figures are missing or too low.
    pub notes: Vec<String>,
}

/// How a pod's metrics are reached.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// By the API server's proxy, or else by port-forward.
    Any,
    /// This never waits for a proxy that a NetworkPolicy keeps out.
    PortForward,
}

/// The sum for each metric, step and port.
type Samples = BTreeMap<(String, String, String), f64>;

pub async fn measure(
    cluster: &Cluster,
    owner: (Kind, &str),
    stages: &[AppliedStage],
    over: Duration,
    route: Route,
) -> Measured {
    let pods = match cluster.stage_pods(owner, stages).await {
        Ok(pods) => pods,
        Err(error) => return Measured { notes: vec![format!("no figures: {error:#}")], ..Measured::default() },
    };
    let (mut measured, mut by_stage) = (Measured::default(), BTreeMap::<_, Samples>::new());
    for ((stage, pod), samples) in
        pods.iter().zip(join_all(pods.iter().map(|(_, pod)| watch(cluster, pod, over, route))).await)
    {
        match samples {
            Ok(samples) => {
                let sums = by_stage.entry(&stage.name).or_default();
                samples.into_iter().for_each(|(series, value)| *sums.entry(series).or_default() += value);
            }
            Err(error) if error.is::<Denied>() => {
                measured.notes = vec![format!("no figures: {error}; they need pods/proxy or pods/portforward")];
            }
            Err(error) => measured.notes.push(format!("the figures lack the pod {pod}: {error:#}")),
        }
    }
    by_stage.values().for_each(|samples| add_stage(&mut measured.steps, samples));
    measured
}

/// With each count of events turned into a rate.
async fn watch(cluster: &Cluster, pod: &str, over: Duration, route: Route) -> Result<Samples> {
    let proxied = if route == Route::Any { cluster.proxied_page(pod, "/metrics").await.ok() } else { None };
    let has_proxy = proxied.is_some();
    let first = if let Some(page) = proxied { page } else { cluster.page(pod, "/metrics").await? };
    let started = Instant::now();
    tokio::time::sleep(over).await;
    let second =
        if has_proxy { cluster.proxied_page(pod, "/metrics").await } else { cluster.page(pod, "/metrics").await };
    Ok(rates(&parse(&first), parse(&second?), started.elapsed()))
}

fn rates(first: &Samples, mut second: Samples, elapsed: Duration) -> Samples {
    for (series, value) in second.iter_mut().filter(|((name, ..), _)| name.contains("events")) {
        // A count that has fallen is that of a new process.
        let before = first.get(series).copied().filter(|before| *before <= *value).unwrap_or_default();
        *value = (*value - before) / elapsed.as_secs_f64();
    }
    second
}

fn parse(text: &str) -> Samples {
    let mut samples = Samples::new();
    for line in text.lines() {
        let Some((name, rest)) = line.strip_prefix("penstock_").and_then(|line| line.split_once('{')) else { continue };
        let Some((labels, value)) = rest.rsplit_once('}') else { continue };
        // The names of steps and ports hold no comma and no quote.
        let label = |key: &str| labels.split(',').find_map(|pair| Some(pair.strip_prefix(key)?.trim_matches('"')));
        if let Some((step, value)) = label("step=").zip(value.trim().parse::<f64>().ok().filter(|it| it.is_finite())) {
            *samples.entry((name.into(), step.into(), label("port=").unwrap_or("out").into())).or_default() += value;
        }
    }
    samples
}

/// Several stages may read one step's topic, and each of them counts all its events.
fn add_stage(steps: &mut BTreeMap<String, Figures>, samples: &Samples) {
    for ((name, step, port), &value) in samples {
        let figures = steps.entry(step.clone()).or_default();
        let letters = figures.dead_letters.get_or_insert(0);
        match name.as_str() {
            "dead_letters_total" => *letters += value as u64,
            "step_events_in_total" => figures.rate_in = Some(value),
            "step_events_out_total" => figures.rate_out.extend([(port.clone(), value)]),
            "input_events_total" if figures.rate_in.is_none() => {
                let rate = figures.rate_out.entry(port.clone()).or_default();
                *rate = rate.max(value);
            }
            "input_lag_records" => figures.lag = figures.lag.max(Some(value as u64)),
            "step_state_bytes" => figures.state_bytes = Some(value as u64),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_that_two_stages_read_has_the_rate_of_one_and_the_lag_of_the_slower() {
        let page = |events: u32, lag: u32| {
            parse(&format!(
                "# TYPE penstock_input_events_total counter\npenstock_input_events_total{{step=\"s\"}} {events}\n\
                 penstock_input_lag_records{{step=\"s\",task=\"0\"}} {lag}\n\
                 penstock_input_lag_records{{step=\"s\",task=\"1\"}} 1\n\
                 penstock_dead_letters_total{{reason=\"late\",step=\"s\"}} 2\npenstock_broker_up 1\n"
            ))
        };
        let mut steps = BTreeMap::new();
        add_stage(&mut steps, &rates(&page(100, 0), page(120, 7), Duration::from_secs(2)));
        add_stage(&mut steps, &rates(&page(500, 0), page(4, 3), Duration::from_secs(2)));
        let rate_out = [("out".to_owned(), 10.0)].into();
        assert_eq!(steps["s"], Figures { rate_out, lag: Some(8), dead_letters: Some(4), ..Figures::default() });
    }
}
