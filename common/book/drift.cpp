#include "book/drift.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "book/excerpt.hpp"
#include "book/page_text.hpp"
#include "book/sources.hpp"
#include "book/transcript.hpp"
#include "cli/exercise/grade.hpp"
#include "cli/exercise/variants.hpp"
#include "cli/exercise/verdict.hpp"
#include "cli/lesson/catalog.hpp"
#include "cli/places.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::book {
namespace fs = std::filesystem;
namespace {

bool has_heading(const fs::path& page, const std::string& anchor) {
  return std::ranges::any_of(read_markdown(page), [&](const Passage& passage) {
    return !passage.is_code && std::ranges::any_of(passage.lines, [&](const std::string& line) {
      return anchor_of(heading_of(line)) == anchor;
    });
  });
}

cli::Answer answer_named(const cli::Lesson& lesson, const std::string& name) {
  for (const auto& variant : cli::read_variants(lesson)) {
    if (variant.name == name) return variant.answer;
  }
  throw std::runtime_error(fmt::format("{} has no answer named `{}`", lesson.label(), name));
}

// What `make lesson-NN` would print if this were the learner's answer.
std::string verdict_on(const cli::Lesson& lesson, cli::Answer answer) {
  answer.shown_folder = fmt::format("lessons/{}/", lesson.name);
  const auto result = cli::grade(lesson, answer, {});
  return fmt::format("{}{}{}",
                     cli::format_checks(result, {.command = "scripts/course " + lesson.label(),
                                                 .why_command = "scripts/course why " + lesson.id}),
                     cli::format_tally(result, cli::Style::plain()),
                     result.passed() ? "" : " Stuck? make hint-" + lesson.id);
}

class PageCheck {
 public:
  PageCheck(fs::path page, std::optional<cli::Lesson> lesson, const DriftOptions& options)
      : page_(std::move(page)), lesson_(std::move(lesson)), options_(options) {}

  DriftReport run() {
    for (const auto& passage : read_markdown(page_)) {
      try {
        passage.is_code ? check_block(passage) : check_links(passage);
      } catch (const std::runtime_error& error) {
        report_.drifts.push_back({passage.line, error.what()});
      }
    }
    run_transcripts(transcripts_, lesson_);
    for (const auto& transcript : transcripts_) judge(transcript);
    std::ranges::stable_sort(report_.drifts, {}, &Drift::line);
    return report_;
  }

 private:
  void check_block(const Passage& block) {
    if (block.mark == "file") {
      check_file(block);
    } else if (block.mark == "run") {
      transcripts_.push_back(parse_transcript(block));
    } else if (block.mark == "verdict") {
      check_verdict(block);
    } else if (block.mark == "replay") {
      check_replay(block);
    } else if (block.mark == "unchecked" && !block.argument.empty()) {
      ++report_.unchecked;
    } else if (block.mark != "diagram" && (options_.needs_marks || !block.mark.empty())) {
      throw std::runtime_error(
          "this block needs a mark: file, run, verdict, diagram, or unchecked with the reason");
    }
  }

  void check_file(const Passage& block) {
    ++report_.checked;
    const fs::path file = as_it_started(quoted_file(page_, block.argument));
    compare(block.line, block.lines, support::read_file(file), cli::shown_path(file), false);
  }

  // `make docs` runs the command.
  void check_replay(const Passage& block) {
    ++report_.checked;
    const std::string example = replay_arguments(support::join(block.lines, " "))[1];
    if (!leads_somewhere(example)) throw std::runtime_error("there is no file " + example);
  }

  // Outside a lesson, the mark starts with the lesson's number.
  void check_verdict(const Passage& block) {
    const auto space = block.argument.find(' ');
    const cli::Lesson lesson =
        lesson_ ? *lesson_ : cli::find_exercise(block.argument.substr(0, space));
    const cli::Answer answer =
        answer_named(lesson, lesson_ ? block.argument : block.argument.substr(space + 1));
    if (!options_.compare_output) {
      report_.skipped_verdicts.push_back(block.line);
      return;
    }
    ++report_.checked;
    Lines shown = block.lines;
    if (!shown.empty() && shown.front().starts_with("$ ")) shown.erase(shown.begin());
    compare(block.line, shown, verdict_on(lesson, answer), "the verdict", true);
  }

  void judge(const Transcript& transcript) {
    ++report_.checked;
    bool has_failed = false;
    for (const auto& [command, shown, printed, status] : transcript.exchanges) {
      has_failed |= status != 0;
      if (!status || (status != 0 && !transcript.must_fail)) {
        report_.drifts.push_back({transcript.line,
                                  status
                                      ? fmt::format("`{}` failed with status {}", command, *status)
                                      : fmt::format("`{}` never finished", command),
                                  printed});
        return;
      }
      if (options_.compare_output) {
        compare(transcript.line, shown, printed, fmt::format("what `{}` prints", command), true);
      }
    }
    if (transcript.must_fail && !has_failed) {
      report_.drifts.push_back(
          {transcript.line, "the block is marked `fails`, but nothing failed"});
    }
  }

  void compare(int line, const Lines& shown, const std::string& source, const std::string& what,
               bool show_source) {
    if (const auto stray = first_stray_line(shown, source)) {
      report_.drifts.push_back({line, fmt::format("this is not next in {}:\n    {}", what, *stray),
                                show_source ? source : ""});
    }
  }

  void check_links(const Passage& prose) {
    const Rewrite check = [&](const std::string& target) {
      if (!is_web_address(target) && !leads_somewhere(target)) {
        const auto place = std::ranges::find_if(prose.lines, [&](const std::string& line) {
          return support::contains(line, "](" + target);
        });
        report_.drifts.push_back({prose.line + static_cast<int>(place - prose.lines.begin()),
                                  fmt::format("the link to {} leads nowhere", target)});
      }
      return target;
    };
    rewrite_spans(
        support::join(prose.lines, "\n"),
        [&](const std::string& text) { return rewrite_targets(text, check); },
        [](const std::string& code) { return code; });
  }

  [[nodiscard]] bool leads_somewhere(const std::string& target) const {
    const auto hash = target.find('#');
    const fs::path file = hash == 0 ? page_ : page_.parent_path() / target.substr(0, hash);
    if (!fs::exists(file)) return false;
    return hash == std::string::npos || file.extension() != ".md" ||
           has_heading(file, target.substr(hash + 1));
  }

  fs::path page_;
  std::optional<cli::Lesson> lesson_;
  DriftOptions options_;
  std::vector<Transcript> transcripts_;
  DriftReport report_;
};

}  // namespace

DriftReport find_drift(const fs::path& page, const std::optional<cli::Lesson>& lesson,
                       const DriftOptions& options) {
  return PageCheck(page, lesson, options).run();
}

}  // namespace course::book
