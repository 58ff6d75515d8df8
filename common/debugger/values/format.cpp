#include "debugger/values/format.hpp"

#include <algorithm>
#include <cmath>

#include "debugger/error.hpp"
#include "support/text.hpp"

namespace course::debugger {
namespace {

// These two are gdb's defaults.
constexpr std::size_t most_elements = 200, repeat_threshold = 10;

bool is_partly_unset(const Bytes& bytes) { return bytes.unset.find('\1') != bytes.unset.npos; }

std::string escaped(char letter, char quote) {
  constexpr std::string_view special = "\a\b\f\n\r\t\v\\", letters = "abfnrtv\\";
  if (const auto at = special.find(letter); at != special.npos) return {'\\', letters[at]};
  if (letter == quote) return {'\\', letter};
  if (letter >= ' ' && letter <= '~') return {letter};
  return fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
}

std::string quoted_text(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text.substr(0, most_elements)) result += escaped(letter, '"');
  return result + (text.size() > most_elements ? "\"..." : "\"");
}

class Formatter {
 public:
  Formatter(char format, Context& context) : format_(format), context_(context) {}

  std::string show(const Value& unread) {
    if (unread.is_optimized_out()) return "<optimized out>";
    const Value value = loaded(unread, context_);
    const std::string& unset = value.bytes->unset;
    if (!unset.empty() && unset.find('\0') == unset.npos) return "<not set yet>";
    if (value.type->is(Type::Kind::array)) return show_array(value);
    if (value.type->is(Type::Kind::record)) return show_record(value);
    if (is_partly_unset(*value.bytes)) return "<partly set>";
    if (value.type->is(Type::Kind::nothing)) return "void";
    if (value.type->size() > 8) return show_wide(value.bytes->data);
    if (value.type->is(Type::Kind::reference)) {
      return fmt::format("@{:#x}: {}", bits_of(value, context_),
                         format_or_error(referent(value, context_), format_, context_));
    }
    return format_ == 0 || format_ == 's' ? show_scalar(value) : show_in_format(value);
  }

 private:
  static std::string show_wide(const std::string& data) {
    std::string text = "0x";
    for (auto byte = data.rbegin(); byte != data.rend(); ++byte)
      text += fmt::format("{:02x}", static_cast<unsigned char>(*byte));
    return text;
  }

  std::string show_scalar(const Value& value) {
    const Type& type = value.type->plain();
    const std::uint64_t bits = bits_of(value, context_);
    std::string decimal =
        type.is_signed ? std::to_string(static_cast<std::int64_t>(bits)) : std::to_string(bits);
    switch (type.kind) {
      case Type::Kind::boolean:
        return bits > 1 ? decimal : bits == 1 ? "true" : "false";
      case Type::Kind::character:
        return fmt::format("{} '{}'", decimal, escaped(static_cast<char>(bits), '\''));
      case Type::Kind::enumeration:
        for (const auto& [name, number] : type.enumerators) {
          if (number == static_cast<std::int64_t>(bits)) return name;
        }
        return decimal;
      case Type::Kind::real:
        return show_real(value, bits);
      case Type::Kind::pointer:
        return fmt::format("{:#x}{}", bits,
                           type.target->is(Type::Kind::character) ? text_at(bits) : "");
      default:
        return decimal;
    }
  }

  // There are enough digits to tell any two values apart.
  std::string show_real(const Value& value, std::uint64_t bits) {
    const std::size_t bytes = value.type->size();
    const double number = real_of(value, context_);
    if (!std::isnan(number))
      return fmt::format("{:.{}g}", number, bytes == 8 ? 17 : bytes == 4 ? 9 : 5);
    const int fraction_bits = bytes == 8                             ? 52
                              : bytes == 4                           ? 23
                              : value.type->plain().name == "__half" ? 10
                                                                     : 7;
    return fmt::format("{}nan({:#x})", std::signbit(number) ? "-" : "",
                       bits & ((std::uint64_t{1} << fraction_bits) - 1));
  }

