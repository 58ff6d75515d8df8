#include "sim/compile/source_lines.hpp"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <string_view>

#include "sim/compile/operands.hpp"
#include "toolchain/headers.hpp"

namespace course::sim {
namespace {

bool has_any(std::string_view path, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts,
                             [&](std::string_view part) { return path.find(part) != path.npos; });
}

bool is_own_line(const Site& site) {
  return !site.system && !site.library && site.location.line != 0;
}

void relate(Site& site, const Location& line) {
  if (line.line != 0 && line != site.location && std::ranges::count(site.related, line) == 0)
    site.related.push_back(line);
}

/// How many instructions the searches along the flow of values look at.
constexpr std::size_t longest_search = 16;

}  // namespace

SourceLines::SourceLines(const ptx::Module& module, const ptx::Function& function,
                         const Dataflow& dataflow)
    : function_(function),
      dataflow_(dataflow),
      has_wgmma_or_mbarrier_(std::ranges::any_of(function.body, [](const auto& instruction) {
        return is_one_of(instruction.opcode, {"wgmma", "mbarrier"});
      })) {
  for (const ptx::SourcePosition& here : function.positions) {
    const auto [entry, added] = files_.try_emplace(here.file);
    if (added && static_cast<std::size_t>(here.file) < module.files.size()) {
      const std::string& path = module.files[here.file];
      entry->second = {std::filesystem::path(path).lexically_normal(), true,
                       toolchain::is_system_header(path), toolchain::is_library_header(path)};
    }
    const File& file = entry->second;
    // A caller's position comes before those of the code that is inlined in it.
    const auto index = static_cast<int>(resolved_.size());
    Resolved resolved =
        here.inlined_at >= 0 && here.inlined_at < index ? resolved_[here.inlined_at] : Resolved{};
    const bool own = !file.system && here.line != 0;
    if (own || (file.known && resolved.shown < 0)) resolved.shown = index;
    if (own && resolved.outermost < 0) resolved.outermost = index;
    resolved.library = file.library || (!own && resolved.library);
    resolved_.push_back(resolved);
  }
}

const SourceLines::File& SourceLines::file_of(int position) const {
  return files_.at(function_.positions[position].file);
}

Location SourceLines::location_of(int position) const {
  if (position < 0) return {};
  return {file_of(position).path, function_.positions[position].line};
}

Location SourceLines::line_of(const ptx::Instruction& instruction) const {
  return site_of(instruction.position).location;
}

bool SourceLines::is_own_code(int position) const {
  return position >= 0 && !file_of(position).system;
}

Site SourceLines::site_of(int position) const {
  if (position < 0) {
    // nvcc -G gives some constructors no lines at all.
    return {.system = true,
            .library =
                has_any(function_.name, {"N18cooperative_groups", "N3cub", "N6thrust", "N4cuda"})};
  }
  const Resolved& resolved = resolved_[position];
  return {.location = location_of(resolved.shown),
          .system = !is_own_code(resolved.shown),
          .library = resolved.library};
}

Site SourceLines::site_of(const ptx::Instruction& instruction) const {
  if (address_operand(instruction) != nullptr && !has_modifier(instruction, {"param"}))
    return site_of_access(instruction);
  const Site site = site_of(instruction.position);
  return has_wgmma_or_mbarrier_ ? with_caller(site, instruction.position) : site;
}

Site SourceLines::with_caller(Site site, int position) const {
  if (!is_own_line(site)) return site;
  const Location caller = location_of(resolved_[position].outermost);
  relate(site, caller);
  if (caller != site.location) site.caller = caller;
  return site;
}

// A load that is hoisted out of a loop or a branch loses its line, but what uses it keeps its own.
const ptx::Instruction* SourceLines::first_user(const ptx::Instruction& load) const {
  std::vector<const ptx::Instruction*> found{&load};
  for (std::size_t next = 0; next < std::min(found.size(), longest_search); ++next) {
    if (line_of(*found[next]).line != 0) return found[next];
    std::vector<const ptx::Instruction*> users = dataflow_.users(*found[next]);
    // An fma may stand for two statements, and has the line of only one.
    std::ranges::stable_partition(users, [](const auto* user) { return user->opcode != "fma"; });
    found.insert(found.end(), users.begin(), users.end());
  }
  return nullptr;
}

// The optimizer merges like accesses in the arms of an `if` into one, whose address is chosen by a
// selp or is written in each arm. This gives the instructions that compute those addresses.
std::vector<const ptx::Instruction*> SourceLines::merged_from(
    const ptx::Instruction& access) const {
  std::vector<const ptx::Operand*> pending{&address_operand(access)->elements[0]};
  for (std::size_t next = 0; next < std::min(pending.size(), longest_search); ++next) {
    if (pending[next]->kind != OperandKind::reg) continue;
    std::vector<const ptx::Instruction*> arms = dataflow_.writers(pending[next]->index);
    if (arms.size() == 1 && arms[0]->opcode == "selp" && arms[0]->operands.size() == 4) {
      const ptx::Instruction& choice = *arms[0];
      arms.clear();
      for (const ptx::Operand* value : {&choice.operands[1], &choice.operands[2]}) {
        const bool is_register = value->kind == OperandKind::reg;
        const ptx::Instruction* writer = is_register ? dataflow_.definition(value->index) : nullptr;
        if (writer != nullptr && writer->opcode != "ld" && writer->opcode != "mov")
          arms.push_back(writer);
      }
      return arms;
    }
    // A register that is also written after the access is a loop's counter.
    if (arms.size() > 1 && arms.size() <= longest_search && arms.back() < &access) return arms;
    if (arms.size() != 1 || address_operand(*arms[0]) != nullptr) continue;
    for (std::size_t index = 1; index < arms[0]->operands.size(); ++index)
      pending.push_back(&arms[0]->operands[index]);
  }
  return {};
}

Site SourceLines::site_of_access(const ptx::Instruction& access) const {
  const std::vector<const ptx::Instruction*> arms = merged_from(access);
  const auto is_on = [&](const Location& line) {
    return std::ranges::any_of(arms, [&](const auto* arm) { return line_of(*arm) == line; });
  };
  const ptx::Instruction* placed = &access;
  bool merged = is_on(line_of(access));
  if (line_of(access).line == 0) {
    const auto arm =
        std::ranges::find_if(arms, [&](const auto* each) { return line_of(*each).line != 0; });
    merged = arm != arms.end();
    placed = merged ? *arm : first_user(access);
    if (placed == nullptr && access.operands.back().kind == OperandKind::reg) {
      // A store that is sunk out of a loop belongs with the last computation of its value.
      for (const ptx::Instruction* writer : dataflow_.writers(access.operands.back().index)) {
        if (line_of(*writer).line != 0) placed = writer;
      }
    }
    if (placed == nullptr) placed = &access;
  }

  Site site = site_of(placed->position);
  for (const ptx::Instruction* arm : arms) {
    if (merged && is_own_line(site)) relate(site, line_of(*arm));
  }
  return with_caller(site, placed->position);
}

}  // namespace course::sim
