#include "device/base/report.hpp"

#include "device/base/driver_words.hpp"
#include "model/exit_code.hpp"
#include "model/not_simulated.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "views/finding.hpp"
#include "views/profile.hpp"
#include "views/progress.hpp"
#include "views/report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

namespace course::device {
namespace {

using model::DiagnosticKind;
using model::Ending;
using model::ExitCode;
using sim::FindingKind;

constexpr std::size_t max_findings = 100;
constexpr std::size_t max_notes = 100;

/// Two findings of the same kind on the same lines are one mistake, and get the same identity.
std::string identity_of(const sim::Finding& finding) {
  std::string identity(sim::name(finding.kind));
  for (const auto& location : std::set(finding.locations.begin(), finding.locations.end())) {
    identity += fmt::format(" {}:{}", location.file, location.line);
  }
  return finding.locations.empty() ? identity + finding.message : identity;
}

/// Its locations, less those that are unknown or repeated.
std::vector<sim::Location> known_lines(const model::Diagnostic& diagnostic) {
  std::vector<sim::Location> known;
  for (const auto& location : diagnostic.locations) {
    if (location.line != 0 && std::ranges::count(known, location) == 0) known.push_back(location);
  }
  return known;
}

Cause cause_of(FindingKind kind) {
  return kind == FindingKind::out_of_bounds     ? Cause::size
         : kind == FindingKind::use_after_free  ? Cause::lifetime
         : kind == FindingKind::invalid_pointer ? Cause::pointer
                                                : Cause::other;
}

[[noreturn]] void leave_process(ExitCode code) {
  std::fflush(nullptr);
  _exit(status_of(code));
}

}  // namespace

std::string at(const sim::Location& location) {
  return location.line == 0 ? "" : " at " + sim::to_string(location);
}

Report::Report(const Settings& settings) : settings_(settings) { save(Ending::running); }

bool Report::is_after_effect(const sim::Finding& finding) const {
  return (finding.kind == FindingKind::uninitialized && damage.data) ||
         damage.failed.contains(cause_of(finding.kind));
}

void Report::add(sim::Finding finding) {
  for (const auto& review : reviewers_) review(finding);
  finding.locations = known_lines(finding);
  if (is_after_effect(finding) || findings_.size() == max_findings) return;
  if (!seen_.insert(identity_of(finding)).second) return;

  damage.data = damage.data || finding.kind == FindingKind::missing_wait ||
                finding.kind == FindingKind::invalid_pointer ||
                finding.kind == FindingKind::use_after_free;
  if (const Cause cause = cause_of(finding.kind); cause != Cause::other) damage.found.insert(cause);
  fit_words_to_api(finding);
  if (!settings_.quiet) print("\n" + views::describe(finding, sources_) + "\n");
  if (finding.locations.empty()) {
    note({DiagnosticKind::no_line_numbers, "Build with nvcc -g -lineinfo to see the line."});
  }
  findings_.push_back(std::move(finding));
  save(Ending::running);
  if (findings_.size() == max_findings) {
    note({DiagnosticKind::too_many_findings, "Further findings are not shown."});
  }
}

void Report::note(model::Diagnostic note) {
  note.locations = known_lines(note);
  const bool is_remark = note.severity() == model::Severity::remark;
  const std::string identity = "note " + note.message + (is_remark ? "" : identity_of(note));
  if (notes_.size() == max_notes || !seen_.insert(identity).second) return;
  fit_words_to_api(note);
  if (!settings_.quiet) print((is_remark ? "" : "\n") + views::describe(note, sources_) + "\n");
  notes_.push_back(std::move(note));
  save(Ending::running);
}

void Report::add_profiles(std::vector<estimate::KernelProfile> kernels) {
  kernels_ = std::move(kernels);
  if (!kernels_.empty()) print(views::describe_profile(kernels_, sources_));
}

void Report::withdraw(const model::Diagnostic& note) {
  const std::vector<sim::Location> lines = known_lines(note);
  std::erase_if(notes_, [&](const model::Diagnostic& kept) {
    return kept.kind == note.kind && kept.locations == lines;
  });
}

void Report::review_findings(std::function<void(sim::Finding&)> reviewer) {
  reviewers_.push_back(std::move(reviewer));
}

std::string Report::keep_source(const std::string& name, std::string text) {
  const auto is_free = [&](const std::filesystem::path& path) {
    if (const auto kept = sources_.find(path); kept != sources_.end()) return kept->second == text;
    std::error_code ignored;
    if (!is_regular_file(path, ignored)) return true;
    // A program may read its source from a file, and add a line's end or a zero to it.
    return access(path.c_str(), R_OK) == 0 &&
           support::trim(support::read_file(path)) == support::trim(text);
  };
  // NVRTC takes the name for a path from the working directory.
  std::error_code no_folder;
  const std::filesystem::path folder = std::filesystem::current_path(no_folder);
  std::string kept_as = name;
  if (!is_free(folder / name)) {
    kept_as = fmt::format("string-{:08x}/{}", std::uint32_t(std::hash<std::string>{}(text)),
                          std::filesystem::path(name).filename().string());
  }
  sources_[folder / kept_as] = std::move(text);
  return kept_as;
}

void Report::note_call_through(const Api& api) {
  last_called_driver_ = api.is_driver;
  has_called_runtime_ = has_called_runtime_ || !api.is_driver;
}

void Report::fit_words_to_api(model::Diagnostic& diagnostic) const {
  if (!last_called_driver_) return;
  // In a program that mixes the two, a name outside the cure may be that of the call at fault.
  if (has_called_runtime_ && diagnostic.kind == DiagnosticKind::leak) return;
  diagnostic.cure = in_driver_words(diagnostic.cure);
  // A kernel calls the runtime, whichever API has launched it.
  if (has_called_runtime_ || diagnostic.culprit) return;
  diagnostic.message = in_driver_words(diagnostic.message);
  diagnostic.detail = in_driver_words(diagnostic.detail);
}

void Report::print(std::string_view text) {
  if (ftrylockfile(stdout) == 0) {
    std::fflush(stdout);
    funlockfile(stdout);
  }
  std::string safe = support::printable(text);
  if (isatty(STDERR_FILENO) != 0) safe = support::wrap(safe);
  std::fwrite(safe.data(), 1, safe.size(), stderr);
}

void Report::forget() {
  const bool was_empty = findings_.empty() && notes_.empty();
  findings_.clear();
  notes_.clear();
  seen_.clear();
  damage = {};
  if (!was_empty) save(Ending::running);
}

int Report::close(int status) {
  save(Ending::exit);
  if (settings_.quiet || findings_.empty()) return status;
  print(fmt::format("\nThe simulator found {}.\n", support::counted(findings_.size(), "mistake")));
  return status == 0 ? status_of(ExitCode::wrong) : status;
}

void Report::end_at_finding() {
  save(Ending::finding);
  if (!settings_.quiet) print("\nThe program cannot go on from there.\n");
  leave_process(ExitCode::wrong);
}

void Report::end_at(const sim::Finding& finding) {
  if (is_after_effect(finding)) {
    note({DiagnosticKind::after_effect,
          fmt::format("As a result, {}{}.", finding.message, at(finding.locations.at(0))),
          finding.locations});
  }
  add(finding);
  end_at_finding();
}

void Report::end_unsupported(const std::string& what) {
  save(Ending::unsupported, model::not_simulated(what));
  if (!settings_.quiet)
    print(fmt::format("\n{}\n{}\n", model::not_simulated(what), model::no_mistake_of_yours));
  leave_process(ExitCode::not_simulated);
}

void Report::end_stopped(const std::string& where, int signal) {
  save(Ending::stopped, where);
  if (!settings_.quiet) print("\n" + where + "\n");
  if (signal != 0) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    std::signal(signal, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(signal);
  }
  _exit(status_of(ExitCode::wrong));
}

void Report::end_on_request(const std::string& where, int signal) {
  const std::string when = signal == 0
                               ? fmt::format("At the time limit of {} s, ", settings_.time_limit)
                               : "When the program was stopped, ";
  if (measure_progress) progress_ = measure_progress();
  const std::string how_far = progress_ ? views::describe(*progress_) : "";
  end_stopped(when + where + (how_far.empty() ? "" : "\n" + how_far), signal);
}

void Report::save(Ending ending, const std::string& message) {
  if (settings_.report_file.empty()) return;
  try {
    support::write_file(
        settings_.report_file,
        views::report_json({ending, message, findings_, notes_, progress_, kernels_}), false);
  } catch (const std::exception& error) {
    if (seen_.insert("unsaved").second) {
      print(fmt::format("The simulator cannot save its report: {}\n", error.what()));
    }
  }
}

}  // namespace course::device
