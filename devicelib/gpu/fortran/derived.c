// The start and end of a variable of a derived type, by the tables that flang makes for the type.
#include "array.h"

// The tables are Fortran variables (module __fortran_type_info), in which a pointer is a descriptor.
#define POINTER_TO(type, bytes) \
  struct { const type *first; char header[16]; int64_t rest[(bytes - 24) / 8]; }
#define LENGTH(list) (list).rest[1]

typedef struct {
  int64_t genre, value;
} Parameter;

typedef struct {
  char name[24];
  enum : uint8_t { HOLDS_DATA = 1, HOLDS_POINTER, HOLDS_ALLOCATABLE } genre;
  enum : uint8_t { AN_INTEGER, AN_UNSIGNED, A_REAL, A_COMPLEX, A_CHARACTER, A_LOGICAL, A_DERIVED } category;
  uint8_t kind, rank;
  uint64_t offset;
  Parameter length;
  POINTER_TO(DerivedType, 40) derived;
  POINTER_TO(Parameter, 64) lengths;
  POINTER_TO(Parameter, 88) bounds;
  const void *initial;
} Component;

typedef struct {
  char name[24];
  uint64_t offset;
  void *initial;
} ProcedureComponent;

struct DerivedType {
  char bindings[64], name[24];
  uint64_t bytes;
  char uninstantiated[40], kinds[48], length_kinds[48];
  POINTER_TO(Component, 64) components;
  POINTER_TO(ProcedureComponent, 64) procedures;
  char specials[64];
  uint32_t special_set;
  bool has_parent, needs_no_initialization, needs_no_destruction, needs_no_finalization, has_no_defined_assignment;
};

HELPER size_t component_element_bytes(const Component *c) {
  if (c->category == A_DERIVED) return c->derived.first ? c->derived.first->bytes : 0;
  return c->kind * (c->category == A_COMPLEX ? 2 : c->category == A_CHARACTER ? c->length.value : 1);
}

HELPER int64_t component_elements(const Component *c) {
  int64_t count = 1;
#pragma nounroll
  for (int d = 0; d < c->rank; d++) count *= MAX(c->bounds.first[2 * d + 1].value - c->bounds.first[2 * d].value + 1, 0);
  return count;
}

HELPER TypeCode component_type(const Component *c) {
  int order = __builtin_ctz(c->kind | 16);
  if (c->category == A_DERIVED) return DERIVED;
  if (c->category == AN_INTEGER) return INTEGER_1 + order;
  if (c->category == A_LOGICAL) return order ? LOGICAL_2 + order - 1 : LOGICAL_1;
  if (c->category == A_CHARACTER) return order ? CHARACTER_2 + order - 1 : CHARACTER;
  if (c->category == AN_UNSIGNED || (c->kind != 4 && c->kind != 8)) fail(UNSUPPORTED, "a pointer or allocatable component of this kind");
  return (c->category == A_REAL ? REAL_4 : COMPLEX_4) + (c->kind == 8);
}

typedef enum { INITIALIZE, CLONE, DESTROY } Visit;

HELPER void initialize_component(const Component *c, void *at) {
  enum { VERSION = 20240719 };
  Array *a = at;
  if (c->genre == HOLDS_DATA) {
    if (c->initial) copy_bytes(at, c->initial, component_elements(c) * component_element_bytes(c));
    return;
  }
  *a = (Array){NULL, component_element_bytes(c), VERSION, c->rank, component_type(c), c->genre == HOLDS_POINTER ? POINTER : ALLOCATABLE,
               c->category == A_DERIVED};
#pragma nounroll
  for (int d = 0; d < c->rank; d++) set_extent(a, d, 0);
  if (a->has_addendum) *addendum(a) = c->derived.first;
  if (c->initial) copy_bytes(at, c->initial, sizeof *a + c->rank * sizeof(Dimension));
}

