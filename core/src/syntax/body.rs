//! Reads a function's blocks, and binds the names in them.

use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cursor::Parse;
use super::types::Reader;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{
    Argument, Block, BlockData, Body, Comments, Definition, Edit, Field, Flag, Function, InstData,
    Name, Opcode, Position, Value, ValueData,
};
use crate::limits;
use crate::types::Symbol;

pub struct BodyReader<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub body: Body,
    pub diagnostics: &'r mut Vec<Diagnostic>,
    /// The values with small numbers, by number, and then all others.
    numbered: Vec<PackedOption<Value>>,
    named: FxHashMap<Name, Value>,
    blocks: FxHashMap<Symbol, Block>,
    /// Whether an operand had its type, where the 6.3 dialect would leave it out.
    pub saw_operand_type: bool,
    /// After a syntax error, an undefined name may be one that the broken line defines.
    is_broken: bool,
    /// How many instructions the body has room for.
    room: usize,
}

impl<'r, 'a> BodyReader<'r, 'a> {
    /// Reads from after the opening brace to after the closing one.
    pub fn read(
        reader: &'r mut Reader<'a>,
        function: &mut Function,
        diagnostics: &'r mut Vec<Diagnostic>,
    ) {
        let mut this = BodyReader {
            reader,
            body: Body::default(),
            diagnostics,
            numbered: Vec::new(),
            named: FxHashMap::default(),
            blocks: FxHashMap::default(),
            saw_operand_type: false,
            is_broken: false,
            room: 0,
        };
        while this.diagnostics.len() < limits::SYNTAX_ERRORS {
            let previous_end = this.reader.at;
            let start = this.reader.skip_trivia();
            let above = Span::new(previous_end, start);
            this.reader.forget_misses();
            if this.reader.eat("}") {
                function.closing_comments = above;
                break;
            }
            if this.reader.is_at_end() || this.is_at_next_item() {
                this.diagnostics.push(Diagnostic::error_at(
                    function.name_span,
                    "this function has no closing `}`",
                ));
                this.is_broken = true;
                break;
            }
            let line = if this.reader.byte() != b'%' && this.is_at_label() {
                this.label(above)
            } else {
                this.statement(above)
            };
            if line.is_err() {
                this.recover(start);
            }
        }
        this.finish();
        function.prints_operand_types = this.saw_operand_type;
        function.body = this.body;
    }

    fn is_at_next_item(&self) -> bool {
        let rest = self.reader.rest();
        rest.starts_with("sil ") || rest.starts_with("sil_")
    }

    #[cold]
    fn recover(&mut self, line_start: usize) {
        self.is_broken = true;
        self.diagnostics.push(self.reader.report());
        self.reader.at = self.reader.line_end(line_start);
        // The rest of an instruction that runs over several lines.
        while self.reader.peek() == b':'
            || ["case", "default", "normal", "error", "to"].contains(&self.reader.peek_word())
                && !self.is_at_label()
        {
            self.reader.at = self.reader.line_end(self.reader.next_token());
        }
    }

    fn is_at_label(&self) -> bool {
        let word = self.reader.peek_word();
        if word.is_empty() {
            return false;
        }
        let mut ahead = self.reader.scout();
        ahead.eat(word)
            && match ahead.peek_on_line() {
                b':' => true,
                b'(' if Opcode::from_name(word).is_none() && word.starts_with("bb") => true,
                b'(' => {
                    ahead.skip_trivia();
                    ahead.bracketed().is_ok() && ahead.eat(":") && ahead.peek() != b'$'
                }
                b'\n' => word
                    .strip_prefix("bb")
                    .is_some_and(|number| number.parse::<u32>().is_ok()),
                _ => false,
            }
    }

