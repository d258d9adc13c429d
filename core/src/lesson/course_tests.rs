//! The lessons in static/lessons, held to their word.

use std::collections::BTreeSet;
use std::fs;

use super::prose::name_for;
use super::tests::elements;
use super::*;

const LESSONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../static/lessons");

fn course() -> Vec<(String, Lesson)> {
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        let lesson = parse(&fs::read_to_string(&path).unwrap())
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        (name, lesson)
    };
    fs::read_dir(LESSONS).unwrap().map(read).collect()
}

#[test]
fn every_starter_fails_every_solution_passes_and_every_claim_holds() {
    let in_lesson = |(name, lesson): &(String, Lesson)| -> Vec<_> {
        audit(lesson)
            .iter()
            .map(|fault| format!("{name}: {fault}"))
            .collect()
    };
    let faults: Vec<_> = course().iter().flat_map(in_lesson).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_pass_that_is_shown_has_a_claim_and_every_exercise_has_hints() {
    for (name, lesson) in course() {
        for part in lesson.parts {
            let has_passes = !part
                .scene
                .expect("each part has a program")
                .settings
                .passes
                .is_empty();
            let is_held = !has_passes || !part.claims.is_empty();
            let is_helped = part
                .exercise
                .is_none_or(|exercise| exercise.hints.len() >= 2 && exercise.why.is_some());
            assert!(is_held && is_helped, "{name}: {}", part.title);
        }
    }
}

/// Each exercise that is answered in the editor, with its model answer.
fn edit_exercises() -> Vec<(Part, String)> {
    let parts = course().into_iter().flat_map(|(_, lesson)| lesson.parts);
    let with_solution = |part: Part| match part.question().unwrap()?.solution {
        Answer::Text(solution) => Some((part, solution)),
        _ => None,
    };
    parts.filter_map(with_solution).collect()
}

#[test]
fn no_answer_passes_once_a_call_or_a_destroy_is_deleted() {
    for (part, solution) in edit_exercises() {
        let lines: Vec<_> = solution.lines().collect();
        for (index, line) in lines.iter().enumerate() {
            if ["apply", "destroy_value", "destroy_addr"]
                .iter()
                .any(|work| line.trim().starts_with(work))
            {
                let rest = [&lines[..index], &lines[index + 1..]].concat().join("\n");
                let feedback = part.judge(&Answer::Text(rest)).unwrap();
                assert!(!feedback.is_correct, "{}: {line}", part.title);
            }
        }
    }
}

#[test]
fn answers_unlike_the_solution_pass() {
    let report = "apply %report(%smaller) : $@convention(thin) (Int) -> ()";
    let in_each_branch = [
        (report, ""),
        (
            "br bb3\n\nbb2:",
            &*format!(
                "{report}\nbr bb3\nbb2:\n{}",
                report.replace("%smaller", "%size")
            ),
        ),
    ];
    let answers: [(&str, &[(&str, &str)]); 10] = [
        ("A value from the wrong path", &in_each_branch),
        (
            "Used too late",
            &[
                (
                    "destroy_value %photo",
                    "%kept = copy_value %photo\ndestroy_value %photo",
                ),
                ("%show(%photo)", "%show(%kept)"),
                ("%done =", "destroy_value %kept\n%done ="),
            ],
        ),
        (
            "Out of the scope",
            &[
                ("%view = begin_borrow %album", ""),
                (
                    "struct_extract %view, #Album.cover",
                    "destructure_struct %album",
                ),
                ("end_borrow %view", ""),
                ("destroy_value %album", ""),
            ],
        ),
        (
            "Already handed over",
            &[(
                "%album = struct $Album (%photo)",
                "%c = copy_value %photo\n%album = struct $Album (%c)",
            )],
        ),
        (
            "Left in the slot",
            &[(
                "dealloc_stack",
                "%last = load [take] %slot\ndestroy_value %last\ndealloc_stack",
            )],
        ),
        (
            "Assigning again",
            &[("%second =", "destroy_addr %slot\n%second =")],
        ),
        (
            "Escape the trap",
            &[(
                "destroy_value %delegate",
                "fix_lifetime %delegate\ndestroy_value %delegate",
            )],
        ),
        (
            "Escape the trap",
            &[
                (
                    "%listener =",
                    "%held = begin_borrow [lexical] %delegate\n%listener =",
                ),
                (
                    "destroy_value %delegate",
                    "end_borrow %held\ndestroy_value %delegate",
                ),
            ],
        ),
        (
            "Inline it by hand",
            &[
                ("%photo = apply", "%made = apply"),
                (
                    "apply %show",
                    "%photo = move_value [lexical] %made\napply %show",
                ),
            ],
        ),
        (
            "Sunk out of its scope",
            &[
                ("end_borrow %view", ""),
                ("destroy_value %print", ""),
                ("%done =", "end_borrow %view\ndestroy_value %print\n%done ="),
            ],
        ),
    ];
    let exercises = edit_exercises();
    for (title, edits) in answers {
        let (part, _) = exercises
            .iter()
            .find(|(part, _)| part.title == title)
            .unwrap();
        let starter = part.scene.clone().unwrap().text;
        let text = (edits.iter()).fold(starter, |text, (old, new)| text.replacen(old, new, 1));
        let feedback = part.judge(&Answer::Text(text)).unwrap();
        assert!(feedback.is_correct, "{title}: {feedback:?}");
    }
}

#[test]
fn every_term_is_in_the_glossary() {
    let course = course();
    let (_, glossary) = course.iter().find(|(name, _)| name == "glossary").unwrap();
    let mut wanted: BTreeSet<_> = terms::TERMS.map(name_for).into();
    for part in course.iter().flat_map(|(_, lesson)| &lesson.parts) {
        for element in elements(&part.prose) {
            if let Element::Term(term) = element {
                wanted.insert(term.clone());
            }
        }
    }
    wanted.retain(|term| glossary.parts.iter().all(|part| part.name != *term));
    assert_eq!(wanted, BTreeSet::new());
}
