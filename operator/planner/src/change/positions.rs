//! Lets each reader of a topic keep its place, whatever readers come and go beside it.
//!
//! The topics that hold positions go by the order of their stages. Each connector is a stage, so otherwise one sink
//! could not be added above another, or removed.

use std::collections::BTreeSet;

use super::{Applied, AppliedInput, AppliedStage};
use crate::{PipelinePlan, Topic, TopicRole, names::Names};

impl PipelinePlan {
    /// Makes a fresh plan read on from where the version `before` of the same run is.
    pub fn keep_positions(&mut self, before: &Applied) {
        let inputs = self.stages.iter().flat_map(|stage| &stage.invocation.inputs);
        let read: BTreeSet<_> = inputs.map(|input| (input.step.clone(), input.grounding.topic.clone())).collect();
        for (step, topic) in &read {
            let old = before.stages.iter().flat_map(|stage| stage.inputs.iter().map(move |input| (stage, input)));
            self.hand_on(step, topic, old.filter(|(_, it)| (&it.step, &it.topic) == (step, topic)).collect());
        }
        self.list_positions();
    }

    fn hand_on(&mut self, step: &str, topic: &str, mut old: Vec<(&AppliedStage, &AppliedInput)>) {
        let names = Names { namespace: &self.namespace, owner: &self.name, is_stream: false };
        let mut new = Vec::new();
        for stage in &mut self.stages {
            let input = stage.invocation.inputs.iter_mut().find(|it| it.step == step && it.grounding.topic == topic);
            new.extend(input.map(|input| (&stage.name, stage.tasks, stage.is_connector, input)));
        }
        if !old.iter().any(|(stage, _)| stage.connector) && !new.iter().any(|(_, _, is_connector, _)| *is_connector) {
            return;
        }
        let mut kept = BTreeSet::new();
        new.retain_mut(|(name, _, _, input)| {
            let Some(own) = old.iter().position(|(stage, _)| stage.name == **name) else { return true };
            input.position_topic.clone_from(&old.remove(own).1.position_topic);
            kept.insert(input.position_topic.clone());
            false
        });
        match (&old[..], &mut new[..]) {
            // One takes the place of another, or is put in front of it.
            ([(gone, theirs)], [(_, tasks, _, input)]) if gone.tasks == *tasks => {
                input.position_topic.clone_from(&theirs.position_topic);
            }
            (_, new) => {
                for (name, _, _, input) in new.iter_mut().filter(|(.., input)| kept.contains(&input.position_topic)) {
                    input.position_topic = names.kafka(&["position-of", name, &input.name]);
                }
            }
        }
    }

    fn list_positions(&mut self) {
        let Some(like) = self.topics.iter().find(|topic| topic.role == TopicRole::Position).cloned() else { return };
        self.topics.retain(|topic| topic.role != TopicRole::Position);
        for stage in &self.stages {
            let names = stage.invocation.inputs.iter().map(|input| input.position_topic.clone());
            self.topics.extend(names.map(|name| Topic { name, partitions: stage.tasks, ..like.clone() }));
        }
        self.topics.sort_by(|one, other| one.name.cmp(&other.name));
    }
}
