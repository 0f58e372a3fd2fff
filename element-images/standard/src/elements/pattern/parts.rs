//! Sets of a pattern's parts.

/// Bit `n` stands for part `n`.
pub type Parts = u64;

pub fn only(part: usize) -> Parts {
    1 << part
}

pub fn has(parts: Parts, part: usize) -> bool {
    parts & only(part) != 0
}

pub fn set_of(parts: impl IntoIterator<Item = usize>) -> Parts {
    parts.into_iter().fold(0, |set, part| set | only(part))
}

/// In the order in which they are written.
pub fn each(mut parts: Parts) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let part = (parts != 0).then(|| parts.trailing_zeros() as usize)?;
        parts &= parts - 1;
        Some(part)
    })
}

pub fn last(parts: Parts) -> Option<usize> {
    parts.checked_ilog2().map(|part| part as usize)
}
