//! Reads the top level of a file.

use std::rc::Rc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::Parsed;
use super::body::BodyReader;
use super::cursor::Parse;
use super::declarations::Scope;
use super::types::Reader;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Body, Comments, FuncId, Function, Global, Item, Module, Stage, Tables};
use crate::limits;
use crate::types::{PRELUDE, Symbol, Types};

struct FileReader<'a> {
    reader: Reader<'a>,
    diagnostics: Vec<Diagnostic>,
    stage: Stage,
    tables: Tables,
    items: Vec<Item>,
    functions: PrimaryMap<FuncId, Function>,
    by_name: FxHashMap<Symbol, FuncId>,
    /// Where the text after the last function starts.
    text_start: usize,
}

pub fn parse(text: &Rc<String>) -> Parsed {
    let prelude = FileReader::read(PRELUDE, Types::default());
    debug_assert_eq!(prelude.diagnostics, []);
    let mut file = FileReader::read(text, prelude.reader.types);
    file.diagnostics.truncate(limits::SYNTAX_ERRORS);
    let functions = file
        .functions
        .into_iter()
        .map(|(_, function)| Rc::new(function))
        .collect();
    let module = Module {
        source: text.clone(),
        stage: file.stage,
        types: Rc::new(file.reader.types),
        tables: Rc::new(file.tables),
        items: file.items,
        functions,
        by_name: file.by_name,
        inlined_insts: 0,
    };
    Parsed {
        module,
        diagnostics: file.diagnostics,
    }
}

