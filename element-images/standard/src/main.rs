//! The program in the standard image: one pod of a stage, or with `pipe` a step of `penstock run`.

use std::{thread, time::Duration};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == "pipe") {
        return penstock_runtime::pipe::serve(penstock_standard::catalog());
    }
    // The allocator gives freed memory back only while it is in use, so a pod at rest would keep that of its last burst.
    thread::spawn(|| {
        loop {
            thread::sleep(Duration::from_secs(5));
            mimalloc::collect(true);
        }
    });
    penstock_runtime::serve(penstock_standard::catalog())
}
