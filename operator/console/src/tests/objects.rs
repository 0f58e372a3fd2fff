use kube::api::DynamicObject;
use penstock_workbench::manifests::{Manifests, to_editable_yaml};
use serde_json::{Value, json};

use crate::store::managed;

fn manager(metadata: Value) -> Value {
    json!(managed::by(&serde_json::from_value::<DynamicObject>(json!({"metadata": metadata})).unwrap()))
}

#[test]
fn each_tool_is_known_by_its_marks() {
    let flux = json!({"kustomize.toolkit.fluxcd.io/name": "plant", "kustomize.toolkit.fluxcd.io/namespace": "flux"});
    let helm = json!({"meta.helm.sh/release-name": "pumps", "meta.helm.sh/release-namespace": "plant"});
    let cases = [
        (json!({"labels": flux}), "Flux", "Kustomization flux/plant"),
        (json!({"labels": {"helm.toolkit.fluxcd.io/name": "pumps"}, "annotations": helm}), "Flux", "HelmRelease pumps"),
        (json!({"annotations": {"argocd.argoproj.io/tracking-id": "plant:a/B:c/d"}}), "Argo CD", "Application plant"),
        (json!({"annotations": helm}), "Helm", "release plant/pumps"),
        (json!({"labels": {"penstock.dev/catalog": "standard"}}), "Penstock", "the standard catalog"),
    ];
    for (metadata, tool, source) in cases {
        assert_eq!(manager(metadata), json!({"tool": tool, "source": source}));
    }
    let by_hand = [
        json!({"labels": {"app.kubernetes.io/instance": "plant"}, "managedFields": [{"manager": "kubectl"}]}),
        json!({"labels": flux, "annotations": {"kustomize.toolkit.fluxcd.io/reconcile": "disabled"}}),
    ];
    assert_eq!(by_hand.map(manager), [Value::Null, Value::Null]);
}

#[test]
fn any_text_comes_back_from_the_yaml_that_is_shown() {
    let pieces = ["", "a", " ", "\n", "\t", "\r", "# b", "---", ": ", "\u{85}", "\u{2028}", "\u{a0}"];
    let texts =
        (0..pieces.len().pow(4)).map(|n| (0..4).map(|at| pieces[n / 12_usize.pow(at) % 12]).collect::<String>());
    for text in texts.filter(|text| text.contains('\n')) {
        let value = json!({"spec": {"text": text, "steps": [{"with": {"text": text}}, text], "last": 1}});
        assert_eq!(Manifests::built_in(&to_editable_yaml(&value)).collect::<Vec<_>>(), [value]);
    }
    assert_eq!(to_editable_yaml(&json!({"spec": {"turtle": "a\n\n  b\n"}})), "spec:\n  turtle: |\n    a\n\n      b\n");
}
