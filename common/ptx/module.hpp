/// @file
/// A PTX module as plain data, with every name inside a function resolved.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace course::ptx {

enum class Type : std::uint8_t {
  pred,
  b8,
  b16,
  b32,
  b64,
  b128,
  u8,
  u16,
  u32,
  u64,
  s8,
  s16,
  s32,
  s64,
  f16,
  f16x2,
  bf16,
  bf16x2,
  tf32,
  f32,
  f64,
};

/// From its name without the dot, as in "u32".
std::optional<Type> parse_type(std::string_view name);
/// In bytes; 0 for a predicate.
std::size_t size_of(Type type);
constexpr bool is_signed(Type type) { return type >= Type::s8 && type <= Type::s64; }
constexpr bool is_integer(Type type) { return type >= Type::b8 && type <= Type::s64; }
constexpr bool is_half(Type type) { return type >= Type::f16 && type <= Type::bf16x2; }

enum class Space : std::uint8_t { global, constant, shared, local, param };
enum class Linkage : std::uint8_t { internal, visible, weak, external };

/// Part of an initializer that is the address of a variable or function.
struct Relocation {
  std::size_t offset = 0;
  std::string symbol;
  std::int64_t addend = 0;
  std::size_t bytes = 8;  ///< 1 for the masked form `0xFF00(symbol)`,
  unsigned shift = 0;     ///< which takes the address shifted right by this many bits.
};

struct Variable {
  std::string name;
  Space space = Space::global;
  Linkage linkage = Linkage::internal;
  std::size_t bytes = 0;  ///< 0 for `name[]`.
  std::size_t alignment = 1;
  bool managed = false;
  int ptx_line = 0;                    ///< Of its declaration.
  std::vector<std::byte> initializer;  ///< May be shorter than `bytes`; the rest is zero.
  std::vector<Relocation> relocations;
};

struct Operand {
  enum class Kind : std::uint8_t {
    reg,      ///< `index` into Function::registers. `negated` for `!%p`; `name` is "b0" in `%r.b0`.
    special,  ///< `name`, such as "%tid.x".
    integer,  ///< `bits`, sign-extended. WARP_SZ is 32.
    float32,  ///< `bits`, from a 0f literal.
    float64,  ///< `bits`, from a 0d or decimal literal.
    variable,  ///< `index` into Function::variables, plus `offset`.
    symbol,    ///< `name` of a module-level variable or function, plus `offset`.
    label,     ///< `index` into Function::body.
    address,   ///< `[elements[0] + offset]`. A texture operand has more elements.
    vector,    ///< `{elements}`
    list,      ///< `(elements)` in a call; for brx.idx, the labels of its .branchtargets.
    pair,      ///< `elements[0] | elements[1]`
    sink,      ///< `_`
  };
  Kind kind = Kind::sink;
  bool negated = false;
  std::uint32_t index = 0;
  std::uint64_t bits = 0;
  std::int64_t offset = 0;
  std::string name;
  std::vector<Operand> elements;
};

/// One `.loc`.
struct SourcePosition {
  int file = 0;  ///< Index into Module::files.
  int line = 0, column = 0;
  int inlined_at = -1;  ///< Index into Function::positions of the caller's position, or -1.
};

struct Instruction {
  std::string opcode;                  ///< "ld" for `ld.global.nc.f32`
  std::vector<std::string> modifiers;  ///< "global", "nc", "f32". "shared::cta" is one.
  std::optional<Operand> guard;
  std::vector<Operand> operands;  ///< An indirect call's prototype is left out.
  int position = -1;              ///< Index into Function::positions, or -1.
  int ptx_line = 0;
};

struct Register {
  std::string name;
  Type type = Type::b32;
};

struct Function {
  std::string name;
  bool is_kernel = false;
  bool defined = false;  ///< False for a declaration with no body in this module.
  Linkage linkage = Linkage::internal;
  std::uint32_t max_threads = 0;  ///< The product of .maxntid or .reqntid, or 0.
  std::optional<std::array<std::uint32_t, 3>> required_block;    ///< From .reqntid.
  std::optional<std::array<std::uint32_t, 3>> required_cluster;  ///< From .reqnctapercluster.
  std::uint32_t max_cluster_blocks = 0;                          ///< From .maxclusterrank, or 0.
  bool needs_clusters = false;                                   ///< From .explicitcluster.
  bool grid_counts_clusters = false;                             ///< From .blocksareclusters.
  /// The first directive before its body that is none of those nor a mere hint to ptxas.
  std::string unknown_directive;

  /// Its results, its parameters and all that its body declares, nested scopes included.
  std::vector<Variable> variables;
  std::vector<std::uint32_t> results, parameters;  ///< Indices into `variables`.
  std::vector<Register> registers;  ///< Those that are used. Each scope's are distinct.
  std::vector<Instruction> body;    ///< A label at the very end has index body.size().
  std::vector<SourcePosition> positions;

  /// Why the body could not be read. It matters only if the function is called.
  std::optional<std::string> error;
};

struct Module {
  int version = 0;                 ///< 90 for PTX ISA 9.0.
  int architecture = 0;            ///< 86 for `.target sm_86`.
  bool debug = false;              ///< Built with -G.
  std::vector<std::string> files;  ///< By their number in `.file`.
  std::vector<Variable> variables;
  std::vector<Function> functions;  ///< One per name.
};

}  // namespace course::ptx
