//! One step's Python object, with what it reads and what its ports promise.

use std::collections::{BTreeMap, BTreeSet};

use penstock_sdk::{
    Event, Failure, Setup, SetupError, Value,
    model::{invocation::Origin, schema::Field},
};
use pyo3::{call::PyCallArgs, prelude::*, types::PyString};

use crate::{
    interpreter::{DRIVER, attach, failure},
    values::promised,
    wanted::{Request, Wanted},
};

/// Events as Python gives them: the port of each, and the values that it computed.
pub type Given<'py> = Vec<(usize, Vec<Bound<'py, PyAny>>)>;
pub type Emitted = Vec<(usize, Vec<Value>)>;

pub struct Step {
    running: Py<PyAny>,
    /// For each input.
    pub wanted: Vec<Vec<Wanted>>,
    pub ports: Vec<Promise>,
}

#[derive(Default)]
pub struct Promise {
    pub computed: BTreeMap<usize, Field>,
    /// The inputs of whose events it passes something on.
    pub inputs: BTreeSet<usize>,
}

impl Promise {
    fn note(&mut self, origins: &[Origin], fields: &[Field]) {
        for (origin, field) in origins.iter().zip(fields) {
            match origin {
                Origin::Computed(index) => drop(self.computed.insert(*index, field.clone())),
                Origin::Field { input, .. } | Origin::Event { input } => drop(self.inputs.insert(*input)),
                Origin::Object(inner) | Origin::Within { fields: inner, .. } => self.note(inner, &field.fields),
                Origin::Group(_) => {}
            }
        }
    }

    /// Pairs what was computed with the fields that it is for.
    pub fn pair<'a, T>(&'a self, given: &'a [T]) -> Result<impl Iterator<Item = (&'a T, &'a Field)>, Failure> {
        let (count, wanted) = (given.len(), self.computed.len());
        let miscount = || Failure::Failed(format!("it computed {count} values for an output that takes {wanted}"));
        (count == wanted).then(|| given.iter().zip(self.computed.values())).ok_or_else(miscount)
    }
}

impl Step {
    pub fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let step = serde_json::to_string(setup.step)?;
        let start = |py: Python<'_>| py.import(DRIVER)?.call_method1("start", (step,))?.extract();
        let (running, requests): (Py<PyAny>, String) =
            attach(|py| start(py).map_err(|error| SetupError::Invalid(failure(py, error).to_string())))?;
        let wanted = serde_json::from_str::<Vec<Vec<Request>>>(&requests)?.into_iter().enumerate();
        let wanted = wanted.map(|(input, all)| all.into_iter().map(|it| Wanted::new(setup, input, it)).collect());
        let ports = setup.step.outputs.iter().map(|output| {
            let mut promise = Promise::default();
            promise.note(&output.origins, &output.fields);
            promise
        });
        Ok(Self { running, wanted: wanted.collect::<Result<_, _>>()?, ports: ports.collect() })
    }

    pub fn call<'py, T: FromPyObjectOwned<'py>>(
        &self,
        method: &Bound<'py, PyString>,
        arguments: impl PyCallArgs<'py>,
    ) -> Result<T, Failure> {
        let result = self.running.bind(method.py()).call_method1(method, arguments);
        result.and_then(|result| result.extract().map_err(Into::into)).map_err(|error| failure(method.py(), error))
    }

    pub fn read<'py>(&self, py: Python<'py>, event: Event<'_>) -> Result<Vec<Bound<'py, PyAny>>, Failure> {
        self.wanted.get(event.input).into_iter().flatten().map(|wanted| wanted.object(py, event)).collect()
    }

    pub fn port(&self, port: usize) -> Result<&Promise, Failure> {
        let unknown = || Failure::Failed(format!("the applied description has no output number {port}"));
        self.ports.get(port).ok_or_else(unknown)
    }

    /// All are checked before any is emitted, so that an event has either its results or a dead letter.
    pub fn checked(&self, given: Given<'_>) -> Result<Emitted, Failure> {
        let check = |(port, values): (usize, Vec<Bound<'_, PyAny>>)| {
            let values = self.port(port)?.pair(&values)?.map(|(value, field)| promised(value, field));
            Ok((port, values.collect::<Result<_, _>>().map_err(Failure::Failed)?))
        };
        given.into_iter().map(check).collect()
    }
}
