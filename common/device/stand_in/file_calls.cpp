// A system call that is given a protected page does not fault: it fails with EFAULT. So these take
// the place of the C library's functions, and move watched bytes through a second buffer. That copy
// faults as any host code would, and the page watch sees it.
#include "device/host/page_watch.hpp"

#include <dlfcn.h>
#include <sys/uio.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <span>
#include <string>

namespace {

bool may_be_watched(const void* start, std::size_t bytes) {
  return course::device::PageWatch::may_watch(reinterpret_cast<std::uintptr_t>(start), bytes);
}

template <class Function>
Function* original(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// The C library's headers may define these functions inline. So ours have other names in C++, and
// the real names only as symbols.
ssize_t read_file(int file, void* to, std::size_t bytes) __asm__("read");
ssize_t write_file(int file, const void* from, std::size_t bytes) __asm__("write");
ssize_t write_parts(int file, const iovec* parts, int count) __asm__("writev");
std::size_t read_stream(void* to, std::size_t size, std::size_t count,
                        FILE* stream) __asm__("fread");
std::size_t write_stream(const void* from, std::size_t size, std::size_t count,
                         FILE* stream) __asm__("fwrite");

ssize_t read_file(int file, void* to, std::size_t bytes) {
  static auto* const call = original<decltype(read_file)>("read");
  if (!may_be_watched(to, bytes)) return call(file, to, bytes);
  std::string copy(bytes, 0);
  const ssize_t done = call(file, copy.data(), bytes);
  if (done > 0) std::memcpy(to, copy.data(), done);
  return done;
}

ssize_t write_file(int file, const void* from, std::size_t bytes) {
  static auto* const call = original<decltype(write_file)>("write");
  if (!may_be_watched(from, bytes)) return call(file, from, bytes);
  return call(file, std::string(static_cast<const char*>(from), bytes).data(), bytes);
}

ssize_t write_parts(int file, const iovec* parts, int count) {
  static auto* const call = original<decltype(write_parts)>("writev");
  const std::span list(parts, std::max(count, 0));
  const auto is_watched = [](const iovec& part) {
    return may_be_watched(part.iov_base, part.iov_len);
  };
  if (std::ranges::none_of(list, is_watched)) return call(file, parts, count);
  std::string copy;
  for (const iovec& part : list) copy.append(static_cast<const char*>(part.iov_base), part.iov_len);
  return write_file(file, copy.data(), copy.size());
}

std::size_t read_stream(void* to, std::size_t size, std::size_t count, FILE* stream) {
  static auto* const call = original<decltype(read_stream)>("fread");
  if (!may_be_watched(to, size * count)) return call(to, size, count, stream);
  std::string copy(size * count, 0);
  const std::size_t done = call(copy.data(), size, count, stream);
  std::memcpy(to, copy.data(), size * done);
  return done;
}

std::size_t write_stream(const void* from, std::size_t size, std::size_t count, FILE* stream) {
  static auto* const call = original<decltype(write_stream)>("fwrite");
  if (!may_be_watched(from, size * count)) return call(from, size, count, stream);
  return call(std::string(static_cast<const char*>(from), size * count).data(), size, count,
              stream);
}
