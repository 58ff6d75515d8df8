// What each nvcc flag embeds: our reader against cuobjdump, and against the table that we teach.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "binary/fatbin.hpp"
#include "support/files.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"
#include "toolkit.hpp"

namespace course::tests {
namespace {

using binary::Compression;
using binary::ImageKind;

/// The targets of one kind, as "80 90a", from the blocks that bare cuobjdump prints.
std::string cuobjdump_targets(const std::filesystem::path& file, const std::string& kind,
                              bool all) {
  const auto lines = support::lines_of(
      output_of(all ? Names{"cuobjdump", "-all", file} : Names{"cuobjdump", file}));
  Names targets;
  bool is_wanted = false;
  for (const auto& line : lines) {
    if (line.starts_with("Fatbin ")) is_wanted = line.starts_with("Fatbin " + kind);
    if (is_wanted && line.starts_with("arch = sm_"))
      targets.emplace_back(support::after(line, "_"));
  }
  return support::join(targets, " ");
}

std::string our_targets(const std::filesystem::path& file, ImageKind kind, bool all) {
  Names targets;
  for (const auto& fatbin : binary::read_binary(file).fatbins) {
    for (const auto& image : fatbin.images) {
      if (image.kind != kind || (fatbin.link_input && !all)) continue;
      targets.emplace_back(support::after(image.name(), "_"));
    }
  }
  return support::join(targets, " ");
}

void check_against_cuobjdump(const std::filesystem::path& file) {
  for (const bool all : {false, true}) {
    CAPTURE(all);
    CHECK(our_targets(file, ImageKind::cubin, all) == cuobjdump_targets(file, "elf", all));
    CHECK(our_targets(file, ImageKind::ptx, all) == cuobjdump_targets(file, "ptx", all));
  }
}

Names sorted_words(const std::string& text) {
  Names words = support::split_words(text);
  std::ranges::sort(words);
  return words;
}

struct FlagRow {
  std::string flags;
  std::string cubins;
  std::string ptx;
  bool is_for_cuda_13 = false;
};

// -fatbin gives the images that -c would embed, in far less time.
const std::vector<FlagRow> flag_table{
    {"-fatbin", "75", "75", true},
    {"-c -arch=sm_80", "80", "80"},
    {"-arch=sm_80", "80 80", "80"},
    {"-shared -Xcompiler -fPIC -arch=sm_80", "80 80", "80"},
    {"-fatbin -arch=compute_80", "", "80"},
    {"-fatbin -arch=compute_80 -code=compute_80", "", "80"},
    {"-fatbin -arch=all", "75 80 86 87 88 89 90 100 103 110 120 121", "120", true},
    {"-fatbin -arch=all-major", "75 80 90 100 110 120", "120", true},
    {"-fatbin -arch=sm_80 -arch=sm_90", "90", "90"},
    {"-fatbin -arch=compute_80 -code=sm_80", "80", ""},
    {"-fatbin -arch=compute_80 -code=sm_80,sm_86,compute_80", "80 86", "80"},
    {"-fatbin -gencode arch=compute_75,code=sm_90", "90", ""},
    {"-fatbin -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=[sm_90,compute_90]",
     "80 90", "90"},
    {"-fatbin -arch=sm_90a", "90a", "90 90a"},
    {"-fatbin -arch=compute_90a", "", "90 90a"},
    {"-fatbin -gencode arch=compute_90a,code=sm_90a", "90a", ""},
    {"-fatbin -arch=sm_100f", "100f", "100 100f"},
    {"-c -arch=sm_80 -rdc=true", "80", "80"},
    {"-arch=sm_90 -rdc=true", "90", ""},
    {"-arch=compute_80 -rdc=true", "", ""},
    {"-dc -arch=sm_80 -dlto", "", "80"},
    {"-arch=sm_80 -dlto", "80", ""},
};

}  // namespace

TEST_CASE("each nvcc flag embeds what the table says, and cuobjdump agrees") {
  const bool has_cuda_13 = support::contains(output_of({"nvcc", "--version"}), "release 13.0");
  for (const auto& [flags, cubins, ptx, is_for_cuda_13] : flag_table) {
    CAPTURE(flags);
    const auto file = built_with(flags);
    check_against_cuobjdump(file);
    if (is_for_cuda_13 && !has_cuda_13) continue;
    CHECK(sorted_words(our_targets(file, ImageKind::cubin, false)) == sorted_words(cubins));
    CHECK(sorted_words(our_targets(file, ImageKind::ptx, false)) == sorted_words(ptx));
  }
}

TEST_CASE("compressed images unpack to the bytes that cuobjdump extracts") {
  const auto [flags, compression] = GENERATE(table<std::string, Compression>({
      {"--compress-mode=none", Compression::none},
      {"--compress-mode=size -Xfatbin -compress-all", Compression::zstd},
      {"--compress-mode=speed -Xfatbin -compress-all", Compression::lz4},
  }));
  CAPTURE(flags);
  const auto file =
      saved_as("z.fatbin", support::read_file(built_with("-fatbin -arch=sm_80 " + flags)));
  output_of({"cuobjdump", "-xelf", "all", file});
  const auto images = binary::read_binary(file).fatbins.at(0).images;
  REQUIRE(images.size() == 2);
  for (const auto& image : images) {
    CHECK(image.compression == compression);
    CHECK(image.kernels() == Names{"_Z5twicePf"});
    if (image.kind != ImageKind::cubin) continue;
    const std::string extracted = support::read_file(work_folder() / "z.1.sm_80.cubin");
    CHECK(image.contents().starts_with(extracted));
    CHECK(image.size - extracted.size() < 8);  // Entries are padded
  }
}

TEST_CASE("a static library is read member by member, whatever their names") {
  const std::string long_name = "a-name-too-long-for-the-archive-header.o";
  saved_as("short.o", support::read_file(built_with("-c -arch=sm_80")));
  saved_as(long_name, support::read_file(built_with("-c -arch=sm_80 -rdc=true")));
  saved_as("notes.txt", "odd");
  output_of({"ar", "rcs", "two.a", "short.o", "notes.txt", long_name});
  const auto library = binary::read_binary(work_folder() / "two.a");
  CHECK(library.kind == binary::FileKind::static_library);
  REQUIRE(library.fatbins.size() == 2);
  CHECK(library.fatbins[0].member == "short.o");
  CHECK(library.fatbins[1].member == long_name);
}

TEST_CASE("a bare cubin knows its architecture, suffix included") {
  const auto [flags, name] = GENERATE(table<std::string, std::string>({
      {"-arch=sm_75", "sm_75"},
      {"-gencode arch=compute_90a,code=sm_90a", "sm_90a"},
      {"-arch=sm_100f", "sm_100f"},
      {"-arch=sm_120", "sm_120"},
  }));
  CHECK(binary::read_binary(built_with("-cubin " + flags)).names(ImageKind::cubin) == Names{name});
}

}  // namespace course::tests
