#include "views/finding.hpp"

#include <fmt/format.h>

#include "support/excerpt.hpp"
#include "support/files.hpp"

namespace course::views {
namespace {

std::string quoted_line(const model::Location& location, const SourceTexts& texts) {
  const auto kept = texts.find(location.file);
  const std::string excerpt = kept != texts.end()
                                  ? support::text_excerpt(kept->second, location.line)
                                  : support::source_excerpt(location.file, location.line);
  return excerpt.empty() ? "" : "\n" + excerpt;
}

std::string headline(const model::Diagnostic& diagnostic) {
  if (diagnostic.severity() == model::Severity::remark) return "note: " + diagnostic.message;
  return fmt::format("{}{}: {}", diagnostic.severity() == model::Severity::note ? "note: " : "",
                     model::name(diagnostic.kind), diagnostic.message);
}

}  // namespace

std::string at_location(const model::Location& location, std::string_view message,
                        const SourceTexts& texts) {
  if (location.line == 0) return std::string(message);
  const std::string_view first = message.substr(0, message.find('\n'));
  return fmt::format("{}:{}: {}{}{}", location.file, location.line, first,
                     quoted_line(location, texts), message.substr(first.size()));
}

std::string describe(const model::Diagnostic& finding, const SourceTexts& texts) {
  const model::Location main = finding.locations.empty() ? model::Location{} : finding.locations[0];
  std::string text = at_location(main, headline(finding), texts);
  for (const auto& other : finding.locations) {
    if (other == main || other.line == 0) continue;
    if (other.file != main.file) text += fmt::format("\nand {}:{}:", other.file, other.line);
    text += quoted_line(other, texts);
  }
  for (const auto& sentences : {finding.detail, finding.cure}) {
    if (!sentences.empty()) text += "\n" + sentences;
  }
  return text;
}

std::string explaining_notes(const std::vector<model::Diagnostic>& notes) {
  std::string text;
  for (const model::Diagnostic& note : notes) {
    if (note.severity() == model::Severity::note) text += "\n\n" + describe(note);
  }
  return text;
}

}  // namespace course::views
