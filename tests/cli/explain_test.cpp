#include "cli/binary/explanation.hpp"
#include "harness.hpp"

namespace course::test {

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
