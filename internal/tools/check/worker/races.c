// Finds races, and notes what kernels write. It runs between two instructions of a kernel, so it calls no
// library and uses no vector register.
//
// A segment is one strand's work from one fork, barrier or join to the next. Segments are numbered as they begin.
// A phase is the segments of one team between two such points, and is known by the number of the first. Each eight
// bytes of memory have a cell, which remembers the last write and one read.
#include <sys/mman.h>
#include <sys/param.h>

#include "../vectors.h"
#include "strand.h"

#pragma GCC target("general-regs-only")

typedef struct {
  uint32_t description, segment;
} record;

typedef struct {
  record write, read;
} cell;

typedef struct {
  uint32_t operation, phase;
  uint32_t team; // its first segment; 0 outside a league
  bool has_released;
} segment;

enum {
  // Older segments and operations than these count as ordered.
  SEGMENTS = 1 << 20,
  OPERATIONS = 1 << 16,
  // After this many accesses a strand asks whether it is only waiting for another.
  TICK = 1 << 16,
  BYTES = 0xff,
};

// These lie below every device's addresses, and above AddressSanitizer's shadow.
#define CELLS ((cell *)0x100080000000)
#define CELL_BYTES (DEVICE_SPAN / 8 * sizeof(cell))
#define CHUNKS ((written_chunk **)((char *)CELLS + CELL_BYTES))
#define CHUNK_TABLE_BYTES (DEVICE_SPAN / CHUNK_BYTES * sizeof *CHUNKS)
#define RACES ((race_table *)((char *)control + SCRATCH_OFFSET + RACES_OFFSET))

static segment segments[SEGMENTS];
static uint32_t segment_count;
static struct {
  uint32_t number, first_segment;
} operations[OPERATIONS];
static bool has_interleaved; // so a team's segments may not be consecutive

// The running strand, as each access needs it.
static struct {
  uintptr_t stack, stack_bytes;
  uint32_t segment, guarded;
  uint32_t floor, first;               // nothing below floor can race; from first on, it is this operation's or a later one's
  uint32_t ordered_from, ordered_span; // the team's earlier phases
  int32_t budget;
  bool has_advanced;
} now;

// A write that leaves memory as it was harms no other access, so its race is told only if the bytes have changed.
static struct {
  race race;
  uint64_t before, mask;
} doubted;

uint32_t call_site;

static written_list *list;
static uint64_t chunk_count;

static inline cell *cell_of(uintptr_t address) { return CELLS + address % DEVICE_SPAN / 8; }
static inline written_chunk **chunk_of(uintptr_t address) { return CHUNKS + address % DEVICE_SPAN / CHUNK_BYTES; }
static written_chunk *chunk_at(uint64_t number) { return (written_chunk *)(list + 1) + (number - list->first); }

static void tell(const race *found) {
  race_table *table = RACES;
  for (unsigned turn = 0, hash = found->key * 0x9e3779b97f4a7c15 >> 40; turn < 32; turn++) {
    volatile race *slot = &table->slots[(hash + turn) % RACE_SLOTS];
    if (slot->key == found->key) return;
    if (slot->key) continue;
    *slot = *found;
    slot->ready = true;
    __sync_fetch_and_or(&table->pending, true);
    return;
  }
}

static uint64_t word_at(uintptr_t address) { return *(volatile uint64_t *)(address & -8); }

static void settle_doubt(void) {
  if (doubted.mask && (word_at(doubted.race.address) ^ doubted.before) & doubted.mask) tell(&doubted.race);
  doubted.mask = 0;
}

uint32_t next_segment(void) { return segment_count + 1; }

void resume_watching(void) {
  const strand *own = running;
  now.stack = own->stack, now.stack_bytes = own->stack_bytes, now.segment = own->segment;
  now.guarded = own->locks ? NOTE_GUARDED : 0;
  now.floor = own->floor, now.first = own->first_segment;
  now.ordered_from = own->team_segment ?: own->first_segment;
  now.ordered_span = has_interleaved ? 0 : segments[own->segment % SEGMENTS].phase - now.ordered_from;
}

