#include <set>

#include "device/work/operation.hpp"
#include "replay/base/arrays.hpp"
#include "replay/base/declarations.hpp"
#include "replay/why/tools.hpp"

namespace course::replay {
namespace {

class Surveyor final : public device::Tool {
 public:
  explicit Surveyor(const Json& request)
      : channel_(request.at("output")),
        name_(request.at("name")),
        last_launch_(request.at("launch")) {}

  [[nodiscard]] bool needs_debug_map() const override { return true; }

  void on_operation_start(const device::Operation& operation) override {
    const auto* copy = std::get_if<device::CopyTask>(&operation.task);
    if (copy == nullptr && !std::holds_alternative<device::FillTask>(operation.task)) return;
    ++moment_;
    if (copy != nullptr) numbers_.note({copy->from.allocation});
    if (copy != nullptr && name_.empty()) send_copy(*copy);
    // A copy within the GPU may carry a kernel's result on to the array. What the host puts there
    // after the last launch is no result.
    if (copy != nullptr && found_ && copy->to.allocation == found_->place.allocation &&
        !copy->from.on_host() && last_launch_ == 0)
      send_found();
  }

  void on_operation_end(const device::Operation& operation) override {
    if (!std::holds_alternative<device::RoutineTask>(operation.task)) return;
    ++moment_;
    if (found_ && !found_->place.allocation->freed && last_launch_ == 0) send_found();
  }

  sim::LaunchResult run(const sim::Launch& launch, sim::Memory& memory,
                        Simulate simulate) override {
    const std::vector<sim::Allocation*> buffers = memory.live();
    numbers_.note(buffers);
    sim::LaunchResult result = simulate(launch, memory);
    instructions_ += result.warp_instructions;
    ++moment_;
    ++launches_;
    if (name_.empty() || (last_launch_ != 0 && launches_ > last_launch_)) return result;
    look_for_name(launch, memory, buffers);
    if (found_ && !found_->place.allocation->freed) send_found();
    return result;
  }

 private:
  void send_copy(const device::CopyTask& copy) {
    if (copy.from.allocation == nullptr || !copy.to.on_host()) return;
    channel_.send({{"copy",
                    {{"moment", moment_},
                     {"instructions", instructions_},
                     {"buffer", numbers_.of(*copy.from.allocation)},
                     {"from", copy.from.address - copy.from.allocation->address},
                     {"from_pitch", copy.from.pitch},
                     {"to", copy.to.address},
                     {"to_pitch", copy.to.pitch},
                     {"width", copy.extent.width},
                     {"height", copy.extent.height}}}});
  }

  /// The host's name for a buffer goes before that of a parameter, which may point into the middle.
  void look_for_name(const sim::Launch& launch, const sim::Memory& memory,
                     const std::vector<sim::Allocation*>& buffers) {
    const std::vector<Array> arguments = pointer_arguments(launch, memory);
    std::vector<sim::Allocation*> named;
    const std::size_t names_before = names_.size();
    for (sim::Allocation* buffer : buffers) {
      names_.insert(host_name(*buffer));
      if (host_name(*buffer) == name_) named.push_back(buffer);
    }
    for (const Array& argument : arguments) {
      names_.insert(argument.name);
      if (argument.name == name_) found_ = argument;
    }
    if (names_.size() != names_before) channel_.send({{"names", names_}});
    if (named.size() != 1) return;

    sim::Allocation& buffer = *named[0];
    const bool has_line = buffer.name.empty() && buffer.allocated_at;
    auto type = declared_type(
        name_, has_line ? buffer.allocated_at() : KernelCode::of(*launch.kernel).defined_at);
    for (const Array& argument : arguments) {
      if (!type && argument.place.allocation == &buffer && argument.has_own_type)
        type = argument.type;
    }
    if (!type && found_ && found_->place.allocation == &buffer && found_->has_own_type)
      type = found_->type;
    found_ = Array{.name = name_,
                   .type = type.value_or(ElementType{}),
                   .has_own_type = type.has_value(),
                   .place = {sim::Space::global, &buffer},
                   .bytes = buffer.bytes};
  }

  void send_found() {
    channel_.send({{"found",
                    {{"moment", moment_},
                     {"launch", launches_},
                     {"instructions", instructions_},
                     {"buffer", numbers_.of(*found_->place.allocation)},
                     {"start", found_->start},
                     {"bytes", found_->bytes},
                     {"type", ptx_name(found_->type.number)},
                     {"components", found_->type.components},
                     {"has_own_type", found_->has_own_type}}}});
  }

  Channel channel_;
  const std::string name_;  ///< Empty for a lesson, whose check names an address on the host
  const std::uint64_t last_launch_;
  BufferNumbers numbers_;
  std::set<std::string> names_;
  std::optional<Array> found_;
  std::uint64_t moment_ = 0, launches_ = 0, instructions_ = 0;
};

}  // namespace

std::unique_ptr<device::Tool> make_surveyor(const Json& request) {
  return std::make_unique<Surveyor>(request);
}

}  // namespace course::replay