    #[inline(never)]
    fn label(&mut self, above: Span) -> Parse<()> {
        let start = self.reader.at;
        let block = self.block()?;
        if self.body.is_block_placed(block) {
            let message = format!(
                "`{}` is defined twice",
                self.reader.types.text(self.body[block].name)
            );
            let error = Diagnostic::error_at(self.reader.span_from(start), message);
            self.diagnostics
                .push(error.with_label(self.body[block].span, "first defined here"));
            self.is_broken = true;
        } else {
            self.append(block);
        }
        if self.reader.eat("(") {
            while !self.reader.eat(")") {
                if !self.body[block].arguments.is_empty() {
                    self.reader.expect(",")?;
                }
                let argument = self.argument(block)?;
                self.body.blocks[block].arguments.push(argument);
            }
        }
        self.reader.expect(":")?;
        let data = &mut self.body.blocks[block];
        data.span = self.reader.span_from(start);
        data.comments = Comments {
            above,
            after: self.reader.trailing_comment(),
        };
        Ok(())
    }

    fn append(&mut self, block: Block) {
        self.body.apply(&Edit::InsertBlock {
            block,
            after: self.body.last_block(),
        });
    }

    fn argument(&mut self, block: Block) -> Parse<Argument> {
        let value = self.define(Definition::Argument(block))?;
        self.reader.expect(":")?;
        let mut flags = SmallVec::new();
        while self.reader.eat("@") {
            flags.push(Flag::from_text(
                self.reader.word("an attribute's name")?,
                &self.reader.types,
            ));
        }
        let is_reborrow = flags.contains(&Flag::Reborrow);
        let argument = Argument {
            value,
            flags,
            written: self.reader.sil_type()?,
            is_reborrow,
        };
        self.body.values[value].ownership = argument.stated_ownership();
        Ok(argument)
    }

    fn statement(&mut self, above: Span) -> Parse<()> {
        // The entry block's label is optional, and a global's initializer has none.
        let block = self.body.last_block().unwrap_or_else(|| {
            let entry = self.block_named(self.reader.types.symbol("bb0"), Span::default());
            self.append(entry);
            entry
        });
        let start = self.reader.at;
        let mut data = InstData::new(Opcode::Unknown);
        let definition = Definition::Result(self.body.insts.next_key());
        if self.reader.eat("(") {
            while !self.reader.eat(")") {
                if !data.results.is_empty() {
                    self.reader.expect(",")?;
                }
                data.results.push(self.define(definition)?);
            }
            self.reader.expect("=")?;
        } else if self.reader.byte() == b'%' {
            data.results.push(self.define(definition)?);
            self.reader.expect("=")?;
        }
        self.instruction(&mut data)?;
        data.span = self.reader.span_from(start);
        data.comments = Comments {
            above,
            after: self.reader.trailing_comment(),
        };
        if self.body.inst_capacity() == self.room {
            // Doubling would leave much memory idle.
            let more = self.lines_ahead().unwrap_or(4 + self.room / 4);
            self.body.make_room(more);
            self.room += more;
        }
        let inst = self.body.insts.push(data);
        self.body.apply(&Edit::Insert {
            inst,
            at: Position {
                block,
                before: None,
            },
            twin: None,
        });
        Ok(())
    }

    /// A guess at how many instructions are to come, unless these lines have been counted before.
    fn lines_ahead(&mut self) -> Option<usize> {
        // Lines may be blank, so many are believed only once as many instructions have come.
        let most = self.room.max(1 << 17);
        if self.reader.at < self.reader.counted {
            return None;
        }
        let rest = self.reader.rest().as_bytes();
        let body = &rest[..memchr::memmem::find(rest, b"\n}").unwrap_or(rest.len())];
        let lines = memchr::memchr_iter(b'\n', body).count() + 1;
        if lines <= most {
            self.reader.counted = self.reader.at + body.len();
        }
        Some(lines.min(most))
    }

    /// The value of this name. Until its definition is read, it is `Undef`.
    pub fn value_named(&mut self, name: Name) -> Value {
        // A number far beyond the rows so far would make the table needlessly large.
        let bound = 4 * (self.body.inst_capacity() + self.body.value_capacity()) + 64;
        let index = match name {
            Name::Number(number) => Some(number as usize).filter(|&index| index < bound),
            _ => None,
        };
        let listed = index.and_then(|index| self.numbered.get(index)?.expand());
        if let Some(known) = listed.or_else(|| self.named.get(&name).copied()) {
            return known;
        }
        let value = self.body.values.push(ValueData {
            name,
            ..ValueData::unnamed(Definition::Undef)
        });
        match index {
            Some(index) => {
                if index >= self.numbered.len() {
                    self.numbered.resize(bound, None.into());
                }
                self.numbered[index] = value.into();
            }
            None => _ = self.named.insert(name, value),
        }
        value
    }

