use super::{Convention, Facts, Type};
use crate::ir::Module;
use crate::syntax::parse;

const DECLARATIONS: &str = "
class Node { weak var parent: Node? }
struct Point { var x, y: Int; var length: Node { get }; static var shared: Node }
struct Wrapper<T> { var value: T; struct Inner { var items: [T] }; var inner: Inner }
indirect enum Tree { case leaf, branch(Tree) }
struct Handle : ~Copyable { let id: Int }
@_eagerMove struct Eager { var node: Node }
struct Endless { var again: Endless }
protocol Plain : BitwiseCopyable {}
typealias Twice<T> = (T, T)
typealias Circle = Circle
";

/// The canonical forms of these types, as the slots of a function that is generic over `T`, `P` and `N`.
fn read<const COUNT: usize>(types: [&str; COUNT]) -> (Module, [Type; COUNT]) {
    let slots: String = types
        .iter()
        .map(|ty| format!("alloc_stack ${ty}\n"))
        .collect();
    let header = "sil @f : $@convention(thin) <T, P : Plain, N where N : ~Copyable> () -> ()";
    let parsed = parse(&format!(
        "{DECLARATIONS}{header} {{\nbb0:\n{slots}unreachable\n}}"
    ));
    assert_eq!(parsed.diagnostics, []);
    let func = parsed
        .module
        .func(parsed.module.function_named("f").unwrap());
    let found: Vec<_> = func
        .all_values()
        .map(|slot| func.types().object(func.ty(slot)))
        .collect();
    (parsed.module, found.try_into().unwrap())
}

fn facts(ty: &str) -> Facts {
    let (module, [ty]) = read([ty]);
    module.func(module.function_named("f").unwrap()).facts(ty)
}

#[test]
fn triviality_follows_stored_members_and_is_never_guessed() {
    for ty in [
        "Point",
        "Wrapper<Int>.Type",
        "(Int, Bool?)",
        "@convention(thin) () -> ()",
        "Unmanaged<Node>",
        "P",
    ] {
        assert_eq!(facts(ty).trivial, Some(true), "{ty}");
    }
    for ty in [
        "Node",
        "Wrapper<Int>",
        "Tree",
        "Handle",
        "(Mystery, String)",
        "() -> ()",
        "any Error",
        "T",
    ] {
        assert_eq!(facts(ty).trivial, Some(false), "{ty}");
    }
    for ty in ["Mystery", "(Mystery, Int)", "Mystery?", "Endless", "Circle"] {
        assert_eq!(facts(ty).trivial, None, "{ty}");
    }
}

#[test]
fn collections_and_marked_types_are_eager_move() {
    for (ty, lexical) in [
        ("Node", true),
        ("ArraySlice<Int>", true),
        ("String?", false),
        ("[Node]", false),
        ("Eager", false),
    ] {
        assert_eq!(facts(ty).lexical, Some(lexical), "{ty}");
    }
}

#[test]
fn copyability_can_depend_on_generic_arguments() {
    for (ty, copyable) in [
        ("Handle", false),
        ("Handle?", false),
        ("N", false),
        ("Node?", true),
        ("T", true),
    ] {
        assert_eq!(facts(ty).copyable, Some(copyable), "{ty}");
    }
}

#[test]
fn sugar_and_aliases_name_one_type() {
    let (_, [sugared, plain]) = read([
        "Twice<[Swift.Int]?>",
        "(Optional<Array<Int>>, Optional<Array<(Int)>>)",
    ]);
    assert_eq!(sugared, plain);
}

#[test]
fn members_are_seen_through_their_owners_arguments() {
    let (module, [wrapper, node, inner, items]) =
        read(["Wrapper<Node>", "Node", "Wrapper<Node>.Inner", "[Node]"]);
    let types = &module.types;
    assert_eq!(types.field_types(wrapper), Some(vec![node, inner]));
    assert_eq!(types.field_types(inner), Some(vec![items]));
    assert_eq!(
        types.display(types.member_type(node, types.symbol("Node.parent"))),
        "@sil_weak Optional<Node>"
    );
}

#[test]
fn a_signature_lists_indirect_results_first_and_takes_generic_arguments() {
    let function = "@convention(thin) <A, E> (@in A, @guaranteed Node) -> (@owned Node, @out A, Int, @error_indirect E)";
    let (module, [function, point, tree]) = read([function, "Point", "Tree"]);
    let types = &module.types;
    let signature = types.signature(function, &[point, tree]).unwrap();
    let arguments: Vec<_> = signature
        .arguments
        .iter()
        .map(|each| (each.convention, types.display(each.ty)))
        .collect();
    use Convention::*;
    assert_eq!(
        arguments,
        [
            (Out, "*Point"),
            (Out, "*Tree"),
            (In, "*Point"),
            (Guaranteed, "Node")
        ]
    );
    assert_eq!(
        (signature.indirect_results, types.display(signature.result)),
        (2, "(Node, Int)")
    );
}

#[test]
fn types_differ_only_where_the_text_proves_it() {
    for (left, right, differ) in [
        ("Int", "Bool", true),
        ("[Int]", "[Node]", true),
        ("(Int, Int)", "(Int, Int, Int)", true),
        ("(a: Int, b: Int)", "(Int, Int)", false),
        ("T.Element", "Int", false),
        ("@thick Node.Type", "Node.Type", false),
    ] {
        let (module, [first, second]) = read([left, right]);
        assert_eq!(
            module.types.differ(first, second),
            differ,
            "{left} and {right}"
        );
    }
}
