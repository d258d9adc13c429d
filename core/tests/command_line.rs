//! The flags and exit statuses of `ossa-opt`.
#![cfg(feature = "cli")]

use std::io::Write;
use std::process::{Command, Stdio};

use ossa::permalink::Permalink;

const COPIES: &str = "sil_stage canonical
class C {}
sil @use : $@convention(thin) (@guaranteed C) -> ()
sil [ossa] @f : $@convention(thin) (@owned C) -> () {
bb0(%0 : @owned $C):
  %1 = copy_value %0
  %2 = function_ref @use : $@convention(thin) (@guaranteed C) -> ()
  %3 = apply %2(%1) : $@convention(thin) (@guaranteed C) -> ()
  destroy_value %1
  destroy_value %0
  cond_br undef, bb1, bb2
bb1:
  return %3
bb2:
  unreachable
}
";

fn leaking() -> String {
    COPIES.replace("  destroy_value %0\n", "")
}

fn scratch_file(name: &str) -> String {
    format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"))
}

/// Asserts the exit status, and gives standard output and standard error.
#[track_caller]
fn ossa_opt(input: &str, words: &[&str], status: i32) -> (String, String) {
    let mut child = Command::new(env!("CARGO_BIN_EXE_ossa-opt"))
        .args(words)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A wrong call ends before it reads.
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    let output = child.wait_with_output().unwrap();
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{out}{errors}");
    (out, errors)
}

#[test]
fn valid_input_is_printed_back() {
    let (out, errors) = ossa_opt(COPIES, &["-"], 0);
    let words = |text: &str| text.split_whitespace().collect::<String>();
    assert!(words(&out).starts_with(&words(COPIES)), "{out}");
    assert_eq!(errors, "");
}

#[test]
fn the_status_tells_invalid_from_unreadable() {
    assert_eq!(ossa_opt(&leaking(), &[], 1).0, "");
    assert!(ossa_opt("sil @f : $", &[], 2).1.contains("-:1:"));
    assert!(
        ossa_opt("", &[&scratch_file("absent.sil")], 2)
            .1
            .contains("cannot read")
    );
    assert!(
        ossa_opt("func f() { print(1) }", &[], 2)
            .1
            .contains("swiftc -emit-silgen")
    );
}

#[test]
fn a_wrong_call_is_refused() {
    for words in [
        &["-no-such-pass"][..],
        &["-rules=later"],
        &["--run", "absent"],
        &["--run", "f", "--check"],
        &["--run", "f", "--choose", "0=bb1"],
        &["--run", "f", "--choose", "1=bb9"],
        &["--run", "f", "--choose", "2=bb1"],
        &["--against", "other.sil"],
        &["--list-snapshots"],
    ] {
        assert!(
            ossa_opt(COPIES, words, 2).1.starts_with("error"),
            "{words:?}"
        );
    }
}

#[test]
fn passes_take_one_dash_or_two_and_can_explain() {
    let (optimized, _) = ossa_opt(COPIES, &["-copy-propagation", "-module-name", "m"], 0);
    assert!(!optimized.contains("copy_value"));
    let (explained, _) = ossa_opt(COPIES, &["--copy-propagation", "--explain"], 0);
    assert!(explained.starts_with("// -copy-propagation on @f") && explained.ends_with(&optimized));
    let path = scratch_file("optimized.sil");
    assert_eq!(
        ossa_opt(COPIES, &["-copy-propagation", "-o", &path], 0).0,
        ""
    );
    assert_eq!(std::fs::read_to_string(path).unwrap(), optimized);
}

#[test]
fn what_is_not_sil_is_set_aside() {
    let (out, notes) = ossa_opt(&format!("```sil\n{COPIES}```\n"), &[], 0);
    assert!(out.contains("copy_value") && notes.contains("Markdown"));
    let lit_test = format!("// RUN: %target-sil-opt -copy-propagation %s\n{COPIES}");
    assert!(ossa_opt(&lit_test, &[], 0).0.contains("copy_value"));
}

#[test]
fn a_run_prints_its_events_and_where_it_went_wrong() {
    assert!(
        ossa_opt(COPIES, &["--run", "f"], 0)
            .0
            .contains("\ncall use(C#1)\ndeinit C#1\n")
    );
    assert!(
        ossa_opt(COPIES, &["--run", "f", "--choose", "1=bb2"], 1)
            .1
            .contains("-:15:3")
    );
    assert!(
        ossa_opt(COPIES, &["--run", "f", "--fuel", "2"], 2)
            .1
            .contains("limit of 2 instructions")
    );
    assert!(
        ossa_opt(&leaking(), &["--run", "f"], 1)
            .1
            .contains("`C#1` is never released")
    );
}

#[test]
fn the_check_compares_passes_or_texts() {
    let (out, _) = ossa_opt(COPIES, &["-copy-propagation", "--check"], 0);
    assert_eq!(out, "@f: the same (2 runs, all choices)\n");
    let (out, _) = ossa_opt(COPIES, &["--check", "--function", "f", "--runs", "1"], 0);
    assert_eq!(out, "@f: the same (1 run, not all choices)\n");
    assert!(
        ossa_opt(COPIES, &["--check"], 0)
            .0
            .starts_with("not checked")
    );
    let path = scratch_file("edited.sil");
    std::fs::write(&path, COPIES.replace("@use", "@other")).unwrap();
    let (out, _) = ossa_opt(COPIES, &["--check", "--against", &path], 1);
    assert!(out.starts_with("@f: different") && out.contains("  + call other(C#1)"));
}

#[test]
fn a_link_holds_the_text_and_the_passes_in_order() {
    let words = [
        "-code-sinking",
        "-copy-propagation",
        "-code-sinking",
        "--link",
        "lab/index.html#old",
    ];
    let (out, _) = ossa_opt(COPIES, &words, 0);
    let fragment = out.trim_end().strip_prefix("lab/index.html#").unwrap();
    let link = Permalink::from_fragment(fragment).unwrap().unwrap();
    assert_eq!(link.text, COPIES);
    assert_eq!(
        link.pipeline.settings.passes,
        ["code-sinking", "copy-propagation", "code-sinking"]
    );
}

#[test]
fn a_log_is_listed_and_not_parsed() {
    let body = &COPIES[COPIES.find("sil [ossa]").unwrap()..];
    let log = format!(
        "  *** SIL function after  #1, stage High, pass 2: CopyPropagation (copy-propagation)\n{body}"
    );
    assert_eq!(
        ossa_opt(&log, &["--list-snapshots"], 0).0,
        "after copy-propagation f\n"
    );
    assert!(
        ossa_opt(&log.repeat(2), &[], 2)
            .1
            .contains("--list-snapshots")
    );
}
