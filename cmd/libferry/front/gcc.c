// A program from GCC never calls Ferry, so only a front can tell its user. One of the fronts has this file.
#define _GNU_SOURCE
#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static int is_libgomp(struct dl_phdr_info *object, size_t size, void *unused) { return strstr(object->dlpi_name, "/libgomp") != NULL; }

static bool imports_offloading(struct dl_phdr_info *object, const Elf64_Dyn *dynamic) {
  Elf64_Xword tags[DT_NUM] = {0};
  for (; dynamic->d_tag != DT_NULL; dynamic++)
    if (dynamic->d_tag < DT_NUM) tags[dynamic->d_tag] = dynamic->d_un.d_val;
  // The names follow the symbols, and the loader gives no count of those.
  for (const Elf64_Sym *symbol = (void *)tags[DT_SYMTAB]; (Elf64_Addr)(symbol + 1) <= tags[DT_STRTAB]; symbol++) {
    if (symbol->st_shndx != SHN_UNDEF || symbol->st_name >= tags[DT_STRSZ]) continue;
    const char *name = (char *)tags[DT_STRTAB] + symbol->st_name;
    if (!strcmp(name, "GOMP_target_ext") || !strcmp(name, "GOACC_parallel_keyed")) return true;
  }
  return false;
}

static int tell_if_gccs(struct dl_phdr_info *object, size_t size, void *unused) {
  for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
    if (segment->p_type == PT_DYNAMIC && segment->p_flags & PF_W && imports_offloading(object, (void *)(object->dlpi_addr + segment->p_vaddr)))
      return fprintf(stderr,
                     "ferry: warning: unsupported: %s was built by GCC, so its regions do not run on Ferry\n"
                     "  GCC's libgomp runs them, on the host unless it has a device of its own\n"
                     "  fix: rebuild it with `ferry cc`, `ferry c++` or `ferry fortran`\n",
                     *object->dlpi_name ? object->dlpi_name : program_invocation_name);
  return 0;
}

__attribute__((constructor)) static void on_load(void) {
  if (dl_iterate_phdr(is_libgomp, NULL)) dl_iterate_phdr(tell_if_gccs, NULL);
}
