#include "sim/shadow/shadow_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "sim/shadow/spilled_reads.hpp"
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
  const auto spare = std::find_if(returned_.lower_bound(count), returned_.end(),
                                  [](const auto& pieces) { return !pieces.second.empty(); });
  if (spare != returned_.end()) {
    records = spare->second.back();
    spare->second.pop_back();
    if (spare->first > count) returned_[spare->first - count].push_back(records + count);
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

bool RecordPool::shrink_to(std::int64_t bytes, unsigned tick_bits) {
  bool complete = true;
  for (; bytes_in_use() > bytes && !refined_.empty(); refined_.pop_front()) {
    const auto [shadow, page] = refined_.front();
    complete = shadow->summarize(*page, *this, tick_bits) && complete;
  }
  return complete;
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
  if (page.summaries != nullptr) {
    auto* finer = reinterpret_cast<Summary*>(pool.take(summary_room(shift)));
    for (std::size_t cell = 0; cell < cells(shift); ++cell)
      finer[cell] = page.summaries[cell >> (page.shift() - shift)];
    pool.give_back(reinterpret_cast<Record*>(std::exchange(page.summaries, finer)),
                   summary_room(page.shift()));
  }
  page.refinement = ShadowPage::coarsest - shift;
}

void ShadowMemory::clear(std::uint32_t bytes) {
  for (std::uint32_t offset = 0; offset < skew_ + bytes; offset += ShadowPage::bytes) {
    const ShadowPage& used = page(offset);
    for (Record* records : used.planes) {
      if (records != nullptr) std::fill_n(records, cells(used.shift()), Record{});
    }
    if (used.spilled == nullptr) continue;
    for (SpilledReads::Line& line : used.spilled->lines) {
      line.reads.clear();
      line.kinds = 0;
    }
  }
}

bool ShadowMemory::summarize(ShadowPage& page, RecordPool& pool, unsigned tick_bits) {
  const SpinLock lock(page.locked, true);
  const std::size_t count = cells(page.shift());
  auto* summaries = reinterpret_cast<Summary*>(pool.take(summary_room(page.shift())));
  const std::uint64_t relevant =
      ~std::uint64_t{0} << (Record::stamp_shift + tick_bits) | Record::access_bits;
  bool complete = true;
  // Nearby cells mostly have the same block and lines, and so the same summary.
  static constexpr std::array<Record, ShadowPage::bytes> no_records{};
  const auto plane_or_none = [&](ShadowPage::Plane which) {
    return page.planes[which] != nullptr ? page.planes[which] : no_records.data();
  };
  const Record *writes = plane_or_none(ShadowPage::writes),
               *first_reads = plane_or_none(ShadowPage::first_reads),
               *second_reads = plane_or_none(ShadowPage::second_reads);
  Record last_write, last_first, last_second;
  Summary last_summary{};
  for (std::size_t cell = 0; cell < count; ++cell) {
    const Record write = writes[cell], first = first_reads[cell], second = second_reads[cell];
    if ((write.bits | first.bits | second.bits) == 0) continue;
    const std::uint64_t differences = (write.bits ^ last_write.bits) |
                                      (first.bits ^ last_first.bits) |
                                      (second.bits ^ last_second.bits);
    if ((differences & relevant) != 0 || last_summary.access == 0) {
      Summary summary{};
      for (const Record access : {write, first, second}) {
        if (access.bits != 0)
          complete = palette.add(summary, access, access.stamp() >> tick_bits) && complete;
      }
      last_summary = summary;
      last_write = write;
      last_first = first;
      last_second = second;
    }
    summaries[cell] = last_summary;
  }
  for (Record*& plane : page.planes) {
    if (plane != nullptr) pool.give_back(std::exchange(plane, nullptr), count);
  }
  page.summaries = summaries;
  return complete;
}

}  // namespace course::sim
