#include "sim/ops/printf.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>

namespace course::sim {
namespace {

template <class T>
std::string printed(const std::string& conversion, T value) {
  // A width of millions is a mistake, and would take that many bytes.
  constexpr int longest = 1 << 16;
  std::string text(std::clamp(std::snprintf(nullptr, 0, conversion.c_str(), value), 0, longest),
                   ' ');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

bool is_letter_of_conversion(char letter) {
  return std::string_view("diuoxXcfFeEgGaAsp").find(letter) != std::string_view::npos;
}

/// Formats one argument. `conversion` runs from after the % to the letter.
std::string convert(std::string_view conversion, const PrintfArguments& arguments) {
  const char letter = conversion.back();
  if (letter == '%') return "%";
  if (!is_letter_of_conversion(letter)) return '%' + std::string(conversion);
  std::string head = "%", length;
  for (const char part : conversion.substr(0, conversion.size() - 1)) {
    if (part == '*') {
      head += std::to_string(static_cast<std::int16_t>(arguments.next(4)));
    } else {
      (part >= 'A' ? length : head) += part;
    }
  }
  if (letter == 's') {
    const Address text = arguments.next(8);
    return printed(head + 's', text == 0 ? "(null)" : arguments.text_at(text).c_str());
  }
  if (letter == 'p') return printed(head + 'p', std::bit_cast<void*>(arguments.next(8)));
  if (std::string_view("fFeEgGaA").find(letter) != std::string_view::npos)
    return printed(head + letter, std::bit_cast<double>(arguments.next(8)));
  if (letter == 'c') return printed(head + 'c', static_cast<int>(arguments.next(4)));
  if (length.empty() || length == "h")
    return printed(head + length + letter, static_cast<unsigned>(arguments.next(4)));
  return printed(head + "ll" + letter, static_cast<unsigned long long>(arguments.next(8)));
}

/// Whether C gives the conversion a meaning that a GPU does not.
bool is_host_only(std::string_view conversion) {
  // In "50% to go", the percent sign is meant as text, and a GPU prints it so.
  if (conversion.starts_with(' ')) return false;
  if (!is_letter_of_conversion(conversion.back())) return conversion.back() == 'b';
  return conversion.find_first_of("zjtL'$") != conversion.npos ||
         conversion.find("hh") != conversion.npos || conversion.find(".*") != conversion.npos;
}

}  // namespace

Printed format_printf(std::string_view format, const PrintfArguments& arguments) {
  Printed result;
  const PrintfArguments counted{[&](std::uint32_t bytes) {
                                  ++result.arguments;
                                  return arguments.next(bytes);
                                },
                                arguments.text_at};
  for (std::size_t start = 0; (start = format.find('%')) != format.npos;) {
    const std::size_t end = format.find_first_not_of("#0- +.*123456789hlzjtL'$", start + 1);
    if (end == format.npos) break;
    const std::string_view conversion = format.substr(start + 1, end - start);
    if (is_host_only(conversion) && result.host_only.empty())
      result.host_only = '%' + std::string(conversion);
    // After such a conversion a GPU prints whatever it finds, so no more arguments are read.
    const bool stays_text =
        !result.host_only.empty() || conversion.find_first_of("zjtL'$") != conversion.npos;
    result.text.append(format.substr(0, start))
        .append(stays_text ? '%' + std::string(conversion) : convert(conversion, counted));
    format.remove_prefix(end + 1);
  }
  result.text.append(format);
  return result;
}

}  // namespace course::sim
