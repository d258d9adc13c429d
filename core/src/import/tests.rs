use super::log::{Counts, Index, Indexer, Moment};
use super::*;
use crate::properties::extracted as check;
use crate::settings::OptMode;

const FUNCTION: &str = "\
// keep(_:)
sil [ossa] @keep : $@convention(thin) (@owned Cat) -> () {
bb0(%0 : @owned $Cat):
  %1 = copy_value %0                  // users: %2, %3
  destroy_value %1                    // id: %2
  destroy_value %1                    // id: %3
  unreachable                         // id: %4
} // end sil function 'keep'
";

/// Checks that `FUNCTION` is all that is left, and why the rest went.
#[track_caller]
fn check_leaves_function<'a>(text: &'a str, reasons: &[Reason]) -> Extracted<'a> {
    let extracted = check(text);
    let words = |text: &str| text.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(words(&extracted.sil), words(FUNCTION));
    assert_eq!(
        extracted
            .notices
            .iter()
            .map(|notice| notice.reason)
            .collect::<Vec<_>>(),
        reasons
    );
    assert_eq!(extracted.not_sil, None);
    extracted
}

fn marks<'a>(text: &'a str, complaint: &'a Complaint) -> Vec<(&'a str, &'a str, &'a str)> {
    complaint
        .marks
        .iter()
        .map(|mark| (&*mark.role, &*mark.name, &text[mark.span.clone()]))
        .collect()
}

#[test]
fn sil_is_borrowed_even_where_it_resembles_something_else() {
    for text in [
        FUNCTION,
        "",
        "class Cat { func purr() }",
        "sil @f : $() -> () {\nerror: unreachable\n}",
        "sil @f : $() -> () {\n%0 = string_literal utf8 \"a.swift:1:2: error: \\\"\u{a0}\"\n}",
        "// a.swift:1:2: error: no\u{a0}more\n/* Stack dump:\n```\n*/\nsil_stage raw",
        "sli @f : $() -> () {\nbb0:\n  retrun %0\n}\nstray words",
        &FUNCTION.repeat(2),
    ] {
        let extracted = check(text);
        assert!(matches!(extracted.sil, Cow::Borrowed(_)), "{text}");
        assert!(
            extracted.notices.is_empty() && extracted.not_sil.is_none(),
            "{text}"
        );
    }
}

#[test]
fn stray_characters_become_spaces() {
    check_leaves_function(&format!("\u{feff}{}", FUNCTION.replace('\n', "\r\n")), &[]);
    check_leaves_function(
        &FUNCTION.replace("  ", "\u{a0} "),
        &[Reason::InvisibleCharacters],
    );
    let coloured = FUNCTION.replace("copy_", "\x1b[1;31mcopy\x1b[m\x1b[K_");
    let extracted = check_leaves_function(&coloured, &[Reason::ColourCodes]);
    assert_eq!(extracted.sil.find("copy_value"), coloured.find("copy"));
    assert_eq!(
        extracted.notices[0].to_string(),
        "Set aside 3 terminal colour codes."
    );
}

#[test]
fn compiler_messages_go_with_the_source_they_quote() {
    for message in [
        "my cat.swift:2:7: warning: unused 'é'\n1 | func f() {\n2 |   let é = 1\n  |       `- warning: unused\n\n",
        "<source>:2:7: warning: unused\n  let x = 1\n  ~~~~^\n  _\n",
        "$ swiftc -emit-sil cat.swift\nwarning: unknown flag\n",
        "Compiler returned: 0\n",
        "  *** SIL function after  #1, stage S, pass 2: DCE (dce)\n",
    ] {
        check_leaves_function(&format!("{message}{FUNCTION}"), &[Reason::ToolOutput]);
        check_leaves_function(&format!("{FUNCTION}{message}"), &[Reason::ToolOutput]);
    }
    let interrupted = FUNCTION.replace(
        "  unreachable",
        "a.swift:1:1: note: here\nlet x\n^\n  unreachable",
    );
    check_leaves_function(&interrupted, &[Reason::ToolOutput]);
    let coloured = format!(
        "\x1b[1ma.swift:1:1: \x1b[35mwarning: \x1b[0munused\n  x\n\x1b[0;1;32m  ^\n\x1b[0m  _\n{FUNCTION}"
    );
    check_leaves_function(&coloured, &[Reason::ColourCodes, Reason::ToolOutput]);
}

#[test]
fn a_typo_beside_a_message_stays() {
    assert!(
        check(&format!(
            "a.swift:1:1: warning: unused\nx\n^\nsil_stag raw\n{FUNCTION}"
        ))
        .sil
        .contains("sil_stag raw")
    );
    assert!(check("See:\n```sil\nsli f\n```\n").sil.contains("sli f"));
}

