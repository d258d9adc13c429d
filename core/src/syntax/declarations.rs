//! Reads the Swift declarations in a SIL file, keeping only what says something about a type.

use super::cursor::Parse;
use super::types::Reader;
use crate::types::{DeclId, DeclKind, Member, Sugar, Type, TypeKind};

const MODIFIERS: &[&str] = &[
    "public",
    "private",
    "fileprivate",
    "internal",
    "package",
    "open",
    "final",
    "static",
    "override",
    "required",
    "convenience",
    "mutating",
    "nonmutating",
    "consuming",
    "borrowing",
    "__consuming",
    "dynamic",
    "lazy",
    "optional",
    "weak",
    "unowned",
    "indirect",
    "nonisolated",
    "isolated",
    "distributed",
    "prefix",
    "postfix",
    "infix",
];

/// Declarations that say nothing of how values are stored.
const SKIPPED: &[&str] = &[
    "import",
    "func",
    "init",
    "subscript",
    "associatedtype",
    "operator",
    "precedencegroup",
    "macro",
];

/// The attributes and modifiers before a declaration's keyword.
struct Prefixes<'a>(Vec<&'a str>);

impl Prefixes<'_> {
    fn has(&self, word: &str) -> bool {
        self.0.contains(&word)
    }

    fn lexical(&self) -> Option<bool> {
        if self.has("@_eagerMove") {
            Some(false)
        } else {
            self.has("@_noEagerMove").then_some(true)
        }
    }
}

/// Where a declaration stands.
#[derive(Clone, Copy)]
pub enum Scope {
    File,
    Type(DeclId),
    /// `None` where the extended type is not declared.
    Extension(Option<DeclId>),
}

impl<'a> Reader<'a> {
    pub fn declaration(&mut self, scope: Scope) -> Parse<()> {
        let prefixes = self.prefixes()?;
        let keyword = self.peek_word();
        let kind = match keyword {
            "struct" => Some(DeclKind::Struct),
            "enum" => Some(DeclKind::Enum),
            "class" | "actor" => Some(DeclKind::Class),
            "protocol" => Some(DeclKind::Protocol),
            _ => None,
        };
        let is_known = kind.is_some()
            || SKIPPED.contains(&keyword)
            || ["extension", "typealias", "var", "let"].contains(&keyword);
        if matches!(scope, Scope::File) && !is_known {
            return self.expected("a SIL function or a Swift declaration");
        }
        self.word("a declaration")?;
        match (keyword, kind, scope) {
            (_, _, Scope::Extension(None)) => {}
            (_, Some(kind), _) => return self.nominal(kind, scope, &prefixes),
            ("extension", ..) => return self.extension(),
            ("typealias", ..) => self.alias(scope)?,
            ("var" | "let", _, Scope::Type(owner)) => {
                return self.property(owner, keyword == "let", &prefixes);
            }
            ("case", _, Scope::Type(owner)) => self.cases(owner, &prefixes)?,
            ("deinit", _, Scope::Type(owner)) => self.types.declarations[owner].has_deinit = true,
            _ => {}
        }
        self.skip_declaration()
    }

