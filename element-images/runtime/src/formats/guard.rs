//! Keeps a library's parser from ending the process, which would meet the same message again at each start.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    thread,
};

thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });

/// Whether a panic of this thread will be caught. A pod aborts at any other.
pub fn is_guarded() -> bool {
    IS_GUARDED.get()
}

/// Makes an error of a panic. `parse` must change nothing that outlives it.
pub fn guarded<T>(parse: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    let before = IS_GUARDED.replace(true);
    let parsed = panic::catch_unwind(AssertUnwindSafe(parse));
    IS_GUARDED.set(before);
    parsed.unwrap_or_else(|_| Err("its parts do not go together".to_owned()))
}

/// Also for a parser that takes up to 100 KiB for each level. Only the pages that it touches take memory.
pub fn on_deep_stack<T: Send>(parse: impl FnOnce() -> Result<T, String> + Send) -> Result<T, String> {
    thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(128 << 20).spawn_scoped(scope, || guarded(parse));
        parser.map_err(|why| why.to_string())?.join().map_err(|_| "its parser gave up")?
    })
}
