#include "sim/shadow/shadow_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "sim/shadow/spin_lock.hpp"

namespace course::sim {

// Small at first, since most launches are, and then a huge page: cores queue up for page faults.
void RecordPool::add_slab() {
  constexpr std::size_t first = ShadowPage::bytes * sizeof(Record), huge_page = 2 << 20;
  const bool is_huge = slabs_.size() >= 4;
  const std::size_t bytes = is_huge ? huge_page : first << slabs_.size();
  next_ = static_cast<Record*>(std::aligned_alloc(is_huge ? huge_page : 64, bytes));
  if (next_ == nullptr) throw std::bad_alloc();
  slabs_.emplace_back(next_);
  if (is_huge) madvise(next_, bytes, MADV_HUGEPAGE);
  left_ = bytes / sizeof(Record);
}

Record* RecordPool::take(std::size_t count) {
  in_use_ += static_cast<std::int64_t>(count);
  Record* records = nullptr;
  if (const auto spare = returned_.find(count);
      spare != returned_.end() && !spare->second.empty()) {
    records = spare->second.back();
    spare->second.pop_back();
  } else {
    if (count > left_) add_slab();
    left_ -= count;
    records = std::exchange(next_, next_ + count);
  }
  std::fill_n(records, count, Record{});
  return records;
}

void RecordPool::give_back(Record* records, std::size_t count) {
  in_use_ -= static_cast<std::int64_t>(count);
  returned_[count].push_back(records);
}

void RecordPool::shrink_to(std::int64_t bytes) {
  for (; bytes_in_use() > bytes && !refined_.empty(); refined_.pop_front())
    refined_.front().first->forget(*refined_.front().second, *this);
}

ShadowMemory::ShadowMemory(std::uint64_t address, std::uint32_t bytes)
    : skew_(address % 128),
      page_bytes_(std::min(ShadowPage::bytes, (skew_ + bytes + 127) / 128 * 128)),
      pages_((skew_ + bytes) / ShadowPage::bytes + 1) {}

void ShadowMemory::refine(ShadowPage& page, unsigned shift, RecordPool& pool) const {
  for (Record*& plane : page.planes) {
    if (plane == nullptr) continue;
    Record* finer = pool.take(cells(shift));
    for (std::size_t cell = 0; cell < cells(shift); ++cell)
      finer[cell] = plane[cell >> (page.shift() - shift)];
    pool.give_back(std::exchange(plane, finer), cells(page.shift()));
  }
  page.refinement = ShadowPage::coarsest - shift;
}

void ShadowMemory::forget(ShadowPage& page, RecordPool& pool) const {
  const SpinLock lock(page.locked, true);
  for (Record*& plane : page.planes) {
    if (plane != nullptr) pool.give_back(std::exchange(plane, nullptr), cells(page.shift()));
  }
  page.refinement = 0;
}

}  // namespace course::sim
