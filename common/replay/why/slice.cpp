#include "replay/why/slice.hpp"

#include <algorithm>
#include <functional>

namespace course::replay {
namespace {

/// Operations and inputs together.
constexpr std::size_t largest_slice = 2'000'000;

class Slicer {
 public:
  explicit Slicer(const ValueGraph& graph) : graph_(graph) {}

  // An operand is always older than its user, so going back in time meets each result once.
  Slice run(const std::vector<Value>& writes) {
    for (const Value& write : writes) reach({write});
    for (std::size_t size = 0; !pending_.empty() && size < largest_slice;) {
      const Result result = pending_.extract(pending_.begin()).mapped();
      const Evaluation evaluation(graph_, result);
      size += evaluation.operations() + evaluation.inputs().size();
      SlicedLine& line = line_of(*graph_.step_of(result.value));
      line.results.push_back(result);
      for (const Result& input : evaluation.inputs())
        graph_.is_read(input.value) ? follow_read(input.value, line) : reach(input);
    }
    slice_.is_cut = !pending_.empty();
    return std::move(slice_);
  }

 private:
  SlicedLine& line_of(const Step& step) {
    SlicedLine*& line = lines_[{step.launch->code, step.location()}];
    if (line == nullptr) line = &slice_.lines.emplace_back(SlicedLine{&step});
    return *line;
  }

  void reach(const Result& result) {
    const Origin origin = result.value.origin;
    if (graph_.step_of(result.value) != nullptr) {
      pending_.try_emplace(origin, result).first->second.is_link |= result.is_link;
    } else if (origin.kind() == Origin::Kind::step) {
      slice_.has_forgotten_steps = true;
    } else if (origin.kind() == Origin::Kind::block && missing_.insert(origin).second) {
      slice_.missing_blocks.push_back(origin);
    }
  }

  [[nodiscard]] bool are_alike(const std::optional<Value>& a, const std::optional<Value>& b) const {
    if (!a || !b) return !a && !b;
    if (a->origin.kind() != b->origin.kind()) return false;
    const Step *first = graph_.step_of(*a), *second = graph_.step_of(*b);
    if (first != nullptr && second != nullptr) return first->location() == second->location();
    if (a->origin.kind() != Origin::Kind::transfer) return first == second;
    const auto& transfers = graph_.history().transfers;
    return transfers[a->origin.index()].site == transfers[b->origin.index()].site;
  }

  void note_read(const Value& read, const std::optional<Value>& writer, SlicedLine& line) {
    const Step& step = *graph_.step_of(read);
    const Array& array = step.accessed();
    auto reads = std::ranges::find_if(line.reads, [&](const Reads& known) {
      return known.read->accessed().name == array.name && are_alike(known.writer, writer);
    });
    if (reads == line.reads.end()) reads = line.reads.insert(reads, {&step, writer});
    const std::size_t bytes = std::min<std::size_t>(read.number.bytes, step.part_bytes);
    const auto count = static_cast<std::int64_t>(bytes / ptx::size_of(array.type.number));
    for (std::int64_t next = 0; next < std::max<std::int64_t>(count, 1); ++next)
      reads->indices.push_back(graph_.index_of(read) + next);
  }

  void follow_read(const Value& read, SlicedLine& line) {
    const std::vector<Value> writers = graph_.writers(read);
    if (writers.empty()) note_read(read, std::nullopt, line);
    for (const Value& writer : writers) {
      note_read(read, writer, line);
      reach({writer});
    }
  }

  const ValueGraph& graph_;
  Slice slice_;
  std::map<Origin, Result, std::greater<>> pending_;
  std::map<std::pair<const KernelCode*, model::Location>, SlicedLine*> lines_;
  std::set<Origin> missing_;
};

}  // namespace

Slice slice_of(const ValueGraph& graph, const std::vector<Value>& writes) {
  return Slicer(graph).run(writes);
}

Descent descent_of(const ValueGraph& graph, const Value& value) {
  const auto has_it = [&](const Value& other) {
    return value.number.has_nan() ? other.number.has_nan() : other.number.has_infinity();
  };
  Descent descent;
  for (Result next{value};;) {
    if (graph.is_read(next.value)) {
      const std::vector<Value> writers = graph.writers(next.value);
      const auto writer = std::ranges::find_if(writers, has_it);
      if (writer != writers.end() && graph.step_of(*writer) != nullptr) next = {*writer};
    }
    if (graph.step_of(next.value) == nullptr || graph.is_read(next.value)) {
      descent.arrival = next.value;
      return descent;
    }
    descent.results.push_back(next);
    // Where several inputs have it, the oldest leads to the first that was born.
    std::optional<Result> oldest;
    const Evaluation evaluation(graph, next);
    for (const Result& input : evaluation.inputs()) {
      if (has_it(input.value) && (!oldest || input.value.origin < oldest->value.origin))
        oldest = input;
    }
    if (!oldest) return descent;
    next = *oldest;
  }
}

}  // namespace course::replay
