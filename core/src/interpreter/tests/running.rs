use expect_test::{Expect, expect};

use super::{function, read};
use crate::interpreter::*;
use crate::syntax::Detail;

fn machine(sil: &str, script: Script) -> Machine {
    let module = read(sil);
    Machine::finished(&module, module.function_named("f").unwrap(), script, FUEL)
}

/// Expects the events of `@f` but for `free`, then how and where a run that does not finish ends.
fn check_run(sil: &str, expected: Expect) {
    let mut machine = machine(sil, Script::default());
    let outcome = machine.run().clone();
    let events = machine
        .events()
        .iter()
        .filter(|event| event.kind != EventKind::Free);
    let mut lines: Vec<_> = events.map(|event| event.text.clone()).collect();
    if let Some(at) = outcome.at.filter(|_| outcome.ending != Ending::Finished) {
        let row = machine
            .module
            .func(at.function)
            .row_text(at.inst, Detail::Short);
        lines.push(format!("{} at `{}`", outcome.message, row.trim()));
    }
    expected.assert_eq(&lines.join("\n"));
}

#[test]
fn outside_functions_honour_their_conventions() {
    let body = "%0 = call @make()
        call @use(%0)
        %1 = copy_value %0
        call @take(%1)
        call @take(%0)
        call @barrier()";
    check_run(
        &function(body),
        expect![[r#"
        call make()
        alloc C#1
        call use(C#1)
        call take(C#1)
        call take(C#1)
        deinit C#1
        call barrier()
        return ()"#]],
    );
}

#[test]
fn faults_are_located() {
    let after_make = |lines| function(&format!("%0 = call @make()\n{lines}"));
    check_run(
        &after_make("destroy_value %0\n%1 = copy_value %0"),
        expect![[r#"
            call make()
            alloc C#1
            deinit C#1
            use after free: `C#1` is already gone at `%1 = copy_value %0`"#]],
    );
    check_run(
        &after_make("destroy_value %0\ndestroy_value %0"),
        expect![[r#"
        call make()
        alloc C#1
        deinit C#1
        double free: `C#1` is already gone at `destroy_value %0`"#]],
    );
    check_run(
        &after_make(""),
        expect![[r#"
        call make()
        alloc C#1
        return ()
        leak: `C#1` is never released at `return %unit`"#]],
    );
    check_run(
        &after_make(
            "%1 = alloc_stack $C\nstore %0 to [init] %1\ndestroy_addr %1\n%2 = load [copy] %1",
        ),
        expect![[r#"
            call make()
            alloc C#1
            deinit C#1
            uninitialized memory: `%1` holds no value here at `%2 = load [copy] %1`"#]],
    );
    check_run(
        &after_make("%1 = alloc_stack $C\ndealloc_stack %1\nstore %0 to [init] %1"),
        expect![[r#"
            call make()
            alloc C#1
            use after free: `%1` is already gone at `store %0 to [init] %1`"#]],
    );
    check_run(
        &after_make("frobnicate %0"),
        expect![[r#"
        call make()
        alloc C#1
        cannot run `frobnicate`: OSSA Lab does not know this instruction at `frobnicate %0`"#]],
    );
}

#[test]
fn accesses_conflict_only_where_they_overlap() {
    let accessing = |second| {
        function(&format!(
            "%0 = alloc_stack $(Int, Int)
            %1 = begin_access [modify] [static] %0
            %2 = tuple_element_addr %1, 0
            %3 = begin_access [read] [static] %0
            %4 = tuple_element_addr %3, {second}"
        ))
    };
    check_run(&accessing(1), expect!["return ()"]);
    check_run(
        &accessing(0),
        expect![
            "exclusivity conflict: `%0` is already being modified at `%3 = begin_access [read] [static] %0`"
        ],
    );
}

#[test]
fn weak_references_turn_nil_and_unowned_ones_trap() {
    let body = "%0 = alloc_ref $C
        %1 = ref_to_unowned %0 to $@sil_unowned C
        %2 = enum $Optional<C>, #Optional.some!enumelt, %0
        %3 = alloc_stack $@sil_weak Optional<C>
        store_weak %2 to [init] %3
        %4 = load_weak %3
        destroy_value %4
        destroy_value %2
        %5 = load_weak %3
        %6 = strong_copy_unowned_value %1";
    check_run(
        &function(body),
        expect![[r#"
            alloc C#1
            weak load finds C#1
            deinit C#1
            weak load finds nil in place of C#1
            an unowned reference to `C#1` is read after its deinit at `%6 = strong_copy_unowned_value %1`"#]],
    );
}

#[test]
fn a_weak_reference_left_on_the_stack_is_a_leak() {
    let body = "%0 = alloc_ref $C
        %1 = enum $Optional<C>, #Optional.some!enumelt, %0
        %slot = alloc_stack $@sil_weak Optional<C>
        store_weak %1 to [init] %slot
        dealloc_stack %slot";
    check_run(
        &function(body),
        expect![[r#"
        alloc C#1
        leak: the weak reference in `%slot` is never destroyed at `dealloc_stack %slot`"#]],
    );
}

#[test]
fn a_cycle_is_not_a_leak() {
    let body = "%0 = alloc_ref $C
        %1 = ref_element_addr %0, #C.next
        store %0 to [init] %1";
    check_run(
        &function(body),
        expect![[r#"
        alloc C#1
        return ()
        a cycle keeps C#1"#]],
    );
}

#[test]
fn arithmetic_wraps_and_reports_overflow() {
    let body = r#"%0 = integer_literal $Builtin.Int8, 100
        %1 = integer_literal $Builtin.Int1, -1
        %2 = builtin "uadd_with_overflow_Int8"(%0, %0, %1) : $(Builtin.Int8, Builtin.Int1)
        %3 = builtin "sadd_with_overflow_Int8"(%0, %0, %1) : $(Builtin.Int8, Builtin.Int1)
        (%4, %5) = destructure_tuple %3
        %6 = builtin "zext_Int8_Int64"(%4) : $Builtin.Int64
        %7 = builtin "cmp_ult_Int8"(%0, %4) : $Builtin.Int1
        %8 = tuple (%2, %3, %6, %7)
        %9 = function_ref @show : $@convention(thin) (Shown) -> ()
        apply %9(%8) : $@convention(thin) (Shown) -> ()
        cond_fail %5, "overflow""#;
    check_run(
        &function(body),
        expect![[r#"
        call show(((-56, false), (-56, true), 200, true))
        trap: "overflow" at `cond_fail %5, "overflow"`"#]],
    );
}

#[test]
fn methods_and_deinits_come_from_the_dynamic_class() {
    let body = "%0 = alloc_ref $Dog
        %1 = upcast %0 to $Animal
        %2 = class_method %1, #Animal.speak : (Animal) -> () -> (), $@convention(method) (@guaranteed Animal) -> ()
        apply %2(%1) : $@convention(method) (@guaranteed Animal) -> ()
        checked_cast_br Animal in %1 to Dog, bb1, bb2
      bb2(%3 : @owned $Animal):
        unreachable
      bb1(%4 : @owned $Dog):
        destroy_value %4";
    let rest = "class Animal {}
        class Dog : Animal {}
        sil [ossa] @end : $@convention(method) (@owned Dog) -> () {
        bb0(%0 : @owned $Dog):
          call @barrier()
          dealloc_ref %0
          return undef : $()
        }
        sil_vtable Animal { #Animal.speak: @grunt }
        sil_vtable Dog {
          #Animal.speak: @bark
          #Dog.deinit!deallocator: @end
        }";
    check_run(
        &(function(body) + rest),
        expect![[r#"
        alloc Dog#1
        call bark(Dog#1)
        deinit Dog#1
        call barrier()
        return ()"#]],
    );
}

#[test]
fn generic_code_finds_its_witness_through_an_existential() {
    let body = r#"%0 = alloc_stack $any P
        %1 = init_existential_addr %0, $C
        %2 = alloc_ref $C
        store %2 to [init] %1
        %3 = open_existential_addr immutable_access %0 to $*@opened("1", any P) Self
        %4 = function_ref @generic : $@convention(thin) <T where T : P> (@in_guaranteed T) -> ()
        apply %4<@opened("1", any P) Self>(%3) : $@convention(thin) <T where T : P> (@in_guaranteed T) -> ()
        destroy_addr %0"#;
    let rest = "protocol P {}
        sil [ossa] @generic : $@convention(thin) <T where T : P> (@in_guaranteed T) -> () {
        bb0(%0 : $*T):
          %1 = witness_method $T, #P.go : $@convention(witness_method: P) <U where U : P> (@in_guaranteed U) -> ()
          %2 = apply %1<T>(%0) : $@convention(witness_method: P) <U where U : P> (@in_guaranteed U) -> ()
          return %2
        }
        sil_witness_table C: P module main { method #P.go: @goC }";
    check_run(
        &(function(body) + rest),
        expect![[r#"
        alloc C#1
        call goC(C#1)
        deinit C#1
        return ()"#]],
    );
}

#[test]
fn a_coroutine_waits_for_its_caller() {
    let calling = |end| {
        let body = format!(
            "%0 = function_ref @lend : $@yield_once @convention(thin) () -> @yields @guaranteed C
            (%1, %2) = begin_apply %0() : $@yield_once @convention(thin) () -> @yields @guaranteed C
            call @use(%1)
            {end} %2"
        );
        function(&body)
            + "sil [ossa] @lend : $@yield_once @convention(thin) () -> @yields @guaranteed C {
            bb0:
              %0 = alloc_ref $C
              yield %0, resume bb1, unwind bb2
            bb1:
              call @take(%0)
              return undef : $()
            bb2:
              destroy_value %0
              unwind
            }"
    };
    check_run(
        &calling("end_apply"),
        expect![[r#"
        alloc C#1
        call use(C#1)
        call take(C#1)
        deinit C#1
        return ()"#]],
    );
    check_run(
        &calling("abort_apply"),
        expect![[r#"
        alloc C#1
        call use(C#1)
        deinit C#1
        return ()"#]],
    );
}

#[test]
fn a_noncopyable_value_runs_its_deinit_unless_it_is_dropped() {
    let body = "%0 = integer_literal $Builtin.Int64, 7
        %1 = struct $File (%0)
        %2 = struct $File (%0)
        %3 = drop_deinit %1
        destroy_value %3
        destroy_value %2";
    let rest = "struct File : ~Copyable { var number: Builtin.Int64 }
        sil [ossa] @close : $@convention(method) (@owned File) -> () {
        bb0(%0 : @owned $File):
          call @barrier()
          %1 = drop_deinit %0
          destroy_value %1
          return undef : $()
        }
        sil_moveonlydeinit File { @close }";
    check_run(
        &(function(body) + rest),
        expect![[r#"
        deinit File(7)
        call barrier()
        return ()"#]],
    );
}

const THROWS: &str = "sil [ossa] @f : $@convention(thin) (@guaranteed Pair, @inout Optional<C>, Int) -> @error any Error {
    bb0(%0 : @guaranteed $Pair, %1 : $*Optional<C>, %2 : $Int):
      %3 = function_ref @risky : $@convention(thin) (Int) -> @error any Error
      try_apply %3(%2) : $@convention(thin) (Int) -> @error any Error, normal bb1, error bb2
    bb1(%4 : $()):
      return %4
    bb2(%5 : @owned $any Error):
      throw %5
    }";

#[test]
fn arguments_are_made_up_and_choices_can_be_flipped() {
    check_run(
        THROWS,
        expect![[r#"
        alloc C#1
        alloc C#2
        choice 1: `%1`: .none
        choice 2: `%2`: 2
        call risky(2)
        choice 3: `risky`: returns
        return (), leaving .none in @inout
        deinit C#1
        deinit C#2"#]],
    );
    let first = machine(THROWS, Script::default());
    let mut flipped = machine(THROWS, Script::flipping(first.choices(), 2, 1));
    assert_eq!(flipped.run().ending, Ending::Finished);
    assert!(
        flipped
            .events()
            .iter()
            .any(|event| event.text.starts_with("throw any Error#1"))
    );
}

#[test]
fn a_loop_on_undef_ends_by_default() {
    let body = "br bb1\nbb1:\ncond_br undef, bb2, bb3\nbb2:\ncall @barrier()\nbr bb1\nbb3:";
    check_run(
        &function(body),
        expect![[r#"
        choice 1: the branch in `bb1`: bb2
        call barrier()
        choice 2: the branch in `bb1`: bb3
        return ()"#]],
    );
}

#[test]
fn endless_programs_meet_a_limit() {
    check_run(
        &function("br bb1\nbb1:\nbr bb1\nbb2:"),
        expect!["the run went over the limit of 1000000 instructions at `br bb1`"],
    );
    let recursion = "%0 = function_ref @f : $@convention(thin) () -> ()\napply %0() : $@convention(thin) () -> ()";
    check_run(
        &function(recursion),
        expect!["the run went over the limit of 100000 nested calls at `apply %0()`"],
    );
    check_run(
        &function("br bb1\nbb1:\n%0 = alloc_stack $C\ndealloc_stack %0\nbr bb1\nbb2:"),
        expect!["the run went over the limit of 250000 allocations at `%0 = alloc_stack $C`"],
    );
    let doubling =
        "%0 = tuple ()\nbr bb1(%0)\nbb1(%1 : $()):\n%2 = tuple (%1, %1)\nbr bb1(%2)\nbb2:";
    check_run(
        &function(doubling),
        expect!["the run went over the limit of 4096 parts in one value at `%2 = tuple (%1, %1)`"],
    );
}

#[test]
fn a_long_list_is_released_without_recursion() {
    let body = r#"%0 = alloc_ref $C
        %1 = integer_literal $Builtin.Int64, 50000
        %one = integer_literal $Builtin.Int64, 1
        br bb1(%0, %1)
      bb1(%2 : @owned $C, %3 : $Builtin.Int64):
        %4 = alloc_ref $C
        %5 = ref_element_addr %4, #C.next
        store %2 to [init] %5
        %6 = builtin "sub_Int64"(%3, %one) : $Builtin.Int64
        %7 = builtin "cmp_eq_Int64"(%3, %one) : $Builtin.Int1
        cond_br %7, bb3, bb2
      bb2:
        br bb1(%4, %6)
      bb3:
        destroy_value %4"#;
    let mut machine = machine(&function(body), Script::default());
    assert_eq!(machine.run().ending, Ending::Finished);
    assert_eq!(
        machine
            .events()
            .iter()
            .filter(|event| event.kind == EventKind::Free)
            .count(),
        50_001
    );
}

#[test]
fn optimized_code_releases_in_the_order_of_the_executable() {
    let with_effects = |effects| {
        format!(
            "sil_stage canonical
            sil @f : $@convention(thin) () -> () {{
            {effects}
            bb0:
              %0 = alloc_ref $C
              %1 = alloc_ref $C
              strong_release %0
              strong_release %1
              return undef : $()
            }}\n"
        )
    };
    check_run(
        &with_effects(""),
        expect![[r#"
        alloc C#1
        alloc C#2
        deinit C#1
        deinit C#2
        return ()"#]],
    );
    check_run(
        &with_effects("[global: allocate]"),
        expect![[r#"
        alloc C#1
        alloc C#2
        releases that stand together run last to first, as LLVM orders them at -O
        deinit C#2
        deinit C#1
        return ()"#]],
    );
}

#[test]
fn seeking_back_shows_the_heap_as_it_was() {
    let body = "%0 = alloc_ref $C
        %1 = copy_value %0
        %2 = alloc_stack $C
        store %1 to [init] %2
        destroy_addr %2
        dealloc_stack %2
        destroy_value %0";
    let mut machine = machine(&function(body), Script::default());
    assert_eq!(machine.snapshot().objects, []);
    machine.seek(4);
    let Snapshot {
        frames, objects, ..
    } = machine.snapshot();
    assert_eq!(objects[0].count, Some(2));
    assert_eq!(
        objects[1].fields[0].edges,
        [(EdgeKind::Strong, objects[0].id)]
    );
    let next = frames[0].at;
    assert_eq!(
        machine.module.func(next.function).opcode_name(next.inst),
        "destroy_addr"
    );
}

#[test]
fn a_box_needs_a_value_only_if_that_has_a_lifetime() {
    let releasing = |ty| function(&format!("%0 = alloc_box ${{ var {ty} }}\ndestroy_value %0"));
    check_run(
        &releasing("Int"),
        expect![[r#"
        alloc box#1
        return ()"#]],
    );
    check_run(
        &releasing("C"),
        expect![[r#"
        alloc box#1
        uninitialized memory: `box#1` holds no value here at `destroy_value %0`"#]],
    );
}

#[test]
fn an_undefined_callee_is_a_function_without_a_body() {
    let body = "%0 = apply undef() : $@convention(thin) () -> @owned C\ndestroy_value %0";
    check_run(
        &function(body),
        expect![[r#"
        call undef()
        alloc C#1
        deinit C#1
        return ()"#]],
    );
}

#[test]
fn a_deinit_can_run_on_its_own() {
    let module = read(
        "sil [ossa] @$s4main1CCfd : $@convention(method) (@guaranteed C) -> @owned Builtin.NativeObject {
        bb0(%0 : @guaranteed $C):
          %1 = ref_element_addr %0, #C.next
          destroy_addr %1
          %2 = unchecked_ref_cast %0 to $Builtin.NativeObject
          %3 = unchecked_ownership_conversion %2, @guaranteed to @owned
          return %3
        }",
    );
    let deinit = module.function_named("$s4main1CCfd").unwrap();
    let mut machine = Machine::new(module, deinit, Script::default(), FUEL);
    assert_eq!(machine.run().ending, Ending::Finished);
}
