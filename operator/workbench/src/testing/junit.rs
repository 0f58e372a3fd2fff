//! Verdicts in JUnit's XML, which CI systems show.

use std::io;

use xml::{
    Writer,
    events::{BytesDecl, BytesText, Event},
};

use super::{Outcome, Verdict};
use crate::words::printable;

pub fn junit(verdicts: &[Verdict]) -> io::Result<Vec<u8>> {
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    suite(&mut writer, "testsuites", "penstock test", verdicts, |writer| {
        verdicts.chunk_by(|one, next| one.file == next.file).try_for_each(|of_file| {
            suite(writer, "testsuite", &of_file[0].file, of_file, |it| of_file.iter().try_for_each(|one| case(it, one)))
        })
    })?;
    Ok([writer.into_inner(), b"\n".into()].concat())
}

fn suite(
    writer: &mut Writer<Vec<u8>>,
    tag: &str,
    name: &str,
    verdicts: &[Verdict],
    content: impl FnOnce(&mut Writer<Vec<u8>>) -> io::Result<()>,
) -> io::Result<()> {
    let count = |outcome| verdicts.iter().filter(|verdict| verdict.outcome == outcome).count().to_string();
    let attributes = [
        ("name", legal(name)),
        ("tests", verdicts.len().to_string()),
        ("failures", count(Outcome::Failed)),
        ("errors", count(Outcome::Error)),
        ("time", format!("{:.3}", verdicts.iter().map(|verdict| verdict.seconds).sum::<f64>())),
    ];
    let attributes = attributes.iter().map(|(key, value)| (*key, value.as_str()));
    writer.create_element(tag).with_attributes(attributes).write_inner_content(content).map(drop)
}

fn case(writer: &mut Writer<Vec<u8>>, verdict: &Verdict) -> io::Result<()> {
    let attributes = [
        ("name", legal(&verdict.name)),
        ("classname", legal(verdict.pipeline.as_ref().unwrap_or(&verdict.file))),
        ("file", legal(&verdict.file)),
        ("time", format!("{:.3}", verdict.seconds)),
    ];
    let case =
        writer.create_element("testcase").with_attributes(attributes.iter().map(|(key, it)| (*key, it.as_str())));
    let tag = match verdict.outcome {
        Outcome::Passed => return case.write_empty().map(drop),
        Outcome::Failed => "failure",
        Outcome::Error => "error",
    };
    let lines: Vec<_> = verdict.details.iter().map(|line| legal(line)).collect();
    let problem = |writer: &mut Writer<Vec<u8>>| {
        let element = writer.create_element(tag).with_attribute(("message", lines.first().map_or("", String::as_str)));
        element.write_text_content(BytesText::new(&lines.join("\n"))).map(drop)
    };
    case.write_inner_content(problem).map(drop)
}

/// XML cannot hold most control characters, not even escaped.
fn legal(text: &str) -> String {
    text.chars().map(printable).filter(|letter| !['\u{fffe}', '\u{ffff}'].contains(letter)).collect()
}
