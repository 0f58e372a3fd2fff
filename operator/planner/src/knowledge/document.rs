//! Reads RDF in four syntaxes, plain or gzip.

use std::{borrow::Cow, cell::Cell, fmt::Write, io, io::Read};

use flate2::read::MultiGzDecoder;
use indexmap::IndexSet;
use oxigraph::{
    io::{JsonLdProfileSet, RdfFormat, RdfParseError, RdfParser},
    model::{NamedOrBlankNode, Quad, Term as Node, Triple},
};

use super::{
    Prefixes, Problem, Term, encoding,
    limits::{self, Budget},
};

/// What a relative IRI is relative to, where a text sets no base.
const BASE: &str = "https://penstock.dev/local/";
const JSON_LD: RdfFormat = RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() };

/// The triples read so far, each once and in their order, as places in `nodes`.
#[derive(Default)]
pub(super) struct Loader {
    pub nodes: IndexSet<Node>,
    pub triples: IndexSet<[u32; 3]>,
    budget: Budget,
}

impl Loader {
    pub fn add(&mut self, triple: Triple) -> Result<(), Problem> {
        let subject = match triple.subject {
            NamedOrBlankNode::NamedNode(iri) => Node::from(iri),
            NamedOrBlankNode::BlankNode(blank) => blank.into(),
        };
        let nodes = [subject, triple.predicate.into(), triple.object];
        self.budget.spend_triple(nodes.iter().map(size).sum())?;
        let places = nodes.map(|node| {
            let node = if let Node::NamedNode(iri) = node { Term::new(iri).0.into() } else { node };
            self.nodes.insert_full(node).0 as u32
        });
        self.triples.insert(places);
        Ok(())
    }

    /// Reads Turtle in which `prefixes` need no declaration.
    pub fn turtle(&mut self, text: &str, prefixes: &Prefixes) -> Result<(), Problem> {
        // All on the first line, so that the text's lines keep their numbers.
        let mut whole = String::new();
        for (prefix, iri) in prefixes.iter() {
            let _ = write!(whole, "@prefix {prefix}: <{iri}> . ");
        }
        whole += text.trim_start_matches('\u{feff}');
        self.budget.spend_text(whole.len())?;
        self.parse(&whole, RdfFormat::Turtle).map_err(|problem| match undeclared_prefix(&problem.message) {
            Some(prefix) => Problem { line: problem.line, ..prefixes.unknown(prefix, "").into() },
            None => problem,
        })
    }

    /// Reads a file. Its name's ending tells the syntax, or else its first characters do.
    pub fn document(&mut self, name: &str, bytes: &[u8]) -> Result<(), Problem> {
        let bytes = unzipped(bytes, self.budget.bytes_left())?;
        self.budget.spend_text(bytes.len())?;
        let text = encoding::text(&bytes)?;
        let text = text.trim_start_matches('\u{feff}');
        self.parse(text, syntax(name, text)).map_err(|problem| match undeclared_prefix(&problem.message) {
            _ if let Some(syntax) = other_syntax(text) => {
                Problem { line: problem.line, ..Problem::new(format!("it is in {syntax}, which is not RDF")) }
                    .with_help("save it as Turtle or RDF/XML; in Protégé, use File > Save as")
            }
            Some(_) => Problem { code: "unknown-prefix", ..problem.with_help("a document declares its own prefixes") },
            None => problem,
        })
    }

    fn parse(&mut self, text: &str, syntax: RdfFormat) -> Result<(), Problem> {
        let parser = RdfParser::from_format(syntax).rename_blank_nodes();
        let parser = parser.with_base_iri(BASE).map_err(|error| Problem::new(error.to_string()))?;
        match syntax {
            RdfFormat::RdfXml => {
                limits::check_xml(text)?;
                let read = Cell::new(0);
                let added = self.add_all(parser.for_reader(LineByLine { text: text.as_bytes(), read: &read }));
                added.map_err(|problem| problem.at_offset(text.as_bytes(), read.get().saturating_sub(1)))
            }
            RdfFormat::JsonLd { .. } => {
                limits::check_json_ld(text)?;
                limits::on_large_stack(|| self.add_all(parser.for_slice(text)))?
            }
            _ => limits::check_nesting(text).and_then(|()| self.add_all(parser.for_slice(text))),
        }
    }

