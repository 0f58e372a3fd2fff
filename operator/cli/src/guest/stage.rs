//! The invocation graph of a stage that holds a single step.

use anyhow::{Result, bail};
use penstock_model::{
    duration::Duration,
    formats::is_readable,
    invocation::{InputStream, Invocation, NATIVE_FORMAT, OutputStream, StepInvocation, TimeRules, Transport, flow},
    resources::{Contract, ElementSpec},
    schema::{self, FieldType},
};

const KAFKA: &str = "kafka";
const ANY: &str = "any";

/// The element's first choice among the formats of bare events that Penstock speaks too.
pub fn bare_format(spec: &ElementSpec) -> Result<&str> {
    let (protocols, formats) = (&spec.groundings.protocols, &spec.groundings.formats);
    if !protocols.is_empty() && !protocols.iter().any(|protocol| protocol == KAFKA || protocol == ANY) {
        bail!("it does not speak Kafka, the only protocol that is served here");
    }
    let formats = formats.iter().map(|format| if format == ANY { "json" } else { format });
    match formats.clone().find(|format| *format != NATIVE_FORMAT && is_readable(format)) {
        Some(format) => Ok(format),
        None if formats.len() == 0 => Ok("json"),
        None => bail!("it speaks none of the formats of bare events that Penstock knows"),
    }
}

/// It has one task, an input for each of the step's, an output for each port, and topics whose names nobody else has.
pub fn alone(whole: &Invocation, step: &StepInvocation, contract: Contract, format: &str) -> Invocation {
    let unique = fastrand::u64(..);
    let named = |what: &str| format!("penstock.local-{unique:016x}.{what}");
    let topic = |what: String| {
        let (protocol, format) = (KAFKA.to_owned(), format.to_owned());
        Transport { protocol, format, topic: named(&what), ..Transport::default() }
    };
    let mut step = step.clone();
    step.state.iter_mut().for_each(|state| state.topic = named("state"));
    let inputs = step.inputs.iter_mut().enumerate().map(|(index, input)| {
        let from = std::mem::replace(&mut input.from, format!("input-{index}"));
        input.condition = None;
        let timestamp = schema::walk(&input.fields).into_iter().find(|(_, it)| it.r#type == FieldType::Timestamp);
        InputStream {
            name: input.from.clone(),
            step: from.split(['.', ':']).next().unwrap_or_default().to_owned(),
            grounding: topic(format!("in-{index}")),
            fields: input.fields.clone(),
            time: TimeRules {
                field: timestamp.map(|(name, _)| name),
                member: input.member.clone(),
                max_delay: Duration::from_secs(1),
                max_skew: Duration::ZERO,
                max_ahead: Duration::from_secs(3600),
                idle_after: Some(Duration::from_secs(10)),
            },
            position_topic: named(&format!("position-{index}")),
            ..InputStream::default()
        }
    });
    let inputs = inputs.collect();
    let outputs = step.outputs.iter().enumerate().map(|(index, port)| OutputStream {
        from: flow(&step.name, &port.name),
        grounding: topic(format!("out-{index}")),
        fields: port.fields.clone(),
        key: Vec::new(),
        partitions: u32::from(format == NATIVE_FORMAT),
        transactional: contract == Contract::Native,
        ..OutputStream::default()
    });
    Invocation {
        stage: step.name.clone(),
        kafka: String::new(),
        group: named("group"),
        tasks: 1,
        until: None,
        rebuild: false,
        inputs,
        outputs: outputs.collect(),
        steps: vec![step],
        dead_letter_topic: named("dead-letters"),
        remote: None,
        flink_cluster: None,
        ..whole.clone()
    }
}
