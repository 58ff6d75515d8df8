// The answer sheet, checked against the learner's own binary and toolkit.
#include <algorithm>
#include <charconv>
#include <set>

#include "binary/names.hpp"
#include "grading/grading.hpp"
#include "grading/latency.hpp"
#include "support/scan.hpp"

using namespace course::grading;
namespace binary = course::binary;

namespace {

Entry reading(std::string_view key) { return sheet_entry("answers.txt", key); }

/// The symbols of `blend`. A template has several, and an answer may be about any of them.
std::set<std::string> blend_symbols() {
  std::set<std::string> symbols;
  for (const auto& image : exercise_binary().images_with("blend")) {
    for (const auto& symbol : image.kernels()) {
      if (binary::kernel_matches(symbol, "blend")) symbols.insert(symbol);
    }
  }
  REQUIRE_OR_SAY(!symbols.empty(),
                 "The questions are about a kernel called blend: keep that name.");
  return symbols;
}

/// The name of an anonymous namespace holds a hash that differs from one compilation to the next,
/// and that demangling drops.
bool is_same_symbol(std::string_view given, const std::string& symbol) {
  return given == symbol ||
         (given.starts_with("_Z") && binary::demangle(given) == binary::demangle(symbol));
}

/// The loads from global memory in the PTX of `blend`, and of device functions that it may call.
std::vector<binary::Instruction> ptx_loads() {
  std::vector<binary::Instruction> loads;
  for (const auto& image : exercise_binary().images_with("blend")) {
    if (image.kind != binary::ImageKind::ptx) continue;
    for (const binary::Listing& function : binary::list_image(image)) {
      if (function.is_kernel && !binary::kernel_matches(function.symbol, "blend")) continue;
      std::ranges::copy(function.find("ld.global"), std::back_inserter(loads));
    }
  }
  REQUIRE_OR_SAY(!loads.empty(),
                 "There is no PTX of blend with a load from global memory.\n"
                 "Keep compute_75 in architectures.txt.");
  return loads;
}

/// Reads 0040, 0x40, 40 or /*0040*/.
std::uint64_t address_in(const Entry& entry) {
  std::string_view text = entry.value;
  if (text.starts_with("/*")) text = course::support::before_any(text.substr(2), "*");
  if (text.starts_with("0x")) text.remove_prefix(2);
  std::uint64_t address = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), address, 16);
  if (error != std::errc{} || end != text.data() + text.size()) {
    entry.reject("Give the address that stands before the instruction, such as 01a0.");
  }
  return address;
}

struct Guard {
  std::uint64_t compare;
  std::uint64_t act;
};

/// For each instruction, whether it reads a value that was worked out from threadIdx.
std::vector<bool> tainted_by_thread_index(const latency::Code& code) {
  std::vector<bool> tainted(code.size());
  std::vector<std::set<int>> registers_before(code.size());
  for (std::size_t index = 0; index < code.size(); ++index) {
    const binary::Instruction& instruction = code[index];
    std::set<int> registers = registers_before[index];
    if (!instruction.operands.empty()) {
      tainted[index] = std::any_of(instruction.operands.begin() + 1, instruction.operands.end(),
                                   [&](const auto& operand) {
                                     return operand.starts_with("SR_TID") ||
                                            registers.contains(latency::register_in(operand));
                                   });
      const std::string& destination = instruction.operands.front();
      if (destination.starts_with('R')) {
        const int written = latency::register_in(destination);
        if (instruction.predicate.empty()) registers.erase(written);
        if (tainted[index] && written >= 0) registers.insert(written);
      }
    }
    for (const std::size_t next : latency::successors(code, index)) {
      registers_before[next].insert(registers.begin(), registers.end());
    }
  }
  return tainted;
}

/// The comparisons of a thread's index that decide whether it goes on to load a pixel: those before
/// the first load, and later ones with an argument, such as that at the end of a grid-stride loop.
std::vector<Guard> guards_in(const binary::Listing& sass) {
  const auto& code = sass.instructions;
  const auto first_load = std::ranges::find(code, "LDG", &binary::Instruction::opcode);
  const std::vector<bool> tainted = tainted_by_thread_index(code);
  const auto is_argument = [](const std::string& operand) { return operand.starts_with("c[0x0]"); };
  std::vector<Guard> guards;
  for (auto compare = code.begin(); compare != code.end(); ++compare) {
    if (!compare->is("ISETP") || !tainted[compare - code.begin()]) continue;
    if (compare > first_load && std::ranges::none_of(compare->operands, is_argument)) continue;
    const std::string& result = compare->operands.at(0);
    const auto user = std::find_if(compare + 1, code.end(), [&](const binary::Instruction& i) {
      return i.predicate == "@" + result || i.predicate == "@!" + result;
    });
    if (user == code.end()) continue;
    // A 64-bit comparison takes two instructions, and either is a fair answer.
    for (auto half = compare; half != user; ++half) {
      if (half == compare || (half->is("ISETP.EX") && half->operands.back() == result)) {
        guards.push_back({half->address, user->address});
      }
    }
  }
  return guards;
}