void pause_watching(bool interleaves) {
  settle_doubt();
  has_interleaved |= interleaves;
}

void begin_segment(strand *own, uint32_t phase) {
  own->segment = ++segment_count;
  if (own->group && own->group->is_league && !own->team_segment) phase = own->team_segment = own->segment;
  segments[own->segment % SEGMENTS] = (segment){own->operation->number, phase, own->team_segment};
  resume_watching();
}

static bool reach_back(strand *first, uint32_t operation) {
  if (operations[operation % OPERATIONS].number != operation) return false;
  if (operations[operation % OPERATIONS].first_segment < first->floor) first->floor = operations[operation % OPERATIONS].first_segment;
  return true;
}

void begin_operation(strand *first) {
  const checked_operation *operation = first->operation;
  if (!list && mmap(CELLS, CELL_BYTES + CHUNK_TABLE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) != CELLS)
    give_up("mapping the history of device memory");
  if (segment_count > INT32_MAX) madvise(CELLS, CELL_BYTES, MADV_DONTNEED), segment_count = 0;
  list = (written_list *)RACES->written;
  if (__atomic_load_n(&list->consumed, __ATOMIC_ACQUIRE) == chunk_count) list->first = chunk_count;
  first->floor = first->first_segment = next_segment();
  if (operations[operation->number % OPERATIONS].number != operation->number)
    operations[operation->number % OPERATIONS] = (typeof(*operations)){operation->number, first->first_segment};
  for (uint32_t i = 0; i < operation->unordered_count; i++) reach_back(first, operation->unordered[i]);
  for (uint32_t later = operation->number + 1; operation->number && reach_back(first, later);) later++;
  if (!operation->finds_races) first->floor = UINT32_MAX;
  has_interleaved = false, now.budget = TICK;
  begin_segment(first, first->first_segment);
}

void publish_written(void) {
  for (uint64_t number = list->published; number < chunk_count; number++) {
    written_chunk *chunk = chunk_at(number);
    int word = 0;
    while (!chunk->bits[word]) word++;
    chunk->was_read = cell_of(chunk->address + 64 * word + __builtin_ctzll(chunk->bits[word]))->read.segment >= now.first;
    *chunk_of(chunk->address) = 0;
  }
  __atomic_store_n(&list->published, chunk_count, __ATOMIC_RELEASE);
}

void note_acquire(int orders) {
  if (orders > running->acquired) running->acquired = orders;
  resume_watching();
}

// What a thread's team did before its last barrier is passed on too.
void note_release(void) {
  segments[running->segment % SEGMENTS].has_released = true;
  if (running->team_segment) segments[running->team_segment % SEGMENTS].has_released = true;
  resume_watching();
}

static bool is_unordered(uint32_t operation) {
  const checked_operation *own = running->operation;
  for (uint32_t i = own->unordered_count; i-- > 0 && own->unordered[i] >= operation;)
    if (own->unordered[i] == operation) return true;
  return false;
}

// is_concurrent does not ask which lock or atomic variable a strand has used: it may miss a race, and invents none.
static bool is_concurrent(uint32_t number, bool reads_a_write) {
  if (number < now.floor || number == now.segment || segment_count - number >= SEGMENTS) return false;
  const segment *other = &segments[number % SEGMENTS], *own = &segments[now.segment % SEGMENTS];
  if (other->operation != own->operation) return other->operation > own->operation || is_unordered(other->operation);
  if (other->team != own->team ? !other->team || !own->team : other->phase != own->phase) return false;
  bool has_released = other->team == own->team ? other->has_released : segments[other->team % SEGMENTS].has_released;
  return !has_released || running->acquired < (reads_a_write ? ORDERS_READS : ORDERS_ALL);
}

