use std::rc::Rc;

use super::*;
use crate::interpreter::{Bounds, Verdict, check};
use crate::passes::testing::{read, settings};
use crate::passes::{self, Optimizer};
use crate::syntax::{parse, print_module};

#[test]
fn a_text_past_the_size_limit_is_not_read() {
    let parsed = parse(&" ".repeat(SOURCE_BYTES + 1));
    assert!(parsed.diagnostics[0].message.contains("size limit"));
    assert!(parsed.module.source.is_empty());
}

#[test]
fn inlining_stops_at_the_limit_of_a_module() {
    let ty = "$@convention(thin) () -> ()";
    let (size, end) = (INLINED_CALLEE - 2, "%done = tuple ()\nreturn %done\n}");
    let text = format!(
        "sil [always_inline] @large : {ty} {{\n{}{end}
        sil @f : {ty} {{\n%large = function_ref @large : {ty}\n{}{end}",
        "debug_step\n".repeat(size),
        format!("apply %large() : {ty}\n").repeat(INLINED_MODULE / size + 5),
    );
    let (mut optimizer, pass) = (Optimizer::new(read(&text)), passes::find("always-inline"));
    let traces = optimizer.run(pass.unwrap(), &settings("-opt-mode=speed"), |_| true);
    let mut steps = traces.iter().flat_map(|(_, steps)| steps);
    assert!(steps.any(|step| step.sentence.contains("past the limit of 500000")));
    let module = &optimizer.module;
    let sizes = module
        .definitions()
        .map(|id| module.func(id).all_insts().count());
    assert!(sizes.sum::<usize>().abs_diff(INLINED_MODULE) < 2 * INLINED_CALLEE);
}

/// Work for each pass, whose lifetimes span `length` blocks. Each block takes an owned phi.
fn chain(length: usize) -> String {
    let links: String = (0..length)
        .map(|n| format!("br bb{0}(%link{n})\nbb{0}(%link{0} : @owned $C):\n", n + 1))
        .collect();
    format!(
        "sil_stage canonical
        sil private [ossa] @closure : $@convention(thin) (@guaranteed {{ var C }}) -> () {{
        bb0(%box : @closureCapture @guaranteed ${{ var C }}):
          %done = tuple ()
          return %done
        }}
        sil [always_inline] [ossa] @small : $@convention(thin) () -> () {{
          %done = tuple ()
          return %done
        }}
        sil [ossa] @f : $@convention(thin) (Builtin.Int1) -> @owned C {{
        bb0(%flag : $Builtin.Int1):
          %small = function_ref @small : $@convention(thin) () -> ()
          %done = apply %small() : $@convention(thin) () -> ()
          %value = call @make()
          %link0 = copy_value %value
          %held = call @make()
          %copy = copy_value %held
          %keeper = move_value %copy
          %box = alloc_box ${{ var C }}
          %inside = project_box %box, 0
          %boxed = call @make()
          store %boxed to [init] %inside
          %body = function_ref @closure : $@convention(thin) (@guaranteed {{ var C }}) -> ()
          %shared = copy_value %box
          %closure = partial_apply [callee_guaranteed] %body(%shared) : $@convention(thin) (@guaranteed {{ var C }}) -> ()
          %slot = alloc_stack $C
          %stored = call @make()
          store %stored to [init] %slot
          %temporary = alloc_stack $C
          copy_addr %slot to [init] %temporary
          %loaded = load [take] %temporary
          %bits = builtin \"xor_Int1\"(%flag, %flag) : $Builtin.Int1
          {links}
          cond_br %flag, yes, no
        yes:
          cond_fail %bits, \"never\"
          br last
        no:
          br last
        last:
          destroy_value %loaded
          dealloc_stack %temporary
          destroy_addr %slot
          dealloc_stack %slot
          destroy_value %closure
          destroy_value %box
          destroy_value %value
          destroy_value %held
          destroy_value %keeper
          return %link{length}
        }}"
    )
}

/// WebAssembly has a stack of 1 MB.
#[test]
fn a_chain_of_100_000_blocks_fits_a_small_stack_and_outgrows_the_trace() {
    let work = || {
        let (module, settings) = (read(&chain(100_000)), settings("-opt-mode=speed"));
        let (id, mut input) = (module.function_named("f").unwrap(), Optimizer::new(module));
        assert_eq!(*input.problems(id), []);
        let mut reached_limit = false;
        for pass in passes::all() {
            let mut output = input.clone();
            let traces = output.run(pass, &settings, |each| each == id);
            let steps = &traces[0].1;
            assert!(
                output.module.func(id).function.is_changed(),
                "{}",
                pass.flag
            );
            assert_eq!(*output.problems(id), [], "{}", pass.flag);
            assert!(steps.len() <= TRACE_STEPS + 1);
            if steps.len() > TRACE_STEPS && !std::mem::replace(&mut reached_limit, true) {
                assert!(
                    steps[TRACE_STEPS]
                        .sentence
                        .contains("limit of 100000 steps")
                );
                assert!(print_module(&output.module).contains("bb100000("));
                let [before, after] = [&input, &output].map(|it| Rc::new(it.module.clone()));
                let bounds = Bounds {
                    runs: 1,
                    ..Bounds::default()
                };
                let report = check(&before, &after, "f", bounds);
                assert!(
                    matches!(report.verdict, Verdict::Same | Verdict::DeinitsMoved(_)),
                    "{report}"
                );
            }
        }
        assert!(reached_limit);
    };
    let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(work);
    thread.unwrap().join().unwrap();
}
