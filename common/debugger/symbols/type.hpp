/// @file
/// The types of C++ values. They refer to each other in cycles, and last as long as the process.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace course::debugger {

struct Type;

struct Member {
  std::string name;  ///< Empty for an anonymous struct or union
  const Type* type = nullptr;
  std::size_t offset = 0;
  unsigned first_bit = 0, bits = 0;  ///< For a bit-field, from the lowest bit at `offset`

  /// nvcc describes a base class as a member with a made-up name.
  [[nodiscard]] bool is_base() const {
    return name.starts_with("__b_") || name.starts_with("__v_");
  }
};

struct Type {
  enum class Kind : std::uint8_t {
    nothing,  ///< void, or a function
    boolean,
    character,
    integer,
    enumeration,
    real,
    pointer,
    reference,
    array,
    record,
    alias,     ///< A typedef
    qualified  ///< `name` is "const" or "volatile"
  };
  Kind kind = Kind::nothing;
  std::string name;
  std::size_t bytes = 0;  ///< Use size(), which also works for arrays and aliases.
  bool is_signed = false;
  const Type* target = nullptr;  ///< What it points to, holds or stands for
  std::size_t count = 0;         ///< Of an array
  bool is_union = false;
  std::vector<Member> members;
  std::vector<std::pair<std::string, std::int64_t>> enumerators;

  /// Without typedefs and qualifiers.
  [[nodiscard]] const Type& plain() const {
    return kind == Kind::alias || kind == Kind::qualified ? target->plain() : *this;
  }
  [[nodiscard]] bool is(Kind wanted) const { return plain().kind == wanted; }
  [[nodiscard]] bool is_integral() const {
    return plain().kind >= Kind::boolean && plain().kind <= Kind::enumeration;
  }
  [[nodiscard]] bool is_number() const { return is_integral() || is(Kind::real); }
  [[nodiscard]] std::size_t size() const {
    return is(Kind::array) ? plain().count * plain().target->size() : plain().bytes;
  }
};

Type& add_type(Type type);
const Type& pointer_to(const Type& target);
const Type& array_of(const Type& element, std::size_t count);

/// Finds a type of the language by its usual spelling, such as "unsigned long", or is null.
const Type* builtin_type(std::string_view name);
const Type& integer_type(std::size_t bytes, bool is_signed);

/// As it is written in C++: "const float *", or with a declarator "int sides[3]".
std::string spelling(const Type& type, const std::string& declarator = "");
/// With its members or enumerators, as `ptype` shows it.
std::string definition(const Type& type);

}  // namespace course::debugger
