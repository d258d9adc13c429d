//! Reads function types and generic signatures.

use super::cursor::Parse;
use super::types::{Reader, attribute_name};
use crate::types::{
    Convention, Element, FunctionType, GenericClause, GenericParameter, Generics, Parameter,
    Requirement, Sugar, Symbol, Type, TypeKind,
};

/// Attributes that belong to a type, where any other belongs to the parameter that has the type.
const OF_TYPES: &[&str] = &[
    "thick",
    "thin",
    "objc_metatype",
    "sil_weak",
    "sil_unowned",
    "sil_unmanaged",
    "moveOnly",
    "dynamic_self",
    "opened",
    "pack_element",
    "block_storage",
    "_opaqueReturnTypeOf",
    "direct",
];

impl Reader<'_> {
    /// A function type or a generic box, after any first attribute.
    pub(super) fn function(&mut self, mut attributes: Vec<Symbol>) -> Parse<Type> {
        while let Some(attribute) = self.prefix()? {
            attributes.push(attribute);
        }
        let generics = self.generics()?;
        if self.peek() == b'{' {
            return self.box_type(generics);
        }
        let pattern = if self.eat("@substituted") {
            self.generics()?
        } else {
            Generics::default()
        };
        if self.peek() != b'(' && generics.is_empty() && pattern.is_empty() {
            // The attributes are on an alias of a function type.
            let alias = self.composition()?;
            return attributes
                .into_iter()
                .rev()
                .try_fold(alias, |inner, attribute| {
                    self.intern(TypeKind::Attributed { attribute, inner })
                });
        }
        self.expect("(")?;
        let parameters = self.list(")", Self::element)?;
        self.function_tail(
            FunctionType {
                attributes,
                generics,
                pattern,
                ..FunctionType::default()
            },
            parameters,
        )
    }

    pub(super) fn function_tail(
        &mut self,
        mut function: FunctionType,
        parameters: Vec<Element>,
    ) -> Parse<Type> {
        let start = self.next_token();
        while ["async", "throws", "rethrows"]
            .iter()
            .any(|effect| self.eat(effect))
        {
            if self.byte() == b'(' {
                self.bracketed()?;
            }
            function.effects = Some(self.types.symbol(&self.text[start..self.at]));
        }
        self.expect("->")?;
        let result = self.swift_type()?;
        let results = match self.types.kind(result) {
            TypeKind::Tuple(elements) => elements.to_vec(),
            TypeKind::Sugar(Sugar::Parentheses, inner)
                if self.types.as_function(inner[0]).is_none() =>
            {
                vec![Element {
                    label: None,
                    ty: inner[0],
                }]
            }
            _ => vec![Element {
                label: None,
                ty: result,
            }],
        };
        function.parameters = parameters
            .into_iter()
            .map(|each| self.parameter(each))
            .collect();
        function.results = results
            .into_iter()
            .map(|each| self.parameter(each))
            .collect();
        if !function.pattern.is_empty() {
            self.expect("for")?;
            self.expect("<")?;
            function.pattern_args = self.list(">", Self::swift_type)?;
        }
        self.intern(TypeKind::Function(Box::new(function)))
    }

    /// Takes a parameter's own attributes off its type.
    fn parameter(&self, Element { label, ty }: Element) -> Parameter {
        let mut parameter = Parameter {
            label,
            attributes: Vec::new(),
            convention: Convention::Unowned,
            ty,
        };
        while let TypeKind::Attributed { attribute, inner } = *self.types.kind(parameter.ty) {
            let Some(name) =
                attribute_name(self.types.text(attribute)).filter(|name| !OF_TYPES.contains(name))
            else {
                break;
            };
            match name.parse() {
                Ok(convention) => parameter.convention = convention,
                Err(_) => parameter.attributes.push(attribute),
            }
            parameter.ty = inner;
        }
        // Swift takes attributes in any order, so a convention may stand among a function type's own.
        if let TypeKind::Function(function) = self.types.kind(parameter.ty) {
            let convention =
                |&attribute: &Symbol| attribute_name(self.types.text(attribute))?.parse().ok();
            if let Some(found) = function.attributes.iter().find_map(convention) {
                let mut function = function.clone();
                function
                    .attributes
                    .retain(|attribute| convention(attribute).is_none());
                parameter.convention = found;
                parameter.ty = self.types.intern(TypeKind::Function(function));
            }
        }
        parameter
    }

    pub fn generics(&mut self) -> Parse<Generics> {
        let mut clauses = Vec::new();
        while self.eat("<") {
            let mut clause = GenericClause::default();
            loop {
                let specifier = ["each", "let"]
                    .into_iter()
                    .find(|word| self.eat(word))
                    .map(|word| self.types.symbol(word));
                let name = self.symbol("a generic parameter")?;
                let constraint = if self.eat(":") {
                    Some(self.swift_type()?)
                } else {
                    None
                };
                clause.parameters.push(GenericParameter {
                    specifier,
                    name,
                    constraint,
                });
                if !self.eat(",") {
                    break;
                }
            }
            clause.requirements = self.where_clause()?;
            self.expect(">")?;
            clauses.push(clause);
        }
        Ok(Generics(clauses))
    }

    pub fn where_clause(&mut self) -> Parse<Vec<Requirement>> {
        let mut requirements = Vec::new();
        while self.eat(if requirements.is_empty() {
            "where"
        } else {
            ","
        }) {
            let subject = self.swift_type()?;
            let is_same_type = self.eat("==");
            if !is_same_type {
                self.expect(":")?;
            }
            requirements.push(Requirement {
                subject,
                is_same_type,
                constraint: self.swift_type()?,
            });
        }
        Ok(requirements)
    }
}