    fn prefixes(&mut self) -> Parse<Prefixes<'a>> {
        let mut found = Vec::new();
        loop {
            let start = self.next_token();
            let word = self.peek_word();
            let is_class_member = word == "class" && {
                let mut ahead = self.cursor.clone();
                ahead.eat(word);
                let next = ahead.peek_word();
                MODIFIERS.contains(&next) || ["func", "var", "let", "subscript"].contains(&next)
            };
            if self.eat("@") {
                self.word("an attribute's name")?;
                while self.eat_adjacent(".") {
                    self.word("an attribute's name")?;
                }
            } else if MODIFIERS.contains(&word) || is_class_member {
                self.eat(word);
            } else {
                return Ok(Prefixes(found));
            }
            found.push(&self.text[start..self.at]);
            if self.byte() == b'<' {
                self.eat("<");
                self.list(">", Self::swift_type)?;
            }
            if self.peek_on_line() == b'(' {
                self.skip_trivia();
                if self.bracketed()? == "unsafe" && word == "unowned" {
                    found.push("unmanaged");
                }
            }
        }
    }

    fn declare(&mut self, kind: DeclKind, scope: Scope) -> Parse<DeclId> {
        let name = self.symbol("a type's name")?;
        let parent = match scope {
            Scope::File => None,
            Scope::Type(parent) => Some(parent),
            Scope::Extension(parent) => parent,
        };
        let generics = self.generics()?;
        let id = self.types.declarations.add(kind, parent, name);
        // A protocol's angle brackets list associated types, not parameters.
        if kind != DeclKind::Protocol {
            self.types.declarations[id].generics = generics;
        }
        Ok(id)
    }

    fn nominal(&mut self, kind: DeclKind, scope: Scope, prefixes: &Prefixes) -> Parse<()> {
        let id = self.declare(kind, scope)?;
        let mut inherits = self.inheritance()?;
        if prefixes.has("@_moveOnly") {
            inherits.push(self.types.attributed("~", self.types.named("Copyable")));
        }
        let requirements = self.where_clause()?;
        let declaration = &mut self.types.declarations[id];
        if let Some(clause) = declaration.generics.0.last_mut() {
            clause.requirements.extend(requirements);
        }
        declaration.inherits = inherits;
        declaration.lexical = prefixes.lexical();
        declaration.is_final = prefixes.has("final");
        declaration.is_open = prefixes.has("open");
        declaration.is_public =
            prefixes.has("public") || prefixes.has("open") || prefixes.has("@usableFromInline");
        declaration.is_opaque = prefixes.has("@_opaque");
        self.members(Scope::Type(id))?;
        if prefixes.has("indirect") {
            self.types.declarations[id]
                .members
                .iter_mut()
                .for_each(|case| case.is_indirect = true);
        }
        Ok(())
    }

    fn extension(&mut self) -> Parse<()> {
        let extended = self.swift_type()?;
        let id = self.types.declaration_id(extended);
        let inherits = self.inheritance()?;
        self.where_clause()?;
        if let Some(id) = id {
            self.types.declarations[id].inherits.extend(inherits);
        }
        self.members(Scope::Extension(id))
    }

    fn inheritance(&mut self) -> Parse<Vec<Type>> {
        let mut inherits = Vec::new();
        while self.eat(if inherits.is_empty() { ":" } else { "," }) {
            self.eat("nonisolated");
            inherits.push(self.swift_type()?);
        }
        Ok(inherits)
    }

    fn members(&mut self, scope: Scope) -> Parse<()> {
        self.expect("{")?;
        while !self.eat("}") {
            if self.is_at_end() || self.peek_word() == "sil" {
                return self.expect("}");
            }
            if !self.eat(";") && !self.skip_directive() {
                self.nested(|reader| reader.declaration(scope))?;
            }
        }
        Ok(())
    }

    /// Skips a line such as `#if` or `#endif`.
    pub fn skip_directive(&mut self) -> bool {
        let found = ["#if", "#else", "#elseif", "#endif", "#sourceLocation"]
            .iter()
            .any(|directive| self.eat(directive));
        if found {
            self.at = self.line_end(self.at);
        }
        found
    }

    fn alias(&mut self, scope: Scope) -> Parse<()> {
        let id = self.declare(DeclKind::Alias(Type::UNKNOWN), scope)?;
        self.expect("=")?;
        self.types.declarations[id].kind = DeclKind::Alias(self.swift_type()?);
        Ok(())
    }

    fn property(&mut self, owner: DeclId, is_let: bool, prefixes: &Prefixes) -> Parse<()> {
        let mut stored: Vec<Member> = Vec::new();
        while stored.is_empty() || self.eat(",") {
            // A property wrapper's projection starts with `$`.
            let start = self.next_token();
            self.eat("$");
            self.word("a property's name")?;
            let name = self.text[start..self.at].trim_matches('`');
            let ty = if self.eat(":") {
                self.swift_type()
                    .map(|ty| Some(self.stored_as(ty, prefixes)))?
            } else {
                None
            };
            // In `var a, b: Int` the type is that of both.
            stored
                .iter_mut()
                .for_each(|earlier| earlier.ty = earlier.ty.or(ty));
            stored.push(Member {
                name: self.types.symbol(name),
                ty,
                is_let,
                is_indirect: false,
                lexical: prefixes.lexical(),
            });
        }
        let is_computed = self.peek() == b'{' && !prefixes.has("@_hasStorage") && {
            let mut ahead = self.cursor.clone();
            ahead.eat("{") && !["willSet", "didSet"].contains(&ahead.peek_word())
        };
        if !is_computed && !prefixes.has("static") && !prefixes.has("class") {
            let typed = stored.into_iter().map(|member| Member {
                ty: member.ty.or(Some(Type::UNKNOWN)),
                ..member
            });
            self.types.declarations[owner].members.extend(typed);
        }
        self.skip_declaration()
    }

    /// The compiler prints `weak var x: @sil_weak C?`; people leave out the attribute.
    fn stored_as(&self, ty: Type, prefixes: &Prefixes) -> Type {
        let storage = [
            ("unmanaged", "@sil_unmanaged"),
            ("weak", "@sil_weak"),
            ("unowned", "@sil_unowned"),
        ];
        match storage
            .into_iter()
            .find(|(modifier, _)| prefixes.has(modifier))
        {
            Some((_, attribute)) => self
                .types
                .attributed(attribute, self.types.without(ty, attribute)),
            None => ty,
        }
    }

    fn cases(&mut self, owner: DeclId, prefixes: &Prefixes) -> Parse<()> {
        loop {
            let name = self.word("a case's name")?.trim_matches('`');
            let ty = match self.peek_on_line() == b'(' && self.eat("(") {
                true => Some(self.payload()?),
                false => None,
            };
            let case = Member {
                name: self.types.symbol(name),
                ty,
                is_let: true,
                is_indirect: prefixes.has("indirect"),
                lexical: None,
            };
            self.types.declarations[owner].members.push(case);
            if self.eat("=") {
                self.skip_value(b",;}\n")?;
            }
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    fn payload(&mut self) -> Parse<Type> {
        let elements = self.list(")", |reader| {
            let element = reader.element()?;
            if reader.eat("=") {
                reader.skip_value(b",)\n")?;
            }
            Ok(element)
        })?;
        Ok(self.types.intern(match elements[..] {
            [only] if only.label.is_none() => TypeKind::Sugar(Sugar::Parentheses, [only.ty].into()),
            _ => TypeKind::Tuple(elements.into()),
        }))
    }

    /// Skips to one of `ends` that is outside brackets and strings.
    pub fn skip_value(&mut self, ends: &[u8]) -> Parse<()> {
        while !ends.contains(&self.peek_on_line()) && !self.is_at_end() {
            self.skip_trivia();
            match self.byte() {
                b'(' | b'[' | b'{' => drop(self.bracketed()?),
                b'"' => drop(self.string()?),
                _ => self.at += self.rest().chars().next().map_or(0, char::len_utf8),
            }
        }
        Ok(())
    }

    /// Skips the rest of a declaration, and the lines that can only be part of it.
    pub fn skip_declaration(&mut self) -> Parse<()> {
        loop {
            self.skip_value(b";}\n")?;
            if !b"{-=(:".contains(&self.peek())
                && !["where", "throws", "async"].contains(&self.peek_word())
            {
                return Ok(());
            }
            self.skip_trivia();
        }
    }
}
