//! Projects of the Python SDK.

mod code;
mod syntax;

use anyhow::Result;

use self::syntax::Names;
use super::{Files, Scaffold, Sdk};

pub const SDK: Sdk = Sdk {
    name: "python",
    test: "python3 -m venv .venv && .venv/bin/pip install -e '.[test]' && .venv/bin/pytest",
    scaffold,
};

fn scaffold(Scaffold { name, sdk, from, .. }: &Scaffold) -> Result<Files> {
    let escaped = |byte: u8| match byte {
        b'/' | b'-' | b'_' | b'.' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let url = format!("file://{}/element-images/python", sdk.bytes().map(escaped).collect::<String>());
    let (ident, code, test) = match from {
        Some(spec) => {
            let (class, code) = code::generate(name, spec)?;
            (class, Some(code), include_str!("template/test_description.py.in"))
        }
        None => (Names::default().of_attribute(name), None, include_str!("template/test_elements.py.in")),
    };
    let filled = |text: &str| text.replace("$NAME", name).replace("$IDENT", &ident).replace("$SDK", &url);
    let mut files = vec![
        ("pyproject.toml", filled(include_str!("template/pyproject.toml.in"))),
        (".gitignore", "/.venv\n/dist\n__pycache__\n".into()),
        ("test_elements.py", filled(test)),
    ];
    match code {
        Some(code) => files.push(("elements/__init__.py", code)),
        None => files.extend([
            ("elements/__init__.py", filled(include_str!("template/elements.py.in"))),
            ("pipeline.yaml", filled(include_str!("template/pipeline.yaml"))),
            ("pumps.csv", include_str!("template/pumps.csv").into()),
        ]),
    }
    Ok(files.into_iter().map(|(path, text)| (path.to_owned(), text)).collect())
}
