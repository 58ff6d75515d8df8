// What blend_images computes, and the SASS of the kernels that it launches.
#include <algorithm>
#include <map>
#include <set>

#include "binary/names.hpp"
#include "blend.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"
#include "support/text.hpp"

using namespace course::grading;
using course::binary::Instruction;
using course::binary::Listing;

namespace {

constexpr int pixel_floats = 4;
constexpr int pixel_bytes = 16;
constexpr int most_pixels = 250'000'000;

void blend_and_compare(int n, int channels) {
  const auto floats = static_cast<std::size_t>(n) * pixel_floats;
  const auto ghost = random_floats(floats);
  const auto scene = random_floats(floats);
  // 0.1f, the product (below 0.1) and the sum (below 1.1) are each off by at most 2^-24 of their
  // size. That is under 1.3 * 2^-24 = 8e-8 in all, and CloseTo allows 1e-6.
  std::vector<double> expected(scene.begin(), scene.end());
  for (std::size_t i = 0; i < floats; ++i) {
    if (static_cast<int>(i % pixel_floats) < channels) expected[i] += ghost[i] * 0.1;
  }
  const DeviceBuffer device_ghost(ghost), device_scene(scene), out(poisoned<float>(floats));
  blend_images(device_ghost.data(), device_scene.data(), out.data(), n, channels);
  REQUIRE_THAT(out.read(), CloseTo(expected).named("out"));
}

void blend_in_sample(int n, int channels) {
  const auto floats = static_cast<std::size_t>(n) * pixel_floats;
  LargeProblem problem;
  const auto ghost = problem.input<float>("ghost", floats);
  const auto scene = problem.input<float>("scene", floats);
  const auto out = problem.output<float>("out", floats);
  problem.solve = [&] { blend_images(ghost.data(), scene.data(), out.data(), n, channels); };
  problem.expected = [&](std::size_t i) {
    return scene[i] + (static_cast<int>(i % pixel_floats) < channels ? ghost[i] * 0.1 : 0);
  };
  require_spread(require_right_in_sample(problem), problem.data_bytes(), shared_out);
}

/// One call of blend_images, with each access of each thread.
struct Blending {
  explicit Blending(int blended_channels) : channels(blended_channels) {
    const auto pixels = random_floats(std::size_t{pixel_floats} * n);
    const DeviceBuffer ghost(pixels), scene(pixels), out(poisoned<float>(pixels.size()));
    run = observe([&] { blend_images(ghost.data(), scene.data(), out.data(), n, channels); },
                  {.counters = true});
    ghost_address = reinterpret_cast<std::uintptr_t>(ghost.data());
  }

  /// Whether it moved a pixel in pieces. A kernel that is compiled for fewer than four channels
  /// needs only those of the ghost, and the compiler may shorten that load to 8 or 4 bytes.
  [[nodiscard]] bool splits_a_pixel() const {
    const auto is_piece = [&](const course::sim::Touch& touch) {
      if (touch.buffer != ghost_address || channels == pixel_floats) {
        return touch.bytes < pixel_bytes;
      }
      const auto still_needed = 4 * channels - touch.offset % pixel_bytes;
      return touch.bytes < std::min<std::int64_t>(still_needed, 8);
    };
    return std::ranges::any_of(run.launches(), [&](const Call& call) {
      return std::ranges::any_of(call.launch->profile.touches, is_piece);
    });
  }

  static constexpr int n = 1301;  // Leaves a tail, however many pixels a block or a thread takes
  int channels;
  Observation run;
  std::uintptr_t ghost_address = 0;
};

std::vector<Blending> blend_with_every_count_of_channels() {
  std::vector<Blending> blendings;
  for (int channels = 0; channels <= pixel_floats; ++channels) blendings.emplace_back(channels);
  return blendings;
}

/// The SASS of every kernel that runs, so that a tidy kernel which is never launched earns nothing.
std::vector<Listing> launched_sass(const std::string& image,
                                   const std::vector<Blending>& blendings) {
  std::set<std::string> symbols;
  for (const Blending& blending : blendings) {
    for (const auto& call : blending.run.launches()) symbols.insert(call.launch->symbol);
  }
  REQUIRE_OR_SAY(!symbols.empty(), "No kernel was launched, so there is no SASS to judge.");
  std::vector<Listing> listings;
  for (const auto& symbol : symbols) listings.push_back(listing_of(symbol, image));
  return listings;
}

/// Fails if any instruction is at fault, and shows the first few under their source line.
void forbid(const std::vector<Listing>& listings, const std::string& image,
            bool (*is_fault)(const Instruction&), std::string_view what, std::string_view why) {
  constexpr std::size_t most_shown = 4;
  const auto line_of = [](const Instruction& instruction) {
    return instruction.line_in("blend.cu").value_or(course::binary::SourceLine{}).line;
  };
  for (const Listing& listing : listings) {
    std::map<int, std::vector<Instruction>> by_line;
    std::size_t count = 0;
    for (const auto& instruction : listing.instructions) {
      if (!is_fault(instruction)) continue;
      by_line[line_of(instruction)].push_back(instruction);
      ++count;
    }
    if (count == 0) continue;
    const auto& [line, faults] = *by_line.begin();
    std::string text = at_line("blend.cu", line, what) + '\n';
    for (std::size_t i = 0; i < std::min(faults.size(), most_shown); ++i) {
      text += fmt::format("      {:04x}  {}\n", faults[i].address, faults[i].text());
    }
    fail(fmt::format("{}The {} SASS of {} has {}. {}", text, image,
                     course::binary::plain_name(listing.symbol),
                     course::support::counted(count, "such instruction"), why));
  }
  SUCCEED();
}

bool any_has(const std::vector<Listing>& listings, std::string_view pattern) {
  return std::ranges::any_of(listings, [&](const Listing& l) { return l.count(pattern) > 0; });
}

bool is_double(const Instruction& i) {
  return i.is("DFMA") || i.is("DMUL") || i.is("DADD") || i.is("DSETP") || i.is("F2F.F64") ||
         i.is("I2F.F64") || i.is("F2I.F64");
}

bool is_local(const Instruction& i) { return i.is("LDL") || i.is("STL"); }

bool is_narrow(const Instruction& i) {
  const bool is_access = i.is("LDG") || i.is("STG") || i.is("LD") || i.is("ST");
  return is_access && !i.is(i.opcode + ".128");
}

}  // namespace

