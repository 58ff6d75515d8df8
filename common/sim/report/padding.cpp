// The words for an access to the padding of a pitched row.

#include <fmt/format.h>

#include "sim/report/draft.hpp"

namespace course::sim {

Finding put_into_words(Draft draft, const PaddingAccess& access) {
  const RowLayout& rows = access.allocation->rows;
  draft.blame(look_up(draft.launch.launched_at));
  draft.say(
      fmt::format("{} {} byte {} of row {}. The rows are {} bytes wide, and start {} bytes apart.",
                  draft.who(), access.writes ? "wrote" : "read", access.offset % rows.pitch,
                  access.offset / rows.pitch, rows.width, rows.pitch));
  draft.say_origin(*access.allocation);
  const std::string step =
      "Step from row to row by the pitch, which is in bytes, and not by the width: "
      "(float*)((char*)image + y * pitch).";
  return draft.finish(FindingKind::out_of_bounds,
                      fmt::format("{}-byte {} in the padding after a row of a pitched buffer",
                                  access.bytes, access.writes ? "write" : "read"),
                      access.ignores_pitch
                          ? step
                          : "Check the column against the width, as in if (x < width). " + step);
}

}  // namespace course::sim