impl<'a> FileReader<'a> {
    fn read(text: &'a str, types: Types) -> FileReader<'a> {
        let mut file = FileReader {
            reader: Reader::new(text, types),
            diagnostics: Vec::new(),
            stage: Stage::default(),
            tables: Tables::default(),
            items: Vec::new(),
            functions: PrimaryMap::new(),
            by_name: FxHashMap::default(),
            text_start: 0,
        };
        while !file.reader.is_at_end() && file.diagnostics.len() < limits::SYNTAX_ERRORS {
            let previous_end = file.reader.at;
            let start = file.reader.skip_trivia();
            file.reader.forget_misses();
            if file.item(previous_end).is_err() {
                file.diagnostics.push(file.reader.report());
                file.skip_to_next_item(start);
            }
        }
        file.items
            .push(Item::Text(Span::new(file.text_start, text.len())));
        file
    }

    /// What follows a broken item's first line is likely its body, so only `sil` is trusted.
    fn skip_to_next_item(&mut self, broken: usize) {
        let reader = &mut self.reader;
        reader.at = broken;
        loop {
            reader.at = reader.line_end(reader.at);
            reader.skip_trivia();
            if reader.is_at_end()
                || reader.peek_word() == "sil"
                || reader.peek_word().starts_with("sil_")
            {
                return;
            }
        }
    }

    fn item(&mut self, previous_end: usize) -> Parse<()> {
        let reader = &mut self.reader;
        match reader.peek_word() {
            "sil" => self.function(previous_end),
            "sil_global" => self.global(),
            "sil_stage" => {
                reader.eat("sil_stage");
                let stages = [("raw", Stage::Raw), ("canonical", Stage::Canonical), ("lowered", Stage::Lowered)];
                let Some((_, stage)) = stages.into_iter().find(|(name, _)| reader.eat(name)) else {
                    return reader.expected("`raw`, `canonical` or `lowered`");
                };
                self.stage = stage;
                Ok(())
            }
            keyword if keyword.starts_with("sil_") => {
                reader.eat(keyword);
                reader.table(keyword, &mut self.tables)
            }
            _ if reader.eat(";") || reader.skip_directive() => Ok(()),
            word if reader.byte() == b'%' || word.starts_with("bb") => {
                reader.fail("this is outside any function; start one with a line such as `sil [ossa] @f : $@convention(thin) () -> () {`")
            }
            _ => reader.declaration(Scope::File),
        }
    }

    /// From the keyword to the type: functions and globals start alike.
    fn header(&mut self) -> Parse<Function> {
        let reader = &mut self.reader;
        let start = reader.at;
        reader.word("a keyword")?;
        let linkage = reader.linkage();
        let attributes = reader.bracketed_attributes()?;
        let name_start = reader.next_token();
        let name = reader.global_name()?;
        let name_span = reader.span_from(name_start);
        reader.expect(":")?;
        let ty = reader.sil_type()?;
        Ok(Function {
            name,
            linkage,
            has_ownership: attributes
                .iter()
                .any(|&attribute| reader.types.text(attribute) == "ossa"),
            attributes,
            ty,
            effects: Vec::new(),
            body: Body::default(),
            span: reader.span_from(start),
            name_span,
            comments: Comments::default(),
            closing_comments: Span::default(),
            prints_operand_types: false,
            revision: 0,
        })
    }

    fn function(&mut self, previous_end: usize) -> Parse<()> {
        let above = comment_lines_above(self.reader.text, previous_end, self.reader.at);
        let mut function = self.header()?;
        if self.reader.types.as_function(function.ty).is_none() {
            self.diagnostics.push(Diagnostic::error_at(
                function.name_span,
                "a function needs a function type, such as `$@convention(thin) () -> ()`",
            ));
        }
        if self.reader.eat("{") {
            function.effects = self.reader.bracketed_attributes()?;
            BodyReader::read(&mut self.reader, &mut function, &mut self.diagnostics);
        } else if self.reader.peek_on_line() != b'\n'
            || self.reader.peek_word().starts_with("bb")
            || self.reader.peek() == b'['
        {
            return self.reader.expect("{");
        }
        function.span.end = self.reader.at as u32;
        function.comments = Comments {
            above,
            after: self.reader.trailing_comment(),
        };
        self.items
            .push(Item::Text(Span::new(self.text_start, above.start as usize)));
        self.text_start = self.reader.at;
        self.define(function);
        Ok(())
    }

    fn define(&mut self, function: Function) {
        let id = self.functions.next_key();
        let has_body = function.body.entry().is_some();
        let known = self.by_name.entry(function.name).or_insert(id);
        match self.functions.get(*known) {
            Some(earlier) if has_body && earlier.body.entry().is_some() => {
                let message = format!(
                    "`@{}` is defined twice",
                    self.reader.types.text(function.name)
                );
                self.diagnostics.push(
                    Diagnostic::error_at(function.name_span, message)
                        .with_label(earlier.name_span, "first defined here"),
                );
            }
            _ if has_body => *known = id,
            _ => {}
        }
        self.items
            .push(Item::Function(self.functions.push(function)));
    }

    fn global(&mut self) -> Parse<()> {
        let mut header = self.header()?;
        let is_let = header
            .attributes
            .iter()
            .any(|&attribute| self.reader.types.text(attribute) == "let");
        let (name, ty) = (header.name, header.ty);
        let mut initializer = None;
        if self.reader.eat("=") {
            self.reader.expect("{")?;
            BodyReader::read(&mut self.reader, &mut header, &mut self.diagnostics);
            self.tables.referenced.extend(header.body.globals());
            initializer = Some(header);
        }
        self.tables.globals.insert(
            name,
            Global {
                ty,
                is_let,
                initializer,
            },
        );
        Ok(())
    }
}

/// The unbroken run of comment lines that ends at `start`, with the line break and indent after it.
fn comment_lines_above(text: &str, limit: usize, start: usize) -> Span {
    let mut first = start;
    let mut lines = text[limit..start].rsplit('\n');
    let mut at = start - lines.next().map_or(0, str::len);
    for line in lines.take_while(|line| line.trim_start().starts_with("//")) {
        at -= line.len() + 1;
        // A comment at the very limit ends the line of the item before.
        if at > limit || limit == 0 {
            first = at;
        }
    }
    Span::new(first, start)
}
