//! Projects of the Flink SDK.

mod code;

use anyhow::{Result, ensure};
use penstock_model::resources::{ElementSpec, Role};
use serde_json::{Value, json};

use super::{Files, Scaffold, Sdk};
use crate::manifests::to_yaml;

pub const SDK: Sdk = Sdk { name: "flink", test: "mvn test", scaffold };

/// The JVM's flags, and last the main class.
const ARGUMENTS: &str = include_str!("../../../../../element-images/jvm/flink/java.args");

fn scaffold(scaffold: &Scaffold) -> Result<Files> {
    let Scaffold { name, sdk, from, .. } = scaffold;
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_project_has_the_versions_that_the_sdk_is_tested_with() {
        let sdk = concat!(
            include_str!("../../../../../element-images/jvm/pom.xml"),
            include_str!("../../../../../element-images/jvm/flink/pom.xml")
        );
        let lines = include_str!("template/pom.xml").lines().map(str::trim);
        let versions = lines.filter(|line| line.ends_with("version>") && *line != "<version>1</version>");
        assert_eq!(versions.filter(|line| !sdk.contains(line)).collect::<Vec<_>>(), [""; 0]);
    }
}
