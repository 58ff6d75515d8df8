#include "device/memory/untouched_pages.hpp"

#include "device/host/page_protection.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace course::device {
namespace {

/// Scanning this many takes about a second.
constexpr std::size_t max_pages_scanned = std::size_t{1} << 28;
constexpr std::size_t cost_of_one_scan_in_pages = 256;

}  // namespace

void UntouchedPages::add(sim::Allocation& buffer) {
  buffer.written.track(buffer.bytes);
  buffers_[&buffer].resize(pages_of({0, buffer.bytes}).end / page_bytes());
}

void UntouchedPages::remove(sim::Allocation& buffer) { buffers_.erase(&buffer); }

void UntouchedPages::assume_written(sim::Allocation& buffer) {
  if (buffers_.erase(&buffer) != 0) buffer.written.mark(0, buffer.bytes);
}

void UntouchedPages::assume_all_written() {
  while (!buffers_.empty()) assume_written(*buffers_.begin()->first);
}

bool UntouchedPages::scan(sim::Allocation& buffer) {
  const auto found = buffers_.find(&buffer);
  if (found == buffers_.end()) return true;
  std::vector<unsigned char>& known = found->second;
  std::vector<unsigned char> resident(known.size());
  pages_scanned_ += known.size() + cost_of_one_scan_in_pages;
  const bool scanned = mincore(buffer.data, buffer.bytes, resident.data()) == 0;
  const bool is_whole =
      scanned && resident != known &&
      std::ranges::all_of(resident, [](unsigned char page) { return (page & 1) != 0; });
  if (is_whole || !scanned || pages_scanned_ > max_pages_scanned) {
    assume_written(buffer);
    return is_whole;
  }
  if (resident == known) return true;
  for (std::size_t page = 0; page < known.size(); ++page) {
    if ((resident[page] & ~known[page] & 1) == 0) continue;
    const std::size_t offset = page * page_bytes();
    buffer.written.mark(offset, std::min(page_bytes(), buffer.bytes - offset));
  }
  known = std::move(resident);
  return true;
}

bool UntouchedPages::scan_all() {
  bool complete = true;
  for (auto next = buffers_.begin(); next != buffers_.end();) complete &= scan(*next++->first);
  return complete;
}

}  // namespace course::device
