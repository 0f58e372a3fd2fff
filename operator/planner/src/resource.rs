//! Reading one document, strictly.

use std::fmt;

use penstock_model::resources::{
    API_VERSION, BrokerSpec, ElementSpec, EventStreamSpec, GROUP, Kind, KnowledgeGraphSpec, PipelineSpec,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use serde_path_to_error::Segment;

use crate::{
    Diagnostic, Path,
    context::Context,
    knowledge::Knowledge,
    limits, names, query,
    wording::{list, nearest, shown},
};

const TOP_KEYS: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "status"];
/// Each mistake costs another reading of the spec, so only this many are looked for.
const MISTAKES: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct ResourceId {
    pub kind: Kind,
    /// Empty for a ClusterPipelineElement.
    pub namespace: String,
    pub name: String,
}

impl ResourceId {
    pub fn new(kind: Kind, namespace: &str, name: &str) -> Self {
        let namespace = if kind == Kind::ClusterPipelineElement { "" } else { namespace };
        Self { kind, namespace: namespace.to_owned(), name: name.to_owned() }
    }

    /// The stream that a step in `namespace` means by `NAME` or `NAMESPACE/NAME`.
    pub fn of_stream(namespace: &str, reference: &str) -> Self {
        let (namespace, name) = reference.split_once('/').unwrap_or((namespace, reference));
        Self::new(Kind::EventStream, namespace, name)
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name.is_empty() { self.kind.fmt(f) } else { write!(f, "{} `{}`", self.kind, self.name) }
    }
}

/// One document, read once and planned any number of times.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub id: ResourceId,
    /// `None` if it cannot be read; planning it says why.
    pub spec: Option<Spec>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// A pipeline that only has misspelt keys, as it was meant, in which to look for further errors.
    pub(crate) draft: Option<PipelineSpec>,
    /// The names under which a pipeline exports, even if it cannot be read.
    pub(crate) exports: Vec<String>,
    /// The streams that a pipeline's query reads.
    pub(crate) queried: Vec<String>,
    /// An element as it is on each of its other runtimes.
    pub(crate) variants: Vec<ElementSpec>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Spec {
    Stream(Box<EventStreamSpec>),
    Element(Box<ElementSpec>),
    Pipeline(Box<PipelineSpec>),
    Knowledge(KnowledgeGraphSpec),
    Broker(Box<BrokerSpec>),
}

impl Resource {
    /// `None` for a document that is not meant for Penstock.
    pub fn parse(document: &Value, default_namespace: &str) -> Option<Self> {
        let kind = kind_of(document)?;
        let text = |key: &str| document["metadata"][key].as_str().filter(|text| !text.is_empty());
        let id = ResourceId::new(kind, text("namespace").unwrap_or(default_namespace), text("name").unwrap_or(""));
        let knowledge = Knowledge::default();
        let mut cx = Context::new(&id, &knowledge);
        let has_spec = within_limits(document, &mut cx) && check_header(document, &mut cx);
        let has_sound_header = cx.errors == 0;
        let mut spec = if has_spec {
            let spec = &document["spec"];
            match kind {
                Kind::EventStream => strictly(spec, &mut cx).map(Spec::Stream),
                Kind::PipelineElement | Kind::ClusterPipelineElement => strictly(spec, &mut cx).map(Spec::Element),
                Kind::Pipeline => strictly(&crate::sketch::with_names(spec), &mut cx).map(Spec::Pipeline),
                Kind::KnowledgeGraph => strictly(spec, &mut cx).map(Spec::Knowledge),
                Kind::Broker => strictly(spec, &mut cx).map(Spec::Broker),
            }
        } else {
            None
        };
        if kind == Kind::Pipeline
            && cx.errors == 0
            && ["steps", "query"].iter().all(|it| document["spec"][it].is_null())
        {
            cx.invalid(&Path::spec(), "`spec` lacks the key `steps`").advise("give it `steps`, or a `query`");
            spec = None;
        }
        if let Some(Spec::Stream(stream)) = &mut spec {
            crate::lifecycle::describe(stream, &mut cx);
        }
        let diagnostics = cx.diagnostics;
        let (spec, draft) = match spec {
            spec if diagnostics.is_empty() => (spec, None),
            Some(Spec::Pipeline(draft)) if has_sound_header => (None, Some(*draft)),
            _ => (None, None),
        };
        let exports = document["spec"]["exports"].as_array().filter(|_| kind == Kind::Pipeline).into_iter().flatten();
        let query = document["spec"]["query"].as_str().filter(|_| kind == Kind::Pipeline);
        let query::Streams { read: queried, exported } = query.map(query::streams).unwrap_or_default();
        let exports = exports.filter_map(|export| export["as"].as_str()).map(str::to_owned).chain(exported).collect();
        let variants = match &spec {
            Some(Spec::Element(it)) => it.runtimes.iter().take(limits::RUNTIMES).map(|other| it.on(other)).collect(),
            _ => Vec::new(),
        };
        Some(Self { id, spec, diagnostics, draft, exports, queried, variants })
    }

