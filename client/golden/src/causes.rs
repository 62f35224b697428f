//! Grouping changed runs by what their first differing ticks have in common.
//!
//! This is spectrum-based fault localisation. A feature of a tick, such as a rule that acted, is suspect if many runs first
//! differ on a tick that has it, and few runs have it on a tick that still agrees. The score is Ochiai's.

use std::collections::BTreeSet;

/// The most features that name one group.
const MAX_NAMED: usize = 3;

/// What one run says about the cause.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The features of the first tick that differs, then or now. There are none if the run has not changed.
    pub suspect: BTreeSet<String>,
    /// The features of the ticks before that one.
    pub cleared: BTreeSet<String>,
}

/// Runs that may have changed for one reason.
pub struct Cause {
    /// The features that all of the runs' first differing ticks have, the most suspect first.
    pub features: Vec<String>,
    /// The indices of the runs.
    pub runs: Vec<usize>,
}

/// Puts each run that has any suspect feature in one group.
pub fn group(evidence: &[Evidence]) -> Vec<Cause> {
    let mut left: Vec<_> = (0..evidence.len()).filter(|&run| !evidence[run].suspect.is_empty()).collect();
    let mut causes = Vec::new();
    while !left.is_empty() {
        let score = |feature: &String| {
            let against = left.iter().filter(|&&run| evidence[run].suspect.contains(feature)).count() as f64;
            let cleared = evidence.iter().filter(|run| run.cleared.contains(feature)).count() as f64;
            against / (against + cleared).sqrt()
        };
        let features: BTreeSet<_> = left.iter().flat_map(|&run| &evidence[run].suspect).collect();
        let mut ranked: Vec<_> = features.into_iter().map(|feature| (score(feature), feature)).collect();
        ranked.sort_by(|first, second| second.0.total_cmp(&first.0));
        let runs: Vec<_> = left.extract_if(.., |run| evidence[*run].suspect.contains(ranked[0].1)).collect();
        ranked.retain(|(_, feature)| runs.iter().all(|&run| evidence[run].suspect.contains(*feature)));
        let features = ranked.iter().take(MAX_NAMED).map(|&(_, feature)| feature.clone()).collect();
        causes.push(Cause { features, runs });
    }
    causes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_that_also_acts_on_agreeing_ticks_is_not_blamed() {
        let set = |words: &str| words.split_whitespace().map(String::from).collect();
        let run = |suspect, cleared| Evidence { suspect: set(suspect), cleared: set(cleared) };
        let runs =
            [run("down up", "down"), run("down water", "down"), run("down slide up", "down"), run("", "down slide")];
        let groups: Vec<_> = group(&runs).into_iter().map(|cause| (cause.features[0].clone(), cause.runs)).collect();
        assert_eq!(groups, [("up".into(), vec![0, 2]), ("water".into(), vec![1])]);
    }
}
