#include "binary/store_bound.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "binary/executable_ptx.hpp"

namespace course::binary {
namespace {

// Its last modifier is a type such as f32, and one before that may be v2 or v4.
std::uint64_t bytes_stored_by(const Instruction& store) {
  std::uint64_t bytes = std::stoul(store.modifiers.back().substr(1)) / 8;
  for (const unsigned count : {2U, 4U, 8U}) {
    if (store.is("st.v" + std::to_string(count))) bytes *= count;
  }
  return bytes;
}

bool may_write_without_st(const Instruction& instruction) {
  return std::ranges::any_of(std::array{"call", "brx", "atom", "red", "wmma.store", "cp.bulk"},
                             [&](const char* pattern) {
                               return instruction.is(pattern) && !instruction.is("atom.shared");
                             });
}

}  // namespace

std::optional<std::uint64_t> most_bytes_a_thread_stores(const Listing& ptx) {
  const std::vector<Instruction>& code = ptx.instructions;
  std::map<std::string, std::size_t> labels;
  for (std::size_t place = 0; place < code.size(); ++place) labels[code[place].label] = place;

  // An instruction can run twice only if a branch after it leads back to it, or to before it.
  std::size_t earliest_target = code.size();
  std::uint64_t bytes = 0;
  for (std::size_t place = code.size(); place-- > 0;) {
    const Instruction& instruction = code[place];
    if (may_write_without_st(instruction)) return std::nullopt;
    if (instruction.is("bra")) {
      const auto target = labels.find(instruction.operands.front());
      earliest_target = std::min(earliest_target, target == labels.end() ? 0 : target->second);
    }
    if (!instruction.is("st") || instruction.is("st.shared") || instruction.is("st.local"))
      continue;
    if (earliest_target <= place) return std::nullopt;
    bytes += bytes_stored_by(instruction);
  }
  return bytes;
}

std::optional<std::uint64_t> most_bytes_a_thread_stores(const Binary& binary,
                                                        const std::string& symbol,
                                                        const std::string& image_name) {
  for (const Listing& function : list_executable_ptx(binary, image_name)) {
    if (function.symbol == symbol) return most_bytes_a_thread_stores(function);
  }
  return std::nullopt;
}

}  // namespace course::binary
