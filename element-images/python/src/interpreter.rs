//! Calling into Python from the runtime's threads.

use penstock_runtime::connect::secrets;
use penstock_sdk::Failure;
use pyo3::{ffi, prelude::*};

/// The Python module that drives elements.
pub const DRIVER: &str = "penstock_element._running";

pub fn attach<T>(work: impl FnOnce(Python<'_>) -> T) -> T {
    keep_thread_state();
    Python::attach(work)
}

/// Python would otherwise make and drop a task's thread state for each call, which takes longer than most calls do,
/// and loses `threading.local` values. The few kilobytes stay when the task ends.
#[allow(unsafe_code)]
fn keep_thread_state() {
    // SAFETY: the interpreter has loaded this module and waits for it to return. A thread without a state does not
    // hold the lock, which it takes here and gives back at once.
    unsafe {
        if ffi::PyGILState_GetThisThreadState().is_null() {
            ffi::PyGILState_Ensure();
            ffi::PyEval_SaveThread();
        }
    }
}

/// What an exception means for the event that caused it.
pub fn failure(py: Python<'_>, error: PyErr) -> Failure {
    let explained = py.import(DRIVER).and_then(|driver| driver.call_method1("explain", (&error,))?.extract());
    let (reason, message): (String, String) = explained.unwrap_or_else(|_| (String::new(), error.to_string()));
    let message = secrets::scrub(message);
    match reason.as_str() {
        "late" => Failure::Late(message),
        "refused" => Failure::Refused(message),
        _ => Failure::Failed(message),
    }
}
