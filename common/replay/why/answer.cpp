#include "replay/why/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "replay/base/declarations.hpp"
#include "replay/why/phrases.hpp"
#include "replay/why/slice.hpp"
#include "support/text.hpp"

namespace course::replay {
namespace {

constexpr std::size_t width = 80;
/// A line with more evaluations shows only its first and last ones.
constexpr std::size_t most_rows = 8, first_rows = 2, last_rows = 3;
constexpr std::size_t most_lines = 40, most_inputs = 8;

/// Folds text so that what is carried over stands further in.
std::string hanging(const std::string& text, std::size_t indent) {
  constexpr std::size_t further = 4;
  return support::wrap(text, indent + further, width).substr(further);
}

/// In what the evaluations of a line differ, and so what each of its rows must name.
struct Spread {
  bool launches = false, blocks = false, threads = false;
};

class Writer {
 public:
  Writer(const History& history, const std::set<int>& unfolded)
      : graph_(history), unfolded_(unfolded) {}

  Answer answer(Array array, std::int64_t index) {
    const sim::Allocation& buffer = *array.place.allocation;
    const std::size_t size = ptx::size_of(array.type.number);
    const auto offset = static_cast<std::size_t>(array.start) + index * size;
    Number number{0, array.type.number, size};
    std::memcpy(&number.bits, buffer.data + offset, size);
    std::vector<Value> writes;
    for (std::size_t byte = 0; byte < size; ++byte) {
      const Value write = graph_.written(graph_.history().origin_at(buffer, offset + byte), number);
      if (writes.empty() || writes.back().origin != write.origin) writes.push_back(write);
    }
    // In an array of structs, only the store tells the type of the word.
    if (!array.has_own_type && ptx::size_of(writes[0].number.type) == size)
      array.type.number = number.type = writes[0].number.type;
    // The host can write managed memory at any time, with no call that would tell of it.
    if (writes.size() == 1 && writes[0].number.bytes == size &&
        writes[0].number.text() != number.text() && !is_untyped(number.type) &&
        writes[0].number.type == number.type)
      writes = {{Origin::of(Origin::Kind::host), number}};

    const std::string element = array.element(index);
    const bool is_unwritten = writes[0].origin.kind() == Origin::Kind::unwritten;
    say(is_unwritten ? element + " has no value."
                     : fmt::format("{} is {}.", element, number.text()));
    for (const Value& write : writes) tell_who_wrote(write);
    if (!is_by_kernel(writes[0].origin)) tell_what_kernels_wrote(array);
    if (number.has_nan() || number.has_infinity()) {
      const auto bearer = std::ranges::find_if(writes, [&](const Value& write) {
        return write.number.has_nan() || write.number.has_infinity();
      });
      if (bearer != writes.end() && graph_.step_of(*bearer) != nullptr) tell_birth(*bearer);
    }
    tell_slice(slice_of(graph_, writes));
    return std::move(answer_);
  }

 private:
  static bool is_by_kernel(Origin origin) {
    return origin.kind() == Origin::Kind::step || origin.kind() == Origin::Kind::block;
  }

  void say(const std::string& sentences) { answer_.text += support::wrap(sentences, 0, width); }

  void tell_who_wrote(const Value& write) {
    if (const Step* const step = graph_.step_of(write)) {
      say(fmt::format("{} {} at {}, in {}.",
                      support::capitalized(thread_name(graph_.thread_of(write))),
                      step->kind == Step::Kind::atomic ? "was the last to update it," : "wrote it",
                      to_string(step->location()), launch_name(*step->launch)));
    } else if (write.origin.kind() == Origin::Kind::unwritten) {
      say("No thread wrote it, and neither did the host.");
    } else {
      say(fmt::format("It was {}{}.", how_written(graph_, write),
                      is_by_kernel(write.origin) ? "" : ", and no thread wrote it after that"));
    }
  }

  void tell_what_kernels_wrote(const Array& array) {
    const auto shadow = graph_.history().shadows.find(array.place.allocation);
    const std::size_t size = ptx::size_of(array.type.number);
    std::vector<std::int64_t> written;
    for (std::size_t at = 0; shadow != graph_.history().shadows.end() && at + size <= array.bytes;
         at += size) {
      if (is_by_kernel(shadow->second.at(static_cast<std::size_t>(array.start) + at)))
        written.push_back(static_cast<std::int64_t>(at / size));
    }
    if (written.empty())
      return say("No other element of " + array.name + " is from a kernel either.");
    say(
        fmt::format("Kernels wrote {} of the {} elements: {}. Look at the size of the grid, the "
                    "guard and the index.",
                    written.size(), array.bytes / size, elements_name(array, written)));
  }

