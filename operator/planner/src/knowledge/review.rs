//! What `check` says about a model as a whole: its contradictions, and the axioms that are not reasoned with.

use indexmap::IndexMap;
use penstock_model::resources::KnowledgeGraphSpec;

use super::{
    Effort, Form, Graph, Knowledge, Node, Problem, TYPE,
    contradictions::Contradiction,
    limits::EFFORT,
    naming::local_name,
    node,
    ontology::Axiom,
    values::{built_in_name, is_datatype},
};
use crate::{Code, Diagnostic, Severity, wording::list};

/// The terms of OWL and RDFS that are reasoned with, or that state no axiom. Any other may be misspelt, too.
const UNDERSTOOD: &str = "subClassOf subPropertyOf equivalentClass equivalentProperty disjointWith disjointUnionOf \
    members unionOf intersectionOf complementOf datatypeComplementOf oneOf onDatatype withRestrictions onProperty \
    someValuesFrom allValuesFrom hasValue cardinality minCardinality maxCardinality qualifiedCardinality \
    minQualifiedCardinality maxQualifiedCardinality onClass onDataRange inverseOf domain range label comment seeAlso \
    isDefinedBy member versionInfo versionIRI priorVersion backwardCompatibleWith incompatibleWith deprecated \
    annotatedSource annotatedProperty annotatedTarget Class Datatype DataRange Resource Thing Nothing NamedIndividual \
    Restriction Ontology Axiom Annotation AllDisjointClasses ObjectProperty DatatypeProperty AnnotationProperty \
    OntologyProperty DeprecatedClass DeprecatedProperty SymmetricProperty TransitiveProperty FunctionalProperty \
    AsymmetricProperty IrreflexiveProperty";
/// Only RDFS has these, and only OWL the others.
const OF_RDFS: &str =
    "subClassOf subPropertyOf domain range label comment seeAlso isDefinedBy member Datatype Resource";
/// The classes and properties by which other languages' axioms are counted.
const FOREIGN: [(&str, &str); 4] = [
    ("http://www.w3.org/ns/shacl#NodeShape", "SHACL node shapes"),
    ("http://www.w3.org/ns/shacl#property", "SHACL property shapes"),
    ("http://www.w3.org/ns/shacl#rule", "SHACL rules"),
    ("http://www.w3.org/2003/11/swrl#Imp", "SWRL rules"),
];
const EXAMPLES: usize = 2;

