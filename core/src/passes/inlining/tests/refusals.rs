use super::*;

#[test]
fn attributes_can_forbid_it() {
    let sil = borrowing("@guaranteed");
    check_declines("-always-inline", &sil, "not being optimized");
    for (old, new, reason) in [
        ("[ossa] @callee", "[Onone] [ossa] @callee", "`[Onone]`"),
        ("[ossa] @callee", "[readonly] [ossa] @callee", "only later"),
        (
            "[ossa] @callee",
            "[_semantics \"array.get_count\"] [ossa] @callee",
            "only later",
        ),
        (
            "[ossa] @caller",
            "[serialized] [ossa] @caller",
            "other modules",
        ),
    ] {
        check_declines(INLINE, &sil.replace(old, new), reason);
    }
    check_declines(
        INLINE,
        &borrowing("").replace("[ossa] @callee", "@callee"),
        "not in OSSA",
    );
}

#[test]
fn what_cannot_be_copied_faithfully_stays() {
    for (line, reason) in [
        ("an_instruction_from_the_future", "does not say enough"),
        (
            "%0 = metatype $@thick @dynamic_self C.Type",
            "dynamic `Self`",
        ),
    ] {
        let sil = module(
            "() -> ()",
            &format!("bb0:\n {line}\n return undef : $()"),
            "apply %f() : TYPE",
        );
        check_declines(INLINE, &sil, reason);
    }
}

/// Function `n` is always-inline, and calls those in `calls(n)`.
fn call_graph(functions: usize, calls: impl Fn(usize) -> Vec<usize>) -> String {
    let ty = "$@convention(thin) () -> ()";
    let function = |number| {
        let calls = calls(number).into_iter().enumerate();
        let calls = calls.map(|(at, callee)| {
            format!("%{at} = function_ref @f{callee} : {ty}\n apply %{at}() : {ty}\n")
        });
        let calls: String = calls.collect();
        format!(
            "sil [always_inline] @f{number} : {ty} {{\nbb0:\n{calls} %r = tuple ()\n return %r\n}}\n"
        )
    };
    (0..functions).map(function).collect()
}

fn narration(sil: &str, function: &str) -> String {
    let (mut optimizer, settings) = (crate::passes::Optimizer::new(read(sil)), settings(INLINE));
    let id = optimizer.module.function_named(function);
    let traces = optimizer.run(&crate::passes::inlining::PASSES[0], &settings, |each| {
        Some(each) == id
    });
    traces[0]
        .1
        .iter()
        .map(|step| step.sentence.as_str())
        .collect()
}

#[test]
fn recursion_is_refused() {
    check_declines(INLINE, &call_graph(2, |_| vec![0]), "calls itself");
    let mutual = call_graph(2, |number| vec![1 - number]);
    assert!(narration(&mutual, "f0").contains("calls itself"));
}

#[test]
fn growth_stops_at_the_limit() {
    let doubling = call_graph(17, |number| {
        number.checked_sub(1).map_or(vec![], |below| vec![below; 2])
    });
    assert!(narration(&doubling, "f15").contains("past the limit of 20000"));
}

#[test]
fn an_invalid_callee_is_never_inlined() {
    let leaking = module(
        "() -> ()",
        "bb0:\n %0 = call @make()\n return undef : $()",
        "apply %f() : TYPE",
    );
    assert!(narration(&leaking, "caller").contains("the callee is not valid"));
}
