#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <tuple>

#include "grading/cost.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"
#include "tiles.hpp"

std::size_t scan_scratch_bytes(int n);
void scan(const int* in, int* out, int n, void* scratch);

using namespace course::grading;

namespace {

constexpr int measured_size = 1 << 18;

class Problem {
 public:
  explicit Problem(int n, int low = -1000, int high = 1000)
      : values_(random_integers(n, low, high)),
        in_(values_),
        out_(poisoned<int>(n)),
        scratch_(poisoned<std::uint8_t>(scan_scratch_bytes(n))) {}

  void solve() const {
    scan(in_.data(), out_.data(), static_cast<int>(values_.size()), scratch_.data());
  }

  void require_right() const {
    std::vector<int> expected(values_.size());
    std::partial_sum(values_.begin(), values_.end(), expected.begin());
    REQUIRE_THAT(out_.read(), EqualTo(expected).named("out"));
    REQUIRE_THAT(in_.read(), EqualTo(values_).named("in"));
  }

  [[nodiscard]] std::uint64_t in() const { return reinterpret_cast<std::uintptr_t>(in_.data()); }
  [[nodiscard]] std::uint64_t out() const { return reinterpret_cast<std::uintptr_t>(out_.data()); }

  [[nodiscard]] Cost cost() const {
    Cost result = cost_of([&] { solve(); });
    require_right();
    return result;
  }

 private:
  std::vector<int> values_;
  DeviceBuffer<int> in_, out_;
  DeviceBuffer<std::uint8_t> scratch_;
};

/// A copy or memset moves bytes just as a kernel does, so it is taken off the allowance.
void require_bytes_moved(Cost cost, double at_most, const std::string& advice) {
  // A word that all lanes of a warp load moves once.
  for (auto& line : cost.lines) {
    auto& loads = line.counters.global_loads;
    const std::uint64_t repeated = loads.bytes - std::min(loads.bytes, 32 * loads.sectors);
    loads.bytes -= repeated;
    cost.total.global_loads.bytes -= repeated;
  }
  double copied = 0;
  for (const Call& call : cost.run.calls) {
    if (call.work == course::cudart::Work::copy) copied += 2.0 * static_cast<double>(call.bytes);
    if (call.work == course::cudart::Work::memset) copied += static_cast<double>(call.bytes);
  }
  const int copied_each = static_cast<int>(copied / measured_size);
  REQUIRE_OR_SAY(copied_each < at_most, "Copies and memsets alone move {} bytes per element.\n{}",
                 copied_each, advice);
  require_mark(cost, {.what = copied_each == 0
                                  ? "bytes moved per element"
                                  : fmt::format("bytes moved per element, beside {} by copies and "
                                                "memsets",
                                                copied_each),
                      .count =
                          [](const Counters& c) {
                            return c.global_loads.bytes + c.global_stores.bytes +
                                   c.global_atomics.bytes;
                          },
                      .per = measured_size,
                      .at_most = at_most - copied_each,
                      .advice = advice});
}

/// Returns the size of a tile.
std::uint64_t require_tiles(const Problem& problem, const Cost& cost, std::uint64_t at_least,
                            const std::string& advice) {
  std::optional<std::uint64_t> smallest;
  for (const Call& call : cost.run.launches()) {
    // A launch that only fetches a few elements, such as the last of each tile, has no tiles.
    if (call.launch->profile.total.global_loads.bytes < measured_size) continue;
    const auto tile = tile_size_of(*call.launch, problem.in());
    if (tile) smallest = std::min(*tile, smallest.value_or(*tile));
  }
  REQUIRE_OR_SAY(smallest.has_value(),
                 "No kernel reads the whole of `in`, so the size of a tile cannot be measured.");
  REQUIRE_OR_SAY(*smallest >= at_least,
                 "A block scans {} elements at a time; the target is {} or more.\n{}", *smallest,
                 at_least, advice);
  return *smallest;
}

void require_no_chain(int tile_size) {
  simulator().set_max_touches(std::size_t{1} << 21);
  const Problem problem(6 * tile_size);
  for (const Call& call : problem.cost().run.launches()) {
    const auto tiles = look_backs_of(*call.launch, problem.in(), problem.out());
    const auto silent = std::ranges::count_if(tiles, &LookBack::looked_before_publishing);
    constexpr auto chain =
        "That is a chain: no tile can finish until the one before it has, so the tiles finish one "
        "at a time.";
    REQUIRE_OR_SAY(
        silent == 0,
        "{} of {} blocks wait for another block before they publish anything.\n{} Publish "
        "the tile's own sum at once, so that later tiles can add it and look further back.",
        silent, tiles.size(), chain);
    REQUIRE_OR_SAY(
        !every_tile_waits_for_the_one_before(tiles),
        "Every tile waits for the running total of the tile before it.\n{} When a status "
        "holds only an own sum, add that and look further back.",
        chain);
    REQUIRE_OR_SAY(
        std::ranges::none_of(tiles,
                             [](const LookBack& tile) { return tile.first_look.has_value(); }) ||
            std::ranges::any_of(tiles, &LookBack::published_after_looking),
        "No block publishes its running total.\nSo every look-back goes all the way to tile 0, and "
        "the work grows with the square of the number of tiles. Publish a second time, after the "
        "look-back.");
  }
}

/// Runs every block, one at a time and the last first, as a GPU with room for one block may.
void require_any_order_of_blocks(int tile_size) {
  const Problem problem(6 * tile_size);
  const Observation run =
      sample_of([&] { problem.solve(); },
                {.blocks = 4096, .steps_in_block = 20'000'000, .steps_in_launch = 20'000'000});
  for (const Call& call : kernels_run(run)) {
    if (call.launch->cooperative) return;  // Then CUDA promises that all blocks run at once.
    for (const auto& block : call.launch->profile.sample.blocks) {
      if (block.ending != course::sim::SampledBlock::Ending::waiting) continue;
      fail(fmt::format(
          "Block {} waits for a block that has not started.\n{}\nCUDA does not promise to start "
          "blocks in order, and a GPU that is full of waiting blocks starts no more. Do not let "
          "blockIdx.x choose the tile. Draw a ticket with atomicAdd on a counter, and take the "
          "tile of that number.",
          block.index, at_line(block.waits_at.file, block.waits_at.line, "it waits here")));
    }
  }
  const auto ran_whole = [](const Call& call) {
    return call.launch->profile.sample.blocks.size() == blocks_in(*call.launch);
  };
  if (std::ranges::all_of(kernels_run(run), ran_whole)) problem.require_right();
}

/// Blocks that advance in step find every status in the same state. Here some lag behind, so that a
/// look-back meets tiles that have published nothing, and totals with own sums on both sides.
void require_right_with_stragglers(int tile_size) {
  using Blocks = decltype(course::sim::Stragglers::blocks);
  const Blocks some = Blocks().set(2).set(11).set(12).set(30);
  const Blocks nearly_all = ~Blocks().set(1).set(37).set(38);
  const int tiles = static_cast<int>(some.size());
  const auto schedule = std::make_shared<std::string>();
  show_on_failure([schedule] { return *schedule; });
  for (const auto& [blocks, signals, when] :
       {std::tuple{some, 1U, "a few blocks stand still before they publish anything"},
        std::tuple{some, 2U, "a few blocks stand still after they first publish"},
        std::tuple{nearly_all, 2U, "most blocks stand still after they first publish"},
        std::tuple{nearly_all, 3U, "most blocks stand still after they publish twice"}}) {
    *schedule = fmt::format("In this run {}, while the others go on. A GPU may do that.", when);
    const Problem problem(tiles * tile_size);
    simulator().set_stragglers({{.blocks = blocks, .after_signals = signals}});
    problem.solve();
    simulator().set_stragglers(std::nullopt);
    problem.require_right();
  }
  schedule->clear();
}

struct LargeScan {
  explicit LargeScan(int n)
      : in(problem.input<int>("in", n)),
        out(problem.output<int>("out", n)),
        scratch("scratch", scan_scratch_bytes(n)) {
    problem.solve = [this, n] { scan(in.data(), out.data(), n, scratch.data()); };
    problem.sampling.blocks = 16;
  }
  LargeScan(const LargeScan&) = delete;

