// The program's side of NVTX version 3: a tool asks for tables of slots, and puts its own functions in them.
#include "nvtx.h"

#include <stddef.h>

enum { CALLBACKS_TABLE = 1, VERSION_TABLE = 3, NVTX_VERSION = 3 };
enum { CORE = 1, MODULES = 7, MOST_FUNCTIONS = 16, RANGE_PUSH = 9, RANGE_POP = 11 };

static void *functions[MODULES][MOST_FUNCTIONS];
static void **slots[MODULES][MOST_FUNCTIONS + 1];

static int module_table(int module, void ****table, unsigned *count) {
  static const unsigned counts[MODULES] = {0, 16, 9, 15, 7, 16, 7};
  if (module < CORE || module >= MODULES) return 0;
  for (unsigned i = 1; i < counts[module]; i++) slots[module][i] = &functions[module][i];
  if (table) *table = slots[module];
  if (count) *count = counts[module];
  return 1;
}

static void note_tool_version(uint32_t version) {}

static const void *export_table(uint32_t id) {
  static const struct {
    size_t size;
    typeof(module_table) *get;
  } callbacks = {sizeof callbacks, module_table};
  static const struct {
    size_t size;
    uint32_t version, reserved;
    typeof(note_tool_version) *note;
  } version = {sizeof version, NVTX_VERSION, 0, note_tool_version};
  return id == CALLBACKS_TABLE ? (void *)&callbacks : id == VERSION_TABLE ? (void *)&version : NULL;
}

bool nvtx_connect(uintptr_t initialize) {
  return ((int (*)(typeof(export_table) *))initialize)(export_table) && functions[CORE][RANGE_PUSH] && functions[CORE][RANGE_POP];
}

void nvtx_push(const char *name) { ((int (*)(const char *))functions[CORE][RANGE_PUSH])(name); }
void nvtx_pop(void) { ((int (*)(void))functions[CORE][RANGE_POP])(); }
