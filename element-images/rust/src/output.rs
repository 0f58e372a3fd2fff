//! An element's outputs. It hands over only what it computed; the plan says where every other field comes from.

use std::{marker::PhantomData, sync::Arc};

use jiff::Timestamp;
use penstock_model::{
    invocation::{Origin, StepOutput},
    schema::{self, FieldType},
};
use penstock_sdk::{Event, Output, Picked};
use serde_json::json;

use crate::{Choice, Error, Json, Result, Value, description::stated};

/// Emits the input's events as they are.
pub type Keep = Port<strategy::Keep, ()>;
/// Emits the input's fields, then those of `T`.
pub type Append<T> = Port<strategy::Append, T>;
/// Emits the input's fields, of which those of `T` replace some.
pub type Transform<T> = Port<strategy::Transform, T>;
/// Emits only the fields of `T`.
pub type Fixed<T> = Port<strategy::Fixed, T>;
/// Emits the fields that pick the group, then those of `T`.
pub type Summary<T> = Port<strategy::Summary, T>;
/// Emits only the fields of `T`, of which some may be [`Copied`].
pub type Custom<T> = Port<strategy::Custom, T>;

pub trait Strategy {
    const NAME: &'static str;
    const COPIES_GROUP: bool;
}

pub mod strategy {
    macro_rules! strategies {
        ($($name:ident: $word:literal, $copies_group:literal;)*) => {$(
            #[derive(Clone, Debug)]
            pub struct $name;

            impl super::Strategy for $name {
                const NAME: &'static str = $word;
                const COPIES_GROUP: bool = $copies_group;
            }
        )*};
    }

    strategies! {
        Keep: "keep", false;
        Append: "append", false;
        Transform: "transform", false;
        Fixed: "fixed", false;
        Summary: "custom", true;
        Custom: "custom", false;
    }
}

#[diagnostic::on_unimplemented(
    message = "this output keeps the fields of an event, and a timer has none",
    label = "make it a `Summary<T>`, or remember `event.keep()` and call `timer.emit_with`"
)]
pub trait NeedsNoEvent: Strategy {}

impl NeedsNoEvent for strategy::Fixed {}
impl NeedsNoEvent for strategy::Summary {}
impl NeedsNoEvent for strategy::Custom {}

/// An output, by one of the names [`Keep`], [`Append`], [`Transform`], [`Fixed`], [`Summary`] and [`Custom`].
#[derive(Clone, Debug)]
pub struct Port<S, T> {
    number: usize,
    name: String,
    /// For each input up to the last that it takes fields from, whether it does.
    needs: Vec<bool>,
    /// What is promised of each computed value.
    promised: Vec<schema::Field>,
    emits: PhantomData<(S, T)>,
}

impl<S, T: Fields> Port<S, T> {
    pub fn name(&self) -> &str {
        &self.name
    }

    fn new((number, output): (usize, &StepOutput)) -> Self {
        let (name, emits) = (output.name.clone(), PhantomData);
        let mut port = Self { number, name, needs: Vec::new(), promised: Vec::new(), emits };
        port.learn(&output.origins, &output.fields);
        port
    }

    fn learn(&mut self, origins: &[Origin], fields: &[schema::Field]) {
        fn at<T: Clone + Default>(items: &mut Vec<T>, index: usize) -> &mut T {
            items.resize(items.len().max(index + 1), T::default());
            &mut items[index]
        }
        for (origin, field) in origins.iter().zip(fields) {
            match origin {
                Origin::Field { input, .. } | Origin::Event { input } => *at(&mut self.needs, *input) = true,
                Origin::Computed(index) => at(&mut self.promised, *index).clone_from(field),
                Origin::Object(inner) | Origin::Within { fields: inner, .. } => self.learn(inner, &field.fields),
                Origin::Group(_) => {}
            }
        }
    }

    /// Of `events`, the first from each input counts.
    #[inline]
    pub(crate) fn emit(&self, out: &mut Output<'_>, events: &[Event<'_>], computed: T) -> Result {
        let mut values = Picked::new();
        computed.push(&mut values);
        let broken = |why: &str| Err(Error::new(format_args!("output `{}` {why}", self.name)));
        if values.len() != self.promised.len() {
            return broken(&format!("has {} computed fields, but got {} values", self.promised.len(), values.len()));
        }
        for (value, field) in values.iter_mut().zip(&self.promised) {
            if !conform(value, field) {
                return broken(&format!("promises `{}` as {}, but got {value:?}", field.name, field.r#type));
            }
        }
        let of = |input: usize| events.iter().find(|event| event.input == input).map(|event| event.values);
        if self.needs.iter().enumerate().any(|(input, is_needed)| *is_needed && of(input).is_none()) {
            return broken("keeps the fields of an event that it was not given; pass that to `emit_with`");
        }
        Ok(match self.needs.len() {
            0 | 1 => out.emit(self.number, of(0).unwrap_or_default(), &values),
            inputs => {
                let events: Vec<_> = (0..inputs).map(|input| of(input).unwrap_or_default()).collect();
                out.emit_joined(self.number, &events, &values)
            }
        }?)
    }
}

/// Whether a value has its field's type. A field that is `like` a number may be of either type, so numbers are turned.
fn conform(value: &mut Value, field: &schema::Field) -> bool {
    match (&mut *value, field.r#type) {
        (Value::Null, _) => field.optional,
        (Value::Object(values), FieldType::Object) if values.len() == field.fields.len() => {
            Arc::make_mut(values).iter_mut().zip(&field.fields).all(|(value, field)| conform(value, field))
        }
        (Value::List(items), FieldType::List) => {
            field.items.as_ref().is_none_or(|field| Arc::make_mut(items).iter_mut().all(|item| conform(item, field)))
        }
        (&mut Value::Integer(number), FieldType::Float) => {
            *value = Value::Float(number as f64);
            true
        }
        (&mut Value::Float(number), FieldType::Integer) if number as i64 as f64 == number => {
            *value = Value::Integer(number as i64);
            true
        }
        (Value::Boolean(_), FieldType::Boolean)
        | (Value::Integer(_), FieldType::Integer)
        | (Value::Float(_), FieldType::Float)
        | (Value::Text(_), FieldType::String)
        | (Value::Timestamp(_), FieldType::Timestamp) => true,
        _ => false,
    }
}

/// The type of an `#[output]` member.
#[diagnostic::on_unimplemented(
    message = "an `#[output]` member cannot be a `{Self}`",
    label = "write `Append<{Self}>` to add its fields to the event, or `Fixed<{Self}>` to emit only them",
    note = "the others are `Keep`, `Summary<T>`, `Transform<T>` and `Custom<T>`"
)]
pub trait Ports: Sized {
    fn describe() -> Json;
    fn new<'a>(ports: impl Iterator<Item = (usize, &'a StepOutput)>) -> Option<Self>;
}

