//! Each fixture marks what it expects in comments, on the instructions themselves.

use super::{Location, Path};
use crate::ir::{Func, Inst};
use crate::passes::testing::read;

/// Asserts that `describe` gives each instruction's comment, and nothing for those that have none.
fn check_comments(sil: &str, describe: impl Fn(Func, Inst) -> Option<String>) {
    let module = read(sil);
    let func = module.func(module.function_named("f").expect("a function @f"));
    for inst in func.all_insts() {
        let comment = module.text(func[inst].comments.after);
        let expected = comment.trim_start_matches(['/', ' ']).trim();
        let line = module.text(func[inst].span);
        assert_eq!(describe(func, inst).unwrap_or_default(), expected, "{line}");
    }
}

/// Checks which instructions may write the memory at `%watched`.
fn check_writes(sil: &str) {
    check_comments(sil, |func, inst| {
        let watched = func
            .all_values()
            .find(|&it| func.value_name(it) == "%watched")?;
        Location::of(func, watched)
            .may_be_written_by(inst)
            .then(|| "writes".into())
    });
}

const CALLEES: &str = "
sil @pure : $() -> () {
[global: ]
}
sil @impure : $() -> () {
[global: read,deinit_barrier]
}
sil @sets_b : $(@inout Pair) -> () {
[%0: read v**, write s1.v**]
[global: ]
}
";

#[test]
fn finds_deinit_barriers() {
    let sil = "
sil_global @shared : $Builtin.Int1
sil [ossa] @f : $(UnsafeRawPointer, @inout @sil_weak Optional<C>, @guaranteed C) -> () {
bb0(%raw : $UnsafeRawPointer, %weak : $*@sil_weak Optional<C>, %c : @guaranteed $C):
  %pointer = struct_extract %raw, #UnsafeRawPointer._rawValue
  %address = pointer_to_address %pointer to $*Builtin.Int1
  %a = load [trivial] %address  // Pointer
  %global = global_addr @shared : $*Builtin.Int1
  store %a to [trivial] %global  // Global
  %strong = load_weak %weak  // WeakReference
  destroy_value %strong
  %property = ref_element_addr %c, #C.next
  %next = load [copy] %property
  destroy_value %next
  %sum = builtin \"add_Int1\"(%a, %a) : $Builtin.Int1
  %fence = builtin \"fence_seqcst\"() : $()  // Builtin
  %pure = function_ref @pure : $@convention(thin) () -> ()
  apply %pure() : $@convention(thin) () -> ()
  %impure = function_ref @impure : $@convention(thin) () -> ()
  apply %impure() : $@convention(thin) () -> ()  // Callee
  %barrier = function_ref @barrier : $@convention(thin) () -> ()
  apply %barrier() : $@convention(thin) () -> ()  // UnknownEffects
  apply undef() : $@convention(thin) () -> ()  // UnknownCallee
  return %fence
}";
    check_comments(&format!("{sil}{CALLEES}"), |func, inst| {
        func.deinit_barrier(inst).map(|cause| format!("{cause:?}"))
    });
}

#[test]
fn a_call_writes_only_the_fields_that_its_effects_name() {
    let sil = "
sil [ossa] @f : $(@inout Pair) -> () {
bb0(%pair : $*Pair):
  %watched = struct_element_addr %pair, #Pair.a
  %sets_b = function_ref @sets_b : $@convention(thin) (@inout Pair) -> ()
  apply %sets_b(%pair) : $@convention(thin) (@inout Pair) -> ()
  apply undef(%pair) : $@convention(thin) (@in_guaranteed Pair) -> ()
  apply undef(%pair) : $@convention(thin) (@inout Pair) -> ()  // writes
  %done = apply undef() : $@convention(thin) () -> ()
  return %done
}";
    check_writes(&format!("{sil}{CALLEES}"));
}

#[test]
fn any_unknown_call_may_write_memory_that_escapes() {
    let sil = "
sil [ossa] @f : $(@inout C) -> () {
bb0(%watched : $*C):
  %pointer = address_to_pointer %watched to $Builtin.RawPointer
  apply undef(%pointer) : $@convention(thin) (Builtin.RawPointer) -> ()  // writes
  %pure = function_ref @pure : $@convention(thin) () -> ()
  apply %pure() : $@convention(thin) () -> ()
  %done = apply undef() : $@convention(thin) () -> ()  // writes
  return %done
}";
    check_writes(&format!("{sil}{CALLEES}"));
}

#[test]
fn a_local_object_is_safe_from_calls_but_not_from_its_destroy() {
    check_writes(
        "
sil [ossa] @f : $() -> () {
bb0:
  %object = alloc_ref $C
  %borrow = begin_borrow %object
  %watched = ref_element_addr %borrow, #C.next
  %done = apply undef() : $@convention(thin) () -> ()
  end_borrow %borrow  // writes
  destroy_value %object  // writes
  return %done
}",
    );
}

#[test]
fn a_dynamic_read_access_shelters_a_property() {
    check_writes(
        "
sil [ossa] @f : $(@guaranteed C) -> () {
bb0(%object : @guaranteed $C):
  %property = ref_element_addr %object, #C.next
  %watched = begin_access [read] [dynamic] %property
  apply undef() : $@convention(thin) () -> ()
  end_access %watched
  %done = apply undef() : $@convention(thin) () -> ()  // writes
  return %done
}",
    );
}

#[test]
fn a_merged_path_stands_for_both() {
    let paths = [
        "",
        "s0",
        "s1.c0",
        "e1.c2.v**",
        "c*.s0",
        "v**.c*.v**",
        "0.x",
        "ct.i*.s0",
        "**",
    ]
    .map(Path::parse);
    for left in paths {
        for right in paths {
            let merged = left.merged(right);
            assert!(
                left.is_within(merged) && right.is_within(merged),
                "{left:?} and {right:?}"
            );
            assert_eq!(left.may_overlap(right), right.may_overlap(left));
        }
    }
    assert!(!Path::parse("s0.v**").may_overlap(Path::parse("s1")));
}