// place says whose stack an address is in, and returns false if that stack has since been given to another strand.
static bool place(race *found, const segment *other) {
  for (const strand *member = running; member->parent; member = member->parent) {
    const strand *owner = member->parent;
    if (found->address - owner->stack >= owner->stack_bytes) continue;
    uintptr_t nearest = owner->stack;
    for (uint32_t i = 2; i < member->group->body->count; i++) {
      uintptr_t argument = member->group->body->arguments[i];
      if (nearest < argument && argument <= found->address) nearest = argument, found->region = member->group->body->function, found->parameter = i;
    }
    found->in_stack = true;
    return other->operation == found->operation && (!owner->team_segment || owner->team_segment == other->team);
  }
  return true;
}

static void compare(uintptr_t granule, uint32_t description, bool writes, record other, bool other_writes) {
  uint32_t shared = description & other.description & BYTES;
  if (!shared || description & other.description & NOTE_GUARDED || !is_concurrent(other.segment, !writes)) return;
  const segment *earlier = &segments[other.segment % SEGMENTS];
  race found = {
      .site = description >> NOTE_SITE_SHIFT, .other_site = other.description >> NOTE_SITE_SHIFT,
      .operation = running->operation->number, .other_operation = earlier->operation,
      .writes = writes, .other_writes = other_writes, .across_teams = earlier->team != running->team_segment,
      .address = granule + __builtin_ctz(shared),
  };
  found.key = ((uint64_t)found.site << 32 | found.other_site) << 1 | 1;
  if (!place(&found, earlier) || granule - (uintptr_t)control >= DEVICE_SPAN) return;
  if (!writes || !found.site) return tell(&found);
  if (doubted.mask) return;
  doubted.race = found, doubted.before = word_at(granule), now.budget = 0;
  for (int i = 0; i < 8; i++) doubted.mask |= (uint64_t)(shared >> i & 1) * 0xff << 8 * i;
}

static inline void remember(record *r, uint32_t description) {
  if (r->segment == now.segment && !((r->description ^ description) & NOTE_GUARDED))
    description |= r->description & BYTES;
  else
    r->segment = now.segment, now.has_advanced = true;
  r->description = description;
}

static inline void note_written(written_chunk *chunk, uintptr_t granule, uint32_t description) {
  ((uint8_t *)chunk->bits)[granule % CHUNK_BYTES / 8] |= description;
}

static void touch(uintptr_t granule, uint32_t description, bool writes) {
  cell *c = cell_of(granule);
  compare(granule, description, writes, c->write, true);
  if (!writes) { // of two reads that may be at once, the first is kept
    if (!is_concurrent(c->read.segment, false)) remember(&c->read, description);
    return;
  }
  compare(granule, description, true, c->read, false);
  remember(&c->write, description);
  if (running->operation->size) return;
  written_chunk **chunk = chunk_of(granule);
  if (!*chunk) {
    *chunk = chunk_at(chunk_count++);
    (*chunk)->address = granule & -CHUNK_BYTES, (*chunk)->operation = running->operation->number;
    for (int i = 0; i < CHUNK_BYTES / 64; i++) ((volatile uint64_t *)(*chunk)->bits)[i] = 0;
  }
  note_written(*chunk, granule, description);
}

void note_range(uintptr_t address, size_t size, bool writes, uint32_t description) {
  if (address - now.stack < now.stack_bytes || size - 1 >= DEVICE_SPAN) return;
  for (uintptr_t end = address + size, granule = address & -8; granule < end; granule += 8) {
    uint32_t bytes = BYTES << (address > granule ? address - granule : 0) & BYTES >> (end < granule + 8 ? granule + 8 - end : 0);
    touch(granule, description | now.guarded | bytes, writes);
  }
}

static void take_turns(void *is_waiting) { is_waiting ? give_way() : share_processor(); }

static void tick(void) {
  bool was_doubt = doubted.mask, is_waiting = !now.has_advanced;
  settle_doubt();
  now.budget = TICK;
  if (was_doubt) return;
  now.has_advanced = false;
  keeping_vectors(take_turns, (void *)is_waiting);
}

