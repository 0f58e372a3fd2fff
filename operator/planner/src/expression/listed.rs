//! Notices a text that was meant to be one of the values that a field lists under `oneOf`.

use penstock_model::{expression::Operation, schema};

use super::{Problem, check::Checker, types::Typed};
use crate::{
    Code,
    wording::{nearest, shown},
};

impl Checker<'_> {
    /// A text that is far from all of them may be looked for on purpose, since such values can pass into a pipeline.
    pub fn warn_of_misspelling(&mut self, field: &Typed, written: &Typed) {
        let Some(name) = field.as_field() else { return };
        let Some((_, field)) = schema::find(self.fields, name) else { return };
        let listed = || field.one_of.iter().filter_map(|value| value.as_str());
        let mut unlisted = texts(written).filter(|text| listed().all(|it| it != *text));
        if let Some((text, near)) = unlisted.find_map(|text| Some((text, nearest(text, listed())?))) {
            let message = format!("`{}` is not among the values of field `{name}`", shown(&text.into()));
            self.warn(Problem::new(Code::UnlistedValue, message).help(format!("did you mean `{near}`?")));
        }
    }
}

/// The text that a value is, or those that it lists, if it is written out.
fn texts(value: &Typed) -> impl Iterator<Item = &str> {
    let is_written = |it: &Operation| matches!(it, Operation::Text(_) | Operation::List(_));
    let program = if value.program.iter().all(is_written) { value.program.as_slice() } else { &[] };
    program.iter().filter_map(|it| if let Operation::Text(text) = it { Some(text.as_str()) } else { None })
}
