#include "toolchain/tools.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/files.hpp"
#include "toolchain/locate.hpp"

namespace course::test {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

// Sets a variable of our own environment for the length of a test.
class Exported {
 public:
  Exported(const char* name, const std::string& value)
      : name_(name), before_(support::environment_variable(name)) {
    setenv(name, value.c_str(), 1);
  }
  Exported(const Exported&) = delete;
  Exported& operator=(const Exported&) = delete;
  ~Exported() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

}  // namespace

TEST_CASE("Flags that the user has exported do not reach nvcc") {
  const Exported first("NVCC_PREPEND_FLAGS", "-DEXPORTED");
  const Exported last("NVCC_APPEND_FLAGS", "-DEXPORTED");
  const support::ScratchFolder folder;
  const std::vector<std::string> arguments{"--dryrun", "-DGIVEN", "-c", "a.cu"};
  for (const auto& nvcc : {toolchain::nvcc(arguments, folder.path()),
                           toolchain::nvcc_in_working_directory(arguments, folder.path())}) {
    CHECK_THAT(support::run(nvcc).out,
               ContainsSubstring("GIVEN") && !ContainsSubstring("EXPORTED"));
  }
}

TEST_CASE("A program of the toolkit comes from PATH, or else from the toolkit of the build") {
  const support::ScratchFolder folder;
  support::write_file(folder.path() / "ptxas", "");
  fs::permissions(folder.path() / "ptxas", fs::perms::owner_all);
  const Exported path("PATH", folder.path());
  CHECK(toolchain::toolkit_program("ptxas") == folder.path() / "ptxas");
  CHECK(fs::exists(toolchain::toolkit_program("nvcc")));
  CHECK_THROWS_WITH(toolchain::toolkit_program("nvcc2"), ContainsSubstring("cannot find `nvcc2`"));
}

TEST_CASE("A program of the toolkit can read bytes that are in no file") {
  const std::string start = ".version 8.0\n.target sm_86\n.address_size 64\n.entry k() {\n";
  const std::vector<std::string> options{"-arch=sm_86", "-o", "/dev/null"};
  CHECK(toolchain::run_on_bytes("ptxas", options, start + "ret;\n}\n").ok());
  CHECK_THAT(toolchain::run_on_bytes("ptxas", options, start + "nonsense;\n}\n").err,
             ContainsSubstring("line 5"));
}

}  // namespace course::test
