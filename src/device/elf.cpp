#include "tilehost/device/elf.hpp"

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>

namespace tilehost::device {
namespace {

std::string_view bytes_at(std::string_view file, std::size_t offset, std::size_t least) {
  if (offset > file.size() || least > file.size() - offset) throw std::invalid_argument("a kernel's code is cut short");
  return file.substr(offset);
}

template <typename T>
T read_at(std::string_view file, std::size_t offset) {
  T value;
  std::memcpy(&value, bytes_at(file, offset, sizeof value).data(), sizeof value);
  return value;
}

}  // namespace

ElfSegments segments_of(std::string_view file) {
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  std::size_t mapped_bytes = 0;
  std::uint64_t writable_end = 0;
  std::uint64_t read_only_end = 0;
  for (std::size_t index = 0; index < header.e_phnum; ++index) {
    const auto segment = read_at<Elf64_Phdr>(file, header.e_phoff + index * header.e_phentsize);
    const std::uint64_t end = segment.p_vaddr + segment.p_memsz;
    if (segment.p_type == PT_GNU_RELRO) read_only_end = end;
    if (segment.p_type != PT_LOAD) continue;
    mapped_bytes = std::max(mapped_bytes, segment.p_offset + segment.p_filesz);
    if ((segment.p_flags & PF_W) != 0) writable_end = std::max(writable_end, end);
  }
  return {mapped_bytes, writable_end > read_only_end};
}

std::vector<ElfVariable> variables_of(std::string_view file) {
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  const auto section = [&](std::size_t index) {
    return read_at<Elf64_Shdr>(file, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  std::vector<ElfVariable> variables;
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    if (table.sh_type != SHT_SYMTAB) continue;
    for (std::size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = read_at<Elf64_Sym>(file, table.sh_offset + at);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx >= header.e_shnum) continue;
      const Elf64_Shdr home = section(symbol.st_shndx);
      const std::string_view name = bytes_at(file, section(header.e_shstrndx).sh_offset + home.sh_name, 1);
      if (name.starts_with(".bss") || (name.starts_with(".data") && !name.starts_with(".data.rel.ro"))) {
        variables.push_back({symbol.st_size, home.sh_addralign});
      }
    }
  }
  return variables;
}

}  // namespace tilehost::device