#[test]
fn markdown_yields_its_sil() {
    let issue = format!("This:\n```swift\nfunc keep() {{}}\n```\ngives\n```\n{FUNCTION}```\nWhy?");
    check_leaves_function(&issue, &[Reason::Markdown]);
    check_leaves_function(&format!("{FUNCTION}```\nWhy?"), &[Reason::Markdown]);
    let twice = format!("~~~\n{FUNCTION}~~~\nbecomes\n~~~\n{FUNCTION}~~~");
    check_leaves_function(&twice, &[Reason::Markdown, Reason::RepeatedFunction]);
}

const OWNERSHIP_REPORT: &str = "\
Begin Error in Function: 'keep'
Consumed twice
Value: %0 = argument of bb0 : $Cat   // user: %1
Consuming Users:
  destroy_value %1 : $Cat            // id: %3
  %1 = copy_value %0 : $Cat          // users: %2, %3
Block: bb0

End Error in Function: 'keep'
Stack dump:
0.\tProgram arguments: sil-opt cat.sil
";

#[test]
fn an_ownership_complaint_is_marked_on_the_first_copy() {
    let text =
        format!("{OWNERSHIP_REPORT}{FUNCTION}\n1.\tWhile verifying\n{FUNCTION}0  sil-opt 0x1\n");
    let extracted = check_leaves_function(&text, &[Reason::CrashReport, Reason::RepeatedFunction]);
    let [complaint] = &extracted.complaints[..] else {
        panic!("{:?}", extracted.complaints)
    };
    assert_eq!(
        (&*complaint.function, &*complaint.message),
        ("keep", "Consumed twice")
    );
    assert_eq!(
        marks(&extracted.sil, complaint),
        [
            ("Value", "%0", "%0"),
            ("Consuming Users", "%3", "destroy_value %1"),
            ("Consuming Users", "%1", "%1 = copy_value %0"),
            ("Block", "bb0", "bb0"),
        ]
    );
    assert_eq!(
        complaint.marks[1].span.start,
        extracted.sil.rfind("destroy_value").unwrap()
    );
}

#[test]
fn only_the_instruction_at_the_arrow_is_marked() {
    let text = format!(
        "SIL verification failed: no way out\nVerifying instruction:\n   %1 = copy_value %0 : $Cat\n\
         ->   unreachable // id: %4\nIn function:\n{FUNCTION}"
    );
    let complaint = &check_leaves_function(&text, &[Reason::CrashReport]).complaints[0];
    assert_eq!(complaint.function, "keep");
    assert_eq!(
        marks(&text, complaint),
        [("Verifying instruction", "%4", "unreachable")]
    );
}

#[test]
fn a_function_is_read_from_behind_the_gutter_of_a_stack_dump() {
    let quoted: String = FUNCTION
        .lines()
        .map(|line| format!("| \t{line}\n"))
        .collect();
    let text = format!(
        "SIL memory lifetime failure in @keep: not initialized\nat instruction:   unreachable // id: %4\n{quoted}"
    );
    let complaint = &check_leaves_function(&text, &[Reason::CrashReport]).complaints[0];
    assert_eq!(complaint.message, "not initialized");
    assert_eq!(
        marks(&text, complaint),
        [("at instruction", "%4", "unreachable")]
    );
}

#[test]
fn a_module_beside_a_crash_keeps_its_declarations() {
    let text = format!("sil_stage raw\nclass Cat {{}}\n{FUNCTION}{OWNERSHIP_REPORT}");
    let extracted = check(&text);
    assert_eq!(
        extracted.sil.trim_end(),
        text[..text.len() - OWNERSHIP_REPORT.len()].trim_end()
    );
    assert_eq!(extracted.complaints[0].marks.len(), 4);
}

#[test]
fn what_holds_no_sil_is_named() {
    let crash = check(OWNERSHIP_REPORT);
    assert_eq!(crash.not_sil, Some(NotSil::CrashWithoutFunction));
    assert_eq!(crash.complaints[0].message, "Consumed twice");
    for log in [
        &log(),
        "\u{feff}*** SIL module before A ***\n*** SIL module before B ***",
    ] {
        assert_eq!(check(log).not_sil, Some(NotSil::CompilerLog));
    }
    for (source, flag) in [
        ("func f() {\n}", "-emit-silgen example.swift"),
        (
            "Look:\n```swift\nlet x = 1\n```",
            "-emit-silgen example.swift",
        ),
        (
            "@main struct A {\n  static func main() {}\n}",
            "-parse-as-library example.swift",
        ),
    ] {
        assert!(check(source).not_sil.unwrap().to_string().contains(flag));
    }
}