[[noreturn]] void reject_address(const Entry& entry, const binary::Listing& sass,
                                 std::string_view advice) {
  const auto address = address_in(entry);
  const auto found = std::ranges::find(sass.instructions, address, &binary::Instruction::address);
  entry.reject(
      found == sass.instructions.end()
          ? fmt::format("Your sm_86 SASS has no instruction at {:04x}.", address)
          : fmt::format("At {:04x} your sm_86 SASS has `{}`. {}", address, found->text(), advice));
}

}  // namespace

TEST_CASE_METHOD(Check, "reading PTX: the kernel's name and its load", "[read-ptx]") {
  const auto symbols = blend_symbols();
  const Entry symbol = reading("symbol");
  const std::string_view given = course::support::before_any(symbol.value, "(");
  if (std::ranges::none_of(symbols,
                           [&](const auto& name) { return is_same_symbol(given, name); })) {
    symbol.reject("That is not the mangled name of your kernel. Look for .entry in its PTX.");
  }
  const Entry load = reading("ptx_load");
  const auto is_that_load = [&](const binary::Instruction& i) {
    return i.mnemonic() == course::support::first_word(load.value);
  };
  if (std::ranges::none_of(ptx_loads(), is_that_load)) {
    load.reject(
        "Your kernel's PTX has no such load from global memory. Look in it for a line that starts "
        "with ld.global, and copy that line's first word.");
  }
  SUCCEED();
}

TEST_CASE_METHOD(Check, "reading SASS: registers", "[read-registers]") {
  const Entry registers = reading("registers");
  const bool is_right = std::ranges::any_of(blend_symbols(), [&](const std::string& symbol) {
    return resources_of(symbol, "sm_86").registers == registers.number();
  });
  if (!is_right) {
    registers.reject(
        "That is not what ptxas gave your kernel on sm_86. The .reg lines of PTX do not say: ask "
        "-Xptxas -v or `course explain`, and ask again after each change to the kernel.");
  }
  SUCCEED();
}

TEST_CASE_METHOD(Check, "reading SASS: the bounds guard", "[read-guard]") {
  const Entry compare = reading("guard_compare");
  const Entry act = reading("guard_act");
  std::vector<Guard> guards;
  binary::Listing sass;
  for (const auto& symbol : blend_symbols()) {
    sass = listing_of(symbol, "sm_86");
    for (const Guard& guard : guards_in(sass)) guards.push_back(guard);
  }
  REQUIRE_OR_SAY(!guards.empty(),
                 "Your sm_86 SASS has no bounds guard: nothing compares i with n.");
  std::erase_if(guards, [&](const Guard& guard) { return guard.compare != address_in(compare); });
  if (guards.empty()) reject_address(compare, sass, "That does not compare i with n.");
  if (std::ranges::find(guards, address_in(act), &Guard::act) == guards.end()) {
    reject_address(act, sass,
                   "Find the first instruction that runs under the predicate which the guard sets. "
                   "It starts with @ and the predicate's name, such as @P0.");
  }
  SUCCEED();
}

TEST_CASE_METHOD(Check, "reading ptxas: spills", "[read-spills]") {
  const Entry spills = reading("spill_stores");
  const Built built = build_cached(
      {"nvcc", "-arch=sm_86", "-cubin", "-maxrregcount=24", "-Xptxas=-v", "crowded.cu"},
      {{"crowded.cu", answer_text("crowded.cu")}});
  auto report = course::support::after(built.outcome.out, "stack frame,");
  const auto stores = course::support::take_number(report);
  REQUIRE_OR_SAY(stores, "nvcc gave no report on crowded.cu:\n{}", first_lines(built.outcome.out));
  if (spills.number() != *stores) {
    spills.reject(
        "That is not what ptxas reports as spill stores. Compile crowded.cu with -arch=sm_86, "
        "-maxrregcount and -Xptxas -v.");
  }
}
