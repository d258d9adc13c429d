use expect_test::expect;

use crate::passes::testing::{check, check_declines, check_narration, read, run, settings};
use crate::trace::Cue;

const SINK: &str = "-code-sinking";

/// An OSSA function of a guaranteed `%g`, an owned `%o` and an address `%a`; `exit` returns.
fn function(body: &str) -> String {
    let exit = "destroy_value %o\n return undef : $()";
    format!(
        "sil [ossa] @f : $@convention(thin) (@guaranteed Pair, @owned Pair, @inout Int) -> () {{
        bb0(%g : @guaranteed $Pair, %o : @owned $Pair, %a : $*Int):\n{}\n}}",
        body.replace("exit", exit)
    )
}

/// `definition` makes `%x` in the entry block, and only the next block uses it.
fn used_below(definition: &str) -> String {
    function(&format!(
        "{definition}\n br bb1\n bb1:\n fix_lifetime %x\n exit"
    ))
}

#[test]
fn a_chain_sinks_to_the_branch_that_uses_it() {
    let sil = function(
        "%x = struct_extract %g, #Pair.a
        %y = copy_value %x
        cond_br undef, bb1, bb2
        bb1:
        call @take(%y)
        br bb3
        bb2:
        unreachable
        bb3:
        exit",
    );
    check(
        SINK,
        &sil,
        expect![[r#"
        @f
          bb0(%g : @guaranteed $Pair, %o : @owned $Pair, %a : $*Int):
        + cond_br undef, bb1, bb2
        + bb1:
          %x = struct_extract %g, #Pair.a
          %y = copy_value %x
        - cond_br undef, bb1, bb2
        - bb1:
          apply %take6(%y)
          br bb3
          bb2:
          unreachable
          bb3:
          destroy_value %o
          return undef
    "#]],
    );
}

const AROUND_A_LOOP: &str = "%x = integer_literal $Builtin.Int1, 0
    br bb1
    bb1:
    br bb2
    bb2:
    cond_br undef, bb3, bb4
    bb3:
    cond_fail %x
    br bb2
    bb4:
    cond_fail %x
    exit";

#[test]
fn climbs_from_the_common_dominator_out_of_a_loop() {
    check_narration(
        SINK,
        &function(AROUND_A_LOOP),
        expect![[r#"
        `bb0` makes `%x` for `bb3` and `bb4`, and the lowest block that dominates those is `bb2`.
        `bb2` is at loop depth 1 and `%x` is made at depth 0, so the search climbs the dominator tree to `bb1`.
        The `integer_literal` that makes `%x` has no effects, so it sinks from `bb0` to the top of `bb1`.
    "#]],
    );
}

#[test]
fn shows_the_dominator_tree_with_loop_depths() {
    let (module, steps) = run(read(&function(AROUND_A_LOOP)), &settings(SINK));
    let func = module.func(module.function_named("f").unwrap());
    let Some(Cue::Tree(nodes)) = steps[1].cues.last() else {
        panic!("the climb shows no tree");
    };
    let lines = nodes.iter().map(|node| {
        let parent = node.parent.map(|parent| func.block_name(parent));
        format!(
            "{} under {parent:?}: {}\n",
            func.block_name(node.block),
            node.note
        )
    });
    expect![[r#"
        bb0 under None: loop depth 0, defined here
        bb1 under Some("bb0"): loop depth 0, best so far
        bb2 under Some("bb1"): loop depth 1
        bb3 under Some("bb2"): loop depth 1, used here
        bb4 under Some("bb2"): loop depth 0, used here
    "#]]
    .assert_eq(&lines.collect::<String>());
}

#[test]
fn never_enters_a_loop() {
    let sil = function(&AROUND_A_LOOP.replace("br bb1\n    bb1:\n", ""));
    check_declines(SINK, &sil, "on every turn of a loop");
}

#[test]
fn never_leaves_a_loop() {
    let body = "br bb1\n bb1:\n %x = struct_extract %g, #Pair.a\n cond_br undef, bb2, bb3
        bb2:\n br bb1\n bb3:\n fix_lifetime %x\n exit";
    check_declines(SINK, &function(body), "its own depth of 1");
}

#[test]
fn stays_above_uses_on_both_branches() {
    let body = "%x = struct_extract %g, #Pair.a\n cond_br undef, bb1, bb2
        bb1:\n fix_lifetime %x\n unreachable\n bb2:\n fix_lifetime %x\n exit";
    check_declines(SINK, &function(body), "different branches");
}

#[test]
fn effects_hold_an_instruction_in_place() {
    for (definition, reason) in [
        ("%x = load [trivial] %a", "reads memory"),
        ("%x = value_metatype $@thick Int.Type, %a", "reads memory"),
        ("%x = call @barrier()", "side effects"),
        ("%x = mark_dependence %a on %g", "from this point on"),
        (
            "%x = an_instruction_from_the_future %a",
            "unknown instruction",
        ),
    ] {
        check_declines(SINK, &used_below(definition), reason);
    }
    let slot = function("%x = alloc_stack $Int\n br bb1\n bb1:\n dealloc_stack %x\n exit");
    check_declines(SINK, &slot, "nesting");
}

#[test]
fn an_opened_type_holds_its_opening() {
    let opened = r#"@opened("00000000-0000-0000-0000-000000000001", any P) Self"#;
    let sil = format!(
        "protocol P : AnyObject {{}}
        sil @f : $@convention(thin) (@guaranteed any P) -> () {{
        bb0(%0 : $any P):
        %1 = open_existential_ref %0 to ${opened}
        %2 = alloc_stack ${opened}
        br bb1
        bb1:
        fix_lifetime %1
        dealloc_stack %2
        return undef : $()\n}}"
    );
    check(SINK, &sil, expect![""]);
}

#[test]
fn stays_inside_a_borrow_scope() {
    let sil = used_below(
        "%b = begin_borrow %o
        %field = struct_extract %b, #Pair.a
        %x = ref_to_raw_pointer %field to $Builtin.RawPointer
        end_borrow %b",
    );
    check_declines(SINK, &sil, "it needs `%b` alive");
}

#[test]
fn an_address_stays_inside_its_objects_scope() {
    let sil = used_below(
        "%c = call @make()
        %b = begin_borrow %c
        %field = ref_element_addr %b, #C.next
        %x = address_to_pointer %field to $Builtin.RawPointer
        end_borrow %b
        destroy_value %c",
    );
    check_declines(SINK, &sil, "it needs `%b` alive");
}

#[test]
fn a_consume_stays_on_every_path() {
    let body = "%c = call @make()
        %x = unchecked_ref_cast %c to $Builtin.NativeObject
        cond_br undef, bb1, bb2
        bb1:\n destroy_value %x\n br bb3\n bb2:\n unreachable\n bb3:\n exit";
    check(
        SINK,
        &function(body),
        expect![[r#"
        @f
          bb0(%g : @guaranteed $Pair, %o : @owned $Pair, %a : $*Int):
          %c = apply %make2()
        - %x = unchecked_ref_cast %c to $Builtin.NativeObject
          cond_br undef, bb1, bb2
          bb1:
        + %x = unchecked_ref_cast %c to $Builtin.NativeObject
          destroy_value %x
          br bb3
          bb2:
          unreachable
          bb3:
          destroy_value %o
          return undef
    "#]],
    );
    let sil = "enum E { case number(Int), object(C) }
        sil [ossa] @f : $@convention(thin) (@owned E) -> () {
        bb0(%0 : @owned $E):
        %x = unchecked_enum_data %0, #E.number!enumelt
        cond_br undef, bb1, bb2
        bb1:\n fix_lifetime %x\n br bb3\n bb2:\n br bb3\n bb3:\n return undef : $()\n}";
    check_declines(SINK, sil, "would leak on the path through `bb2`");
}

#[test]
fn an_allocation_does_not_move_to_the_next_loop() {
    let sil = "sil @f : $@convention(thin) () -> () {
        bb0:\n br bb1
        bb1:\n %x = alloc_ref $C\n cond_br undef, bb1, bb2
        bb2:\n strong_retain %x\n cond_br undef, bb2, bb3
        bb3:\n return undef : $()\n}";
    check_declines(SINK, sil, "must run only once");
}
