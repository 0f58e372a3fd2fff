"""What the examples' replay does not show: a model that comes late, is edited, and contradicts itself."""

from support.manifests import pipeline, read, resource, step
from support.waiting import wait_for


def model(limit, more=""):
    turtle = f"""
        ex:heat rdfs:domain ex:Reading ; qudt:hasUnit unit:DEG_C .
        ex:Hot owl:equivalentClass [owl:onProperty ex:heat ;
          owl:someValuesFrom [owl:onDatatype xsd:double ; owl:withRestrictions ([xsd:minExclusive "{limit}"])]] .
        {more}"""
    return resource("KnowledgeGraph", "model", prefixes={"ex": "urn:ex:"}, turtle=turtle)


def test_a_pipeline_waits_for_its_model_and_follows_its_edits(namespace, kafka):
    source, results = kafka.create_topic(namespace.topic("readings"), 1), namespace.topic("results")
    namespace.apply(
        resource("EventStream", "readings", eventType="urn:ex:Reading", grounding={"topic": source}),
        pipeline(read(), step("results", "kafka-publisher", topic=results) | {"where": 'isA("urn:ex:Hot")'}),
    )
    namespace.wait_condition("pipeline", "main", status="False")
    namespace.apply(model("176 °F"))
    kafka.produce(source, [{"heat": 70}, {"heat": 90}])
    assert kafka.events(results, 1) == [{"heat": 90.0}]

    namespace.apply(model("60 Cel", "ex:Odd rdfs:subClassOf ex:Hot, [owl:complementOf ex:Hot] ."))
    graph = namespace.wait_condition("knowledgegraph", "model")
    assert [(it["severity"], it["code"]) for it in graph["status"]["diagnostics"]] == [("warning", "contradiction")]

    def passes():
        kafka.produce(source, [{"heat": 65}])
        return {"heat": 65.0} in kafka.events(results)

    wait_for("the lower limit to hold", passes)
