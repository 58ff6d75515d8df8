// Seeded mutations of real files. A reader may accept one or throw binary::Error, and nothing else.
// COURSE_FUZZ_ROUNDS sets the number of mutants of each file, for a long run under the sanitizers.
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstring>
#include <random>

#include "binary/elf.hpp"
#include "binary/fatbin.hpp"
#include "fuzz/readers.hpp"
#include "support/files.hpp"
#include "toolkit.hpp"

namespace course::tests {
namespace {

const int rounds = std::stoi(support::environment_variable("COURSE_FUZZ_ROUNDS").value_or("1000"));

class Mutator {
 public:
  /// `focus` holds the parts of the file that its reader looks at. Half of the changes go there.
  Mutator(std::string original, std::vector<std::pair<std::size_t, std::size_t>> focus)
      : original_(std::move(original)), focus_(std::move(focus)) {}

  std::string next() {
    std::string bytes = original_;
    for (auto changes = 1 + below(4); changes > 0 && !bytes.empty(); --changes) change(bytes);
    bytes.shrink_to_fit();  // So that ASan sees a read past the end of a file that was cut short.
    return bytes;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::size_t place_in(const std::string& bytes) {
    if (focus_.empty() || below(2) == 0) return below(bytes.size());
    const auto [start, size] = focus_[below(focus_.size())];
    return (start + below(size)) % bytes.size();
  }

  void overwrite(std::string& bytes, std::size_t at, std::uint64_t value) {
    const std::size_t width = std::size_t{1} << below(4);
    at -= at % width;
    std::memcpy(&bytes[at], &value, std::min(width, bytes.size() - at));
  }

  void change(std::string& bytes) {
    constexpr std::array<std::uint64_t, 9> extremes{
        0, 1, 0x7F, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFF8, 1ULL << 63U, ~0ULL};
    const std::size_t at = place_in(bytes);
    const std::size_t kind = below(16);
    if (kind == 0) {
      bytes.resize(at);
    } else if (kind == 1) {
      bytes.erase(at, below(16));
    } else if (kind < 4) {
      const std::string piece = bytes.substr(place_in(bytes), below(64));
      bytes.replace(at, piece.size(), piece);
    } else if (kind < 8) {
      overwrite(bytes, at, extremes[below(extremes.size())]);
    } else if (kind < 11) {
      overwrite(bytes, at, below(bytes.size()));
    } else {
      bytes[at] = static_cast<char>(bytes[at] ^ (1 << below(8)));
    }
  }

  std::string original_;
  std::vector<std::pair<std::size_t, std::size_t>> focus_;
  std::mt19937_64 random_{20240607};
};

/// The start of the file, and in ELF files the section table and the sections that we parse.
std::vector<std::pair<std::size_t, std::size_t>> parsed_parts(const std::string& bytes) {
  std::vector<std::pair<std::size_t, std::size_t>> parts{{0, 160}};
  if (!binary::Elf::is_elf(bytes)) return parts;
  const binary::Elf elf(bytes);
  parts.emplace_back(elf.header().e_shoff, elf.sections().size() * sizeof(Elf64_Shdr));
  for (const auto& [name, header] : elf.sections()) {
    const bool is_parsed = name.find("nv") != std::string::npos || name.ends_with("debug_line");
    if (is_parsed && header.sh_size > 0) parts.emplace_back(header.sh_offset, header.sh_size);
  }
  return parts;
}

void read_mutants(const std::filesystem::path& file,
                  bool (*read)(std::string_view) = fuzz::read_device_code) {
  const std::string original = support::read_file(file);
  REQUIRE(read(original));
  Mutator mutator(original, parsed_parts(original));
  int refused = 0;
  for (int round = 0; round < rounds; ++round) {
    try {
      if (!read(mutator.next())) ++refused;
    } catch (const std::exception& error) {
      FAIL("round " << round << " threw " << error.what());
    }
  }
  // Both must happen, or the mutations are not reaching past the first check.
  CHECK(refused > 0);
  CHECK(refused < rounds);
}

}  // namespace

TEST_CASE("damaged fatbins, cubins, objects and programs are read or refused", "[fuzz]") {
  for (const char* flags : {
           "-fatbin -arch=sm_80 --compress-mode=none",
           "-fatbin -arch=sm_80 --compress-mode=size -Xfatbin -compress-all",
           "-fatbin -arch=sm_80 --compress-mode=speed -Xfatbin -compress-all",
           "-c -arch=sm_80",
           "-arch=sm_90 -rdc=true",
       }) {
    CAPTURE(flags);
    read_mutants(built_with(flags));
  }
  read_mutants(built_with("-cubin -lineinfo -arch=sm_86", "varied.cu"));
}

TEST_CASE("a size that an image's bytes cannot hold is refused before it is allocated", "[fuzz]") {
  // A zstd frame that does not state its size, and holds "x".
  const std::string_view frame("\x28\xB5\x2F\xFD\x00\x58\x09\x00\x00x", 10);
  binary::Image image{.compression = binary::Compression::zstd, .size = 1, .stored = frame};
  CHECK(image.contents() == "x");
  image.size = 1U << 30U;
  for (const auto compression : {binary::Compression::zstd, binary::Compression::lz4}) {
    image.compression = compression;
    CHECK_THROWS_WITH(image.contents(), Catch::Matchers::EndsWith("unpack to 1073741824 bytes"));
  }
}

TEST_CASE("damaged PTX is listed or refused", "[fuzz]") {
  read_mutants(built_with("-ptx -lineinfo -arch=sm_86"));
}

TEST_CASE("damaged output of nvdisasm is listed", "[fuzz]") {
  const auto cubin = built_with("-cubin -lineinfo -arch=sm_86", "varied.cu");
  Mutator mutator(output_of({"nvdisasm", "--print-code", "--print-line-info-inline", cubin}), {});
  for (int round = 0; round < rounds / 50; ++round) {
    CAPTURE(round);
    REQUIRE_NOTHROW(fuzz::read_listing(mutator.next()));
  }
}

TEST_CASE("damaged archives are read or refused", "[fuzz]") {
  const std::string member = "a-member-with-a-name-in-the-table.o";
  saved_as(member, support::read_file(built_with("-c -arch=sm_80")));
  output_of({"ar", "rcS", "fuzzed.a", member});
  read_mutants(work_folder() / "fuzzed.a");
}

TEST_CASE("damaged line tables are read or refused", "[fuzz]") {
  saved_as("lines.cpp", "int half(int x) {\n  return x / 2;\n}\n");
  for (const char* version : {"-gdwarf-3", "-gdwarf-5"}) {
    output_of({support::environment_variable("NVCC_CCBIN").value_or("g++"), version, "-shared",
               "lines.cpp", "-o", "lines.so"});
    read_mutants(work_folder() / "lines.so", fuzz::read_host_lines);
  }
}

TEST_CASE("inspect ends with a report or an error on a damaged file", "[fuzz]") {
  const std::string original = support::read_file(built_with("-c -arch=sm_80"));
  Mutator mutator(original, parsed_parts(original));
  for (int round = 0; round < rounds / 10; ++round) {
    saved_as("damaged", mutator.next());
    const auto outcome = run_course({"inspect", "damaged", round % 2 == 0 ? "--json" : "--all"});
    CAPTURE(round, outcome.err);
    REQUIRE(outcome.ending == support::Ending::exited);
    REQUIRE((outcome.code == 0 || outcome.err.starts_with("course: cannot read damaged: it")));
  }
}

}  // namespace course::tests
