//! An expression of the query, as CEL, with the place of each of its parts.

use std::rc::Rc;

use penstock_model::duration::Duration;
use serde_json::Value;

use super::mistake::{Checked, Span, all};

const CEL_WORDS: &str = "as break const continue else false for function if import in let loop namespace null package \
    return true var void while";
/// CEL's operators, from the loosest to the tightest.
const OPERATORS: [&[&str]; 5] =
    [&["||"], &["&&"], &["==", "!=", "<", "<=", ">", ">=", "in"], &["+", "-"], &["*", "/", "%"]];
const TIGHTEST: usize = OPERATORS.len() + 1;

#[derive(Clone)]
pub struct Term {
    pub span: Span,
    pub form: Form,
    pub parts: Rc<[Term]>,
    /// Equal terms have the same. It is valid CEL once no aggregate or bound is left in it.
    pub cel: Rc<str>,
    /// False only if it is certain.
    pub may_be_null: bool,
    /// True only if it is certain.
    pub is_timestamp: bool,
}

#[derive(Clone)]
pub enum Form {
    /// A field of the events, by its full name.
    Field(Rc<str>),
    Null,
    Text(Rc<str>),
    Duration(Duration),
    /// Any other value that is written out.
    Literal,
    /// The parts, with this between them.
    Infix(&'static str),
    /// In the template, `$0` is the first part, `#0` the same in brackets if need be, and `$*` all of them.
    Made {
        template: &'static str,
        usage: Option<&'static str>,
    },
    /// Of its part, or of whole events if it has none.
    Aggregate(Rc<Aggregate>),
    /// The field in which a window's step gives its start or end.
    Bound(&'static str),
}

pub struct Aggregate {
    /// As the standard elements call it.
    pub function: &'static str,
    pub percentile: Option<f64>,
    pub over: Option<Over>,
}

/// A window that slides with each event.
#[derive(Clone)]
pub struct Over {
    pub partition: Vec<Term>,
    /// As `moving-aggregate` takes it.
    pub window: String,
}

impl Over {
    pub fn identity(&self) -> String {
        format!("{} by {}", self.window, listed(&self.partition))
    }
}

impl Term {
    fn leaf(span: &Span, form: Form, cel: impl Into<Rc<str>>) -> Self {
        Self { span: span.clone(), form, parts: [].into(), cel: cel.into(), may_be_null: false, is_timestamp: false }
    }

    pub fn field(span: &Span, name: &str) -> Self {
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && !CEL_WORDS.split(' ').any(|word| word == part)
        };
        let cel = if name.split('.').all(is_plain) { name.to_owned() } else { format!("field({})", Value::from(name)) };
        Self::leaf(span, Form::Field(name.into()), cel).nullable(true)
    }

    pub fn null(span: &Span) -> Self {
        Self::leaf(span, Form::Null, "null").nullable(true)
    }

    pub fn text(span: &Span, text: &str) -> Self {
        Self::leaf(span, Form::Text(text.into()), Value::from(text).to_string())
    }

    pub fn duration(span: &Span, duration: Duration) -> Self {
        Self::leaf(span, Form::Duration(duration), format!("duration(\"{duration}\")"))
    }

    pub fn literal(span: &Span, cel: impl ToString) -> Self {
        Self::leaf(span, Form::Literal, cel.to_string())
    }

    pub fn bound(span: &Span, field: &'static str) -> Self {
        Self::leaf(span, Form::Bound(field), format!("@{field}")).timestamp(true)
    }

    pub fn made(span: &Span, template: &'static str, parts: impl Into<Rc<[Self]>>) -> Self {
        Self::new(span, Form::Made { template, usage: None }, parts.into())
    }

    /// A single part stands for itself.
    pub fn infix(span: &Span, operator: &'static str, parts: impl Into<Rc<[Self]>>) -> Self {
        let parts = parts.into();
        if let [only] = &*parts { only.clone() } else { Self::new(span, Form::Infix(operator), parts) }
    }

    pub fn new(span: &Span, form: Form, parts: Rc<[Self]>) -> Self {
        let cel = match &form {
            Form::Infix(operator) => {
                // Operators of one rank are read from the left, but comparisons are clearer in brackets.
                let least = |at| rank(operator) + usize::from(at > 0 || rank(operator) == rank("=="));
                let operands: Vec<_> = parts.iter().enumerate().map(|(at, it)| it.enclosed(least(at))).collect();
                operands.join(&format!(" {operator} "))
            }
            Form::Made { template, .. } => fill(template, &parts),
            Form::Aggregate(it) => {
                let over = it.over.as_ref().map(Over::identity).unwrap_or_default();
                format!("@{}({} {:?} {over})", it.function, listed(&parts), it.percentile)
            }
            _ => String::new(),
        };
        let may_be_null = parts.iter().any(|part| part.may_be_null);
        Self { parts, may_be_null, ..Self::leaf(span, form, cel) }
    }

    pub fn nullable(self, may_be_null: bool) -> Self {
        Self { may_be_null, ..self }
    }

    pub fn timestamp(self, is_timestamp: bool) -> Self {
        Self { is_timestamp, ..self }
    }

    pub fn as_field(&self) -> Option<&str> {
        if let Form::Field(name) = &self.form { Some(name) } else { None }
    }

    /// The same value, now in this field.
    pub fn held_in(&self, field: &str) -> Self {
        Self::field(&self.span, field).nullable(self.may_be_null).timestamp(self.is_timestamp)
    }

    /// The conditions that must all hold for it to hold.
    pub fn conjuncts(&self) -> Vec<Self> {
        match self.form {
            Form::Infix("&&") => self.parts.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self.clone()],
        }
    }

