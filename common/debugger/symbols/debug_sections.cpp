#include "debugger/symbols/debug_sections.hpp"

#include <elf.h>

#include <cstring>
#include <map>

#include "ptx/lexer.hpp"
#include "support/scan.hpp"

namespace course::debugger {
namespace {

using ptx::Token;
using Sections = std::map<std::string_view, std::string>;

class SectionAssembler {
 public:
  explicit SectionAssembler(std::string_view ptx) : lexer_(ptx) {}

  Sections assemble(std::vector<std::string>& variables) {
    while (!lexer_.at(Token::Kind::end)) {
      const Token token = lexer_.next();
      if (token.text == ".section") {
        read_section();
      } else if (token.kind == Token::Kind::name && lexer_.at(":")) {
        addresses_[token.text] = token.line;
      }
    }
    for (const Reference& reference : references_) {
      const auto [entry, is_variable] =
          addresses_.try_emplace(reference.name, first_variable_address + variables.size());
      if (is_variable) variables.emplace_back(reference.name);
      char* const place = reference.section->data() + reference.offset;
      std::uint64_t value = 0;
      std::memcpy(&value, place, reference.bytes);
      value += reference.subtracts ? -entry->second : entry->second;
      std::memcpy(place, &value, reference.bytes);
    }
    return std::move(sections_);
  }

 private:
  /// A name's address is added once all labels are known.
  struct Reference {
    std::string* section;
    std::size_t offset, bytes;
    std::string_view name;
    bool subtracts;
  };

  void read_section() {
    std::string& section = sections_[lexer_.next().text];
    lexer_.expect("{");
    while (!lexer_.accept("}")) {
      const Token token = lexer_.next();
      if (lexer_.accept(":")) {
        addresses_[token.text] = section.size();
        continue;
      }
      std::string_view width = support::after(token.text, ".b");
      const int bits = support::take_number(width).value_or(0);
      if (bits < 8 || bits > 64) lexer_.fail_expecting("data");
      do {
        read_datum(section, bits / 8);
      } while (lexer_.accept(","));
    }
  }

  // The name of a section stands for its start, which is offset 0.
  void read_datum(std::string& section, std::size_t bytes) {
    std::uint64_t value = 0;
    do {
      const bool subtracts = lexer_.accept("-");
      const Token term = lexer_.next();
      if (term.kind == Token::Kind::number) {
        const std::uint64_t number = std::strtoull(term.text.data(), nullptr, 0);
        value += subtracts ? -number : number;
      } else if (term.kind == Token::Kind::name) {
        references_.push_back({&section, section.size(), bytes, term.text, subtracts});
      }
    } while (lexer_.accept("+") || lexer_.at("-"));
    section.append(reinterpret_cast<const char*>(&value), bytes);
  }

  ptx::Lexer lexer_;
  Sections sections_;
  std::map<std::string_view, std::uint64_t> addresses_;
  std::vector<Reference> references_;
};

std::string elf_of(const Sections& sections) {
  std::string file(sizeof(Elf64_Ehdr), '\0'), names(1, '\0');
  std::vector<Elf64_Shdr> headers(1);
  const auto add = [&](std::string_view name, const std::string& contents, Elf64_Word type) {
    const auto name_offset = static_cast<Elf64_Word>(names.size());
    names.append(name).push_back('\0');
    headers.push_back({.sh_name = name_offset,
                       .sh_type = type,
                       .sh_offset = file.size(),
                       .sh_size = contents.size(),
                       .sh_addralign = 1});
    file += contents;
  };
  for (const auto& [name, contents] : sections) add(name, contents, SHT_PROGBITS);
  add(".shstrtab", names, SHT_STRTAB);
  file.resize((file.size() + 7) / 8 * 8);

  const Elf64_Ehdr header{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_EXEC,
      .e_version = EV_CURRENT,
      .e_shoff = file.size(),
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = static_cast<Elf64_Half>(headers.size()),
      .e_shstrndx = static_cast<Elf64_Half>(headers.size() - 1)};
  std::memcpy(file.data(), &header, sizeof header);
  return file.append(reinterpret_cast<const char*>(headers.data()),
                     headers.size() * sizeof(Elf64_Shdr));
}

}  // namespace

DebugSections assemble_debug_sections(std::string_view ptx) {
  DebugSections result;
  const Sections sections = SectionAssembler(ptx).assemble(result.variables);
  // The PTX that a cubin keeps has the sections, but not their contents.
  if (sections.contains(".debug_info") && !sections.at(".debug_info").empty())
    result.elf = elf_of(sections);
  return result;
}

}  // namespace course::debugger
