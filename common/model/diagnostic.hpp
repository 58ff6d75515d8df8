/// @file
/// What the simulator has to say about a program. Code decides by a diagnostic's kind and facts,
/// and never by its words.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/location.hpp"

namespace course::model {

enum class Severity : std::uint8_t {
  finding,  ///< A certain mistake. It fails the run.
  note,     ///< Legal, but probably not meant. It changes no exit code and no score.
  remark,   ///< Says how to read the run, and explains no failure. It is listed among the notes.
};

enum class DiagnosticKind : std::uint8_t {
  out_of_bounds,
  misaligned,
  invalid_pointer,
  use_after_free,
  uninitialized,
  race,
  sync,
  missing_wait,
  api_error,
  leak,

  non_finite,
  aliasing,
  api_misuse,
  timing,
  unwritten_copy,
  host_crash,
  after_effect,
  output_dropped,

  simulated_time,
  no_line_numbers,
  too_many_findings,
  check_cut_short,
  simulated_rounding,
};

struct KindDescription {
  DiagnosticKind kind;
  std::string_view name;  ///< As in reports
  Severity severity;
};

inline constexpr auto diagnostic_kinds = std::to_array<KindDescription>({
    {DiagnosticKind::out_of_bounds, "out-of-bounds", Severity::finding},
    {DiagnosticKind::misaligned, "misaligned", Severity::finding},
    {DiagnosticKind::invalid_pointer, "invalid-pointer", Severity::finding},
    {DiagnosticKind::use_after_free, "use-after-free", Severity::finding},
    {DiagnosticKind::uninitialized, "uninitialized", Severity::finding},
    {DiagnosticKind::race, "race", Severity::finding},
    {DiagnosticKind::sync, "sync", Severity::finding},
    {DiagnosticKind::missing_wait, "missing-wait", Severity::finding},
    {DiagnosticKind::api_error, "api-error", Severity::finding},
    {DiagnosticKind::leak, "leak", Severity::finding},
    {DiagnosticKind::non_finite, "non-finite", Severity::note},
    {DiagnosticKind::aliasing, "aliasing", Severity::note},
    {DiagnosticKind::api_misuse, "api-misuse", Severity::note},
    {DiagnosticKind::timing, "timing", Severity::note},
    {DiagnosticKind::unwritten_copy, "unwritten-copy", Severity::note},
    {DiagnosticKind::host_crash, "host-crash", Severity::note},
    {DiagnosticKind::after_effect, "after-effect", Severity::note},
    {DiagnosticKind::output_dropped, "output-dropped", Severity::note},
    {DiagnosticKind::simulated_time, "simulated-time", Severity::remark},
    {DiagnosticKind::no_line_numbers, "no-line-numbers", Severity::remark},
    {DiagnosticKind::too_many_findings, "too-many-findings", Severity::remark},
    {DiagnosticKind::check_cut_short, "check-cut-short", Severity::remark},
    {DiagnosticKind::simulated_rounding, "simulated-rounding", Severity::remark},
});

constexpr const KindDescription& description_of(DiagnosticKind kind) {
  return *std::ranges::find(diagnostic_kinds, kind, &KindDescription::kind);
}

/// The name in reports, such as "out-of-bounds".
constexpr std::string_view name(DiagnosticKind kind) { return description_of(kind).name; }

/// The first thread that made a mistake, and how many made it in all.
struct Culprit {
  std::string kernel;
  Dim3 block, thread;
  std::uint64_t threads = 1;
};

struct Diagnostic {
  DiagnosticKind kind{};
  std::string message;              ///< One line: what happened.
  std::vector<Location> locations;  ///< The lines at fault, the main one first.
  std::string detail;               ///< Which thread and which buffer, in sentences.
  std::string cure;                 ///< What usually fixes it.
  std::optional<Culprit> culprit;
  bool is_endless_wait = false;  ///< A thread spins on a value that no other thread can change.
  /// Its kind is that of a finding, but correct programs do this too: they hold memory until they
  /// exit, or make a call that they expect to fail.
  bool is_only_a_note = false;

  [[nodiscard]] Severity severity() const {
    return is_only_a_note ? Severity::note : description_of(kind).severity;
  }
};

}  // namespace course::model
