//! Writes types as Swift's printer does.

use super::{Convention, FunctionType, Generics, Parameter, Sugar, Symbol, Type, TypeKind, Types};

impl Types {
    /// The type without its leading `$`.
    pub fn display(&self, ty: Type) -> &str {
        let known = self.memos.borrow()[ty].spelling;
        self.text(known.unwrap_or_else(|| {
            let mut out = String::new();
            Writer {
                types: self,
                out: &mut out,
            }
            .ty(ty);
            *self.memos.borrow_mut()[ty]
                .spelling
                .insert(self.symbol(&out))
        }))
    }
}

struct Writer<'a> {
    types: &'a Types,
    out: &'a mut String,
}

impl Writer<'_> {
    fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn symbol(&mut self, symbol: Symbol, then: &str) {
        self.out.push_str(self.types.text(symbol));
        self.text(then);
    }

    fn list<T>(
        &mut self,
        [open, between, close]: [&str; 3],
        items: &[T],
        write: impl Fn(&mut Self, &T),
    ) {
        self.text(open);
        for (index, item) in items.iter().enumerate() {
            self.text(if index == 0 { "" } else { between });
            write(self, item);
        }
        self.text(close);
    }

    fn types(&mut self, punctuation: [&str; 3], types: &[Type]) {
        self.list(punctuation, types, |writer, &ty| writer.ty(ty));
    }

    fn arguments(&mut self, open: &str, args: &[Type]) {
        if !args.is_empty() {
            self.types([open, ", ", ">"], args);
        }
    }

    fn label(&mut self, label: Option<Symbol>) {
        if let Some(label) = label {
            self.symbol(label, ": ");
        }
    }

    fn ty(&mut self, ty: Type) {
        match self.types.kind(ty) {
            TypeKind::Unknown => self.text("_"),
            TypeKind::Address(object) => self.types(["*", "", ""], &[*object]),
            TypeKind::Named { parent, name, args } => {
                if let Some(parent) = *parent {
                    self.before_suffix(parent, ".");
                }
                self.symbol(*name, "");
                self.arguments("<", args);
            }
            TypeKind::Tuple(elements) => {
                self.list(["(", ", ", ")"], elements, |writer, element| {
                    writer.label(element.label);
                    writer.ty(element.ty);
                })
            }
            TypeKind::Function(function) => self.function(function),
            TypeKind::Metatype(instance) => self.before_suffix(*instance, ".Type"),
            TypeKind::Attributed { attribute, inner } => {
                self.symbol(
                    *attribute,
                    if self.types.text(*attribute) == "~" {
                        ""
                    } else {
                        " "
                    },
                );
                self.ty(*inner);
            }
            TypeKind::Composition(parts) => self.types(["", " & ", ""], parts),
            TypeKind::Box {
                generics,
                fields,
                args,
            } => {
                self.generics(generics);
                let close = if fields.is_empty() { "}" } else { " }" };
                self.list(["{ ", ", ", close], fields, |writer, field| {
                    writer.text(if field.mutable { "var " } else { "let " });
                    writer.ty(field.ty);
                });
                self.arguments(" <", args);
            }
            TypeKind::Pack(elements) => self.types(["Pack{", ", ", "}"], elements),
            TypeKind::Sugar(sugar, parts) => match sugar {
                Sugar::Optional => self.before_suffix(parts[0], "?"),
                Sugar::UnwrappedOptional => self.before_suffix(parts[0], "!"),
                Sugar::Variadic => self.types(["", "", "..."], parts),
                Sugar::Array | Sugar::Dictionary => self.types(["[", " : ", "]"], parts),
                Sugar::Parentheses => self.types(["(", "", ")"], parts),
            },
        }
    }

    /// Parentheses keep the suffix from binding to only the end of the type.
    fn before_suffix(&mut self, ty: Type, suffix: &str) {
        match self.types.kind(ty) {
            TypeKind::Function(_) | TypeKind::Attributed { .. } | TypeKind::Composition(_) => {
                self.types(["(", "", ")"], &[ty])
            }
            _ => self.ty(ty),
        }
        self.text(suffix);
    }

    fn function(&mut self, function: &FunctionType) {
        function
            .attributes
            .iter()
            .for_each(|&attribute| self.symbol(attribute, " "));
        self.generics(&function.generics);
        if !function.pattern.is_empty() {
            self.text("@substituted ");
            self.generics(&function.pattern);
        }
        self.list(["(", ", ", ") "], &function.parameters, Self::parameter);
        if let Some(effects) = function.effects {
            self.symbol(effects, " ");
        }
        match &function.results[..] {
            [only] if only.label.is_none() => {
                self.text("-> ");
                self.parameter(only);
            }
            results => self.list(["-> (", ", ", ")"], results, Self::parameter),
        }
        self.arguments(" for <", &function.pattern_args);
    }

    fn parameter(&mut self, parameter: &Parameter) {
        self.label(parameter.label);
        parameter
            .attributes
            .iter()
            .for_each(|&attribute| self.symbol(attribute, " "));
        if parameter.convention != Convention::Unowned {
            self.text(parameter.convention.into());
            self.text(" ");
        }
        self.ty(parameter.ty);
    }

    fn generics(&mut self, generics: &Generics) {
        for clause in &generics.0 {
            self.list(["<", ", ", ""], &clause.parameters, |writer, parameter| {
                if let Some(specifier) = parameter.specifier {
                    writer.symbol(specifier, " ");
                }
                writer.symbol(parameter.name, "");
                if let Some(constraint) = parameter.constraint {
                    writer.types([" : ", "", ""], &[constraint]);
                }
            });
            let open = if clause.requirements.is_empty() {
                ""
            } else {
                " where "
            };
            self.list(
                [open, ", ", ">"],
                &clause.requirements,
                |writer, requirement| {
                    let relation = if requirement.is_same_type {
                        " == "
                    } else {
                        " : "
                    };
                    writer.types(
                        ["", relation, ""],
                        &[requirement.subject, requirement.constraint],
                    );
                },
            );
        }
        self.text(if generics.is_empty() { "" } else { " " });
    }
}
