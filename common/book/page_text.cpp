#include "book/page_text.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "book/transcript.hpp"
#include "support/text.hpp"

namespace course::book {
namespace {

// mdBook makes a class of each word after the language, and book.css hides the button for this one.
constexpr auto without_copy_button = ",no-copy";

std::string fenced(const Lines& lines, const std::string& language, const std::string& indent) {
  const std::string fence = indent + "`````";  // Longer than any fence that a block shows.
  std::string text = fence + language + '\n';
  for (const std::string& line : lines) text += indent + line + '\n';
  return text + fence + '\n';
}

std::string commands_and_output(const Passage& block) {
  std::string text;
  Lines commands;  // Those that print nothing share a box with the next.
  const auto end_commands = [&] {
    if (!commands.empty()) text += fenced(commands, "bash,commands", block.indent);
    commands.clear();
  };
  for (const Exchange& exchange : parse_exchanges(block)) {
    for (const std::string& line : support::lines_of(exchange.command)) commands.push_back(line);
    if (support::trim(support::join(exchange.shown, "")).empty()) continue;
    end_commands();
    text += fenced(exchange.shown, std::string("text,output") + without_copy_button, block.indent);
  }
  end_commands();
  return text;
}

std::string highlighted_as(const std::string& language) {
  return language == "cuda" ? "cpp" : language;
}

std::string quotation(const Passage& block, const QuotedFile& file) {
  const bool is_whole =
      support::single_spaced(support::join(block.lines, "\n")) == support::single_spaced(file.text);
  return fmt::format("\n{}<span class=\"source\">{} [`{}`]({})</span>\n\n", block.indent,
                     is_whole ? "All of" : "A part of", file.name, file.address) +
         fenced(block.lines, highlighted_as(block.language) + (is_whole ? "" : without_copy_button),
                block.indent);
}

// course.js makes the frame as high as its page.
std::string replay_frame(const Passage& block, const PageContext& context) {
  const std::string command = support::join(block.lines, " ");
  return fenced({command}, "bash,commands", block.indent) +
         fmt::format(
             "\n<iframe class=\"replay\" title=\"A replay of the run\" src=\"{}\"></iframe>\n\n",
             context.replay_of(command));
}

std::string block_for_reading(const Passage& block, const PageContext& context) {
  if (block.mark == "file") return quotation(block, context.quoted_file(block.argument));
  if (block.mark == "replay") return replay_frame(block, context);
  if (block.language == "console") return commands_and_output(block);
  const bool is_for_reading = block.mark == "verdict" || block.mark == "diagram";
  const std::string classes = is_for_reading ? "," + block.mark + without_copy_button : "";
  return fenced(block.lines, highlighted_as(block.language) + classes, block.indent);
}

// The search splits words only at spaces and hyphens, so it would not find `y` in `f(x,y)`.
std::string with_names_apart(const std::string& code) {
  std::string spaced;
  for (std::size_t at = 0; at < code.size(); ++at) {
    spaced += code[at];
    const bool opens = std::string_view("(<[,").find(code[at]) != std::string_view::npos;
    if (opens && at + 1 < code.size() &&
        std::isalpha(static_cast<unsigned char>(code[at + 1])) != 0) {
      spaced += ' ';
    }
  }
  return spaced;
}

std::string as_code_span(const std::string& code) {
  return support::contains(code, "`") ? "`` " + code + " ``" : '`' + code + '`';
}

}  // namespace

Lines replay_arguments(const std::string& command) {
  const Lines words = support::split_words(command);
  if (words.size() < 5 || words[0] != "course" || words[1] != "trace" ||
      !words[2].starts_with("examples/") || words[3] != "-o") {
    throw std::runtime_error("a replay must start `course trace examples/FILE.cu -o PAGE.html`");
  }
  return {words.begin() + 1, words.end()};
}

std::string text_for_reading(const std::string& markdown, const PageContext& context) {
  std::string text;
  for (const Passage& passage : parse_markdown(markdown)) {
    if (passage.is_code) {
      text += block_for_reading(passage, context);
      continue;
    }
    const auto relink = [&](const std::string& prose) {
      return rewrite_targets(prose, context.address_of);
    };
    text += rewrite_spans(support::join(passage.lines, "\n"), relink, as_code_span) + '\n';
  }
  return text;
}

std::string text_for_searching(const std::string& markdown) {
  std::string text;
  bool is_folded = false;
  for (const Passage& passage : parse_markdown(markdown)) {
    Lines open;
    for (const std::string& line : passage.lines) {
      is_folded |= !passage.is_code && line.starts_with("<details");
      if (!is_folded) open.push_back(passage.is_code ? with_names_apart(line) : line);
      is_folded &= passage.is_code || !line.ends_with("</details>");
    }
    const auto same = [](const std::string& prose) { return prose; };
    const auto span = [](const std::string& code) { return as_code_span(with_names_apart(code)); };
    text += passage.is_code ? fenced(open, "text", passage.indent)
                            : rewrite_spans(support::join(open, "\n"), same, span) + '\n';
  }
  return text;
}

}  // namespace course::book
