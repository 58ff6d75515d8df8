/// @file
/// The memory that kernels can reach by address: every allocation, live or freed.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <shared_mutex>
#include <string>
#include <vector>

#include "sim/finding.hpp"
#include "sim/written_bytes.hpp"

namespace course::sim {

using Address = std::uint64_t;

struct Texture;

/// The byte that fills memory that nothing has written. It makes a NaN of every floating-point
/// type.
inline constexpr std::byte unwritten_byte{0xff};

enum class MemoryKind : std::uint8_t {
  device,      ///< cudaMalloc and its relatives
  variable,    ///< a `__device__` variable
  constant,    ///< a `__constant__` variable, or a kernel's arguments
  heap,        ///< malloc or new in a kernel
  managed,     ///< cudaMallocManaged, or a `__managed__` variable
  pinned,      ///< cudaMallocHost, cudaHostAlloc
  registered,  ///< cudaHostRegister
  array,       ///< A CUDA array, whose address the program never learns
};

/// A source line that is looked up only if a finding needs it. May be empty.
using LazyLocation = std::function<Location()>;

/// The rows of a buffer from cudaMallocPitch or cudaMalloc3D, in bytes. Others have zeros here.
struct RowLayout {
  std::size_t width = 0, pitch = 0;

  [[nodiscard]] bool has_padding() const { return width < pitch; }
  [[nodiscard]] bool is_padding(std::size_t offset) const {
    return has_padding() && offset % pitch >= width;
  }
  bool operator==(const RowLayout&) const = default;
};

/// The texels of a CUDA array, by which findings name its bytes. Other memory has zeros here.
struct TexelLayout {
  std::uint32_t texel_bytes = 0, width = 0, height = 0;
};

struct Allocation {
  Address address = 0;
  std::size_t bytes = 0;
  std::byte* data = nullptr;  ///< Where the bytes really are. Null once freed.
  MemoryKind kind = MemoryKind::device;
  std::string name;  ///< A variable's name; empty for a buffer.
  LazyLocation allocated_at, freed_at;
  bool freed = false;
  bool adopted = false;  ///< `data` belongs to the caller of Memory::adopt.
  WrittenBytes written;
  RowLayout rows;
  TexelLayout texels;
  bool holds_texels = false;  ///< A texture or surface object has been created over it.
  std::shared_ptr<const Texture> texture;  ///< Set if it is such an object: see sim/texture.hpp.

  /// The size that a pitched buffer's rows would have without their padding.
  [[nodiscard]] std::size_t packed_bytes() const { return bytes / rows.pitch * rows.width; }
  [[nodiscard]] bool contains(Address start, std::size_t size) const {
    return start - address <= bytes && size <= bytes - (start - address);
  }
};

inline bool holds_arguments(const Allocation& allocation) {
  return allocation.kind == MemoryKind::constant && allocation.name == "arguments";
}

/// What a kernel writes a child's arguments into. One thread has it at a time.
inline constexpr const char* parameter_buffer_name = "for a child's arguments";

inline bool is_parameter_buffer(const Allocation& allocation) {
  return allocation.kind == MemoryKind::variable && allocation.name == parameter_buffer_name;
}

/// "the 4000-byte buffer allocated at a.cu:12", "the 32-byte __constant__ variable weights".
std::string describe(const Allocation& allocation);

/// Safe to call from several threads. An Allocation lives as long as its Memory.
class Memory {
 public:
  Memory();
  ~Memory();
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  /// Memory at an address that faults when the host touches it, far from any other allocation and
  /// never handed out again. It starts unwritten. Null if this machine cannot provide it.
  Allocation* allocate(std::size_t bytes, MemoryKind kind, LazyLocation where = {});

  /// While this is on, an allocation starts as zeros, and a large one costs only the pages in use.
  void set_sparse(bool on) { sparse_ = on; }

  /// Lets kernels reach host memory that the caller owns: `address` is what the program holds, and
  /// `data` a view of the same bytes that is accessible while kernels run. It counts as written.
  /// Freed allocations that it overlaps are forgotten.
  Allocation* adopt(Address address, std::byte* data, std::size_t bytes, MemoryKind kind,
                    LazyLocation where = {});

  /// The allocation stays findable, with `freed` set.
  void free(Allocation& allocation, LazyLocation where = {});

  /// The allocation, live or freed, that holds this byte.
  [[nodiscard]] Allocation* find(Address address) const;

  /// The allocation that holds this byte or, if none does, the one that a stray address most likely
  /// came from.
  [[nodiscard]] Allocation* nearest(Address address) const;

  /// Whether allocate() could have returned this address. Safe in a signal handler.
  [[nodiscard]] bool is_device_address(Address address) const {
    return address - window_ < window_bytes_;
  }

  [[nodiscard]] std::vector<Allocation*> live() const;
  /// How often an allocation has been added or freed.
  [[nodiscard]] std::uint64_t layout_changes() const { return layout_changes_; }
  /// The bytes that kernels have allocated and not freed.
  [[nodiscard]] std::size_t heap_in_use() const { return heap_in_use_; }

 private:
  Allocation* add(Address address, std::byte* data, std::size_t bytes, MemoryKind kind,
                  LazyLocation where);

  Address window_ = 0;
  std::size_t window_bytes_ = 0;
  Address next_ = 0;
  bool sparse_ = false;
  std::atomic<std::uint64_t> layout_changes_ = 0;
  std::atomic<std::size_t> heap_in_use_ = 0;
  mutable std::shared_mutex mutex_;
  std::vector<std::unique_ptr<Allocation>> allocations_;
  std::map<Address, Allocation*> by_address_;
};

/// Copies between device memory and the host, or within device memory, and keeps track of which
/// bytes have been written. The ranges must lie inside their allocations.
void write(Allocation& to, std::size_t offset, const void* from, std::size_t bytes);
void fill(Allocation& to, std::size_t offset, std::byte value, std::size_t bytes);
void copy(Allocation& to, std::size_t to_offset, const Allocation& from, std::size_t from_offset,
          std::size_t bytes);

}  // namespace course::sim
