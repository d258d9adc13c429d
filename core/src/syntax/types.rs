//! Reads SIL types and Swift types, which share one grammar.

use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Parse, is_word_byte};
use crate::limits;
use crate::types::{
    BoxField, Element, FunctionType, Generics, Sugar, Symbol, Type, TypeKind, Types,
};

const NONSENDING: &str = "nonisolated(nonsending)";

/// Words that wrap the type after them.
const SPECIFIERS: &[&str] = &[
    "any",
    "some",
    "each",
    "repeat",
    "inout",
    "__owned",
    "__shared",
    "borrowing",
    "consuming",
    "isolated",
    "sending",
    "_const",
    NONSENDING,
];

/// Attributes whose parentheses are their own, even after a space.
const WITH_ARGUMENTS: &[&str] = &[
    "convention",
    "opened",
    "pack_element",
    "isolated",
    "lifetime",
    "_lifetime",
    "_opaqueReturnTypeOf",
    "execution",
];

/// Attributes that start a function type.
const OF_FUNCTIONS: &[&str] = &[
    "convention",
    "callee_guaranteed",
    "callee_owned",
    "callee_unowned",
    "async",
    "noescape",
    "escaping",
    "autoclosure",
    "Sendable",
    "isolated",
    "yield_once",
    "yield_once_2",
    "yield_many",
    "pseudogeneric",
    "differentiable",
    "unimplementable",
    "MainActor",
    "concurrent",
    "caller_isolated",
];

/// The longest line whose type is looked up by its spelling.
const CACHED_LINE: usize = 4096;

/// The cursor, and what reading a type needs beside it.
pub struct Reader<'a> {
    pub cursor: Cursor<'a>,
    pub types: Types,
    /// Most of a file is the same few types. Each is kept with the length of its spelling.
    seen: FxHashMap<&'a str, (Type, usize)>,
    depth: usize,
    /// How far lines have been counted.
    pub counted: usize,
}

impl<'a> std::ops::Deref for Reader<'a> {
    type Target = Cursor<'a>;

    fn deref(&self) -> &Cursor<'a> {
        &self.cursor
    }
}

impl std::ops::DerefMut for Reader<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

