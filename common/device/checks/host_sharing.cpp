#include "device/checks/host_sharing.hpp"

#include "binary/host_lines.hpp"
#include "toolchain/headers.hpp"

#include <link.h>

#include <map>

namespace course::device {
namespace {

/// Whether the program's instruction was compiled from std::atomic or cuda::atomic.
bool is_from_atomic_library(std::uintptr_t instruction) {
  Dl_info symbol;
  link_map* object = nullptr;
  if (dladdr1(reinterpret_cast<void*>(instruction), &symbol, reinterpret_cast<void**>(&object),
              RTLD_DL_LINKMAP) == 0 ||
      *object->l_name != '\0') {
    return false;
  }
  static const binary::HostLines lines = binary::read_host_lines("/proc/self/exe");
  const auto line = lines.find(instruction - object->l_addr);
  return line && toolchain::is_system_header(line->file) &&
         line->file.find("atomic") != std::string::npos;
}

bool is_surely_atomic(const HostTouch& touch) {
  static std::map<std::uintptr_t, bool> from_library;
  if (touch.manner != Manner::move) return touch.manner == Manner::atomic;
  const auto [entry, is_new] = from_library.try_emplace(touch.instruction);
  if (is_new) entry->second = is_from_atomic_library(touch.instruction);
  return entry->second;
}

}  // namespace

Verdict judge_touch(const Use& use, const HostTouch& touch, const TouchContext& context) {
  using enum Verdict;
  if (use.sharing == Sharing::nobody) return missing_wait;
  // A host that keeps asking whether the work is done may read its progress meanwhile.
  if (!touch.write && context.host_is_querying) return allowed;
  if (use.sharing == Sharing::device_atomic) return missing_wait;
  if (!use.write || touch.manner == Manner::unknown || is_surely_atomic(touch)) return allowed;
  if (!touch.write && touch.repeated && use.sharing == Sharing::flag) return allowed;
  // A compare-and-swap loop starts from a load.
  if (!touch.write) return context.atomic_follows ? allowed : unclear;
  if (use.sharing == Sharing::flag) return context.kernel_polls ? allowed : missing_wait;
  if (touch.manner == Manner::update || context.completes_update) return missing_wait;
  return use.communicates ? allowed : unclear;
}

bool receives_signals(const Use& use) {
  return use.sharing == Sharing::flag ? !use.write
                                      : use.sharing == Sharing::system_atomic && use.communicates;
}

bool gives_signals(const Use& use) {
  return use.write && use.sharing != Sharing::nobody &&
         (use.sharing != Sharing::device_atomic || use.communicates);
}

}  // namespace course::device
