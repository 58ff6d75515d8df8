#include "cli/source/user_sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/source/spans.hpp"
#include "cli/source/strays.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace fs = std::filesystem;
namespace {

bool is_compiled_already(const fs::path& file) {
  constexpr std::array products{".o", ".a", ".so", ".ptx", ".cubin", ".fatbin"};
  return std::ranges::count(products, file.extension().string()) > 0 ||
         support::contains(file.filename().string(), ".so.");
}

std::vector<fs::path> include_folders_in(const std::vector<std::string>& flags) {
  std::vector<fs::path> folders;
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    for (const std::string_view name : {"-I", "--include-path"}) {
      if (!flag->starts_with(name)) continue;
      const bool value_follows = *flag == name && flag + 1 != flags.end();
      const std::string list = value_follows ? flag[1] : flag->substr(name.size());
      for (const auto& folder :
           support::fields_of(list.substr(list.starts_with('=') ? 1 : 0), ",")) {
        folders.emplace_back(folder);
      }
    }
  }
  return folders;
}

// One in a string stays, since the program may print it.
std::string without_no_break_spaces(std::string_view text) {
  std::string plain;
  for (const auto& [kind, part] : spans_of(text)) {
    plain += kind == Span::Kind::code ? support::replace_all(std::string(part), "\u00A0", " ")
                                      : std::string(part);
  }
  return plain;
}

// Of all that decoding changes, compilers allow only a UTF-8 byte order mark and CRLF.
bool compiler_reads_as(std::string_view bytes, std::string_view text) {
  if (bytes.starts_with("\uFEFF")) bytes.remove_prefix(3);
  return support::replace_all(std::string(bytes), "\r\n", "\n") == text;
}

}  // namespace

UserSources::UserSources(const std::vector<std::string>& sources,
                         const std::vector<std::string>& nvcc_flags, const fs::path& scratch)
    : include_folders_(include_folders_in(nvcc_flags)) {
  for (const auto& source : sources) {
    if (!is_compiled_already(source)) read(source, scratch);
  }
  if (!needs_copies_) return;
  for (const auto& [path, file] : files_) write_copy(file);
}

void UserSources::read(const fs::path& name, const fs::path& scratch) {
  const std::string bytes = support::read_file(name);
  const fs::path copy = scratch / "copies" / std::to_string(files_.size()) / name.filename();
  const auto [entry, is_new] = files_.try_emplace(fs::canonical(name), File{name, "", copy});
  if (!is_new) return;
  File& file = entry->second;
  file.text = without_no_break_spaces(support::decode_file(bytes));
  needs_copies_ = needs_copies_ || !compiler_reads_as(bytes, file.text);
  for (const auto& [kind, part] : spans_of(file.text)) {
    if (kind != Span::Kind::header_name) continue;
    const auto header = find_header(file, part);
    if (header && !files_.contains(fs::canonical(*header))) read(*header, scratch);
  }
}

std::optional<fs::path> UserSources::find_header(const File& includer,
                                                 std::string_view quoted) const {
  std::vector folders{includer.name.parent_path()};
  folders.insert(folders.end(), include_folders_.begin(), include_folders_.end());
  for (const auto& folder : folders) {
    const fs::path header = folder / quoted.substr(1, quoted.size() - 2);
    std::error_code ignored;
    if (fs::is_regular_file(header, ignored)) return header;
  }
  return std::nullopt;
}

void UserSources::write_copy(const File& file) const {
  std::string text = fmt::format("#line 1 \"{}\"\n", support::replace_all(file.name, "\\", "\\\\"));
  for (const auto& [kind, part] : spans_of(file.text)) {
    const auto header = kind == Span::Kind::header_name ? find_header(file, part) : std::nullopt;
    text += header ? fmt::format("\"{}\"", to_compile(*header)) : std::string(part);
  }
  support::write_file(file.copy, text, false);
}

std::string UserSources::to_compile(const std::string& source) const {
  if (!needs_copies_) return source;
  const auto file = files_.find(fs::canonical(source));
  return file == files_.end() ? source : file->second.copy.string();
}

void UserSources::prepare(support::Process& nvcc) const {
  if (!needs_copies_) return;
  // g++ would quote the bytes of the user's own file.
  nvcc.argv.emplace_back("-Xcompiler=-fno-diagnostics-show-caret");
  // For a header that is named by a macro, and so was not copied.
  auto folders = support::fields_of(support::environment_variable("CPATH").value_or(""), ":");
  for (const auto& [path, file] : files_) {
    const std::string folder = path.parent_path();
    if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  }
  nvcc.environment["CPATH"] = support::join(folders, ":");
}

void UserSources::tell_of_strays(const support::Outcome& nvcc) const {
  // What looks like a stray character in a file that compiles is part of a name: データ.
  const auto describe = nvcc.ok() ? describe_swallowed_lines : describe_strays;
  for (const auto& [path, file] : files_) {
    for (const auto& message : describe(file.name, file.text)) {
      fmt::print(stderr, "{}\n", support::wrap(message));
    }
  }
}

}  // namespace course::cli
