//! The keys of the gateway's records. That of a resent one names the one pipeline and run that is to take it.
//!
//! It is not a header, since asking for a record's headers costs an allocation even if it has none.

const PREFIX: &str = "penstock-resent:";
/// Stands before the key of an event that `penstock send` writes to a stream whose messages are unpacked.
pub(super) const SENT: &str = "penstock-sent:";

/// The original's place keeps a compacted topic from taking one resent record for a newer form of another.
pub(super) fn key(addressee: &str, offset: i64, event: Option<u32>) -> String {
    format!("{PREFIX}{addressee}@{offset}{}", event.map(|index| format!(".{index}")).unwrap_or_default())
}

/// Whether the gateway wrote it. Where a stream's messages are unpacked, such a record is one event in JSON.
pub(crate) fn is_ours(key: &[u8]) -> bool {
    [PREFIX, SENT].iter().any(|prefix| key.starts_with(prefix.as_bytes()))
}

/// Whether a record with this key was resent for another than this [`penstock_model::gateway::addressee`].
#[inline]
pub(crate) fn is_for_another(key: &[u8], addressee: &str) -> bool {
    let rest = key.strip_prefix(PREFIX.as_bytes());
    rest.is_some_and(|rest| rest.split(|byte| *byte == b'@').next() != Some(addressee.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_pipeline_and_run_takes_a_resent_record() {
        let resent = key("plant/pump/1000", 41, Some(2));
        let passed_over = |addressee| is_for_another(resent.as_bytes(), addressee);
        assert!(!passed_over("plant/pump/1000") && passed_over("plant/pump/100") && passed_over("plant/other/1000"));
        assert!(!is_for_another(b"", "plant/pump/1") && !is_for_another(b"pump-7", "plant/pump/1"));
    }
}