  /// Also of the infinity that a NaN was made from.
  void tell_birth(const Value& value) {
    const std::string what = value.number.has_nan() ? "NaN" : "infinity";
    const Descent descent = descent_of(graph_, value);
    std::map<model::Location, Origin> earliest;
    for (const Result& result : descent.results)
      earliest[graph_.step_of(result.value)->location()] = result.value.origin;
    for (const auto& [line, origin] : earliest) always_shown_.insert(origin);
    answer_.text += '\n';
    if (descent.arrival) return tell_arrival(what, *descent.arrival, descent);

    const Result& birth = descent.results.back();
    const Step& step = *graph_.step_of(birth.value);
    const Evaluation evaluation(graph_, birth);
    const bool is_constant = evaluation.inputs().empty() && evaluation.formula().empty();
    say(fmt::format("The {} {} at {}, in {}, in {}:", what,
                    is_constant ? "is a constant that is stored" : "was born",
                    to_string(step.location()), thread_name(graph_.thread_of(birth.value)),
                    launch_name(*step.launch)));
    answer_.text += hanging(source_line(step.location()), 2) + row(birth, {});
    if (!value.number.has_nan()) return;
    for (const Result& input : evaluation.inputs()) {
      if (input.value.number.has_infinity()) return tell_birth(input.value);
    }
  }

  void tell_arrival(const std::string& what, const Value& arrival, const Descent& descent) {
    Origin origin = arrival.origin;
    if (graph_.is_read(arrival)) {
      const Step& read = *graph_.step_of(arrival);
      const Value writer = graph_.writers(arrival).at(0);
      origin = writer.origin;
      say(fmt::format("The {} was in {} when {} read it at {}. That element was {}.", what,
                      read.accessed().element(graph_.index_of(arrival)),
                      thread_name(graph_.thread_of(arrival)), to_string(read.location()),
                      how_written(graph_, writer)));
    } else if (!descent.results.empty()) {
      const Value& user = descent.results.back().value;
      say(fmt::format("The {} came to {} from {}.", what,
                      to_string(graph_.step_of(user)->location()),
                      input_name(graph_, arrival, user)));
    } else {
      say(fmt::format("The {} is not from an earlier line.", what));
    }
    if (origin.kind() == Origin::Kind::block) answer_.missing_blocks.push_back(origin.index());
  }

  [[nodiscard]] std::string row(const Result& result, Spread spread) {
    const Evaluation evaluation(graph_, result);
    const Value& value = result.value;
    const Thread thread = graph_.thread_of(value);
    std::vector<std::string> who, sides, inputs;
    if (spread.launches) who.push_back(fmt::format("launch {}", thread.launch->number));
    if (spread.blocks) who.push_back("block " + position_name(thread.block, thread.launch->grid));
    if (spread.threads)
      who.push_back("thread " + position_name(thread.thread, thread.launch->block));

    if (graph_.is_write(value))
      sides.push_back(graph_.step_of(value)->accessed().element(graph_.index_of(value)));
    sides.push_back(value.number.text());
    if (const std::string formula = evaluation.formula(); !formula.empty()) {
      sides.push_back(formula);
      has_unspelled_ =
          has_unspelled_ || std::ranges::count(support::fields_of(formula, " ()!-"), "f") > 0;
    }
    for (const Result& input : evaluation.inputs()) {
      if (evaluation.inputs().size() <= most_inputs)
        inputs.push_back(input_name(graph_, input.value, value));
    }
    constexpr std::size_t indent = 4, gap = 3;
    const std::string left =
        support::join(who, ", ") + (who.empty() ? "" : ": ") + support::join(sides, " = ");
    if (inputs.empty()) return hanging(left, indent);
    const std::string right = "from " + support::join(inputs, ", ");
    if (indent + left.size() + gap + right.size() > width)
      return hanging(left, indent) + support::wrap(right, 2 * indent, width);
    return fmt::format("{:{}}{}{:{}}{}\n", "", indent, left, "", gap, right);
  }

