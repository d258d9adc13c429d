// What SIL text assumes about the standard library. A file's own declarations hide these.
// `@_opaque` marks a type whose members only stand for what it holds.

// Numbers
struct Int { var _value: Builtin.Int64 }
struct UInt { var _value: Builtin.Int64 }
struct Int8 { var _value: Builtin.Int8 }
struct UInt8 { var _value: Builtin.Int8 }
struct Int16 { var _value: Builtin.Int16 }
struct UInt16 { var _value: Builtin.Int16 }
struct Int32 { var _value: Builtin.Int32 }
struct UInt32 { var _value: Builtin.Int32 }
struct Int64 { var _value: Builtin.Int64 }
struct UInt64 { var _value: Builtin.Int64 }
struct Int128 { var _value: Builtin.Int128 }
struct UInt128 { var _value: Builtin.Int128 }
struct Bool { var _value: Builtin.Int1 }
struct Float16 { var _value: Builtin.FPIEEE16 }
struct Float { var _value: Builtin.FPIEEE32 }
struct Double { var _value: Builtin.FPIEEE64 }
struct Float80 { var _value: Builtin.FPIEEE80 }
typealias Float32 = Float
typealias Float64 = Double
typealias CInt = Int32
typealias CChar = Int8
typealias Void = ()
typealias AnyClass = AnyObject.Type

// Enums
enum Never {}
enum Optional<Wrapped> : ~Copyable, Copyable { case none, some(Wrapped) }
enum Result<Success, Failure> : ~Copyable, Copyable { case success(Success), failure(Failure) }
enum FloatingPointSign { case plus, minus }
enum _StringComparisonResult { case equal, less }

// Pointers
struct UnsafePointer<Pointee> { let _rawValue: Builtin.RawPointer }
struct UnsafeMutablePointer<Pointee> { let _rawValue: Builtin.RawPointer }
struct AutoreleasingUnsafeMutablePointer<Pointee> { let _rawValue: Builtin.RawPointer }
struct UnsafeRawPointer { let _rawValue: Builtin.RawPointer }
struct UnsafeMutableRawPointer { let _rawValue: Builtin.RawPointer }
struct OpaquePointer { let _rawValue: Builtin.RawPointer }
struct UnsafeBufferPointer<Element> { let _position: UnsafePointer<Element>?; let count: Int }
struct UnsafeMutableBufferPointer<Element> { let _position: UnsafeMutablePointer<Element>?; let count: Int }
struct UnsafeRawBufferPointer { let _position: UnsafeRawPointer?; let _end: UnsafeRawPointer? }
struct UnsafeMutableRawBufferPointer { let _position: UnsafeMutableRawPointer?; let _end: UnsafeMutableRawPointer? }
struct Unmanaged<Instance> { var _value: @sil_unmanaged Instance }
struct ObjectIdentifier { let _value: Builtin.RawPointer }

// Strings
struct StaticString { var _startPtrOrData: Builtin.Word; var _utf8CodeUnitCount: Builtin.Word; var _flags: Builtin.Int8 }
@_eagerMove struct String {
  var _guts: _StringGuts
  struct Index { var _rawBits: UInt64 }
  @_opaque struct Iterator { var string: String }
  @_opaque struct UTF8View { var guts: _StringGuts }
  @_opaque struct UTF16View { var guts: _StringGuts }
  @_opaque struct UnicodeScalarView { var guts: _StringGuts }
  typealias Element = Character
  typealias SubSequence = Substring
}
struct _StringGuts { var _object: _StringObject }
struct _StringObject { var _countAndFlagsBits: UInt64; var _object: Builtin.BridgeObject }
struct Character { var _str: String }
struct Substring { var _slice: Slice<String>; typealias Index = String.Index; typealias Element = Character }
struct DefaultStringInterpolation { var _storage: String }
enum Unicode { struct Scalar { var _value: UInt32 } }

