//! Texts in which each `{EXPRESSION}` stands for its value, and `{{` and `}}` for braces.

use penstock_model::{
    expression::{Function, Operation},
    resources::Placeholders,
    schema::{Field, FieldType},
    units::Unit,
};

use super::{
    Checked, Compiled, Events, Problem,
    check::Checker,
    compile_with,
    functions::to_text,
    syntax::{self, Piece},
    times::as_number,
    types::{Type, Typed},
};

pub fn compile_template(text: &str, fields: &[Field], form: Placeholders) -> Result<Compiled, Vec<Problem>> {
    template(text, fields, None, form)
}

/// Compiles a template that may test classes with `isA`.
pub fn compile_template_for(text: &str, events: Events<'_>, form: Placeholders) -> Result<Compiled, Vec<Problem>> {
    template(text, events.fields, Some(events), form)
}

fn template(
    text: &str,
    fields: &[Field],
    events: Option<Events<'_>>,
    form: Placeholders,
) -> Result<Compiled, Vec<Problem>> {
    if form == Placeholders::Url {
        check_server(text).map_err(|problem| vec![problem])?;
    }
    compile_with(text, fields, events, |checker| {
        let pieces = checker.within(|| text.to_owned(), |_| syntax::template(text))?;
        let parts: Vec<_> = pieces.into_iter().map(|piece| checker.piece(piece, form)).collect();
        let parts: Vec<_> = parts.into_iter().collect::<Option<_>>()?;
        let whole = match form {
            Placeholders::Url => concatenated(&parts),
            _ => {
                let list = Typed::apply(Operation::List(parts.len()), parts, Type::list(Type::Text, true)).required();
                Typed::call(Function::Join, [list], Type::Text)
            }
        };
        let result = Field { optional: whole.optional, ..Field::new("", FieldType::String) };
        Some((whole, result))
    })
}

impl Checker<'_> {
    fn piece(&mut self, piece: Piece<'_>, form: Placeholders) -> Option<Typed> {
        match piece {
            Piece::Text(text) if form == Placeholders::Url => self.within(|| text.to_owned(), |_| part_of_url(text)),
            Piece::Text(text) => Some(Typed::text(text)),
            Piece::Expression(source) => {
                let value = self.source(source)?;
                self.within(|| source.to_owned(), |_| placeholder(value, form))
            }
        }
    }
}

fn placeholder(value: Typed, form: Placeholders) -> Checked {
    match form {
        Placeholders::Readable if value.r#type.is_scalar() => {
            let value = as_number(value);
            let symbol = value.number().ok().and_then(|number| number.unit.as_ref().map(Unit::symbol));
            let text = Typed::call(Function::ToReadable, [value, Typed::text(&symbol.unwrap_or_default())], Type::Text);
            Ok(Typed::apply(Operation::Coalesce, [text, Typed::text(Placeholders::NO_VALUE)], Type::Text).required())
        }
        Placeholders::Url => Ok(Typed::call(Function::PercentEncode, [to_text(value)?], Type::Text).optional_if(true)),
        _ => to_text(value),
    }
}

/// Null if a part is. Halved, so that many parts make no deep tree.
fn concatenated(parts: &[Typed]) -> Typed {
    match parts {
        [] => Typed::text(""),
        [part] => part.clone(),
        _ => {
            let (left, right) = parts.split_at(parts.len() / 2);
            Typed::call(Function::Concatenate, [concatenated(left), concatenated(right)], Type::Text)
        }
    }
}

/// Its messages do not repeat the URL, which may hold a password.
fn check_server(url: &str) -> Checked<()> {
    let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"));
    match rest.and_then(|rest| rest.split(['/', '?']).next()).unwrap_or_default() {
        "" => Err(Problem::invalid("the URL names no server").help("write it as https://HOST/PATH")),
        server if server.contains('@') => {
            Err(Problem::invalid("the URL holds a login").help("give `username`, and `password` from a Secret"))
        }
        server if server.contains('{') => Err(Problem::invalid("an event may not choose the URL's server")
            .help("put placeholders behind the first `/`, as in https://HOST/pumps/{pump}")),
        _ => Ok(()),
    }
}

fn part_of_url(text: &str) -> Checked {
    match text.chars().find(|it| !it.is_ascii_graphic() || "\"#<>\\^`{|}".contains(*it)) {
        Some(odd) => {
            Err(Problem::invalid(format!("a URL cannot hold {odd:?}")).help("percent-encode it: a space is %20"))
        }
        None => Ok(Typed::text(text)),
    }
}