impl<S: Strategy, T: Fields> Ports for Port<S, T> {
    fn describe() -> Json {
        // The description knows what picks the group.
        let group = S::COPIES_GROUP.then(|| json!({"copy": null}));
        json!({"strategy": S::NAME, "fields": group.into_iter().chain(T::fields()).collect::<Vec<_>>()})
    }

    fn new<'a>(mut ports: impl Iterator<Item = (usize, &'a StepOutput)>) -> Option<Self> {
        ports.next().map(Port::new).filter(|_| ports.next().is_none())
    }
}

impl<S: Strategy, T: Fields> Ports for Vec<Port<S, T>> {
    fn describe() -> Json {
        Port::<S, T>::describe()
    }

    fn new<'a>(ports: impl Iterator<Item = (usize, &'a StepOutput)>) -> Option<Self> {
        Some(ports.map(Port::new).collect())
    }
}

/// The fields that an element computes for an output. Derive it for a struct.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name the fields of an output",
    label = "use a struct with `#[derive(Fields)]`, which has a member for each"
)]
pub trait Fields {
    #[doc(hidden)]
    fn fields() -> Vec<Json>;
    #[doc(hidden)]
    fn push(self, values: &mut Picked);
}

impl Fields for () {
    fn fields() -> Vec<Json> {
        Vec::new()
    }

    fn push(self, _: &mut Picked) {}
}

/// For a source that takes the fields of the stream which it feeds.
impl Fields for Vec<Value> {
    fn fields() -> Vec<Json> {
        Vec::new()
    }

    fn push(self, values: &mut Picked) {
        values.extend(self);
    }
}

/// The type of a member of [`Fields`].
#[diagnostic::on_unimplemented(
    message = "an event cannot hold a `{Self}`",
    label = "use `f64`, `i64`, `bool`, `String`, `Timestamp` or `Value`, or an `Option` or a `Vec` of one",
    note = "for a type of your own, put `#[derive(Fields)]` on a struct or `#[derive(Choice)]` on an enum"
)]
pub trait Computed {
    #[doc(hidden)]
    fn describe() -> Json;
    #[doc(hidden)]
    fn push(self, values: &mut Picked);
}

macro_rules! computed {
    ($($rust:ty: $promised:expr, $value:expr;)*) => {$(
        impl Computed for $rust {
            fn describe() -> Json {
                json!({"type": $promised})
            }

            #[inline]
            fn push(self, values: &mut Picked) {
                let value: fn(Self) -> Value = $value;
                values.push(value(self));
            }
        }
    )*};
}

computed! {
    bool: "boolean", Value::from;
    i64: "integer", Value::from;
    f64: "float", Value::from;
    String: "string", |text| text.as_str().into();
    Timestamp: "timestamp", Value::from;
    Value: Json::Null, Value::from;
}

#[diagnostic::do_not_recommend]
impl<C: Choice> Computed for C {
    fn describe() -> Json {
        json!({"type": "string", "oneOf": C::NAMES})
    }

    fn push(self, values: &mut Picked) {
        values.push(self.name().into());
    }
}

impl<T: Computed> Computed for Option<T> {
    fn describe() -> Json {
        stated(T::describe(), json!({"optional": true}))
    }

    #[inline]
    fn push(self, values: &mut Picked) {
        match self {
            Some(value) => value.push(values),
            None => values.push(Value::Null),
        }
    }
}

impl<T: Computed> Computed for Vec<T> {
    fn describe() -> Json {
        json!({"type": "list", "items": T::describe()})
    }

    fn push(self, values: &mut Picked) {
        let mut items = Picked::new();
        Each(self).push(&mut items);
        values.push(Value::List(items.into_iter().collect()));
    }
}

/// A value for each field that a member stands for: several with `for_each`, perhaps none with `when` or `if_given`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Each<T>(pub Vec<T>);

impl<T: Computed> Computed for Each<T> {
    fn describe() -> Json {
        T::describe()
    }

    fn push(self, values: &mut Picked) {
        self.0.into_iter().for_each(|value| value.push(values));
    }
}

/// The type of a member with `copy`, whose value comes from the input.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Copied;

impl Computed for Copied {
    fn describe() -> Json {
        json!({})
    }

    fn push(self, _: &mut Picked) {}
}

pub fn object(fields: impl Fields) -> Value {
    let mut values = Picked::new();
    fields.push(&mut values);
    Value::Object(values.into_iter().collect())
}
