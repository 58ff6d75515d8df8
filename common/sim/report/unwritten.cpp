// The words for the use of a value that nothing had set.

#include <fmt/format.h>

#include <algorithm>

#include "sim/report/draft.hpp"

namespace course::sim {

namespace {

Finding unset_register(Draft& draft, const Unwritten& value) {
  draft.blame(draft.site(value.used_at).location);
  draft.say(fmt::format("{} used it.{}", draft.who(), draft.others()));
  if (value.is_asm_output) {
    return draft.finish(
        FindingKind::uninitialized,
        "use of an asm statement's output operand that has no value yet",
        "A constraint with =, such as \"=r\", drops the variable's old value. If the statement "
        "reads the operand, or does not always write it, use + instead: \"+r\".");
  }
  return draft.finish(FindingKind::uninitialized, "use of a variable that was never given a value",
                      "Give each variable a value where it is declared, as in float sum = 0.");
}

Finding unset_member(Draft& draft, const Unwritten& value) {
  const std::vector<Parameter>& parameters = draft.launch.kernel->parameters;
  const auto number = std::ranges::count_if(
      parameters, [&](const Parameter& parameter) { return parameter.offset <= value.offset; });
  const std::size_t offset = value.offset - parameters[number - 1].offset;
  draft.blame(draft.site(value.used_at).location);
  draft.blame(look_up(draft.launch.launched_at));
  draft.say(fmt::format("{} used the member at bytes {} to {} of argument {} of {}.{}", draft.who(),
                        offset, offset + value.bytes - 1, number, draft.launch.kernel->name,
                        draft.others()));
  return draft.finish(FindingKind::uninitialized,
                      "use of a member of a kernel's argument that the host never set",
                      "Set every member before the launch, or start from zeros, as in "
                      "Settings settings{}.");
}

const char* cure_for_unwritten(const Unwritten& value) {
  if (value.partly_set) {
    return "Only some of these bytes have a value. Check that it was written with a type as wide "
           "as "
           "the one it is read with, and that sizes were given in bytes.";
  }
  if (value.place.space == Space::local) {
    return "Each thread has its own copy of a local array or struct, with no values. Set it first, "
           "as in float sums[4] = {}, or declare it __shared__ if the block is to share it.";
  }
  if (value.place.space == Space::shared) {
    return "Shared memory starts with no values. Write every element that is read later, also "
           "those past the end of the data.";
  }
  if (value.place.allocation->kind == MemoryKind::heap)
    return "Memory from malloc or new in a kernel holds no values. Write it before you read it.";
  if (value.place.allocation->kind == MemoryKind::array) {
    return "A new array holds no values. Fill all of it first, with a copy or through a surface. "
           "The width of cudaMemcpy2DToArray counts bytes, and a linear filter reads the texels "
           "on both sides of a coordinate.";
  }
  return "New memory holds no values. Fill it first with cudaMemcpy, cudaMemset or a kernel, "
         "and check that this covers all of it.";
}

}  // namespace

Finding put_into_words(Draft draft, const Unwritten& value) {
  if (value.in_register) return unset_register(draft, value);
  if (value.in_argument) return unset_member(draft, value);
  const Allocation* buffer = value.place.allocation;
  if (buffer != nullptr && buffer->rows.is_padding(value.offset))
    return put_into_words(draft, PaddingAccess{buffer, value.offset, value.bytes});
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
      cure_for_unwritten(value));
}

}  // namespace course::sim