  // As in cuda-gdb, a format shows the bits of a floating-point number.
  std::string show_in_format(const Value& value) {
    const std::size_t bytes = value.type->size();
    const auto as = [&](const Type& type) { return Value{.type = &type, .bytes = value.bytes}; };
    const std::uint64_t bits = bits_of(as(integer_type(bytes, false)), context_);
    switch (format_) {
      case 'd':
        return std::to_string(
            static_cast<std::int64_t>(bits_of(as(integer_type(bytes, true)), context_)));
      case 'u':
        return std::to_string(bits);
      case 'o':
        return fmt::format("{:#o}", bits);
      case 't':
        return fmt::format("{:b}", bits);
      case 'z':
        return fmt::format("0x{:0{}x}", bits, 2 * bytes);
      case 'c':
        return show_scalar(make_value(integer_type(1, value.type->plain().is_signed), bits));
      case 'f':
        if (value.type->is(Type::Kind::real) || bytes == 1) return show_scalar(value);
        return show_scalar(as(*builtin_type(bytes == 8   ? "double"
                                            : bytes == 4 ? "float"
                                                         : "half")));
      default:
        return fmt::format("{:#x}", bits);
    }
  }

  /// The C string at an address, after a space, as far as it can be read.
  std::string text_at(Address address) {
    std::string text;
    try {
      while (text.size() <= most_elements) {
        const Bytes next = context_.read(address + text.size(), 1);
        if (next.data[0] == 0 || is_partly_unset(next)) break;
        text += next.data;
      }
    } catch (const Error&) {
      if (text.empty()) return "";
    }
    return " " + quoted_text(text);
  }

  std::string show_array(const Value& array) {
    const Type& type = array.type->plain();
    if (type.size() == 0) return fmt::format("{:#x}", array.address.value_or(0));
    if (format_ == 0 && type.target->is(Type::Kind::character) && !is_partly_unset(*array.bytes)) {
      std::string_view text = array.bytes->data;
      if (text.ends_with('\0')) text.remove_suffix(1);
      return quoted_text(text);
    }
    std::vector<std::string> parts;
    std::size_t index = 0;
    while (index < type.count && shown_ < most_elements) {
      const Value element = element_of(array, index);
      std::size_t run = 1;
      for (; index + run < type.count; ++run) {
        const Bytes next = *element_of(array, index + run).bytes;
        if (next.data != element.bytes->data || next.unset != element.bytes->unset) break;
      }
      parts.push_back(show(element));
      if (run >= repeat_threshold) parts.back() += fmt::format(" <repeats {} times>", run);
      if (!type.target->is(Type::Kind::array))
        shown_ += run >= repeat_threshold ? repeat_threshold : 1;
      index += run >= repeat_threshold ? run : 1;
    }
    return "{" + support::join(parts, ", ") + (index < type.count ? "...}" : "}");
  }

  std::string show_record(const Value& record) {
    std::vector<std::string> parts;
    for (const Member& member : record.type->plain().members) {
      const Value value = member_of(record, member, context_);
      // What a reference refers to may hold that reference.
      const std::string text =
          member.type->is(Type::Kind::reference) && !member.type->plain().target->is_number()
              ? "@" + show({.type = &pointer_to(*builtin_type("void")), .bytes = value.bytes})
              : show(value);
      parts.push_back(member.name.empty() ? text : member.name + " = " + text);
    }
    return "{" + (parts.empty() ? "<No data fields>" : support::join(parts, ", ")) + "}";
  }

  char format_;
  Context& context_;
  std::size_t shown_ = 0;
};

}  // namespace

std::string format_value(const Value& value, char format, Context& context, bool with_type) {
  const std::string text = Formatter(format, context).show(value);
  const Type& type = value.type->plain();
  const bool needs_type =
      type.kind == Type::Kind::reference ||
      (type.kind == Type::Kind::pointer && !type.target->is(Type::Kind::character));
  const bool shows_type = with_type && needs_type && format == 0 && !text.starts_with('<');
  return shows_type ? fmt::format("({}) {}", spelling(*value.type), text) : text;
}

std::string format_or_error(const Value& value, char format, Context& context) {
  try {
    return format_value(value, format, context);
  } catch (const Error& error) {
    return fmt::format("<error: {}>", error.what());
  }
}

}  // namespace course::debugger
