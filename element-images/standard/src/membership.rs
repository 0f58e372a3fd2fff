//! The ports of the elements that tell whether an event is in a context.

use penstock_sdk::{Event, Failure, Output};

use crate::ports::verdict;

const MARKED: usize = 2;

#[inline]
pub fn emit(is_inside: bool, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Failure> {
    out.emit(verdict(is_inside), event.values, &[])?;
    out.emit(MARKED, event.values, &[is_inside.into()])
}
