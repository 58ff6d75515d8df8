#include "matmul.hpp"
#include "product_marks.hpp"

using namespace course::grading;
using course::binary::Instruction;

namespace {

constexpr double small_products = 1.0 * marked.m * marked.n * marked.k / (16 * 8 * 16);

void require_any_shape(Product<half> multiply) {
  const Shape shape = GENERATE(Shape{16, 16, 16}, Shape{16, 48, 32}, Shape{144, 112, 80},
                               Shape{80, 272, 16}, Shape{0, 16, 16}, Shape{16, 0, 16},
                               Shape{16, 32, 0}, Shape{128, 128, 128}, Shape{32, 16, 208},
                               Shape{16, 16, 528}, Shape{2192, 16, 16}, largest_output, largest);
  require_shape(multiply, shape);
}

void require_whole_gpu(Product<half> multiply) {
  require_spread(large_product(multiply, largest_output), {.blocks = 80, .threads = 10'000});
}

void require_mma(const Cost& cost) {
  for (const Call& call : cost.run.launches()) {
    const auto wmma = listing_of(call.launch->symbol, "compute_86").find("wmma");
    REQUIRE_OR_SAY(wmma.empty(), "The kernel's PTX uses wmma. Multiply with mma.sync itself.\n{}",
                   at_instruction(wmma.front(), "hides which lane holds what"));
  }
  REQUIRE_OR_SAY(cost.total.matrix_operations >= small_products,
                 "The tensor cores ran {} mma.sync, and this product needs {} of shape m16n8k16. "
                 "The rest was done without them.",
                 cost.total.matrix_operations, small_products);
}

void require_whole_fragments(const Cost& cost, Step step) {
  const auto sass = busiest_sass(cost);
  REQUIRE_OR_SAY(sass.count("LDSM") > 0,
                 "The kernel's SASS has no LDSM.\n{}Load the fragments with ldmatrix.",
                 lines_with(sass, {"LDS"}));
  const std::size_t loads = std::ranges::count_if(sass.instructions, [](const Instruction& i) {
    return i.opcode == "LDSM" || (i.opcode == "LDS" && i.predicate != "@!PT");  // That never runs.
  });
  const std::string figure = fmt::format("{} shared loads for {} HMMA", loads, sass.count("HMMA"));
  REQUIRE_OR_SAY(3 * loads <= sass.count("HMMA"),
                 "The SASS has {}; the target is at most one for every three.\n{}Let each ldmatrix "
                 "load four squares, with .x4.",
                 figure, lines_with(sass, {"LDSM", "LDS"}));
  if (step == Step::this_one) note(figure);
  require_mma(cost);
}

void require_no_conflicts(const Cost& cost, Step step) {
  require_mark(cost, step,
               {.what = "passes through the banks for every 128 bytes read",
                .count = [](const Counters& c) { return c.shared_loads.wavefronts; },
                .per = cost.total.shared_loads.bytes / 128.0,
                .at_most = 1,
                .advice = "ldmatrix reads the same piece of eight rows at a time. A row is a "
                          "multiple of 128 bytes long, so place() must give that piece a "
                          "different group of banks in each of the eight rows."});
  require_whole_fragments(cost, Step::earlier);
}

// The first LDSM after the barrier at `start`, and the HMMA that come before its first use.
std::optional<LoadInFlight> first_load_after(const latency::Code& code, std::size_t start) {
  std::optional<std::size_t> first;
  latency::reachable(code, start, [&](std::size_t i, int) {
    if (code[i].opcode == "LDSM" && !first) first = i;
    return code[i].opcode == "LDSM" || code[i].opcode == "BAR";
  });
  if (!first) return std::nullopt;
  LoadInFlight flight{.load = code[*first], .wait = {}};
  const auto meanwhile = latency::reachable(code, *first, [&](std::size_t i, int) {
    const bool needs = latency::needs(code[i], flight.load, 0);
    if (needs && !flight.wait) flight.wait = code[i];
    return needs;
  });
  flight.work = std::ranges::count_if(meanwhile, [&](auto i) { return code[i].opcode == "HMMA"; });
  return flight;
}

void require_early_fragments(const Cost& cost) {
  constexpr std::size_t at_least = 8;
  const latency::Code code = busiest_sass(cost).instructions;
  std::optional<LoadInFlight> worst;
  for (const auto& [first, last] : latency::main_loops(code, "HMMA")) {
    for (std::size_t i = first; i <= last; ++i) {
      const auto flight = code[i].opcode == "BAR" ? first_load_after(code, i) : std::nullopt;
      if (flight && (!worst || flight->work < worst->work)) worst = flight;
    }
  }
  if (!worst) fail("No loop has a barrier that is followed by ldmatrix.");
  const std::string figure =
      fmt::format("{} HMMA can run while a slice's first fragment is loaded", worst->work);
  REQUIRE_OR_SAY(worst->work >= at_least,
                 "{}; the target is at least {}.\n{}\n{}\nKeep the last factors of a slice in "
                 "registers. Multiply them after the barrier, and after the next load_factors().",
                 figure, at_least, at_instruction(worst->load, "asks for the fragment"),
                 worst->wait ? at_instruction(*worst->wait, "waits for it") : "");
  note(figure);
}

void require_single_copies() {
  constexpr Shape one_block{128, 128, 512};
  require_mark(require_product(matmul_pipeline, one_block),
               {.what = "bytes loaded per element of a and b",
                .count = [](const Counters& c) { return c.global_loads.bytes; },
                .per = 1.0 * (one_block.m + one_block.n) * one_block.k,
                .at_most = 3,
                .advice = "Request each slice of a and of b in only one turn of the inner loop."});
}

}  // namespace

TEST_CASE_METHOD(Check, "matmul_lanes is within tolerance", "[lanes][step:1][gpu]") {
  require_any_shape(matmul_lanes);
}

TEST_CASE_METHOD(Check, "mma.sync does the arithmetic", "[mma][step:1]") {
  require_mma(require_product(matmul_lanes, marked));
  require_whole_gpu(matmul_lanes);
}

TEST_CASE_METHOD(Check, "matmul_ldmatrix is within tolerance", "[ldmatrix][step:2][gpu]") {
  require_any_shape(matmul_ldmatrix);
}

TEST_CASE_METHOD(Check, "one instruction loads four squares", "[squares][step:2]") {
  require_whole_fragments(require_product(matmul_ldmatrix, marked), Step::this_one);
}

TEST_CASE_METHOD(Check, "matmul_swizzled is within tolerance", "[swizzled][step:3][gpu]") {
  require_any_shape(matmul_swizzled);
}

TEST_CASE_METHOD(Check, "fragments load without bank conflicts", "[banks][step:3]") {
  require_no_conflicts(require_product(matmul_swizzled, marked), Step::this_one);
}

TEST_CASE_METHOD(Check, "matmul_pipeline is within tolerance", "[pipeline][step:4][gpu]") {
  require_any_shape(matmul_pipeline);
}

TEST_CASE_METHOD(Check, "the tensor cores work while fragments are loaded", "[early][step:4]") {
  const Cost cost = require_product(matmul_pipeline, marked);
  require_no_conflicts(cost, Step::earlier);
  require_hidden_loads(cost, "HMMA", 16,
                       "Request a slice in each turn, and wait for it in a later turn.");
  require_early_fragments(cost);
  require_single_copies();
  require_whole_gpu(matmul_pipeline);
}

TEST_CASE_METHOD(Check, "embeds sm_86 and compute_86 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_86", "compute_86"}));
}
