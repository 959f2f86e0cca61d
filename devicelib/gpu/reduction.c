// Reductions. Only the compiler knows the variables' types, so it gives functions that work on a list of them.
// The order in which values meet depends on the grid alone.
#include "team.h"

// Fetches another thread's list through __kmpc_shuffle_*, and then does what the last three arguments say.
typedef void Shuffle(void *list, int16_t lane, int16_t distance, int16_t way);
enum {
  COPY_IF_LANE_IS_PAST_DISTANCE = 1,
  COMBINE_IF_LANE_IS_EVEN = 2,
};
// With this distance the first threads fetch from the first lane of each warp. The compiler has a function
// for that too, but it misplaces the last bytes of an array whose size is no multiple of four.
enum { ACROSS_WARPS = 0 };

// Moves or combines between a list and a team's record.
typedef void Recorder(void *records, int32_t team, void *list);

HELPER uint64_t from_first_lanes(uint64_t value) {
  static SHARED uint64_t firsts[MOST_WARPS];
  if (lane() == 0) firsts[warp()] = value;
  members_barrier();
  if (block_thread() < warps_of(members())) value = firsts[block_thread()];
  members_barrier();
  return value;
}

HELPER uint32_t shuffle_word(uint32_t value, int16_t distance) { return from_higher_lane(member_lanes(), value, distance, warp_size()); }

INLINE int32_t __kmpc_shuffle_int32(int32_t value, int16_t distance, int16_t width) {
  return distance == ACROSS_WARPS ? from_first_lanes(value) : shuffle_word(value, distance);
}

INLINE int64_t __kmpc_shuffle_int64(int64_t value, int16_t distance, int16_t width) {
  if (distance == ACROSS_WARPS) return from_first_lanes(value);
  return shuffle_word(value, distance) | (uint64_t)shuffle_word(value >> 32, distance) << 32;
}

// Leaves in a warp's first lane the sum of its first `count` lanes, which is at most `most`.
HELPER void combine_lanes(void *list, Shuffle shuffle, uint32_t count, uint32_t most) {
#pragma nounroll
  for (uint32_t distance = 1u << (31 - __builtin_clz(most - 1)); distance; distance /= 2) {
    __builtin_assume((int16_t)distance > 0);
    shuffle(list, lane() < distance && lane() + distance < count ? 0 : 1, distance, COMBINE_IF_LANE_IS_EVEN);
  }
}

// Leaves in the first thread the sum of the first `count` members, of which there are two or more.
HELPER void combine_members(void *list, Shuffle shuffle, uint32_t count) {
  uint32_t before = warp() * warp_size(), warps = warps_of(count);
  combine_lanes(list, shuffle, count > before ? count - before : 0, warp_size());
  if (warps == 1) return;
  shuffle(list, 0, ACROSS_WARPS, COPY_IF_LANE_IS_PAST_DISTANCE);
  if (warp() == 0) combine_lanes(list, shuffle, warps, warps);
}

// These return 1 to the thread that is to add its list to the original variables.
INLINE int32_t __kmpc_nvptx_parallel_reduce_nowait_v2(void *location, uint64_t bytes, void *list, Shuffle shuffle, void *copy_across_warps) {
  bool is_first = thread_number() == 0;
  if (team_size() > 1) combine_members(list, shuffle, members());
  return is_first;
}

INLINE void *__kmpc_reduction_get_fixed_buffer(void) { return launch->records; }

// Counts a team in, and tells all its members whether it was the last of those expected.
HELPER bool arrives_last(uint32_t *arrivals, uint32_t expected) {
  static SHARED bool is_last;
  members_barrier();
  if (own_number() == 0) {
    device_fence();
    bool completes = is_last = ATOMIC_ADD(arrivals, 1) == expected - 1;
    if (completes) *arrivals = 0, device_fence(); // for the next kernel
  }
  members_barrier();
  return is_last;
}

// Each team writes a record. The last of a group of teams to finish sums the group's records, and the last
// group sums those sums. One group is enough unless a single thread must add up many records.
HELPER int32_t combine_teams(void *records, void *list, Shuffle shuffle, Recorder store, Recorder load, Recorder add_from_record) {
  enum { MOST_GROUPS = sizeof launch->arrivals / sizeof *launch->arrivals - 1, RECORDS_PER_THREAD = 32 };
  // Where the optimizer made the kernel SPMD, the threads share one list, and must all take the same branch.
  bool shares_list = mode == (MODE_GENERIC | MODE_SPMD);
  uint32_t adders = shares_list ? 1 : members(), own = own_number(), teams = block_count();
  uint32_t group_size = MAX(adders * RECORDS_PER_THREAD, (teams - 1) / MOST_GROUPS + 1), group = block_number() / group_size;
  uint32_t record = block_number(), first = group * group_size, count = MIN(teams - first, group_size), spacing = 1;
#pragma nounroll
  for (uint32_t *arrivals = &launch->arrivals[group];; arrivals = &launch->arrivals[MOST_GROUPS]) {
    if (own == 0) store(records, record, list);
    if (!arrives_last(arrivals, count)) return 0;
    if (own < adders && own < count) {
      load(records, first + own * spacing, list);
      for (uint32_t i = own, left = (count - own - 1) / adders; left; left--) add_from_record(records, first + (i += adders) * spacing, list);
    }
    if (adders > 1 && count > 1) combine_members(list, shuffle, MIN(adders, count));
    if (spacing > 1 || teams <= group_size) break;
    record = first, first = 0, count = (teams - 1) / group_size + 1, spacing = group_size;
  }
  if (shares_list) members_barrier();
  return shares_list || own == 0;
}

INLINE int32_t __kmpc_nvptx_teams_reduce_nowait_v2(void *location, void *records, uint32_t slots, uint64_t bytes, void *list, Shuffle shuffle,
                                                   void *copy_across_warps, Recorder store, Recorder add_to_record, Recorder load,
                                                   Recorder add_from_record) {
  return combine_teams(records, list, shuffle, store, load, add_from_record);
}

// Clang 23's.
INLINE int32_t __kmpc_gpu_xteam_reduce_nowait(void *location, void *list, Shuffle shuffle, void *copy_across_warps, Recorder store,
                                              Recorder load, Recorder add_from_record) {
  return combine_teams(launch->records_since_23, list, shuffle, store, load, add_from_record);
}
