//! The command line that every program of elements has, whichever SDK built it.

use std::{
    env,
    ffi::OsString,
    io::{self, Write},
    process::ExitCode,
};

use penstock_runtime::{Catalog, pipe, serve};

const USAGE: &str = "\
A program of Penstock elements. Without an argument, it runs the stage that its invocation graph describes.

  describe   print the elements' manifests
  host       serve pipelines that run elsewhere; see `host --help`
  pipe       serve `penstock run --element`, over standard input and output
";

pub struct Program {
    pub catalog: Catalog,
    /// The command that starts this program again, such as an interpreter and its script.
    pub itself: Vec<OsString>,
}

impl Program {
    /// Runs this process's command line.
    pub fn main(catalog: Catalog) -> ExitCode {
        let itself = env::current_exe().map(OsString::from).ok().or_else(|| env::args_os().next());
        let arguments: Vec<_> = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
        Self { catalog, itself: itself.into_iter().collect() }.run(&arguments)
    }

    pub fn run(self, arguments: &[String]) -> ExitCode {
        match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] => serve(self.catalog),
            ["describe"] => print(&self.catalog.descriptions()),
            ["pipe"] => pipe::serve(self.catalog),
            ["host", ref rest @ ..] => {
                penstock_host::serve(&self.catalog.descriptions(), self.itself, rest.iter().map(Into::into).collect())
            }
            ["help" | "--help" | "-h"] => print(USAGE),
            _ => {
                eprint!("error: `{}` is not a command of this program\n\n{USAGE}", arguments.join(" ").escape_debug());
                ExitCode::from(2)
            }
        }
    }
}

fn print(text: &str) -> ExitCode {
    match io::stdout().write_all(text.as_bytes()) {
        Err(why) if why.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("error: cannot write to standard output: {why}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
