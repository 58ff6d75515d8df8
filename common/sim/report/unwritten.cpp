// The words for the use of a value that nothing had set.

#include <fmt/format.h>

#include "sim/report/draft.hpp"

namespace course::sim {

Finding put_into_words(Draft draft, const Unwritten& value) {
  if (value.in_register) {
    draft.say(fmt::format("{} used it.{}", draft.who(), draft.others()));
    return draft.finish(FindingKind::uninitialized,
                        "use of a variable that was never given a value",
                        "Give each variable a value where it is declared, as in float sum = 0.");
  }
  const bool local = value.place.space == Space::local;
  draft.say(fmt::format("{} read {}.{}", draft.who(),
                        local ? "it" : element(value.place, value.offset, value.bytes),
                        draft.others()));
  if (draft.site(value.used_at).location != draft.site(draft.actor.site).location)
    draft.say(fmt::format("The value is used at {}.", draft.line(value.used_at)));
  if (value.copied_at != no_site) {
    draft.blame(draft.site(value.copied_at).location);
    draft.say(fmt::format("The copy that fills it began at {}.", draft.line(value.copied_at)));
    return draft.finish(
        FindingKind::missing_wait,
        fmt::format("read from {} before its asynchronous copy has arrived", name_of(value.place)),
        "Wait for the copy, with __pipeline_commit and __pipeline_wait_prior, and then "
        "call __syncthreads() before other threads read it.");
  }
  draft.say_origin(value.place);
  return draft.finish(
      FindingKind::uninitialized,
      fmt::format("read from {} where nothing has been written", name_of(value.place)),
      local ? "Each thread has its own copy of a local array, with no values. Set it first, as "
              "in float sums[4] = {}, or declare it __shared__ if the block is to share it."
      : value.place.space == Space::shared
          ? "Shared memory starts with no values. Write every element that is read later, also "
            "those past the end of the data."
          : "New memory holds no values. Fill it first with cudaMemcpy, cudaMemset or a kernel, "
            "and check that this covers all of it.");
}

}  // namespace course::sim