    /// Stands for an export whose pipeline has no plan.
    pub(crate) fn unreadable(id: ResourceId) -> Self {
        let (diagnostics, exports, queried, variants) = Default::default();
        Self { id, spec: None, diagnostics, draft: None, exports, queried, variants }
    }

    pub fn stream(&self) -> Option<&EventStreamSpec> {
        if let Some(Spec::Stream(spec)) = &self.spec { Some(spec) } else { None }
    }

    pub fn element(&self) -> Option<&ElementSpec> {
        if let Some(Spec::Element(spec)) = &self.spec { Some(spec) } else { None }
    }

    pub fn pipeline(&self) -> Option<&PipelineSpec> {
        if let Some(Spec::Pipeline(spec)) = &self.spec { Some(spec) } else { None }
    }

    pub fn knowledge(&self) -> Option<&KnowledgeGraphSpec> {
        if let Some(Spec::Knowledge(spec)) = &self.spec { Some(spec) } else { None }
    }

    pub fn broker(&self) -> Option<&BrokerSpec> {
        if let Some(Spec::Broker(spec)) = &self.spec { Some(spec) } else { None }
    }
}

/// The kind that a document has or is probably meant to have. Other products have a `Pipeline` or a `Broker` too.
fn kind_of(document: &Value) -> Option<Kind> {
    let named = |name: &str| Kind::ALL.into_iter().find(|kind| kind.name() == name);
    let kind = document["kind"].as_str().unwrap_or_default();
    let Some(version) = document["apiVersion"].as_str() else { return named(kind) };
    let group = version.split('/').next()?;
    let is_ours = group == GROUP || group.to_lowercase().starts_with("pen") && nearest(group, [GROUP]).is_some();
    let meant = || nearest(kind, Kind::ALL.map(Kind::name)).and_then(named);
    is_ours.then(|| named(kind).or_else(meant).unwrap_or(Kind::Pipeline))
}

/// Walks without recursion, because everything after this may recurse.
fn within_limits(document: &Value, cx: &mut Context<'_>) -> bool {
    let mut open = vec![(&document["spec"], 1)];
    let mut seen = 0;
    while let Some((value, depth)) = open.pop() {
        seen += 1;
        if depth > limits::NESTING {
            cx.invalid(&Path::spec(), format!("it is nested more than {} levels deep", limits::NESTING));
            return false;
        }
        if seen > limits::VALUES {
            cx.invalid(&Path::spec(), format!("it has more than {} values", limits::VALUES)).advise("split it up");
            return false;
        }
        match value {
            Value::Array(items) => open.extend(items.iter().map(|item| (item, depth + 1))),
            Value::Object(entries) => open.extend(entries.values().map(|entry| (entry, depth + 1))),
            _ => {}
        }
    }
    true
}

