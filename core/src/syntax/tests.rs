use expect_test::{Expect, expect};

use super::{parse, print_module};
use crate::ir::Opcode;
use crate::limits;
use crate::verify::verify_function;

/// In the 6.3 dialect, as the printer lays it out.
const MODERN: &str = r#"sil_stage canonical

import Swift

final class Node { @_hasStorage var next: Node? { get set } }
struct Pair<T> { var first: T; var count: Int }
enum Shape { case dot, line(Int), pair(Node, Node) }

sil_global [let] @origin : $Int = {
  %0 = integer_literal $Builtin.Int64, -1
  %initval = struct $Int (%0)
}

sil @visit : $@convention(thin) <τ_0_0> (@in_guaranteed τ_0_0) -> (Int, @error any Error)

// walk(_:)
sil hidden [ossa] @walk : $@convention(thin) (@owned Node, @guaranteed Shape) -> @owned Node {
[%0: escape -> %r]
bb0(%0 : @owned $Node, %shape : @guaranteed $Shape):
  // Keep it alive.
  %1 = begin_borrow [lexical] %0                  // until the end
  %2 = alloc_stack [var_decl] $Node, var, name "n", loc "a.swift":3:7, scope 2
  %3 = store_borrow %1 to %2
  %4 = function_ref @visit : $@convention(thin) <τ_0_0> (@in_guaranteed τ_0_0) -> (Int, @error any Error)
  try_apply %4<Node>(%3) : $@convention(thin) <τ_0_0> (@in_guaranteed τ_0_0) -> (Int, @error any Error), normal bb1, error bb5

bb1(%5 : $Int):
  end_borrow %3
  dealloc_stack %2
  switch_enum %shape, case #Shape.pair!enumelt: bb2, default bb3

bb2(%6 : @guaranteed $(Node, Node)):
  (%7, %8) = destructure_tuple %6
  %9 = ref_element_addr %7, #Node.next
  %10 = begin_access [read] [dynamic] %9
  %11 = load [copy] %10
  end_access %10
  destroy_value %11
  br bb4(%1)

bb3(%12 : @guaranteed $Shape):
  br bb4(%1)

bb4(%13 : @reborrow $Node):
  %14 = borrowed %13 from (%0)
  end_borrow %14
  return %0

bb5(%15 : @owned $any Error):
  unreachable
  // The end.
} // end sil function 'walk'

sil_vtable Node {
  #Node.deinit!deallocator: @walk
}
"#;

const TYPED: &str = r#"sil [ossa] @swap : $@convention(thin) (@inout Pair<String>, @owned String) -> @owned String {
bb0(%0 : $*Pair<String>, %1 : @owned $String):
  %2 = struct_element_addr %0 : $*Pair<String>, #Pair.first
  %3 = load [take] %2 : $*String
  store %1 to [init] %2 : $*String
  %4 = alloc_box ${ var Int }, var, name "n"
  dealloc_box %4 : ${ var Int }
  cond_br undef, bb1, bb2

bb1:
  return %3 : $String

bb2:
  unreachable
}
"#;

fn in_function(lines: &str) -> String {
    format!(
        "sil @f : $@convention(thin) (Int) -> () {{\nbb0(%0 : $Int):\n  {lines}\n  unreachable\n}}\n"
    )
}

fn reprinted(text: &str) -> String {
    let parsed = parse(text);
    assert!(parsed.is_readable(), "{text}\n{:#?}", parsed.diagnostics);
    print_module(&parsed.module)
}

/// Each message, after its line and the text that it points at.
fn messages(text: &str) -> String {
    let describe = |each: &crate::diagnostic::Diagnostic| {
        let span = each.labels[0].span.expect("a place").range();
        format!(
            "{} `{}`: {}\n",
            text[..span.start].matches('\n').count() + 1,
            &text[span],
            each.message
        )
    };
    parse(text).diagnostics.iter().map(describe).collect()
}

fn check_typos(text: &str, typos: &[(&str, &str)], expected: Expect) {
    let each = typos.iter().map(|(right, wrong)| {
        assert!(text.contains(right), "{right}");
        let found = messages(&text.replacen(right, wrong, 1));
        assert_eq!(found.lines().count(), 1, "{wrong}:\n{found}");
        found
    });
    expected.assert_eq(&each.collect::<String>());
}

