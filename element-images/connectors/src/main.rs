//! The program in the connectors' image: one pod of a stage.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    penstock_runtime::serve(penstock_connectors::catalog())
}
