//! Small changes to a text that tend to leave it readable.

/// Moves, drops or repeats a line or a word, or cuts a stretch out.
pub fn mutate(text: &str, random: &mut fastrand::Rng) -> String {
    let mut parts: Vec<&str> = match random.u8(..8) {
        0 => text.split_inclusive(|_| true).collect(),
        1..4 => text.split_inclusive([' ', ',', '(', ')', '\n']).collect(),
        _ => text.split_inclusive('\n').collect(),
    };
    if parts.is_empty() {
        return String::new();
    }
    let [first, second] = [(); 2].map(|()| random.usize(..parts.len()));
    // Swapping like for like keeps the text readable, so that the verifier sees it.
    let alike = (second..parts.len()).find(|&other| parts[other].get(..1) == parts[first].get(..1));
    match random.u8(..8) {
        0 => drop(parts.drain(first.min(second)..first.max(second))),
        1 => drop(parts.remove(first)),
        2 => parts.insert(second, parts[first]),
        3 => parts.swap(first, second),
        4 => parts.swap(first, first.saturating_sub(1)),
        _ => parts[first] = parts[alike.unwrap_or(second)],
    }
    parts.concat()
}
