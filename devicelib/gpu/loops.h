// The part of loops.c that each type of index has. Count is the unsigned type of the same size.

// Narrows low and high to one of several nearly equal shares, and reports whether it holds the last iteration.
HELPER bool TYPED(take_share)(Index *low, Index *high, Count share, Count shares) {
  Count trips = (Count)*high - *low + 1, size = trips / shares, longer = trips % shares;
  Index last = *high;
  *low += share * size + MIN(share, longer);
  size += share < longer;
  *high = (Count)*low + size - 1;
  return size && *high == last;
}

// Narrows low and high to the first of the chunks that are dealt to a share in turn.
HELPER bool TYPED(take_chunks)(Index *low, Index *high, Count *stride, Count chunk, Count share, Count shares) {
  Count trips = (Count)*high - *low + 1;
  if (trips == 0) return false;
  if (chunk > 1) chunk = MIN(chunk, trips);
  Count chunks = (trips - 1) / chunk + 1;
  *stride = (chunk == 1 ? shares : MIN(shares, chunks)) * chunk;
  *low = (Count)*low + (chunk == 1 ? share : share < chunks ? share * chunk : trips);
  *high = (Count)*low + chunk - 1;
  return share == (chunks - 1) % shares;
}

HELPER bool TYPED(take_static)(int32_t kind, Index *low, Index *high, Count *stride, Index chunk, Count share, Count shares) {
  kind &= ~MODIFIERS;
  if (kind == STATIC_CHUNKS || kind == SIMD_CHUNKS || kind == DISTRIBUTE_CHUNKS)
    return TYPED(take_chunks)(low, high, stride, MAX(chunk, 1), share, shares);
  *stride = (Count)*high - *low + 1;
  return TYPED(take_share)(low, high, share, shares);
}

INLINE void TYPED(__kmpc_distribute_static_init)(void *location, int32_t thread, int32_t kind, int32_t *has_last, Index *low,
                                                 Index *high, Count *stride, Index step, Index chunk) {
  *has_last = TYPED(take_static)(kind, low, high, stride, chunk, block_number(), block_count());
}

INLINE void TYPED(__kmpc_for_static_init)(void *location, int32_t thread, int32_t kind, int32_t *has_last, Index *low, Index *high,
                                          Count *stride, Index step, Index chunk) {
  if ((kind & ~MODIFIERS) == ACROSS_TEAMS)
    *has_last = TYPED(take_chunks)(low, high, stride, MAX(chunk, 1), (Count)block_number() * team_size() + thread_number(),
                                   (Count)block_count() * team_size());
  else if (loop_is_serial && thread_number() != 0) *has_last = false, *low = *high + 1;
  else *has_last = TYPED(take_static)(kind, low, high, stride, chunk, thread_number(), loop_threads());
}

// The two levels of a combined loop as one, which `ferry cc` calls where no clause says how to share it.
// Neighbouring threads get neighbouring iterations. It returns how many this thread has.
INLINE Count TYPED(__ferry_combined_loop)(int32_t *has_last, Index *low, Index *high, Count *stride) {
  Count trips = (Count)*high - *low + 1, first = (Count)block_number() * team_size() + thread_number();
  *low = (Count)*low + first, *stride = (Count)block_count() * team_size();
  *has_last = trips && (trips - 1) % *stride == first;
  return first < trips ? (trips - first - 1) / *stride + 1 : 0;
}

// What is left for such a loop's serial code to know, given the clauses of its region.
INLINE void TYPED(__ferry_combined_teams)(int32_t *has_last, Index *low, Index *high, int32_t condition, int32_t asked) {
  *has_last = ((Count)*high - *low) / count_of(allowed_threads(condition, asked)) % block_count() == block_number();
}

INLINE void TYPED(__kmpc_dispatch_init)(void *location, int32_t thread, int32_t kind, Index first, Index last, Index step, Index chunk) {
  start_dispatch(kind, first, last, chunk);
}

INLINE void TYPED(__kmpc_dispatch_fini)(void *location, int32_t thread) {}

// The compilers start their stride at 1 and never read it, so it counts this thread's calls. They also start
// low and high at the whole loop, which is what a thread that is alone needs.
//
// In an ordered loop every thread comes for every chunk, and gets nothing if it is another's. A thread that
// waited here for its turn would keep the lanes beside it from taking theirs.
int32_t TYPED(__kmpc_dispatch_next)(void *location, int32_t thread, int32_t *has_last, Index *low, Index *high, Count *calls) {
  Count turn = (*calls)++ - 1, threads = loop_threads(), own = thread_number();
  if (threads == 1) return turn == 0 && own == 0 && (*has_last = true);

  Index first = loop_first, last = loop_last;
  Count trips = (Count)last - first + 1, chunk = MIN(loop_chunk, trips);
  Count chunks = chunk ? (trips - 1) / chunk + 1 : MIN(threads, trips);
  uint64_t taken = loop_is_ordered ? turn : (uint64_t)turn * threads + own;
  bool is_others = loop_is_ordered && turn % threads != own;
  if (loop_is_ordered) members_barrier();
  if (taken >= chunks) return false;
  if (is_others) return *low = 1, *high = 0, true;

  *low = first, *high = last;
  if (chunk) {
    *low += taken * chunk;
    *high = *low + MIN(chunk - 1, last - *low);
  } else {
    TYPED(take_share)(low, high, taken, threads);
  }
  *has_last = *high == last;
  return true;
}

// Flang's loops call a body for each iteration. It passes no chunk size, whatever the clauses say.
HELPER void TYPED(run_every)(void body(Index, void *), void *shared, Count trips, Count first, Count stride) {
  for (Count left = first < trips ? (trips - first - 1) / stride + 1 : 0; left; left--, first += stride) body(first, shared);
}

INLINE void TYPED(__kmpc_distribute_static_loop)(void *location, void body(Index, void *), void *shared, Index trips, Index chunk,
                                                 uint8_t runs_once) {
  TYPED(run_every)(body, shared, trips, block_number(), block_count());
}

// Flang leaves out the barrier that ends the loop, and does not say whether it has nowait.
INLINE void TYPED(__kmpc_for_static_loop)(void *location, void body(Index, void *), void *shared, Index trips, Index threads,
                                          Index chunk, uint8_t runs_once) {
  TYPED(run_every)(body, shared, trips, thread_number(), team_size());
  team_barrier();
}

INLINE void TYPED(__kmpc_distribute_for_static_loop)(void *location, void body(Index, void *), void *shared, Index trips, Index threads,
                                                     Index team_chunk, Index thread_chunk, uint8_t runs_once) {
  TYPED(run_every)(body, shared, trips, (Count)block_number() * team_size() + thread_number(), (Count)block_count() * team_size());
}

#undef TYPED
#undef Index
#undef Count
