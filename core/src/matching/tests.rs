use expect_test::{Expect, expect};

use super::Matching;
use crate::passes::testing::read;
use crate::syntax::Detail;

fn function(body: &str) -> String {
    format!(
        "sil [ossa] @f : $@convention(thin) (@owned C, @owned C, Builtin.Int1) -> () {{\nbb0(%0 : @owned $C, %1 : @owned $C, %2 : $Builtin.Int1):\n{body}\n}}"
    )
}

/// Lists each old row that is gone, moved or reads differently, and each new one.
fn check(old: &str, new: &str, expected: Expect) {
    let modules = [old, new].map(|body| read(&function(body)));
    let [old, new] = modules
        .each_ref()
        .map(|module| module.func(module.function_named("f").unwrap()));
    let matching = Matching::between(old, new);
    let mut report = String::new();
    for row in old.blocks().flat_map(|block| old.rows(block)) {
        let was = old.row_text(row, Detail::Short);
        report += &match matching
            .new_row(row)
            .map(|row| new.row_text(row, Detail::Short))
        {
            None => format!("- {was}\n"),
            Some(is) if matching.has_moved(row) => format!("{was} moves as {is}\n"),
            Some(is) if is != was => format!("{was} is {is}\n"),
            Some(_) => continue,
        };
    }
    for row in new
        .blocks()
        .flat_map(|block| new.rows(block))
        .filter(|&row| matching.old_row(row).is_none())
    {
        report += &format!("+ {}\n", new.row_text(row, Detail::Short));
    }
    expected.assert_eq(&report);
}

#[test]
fn a_removed_copy_does_not_disguise_its_users() {
    check(
        "%3 = copy_value %0\n%4 = begin_borrow %3\n%5 = ref_element_addr %4, #C.next\nend_borrow %4\ndestroy_value %3\ndestroy_value %0\nunreachable",
        "%3 = begin_borrow %0\n%4 = ref_element_addr %3, #C.next\nend_borrow %3\ndestroy_value %0\nunreachable",
        expect![[r#"
            - %3 = copy_value %0
            %4 = begin_borrow %3 is %3 = begin_borrow %0
            %5 = ref_element_addr %4, #C.next is %4 = ref_element_addr %3, #C.next
            end_borrow %4 is end_borrow %3
            - destroy_value %3
        "#]],
    );
}

#[test]
fn the_destroy_moves_and_not_what_it_passes() {
    check(
        "%3 = tuple ()\ndestroy_value %0\ndestroy_value %1\nreturn %3",
        "destroy_value %1\ndestroy_value %0\n%5 = tuple ()\nreturn %5",
        expect![[r#"
            %3 = tuple () is %5 = tuple ()
            destroy_value %0 moves as destroy_value %0
            destroy_value %1 moves as destroy_value %1
            return %3 is return %5
        "#]],
    );
}

#[test]
fn blocks_are_known_by_content_and_by_the_edges_to_them() {
    check(
        "cond_br %2, bb1, bb2\nbb1:\nfix_lifetime %0\nbr bb3\nbb2:\nbr bb3\nbb3:\ndestroy_value %1\nunreachable",
        "cond_br %2, bb2, bb1\nbb1:\nbr bb3\nbb2:\nfix_lifetime %0\ndestroy_value %1\nbr bb3\nbb3:\nunreachable",
        expect![[r#"
            cond_br %2, bb1, bb2 is cond_br %2, bb2, bb1
            bb1: is bb2:
            bb2: is bb1:
            destroy_value %1 moves as destroy_value %1
        "#]],
    );
}

#[test]
fn a_destroy_of_another_value_is_another_destroy() {
    check(
        "destroy_value %0\nunreachable",
        "destroy_value %1\nunreachable",
        expect![[r#"
            - destroy_value %0
            + destroy_value %1
        "#]],
    );
}

#[test]
fn a_lowered_destroy_is_known_by_its_operand() {
    check(
        "destroy_value %0\ndestroy_value %1\nunreachable",
        "strong_release %1\nunreachable",
        expect![[r#"
            - destroy_value %0
            destroy_value %1 is strong_release %1
        "#]],
    );
}

#[test]
fn a_changed_flag_or_literal_is_a_rewrite() {
    check(
        "%3 = integer_literal $Builtin.Int64, 1\n%4 = move_value [lexical] %0\ndestroy_value %4\nunreachable",
        "%8 = integer_literal $Builtin.Int64, 2\n%9 = move_value %0\ndestroy_value [dead_end] %9\nunreachable",
        expect![[r#"
            %3 = integer_literal $Builtin.Int64, 1 is %8 = integer_literal $Builtin.Int64, 2
            %4 = move_value [lexical] %0 is %9 = move_value %0
            destroy_value %4 is destroy_value [dead_end] %9
        "#]],
    );
}
