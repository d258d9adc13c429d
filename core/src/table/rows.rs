//! The rows: name, syntax, operands, result type, result ownership, memory, barrier, and a sentence.
//! An instruction with no operand rules takes only trivial values and addresses.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Barrier::*;
use super::Memory::*;
use super::ResultRule::*;
use super::TypeRule::*;
use super::syntax::has_sign;
use super::{Description, OperandOwnership as Use, UseRule};

const NON_USE: UseRule = UseRule::Is(Use::NonUse);
const TRIVIAL: UseRule = UseRule::Is(Use::TrivialUse);
const USE: UseRule = UseRule::Is(Use::InstantaneousUse);
const COPY: UseRule = UseRule::Is(Use::UnownedInstantaneousUse);
const UNOWNED: UseRule = UseRule::Is(Use::ForwardingUnowned);
const ESCAPE: UseRule = UseRule::Is(Use::PointerEscape);
const BITS: UseRule = UseRule::Is(Use::BitwiseEscape);
const BORROW: UseRule = UseRule::Is(Use::Borrow);
const DESTROY: UseRule = UseRule::Is(Use::DestroyingConsume);
const INTERIOR: UseRule = UseRule::Is(Use::InteriorPointer);
const ANY_INTERIOR: UseRule = UseRule::Is(Use::AnyInteriorPointer);
const GUARANTEED: UseRule = UseRule::Is(Use::GuaranteedForwarding);
const END_BORROW: UseRule = UseRule::Is(Use::EndBorrow);
const FORWARD: UseRule = UseRule::Forwards;
const CONVENTION: UseRule = UseRule::ByConvention;

macro_rules! table {
    ($($opcode:ident $name:literal $syntax:literal [$($uses:expr),*]
        $ty:expr, $result:expr, $memory:expr, $barrier:expr, $summary:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode {
            $(#[doc = $summary] $opcode,)*
        }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$opcode),*];

            pub fn description(self) -> &'static Description {
                static ROWS: &[Description] = &[$(Description {
                    name: $name,
                    syntax: $syntax,
                    names_blocks: has_sign($syntax, b'^'),
                    may_name_globals: has_sign($syntax, b'@') || has_sign($syntax, b'*'),
                    uses: &[$($uses),*],
                    result_type: $ty,
                    result: $result,
                    memory: $memory,
                    barrier: $barrier,
                    summary: $summary,
                }),*];
                &ROWS[self as usize]
            }
        }
    };
}

impl Opcode {
    pub fn from_name(name: &str) -> Option<Opcode> {
        static BY_NAME: LazyLock<FxHashMap<&str, Opcode>> =
            LazyLock::new(|| Opcode::known().map(|each| (each.name(), each)).collect());
        BY_NAME.get(name).copied()
    }

    pub fn known() -> impl Iterator<Item = Opcode> {
        Opcode::ALL
            .iter()
            .copied()
            .filter(|&opcode| opcode != Opcode::Unknown)
    }
}

