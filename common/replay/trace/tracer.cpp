#include "replay/trace/tracer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "device/work/operation.hpp"
#include "replay/trace/step_recorder.hpp"
#include "support/text.hpp"

namespace course::replay {
namespace {

// With the source and the player, these keep a page under 5 MB.
constexpr std::size_t bytes_for_steps = 3'000'000, least_bytes_per_block = 20'000;
constexpr std::size_t most_operations_sent = 500, most_launches = 40;
/// A grid of up to this many blocks is recorded whole.
constexpr std::uint64_t few_blocks = 16;

Json place_of(const model::Location& location) { return {location.file, location.line}; }
Json shape_of(const model::Dim3& shape) { return {shape.x, shape.y, shape.z}; }

std::uint64_t index_in(const model::Dim3& shape, const model::Dim3& position) {
  return (std::uint64_t{position.z} * shape.y + position.y) * shape.x + position.x;
}

Json describe_work(const device::Task& task) {
  if (const auto* kernel = std::get_if<device::KernelTask>(&task))
    return {{"kind", "kernel"}, {"name", kernel->kernel.code->name}};
  if (const auto* copy = std::get_if<device::CopyTask>(&task)) {
    constexpr std::array directions{"within the host", "from the host to the GPU",
                                    "from the GPU to the host", "within the GPU"};
    return {{"kind", "copy"},
            {"name", directions.at(static_cast<std::size_t>(copy->direction()))},
            {"bytes", copy->extent.bytes()}};
  }
  if (const auto* fill = std::get_if<device::FillTask>(&task))
    return {{"kind", "memset"}, {"name", ""}, {"bytes", fill->extent.bytes()}};
  const auto* marker = std::get_if<device::Marker>(&task);
  const device::Work work = marker != nullptr ? marker->work : device::Work::other;
  return {{"kind", std::holds_alternative<device::HostTask>(task) ? "host"
                   : work == device::Work::record                 ? "record"
                   : work == device::Work::wait                   ? "wait"
                                                                  : "other"},
          {"name", ""}};
}

Json describe_operation(const device::Operation& operation) {
  Json described = describe_work(operation.task);
  described.update({{"id", operation.id},
                    {"start", operation.start_us},
                    {"end", operation.end_us},
                    {"after", operation.after},
                    {"place", place_of(operation.site.location())},
                    {"stream", operation.chain}});
  if (operation.stream_kind == device::StreamKind::legacy) described["stream"] = "default";
  if (operation.stream_kind == device::StreamKind::graph) described["stream"] = "graph";
  return described;
}

Json describe_array(const Array& array) {
  constexpr std::uint64_t row_of_banks = 128;
  const bool is_shared = array.place.space == sim::Space::shared;
  const std::uint64_t base =
      is_shared ? array.place.variable->offset : array.place.allocation->address;
  return {{"name", array.name},
          {"owner", array.owner()},
          {"shared", is_shared},
          {"bytes", array.bytes},
          {"start", (base + array.start) % row_of_banks},
          {"type", ptx_name(array.type.number)},
          {"components", array.type.components}};
}

/// The threads and the address that a finding is about.
Json describe_mistake(const sim::Finding& finding, const sim::Launch& launch,
                      StepRecorder& recorder) {
  const KernelCode& code = KernelCode::of(*launch.kernel);
  const std::uint64_t block = index_in(launch.grid, finding.culprit->block),
                      thread = index_in(launch.block, finding.culprit->thread);
  const auto side = [](std::uint64_t its_block, std::uint64_t its_thread,
                       const model::Location& line) {
    return Json{{"block", its_block}, {"thread", its_thread}, {"place", place_of(line)}};
  };
  const auto is_blamed = [&](std::uint32_t site) {
    return std::ranges::count(finding.locations, code.location(site)) > 0;
  };
  Json described{{"kind", model::name(finding.kind)},
                 {"sides", Json::array({side(block, thread, finding.locations.front())})}};
  const auto locate = [&](const sim::Place& place, std::int64_t offset, bool writes) {
    if (place.identity() == nullptr) return;
    const std::uint32_t array = recorder.arrays().find(place, offset, ptx::Type::b32, writes);
    described.update({{"array", array}, {"offset", offset - recorder.arrays().all()[array].start}});
  };
  for (const auto& [actor, facts] : recorder.mistakes()) {
    if (actor.block != block || actor.thread != thread || !is_blamed(actor.site)) continue;
    const auto* race = std::get_if<sim::Race>(&facts);
    const auto* bad = std::get_if<sim::BadAccess>(&facts);
    if (race != nullptr && finding.kind == sim::FindingKind::race && is_blamed(race->other.site)) {
      described["sides"][0] = side(block, thread, code.location(actor.site));
      if (race->other.block != sim::Race::some_block) {
        described["sides"].push_back(
            side(race->other.block, race->other.thread, code.location(race->other.site)));
      }
      locate(race->place, static_cast<std::int64_t>(race->offset), !sim::is_read(race->kind));
      break;
    }
    if (bad != nullptr && finding.kind == sim::FindingKind::out_of_bounds)
      locate(bad->place, bad->offset, bad->operation != sim::Operation::load);
  }
  return described;
}

class Tracer final : public device::Tool {
 public:
  explicit Tracer(const Json& request)
      : channel_(request.at("output")),
        launches_(request.at("launches")),
        blocks_(request.at("blocks")),
        mistakes_(request.at("mistakes")) {}

  [[nodiscard]] bool needs_debug_map() const override { return true; }

  void on_operation_start(const device::Operation& operation) override {
    started_ = &operation;
    if (++operations_ <= most_operations_sent) send_started();
    if (operations_ == most_operations_sent + 1) channel_.send({{"too_many_operations", true}});
  }

