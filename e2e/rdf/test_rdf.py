"""Penstock's RDF, as two independent readers see it: rdflib and pyld. No cluster is needed."""

import json
import os
from decimal import Decimal

import pytest
import yaml
from pyld import jsonld
from rdflib import OWL, RDF, Graph, Literal, Namespace, URIRef
from rdflib.compare import isomorphic

from support.commands import ROOT, run

EPA = Namespace("https://penstock.dev/ns/epa#")
PLANT = ROOT / "e2e/rdf/plant.yaml"
PREFIXES = {"epa": EPA, "plant": "https://example.org/plant#", "unit": "http://qudt.org/vocab/unit/"}
DEPENDENTS = """SELECT ?name { ?pipeline a epa:Pipeline ; epa:name ?name ;
    epa:readsStream/(^epa:produces/epa:readsStream)*/epa:observes plant:pump1 } ORDER BY ?name"""

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def penstock(*arguments):
    return run(os.environ.get("PENSTOCK", "penstock"), *arguments)


def from_turtle(text):
    return Graph().parse(data=text, format="turtle")


def from_json_ld(text):
    def fetch_nothing(url, options):
        raise AssertionError(f"the context is not inline: {url}")

    quads = jsonld.to_rdf(json.loads(text), {"format": "application/n-quads", "documentLoader": fetch_nothing})
    return Graph().parse(data=quads, format="nt")


def select(graph, query):
    return [tuple(cell.toPython() for cell in row) for row in graph.query(query, initNs=PREFIXES)]


def specs(manifests):
    return {(each["kind"], each["metadata"]["name"]): each["spec"] for each in manifests}


def imported(path):
    return json.loads(penstock("import", path, "-o", "json"))["items"]


def test_all_readers_find_the_same_graph_in_both_syntaxes():
    turtle, json_ld = from_turtle(penstock("export", PLANT)), penstock("export", PLANT, "-o", "jsonld")
    assert len(turtle) > 150
    assert isomorphic(turtle, from_json_ld(json_ld))
    assert isomorphic(turtle, Graph().parse(data=json_ld, format="json-ld"))


def test_a_stream_is_described_in_the_vocabulary():
    query = """SELECT ?name ?accuracy { ?producer a epa:SemanticEventProducer ; epa:produces ?stream .
        ?stream a epa:EventStream ; epa:hasGrounding/epa:hasTransportProtocol "kafka" ;
            epa:hasSchema/epa:hasEventProperty ?field .
        ?field a epa:PrimitiveEventProperty ; epa:runtimeName ?name ; epa:domainProperty plant:oilTemperature ;
            epa:hasPropertyQuality [a epa:Accuracy ; epa:quantityValue ?accuracy ; ?_ unit:DEG_F] }"""
    assert select(from_turtle(penstock("export", PLANT)), query) == [("oil temperature", Decimal("0.9"))]


def test_invocation_graphs_read_as_rdf():
    query = """SELECT ?step ?value { ?stage a epa:StageInvocation ; epa:hasStep ?invoked .
        ?invoked a epa:AgentInvocation ; epa:name ?step ;
            epa:hasInputStream/epa:hasEventProperty/epa:domainProperty plant:oilTemperature ;
            epa:hasStaticProperty [epa:name "value" ; rdf:value ?value] }"""
    json_ld, turtle = penstock("plan", PLANT, "-o", "jsonld"), penstock("export", PLANT, "--invocations")
    for graph in from_json_ld(json_ld), Graph().parse(data=json_ld, format="json-ld"), from_turtle(turtle):
        assert select(graph, query) == [("hot", 176)]
        assert len(set(graph.subjects(RDF.type, EPA.ConsumerInvocation))) == 2


def test_the_published_vocabulary_defines_every_term_in_use():
    vocabulary = Graph().parse(ROOT / "docs/vocabulary/epa.ttl")
    assert (EPA.EventStream, RDF.type, OWL.Class) in vocabulary
    graph = from_json_ld(penstock("export", PLANT, "--catalog", "--invocations", "-o", "jsonld"))
    used = {node for triple in graph for node in triple if isinstance(node, URIRef) and node.startswith(EPA)}
    assert len(used) > 100
    assert used - set(vocabulary.subjects()) == set()


@pytest.mark.parametrize(("syntax", "ending"), [("nt", "nt"), ("xml", "rdf"), ("json-ld", "jsonld"), ("turtle", "ttl")])
def test_descriptions_come_back_after_another_tool_rewrote_them(tmp_path, syntax, ending):
    rewritten = tmp_path / f"plant.{ending}"
    from_turtle(penstock("export", PLANT)).serialize(rewritten, format=syntax, encoding="utf-8")
    _, *originals = yaml.safe_load_all(PLANT.read_text())
    *back, prefixes = imported(rewritten)
    assert back == originals
    assert prefixes["spec"] == {"prefixes": {"plant": PREFIXES["plant"]}}


def test_the_standard_catalog_comes_back(tmp_path):
    rewritten = tmp_path / "catalog.nt"
    from_json_ld(penstock("export", "--catalog", "-o", "jsonld")).serialize(rewritten, format="nt", encoding="utf-8")
    files = ROOT.glob("element-images/**/elements/*/element.yaml")
    assert specs(imported(rewritten)) == specs(yaml.safe_load(file.read_text()) for file in files)


def test_an_edit_by_another_tool_shows_in_the_manifest(tmp_path):
    graph, edited = from_turtle(penstock("export", PLANT)), tmp_path / "edited.ttl"
    [accuracy] = graph.objects(None, EPA.hasPropertyQuality)
    graph.set((accuracy, EPA.quantityValue, Literal(2)))
    graph.serialize(edited)
    assert specs(imported(edited))["EventStream", "pump"]["fields"][1]["quality"] == {"accuracy": "2 °F"}


def test_sparql_agrees_with_another_engine():
    answer = json.loads(penstock("sparql", DEPENDENTS, PLANT, "-o", "json"))
    ours = [(row["name"]["value"],) for row in answer["results"]["bindings"]]
    assert ours == select(from_turtle(penstock("export", PLANT)), DEPENDENTS) == [("overheating",), ("shift-log",)]
