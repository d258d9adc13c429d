//! Makes random programs in valid OSSA.
//!
//! It keeps a list of what is alive and what each thing depends on. An operation adds to the list,
//! uses an entry, or ends one; control flow says which entries each of its arms has to end.

mod flow;
mod operations;

use fastrand::Rng;

const DECLARATIONS: &str = "sil_stage canonical
class C { var next: C }
struct Pair { var a: C; var b: C }
sil_global @shared : $Optional<C>
";

const DEINIT: &str = "sil [ossa] @deinit : $@convention(method) (@owned C) -> () {
bb0(%0 : @owned $C):
  %1 = function_ref @barrier : $@convention(thin) () -> ()
  %2 = apply %1() : $@convention(thin) () -> ()
  %3 = begin_borrow %0
  %4 = ref_element_addr %3, #C.next
  destroy_addr %4
  end_borrow %3
  dealloc_ref %0
  return %2
}
sil_vtable C { #C.deinit!deallocator: @deinit }
";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ty {
    Class,
    Pair,
    Optional,
    Box,
    Closure,
}

impl Ty {
    fn text(self) -> &'static str {
        match self {
            Ty::Class => "C",
            Ty::Pair => "Pair",
            Ty::Optional => "Optional<C>",
            Ty::Box => "{ var C }",
            Ty::Closure => "@callee_guaranteed () -> ()",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Owned,
    /// Ends with `end_borrow`.
    Borrow,
    /// An argument or a projection, which needs no end.
    Guaranteed,
    /// Memory whose value has to be destroyed or moved out.
    Temporary,
    Inout,
    /// Ends with `end_access`.
    Access,
    ReadOnly,
    /// The inside of a box, which closures may change, so it is never borrowed.
    Shared,
}

#[derive(Clone, Copy)]
struct Live {
    name: usize,
    kind: Kind,
    ty: Ty,
    /// What must outlive it.
    base: Option<usize>,
    /// An enclosing loop or branch needs it afterwards.
    is_needed: bool,
}

#[derive(Clone)]
struct Callee {
    name: String,
    parameters: Vec<(Kind, Ty)>,
    returns_object: bool,
}

impl Callee {
    fn new(name: &str, parameters: &[(Kind, Ty)], returns_object: bool) -> Callee {
        Callee {
            name: name.into(),
            parameters: parameters.into(),
            returns_object,
        }
    }

    fn ty(&self) -> String {
        let parameters = self.parameters.iter();
        let parameters: Vec<_> = parameters
            .map(|&(kind, ty)| format!("{} {}", convention(kind), ty.text()))
            .collect();
        let result = if self.returns_object {
            "@owned C"
        } else {
            "()"
        };
        format!("$@convention(thin) ({}) -> {result}", parameters.join(", "))
    }
}

fn convention(kind: Kind) -> &'static str {
    match kind {
        Kind::Owned => "@owned",
        Kind::Temporary => "@in",
        Kind::Inout => "@inout",
        Kind::ReadOnly => "@in_guaranteed",
        _ => "@guaranteed",
    }
}

/// One function in the making.
struct Body<'a> {
    rng: &'a mut Rng,
    callees: &'a [Callee],
    closures: &'a [Callee],
    own: &'a Callee,
    text: String,
    names: usize,
    live: Vec<Live>,
    /// Stack slots that are not deallocated yet.
    stack: Vec<usize>,
    weak_slot: Option<usize>,
    /// The block that returns.
    exit: usize,
    /// How many more operations to make.
    budget: usize,
}

pub fn program(rng: &mut Rng) -> String {
    use Kind::*;
    let mut callees = vec![
        Callee::new("make", &[], true),
        Callee::new("barrier", &[], false),
        Callee::new("use", &[(Guaranteed, Ty::Class)], false),
        Callee::new("take", &[(Owned, Ty::Class)], false),
        Callee::new("look", &[(ReadOnly, Ty::Class)], false),
        Callee::new("eat", &[(Temporary, Ty::Class)], false),
        Callee::new("change", &[(Inout, Ty::Class)], false),
        Callee::new("lookAtPair", &[(ReadOnly, Ty::Pair)], false),
        Callee::new("useOptional", &[(Guaranteed, Ty::Optional)], false),
        Callee::new("keep", &[(Owned, Ty::Closure)], false),
    ];
    let mut text = DECLARATIONS.to_string();
    for callee in &callees {
        text += &format!("sil @{} : {}\n", callee.name, callee.ty());
    }
    // These two are no deinit barriers.
    for (name, kind) in [("peek", Guaranteed), ("peekAt", ReadOnly)] {
        let callee = Callee::new(name, &[(kind, Ty::Class)], false);
        text += &format!(
            "sil @{name} : {} {{\n[%0: read v**.c*.v**]\n[global: ]\n}}\n",
            callee.ty()
        );
        callees.push(callee);
    }
    if rng.usize(..5) == 0 {
        text += DEINIT;
    }
    let mut closures = Vec::new();
    for index in 0..rng.usize(..3) {
        let own = Callee::new(
            &format!("closure{index}"),
            &vec![(Guaranteed, Ty::Box); rng.usize(1..3)],
            false,
        );
        text += &function(rng, "private", &own, (&callees, &closures), 4);
        closures.push(own);
    }
    let helpers = rng.usize(..3);
    for index in 0..=helpers {
        let parameters: Vec<_> = (0..rng.usize(..4))
            .map(|_| {
                let kind = pick(rng, &[Owned, Owned, Guaranteed, Temporary, Inout, ReadOnly]);
                (kind, pick(rng, &[Ty::Class, Ty::Class, Ty::Pair]))
            })
            .collect();
        let (name, attributes, size) = match index == helpers {
            true => ("main".into(), "", 40),
            false => (
                format!("helper{index}"),
                pick(rng, &["hidden", "hidden [always_inline]"]),
                10,
            ),
        };
        let own = Callee::new(&name, &parameters, rng.bool());
        text += &function(rng, attributes, &own, (&callees, &closures), size);
        callees.extend([own.clone(), own]);
    }
    text
}

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

