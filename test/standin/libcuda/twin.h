// The x86-64 code that runs in a GPU image's place.
#pragma once
#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <sys/mman.h>

#include <atomic>
#include <string_view>

#include "driver.h"

// Elf reads an image that the runtime has already found to be whole.
struct Elf {
  const char *bytes;

  const Elf64_Ehdr &header() const { return *(const Elf64_Ehdr *)bytes; }
  const Elf64_Shdr &section(int index) const { return ((const Elf64_Shdr *)(bytes + header().e_shoff))[index]; }
  std::string_view contents(const Elf64_Shdr &s) const { return {bytes + s.sh_offset, s.sh_size}; }
  const char *name(const Elf64_Shdr &s) const { return bytes + section(header().e_shstrndx).sh_offset + s.sh_name; }
  size_t size() const { return header().e_shoff + header().e_shnum * sizeof(Elf64_Shdr); }

  template <class Record, class Visit> void each(unsigned section_type, Visit visit) const {
    for (int i = 0; i < header().e_shnum; i++)
      for (size_t at = 0; section(i).sh_type == section_type && at < section(i).sh_size; at += sizeof(Record))
        visit(*(const Record *)(bytes + section(i).sh_offset + at), section(section(i).sh_link));
  }

  std::map<std::string, Elf64_Sym> symbols() const {
    std::map<std::string, Elf64_Sym> defined;
    each<Elf64_Sym>(SHT_SYMTAB, [&](const Elf64_Sym &symbol, const Elf64_Shdr &names) {
      if (symbol.st_shndx != SHN_UNDEF) defined[bytes + names.sh_offset + symbol.st_name] = symbol;
    });
    return defined;
  }
};

// images_in returns the images in the offload containers of a loaded segment.
static std::vector<std::string_view> images_in(std::string_view segment) {
  struct Container {
    uint32_t magic, version;
    uint64_t size, entry;
  };
  std::vector<std::string_view> images;
  for (size_t at = 0; (at = segment.find("\x10\xff\x10\xad\x01", at)) != segment.npos; at++) {
    auto *container = (const Container *)&segment[at];
    if (container->version != 1 || container->size > segment.size() - at || container->entry >= container->size) continue;
    auto *entry = (const uint64_t *)(&segment[at] + container->entry);
    images.push_back(segment.substr(at + entry[3], entry[4]));
  }
  return images;
}

// find_twin returns the x86-64 image of the program or library that has the cubin, or nothing.
static std::string find_twin(std::string_view cubin) {
  struct Search {
    std::string_view cubin;
    std::string twin;
  } search = {cubin};
  dl_iterate_phdr(
      [](dl_phdr_info *object, size_t, void *argument) {
        auto *search = (Search *)argument;
        bool has_cubin = false;
        std::string_view twin;
        for (auto *s = object->dlpi_phdr; s < object->dlpi_phdr + object->dlpi_phnum; s++)
          if (s->p_type == PT_LOAD && s->p_flags == PF_R)
            for (std::string_view image : images_in({(char *)object->dlpi_addr + s->p_vaddr, s->p_filesz})) {
              has_cubin |= image.substr(0, search->cubin.size()) == search->cubin;
              if (Elf{image.data()}.header().e_machine == EM_X86_64) twin = image;
            }
        if (has_cubin) search->twin = twin;
        return int(has_cubin);
      },
      &search);
  return search.twin;
}

template <int number> static int constant() { return number; }

struct Twin {
  std::string bytes;
  std::map<std::string, Elf64_Sym> symbols;
  void *handle;
  uintptr_t bias;

  void load(std::string image) {
    bytes = std::move(image);
    ((Elf64_Ehdr *)bytes.data())->e_machine = EM_X86_64;
    symbols = Elf{bytes.data()}.symbols();
    int file = memfd_create("stand-in image", MFD_CLOEXEC);
    require(write(file, bytes.data(), bytes.size()) == ssize_t(bytes.size()), "cannot write the x86-64 image");
    // The loader knows a library by its path, so no two may be spelled alike.
    static std::atomic<unsigned> serials;
    std::string path = "/proc/self/./fd/";
    for (unsigned serial = ++serials; serial; serial /= 2) path += serial % 2 ? "./" : "/";
    handle = dlopen((path + std::to_string(file)).c_str(), RTLD_NOW);
    require(handle, "cannot load the x86-64 image: %s", handle ? "" : dlerror());
    close(file);
    link_map *map;
    dlinfo(handle, RTLD_DI_LINKMAP, &map);
    bias = map->l_addr;
  }

  uintptr_t address(const std::string &name) const { return symbols.count(name) ? bias + symbols.at(name).st_value : 0; }

  // Libomp would answer these for the host.
  void become_device(unsigned number) const {
    static int (*const constants[MAX_GPUS])() = {constant<0>, constant<1>, constant<2>, constant<3>,
                                                 constant<4>, constant<5>, constant<6>, constant<7>};
    require(number < MAX_GPUS, "the device environment has the device number %u", number);
    Elf elf{bytes.data()};
    elf.each<Elf64_Rela>(SHT_RELA, [&](const Elf64_Rela &relocation, const Elf64_Shdr &table) {
      auto &symbol = ((const Elf64_Sym *)elf.contents(table).data())[ELF64_R_SYM(relocation.r_info)];
      std::string_view name = elf.contents(elf.section(table.sh_link)).data() + symbol.st_name;
      if (name != "omp_get_device_num" && name != "omp_is_initial_device") return;
      uintptr_t slot = bias + relocation.r_offset;
      mprotect((void *)(slot & -getpagesize()), 1, PROT_READ | PROT_WRITE);
      *(int (**)())slot = constants[name == "omp_get_device_num" ? number : 0];
    });
  }
};
