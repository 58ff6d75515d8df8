#include "fuzz/readers.hpp"

#include <algorithm>
#include <stdexcept>

#include "binary/compatibility.hpp"
#include "binary/executable_ptx.hpp"
#include "binary/host_lines.hpp"
#include "binary/host_variables.hpp"
#include "binary/listing.hpp"
#include "binary/names.hpp"
#include "ptx/parser.hpp"

namespace course::fuzz {
namespace {

bool indices_hold(const ptx::Function& function, const ptx::Operand& operand) {
  using enum ptx::Operand::Kind;
  if (operand.kind == reg && operand.index >= function.registers.size()) return false;
  if (operand.kind == variable && operand.index >= function.variables.size()) return false;
  if (operand.kind == label && operand.index > function.body.size()) return false;
  if (operand.kind == address && operand.elements.empty()) return false;
  return std::ranges::all_of(
      operand.elements, [&](const ptx::Operand& part) { return indices_hold(function, part); });
}

/// What the simulator takes on trust.
bool indices_hold(const ptx::Module& module) {
  bool hold = true;
  for (const ptx::Variable& variable : module.variables) {
    hold &= variable.initializer.size() <= variable.bytes;
    for (const ptx::Relocation& address : variable.relocations)
      hold &= address.offset + address.bytes <= variable.bytes;
  }
  for (const ptx::Function& function : module.functions) {
    const auto positions = static_cast<int>(function.positions.size());
    for (int index = 0; index < positions; ++index) {
      const ptx::SourcePosition& position = function.positions[index];
      hold &= position.inlined_at < index && position.file < static_cast<int>(module.files.size());
    }
    for (const ptx::Instruction& instruction : function.body) {
      hold &= instruction.position < positions;
      hold &= !instruction.guard || indices_hold(function, *instruction.guard);
      for (const ptx::Operand& operand : instruction.operands)
        hold &= indices_hold(function, operand);
    }
  }
  return hold;
}

void load(const binary::RegisteredFatbin& module) {
  for (const auto& image : module.fatbin.images) {
    for (const auto& symbol : image.kernels()) binary::plain_name(symbol);
    if (image.kind == binary::ImageKind::ptx) binary::list_image(image);
  }
  for (const int gpu : {86, 90}) {
    const auto chosen = binary::select_image(module, {gpu});
    if (chosen.image) binary::executable_ptx(module, *chosen.image);
  }
}

}  // namespace

bool read_device_code(std::string_view bytes) {
  try {
    for (const auto& module : binary::modules_of(binary::parse_binary(std::string(bytes)))) {
      load(module);
    }
    return true;
  } catch (const binary::Error&) {
    return false;
  }
}

bool read_host_lines(std::string_view bytes) {
  try {
    const binary::Elf elf(bytes);
    const binary::HostLines lines(elf);
    const binary::HostVariables variables({.view = bytes});
    for (const auto& symbol : elf.symbols()) {
      const std::uint64_t address = symbol.entry.st_value;
      static_cast<void>(lines.find(address));
      static_cast<void>(variables.static_at(address));
      for (const auto& call : variables.inlined_calls(address)) {
        static_cast<void>(lines.file(call.line_unit, call.file));
      }
      for (const binary::HostObject& local : variables.locals(address, 0)) {
        static_cast<void>(variables.part_at(local, local.start));
        static_cast<void>(variables.pointee(local));
      }
    }
    return true;
  } catch (const binary::Error&) {
    return false;
  }
}

bool read_listing(std::string_view text) {
  binary::parse_ptx_listing(text);
  binary::parse_sass_listing(text);
  return true;
}

bool read_ptx(std::string_view text) {
  try {
    if (indices_hold(ptx::parse(text))) return true;
  } catch (const ptx::ParseError&) {
    return false;
  }
  throw std::logic_error("the parser gave a module with an index out of range");
}

}  // namespace course::fuzz
