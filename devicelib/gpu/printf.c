// printf. NVIDIA's driver has its own. On AMD GPUs a call fills a slot in pinned memory, which the host prints.
#include "hardware.h"

#ifdef __NVPTX__
int vprintf(const char *format, void *arguments);
// Clang 19 packs printf's arguments for this. Later ones call vprintf.
INLINE int __llvm_omp_vprintf(const char *format, void *arguments, uint32_t bytes) { return vprintf(format, arguments); }
#else

// internal/device/hsa/printer.go has the same layout.
enum { PRINT_SLOTS = 1024, MOST_PRINTED_VALUES = 32 };

typedef struct {
  uint64_t is_full;
  uint64_t values[MOST_PRINTED_VALUES]; // each widened to a word; a string's points into text
  char text[1784];                      // the format, and then the strings
} PrintSlot;

typedef struct {
  uint64_t printed; // how many calls the host is done with
  PrintSlot slots[PRINT_SLOTS];
} PrintRing;

volatile PrintRing *FOR_HOST __ferry_print_ring;
// The host provides the ring only if the link has kept this.
static uint64_t __ferry_print_calls;

// A call's arguments, packed by clang 19 or else in a list.
typedef struct {
  const char *packed;
  __builtin_va_list *list;
} Printed;

static uint64_t next_printed(Printed *from, size_t bytes) {
  if (from->list) return bytes == 8 ? __builtin_va_arg(*from->list, uint64_t) : __builtin_va_arg(*from->list, uint32_t);
  const char *at = (const char *)aligned_up((uintptr_t)from->packed, bytes);
  from->packed = at + bytes;
  return bytes == 8 ? *(const uint64_t *)at : *(const uint32_t *)at;
}

static bool is_among(char c, const char *set) {
  while (*set && *set != c) set++;
  return *set;
}

// Copies a text to the slot, cut short if the slot is nearly full, and returns the copy.
static volatile char *add_text(volatile PrintSlot *slot, size_t *used, const char *text, size_t most) {
  volatile char *copy = &slot->text[*used];
  size_t length = 0;
  for (; length < most && *used + length < sizeof slot->text - 1 && text[length]; length++) copy[length] = text[length];
  copy[length] = 0;
  *used = MIN(*used + length + 1, sizeof slot->text - 1);
  return copy;
}

// The format ends where the values no longer fit, or at a conversion that the host must not be given.
static int fill_slot(volatile PrintSlot *slot, const char *format, Printed *from) {
  size_t used = 0;
  int count = 0;
  for (volatile char *c = add_text(slot, &used, format, SIZE_MAX); *c; c++) {
    if (*c != '%') continue;
    volatile char *start = c;
    size_t precision = SIZE_MAX, bytes = 4;
    for (c++; count < MOST_PRINTED_VALUES && is_among(*c, "-+ #'0123456789.*hljzt"); c++) {
      if (*c == '.') precision = 0;
      if (*c == '*') slot->values[count++] = next_printed(from, 4);
      if (*c == '*' && c[-1] == '.') precision = slot->values[count - 1];
      if (*c >= '0' && *c <= '9' && precision != SIZE_MAX) precision = 10 * precision + (*c - '0');
      if (is_among(*c, "ljzt")) bytes = 8;
    }
    if (*c == '%') continue;
    if (count == MOST_PRINTED_VALUES || !is_among(*c, bytes == 8 ? "diouxXaAeEfFgG" : "diouxXaAeEfFgGcsp")) return *start = 0, -1;
    uint64_t value = next_printed(from, is_among(*c, "aAeEfFgGsp") ? 8 : bytes);
    slot->values[count++] = *c == 's' && value ? (uintptr_t)add_text(slot, &used, (const char *)value, precision) : value;
  }
  return count;
}

// As with NVIDIA's, the result is the number of values.
static COLD int print(const char *format, Printed *from) {
  volatile PrintRing *ring = __ferry_print_ring;
  uint64_t call = ATOMIC_ADD(&__ferry_print_calls, 1);
  while (call - __atomic_load_n(&ring->printed, __ATOMIC_ACQUIRE) >= PRINT_SLOTS) pause();
  volatile PrintSlot *slot = &ring->slots[call % PRINT_SLOTS];
  int count = fill_slot(slot, format, from);
  __atomic_store_n(&slot->is_full, true, __ATOMIC_RELEASE);
  return count;
}

int __llvm_omp_vprintf(const char *format, void *arguments, uint32_t bytes) { return print(format, &(Printed){.packed = arguments}); }

REPLACEABLE int printf(const char *format, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, format);
  int count = print(format, &(Printed){.list = &list});
  __builtin_va_end(list);
  return count;
}

// The optimizer turns simple calls of printf into these.
REPLACEABLE int puts(const char *text) { return printf("%s\n", text); }
REPLACEABLE int putchar(int c) { return printf("%c", c), c; }
#endif
