#include "estimate/l1_cache.hpp"

#include <algorithm>
#include <bit>
#include <list>
#include <unordered_map>

#include "estimate/machine_code.hpp"

namespace course::estimate {
namespace {

/// A sector is still on its way for a warp that is within this many requests of the one that
/// missed.
constexpr std::uint32_t requests_in_flight = 4;

struct CachedLine {
  std::uint64_t line = 0;
  std::uint8_t sectors = 0;
  const sim::TracedAccess* last_miss = nullptr;
};

class LruCache {
 public:
  explicit LruCache(std::size_t lines) : capacity_(lines) {}

  CachedLine& use(std::uint64_t line) {
    if (const auto found = places_.find(line); found != places_.end()) {
      lines_.splice(lines_.begin(), lines_, found->second);
      return lines_.front();
    }
    if (lines_.size() == capacity_) {
      places_.erase(lines_.back().line);
      lines_.pop_back();
    }
    lines_.push_front({line});
    places_[line] = lines_.begin();
    return lines_.front();
  }

 private:
  std::size_t capacity_;
  std::list<CachedLine> lines_;
  std::unordered_map<std::uint64_t, std::list<CachedLine>::iterator> places_;
};

bool bypasses_l1(const sim::InstructionActivity& instruction) {
  return std::ranges::any_of(
      std::array{"cg", "cv", "volatile", "relaxed", "acquire", "bulk"},
      [&](const char* modifier) { return has_modifier(instruction, modifier); });
}

struct Tally {
  double sectors = 0, lines = 0;
  L1Misses missed{0, 0, 0};

  void add(std::uint8_t wanted, std::uint8_t missing, bool is_late) {
    sectors += std::popcount(wanted);
    ++lines;
    missed.sectors += std::popcount(missing);
    missed.lines += missing != 0 ? 1 : 0;
    missed.late_lines += is_late ? 1 : 0;
  }
  [[nodiscard]] L1Misses shares() const {
    if (lines == 0) return {};
    return {missed.sectors / sectors, missed.lines / lines, missed.late_lines / lines};
  }
};

}  // namespace

std::vector<L1Misses> replay_in_l1(const sim::Activity& activity, double cache_bytes) {
  std::vector<bool> is_cached;
  for (const sim::InstructionActivity& instruction : activity.instructions)
    is_cached.push_back(instruction.global.count > 0 && !bypasses_l1(instruction));

  LruCache cache(static_cast<std::size_t>(std::max(cache_bytes / sim::cache_line_bytes, 1.0)));
  std::vector<Tally> tallies(activity.instructions.size());
  Tally all;
  for (const sim::TracedAccess& access : activity.trace) {
    if (!is_cached[access.instruction]) continue;
    CachedLine& cached = cache.use(access.line);
    const std::uint8_t missing = access.sectors & ~cached.sectors;
    if (missing != 0) cached.last_miss = &access;
    cached.sectors |= access.sectors;
    const sim::TracedAccess& miss = *cached.last_miss;
    const bool is_late = missing != 0 || (miss.wave == access.wave && miss.warp != access.warp &&
                                          access.time < miss.time + requests_in_flight);
    tallies[access.instruction].add(access.sectors, missing, is_late);
    all.add(access.sectors, missing, is_late);
  }

  // The trace may have ended before an instruction was reached.
  std::vector<L1Misses> misses(tallies.size());
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    if (is_cached[index])
      misses[index] = (tallies[index].lines > 0 ? tallies[index] : all).shares();
  }
  return misses;
}

}  // namespace course::estimate
