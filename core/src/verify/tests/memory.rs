//! Memory lifetime, borrowed memory and the stack.

use expect_test::expect;

use super::{accepts, check, problems, rejects, source};

const OWNED: &str = "(@owned C) -> ()";

/// `%slot` is a stack slot around these lines, and `%0` is owned.
fn in_slot(ty: &str, lines: &str) -> String {
    format!(
        "bb0(%0 : @owned $C):\n %slot = alloc_stack ${ty}\n {lines}\n dealloc_stack %slot\n done"
    )
}

#[test]
fn a_store_says_whether_the_memory_holds_a_value() {
    check(
        OWNED,
        &in_slot("C", "store %0 to [assign] %slot\n destroy_addr %slot"),
        expect![[r#"
            Error: `store` needs `%slot` initialized, but it is uninitialized
              store %0 to [assign] %slot | needs a value here
              %slot = alloc_stack $C | uninitialized from the start
              repair: Change `[assign]` to `[init]`
        "#]],
    );
    let body = "bb0(%0 : @owned $C, %1 : $*C):\n store %0 to [init] %1\n done";
    check(
        "(@owned C, @inout C) -> ()",
        body,
        expect![[r#"
        Error: `store` initializes `%1`, which already holds a value
          store %0 to [init] %1 | the old value would leak
          bb0(%0 : @owned $C, %1 : $*C): | initialized from the start
          repair: Change `[init]` to `[assign]`
    "#]],
    );
}

#[test]
fn a_slot_is_empty_when_it_is_deallocated() {
    check(
        OWNED,
        &in_slot("C", "store %0 to [init] %slot"),
        expect![[r#"
            Error: the value in `%slot` leaks: it is still there at `dealloc_stack`
              dealloc_stack %slot | must be destroyed or taken before this
              store %0 to [init] %slot | initialized from here on
              %slot = alloc_stack $C | the memory comes from here
              repair: Add `destroy_addr %slot`
        "#]],
    );
}

#[test]
fn a_take_on_one_path_leaves_nothing_to_read() {
    let lines = "store %0 to [init] %slot
          cond_br undef, bb1, bb2
        bb1:
          %1 = load [take] %slot
          destroy_value %1
          br bb3
        bb2:
          br bb3
        bb3:
          destroy_addr %slot";
    check(
        OWNED,
        &in_slot("C", lines),
        expect![[r#"
        Error: `destroy_addr` needs `%slot` initialized, but it is uninitialized on some paths
          destroy_addr %slot | needs a value here
          %1 = load [take] %slot | uninitialized from here on
          %slot = alloc_stack $C | the memory comes from here
          path: bb0 bb1 bb3
    "#]],
    );
}

#[test]
fn each_field_has_its_own_lifetime() {
    let half = "%a = struct_element_addr %slot, #Pair.a\n store %0 to [init] %a\n";
    accepts(OWNED, &in_slot("Pair", &format!("{half} destroy_addr %a")));
    check(
        OWNED,
        &in_slot("Pair", &format!("{half} destroy_addr %slot")),
        expect![[r#"
            Error: `destroy_addr` needs part of `%slot` initialized, but it is uninitialized
              destroy_addr %slot | needs a value here
              %slot = alloc_stack $Pair | uninitialized from the start
        "#]],
    );
    let mixed = "%a = struct_element_addr %slot, #Mixed.object\n store %0 to [init] %a\n destroy_addr %slot";
    accepts(OWNED, &in_slot("Mixed", mixed));
}

#[test]
fn conventions_say_what_indirect_arguments_hold_at_the_end() {
    let body = "bb0(%out : $*C, %in : $*C, %inout : $*C):\n destroy_addr %inout\n done";
    check(
        "(@in C, @inout C) -> @out C",
        body,
        expect![[r#"
        Error: `%out` is uninitialized when the function leaves
          return %unit | an `@out` argument must be initialized here
          bb0(%out : $*C, %in : $*C, %inout : $*C): | uninitialized from the start
        Error: the value in `%in` leaks: it is still there when the function leaves
          return %unit | an `@in` argument must be uninitialized here
          bb0(%out : $*C, %in : $*C, %inout : $*C): | initialized from the start
          repair: Add `destroy_addr %in`
        Error: `%inout` is uninitialized when the function leaves
          return %unit | an `@inout` argument must be initialized here
          destroy_addr %inout | uninitialized from here on
          bb0(%out : $*C, %in : $*C, %inout : $*C): | the memory comes from here
          repair: Remove the `destroy_addr`
    "#]],
    );
    accepts(
        "(@in C) -> @out C",
        "bb0(%0 : $*C, %1 : $*C):\n copy_addr [take] %1 to [init] %0\n done",
    );
}

#[test]
fn a_throwing_call_initializes_its_result_only_when_it_returns() {
    let lines = |on_error: &str| {
        format!(
            "destroy_value %0
              try_apply undef(%slot) : $@convention(thin) () -> (@out C, @error any Error), normal bb1, error bb2
            bb1(%1 : $()):
              destroy_addr %slot
              br bb3
            bb2(%2 : @owned $any Error):
              destroy_value %2
              {on_error}
              br bb3
            bb3:"
        )
    };
    accepts(OWNED, &in_slot("C", &lines("")));
    rejects(
        OWNED,
        &in_slot("C", &lines("destroy_addr %slot")),
        "needs `%slot` initialized",
    );
}

#[test]
fn a_case_without_a_payload_needs_no_destroy() {
    let body = "bb0(%0 : $*Optional<C>):
          switch_enum_addr %0, case #Optional.some!enumelt: bb1, case #Optional.none!enumelt: bb2
        bb1:
          %1 = unchecked_take_enum_data_addr %0, #Optional.some!enumelt
          destroy_addr %1
          br bb3
        bb2:
          br bb3
        bb3:
          done";
    accepts("(@in Optional<C>) -> ()", body);
    rejects(
        "(@in Optional<C>) -> ()",
        &body.replace("destroy_addr %1", ""),
        "leaks",
    );
    let none = "destroy_value %0\n inject_enum_addr %slot, #Optional.none!enumelt";
    accepts(OWNED, &in_slot("Optional<C>", none));
}

#[test]
fn memory_that_escapes_is_not_judged() {
    let lines = "destroy_value %0\n %1 = address_to_pointer %slot to $Builtin.RawPointer\n destroy_addr %slot";
    accepts(OWNED, &in_slot("C", lines));
}

#[test]
fn borrowed_memory_does_not_change() {
    let body = "bb0(%0 : @owned $C, %1 : $*C):
          %2 = load_borrow %1
          br bb1(%2)
        bb1(%3 : @reborrow $C):
          store %0 to [assign] %1
          end_borrow %3
          done";
    check(
        "(@owned C, @inout C) -> ()",
        body,
        expect![[r#"
        Error: `store` changes `%1` while its value is borrowed
          store %0 to [assign] %1 | changed here
          %2 = load_borrow %1 | borrowed here
          path: bb0 bb1
    "#]],
    );
    let access = "bb0(%0 : $Int, %1 : $*Int):
          %2 = begin_access [read] [dynamic] %1
          store %0 to [trivial] %2
          end_access %2
          done";
    rejects(
        "canonical (Int, @inout Int) -> ()",
        access,
        "during a `[read]` access",
    );
}

#[test]
fn a_store_borrow_is_only_read_through_its_result() {
    let body = |inside: &str| {
        in_slot(
            "C",
            &format!("%1 = store_borrow %0 to %slot\n {inside}\n end_borrow %1\n destroy_value %0"),
        )
    };
    accepts(OWNED, &body("fix_lifetime %1"));
    rejects(
        OWNED,
        &body("fix_lifetime %slot"),
        "only the result of `store_borrow`",
    );
    rejects(
        OWNED,
        &body("destroy_addr %1"),
        "while its value is borrowed",
    );
    rejects(
        OWNED,
        &body("%2 = store_borrow %0 to %slot\n end_borrow %2"),
        "while its value is borrowed",
    );
}

#[test]
fn the_stack_is_given_back_newest_first_on_every_path() {
    let two = |ends: &str| {
        format!("bb0:\n %0 = alloc_stack $Int\n %1 = alloc_stack $Int\n {ends}\n done")
    };
    check(
        "() -> ()",
        &two("dealloc_stack %0\n dealloc_stack %1"),
        expect![[r#"
            Error: `%0` is deallocated before `%1`, which is above it on the stack
              dealloc_stack %0 | deallocated here
              %1 = alloc_stack $Int | allocated later, so it must go first
              %0 = alloc_stack $Int | allocated here
        "#]],
    );
    rejects(
        "() -> ()",
        &two("dealloc_stack %1"),
        "`%0` is still on the stack",
    );
    rejects(
        "() -> ()",
        &two("dealloc_stack %1\n dealloc_stack %1\n dealloc_stack %0"),
        "deallocated twice",
    );
    let join = |end: &str| {
        format!(
            "bb0:
              %0 = alloc_stack $Int
              cond_br undef, bb1, bb2
            bb1:
              dealloc_stack %0
              br bb3
            bb2:
              br bb3
            bb3:
              {end}"
        )
    };
    accepts("() -> ()", &join("unreachable"));
    check(
        "() -> ()",
        &join("done"),
        expect![[r#"
        Error: `%0` is on the stack on only some paths into `bb3`
          br bb3 | still allocated here
          br bb3 | not allocated here
          %0 = alloc_stack $Int | allocated here
          path: bb0 bb2 bb3
          repair: Add `dealloc_stack %0`
    "#]],
    );
}

#[test]
fn a_slot_used_after_its_deallocation_is_a_warning() {
    let body = "bb0(%0 : $Int):
          %1 = alloc_stack $Int
          dealloc_stack %1
          store %0 to [trivial] %1
          done";
    check(
        "(Int) -> ()",
        body,
        expect![[r#"
        Warning: the stack slot `%1` is used after it is deallocated
          store %0 to [trivial] %1 | used here
          dealloc_stack %1 | deallocated here
          %1 = alloc_stack $Int | allocated here
    "#]],
    );
}

#[test]
fn effects_lines_turn_a_read_of_destroyed_memory_into_a_warning() {
    let ty = "$@convention(thin) (@in_guaranteed C) -> ()";
    let text = source(
        OWNED,
        &in_slot(
            "C",
            &format!("destroy_value %0\n %1 = function_ref @peek : {ty}\n apply %1(%slot) : {ty}"),
        ),
    );
    let verdicts = |effects: &str| {
        let declared = format!("sil @peek : {ty}");
        let found = problems(&text.replace(&declared, &format!("{declared} {effects}"))).1;
        found
            .iter()
            .map(|problem| problem.is_error())
            .collect::<Vec<_>>()
    };
    assert_eq!(verdicts(""), [true]);
    assert_eq!(verdicts("{\n[%0: read v**]\n}"), [false]);
    assert_eq!(verdicts("{\n[global: ]\n}"), [false; 0]);
}

#[test]
fn wrong_qualifiers_in_a_box_or_an_object_are_warnings() {
    let boxed = "bb0(%0 : @owned $C):
          %1 = alloc_box ${ var C }
          %2 = project_box %1, 0
          store %0 to [assign] %2
          destroy_value %1
          done";
    check(
        OWNED,
        boxed,
        expect![[r#"
        Warning: `store` needs `%2` initialized, but it is uninitialized
          store %0 to [assign] %2 | needs a value here
          %1 = alloc_box ${ var C } | uninitialized from here on
          %2 = project_box %1, 0 | the memory comes from here
          repair: Change `[assign]` to `[init]`
    "#]],
    );
    let object = |between: &str| {
        format!(
            "bb0(%0 : @guaranteed $C):
              %1 = ref_element_addr %0, #C.next
              %2 = load [take] %1
              {between}
              store %2 to [assign] %1
              done"
        )
    };
    check(
        "(@guaranteed C) -> ()",
        &object(""),
        expect![[r#"
        Warning: `store` needs `%1` initialized, but it is uninitialized
          store %2 to [assign] %1 | needs a value here
          %2 = load [take] %1 | uninitialized from here on
          %1 = ref_element_addr %0, #C.next | the memory comes from here
          repair: Change `[assign]` to `[init]`
    "#]],
    );
    accepts("(@guaranteed C) -> ()", &object("call @use(%0)"));
}

#[test]
fn a_noncopyable_struct_of_trivial_fields_left_in_memory_is_a_warning() {
    check(
        "(@in Token) -> ()",
        "bb0(%0 : $*Token):\n done",
        expect![[r#"
            Warning: the value in `%0` leaks: it is still there when the function leaves
              return %unit | an `@in` argument must be uninitialized here
              bb0(%0 : $*Token): | initialized from the start
              repair: Add `destroy_addr %0`
        "#]],
    );
}

#[test]
fn a_generic_parameter_hides_a_struct_of_its_name() {
    rejects("<Int> (@in Int) -> ()", "bb0(%0 : $*Int):\n done", "leaks");
}