    /// The outermost terms in it that are wanted.
    pub fn find(&self, is_wanted: &impl Fn(&Form) -> bool) -> Vec<&Self> {
        if is_wanted(&self.form) { vec![self] } else { self.parts.iter().flat_map(|it| it.find(is_wanted)).collect() }
    }

    /// Puts in what `other` gives for a term, and goes on inside those for which it gives nothing.
    pub fn replace(&self, other: &impl Fn(&Self) -> Option<Checked<Self>>) -> Checked<Self> {
        other(self).unwrap_or_else(|| {
            if self.parts.is_empty() {
                return Ok(self.clone());
            }
            let parts = all(self.parts.iter().map(|part| part.replace(other)))?;
            let term = Self::new(&self.span, self.form.clone(), parts.into());
            Ok(term.nullable(self.may_be_null).timestamp(self.is_timestamp))
        })
    }

    fn enclosed(&self, least: usize) -> String {
        let own = match self.form {
            Form::Infix(operator) => rank(operator),
            Form::Made { template, .. } if has_operator(template) => 0,
            _ => TIGHTEST,
        };
        if own < least { format!("({})", self.cel) } else { self.cel.to_string() }
    }
}

fn rank(operator: &str) -> usize {
    OPERATORS.iter().position(|level| level.contains(&operator)).map_or(0, |level| level + 1)
}

/// Whether a template has an operator outside of all brackets.
fn has_operator(template: &str) -> bool {
    let mut depth = 0;
    template.chars().any(|c| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        depth == 0 && " -!".contains(c)
    })
}

fn listed(terms: &[Term]) -> String {
    terms.iter().map(|term| &*term.cel).collect::<Vec<_>>().join(", ")
}

fn fill(template: &str, parts: &[Term]) -> String {
    let (mut cel, mut characters) = (String::new(), template.chars());
    while let Some(next) = characters.next() {
        if !matches!(next, '$' | '#') {
            cel.push(next);
            continue;
        }
        match characters.next().and_then(|digit| parts.get(digit.to_digit(10)? as usize)) {
            Some(part) => cel.push_str(&part.enclosed(if next == '#' { TIGHTEST } else { 0 })),
            None => cel.push_str(&listed(parts)),
        }
    }
    cel
}
