#include <unistd.h>

#include "replay/why/answer.hpp"
#include "replay/why/follower.hpp"
#include "replay/why/tools.hpp"

namespace course::replay {
namespace {

constexpr std::size_t bytes_for_log = std::size_t{256} << 20;

class Investigator final : public device::Tool {
 public:
  explicit Investigator(const Json& request)
      : channel_(request.at("output")),
        last_moment_(request.at("moment")),
        buffer_(request.at("buffer")),
        array_{.name = request.at("name"),
               .type = {ptx::parse_type(request.at("type").get<std::string>()).value(),
                        request.at("components")},
               .has_own_type = request.at("has_own_type"),
               .start = request.at("start"),
               .bytes = request.at("bytes")},
        index_(request.at("index")),
        unfolded_(request.at("unfold")) {
    if (request.contains("blocks")) blocks_ = request.at("blocks").get<std::set<std::uint64_t>>();
    target_.bytes = ptx::size_of(array_.type.number);
    target_.offset = array_.start + index_ * target_.bytes;
  }

  [[nodiscard]] bool needs_debug_map() const override { return true; }

  void on_operation_start(const device::Operation& operation) override {
    const auto* copy = std::get_if<device::CopyTask>(&operation.task);
    if (copy == nullptr && !std::holds_alternative<device::FillTask>(operation.task)) return;
    if (copy != nullptr) numbers_.note({copy->from.allocation});
    history_.add_transfer(operation);
    ++moment_;
  }

  void on_operation_end(const device::Operation& operation) override {
    if (std::holds_alternative<device::RoutineTask>(operation.task)) {
      history_.add_routine(operation);
      ++moment_;
    }
    answer_if_due();
  }

  sim::LaunchResult run(const sim::Launch& launch, sim::Memory& memory,
                        Simulate simulate) override {
    numbers_.note(memory.live());
    target_.buffer = numbers_.find(buffer_);
    Follower follower(history_, history_.add_launch(launch, memory), target_, blocks_);
    sim::Launch observed = launch;
    observed.observers.push_back(&follower);
    sim::LaunchResult result = simulate(observed, memory);
    ++moment_;
    answer_if_due();
    return result;
  }

 private:
  void answer_if_due() {
    if (moment_ < last_moment_) return;
    sim::Allocation* const buffer = numbers_.find(buffer_);
    // Otherwise this run has gone another way than the first, and the command says so.
    if (buffer != nullptr && !buffer->freed && target_.offset + target_.bytes <= buffer->bytes) {
      array_.place = {sim::Space::global, buffer};
      const Answer answer = answer_for(history_, array_, index_, unfolded_);
      channel_.send({{"answer", answer.text}, {"missing_blocks", answer.missing_blocks}});
    }
    _exit(0);
  }

  Channel channel_;
  const std::uint64_t last_moment_;
  const std::size_t buffer_;
  Array array_;
  const std::int64_t index_;
  const std::set<int> unfolded_;
  std::optional<std::set<std::uint64_t>> blocks_;
  Target target_;
  BufferNumbers numbers_;
  History history_{bytes_for_log};
  std::uint64_t moment_ = 0;
};

}  // namespace

std::unique_ptr<device::Tool> make_investigator(const Json& request) {
  return std::make_unique<Investigator>(request);
}

}  // namespace course::replay
