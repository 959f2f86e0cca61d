// What an image that was built with a sanitizer calls in place of the sanitizer's runtime. See sanitizers.go.
#include "worker.h"

#include <string.h>
#include <sys/mman.h>

const int unsanitized_zero = 0;

long unsanitized_nothing(void) { return 0; }

void unsanitized_clear_shadow(void *shadow, size_t size) { memset(shadow, 0, size); }

// The image's own code reads and writes AddressSanitizer's shadow, which lies below every device's addresses.
void unsanitized_start(void) {
  void *shadow = (void *)0x7fff8000;
  static bool is_mapped;
  if (!is_mapped && mmap(shadow, 1ull << 44, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) != shadow)
    give_up("mapping AddressSanitizer's shadow");
  is_mapped = true;
}
