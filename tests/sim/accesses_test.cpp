// Random accesses by a grid, judged by a plain model that compares every pair of them.

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "sim/launch.hpp"
#include "support/text.hpp"

namespace {

using namespace course;

constexpr int blocks = 4, threads = 80, rounds = 3, array_words = 1024;
constexpr int absent = -9999;

enum class Verb { load, store, add, barrier };

struct Step {
  Verb verb{};
  int stride = 0, row = 0, start = 0, per_round = 0, per_block = 0, first = 0, last = 0;

  /// Rows of 16 threads, as in a tile.
  [[nodiscard]] int word(int block, int round, int thread) const {
    if (thread < first || thread > last) return absent;
    return start + block * per_block + round * per_round + thread / 16 * row + thread % 16 * stride;
  }
};

struct Script {
  bool shared = false;
  std::vector<Step> steps;
};

Script random_script(std::mt19937& random, bool shared) {
  const auto one_of = [&](std::initializer_list<int> all) {
    return all.begin()[random() % all.size()];
  };
  Script script{shared};
  for (int count = one_of({2, 3, 4}); count > 0; --count) {
    Step step;
    if (script.steps.empty() || random() % 2 == 0) {
      step.stride = one_of({1, 1, 1, 1, 2, 0});
      step.row = step.stride * 16 + one_of({0, 0, 0, 1, -16 * step.stride});
      step.start = one_of({0, 0, 1, 32, 100, 400, 400, 700});
      step.per_round = one_of({0, 0, 0, 1, -1, 128});
      step.per_block = shared ? 0 : one_of({0, 96, 96, 96});
      step.first = one_of({0, 0, 0, 5, 32});
      step.last = step.first + one_of({threads, 63, 0, 15, 31, 31});
      // Its last access is to the last word, or to the one after.
      const int highest = step.word(blocks - 1, rounds - 1, std::min(step.last, threads - 1));
      if (random() % 6 == 0) step.start += array_words - highest - one_of({0, 1});
    } else {
      step = script.steps[0];
      if (random() % 3 == 0) {  // The next warp goes to the same words.
        step.first += 32;
        step.last += 32;
        step.start -= 2 * step.row;
      }
    }
    step.verb = static_cast<Verb>(random() % 3);
    script.steps.push_back(step);
    if (random() % 2 == 0) script.steps.push_back({Verb::barrier});
  }
  return script;
}

/// Each step reads its word's number from a table, and no two stores write the same value.
std::string ptx_of(const Script& script) {
  std::string text = R"(.version 8.0
.target sm_75
.address_size 64
.visible .entry k(.param .u64 table, .param .u64 memory, .param .u64 sums) {
.reg .pred %p;
.reg .b32 %t, %b, %i, %round, %word, %value, %sum, %near;
.reg .b64 %entry, %base, %far;
.shared .align 4 .b8 array[4096];
mov.u32 %t, %tid.x;
mov.u32 %b, %ctaid.x;
mad.lo.u32 %i, %b, 80, %t;
ld.param.u64 %entry, [table];
mad.wide.u32 %entry, %i, 4, %entry;
ld.param.u64 %base, [memory];
mov.u32 %word, %t;
CLEAR:
mov.u32 %near, array;
mad.lo.u32 %near, %word, 4, %near;
st.shared.u32 [%near], 0;
add.u32 %word, %word, 80;
setp.lt.u32 %p, %word, 1024;
@%p bra CLEAR;
bar.sync 0;
mov.u32 %sum, 0;
mov.u32 %round, 0;
ROUND:
)";
  for (const Step& step : script.steps) {
    text += "ld.global.u32 %word, [%entry];\nadd.u64 %entry, %entry, 1280;\nadd.u32 %i, %i, 320;\n";
    text += "setp.ne.s32 %p, %word, " + std::to_string(absent) + ";\n";
    text += script.shared ? "mov.u32 %near, array;\nmad.lo.s32 %near, %word, 4, %near;\n"
                          : "mad.wide.s32 %far, %word, 4, %base;\n";
    constexpr std::array forms{"@%p ld.SPACE.u32 %value, [AT];\n@%p add.u32 %sum, %sum, %value;\n",
                               "mul.lo.u32 %value, %i, 65536;\n@%p st.SPACE.u32 [AT], %value;\n",
                               "@%p red.SPACE.add.u32 [AT], 1;\n", "bar.sync 0;\n"};
    text += support::replace_all(support::replace_all(forms.at(static_cast<int>(step.verb)),
                                                      "SPACE", script.shared ? "shared" : "global"),
                                 "AT", script.shared ? "%near" : "%far");
  }
  return text + R"(add.u32 %round, %round, 1;
setp.lt.u32 %p, %round, 3;
@%p bra ROUND;
mad.lo.u32 %i, %b, 80, %t;
ld.param.u64 %far, [sums];
mad.wide.u32 %far, %i, 4, %far;
st.global.u32 [%far], %sum;
ret;
})";
}

struct Outcome {
  bool overruns = false, races = false;
  std::size_t atomic_sectors = 0;
  std::vector<int> table;  ///< By round, step, block and thread.
  std::vector<std::uint32_t> sums = std::vector<std::uint32_t>(blocks * threads);
};

