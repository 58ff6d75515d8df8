#include "sim/compile/source_lines.hpp"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <string_view>

#include "toolchain/headers.hpp"

namespace course::sim {
namespace {

bool has_any(std::string_view path, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts,
                             [&](std::string_view part) { return path.find(part) != path.npos; });
}

}  // namespace

Site site_of(const ptx::Module& module, const ptx::Function& function, int position) {
  Site site{.system = true};
  // nvcc -G gives some constructors no lines at all.
  site.library = position < 0 &&
                 has_any(function.name, {"N18cooperative_groups", "N3cub", "N6thrust", "N4cuda"});
  // The bound ends a chain that damaged PTX has made circular.
  for (std::size_t depth = 0; position >= 0 && depth < function.positions.size(); ++depth) {
    const ptx::SourcePosition& here = function.positions[position];
    position = here.inlined_at;
    if (static_cast<std::size_t>(here.file) >= module.files.size()) continue;
    const std::string& file = module.files[here.file];
    site.library = site.library || toolchain::is_library_header(file);
    site.location = {std::filesystem::path(file).lexically_normal(), here.line};
    site.system = toolchain::is_system_header(file);
    if (!site.system && here.line != 0) break;
  }
  return site;
}

}  // namespace course::sim
