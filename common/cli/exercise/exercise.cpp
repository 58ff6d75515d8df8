#include "cli/exercise/exercise.hpp"

#include <fmt/format.h>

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

std::string Exercise::why_not_on(const RealGpu& gpu) const {
  const binary::Gpu& needed = *binary::find_gpu(device);
  if (!only_on_device || gpu.architecture.number == needed.architecture.number) return {};
  return fmt::format("The {} has compute capability {}, and {} needs {}, as on the {}.", gpu.name,
                     gpu.architecture.capability(), label(), needed.architecture.capability(),
                     needed.name);
}

std::string Exercise::label() const { return kind + ' ' + id; }

std::string Exercise::heading() const { return support::capitalized(label()) + ": " + title; }

std::string Exercise::make_command() const { return "make " + kind + '-' + id; }

Exercise with_settings(Exercise exercise, const fs::path& settings_file) {
  using toml_file::text;
  using toml_file::texts;
  const auto settings = toml_file::read(settings_file);
  toml_file::allow_keys(settings, {"title", "editable", "sources", "architectures", "flags_file",
                                   "nvcc_flags", "rdc", "needs", "borrows", "device",
                                   "only_on_device", "steps", "time_limit", "topic", "level"});
  exercise.title = text(settings.get("title"));
  exercise.topic = text(settings.get("topic"));
  exercise.level = text(settings.get("level"));
  if (settings.contains("editable")) exercise.editable = texts(settings.get("editable"));
  exercise.sources = settings.contains("sources") ? texts(settings.get("sources"))
                                                  : sources_in(exercise.starter_folder);
  const bool has_list = fs::exists(exercise.starter_folder / "architectures.txt");
  exercise.architectures =
      text(settings.get("architectures"), has_list ? "architectures.txt" : exercise.architectures);
  exercise.flags_file = text(settings.get("flags_file"));
  exercise.nvcc_flags = texts(settings.get("nvcc_flags"));
  exercise.rdc = settings["rdc"].value_or(false);
  exercise.needs = needs_in(settings.get("needs"));
  exercise.borrows = texts(settings.get("borrows"));
  exercise.only_on_device = settings["only_on_device"].value_or(false);
  exercise.device = text(settings.get("device"), binary::default_gpu().architecture.sm_name());
  if (settings.contains("steps")) exercise.steps = texts(settings.get("steps"));
  exercise.time_limit = settings["time_limit"].value_or(exercise.time_limit);

  if (exercise.title.empty() || exercise.editable.empty()) {
    toml_file::reject(settings.source(),
                      "a " + exercise.kind + " needs a `title` and `editable` files");
  }
  if (binary::find_gpu(exercise.device) == nullptr) {
    toml_file::reject(settings.source(), "`device` must be one of " + binary::gpu_choices());
  }
  return exercise;
}

}  // namespace course::cli
