#include "grading/buffers.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstring>

#include "grading/check.hpp"
#include "grading/session.hpp"
#include "support/cache.hpp"

namespace course::grading {
namespace {

// A NaN as a half, bfloat16, float and double, and not one that arithmetic makes.
constexpr std::uint64_t poison_word = 0xFFF5'FFF5'FFF5'FFF5;

std::uint64_t random_sequence = 0;
std::uint64_t numbers_drawn = 0;

std::byte poison_byte(std::size_t index) {
  return static_cast<std::byte>(poison_word >> (index % sizeof poison_word * 8));
}

void require_success(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  session::fail_unless_explained(fmt::format("CUDA reported an error when the check {}: {} ({}).",
                                             doing, cudaGetErrorString(status),
                                             cudaGetErrorName(status)));
}

void copy_to_device(void* to, const void* from, std::size_t bytes) {
  require_success(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice), "filled a buffer");
  // The copy may still be on its way, and a non-blocking stream would not wait for it.
  require_success(cudaStreamSynchronize(nullptr), "filled a buffer");
}

}  // namespace

void session::reseed(const std::string& case_name) {
  const std::string digest = support::digest(fmt::format("{} {}", seed(), case_name));
  random_sequence = std::stoull(digest, nullptr, 16);
  numbers_drawn = 0;
}

std::uint64_t random_bits() { return random_bits_at(random_sequence, numbers_drawn++); }

std::uint64_t random_bits_at(std::uint64_t sequence, std::uint64_t index) {  // SplitMix64
  std::uint64_t bits = sequence + (index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

std::vector<float> random_floats(std::size_t count, float low, float high) {
  std::vector<float> values(count);
  for (float& value : values) {
    value = low + (high - low) * (static_cast<float>(random_bits() >> 40) * 0x1p-24F);
  }
  return values;
}

void fill_with_poison(void* memory, std::size_t bytes) {
  auto* const start = static_cast<std::byte*>(memory);
  for (std::size_t at = 0; at < bytes; at += sizeof poison_word) {
    std::memcpy(start + at, &poison_word, std::min(sizeof poison_word, bytes - at));
  }
}

bool is_poison(const void* element, std::size_t bytes) {
  const auto* const start = static_cast<const std::byte*>(element);
  if (bytes == 1) return *start == poison_byte(0) || *start == poison_byte(1);
  for (std::size_t at = 0; at < bytes; ++at) {
    if (start[at] != poison_byte(at)) return false;
  }
  return true;
}

DeviceBytes::DeviceBytes(const void* contents, std::size_t bytes, Margins margin_bytes)
    : bytes_(bytes), margins_(margin_bytes) {
  std::vector<std::byte> whole(margins_.before + bytes + margins_.after);
  if (whole.empty()) return;
  fill_with_poison(whole.data(), whole.size());
  if (bytes > 0) std::memcpy(whole.data() + margins_.before, contents, bytes);
  void* memory = nullptr;
  require_success(cudaMalloc(&memory, whole.size()), "allocated a buffer");
  allocation_ = static_cast<std::byte*>(memory);
  copy_to_device(memory, whole.data(), whole.size());
}

void DeviceBytes::write(const void* contents) const {
  if (bytes_ > 0) copy_to_device(data(), contents, bytes_);
}

DeviceBytes::~DeviceBytes() {
  if (allocation_ != nullptr) cudaFree(allocation_);
}

void DeviceBytes::read(void* destination) const {
  // The simulator reports a launch that failed by itself, unless the check has allowed that.
  if (on_gpu()) require_success(cudaGetLastError(), "looked at the last launch");
  require_success(cudaDeviceSynchronize(), "waited for your kernel");
  if (bytes_ > 0) {
    require_success(cudaMemcpy(destination, data(), bytes_, cudaMemcpyDeviceToHost),
                    "read the output");
  }
  if (margins_.before + margins_.after == 0) return;
  std::vector<std::byte> whole(margins_.before + bytes_ + margins_.after);
  require_success(cudaMemcpy(whole.data(), allocation_, whole.size(), cudaMemcpyDeviceToHost),
                  "read the margins of the output");
  const std::size_t end = margins_.before + bytes_;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if (at == margins_.before) at = end;
    if (at == whole.size() || whole[at] == poison_byte(at)) continue;
    session::fail_unless_explained(
        at < end
            ? fmt::format("Memory was written {} bytes before the start of the {}-byte buffer.",
                          margins_.before - at, bytes_)
            : fmt::format("Memory was written past the end of the {}-byte buffer, at byte {}.",
                          bytes_, at - margins_.before));
  }
}

}  // namespace course::grading
