use expect_test::expect;

use super::{filecheck_test, read, slice};
use crate::passes::testing::settings;

const MODULE: &str = r#"// RUN: %target-sil-opt %s
sil_stage raw
import Builtin

struct Inner {}
@_eagerMove
class Outer {
  var inner: Inner
}
class Unrelated {}
sil_scope 1 { loc "a.swift":1:1 parent @main : $@convention(thin) (@guaranteed Outer) -> () }
sil_scope 2 { loc "a.swift":2:1 parent 1 }
sil_scope 3 { loc "a.swift":3:1 parent 1 }
sil_global @unused : $Unrelated

sil private [transparent] [ossa] @helper : $@convention(thin) (@guaranteed Outer) -> () {
bb0(%0 : @guaranteed $Outer):
  %1 = tuple ()
  return %1
}

sil [ossa] @main : $@convention(thin) (@guaranteed Outer) -> () {
bb0(%outer : @guaranteed $Outer):
  // CHECK: stale
  %copy = copy_value %outer, loc "a.swift":2:1, scope 2
  %f = function_ref @helper : $@convention(thin) (@guaranteed Outer) -> ()
  %r = apply %f(%copy) : $@convention(thin) (@guaranteed Outer) -> ()
  destroy_value %copy
  br done
done:
  return %r
}

sil_vtable Unrelated {}
"#;

fn cut(text: &str, flags: &str) -> super::Slice {
    let module = read(text).unwrap();
    slice(
        &module,
        module.function_named("main").unwrap(),
        &[settings(flags)],
    )
}

fn test_of(text: &str, flags: &str) -> String {
    let module = read(text).unwrap();
    filecheck_test(
        &module,
        module.function_named("main").unwrap(),
        &settings(flags),
    )
}

#[test]
fn keeps_only_what_the_function_names() {
    expect![[r#"
        sil_stage raw

        import Builtin

        struct Inner {}

        @_eagerMove
        class Outer {
          var inner: Inner
        }

        sil_scope 1 { loc "a.swift":1:1 parent @main : $@convention(thin) (@guaranteed Outer) -> () }

        sil_scope 2 { loc "a.swift":2:1 parent 1 }

        sil [transparent] [ossa] @helper : $@convention(thin) (@guaranteed Outer) -> ()

        sil [ossa] @main : $@convention(thin) (@guaranteed Outer) -> () {
        bb0(%outer : @guaranteed $Outer):
          // CHECK: stale
          %copy = copy_value %outer, loc "a.swift":2:1, scope 2
          %f = function_ref @helper : $@convention(thin) (@guaranteed Outer) -> ()
          %r = apply %f(%copy) : $@convention(thin) (@guaranteed Outer) -> ()
          destroy_value %copy
          br done

        done:
          return %r
        }
    "#]].assert_eq(&cut(MODULE, "-copy-propagation").sil);
}

#[test]
fn keeps_the_body_of_a_callee_if_a_pass_needs_it() {
    let module = MODULE
        .replace("[transparent]", "[always_inline]")
        .replace("sil_stage raw", "sil_stage canonical");
    let part = cut(&module, "-opt-mode=speed -always-inline");
    assert!(
        part.is_faithful && part.sil.contains("%1 = tuple ()"),
        "{}",
        part.sil
    );
    assert!(!cut(&module, "").sil.contains("%1 = tuple ()"));
}

#[test]
fn a_test_expects_the_result_under_any_numbering() {
    expect![[r#"
        // RUN: %target-sil-opt -enable-sil-verify-all -opt-mode=speed -copy-propagation %s | %FileCheck %s

        sil_stage raw

        import Builtin

        struct Inner {}

        @_eagerMove
        class Outer {
          var inner: Inner
        }

        sil_scope 1 { loc "a.swift":1:1 parent @main : $@convention(thin) (@guaranteed Outer) -> () }

        sil_scope 2 { loc "a.swift":2:1 parent 1 }

        sil [transparent] [ossa] @helper : $@convention(thin) (@guaranteed Outer) -> ()

        // CHECK-LABEL: sil {{.*}}@main :
        // CHECK:       [[BB0:bb[0-9]+]]([[V1:%[0-9]+]] : @guaranteed $Outer):
        // CHECK:         [[V2:%[0-9]+]] = function_ref @helper : $@convention(thin) (@guaranteed Outer) -> ()
        // CHECK-NEXT:    [[V3:%[0-9]+]] = apply [[V2]]([[V1]]) : $@convention(thin) (@guaranteed Outer) -> ()
        // CHECK-NEXT:    br [[BB4:bb[0-9]+]]
        // CHECK:       [[BB4]]:
        // CHECK-NEXT:    return [[V3]]
        // CHECK-NEXT:  } // end sil function 'main'
        sil [ossa] @main : $@convention(thin) (@guaranteed Outer) -> () {
        bb0(%outer : @guaranteed $Outer):
          %copy = copy_value %outer, loc "a.swift":2:1, scope 2
          %f = function_ref @helper : $@convention(thin) (@guaranteed Outer) -> ()
          %r = apply %f(%copy) : $@convention(thin) (@guaranteed Outer) -> ()
          destroy_value %copy
          br done

        done:
          return %r
        }
    "#]].assert_eq(&test_of(MODULE, "-opt-mode=speed -copy-propagation"));
}

#[test]
fn nothing_in_the_input_becomes_a_directive() {
    let lines = "%s = string_literal utf8 \"RUN: echo [[x]] {{y}} CHECK-NOT: z\" // RUN: echo\n  %t = alloc_stack $(RUN: Inner, b: Inner)\n  dealloc_stack %t\n  br done";
    let test = test_of(
        &MODULE.replace("br done", lines),
        "-copy-propagation -x;echo",
    );
    assert_eq!(test.matches("RUN:").count(), 1, "{test}");
    assert!(
        !test.contains("CHECK-NOT:") && !test.contains("x;echo"),
        "{test}"
    );
    assert!(
        test.contains(r#""RUN{{[:]}} echo {{\[}}{{\[}}x]] {{\{}}{{\{}}y}} CHECK-NOT{{[:]}} z""#),
        "{test}"
    );
    assert!(read(&test).is_some(), "{test}");
}