impl Knowledge {
    /// Warnings and notes. The specs of the graphs, as far as they are at hand, tell where an axiom is written.
    pub fn review<'s>(
        &self,
        namespace: &str,
        spec: impl Fn(&str) -> Option<&'s KnowledgeGraphSpec>,
    ) -> Vec<Diagnostic> {
        let said = |severity, code: Code, problem: Problem, at: &Axiom| {
            let problem = self.placed(Problem { code: code.as_str(), ..problem }, at, &spec)?;
            Some(Diagnostic { severity, ..Diagnostic::of_knowledge(namespace, problem) })
        };
        let (effort, mut found) = (Effort::new(EFFORT), Vec::new());
        for Contradiction { what, axioms, others } in self.contradictions(&effort) {
            let others = if others > 0 { format!(" (and likewise {others} more)") } else { String::new() };
            let named = list(axioms.iter().map(|axiom| self.axiom_words(axiom)), "and");
            let problem = Problem::new(format!("{what}{others}; this follows from {named}"));
            let problem = problem.with_help("remove or correct one of these statements");
            found
                .extend(axioms.iter().find_map(|at| said(Severity::Warning, Code::Contradiction, problem.clone(), at)));
        }
        for graph in self.graphs.iter() {
            let kinds = self.unused(graph);
            let Some(first) = kinds.values().flatten().next() else { continue };
            let kinds: Vec<_> = kinds.iter().map(|(kind, axioms)| self.summary(kind, axioms)).collect();
            let problem = Problem::new(format!("these axioms are not reasoned with: {}", kinds.join("; ")));
            found.extend(said(Severity::Note, Code::UnusedAxiom, problem, &first.map(Node::clone)));
        }
        let ontology = self.ontology();
        if effort.is_spent()
            || self.things().is_cut_short
            || ontology.absurdity.as_ref().is_some_and(|it| it.is_empty())
        {
            let problem = Problem::new("reasoning stopped at its limit, so classes and contradictions may be missed");
            found.extend(ontology.axioms.first().and_then(|at| said(Severity::Note, Code::UnusedAxiom, problem, at)));
        }
        found
    }

    /// By kind.
    fn unused<'g>(&self, graph: &'g Graph) -> IndexMap<String, Vec<[&'g Node; 3]>> {
        let (mut found, ontology) = (IndexMap::<_, Vec<_>>::new(), self.ontology());
        let mut last = (None, None);
        for [predicate, object, subject] in graph.by_predicate(&[]) {
            let term = if *predicate == *TYPE { object } else { predicate };
            if last.0 != Some(term) {
                last = (Some(term), self.unused_kind(term));
            }
            // A key of one property lets events name a thing.
            let is_name = |kind: &&String| *kind == "`owl:hasKey`" && self.list(object).is_some_and(|it| it.len() == 1);
            if let Some(kind) = last.1.as_ref().filter(|kind| !is_name(kind)) {
                found.entry(kind.clone()).or_default().push([subject, predicate, object]);
            } else if let Some(("xsd", name)) = built_in_name(object)
                && !is_datatype(name)
                && matches!(built_in_name(predicate), Some(("owl" | "rdfs", _)))
            {
                let kind = format!("`xsd:{name}`, which is no datatype and is taken for text");
                found.entry(kind).or_default().push([subject, predicate, object]);
            }
        }
        for form in &ontology.forms {
            if let Form::Unread(node) = form {
                let kind = "class expressions that are incomplete, too deep or not supported".to_owned();
                graph.by_subject(&[node]).take(1).for_each(|at| found.entry(kind.clone()).or_default().push(at));
            }
        }
        found
    }

    fn unused_kind(&self, term: &Node) -> Option<String> {
        let among = |names: &str, name| names.split(' ').any(|known| known == name);
        match built_in_name(term) {
            Some(("owl" | "rdfs", "Class")) => None,
            Some((prefix @ ("owl" | "rdfs"), name)) => {
                let is_understood = among(UNDERSTOOD, name) && among(OF_RDFS, name) == (prefix == "rdfs");
                (!is_understood).then(|| format!("`{prefix}:{name}`"))
            }
            _ => FOREIGN.iter().find(|(iri, _)| matches!(term, Node::NamedNode(it) if it == iri)).map(|it| it.1.into()),
        }
    }

    /// Such as "4 `owl:propertyChainAxiom` (as on `a` and `b`)".
    fn summary(&self, kind: &str, axioms: &[[&Node; 3]]) -> String {
        let owners = axioms.iter().take(100).filter_map(|[subject, ..]| self.owner(subject));
        let mut examples: Vec<_> = owners.map(|owner| format!("`{}`", self.name(owner))).collect();
        examples.dedup();
        examples.truncate(EXAMPLES);
        let such = if axioms.len() > examples.len() { "as on" } else { "on" };
        match examples.is_empty() {
            true => format!("{} {kind}", axioms.len()),
            false => format!("{} {kind} ({such} {})", axioms.len(), examples.join(" and ")),
        }
    }

    /// A term itself, or the one of which an expression is said.
    fn owner<'a>(&'a self, subject: &'a Node) -> Option<&'a Node> {
        let mut holders = super::NARROWER.iter().chain(&*super::EQUIVALENT).flat_map(|it| self.subjects(it, subject));
        if subject.is_named_node() { Some(subject) } else { holders.find(|holder| holder.is_named_node()) }
    }

    /// `None` if no graph states the triple.
    fn placed<'s>(
        &self,
        problem: Problem,
        [subject, predicate, object]: &Axiom,
        spec: impl Fn(&str) -> Option<&'s KnowledgeGraphSpec>,
    ) -> Option<Problem> {
        let stating = |graph: &Graph| {
            graph.statements(&[subject, predicate]).find(|it| it.object == object).map(|it| it.document)
        };
        let (graph, document) = self.graphs.iter().find_map(|graph| Some((graph.name(), stating(graph)?)))?;
        let Some(spec) = spec(graph) else { return Some(problem.at(graph, &[])) };
        if let Some(document) = document {
            return Some(problem.at(graph, &["documents", &document.to_string()]));
        }
        let name = |node: &Node| {
            if let Node::NamedNode(iri) = node { Some(local_name(iri.as_str()).to_owned()) } else { None }
        };
        let (start, part) = (self.owner(subject).and_then(name), name(object).or_else(|| name(predicate))?);
        let turtle = spec.turtle.as_deref().unwrap_or_default();
        let instance = spec.instances.iter().position(|it| self.term(&it.id).is_ok_and(|id| node(&id) == *subject));
        Some(match (line_of(turtle, start.as_deref(), &part), instance) {
            (None, Some(instance)) => problem.at(graph, &["instances", &instance.to_string()]),
            (line, _) => {
                Problem { line: line.or_else(|| line_of(turtle, None, &part)), ..problem.at(graph, &["turtle"]) }
            }
        })
    }
}

/// The first line with a name on it, in a statement that starts with another. The parser keeps no places.
fn line_of(turtle: &str, start: Option<&str>, part: &str) -> Option<u32> {
    let has = |text: &str, name: &str| {
        text.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it)).any(|it| it == name)
    };
    let (mut is_new, mut is_inside) = (true, false);
    let lines = (1..).zip(turtle.lines().map(str::trim));
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let found = lines.find(|(_, line)| {
        for statement in line.split_inclusive(" . ") {
            if is_new {
                is_inside =
                    start.is_none_or(|start| statement.split_whitespace().next().is_some_and(|it| has(it, start)));
            }
            is_new = statement.trim_end().ends_with('.');
            if is_inside && has(statement, part) {
                return true;
            }
        }
        false
    });
    found.map(|(number, _)| number)
}
