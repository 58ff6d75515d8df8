// CUDA does not know the size of pageable memory, or when it is freed. So these take the place of
// the C library's allocation functions, pass each call on, and keep a record of the blocks.
#include "device/host/heap_blocks.hpp"

#include <dlfcn.h>

#include <atomic>

namespace {

namespace heap_blocks = course::device::heap_blocks;

/// The function that ours stands in front of. In older C libraries, dlsym itself calls calloc, and
/// gets by if that fails. So this is null while a look-up is under way on this thread.
template <auto ours>
decltype(ours) next_allocator(const char* name) {
  static constinit std::atomic<decltype(ours)> next = nullptr;
  __attribute__((tls_model("initial-exec"))) static constinit thread_local volatile bool looking =
      false;
  if (next == nullptr && !looking) {
    looking = true;
    next = reinterpret_cast<decltype(ours)>(dlsym(RTLD_NEXT, name));
    looking = false;
  }
  return next;
}

void* recorded(void* block, std::size_t bytes, const void* caller) {
  heap_blocks::add(block, bytes, caller);
  return block;
}

}  // namespace

// Ours have other names in C++, so that the compiler assumes nothing about them.
void* allocate_block(std::size_t bytes) __asm__("malloc");
void* allocate_zeros(std::size_t count, std::size_t size) __asm__("calloc");
void* resize_block(void* block, std::size_t bytes) __asm__("realloc");
void* allocate_aligned(std::size_t alignment, std::size_t bytes) __asm__("aligned_alloc");
void* allocate_on_boundary(std::size_t alignment, std::size_t bytes) __asm__("memalign");
int allocate_aligned_into(void** block, std::size_t alignment,
                          std::size_t bytes) __asm__("posix_memalign");
void free_block(void* block) __asm__("free");

void* allocate_block(std::size_t bytes) {
  const auto call = next_allocator<allocate_block>("malloc");
  return call == nullptr ? nullptr : recorded(call(bytes), bytes, __builtin_return_address(0));
}

void* allocate_zeros(std::size_t count, std::size_t size) {
  const auto call = next_allocator<allocate_zeros>("calloc");
  if (call == nullptr) return nullptr;
  return recorded(call(count, size), count * size, __builtin_return_address(0));
}

void* resize_block(void* block, std::size_t bytes) {
  return heap_blocks::resize(block, bytes, __builtin_return_address(0),
                             next_allocator<resize_block>("realloc"));
}

void* allocate_aligned(std::size_t alignment, std::size_t bytes) {
  const auto call = next_allocator<allocate_aligned>("aligned_alloc");
  return recorded(call(alignment, bytes), bytes, __builtin_return_address(0));
}

void* allocate_on_boundary(std::size_t alignment, std::size_t bytes) {
  const auto call = next_allocator<allocate_on_boundary>("memalign");
  return recorded(call(alignment, bytes), bytes, __builtin_return_address(0));
}

int allocate_aligned_into(void** block, std::size_t alignment, std::size_t bytes) {
  const int error =
      next_allocator<allocate_aligned_into>("posix_memalign")(block, alignment, bytes);
  if (error == 0) heap_blocks::add(*block, bytes, __builtin_return_address(0));
  return error;
}

void free_block(void* block) {
  if (block == nullptr) return;
  heap_blocks::remove(block);
  if (const auto call = next_allocator<free_block>("free")) call(block);
}
