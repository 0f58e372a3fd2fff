//! What the axioms of a namespace say about classes, as forms and the clauses between them.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::{
    Knowledge, Node, Role, TYPE, built_in,
    forms::{ANYTHING, Form, MAX_NESTING, Reader, Restriction},
    limits::EFFORT,
    logic::{Claim, Clause, Effort, Id, Logic},
};

/// The properties by which a named class can be given its own expression.
const CONSTRUCTORS: [&str; 7] =
    ["intersectionOf", "unionOf", "disjointUnionOf", "complementOf", "oneOf", "onDatatype", "onProperty"];

/// Subject, predicate and object.
pub type Axiom = [Node; 3];

#[derive(Debug, Default)]
pub struct Ontology {
    /// Each comes after its parts.
    pub forms: IndexSet<Form>,
    read: HashMap<Node, Id>,
    pub axioms: Vec<Axiom>,
    pub logic: Logic,
    /// The expressions to which each named class or datatype is equivalent.
    definitions: HashMap<Id, Vec<Id>>,
    /// Each form that is stated to lie below another, that other, and the axiom. What a property's range and its being
    /// functional say lies above [`ANYTHING`].
    pub inclusions: Vec<(Id, Id, usize)>,
    /// The classes of which nothing has two, and the axiom.
    pub disjoint: Vec<(Vec<Id>, usize)>,
    /// The unions that each form is a member of.
    unions: HashMap<Id, Vec<Id>>,
    data: Vec<bool>,
    /// The forms that only `rdfs:domain` puts below a class: whatever has some value of a property.
    pub domains: HashSet<Id>,
    /// The axioms that nothing at all can meet, or none if they are too tangled to tell. Then none is followed.
    pub absurdity: Option<BTreeSet<usize>>,
}

impl Ontology {
    pub fn new(knowledge: &Knowledge) -> Self {
        let (mut ontology, mut reader) = (Self::default(), Reader::new(knowledge));
        ontology.read_classes(knowledge, &mut reader);
        let of_classes = ontology.inclusions.len();
        ontology.read_properties(knowledge, &mut reader);
        let below = |all: &[(Id, Id, usize)]| all.iter().map(|it| it.0).collect::<HashSet<_>>();
        ontology.domains = &below(&ontology.inclusions[of_classes..]) - &below(&ontology.inclusions[..of_classes]);
        let mut clauses = ontology.classes_of_values(knowledge, &reader);
        for (classes, axiom) in &ontology.disjoint {
            at_most_one(classes.clone(), *axiom, &mut reader, &mut clauses);
        }
        (ontology.forms, ontology.read) = (reader.forms, reader.read);
        ontology.find_data();
        for (id, form) in ontology.forms.iter().enumerate() {
            if let Form::AnyOf(members) = form {
                members.iter().for_each(|member| ontology.unions.entry(*member).or_default().push(id));
            }
        }
        let stated = ontology.inclusions.iter().filter(|(_, above, _)| !ontology.is_data(*above));
        clauses.extend(stated.map(|&(below, above, axiom)| clause([(below, false), (above, true)], &[axiom])));
        clauses.extend(ontology.forms.iter().enumerate().flat_map(|(id, form)| meaning(id, form)));

        let effort = Effort::new(EFFORT);
        let has_restrictions = ontology.forms.iter().any(|form| form.restriction().is_some());
        let kept = has_restrictions.then(|| clauses.clone());
        ontology.adopt(clauses, &effort);
        if let Some(mut clauses) = kept.filter(|_| ontology.absurdity.is_none()) {
            clauses.extend(ontology.between_restrictions(knowledge));
            ontology.adopt(clauses, &effort);
        }
        ontology
    }

    fn adopt(&mut self, clauses: Vec<Clause>, effort: &Effort) {
        self.logic = Logic::new(self.forms.len(), clauses, effort).unwrap_or_else(|axioms| {
            self.absurdity = Some(axioms);
            Logic::empty(self.forms.len())
        });
    }