// note_slowly is called through probe.S, which keeps every register.
void note_slowly(uintptr_t address, uint64_t note) {
  if (--now.budget < 0) tick();
  bool writes = note >> NOTE_WRITES_SHIFT & 1;
  if (!(note >> NOTE_SIZE_SHIFT)) return (void)(call_site = note);
  int orders = note >> NOTE_SYNC_SHIFT;
  note_range(address, note >> NOTE_SIZE_SHIFT & 0xff, writes, note);
  if (note & NOTE_GUARDED && writes) note_release();
  if (orders) note_acquire(orders);
}

static inline bool is_clear(uint32_t other) { return other < now.floor || other == now.segment || other - now.ordered_from < now.ordered_span; }

// note_quickly is touch for the usual access, or returns false. The bytes lie in one granule.
__attribute__((always_inline)) static inline bool note_quickly(uintptr_t address, uint32_t description, bool writes) {
  cell *c = cell_of(address);
  if (!is_clear(c->write.segment)) return false;
  if (!is_clear(c->read.segment)) return !writes && c->read.segment >= now.first;
  if (writes) {
    written_chunk *chunk = *chunk_of(address);
    if (!chunk) return false;
    note_written(chunk, address, description);
  }
  remember(writes ? &c->write : &c->read, description);
  return true;
}

__attribute__((always_inline)) static inline bool note_whole(uintptr_t address, uint32_t description, unsigned size, bool writes) {
  if (address % 4) return false;
  if (size == 4) return note_quickly(address, description | 0xf << (address & 4), writes);
  if (address % 8) {
    if (!note_quickly(address, description | 0xf0, writes) || !note_quickly(address + size - 4, description | 0xf, writes)) return false;
    return size == 8 || note_quickly(address + 4, description | BYTES, writes);
  }
  return note_quickly(address, description | BYTES, writes) && (size == 8 || note_quickly(address + 8, description | BYTES, writes));
}

// note_usual is the same for an access that is the operation's first to its bytes, or a read that adds nothing.
__attribute__((always_inline)) static inline bool note_usual(uintptr_t address, uint32_t description, bool writes) {
  cell *c = cell_of(address);
  record *own = writes ? &c->write : &c->read, *opposite = writes ? &c->read : &c->write;
  if (opposite->segment >= now.floor && opposite->segment != now.segment) return false;
  if (own->segment >= now.floor) {
    if (writes || --now.budget < 0) return false;
    if (own->segment == now.segment) return !((uint8_t)description & ~own->description);
    return own->segment >= now.first && own->segment - now.ordered_from >= now.ordered_span;
  }
  if (writes) {
    written_chunk *chunk = *chunk_of(address);
    if (!chunk) return false;
    note_written(chunk, address, description);
  }
  own->description = description | now.guarded, own->segment = now.segment, now.has_advanced = true;
  return true;
}

#define PASS_ON(routine) __asm__ volatile("call " #routine : : "D"(address), "S"(note) : "memory", "cc")
#define PROBED __attribute__((no_caller_saved_registers, used))

// Instrumented code calls checked_NAME. Each step calls nothing that the compiler knows of, so it saves only the few
// registers that it uses, and most accesses need only the first step.
#define NOTE(name, size, writes, usual)                                                            \
  PROBED static void any_##name(uintptr_t address, uint64_t note) {                                \
    if (--now.budget < 0 || !note_whole(address, note | now.guarded, size, writes)) PASS_ON(checked_note); \
  }                                                                                                \
  PROBED void checked_##name(uintptr_t address, uint64_t note) {                                   \
    if (address - now.stack >= now.stack_bytes && (address % MIN(size, 8) || !(usual))) PASS_ON(any_##name); \
  }

#define NOTES(kind, writes)                                                                        \
  NOTE(kind##4, 4, writes, note_usual(address, note | (address & 4 ? 0xf0 : 0xf), writes))         \
  NOTE(kind##8, 8, writes, note_usual(address, note | BYTES, writes))                              \
  NOTE(kind##16, 16, writes, note_usual(address, note | BYTES, writes) && note_usual(address + 8, note | BYTES, writes))

NOTES(load, false)
NOTES(store, true)
