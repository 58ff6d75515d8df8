#include "sim/profile.hpp"

#include <algorithm>

namespace course::sim {
namespace {

void keep_costlier(std::optional<RequestSample>& kept, const std::optional<RequestSample>& other) {
  if (other && (!kept || other->cost > kept->cost)) kept = other;
}

}  // namespace

void Profile::add(const LineProfile& more) {
  auto line = std::ranges::lower_bound(lines, more.location, {}, &LineProfile::location);
  if (line == lines.end() || line->location != more.location)
    line = lines.insert(line, {more.location});
  line->counters += more.counters;
  keep_costlier(line->worst_global, more.worst_global);
  keep_costlier(line->worst_shared, more.worst_shared);
  total += more.counters;
}

}  // namespace course::sim
