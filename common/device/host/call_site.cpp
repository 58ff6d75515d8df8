#include "device/host/call_site.hpp"

#include "binary/host_lines.hpp"
#include "toolchain/headers.hpp"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <string_view>

namespace course::device {
namespace {

struct CodeRange {
  std::uintptr_t begin = 0, end = 0;
};
// A fixed array, since signal handlers read it: the device's library, and one for each C API.
constinit std::array<CodeRange, 8> own_code;
constinit std::atomic<std::size_t> own_code_count = 0;

bool is_own_code(std::uintptr_t address) {
  for (std::size_t i = 0; i < own_code_count; ++i) {
    if (address >= own_code[i].begin && address < own_code[i].end) return true;
  }
  return false;
}

bool is_learners_file(const std::string& file) {
  return !file.empty() && !toolchain::is_system_header(file);
}

std::optional<binary::SourceLine> learners_line(std::uintptr_t address) {
  Dl_info symbol;
  link_map* object = nullptr;
  auto* const code = reinterpret_cast<void*>(address);
  if (dladdr1(code, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) return {};
  const std::string path = *object->l_name == '\0' ? "/proc/self/exe" : object->l_name;
  for (const char* system : {"/libc.so", "/libstdc++.so", "/libgcc_s.so", "/libm.so", "san.so"}) {
    if (path.find(system) != std::string::npos) return {};
  }

  static std::map<std::string, binary::HostLines> tables;
  if (!tables.contains(path)) tables[path] = binary::read_host_lines(path);
  const binary::HostLines& lines = tables[path];
  auto line = lines.find(address - object->l_addr);
  if (!line || is_learners_file(line->file)) return line;

  // The line is in a library's header. If it was inlined into one of the learner's functions, the
  // learner's nearest line stands for it. Otherwise the answer lies in a frame further out.
  const auto function = reinterpret_cast<std::uintptr_t>(_Unwind_FindEnclosingFunction(code));
  const auto opening = lines.find(function - object->l_addr);
  if (!opening || !is_learners_file(opening->file)) return {};
  return lines.find(address - object->l_addr, is_learners_file);
}

}  // namespace

void CallSite::skip_code(const char* begin, const char* end) {
  own_code.at(own_code_count) = {reinterpret_cast<std::uintptr_t>(begin),
                                 reinterpret_cast<std::uintptr_t>(end)};
  ++own_code_count;
}

CallSite CallSite::here() {
  struct Walk {
    CallSite site;
    std::size_t depth = 0;
  } walk;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* state) {
        auto& [site, depth] = *static_cast<Walk*>(state);
        int interrupted = 0;
        const std::uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
        if (address != 0 && !is_own_code(address)) {
          site.frames_[depth++] = interrupted != 0 ? address : address - 1;
        }
        return depth < site.frames_.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  return walk.site;
}

sim::Location CallSite::location() const {
  static std::recursive_mutex mutex;  // a signal may arrive in the middle of a look-up
  static std::map<std::uintptr_t, std::optional<binary::SourceLine>> known;
  const std::lock_guard lock(mutex);
  for (const std::uintptr_t address : frames_) {
    if (address == 0) break;
    const auto [entry, is_new] = known.try_emplace(address);
    if (is_new) entry->second = learners_line(address);
    if (entry->second) return {entry->second->file, entry->second->line};
  }
  return {};
}

}  // namespace course::device
