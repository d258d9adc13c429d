//! A lit test that runs `sil-opt` on one function, and expects what our passes make of it.
//!
//! lit and FileCheck find their directives anywhere in a line, even in a string literal, and lit
//! hands what follows `RUN:` to a shell. So nothing from the input may read as a directive.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::{optimized, read, slice};
use crate::import::lines;
use crate::ir::{Func, FuncId, Module, Opcode, Row};
use crate::passes;
use crate::settings::{OptMode, Rules, Settings};
use crate::syntax::{Sink, TokenKind};

const LIT_KEYWORDS: [&str; 6] = [
    "RUN",
    "XFAIL",
    "REQUIRES",
    "UNSUPPORTED",
    "ALLOW_RETRIES",
    "DEFINE",
];

pub fn filecheck_test(module: &Module, id: FuncId, settings: &Settings) -> String {
    let (func, part) = (
        module.func(id),
        slice(module, id, std::slice::from_ref(settings)).sil,
    );
    let mut test = String::from("// RUN: %target-sil-opt -enable-sil-verify-all");
    if func.function.prints_operand_types {
        test += " -sil-print-types";
    }
    if settings.opt_mode == OptMode::Speed {
        test += " -opt-mode=speed";
    }
    for pass in settings.passes.iter().filter_map(|flag| passes::find(flag)) {
        _ = write!(test, " -{}", pass.flag);
    }
    test += " %s | %FileCheck %s\n";
    if settings.rules != Rules::Current {
        _ = writeln!(
            test,
            "\n// This expects the optimizer's rules {}.",
            <&str>::from(settings.rules)
        );
    }
    // The test is of the part, so that is what the passes are asked about.
    let after = optimized(read(&part).as_ref().unwrap_or(module), settings);
    let checks = match after.function_named(func.name()) {
        Some(id) => checks(after.func(id)),
        None => format!("// CHECK-NOT: sil {{{{.*}}}}@{} :\n", literal(func.name())),
    };
    let mut was_blank = false;
    for line in ["", ""].into_iter().chain(part.lines()) {
        let code = lines::without_comment(line);
        if lines::opened_function(code) == Some(func.name()) {
            test += &checks;
        }
        if !code.is_empty() || (line.is_empty() && !was_blank) {
            _ = writeln!(test, "{}", defused(code));
            was_blank = code.is_empty();
        }
    }
    test
}

fn checks(func: Func) -> String {
    let mut pattern = Pattern {
        func,
        captures: FxHashMap::default(),
        line: String::new(),
        text: String::new(),
        last: TokenKind::Plain,
    };
    let mut checks = format!(
        "// CHECK-LABEL: sil {{{{.*}}}}@{} :\n",
        literal(func.name())
    );
    for row in func.blocks().flat_map(|block| func.rows(block)) {
        let directive = match row {
            Row::Inst(inst) if func[inst].is_implicit => continue,
            // The compiler prints a blank line above a label, and a comment above these.
            Row::Label(_) => "CHECK:       ",
            Row::Inst(inst)
                if matches!(func.opcode(inst), Opcode::FunctionRef)
                    || func.opcode_name(inst).ends_with("_function_ref") =>
            {
                "CHECK:         "
            }
            Row::Inst(_) => "CHECK-NEXT:    ",
        };
        func.write_row_without_location(row, &mut pattern);
        pattern.flush();
        _ = writeln!(
            checks,
            "// {directive}{}",
            std::mem::take(&mut pattern.line)
        );
    }
    checks
        + &format!(
            "// CHECK-NEXT:  }} // end sil function '{}'\n",
            literal(func.name())
        )
}

/// Writes rows with a FileCheck variable for each value and block, since `sil-opt` renumbers them.
struct Pattern<'a> {
    func: Func<'a>,
    captures: FxHashMap<String, usize>,
    line: String,
    /// Text that is not in `line` yet.
    text: String,
    last: TokenKind,
}

impl Pattern<'_> {
    fn flush(&mut self) {
        self.line += &literal(&std::mem::take(&mut self.text));
        self.last = TokenKind::Plain;
    }
}

impl Sink for Pattern<'_> {
    fn put(&mut self, text: &str, kind: TokenKind) {
        let (name, prefix, expression) = match kind {
            TokenKind::Definition(value) | TokenKind::Use(value)
                if self.func.defining_row(value).is_some() =>
            {
                (self.func.value_name(value), "V", "%[0-9]+")
            }
            TokenKind::Block(block) => (self.func.block_name(block).into(), "BB", "bb[0-9]+"),
            _ => {
                self.last = kind;
                return self.text.push_str(text);
            }
        };
        // A value's name may come in two pieces.
        if self.last == kind {
            return;
        }
        // Three brackets in a row would not read as a bracket and a variable.
        let bracket = self
            .text
            .ends_with('[')
            .then(|| self.text.pop())
            .map_or("", |_| "{{\\[}}");
        self.flush();
        self.last = kind;
        let count = self.captures.len();
        _ = match *self.captures.entry(name).or_insert(count) {
            number if number == count => {
                write!(self.line, "{bracket}[[{prefix}{number}:{expression}]]")
            }
            number => write!(self.line, "{bracket}[[{prefix}{number}]]"),
        };
    }
}

/// Whether a colon after `before` would end a directive.
fn ends_directive(before: &str) -> bool {
    let word = before
        .rsplit(|c: char| !(c.is_ascii_alphanumeric() || "_-{},".contains(c)))
        .next()
        .unwrap_or(before);
    word.contains("CHECK")
        || word.ends_with("COM")
        || LIT_KEYWORDS.iter().any(|keyword| word.ends_with(keyword))
}

/// A pattern that matches just `text`.
fn literal(text: &str) -> String {
    let mut pattern = String::new();
    for (at, character) in text.char_indices() {
        match character {
            '[' | '{'
                if text[at + 1..].starts_with(character) || text[..at].ends_with(character) =>
            {
                _ = write!(pattern, "{{{{\\{character}}}}}")
            }
            ':' if ends_directive(&text[..at]) => pattern += "{{[:]}}",
            _ => pattern.push(character),
        }
    }
    pattern
}

/// The same SIL, with no directive in it.
fn defused(code: &str) -> String {
    let mut outside = lines::outside_strings(code).peekable();
    let mut safe = String::new();
    for (at, character) in code.char_indices() {
        let is_in_string = outside.next_if_eq(&at).is_none();
        match character == ':' && ends_directive(&code[..at]) {
            true if is_in_string => safe += "\\u{3A}",
            true => safe += " :",
            false => safe.push(character),
        }
    }
    safe
}
