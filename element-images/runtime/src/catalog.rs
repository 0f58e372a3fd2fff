//! The elements that a program contains, and the protocols that it speaks.

use std::{collections::BTreeMap, time::Duration};

use penstock_model::invocation::{Invocation, StepInvocation};
use penstock_sdk::{Batched, Element, Setup, SetupError, Shown, Source, Stateful};

use crate::{
    Error,
    connect::{Inbox, Intake, Lookup, Sink, Unavailable, Writing},
    engine::{BatchedStep, LookupStep, Operator, ShownStep, SinkStep, SourceStep, StatefulStep, StatelessStep},
};

type Build<T> = fn(&Setup<'_>, &Writing) -> Result<Box<T>, SetupError>;

#[derive(Clone, Default)]
pub struct Catalog {
    descriptions: BTreeMap<&'static str, &'static str>,
    operators: BTreeMap<Role<'static>, Build<dyn Operator>>,
    intakes: BTreeMap<Role<'static>, Build<dyn Receiver>>,
}

/// What decides about a step's code: the protocol of its own grounding, if it has one, or else its element.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role<'a> {
    Element(&'a str),
    Protocol(&'a str),
}

/// An [`Intake`] of any type.
pub(crate) trait Receiver {
    fn receive(&mut self, inbox: &mut Inbox, wait: Duration) -> Result<(), Unavailable>;
    fn acknowledge(&mut self) -> Result<(), Unavailable>;
}

impl<I: Intake> Receiver for I {
    fn receive(&mut self, inbox: &mut Inbox, wait: Duration) -> Result<(), Unavailable> {
        Intake::receive(self, inbox, wait)
    }

    fn acknowledge(&mut self) -> Result<(), Unavailable> {
        Intake::acknowledge(self)
    }
}

impl Catalog {
    /// Adds an element with its description, a manifest in YAML.
    pub fn element<E: Element>(self, name: &'static str, description: &'static str) -> Self {
        self.with(name, description, |setup, _| Ok(Box::new(StatelessStep::<E>::new(setup)?)))
    }

    pub fn batched<E: Batched>(self, name: &'static str, description: &'static str) -> Self {
        self.with(name, description, |setup, _| Ok(Box::new(BatchedStep::<E>::new(setup)?)))
    }

    pub fn stateful<E: Stateful>(self, name: &'static str, description: &'static str) -> Self {
        self.with(name, description, |setup, writing| Ok(Box::new(StatefulStep::<E>::new(setup, writing.tasks)?)))
    }

    pub fn shown<E: Shown>(self, name: &'static str, description: &'static str) -> Self {
        self.with(name, description, |setup, _| Ok(Box::new(ShownStep::<E>::new(setup)?)))
    }

    pub fn source<E: Source>(self, name: &'static str, description: &'static str) -> Self {
        self.with(name, description, |setup, _| Ok(Box::new(SourceStep(E::new(setup)?))))
    }

    pub fn sink<S: Sink>(self, name: &'static str, description: &'static str) -> Self {
        self.with(name, description, sink::<S>)
    }

    pub fn lookup<L: Lookup>(self, name: &'static str, description: &'static str) -> Self {
        self.with(name, description, |setup, _| Ok(Box::new(LookupStep::new(L::new(setup)?))))
    }

    pub fn adapter<I: Intake>(mut self, name: &'static str, description: &'static str) -> Self {
        self.descriptions.insert(name, description);
        self.intakes.insert(Role::Element(name), intake::<I>);
        self
    }

    /// Serves every step whose own grounding has this protocol: with `I` if it has no input, else with `S`.
    pub fn protocol<I: Intake, S: Sink>(mut self, name: &'static str) -> Self {
        self.intakes.insert(Role::Protocol(name), intake::<I>);
        self.operators.insert(Role::Protocol(name), sink::<S>);
        self
    }

    fn with(mut self, name: &'static str, description: &'static str, build: Build<dyn Operator>) -> Self {
        self.descriptions.insert(name, description);
        self.operators.insert(Role::Element(name), build);
        self
    }

    /// Adds all of another catalog, in place of what has the same name.
    pub fn merged(mut self, other: Self) -> Self {
        self.descriptions.extend(other.descriptions);
        self.operators.extend(other.operators);
        self.intakes.extend(other.intakes);
        self
    }

    pub fn has(&self, name: &str) -> bool {
        self.descriptions.contains_key(name)
    }

    /// All descriptions, as one YAML text of many documents.
    pub fn descriptions(&self) -> String {
        self.descriptions.values().map(|description| format!("---\n{}\n", description.trim_end())).collect()
    }

    pub(crate) fn operator(
        &self,
        stage: &Invocation,
        step: &StepInvocation,
        task: u32,
    ) -> Result<Box<dyn Operator>, Error> {
        build(&self.operators, stage, step, task)
    }

    pub(crate) fn intake(&self, stage: &Invocation, step: &StepInvocation) -> Result<Box<dyn Receiver>, Error> {
        build(&self.intakes, stage, step, 0)
    }

    /// The stage's step, if it brings messages in.
    pub(crate) fn ingest_of<'a>(&self, stage: &'a Invocation) -> Option<&'a StepInvocation> {
        stage.steps.first().filter(|step| step.inputs.is_empty() && find(&self.intakes, step).is_some())
    }
}

fn sink<S: Sink>(setup: &Setup<'_>, writing: &Writing) -> Result<Box<dyn Operator>, SetupError> {
    Ok(Box::new(SinkStep::new(S::new(setup, writing)?, writing.origin.clone())))
}

fn intake<I: Intake>(setup: &Setup<'_>, writing: &Writing) -> Result<Box<dyn Receiver>, SetupError> {
    Ok(Box::new(I::new(setup, writing)?))
}

fn find<T: ?Sized>(all: &BTreeMap<Role<'_>, Build<T>>, step: &StepInvocation) -> Option<Build<T>> {
    all.get(&step.grounding.as_ref().map_or(Role::Element(&step.element), |it| Role::Protocol(&it.protocol))).copied()
}

fn build<T: ?Sized>(
    all: &BTreeMap<Role<'_>, Build<T>>,
    stage: &Invocation,
    step: &StepInvocation,
    task: u32,
) -> Result<Box<T>, Error> {
    let unknown = || match &step.grounding {
        Some(grounding) => Error::Invocation(format!("this program does not speak `{}`", grounding.protocol)),
        None => Error::UnknownElement { step: step.name.clone(), element: step.element.clone() },
    };
    let build = find(all, step).ok_or_else(unknown)?;
    build(&Setup { step }, &Writing::new(stage, &step.name, task)).map_err(Error::setup(&step.name))
}
