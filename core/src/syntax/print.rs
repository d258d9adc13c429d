//! Writes functions and modules, with their comments, in the dialect that they came in.

use cranelift_entity::EntitySet;

use super::{Detail, Sink, TokenKind};
use crate::diagnostic::Span;
use crate::import::lines;
use crate::ir::{Comments, Definition, Func, Item, Module, Row, Value};

/// Where Swift's printer puts the comment that ends a line.
const COMMENT_COLUMN: usize = PADDING.len();
const PADDING: &str = "                                                  ";

/// Text is handed on in pieces of about this many bytes.
const PIECE: usize = 32 << 10;

pub fn print_module(module: &Module) -> String {
    let mut text = String::with_capacity(module.source.len() + module.source.len() / 8);
    write_module(module, &mut |piece| text.push_str(piece));
    text
}

/// Prints without ever holding the whole text.
pub fn write_module(module: &Module, write: &mut dyn FnMut(&str)) {
    let mut out = String::new();
    for &item in &module.items {
        match item {
            Item::Text(span) => out.push_str(module.text(span)),
            Item::Function(id) => {
                let func = module.func(id);
                if func.function.span.is_empty() {
                    out.push_str("\n\n");
                }
                out = Printer::new(func, out, write).function();
            }
        }
    }
    write(&out);
}

pub fn print_function(func: Func) -> String {
    let mut text = String::new();
    let rest = Printer::new(func, String::new(), &mut |piece| text.push_str(piece)).function();
    text + &rest + "\n"
}

struct Printer<'a> {
    func: Func<'a>,
    /// What has not yet gone to `write`.
    out: String,
    write: &'a mut dyn FnMut(&str),
    printed: EntitySet<Value>,
}

impl Sink for Printer<'_> {
    #[inline]
    fn put(&mut self, text: &str, kind: TokenKind) {
        self.out.push_str(text);
        if let TokenKind::Definition(value) = kind
            && self.func.function.is_changed()
        {
            self.printed.insert(value);
        }
    }

    fn is_forward_reference(&self, value: Value) -> bool {
        let func = self.func;
        func.function.is_changed()
            && !self.printed.contains(value)
            && match func[value].definition {
                Definition::Result(inst) if func[inst].is_implicit => {
                    self.is_forward_reference(func[inst].operand(0))
                }
                definition => definition != Definition::Undef,
            }
    }
}

/// Whether the compiler wrote this comment to point at other lines, so that a pass outdates it.
fn is_cross_reference(comment: &str) -> bool {
    const MARKS: [&str; 8] = [
        "// user",
        "// users",
        "// id",
        "// Preds",
        "// type-defs",
        "; user",
        "; users",
        "; id",
    ];
    memchr::memchr_iter(b':', comment.as_bytes()).any(|colon| {
        comment[colon..].starts_with(": ")
            && MARKS.iter().any(|mark| comment[..colon].ends_with(mark))
    })
}

impl<'a> Printer<'a> {
    fn new(func: Func<'a>, out: String, write: &'a mut dyn FnMut(&str)) -> Printer<'a> {
        Printer {
            func,
            out,
            write,
            printed: EntitySet::new(),
        }
    }

    fn function(mut self) -> String {
        let (func, function, types) = (self.func, self.func.function, self.func.types());
        self.out.push_str(func.module.text(function.comments.above));
        self.out.push_str("sil ");
        if let Some(linkage) = function.linkage {
            self.out.extend([types.text(linkage), " "]);
        }
        function
            .attributes
            .iter()
            .for_each(|&attribute| self.out.extend(["[", types.text(attribute), "] "]));
        self.out
            .extend(["@", func.name(), " : $", types.display(function.ty)]);
        if func.entry().is_some() || !function.effects.is_empty() {
            self.out.push_str(" {\n");
            function
                .effects
                .iter()
                .for_each(|&effects| self.out.extend(["[", types.text(effects), "]\n"]));
            for block in func.blocks() {
                if Some(block) != func.entry() {
                    self.out.push('\n');
                }
                self.row(Row::Label(block), "", func[block].comments);
                for inst in func.insts(block).filter(|&inst| !func[inst].is_implicit) {
                    self.row(Row::Inst(inst), "  ", func[inst].comments);
                }
            }
            self.comment_lines(function.closing_comments, "  ");
            self.out.push('}');
        }
        if !function.comments.after.is_empty() {
            self.out
                .extend([" ", func.module.text(function.comments.after)]);
        }
        self.out
    }

    fn is_kept(&self, comment: &str) -> bool {
        !(comment.is_empty() || (self.func.function.is_changed() && is_cross_reference(comment)))
    }

    fn comment_lines(&mut self, span: Span, indent: &str) {
        let text = self.func.module.text(span).trim_ascii();
        if text.is_empty() {
            return;
        }
        for line in lines::with_offsets(text).map(|(_, line)| line.trim_ascii()) {
            if self.is_kept(line) {
                self.out.extend([indent, line, "\n"]);
            }
        }
    }

    fn row(&mut self, row: Row, indent: &str, comments: Comments) {
        if self.out.len() > PIECE {
            (self.write)(&self.out);
            self.out.clear();
        }
        self.comment_lines(comments.above, indent);
        let line_start = self.out.len();
        self.out.push_str(indent);
        self.func.write_row(row, Detail::Whole, self);
        let comment = self.func.module.text(comments.after);
        if self.is_kept(comment) {
            let padding = COMMENT_COLUMN
                .saturating_sub(self.out.len() - line_start)
                .max(1);
            self.out.push_str(&PADDING[..padding]);
            self.out.push_str(comment);
        }
        self.out.push('\n');
    }
}