    fn add_all(
        &mut self,
        mut quads: impl Iterator<Item = Result<Quad, impl Into<RdfParseError>>>,
    ) -> Result<(), Problem> {
        quads.try_for_each(|quad| self.add(quad.map_err(|error| syntax_problem(error.into()))?.into()))
    }
}

fn size(node: &Node) -> usize {
    match node {
        Node::NamedNode(iri) => iri.as_str().len(),
        Node::Literal(literal) => literal.value().len() + literal.datatype().as_str().len(),
        _ => 0,
    }
}

/// Unzips one byte more than `limit` at most, which is enough to refuse it.
fn unzipped(bytes: &[u8], limit: usize) -> Result<Cow<'_, [u8]>, Problem> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes.into());
    }
    let mut plain = Vec::new();
    let read = MultiGzDecoder::new(bytes).take(limit as u64 + 1).read_to_end(&mut plain);
    read.map(|_| plain.into()).map_err(|error| Problem::new(format!("its gzip data is damaged: {error}")))
}

fn syntax(name: &str, text: &str) -> RdfFormat {
    let start = text.trim_start();
    let is_json = start.trim_start_matches(['[', ' ', '\t', '\r', '\n']).starts_with('{');
    // An IRI holds no space, and a root element must declare a namespace.
    let first_tag = start.strip_prefix('<').and_then(|rest| rest.split('>').next());
    let is_xml = first_tag.is_some_and(|tag| tag.contains(char::is_whitespace) || tag.starts_with("!--"));
    match name.to_lowercase().trim_end_matches(".gz").rsplit_once('.').map(|(_, ending)| ending) {
        Some("ttl") => RdfFormat::Turtle,
        Some("nt") => RdfFormat::NTriples,
        Some("jsonld" | "json") => JSON_LD,
        Some("rdf" | "xml") => RdfFormat::RdfXml,
        _ if is_json => JSON_LD,
        _ if is_xml => RdfFormat::RdfXml,
        _ => RdfFormat::Turtle,
    }
}

/// The syntaxes of OWL that an ontology editor offers beside RDF.
fn other_syntax(text: &str) -> Option<&'static str> {
    let signs = [("<Ontology ", "OWL/XML"), ("Ontology(", "functional syntax"), ("Ontology:", "Manchester syntax")];
    let is_rdf_xml = text.contains("<rdf:RDF");
    let sign = |line: &str| signs.into_iter().find(|(sign, _)| line.starts_with(sign) && !is_rdf_xml);
    text.lines().find_map(sign).map(|(_, syntax)| syntax)
}

fn syntax_problem(error: RdfParseError) -> Problem {
    const LONGEST: usize = 300;
    let text = error.to_string();
    // The parsers lead with the position, which we report apart.
    let cause =
        text.strip_prefix("Parser error").and_then(|rest| rest.split_once(": ")).map_or(&*text, |(_, cause)| cause);
    let line = match error {
        RdfParseError::Syntax(error) => error.location().and_then(|at| u32::try_from(at.start.line + 1).ok()),
        RdfParseError::Io(_) => None,
    };
    let help = match cause {
        "Unexpected end" => Some("end each statement with ` .`, and close every bracket"),
        _ if cause.contains(['“', '”', '„']) => Some("write text between straight quotes, as in \"Pump 1\""),
        _ => None,
    };
    Problem { line, help: help.map(str::to_owned), ..Problem::new(cause.chars().take(LONGEST).collect::<String>()) }
}

fn undeclared_prefix(message: &str) -> Option<&str> {
    message.strip_prefix("The prefix ")?.strip_suffix(": has not been declared")
}

/// The RDF/XML parser tells no position. Fed by this, it fails on the last line that it read.
struct LineByLine<'a> {
    text: &'a [u8],
    read: &'a Cell<usize>,
}

impl Read for LineByLine<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let rest = &self.text[self.read.get()..];
        let fits = &rest[..rest.len().min(buffer.len())];
        let length = fits.split_inclusive(|byte| *byte == b'\n').next().unwrap_or_default().read(buffer)?;
        self.read.set(self.read.get() + length);
        Ok(length)
    }
}
