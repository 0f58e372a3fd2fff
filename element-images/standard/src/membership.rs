//! The ports of the elements that tell whether an event is in a context.

use penstock_sdk::{Event, Failure, Output};

use crate::ports::verdict;

const MARKED: usize = 2;

#[inline]
pub fn emit(is_inside: bool, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Failure> {
    // Only the input that it came on is asked for.
    let events = [event.values; 2];
    out.emit_joined(verdict(is_inside), &events, &[])?;
    out.emit_joined(MARKED, &events, &[is_inside.into()])
}
