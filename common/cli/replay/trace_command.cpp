// `course trace`: one page that replays a run.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "cli/command.hpp"
#include "cli/places.hpp"
#include "cli/replay/recording.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
using nlohmann::json;
namespace {

/// "3" or "1,2,0" for --block. A position of two numbers gets a third.
std::vector<std::uint64_t> read_numbers(const std::string& option, const std::string& text,
                                        std::size_t most) {
  std::vector<std::uint64_t> numbers;
  for (const std::string& part : support::split(text, ',')) {
    const char* const end = part.data() + part.size();
    const auto [stop, error] = std::from_chars(part.data(), end, numbers.emplace_back());
    if (error != std::errc{} || stop != end) numbers.resize(most + 1);
  }
  if (numbers.empty() || numbers.size() > most) {
    throw std::runtime_error(fmt::format("{} takes a number{}, and not `{}`. Repeat it for several",
                                         option, most > 1 ? " or a position such as 1,2" : "",
                                         text));
  }
  if (numbers.size() == 2) numbers.push_back(0);
  return numbers;
}

/// Only a page, an empty file or a stream may be written over.
void require_room_for_page(const fs::path& page, const RecordedProgram& program) {
  if (support::is_stream(page)) return;
  if (fs::is_directory(page)) throw std::runtime_error(page.string() + " is a folder");
  const fs::path real = fs::weakly_canonical(page);
  const std::string extension = support::lowercase(real.extension().string());
  const auto is_it = [&](const std::string& file) {
    std::error_code ignored;
    return !file.empty() &&
           (fs::equivalent(file, page, ignored) || fs::weakly_canonical(file) == real);
  };
  constexpr std::array of_sources{".cu", ".cuh", ".cpp", ".cc", ".cxx", ".c", ".h", ".hpp", ".py"};
  const bool is_other_file = fs::exists(page) && !fs::is_empty(page) &&
                             !extension.starts_with(".htm") &&
                             !support::read_file(page).starts_with("<!doctype html>");
  if (is_other_file || std::ranges::count(of_sources, extension) > 0 ||
      std::ranges::any_of(program.subject_options.files, is_it)) {
    throw std::runtime_error(fmt::format(
        "the page would take the place of {}, which is no page. Name another, as in -o replay.html",
        page.string()));
  }
  if (is_it(program.run_options.report_file))
    throw std::runtime_error("-o and --report name the same file");
}

class Trace : public Command {
  void declare(Options& options) override {
    program_.declare(options);
    options.add("-o,--output", page_, "The page to write: build/replay.html unless you say");
    options.add("--block", blocks_, "Show this block, as 3 or 1,2. Repeat it for several")
        .one_value_each = true;
    options.add("--launch", launches_, "Show this launch, counted from 1. Repeat it for several")
        .one_value_each = true;
  }

  ExitCode run() override {
    if (page_.empty()) page_ = shown_path(course_root() / "build" / "replay.html");
    require_room_for_page(page_, program_);
    json request = first_request();
    if (const ExitCode built = program_.build(); built != ExitCode::pass) return built;

    RecordedRun recorded = program_.run(request, RecordedProgram::Output::shown);
    const RunVerdict verdict = recorded.verdict;
    const ExitCode code = program_.is_lesson() ? ExitCode::pass : program_.conclude(verdict);
    if (verdict.ending != model::Ending::time_limit && aim_at_mistakes(request, recorded)) {
      tell("running it again, to record the blocks with findings.");
      recorded = program_.run(request, RecordedProgram::Output::hidden);
    }
    if (code == ExitCode::pass || !verdict.findings.empty()) require_chosen_steps(recorded);

    const json recording = recording_of(program_, recorded, verdict);
    support::write_file(page_, replay_page(recording), false);
    for (const json& remark : recording["remarks"]) tell(remark);
    tell("open this in a browser: " + page_);
    return verdict.code == ExitCode::not_simulated ? verdict.code : code;
  }

  [[nodiscard]] json first_request() const {
    json request{{"job", "trace"},
                 {"blocks", json::array()},
                 {"launches", json::array()},
                 {"mistakes", json::array()}};
    for (const auto& block : blocks_)
      request["blocks"].push_back(read_numbers("--block", block, 3));
    for (const auto& launch : launches_)
      request["launches"].push_back(read_numbers("--launch", launch, 1)[0]);
    return request;
  }

  /// True if the first run may have left out a step that a finding is about.
  bool aim_at_mistakes(json& request, const RecordedRun& first) const {
    constexpr std::size_t most_mistakes = 16;
    const json& chosen = request["launches"];
    json with_mistakes = json::array();
    bool is_cut = false;
    for (const json& message : first.messages) {
      if (!message.contains("launch")) continue;
      const json& launch = message["launch"];
      if (!chosen.empty() && std::ranges::count(chosen, launch["number"]) == 0) continue;
      for (json mistake : launch["mistakes"]) {
        if (request["mistakes"].size() == most_mistakes) break;
        mistake["launch"] = launch["number"];
        request["mistakes"].push_back(mistake);
        with_mistakes.push_back(launch["number"]);
        is_cut = is_cut || launch["has_gap"] || (blocks_.empty() && launch["blocks_left_out"] != 0);
      }
    }
    if (chosen.empty()) request["launches"] = with_mistakes;
    return is_cut;
  }

  void require_chosen_steps(const RecordedRun& recorded) const {
    const auto has_steps = [](const json& message) {
      return message.contains("launch") && !message["launch"]["steps"].empty();
    };
    if ((blocks_.empty() && launches_.empty()) || std::ranges::any_of(recorded.messages, has_steps))
      return;
    throw std::runtime_error(
        fmt::format("the run has no such {}. Blocks count from 0, and launches from 1",
                    blocks_.empty()     ? "launch"
                    : launches_.empty() ? "block"
                                        : "block in such a launch"));
  }

  RecordedProgram program_;
  std::string page_;
  std::vector<std::string> blocks_, launches_;
};

const Registration<Trace> trace_command("trace", "Write a page that replays a run, step by step");

}  // namespace
}  // namespace course::cli
