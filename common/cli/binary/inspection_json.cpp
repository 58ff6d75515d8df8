#include <nlohmann/json.hpp>

#include "cli/binary/inspection.hpp"

namespace course::cli {
namespace {

nlohmann::json image_as_json(const InspectedImage& found, const Inspection& inspection) {
  const binary::Fatbin& fatbin = inspection.binary.fatbins[found.fatbin];
  auto kernels = nlohmann::json::array();
  for (const auto& symbol : found.kernels) {
    kernels.push_back({{"name", inspection.names.at(symbol)}, {"symbol", symbol}});
  }
  const binary::Image& image = found.image;
  nlohmann::json result{{"name", image.name()},
                        {"fatbin", found.fatbin + 1},
                        {"link_input", fatbin.link_input},
                        {"bytes", image.size},
                        {"stored_bytes", image.stored.size()},
                        {"compression", binary::to_string(image.compression)},
                        {"kernels", kernels}};
  if (image.kind == binary::ImageKind::ptx) result["ptx_version"] = image.ptx_version.name();
  if (!fatbin.member.empty()) result["member"] = fatbin.member;
  return result;
}

nlohmann::json choice_as_json(const SharedChoice& choice) {
  const binary::Selection& selection = choice.selection;
  nlohmann::json result{{"image", nullptr},
                        {"jit", selection.needs_jit()},
                        {"error", nullptr},
                        {"reason", selection.reason},
                        {"fatbins", choice.modules}};
  if (selection.image) {
    result["image"] = selection.image->name();
  } else {
    result["error"] = binary::to_string(selection.error);
  }
  return result;
}

nlohmann::json outlook_as_json(const GpuOutlook& outlook) {
  auto choices = nlohmann::json::array();
  bool runs = !outlook.choices.empty();
  for (const auto& choice : outlook.choices) {
    choices.push_back(choice_as_json(choice));
    runs = runs && choice.selection.image;
  }
  return {{"device", outlook.gpu.device},
          {"name", outlook.gpu.name},
          {"runs", runs},
          {"choices", choices}};
}

}  // namespace

std::string inspection_as_json(const Inspection& inspection) {
  const binary::Binary& program = inspection.binary;
  auto images = nlohmann::json::array();
  for (const auto& found : inspection.images) {
    images.push_back(image_as_json(found, inspection));
  }
  auto gpus = nlohmann::json::array();
  for (const auto& outlook : inspection.outlooks) gpus.push_back(outlook_as_json(outlook));
  const nlohmann::json result{{"file", inspection.file},
                              {"kind", binary::to_string(program.kind)},
                              {"bytes", inspection.file_bytes},
                              {"cubins", program.names(binary::ImageKind::cubin)},
                              {"ptx", program.names(binary::ImageKind::ptx)},
                              {"lto", program.names(binary::ImageKind::lto_ir)},
                              {"images", images},
                              {"gpus", gpus}};
  // Names in a file need not be UTF-8.
  return result.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace course::cli
