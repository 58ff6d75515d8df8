#include "cli/binary/explanation.hpp"
#include "harness.hpp"
#include "views/profile.hpp"

namespace course::test {
namespace {

sim::RequestSample strided_floats(std::uint64_t stride) {
  sim::RequestSample request{.lanes = ~0U, .bytes = 4};
  for (std::size_t lane = 0; lane < 32; ++lane) request.offsets[lane] = 4 * stride * lane;
  return request;
}

}  // namespace

// The figures are those of the CUDA C++ Best Practices Guide, "Strided Accesses".
TEST_CASE("A stride of two floats wastes half of each sector") {
  CHECK_THAT(views::draw_sectors(strided_floats(1)), ContainsSubstring("moves 4 sectors"));
  CHECK_THAT(views::draw_sectors(strided_floats(2)),
             ContainsSubstring("moves 8 sectors") && ContainsSubstring("█·█·█·█·"));
}

TEST_CASE("A column of a 32 by 32 tile lies in one bank, and padding spreads it") {
  CHECK_THAT(views::draw_banks(strided_floats(32)), ContainsSubstring("serves 32 words"));
  CHECK_THAT(views::draw_banks(strided_floats(33)), ContainsSubstring("serves 1 word,"));
  CHECK_THAT(views::draw_banks(strided_floats(0)), ContainsSubstring("serves 1 word,"));
}

TEST_CASE("explain folds a long source line under its own start") {
  const support::ScratchFolder folder;
  const fs::path source = folder.path() / "a.cu";
  const std::string sum = support::join(Words(12, "term[i]"), " + ");
  support::write_file(source, sum);
  cli::CompiledFunction function;
  function.ptx.instructions.push_back({.opcode = "add", .source = {{source, 1}}});
  const std::string text = cli::line_up(function, source, 80);
  CHECK_THAT(text, ContainsSubstring("1 | term[i]") && ContainsSubstring("\n    term[i]"));
  CHECK_THAT(unfolded(text), ContainsSubstring(sum));
  for (const auto& line : support::lines_of(text)) CHECK(line.size() <= 80);
}

}  // namespace course::test