    fn define(&mut self, definition: Definition) -> Parse<Value> {
        let start = self.reader.next_token();
        let name = self.reader.value_name()?;
        let span = self.reader.span_from(start);
        let value = self.value_named(name);
        let data = &mut self.body.values[value];
        if data.definition != Definition::Undef {
            let message = format!(
                "`{}` is defined twice; in SSA each value has one definition",
                &self.reader.text[span.range()]
            );
            self.diagnostics.push(
                Diagnostic::error_at(span, message).with_label(data.span, "first defined here"),
            );
            self.is_broken = true;
        }
        (data.definition, data.span) = (definition, span);
        Ok(value)
    }

    pub fn block(&mut self) -> Parse<Block> {
        let start = self.reader.next_token();
        let name = self.reader.symbol("a block's name")?;
        Ok(self.block_named(name, self.reader.span_from(start)))
    }

    fn block_named(&mut self, name: Symbol, span: Span) -> Block {
        let data = || BlockData {
            name,
            arguments: Vec::new(),
            span,
            comments: Comments::default(),
        };
        *self
            .blocks
            .entry(name)
            .or_insert_with(|| self.body.blocks.push(data()))
    }

    #[inline(never)]
    fn finish(&mut self) {
        if self.is_broken {
            return;
        }
        self.find_unknown_successors();
        self.report_undefined_names();
        let numbers = self.body.values.values().filter_map(|data| {
            if let Name::Number(number) = data.name {
                Some(number + 1)
            } else {
                None
            }
        });
        // The compiler's `// id:` comments number instructions that have no result, too.
        let rows = self.body.inst_capacity()
            + self
                .body
                .blocks
                .values()
                .map(|block| block.arguments.len())
                .sum::<usize>();
        self.body.fresh_value_number = numbers.max().unwrap_or(0).max(rows as u32);
        let numbers = self.blocks.keys().filter_map(|&name| {
            self.reader
                .types
                .text(name)
                .strip_prefix("bb")?
                .parse::<u32>()
                .ok()
        });
        self.body.fresh_block_number = numbers
            .filter(|&number| number < u32::MAX / 2)
            .max()
            .map_or(0, |highest| highest + 1);
    }

    /// An unknown instruction that ends a block jumps to every block that it names.
    fn find_unknown_successors(&mut self) {
        let lasts: Vec<_> = self
            .body
            .blocks()
            .filter_map(|block| self.body.last(block))
            .collect();
        for inst in lasts {
            if self.body[inst].opcode == Opcode::Unknown {
                let old = Box::new(self.body[inst].clone());
                let mut new = old.clone();
                for field in &mut new.fields[1..] {
                    if let Field::Token(word) = *field {
                        *field = self
                            .blocks
                            .get(&word)
                            .map_or(*field, |&block| Field::Block(block));
                    }
                }
                self.body.apply(&Edit::Replace { inst, old, new });
            }
        }
    }

    fn report_undefined_names(&mut self) {
        let first_new = self.diagnostics.len();
        for (value, data) in &self.body.values {
            if let (Definition::Undef, true, Some(first)) = (
                data.definition,
                data.name != Name::Missing,
                self.body.uses(value).next_back(),
            ) {
                let span = self.body[first.user].operands[first.index as usize].span;
                let message = format!(
                    "`{}` is not defined in this function",
                    &self.reader.text[span.range()]
                );
                self.diagnostics.push(Diagnostic::error_at(span, message));
            }
        }
        for (block, data) in &self.body.blocks {
            if !self.body.is_block_placed(block) {
                let message = format!(
                    "there is no block `{}` in this function",
                    self.reader.types.text(data.name)
                );
                self.diagnostics
                    .push(Diagnostic::error_at(data.span, message));
            }
        }
        self.diagnostics[first_new..]
            .sort_by_key(|error| error.labels[0].span.map(|span| span.start));
    }
}
