//! Builds an element's members from a step as the planner resolved it.

use penstock_model::resources::{self, ElementSpec};
use penstock_sdk::{Setup, SetupError};

use crate::{Input, Json, Parameter, output::Ports};

/// Hands out the members in the order of the description.
pub struct Step<'a> {
    place: Place<'a>,
    with: Json,
    inputs: usize,
    outputs: usize,
    /// An output of the description may stand for any number of ports.
    ports: usize,
}

impl<'a> Step<'a> {
    pub(crate) fn new(setup: &'a Setup<'a>, spec: &'a ElementSpec) -> Self {
        let place = Place { setup, spec, members: &spec.parameters, input: 0 };
        Self { place, with: setup.step.with.clone().into(), inputs: 0, outputs: 0, ports: 0 }
    }

    pub fn input(&mut self) -> Input {
        self.inputs += 1;
        Input(self.inputs - 1)
    }

    pub fn setting<T: Parameter>(&self, name: &str) -> Result<T, SetupError> {
        self.place.member(&self.with, name)
    }

    pub fn output<T: Ports>(&mut self) -> Result<T, SetupError> {
        let described = &self.place.spec.outputs[self.outputs];
        let given = |reference: &str| &self.with[reference.split(['.', '}']).next().unwrap_or_default()];
        let count = match &described.for_each {
            _ if described.name.split('{').skip(1).any(|reference| given(reference).is_null()) => 0,
            _ if described.unless_given.as_ref().is_some_and(|it| !given(it).is_null()) => 0,
            Some(list) => given(list).as_array().map_or(0, Vec::len),
            None => 1,
        };
        let numbers = self.ports..self.ports + count;
        (self.outputs, self.ports) = (self.outputs + 1, numbers.end);
        let ports = self.place.setup.step.outputs.get(numbers.clone());
        let ports =
            ports.filter(|ports| described.name.contains('{') || ports.iter().all(|it| it.name == described.name));
        ports.and_then(|ports| T::new(numbers.zip(ports))).ok_or_else(|| mismatch(&described.name, "its ports differ"))
    }
}

/// Where a value is among a step's settings.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub(crate) setup: &'a Setup<'a>,
    /// The one whose fields the value names.
    pub(crate) input: usize,
    spec: &'a ElementSpec,
    /// The parameters inside it.
    members: &'a [resources::Parameter],
}

impl Place<'_> {
    pub fn member<T: Parameter>(&self, object: &Json, name: &str) -> Result<T, SetupError> {
        let inputs = || self.spec.inputs.iter();
        let with_field = |name: &str| inputs().position(|input| input.fields.iter().any(|field| field.name == name));
        let parameter = self.members.iter().find(|it| it.name == name);
        let input = parameter.map_or(with_field(name), |it| {
            let named = || inputs().position(|input| Some(&input.name) == it.input.as_ref());
            it.unit_of.as_deref().and_then(with_field).or_else(named)
        });
        let place = Self { input: input.unwrap_or(0), members: parameter.map_or(&[], |it| &it.members), ..*self };
        T::resolve(&object[name], &place).map_err(|why| match why {
            SetupError::Parameters(why) => mismatch(name, &why.to_string()),
            other => other,
        })
    }
}

fn mismatch(name: &str, why: &str) -> SetupError {
    let fix = "the member's type must fit its attribute, and the manifest be the one that this program describes";
    SetupError::Invalid(format!("`{name}` is not what the program expects ({why}); {fix}"))
}
