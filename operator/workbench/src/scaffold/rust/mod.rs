//! Projects of the Rust SDK.

mod code;
mod syntax;

use std::{fs, path::Path};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{Files, Scaffold, Sdk, capitalised};

pub const SDK: Sdk = Sdk { name: "rust", test: "cargo test", scaffold };

/// The workspace builds and tests it as an example.
const EXAMPLE: &str = include_str!("../../../../../element-images/rust/examples/spike.rs");

fn scaffold(Scaffold { name, sdk, sdk_is_here, from }: &Scaffold) -> Result<Files> {
    let is_taken = ["build", "deps", "examples", "incremental", "core", "std", "test"].contains(&name.as_str());
    ensure!(!is_taken, "`{name}` cannot name a Rust program; choose another name, such as `my-{name}`");
    let named = |text: &str| text.replace("\"spike\"", &format!("\"{name}\""));
    // A JSON string is a TOML string.
    let path = Value::from(format!("{sdk}/element-images/rust")).to_string();
    let mut files = vec![
        ("Cargo.toml", named(include_str!("template/Cargo.toml.in")).replace("SDK", &path)),
        (".gitignore", "/dist\n/target\n".into()),
    ];
    // The versions that the SDK was tested with, and the style that the code is in.
    for file in ["Cargo.lock", "rustfmt.toml"].into_iter().filter(|_| *sdk_is_here) {
        files.extend(fs::read_to_string(Path::new(sdk).join(file)).map(|text| (file, text)));
    }
    match from {
        Some(spec) => files.push(("src/main.rs", code::generate(name, spec)?)),
        None => files.extend([
            ("src/main.rs", example(name)),
            ("pipeline.yaml", named(include_str!("template/pipeline.yaml"))),
            ("pumps.csv", include_str!("template/pumps.csv").into()),
        ]),
    }
    Ok(files.into_iter().map(|(path, text)| (path.to_owned(), text)).collect())
}

fn example(name: &str) -> String {
    let element = syntax::Names::default().of_type(name);
    let element = if element == "Strayed" { "StrayedReading" } else { &element };
    let attribute = stated_name(name, element).map(|name| format!("#[element(name = {name:?})]\n"));
    let derive = "#[derive(Element)]\n";
    EXAMPLE.replace("Spike", element).replace(derive, &format!("{derive}{}", attribute.unwrap_or_default()))
}

/// The element's name, unless it plainly follows from that of its struct.
fn stated_name<'a>(name: &'a str, element: &str) -> Option<&'a str> {
    let is_word = |word: &str| word.len() > 1 && word.chars().all(|c| c.is_ascii_lowercase());
    let follows = name.split('-').all(is_word) && element.to_lowercase() == name.replace('-', "");
    (!follows).then_some(name)
}
