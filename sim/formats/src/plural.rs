//! Counts in messages.

/// "1 tick", or "2 ticks".
pub fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!(
        "{count} {noun}{}",
        if count == 1 {
            ""
        } else if noun.ends_with('s') {
            "es"
        } else {
            "s"
        }
    )
}