  LargeProblem problem;
  LargeArray<int> in, out;
  LargeArray<std::uint8_t> scratch;
};

/// Runs more than 1024 tiles whole, on a scratch that holds old flags, and with blocks that lag
/// behind, so that a flag which was not cleared is believed.
void require_all_flags_cleared(int tile_size) {
  const int n = 1070 * std::min(tile_size, 16384) + 1;
  const LargeScan large(n);
  auto* const in = reinterpret_cast<int*>(large.in.on_host(0));
  for (int i = 0; i < n; i += 1021) in[i] = 1;
  std::memset(large.scratch.on_host(0), 0xff, large.scratch.size());
  simulator().set_stragglers({{.blocks = 0b100'0000'0100, .after_signals = 1}});
  large.problem.solve();
  simulator().set_stragglers(std::nullopt);
  require_no_findings();
  const auto* const out = reinterpret_cast<const int*>(large.out.on_host(0));
  for (int i = 0; i < n; ++i) {
    if (out[i] == i / 1021 + 1) continue;
    fail(
        fmt::format("With n = {}, out[{}] is {}, and should be {}.\nHere scratch held old flags, "
                    "and a few blocks stood still before they published anything. Is every flag "
                    "cleared before the launch?",
                    n, i, out[i], i / 1021 + 1));
  }
}

/// Blocks that draw tickets take the first tiles, whichever blocks are sampled. So no access goes
/// past the end of a scratch that is too small, and its size is worked out from what those tiles
/// use.
void require_status_for_each_tile(const LargeScan& large, const Observation& run) {
  if (kernels_run(run).size() != 1 || kernels_run(run).front().launch->cooperative) return;
  // The first and last 64 bytes may hold a counter.
  double used = 0;
  large.scratch.for_each_touched(*kernels_run(run).front().launch, Access::written,
                                 [&](std::size_t byte) {
                                   if (byte >= 64 && byte + 64 < large.scratch.size()) ++used;
                                 });
  const double scanned = large.in.count_touched(run, Access::read);
  if (used == 0 || scanned == 0) return;
  const double needed = used / scanned * static_cast<double>(large.in.size());
  REQUIRE_OR_SAY(
      large.scratch.bytes() >= 0.9 * needed,
      "scan_scratch_bytes gives {} bytes, and the tiles need at least {:.0f}.\nThere must "
      "be room for the status of every tile, however many there are.",
      large.scratch.size(), 0.9 * needed);
}

void require_right_when_large(int n) {
  if (on_gpu()) return;
  LargeScan large(n);
  large.problem.sampling.blocks = 64;
  require_status_for_each_tile(large, require_right_in_sample(large.problem));
}

}  // namespace

