// The race detector against a GPU's recording, and against chapter 8 of the PTX manual.

#include "litmus.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <sstream>

#include "sim/launch.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace {

using namespace course;
using namespace litmus;

/// Whether the data's thread and the flag's thread are in causality order.
bool is_linked(const Side& side) { return side.link <= Link::syncwarp; }

/// Whether a side has a release or an acquire pattern that reaches far enough. The manual wants
/// the fence in the thread that touches the flag.
bool has_pattern(const Side& side, Scope needed) {
  return side.flag->orders || (side.fence >= needed && side.position == Position::by_flag_thread);
}

Scope scope_needed(const Program& program) {
  return program.placement == Placement::other_block ? Scope::gpu : Scope::cta;
}

/// Whether the flag's write precedes its read in observation order, and both are linked to the
/// data.
bool is_observed(const Program& program) {
  return program.relay != Relay::stores && is_linked(program.writer) && is_linked(program.reader) &&
         std::min(program.writer.flag->scope, program.reader.flag->scope) >= scope_needed(program);
}

bool manual_says_race_free(const Program& program) {
  return is_observed(program) && has_pattern(program.writer, scope_needed(program)) &&
         has_pattern(program.reader, scope_needed(program));
}

/// The same, with the three idioms that docs/race-detector.md accepts beyond the manual.
bool is_accepted(const Program& program) {
  const Scope needed = scope_needed(program);
  const auto has_any_pattern = [&](const Side& side) {
    return side.flag->orders || (side.fence >= needed && side.position != Position::early);
  };
  const bool cannot_be_stale = program.read != DataRead::plain ||
                               (program.reader.flag->draws_ticket &&
                                (!program.warm || program.placement != Placement::other_block));
  return is_observed(program) && has_any_pattern(program.writer) &&
         (has_any_pattern(program.reader) || cannot_be_stale);
}

bool simulator_finds_race(const Program& program) {
  sim::Memory memory;
  sim::LoadedModule module({ptx_header + ptx_of(program, "k")}, memory);
  sim::Allocation& words = *memory.allocate(memory_words * sizeof(int), sim::MemoryKind::device);
  sim::fill(words, 0, std::byte{0}, words.bytes);
  const sim::LaunchResult result =
      sim::run({.kernel = module.kernel("k"),
                .grid = {blocks},
                .block = {threads},
                .arguments = std::as_bytes(std::span(&words.address, 1))},
               memory);
  CHECK(reinterpret_cast<const int*>(words.data)[flag_seen_word] == 1);
  for (const sim::Finding& finding : result.findings) CHECK(finding.kind == sim::FindingKind::race);
  return !result.findings.empty();
}

}  // namespace

TEST_CASE("a litmus program gets a finding if a GPU read stale data, and none if it has no race") {
  const std::vector<Program> all = programs();
  const auto recorded = support::lines_of(support::read_file("recorded.txt"));
  REQUIRE(recorded.size() == all.size() + 1);
  int stale_programs = 0, race_free = 0, accepted_beyond_manual = 0;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Program& program = all[index];
    std::string name;
    int seen = 0, stale = 0;
    std::istringstream(recorded[index + 1]) >> name >> seen >> stale;
    REQUIRE(name == name_of(program));
    CAPTURE(name, seen, stale);
    const bool found = simulator_finds_race(program);
    if (stale > 0) CHECK(found);
    if (manual_says_race_free(program)) CHECK_FALSE(found);
    CHECK(found != is_accepted(program));
    stale_programs += stale > 0 ? 1 : 0;
    race_free += manual_says_race_free(program) ? 1 : 0;
    accepted_beyond_manual += !found && !manual_says_race_free(program) ? 1 : 0;
  }
  CAPTURE(stale_programs, race_free, accepted_beyond_manual);
  CHECK(std::min(stale_programs, race_free) >= 100);
}
