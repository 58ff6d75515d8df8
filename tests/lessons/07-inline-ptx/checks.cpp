#include "instructions.hpp"
#include "kernels.hpp"

#include <array>
#include <cfloat>
#include <cmath>

using namespace inline_ptx;

TEST_CASE_METHOD(Check, "load_read_only loads the value", "[load][gpu][on:sm_80][on:sm_75]") {
  const int n = GENERATE(0, 1, 257, 1009);
  CASE("n = {}", n);
  const auto values = random_floats(101);
  const auto places = random_integers(n, 0, 100);
  std::vector<float> expected;
  for (const int place : places) expected.push_back(values[place]);
  const DeviceBuffer table(values), out(poisoned<float>(n));
  const DeviceBuffer index(places);
  gather(table.data(), index.data(), out.data(), n);
  REQUIRE_THAT(out.read(), EqualTo(expected).named("out"));
}

TEST_CASE_METHOD(Check, "it is your ld.global.nc, and LDG.E.CONSTANT in SASS", "[load-code]") {
  require_in_ptx("gather_kernel", "ld.global.nc");
  REQUIRE_OR_SAY(
      any_has(reusable_statements_of("load_read_only"), "ld.global.nc"),
      "The compiler chose this ld.global.nc by itself. Here the task is to write the asm.");
  require_sass("gather_kernel", "LDG.CONSTANT");
}

TEST_CASE_METHOD(Check, "read_clock rises from one read to the next",
                 "[clock][gpu][on:sm_80][on:sm_75]") {
  const DeviceBuffer buffer(poisoned<long long>(9));
  stamp(buffer.data(), 9);
  const auto stamps = buffer.read();
  REQUIRE_OR_SAY(stamps.front() != 0 || stamps.back() != 0,
                 "read_clock always gives 0. Move %clock64 into a variable, and return that.");
  REQUIRE_OR_SAY(stamps.front() != stamps.back(),
                 "Nine reads of the clock in a loop all gave the same value.\n"
                 "The compiler read it once, before the loop: an asm statement with the same "
                 "inputs is taken to give the same outputs, unless it is volatile.");
  for (std::size_t i = 1; i < stamps.size(); ++i) {
    REQUIRE_OR_SAY(stamps[i] > stamps[i - 1], "stamps[{}] is {}, no later than the {} before it.",
                   i, stamps[i], stamps[i - 1]);
  }
}

TEST_CASE_METHOD(Check, "it is your read of %clock64, and CS2R in SASS", "[clock-code]") {
  REQUIRE_OR_SAY(mentions(listing_of("stamp_kernel", "compute_75"), "%clock64"),
                 "The PTX of stamp_kernel never reads %clock64.\n"
                 "Inside an asm statement, write it as %%clock64. The shorter %clock will not do: "
                 "it has only 32 bits, and soon overflows.");
  const auto reads_clock = [](const AsmStatement& statement) {
    return statement.is_own() && support::contains(statement.text, "%clock64");
  };
  REQUIRE_OR_SAY(
      std::ranges::any_of(reusable_statements_of("read_clock"), reads_clock),
      "read_clock calls the intrinsic clock64(), or another like it. That gives the same "
      "instruction and is the better choice in real code, but here the task is to write "
      "the asm yourself.");
  for (const char* image : ptx_images) require_whole_clock(image);
  require_sass("stamp_kernel", "CS2R");
}

TEST_CASE_METHOD(Check, "prefetch_to_l2 changes no result", "[prefetch][gpu][on:sm_80][on:sm_75]") {
  const int n = GENERATE(0, 1, 1025, 3001);
  CASE("n = {}", n);
  auto values = random_floats(n);
  const DeviceBuffer in(values), out(poisoned<float>(n));
  twice(in.data(), out.data(), n);
  for (float& value : values) value *= 2;
  REQUIRE_THAT(out.read(), EqualTo(values).named("out"));
}

TEST_CASE_METHOD(Check, "it is your prefetch.global.L2, and CCTL.E.PF2 in SASS",
                 "[prefetch-code]") {
  require_in_ptx("twice_kernel", "prefetch.global.L2");
  reusable_statements_of("prefetch_to_l2");
  for (const char* image : ptx_images) {
    require_prefetch_of_its_address(image);
    require_prefetch_without_waiting(image);
  }
  require_sass("twice_kernel", "CCTL.PF2");
}

