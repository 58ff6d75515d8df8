#include "grading/drill/targets.hpp"

#include <map>
#include <utility>

#include "binary/compatibility.hpp"
#include "binary/gpus.hpp"
#include "grading/architectures.hpp"
#include "grading/check.hpp"
#include "grading/large.hpp"
#include "grading/sass_lines.hpp"
#include "support/text.hpp"

namespace course::grading::drill {
namespace {

constexpr double sector_bytes = 32;

double bytes_moved(const Counters& c) {
  return sector_bytes *
         (c.global_loads.sectors + c.global_stores.sectors + c.global_atomics.sectors);
}

// Disassembling a kernel starts a tool, so each is done once.
binary::Listing cached_listing(const std::string& symbol, const std::string& image) {
  static std::map<std::pair<std::string, std::string>, binary::Listing> listings;
  const auto [entry, is_new] = listings.try_emplace({symbol, image});
  if (is_new) entry->second = listing_of(symbol, image);
  return entry->second;
}

// A drill has one source file, and so one module.
binary::Image image_for(const binary::Gpu& gpu) {
  const binary::Selection choice =
      binary::select_image(binary::modules_of(exercise_binary()).at(0), gpu.architecture);
  REQUIRE_OR_SAY(choice.image, "The {} finds no image: {}.", gpu.name, choice.reason);
  return *choice.image;
}

std::vector<binary::Instruction> in_sass(const Cost& cost, const std::string& pattern) {
  std::vector<binary::Instruction> found;
  for (const Call& call : kernels_run(cost.run)) {
    const binary::Listing code = cached_listing(call.launch->symbol, "sm_86");
    std::ranges::copy(code.find(pattern), std::back_inserter(found));
  }
  return found;
}

}  // namespace

double bytes_loaded(const Counters& c) { return sector_bytes * c.global_loads.sectors; }
double load_requests(const Counters& c) { return c.global_loads.requests; }
double store_requests(const Counters& c) { return c.global_stores.requests; }
double global_atomics(const Counters& c) { return c.global_atomics.threads; }
double all_atomics(const Counters& c) { return global_atomics(c) + c.shared_atomics.threads; }
double instructions(const Counters& c) { return c.instructions; }
double barriers(const Counters& c) { return c.barriers; }

void require_traffic(const Cost& cost, const Problem& problem, double at_most,
                     const std::string& advice) {
  require_mark(cost, {.what = "times the least traffic",
                      .count = bytes_moved,
                      .per = problem.data_bytes(),
                      .at_most = at_most,
                      .draw = Draw::sectors,
                      .advice = advice});
}

void require_few_launches(const Cost& cost, int at_most, const std::string& advice) {
  const std::size_t launches = kernels_run(cost.run).size();
  REQUIRE_OR_SAY(std::cmp_less_equal(launches, at_most),
                 "{} kernels run; the target is {} or fewer.\n\n{}", launches, at_most, advice);
}

void require_one_operation(const Cost& cost, const std::string& advice) {
  const auto operations =
      std::ranges::count_if(cost.run.calls, is_transfer) + kernels_run(cost.run).size();
  REQUIRE_OR_SAY(operations == 1, "{} operations are queued; the target is one kernel.\n\n{}",
                 operations, advice);
}

void require_in_sass(const Cost& cost, const std::string& pattern, const std::string& advice) {
  REQUIRE_OR_SAY(!in_sass(cost, pattern).empty(), "The sm_86 SASS has no {}.\n\n{}", pattern,
                 advice);
  note(fmt::format("The sm_86 SASS has {}.", pattern));
}

void require_not_in_sass(const Cost& cost, const std::vector<std::string>& patterns,
                         const std::string& advice) {
  for (const std::string& pattern : patterns) {
    const auto found = in_sass(cost, pattern);
    REQUIRE_OR_SAY(found.empty(), "The sm_86 SASS must have no {}.\n{}\n\n{}", pattern,
                   at_instruction(found.front(), "comes from here"), advice);
  }
  note(fmt::format("The sm_86 SASS is free of {}.", support::listed(patterns)));
}

void require_code_for(const Cost& cost, const std::string& gpu, const Opcodes& opcodes,
                      const std::string& advice) {
  const binary::Image image = image_for(*binary::find_gpu(gpu));
  const binary::Listing code =
      cached_listing(kernels_run(cost.run).front().launch->symbol, image.name());
  const auto has = [&](const std::string& opcode) {
    return std::ranges::any_of(code.instructions, [&](const binary::Instruction& instruction) {
      return support::lowercase(instruction.opcode) == opcode;
    });
  };
  const std::string subject =
      fmt::format("The {} loads the {} image", binary::find_gpu(gpu)->name, image.name());
  REQUIRE_OR_SAY(has(opcodes.has), "{}, which has no {}.\n\n{}", subject, opcodes.has, advice);
  REQUIRE_OR_SAY(!has(opcodes.lacks), "{}, which has {}.\n\n{}", subject, opcodes.lacks, advice);
}

void require_cubins_for(const std::vector<std::string>& gpus) {
  for (const std::string& name : gpus) {
    const binary::Gpu& gpu = *binary::find_gpu(name);
    const binary::Image image = image_for(gpu);
    REQUIRE_OR_SAY(image.kind == binary::ImageKind::cubin,
                   "The {} ({}) finds no cubin, and must compile the {} PTX as it starts.",
                   gpu.name, name, image.name());
  }
  note(fmt::format("There is a cubin for {}.", support::listed(gpus)));
}

void require_few_images(int at_most, const std::string& advice) {
  std::vector<std::string> names = exercise_binary().names(binary::ImageKind::cubin);
  std::ranges::copy(exercise_binary().names(binary::ImageKind::ptx), std::back_inserter(names));
  const std::string result =
      fmt::format("The program holds {}: {}. The target is {} or fewer.",
                  support::counted(names.size(), "image"), support::listed(names), at_most);
  REQUIRE_OR_SAY(std::ssize(names) <= at_most, "{}\n\n{}", result, advice);
  note(result);
}

}  // namespace course::grading::drill
