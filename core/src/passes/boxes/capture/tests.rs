use expect_test::expect;

use crate::passes::boxes::fixtures::{CAPTURE, borrower, expand, with_box};
use crate::passes::testing::{check, check_declines, check_narration, read, run, settings};
use crate::passes::{Optimizer, find};
use crate::trace::Cue;

const PASS: &str = "-capture-promotion";
const READ: &str = "%seen = load [copy] %inside\n destroy_value %seen";
const WRITE: &str = "%second = copy_value %c\n store %second to [assign] %field";
const END: &str = "destroy_value %closure\n destroy_value %box\n done";

fn around_capture(before: &str, after: &str) -> String {
    with_box(
        &borrower(READ),
        &format!("{before}\n{CAPTURE}\n{after}\n{END}"),
    )
}

fn with_closure_body(body: &str) -> String {
    with_box(&borrower(body), &format!("{CAPTURE}\n{END}"))
}

fn clone_names(sil: &str) -> Vec<String> {
    let (module, _) = run(read(sil), &settings(PASS));
    let names = module
        .definitions()
        .map(|id| module.func(id).name().to_owned());
    names.filter(|name| name.starts_with("$s")).collect()
}

#[test]
fn a_closure_that_only_reads_takes_the_value() {
    check(
        PASS,
        &around_capture(WRITE, ""),
        expect![[r#"
            @f
              bb0(%c : @guaranteed $C):
              %box = alloc_box ${ var C }
              %field = project_box %box, 0
              %first = copy_value %c
              store %first to [init] %field
              %second = copy_value %c
              store %second to [assign] %field
            - %g = function_ref @g
              %copy = copy_value %box
            - %closure = partial_apply [callee_guaranteed] %g(%copy)
            + %15 = project_box %copy, 0
            + %14 = function_ref @$s1gTf2i_n
            + %16 = load [copy] %15
            + destroy_value %copy
            + %closure = partial_apply [callee_guaranteed] %14(%16)
              destroy_value %closure
              destroy_value %box
              %done = tuple ()
              return %done
            @$s1gTf2i_n
            + bb0(%held : @guaranteed $C):
            + %seen = copy_value %held
            + destroy_value %seen
            + %done = tuple ()
            + return %done
        "#]],
    );
}

#[test]
fn each_use_is_narrated() {
    check_narration(
        PASS,
        &around_capture("", ""),
        expect![[r#"
        A closure captures the box `%box`; to learn whether the value inside would do, the pass looks at every use.
        The `project_box` gives `%field`, an address inside the box, so its uses count too.
        `%copy` is the same box as `%box`, so its uses count too.
        The `store` changes what is at `%field`, so it is a write.
        The closure `%closure` captures `%copy`, and its body, `g`, only reads the box.
        No path leads from the closure `%closure` to a write to `%box`, so the value that it sees never changes.
        A new clone of `g` takes the value in `%box` directly, so it needs no `project_box` and no `load` for that.
        The closure `%closure` now runs the clone and captures `%14`, loaded just before it is made.
    "#]],
    );
}

#[test]
fn an_owned_box_becomes_an_owned_value_read_through_a_borrow() {
    let sil = "
        sil [ossa] @g : $FN = (@owned { var Pair }) -> @owned C {
        bb0(%held : @owned ${ var Pair }):
          %inside = project_box %held, 0
          %access = begin_access [read] [dynamic] %inside
          %a = struct_element_addr %access, #Pair.a
          %borrowed = load_borrow %a
          call @use(%borrowed)
          end_borrow %borrowed
          %result = load [copy] %a
          end_access %access
          destroy_value %held
          return %result
        }
        sil [ossa] @f : $@convention(thin) (@owned Pair) -> @owned @callee_owned () -> @owned C {
        bb0(%pair : @owned $Pair):
          %box = alloc_box ${ var Pair }
          %field = project_box %box, 0
          store %pair to [init] %field
          %g = ref @g
          %closure = partial_apply %g(%box) : $FN
          return %closure
        }";
    check(
        PASS,
        &expand(sil),
        expect![[r#"
            @f
              bb0(%pair : @owned $Pair):
              %box = alloc_box ${ var Pair }
            + %8 = project_box %box, 0
              %field = project_box %box, 0
              store %pair to [init] %field
            - %g = function_ref @g
            - %closure = partial_apply %g(%box)
            + %7 = function_ref @$s1gTf2i_n
            + %9 = load [copy] %8
            + destroy_value %box
            + %closure = partial_apply %7(%9)
              return %closure
            @$s1gTf2i_n
            + bb0(%held : @owned $Pair):
            + %12 = begin_borrow %held
            + %14 = struct_extract %12, #Pair.a
            + apply %use7(%14)
            + %13 = struct_extract %12, #Pair.a
            + %result = copy_value %13
            + end_borrow %12
            + destroy_value %held
            + return %result
        "#]],
    );
}

#[test]
fn a_closure_on_the_stack_borrows_a_value_that_outlives_it() {
    let rest = "%g = ref @g
        %closure = partial_apply [callee_guaranteed] [on_stack] %g(%box) : $FN
        %marked = mark_dependence %closure on %box
        destroy_value %marked
        destroy_value %box
        done";
    check(
        PASS,
        &with_box(&borrower(READ), rest),
        expect![[r#"
            @f
              bb0(%c : @guaranteed $C):
              %box = alloc_box ${ var C }
            + %13 = project_box %box, 0
              %field = project_box %box, 0
              %first = copy_value %c
              store %first to [init] %field
            - %g = function_ref @g
            - %closure = partial_apply [callee_guaranteed] [on_stack] %g(%box)
            - %marked = mark_dependence %closure on %box
            + %12 = function_ref @$s1gTf2i_n
            + %14 = load [copy] %13
            + %closure = partial_apply [callee_guaranteed] [on_stack] %12(%14)
            + %marked = mark_dependence %closure on %14
              destroy_value %marked
            + destroy_value %14
              destroy_value %box
              %done = tuple ()
              return %done
            @$s1gTf2i_n
            + bb0(%held : @guaranteed $C):
            + %seen = copy_value %held
            + destroy_value %seen
            + %done = tuple ()
            + return %done
        "#]],
    );
}

#[test]
fn a_generic_closure_gives_up_only_the_box_that_it_can_load() {
    let sil = "
        sil [ossa] @g : $FN = <T> (@guaranteed <U> { var U } <T>, @guaranteed { var Int }) -> @out Int {
        bb0(%out : $*Int, %opaque : @guaranteed $<U> { var U } <T>, %held : @guaranteed ${ var Int }):
          %inside = project_box %held, 0
          %n = load [trivial] %inside
          store %n to [trivial] %out
          done
        }
        sil [ossa] @f : $@convention(thin) <T> (@in T, Int) -> () {
        bb0(%t : $*T, %n : $Int):
          %opaque = alloc_box $<U> { var U } <T>
          %first = project_box %opaque, 0
          copy_addr [take] %t to [init] %first
          %box = alloc_box ${ var Int }
          %second = project_box %box, 0
          store %n to [trivial] %second
          %g = ref @g
          %closure = partial_apply %g<T>(%opaque, %box) : $FN
          destroy_value %closure
          done
        }";
    assert_eq!(clone_names(&expand(sil)), ["$s1gTf2nni_n"]);
}

#[test]
fn a_later_write_in_the_same_block_forbids_it() {
    check_declines(PASS, &around_capture("", WRITE), "further down `bb0`");
}

#[test]
fn a_write_on_one_later_path_forbids_it_and_the_path_is_shown() {
    let after = format!("cond_br undef, bb1, bb2\n bb1:\n br bb3\n bb2:\n {WRITE}\n br bb3\n bb3:");
    let sil = around_capture("", &after);
    check_declines(PASS, &sil, "on the path through `bb0` and `bb2`");
    let (_, steps) = run(read(&sil), &settings(PASS));
    let last = &steps[steps.len() - 1].cues;
    assert!(
        last.iter()
            .any(|cue| matches!(cue, Cue::Path(path) if path.len() == 2))
    );
}

#[test]
fn a_write_too_far_away_to_show_the_path_still_forbids_it() {
    let blocks = (1..crate::limits::PATH_SEARCH + 9).map(|n| format!("br bb{n}\n bb{n}:\n"));
    let sil = around_capture("", &(blocks.collect::<String>() + WRITE));
    check_declines(PASS, &sil, "on a path too long to show");
}

#[test]
fn an_earlier_write_in_a_loop_is_also_a_later_one() {
    let rest = format!(
        "br bb1\n bb1:\n {WRITE}\n {CAPTURE}\n destroy_value %closure\n cond_br undef, bb2, bb3
        bb2:\n br bb1\n bb3:\n destroy_value %box\n done"
    );
    let sil = with_box(&borrower(READ), &rest);
    check_declines(PASS, &sil, "when the loop comes back to `bb1`");
}

#[test]
fn a_write_on_another_branch_does_no_harm() {
    let rest = format!(
        "cond_br undef, bb1, bb2\n bb1:\n {CAPTURE}\n destroy_value %closure\n br bb3
        bb2:\n {WRITE}\n br bb3\n bb3:\n destroy_value %box\n done"
    );
    assert_eq!(
        clone_names(&with_box(&borrower(READ), &rest)),
        ["$s1gTf2i_n"]
    );
}

#[test]
fn a_write_through_any_projection_counts() {
    let write = "%other = project_box %box, 0\n %second = copy_value %c
        store %second to [assign] %other\n %newest = project_box %box, 0";
    check_declines(PASS, &around_capture("", write), "may change the value");
}

#[test]
fn an_address_that_gets_away_forbids_it() {
    let leak = "%pointer = address_to_pointer %field to $Builtin.RawPointer";
    check_declines(
        PASS,
        &around_capture(leak, ""),
        "the `address_to_pointer` uses `%field`",
    );
}

#[test]
fn a_closure_that_writes_keeps_the_box() {
    let sil = with_closure_body("%new = call @make()\n store %new to [assign] %inside");
    check_declines(PASS, &sil, "the `store` in `g` writes to it");
}

#[test]
fn a_closure_that_passes_the_box_on_keeps_it() {
    let sil = with_closure_body("%again = copy_value %held\n destroy_value %again");
    check_declines(PASS, &sil, "the `copy_value` in `g` is not a plain load");
}

#[test]
fn a_reborrowed_load_keeps_the_box() {
    let body = "%seen = load_borrow %inside\n br bb1(%seen)
        bb1(%again : @reborrow $C):\n end_borrow %again";
    check_declines(PASS, &with_closure_body(body), "the `br` in `g`");
}

#[test]
fn a_closure_with_no_body_keeps_the_box() {
    let sil = with_box(
        "sil @g : $FN = (@guaranteed BOX) -> ()",
        &format!("{CAPTURE}\n{END}"),
    );
    check_declines(PASS, &sil, "is not known here");
}

#[test]
fn a_box_captured_twice_stays() {
    let closure = "sil [ossa] @g : $FN = (@guaranteed BOX, @guaranteed BOX) -> () {
        bb0(%a : @guaranteed $BOX, %b : @guaranteed $BOX):\n done\n }";
    let rest = "%g = ref @g\n %copy = copy_value %box
        %closure = partial_apply %g(%copy, %box) : $FN\n destroy_value %closure\n done";
    check_declines(PASS, &with_box(closure, rest), "captures it twice");
}

#[test]
fn two_closures_share_one_clone_and_it_is_shown_beside_the_original() {
    let again = "%copy2 = copy_value %box
        %other = partial_apply [callee_guaranteed] %g(%copy2) : $FN\n destroy_value %other";
    let sil = around_capture("", again);
    assert_eq!(clone_names(&sil), ["$s1gTf2i_n"]);
    let (_, steps) = run(read(&sil), &settings(PASS));
    let mut cues = steps.iter().flat_map(|step| &step.cues);
    assert!(cues.any(|cue| matches!(cue, Cue::Companions(shown)
        if shown.len() == 2 && shown[0].sil.contains("load") && !shown[1].sil.contains("load"))));
}

#[test]
fn a_function_that_has_the_name_of_the_clone_is_left_alone() {
    let sil = around_capture("", "") + "sil @$s1gTf2i_n : $@convention(thin) () -> ()\n";
    assert_eq!(clone_names(&sil), ["$s1gTf2i_n_"]);
}

#[test]
fn an_invalid_closure_is_not_cloned() {
    let mut optimizer = Optimizer::new(read(&with_closure_body("bb1:")));
    let traces = optimizer.run(find(&PASS[1..]).unwrap(), &settings(PASS), |_| true);
    let mut steps = traces.iter().flat_map(|(_, steps)| steps);
    assert!(steps.any(|step| step.sentence.starts_with("`g` cannot be cloned")));
    assert_eq!(optimizer.module.definitions().count(), 2);
}
