#include "sim/written_bytes.hpp"

#include <algorithm>
#include <bit>

namespace course::sim {
namespace {

/// Calls `visit(word, bits)` for each word of the bitmap that the range covers.
template <class Visit>
void for_each_word(std::size_t offset, std::size_t bytes, Visit visit) {
  while (bytes > 0) {
    const std::size_t here = std::min(bytes, 64 - offset % 64);
    visit(offset / 64, ~std::uint64_t{0} >> (64 - here) << offset % 64);
    offset += here;
    bytes -= here;
  }
}

std::uint64_t read_word(std::uint64_t& word) {
  return std::atomic_ref(word).load(std::memory_order_relaxed);
}

}  // namespace

void WrittenBytes::track(std::size_t bytes) {
  bytes_ = bytes;
  settled_ = 0;
  bits_ = ZeroedArray<std::uint64_t>(bytes / 64 + 1);
  complete_ = bytes == 0;
  untouched_ = true;
}

void WrittenBytes::set(std::size_t offset, std::size_t bytes) {
  if (bytes > 0 && untouched()) untouched_ = false;
  if (bytes == bytes_) {
    complete_ = true;
    return;
  }
  for_each_word(offset, bytes, [&](std::size_t word, std::uint64_t bits) {
    const std::atomic_ref target(bits_[word]);
    if (~bits == 0) {
      target.store(bits, std::memory_order_relaxed);
    } else if ((read_word(bits_[word]) & bits) != bits) {
      target.fetch_or(bits, std::memory_order_relaxed);
    }
  });
}

void WrittenBytes::unmark(std::size_t offset, std::size_t bytes) {
  if (bytes_ == 0 || bytes == 0) return;
  if (bytes == bytes_) return track(bytes);
  settled_ = std::min(settled_, offset);
  if (complete_.exchange(false)) std::fill_n(&bits_[0], bytes_ / 64 + 1, ~std::uint64_t{0});
  for_each_word(offset, bytes, [&](std::size_t word, std::uint64_t bits) { bits_[word] &= ~bits; });
}

void WrittenBytes::settle() {
  settled_ = next(settled_, false);
  if (settled_ == bytes_) complete_ = true;
}

void WrittenBytes::assign(const WrittenBytes& other) {
  if (!other.complete()) {
    track(other.bytes_);
    std::copy_n(&other.bits_[0], bytes_ / 64 + 1, &bits_[0]);
  }
  complete_ = other.complete();
  untouched_ = other.untouched();
}

bool WrittenBytes::equals(const WrittenBytes& other) const {
  if (complete() || other.complete())
    return next(0, false) == bytes_ && other.next(0, false) == other.bytes_;
  return bytes_ == other.bytes_ &&
         std::equal(&bits_[0], &bits_[0] + bytes_ / 64 + 1, &other.bits_[0]);
}

std::size_t WrittenBytes::count(std::size_t offset, std::size_t bytes) const {
  if (complete()) return bytes;
  std::size_t written = 0;
  for_each_word(offset, bytes, [&](std::size_t word, std::uint64_t bits) {
    written += std::popcount(read_word(bits_[word]) & bits);
  });
  return written;
}

std::size_t WrittenBytes::next(std::size_t offset, bool written) const {
  if (complete()) return written ? offset : bytes_;
  for (; offset < bytes_; offset = (offset / 64 + 1) * 64) {
    const std::uint64_t word = read_word(bits_[offset / 64]);
    const std::uint64_t matches = (written ? word : ~word) >> offset % 64;
    if (matches != 0) return std::min(bytes_, offset + std::countr_zero(matches));
  }
  return bytes_;
}

}  // namespace course::sim