TEST_CASE_METHOD(Check, "totals are right at every size", "[sizes][gpu]") {
  const int n = GENERATE(32, 0, 1, 2, 3, 33, 255, 257, 1025, 1026, 8191, 8192, 8193, 20011);
  CASE("n = {}", n);
  const Problem problem(n);
  problem.solve();
  problem.require_right();
}

TEST_CASE_METHOD(Check, "totals are right over many tiles, whatever they sum to",
                 "[many-tiles][gpu]") {
  // No value, and none of its 32 bits, is free to serve as a flag.
  using Values = std::tuple<int, int, int>;
  const auto [n, low, high] =
      GENERATE(Values{300'007, 0, 14'000}, Values{40'009, -100'000, 0}, Values{40'009, 0, 0},
               Values{large_sizes[1], 0, 0}, Values{thousand_million, 0, 0});
  CASE("n = {}, values from {} to {}", n, low, high);
  if (n >= large_sizes.front()) {
    require_right_when_large(n);
    return;
  }
  const Problem problem(n, low, high);
  problem.solve();
  if (low < 0) problem.solve();  // With the last call's scratch.
  problem.require_right();
}

TEST_CASE_METHOD(Check, "each element is read twice and written twice at most", "[tiles][step:1]") {
  const Cost cost = Problem(measured_size).cost();
  require_bytes_moved(cost, 20,
                      "Each kernel that reads and writes the whole array moves at least 8 bytes "
                      "per element. Let each block scan one tile of the array by itself, so that "
                      "only the tiles' sums have to pass between blocks.");
  CASE("n = {}", thousand_million);
  require_spread(LargeScan(thousand_million).problem, over_whole_gpu);
}

TEST_CASE_METHOD(Check, "tiles are large, and their loads are coalesced", "[large-tiles][step:2]") {
  const Problem problem(measured_size);
  const Cost cost = problem.cost();
  require_tiles(
      problem, cost, 2048,
      "A thread with one element waits for a load of only 4 bytes, and then makes five shuffles "
      "for that one element. Give each thread several int4s, and load them all before using any.");
  require_coalesced(cost, 1.25, "Let neighbouring lanes hold neighbouring int4s.");
}

TEST_CASE_METHOD(Check, "each element is written once", "[write-once][step:3]") {
  const Problem problem(measured_size);
  const Cost cost = problem.cost();
  require_bytes_moved(
      cost, 14,
      "The first kernel only has to find each tile's sum, and need not write to `out`. Let the "
      "last kernel scan its tile of `in`, add the sum of the earlier tiles, and write the result.");
  require_tiles(problem, cost, 2048,
                "Step 2 comes first: until then, moving fewer bytes saves no time.");
}

TEST_CASE_METHOD(Check, "each element is read once, and tiles form no chain",
                 "[look-back][step:4]") {
  const Problem problem(measured_size);
  const Cost cost = problem.cost();
  require_bytes_moved(cost, 10,
                      "Keep the tile in registers while its block learns the sum of all earlier "
                      "tiles. That takes one kernel, in which blocks talk to each other.");
  const std::uint64_t tile = require_tiles(
      problem, cost, 4096,
      "Each tile waits for one look-back, whatever its size. With small tiles, those waits cost "
      "more time than reading the array once saves. Give each thread more elements.");
  require_no_chain(static_cast<int>(tile));
  require_right_with_stragglers(static_cast<int>(tile));
  require_all_flags_cleared(static_cast<int>(tile));
  require_any_order_of_blocks(static_cast<int>(tile));
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_75 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_75"}));
}
