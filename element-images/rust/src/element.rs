//! The traits that make a struct an element, and how they meet those of the runtime.

use std::{marker::PhantomData, process::ExitCode};

use penstock_model::resources::API_VERSION;
use penstock_sdk::{self as sdk, Failure, Output, Setup, SetupError, Time};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::{Catalog, Event, Group, Program, Result, Timer, description::Description, step::Step};

/// Derive it.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an element", label = "put `#[derive(Element)]` on `{Self}`")]
pub trait Element: Sized + 'static {
    const NAME: &'static str;
    /// Until it is packed.
    const IMAGE: &'static str;

    #[doc(hidden)]
    fn describe(description: &mut Description);
    #[doc(hidden)]
    fn build(step: &mut Step<'_>) -> Result<Self, SetupError>;
    #[doc(hidden)]
    fn behaviour() -> Behaviour;
}

/// An element that looks at one event at a time. It sees events as they arrive, late ones too.
pub trait Stateless: Element {
    /// Prepares the members marked `#[skip]`. An error keeps the step from starting.
    fn start(&mut self) -> Result {
        Ok(())
    }

    fn on_event(&self, event: &mut Event) -> Result;
}

/// An element that remembers. It sees each group's events in the order of their times. All that it remembers is in
/// the [`Group`], which is committed with its output and restored after a failure.
///
/// `Item` is what the group's [queue](Group::queue) holds.
pub trait Stateful<Item: Serialize + DeserializeOwned = ()>: Element {
    /// It is stored without its members' names. After a change to it, raise `#[element(state(version = N))]`.
    type State: Default + Serialize + DeserializeOwned;

    /// Prepares the members marked `#[skip]`. An error keeps the step from starting.
    fn start(&mut self) -> Result {
        Ok(())
    }

    /// What it has changed or emitted before it fails stays so.
    fn on_event(&self, event: &mut Event, group: &mut Group<Self, Item>) -> Result;

    /// The group's [timer](Group::wake_after) has run out, and all its events up to that time have been seen.
    /// At the end of a file every timer runs out, so don't set them without end.
    fn on_timer(&self, _timer: &mut Timer, _group: &mut Group<Self, Item>) -> Result {
        Ok(())
    }
}

/// An element that brings events in.
pub trait Source: Element {
    /// Prepares the members marked `#[skip]`. An error keeps the step from starting.
    fn start(&mut self) -> Result {
        Ok(())
    }

    /// Emits what has happened up to the timer's time, without blocking. It is called many times a second.
    fn poll(&mut self, timer: &mut Timer) -> Result;
}

/// The whole of `main`, for a program of one element.
pub fn main<E: Element>() -> ExitCode {
    Elements::default().and::<E>().main()
}

/// The elements of one program. Their steps can share a pod.
#[derive(Default)]
pub struct Elements {
    catalog: Catalog,
    faults: Vec<String>,
}

impl Elements {
    pub fn and<E: Element>(mut self) -> Self {
        match Description::of::<E>() {
            Ok(_) if self.catalog.has(E::NAME) => self.faults.push(format!("two elements are named `{}`", E::NAME)),
            Ok(spec) => {
                let (kind, metadata) = ("PipelineElement", json!({"name": E::NAME}));
                let manifest = json!({"apiVersion": API_VERSION, "kind": kind, "metadata": metadata, "spec": spec});
                self.catalog = (E::behaviour().add)(self.catalog, format!("{manifest:#}").leak());
            }
            Err(fault) => self.faults.push(fault),
        }
        self
    }

    /// Elements of the [lower traits](crate::sdk) can be added to it.
    pub fn catalog(self) -> Result<Catalog, String> {
        if self.faults.is_empty() { Ok(self.catalog) } else { Err(self.faults.join("\n")) }
    }

    pub fn main(self) -> ExitCode {
        self.catalog().map_or_else(
            |fault| {
                eprintln!("error: {fault}");
                ExitCode::FAILURE
            },
            Program::main,
        )
    }
}

#[derive(Clone, Copy)]
pub enum Kind {
    Stateless,
    Stateful,
    Source,
}

pub struct Behaviour {
    pub(crate) kind: Kind,
    add: fn(Catalog, &'static str) -> Catalog,
}

/// The compiler infers `As` from the one trait that the element implements.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say what it does with an event",
    label = "add `impl Stateless for {Self}`, or `impl Stateful for {Self}` if it remembers"
)]
pub trait Behaves<As> {
    const BEHAVIOUR: Behaviour;
}

pub struct AsStateless<E>(E);
pub struct AsStateful<E, Item>(E, PhantomData<Item>);
pub struct AsSource<E>(E);

#[diagnostic::do_not_recommend]
impl<E: Stateless> Behaves<AsStateless<E>> for E {
    const BEHAVIOUR: Behaviour =
        Behaviour { kind: Kind::Stateless, add: |catalog, text| catalog.element::<AsStateless<E>>(E::NAME, text) };
}

#[diagnostic::do_not_recommend]
impl<E: Stateful<I>, I: Serialize + DeserializeOwned + 'static> Behaves<AsStateful<E, I>> for E {
    const BEHAVIOUR: Behaviour =
        Behaviour { kind: Kind::Stateful, add: |catalog, text| catalog.stateful::<AsStateful<E, I>>(E::NAME, text) };
}

#[diagnostic::do_not_recommend]
impl<E: Source> Behaves<AsSource<E>> for E {
    const BEHAVIOUR: Behaviour =
        Behaviour { kind: Kind::Source, add: |catalog, text| catalog.source::<AsSource<E>>(E::NAME, text) };
}

fn started<E: Element>(setup: &Setup<'_>, start: fn(&mut E) -> Result) -> Result<E, SetupError> {
    let spec = Description::of::<E>().map_err(SetupError::Invalid)?;
    let mut element = E::build(&mut Step::new(setup, &spec))?;
    start(&mut element).map_err(|why| SetupError::Invalid(why.to_string()))?;
    Ok(element)
}

impl<E: Stateless> sdk::Element for AsStateless<E> {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        started(setup, E::start).map(Self)
    }

    #[inline]
    fn on_event(&mut self, event: sdk::Event<'_>, out: &mut Output<'_>) -> Result<(), Failure> {
        self.0.on_event(&mut Event { event, out }).map_err(|error| error.0)
    }
}

impl<E: Stateful<I>, I: Serialize + DeserializeOwned + 'static> sdk::Stateful for AsStateful<E, I> {
    type State = E::State;
    type Item = I;

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        Ok(Self(started(setup, E::start)?, PhantomData))
    }

    #[inline]
    fn on_event(
        &self,
        event: sdk::Event<'_>,
        group: &mut sdk::Group<'_, Self>,
        out: &mut Output<'_>,
    ) -> Result<(), Failure> {
        Group::lend(group, event.time, |group| self.0.on_event(&mut Event { event, out }, group))
    }

    fn on_alarm(&self, time: Time, group: &mut sdk::Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        Group::lend(group, time, |group| self.0.on_timer(&mut Timer { time, out }, group))
    }
}

impl<E: Source> sdk::Source for AsSource<E> {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        started(setup, E::start).map(Self)
    }

    fn poll(&mut self, time: Time, out: &mut Output<'_>) -> Result<(), Failure> {
        // A local run asks at the first of all times when it only wants to flush.
        if time == Time::MIN { Ok(()) } else { self.0.poll(&mut Timer { time, out }).map_err(|error| error.0) }
    }
}
