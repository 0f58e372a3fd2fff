//! From text to CEL's syntax tree and back, and the limits on that text.

use cel::{
    Env, IdedExpr, ParseErrors,
    common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators},
};

use super::{Checked, Problem};

pub const MAX_BYTES: usize = 8192;
const MAX_BRACKETS: usize = 32;
/// Operators and calls inside one another; `a + b + c` has two.
pub const MAX_DEPTH: u16 = 96;

pub fn check_length(source: &str) -> Checked<()> {
    if source.len() <= MAX_BYTES {
        return Ok(());
    }
    let message = format!("the expression is {} bytes long, and the limit is {MAX_BYTES}", source.len());
    Err(Problem::invalid(message).help("work it out in several steps"))
}

pub fn too_deep() -> Problem {
    let message = format!("the limits on nesting are {MAX_BRACKETS} brackets and {MAX_DEPTH} operators");
    Problem::invalid(format!("it is nested too deeply: {message}")).help("work it out in several steps")
}

/// Macros stay calls in the tree, since their expansions would hide what the user wrote.
pub fn parse(source: &str) -> Checked<IdedExpr> {
    let mut plain = String::with_capacity(source.len());
    let mut brackets = 0_usize;
    for token in tokens(source) {
        match token {
            "(" | "[" | "{" if brackets == MAX_BRACKETS => return Err(too_deep()),
            "(" | "[" | "{" => brackets += 1,
            ")" | "]" | "}" => brackets = brackets.saturating_sub(1),
            _ => {}
        }
        // CEL's own backticks work only after a dot, and only around ASCII.
        match token.strip_prefix('`').and_then(|name| name.strip_suffix('`')) {
            Some(name) if plain.ends_with('.') => plain.replace_range(plain.len() - 1.., &format!("[{}]", quote(name))),
            Some(name) => plain.push_str(&format!("field({})", quote(name))),
            None => plain.push_str(token),
        }
    }
    let parser = Env::default().with_optional_support(false).parser();
    parser
        .max_recursion_depth(MAX_DEPTH)
        .error_recovery_limit(1)
        .parse(&plain)
        .map_err(|errors| explain(&errors, &plain))
}

fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn explain(errors: &ParseErrors, source: &str) -> Problem {
    if errors.errors.iter().any(|error| error.msg.contains("Recursion limit")) {
        return too_deep();
    }
    let Some(error) = errors.errors.iter().find(|error| error.pos.0 > 0) else {
        return Problem::invalid("it is not valid CEL");
    };
    if let Some(word) = error.msg.strip_prefix("reserved identifier: ") {
        let help = format!("put a field of that name in backticks: `{word}`");
        return Problem::invalid(format!("`{word}` is a reserved word in CEL")).help(help);
    }
    let before = |place: isize| place.unsigned_abs().saturating_sub(1);
    let line = source.lines().nth(before(error.pos.0)).unwrap_or_default();
    let rest: String = line.chars().skip(before(error.pos.1)).take(24).collect();
    if rest.trim().is_empty() {
        return Problem::invalid("it is not valid CEL: it ends too soon").help("complete it, and close every bracket");
    }
    let word: String = rest.chars().take_while(char::is_ascii_alphabetic).collect();
    let after_digit = line.chars().take(before(error.pos.1)).filter(|c| *c != ' ').last().is_some_and(char::is_numeric);
    let help = match (rest.chars().next().unwrap_or_default(), word.to_lowercase().as_str()) {
        ('=', _) => "compare with `==`",
        ('&' | '|', _) | (_, "and" | "or" | "not") => "logic is written `&&`, `||` and `!`",
        ('^' | '*', _) => "a power is written `pow(x, 2)`",
        ('"' | '\'', _) => "close the quotes, and double each backslash or write a raw text: r'\\d+'",
        _ if error.msg.contains("literal") => "integers have 64 bits, and a backslash in a text is written twice",
        (first, _) if after_digit && (first == '°' || first.is_alphabetic()) => {
            "write a number with a unit as quantity(\"176 °F\"), and a length of time as duration(\"5m\")"
        }
        (first, _) if first.is_alphabetic() => "put a field whose name has spaces or accents in backticks: `Flow rate`",
        _ => "check the brackets and operators",
    };
    Problem::invalid(format!("it is not valid CEL at `{rest}`")).help(help)
}