table! {
    Unknown "(unknown)" "*" [UseRule::Is(Use::Unknown)] Special, Derived, Releases, Assumed,
        "An instruction that OSSA Lab does not know. It is kept as written, and assumed to do anything.";

    // Allocation
    AllocStack "alloc_stack" "[]$*" [] AddressOfFirstWritten, NoOwnership, Pure, Never,
        "Reserves uninitialized memory on the stack.";
    AllocBox "alloc_box" "[]$*" [] FirstWritten, Owned, Pure, Never,
        "Makes a reference-counted box on the heap, with uninitialized contents.";
    AllocRef "alloc_ref" "[]{[tail_elems $ * %] }+$" [] Written, Owned, Pure, Never,
        "Makes a class instance with uninitialized properties.";
    AllocRefDynamic "alloc_ref_dynamic" "[]{[tail_elems $ * %] }+%, $" [] Written, Owned, Pure, Never,
        "Makes an instance of the class that a metatype names.";
    AllocExistentialBox "alloc_existential_box" "$, $" [] FirstWritten, Owned, Pure, Never,
        "Makes the box that holds an error value.";
    AllocGlobal "alloc_global" "@" [] NoResult, NoOwnership, SideEffects, Never,
        "Prepares the storage of a global variable.";
    AllocPack "alloc_pack" "$" [] AddressOfWritten, NoOwnership, Pure, Never,
        "Reserves a pack of addresses on the stack.";
    AllocPackMetadata "alloc_pack_metadata" "[]$" [] AddressOfWritten, NoOwnership, Pure, Never,
        "Marks where pack metadata may be put on the stack.";
    DeallocStack "dealloc_stack" "%" [] NoResult, NoOwnership, SideEffects, Never,
        "Gives back stack memory, newest first; it must hold no value.";
    DeallocStackRef "dealloc_stack_ref" "%" [NON_USE] NoResult, NoOwnership, SideEffects, Never,
        "Gives back the stack memory of an object that was promoted from the heap.";
    DeallocBox "dealloc_box" "[]%" [DESTROY] NoResult, NoOwnership, SideEffects, Never,
        "Frees a box whose contents are uninitialized.";
    DeallocRef "dealloc_ref" "[]%" [DESTROY] NoResult, NoOwnership, SideEffects, Never,
        "Frees an object whose properties are already destroyed.";
    DeallocPartialRef "dealloc_partial_ref" "%, %" [DESTROY, TRIVIAL] NoResult, NoOwnership, SideEffects, Never,
        "Frees an object whose initializer failed part of the way.";
    DeallocExistentialBox "dealloc_existential_box" "%, $" [DESTROY] NoResult, NoOwnership, SideEffects, Never,
        "Frees an error box whose contents are uninitialized.";
    DeallocPack "dealloc_pack" "%" [] NoResult, NoOwnership, SideEffects, Never,
        "Gives back the stack memory of a pack.";
    DeallocPackMetadata "dealloc_pack_metadata" "%" [] NoResult, NoOwnership, SideEffects, Never,
        "Marks where pack metadata leaves the stack.";
    BeginDeallocRef "begin_dealloc_ref" "% of %" [DESTROY, NON_USE] Operand(0), Owned, SideEffects, Never,
        "Marks an object as being deallocated, before its deinit runs inline.";
    EndInitLetRef "end_init_let_ref" "%" [DESTROY] Operand(0), Owned, Pure, Never,
        "Marks that an object's `let` properties are all initialized.";

    // Ownership
    CopyValue "copy_value" "%" [COPY] Operand(0), Owned, SideEffects, Never,
        "Makes a new owned value, which needs its own consume.";
    ExplicitCopyValue "explicit_copy_value" "%" [COPY] Operand(0), Owned, SideEffects, Never,
        "Copies a value because the source code says `copy`.";
    DestroyValue "destroy_value" "[]%" [DESTROY] NoResult, NoOwnership, Releases, Never,
        "Ends an owned value's lifetime; a deinit runs if it was the last reference.";
    MoveValue "move_value" "[]%" [DESTROY] Operand(0), Owned, Pure, Never,
        "Ends one owned lifetime and starts another, often a variable's.";
    BeginBorrow "begin_borrow" "[]%" [BORROW] Operand(0), Guaranteed, SideEffects, Never,
        "Opens a scope in which a value is guaranteed to stay alive.";
    EndBorrow "end_borrow" "%" [END_BORROW] NoResult, NoOwnership, SideEffects, Never,
        "Closes a borrow scope.";
    Borrowed "borrowed" "% from (%..)" [GUARANTEED, BORROW] Operand(0), Guaranteed, Pure, Never,
        "Names the values that keep a guaranteed block argument alive.";
    LoadBorrow "load_borrow" "[]%" [] Pointee, Guaranteed, Reads, ThroughPointer,
        "Borrows the value in memory, which must not change until the borrow ends.";
    StoreBorrow "store_borrow" "~ to %" [BORROW, TRIVIAL] Operand(1), NoOwnership, Writes, ThroughPointer,
        "Puts a borrowed value in a stack slot for the length of a scope.";
    EndLifetime "end_lifetime" "%" [DESTROY] NoResult, NoOwnership, SideEffects, Never,
        "Ends an owned value's lifetime without destroying it.";
    ExtendLifetime "extend_lifetime" "%" [USE] NoResult, NoOwnership, SideEffects, Never,
        "Keeps a value alive up to here, in a loop that never ends or for a trivial variable.";
    FixLifetime "fix_lifetime" "%" [COPY] NoResult, NoOwnership, SideEffects, Never,
        "Keeps a value alive at least until here.";
    MarkDependence "mark_dependence" "[]% on %" [FORWARD, ESCAPE] Operand(0), Forwarded, Pure, Never,
        "Says that the first value is valid only while the second is alive.";
    MarkDependenceAddr "mark_dependence_addr" "[]% on %" [TRIVIAL, ESCAPE] NoResult, NoOwnership, SideEffects, Never,
        "Says that the value in memory is valid only while the second operand is alive.";
    UncheckedOwnershipConversion "unchecked_ownership_conversion" "%,*" [UNOWNED] Operand(0), Derived, SideEffects, Never,
        "Changes a value's ownership with no copy and no check.";
    UncheckedOwnership "unchecked_ownership" "%" [FORWARD] Operand(0), Forwarded, Pure, Never,
        "Hides a value from ownership checks.";
    DropDeinit "drop_deinit" "%" [FORWARD] Operand(0), Forwarded, SideEffects, Never,
        "Turns off a noncopyable value's deinit, so that its fields can be taken apart.";
    IsUnique "is_unique" "%" [] Fixed("Builtin.Int1"), NoOwnership, SideEffects, Never,
        "Tests whether the reference in memory is the only one to its object.";
    BeginCowMutation "begin_cow_mutation" "[]%" [DESTROY] Special, Owned, SideEffects, Never,
        "Tests whether a buffer is unique, and makes it mutable.";
    EndCowMutation "end_cow_mutation" "[]%" [DESTROY] Operand(0), Owned, Pure, Never,
        "Makes a copy-on-write buffer immutable again.";
    EndCowMutationAddr "end_cow_mutation_addr" "%" [] NoResult, NoOwnership, SideEffects, Never,
        "Makes the copy-on-write buffer in memory immutable again.";
    DestroyNotEscapedClosure "destroy_not_escaped_closure" "[]%" [DESTROY] Fixed("Builtin.Int1"), NoOwnership, Releases, Never,
        "Destroys a closure and tells whether it had escaped.";
    IsEscapingClosure "is_escaping_closure" "[]%" [COPY] Fixed("Builtin.Int1"), NoOwnership, Reads, Never,
        "Tells whether a closure has escaped.";
    CopyBlock "copy_block" "%" [COPY] Operand(0), Owned, SideEffects, Never,
        "Copies an Objective-C block to the heap.";
    CopyBlockWithoutEscaping "copy_block_without_escaping" "% withoutEscaping %" [COPY, DESTROY] Operand(0), Owned, SideEffects, Never,
        "Copies a block that must not escape.";

    // Reference counting, once ownership is lowered
    StrongRetain "strong_retain" "[]%" [COPY] NoResult, NoOwnership, SideEffects, Never,
        "Adds one to an object's reference count.";
    StrongRelease "strong_release" "[]%" [DESTROY] NoResult, NoOwnership, Releases, Never,
        "Takes one from an object's reference count; at zero its deinit runs.";
    RetainValue "retain_value" "[]%" [COPY] NoResult, NoOwnership, SideEffects, Never,
        "Retains every reference in a value.";
    ReleaseValue "release_value" "[]%" [DESTROY] NoResult, NoOwnership, Releases, Never,
        "Releases every reference in a value.";
    RetainValueAddr "retain_value_addr" "[]%" [] NoResult, NoOwnership, SideEffects, Never,
        "Retains every reference in the value in memory.";
    ReleaseValueAddr "release_value_addr" "[]%" [] NoResult, NoOwnership, Releases, Never,
        "Releases every reference in the value in memory.";
    AutoreleaseValue "autorelease_value" "[]%" [DESTROY] NoResult, NoOwnership, SideEffects, Never,
        "Releases a value when the autorelease pool drains.";
    UnmanagedRetainValue "unmanaged_retain_value" "[]%" [COPY] NoResult, NoOwnership, SideEffects, Never,
        "Retains a value outside the rules of ownership.";
    UnmanagedReleaseValue "unmanaged_release_value" "[]%" [COPY] NoResult, NoOwnership, Releases, Never,
        "Releases a value outside the rules of ownership.";
    UnmanagedAutoreleaseValue "unmanaged_autorelease_value" "[]%" [COPY] NoResult, NoOwnership, SideEffects, Never,
        "Autoreleases a value outside the rules of ownership.";
    UnownedRetain "unowned_retain" "[]%" [COPY] NoResult, NoOwnership, SideEffects, Never,
        "Adds one to an object's count of unowned references.";
    UnownedRelease "unowned_release" "[]%" [DESTROY] NoResult, NoOwnership, Releases, Never,
        "Takes one from an object's count of unowned references.";
    StrongRetainUnowned "strong_retain_unowned" "[]%" [COPY] NoResult, NoOwnership, SideEffects, Never,
        "Retains the object behind an unowned reference, or traps if it is gone.";

    // Weak, unowned and unmanaged references
    LoadWeak "load_weak" "[]%" [] Unwrapped("@sil_weak"), Owned, SideEffects, ReadsWeakReference,
        "Reads a weak reference: an owned value, or nil if the object is gone.";
    StoreWeak "store_weak" "~ to []%" [USE, TRIVIAL] NoResult, NoOwnership, SideEffects, ThroughPointer,
        "Writes a weak reference.";
    LoadUnowned "load_unowned" "[]%" [] Unwrapped("@sil_unowned"), Owned, SideEffects, ReadsWeakReference,
        "Reads an unowned reference as an owned value, or traps if the object is gone.";
    StoreUnowned "store_unowned" "~ to []%" [USE, TRIVIAL] NoResult, NoOwnership, SideEffects, ThroughPointer,
        "Writes an unowned reference.";
    StrongCopyUnownedValue "strong_copy_unowned_value" "%" [COPY] Unwrapped("@sil_unowned"), Owned, SideEffects, ReadsWeakReference,
        "Makes an owned value from an unowned reference, or traps if the object is gone.";
    StrongCopyUnmanagedValue "strong_copy_unmanaged_value" "%" [COPY] Unwrapped("@sil_unmanaged"), Owned, SideEffects, ReadsWeakReference,
        "Makes an owned value from an unmanaged reference, with no check.";
    StrongCopyWeakValue "strong_copy_weak_value" "%" [COPY] Unwrapped("@sil_weak"), Owned, SideEffects, Never,
        "Makes an owned value, or nil, from a weak reference.";
    WeakCopyValue "weak_copy_value" "%" [COPY] Wrapped("@sil_weak"), Owned, SideEffects, Never,
        "Makes a weak reference to an object.";
    UnownedCopyValue "unowned_copy_value" "%" [COPY] Wrapped("@sil_unowned"), Owned, SideEffects, Never,
        "Makes an unowned reference to an object.";
    RefToUnowned "ref_to_unowned" "%{ to $}" [ESCAPE] Wrapped("@sil_unowned"), Unowned, Pure, Never,
        "Views a strong reference as an unowned one.";
    UnownedToRef "unowned_to_ref" "%{ to $}" [ESCAPE] Unwrapped("@sil_unowned"), Unowned, Pure, Never,
        "Views an unowned reference as a strong one.";
    RefToUnmanaged "ref_to_unmanaged" "%{ to $}" [ESCAPE] Wrapped("@sil_unmanaged"), NoOwnership, Pure, Never,
        "Views a strong reference as one that is not counted.";
    UnmanagedToRef "unmanaged_to_ref" "%{ to $}" [] Unwrapped("@sil_unmanaged"), Unowned, Pure, Never,
        "Views an uncounted reference as a strong one.";

    // Memory
    Load "load" "[]%" [] Pointee, Derived, Reads, ThroughPointer,
        "Reads the value at an address: a `[copy]` of it, or a `[take]` that leaves the memory empty.";
    Store "store" "~ to []%" [DESTROY, TRIVIAL] NoResult, NoOwnership, Writes, ThroughPointer,
        "Moves a value into memory: `[init]` if it is empty, `[assign]` to destroy what it held.";
    Assign "assign" "~ to []%" [DESTROY, TRIVIAL] NoResult, NoOwnership, Releases, ThroughPointer,
        "Stores a value before it is known whether the memory already holds one.";
    AssignByWrapper "assign_by_wrapper" "*" [DESTROY, USE] NoResult, NoOwnership, Releases, ThroughPointer,
        "Initializes or sets a property through its wrapper.";
    AssignOrInit "assign_or_init" "*" [USE, DESTROY, USE] NoResult, NoOwnership, Releases, ThroughPointer,
        "Calls a property's init accessor or its setter, whichever turns out right.";
    CopyAddr "copy_addr" "[]~ to [init]%" [] NoResult, NoOwnership, Releases, ThroughPointer,
        "Copies, or with `[take]` moves, a value from one address to another.";
    ExplicitCopyAddr "explicit_copy_addr" "[]~ to [init]%" [] NoResult, NoOwnership, Releases, ThroughPointer,
        "Copies between addresses because the source code says `copy`.";
    MarkUnresolvedMoveAddr "mark_unresolved_move_addr" "~ to %" [] NoResult, NoOwnership, SideEffects, ThroughPointer,
        "A move between addresses that the compiler has yet to check.";
    DestroyAddr "destroy_addr" "%" [] NoResult, NoOwnership, Releases, Never,
        "Destroys the value in memory, and leaves the memory empty.";
    TupleAddrConstructor "tuple_addr_constructor" "[]% with (%..)" [TRIVIAL, DESTROY] NoResult, NoOwnership, Releases, ThroughPointer,
        "Builds a tuple in memory from its elements.";
    BeginAccess "begin_access" "[]%" [] Operand(0), NoOwnership, SideEffects, Never,
        "Opens an access to memory, during which no conflicting access may start.";
    EndAccess "end_access" "[]%" [] NoResult, NoOwnership, SideEffects, Never,
        "Closes an access to memory.";
    BeginUnpairedAccess "begin_unpaired_access" "[]%, %" [] NoResult, NoOwnership, SideEffects, Never,
        "Opens an access that another function may close.";
    EndUnpairedAccess "end_unpaired_access" "[]%" [] NoResult, NoOwnership, SideEffects, Never,
        "Closes an access that another function may have opened.";
    BindMemory "bind_memory" "%, % to $" [] Fixed("Builtin.Word"), NoOwnership, SideEffects, Never,
        "Gives raw memory a type.";
    RebindMemory "rebind_memory" "% to %" [] Fixed("Builtin.Word"), NoOwnership, SideEffects, Never,
        "Gives raw memory back the type that it had.";
    IndexAddr "index_addr" "[]%, %" [] Operand(0), NoOwnership, Pure, Never,
        "The address of the element some number of places further on.";
    IndexRawPointer "index_raw_pointer" "%, %" [] Operand(0), NoOwnership, Pure, Never,
        "A raw pointer some number of bytes further on.";
    TailAddr "tail_addr" "%, %, $" [] AddressOfWritten, NoOwnership, Pure, Never,
        "The address of the array that follows another at the end of an object.";
    VectorBaseAddr "vector_base_addr" "%" [] Special, NoOwnership, Pure, Never,
        "The address of a fixed array's first element.";
    ProjectBox "project_box" "%, ?" [ANY_INTERIOR] Special, NoOwnership, Pure, Never,
        "The address of the value in a box.";
    RefElementAddr "ref_element_addr" "[]%, #" [INTERIOR] MemberAddress, NoOwnership, Pure, Never,
        "The address of an object's stored property, valid while the object is borrowed.";
    RefTailAddr "ref_tail_addr" "[]%, $" [INTERIOR] AddressOfWritten, NoOwnership, Pure, Never,
        "The address of the array at the end of an object.";
    GlobalAddr "global_addr" "@ : ${ depends_on %}" [] Written, NoOwnership, Pure, Never,
        "The address of a global variable.";
    GlobalValue "global_value" "[]@ : $" [] Written, NoOwnership, Pure, Never,
        "An object that was built at compile time.";

    // Literals
    IntegerLiteral "integer_literal" "$, ?" [] Written, NoOwnership, Pure, Never,
        "An integer constant.";
    FloatLiteral "float_literal" "$, ?" [] Written, NoOwnership, Pure, Never,
        "A floating-point constant, given by its bits.";
    StringLiteral "string_literal" "? ?" [] Fixed("Builtin.RawPointer"), NoOwnership, Pure, Never,
        "A pointer to constant text.";
    FunctionRef "function_ref" "@ : $" [] Written, NoOwnership, Pure, Never,
        "A reference to a function.";
    DynamicFunctionRef "dynamic_function_ref" "@ : $" [] Written, NoOwnership, Pure, Never,
        "A reference to a function that can be replaced at run time.";
    PrevDynamicFunctionRef "prev_dynamic_function_ref" "@ : $" [] Written, NoOwnership, Pure, Never,
        "A reference to the function that this one replaces.";
    BaseAddrForOffset "base_addr_for_offset" "$" [] Written, NoOwnership, Pure, Never,
        "A null address from which to compute an offset.";
    Keypath "keypath" "$*" [DESTROY] FirstWritten, Owned, SideEffects, Never,
        "Makes a key path.";
    HasSymbol "has_symbol" "*" [] Fixed("Builtin.Int1"), NoOwnership, Pure, Never,
        "Tests whether a weakly linked declaration is present.";

    // Calls
    Apply "apply" "[]~{<&..>}(~..) : $" [CONVENTION] Special, Derived, Releases, ByCallee,
        "Calls a function; its type says which arguments it consumes.";
    BeginApply "begin_apply" "[]~{<&..>}(~..) : $" [CONVENTION] Special, Derived, Releases, ByCallee,
        "Runs a coroutine until it yields.";
    EndApply "end_apply" "~{ as $}" [END_BORROW] Special, Derived, Releases, ByCallee,
        "Resumes a coroutine and lets it finish.";
    AbortApply "abort_apply" "~" [END_BORROW] NoResult, NoOwnership, Releases, ByCallee,
        "Resumes a coroutine so that it unwinds.";
    PartialApply "partial_apply" "[]~{<&..>}(~..) : $" [CONVENTION] Special, Owned, Pure, Never,
        "Makes a closure by binding a function's last arguments.";
    Builtin "builtin" "?{<&..>}(%..) : $" [CONVENTION] Written, Derived, SideEffects, ByCallee,
        "An operation built into the compiler, such as integer addition.";
    Thunk "thunk" "[]~{<&..>}() : $" [DESTROY] Special, Owned, Pure, Never,
        "Wraps a function in a thunk that the compiler makes later.";
    ClassMethod "class_method" "[]%, #{ : '}, $" [USE] Written, NoOwnership, Pure, Never,
        "Looks up a method in an object's vtable.";
    SuperMethod "super_method" "[]%, #{ : '}, $" [USE] Written, NoOwnership, Pure, Never,
        "Looks up a method of the superclass.";
    ObjcMethod "objc_method" "[]%, #{ : '}, $" [COPY] Written, NoOwnership, Pure, Never,
        "Looks up an Objective-C method.";
    ObjcSuperMethod "objc_super_method" "[]%, #{ : '}, $" [COPY] Written, NoOwnership, Pure, Never,
        "Looks up an Objective-C method of the superclass.";
    WitnessMethod "witness_method" "[]$, #{ : '}{, =} : $" [NON_USE] Written, NoOwnership, Pure, Never,
        "Looks up how a type implements a protocol's requirement.";
    FunctionExtractIsolation "function_extract_isolation" "%" [GUARANTEED] Special, Guaranteed, Pure, Never,
        "The actor that a function is isolated to.";

    // Differentiation
    DifferentiableFunction "differentiable_function" "*" [FORWARD] Special, Forwarded, Pure, Never,
        "Bundles a function with its derivatives.";
    DifferentiableFunctionExtract "differentiable_function_extract" "[]%{ as $}" [GUARANTEED] Written, Guaranteed, Pure, Never,
        "The original function, or one derivative, of a differentiable function.";
    LinearFunction "linear_function" "*" [FORWARD] Special, Forwarded, Pure, Never,
        "Bundles a linear function with its transpose.";
    LinearFunctionExtract "linear_function_extract" "[]%" [GUARANTEED] Special, Guaranteed, Pure, Never,
        "The original function, or the transpose, of a linear function.";
    DifferentiabilityWitnessFunction "differentiability_witness_function" "*" [] Special, NoOwnership, Pure, Never,
        "Looks up a derivative of a function.";

    // Metatypes
    Metatype "metatype" "$" [] Written, NoOwnership, Pure, Never,
        "A type, as a value.";
    ValueMetatype "value_metatype" "$, %" [USE] Written, NoOwnership, Pure, Never,
        "The dynamic type of a value.";
    ExistentialMetatype "existential_metatype" "$, %" [USE] Written, NoOwnership, Pure, Never,
        "The dynamic type of the value in an existential.";
    ObjcProtocol "objc_protocol" "# : $" [] Written, Unowned, Pure, Never,
        "An Objective-C protocol, as a value.";
    TypeValue "type_value" "$ for &" [] FirstWritten, NoOwnership, Pure, Never,
        "The value of an integer generic parameter.";

    // Aggregates
    Struct "struct" "$ (%..)" [FORWARD] Written, Forwarded, Pure, Never,
        "Builds a struct from its fields.";
    StructExtract "struct_extract" "%, #" [GUARANTEED] Member, Guaranteed, Pure, Never,
        "One field of a borrowed or trivial struct.";
    StructElementAddr "struct_element_addr" "%, #" [] MemberAddress, NoOwnership, Pure, Never,
        "The address of one field of a struct in memory.";
    DestructureStruct "destructure_struct" "%" [FORWARD] Fields, Forwarded, Pure, Never,
        "Takes a struct apart into all its fields.";
    Tuple "tuple" "{$ }(%..)" [FORWARD] Special, Forwarded, Pure, Never,
        "Builds a tuple from its elements.";
    TupleExtract "tuple_extract" "%, ?" [GUARANTEED] Element, Guaranteed, Pure, Never,
        "One element of a borrowed or trivial tuple.";
    TupleElementAddr "tuple_element_addr" "%, ?" [] ElementAddress, NoOwnership, Pure, Never,
        "The address of one element of a tuple in memory.";
    DestructureTuple "destructure_tuple" "%" [FORWARD] Fields, Forwarded, Pure, Never,
        "Takes a tuple apart into all its elements.";
    Object "object" "$*" [DESTROY] FirstWritten, NoOwnership, Pure, Never,
        "The contents of an object that is built at compile time.";
    Vector "vector" "(%..)" [DESTROY] Special, NoOwnership, Pure, Never,
        "The contents of a fixed array that is built at compile time.";
    Enum "enum" "$, #{, %}" [FORWARD] Written, Forwarded, Pure, Never,
        "Builds one case of an enum.";
    UncheckedEnumData "unchecked_enum_data" "%, #" [FORWARD] Member, Forwarded, Pure, Never,
        "The payload of an enum whose case is known.";
    InitEnumDataAddr "init_enum_data_addr" "%, #" [] MemberAddress, NoOwnership, Pure, Never,
        "The address at which to build an enum's payload.";
    InjectEnumAddr "inject_enum_addr" "%, #" [] NoResult, NoOwnership, Writes, ThroughPointer,
        "Sets the case of an enum in memory.";
    UncheckedTakeEnumDataAddr "unchecked_take_enum_data_addr" "%, #" [] MemberAddress, NoOwnership, SideEffects, ThroughPointer,
        "The address of an enum's payload; the enum itself may no longer be valid.";
    SelectEnum "select_enum" "%{, case #: ~}+{, default ~} : $" [USE, TRIVIAL] Written, NoOwnership, Pure, Never,
        "Picks a value by an enum's case.";
    SelectEnumAddr "select_enum_addr" "%{, case #: ~}+{, default ~} : $" [] Written, NoOwnership, Reads, ThroughPointer,
        "Picks a value by the case of an enum in memory.";

    // Existentials
    InitExistentialAddr "init_existential_addr" "%, $" [] AddressOfWritten, NoOwnership, Writes, ThroughPointer,
        "Prepares an existential in memory, and gives the address for its value.";
    InitExistentialRef "init_existential_ref" "= : $, $" [FORWARD] Written, Forwarded, Pure, Never,
        "Wraps an object in an existential.";
    InitExistentialValue "init_existential_value" "%, $, $" [DESTROY] Written, Owned, Writes, Never,
        "Wraps a value in an existential.";
    InitExistentialMetatype "init_existential_metatype" "%, $" [] Written, NoOwnership, Pure, Never,
        "Wraps a type in an existential metatype.";
    DeinitExistentialAddr "deinit_existential_addr" "%" [] NoResult, NoOwnership, SideEffects, Never,
        "Undoes `init_existential_addr` where no value was stored.";
    DeinitExistentialValue "deinit_existential_value" "%" [DESTROY] NoResult, NoOwnership, SideEffects, Never,
        "Discards an existential whose value was taken.";
    OpenExistentialAddr "open_existential_addr" "? % to $" [] Written, NoOwnership, Reads, ThroughPointer,
        "The address of the value in an existential, under a new type name.";
    OpenExistentialRef "open_existential_ref" "% to $" [FORWARD] Written, Forwarded, Pure, Never,
        "The object in an existential, under a new type name.";
    OpenExistentialValue "open_existential_value" "% to $" [GUARANTEED] Written, Guaranteed, Reads, Never,
        "The value in an existential, under a new type name.";
    OpenExistentialMetatype "open_existential_metatype" "% to $" [] Written, NoOwnership, Pure, Never,
        "The type in an existential metatype, under a new name.";
    OpenExistentialBox "open_existential_box" "% to $" [INTERIOR] Written, NoOwnership, Reads, Never,
        "The address of the value in an error box, under a new type name.";
    OpenExistentialBoxValue "open_existential_box_value" "% to $" [GUARANTEED] Written, Guaranteed, Reads, Never,
        "The value in an error box, under a new type name.";
    ProjectExistentialBox "project_existential_box" "$ in %" [ESCAPE] AddressOfWritten, NoOwnership, Pure, Never,
        "The address of the value in an error box.";
    ProjectBlockStorage "project_block_storage" "%" [] Unwrapped("@block_storage"), NoOwnership, Pure, Never,
        "The address of what an Objective-C block captures.";
    InitBlockStorageHeader "init_block_storage_header" "*" [] Written, NoOwnership, Pure, Never,
        "Makes an Objective-C block on the stack.";

    // Packs
    PackLength "pack_length" "$" [] Fixed("Builtin.Word"), NoOwnership, Pure, Never,
        "The number of elements in a pack.";
    DynamicPackIndex "dynamic_pack_index" "~ of $" [] Fixed("Builtin.PackIndex"), NoOwnership, Pure, Never,
        "A position in a pack that is known at run time.";
    ScalarPackIndex "scalar_pack_index" "? of $" [] Fixed("Builtin.PackIndex"), NoOwnership, Pure, Never,
        "A fixed position in a pack.";
    PackPackIndex "pack_pack_index" "?, ~ of $" [] Fixed("Builtin.PackIndex"), NoOwnership, Pure, Never,
        "A position in a pack that is part of a larger one.";
    OpenPackElement "open_pack_element" "*" [] Fixed("Builtin.SILToken"), NoOwnership, Pure, Never,
        "Names the type of a pack's element at one position.";
    PackElementGet "pack_element_get" "~ of % as $" [] Written, NoOwnership, Reads, ThroughPointer,
        "Reads one address from a pack.";
    PackElementSet "pack_element_set" "% into ~ of %" [] NoResult, NoOwnership, Writes, ThroughPointer,
        "Writes one address into a pack.";
    TuplePackElementAddr "tuple_pack_element_addr" "~ of % as $" [] Written, NoOwnership, Pure, Never,
        "The address of a tuple's element at a pack position.";
    TuplePackExtract "tuple_pack_extract" "~ of % as $" [TRIVIAL, GUARANTEED] Written, Guaranteed, Pure, Never,
        "A tuple's element at a pack position.";

    // Conversions
    Upcast "upcast" "% to $" [FORWARD] Written, Forwarded, Pure, Never,
        "Views an object as its superclass.";
    UncheckedRefCast "unchecked_ref_cast" "% to $" [FORWARD] Written, Forwarded, Pure, Never,
        "Views a reference as another reference type, with no check.";
    UncheckedRefCastAddr "unchecked_ref_cast_addr" "& in % to & in %" [] NoResult, NoOwnership, SideEffects, Never,
        "Moves a reference between addresses of different types, with no check.";
    UncheckedAddrCast "unchecked_addr_cast" "% to $" [] Written, NoOwnership, Pure, Never,
        "Views an address as holding another type.";
    UncheckedTrivialBitCast "unchecked_trivial_bit_cast" "% to $" [BITS] Written, NoOwnership, Pure, Never,
        "Views a value's bits as a trivial type.";
    UncheckedBitwiseCast "unchecked_bitwise_cast" "% to $" [ESCAPE] Written, Unowned, Pure, Never,
        "Views a value's bits as another type, without ownership.";
    UncheckedValueCast "unchecked_value_cast" "% to $" [FORWARD] Written, Forwarded, Pure, Never,
        "Views a value as another type with the same layout.";
    AddressToPointer "address_to_pointer" "[]% to $" [] Written, NoOwnership, Pure, Never,
        "Turns an address into a raw pointer.";
    PointerToAddress "pointer_to_address" "% to []$" [] Written, NoOwnership, Pure, Never,
        "Turns a raw pointer into an address.";
    RefToRawPointer "ref_to_raw_pointer" "% to $" [BITS] Written, NoOwnership, Pure, Never,
        "Turns a reference into a raw pointer.";
    RawPointerToRef "raw_pointer_to_ref" "% to $" [] Written, NoOwnership, Pure, Never,
        "Turns a raw pointer into a reference.";
    RefToBridgeObject "ref_to_bridge_object" "%, %" [FORWARD, TRIVIAL] Fixed("Builtin.BridgeObject"), Forwarded, Pure, Never,
        "Packs a reference and spare bits into one word.";
    BridgeObjectToRef "bridge_object_to_ref" "% to $" [FORWARD] Written, Forwarded, Pure, Never,
        "The reference in a bridge object.";
    BridgeObjectToWord "bridge_object_to_word" "% to $" [BITS] Written, NoOwnership, Pure, Never,
        "The bits of a bridge object.";
    ValueToBridgeObject "value_to_bridge_object" "%" [BITS] Fixed("Builtin.BridgeObject"), NoOwnership, Pure, Never,
        "Makes a bridge object that holds no reference.";
    ClassifyBridgeObject "classify_bridge_object" "%" [USE] Special, NoOwnership, Pure, Never,
        "Tells what kind of thing a bridge object holds.";
    ConvertFunction "convert_function" "% to []$" [FORWARD] Written, Forwarded, Pure, Never,
        "Views a function as a compatible function type.";
    ConvertEscapeToNoescape "convert_escape_to_noescape" "[]% to $" [ESCAPE] Written, Owned, Pure, Never,
        "Views a closure as one that does not escape.";
    ThinToThickFunction "thin_to_thick_function" "% to $" [] Written, NoOwnership, Pure, Never,
        "Makes a closure that captures nothing.";
    ThickToObjcMetatype "thick_to_objc_metatype" "% to $" [] Written, NoOwnership, Pure, Never,
        "Turns a Swift type into an Objective-C class.";
    ObjcToThickMetatype "objc_to_thick_metatype" "% to $" [] Written, NoOwnership, Pure, Never,
        "Turns an Objective-C class into a Swift type.";
    ObjcMetatypeToObject "objc_metatype_to_object" "% to $" [] Written, Owned, Pure, Never,
        "Views an Objective-C class as an object.";
    ObjcExistentialMetatypeToObject "objc_existential_metatype_to_object" "% to $" [] Written, Owned, Pure, Never,
        "Views an existential Objective-C class as an object.";
    UnconditionalCheckedCast "unconditional_checked_cast" "[]% to &" [FORWARD] Written, Forwarded, Pure, Never,
        "Casts a value, or traps if it is not of that type.";
    UnconditionalCheckedCastAddr "unconditional_checked_cast_addr" "[]& in % to & in %" [] NoResult, NoOwnership, Releases, Never,
        "Moves a value to an address of another type, or traps if it is not of that type.";
    ImplicitactorToOpaqueisolationCast "implicitactor_to_opaqueisolation_cast" "%" [GUARANTEED] Special, Guaranteed, Pure, Never,
        "Views the caller's isolation as an optional actor.";

    // Markers for the compiler's checks
    MarkUninitialized "mark_uninitialized" "[]%" [FORWARD] Operand(0), Forwarded, Pure, Never,
        "Marks a variable that must be initialized before it is read.";
    MarkFunctionEscape "mark_function_escape" "%.." [USE] NoResult, NoOwnership, Pure, Never,
        "Marks variables that a function captures, so they must be initialized here.";
    MarkUnresolvedNonCopyableValue "mark_unresolved_non_copyable_value" "[]%" [FORWARD] Operand(0), Forwarded, Pure, Never,
        "Marks a noncopyable value whose uses the compiler has yet to check.";
    MarkUnresolvedReferenceBinding "mark_unresolved_reference_binding" "[]%" [FORWARD] Operand(0), Forwarded, Pure, Never,
        "Marks a reference binding that the compiler has yet to check.";
    CopyableToMoveonlywrapper "copyable_to_moveonlywrapper" "[]%" [FORWARD] Wrapped("@moveOnly"), Derived, Pure, Never,
        "Forbids implicit copies of a value.";
    MoveonlywrapperToCopyable "moveonlywrapper_to_copyable" "[]%" [FORWARD] Unwrapped("@moveOnly"), Derived, Pure, Never,
        "Allows copies of a value again.";
    CopyableToMoveonlywrapperAddr "copyable_to_moveonlywrapper_addr" "%" [] Wrapped("@moveOnly"), NoOwnership, Pure, Never,
        "Forbids implicit copies of the value in memory.";
    MoveonlywrapperToCopyableAddr "moveonlywrapper_to_copyable_addr" "%" [] Unwrapped("@moveOnly"), NoOwnership, Pure, Never,
        "Allows copies of the value in memory again.";
    MoveonlywrapperToCopyableBox "moveonlywrapper_to_copyable_box" "%" [FORWARD] Special, Forwarded, Pure, Never,
        "Allows copies of the value in a box again.";
    IgnoredUse "ignored_use" "%" [USE] NoResult, NoOwnership, Pure, Never,
        "Marks a value that the source code assigns to `_`.";
    MergeIsolationRegion "merge_isolation_region" "%.." [USE] NoResult, NoOwnership, Pure, Never,
        "Tells the concurrency checker that values belong together.";

    // Debugging and checks
    DebugValue "debug_value" "[]%*" [COPY] NoResult, NoOwnership, Pure, Never,
        "Tells the debugger which variable a value belongs to.";
    DebugStep "debug_step" "" [] NoResult, NoOwnership, SideEffects, Never,
        "Gives the debugger a place to stop.";
    SpecifyTest "specify_test" "?" [] NoResult, NoOwnership, Pure, Never,
        "Asks the compiler's test runner for a unit test.";
    IncrementProfilerCounter "increment_profiler_counter" "*" [] NoResult, NoOwnership, SideEffects, Never,
        "Counts one visit for code coverage.";
    CondFail "cond_fail" "%{, ?}" [] NoResult, NoOwnership, SideEffects, Never,
        "Traps if a condition is true.";

    // Concurrency
    HopToExecutor "hop_to_executor" "[]%" [USE] NoResult, NoOwnership, SideEffects, Synchronizes,
        "Continues on an actor's executor.";
    ExtractExecutor "extract_executor" "%" [ESCAPE] Fixed("Builtin.Executor"), NoOwnership, SideEffects, Never,
        "The executor of an actor.";
    GetAsyncContinuation "get_async_continuation" "[]&" [] Fixed("Builtin.RawUnsafeContinuation"), NoOwnership, SideEffects, Never,
        "Makes the continuation through which this task is resumed with a value.";
    GetAsyncContinuationAddr "get_async_continuation_addr" "[]&, %" [] Fixed("Builtin.RawUnsafeContinuation"), NoOwnership, SideEffects, Never,
        "Makes the continuation through which this task is resumed with a value in memory.";

    // Terminators
    Br "br" "^{(%..)}" [CONVENTION] NoResult, NoOwnership, Pure, Never,
        "Jumps to a block, passing its arguments.";
    CondBr "cond_br" "~, ^{(%..)}, ^{(%..)}*" [] NoResult, NoOwnership, Pure, Never,
        "Jumps to the first block if a condition is true, and else to the second.";
    SwitchEnum "switch_enum" "%{, case #: ^*}+{, default ^*}" [FORWARD] NoResult, Forwarded, Pure, Never,
        "Jumps by an enum's case, passing the payload.";
    SwitchEnumAddr "switch_enum_addr" "%{, case #: ^*}+{, default ^*}" [] NoResult, NoOwnership, Reads, ThroughPointer,
        "Jumps by the case of an enum in memory.";
    SwitchValue "switch_value" "%{, case ~: ^}+{, default ^}" [] NoResult, NoOwnership, Pure, Never,
        "Jumps by an integer's value.";
    CheckedCastBr "checked_cast_br" "[]{& in }% to &, ^, ^*" [FORWARD] NoResult, Forwarded, Pure, Never,
        "Jumps to the first block if a value is of a type, and else to the second.";
    CheckedCastAddrBr "checked_cast_addr_br" "[]? & in % to & in %, ^, ^*" [] NoResult, NoOwnership, Releases, ThroughPointer,
        "Casts from one address into another, and jumps by whether that worked.";
    DynamicMethodBr "dynamic_method_br" "%, #, ^, ^" [COPY] NoResult, NoOwnership, Pure, Never,
        "Jumps by whether an object has an Objective-C method.";
    TryApply "try_apply" "[]~{<&..>}(~..) : $, normal ^, error ^*" [CONVENTION] NoResult, NoOwnership, Releases, ByCallee,
        "Calls a function that can throw, and jumps by whether it did.";
    Yield "yield" "!, resume ^, unwind ^" [CONVENTION] NoResult, NoOwnership, Releases, Never,
        "Hands values to the caller of a coroutine, and waits.";
    AwaitAsyncContinuation "await_async_continuation" "%, resume ^{, error ^}" [] NoResult, NoOwnership, Releases, Never,
        "Suspends this task until its continuation is resumed.";
    Return "return" "%" [CONVENTION] NoResult, NoOwnership, Pure, Never,
        "Leaves the function with its result.";
    ReturnBorrow "return_borrow" "% from_scopes (%..)" [GUARANTEED, END_BORROW] NoResult, NoOwnership, Pure, Never,
        "Leaves the function with a borrowed result.";
    Throw "throw" "%" [DESTROY] NoResult, NoOwnership, Pure, Never,
        "Leaves the function with an error.";
    ThrowAddr "throw_addr" "" [] NoResult, NoOwnership, Pure, Never,
        "Leaves the function with the error that it stored in memory.";
    Unwind "unwind" "" [] NoResult, NoOwnership, Pure, Never,
        "Leaves a coroutine that its caller aborted.";
    Unreachable "unreachable" "" [] NoResult, NoOwnership, Pure, Never,
        "Marks a place that is never reached; lifetimes need not end before it.";
}
