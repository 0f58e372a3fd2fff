//! The codes of diagnostics, each with what `penstock explain` says about it.

use std::{fmt, str::FromStr};

use serde::{Serialize, Serializer};

macro_rules! codes {
    ($($variant:ident $name:literal $explanation:literal)*) => {
        /// The kind of a diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $(#[doc = $explanation] $variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// A sentence on what it means, then a few on how to put it right.
            pub fn explanation(self) -> &'static str {
                match self {
                    $(Self::$variant => $explanation,)*
                }
            }
        }
    };
}

codes! {
    InvalidManifest "invalid-manifest"
    "A resource is not written as its kind requires. It has an unknown key, lacks a needed one, has a value of the \
     wrong sort, or is past a limit. `kubectl explain KIND.spec` lists the keys. YAML reads on, off, yes, no, y and n \
     as booleans and 010 as 8, so put such text in quotes."
    InvalidTest "invalid-test"
    "A file for `penstock test` cannot be run as it is written. It has an unknown key, names a stream, step or field \
     that the pipeline lacks, or has a test that gives or expects nothing."

    NotExportable "not-exportable"
    "`penstock export --epl` writes only what gives the same events in Esper. The message names the step, and the \
     element, function or option that has no exact form there. The pipeline itself is sound."

    DuplicateName "duplicate-name"
    "Two things have one name: two resources of a kind in one namespace, two steps of a pipeline, two fields of an \
     object, or an export and another stream. Rename one of them."
    UnknownStream "unknown-stream"
    "A step reads an EventStream that does not exist, or that does not admit this namespace. Correct the name, or \
     apply the stream. A stream of another namespace is named NAMESPACE/NAME, and must list yours under `readers`."
    UnknownElement "unknown-element"
    "A step or adapter names an element that is neither in its namespace nor in the cluster's catalog. \
     `penstock catalog` lists those that exist."
    UnknownBroker "unknown-broker"
    "A grounding or a sink names a Broker that is not in its namespace. Apply the Broker, or leave `broker` out to \
     use the installation's own Kafka."
    UnknownStep "unknown-step"
    "A `from` or an export names a step that the pipeline does not have, or a port that the step does not have. \
     STEP alone means its port `out`; any other is STEP.PORT. A sink has no ports."
    UnknownContext "unknown-context"
    "`onlyIn`, `onlyOutside` or `byContext` names a context that the pipeline does not have. Correct the name, or \
     describe the context under `spec.contexts`."
    UnknownField "unknown-field"
    "A name is not that of a field which reaches this place. Names are case-sensitive, a nested field is \
     OBJECT.FIELD, and behind a step with two inputs a field is PORT.FIELD. `penstock plan` shows each step's fields."
    UnknownPrefix "unknown-prefix"
    "A term has a prefix that is not built in and that no KnowledgeGraph of the namespace declares. Add it to a \
     graph's `spec.prefixes`, or write the full IRI. An @prefix line holds only inside its own document."
    UnknownUnit "unknown-unit"
    "A unit is not a UCUM code (Cel, m3/h), a UN/CEFACT code (CEL), a QUDT term (unit:DEG_C) or an everyday symbol \
     (°C). Case matters: mW is not MW."
    UnknownInstance "unknown-instance"
    "A parameter refers to something about which the namespace's knowledge says nothing. Correct the term, or apply \
     the KnowledgeGraph that describes it."
    Cycle "cycle"
    "Steps read each other in a circle, or pipelines do so through their exports. Events flow one way: change a \
     `from`. A step without `from` reads the step above it, which can close a circle by accident."
    InputCount "input-count"
    "A step has more or fewer sources than its element has inputs. List one source for each input under `from`, in \
     the order of the element's description."
    NoSink "no-sink"
    "Nothing comes out of the pipeline. Add a sink such as `kafka-publisher` or `log`, or list a step under `exports`."
    Sketch "sketch"
    "A step has a `kind`, but neither a `stream` nor an `element`. `penstock draw` and the console show such a \
     pipeline, but it cannot run, and a cluster refuses it. Name the stream that the step reads, or the element that \
     it runs; its `kind` and `label` may stay."
    NameClash "name-clash"
    "A step would emit two fields, or have two ports, of one name. Rename the field that is in the way before this \
     step, or choose another name for the new one."
    KeyMismatch "key-mismatch"
    "The inputs of a step cannot be matched by key: their key fields have different types, or their streams have \
     different keys and the step states none. Give `key`, with one field for each port where the names differ, such \
     as [{left: id, right: pump}]; `key: []` matches every event with every other."
    MissingParameter "missing-parameter"
    "A step leaves out a parameter that has no default. `penstock catalog ELEMENT` lists the parameters."
    InvalidSparql "invalid-sparql"
    "A SPARQL query cannot be read, is past a limit, or asks for what a step must not do: reach another service or \
     graph, change data, or draw random numbers. A query sees its events and the namespace's knowledge as one graph."
    UnknownParameter "unknown-parameter"
    "A step's `with` has a key that its element does not ask for. `penstock catalog ELEMENT` lists the keys."
    InvalidParameter "invalid-parameter"
    "A parameter's value is not one that the element takes: it is of the wrong sort, out of bounds, at odds with \
     another parameter, or an instance of the wrong class or without a needed fact. Bounds are checked after a \
     quantity is converted to the parameter's unit."
    MissingField "missing-field"
    "No field that reaches a step meets one of its element's requirements, or the step groups by the stream's key \
     and an earlier step dropped that key. Keep the field in earlier steps, or declare its type and meaning."
    AmbiguousField "ambiguous-field"
    "Several fields meet a requirement that the step leaves unbound. Name the one that is meant in `with`."
    TypeMismatch "type-mismatch"
    "A field's type is not the one that is needed. An integer serves as a float, and both serve as a number; \
     nothing else converts by itself. Bind another field, or correct the stream's declaration."
    MeaningMismatch "meaning-mismatch"
    "A field does not mean what the element needs. Its `means` must be the required term, or lead to it over \
     rdfs:subPropertyOf, rdfs:subClassOf, owl:equivalentProperty or owl:equivalentClass. Declare `means`, or state \
     the relation in a KnowledgeGraph."
    UnitMismatch "unit-mismatch"
    "A field or a quantity is not in a unit that converts to the one needed, or has no unit. With `mediation: none`, \
     a field that would convert is refused too: add a `convert-unit` step."
    RangeMismatch "range-mismatch"
    "A field may have values that the element does not take. Its declared `range` or `oneOf` must lie within the \
     required one; a field that declares none may have any value."
    QualityMismatch "quality-mismatch"
    "A stream or a field does not declare a quality that the element requires, or declares one outside the required \
     bounds. Behind a filter, a stream's frequency is only a ceiling, so no `min` can be met there."
    EventTypeMismatch "event-type-mismatch"
    "A stream's `eventType` is not the class that the element requires, nor a subclass of it. Declare it, or state \
     the relation in a KnowledgeGraph."
    GroundingMismatch "grounding-mismatch"
    "Two neighbours have no protocol or no format in common and `mediation: none` forbids a bridge, or a Broker \
     speaks another protocol than the one that it is named for. Allow mediation, or add a `bridge` step."
    StandbyMismatch "standby-mismatch"
    "A standby cannot stand in for its stream: it lacks a field that the pipeline uses, has one that cannot be \
     converted, has another key, or is not good enough for a later step. Fields are paired by `means`, then by name. \
     `project` away what the pipeline does not need. For `standby: any` that finds no stream, this is a warning."
    TopicNotGranted "topic-not-granted"
    "The installation grants each namespace the topics that start with certain prefixes, and this topic has none of \
     them. Choose a topic that has one, ask for a grant (`kafka.topicGrants` in the chart), or read a stream of the \
     topic's own namespace that lists yours under `readers`."
    UnusableAddress "unusable-address"
    "Penstock's own clients cannot connect to a Broker's address, so a step that needs them will not start. Write \
     HOST:PORT, or a URL with a scheme of the Broker's protocol; only a WebSocket's may have a path. This is a \
     warning, since an element of your own may understand the address."
    UnknownClass "unknown-class"
    "A step names a class, or a stream takes its fields from one, about which the namespace's knowledge says nothing. \
     Correct the term, or apply the KnowledgeGraph that describes it."
    UndecidedClass "undecided-class"
    "A step asks for a class or for constraints, and nothing in the events can tell. Define the class with \
     owl:equivalentClass, by properties that fields have as `means`, and give the stream the `eventType` that the \
     definition builds on; or declare a field that means rdf:type."
    Contradiction "contradiction"
    "The knowledge contradicts itself: a class can have no members, a thing is of disjoint classes, or a fact breaks \
     an axiom about its property. Remove or correct one of the axioms that the message names. This is a warning, but \
     an error where a step asks for such a class."
    UnusedAxiom "unused-axiom"
    "The knowledge has axioms that Penstock does not reason with, so what would follow from them is not known to \
     matching, facts or classes. State those consequences yourself, if a pipeline needs them. This is a note, which \
     `--strict` leaves alone."
    InvalidQuery "invalid-query"
    "A pipeline's `query` is not valid SQL, is past a limit, or asks for what a stream cannot give: an aggregate needs \
     a window, and a JOIN a limit in time. Texts take single quotes, and names with spaces double ones."
    UnsupportedSql "unsupported-sql"
    "A query has a clause or function that Penstock does not run, such as ORDER BY, DISTINCT or an outer join. An \
     element often does the job: list it under `steps`, behind the query."
    BareNumber "bare-number"
    "A number without a unit is read in its field's unit, so it would silently mean something else if the stream \
     changed that unit. Write the unit: 80 Cel. This is a warning."
    UnlistedValue "unlisted-value"
    "A warning: a condition looks for a text that is nearly, but not quite, one of those that the field lists under \
     `oneOf`. Correct its spelling and letter case, or add it to the list."
    UnmatchedTerm "unmatched-term"
    "A warning: a SPARQL query asks for a property or a class that neither its input nor the knowledge has, so that \
     pattern never matches. Correct the term, give the field that `means`, or name the field as `field:NAME`. \
     It is also given for a variable that is used where nothing has bound it."
    UnusedContext "unused-context"
    "A warning: a context is described, but has no effect. Name it under the `onlyIn` or `onlyOutside` of the pipeline \
     or of a step, or under a step's `byContext`. It is also given for a step such as `silence`, whose clock \
     runs on while a context of an earlier step keeps events from it."
    BoundByType "bound-by-type"
    "A requirement that names no meaning was bound to the only field of its type, so an edit to the stream could \
     change or break the binding. Name the field in `with`. This is a warning."
}

impl FromStr for Code {
    type Err = UnknownCode;

    fn from_str(name: &str) -> Result<Self, UnknownCode> {
        Self::ALL.iter().copied().find(|code| code.as_str() == name).ok_or_else(|| UnknownCode(name.to_owned()))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("there is no code `{0}`")]
pub struct UnknownCode(String);

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