/// Splits CEL into quoted texts, quoted names, comments, and single characters.
fn tokens(source: &str) -> impl Iterator<Item = &str> {
    let (mut rest, mut raw) = (source, false);
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let length = match ["\"\"\"", "'''", "\"", "'", "`", "//"].into_iter().find(|open| rest.starts_with(open)) {
            Some("//") => rest.find('\n').unwrap_or(rest.len()),
            Some(quote) => quoted_length(rest, quote, raw || quote == "`"),
            None => first.len_utf8(),
        };
        raw = matches!(first, 'r' | 'R');
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}

fn quoted_length(text: &str, quote: &str, raw: bool) -> usize {
    let mut characters = text.char_indices().skip(quote.len());
    while let Some((offset, character)) = characters.next() {
        if text[offset..].starts_with(quote) {
            return offset + quote.len();
        } else if character == '\\' && !raw {
            characters.next();
        }
    }
    text.len()
}

/// A part of a template.
pub enum Piece<'a> {
    Text(&'a str),
    Expression(&'a str),
}

pub fn template(mut rest: &str) -> Checked<Vec<Piece<'_>>> {
    let unpaired = || Problem::invalid("a brace has no partner").help("write `{{` and `}}` for the braces themselves");
    let mut pieces = Vec::new();
    while let Some(start) = rest.find(['{', '}']) {
        let (text, braced) = rest.split_at(start);
        pieces.push(Piece::Text(text));
        let end = if braced.starts_with("{{") || braced.starts_with("}}") {
            pieces.push(Piece::Text(&braced[..1]));
            2
        } else {
            let end = braced_length(braced).ok_or_else(unpaired)?;
            pieces.push(Piece::Expression(&braced[1..end - 1]));
            end
        };
        rest = &braced[end..];
    }
    pieces.push(Piece::Text(rest));
    pieces.retain(|piece| !matches!(piece, Piece::Text("")));
    Ok(pieces)
}

fn braced_length(text: &str) -> Option<usize> {
    let (mut length, mut open) = (0, 0_usize);
    for token in tokens(text) {
        length += token.len();
        open = (open + usize::from(token == "{")).checked_sub(usize::from(token == "}"))?;
        if open == 0 {
            return Some(length);
        }
    }
    None
}

/// A part of the tree as CEL, for a message.
pub fn show(node: &IdedExpr) -> String {
    match &node.expr {
        Expr::Ident(name) => name.clone(),
        Expr::Select(select) => format!("{}.{}", show_operand(&select.operand), select.field),
        Expr::List(list) => format!("[{}]", show_all(&list.elements)),
        Expr::Map(map) => {
            let entries = map.entries.iter().map(|entry| match &entry.expr {
                EntryExpr::MapEntry(entry) => format!("{}: {}", show(&entry.key), show(&entry.value)),
                EntryExpr::StructField(_) => "…".to_owned(),
            });
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        Expr::Literal(LiteralValue::Boolean(value)) => value.inner().to_string(),
        Expr::Literal(LiteralValue::Int(value)) => value.inner().to_string(),
        Expr::Literal(LiteralValue::UInt(value)) => format!("{}u", value.inner()),
        Expr::Literal(LiteralValue::Double(value)) => format!("{:?}", value.inner()),
        Expr::Literal(LiteralValue::String(value)) => quote(value),
        Expr::Literal(LiteralValue::Null) => "null".to_owned(),
        Expr::Call(call) => show_call(call),
        _ => "…".to_owned(),
    }
}

fn show_call(CallExpr { func_name: name, target, args }: &CallExpr) -> String {
    let symbol = name.trim_matches(['_', '@']);
    match (name.as_str(), target, args.as_slice()) {
        (_, Some(target), _) => format!("{}.{name}({})", show_operand(target), show_all(args)),
        (operators::INDEX, _, [list, place]) => format!("{}[{}]", show_operand(list), show(place)),
        (operators::CONDITIONAL, _, [condition, yes, no]) => {
            format!("{} ? {} : {}", show(condition), show_operand(yes), show(no))
        }
        (_, _, [operand]) if is_operator(name) => format!("{symbol}{}", show_operand(operand)),
        (_, _, [left, right]) if is_operator(name) => {
            format!("{} {symbol} {}", show_operand(left), show_operand(right))
        }
        _ => format!("{name}({})", show_all(args)),
    }
}

fn show_operand(node: &IdedExpr) -> String {
    match &node.expr {
        Expr::Call(call) if is_operator(&call.func_name) && call.args.len() > 1 => format!("({})", show(node)),
        _ => show(node),
    }
}

fn show_all(nodes: &[IdedExpr]) -> String {
    nodes.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn is_operator(name: &str) -> bool {
    name != operators::INDEX && name.contains(|c: char| c != '_' && !c.is_alphanumeric())
}
