"""deny.toml refuses what it is there to refuse, with no advisory database."""

import pytest

from support.commands import ROOT, attempt


@pytest.mark.parametrize(
    ("name", "version", "licence", "verdict"),
    [
        ("plain", "1.0.0", "MIT", "bans ok, licenses ok"),
        ("plain", "1.0.0", "GPL-3.0-only", "bans ok, licenses FAILED"),
        ("aws-lc-rs", "1.0.0", "MIT", "bans FAILED, licenses ok"),
        ("quick-xml", "0.37.5", "MIT", "bans FAILED, licenses ok"),
    ],
)
def test_a_new_dependency(tmp_path, name, version, licence, verdict):
    manifests = {
        tmp_path: f'package = {{name = "user", version = "1.0.0", license = "MIT"}}\n'
        f'dependencies.{name} = {{path = "new", version = "{version}"}}',
        tmp_path / "new": f'package = {{name = "{name}", version = "{version}", license = "{licence}"}}',
    }
    for folder, manifest in manifests.items():
        (folder / "src").mkdir(parents=True)
        (folder / "src/lib.rs").touch()
        (folder / "Cargo.toml").write_text(manifest)

    check = ["check", "--config", ROOT / "deny.toml", "bans", "licenses"]
    done = attempt("cargo-deny", "--offline", "--manifest-path", tmp_path / "Cargo.toml", *check)

    assert (done.stdout.strip(), done.returncode == 0) == (verdict, "FAILED" not in verdict), done.stderr