#[test]
fn both_dialects_print_back_whole_with_their_comments() {
    for text in [MODERN, TYPED] {
        assert_eq!(reprinted(text), text);
        let module = parse(text).module;
        assert_eq!(
            module
                .definitions()
                .flat_map(|id| verify_function(&module, id))
                .collect::<Vec<_>>(),
            []
        );
    }
}

#[test]
fn a_comment_just_inside_brackets_is_no_part_of_what_they_hold() {
    let clean = "sil [ossa] @f : $@convention(thin) () -> ()\n";
    let commented = "sil [ossa // a\n] @f : $@convention( /* b */ thin // c\n) () -> ()\n";
    assert_eq!(reprinted(commented), clean);
}

#[test]
fn an_open_bracket_finds_no_partner_in_the_next_function() {
    let text = "sil @f : $@convention(thin () -> ()\n// g\nsil @g : $@convention(thin)) () -> ()";
    assert!(
        messages(text).starts_with("1 `(thin`: this `(` is never closed"),
        "{}",
        messages(text)
    );
}

#[test]
fn a_function_knows_its_dialect() {
    let is_typed = |text, name| {
        let module = parse(text).module;
        module
            .func(module.function_named(name).unwrap())
            .function
            .prints_operand_types
    };
    assert!(is_typed(TYPED, "swap") && !is_typed(MODERN, "walk"));
}