fn function(
    rng: &mut Rng,
    attributes: &str,
    own: &Callee,
    (callees, closures): (&[Callee], &[Callee]),
    size: usize,
) -> String {
    let mut body = Body {
        budget: rng.usize(1..=size),
        rng,
        callees,
        closures,
        own,
        text: String::new(),
        names: 1,
        live: Vec::new(),
        stack: Vec::new(),
        weak_slot: None,
        exit: 1,
    };
    body.fill();
    format!(
        "sil {attributes} [ossa] @{} : {} {{\n{}}}\n",
        own.name,
        own.ty(),
        body.text
    )
}

impl Body<'_> {
    fn fill(&mut self) {
        let mut arguments = Vec::new();
        for &(kind, ty) in &self.own.parameters {
            let name = self.fresh();
            self.add(name, kind, ty, None);
            let eager = if self.chance(5) { "@_eagerMove " } else { "" };
            arguments.push(match kind {
                _ if ty == Ty::Box => {
                    format!("%{name} : @closureCapture @guaranteed ${}", ty.text())
                }
                Kind::Owned | Kind::Guaranteed => {
                    format!("%{name} : {eager}{} ${}", convention(kind), ty.text())
                }
                _ => format!("%{name} : {eager}$*{}", ty.text()),
            });
        }
        self.label(0, &arguments);
        for boxed in self
            .live
            .clone()
            .into_iter()
            .filter(|each| each.ty == Ty::Box)
        {
            let inside = self.define(format!("project_box %{}, 0", boxed.name));
            self.add(inside, Kind::Shared, Ty::Class, Some(boxed.name));
        }
        if self.chance(3) {
            let slot = self.define("alloc_stack $@sil_weak Optional<C>");
            let none = self.define("enum $Optional<C>, #Optional.none!enumelt");
            self.emit(format!("store_weak %{none} to [init] %{slot}"));
            self.weak_slot = Some(slot);
        }
        self.operations(self.budget);
        self.leave();
        let result = self.fresh();
        let argument = self
            .own
            .returns_object
            .then(|| format!("%{result} : @owned $C"));
        self.label(self.exit, argument.as_slice());
        if let Some(slot) = self.weak_slot {
            self.emit(format!("destroy_addr %{slot}"));
            self.emit(format!("dealloc_stack %{slot}"));
        }
        if !self.own.returns_object {
            self.emit(format!("%{result} = tuple ()"));
        }
        self.emit(format!("return %{result}"));
    }

    fn chance(&mut self, one_in: usize) -> bool {
        self.rng.usize(..one_in) == 0
    }

    fn fresh(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    fn emit(&mut self, line: impl AsRef<str>) {
        self.text.extend(["  ", line.as_ref(), "\n"]);
    }

    fn define(&mut self, instruction: impl AsRef<str>) -> usize {
        let name = self.fresh();
        self.emit(format!("%{name} = {}", instruction.as_ref()));
        name
    }

    fn label(&mut self, block: usize, arguments: &[String]) {
        self.text += &match arguments {
            [] => format!("bb{block}:\n"),
            _ => format!("bb{block}({}):\n", arguments.join(", ")),
        };
    }

    fn add(&mut self, name: usize, kind: Kind, ty: Ty, base: Option<usize>) -> Live {
        let live = Live {
            name,
            kind,
            ty,
            base,
            is_needed: false,
        };
        self.live.push(live);
        live
    }

    fn forget(&mut self, name: usize) {
        self.live.retain(|each| each.name != name);
    }

    /// Nothing depends on it.
    fn is_free(&self, live: Live) -> bool {
        self.live.iter().all(|each| each.base != Some(live.name))
    }

    fn find(&mut self, test: impl Fn(&Self, Live) -> bool) -> Option<Live> {
        let found: Vec<_> = self
            .live
            .iter()
            .copied()
            .filter(|&each| test(self, each))
            .collect();
        self.rng.choice(found)
    }
}