// Collections. Their buffers differ between platforms, so the fields are not spelled out.
@_eagerMove @_opaque struct Array<Element> {
  var buffer: Builtin.NativeObject
  typealias Index = Int
  typealias Element = Element
  typealias Iterator = IndexingIterator<Array<Element>>
  typealias SubSequence = ArraySlice<Element>
}
@_eagerMove @_opaque struct ContiguousArray<Element> { var buffer: Builtin.NativeObject; typealias Index = Int; typealias Element = Element }
@_opaque struct ArraySlice<Element> { var buffer: Builtin.NativeObject; typealias Index = Int; typealias Element = Element }
@_eagerMove @_opaque struct Dictionary<Key, Value> {
  var storage: Builtin.NativeObject
  @_opaque struct _Variant { var storage: Builtin.NativeObject }
  @_opaque struct Index {}
  @_opaque struct Iterator { var storage: Builtin.NativeObject }
  @_opaque struct Keys { var storage: Builtin.NativeObject }
  @_opaque struct Values { var storage: Builtin.NativeObject }
  typealias Element = (key: Key, value: Value)
}
@_eagerMove @_opaque struct Set<Element> {
  var storage: Builtin.NativeObject
  @_opaque struct _Variant { var storage: Builtin.NativeObject }
  @_opaque struct Index {}
  @_opaque struct Iterator { var storage: Builtin.NativeObject }
  typealias Element = Element
}
struct _ContiguousArrayBuffer<Element> { var _storage: __ContiguousArrayStorageBase }
struct _ArrayBody { var _storage: _SwiftArrayBodyStorage }
struct _SwiftArrayBodyStorage { var count: Int; var _capacityAndFlags: UInt }
class __ContiguousArrayStorageBase { var countAndCapacity: _ArrayBody }
final class _ContiguousArrayStorage<Element> : __ContiguousArrayStorageBase {}
final class __EmptyArrayStorage : __ContiguousArrayStorageBase {}
struct Range<Bound> { let lowerBound: Bound; let upperBound: Bound; typealias Index = Bound; typealias Element = Bound }
struct ClosedRange<Bound> { let lowerBound: Bound; let upperBound: Bound; enum Index { case pastEnd, inRange(Bound) }; typealias Element = Bound }
struct PartialRangeFrom<Bound> { let lowerBound: Bound }
struct PartialRangeUpTo<Bound> { let upperBound: Bound }
struct PartialRangeThrough<Bound> { let upperBound: Bound }
struct IndexingIterator<Elements> { let _elements: Elements; var _position: Elements.Index }
struct Slice<Base> { var _startIndex: Base.Index; var _endIndex: Base.Index; var _base: Base }
struct InlineArray<let count : Int, Element> : ~Copyable, Copyable { var _storage: Builtin.FixedArray<count, Element> }

// Wrappers that hold their arguments and nothing else with a lifetime
@_opaque struct ReversedCollection<Base> { var base: Base }
@_opaque struct EnumeratedSequence<Base> { var base: Base }
@_opaque struct LazySequence<Base> { var base: Base }
@_opaque struct FlattenSequence<Base> { var base: Base }
@_opaque struct PrefixSequence<Base> { var base: Base }
@_opaque struct DropFirstSequence<Base> { var base: Base }
@_opaque struct DefaultIndices<Base> { var base: Base }
@_opaque struct CollectionOfOne<Base> { var base: Base }
@_opaque struct Repeated<Base> { var base: Base }
@_opaque struct StrideTo<Base> { var base: Base }
@_opaque struct StrideThrough<Base> { var base: Base }
@_opaque struct StrideToIterator<Base> { var base: Base }
@_opaque struct StrideThroughIterator<Base> { var base: Base }
@_opaque struct Zip2Sequence<First, Second> { var first: First; var second: Second }

