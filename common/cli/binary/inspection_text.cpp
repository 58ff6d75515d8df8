#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "binary/names.hpp"
#include "cli/binary/columns.hpp"
#include "cli/binary/inspection.hpp"
#include "cli/terminal.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

constexpr std::size_t most_images_listed = 24;
constexpr std::size_t most_kernels_listed = 4;

std::string kernels_cell(const Inspection& inspection, const std::vector<std::string>& symbols,
                         bool everything) {
  std::set<std::string> names;
  for (const auto& symbol : symbols) {
    const std::string& name = inspection.names.at(symbol);
    names.insert(everything || name == symbol ? name : binary::plain_name(name));
  }
  if (names.empty()) return "none";
  if (!everything && (names.size() > most_kernels_listed || names.size() < symbols.size())) {
    return support::counted(symbols.size(), "kernel");
  }
  return support::join({names.begin(), names.end()}, everything ? "; " : ", ");
}

std::string stored_cell(const binary::Image& image) {
  if (image.compression == binary::Compression::none) return "as is";
  return fmt::format("{} ({})", support::byte_size(image.stored.size()),
                     binary::to_string(image.compression));
}

std::string origin_of(const binary::Fatbin& fatbin) {
  if (fatbin.device_linked) return ", made by the device link";
  std::string origin = fatbin.member;
  for (const auto& image : fatbin.images) {
    if (origin.empty()) origin = image.source_name;
  }
  if (!origin.empty()) origin = ", from " + support::trim(support::printable(origin));
  return fatbin.link_input ? origin + ", an input of the device link" : origin;
}

std::string list_each_image(const Inspection& inspection, bool everything) {
  const auto& fatbins = inspection.binary.fatbins;
  std::map<std::size_t, std::vector<Cells>> tables;
  for (const auto& [image, fatbin, kernels] : inspection.images) {
    auto& rows = tables[fatbin];
    if (rows.empty()) rows.push_back({"image", "kind", "size", "stored", "kernels"});
    std::string kind(binary::to_string(image.kind));
    if (image.kind == binary::ImageKind::ptx) kind += " " + image.ptx_version.name();
    if (image.debug) kind += ", -G";
    rows.push_back({image.name(), kind, support::byte_size(image.size), stored_cell(image),
                    image.kind == binary::ImageKind::lto_ir
                        ? "not known"
                        : kernels_cell(inspection, kernels, everything)});
  }
  std::string text;
  for (const auto& [index, rows] : tables) {
    text += '\n';
    if (fatbins.size() > 1 || !fatbins[index].member.empty()) {
      text += fmt::format("Fatbin {}{}\n", index + 1, origin_of(fatbins[index]));
    }
    text += in_columns(rows);
  }
  return text;
}

std::string sum_up_images(const Inspection& inspection) {
  struct Total {
    std::size_t images = 0;
    std::size_t size = 0;
    std::size_t stored = 0;
    std::size_t kernels = 0;
  };
  std::map<std::pair<binary::ImageKind, binary::Architecture>, Total> totals;
  for (const auto& [image, fatbin, kernels] : inspection.images) {
    Total& total = totals[{image.kind, image.architecture}];
    ++total.images;
    total.size += image.size;
    total.stored += image.stored.size();
    total.kernels += kernels.size();
  }
  std::vector<Cells> rows{{"image", "kind", "count", "size", "stored", "kernels"}};
  for (const auto& [key, total] : totals) {
    const binary::Image image{.kind = key.first, .architecture = key.second};
    rows.push_back({image.name(), std::string(binary::to_string(image.kind)),
                    std::to_string(total.images), support::byte_size(total.size),
                    support::byte_size(total.stored), std::to_string(total.kernels)});
  }
  return fmt::format("\n{}  These are totals. --all lists each image.\n", in_columns(rows));
}

std::string runs_cell(const binary::Selection& selection) {
  if (!selection.image) return "nothing";
  return selection.image->name() + (selection.needs_jit() ? " JIT" : "");
}

std::string list_outlooks(const Inspection& inspection) {
  std::vector<Cells> rows{{"GPU", "", "runs", "why"}};
  std::set<binary::LoadError> errors;
  bool runs_in_part = false;
  for (const auto& [gpu, choices] : inspection.outlooks) {
    for (const auto& choice : choices) {
      const bool is_first = &choice == choices.data();
      const std::string share =
          choices.size() > 1 ? support::counted(choice.modules, "fatbin") + ": " : "";
      rows.push_back({is_first ? gpu.device : "", is_first ? gpu.name : "",
                      runs_cell(choice.selection), share + choice.selection.reason});
      if (choice.selection.image) continue;
      errors.insert(choice.selection.error);
      runs_in_part |= std::ranges::any_of(
          choices, [](const SharedChoice& other) { return other.selection.image.has_value(); });
    }
  }
  if (rows.size() == 1) return "\nNo GPU loads any of it: it still needs a device link.\n";
  std::vector<std::string> names;
  for (const auto error : errors) names.emplace_back(binary::to_string(error));
  auto note = "Where nothing runs, a launch gives " + support::join(names, " or ") + ".";
  if (runs_in_part) {
    note += " Only the kernels of those fatbins fail. A library may never launch them on that GPU.";
  }
  return '\n' + in_columns(rows) + (names.empty() ? "" : '\n' + support::wrap(note));
}

}  // namespace

std::string inspection_as_text(const Inspection& inspection, bool everything) {
  std::string text = fmt::format("{}: {}, {}", Style().bold(support::printable(inspection.file)),
                                 binary::to_string(inspection.binary.kind),
                                 support::byte_size(inspection.file_bytes));
  if (inspection.images.empty()) return text + ", with no device code\n";

  std::size_t stored = 0;
  for (const auto& found : inspection.images) stored += found.image.stored.size();
  text += fmt::format(", with {} in {}\n", support::counted(inspection.images.size(), "image"),
                      support::byte_size(stored));
  const bool lists_each = everything || inspection.images.size() <= most_images_listed;
  text += lists_each ? list_each_image(inspection, everything) : sum_up_images(inspection);
  return text + list_outlooks(inspection);
}

}  // namespace course::cli
