//! The CustomResourceDefinitions, derived from the types of the specs and of the status.

mod structural;

use std::{io::Write, path::Path};

use anyhow::Context as _;
use kube::Resource;
use penstock_model::resources::{BrokerSpec, ElementSpec, EventStreamSpec, GROUP, KnowledgeGraphSpec, PipelineSpec};
use serde_json::{Value, json};

use self::structural::{Checker, schema_of};
use crate::{
    object::{self, Kind, Object, VERSION},
    status::Status,
};

const COMMON_STATUS: [&str; 3] = ["observedGeneration", "conditions", "diagnostics"];
const ROLLOUT_STATUS: &[&str] = &[
    "plan",
    "deadLetterTopic",
    "services",
    "applied",
    "topics",
    "consumerGroups",
    "drainingSince",
    "cleaningSince",
    "faults",
    "standbys",
];

/// A printer column: its heading, type and path.
type Column = (&'static str, &'static str, &'static str);

const HEALTHY: Column = ("Healthy", "string", r#".status.conditions[?(@.type=="Healthy")].status"#);
const CAUSE: Column = ("Cause", "string", r#".status.conditions[?(@.type=="Healthy")].reason"#);

struct Particulars {
    spec: Value,
    short_name: &'static str,
    status: &'static [&'static str],
    columns: &'static [Column],
}

fn particulars(kind: Kind) -> Particulars {
    let element = |short_name| Particulars {
        spec: schema_of::<ElementSpec>(Checker::Planner),
        short_name,
        status: &[],
        columns: &[("Role", "string", ".spec.role"), ("Title", "string", ".spec.title")],
    };
    match kind {
        Kind::Pipeline => Particulars {
            spec: schema_of::<PipelineSpec>(Checker::Planner),
            short_name: "pl",
            status: ROLLOUT_STATUS,
            columns: &[
                HEALTHY,
                CAUSE,
                ("Running", "string", r#".status.conditions[?(@.type=="Running")].status"#),
                ("Run", "integer", ".status.applied.run"),
                ("Tasks", "integer", ".status.applied.tasks"),
            ],
        },
        Kind::EventStream => Particulars {
            spec: schema_of::<EventStreamSpec>(Checker::Planner),
            short_name: "evs",
            status: ROLLOUT_STATUS,
            columns: &[
                HEALTHY,
                CAUSE,
                ("Topic", "string", ".spec.grounding.topic"),
                ("Adapter", "string", ".spec.adapter.element"),
            ],
        },
        Kind::PipelineElement => element("pe"),
        Kind::ClusterPipelineElement => element("cpe"),
        Kind::KnowledgeGraph => Particulars {
            spec: schema_of::<KnowledgeGraphSpec>(Checker::Planner),
            short_name: "kg",
            status: &["triples"],
            columns: &[("Triples", "integer", ".status.triples")],
        },
        Kind::Broker => Particulars {
            spec: schema_of::<BrokerSpec>(Checker::Planner),
            short_name: "brk",
            status: &[],
            columns: &[("Protocol", "string", ".spec.protocol"), ("Address", "string", ".spec.address")],
        },
    }
}

fn definition(kind: Kind) -> Value {
    let Particulars { spec, short_name, status, columns } = particulars(kind);
    let plural = Object::plural(&kind);
    let schema = json!({
        "type": "object",
        "description": spec["description"],
        "required": ["spec"],
        "properties": {"spec": spec, "status": status_schema(status)},
    });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{GROUP}")},
        "spec": {
            "group": GROUP,
            "scope": if object::is_namespaced(kind) { "Namespaced" } else { "Cluster" },
            "names": {
                "kind": kind,
                "listKind": format!("{kind}List"),
                "plural": plural,
                "singular": kind.name().to_lowercase(),
                "shortNames": [short_name],
                "categories": ["penstock"],
            },
            "versions": [{
                "name": VERSION,
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "additionalPrinterColumns": printer_columns(columns),
                "schema": {"openAPIV3Schema": schema},
            }],
        },
    })
}

fn status_schema(particular: &[&str]) -> Value {
    let mut schema = schema_of::<Status>(Checker::Server);
    if let Some(properties) = schema["properties"].as_object_mut() {
        properties.retain(|name, _| COMMON_STATUS.contains(&name.as_str()) || particular.contains(&name.as_str()));
    }
    // Flux and `helm --wait` take a resource without status for healthy.
    schema["default"] = json!({"observedGeneration": -1});
    schema
}

fn printer_columns(particular: &[Column]) -> Vec<Value> {
    let ready = |field| format!(r#".status.conditions[?(@.type=="Ready")].{field}"#);
    let mut columns = vec![
        json!({"name": "Ready", "type": "string", "jsonPath": ready("status")}),
        json!({"name": "Reason", "type": "string", "jsonPath": ready("reason")}),
    ];
    columns.extend(particular.iter().map(|(name, of, path)| json!({"name": name, "type": of, "jsonPath": path})));
    columns.push(json!({"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}));
    columns.push(json!({"name": "Message", "type": "string", "jsonPath": ready("message"), "priority": 1}));
    columns
}

/// One file for each kind in `folder`, or all on standard output.
pub fn write(folder: Option<&Path>) -> anyhow::Result<()> {
    for kind in Kind::ALL {
        let yaml = serde_saphyr::to_string(&definition(kind))?;
        let text = format!("# Generated from operator/model by `make generate`.\n{yaml}");
        match folder {
            None => write!(std::io::stdout(), "---\n{text}")?,
            Some(folder) => {
                let file = folder.join(format!("{}.yaml", Object::plural(&kind)));
                let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&file, text));
                written.with_context(|| format!("cannot write {}", file.display()))?;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

    use super::*;

    fn undescribed(schema: &Value, path: &str, found: &mut Vec<String>) {
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            let path = format!("{path}.{name}");
            if property["description"].as_str().is_none_or(str::is_empty) {
                found.push(path.clone());
            }
            for inner in [property, &property["items"], &property["additionalProperties"]] {
                undescribed(inner, &path, found);
            }
        }
    }

    #[test]
    fn every_field_has_a_description() {
        let mut found = Vec::new();
        for kind in Kind::ALL {
            undescribed(&definition(kind)["spec"]["versions"][0]["schema"]["openAPIV3Schema"], kind.name(), &mut found);
        }
        assert_eq!(found, [""; 0]);
    }

    #[test]
    fn definitions_fit_a_client_side_apply_and_hold_only_what_kubernetes_knows() {
        for definition in Kind::ALL.map(definition) {
            assert!(definition.to_string().len() < 256 << 10);
            let typed: CustomResourceDefinition = serde_json::from_value(definition.clone()).unwrap();
            assert_eq!(serde_json::to_value(typed).unwrap(), definition);
        }
    }
}
