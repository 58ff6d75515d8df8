#include <algorithm>
#include <map>

#include "calls.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"
#include "scale.hpp"

using namespace course::grading;

namespace {

using Exercise = std::function<void(const float* in, float* out)>;
using Thread = std::pair<unsigned, unsigned>;  // Its block, and its number in that

constexpr float factor = -2.5F;

std::vector<float> scaled(std::vector<float> values, float by = factor) {
  for (float& value : values) value *= by;
  return values;
}

// Threads that write the same value to one element give the right output, and waste their time.
void require_one_writer_each(const Launch& launch, const float* out) {
  std::map<std::int64_t, Thread> owners;
  for (const auto& touch : launch.profile.touches) {
    if (!touch.write || touch.buffer != reinterpret_cast<std::uintptr_t>(out)) continue;
    const Thread writer{touch.block, touch.thread};
    const Thread owner = owners.try_emplace(touch.offset, writer).first->second;
    if (owner == writer) continue;
    fail(fmt::format(
        "Two threads wrote element {}.\nThey are thread {} of block {} and thread {} of block {}. "
        "Each element must belong to one thread. Check how a thread finds its index, and that a "
        "loop steps by the number of threads in the whole grid.",
        touch.offset / 4, owner.second, owner.first, writer.second, writer.first));
  }
}

// A right output is not enough: the host could have made it.
void require_work_on_device(const std::vector<Call>& calls, std::size_t count) {
  const Observation seen{.calls = calls};
  std::uint64_t read = 0;
  std::uint64_t written = 0;
  for (const Call& call : seen.launches()) {
    const auto& profile = call.launch->profile;
    read += profile.total.global_loads.bytes;
    written += profile.total.global_stores.bytes;
  }
  const std::size_t bytes = count * sizeof(float);
  REQUIRE_OR_SAY(
      read >= bytes && written >= bytes && seen.copies(Direction::device_to_host).empty(),
      "The work was not done by a kernel.\nKernels read {} bytes and wrote {}, and the "
      "data is {} bytes. Leave it on the device, and have a kernel read each element and write its "
      "result.",
      read, written, bytes);
}

// Returns the launches, of which there are none to see on a GPU.
std::vector<Call> require_output(const std::vector<float>& input,
                                 const std::vector<float>& expected, std::size_t columns,
                                 const Exercise& exercise) {
  const DeviceBuffer in(input);
  const DeviceBuffer out(poisoned<float>(input.size()));
  const auto call = [&] { exercise(in.data(), out.data()); };
  Observation seen;
  if (on_gpu()) {
    call();
  } else {
    watch_threads();
    seen = observe(call);
    require_no_findings();
    REQUIRE_OR_SAY(
        !seen.launches().empty(),
        "No kernel was launched.\nLaunch one on a grid that has a thread for each element.");
  }
  const auto launches = seen.launches();
  const auto output = out.read();
  if (launches.size() == 1 && columns == 0 && output != expected) {
    show_on_failure([launch = *launches[0].launch, buffer = out.data(), count = out.size()] {
      return draw_writers(launch, "out", buffer, count, sizeof(float));
    });
  }
  REQUIRE_THAT(output, CloseTo(expected).named("out").with_columns(columns));
  for (const Call& launch : launches) require_one_writer_each(*launch.launch, out.data());
  if (!on_gpu()) require_work_on_device(seen.calls, input.size());
  return launches;
}

bool is_large(int elements) { return elements >= large_sizes.front(); }

void require_scales_in_sample(int n, const Exercise& exercise) {
  if (on_gpu()) return;
  LargeProblem problem;
  const auto in = problem.input<float>("in", n);
  const auto out = problem.output<float>("out", n);
  problem.solve = [&] { exercise(in.data(), out.data()); };
  problem.expected = [&](std::size_t i) { return factor * in[i]; };
  require_spread(require_right_in_sample(problem), problem.data_bytes(), in_parallel);
}

void require_mirrors_in_sample(int width, int height) {
  if (on_gpu()) return;
  LargeProblem problem;
  const auto in = problem.input<float>("in", width * height);
  const auto out = problem.output<float>("out", width * height);
  problem.solve = [&] { mirror(in.data(), out.data(), width, height); };
  problem.expected = [&](std::size_t i) { return in[i / width * width + (width - 1 - i % width)]; };
  const Observation run = require_right_in_sample(problem);
  // A single row leaves most threads of a square block with nothing to do.
  if (height > 1) require_spread(run, problem.data_bytes(), in_parallel);
}

void require_scales(int n) {
  if (is_large(n)) {
    require_scales_in_sample(n, [&](const float* in, float* out) { scale(in, out, factor, n); });
    return;
  }
  const auto values = random_floats(static_cast<std::size_t>(n));
  const float by = random_floats(1, 2, 4)[0];
  require_output(values, scaled(values, by), 0,
                 [&](const float* in, float* out) { scale(in, out, by, n); });
}

void require_mirrors(int width, int height) {
  if (is_large(width * height)) {
    require_mirrors_in_sample(width, height);
    return;
  }
  const auto image = random_floats(static_cast<std::size_t>(width) * height);
  auto expected = image;
  for (auto row = expected.begin(); row != expected.end(); row += width) {
    std::reverse(row, row + width);
  }
  require_output(image, expected, static_cast<std::size_t>(width),
                 [&](const float* in, float* out) { mirror(in, out, width, height); });
}

void require_does_nothing(const Exercise& exercise) {
  const DeviceBuffer in(random_floats(1));
  const DeviceBuffer out(poisoned<float>(1));
  Attempt ending;
  const auto seen = observe([&] { ending = attempt([&] { exercise(in.data(), out.data()); }); });
  for (const Call& call : seen.launches()) {
    if (std::ranges::count(call.launch->grid, 0U) == 0) continue;
    allow_findings("api-error");
    fail(at_call(call,
                 "a launch of zero blocks is an error.\nWith no elements there is nothing to do: "
                 "return before the launch."));
  }
  require_no_findings();
  REQUIRE_OR_SAY(ending.returned,
                 "Your function ended the program when it had no elements to work on. It should "
                 "just return.\n{}",
                 last_lines(ending.printed));
  REQUIRE_OR_SAY(is_poison(out.read().data(), sizeof(float)),
                 "out[0] was written, although there are no elements.\nReturn before the launch, "
                 "or have the guard stop every thread.");
}

}  // namespace