TEST_CASE_METHOD(Check, "the pixels are right", "[pixels][gpu]") {
  const int n = GENERATE(256, 1, 255, 257, 1009, 0, 10007, large_sizes.front(), most_pixels);
  const int channels = GENERATE(3, 4, 2, 1, 0);
  CASE("n = {}, channels = {}", n, channels);
  if (n < large_sizes.front()) {
    blend_and_compare(n, channels);
  } else if (!on_gpu() && channels > 0) {  // With no channel to blend, there may be no kernel
    blend_in_sample(n, channels);
  }
}

TEST_CASE_METHOD(Check, "a kernel does the work", "[launch]") {
  bool launches_blend = false;
  for (const Blending& blending : blend_with_every_count_of_channels()) {
    const auto launches = blending.run.launches();
    // With no channel to blend, a copy on the device will do.
    REQUIRE_OR_SAY(!launches.empty() || blending.channels == 0,
                   "No kernel was launched for channels = {}.", blending.channels);
    REQUIRE_OR_SAY(blending.run.copies(Direction::device_to_host).empty(),
                   "The pixels were copied to the host. Blend them on the GPU, in the kernel.");
    for (const Call& call : launches) launches_blend |= call.launch->kernel == "blend";
  }
  REQUIRE_OR_SAY(
      launches_blend,
      "No kernel called blend was launched. Make your changes in that kernel, and keep its name.");
}

TEST_CASE_METHOD(Check, "SASS: FFMA, and no double precision", "[double]") {
  const std::string image = GENERATE("sm_86", "sm_75");
  CASE("{}", image);
  const auto sass = launched_sass(image, blend_with_every_count_of_channels());
  forbid(sass, image, is_double, "this line computes in double precision",
         "Most GPUs do that 32 or 64 times more slowly. One double makes the whole expression "
         "double. Which value on this line is not a float?");
  REQUIRE_OR_SAY(any_has(sass, "FFMA"),
                 "The {} SASS has no FFMA, the instruction that multiplies and adds floats in one "
                 "step. Write a * b + c plainly, and the compiler will use it.",
                 image);
}

TEST_CASE_METHOD(Check, "SASS: no local memory", "[local]") {
  const std::string image = GENERATE("sm_86", "sm_75");
  CASE("{}", image);
  forbid(launched_sass(image, blend_with_every_count_of_channels()), image, is_local,
         "these values live in local memory",
         "An array stays in registers only if the compiler knows each index. Which array has an "
         "index that is known only when the kernel runs?");
}

TEST_CASE_METHOD(Check, "SASS: a pixel moves in one 128-bit access", "[wide]") {
  const std::string image = GENERATE("sm_86", "sm_75");
  CASE("{}", image);
  const auto blendings = blend_with_every_count_of_channels();
  for (const Blending& blending : blendings) {
    if (!blending.splits_a_pixel()) continue;
    forbid(launched_sass(image, {blending}), image, is_narrow,
           "this moves less than a pixel at a time",
           "To move 16 bytes in one instruction, the code must copy a whole pixel, and the pixel's "
           "type must promise an address that is a multiple of 16.");
  }
  const auto sass = launched_sass(image, blendings);
  REQUIRE_OR_SAY(any_has(sass, "LDG.128") && any_has(sass, "STG.128"),
                 "The {} SASS should load with LDG.E.128 and store with STG.E.128.", image);
}

TEST_CASE_METHOD(Check, "embeds sm_75, sm_86 and compute_75 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_75", "sm_86", "compute_75"}).kernel("blend"));
}