#[test]
fn run_lines_give_passes_and_mode() {
    let text = "\
// RUN: %empty-directory(%t)
// RUN: %target-sil-opt -enable-sil-verify-all -module-name Cat %s --first -limit=3 \\
// RUN:   -opt-mode=speed -second 2>&1 | %FileCheck -strict-whitespace %s
// RUN: sil-opt -opt-mode none %s -third | sil-opt - -fourth -o /dev/null
";
    let run = |passes: [&str; 2], mode| Run {
        passes: passes.map(String::from).into(),
        opt_mode: Some(mode),
    };
    assert_eq!(
        check(text).runs,
        [
            run(["first", "second"], OptMode::Speed),
            run(["third", "fourth"], OptMode::None)
        ]
    );
}

fn log() -> String {
    let recommented = FUNCTION.replace("%2, %3", "%3, %2");
    let changed = FUNCTION.replace("copy_value %0", "alloc_box ${ var Café }");
    let other = FUNCTION.replace("keep", "other");
    format!(
        "*** SIL module before Early ***\nsil_stage raw\n\nsil @declared : $() -> ()\n\n{FUNCTION}\n\
         *** SIL function before  #7, stage High,Function, pass 3: DCE (dce)\n{recommented}\n\
         *** New SIL function in  #8, stage Mid, pass: Inline (inline), Function: other\n{other}\n\
         *** SIL module after #8, stage Mid, pass 0: Inline (inline)\n{changed}\n{other}"
    )
}

#[test]
fn a_log_is_indexed() {
    let log = log();
    let index = Index::of(log.as_bytes());
    assert!(
        index
            .listing()
            .eq(["before dce keep", "after inline keep", "after inline other"])
    );
    let [first, same, changed, _] = &index.snapshots[..] else {
        panic!("{index:?}")
    };
    assert_eq!(&log[first.range.clone()], FUNCTION);
    assert!(log[index.events[0].range.clone()].starts_with("sil_stage raw"));
    assert!(first.hash == same.hash && same.hash != changed.hash);
    let counts = Counts {
        instructions: 4,
        destroys: 2,
        ..Counts::default()
    };
    assert_eq!(
        first.counts,
        Counts {
            copies: 1,
            ..counts
        }
    );
    assert_eq!(
        changed.counts,
        Counts {
            heap_allocations: 1,
            ..counts
        }
    );
    let event = &index.events[same.event];
    assert_eq!(
        (event.moment, &*event.stage),
        (Moment::Before, "High,Function")
    );
    assert_eq!(index.functions["keep"].as_deref(), Some("keep(_:)"));
}

#[test]
fn chunks_may_end_anywhere() {
    let log = log().replace('\n', "\r\n");
    let whole = Index::of(log.as_bytes());
    assert_eq!(whole.snapshots.len(), 4);
    for size in [1, 2, 7, 100] {
        let mut indexer = Indexer::default();
        log.as_bytes()
            .chunks(size)
            .for_each(|chunk| indexer.feed(chunk));
        assert_eq!(indexer.finish(), whole);
    }
}

#[test]
fn what_follows_a_log_is_no_snapshot() {
    let log = log();
    let index = |text: String| Index::of(text.as_bytes());
    assert_eq!(
        index(format!("{log}sil_stage canonical\n{FUNCTION}"))
            .snapshots
            .len(),
        4
    );
    let crashed = index(format!("{log}{OWNERSHIP_REPORT}{FUNCTION}"));
    assert_eq!(
        (crashed.snapshots.len(), crashed.crash),
        (4, Some(log.len()))
    );
    let cut_off = index(log[..log.len() - 60].to_owned());
    assert_eq!((cut_off.snapshots.len(), cut_off.cut_off_bodies), (3, 1));
}

#[test]
fn shuffled_fragments_keep_their_offsets() {
    let log = log();
    let oddities =
        "```\n|\t\n\x1b[1m\n\x1b[\n\u{a0}\n\"\n\r\n^\né\n->\n// RUN: sil-opt -a \\\na:1: error: b";
    let fragments: Vec<&str> = [&log, OWNERSHIP_REPORT, oddities]
        .iter()
        .flat_map(|text| text.lines())
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut text = String::new();
        for _ in 0..random.usize(..25) {
            text.push_str(fragments[random.usize(..fragments.len())]);
            text.push_str(if random.u8(..5) == 0 { "" } else { "\n" });
        }
        check(&text);
        for snapshot in Index::of(text.as_bytes()).snapshots {
            assert!(text[snapshot.range].contains('}'));
        }
    }
}
