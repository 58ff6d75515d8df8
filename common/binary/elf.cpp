#include "binary/elf.hpp"

#include "binary/bytes.hpp"

#include <string>

namespace course::binary {
namespace {

void require_inside(std::string_view file, std::uint64_t offset, std::uint64_t size) {
  if (offset > file.size() || size > file.size() - offset) {
    throw Error("it is cut short: its headers describe bytes past its end");
  }
}

}  // namespace

Elf::Elf(std::string_view bytes) : bytes_(bytes) {
  if (!is_elf(bytes)) throw Error("it is not an ELF file");
  header_ = read_at<Elf64_Ehdr>(bytes, 0);
  if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB) {
    throw Error("it is not a 64-bit little-endian ELF file, as CUDA binaries are");
  }
  // A cubin ends with its program headers, which only the driver reads.
  if (header_.e_phnum != 0)
    require_inside(bytes, header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr));
  if (header_.e_shoff == 0) return;

  // Numbers too large for the file header are kept in the first section header.
  const auto first = read_at<Elf64_Shdr>(bytes, header_.e_shoff);
  const std::uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : first.sh_size;
  const std::uint64_t names = header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : first.sh_link;
  for (std::uint64_t i = 0; i < count; ++i) {
    sections_.push_back({{}, read_at<Elf64_Shdr>(bytes, header_.e_shoff + i * sizeof(Elf64_Shdr))});
  }
  if (names >= count) throw Error("it is damaged: its sections have no names");
  const auto strings = contents(sections_[names]);
  for (std::size_t i = 0; i < count; ++i) {
    sections_[i].name = string_at(strings, sections_[i].header.sh_name);
    index_by_name_.emplace(sections_[i].name, i);
    const Elf64_Shdr& section = sections_[i].header;
    if (section.sh_type == SHT_PROGBITS) require_inside(bytes, section.sh_offset, section.sh_size);
  }
}

const Elf::Section* Elf::find(std::string_view name) const {
  const auto found = index_by_name_.find(name);
  return found == index_by_name_.end() ? nullptr : &sections_[found->second];
}

std::string_view Elf::contents(const Section& section) const {
  if (section.header.sh_type == SHT_NOBITS || (section.header.sh_flags & SHF_COMPRESSED) != 0) {
    return {};
  }
  return slice(bytes_, section.header.sh_offset, section.header.sh_size);
}

std::string_view Elf::contents(std::string_view name) const {
  const Section* section = find(name);
  return section != nullptr ? contents(*section) : std::string_view{};
}

std::uint64_t Elf::size_of(std::string_view name) const {
  const Section* section = find(name);
  return section != nullptr ? section->header.sh_size : 0;
}

std::vector<Elf::Symbol> Elf::symbols() const {
  std::vector<Symbol> result;
  const auto strings = contents(".strtab");
  for (Cursor table(contents(".symtab")); !table.at_end();) {
    const auto entry = table.read<Elf64_Sym>();
    result.push_back({string_at(strings, entry.st_name), entry});
  }
  return result;
}

std::map<std::uint64_t, Elf::Relocation> Elf::relocations(std::string_view name) const {
  std::map<std::uint64_t, Relocation> result;
  for (Cursor table(contents(std::string(".rel").append(name))); !table.at_end();) {
    const auto entry = table.read<Elf64_Rel>();
    result[entry.r_offset] = {static_cast<std::uint32_t>(ELF64_R_SYM(entry.r_info)), 0};
  }
  for (Cursor table(contents(std::string(".rela").append(name))); !table.at_end();) {
    const auto entry = table.read<Elf64_Rela>();
    result[entry.r_offset] = {static_cast<std::uint32_t>(ELF64_R_SYM(entry.r_info)),
                              static_cast<std::uint64_t>(entry.r_addend)};
  }
  return result;
}

}  // namespace course::binary