TEST_CASE_METHOD(Check, "sizes that fill whole blocks", "[whole-blocks][gpu][step:1]") {
  const int n = GENERATE(1024, 256, 7680, thousand_million);
  CASE("n = {}", n);
  require_scales(n);
}

TEST_CASE_METHOD(Check, "sizes that leave a block part empty", "[tail][gpu][step:1]") {
  const int n = GENERATE(1000, 257, 255, 1, 10007, large_sizes[1], thousand_million - 1);
  CASE("n = {}", n);
  require_scales(n);
}

TEST_CASE_METHOD(Check, "no elements at all", "[empty][step:1]") {
  require_does_nothing([](const float* in, float* out) { scale(in, out, factor, 0); });
}

TEST_CASE_METHOD(Check, "images of any shape", "[image][gpu][step:2]") {
  using Shape = std::pair<int, int>;
  const auto [width, height] = GENERATE(
      Shape{32, 32}, Shape{40, 16}, Shape{16, 40}, Shape{17, 15}, Shape{64, 5}, Shape{5, 64},
      Shape{1, 67}, Shape{67, 1}, Shape{131, 37}, Shape{1031, 3}, Shape{3, 1031},
      Shape{15'259, 65'535}, Shape{large_sizes[1], 1}, Shape{thousand_million, 1});
  CASE("{} wide, {} high", width, height);
  require_mirrors(width, height);
}

TEST_CASE_METHOD(Check, "an image with no rows or no columns", "[empty-image][step:2]") {
  const int width = GENERATE(0, 5, 3);
  const int height = 5 - width;
  CASE("{} wide, {} high", width, height);
  if (width * height == 0) {
    require_does_nothing([&](const float* in, float* out) { mirror(in, out, width, height); });
  } else {
    require_mirrors(width, height);  // A function that never does anything earns no point here.
  }
}

TEST_CASE_METHOD(Check, "any grid covers any size", "[stride][gpu][step:3]") {
  using Sizes = std::pair<int, int>;
  const auto [n, blocks] =
      GENERATE(Sizes{1000, 2}, Sizes{1024, 4}, Sizes{513, 1}, Sizes{100, 3}, Sizes{1, 1},
               Sizes{10007, 7}, Sizes{large_sizes[0], 1000}, Sizes{thousand_million, 1'000'000});
  CASE("n = {}, blocks = {}", n, blocks);
  const auto exercise = [&](const float* in, float* out) {
    scale_with_grid(in, out, factor, n, blocks);
  };
  if (is_large(n)) {
    require_scales_in_sample(n, exercise);
    return;
  }
  const auto values = random_floats(static_cast<std::size_t>(n));
  const auto launches = require_output(values, scaled(values), 0, exercise);
  REQUIRE_OR_SAY(launches.size() <= 1,
                 "There were {} launches, and only one is allowed.\nLet each "
                 "thread take several elements.",
                 launches.size());
  for (const Call& call : launches) {
    const Launch& launch = *call.launch;
    REQUIRE_OR_SAY(threads_of(launch) <= 256U * static_cast<unsigned>(blocks),
                   "{} threads were launched, but only {} are allowed.\nKeep the grid that the "
                   "caller asks for, and let each thread take several elements.",
                   threads_of(launch), 256 * blocks);
    REQUIRE_OR_SAY(threads_in_block(launch) == 256,
                   "The blocks have {} threads, and must have 256.", threads_in_block(launch));
  }
  if (on_gpu() || n != 1) return;
  require_does_nothing([](const float* in, float* out) { scale_with_grid(in, out, factor, 0, 1); });
}

TEST_CASE_METHOD(Check, "embeds sm_75, sm_86 and compute_75 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_75", "sm_86", "compute_75"}));
}
