//! A document that knows where each of its parts was written.

use std::{ops::Range, sync::Arc};

use indexmap::IndexMap;
use serde_json::Value;

/// What any value counts for in [`Node::size`], so that many small ones are not free.
const OVERHEAD: usize = 16;

/// An alias shares its anchor's node.
#[derive(Debug)]
pub struct Node {
    pub span: Range<usize>,
    pub content: Content,
    /// Roughly the bytes that it takes, with every alias expanded.
    pub size: usize,
    pub depth: usize,
}

#[derive(Debug)]
pub enum Content {
    Scalar(Value),
    List(Vec<Arc<Node>>),
    Map(IndexMap<String, Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Arc<Node>,
    pub value: Arc<Node>,
}

impl Node {
    pub fn new(span: Range<usize>, content: Content) -> Arc<Self> {
        let own = match &content {
            Content::Scalar(Value::String(text)) => text.len() + OVERHEAD,
            _ => OVERHEAD,
        };
        let mut node = Self { span, content, size: 0, depth: 0 };
        (node.size, node.depth) =
            node.children().fold((own, 0), |(size, depth), child| (size + child.size, depth.max(child.depth + 1)));
        Arc::new(node)
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        match &self.content {
            Content::Map(entries) => entries.get(key),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Arc<Self>] {
        match &self.content {
            Content::List(items) => items,
            _ => &[],
        }
    }

    pub fn scalar(&self) -> Option<&Value> {
        match &self.content {
            Content::Scalar(value) => Some(value),
            _ => None,
        }
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.entry(key)?.value.scalar()?.as_str()
    }

    /// The items of a list, or the keys and values of a map.
    pub fn children(&self) -> impl Iterator<Item = &Arc<Self>> {
        let entries = match &self.content {
            Content::Map(entries) => Some(entries.values()),
            _ => None,
        };
        self.items().iter().chain(entries.into_iter().flatten().flat_map(|entry| [&entry.key, &entry.value]))
    }

    pub fn to_json(&self) -> Value {
        match &self.content {
            Content::Scalar(value) => value.clone(),
            Content::List(items) => items.iter().map(|item| item.to_json()).collect(),
            Content::Map(entries) => entries.iter().map(|(key, entry)| (key.clone(), entry.value.to_json())).collect(),
        }
    }
}
