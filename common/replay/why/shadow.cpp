#include "replay/why/shadow.hpp"

#include <algorithm>
#include <bit>

namespace course::replay {

Origin Shadow::at(std::size_t offset) const {
  const auto found = pages_.find(offset / page_bytes);
  if (found == pages_.end()) return {};
  return found->second.cells[offset % page_bytes / found->second.cell_bytes];
}

std::size_t Shadow::run_at(std::size_t offset) const {
  const auto found = pages_.find(offset / page_bytes);
  const std::size_t cell_bytes = found == pages_.end() ? page_bytes : found->second.cell_bytes;
  return cell_bytes - offset % cell_bytes;
}

void Shadow::set(std::size_t offset, std::size_t bytes, Origin origin) {
  while (bytes != 0) {
    const std::size_t first = offset % page_bytes, size = std::min(bytes, page_bytes - first);
    Page& page = pages_[offset / page_bytes];
    if (size == page_bytes) page = {};
    const std::size_t needed = std::size_t{1} << std::countr_zero(first | size | page.cell_bytes);
    if (needed < page.cell_bytes) {
      std::vector<Origin> finer(page_bytes / needed);
      for (std::size_t cell = 0; cell < finer.size(); ++cell)
        finer[cell] = page.cells[cell * needed / page.cell_bytes];
      page = {needed, std::move(finer)};
    }
    std::fill_n(&page.cells[first / page.cell_bytes], size / page.cell_bytes, origin);
    offset += size;
    bytes -= size;
  }
}

}  // namespace course::replay
