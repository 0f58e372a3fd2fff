//! The module `penstock_element._native`, which runs Python elements on Penstock's runtime.
//!
//! The package's `_running.py` is its counterpart, and its tests are the package's: it links only inside a Python.
#![cfg(not(test))]

mod columns;
mod interpreter;
mod stateful;
mod stateless;
mod step;
mod values;
mod wanted;

#[pyo3::pymodule]
mod _native {
    use std::{ffi::OsString, path::PathBuf, process::ExitCode};

    use penstock_element::{Program, testing::Trial};
    use penstock_planner::{Options, Workspace};
    use penstock_runtime::{
        Catalog,
        connect::{mounts, secrets},
    };
    use penstock_sdk::model::{
        duration::Duration,
        resources::{ElementSpec, KeyRef},
    };
    use pyo3::{
        exceptions::{PyOSError, PyValueError},
        prelude::*,
    };
    use serde_json::{Value as Json, json};

    use crate::{
        columns::Columns,
        stateful::Remembering,
        stateless::{EachEvent, Polled},
        values::from_datetime,
    };

    /// The name, the kind and the manifest of each.
    type Elements = Vec<(String, String, String)>;

    fn catalog(elements: Elements) -> Catalog {
        elements.into_iter().fold(Catalog::default(), |catalog, (name, kind, manifest)| {
            let add = match kind.as_str() {
                "source" => Catalog::source::<Polled>,
                "columns" => Catalog::batched::<Columns>,
                "groups" => Catalog::stateful::<Remembering<false>>,
                "alarms" => Catalog::stateful::<Remembering<true>>,
                _ => Catalog::batched::<EachEvent>,
            };
            add(catalog, name.leak(), manifest.leak())
        })
    }

    fn invalid(why: impl ToString) -> PyErr {
        PyValueError::new_err(why.to_string())
    }

    #[pyfunction]
    fn main(py: Python<'_>, elements: Elements, itself: Vec<OsString>, arguments: Vec<String>) -> i32 {
        let status = py.detach(|| Program { catalog: catalog(elements), itself }.run(&arguments));
        (0..=u8::MAX).find(|number| ExitCode::from(*number) == status).map_or(1, i32::from)
    }

    #[pyfunction]
    fn trial(
        py: Python<'_>,
        elements: Elements,
        streams: Vec<(String, String)>,
        parameters: &str,
        knowledge: Option<&str>,
        polls: Vec<Bound<'_, PyAny>>,
    ) -> PyResult<String> {
        let polls: Option<Vec<_>> = polls.iter().map(from_datetime).collect();
        let polls = polls.ok_or_else(|| invalid("`polled_at` takes datetimes with a time zone"))?;
        let outcome = py.detach(|| {
            let json = |text: &str| serde_json::from_str::<Json>(text).map_err(|why| why.to_string());
            let mut trial = Trial::of(catalog(elements)).with(json(parameters)?).polled_at(polls);
            for (spec, events) in &streams {
                trial = trial.stream(json(spec)?, json(events)?);
            }
            knowledge.map(json).transpose()?.into_iter().fold(trial, Trial::knowledge).try_run()
        });
        outcome.map(|it| json!([it.events, it.ports, it.dead_letters]).to_string()).map_err(invalid)
    }

    /// Fails if the planner finds fault with it, whatever knowledge there may be.
    #[pyfunction]
    fn manifest(name: &str, spec: &str) -> PyResult<String> {
        let spec: ElementSpec = serde_json::from_str(spec).and_then(serde_json::from_value).map_err(invalid)?;
        let manifest = [json!({
            "apiVersion": "penstock.dev/v1alpha1", "kind": "PipelineElement", "metadata": {"name": name}, "spec": spec,
        })];
        let plan = Workspace::load(&manifest, &[], &[], "default").plan(&Options::default());
        let faults = plan.diagnostics.iter().filter(|it| it.is_error() && !it.waiting);
        let faults: Vec<_> = faults.map(ToString::to_string).collect();
        if faults.is_empty() { Ok(format!("{:#}", manifest[0])) } else { Err(invalid(faults.join("\n"))) }
    }

    #[pyfunction]
    fn nanoseconds(duration: &str) -> PyResult<i64> {
        duration.parse().map(Duration::nanos).map_err(invalid)
    }

    #[pyfunction]
    fn secret(name: String, key: String) -> PyResult<String> {
        secrets::read(&KeyRef { name, key }).map_err(|why| PyOSError::new_err(why.to_string()))
    }

    #[pyfunction]
    fn mount(is_config_map: bool, name: &str) -> PathBuf {
        if is_config_map { mounts::config_map(name) } else { mounts::claim(name) }
    }
}
