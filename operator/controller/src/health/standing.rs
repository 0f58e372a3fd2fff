//! Finds the stages that hang behind probes which still answer. An image that gives no metrics tells how far it has
//! come only by the offsets of its consumer group.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::StreamExt;

use crate::{context::Context, object::Key, wakeups::lock};

const EVERY: Duration = Duration::from_secs(15);
const PATIENCE: Duration = Duration::from_secs(60);
const ASKED_AT_ONCE: usize = 4;

pub async fn poll_groups(context: Arc<Context>) -> anyhow::Result<()> {
    // For each group that events wait for: where it stands, and since when.
    let mut waiting: HashMap<String, (i64, Instant)> = HashMap::new();
    loop {
        tokio::time::sleep(EVERY).await;
        let questions = opaque_stages(&context).into_iter().map(|(key, group, topics)| {
            let context = context.clone();
            async move { (context.kafka.position_if_behind(&topics, &group).await.ok().flatten(), key, group) }
        });
        let answers: Vec<_> = futures::stream::iter(questions).buffer_unordered(ASKED_AT_ONCE).collect().await;

        let (before, mut standing) = (std::mem::take(&mut waiting), HashMap::new());
        for (position, key, group) in answers {
            let Some(position) = position else { continue };
            let since = before.get(&group).filter(|(was, _)| *was == position).map_or_else(Instant::now, |it| it.1);
            standing.extend((since.elapsed() >= PATIENCE).then(|| (group.clone(), key)));
            waiting.insert(group, (position, since));
        }
        let before = std::mem::replace(&mut *lock(&context.health.standing), standing.clone());
        if before != standing {
            before.values().chain(standing.values()).for_each(|key| context.wakeups.wake(key));
        }
    }
}

/// Each with its group, and the topics that it reads.
fn opaque_stages(context: &Context) -> Vec<(Key, String, Vec<String>)> {
    let mut found = Vec::new();
    for (_, namespace) in context.health.all() {
        for (key, case) in &lock(&namespace).cases {
            for stage in &case.subject.stages {
                let is_opaque = case.verdict.stages.get(&stage.name).is_some_and(|it| it.is_opaque);
                let topics = stage.inputs.iter().map(|input| input.topic.clone()).collect();
                found.extend(stage.foreign_group.clone().filter(|_| is_opaque).map(|it| (key.clone(), it, topics)));
            }
        }
    }
    found
}
