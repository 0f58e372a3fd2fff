//! Projects of the Flink SDK.

mod code;

use std::{fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use penstock_model::resources::{ElementSpec, Role};
use serde_json::{Value, json};

use super::{
    Runtime,
    image::Image,
    new::Scaffold,
    pack::{Build, output_of},
};
use crate::manifests::to_yaml;

pub const RUNTIME: Runtime = Runtime { name: "flink", marker: "pom.xml", test: "mvn test", scaffold, lay_out };

/// The JVM's flags, and last the main class.
const ARGUMENTS: &str = include_str!("../../../../../../element-images/jvm/flink/java.args");
const MODULES: &str = "java.compiler,java.desktop,java.instrument,java.management.rmi,java.naming,java.net.http,\
    java.security.jgss,java.security.sasl,java.sql,jdk.crypto.ec,jdk.httpserver,jdk.management,jdk.unsupported";

fn scaffold(scaffold: &Scaffold) -> Result<Vec<(String, String)>> {
    let Scaffold { name, sdk, from } = scaffold;
    ensure!(!sdk.contains("${"), "Maven would expand the `${{` in the checkout's path; move it, or name another");
    let class = code::class_name(&scaffold.type_name());
    let named = |text: &str| text.replace("\"spread\"", &format!("\"{name}\""));
    let pom = include_str!("template/pom.xml").replace(">spread<", &format!(">{name}<"));
    let mut files = vec![
        (
            "pom.xml".to_owned(),
            pom.replace("CHECKOUT", &sdk.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")),
        ),
        ("java.args".into(), ARGUMENTS.replace("dev.penstock.flink.catalog.Main", &format!("element.{class}"))),
        (".gitignore".into(), "/dist\n/target\n".into()),
    ];
    let (description, source) = match from {
        Some(spec) => (described_for_flink(name, spec)?, code::generate(&class, spec)?),
        None => {
            let test = include_str!("template/SpreadTest.java").replace("Spread", &class);
            files.extend([
                (
                    format!("src/test/java/element/{class}Test.java"),
                    test.replacen("\"spread\"", &format!("\"{name}\""), 1),
                ),
                ("pipeline.yaml".into(), named(include_str!("template/pipeline.yaml"))),
                ("pumps.csv".into(), include_str!("template/pumps.csv").into()),
            ]);
            (
                named(include_str!("template/element.yaml")),
                include_str!("template/Spread.java").replace("Spread", &class),
            )
        }
    };
    files.push(("src/main/resources/element.yaml".into(), description));
    files.push((format!("src/main/java/element/{class}.java"), source));
    Ok(files)
}

/// The description, with what every Flink element says in place of how it ran before.
fn described_for_flink(name: &str, spec: &ElementSpec) -> Result<String> {
    ensure!(spec.role != Role::Source, "a Flink element needs an input; write a source with --runtime rust or python");
    ensure!(spec.publishes.is_none(), "a Flink element cannot have `publishes`; give it an output instead");
    let mut spec = serde_json::to_value(ElementSpec { remote: None, runtimes: Vec::new(), ..spec.clone() })?;
    let resources = json!({"requests": {"memory": "512Mi"}, "limits": {"memory": "1536Mi"}});
    let stated: [(&str, Value); 6] = [
        ("image", name.into()),
        ("runtime", "flink".into()),
        ("contract", "native".into()),
        ("contractVersion", 2.into()),
        ("groundings", json!({"formats": ["native"]})),
        ("pod", json!({"volume": "1Gi", "tmp": true, "gracePeriod": "2m", "resources": resources})),
    ];
    stated.into_iter().for_each(|(key, value)| spec[key] = value);
    let (version, metadata) = ("penstock.dev/v1alpha1", json!({"name": name}));
    Ok(to_yaml(&json!({"apiVersion": version, "kind": "PipelineElement", "metadata": metadata, "spec": spec})))
}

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

#[cfg(test)]
mod tests {
    #[test]
    fn a_project_has_the_versions_that_the_sdk_is_tested_with() {
        let sdk = concat!(
            include_str!("../../../../../../element-images/jvm/pom.xml"),
            include_str!("../../../../../../element-images/jvm/flink/pom.xml")
        );
        let lines = include_str!("template/pom.xml").lines().map(str::trim);
        let versions = lines.filter(|line| line.ends_with("version>") && *line != "<version>1</version>");
        assert_eq!(versions.filter(|line| !sdk.contains(line)).collect::<Vec<_>>(), [""; 0]);
    }
}
