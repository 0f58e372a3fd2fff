//! The program in the standard image: one pod of a stage.

use std::{thread, time::Duration};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // The allocator gives freed memory back only while it is in use, so a pod at rest would keep that of its last burst.
    thread::spawn(|| {
        loop {
            thread::sleep(Duration::from_secs(5));
            mimalloc::collect(true);
        }
    });
    penstock_runtime::serve(penstock_standard::catalog())
}
