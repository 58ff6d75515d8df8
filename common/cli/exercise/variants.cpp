#include "cli/exercise/variants.hpp"

#include <algorithm>
#include <iterator>
#include <random>
#include <utility>

#include "cli/exercise/toml_file.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

constexpr std::string_view wildcard = "[...]";

// Where a match of `pattern` that starts at `at` ends, or npos.
std::size_t end_of_match(std::string_view text, std::size_t at, std::string_view pattern) {
  const auto gap = pattern.find(wildcard);
  const auto piece = pattern.substr(0, gap);
  at = text.find(piece, at);
  if (at == std::string_view::npos) return at;
  if (gap == std::string_view::npos) return at + piece.size();
  return end_of_match(text, at + piece.size(), pattern.substr(gap + wildcard.size()));
}

void replace_files(const Exercise& exercise, const toml::table& entry, Files& files) {
  const toml::table* replacements = entry["files"].as_table();
  if (replacements == nullptr) return;
  for (const auto& [key, path] : *replacements) {
    const std::string name(key.str());
    if (std::ranges::count(exercise.editable, name) == 0) {
      toml_file::reject(path.source(), name + " is not editable");
    }
    files[name] = support::read_file(exercise.checks_folder / toml_file::text(&path));
  }
}

void apply_edits(const Exercise& exercise, const toml::table& entry, Files& files) {
  const toml::array* edits = entry["edits"].as_array();
  if (edits == nullptr) return;
  for (const auto& edit : *edits) {
    auto parts = toml_file::texts(&edit);
    if (parts.size() == 2) parts.insert(parts.begin(), "");
    try {
      if (parts.size() != 3) throw std::runtime_error("an edit is [old, new] or [file, old, new]");
      apply_edit(files, exercise.editable, parts[0], parts[1], parts[2]);
    } catch (const std::runtime_error& error) {
      toml_file::reject(edit.source(), error.what());
    }
  }
}

void read_expectation(const toml::table& entry, Variant& variant) {
  variant.check = toml_file::text(entry.get("check"));
  variant.says = toml_file::texts(entry.get("says"));
  variant.passes = toml_file::texts(entry.get("passes"));
  variant.fails = toml_file::texts(entry.get("fails"));
  if (!variant.right && (variant.check.empty() || variant.says.empty())) {
    toml_file::reject(entry.source(), "a wrong answer needs `check` and `says`");
  }
}

}  // namespace

void apply_edit(Files& files, const std::vector<std::string>& editable, const std::string& file,
                const std::string& old_text, const std::string& new_text) {
  const std::string start = old_text.substr(0, old_text.find(wildcard));
  std::vector<std::pair<std::string*, std::size_t>> places;
  for (const auto& name : editable) {
    if (!file.empty() && name != file) continue;
    std::string& text = files.at(name);
    for (auto at = text.find(start); at != std::string::npos; at = text.find(start, at + 1)) {
      if (end_of_match(text, at, old_text) != std::string::npos) places.emplace_back(&text, at);
    }
  }
  if (places.size() != 1) {
    throw std::runtime_error(fmt::format("`{}` must occur once, but occurs {}", old_text,
                                         support::counted(places.size(), "time")));
  }
  const auto [text, at] = places.front();
  text->replace(at, end_of_match(*text, at, old_text) - at, new_text);
}

std::size_t keep_sample(std::vector<Variant>& variants, std::size_t count, std::uint64_t seed) {
  const auto others = std::ranges::find_if(variants, [](const Variant& variant) {
    return variant.name != "solution" && variant.name != "starter";
  });
  std::vector<Variant> kept(variants.begin(), others);
  std::sample(others, variants.end(), std::back_inserter(kept), count, std::mt19937_64(seed));
  const std::size_t left_out = variants.size() - kept.size();
  variants = std::move(kept);
  return left_out;
}

std::map<std::string, std::string> read_equivalent_mutants(const Exercise& exercise) {
  const auto path = exercise.checks_folder / "mutants.toml";
  if (!std::filesystem::exists(path)) return {};
  const auto document = toml_file::read(path);
  toml_file::allow_keys(document, {"equivalent"});
  if (document.empty()) return {};
  const toml::node& groups = *document.get("equivalent");
  if (!groups.is_array_of_tables()) toml_file::reject(groups.source(), "expected [[equivalent]]");
  std::map<std::string, std::string> reasons;
  for (const auto& node : *groups.as_array()) {
    const toml::table& group = *node.as_table();
    toml_file::allow_keys(group, {"reason", "mutants"});
    const std::string reason = toml_file::text(group.get("reason"));
    if (reason.empty()) toml_file::reject(group.source(), "equivalent mutants need a `reason`");
    for (const auto& name : toml_file::texts(group.get("mutants"))) reasons[name] = reason;
  }
  return reasons;
}

std::optional<Answer> for_one_gpu(const Exercise& exercise, Answer answer) {
  if (exercise.architectures.empty()) return std::nullopt;
  std::string& list = answer.files.at(exercise.architectures);
  for (const std::string& image : {exercise.device + 'a', exercise.device}) {
    if (std::ranges::count(support::lines_of(list), image) == 0) continue;
    list = image + '\n';
    return answer;
  }
  return std::nullopt;
}

std::vector<Variant> read_variants(const Exercise& exercise) {
  const auto document = toml_file::read(exercise.checks_folder / "answers.toml");
  toml_file::allow_keys(document, {"starter", "right", "wrong"});
  const toml::table* starter = document["starter"].as_table();
  if (starter == nullptr) toml_file::reject(document.source(), "[starter] is missing");
  toml_file::allow_keys(*starter, {"check", "says", "passes", "fails"});

  std::vector<Variant> variants{
      {.name = "solution",
       .answer = read_answer(exercise, exercise.solution_folder),
       .right = true},
      {.name = "starter", .answer = read_answer(exercise, exercise.starter_folder)}};
  read_expectation(*starter, variants.back());
  for (const auto& variant : variants) {
    if (!variant.answer.problem.empty()) throw std::runtime_error(variant.answer.problem);
  }

  // Sorted by line, so that `base` can name any answer above it.
  std::map<unsigned, std::pair<const toml::table*, bool>> entries;
  for (const bool right : {true, false}) {
    const toml::array* list = document[right ? "right" : "wrong"].as_array();
    if (list == nullptr) continue;
    for (const auto& node : *list) {
      if (!node.is_table()) toml_file::reject(node.source(), "expected [[right]] or [[wrong]]");
      entries[node.source().begin.line] = {node.as_table(), right};
    }
  }
  for (const auto& [line, place] : entries) {
    const toml::table& entry = *place.first;
    toml_file::allow_keys(entry,
                          {"name", "base", "files", "edits", "check", "says", "passes", "fails"});
    Variant variant{.name = toml_file::text(entry.get("name")), .right = place.second};
    const auto base =
        std::ranges::find(variants, toml_file::text(entry.get("base"), "solution"), &Variant::name);
    if (variant.name.empty()) toml_file::reject(entry.source(), "an answer needs a `name`");
    if (base == variants.end()) toml_file::reject(entry.source(), "`base` names no earlier answer");
    variant.answer = {.files = base->answer.files};
    replace_files(exercise, entry, variant.answer.files);
    apply_edits(exercise, entry, variant.answer.files);
    read_expectation(entry, variant);
    variants.push_back(std::move(variant));
  }
  return variants;
}

}  // namespace course::cli
