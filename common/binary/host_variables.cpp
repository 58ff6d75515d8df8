#include "binary/host_variables.hpp"

#include <algorithm>

namespace course::binary {
namespace {

constexpr unsigned max_chain_of_entries = 32;

bool has_code_at(const DebugEntry& scope, std::uint64_t address) {
  return std::ranges::any_of(scope.code, [&](const CodeSpan& span) {
    return address >= span.begin && address < span.end;
  });
}

}  // namespace

HostVariables::HostVariables(SharedBytes file) : file_(std::move(file)) {
  try {
    entries_ = read_debug_entries(Elf(file_.view));
  } catch (const Error&) {
    return;
  }
  // The linker leaves the functions and variables that it dropped at address 0.
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const DebugEntry& entry = entries_[i];
    if (entry.storage == DebugEntry::Storage::fixed && entry.position != 0U) {
      statics_.emplace(*entry.position, i);
    }
    if (entry.tag != DebugTag::subprogram || !entry.frame_base_is_cfa) continue;
    // Each unit describes its own copy of an inline function, and the linker keeps the first.
    for (const CodeSpan& span : entry.code) {
      if (span.begin != 0) functions_.emplace(span.begin, i);
    }
  }
}

const DebugEntry* HostVariables::entry_at(std::uint64_t offset) const {
  const auto found = std::ranges::lower_bound(entries_, offset, {}, &DebugEntry::offset);
  return found != entries_.end() && found->offset == offset ? &*found : nullptr;
}

std::vector<const DebugEntry*> HostVariables::children(const DebugEntry& entry) const {
  std::vector<const DebugEntry*> found;
  for (std::size_t i = &entry - entries_.data() + 1; i < entry.end; i = entries_[i].end) {
    found.push_back(&entries_[i]);
  }
  return found;
}

HostObject HostVariables::object_of_type(std::uint64_t type, unsigned depth) const {
  using Shape = HostObject::Shape;
  const DebugEntry* const entry = entry_at(type);
  if (entry == nullptr || depth == max_chain_of_entries) return {};
  HostObject object{.bytes = entry->bytes, .type = entry};
  switch (entry->tag) {
    case DebugTag::type_definition:
    case DebugTag::const_type:
    case DebugTag::volatile_type:
    case DebugTag::restrict_type:
      return object_of_type(entry->type, depth + 1);
    case DebugTag::base_type:
    case DebugTag::enumeration_type:
      object.shape = Shape::number;
      break;
    case DebugTag::pointer_type:
      object.shape = Shape::pointer;
      break;
    case DebugTag::class_type:
    case DebugTag::structure_type:
      object.shape = Shape::record;
      break;
    case DebugTag::array_type:
      object.shape = Shape::array;
      object.bytes = object_of_type(entry->type, depth + 1).bytes;
      for (const DebugEntry* dimension : children(*entry)) object.bytes *= dimension->count;
      break;
    default:
      break;
  }
  return object;
}

HostObject HostVariables::variable(const DebugEntry& entry, std::uint64_t start) const {
  std::string_view name;
  std::uint64_t type = 0;
  const DebugEntry* described = &entry;
  for (unsigned step = 0; described != nullptr && step < max_chain_of_entries; ++step) {
    if (name.empty()) name = described->name;
    if (type == 0) type = described->type;
    described = entry_at(described->origin);
  }
  HostObject object = object_of_type(type);
  object.name = name;
  object.start = start;
  return object;
}

std::vector<const DebugEntry*> HostVariables::scopes_at(std::uint64_t code) const {
  const auto after = functions_.upper_bound(code);
  if (after == functions_.begin()) return {};
  std::vector<const DebugEntry*> scopes{&entries_[std::prev(after)->second]};
  if (!has_code_at(*scopes[0], code)) return {};
  for (std::size_t i = 0; i < scopes.size(); ++i) {
    for (const DebugEntry* entry : children(*scopes[i])) {
      if (entry->tag != DebugTag::subprogram && has_code_at(*entry, code)) scopes.push_back(entry);
    }
  }
  return scopes;
}

std::vector<HostObject> HostVariables::locals(std::uint64_t code, std::uint64_t frame) const {
  std::vector<HostObject> found;
  for (const DebugEntry* scope : scopes_at(code)) {
    for (const DebugEntry* entry : children(*scope)) {
      if (entry->storage != DebugEntry::Storage::frame) continue;
      found.push_back(variable(*entry, frame + *entry->position));
    }
  }
  return found;
}

std::vector<InlinedCall> HostVariables::inlined_calls(std::uint64_t code) const {
  std::vector<InlinedCall> calls;
  for (const DebugEntry* scope : scopes_at(code)) {
    if (scope->tag == DebugTag::inlined_subroutine) calls.insert(calls.begin(), scope->call);
  }
  return calls;
}

std::optional<HostObject> HostVariables::static_at(std::uint64_t address) const {
  const auto after = statics_.upper_bound(address);
  if (after == statics_.begin()) return std::nullopt;
  const auto& [start, index] = *std::prev(after);
  const HostObject found = variable(entries_[index], start);
  return found.holds(address) ? std::optional(found) : std::nullopt;
}

std::optional<HostObject> HostVariables::part_at(const HostObject& whole,
                                                 std::uint64_t address) const {
  if (!whole.holds(address)) return std::nullopt;
  if (whole.shape == HostObject::Shape::array) {
    HostObject element = object_of_type(whole.type->type);
    if (element.bytes == 0) return std::nullopt;
    element.start = address - (address - whole.start) % element.bytes;
    return element;
  }
  if (whole.shape != HostObject::Shape::record) return std::nullopt;
  for (const DebugEntry* entry : children(*whole.type)) {
    const bool is_part = entry->tag == DebugTag::member || entry->tag == DebugTag::inheritance;
    if (!is_part || !entry->position) continue;
    const HostObject member = variable(*entry, whole.start + *entry->position);
    if (member.holds(address) && member.type != whole.type) return member;
  }
  return std::nullopt;
}

HostObject HostVariables::pointee(const HostObject& pointer) const {
  if (pointer.shape != HostObject::Shape::pointer) return {};
  HostObject object = object_of_type(pointer.type->type);
  if (object.type != nullptr) object.name = object.type->name;
  return object;
}

}  // namespace course::binary
