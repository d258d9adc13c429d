//! A function type as its callers and its body see it.

use std::rc::Rc;

use super::{Convention, FunctionType, Parameter, Symbol, Type, Types};

/// One value that crosses a call. Its type is an address where it is passed indirectly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passed {
    pub convention: Convention,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// What a call lists and the entry block takes: indirect results, an indirect error, then parameters.
    pub arguments: Vec<Passed>,
    /// How many of `arguments` come before the parameters.
    pub indirect_results: usize,
    pub direct_results: Vec<Passed>,
    /// The direct results as one value.
    pub result: Type,
    pub yields: Vec<Passed>,
    /// Its convention is `Out` where it is among the `arguments`.
    pub error: Option<Passed>,
    /// How a call treats the function value itself; `Unowned` where it has no context.
    pub callee: Convention,
}

impl Types {
    /// Whether the function type has this attribute, given whole or up to its parenthesis.
    pub fn has_attribute(&self, function: &FunctionType, wanted: &str) -> bool {
        function.attributes.iter().any(|&attribute| {
            let text = self.text(attribute);
            text == wanted || text.split('(').next() == Some(wanted)
        })
    }

    /// The word in `@convention(…)`; `None` for a function with a context.
    pub fn representation(&self, function: &FunctionType) -> Option<&str> {
        let inside = function
            .attributes
            .iter()
            .find_map(|&each| self.text(each).strip_prefix("@convention("))?;
        inside.split([')', ':', ',']).next().map(str::trim)
    }

    /// With no `args`, a generic function's types keep their parameters. `None` if not a function.
    pub fn signature(&self, function: Type, args: &[Type]) -> Option<Rc<Signature>> {
        if args.is_empty() {
            if let Some(known) = &self.memos.borrow()[function].signature {
                return Some(known.clone());
            }
            let signature = Rc::new(self.work_out_signature(self.as_function(function)?, args));
            self.memos.borrow_mut()[function].signature = Some(signature.clone());
            return Some(signature);
        }
        let key = [&[function], args].concat();
        if let Some(known) = self.generic_signatures.borrow().get(&key) {
            return Some(known.clone());
        }
        let signature = Rc::new(self.work_out_signature(self.as_function(function)?, args));
        self.generic_signatures
            .borrow_mut()
            .insert(key, signature.clone());
        Some(signature)
    }

    fn work_out_signature(&self, function: &FunctionType, args: &[Type]) -> Signature {
        let bindings = self.call_bindings(function, args);
        let passed = |parameter: &Parameter, convention: Convention| {
            let ty = self.specialize(parameter.ty, &bindings);
            Passed {
                convention,
                ty: if convention.is_indirect() {
                    self.address_of(ty)
                } else {
                    ty
                },
            }
        };
        let (mut arguments, mut direct_results, mut yields, mut error) =
            (vec![], vec![], vec![], None);
        for result in &function.results {
            let is = |attribute| {
                result
                    .attributes
                    .iter()
                    .any(|&each| self.text(each) == attribute)
            };
            if is("@yields") {
                yields.push(passed(result, result.convention));
            } else if is("@error_indirect") {
                error = Some(passed(result, Convention::Out));
            } else if is("@error") {
                error = Some(passed(result, Convention::Owned));
            } else if is("@error_unowned") {
                error = Some(passed(result, Convention::Unowned));
            } else if result.convention.is_out() {
                arguments.push(passed(result, result.convention));
            } else {
                direct_results.push(passed(result, result.convention));
            }
        }
        arguments.extend(error.filter(|error| error.convention.is_out()));
        let indirect_results = arguments.len();
        arguments.extend(
            function
                .parameters
                .iter()
                .map(|parameter| passed(parameter, parameter.convention)),
        );
        let callee = if self.has_attribute(function, "@callee_owned") {
            Convention::Owned
        } else if self.has_attribute(function, "@callee_guaranteed") {
            Convention::Guaranteed
        } else {
            Convention::Unowned
        };
        let result = self.tuple(direct_results.iter().map(|result| result.ty));
        Signature {
            arguments,
            indirect_results,
            direct_results,
            result,
            yields,
            error,
            callee,
        }
    }

    /// What the names in a function's parameters and results stand for in a call with `args`.
    pub fn call_bindings(&self, function: &FunctionType, args: &[Type]) -> Vec<(Symbol, Type)> {
        let outer = if args.is_empty() {
            Vec::new()
        } else {
            function.generics.bind(args)
        };
        if function.pattern.is_empty() {
            return outer;
        }
        let args: Vec<_> = function
            .pattern_args
            .iter()
            .map(|&arg| self.substitute(arg, &outer))
            .collect();
        function.pattern.bind(&args)
    }

    /// The closure made by binding the last `captured` parameters of `function`.
    pub fn closure_type(
        &self,
        function: Type,
        args: &[Type],
        captured: usize,
        context: &[&str],
    ) -> Type {
        let Some(function) = self.as_function(function) else {
            return Type::UNKNOWN;
        };
        let mut closure = function.clone();
        closure
            .parameters
            .truncate(function.parameters.len().saturating_sub(captured));
        closure.attributes.retain(|&attribute| {
            let text = self.text(attribute);
            !text.starts_with("@convention") && !text.starts_with("@callee_")
        });
        closure
            .attributes
            .extend(context.iter().map(|attribute| self.symbol(attribute)));
        closure.generics = Default::default();
        let unbound = self.intern(super::TypeKind::Function(Box::new(closure)));
        self.specialize(unbound, &function.generics.bind(args))
    }
}
