// Dot products of bytes, and the video instructions, which work on bytes and half-words.

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "sim/ops/arithmetic/families.hpp"

namespace course::sim::arithmetic {
namespace video {
namespace {

struct alignas(4) Dot {
  bool a_signed, b_signed, high;
};

template <unsigned width>
u32 element(u32 bits, unsigned index, bool with_sign) {
  const u32 sign = with_sign ? 1U << (width - 1) : 0;
  return ((bits >> width * index & ((1U << width) - 1)) ^ sign) - sign;
}

template <unsigned count>
u32 dot(u32 a, u32 b, u32 c, Dot how) {
  b >>= how.high ? 16 : 0;
#pragma GCC unroll 4
  for (unsigned index = 0; index < count; ++index) {
    c += element<32 / count>(a, index, how.a_signed) * element<8>(b, index, how.b_signed);
  }
  return c;
}

template <unsigned count>
void decode_dot(Decoder& decoder) {
  const Dot how{is_signed(decoder.take_type()), is_signed(decoder.take_type()),
                count == 2 && decoder.take_one_of({"lo", "hi"}) == 1U};
  set_options(emit(decoder, lanewise<dot<count>>, Type::b32, 3), how);
}

// clang-format off
enum class Operation : u8 { add, sub, absdiff, min, max, avrg, shl, shr, eq, ne, lt, le, gt, ge };
// clang-format on
constexpr std::array<std::string_view, 8> operation_names{"add", "sub",  "absdiff", "min",
                                                          "max", "avrg", "shl",     "shr"};

struct alignas(4) Video {
  Operation operation;
  u8 count;                 ///< How many values a register holds: 1, 2 or 4.
  Operation secondary : 4;  ///< Combines the result with the third source.
  bool has_secondary : 1, sat : 1, wraps : 1;
  bool d_signed : 1, a_signed : 1, b_signed : 1;
};

/// Which parts of the registers are read and written. It reaches the handler as a constant source.
struct alignas(8) Selection {
  u16 a, b;  ///< For each value, a hex digit that numbers a part.
  u8 d;      ///< A mask of the values that a SIMD instruction writes.
  u8 a_width, b_width, d_width;
};

s64 apply(Operation operation, s64 a, s64 b, bool wraps = false) {
  const s64 count = wraps ? b & 31 : std::min<s64>(b, 32);
  switch (operation) {
    case Operation::add:
      return a + b;
    case Operation::sub:
      return a - b;
    case Operation::absdiff:
      return std::abs(a - b);
    case Operation::min:
      return std::min(a, b);
    case Operation::max:
      return std::max(a, b);
    case Operation::avrg:
      return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case Operation::shl:
      return extend(a << (count & 63), 34, true);
    case Operation::shr:
      return a >> (count & 63);
    case Operation::eq:
      return a == b;
    case Operation::ne:
      return a != b;
    case Operation::lt:
      return a < b;
    case Operation::le:
      return a <= b;
    case Operation::gt:
      return a > b;
    case Operation::ge:
      return a >= b;
  }
  return 0;
}

s64 compute(u64 a, u64 b, Video how, Selection parts) {
  const s64 value = apply(how.operation, extend(a, parts.a_width, how.a_signed),
                          extend(b, parts.b_width, how.b_signed), how.wraps);
  const s64 span = s64{1} << (parts.d_width - (how.d_signed ? 1 : 0));
  return how.sat ? std::clamp(value, how.d_signed ? -span : 0, span - 1) : value;
}

u64 merge(u64 into, s64 value, unsigned part, unsigned width) {
  const u64 mask = ((u64{1} << width) - 1) << part * width;
  return (into & ~mask) | (static_cast<u64>(value) << part * width & mask);
}

u64 scalar(const Sources& in, Video how) {
  const auto parts = std::bit_cast<Selection>(in.d);
  const s64 value =
      compute(in.a >> parts.a * parts.a_width, in.b >> parts.b * parts.b_width, how, parts);
  if (how.has_secondary) return apply(how.secondary, value, extend(in.c, 32, how.d_signed));
  return value;
}

u64 simd(const Sources& in, Video how) {
  const auto parts = std::bit_cast<Selection>(in.d);
  const u64 both = in.b << 32 | static_cast<u32>(in.a);
  u64 result = in.c;
  for (unsigned index = 0; index < how.count; ++index) {
    if ((parts.d >> index & 1) == 0) continue;
    const auto part = [&](u16 digits) {
      return both >> (digits >> 4 * index & 7) * parts.d_width % 64;
    };
    const s64 value = compute(part(parts.a), part(parts.b), how, parts);
    result = how.has_secondary ? result + value : merge(result, value, index, parts.d_width);
  }
  return result;
}

/// The digits of a selector such as the "b3210" of `%r1.b3210`, or `otherwise` if there is none.
u16 digits_of(const Decoder& decoder, std::size_t index, u16 otherwise) {
  const std::string& selector = decoder.operand(index).name;
  if (decoder.operand(index).kind != ptx::Operand::Kind::reg || selector.empty()) return otherwise;
  u16 digits = 0;
  for (const char digit : selector.substr(1)) {
    if (digit < '0' || digit > '7') decoder.unsupported();
    digits = digits << 4 | (digit - '0');
  }
  return digits;
}

Selection select_scalar(const Decoder& decoder) {
  const auto width = [&](std::size_t index) -> u8 {
    const std::string& selector = decoder.operand(index).name;
    return selector.starts_with('b') ? 8 : selector.starts_with('h') ? 16 : 32;
  };
  const auto part = [&](std::size_t index) -> u8 {
    return digits_of(decoder, index, 0) % (32 / width(index));
  };
  return {part(1), part(2), 0, width(1), width(2), 32};
}

Selection select_simd(const Decoder& decoder, unsigned count) {
  const u16 first = count == 4 ? 0x3210 : 0x10;
  u16 written = digits_of(decoder, 0, first);
  u8 mask = decoder.operand(0).name.ends_with('0') || decoder.operand(0).name.empty() ? 1 : 0;
  for (; written != 0; written >>= 4) mask |= (1 << (written & 7)) & ~1;
  const auto width = static_cast<u8>(32 / count);
  return {digits_of(decoder, 1, first),
          digits_of(decoder, 2, count == 4 ? 0x7654 : 0x32),
          mask,
          width,
          width,
          width};
}

Operation take_operation(Decoder& decoder, std::string_view name) {
  const auto* found = std::ranges::find(operation_names, name);
  if (found != operation_names.end())
    return static_cast<Operation>(found - operation_names.begin());
  const auto test = decoder.take_one_of({"eq", "ne", "lt", "le", "gt", "ge"});
  if (!test) decoder.unsupported();
  return static_cast<Operation>(operation_names.size() + *test);
}

void decode_video(Decoder& decoder) {
  std::string_view name = std::string_view(decoder.instruction().opcode).substr(1);
  Video how{};
  how.count = name.ends_with('4') ? 4 : name.ends_with('2') ? 2 : 1;
  if (how.count > 1) name.remove_suffix(1);
  how.operation = take_operation(decoder, name);
  how.d_signed = name != "set" && is_signed(decoder.take_type());
  how.a_signed = is_signed(decoder.take_type());
  how.b_signed = is_signed(decoder.take_type());
  how.sat = decoder.take("sat");
  // For these, which nvcc never emits, a GPU does not do what the manual says.
  if (how.count == 1 && (how.sat || !decoder.operand(0).name.empty())) decoder.unsupported();
  how.wraps = decoder.take_one_of({"clamp", "wrap"}) == 1U;
  if (const auto secondary = decoder.take_one_of({"add", "min", "max"})) {
    how.has_secondary = true;
    how.secondary = std::array{Operation::add, Operation::min, Operation::max}[*secondary];
  }
  const Selection parts = how.count == 1 ? select_scalar(decoder) : select_simd(decoder, how.count);
  const std::vector<Slot> sources{
      decoder.source(1, Type::b32), decoder.source(2, Type::b32),
      decoder.operand_count() > 3 ? decoder.source(3, Type::b32) : decoder.constant(0, Type::b32),
      decoder.constant(std::bit_cast<u64>(parts), Type::b64)};
  const Handler run = how.count == 1 ? each_lane<scalar> : each_lane<simd>;
  set_options(decoder.emit(run, {decoder.result(0, Type::b32)}, sources), how);
}

}  // namespace
}  // namespace video

OpcodeTable video_opcodes() {
  OpcodeTable table{{"dp2a", video::decode_dot<2>}, {"dp4a", video::decode_dot<4>}};
  for (const std::string_view opcode :
       {"vabsdiff", "vabsdiff2", "vabsdiff4", "vadd", "vadd2", "vadd4", "vavrg2", "vavrg4",
        "vmax",     "vmax2",     "vmax4",     "vmin", "vmin2", "vmin4", "vset",   "vset2",
        "vset4",    "vshl",      "vshr",      "vsub", "vsub2", "vsub4"}) {
    table[opcode] = video::decode_video;
  }
  return table;
}

}  // namespace course::sim::arithmetic