#[test]
fn one_typo_costs_one_located_message() {
    let typos = [
        ("begin_borrow", "begin_borow"),
        ("[lexical] %0", "[lexical %0"),
        ("%1 to %2", "%1 %2"),
        ("%1 to %2", "%1 to %22"),
        ("default bb3", "default bb33"),
        ("bb1(%5 : $Int):", "bb1(%5 : Int):"),
        ("bb1(%5 : $Int):", "bb1(%5 : $Int)"),
        ("(%7, %8) =", "(%7, %7) ="),
        ("end_access %10", "end_access"),
        ("%11 = load", "%11 load"),
        ("#Node.next", "Node.next"),
        ("-> @owned Node {", "-> @owned Node"),
        ("(@owned Node, @guaranteed", "(@owned Node @guaranteed"),
        ("} // end sil", "// end sil"),
        ("name \"n\"", "name \"n"),
        ("sil_stage canonical", "sil_stage canonicle"),
        ("struct Pair", "strcut Pair"),
    ];
    check_typos(
        MODERN,
        &typos,
        expect![[r#"
        21 `begin_borow`: there is no instruction `begin_borow`; did you mean `begin_borrow`?
        21 `%0`: expected `]`, found `%0`
        23 `%2`: expected `to`, found `%2`
        23 `%22`: `%22` is not defined in this function
        30 `bb33`: there is no block `bb33` in this function
        27 `Int`: expected a type, such as `$Int`, found `Int`
        27 `)`: expected `:`, found the end of the line
        33 `%7`: `%7` is defined twice; in SSA each value has one definition
        37 `s`: expected a value, such as `%0`, found the end of the line
        36 `load`: expected `=`, found `load`
        34 `Node`: expected a member, such as `#S.x`, found `Node`
        17 `e`: expected `{`, found the end of the line
        17 `@guaranteed`: expected `)`, found `@guaranteed`
        17 `@walk`: this function has no closing `}`
        22 `"`: this string is never closed
        1 `canonicle`: expected `raw`, `canonical` or `lowered`, found `canonicle`
        6 `strcut`: expected a SIL function or a Swift declaration, found `strcut`
    "#]],
    );
}

#[test]
fn errors_on_different_lines_all_show() {
    let text = MODERN
        .replace("end_borrow %3", "end_borrow")
        .replace("return %0", "return 0");
    assert_eq!(messages(&text).lines().count(), 2);
}

#[test]
fn a_misspelt_opcode_comes_with_its_repair() {
    let text = TYPED.replace("dealloc_box", "dealoc_box");
    let repair = parse(&text).diagnostics[0]
        .repair
        .clone()
        .expect("a repair");
    let mut repaired = text.clone();
    repaired.replace_range(repair.changes[0].0.range(), &repair.changes[0].1);
    assert_eq!(repaired, TYPED);
}

#[test]
fn an_unknown_instruction_keeps_its_text_operands_and_successors() {
    let text = "sil @f : $@convention(thin) (Int) -> () {
bb0(%0 : $Int):
  %1 = teleport [far] %0 : $Int to $Bool, \"why\"
  branch_wisely %1, (%0), yes bb1, no bb2

bb1:
  unreachable

bb2:
  unreachable
}
";
    let parsed = parse(text);
    assert!(parsed.is_readable() && parsed.diagnostics.len() == 2);
    assert_eq!(print_module(&parsed.module), text);
    let func = parsed
        .module
        .func(parsed.module.function_named("f").unwrap());
    let last = &func[func.last(func.entry().unwrap()).unwrap()];
    assert_eq!(
        (last.opcode, last.operands.len(), last.successors().count()),
        (Opcode::Unknown, 2, 2)
    );
}

#[test]
fn many_unknown_instructions_do_not_end_the_reading() {
    let lines: Vec<_> = (0..limits::SYNTAX_ERRORS * 2)
        .map(|number| format!("novelty{number} %0"))
        .collect();
    let text = in_function(&lines.join("\n  "));
    assert_eq!(reprinted(&text), text);
}

#[test]
fn what_people_write_loosely_is_read() {
    for (loose, tidy) in [
        (
            "%1 = tuple(%0:$Int,%0 : $Int)",
            "%1 = tuple (%0 : $Int, %0 : $Int)",
        ),
        ("%1 = struct $_Buffer(%0)", "%1 = struct $_Buffer (%0)"),
        ("%1 = load [ trivial ]\n    %0", "%1 = load [trivial] %0"),
        (
            "copy_addr %0 to [initialization] %0",
            "copy_addr %0 to [init] %0",
        ),
        (
            "apply undef (%0) : $@ convention(thin)(Int)->()",
            "apply undef(%0) : $@convention(thin) (Int) -> ()",
        ),
        ("fix_lifetime /* why /* not */ ? */ %0", "fix_lifetime %0"),
        (
            "%1 = metatype $@thin [String:Int?].Type",
            "%1 = metatype $@thin [String : Int?].Type",
        ),
        (
            "%1 = alloc_stack $(@noescape @guaranteed @callee_owned () -> ()) -> ()",
            "%1 = alloc_stack $(@guaranteed @noescape @callee_owned () -> ()) -> ()",
        ),
    ] {
        assert_eq!(reprinted(&in_function(loose)), in_function(tidy));
    }
    assert_eq!(
        reprinted(&TYPED.replace('\n', "\r\n")).replace('\r', ""),
        TYPED
    );
}

#[test]
fn types_print_as_they_were_written() {
    for ty in [
        "*@sil_weak Optional<Node>",
        "@thick (any P & Q).Type",
        "<τ_0_0 where τ_0_0 : P> { var τ_0_0, let Int } <Int>",
        "@callee_guaranteed @substituted <A, B> (@in A) -> @out B for <Int, [Int]>",
        "@yield_once @convention(method) <T where T : ~Copyable> (@inout T) -> @yields @inout T",
        "@convention(witness_method: P) <each T> (@pack_guaranteed Pack{repeat each T}) -> ()",
        "*@opened(\"0\", any P) Self",
        "(label: Int, (Bool, Bool))",
        "InlineArray<3, nonisolated(nonsending) (Int) async throws(Failure) -> Int>",
    ] {
        let text = in_function(&format!("%1 = unchecked_bitwise_cast %0 to ${ty}"));
        assert_eq!(reprinted(&text), text);
    }
}

#[test]
fn a_guaranteed_phi_prints_without_the_borrowed_from_that_it_lacked() {
    let text = MODERN
        .replace("  %14 = borrowed %13 from (%0)\n", "")
        .replace("%14", "%13");
    assert_eq!(reprinted(&text), text);
}

#[test]
fn nesting_past_the_limit_is_refused_by_name() {
    let depth = 100 * limits::NESTING;
    for text in [
        in_function(&format!(
            "%1 = alloc_stack ${}Int{}",
            "Array<".repeat(depth),
            ">".repeat(depth)
        )),
        in_function(&format!("%1 = alloc_stack ${}", "(".repeat(depth))),
        in_function(&format!("%1 = alloc_stack $Int{}", "?".repeat(depth))),
        "struct S { ".repeat(depth),
    ] {
        let found = messages(&text);
        assert!(
            found.lines().count() == 1 && found.contains("nesting limit"),
            "{found}"
        );
    }
}

#[test]
fn reading_stops_at_the_limit_of_errors() {
    let text = in_function(&"load\n  ) ".repeat(limits::SYNTAX_ERRORS * 3));
    assert_eq!(parse(&text).diagnostics.len(), limits::SYNTAX_ERRORS);
}