  void on_operation_end(const device::Operation& operation) override {
    if (sent_.contains(operation.id))
      channel_.send({{"ended", operation.id}, {"end", operation.end_us}});
  }

  sim::LaunchResult run(const sim::Launch& launch, sim::Memory& memory,
                        Simulate simulate) override {
    const device::Operation& operation = *started_;
    const std::uint64_t number = ++launches_begun_;
    StepRecorder recorder(launch, memory, select(number, launch));
    sim::Launch observed = launch;
    observed.observers.push_back(&recorder);
    sim::LaunchResult result;
    try {
      result = simulate(observed, memory);
    } catch (const sim::Unsupported&) {
      send_launch(operation, number, launch, recorder, {});
      throw;
    }
    send_launch(operation, number, launch, recorder, result.findings);
    return result;
  }

 private:
  void send_started() {
    if (sent_.insert(started_->id).second)
      channel_.send({{"operation", describe_operation(*started_)}});
  }

  /// The blocks that the user has named, or the whole of a small grid, or its first two and last.
  [[nodiscard]] std::set<std::uint64_t> usual_blocks(const model::Dim3& grid) const {
    std::set<std::uint64_t> blocks;
    for (const std::vector<std::uint64_t>& named : blocks_) {
      const bool is_inside = named.size() == 1
                                 ? named[0] < grid.count()
                                 : named[0] < grid.x && named[1] < grid.y && named[2] < grid.z;
      if (!is_inside) continue;
      blocks.insert(named.size() == 1 ? named[0]
                                      : (named[2] * grid.y + named[1]) * grid.x + named[0]);
    }
    if (!blocks_.empty()) return blocks;
    if (grid.count() > few_blocks) return {0, 1, grid.count() - 1};
    for (std::uint64_t block = 0; block < grid.count(); ++block) blocks.insert(block);
    return blocks;
  }

  [[nodiscard]] Selection select(std::uint64_t number, const sim::Launch& launch) const {
    Selection selection;
    if ((!launches_.empty() && !launches_.contains(number)) || launches_recorded_ == most_launches)
      return selection;
    for (const Json& mistake : mistakes_) {
      if (mistake.at("launch") != number) continue;
      for (const Json& side : mistake.at("sides")) {
        Suspect& suspect = selection.suspects.emplace_back(
            Suspect{side.at("block"), side.at("thread"), side.at("place").at(1)});
        if (mistake.contains("offset")) suspect.offset = mistake.at("offset").get<std::int64_t>();
        if (blocks_.empty()) selection.blocks.insert(suspect.block);
      }
    }
    if (selection.blocks.empty()) selection.blocks = usual_blocks(launch.grid);
    // If the launches are not named, there is no telling how many will follow.
    const auto sharers = static_cast<std::size_t>(
        launches_.empty() ? 2 : std::distance(launches_.find(number), launches_.end()));
    const std::size_t share = (bytes_for_steps - std::min(bytes_for_steps, bytes_sent_)) / sharers;
    while (selection.blocks.size() * least_bytes_per_block > share)
      selection.blocks.erase(std::prev(selection.blocks.end()));
    selection.bytes_per_block = share / std::max<std::size_t>(selection.blocks.size(), 1);
    return selection;
  }

  void send_launch(const device::Operation& operation, std::uint64_t number,
                   const sim::Launch& launch, StepRecorder& recorder,
                   const std::vector<sim::Finding>& findings) {
    Json mistakes = Json::array();
    for (const sim::Finding& finding : findings) {
      if (finding.culprit && !finding.locations.empty() &&
          found_.emplace(finding.kind, finding.locations).second)
        mistakes.push_back(describe_mistake(finding, launch, recorder));
    }
    const Json steps = recorder.take_steps();
    if (steps.empty() && mistakes.empty() && !sent_.contains(operation.id)) return;
    Json sites = Json::array(), arrays = Json::array();
    if (!steps.empty()) {
      ++launches_recorded_;
      for (const sim::Site& site : launch.kernel->program->sites)
        sites.push_back(place_of(site.location));
      for (const Array& array : recorder.arrays().all()) arrays.push_back(describe_array(array));
    }
    constexpr std::size_t per_site = 12, per_array = 120;
    bytes_sent_ += recorder.bytes() + per_site * sites.size() + per_array * arrays.size();
    started_ = &operation;
    send_started();
    channel_.send({{"of", operation.id},
                   {"launch",
                    {{"number", number},
                     {"grid", shape_of(launch.grid)},
                     {"block", shape_of(launch.block)},
                     {"cluster", shape_of(launch.cluster.value_or(sim::Dim3{}))},
                     {"sites", sites},
                     {"arrays", arrays},
                     {"steps", steps},
                     {"mistakes", mistakes},
                     {"blocks_left_out", launch.grid.count() - recorder.blocks_recorded()},
                     {"has_gap", recorder.cut_a_block()}}}});
  }

  Channel channel_;
  const std::set<std::uint64_t> launches_;
  const std::vector<std::vector<std::uint64_t>> blocks_;
  const std::vector<Json> mistakes_;  ///< Those of an earlier run

  const device::Operation* started_ = nullptr;
  std::set<device::OperationId> sent_;
  std::set<std::pair<sim::FindingKind, std::vector<model::Location>>> found_;
  std::uint64_t operations_ = 0, launches_begun_ = 0, launches_recorded_ = 0;
  std::size_t bytes_sent_ = 0;
};

}  // namespace

std::unique_ptr<device::Tool> make_tracer(const Json& request) {
  return std::make_unique<Tracer>(request);
}

}  // namespace course::replay
