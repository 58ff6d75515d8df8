#include "debugger/session/sources.hpp"

#include <set>

#include "binary/compatibility.hpp"
#include "binary/container.hpp"
#include "binary/executable_ptx.hpp"
#include "binary/gpus.hpp"
#include "debugger/error.hpp"
#include "model/environment.hpp"
#include "support/cache.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::debugger {

Sources::Sources(const Target& target) : target_(target) {
  const binary::Gpu& gpu = *binary::find_gpu(*target.process.environment.at(model::env::gpu));
  const binary::Binary program = binary::read_binary(target.process.argv.at(0));
  for (const auto& fatbin : binary::modules_of(program)) {
    const auto image = binary::select_image(fatbin, gpu.architecture).image;
    if (!image) continue;
    for (auto& ptx : binary::executable_ptx(fatbin, *image))
      pointers_.push_back(&modules_.emplace_back(std::move(ptx.text)));
  }
}

std::vector<const Spot*> Sources::find(const Where& where) const {
  std::vector<const Spot*> found;
  for (const Module& module : modules_)
    std::ranges::copy(find_spots(module, where), std::back_inserter(found));
  return found;
}

model::Location Sources::first_kernel() const {
  model::Location first;
  for (const Spot* spot : find({any_kernel})) {
    if (!spot->is_system && (first.line == 0 || spot->location() < first)) first = spot->location();
  }
  return first;
}

std::string Sources::file_named(const std::string& name) const {
  for (const Module& module : modules_) {
    for (const std::string& file : module.ptx().files) {
      std::error_code ignored;
      if (is_same_file(file, name) ||
          std::filesystem::equivalent(with_real_paths(file), name, ignored))
        return file;
    }
  }
  throw Error("No source file named {} has device code.", name);
}

std::vector<std::string> Sources::names() const {
  std::set<std::string> names;
  for (const Module& module : modules_) {
    for (const Variable& global : module.info().globals) names.insert(qualified_name(global.name));
    std::set<const void*> seen;
    for (const auto& [symbol, spots] : module.spots()) {
      for (const Spot& spot : spots) {
        if (spot.is_system || spot.scope == nullptr || !seen.insert(spot.scope).second) continue;
        const std::string function = qualified_name(spot.scope->function().symbol);
        names.insert({function.substr(0, function.find('<')), file_name(*spot.file)});
        for (const Variable& variable : spot.scope->variables) names.insert(variable.name);
      }
    }
  }
  return {names.begin(), names.end()};
}

std::string Sources::with_real_paths(const std::string& text) const {
  if (!target_.is_lesson()) return text;
  return support::replace_entry_paths(text, target_.cache_folder,
                                      target_.answer_folder.string() + "/");
}

const std::vector<std::string>& Sources::lines_of(const std::string& file) {
  const auto [entry, added] = lines_.try_emplace(file);
  for (const std::string& path : {file, with_real_paths(file)}) {
    std::error_code ignored;
    if (added && entry->second.empty() && std::filesystem::is_regular_file(path, ignored))
      entry->second = support::lines_of(support::normalize_text(support::read_file(path)));
  }
  return entry->second;
}

std::string file_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace course::debugger
