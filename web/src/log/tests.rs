use ossa::import::log::Index;

use super::browsing::{Browsing, LogAction};
use super::requests::Verdict;
use crate::Shared;

/// Each entry is a function, a pass, and a number that tells its body from others.
fn browse(entries: &[(&str, &str, u32)]) -> Browsing {
    let entry = |(number, (function, pass, body)): (usize, &(&str, &str, u32))| {
        format!(
            "*** SIL function after #{number}, stage S, pass 0: P ({pass})\nsil @{function} : $() -> () {{\nbb0:\n  mark {body}\n}}\n"
        )
    };
    let log: String = entries.iter().enumerate().map(entry).collect();
    Browsing::new(Shared::new(Index::of(log.as_bytes()).into()))
}

#[test]
fn stepping_skips_what_the_filters_hide() {
    let mut browsing = browse(&[
        ("f", "cse", 1),
        ("f", "dce", 2),
        ("f", "cse", 2),
        ("f", "dce", 3),
    ]);
    assert_eq!(browsing.listed(), [0, 1, 3]);
    browsing.apply(LogAction::Next);
    assert_eq!(browsing.sides(), [2, 3]);
    browsing.apply(LogAction::SetQuery("CSE".into()));
    browsing.apply(LogAction::Previous);
    assert_eq!(browsing.position, 2);
}

#[test]
fn a_value_is_followed_through_the_versions_between() {
    let mut browsing = browse(&[
        ("f", "a", 1),
        ("f", "b", 2),
        ("f", "c", 2),
        ("f", "d", 3),
        ("f", "e", 4),
        ("f", "g", 5),
    ]);
    browsing.selection = Some((5, "%1".into()));
    assert_eq!(browsing.way_of_selection().unwrap(), [5, 4, 3, 1]);
}

#[test]
fn the_search_goes_on_to_other_functions_and_counts_what_it_cannot_read() {
    let mut browsing = browse(&[("g", "a", 1), ("f", "a", 1), ("f", "b", 2), ("f", "c", 2)]);
    browsing.apply(LogAction::ToggleSearch);
    browsing.apply(LogAction::ReceiveVerdicts(Ok(vec![
        Verdict::Valid,
        Verdict::Unreadable,
    ])));
    assert_eq!(browsing.batch().unwrap().len(), 1);
    browsing.apply(LogAction::ReceiveVerdicts(Ok(vec![Verdict::Invalid])));
    assert_eq!(browsing.timeline().name, "g");
    assert!(
        browsing
            .verdict
            .unwrap()
            .ends_with("1 snapshot could not be read.")
    );
}
