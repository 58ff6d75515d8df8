#include "debugger/kernel/journal.hpp"

#include <algorithm>
#include <ranges>

namespace course::debugger {

void WriterLog::add(const Run& run) {
  if (runs_.size() >= limit_) drop_overwritten();
  runs_.push_back(run);
}

void WriterLog::drop_overwritten() {
  std::vector<char> covered(std::ranges::max(runs_, {}, &Run::end).end);
  std::vector<Run> kept;
  for (const Run& run : std::views::reverse(runs_)) {
    const std::span bytes = std::span(covered).subspan(run.begin, run.end - run.begin);
    if (std::ranges::find(bytes, 0) != bytes.end()) kept.push_back(run);
    std::ranges::fill(bytes, 1);
  }
  runs_.assign(kept.rbegin(), kept.rend());
  limit_ = 2 * runs_.size() + 64;
}

std::optional<Writer> WriterLog::writer_of(std::uint32_t offset) const {
  for (const Run& run : std::views::reverse(runs_)) {
    if (offset < run.begin || offset >= run.end) continue;
    Writer writer = run.first;
    if (!writer.is_bulk) writer.thread += (offset - run.origin) / run.each;
    return writer;
  }
  return std::nullopt;
}

void Journal::note_store(const sim::Region& region, sim::AccessGroup group, Writer lane_zero) {
  group.for_each_run([&](unsigned lane, std::uint32_t offset, std::uint32_t bytes) {
    Writer first = lane_zero;
    if (!first.is_bulk) first.thread += lane;
    const std::size_t begin = region.first + offset, end = begin + bytes;
    for (std::size_t page = begin / page_bytes * page_bytes; page < end; page += page_bytes) {
      open({region.place.allocation, page}, first.launch)
          .writers.add({first, static_cast<std::int32_t>(begin - page), group.bytes(),
                        static_cast<std::uint32_t>(std::max(begin, page) - page),
                        static_cast<std::uint32_t>(std::min(end - page, page_bytes))});
    }
  });
}

Journal::Page& Journal::open(const Key& key, int launch) {
  Page& page = pages_[key];
  if (page.open_in == launch) return page;
  const auto& [allocation, start] = key;
  const std::size_t bytes = std::min(page_bytes, allocation->bytes - start);
  note_host_changes(key, page);
  page.open_in = launch;
  page.bytes.assign(allocation->data + start, allocation->data + start + bytes);

  auto& unwritten = undo_[launch].emplace_back(key, page.writers).unwritten;
  const std::size_t written = allocation->written.count(start, bytes);
  if (written == 0) unwritten.emplace_back(start, bytes);
  if (written == 0 || written == bytes) return page;
  for (std::size_t at = start; at < start + bytes; ++at) {
    if (allocation->written.all(at, 1)) continue;
    const bool continues =
        !unwritten.empty() && unwritten.back().first + unwritten.back().second == at;
    if (!continues) unwritten.emplace_back(at, 0);
    ++unwritten.back().second;
  }
  return page;
}

void Journal::note_host_changes(const Key& key, Page& page) {
  const std::byte* const now = key.first->data + key.second;
  if (page.open_in || std::equal(page.bytes.begin(), page.bytes.end(), now)) return;
  for (std::uint32_t at = 0; at < page.bytes.size(); ++at) {
    if (page.bytes[at] == now[at]) continue;
    const std::uint32_t begin = at;
    for (; at < page.bytes.size() && page.bytes[at] != now[at]; ++at) page.bytes[at] = now[at];
    page.writers.add({.each = page_bytes, .begin = begin, .end = at});
  }
}

void Journal::undo(int launch) {
  for (Undo& undo : std::exchange(undo_[launch], {})) {
    const auto& [allocation, start] = undo.key;
    if (allocation->freed) continue;
    Page& page = pages_.at(undo.key);
    std::ranges::copy(page.bytes, allocation->data + start);
    for (const auto& [offset, bytes] : undo.unwritten) allocation->written.unmark(offset, bytes);
    page.writers = std::move(undo.writers);
    page.open_in.reset();
  }
}

void Journal::end_launch(int launch) {
  for (const Undo& undo : undo_[launch]) {
    const auto& [allocation, start] = undo.key;
    if (allocation->freed) continue;
    Page& page = pages_.at(undo.key);
    std::copy_n(allocation->data + start, page.bytes.size(), page.bytes.begin());
    page.open_in.reset();
  }
  undo_.erase(launch);
  if (pages_.size() <= 2 * pages_after_sweep_) return;
  std::erase_if(pages_, [](const auto& entry) { return entry.first.first->freed; });
  pages_after_sweep_ = pages_.size();
}

std::optional<Writer> Journal::writer_of(sim::Allocation& allocation, std::size_t offset) {
  const auto found = pages_.find({&allocation, offset / page_bytes * page_bytes});
  if (found == pages_.end()) return std::nullopt;
  note_host_changes(found->first, found->second);
  return found->second.writers.writer_of(offset % page_bytes);
}

}  // namespace course::debugger