    fn axiom(&mut self, subject: &Node, predicate: &Node, object: &Node) -> usize {
        self.axioms.push([subject, predicate, object].map(Node::clone));
        self.axioms.len() - 1
    }

    fn equate(&mut self, one: Id, other: Id, axiom: usize, reader: &Reader<'_>) {
        for (this, that) in [(one, other), (other, one)] {
            self.inclusions.push((this, that, axiom));
            if matches!(reader.forms[this], Form::Named(_)) && !matches!(reader.forms[that], Form::Named(_)) {
                self.definitions.entry(this).or_default().push(that);
            }
        }
    }

    fn read_classes(&mut self, knowledge: &Knowledge, reader: &mut Reader<'_>) {
        for name in ["rdfs:subClassOf", "owl:equivalentClass", "owl:disjointWith"] {
            let predicate = built_in(name);
            for (subject, object) in knowledge.stated(&predicate) {
                let (one, other) = (reader.class(subject), reader.class(object));
                let axiom = self.axiom(subject, &predicate, object);
                match name {
                    "rdfs:subClassOf" => self.inclusions.push((one, other, axiom)),
                    "owl:equivalentClass" => self.equate(one, other, axiom, reader),
                    _ => self.disjoint.push((vec![one, other], axiom)),
                }
            }
        }
        for name in CONSTRUCTORS {
            let predicate = built_in(&format!("owl:{name}"));
            for (subject, object) in knowledge.stated(&predicate).filter(|(subject, _)| subject.is_named_node()) {
                let form = reader.expression(subject, 0).unwrap_or_else(|| Form::Unread(subject.clone()));
                let (class, form) = (reader.class(subject), reader.add(form));
                let axiom = self.axiom(subject, &predicate, object);
                self.equate(class, form, axiom, reader);
            }
        }
        let all_disjoint = built_in("owl:AllDisjointClasses");
        for name in ["owl:disjointUnionOf", "owl:members"] {
            let predicate = built_in(name);
            for (subject, list) in knowledge.stated(&predicate) {
                if name != "owl:members" || knowledge.objects(subject, &TYPE).any(|it| *it == all_disjoint) {
                    let classes = knowledge.list(list).into_iter().flatten().map(|it| reader.class(it));
                    let classes = classes.collect::<IndexSet<_>>().into_iter().collect();
                    let axiom = self.axiom(subject, &predicate, list);
                    self.disjoint.push((classes, axiom));
                }
            }
        }
        for (_, class) in knowledge.stated(&TYPE).filter(|(_, class)| class.is_blank_node()) {
            reader.class(class);
        }
    }

    fn read_properties(&mut self, knowledge: &Knowledge, reader: &mut Reader<'_>) {
        let any = |role| Restriction { role, of: ANYTHING };
        for (name, is_inverse) in [("rdfs:domain", false), ("rdfs:range", true)] {
            let predicate = built_in(name);
            for (property, object) in knowledge.stated(&predicate) {
                let (class, axiom) = (reader.class(object), self.axiom(property, &predicate, object));
                let role = Role { property: property.clone(), is_inverse };
                let values = reader.add(Form::Only(Restriction { role: role.inverse(), of: class }));
                self.inclusions
                    .extend([(reader.add(Form::AtLeast(any(role), 1)), class, axiom), (ANYTHING, values, axiom)]);
            }
        }
        let functional = built_in("owl:FunctionalProperty");
        for property in knowledge.subjects(&TYPE, &functional) {
            let axiom = self.axiom(property, &TYPE, &functional);
            self.inclusions.push((ANYTHING, reader.add(Form::AtMost(any(Role::of(property)), 1)), axiom));
        }
    }

    /// The thing that an `owl:hasValue` names brings its stated classes along.
    fn classes_of_values(&mut self, knowledge: &Knowledge, reader: &Reader<'_>) -> Vec<Clause> {
        let mut clauses = Vec::new();
        for (id, form) in reader.forms.iter().enumerate() {
            let Form::Things(things) = form else { continue };
            let [thing] = &things[..] else { continue };
            for (name, class) in knowledge.objects(thing, &TYPE).filter_map(|it| Some((it, *reader.read.get(it)?))) {
                clauses.push(clause([(id, false), (class, true)], &[self.axiom(thing, &TYPE, name)]));
            }
        }
        clauses
    }

