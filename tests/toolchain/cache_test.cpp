#include "toolchain/cache.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/files.hpp"

namespace course::test {

TEST_CASE("A product is built again when a compiler's version or any part of its recipe changes") {
  const support::ScratchFolder folder;
  const auto is_built = [&](const std::string& versions, const toolchain::Recipe& recipe) {
    bool built = false;
    toolchain::Cache{folder.path(), versions}.entry(
        recipe, [&](const std::filesystem::path& entry) {
          CHECK(support::read_file(entry / "a.cu") == recipe.files.at("a.cu"));
          return built = true;
        });
    return built;
  };
  const toolchain::Recipe recipe{{"nvcc", "-G"}, {{"a.cu", "int a;"}}, "headers"};
  CHECK(is_built("13.0", recipe));
  CHECK_FALSE(is_built("13.0", recipe));
  CHECK(is_built("13.1", recipe));
  CHECK(is_built("13.0", {{"nvcc -G"}, recipe.files, recipe.other_inputs}));
  CHECK(is_built("13.0", {recipe.argv, {{"a.cu", "int b;"}}, recipe.other_inputs}));
  CHECK(is_built("13.0", {recipe.argv, recipe.files, "other headers"}));
}

TEST_CASE("The versions are those that nvcc and the host compiler print") {
  using Catch::Matchers::ContainsSubstring;
  CHECK_THAT(toolchain::compiler_versions(),
             ContainsSubstring("Cuda compilation tools, release") &&
                 (ContainsSubstring("Free Software Foundation") || ContainsSubstring("clang")));
}

}  // namespace course::test
