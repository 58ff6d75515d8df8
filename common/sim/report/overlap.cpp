// The words for arguments, and for arrays in shared memory, that overlap.

#include <fmt/format.h>

#include "sim/report/draft.hpp"

namespace course::sim {

Finding put_into_words(Draft draft, const RestrictOverlap& overlap) {
  const Location launched = look_up(draft.launch.launched_at);
  draft.blame(launched);
  const unsigned read = overlap.read_parameter + 1, written = overlap.written_parameter + 1;
  const std::string pointers = read == written ? fmt::format("two pointers in argument {}", read)
                                               : fmt::format("arguments {} and {}", read, written);
  return draft.finish(
      FindingKind::aliasing,
      fmt::format("In the launch of {}{}, {} overlap. The kernel writes bytes through one that it "
                  "reads through the other, as at {}. But __restrict__ or __ldg has promised that "
                  "they do not change, so a read may give the old value.",
                  draft.launch.kernel->name, launched.line != 0 ? " at " + to_string(launched) : "",
                  pointers, draft.line(draft.actor.site)),
      "Pass separate buffers, or drop the promise in a kernel that may work in place.");
}

Finding put_into_words(Draft draft, const SharedOverlap& overlap) {
  draft.blame(draft.site(overlap.other_site).location);
  const std::string here = draft.line(draft.actor.site), there = draft.line(overlap.other_site),
                    read = draft.line(overlap.read_at);
  if (overlap.why == SharedOverlap::Why::two_names) {
    const std::vector<std::string>& names = draft.launch.kernel->program->extern_shared_names;
    const std::string &name = names[overlap.name - 1], &other = names[overlap.other_name - 1];
    return draft.finish(
        FindingKind::aliasing,
        fmt::format("The extern __shared__ arrays {1} and {0} start at the same address. The store "
                    "to {0} at {2} overwrites what {3} stored in {1}, before {4} reads it.",
                    name, other, here, there, read),
        fmt::format("Declare one array and place the other after it, as in {} = {} + count.", name,
                    other));
  }
  const std::string evidence = fmt::format(
      "The array that {} fills ends at byte {}, and the one that {} fills starts at byte {}. So {} "
      "reads a value that was stored for the other array.",
      here, overlap.end - 1, there, overlap.begin, read);
  const char* cure =
      "Check the index against the length of the first array, and that the second starts after all "
      "of it. An offset counts elements of the pointer's own type.";
  if (overlap.why == SharedOverlap::Why::large) {
    return draft.finish(
        FindingKind::aliasing,
        fmt::format("Two arrays in {} seem to overlap. {}", name_of(overlap.place), evidence),
        cure);
  }
  draft.say(fmt::format("{} wrote there. {}", draft.who(), evidence));
  return draft.finish(
      FindingKind::out_of_bounds,
      fmt::format("write from one array into the next, inside {}", name_of(overlap.place)), cure);
}

}  // namespace course::sim
