//! Resolved parameters, and how a description's references find them.

use indexmap::IndexMap;
use penstock_model::{resources::Condition, schema::Field};
use serde_json::Value;

use crate::{passes::offer::Bound, template};

pub type Args = IndexMap<String, Arg>;

/// The resolved value of a requirement or a parameter.
#[derive(Clone, Debug)]
pub enum Arg {
    Value(Value),
    Field(Box<Bound>),
    /// It reads fields of an input's events. An expression also has a result.
    Reads {
        json: Value,
        input: usize,
        uses: Vec<String>,
        result: Option<Box<Field>>,
    },
    /// For each input, the fields of a key.
    Key {
        json: Value,
        fields: Vec<Vec<String>>,
        /// Those of the first input, with what is true of them in all.
        shared: Vec<Arg>,
    },
    /// It reads fields of several inputs, and yields fields for an output's `fieldsOf`.
    Yields {
        json: Value,
        /// For each input.
        uses: Vec<Vec<String>>,
        fields: Vec<Field>,
        /// Those of them that hold a whole event, with its event type.
        classes: Vec<(String, Option<String>)>,
    },
    Record(Args),
    List(Vec<Arg>),
    /// It has an error, or rests on something that has. Whatever depends on it says nothing more.
    Broken,
}

impl Arg {
    pub fn json(&self) -> Value {
        match self {
            Self::Value(json) | Self::Reads { json, .. } | Self::Key { json, .. } => json.clone(),
            Self::Yields { json, .. } => json.clone(),
            Self::Field(bound) => bound.name.clone().into(),
            Self::Record(members) => members.iter().map(|(name, member)| (name.clone(), member.json())).collect(),
            Self::List(items) => items.iter().map(Self::json).collect(),
            Self::Broken => Value::Null,
        }
    }

    /// A list's items; anything else is a list of one.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// Whether it, or a part of it, is [`Self::Broken`]. Only a draft keeps such parts.
    pub fn has_gap(&self) -> bool {
        match self {
            Self::Record(members) => members.values().any(Self::has_gap),
            Self::List(items) => items.iter().any(Self::has_gap),
            other => matches!(other, Self::Broken),
        }
    }

    pub fn bound(&self) -> Option<&Bound> {
        if let Self::Field(bound) = self { Some(bound) } else { None }
    }

    pub fn value(&self) -> Option<&Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    /// A bound field, or the result of an expression.
    pub fn field(&self) -> Option<&Field> {
        match self {
            Self::Field(bound) => Some(&bound.field),
            Self::Reads { result, .. } => result.as_deref(),
            _ => None,
        }
    }

    /// The fields of one input that it reads.
    pub fn uses(&self, of: usize) -> Vec<String> {
        match self {
            Self::Field(bound) if bound.input == of => vec![bound.name.clone()],
            Self::Reads { input, uses, .. } if *input == of => uses.clone(),
            Self::Key { fields, .. } => fields.get(of).cloned().unwrap_or_default(),
            Self::Yields { uses, .. } => uses.get(of).cloned().unwrap_or_default(),
            Self::Record(members) => members.values().flat_map(|member| member.uses(of)).collect(),
            Self::List(items) => items.iter().flat_map(|item| item.uses(of)).collect(),
            _ => Vec::new(),
        }
    }
}

/// Where references are looked up. Inside a record or a `forEach`, a list's name stands for its current item.
#[derive(Clone)]
pub struct Scope<'s> {
    args: &'s Args,
    items: Vec<(&'s str, &'s Arg)>,
}

impl<'s> Scope<'s> {
    pub fn new(args: &'s Args) -> Self {
        Self { args, items: Vec::new() }
    }

    pub fn with(&self, list: &'s str, item: &'s Arg) -> Self {
        Self { args: self.args, items: self.items.iter().copied().chain([(list, item)]).collect() }
    }

    /// A scope for each item of a list, or this one if no list is named.
    pub fn for_each(&self, list: Option<&'s str>) -> Vec<Self> {
        list.map_or_else(
            || vec![self.clone()],
            |list| self.opened(list).into_iter().map(|item| self.with(list, item)).collect(),
        )
    }

    /// All that a reference stands for, with lists opened; nothing if it is left out.
    pub fn all(&self, reference: &str) -> Vec<&'s Arg> {
        let current = self.items.iter().rev().find_map(|(list, item)| {
            let rest = reference.strip_prefix(list)?;
            Some((*item, if rest.is_empty() { rest } else { rest.strip_prefix('.')? }))
        });
        let (head, rest) = reference.split_once('.').unwrap_or((reference, ""));
        let Some((start, rest)) = current.or_else(|| Some((self.args.get(head)?, rest))) else { return Vec::new() };
        let mut found: Vec<_> = start.items().iter().collect();
        for name in rest.split('.').filter(|name| !name.is_empty()) {
            let member = |arg: &'s Arg| match arg {
                Arg::Record(members) => members.get(name),
                Arg::Broken => Some(arg),
                _ => None,
            };
            found = found.into_iter().filter_map(member).flat_map(Arg::items).collect();
        }
        found
    }

    /// Like [`Self::all`], with a key opened into its fields.
    pub fn opened(&self, reference: &str) -> Vec<&'s Arg> {
        let open = |arg: &'s Arg| if let Arg::Key { shared, .. } = arg { shared } else { std::slice::from_ref(arg) };
        self.all(reference).into_iter().flat_map(open).collect()
    }

    pub fn first(&self, reference: &str) -> Option<&'s Arg> {
        self.all(reference).into_iter().next()
    }

    /// A value as text, or a field's name.
    pub fn text(&self, reference: &str) -> Option<String> {
        match self.first(reference)? {
            Arg::Value(value) => Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned)),
            Arg::Field(bound) => Some(bound.name.clone()),
            _ => None,
        }
    }

    /// `None` if there is no template, or it refers to something that is left out.
    pub fn fill(&self, text: Option<&String>) -> Option<String> {
        template::fill(text?, |reference| self.text(reference))
    }

    /// Whether a template refers to something that has an error.
    pub fn is_broken(&self, text: Option<&String>) -> bool {
        let mut references = text.into_iter().flat_map(|text| template::references(text));
        references.any(|reference| matches!(self.first(reference), Some(Arg::Broken)))
    }

    /// The full names of the fields that are bound to a requirement.
    pub fn field_names(&self, reference: &str) -> Vec<String> {
        self.all(reference).into_iter().filter_map(Arg::bound).map(|bound| bound.name.clone()).collect()
    }

    pub fn holds(&self, condition: &Condition) -> bool {
        let is_chosen = |reference, values: &Vec<Value>| {
            self.all(reference).into_iter().filter_map(Arg::value).any(|chosen| values.contains(chosen))
        };
        condition.iter().all(|(reference, values)| is_chosen(reference, values))
    }
}
