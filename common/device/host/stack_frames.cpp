#include "device/host/stack_frames.hpp"

#include "device/host/call_site.hpp"
#include "device/host/loaded_files.hpp"

#include <pthread.h>
#include <unwind.h>

namespace course::device {

const binary::HostVariables& StackFrame::variables() const {
  static const binary::HostVariables none;
  LoadedFile* const file = LoadedFile::at(code);
  return file == nullptr ? none : file->variables();
}

std::vector<binary::HostObject> StackFrame::locals() const {
  LoadedFile* const file = LoadedFile::at(code);
  if (file == nullptr) return {};
  return file->variables().locals(code - file->bias, bytes.end);
}

std::vector<StackFrame> stack_frames() {
  std::vector<StackFrame> frames;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* state) {
        auto& found = *static_cast<std::vector<StackFrame>*>(state);
        // This is the canonical frame address of the frame before, where this one begins.
        const std::uintptr_t boundary = _Unwind_GetCFA(frame);
        if (!found.empty()) found.back().bytes.end = boundary;
        found.push_back(
            {{boundary, boundary}, _Unwind_GetIP(frame) - 1, _Unwind_GetRegionStart(frame)});
        return _URC_NO_REASON;
      },
      &frames);
  std::erase_if(frames, [](const StackFrame& frame) {
    return frame.bytes.end <= frame.bytes.begin || CallSite::is_own_code(frame.code);
  });
  return frames;
}

AddressRange stack_of_this_thread() {
  thread_local AddressRange stack;
  pthread_attr_t attributes;
  if (stack.end != 0 || pthread_getattr_np(pthread_self(), &attributes) != 0) return stack;
  void* lowest = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  const auto begin = reinterpret_cast<std::uintptr_t>(lowest);
  return stack = {begin, begin + bytes};
}

}  // namespace course::device
