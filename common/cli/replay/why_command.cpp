// `course why`: how one element got its value.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/command.hpp"
#include "cli/replay/question.hpp"
#include "cli/terminal.hpp"
#include "support/text.hpp"
#include "views/finding.hpp"

namespace course::cli {
using nlohmann::json;
namespace {

class Why : public Command {
  /// A run of up to this many warp instructions is followed whole.
  static constexpr std::uint64_t small_run = 300'000;
  /// In a larger one, each run follows some more of the blocks that the last one missed.
  static constexpr std::size_t most_runs = 6, new_blocks_per_run = 64;

  void declare(Options& options) override {
    program_.declare(options);
    options.all.front().help = "The files of a program or the number of a lesson, then 'out[37]'";
    options.add("--launch", launch_, "Take the value after this launch, counted from 1");
    options.add("--unfold", unfolded_, "Show every value that this line has computed");
  }

  ExitCode run() override {
    std::optional<Element> element = take_element();
    if (const ExitCode built = program_.build(); built != ExitCode::pass) return built;
    if (program_.is_lesson()) fmt::print("{}\n", support::wrap(program_.lesson_case()));

    std::optional<RecordedRun> first;
    if (program_.is_lesson() && launch_ == 0) first = survey("");
    const auto output = first ? wrong_output_of(*first) : std::nullopt;
    if (output && !element) element = Element{output->name, output->first_wrong};
    if (!element) {
      throw std::runtime_error(
          "this check has found no wrong element. Name one by a kernel's parameter, as in "
          "'out[37]', or watch the whole case with `make trace-" +
          program_.subject_options.files.front() + "`");
    }
    const bool is_output = output && element->array == support::replace_all(output->name, " ", "");
    if (!is_output) first = survey(element->array);
    if (first->verdict.code == ExitCode::not_simulated) {
      tell(first->verdict.message);
      return program_.conclude(first->verdict);
    }
    for (const auto& finding : first->verdict.findings)
      fmt::print(stderr, "{}\n", support::wrap(views::describe(finding)));
    program_.conclude(first->verdict);

    const std::optional<json> question =
        is_output ? question_by_copy(*element, *output, *first)
                  : std::make_optional(question_by_name(*element, *first));
    if (question) {
      fmt::print("{}", answer_to(*question));
    } else {
      fmt::print(
          "No copy from the GPU wrote {}[{}]. Look at the copy back to the host:\n"
          "its direction, its pointers and its size in bytes.\n",
          output->name, element->index);
    }
    return ExitCode::pass;
  }

  /// The element is the last of the words that were taken for files. A lesson needs none.
  std::optional<Element> take_element() {
    std::vector<std::string>& words = program_.subject_options.files;
    if (words.size() > 1 && !std::filesystem::is_regular_file(words.back())) {
      const Element element = Element::parse(words.back());
      words.pop_back();
      return element;
    }
    if (!std::filesystem::is_regular_file(words.back())) return std::nullopt;
    throw std::runtime_error("name an element after the files, in quotes: 'out[37]'");
  }

  RecordedRun survey(const std::string& name) {
    RecordedRun run = program_.run({{"job", "survey"}, {"name", name}, {"launch", launch_}},
                                   RecordedProgram::Output::hidden);
    const auto reached_it = [&](const json& message) {
      return message.contains("found") && message["found"]["launch"] == launch_;
    };
    const auto is_found = [](const json& message) { return message.contains("found"); };
    if (launch_ != 0 && std::ranges::any_of(run.messages, is_found) &&
        std::ranges::none_of(run.messages, reached_it))
      throw std::runtime_error(fmt::format("the run has no launch {} with {}", launch_, name));
    return run;
  }

  std::string answer_to(json question) {
    question.update({{"job", "follow"}, {"unfold", json::array({unfolded_})}});
    if (unfolded_ == 0) question["unfold"] = json::array();
    const bool is_small = question["instructions"] <= small_run;
    std::set<std::uint64_t> blocks;
    std::string answer;
    for (std::size_t run = 1; run <= most_runs; ++run) {
      if (!is_small) question["blocks"] = blocks;
      show_status(fmt::format("Following the value back, in run {}", run + 1));
      const RecordedRun followed = program_.run(question, RecordedProgram::Output::hidden);
      show_status("");
      if (followed.messages.empty() && !answer.empty()) break;
      if (followed.messages.empty()) {
        throw std::runtime_error("a second run did not get as far as the first. " +
                                 (followed.verdict.message.empty()
                                      ? "The program must do the same each time"
                                      : support::capitalized(followed.verdict.message)));
      }
      answer = followed.messages[0]["answer"];
      const std::size_t before = blocks.size();
      for (const json& block : followed.messages[0]["missing_blocks"]) {
        if (blocks.size() < before + new_blocks_per_run) blocks.insert(block.get<std::uint64_t>());
      }
      if (blocks.size() == before) break;
    }
    return answer;
  }

  RecordedProgram program_;
  std::uint64_t launch_ = 0;
  int unfolded_ = 0;
};

const Registration<Why> why_command("why", "Show how one element of an output got its value");

}  // namespace
}  // namespace course::cli
