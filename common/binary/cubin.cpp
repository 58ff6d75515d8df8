#include "binary/cubin.hpp"

#include "binary/bytes.hpp"
#include "binary/elf.hpp"
#include "binary/names.hpp"
#include "support/scan.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace course::binary {
namespace {

/// The records of `.nv.info` that we read. `cuobjdump -elf` prints them as EIATTR_*.
enum class InfoCode : std::uint8_t {
  max_threads = 0x05,
  frame_size = 0x11,
  min_stack_size = 0x12,
  register_count = 0x2F,
  register_reconfiguration = 0x54,
};

struct InfoRecord {
  InfoCode code;
  std::string_view value;
};

std::vector<InfoRecord> read_info(std::string_view section) {
  constexpr std::uint8_t sized_format = 4;  // Other formats keep their value in place of the size.
  std::vector<InfoRecord> records;
  for (Cursor cursor(section); !cursor.at_end();) {
    const auto format = cursor.read<std::uint8_t>();
    const auto code = cursor.read<InfoCode>();
    const auto size = cursor.read<std::uint16_t>();
    records.push_back({code, cursor.take(format == sized_format ? size : 0)});
  }
  return records;
}

/// What the module's own `.nv.info` says, by the index of a function's symbol.
using FunctionFacts = std::map<std::pair<std::uint32_t, InfoCode>, std::uint32_t>;

FunctionFacts read_function_facts(const Elf& elf) {
  FunctionFacts facts;
  for (const auto& [code, value] : read_info(elf.contents(".nv.info"))) {
    if (code == InfoCode::register_count || code == InfoCode::frame_size ||
        code == InfoCode::min_stack_size) {
      facts[{read_at<std::uint32_t>(value, 0), code}] = read_at<std::uint32_t>(value, 4);
    }
  }
  return facts;
}

std::optional<int> read_launch_bounds(std::string_view section) {
  for (const auto& [code, value] : read_info(section)) {
    if (code != InfoCode::max_threads) continue;
    const auto block = read_at<std::array<std::uint32_t, 3>>(value, 0);
    return static_cast<int>(block[0] * block[1] * block[2]);
  }
  return std::nullopt;
}

std::size_t static_shared_bytes(const Elf& elf, const std::string& symbol,
                                Architecture architecture) {
  // From Hopper on, a finished cubin counts the kilobyte that the driver keeps for itself.
  constexpr std::size_t reserved = 1024;
  const std::size_t size = elf.size_of(".nv.shared." + symbol);
  const bool counts_reserved = architecture.number >= 90 && elf.header().e_type == ET_EXEC;
  return counts_reserved && size >= reserved ? size - reserved : size;
}

std::vector<KernelResources> read_kernels(const Elf& elf, Architecture architecture) {
  constexpr unsigned entry_flag = 0x10;
  constexpr std::uint32_t unknown_stack = 0xFFFFFFFF;  // Recursion leaves the depth open.
  auto facts = read_function_facts(elf);
  const auto symbols = elf.symbols();
  std::vector<KernelResources> kernels;
  for (std::uint32_t index = 0; index < symbols.size(); ++index) {
    const auto& [name, entry] = symbols[index];
    if (ELF64_ST_TYPE(entry.st_info) != STT_FUNC || (entry.st_other & entry_flag) == 0 ||
        entry.st_shndx == SHN_UNDEF) {
      continue;
    }
    KernelResources& kernel = kernels.emplace_back();
    kernel.symbol = name;
    kernel.registers = static_cast<int>(facts[{index, InfoCode::register_count}]);
    const auto stack = facts[{index, InfoCode::min_stack_size}];
    kernel.local_bytes =
        std::max(stack == unknown_stack ? 0 : stack, facts[{index, InfoCode::frame_size}]);
    kernel.shared_bytes = static_shared_bytes(elf, kernel.symbol, architecture);
    kernel.constant_bytes = elf.size_of(".nv.constant3");
    const auto own_info = elf.contents(".nv.info." + kernel.symbol);
    kernel.max_threads_per_block = read_launch_bounds(own_info);
    kernel.moves_registers =
        std::ranges::count(read_info(own_info), InfoCode::register_reconfiguration,
                           &InfoRecord::code) != 0;
  }
  std::ranges::sort(kernels, {}, &KernelResources::symbol);
  return kernels;
}

/// The body of the first ELF note in a section.
std::string_view first_note(std::string_view section) {
  const auto header = read_at<Elf64_Nhdr>(section, 0);
  const auto padded_name = (std::uint64_t{header.n_namesz} + 3) / 4 * 4;
  return slice(section, sizeof(header) + padded_name, header.n_descsz);
}

/// The command line of the tool that wrote the cubin: ptxas, or nvlink after a device link.
std::string_view tool_options(const Elf& elf) {
  constexpr std::size_t options_field = 20;
  constexpr std::size_t strings_start = 24;
  const auto section = elf.contents(".note.nv.tkinfo");
  if (section.empty()) return {};
  const auto note = first_note(section);
  return support::trim_view(
      string_at(note, strings_start + read_at<std::uint32_t>(note, options_field)));
}

/// CUDA 12 before Blackwell keeps everything in the header's flags.
void read_old_target(const Elf& elf, Cubin& cubin) {
  constexpr unsigned specific_flag = 0x800;
  const auto flags = elf.header().e_flags;
  cubin.architecture = {static_cast<int>(flags & 0xFFU),
                        (flags & specific_flag) != 0 ? Variant::specific : Variant::plain};
  cubin.virtual_architecture = static_cast<int>((flags >> 16U) & 0xFFU);
  cubin.toolkit_version = static_cast<int>(elf.header().e_version);
}

void read_target(const Elf& elf, Cubin& cubin) {
  cubin.architecture.number = static_cast<int>((elf.header().e_flags >> 8U) & 0xFFU);
  const auto named =
      parse_architecture(support::first_word(support::after(cubin.ptxas_options, "-arch ")));
  if (named) cubin.architecture.variant = named->variant;
  for (const auto* name : {".note.nv.cuinfo", ".note.nv.cuver"}) {
    const auto section = elf.contents(name);
    if (section.empty()) continue;
    cubin.virtual_architecture = read_at<std::uint16_t>(first_note(section), 2);
    cubin.toolkit_version = read_at<std::uint16_t>(first_note(section), 4);
  }
}

}  // namespace

const KernelResources* Cubin::find(std::string_view kernel) const {
  auto found = std::ranges::find(kernels, kernel, &KernelResources::symbol);
  if (found == kernels.end()) {
    found = std::ranges::find_if(kernels,
                                 [&](const auto& k) { return kernel_matches(k.symbol, kernel); });
  }
  return found == kernels.end() ? nullptr : &*found;
}

Cubin parse_cubin(std::string_view elf) {
  constexpr unsigned first_abi_with_notes = 8;
  const Elf file(elf);
  if (!file.is_cubin()) throw Error("it is an ELF file, but not one for a GPU");
  Cubin cubin;
  cubin.ptxas_options = tool_options(file);
  if (file.header().e_ident[EI_ABIVERSION] < first_abi_with_notes) {
    read_old_target(file, cubin);
  } else {
    read_target(file, cubin);
  }
  cubin.kernels = read_kernels(file, cubin.architecture);
  return cubin;
}

}  // namespace course::binary
