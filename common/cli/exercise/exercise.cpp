#include "cli/exercise/exercise.hpp"

#include "binary/gpus.hpp"
#include "cli/exercise/toml_file.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

std::vector<std::string> sources_in(const fs::path& folder) {
  std::vector<std::string> sources;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const auto extension = entry.path().extension();
    if (extension == ".cu" || extension == ".cpp") sources.push_back(entry.path().filename());
  }
  std::ranges::sort(sources);
  return sources;
}

std::vector<Need> needs_in(const toml::node* list) {
  std::vector<Need> needs;
  for (const std::string& name : toml_file::texts(list)) {
    const auto need = std::ranges::find(known_needs(), name, &Need::name);
    if (need == known_needs().end()) {
      std::vector<std::string> names;
      for (const Need& known : known_needs()) names.emplace_back(known.name);
      toml_file::reject(list->source(), fmt::format("`needs` takes {}, and not `{}`",
                                                    support::listed(names), name));
    }
    needs.push_back(*need);
  }
  return needs;
}

}  // namespace

std::string Exercise::label() const { return kind + ' ' + id; }

std::string Exercise::heading() const { return support::capitalized(label()) + ": " + title; }

Exercise load_exercise(const ExerciseLayout& layout, const fs::path& settings_file) {
  using toml_file::text;
  using toml_file::texts;
  Exercise exercise{layout};
  const auto settings = toml_file::read(settings_file);
  toml_file::allow_keys(settings, {"title", "editable", "sources", "architectures", "flags_file",
                                   "nvcc_flags", "rdc", "needs", "device", "steps", "time_limit"});
  exercise.title = text(settings.get("title"));
  exercise.editable = texts(settings.get("editable"));
  exercise.sources = settings.contains("sources") ? texts(settings.get("sources"))
                                                  : sources_in(exercise.starter_folder);
  const bool has_list = fs::exists(exercise.starter_folder / "architectures.txt");
  exercise.architectures = text(settings.get("architectures"), has_list ? "architectures.txt" : "");
  exercise.flags_file = text(settings.get("flags_file"));
  exercise.nvcc_flags = texts(settings.get("nvcc_flags"));
  exercise.rdc = settings["rdc"].value_or(false);
  exercise.needs = needs_in(settings.get("needs"));
  exercise.device = text(settings.get("device"), binary::default_gpu().architecture.sm_name());
  exercise.steps = texts(settings.get("steps"));
  exercise.time_limit = settings["time_limit"].value_or(exercise.time_limit);

  if (exercise.title.empty() || exercise.editable.empty()) {
    toml_file::reject(settings.source(),
                      "a " + layout.kind + " needs a `title` and `editable` files");
  }
  if (binary::find_gpu(exercise.device) == nullptr) {
    toml_file::reject(settings.source(), "`device` must be one of " + binary::gpu_choices());
  }
  return exercise;
}

}  // namespace course::cli