  /// Says how often a line counts, and for whom.
  Spread tell_spread(const SlicedLine& line) {
    std::set<std::uint64_t> launches;
    std::set<std::pair<std::uint64_t, std::uint64_t>> blocks;
    std::set<std::tuple<std::uint64_t, std::uint64_t, unsigned>> threads;
    for (const Result& result : line.results) {
      const auto [launch, block, thread] = graph_.thread_of(result.value);
      launches.insert(launch->number);
      blocks.emplace(launch->number, block);
      threads.emplace(launch->number, block, thread);
    }
    const Thread latest = graph_.thread_of(line.results.front().value);
    const std::string who =
        threads.size() == 1 ? thread_name(latest)
        : blocks.size() == 1
            ? fmt::format("{} threads of block {}", threads.size(),
                          position_name(latest.block, latest.launch->grid))
            : fmt::format("{} threads of {} blocks", threads.size(), blocks.size());
    const std::string when =
        launches.size() == 1
            ? launch_name(*latest.launch)
            : fmt::format("{} launches of {}", launches.size(), latest.launch->code->kernel.name);
    const std::string count =
        line.results.size() == 1 ? "In" : fmt::format("{} values, in", line.results.size());
    answer_.text += support::wrap(fmt::format("{} {}, in {}:", count, who, when), 2, width);
    return {launches.size() > 1, blocks.size() > launches.size(), threads.size() > 1};
  }

  void tell_reads(Reads reads) {
    const Array& array = reads.read->accessed();
    std::string text = elements_name(array, reads.indices);
    const std::size_t count = reads.indices.size(),
                      length = array.bytes / ptx::size_of(array.type.number);
    if (count > 2 && array.place.space != sim::Space::local)
      text += count == length ? fmt::format(" (all {})", count)
                              : fmt::format(" ({} of {})", count, length);
    text += ": " + (reads.writer ? how_written(graph_, *reads.writer)
                                 : "out of bounds or not valid, so the read gave 0");
    const Step* const store = reads.writer ? graph_.step_of(*reads.writer) : nullptr;
    if (store != nullptr && store->accessed().name != array.name)
      text += ", as " + store->accessed().name;
    answer_.text += hanging(text + '.', 2);
  }

  void tell_line(const SlicedLine& line) {
    const model::Location& location = line.latest->location();
    answer_.text += '\n' + hanging(to_string(location) + " | " + source_line(location), 0);
    const Spread spread = tell_spread(line);
    const std::size_t count = line.results.size();
    const bool shows_all = count <= most_rows || unfolded_.contains(location.line);
    std::size_t skipped = 0;
    for (std::size_t nth = 0; nth < count; ++nth) {
      const Result& result = line.results[count - 1 - nth];
      if (!shows_all && nth >= first_rows && nth + last_rows < count &&
          !always_shown_.contains(result.value.origin)) {
        ++skipped;
        folded_line_ = folded_line_.value_or(location.line);
        continue;
      }
      if (skipped > 0) answer_.text += fmt::format("    ... {} more\n", std::exchange(skipped, 0));
      answer_.text += row(result, spread);
    }
    for (const Reads& reads : line.reads) tell_reads(reads);
  }

  void tell_slice(const Slice& slice) {
    for (const Origin block : slice.missing_blocks) answer_.missing_blocks.push_back(block.index());
    // To follow more blocks would only push more steps out of the log.
    if (graph_.history().steps.has_forgotten()) answer_.missing_blocks.clear();
    if (slice.lines.empty()) return;
    answer_.text += '\n';
    say("These lines had a part in it, the latest first.");
    const std::size_t shown =
        unfolded_.empty() ? std::min(most_lines, slice.lines.size()) : slice.lines.size();
    for (std::size_t line = 0; line < shown; ++line) tell_line(slice.lines[line]);

    std::vector<std::string> remarks;
    if (has_unspelled_)
      remarks.emplace_back(
          "f stands for a function such as logf, or for a formula that is too long to show.");
    if (shown < slice.lines.size()) {
      remarks.push_back(
          fmt::format("{} that ran earlier are left out: add --unfold {} to see them.",
                      support::counted(slice.lines.size() - shown, "line"),
                      slice.lines[shown].latest->location().line));
    } else if (folded_line_) {
      remarks.push_back(
          fmt::format("To see every value of a line, add --unfold {}.", *folded_line_));
    }
    if (slice.is_cut || slice.has_forgotten_steps || !slice.missing_blocks.empty()) {
      remarks.emplace_back(
          "The element depends on more than can be followed, so the lists above lack its earliest "
          "steps. "
          "Try a smaller input, or ask about an earlier result with --launch.");
    }
    if (!remarks.empty()) say('\n' + support::join(remarks, "\n"));
  }

  const ValueGraph graph_;
  const std::set<int>& unfolded_;
  Answer answer_;
  std::set<Origin> always_shown_;
  std::optional<int> folded_line_;
  bool has_unspelled_ = false;
};

}  // namespace

Answer answer_for(const History& history, const Array& array, std::int64_t index,
                  const std::set<int>& unfolded) {
  return Writer(history, unfolded).answer(array, index);
}

}  // namespace course::replay
