#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <string>

#include "sim/launch.hpp"

namespace course::sim {
namespace {

/// Each of the first `lines` lines changes a register. On the next, every thread stores to `*out`.
std::string race_after(int lines) {
  std::string ptx = R"(.version 8.0
.target sm_75
.address_size 64
.file 1 "long.cu"
.visible .entry k(.param .u64 out) {
.reg .b32 %value;
.reg .b64 %out;
.loc 1 1 0
ld.param.u64 %out, [out];
mov.u32 %value, %tid.x;
)";
  for (int line = 1; line <= lines; ++line) {
    ptx += fmt::format(".loc 1 {} 0\nmul.lo.u32 %value, %value, 3;\n", line);
  }
  return ptx + fmt::format(".loc 1 {} 0\nst.global.u32 [%out], %value;\nret;\n}}", lines + 1);
}

}  // namespace

TEST_CASE("a race in a kernel of more lines than shadow memory can number blames no other line") {
  constexpr int lines = 5000;
  Memory memory;
  LoadedModule module{{race_after(lines)}, memory};
  const Allocation& out = *memory.allocate(4, MemoryKind::device);
  Launch launch;
  launch.kernel = module.kernel("k");
  launch.block = {64};
  launch.arguments = std::as_bytes(std::span(&out.address, 1));

  const LaunchResult result = run(launch, memory);
  REQUIRE(result.findings.size() == 1);
  CHECK(result.findings[0].kind == FindingKind::race);
  CHECK(result.findings[0].detail.find("at an unknown line") != std::string::npos);
  CHECK(result.findings[0].locations.empty());
}

}  // namespace course::sim
