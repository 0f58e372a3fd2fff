//! Small changes to a Turtle text, which leave its comments and its layout alone.

use super::outline::{Span, Statement};

/// Each span with what takes its place. They do not overlap.
pub type Splices = Vec<(Span, String)>;

pub fn apply(text: &str, mut splices: Splices) -> String {
    splices.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    let mut text = text.to_owned();
    // Tidying must not reach into a span that is still to be replaced.
    let floors: Vec<_> = splices.iter().skip(1).map(|(span, _)| span.end).chain([0]).collect();
    for ((span, replacement), floor) in splices.into_iter().zip(floors) {
        let span = if replacement.is_empty() { with_its_space(&text, span, floor) } else { span };
        let (start, end) = (span.start, span.start + replacement.len());
        text.replace_range(span, &replacement);
        for seam in [end, start] {
            if would_fuse(&text[..seam], &text[seam..]) {
                text.insert(seam, ' ');
            }
        }
    }
    text
}

/// Turtle needs no space beside a quote or after a number's full stop, but what takes their place may.
fn would_fuse(before: &str, after: &str) -> bool {
    let is_word = |letter: char| !letter.is_whitespace() && !",;[]".contains(letter);
    before.ends_with(is_word) && after.strip_prefix('.').unwrap_or(after).starts_with(is_word)
}

/// A span, the spaces that it would leave over, and its line if nothing else is on that.
fn with_its_space(text: &str, span: Span, floor: usize) -> Span {
    let before = text[..span.start].trim_end_matches([' ', '\t']);
    let after = text[span.end..].trim_start_matches([' ', '\t']);
    let (start, end) = (before.len().max(floor), text.len() - after.len());
    let line_break = ["\r\n", "\n"].into_iter().find(|it| after.starts_with(it)).or(after.is_empty().then_some(""));
    match (before.is_empty() || before.ends_with('\n'), line_break) {
        (true, Some(line_break)) => start..end + line_break.len(),
        (true, None) => span.start..end,
        (false, _) if end > span.end || line_break.is_some() || after.starts_with([',', ';', '.']) => start..span.end,
        (false, _) => span,
    }
}

pub fn remove_statement(statement: &Statement) -> Splices {
    vec![(statement.subject.start..statement.end.end, String::new())]
}

/// Takes an object away, with the punctuation, the verb and the subject that only it needs.
pub fn remove_object(statement: &Statement, pair_place: usize, object_place: usize) -> Splices {
    let pair = &statement.pairs[pair_place];
    let cut = |span: &Span| (span.clone(), String::new());
    let object = &pair.objects[object_place];
    if let Some(comma) = pair.commas.get(object_place).or(pair.commas.last()) {
        return vec![cut(object), cut(comma)];
    }
    let whole = cut(&(pair.verb.start..object.end));
    let mut splices: Splices = [whole].into_iter().chain(pair.semicolons.iter().map(cut)).collect();
    match &statement.pairs[..] {
        [_] => return remove_statement(statement),
        // The full stop moves up, so that it is not left on a line of its own.
        [.., before, _] if pair_place + 1 == statement.pairs.len() => {
            splices.extend(before.semicolons.last().map(|semicolon| (semicolon.clone(), ".".into())));
            splices.push(cut(&statement.end));
        }
        _ => {}
    }
    splices
}

/// A new pair at the end of a statement, on a line of its own and indented as the others are.
pub fn add_pair(text: &str, statement: &Statement, pair: &str) -> Splices {
    let indentation = |span: &Span| {
        let line = text[..span.start].rsplit('\n').next().unwrap_or_default();
        line.trim().is_empty().then(|| line.to_owned())
    };
    let of_pairs = statement.pairs.iter().find_map(|pair| indentation(&pair.verb));
    let indentation = of_pairs.unwrap_or_else(|| indentation(&statement.subject).unwrap_or_default() + "  ");
    let end = statement.pairs.last().and_then(|pair| pair.objects.last()).map(|object| object.end);
    end.map(|end| (end..end, format!(" ;\n{indentation}{pair}"))).into_iter().collect()
}

pub fn add_statement(text: &str, statement: &str) -> Splices {
    let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    vec![(text.len()..text.len(), format!("{line_break}{statement} .\n"))]
}
