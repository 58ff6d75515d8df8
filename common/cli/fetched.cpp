#include "cli/fetched.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "cli/places.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace course::cli {

std::filesystem::path fetch(const std::string& name, const std::vector<std::string>& more) {
  if (!in_checkout()) {
    throw std::runtime_error(fmt::format(
        "this needs `scripts/course fetch {}`, which only a checkout of the course has", name));
  }
  // The script prints the folder, and our stdin and stdout are for the user's program alone.
  support::Process script{
      .argv = {"bash", "-c", fmt::format("exec \"$@\" >&{}", support::channel_descriptor), "bash",
               course_root() / "scripts" / "course", "fetch", name},
      .input = "/dev/null",
      .streams = support::Streams::inherit,
      .with_channel = true};
  script.argv.insert(script.argv.end(), more.begin(), more.end());
  const support::Outcome outcome = support::run(script);
  if (!outcome.ok()) throw std::runtime_error("the program cannot run without those packages");
  return support::trim(outcome.channel);
}

std::filesystem::path fetched_link(const std::string& name) {
  return build_folder() / "fetched" / name;
}

}  // namespace course::cli