// Visits each component of one element, and those inside it. A GPU's stack has no room for recursion.
ROUTINE void visit(Visit purpose, const DerivedType *outermost, char *variable, const char *original) {
  enum { DEEPEST = 8 };
  struct Level {
    const DerivedType *type;
    size_t offset;
    uint32_t next_component, elements_left;
  } levels[DEEPEST];
  levels[0] = (struct Level){outermost, 0, 0, 1};
  for (int depth = 0; depth >= 0;) {
    struct Level *level = &levels[depth];
    const DerivedType *type = level->type;
    if (level->next_component == (type->components.first ? LENGTH(type->components) : 0)) {
      for (int64_t i = 0; purpose == INITIALIZE && type->procedures.first && i < LENGTH(type->procedures); i++)
        *(void **)(variable + level->offset + type->procedures.first[i].offset) = type->procedures.first[i].initial;
      level->offset += type->bytes, level->next_component = 0;
      if (--level->elements_left == 0) depth--;
      continue;
    }
    const Component *c = &type->components.first[level->next_component++];
    size_t offset = level->offset + c->offset;
    Array *own = (Array *)(variable + offset);
    const Array *model = purpose == CLONE ? (const Array *)(original + offset) : own;
    if (c->genre > HOLDS_ALLOCATABLE) fail(UNSUPPORTED, "a derived type with length parameters");
    if (c->genre == HOLDS_DATA && c->category == A_DERIVED && !(purpose == INITIALIZE && c->initial)) {
      if (depth + 1 == DEEPEST) fail(UNSUPPORTED, "derived types that are nested more than 8 deep");
      if (component_elements(c)) levels[++depth] = (struct Level){c->derived.first, offset, 0, component_elements(c)};
    } else if (purpose == INITIALIZE) {
      initialize_component(c, own);
    } else if (c->genre == HOLDS_ALLOCATABLE && model->base) {
      const DerivedType *inner = c->derived.first;
      if (c->category == A_DERIVED && (!inner || !inner->needs_no_destruction || (purpose == CLONE && !inner->needs_no_initialization)))
        fail(UNSUPPORTED, "an allocatable component whose own components need care");
      if (purpose == CLONE) take_type(own, model), take_bounds(own, model), allocate(own);
      else free(own->base), own->base = NULL;
    }
  }
}

HELPER void visit_elements(Visit purpose, const Array *a, const Array *original) {
  for (int64_t i = 0, count = elements(a); i < count; i++) visit(purpose, derived_type(a), element(a, i), original ? element(original, i) : NULL);
}

ROUTINE void initialize(const Array *a) {
  if (derived_type(a) && !derived_type(a)->needs_no_initialization) visit_elements(INITIALIZE, a, NULL);
}

void _FortranADestroyWithoutFinalization(const Array *a) {
  if (derived_type(a) && !derived_type(a)->needs_no_destruction) visit_elements(DESTROY, a, NULL);
}

ROUTINE void destroy(const Array *a) {
  if (derived_type(a) && !derived_type(a)->needs_no_finalization) fail(UNSUPPORTED, "a derived type with a final procedure");
  _FortranADestroyWithoutFinalization(a);
}

ROUTINE void require_plain_type(const Array *a) {
  const DerivedType *type = derived_type(a);
  if (type && !(type->needs_no_destruction && type->needs_no_finalization && type->has_no_defined_assignment))
    fail(UNSUPPORTED, "a copy of a derived type with allocatable components, a final procedure or a defined assignment");
}

void _FortranAInitialize(const Array *a, PLACE) { initialize(a); }
void _FortranADestroy(const Array *a) { destroy(a); }

// A private copy's allocatable components are allocated like the original's.
void _FortranAInitializeClone(const Array *copy, const Array *original, PLACE) {
  if (derived_type(copy)) visit_elements(CLONE, copy, original);
}

// Package mend calls these for private copies.
INLINE void __ferry_initialize_scalar(char *variable, const DerivedType *type) {
  if (!type->needs_no_initialization) visit(INITIALIZE, type, variable, NULL);
}

INLINE void __ferry_initialize_array(const Array *a) {
  if (a->base && a->attribute != POINTER) initialize(a);
}