/// Whether there is a spec of the right kind to read.
fn check_header(document: &Value, cx: &mut Context<'_>) -> bool {
    let root = Path::default();
    let id = cx.resource;
    if document["kind"] != id.kind.name() {
        let kind = document["kind"].as_str().unwrap_or_default();
        let help = cx.suggest(kind, Kind::ALL.map(Kind::name), "the kinds are");
        cx.invalid(&root.join("kind"), "").with_help(help).message = format!("`{kind}` is not a kind of {GROUP}");
        return false;
    }
    if document["apiVersion"] != API_VERSION {
        cx.invalid(&root.join("apiVersion"), format!("`apiVersion` must be `{API_VERSION}`"));
    }
    let metadata = root.join("metadata");
    if !names::is_resource_name(&id.name) {
        let problem = if id.name.is_empty() { "it needs a `metadata.name`" } else { "its name is not valid" };
        cx.invalid(&metadata.join("name"), problem).advise(names::RESOURCE_NAME_RULE);
    }
    if id.kind != Kind::ClusterPipelineElement && !names::is_namespace(&id.namespace) {
        cx.invalid(&metadata.join("namespace"), format!("`{}` is not a valid namespace", id.namespace))
            .advise("use up to 63 lower-case letters, digits and `-`");
    }
    let errors = cx.errors;
    for key in document.as_object().into_iter().flatten().map(|(key, _)| key).take(MISTAKES) {
        if !TOP_KEYS.contains(&key.as_str()) {
            let help = nearest(key, TOP_KEYS).map(|near| format!("did you mean `{near}`?"));
            let help = help.unwrap_or_else(|| "it may belong under `spec`".to_owned());
            cx.invalid(&root.join(key), format!("unknown key `{key}`")).with_help(help).at_key = true;
        }
    }
    if document["spec"].is_null() && cx.errors == errors {
        cx.invalid(&root.join("spec"), "it has no `spec`");
    }
    !document["spec"].is_null()
}

fn strictly<T: DeserializeOwned + Serialize>(spec: &Value, cx: &mut Context<'_>) -> Option<T> {
    let read = read_or_report(spec, cx)?;
    if let Some(inward) = list_read_as_mapping(spec, &serde_json::to_value(&read).ok()?) {
        let path = inward.into_iter().rev().fold(Path::spec(), |path, segment| path.join(segment));
        cx.invalid(&path, format!("`{path}` must be a mapping, not a list"));
        return None;
    }
    Some(read)
}

/// Serde fills a struct from a list too, which the API server would refuse. Returns the way there, last step first.
fn list_read_as_mapping(written: &Value, read: &Value) -> Option<Vec<String>> {
    let inside = |segment: &dyn ToString, written, read| {
        list_read_as_mapping(written, read).map(|inward| [inward, vec![segment.to_string()]].concat())
    };
    match (written, read) {
        (Value::Array(_), Value::Object(_)) => Some(Vec::new()),
        (Value::Array(items), _) => {
            items.iter().enumerate().find_map(|(index, item)| inside(&index, item, &read[index]))
        }
        (Value::Object(entries), _) => entries.iter().find_map(|(key, entry)| inside(key, entry, &read[key])),
        _ => None,
    }
}

/// Each mistake is mended in a copy where that is possible, to find the next. The copy is returned only if nothing but
/// the spelling of keys was mended.
fn read_or_report<T: DeserializeOwned>(spec: &Value, cx: &mut Context<'_>) -> Option<T> {
    if let Ok(read) = T::deserialize(spec) {
        return Some(read);
    }
    let mut spec = spec.clone();
    drop_nulls(&mut spec);
    let mut removed = Vec::new();
    let mut is_as_meant = true;
    for _ in 0..MISTAKES {
        let error = match serde_path_to_error::deserialize(&spec) {
            Ok(read) => return is_as_meant.then_some(read),
            Err(error) => error,
        };
        let path = Path(Path::spec().0.into_iter().chain(segments(error.path())).collect());
        let message = error.into_inner().to_string();
        name_step(&spec, &path, cx);
        if let Some(key) = message.strip_prefix("missing field ").map(|key| key.trim_matches('`')) {
            if !removed.contains(&path.join(key)) {
                cx.invalid(&path, format!("`{path}` lacks the key `{key}`"));
            }
            at(&mut spec, &path.0[1..])?.as_object_mut()?.insert(key.to_owned(), stand_in(key)?);
            is_as_meant = false;
            continue;
        }
        let renamed = report(&message, at(&mut spec, &path.0[1..]).as_deref(), &path, cx);
        let (key, parent) = path.0[1..].split_last()?;
        let parent = at(&mut spec, parent)?.as_object_mut()?;
        let value = parent.shift_remove(key)?;
        is_as_meant &= renamed.is_some();
        if let Some(renamed) = renamed {
            parent.entry(renamed).or_insert(value);
        }
        removed.push(path);
    }
    None
}