TEST_CASE_METHOD(Check, "add_with_carry carries into the high half",
                 "[carry][gpu][on:sm_80][on:sm_75]") {
  const int n = GENERATE(257, 0, 1, 1009);
  CASE("n = {}", n);
  REQUIRE_OR_SAY(listing_of("count_kernel", "compute_75").count("ld.global") >= 3 ||
                     listing_of("count_kernel", "compute_75").count("addc") == 0,
                 "count_kernel does not load all of low, high and amount.\n"
                 "\"=r\" tells the compiler that the old value is not needed. An operand that is "
                 "read and then written is \"+r\".");
  auto lows = random_integers<unsigned>(n, 0, UINT32_MAX);
  auto highs = random_integers<unsigned>(n, 0, UINT32_MAX);
  auto amounts = random_integers<unsigned>(n, 0, UINT32_MAX);
  if (n > 0) {
    lows[0] = UINT32_MAX;
    amounts[0] = 1;
  }
  // Every triple of these, at the end.
  constexpr std::array edges{0U, 1U, 1U << 31, UINT32_MAX};
  for (int i = 0; n > 64 && i < 64; ++i) {
    lows[n - 1 - i] = edges[i % 4];
    highs[n - 1 - i] = edges[i / 4 % 4];
    amounts[n - 1 - i] = edges[i / 16];
  }
  const DeviceBuffer low(lows), high(highs), amount(amounts);
  count(low.data(), high.data(), amount.data(), n);
  for (int i = 0; i < n; ++i) {
    lows[i] += amounts[i];
    highs[i] += lows[i] < amounts[i] ? 1 : 0;
  }
  REQUIRE_THAT(low.read(), EqualTo(lows).named("low"));
  show_on_failure(
      [] { return "The low halves are right. When the addition to low overflows, high gains 1."; });
  REQUIRE_THAT(high.read(), EqualTo(highs).named("high"));
}

TEST_CASE_METHOD(Check, "it is your add.cc and addc, with a carry in SASS", "[carry-code]") {
  require_in_ptx("count_kernel", "add.cc");
  require_in_ptx("count_kernel", "addc");
  require_carry_in_one_statement();
  for (const char* image : ptx_images) require_carry_from_addc(image);
  for (const char* image : {"sm_75", "sm_80"}) require_carry_in_sass(image);
}

TEST_CASE_METHOD(Check, "max_or_nan agrees on an old GPU and a new one",
                 "[max][gpu][on:sm_80][on:sm_75]") {
  const int n = GENERATE(257, 0, 1009);
  CASE("n = {}", n);
  auto as = random_floats(n);
  auto bs = random_floats(n);
  for (int i = 1; i < n; i += 5) as[i] = NAN;
  for (int i = 2; i < n; i += 7) bs[i] = NAN;
  // Every pair of these, at the end. A sum or product of the two loses some of them, as does .ftz.
  constexpr std::array edges{INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, 0.0F, -0.0F, 1e-40F,
                             2e-40F,   -1e-40F,   1.0F,    -1.0F,    NAN,  -NAN};
  for (std::size_t i = 0; n > 0 && i < edges.size() * edges.size(); ++i) {
    as[n - 1 - i] = edges[i / edges.size()];
    bs[n - 1 - i] = edges[i % edges.size()];
  }
  const DeviceBuffer a(as), b(bs), out(std::vector<float>(n, -2));
  larger(a.data(), b.data(), out.data(), n);
  const auto actual = out.read();
  for (int i = 0; i < n; ++i) {
    const float expected = std::isunordered(as[i], bs[i]) ? NAN : std::max(as[i], bs[i]);
    REQUIRE_OR_SAY(std::isnan(expected) ? std::isnan(actual[i]) : actual[i] == expected,
                   "max_or_nan({}, {}) gave {}, not {}.", as[i], bs[i], actual[i], expected);
  }
}

TEST_CASE_METHOD(Check, "from sm_80 it is your max.NaN, and FMNMX.NAN in SASS", "[max-code]") {
  for (const AsmStatement& statement : asm_statements_of("max_or_nan", "compute_75")) {
    if (!statement.is_own()) continue;
    fail(at_line(wrappers, statement.line(),
                 "this asm is compiled for sm_75. Give the older GPUs plain C++."));
  }
  show_on_failure([] { return "On sm_80, __CUDA_ARCH__ is exactly 800, and on sm_90 it is 900."; });
  require_in_ptx("larger_kernel", "max.NaN", {"compute_80"});
  require_sass("larger_kernel", "FMNMX.NAN", {"sm_80"});
  REQUIRE_OR_SAY(any_has(reusable_statements_of("max_or_nan", "compute_90"), "max.NaN"),
                 "Compiled for sm_90, max_or_nan has no max.NaN. Use it from sm_80 on.");
}

TEST_CASE_METHOD(Check, "embeds sm_75, sm_80 and the PTX of both", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_75", "sm_80", "compute_75", "compute_80"}));
}