Outcome oracle(const Script& script) {
  struct Access {
    Verb verb;
    int block, thread, barriers;
  };
  std::map<int, std::vector<Access>> earlier;
  std::map<int, std::uint32_t> memory;
  Outcome outcome;
  std::set<std::tuple<std::size_t, int, int, int>> sectors;  // With their turn, block and warp.
  int barriers = 0;
  for (std::size_t turn = 0; turn < rounds * script.steps.size(); ++turn) {
    const Step& step = script.steps[turn % script.steps.size()];
    barriers += step.verb == Verb::barrier ? 1 : 0;
    for (int index = 0; index < blocks * threads; ++index) {
      const Access mine{step.verb, index / threads, index % threads, barriers};
      const int word =
          step.word(mine.block, static_cast<int>(turn / script.steps.size()), mine.thread);
      outcome.table.push_back(word);
      if (step.verb == Verb::barrier || word == absent) continue;
      outcome.overruns |= word < 0 || word >= array_words;
      const int place = word + (script.shared ? 10 * array_words * mine.block : 0);
      outcome.races =
          outcome.races || std::ranges::any_of(earlier[place], [&](const Access& other) {
            const bool ordered = other.block == mine.block &&
                                 (other.thread == mine.thread || other.barriers < mine.barriers);
            return !ordered && (other.verb != mine.verb || mine.verb == Verb::store);
          });
      earlier[place].push_back(mine);
      if (step.verb == Verb::load) outcome.sums[index] += memory[place];
      if (step.verb == Verb::add) ++memory[place];
      if (step.verb == Verb::add) sectors.emplace(turn, mine.block, mine.thread / 32, word / 8);
      if (step.verb == Verb::store) memory[place] = (index + (turn + 1) * blocks * threads) << 16;
    }
  }
  outcome.atomic_sectors = sectors.size();
  return outcome;
}

Outcome run_script(const Script& script, const std::vector<int>& table, bool counted = false) {
  sim::Memory memory;
  sim::LoadedModule module({ptx_of(script)}, memory);
  const auto buffer = [&]<class T>(const std::vector<T>& values) -> sim::Allocation& {
    sim::Allocation& made = *memory.allocate(values.size() * sizeof(T), sim::MemoryKind::device);
    sim::write(made, 0, values.data(), made.bytes);
    return made;
  };
  Outcome outcome;
  const sim::Allocation& sums = buffer(outcome.sums);
  const std::array arguments{buffer(table).address, buffer(std::vector<int>(array_words)).address,
                             sums.address};
  const sim::LaunchResult result = sim::run({.kernel = module.kernel("k"),
                                             .grid = {blocks},
                                             .block = {threads},
                                             .arguments = std::as_bytes(std::span(arguments)),
                                             .cores = 2,
                                             .want_profile = counted},
                                            memory);
  for (const sim::Finding& finding : result.findings)
    (finding.kind == sim::FindingKind::race ? outcome.races : outcome.overruns) = true;
  if (counted) outcome.atomic_sectors = result.profile->total.global_atomics.sectors;
  std::copy_n(reinterpret_cast<const std::uint32_t*>(sums.data), outcome.sums.size(),
              outcome.sums.begin());
  return outcome;
}

}  // namespace

TEST_CASE("random accesses get a finding if and only if one overruns or two of them race") {
  const bool shared = GENERATE(true, false);
  std::mt19937 random(7);
  int overruns = 0, races = 0, correct = 0;
  for (int number = 0; number < 400; ++number) {
    const Script script = random_script(random, shared);
    const Outcome expected = oracle(script), found = run_script(script, expected.table);
    CAPTURE(shared, number);
    CHECK(found.overruns == expected.overruns);
    if (!expected.overruns) CHECK(found.races == expected.races);
    if (!expected.overruns && !expected.races) CHECK(found.sums == expected.sums);
    ++(expected.overruns ? overruns : expected.races ? races : correct);
  }
  CHECK(std::min({overruns, races, correct}) >= 40);
}

TEST_CASE("random accesses have the same outcome when an observer turns the fast paths off") {
  const bool shared = GENERATE(true, false);
  std::mt19937 random(13);
  for (int number = 0; number < 100; ++number) {
    const Script script = random_script(random, shared);
    const Outcome expected = oracle(script), found = run_script(script, expected.table, true);
    CAPTURE(shared, number);
    CHECK(found.overruns == expected.overruns);
    if (!expected.overruns) CHECK(found.races == expected.races);
    if (!expected.overruns && !expected.races) CHECK(found.sums == expected.sums);
  }
}

TEST_CASE("random requests count each sector that they touch once") {
  std::mt19937 random(11);
  std::size_t sectors = 0;
  for (int number = 0; number < 100; ++number) {
    const Script script = random_script(random, false);
    const Outcome expected = oracle(script);
    if (expected.overruns) continue;
    CAPTURE(number);
    CHECK(run_script(script, expected.table, true).atomic_sectors == expected.atomic_sectors);
    sectors += expected.atomic_sectors;
  }
  CHECK(sectors > 1000);
}
