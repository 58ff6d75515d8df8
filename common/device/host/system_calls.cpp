#include "device/host/system_calls.hpp"

#include "device/host/system_call_filter.hpp"
#include "device/host/system_call_table.hpp"

#include <sys/socket.h>
#include <sys/uio.h>

#include <cerrno>
#include <climits>
#include <span>

namespace course::device {
namespace {

/// No path, and no struct that a system call takes, is longer.
constexpr std::size_t max_object_bytes = PATH_MAX;
/// Linux moves no more in one call.
constexpr std::size_t max_data_bytes = INT_MAX;

// Filters belong to the process, and so do these. Linux limits the length of all filters together.
constinit std::array<AddressRange, 48> guarded_ranges;
constinit std::atomic<std::size_t> guarded_count = 0;
constinit PageWatch* guarded_watch = nullptr;

bool is_within_guarded_range(AddressRange bytes) {
  return std::ranges::any_of(
      std::span(guarded_ranges).first(guarded_count), [&](AddressRange range) {
        return range.begin <= bytes.begin && bytes.begin < range.end && bytes.end <= range.end;
      });
}

}  // namespace

bool guard_system_calls_on(AddressRange memory, PageWatch& watch) {
  if (is_within_guarded_range(memory)) return true;
  if (guarded_count == guarded_ranges.size()) return false;
  guarded_watch = &watch;
  guarded_ranges[guarded_count] = memory;
  ++guarded_count;
  trap_system_calls_on(memory);
  return true;
}

bool is_guarded(const void* pointer) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  return is_within_guarded_range({address, address});
}

OpenBuffers::OpenBuffers(const SystemCall& call) {
  if (guarded_count == 0) return;
  const auto shape = std::ranges::find(system_call_shapes(), call.number, &SystemCallShape::number);
  if (shape == system_call_shapes().end()) return;
  const auto pointer = [&](unsigned n) { return reinterpret_cast<const void*>(call.arguments[n]); };
  for (unsigned n = 0; n < call.arguments.size(); ++n) {
    if ((shape->pointers >> n & 1) != 0) open_object(pointer(n));
  }

  using Layout = SystemCallShape::Data;
  const void* const data = pointer(shape->data_argument);
  const std::size_t length = call.arguments[shape->data_argument + 1];
  const auto count = static_cast<unsigned>(length);
  fills_ = shape->fills;
  returns_bytes_ = shape->data != Layout::messages;
  if (data == nullptr) return;
  if (shape->data == Layout::buffer) open_data(data, length);
  if (shape->data == Layout::parts) open_parts(data, count);
  if (shape->data == Layout::message) open_message(data);
  for (unsigned i = 0; shape->data == Layout::messages && i < count && i < IOV_MAX; ++i) {
    open_message(&static_cast<const mmsghdr*>(data)[i].msg_hdr);
  }
}

OpenBuffers::~OpenBuffers() {
  const int saved_errno = errno;
  const std::size_t moved = returns_bytes_ && result_ > 0 ? result_ : 0;
  for (const auto& [bytes, data_before] : buffers_) {
    const std::size_t used = moved > data_before ? moved - data_before : 0;
    guarded_watch->end_system_call(bytes, std::min(used, bytes.end - bytes.begin), fills_);
  }
  errno = saved_errno;
}

void OpenBuffers::open(Buffer buffer) {
  buffers_.push_back(buffer);
  guarded_watch->begin_system_call(buffer.bytes);
}

void OpenBuffers::open_object(const void* object) {
  const auto begin = reinterpret_cast<std::uintptr_t>(object);
  if (is_guarded(object)) open({{begin, begin + max_object_bytes}});
}

void OpenBuffers::open_data(const void* data, std::size_t bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(data);
  bytes = std::min(bytes, max_data_bytes);
  if (bytes != 0 && is_guarded(data)) open({{begin, begin + bytes}, data_bytes_});
  data_bytes_ += bytes;
}

void OpenBuffers::open_parts(const void* parts, std::size_t count) {
  if (parts == nullptr || count > IOV_MAX) return;
  for (const iovec& part : std::span(static_cast<const iovec*>(parts), count)) {
    open_object(&part);
    open_data(part.iov_base, part.iov_len);
  }
}

void OpenBuffers::open_message(const void* message) {
  const auto& header = *static_cast<const msghdr*>(message);
  open_object(&header);
  open_object(header.msg_name);
  open_object(header.msg_control);
  open_parts(header.msg_iov, header.msg_iovlen);
}

long make_system_call(const SystemCall& call) {
  OpenBuffers buffers(call);
  return buffers.note_result(make_directly(call));
}

}  // namespace course::device
