#include "device/checks/memset_values.hpp"

#include "binary/names.hpp"
#include "device/host/pageable.hpp"
#include "device/host/stack_frames.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace course::device {
namespace {

struct ElementType {
  enum class Number { signed_integer, unsigned_integer, floating };

  std::string_view name;
  std::size_t bytes;
  Number number;
};

/// The types that are wider than a byte, as the demangler and as GCC's debug information name them.
constexpr ElementType element_types[] = {
    {"short", 2, ElementType::Number::signed_integer},
    {"short int", 2, ElementType::Number::signed_integer},
    {"unsigned short", 2, ElementType::Number::unsigned_integer},
    {"short unsigned int", 2, ElementType::Number::unsigned_integer},
    {"int", 4, ElementType::Number::signed_integer},
    {"unsigned int", 4, ElementType::Number::unsigned_integer},
    {"long", 8, ElementType::Number::signed_integer},
    {"long int", 8, ElementType::Number::signed_integer},
    {"long long", 8, ElementType::Number::signed_integer},
    {"long long int", 8, ElementType::Number::signed_integer},
    {"unsigned long", 8, ElementType::Number::unsigned_integer},
    {"long unsigned int", 8, ElementType::Number::unsigned_integer},
    {"unsigned long long", 8, ElementType::Number::unsigned_integer},
    {"long long unsigned int", 8, ElementType::Number::unsigned_integer},
    {"__half", 2, ElementType::Number::floating},
    {"__nv_bfloat16", 2, ElementType::Number::floating},
    {"float", 4, ElementType::Number::floating},
    {"float2", 4, ElementType::Number::floating},
    {"float3", 4, ElementType::Number::floating},
    {"float4", 4, ElementType::Number::floating},
    {"double", 8, ElementType::Number::floating},
};

constexpr const char* memset_cure =
    "cudaMemset sets bytes, so it suits 0, -1 and arrays of bytes. For any other value, fill the "
    "array in a kernel, or copy it from the host.";

/// Values that programs choose for their bytes: to make a very large or very small number, or one
/// that shows what nothing has written.
bool is_byte_pattern(int value) {
  constexpr int patterns[] = {0,    -1,   0xff, 0x3f, 0x7f, 0x80, 0xc0, 0xcf, 0x55, 0x5a, 0xa5,
                              0xaa, 0xab, 0xba, 0xbe, 0xcc, 0xcd, 0xdd, 0xde, 0xee, 0xef, 0xfe};
  return std::ranges::count(patterns, value) != 0;
}

std::uint64_t repeated_byte(int value, std::size_t bytes) {
  return (0x0101010101010101 * std::uint64_t{static_cast<std::uint8_t>(value)}) >> (64 - 8 * bytes);
}

/// What an element reads as once each of its bytes is the lowest of `value`.
std::string landed_value(int value, const ElementType& type) {
  const std::uint64_t bits = repeated_byte(value, type.bytes);
  if (type.number == ElementType::Number::unsigned_integer) return std::to_string(bits);
  if (type.number == ElementType::Number::signed_integer) {
    const std::size_t unused_bits = 64 - 8 * type.bytes;
    return std::to_string(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
  }
  if (type.bytes == sizeof(double)) return fmt::format("{:g}", std::bit_cast<double>(bits));
  if (type.bytes < sizeof(float)) return fmt::format("the bits {:#06x}", bits);
  return fmt::format("{:g}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
}

const ElementType* find_element_type(std::string_view name) {
  const auto* const found = std::ranges::find(element_types, name, &ElementType::name);
  return found == std::end(element_types) ? nullptr : found;
}

/// The type that the program's pointers to this address point to, if -g tells it. A pointer to
/// bytes decides, since the program may have made one for the memset.
std::string_view type_in_host_code(sim::Address address) {
  std::string_view type;
  for (const StackFrame& frame : stack_frames()) {
    for (const binary::HostObject& local : frame.locals()) {
      if (local.shape != binary::HostObject::Shape::pointer) continue;
      sim::Address held = 0;
      if (!read_if_readable(local.start, &held, sizeof held) || held != address) continue;
      const binary::HostObject element = frame.variables().pointee(local);
      if (element.bytes == 1) return element.name;
      if (type.empty()) type = element.name;
    }
  }
  return type;
}

/// For each of a kernel's parameters, the type that it points to, or an empty text.
std::vector<std::string> pointee_types(std::string_view symbol) {
  const std::string signature = binary::demangle(symbol);
  if (!signature.ends_with(')')) return {};
  std::vector<std::string> types;
  std::size_t end = signature.size() - 1;
  int depth = 0;
  for (std::size_t i = end; i-- > 0 && depth >= 0;) {
    if (signature[i] == ')' || signature[i] == '>') ++depth;
    if (signature[i] == '(' || signature[i] == '<') --depth;
    if (depth > 0 || (depth == 0 && signature[i] != ',')) continue;
    std::string type = support::trim(signature.substr(i + 1, end - i - 1));
    for (const char* qualifier : {" const", " volatile"}) {
      type = support::replace_all(std::move(type), qualifier, "");
    }
    types.insert(types.begin(), type.ends_with('*') ? type.substr(0, type.size() - 1) : "");
    end = i;
  }
  return types;
}

}  // namespace

void MemsetValues::submitted(const Task& task, const CallSite& site) {
  if (const auto* fill = std::get_if<FillTask>(&task)) check_value(*fill, site);
  if (const auto* launch = std::get_if<KernelTask>(&task)) learn_types_from(*launch);
}

void MemsetValues::check_value(const FillTask& fill, const CallSite& site) {
  doubts_.erase(fill.to.address);
  const auto value = static_cast<int>(fill.value);
  const bool is_spelled_out =  // as in 0x3f3f3f3f
      fill.value == repeated_byte(value, 4) || fill.value == repeated_byte(value, 2);
  if (fill.element_bytes != 1 || is_byte_pattern(value) || is_spelled_out) return;

  if (value < INT8_MIN || value > UINT8_MAX) {
    report_.note({model::DiagnosticKind::api_misuse,
                  "the memset is given a value that does not fit in a byte",
                  {site.location()},
                  fmt::format("It takes an int, here {}, and writes only its lowest byte to every "
                              "byte. So an int becomes {}, and a float {}.",
                              value, landed_value(value, *find_element_type("int")),
                              landed_value(value, *find_element_type("float"))),
                  memset_cure});
    return;
  }
  const Doubt doubt{value, fill.extent.width, site};
  if (const std::string_view type = type_in_host_code(fill.to.address); !type.empty()) {
    judge(doubt, type);
  } else {
    doubts_[fill.to.address] = doubt;
  }
}

void MemsetValues::learn_types_from(const KernelTask& launch) {
  if (doubts_.empty()) return;
  const auto& parameters = launch.kernel.code->parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    sim::Address pointer = 0;
    if (parameters[i].bytes != sizeof pointer) continue;
    std::memcpy(&pointer, &launch.arguments[parameters[i].offset], sizeof pointer);
    const auto doubt = doubts_.extract(pointer);
    if (doubt.empty()) continue;
    const std::vector<std::string> types = pointee_types(launch.kernel.function->symbol);
    if (types.size() == parameters.size()) judge(doubt.mapped(), types[i]);
  }
}

void MemsetValues::judge(const Doubt& doubt, std::string_view element_type) {
  const ElementType* const type = find_element_type(element_type);
  if (type == nullptr || doubt.bytes % type->bytes != 0) return;
  report_.note({model::DiagnosticKind::api_misuse,
                fmt::format("the memset sets each byte, and not each {}, to its value", type->name),
                {doubt.site.location()},
                fmt::format("It is given {}, so each becomes {}.", doubt.value,
                            landed_value(doubt.value, *type)),
                memset_cure});
}

}  // namespace course::device