/// Something that reads as the value of a key that is missing, if there is a simple one.
fn stand_in(key: &str) -> Option<Value> {
    match key {
        "name" | "type" | "topic" | "image" | "id" | "step" | "as" | "element" => Some("string".into()),
        "fields" | "steps" => Some(Value::Array(Vec::new())),
        "role" => Some("sink".into()),
        "strategy" => Some("keep".into()),
        _ => None,
    }
}

/// Reads something typed out of a step's `with`.
pub(crate) fn read_part<T: DeserializeOwned>(value: &Value, path: &Path, cx: &mut Context<'_>) -> Option<T> {
    let error = match serde_path_to_error::deserialize(value) {
        Ok(read) => return Some(read),
        Err(error) => error,
    };
    let inside: Vec<_> = segments(error.path()).collect();
    let path = Path([&path.0[..], &inside].concat());
    let message = error.into_inner().to_string();
    if let Some(key) = message.strip_prefix("missing field ") {
        cx.invalid(&path, format!("`{path}` lacks the key {key}"));
    } else {
        report(&message, at(&mut value.clone(), &inside).as_deref(), &path, cx);
    }
    None
}

fn segments(path: &serde_path_to_error::Path) -> impl Iterator<Item = String> {
    path.iter().filter_map(|segment| match segment {
        Segment::Seq { index } => Some(index.to_string()),
        Segment::Map { key } => Some(key.clone()),
        Segment::Enum { .. } | Segment::Unknown => None,
    })
}

/// Says what serde says, in a manifest's terms. For a misspelt key, returns the one that is meant.
fn report(message: &str, value: Option<&Value>, path: &Path, cx: &mut Context<'_>) -> Option<String> {
    let expected = message.rsplit_once(", expected ").map_or("", |(_, expected)| expected);
    let choices = || expected.split('`').skip(1).step_by(2);
    let value = value.map(shown).unwrap_or_default();
    if message.starts_with("unknown field ") {
        let (key, parent) = path.0.split_last()?;
        let help = cx.suggest(key, choices(), "the keys are");
        let parent = Path(parent.to_vec());
        cx.invalid(path, format!("unknown key `{key}` in `{parent}`")).with_help(help).at_key = true;
        return nearest(key, choices()).map(str::to_owned);
    }
    if message.starts_with("unknown variant ") {
        let help = nearest(&value, choices()).map(|near| format!("did you mean `{near}`?"));
        cx.invalid(path, format!("`{path}` must be {}, not `{value}`", list(choices(), "or"))).with_help(help);
    } else if message.starts_with("invalid ") && expected == "struct KeyRef" {
        // What was given may be the secret itself, so it is not repeated.
        cx.invalid(path, format!("`{path}` must refer to a Secret")).advise("write `{name: SECRET, key: KEY}`");
    } else if message.starts_with("invalid ") && !expected.is_empty() {
        let expected = match expected {
            "a sequence" => "a list",
            "a string" | "string or map" => "text",
            "a boolean" => "true or false",
            "u32" => "a whole number that is not negative",
            "f64" => "a number",
            other if other == "a map" || other.starts_with("struct ") => "a mapping",
            other => other,
        };
        cx.invalid(path, format!("`{path}` must be {expected}, not `{value}`"));
    } else {
        cx.invalid(path, format!("in `{path}`: {message}"));
    }
    None
}

fn name_step(spec: &Value, path: &Path, cx: &mut Context<'_>) {
    cx.step = match path.0.as_slice() {
        [_, steps, index, ..] if steps == "steps" => {
            index.parse::<usize>().ok().and_then(|index| spec["steps"][index]["name"].as_str()).map(str::to_owned)
        }
        _ => None,
    };
}

fn at<'v>(value: &'v mut Value, path: &[String]) -> Option<&'v mut Value> {
    path.iter().try_fold(value, |value, segment| match value {
        Value::Array(items) => items.get_mut(segment.parse::<usize>().ok()?),
        other => other.get_mut(segment),
    })
}

/// A key without a value counts as left out, as it does for the API server.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(entries) => {
            entries.retain(|_, entry| !entry.is_null());
            entries.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}
