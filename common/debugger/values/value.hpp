/// @file
/// The value of a variable or an expression, and the context that gives names and addresses their
/// meaning.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "debugger/symbols/module.hpp"

namespace course::debugger {

using Address = std::uint64_t;

struct Bytes {
  std::string data;
  /// Empty if something has written every byte. Otherwise 1 for each byte that nothing has.
  std::string unset;
};

struct Value {
  const Type* type = nullptr;
  std::optional<Address> address;
  /// Empty for a value in memory that has not been read, and for one that is optimized out.
  std::optional<Bytes> bytes;
  std::string name;  ///< If it is a variable, for messages

  [[nodiscard]] bool is_optimized_out() const { return !address && !bytes; }
};

/// On its own it knows only the types, the enumerators and the names in a scope, as is the case
/// before the program runs. Its functions throw Error.
class Context {
 public:
  explicit Context(std::span<const Module* const> modules, const Scope* scope = nullptr)
      : modules_(modules), scope_(scope) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  virtual ~Context() = default;

  /// Empty if nothing has this name.
  std::optional<Value> find(std::string_view name);
  [[nodiscard]] const Type* find_type(std::string_view name) const;
  /// The parameters, or else the other variables of the function, the innermost first.
  [[nodiscard]] std::vector<const Variable*> variables(bool parameters) const;

  virtual Value value_of(const Variable& variable);
  virtual Bytes read(Address address, std::size_t bytes);

 protected:
  /// threadIdx and its relatives.
  virtual Value built_in(std::string_view name);
  /// A PTX register, such as "%r1".
  virtual std::optional<Value> find_register(std::string_view name);

 private:
  [[nodiscard]] const Variable* find_local(std::string_view name) const;

  std::span<const Module* const> modules_;
  const Scope* scope_;
};

/// Takes the low bytes of `bits`.
Value make_value(const Type& type, std::uint64_t bits);
Value make_real(const Type& type, double number);

/// With its bytes read, unless it is optimized out.
Value loaded(Value value, Context& context);
/// What a reference refers to, or else the value itself.
Value referent(const Value& value, Context& context);

Value element_of(const Value& array, std::size_t index);
Value member_of(const Value& record, const Member& member, Context& context);
/// Also looks into base classes and anonymous members.
std::optional<Value> find_member(const Value& record, std::string_view name, Context& context);

/// An integer or a pointer, extended to 64 bits by its sign; the bits of a floating-point number.
/// These two throw if the value is optimized out, or has not been set.
std::uint64_t bits_of(const Value& value, Context& context);
double real_of(const Value& value, Context& context);

}  // namespace course::debugger