pub(super) fn attribute_name(text: &str) -> Option<&str> {
    text.strip_prefix('@')?.split('(').next()
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, types: Types) -> Reader<'a> {
        Reader {
            cursor: Cursor::new(text),
            types,
            seen: FxHashMap::default(),
            depth: 0,
            counted: 0,
        }
    }

    pub fn symbol(&mut self, what: &'static str) -> Parse<Symbol> {
        self.word(what).map(|word| self.types.symbol(word))
    }

    /// Runs `read` one level deeper, within the limit of nesting.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        if self.depth >= limits::NESTING {
            return self.too_deep();
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn too_deep<T>(&mut self) -> Parse<T> {
        self.fail(format!(
            "this is past the nesting limit of {} levels or {} parts",
            limits::NESTING,
            limits::TYPE_PARTS
        ))
    }

    pub(super) fn intern(&mut self, kind: TypeKind) -> Parse<Type> {
        match self.types.intern(kind) {
            Type::UNKNOWN => self.too_deep(),
            ty => Ok(ty),
        }
    }

    /// Items between commas, up to `close`.
    pub fn list<T>(
        &mut self,
        close: &'static str,
        mut item: impl FnMut(&mut Self) -> Parse<T>,
    ) -> Parse<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(items)
    }

    /// A type after `$`.
    pub fn sil_type(&mut self) -> Parse<Type> {
        if !self.eat("$") {
            return self.expected("a type, such as `$Int`");
        }
        let start = self.at;
        let key = self.cache_key();
        if let Some(&(ty, length)) = key.and_then(|key| self.seen.get(key)) {
            self.at += length;
            if !self.is_at_arrow() {
                return Ok(ty);
            }
            self.at = start;
        }
        let ty = match self.eat("*") {
            true => self
                .swift_type()
                .and_then(|object| self.intern(TypeKind::Address(object)))?,
            false => self.swift_type()?,
        };
        let length = self.at - start;
        // Text after another type, such as the next operand, would seldom come again.
        let is_worthwhile = |key: &&str| {
            length == key.len() || (length < key.len() && self.types.as_function(ty).is_some())
        };
        if let Some(key) = key.filter(is_worthwhile) {
            self.seen.insert(key, (ty, length));
        }
        Ok(ty)
    }

    /// Text that holds all of the type here, unless that goes on in the next line: a plain name, or the rest of the line.
    fn cache_key(&self) -> Option<&'a str> {
        let first = self.at + usize::from(self.byte() == b'*');
        let end = self.end_of_run(first, |byte| is_word_byte(byte) || byte == b'.');
        if end > first && matches!(self.byte_at(end), b',' | b')') {
            return Some(&self.text[self.at..end]);
        }
        let rest = self.rest();
        let window = &rest.as_bytes()[..rest.len().min(CACHED_LINE)];
        Some(rest[..memchr::memchr2(b'\n', b'/', window)?].trim_ascii_end())
    }

    /// Whether the parentheses just read turn out to be a function's parameters.
    fn is_at_arrow(&self) -> bool {
        self.byte_at(self.at - 1) == b')'
            && (self.text[self.next_token()..].starts_with("->")
                || ["async", "throws"].contains(&self.peek_word()))
    }

    pub fn swift_type(&mut self) -> Parse<Type> {
        self.nested(|reader| match reader.prefix()? {
            Some(attribute)
                if attribute_name(reader.types.text(attribute))
                    .is_some_and(|name| OF_FUNCTIONS.contains(&name)) =>
            {
                reader.function(vec![attribute])
            }
            Some(attribute) => {
                let inner = reader.swift_type()?;
                reader.intern(TypeKind::Attributed { attribute, inner })
            }
            _ if reader.peek() == b'<' || reader.peek() == b'@' => reader.function(Vec::new()),
            _ => reader.composition(),
        })
    }

    /// An attribute or a specifier. `@substituted` is left for `function`.
    pub(super) fn prefix(&mut self) -> Parse<Option<Symbol>> {
        let start = self.next_token();
        if self.byte_at(start) != b'@' {
            let word = match self.text[start..].starts_with(NONSENDING) {
                true => NONSENDING,
                false => self.peek_word(),
            };
            let next = self.byte_at(start + word.len() + 1);
            let wraps = SPECIFIERS.contains(&word)
                && self.byte_at(start + word.len()) == b' '
                && (is_word_byte(next) || b"@([~`".contains(&next));
            return Ok((wraps && self.eat(word)).then(|| self.types.symbol(word)));
        }
        if self.text[start..].starts_with("@substituted") {
            return Ok(None);
        }
        self.at = start + 1;
        let name = self.word("an attribute's name")?;
        let has_arguments = match self.peek_on_line() == b'(' {
            true if name == "differentiable" => self.byte() == b'(',
            opens => opens && WITH_ARGUMENTS.contains(&name),
        };
        if !has_arguments {
            return Ok(Some(match self.at - start == name.len() + 1 {
                true => self.types.symbol(&self.text[start..self.at]),
                false => self.types.symbol(&format!("@{name}")),
            }));
        }
        self.skip_trivia();
        let arguments = self.bracketed()?;
        Ok(Some(self.types.symbol(&format!("@{name}({arguments})"))))
    }

    /// A tuple's element or a function's parameter.
    pub fn element(&mut self) -> Parse<Element> {
        let start = self.next_token();
        let label = self.attempt(|cursor| {
            cursor.word("a label")?;
            if !cursor.peek_word().is_empty() {
                cursor.word("a name")?;
            }
            let label = &cursor.text[start..cursor.at];
            if cursor.eat(":") {
                Ok(label)
            } else {
                Err(super::cursor::Miss)
            }
        });
        let label = label.map(|label| self.types.symbol(label));
        let mut ty = self.swift_type()?;
        if self.eat("...") {
            ty = self.intern(TypeKind::Sugar(Sugar::Variadic, [ty].into()))?;
        }
        Ok(Element { label, ty })
    }

    pub(super) fn composition(&mut self) -> Parse<Type> {
        let first = self.suffixed()?;
        if self.peek_on_line() != b'&' {
            return Ok(first);
        }
        let mut parts = vec![first];
        while self.eat("&") {
            parts.push(self.suffixed()?);
        }
        self.intern(TypeKind::Composition(parts.into()))
    }

    fn suffixed(&mut self) -> Parse<Type> {
        if self.eat("~") {
            let inner = self.nested(Self::suffixed)?;
            return self.intern(TypeKind::Attributed {
                attribute: self.types.symbol("~"),
                inner,
            });
        }
        let mut ty = self.primary()?;
        loop {
            ty = if self.eat_adjacent("?") {
                self.intern(TypeKind::Sugar(Sugar::Optional, [ty].into()))?
            } else if self.eat_adjacent("!") {
                self.intern(TypeKind::Sugar(Sugar::UnwrappedOptional, [ty].into()))?
            } else if self.eat_adjacent(".Type") || self.eat_adjacent(".Protocol") {
                self.intern(TypeKind::Metatype(ty))?
            } else if !self.rest().starts_with("..") && self.eat_adjacent(".") {
                self.named(Some(ty))?
            } else {
                return Ok(ty);
            };
        }
    }

    fn primary(&mut self) -> Parse<Type> {
        if self.eat("(") {
            let elements = self.list(")", Self::element)?;
            if self.is_at_arrow() {
                return self.function_tail(FunctionType::default(), elements);
            }
            return self.intern(match elements[..] {
                [Element { label: None, ty }] if self.types.under(ty, "repeat").is_none() => {
                    TypeKind::Sugar(Sugar::Parentheses, [ty].into())
                }
                _ => TypeKind::Tuple(elements.into()),
            });
        }
        if self.eat("[") {
            let first = self.swift_type()?;
            let kind = match self.eat(":") {
                true => TypeKind::Sugar(Sugar::Dictionary, [first, self.swift_type()?].into()),
                false if self.eat("of") => {
                    let args = [first, self.swift_type()?].into();
                    TypeKind::Named {
                        parent: None,
                        name: self.types.symbol("InlineArray"),
                        args,
                    }
                }
                false => TypeKind::Sugar(Sugar::Array, [first].into()),
            };
            self.expect("]")?;
            return self.intern(kind);
        }
        if self.peek() == b'{' {
            return self.box_type(Generics::default());
        }
        if self.eat("Pack{") {
            let elements = self.list("}", Self::swift_type)?;
            return self.intern(TypeKind::Pack(elements.into()));
        }
        self.named(None)
    }

    fn named(&mut self, parent: Option<Type>) -> Parse<Type> {
        let start = self.next_token();
        if self.byte_at(start) == b'-' && self.byte_at(start + 1).is_ascii_digit() {
            self.at = start + 1;
        }
        if self.word("a type")?.starts_with("_Trivial") && self.byte() == b'(' {
            // A layout constraint, such as `_Trivial(64)`.
            self.bracketed()?;
        }
        let name = self.types.symbol(&self.text[start..self.at]);
        let args = self.generic_arguments()?;
        self.intern(TypeKind::Named { parent, name, args })
    }

    fn generic_arguments(&mut self) -> Parse<Box<[Type]>> {
        if self.peek_on_line() == b'<' && self.eat("<") {
            self.list(">", Self::swift_type).map(Vec::into)
        } else {
            Ok(Box::default())
        }
    }

    pub(super) fn box_type(&mut self, generics: Generics) -> Parse<Type> {
        self.expect("{")?;
        let fields = self.list("}", |reader| {
            let mutable = !reader.eat("let");
            if mutable {
                reader.expect("var")?;
            }
            Ok(BoxField {
                mutable,
                ty: reader.swift_type()?,
            })
        })?;
        let args = self.generic_arguments()?;
        self.intern(TypeKind::Box {
            generics,
            fields: fields.into(),
            args,
        })
    }
}
