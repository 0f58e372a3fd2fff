//! Where the vocabulary differs from the manifests. A key that is not listed here is `epa:KEY`, and an object that is
//! not listed here has the class `epa:SHAPE`. A *shape* is the name of the Rust type that reads an object.

/// How a key's value is stated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    /// A literal, an RDF list, or a record of entries.
    Value,
    /// An IRI, or a list of them. What does not resolve, such as a template, stays text.
    Term,
    /// One of [`DATATYPES`], or else text.
    Datatype,
    /// A node of another shape.
    Part,
    /// Nodes of another shape, each with its `epa:position`.
    Parts,
    /// As `Parts`, under one `epa:EventSchema` node.
    Schema,
    /// A node for each entry of a map.
    Entries,
    /// A node for each quality, whose class says which.
    Qualities,
    /// As `Qualities`, with the lower bounds under the key's predicate and the upper ones under this.
    Bounds(&'static str),
}

/// The shapes that have a key (all, if none is listed), the key, its predicate, and its form if that is special.
#[rustfmt::skip]
pub(super) const KEYS: &[(&[&str], &str, &str, Option<Form>)] = &[
    (&[], "title", "dc:title", None),
    (&[], "description", "dc:description", None),
    (&[], "means", "epa:domainProperty", Some(Form::Term)),
    (&[], "eventType", "epa:eventType", Some(Form::Term)),
    (&[], "observes", "epa:observes", Some(Form::Term)),
    (&[], "range", "epa:valueSpecification", None),
    (&[], "grounding", "epa:hasGrounding", None),
    (&[], "groundings", "epa:supportedGrounding", None),
    (&[], "with", "epa:hasStaticProperty", Some(Form::Entries)),
    (&["EventStreamSpec", "Input"], "fields", "epa:hasSchema", Some(Form::Schema)),
    (&["MessageSpec"], "fields", "epa:sources", Some(Form::Value)),
    (&[], "fields", "epa:hasEventProperty", None),
    (&["Field", "OutputField", "FormerField"], "name", "epa:runtimeName", None),
    (&["Field", "OutputField", "Requirement"], "type", "epa:runtimeType", Some(Form::Datatype)),
    (&["Field", "OutputField"], "quality", "epa:hasPropertyQuality", Some(Form::Qualities)),
    (&["EventStreamSpec"], "quality", "epa:hasStreamQuality", Some(Form::Qualities)),
    (&["Requirement"], "quality", "epa:minPropertyQuality", Some(Form::Bounds("epa:maxPropertyQuality"))),
    (&["Input"], "quality", "epa:minStreamQuality", Some(Form::Bounds("epa:maxStreamQuality"))),
    (&["Range"], "min", "so:minValue", None),
    (&["Range"], "max", "so:maxValue", None),
    (&["Grounding"], "protocol", "epa:hasTransportProtocol", None),
    (&["Grounding"], "format", "epa:hasTransportFormat", None),
    (&["ElementSpec"], "inputs", "epa:requiresStream", None),
    (&["ElementSpec"], "parameters", "epa:hasStaticProperty", None),
    (&["ElementSpec"], "outputs", "epa:hasOutputStrategy", None),
    (&["Parameter"], "instanceOf", "epa:instanceOf", Some(Form::Term)),
    (&["Parameter"], "properties", "epa:properties", Some(Form::Term)),
    (&["Parameter"], "property", "epa:property", Some(Form::Term)),
    (&["PipelineSpec"], "steps", "epa:hasStep", None),
];

/// Keys that hold more of the shape that they are in. Their schema cannot say so, as a CRD's may not be recursive.
pub(super) const RECURSIVE_KEYS: [&str; 4] = ["fields", "items", "members", "cases"];

/// What makes an object an instance of a class.
#[derive(Clone, Copy, Debug)]
pub(super) enum Test {
    Is(&'static str, &'static str),
    Has(&'static str),
    Otherwise,
}

const FIELDS: &[&str] = &["Field", "OutputField", "Requirement"];

/// Of the rows for its shape, an object takes the class of the first whose test it meets.
#[rustfmt::skip]
pub(super) const CLASSES: &[(&[&str], Test, &str)] = &[
    (&["EventStreamSpec"], Test::Otherwise, "epa:EventStream"),
    (&["PipelineSpec"], Test::Otherwise, "epa:Pipeline"),
    (&["ElementSpec"], Test::Is("role", "source"), "epa:SemanticEventProducer"),
    (&["ElementSpec"], Test::Is("role", "sink"), "epa:SemanticEventConsumer"),
    (&["ElementSpec"], Test::Is("role", "processor"), "epa:SemanticEventProcessingAgent"),
    (FIELDS, Test::Is("type", "list"), "epa:ListEventProperty"),
    (FIELDS, Test::Is("type", "object"), "epa:NestedEventProperty"),
    (FIELDS, Test::Otherwise, "epa:PrimitiveEventProperty"),
    (&["Input"], Test::Otherwise, "epa:StreamRequirement"),
    (&["Grounding", "Groundings"], Test::Otherwise, "epa:StreamGrounding"),
    (&["Range"], Test::Otherwise, "so:QuantitativeValue"),
    (&["MessageSpec"], Test::Otherwise, "epa:MessageRules"),
    (&["TimeSpec"], Test::Otherwise, "epa:TimeRules"),
    (&["Parameter"], Test::Has("oneOf"), "epa:SelectionStaticProperty"),
    (&["Parameter"], Test::Has("anyOf"), "epa:MultiValueProperty"),
    (&["Parameter"], Test::Has("instanceOf"), "epa:DomainStaticProperty"),
    (&["Parameter"], Test::Is("type", "key"), "epa:MatchingProperty"),
    (&["Parameter"], Test::Otherwise, "epa:SingleValueProperty"),
    (&["Output"], Test::Is("strategy", "append"), "epa:AppendOutput"),
    (&["Output"], Test::Is("strategy", "fixed"), "epa:FixedOutput"),
    (&["Output"], Test::Is("strategy", "custom"), "epa:CustomOutput"),
    (&["Output"], Test::Is("strategy", "transform"), "epa:TransformOutput"),
    (&["Output"], Test::Is("strategy", "keep"), "epa:KeepOutput"),
    (&["Output"], Test::Otherwise, "epa:KeepOutput"),
];

pub(super) const DATATYPES: [(&str, &str); 8] = [
    ("boolean", "xsd:boolean"),
    ("integer", "xsd:long"),
    ("float", "xsd:double"),
    ("number", "so:Number"),
    ("string", "xsd:string"),
    ("timestamp", "xsd:dateTime"),
    ("object", "epa:Record"),
    ("list", "rdf:List"),
];

pub(super) const QUALITIES: [(&str, &str); 5] = [
    ("accuracy", "epa:Accuracy"),
    ("precision", "epa:Precision"),
    ("resolution", "epa:Resolution"),
    ("frequency", "epa:Frequency"),
    ("latency", "epa:Latency"),
];
