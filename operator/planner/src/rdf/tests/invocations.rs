use penstock_model::{
    invocation::*,
    kafka::{KafkaSecurity, Sasl},
};

use super::*;

/// Has every key, so that a new one must be added here, and then to the vocabulary.
fn invocation() -> Invocation {
    let field = "{name: t, type: float, means: 'https://example.org/plant#oil', unit: Cel, range: {min: 0, max: 9},
        oneOf: [1, 2], quality: {accuracy: 1 K, precision: 1 K, resolution: 1 K}, was: {name: old}}";
    let fields: Vec<_> = serde_json::from_value(json!([yaml(field)])).unwrap();
    let names = || vec!["t".to_owned()];
    let grounding = Transport {
        protocol: "kafka".into(),
        format: "json".into(),
        topic: "plant.pump".into(),
        ..Transport::default()
    };
    let input = StepInput {
        name: "in".into(),
        from: "pump".into(),
        fields: fields.clone(),
        streams: names(),
        condition: Some(crate::expression::compile("t > 0.0", &fields, Default::default()).unwrap().expression),
        sieve: vec![crate::expression::compile("t < 9.0", &fields, Default::default()).unwrap().expression],
        group_by: names(),
        member: names(),
    };
    let step = StepInvocation {
        grounding: None,
        same_as: Some("hot".into()),
        name: "hot one".into(),
        element: "numeric-filter".into(),
        with: serde_json::from_value(json!({"value": 80.0, "@id": [1, null], "table": [["a", 1]]})).unwrap(),
        inputs: vec![input],
        outputs: vec![StepOutput { name: "out".into(), fields: fields.clone(), origins: vec![Origin::Group(0)] }],
        sink: false,
        state: Some(StepState::default()),
        feeds: Some(FedStream {
            time_field: Some("t".into()),
            key: names(),
            frequency: Some(1.0),
            format: "json".into(),
        }),
    };
    let stream = InputStream {
        stream: Some("pump".into()),
        grounding: grounding.clone(),
        fields,
        unused: names(),
        time: TimeRules {
            field: Some("t".into()),
            member: names(),
            idle_after: Some(Default::default()),
            ..Default::default()
        },
        reject_out_of_range: true,
        message: Some(penstock_model::invocation::MessageRules {
            events: Some("payload".into()),
            sources: [("@id".into(), "topic.1".into())].into(),
            separator: '/',
            ..Default::default()
        }),
        watch: Some(Watch { member: names(), ..Default::default() }),
        start_from: StartFrom::Time(Default::default()),
        ..Default::default()
    };
    Invocation {
        kafka_security: KafkaSecurity { tls: true, client_certificate: true, sasl: Some(Sasl::ScramSha512) },
        until: Some(Default::default()),
        rebuild: true,
        remote: Some(Default::default()),
        flink_cluster: Some(Default::default()),
        run_started: jiff::Timestamp::MAX,
        inputs: vec![stream],
        steps: vec![step.clone(), StepInvocation { name: "end".into(), sink: true, ..step }],
        outputs: vec![OutputStream { grounding, key: names(), partitions: 1, ..Default::default() }],
        ..Default::default()
    }
}

#[test]
fn json_ld_still_reads_as_an_invocation() {
    assert_eq!(serde_json::from_value::<Invocation>(invocation_json_ld(&invocation())).unwrap(), invocation());
}

#[test]
fn every_key_has_a_term() {
    assert_defined(&invocation_json_ld(&invocation()));
}

#[test]
fn an_invocation_reads_as_rdf_in_both_syntaxes() {
    let sparql = "ASK { ?stage a epa:StageInvocation ; epa:hasStep [a epa:ConsumerInvocation], ?step ;
            epa:hasInputStream/epa:hasGrounding/epa:hasTransportProtocol 'kafka' .
        ?step a epa:AgentInvocation ; epa:name 'hot one' ; epa:hasStaticProperty [epa:name 'value' ; rdf:value 80.0] ;
            epa:hasInputStream/epa:hasEventProperty
                [epa:runtimeName 't' ; epa:runtimeType xsd:double ; epa:domainProperty ex:oil ; epa:unit 'Cel'] }";
    let turtle = export(&[], &[&invocation()], &knowledge(), Syntax::Turtle).unwrap();
    for text in [turtle, invocations_json_ld(&[&invocation()]).to_string()] {
        let graph = Graph::from_document("stage", text.as_bytes()).unwrap();
        let knowledge = Knowledge::new(knowledge().prefixes().clone(), vec![graph]);
        assert_eq!(query(sparql, &[], &knowledge).unwrap(), Answer::Boolean(true), "{text}");
    }
}
