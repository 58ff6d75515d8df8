#include "device/host/call_site.hpp"

#include "device/host/loaded_files.hpp"
#include "device/host/python.hpp"
#include "support/text.hpp"
#include "toolchain/headers.hpp"

#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string_view>

namespace course::device {
namespace {

struct CodeRange {
  std::uintptr_t begin = 0, end = 0;
};
// A fixed array, since signal handlers read it: the device's library, and one for each C API.
constinit std::array<CodeRange, 8> own_code;
constinit std::atomic<std::size_t> own_code_count = 0;

bool is_in_library(std::uintptr_t address, std::initializer_list<std::string_view> names) {
  const LoadedFile* const file = LoadedFile::at(address);
  return file != nullptr &&
         std::ranges::any_of(names, [&](auto name) { return support::contains(file->path, name); });
}

bool is_learners_file(const std::string& file) {
  // A kernel library for Python is compiled with the headers of Python and of its packages.
  for (const char* folder :
       {"/site-packages/", "/dist-packages/", "/include/python", "/pybind11/"}) {
    if (support::contains(file, folder)) return false;
  }
  return !file.empty() && !toolchain::is_system_header(file);
}

std::optional<binary::SourceLine> learners_line(std::uintptr_t address) {
  LoadedFile* const file = LoadedFile::at(address);
  if (file == nullptr || !file->is_learners()) return {};
  const binary::HostLines& lines = file->lines();
  auto line = lines.find(address - file->bias);
  if (!line || is_learners_file(line->file)) return line;

  // The line is in a library's header. If it was inlined into one of the learner's functions, the
  // line of that call stands for it. Otherwise the answer lies in a frame further out.
  for (const binary::InlinedCall& call : file->variables().inlined_calls(address - file->bias)) {
    std::string caller = lines.file(call.line_unit, call.file);
    if (is_learners_file(caller)) return binary::SourceLine{std::move(caller), call.line};
  }
  // Where the debug information does not list inlined calls, the learner's nearest line must do.
  auto* const code = reinterpret_cast<void*>(address);
  const auto function = reinterpret_cast<std::uintptr_t>(_Unwind_FindEnclosingFunction(code));
  const auto opening = lines.find(function - file->bias);
  if (!opening || !is_learners_file(opening->file)) return {};
  return lines.find(address - file->bias, is_learners_file);
}

/// Guards the tables of lines. A signal may arrive in the middle of a look-up.
std::recursive_mutex line_mutex;

}  // namespace

bool CallSite::is_own_code(std::uintptr_t address) {
  for (std::size_t i = 0; i < own_code_count; ++i) {
    if (address >= own_code[i].begin && address < own_code[i].end) return true;
  }
  return false;
}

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

void CallSite::add_script_line() {
  if (!python::is_in_process()) return;
  LoadedFile* const caller = LoadedFile::at(frames_[0]);
  if (caller != nullptr && caller->is_learners()) return;
  if (const auto line = python::script_line()) {
    static std::set<sim::Location> script_lines;
    const std::lock_guard lock(line_mutex);
    script_line_ = &*script_lines.insert(*line).first;
  }
}

sim::Location CallSite::location() const {
  if (script_line_ != nullptr) return *script_line_;
  static std::map<std::uintptr_t, std::optional<binary::SourceLine>> known;
  const std::lock_guard lock(line_mutex);
  for (const std::uintptr_t address : frames_) {
    if (address == 0) break;
    const auto [entry, is_new] = known.try_emplace(address);
    if (is_new) entry->second = learners_line(address);
    if (entry->second) return {entry->second->file, entry->second->line};
  }
  return {};
}

bool CallSite::is_direct_call() const {
  static std::map<std::array<std::uintptr_t, 3>, bool> known;
  const std::lock_guard lock(line_mutex);
  const auto [entry, is_new] = known.try_emplace({frames_[0], frames_[1], frames_[2]});
  if (!is_new) return entry->second;

  // A sanitizer stands in front of the C library, and the run-time libraries of C++ and OpenMP pass
  // calls on to it.
  std::size_t depth = is_in_library(frames_[0], {"san.so"}) ? 1 : 0;
  if (is_in_library(frames_[depth], {"/libstdc++.so", "/libc++.so", "/libgomp.so", "/libomp.so"})) {
    ++depth;
  }
  LoadedFile* const file = LoadedFile::at(frames_[depth]);
  if (file == nullptr || !file->is_learners()) return false;
  const auto line = file->lines().find(frames_[depth] - file->bias);
  return entry->second = line && is_learners_file(line->file);
}

}  // namespace course::device
