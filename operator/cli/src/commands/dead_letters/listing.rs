//! Dead letters as text, or as JSON lines.

use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;
use penstock_runtime::gateway::protocol::{Letter, State};

use super::{DeadLetters, Pages};
use crate::{
    output::{Form, print, print_if_read, say},
    words::{counted, json_line, shortened},
};

const SHOWN_AS_TEXT: usize = 20;

pub async fn list(command: &DeadLetters, mut pages: Pages) -> Result<()> {
    let is_text = command.output.form == Form::Text;
    let render = |letter: &Letter| if is_text { Ok(describe(letter).into_bytes()) } else { json_line(letter) };
    let last = command.last.or(is_text.then_some(SHOWN_AS_TEXT));
    let (mut kept, mut counts, mut hidden) = (VecDeque::new(), BTreeMap::<_, usize>::new(), 0_usize);
    let filter = command.filter();
    while let Some(letters) = pages.next().await? {
        for letter in letters.into_iter().filter(|letter| filter.matches(letter)) {
            if command.hides(&letter) {
                hidden += 1;
                continue;
            }
            *counts.entry((letter.step.clone(), letter.reason.clone())).or_default() += 1;
            if let Some(last) = last {
                kept.push_back(letter);
                kept.drain(..kept.len().saturating_sub(last));
            } else if !print_if_read(render(&letter)?)? {
                return Ok(());
            }
        }
    }
    print(kept.iter().map(render).collect::<Result<Vec<_>>>()?.concat())?;

    let total: usize = counts.values().sum();
    let cut = last.filter(|last| *last < total).map(|last| format!(", of which the last {last} are shown"));
    say(format_args!("{}{}", counted(total, "dead letter"), cut.unwrap_or_default()));
    for ((step, reason), count) in counts {
        say(format_args!("  {count} {} at step `{}`", shortened(&reason), shortened(&step)));
    }
    if hidden > 0 {
        say(format_args!("{hidden} more: resent, or of an earlier run. To see them, add --all."));
    }
    Ok(())
}

fn describe(letter: &Letter) -> String {
    let state = match letter.state {
        State::Open => "",
        State::Resent => " (resent)",
        State::EarlierRun => " (of an earlier run)",
    };
    let original = match (&letter.original_base64, letter.original.as_str()) {
        (Some(bytes), _) => format!("in base64: {bytes}"),
        (None, Some(text)) => text.to_owned(),
        (None, None) => letter.original.to_string(),
    };
    let state = letter.source.key.as_ref().map_or(state.to_owned(), |key| format!("{state}, from `{key}`"));
    let heading = format!("{}  {:.0}  {} at step `{}`{state}", letter.id, letter.time, letter.reason, letter.step);
    format!("{}\n    {}\n    {}\n", shortened(&heading), shortened(&letter.message), shortened(&original))
}
