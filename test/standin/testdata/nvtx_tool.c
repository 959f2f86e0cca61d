// A tool that connects as NVIDIA's do, and prints each range.
#include <stdint.h>
#include <stdio.h>

static __thread int depth;

static int push(const char *name) { return printf("push %d %s\n", depth++, name); }
static int pop(void) { return printf("pop %d\n", --depth); }

int InitializeInjectionNvtx2(const void *(*export_table)(uint32_t)) {
  const struct {
    size_t size;
    int (*get)(int module, void ****table, unsigned *count);
  } *callbacks = export_table(1);
  void ***table;
  unsigned count;
  if (callbacks->size < sizeof *callbacks || !callbacks->get(1, &table, &count) || count != 16) return 0;
  *table[9] = push, *table[11] = pop;
  return 1;
}