// Other values without a lifetime
@_opaque struct Hasher {}
@_opaque struct _HashTable {}
@_opaque struct _UnsafeBitset {}
@_opaque struct _DependenceToken {}
@_opaque struct _OptionalNilComparisonType {}
@_opaque struct _Stdout {}
@_opaque struct _UIntBuffer {}
@_opaque struct EmptyCollection {}
@_opaque struct FloatingPointRoundingRule {}
@_opaque struct FloatingPointClassification {}
@_opaque struct Duration {}
@_opaque struct TaskPriority {}
@_opaque struct CancellationError {}
@_opaque struct UnownedSerialExecutor {}
@_opaque struct UnsafeContinuation {}
@_opaque struct TaskGroup {}
@_opaque struct ThrowingTaskGroup {}
@_opaque struct SystemRandomNumberGenerator {}

// Other values that hold a reference
@_opaque struct _ArrayBuffer { var reference: Builtin.NativeObject }
@_opaque struct _SliceBuffer { var reference: Builtin.NativeObject }
@_opaque struct _BridgeStorage { var reference: Builtin.NativeObject }
@_opaque struct _NativeDictionary { var reference: Builtin.NativeObject }
@_opaque struct _NativeSet { var reference: Builtin.NativeObject }
@_opaque struct AnyHashable { var reference: Builtin.NativeObject }
@_opaque struct AnySequence { var reference: Builtin.NativeObject }
@_opaque struct AnyIterator { var reference: Builtin.NativeObject }
@_opaque struct AnyCollection { var reference: Builtin.NativeObject }
@_opaque struct LazyMapSequence { var reference: Builtin.NativeObject }
@_opaque struct LazyFilterSequence { var reference: Builtin.NativeObject }
@_opaque struct JoinedSequence { var reference: Builtin.NativeObject }
@_opaque struct UnfoldSequence { var reference: Builtin.NativeObject }
@_opaque struct Mirror { var reference: Builtin.NativeObject }
@_opaque struct Task { var reference: Builtin.NativeObject }
@_opaque struct CheckedContinuation { var reference: Builtin.NativeObject }
@_opaque struct AsyncStream {
  var reference: Builtin.NativeObject
  @_opaque struct Continuation { var reference: Builtin.NativeObject }
  @_opaque struct Iterator { var reference: Builtin.NativeObject }
}
@_opaque struct AsyncThrowingStream {
  var reference: Builtin.NativeObject
  @_opaque struct Continuation { var reference: Builtin.NativeObject }
  @_opaque struct Iterator { var reference: Builtin.NativeObject }
}

// Views that cannot escape or be copied
@_opaque struct Span : ~Escapable {}
@_opaque struct RawSpan : ~Escapable {}
@_opaque struct MutableSpan : ~Copyable {}
@_opaque struct MutableRawSpan : ~Copyable {}
@_opaque struct OutputSpan : ~Copyable {}
@_opaque struct ExecutorJob : ~Copyable {}
@_opaque struct Atomic : ~Copyable {}
@_opaque struct Mutex : ~Copyable {}

// Classes
@_opaque class AnyKeyPath {}
@_opaque class PartialKeyPath {}
@_opaque class KeyPath {}
@_opaque class WritableKeyPath {}
@_opaque class ReferenceWritableKeyPath {}
@_opaque class ManagedBuffer {}
@_opaque class MainActor {}
@_opaque class __RawDictionaryStorage {}
@_opaque class __RawSetStorage {}
@_opaque class _DictionaryStorage {}
@_opaque class _SetStorage {}
@_opaque class __EmptyDictionarySingleton {}
@_opaque class __EmptySetSingleton {}
@_opaque class __SwiftNativeNSArrayWithContiguousStorage {}

// Protocols that old SIL names without `any`
protocol Any {}
protocol AnyObject {}
protocol Error {}
protocol Actor {}

// Protocols whose conforming types are all trivial
protocol SIMDScalar : BitwiseCopyable {}
protocol _Pointer : BitwiseCopyable {}
