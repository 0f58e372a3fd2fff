//! Drives the `penstock` binary as a user does.

#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself may")]

mod authoring;
mod connectors;
mod contexts;
mod diff;
mod draw;
mod element;
mod errors;
mod goals;
mod infer;
mod json_files;
mod manifests;
mod messages;
mod remote;
mod run;
mod tables;
mod testing;

use std::{
    fs,
    io::Write,
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

/// A folder in which commands run.
struct Desk(TempDir);

#[derive(Debug)]
struct Done {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With `m.yaml`, in which the pipeline `p` logs the stream `s` of these fields.
    fn logging(fields: &str) -> Self {
        Self::new().with("m.yaml", stream("s", fields) + &pipeline("p", "{name: end, element: log}"))
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_penstock"));
        command.args(arguments).current_dir(self.0.path()).env_remove("KAFKA_BOOTSTRAP").env("KUBECONFIG", "none");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn penstock(&self, line: &str) -> Done {
        self.piped(line.split_whitespace(), "")
    }

    fn piped<'a>(&self, arguments: impl IntoIterator<Item = &'a str>, stdin: &str) -> Done {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Done { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Runs `m.yaml` on one file: the events, and the messages of the dead letters.
    #[track_caller]
    fn run(&self, file_and_flags: &str) -> (Value, Vec<String>) {
        let done = self.penstock(&format!("run m.yaml --dead-letters dead.jsonl --input s={file_and_flags}")).ok();
        let dead = json_lines(&self.read("dead.jsonl"));
        (done.events(), dead.iter().map(|letter| letter["message"].as_str().unwrap().into()).collect())
    }
}

impl Done {
    #[track_caller]
    fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self
    }

    #[track_caller]
    fn fails(self, status: i32, mentions: &[&str]) -> Self {
        assert_eq!(self.status, status, "{self:?}");
        for words in mentions {
            assert!(self.stderr.contains(words), "no {words:?} in: {}", self.stderr);
        }
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    fn events(&self) -> Value {
        json_lines(&self.stdout).into()
    }
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn resource(kind: &str, name: &str, spec: &str) -> String {
    format!("---\napiVersion: penstock.dev/v1alpha1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec:\n  {spec}\n")
}

fn stream(name: &str, fields: &str) -> String {
    resource("EventStream", name, &format!("fields: [{fields}]\n  grounding: {{topic: {name}}}"))
}

/// Its first step, `src`, reads the stream `s`.
fn pipeline(name: &str, steps: &str) -> String {
    resource("Pipeline", name, &format!("steps: [{{name: src, stream: s}}, {steps}]"))
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}
