#define _GNU_SOURCE
#include <link.h>
#include <stdint.h>

#include "_cgo_export.h"

static int count(struct dl_phdr_info *object, size_t size, void *additions) {
  *(unsigned long long *)additions = object->dlpi_adds;
  return 1;
}

unsigned long long loader_additions(void) {
  unsigned long long additions = 0;
  dl_iterate_phdr(count, &additions);
  return additions;
}

static int visit(struct dl_phdr_info *object, size_t size, void *visitor) {
  ferryVisitObject((uintptr_t)visitor, (char *)object->dlpi_name, object->dlpi_addr, (uintptr_t)object->dlpi_phdr, object->dlpi_phnum);
  return 0;
}

void loader_visit_objects(uintptr_t visitor) { dl_iterate_phdr(visit, (void *)visitor); }
