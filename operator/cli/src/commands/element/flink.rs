//! Packs projects of the Flink SDK.

use std::{fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};

use super::{
    Runtime,
    image::Image,
    pack::{Build, output_of},
};

pub const RUNTIME: Runtime = Runtime { marker: "pom.xml", lay_out };

const MODULES: &str = "java.compiler,java.desktop,java.instrument,java.management.rmi,java.naming,java.net.http,\
    java.security.jgss,java.security.sasl,java.sql,jdk.crypto.ec,jdk.httpserver,jdk.management,jdk.unsupported";

fn lay_out(build: &Build<'_>, image: &mut Image) -> Result<Command> {
    let (jars, java) = (build.scratch.join("jars"), build.scratch.join("java"));
    let arguments = build.project.join("java.args");
    ensure!(arguments.is_file(), "the project has no java.args, which names its main class; see docs/flink.md");

    let mut maven = Command::new("mvn");
    maven.current_dir(build.project).args(["--batch-mode", "--quiet", "-Dmaven.test.skip", "package"]);
    // Maven tells of errors on its standard output.
    output_of(maven.arg(format!("-Delement.jars={}", jars.display())).stdout(std::io::stderr()))?;
    ensure!(jars.is_dir(), "`mvn package` must put the element's jars in the folder ${{element.jars}}");
    let mut jlink = Command::new("jlink");
    jlink.args(["--add-modules", MODULES, "--no-header-files", "--no-man-pages", "--output"]);
    output_of(jlink.arg(&java))?;

    image.add(&jars, "/opt/element")?;
    image.add(&arguments, "/opt/element/java.args")?;
    image.add(&java, "/opt/java")?;
    let natives = ["bin/java", "lib/server/libjvm.so", "lib/libjimage.so", "lib/libnio.so", "lib/libzip.so"];
    image.add_libraries_of(natives.map(|file| java.join(file)))?;
    add_split_libraries(image)?;
    image.entrypoint =
        ["/opt/java/bin/java", "-cp", "/opt/element/*", "@/opt/element/java.args"].map(Into::into).into();

    let mut program = Command::new(java.join("bin/java"));
    program.arg("-cp").arg(jars.join("*")).arg(format!("@{}", arguments.display()));
    Ok(program)
}

/// The codecs inside Kafka's jars were linked when these were not yet part of libc.
fn add_split_libraries(image: &mut Image) -> Result<()> {
    let maps = fs::read_to_string("/proc/self/maps").context("cannot tell where this machine's libc is")?;
    let libc = maps.split_whitespace().map(Path::new).find(|path| path.ends_with("libc.so.6"));
    let beside = libc
        .into_iter()
        .flat_map(|libc| ["libdl.so.2", "libpthread.so.0", "librt.so.1"].map(|it| libc.with_file_name(it)));
    beside.filter(|path| path.exists()).try_for_each(|path| image.add(&path, &path))
}