    /// A named datatype may be defined by a later one, so this takes a few passes.
    fn find_data(&mut self) {
        self.data = vec![false; self.forms.len()];
        for _ in 0..MAX_NESTING {
            let before = self.data.clone();
            for (id, form) in self.forms.iter().enumerate() {
                self.data[id] = match form {
                    Form::Values(_)
                    | Form::Datatype(..)
                    | Form::Bound(..)
                    | Form::Capacity(..)
                    | Form::Length(..)
                    | Form::Pattern(_) => true,
                    Form::Not(inner) => self.data[*inner],
                    Form::AllOf(parts) | Form::AnyOf(parts) => parts.iter().any(|part| self.data[*part]),
                    _ => self.definitions(id).iter().any(|definition| self.data[*definition]),
                };
            }
            if before == self.data {
                break;
            }
        }
    }

    /// Whether it is a range of values, not a class of things.
    pub fn is_data(&self, id: Id) -> bool {
        self.data[id]
    }

    /// `None` for a class that no axiom mentions.
    pub fn id(&self, class: &Node) -> Option<Id> {
        self.read.get(class).copied().or_else(|| (*class == built_in("owl:Thing")).then_some(ANYTHING))
    }

    pub fn name(&self, id: Id) -> Option<&Node> {
        if let Form::Named(name) = &self.forms[id] { Some(name) } else { None }
    }

    pub fn definitions(&self, id: Id) -> &[Id] {
        self.definitions.get(&id).map_or(&[], Vec::as_slice)
    }

    /// A named datatype's definition; any other form itself.
    pub fn spelt_out(&self, id: Id) -> Id {
        self.definitions(id).first().copied().filter(|_| self.is_data(id)).unwrap_or(id)
    }

    pub fn unions(&self, id: Id) -> &[Id] {
        self.unions.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The restrictions on each role.
    pub fn restrictions(&self) -> IndexMap<&Role, Vec<Id>> {
        let mut found = IndexMap::<_, Vec<_>>::new();
        for (id, restriction) in self.forms.iter().enumerate().filter_map(|(id, it)| Some((id, it.restriction()?))) {
            found.entry(&restriction.role).or_default().push(id);
        }
        found
    }
}

pub(super) fn clause(claims: impl IntoIterator<Item = Claim>, axioms: &[usize]) -> Clause {
    Clause { claims: claims.into_iter().collect(), axioms: axioms.to_vec() }
}

/// How a form hangs together with its parts.
fn meaning(id: Id, form: &Form) -> Vec<Clause> {
    let (parts, all) = match form {
        Form::Anything => return vec![clause([(id, true)], &[])],
        Form::Not(inner) => return [true, false].map(|holds| clause([(id, holds), (*inner, holds)], &[])).into(),
        Form::AllOf(parts) => (parts, true),
        Form::AnyOf(parts) => (parts, false),
        _ => return Vec::new(),
    };
    let whole = clause([(id, all)].into_iter().chain(parts.iter().map(|part| (*part, !all))), &[]);
    parts.iter().map(|part| clause([(id, !all), (*part, all)], &[])).chain([whole]).collect()
}

/// As a knockout tournament, since n classes make n² pairs.
fn at_most_one(mut classes: Vec<Id>, axiom: usize, reader: &mut Reader<'_>, clauses: &mut Vec<Clause>) {
    while classes.len() > 1 {
        let is_final = classes.len() == 2;
        let mut winner = |pair: &[Id]| {
            let &[one, other] = pair else { return pair[0] };
            clauses.push(clause([(one, false), (other, false)], &[axiom]));
            if is_final {
                return one;
            }
            let either = reader.add(Form::Helper(reader.forms.len()));
            clauses.extend([one, other].map(|class| clause([(class, false), (either, true)], &[])));
            either
        };
        classes = classes.chunks(2).map(&mut winner).collect();
    }
}
