// An OMPT tool that counts the tasks which are created.
#include <omp-tools.h>
#include <stdio.h>

static int created;

static void on_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task, int flags, int dependences, const void *code) {
  created++;
}

static int initialize(ompt_function_lookup_t lookup, int initial_device, ompt_data_t *data) {
  ((ompt_set_callback_t)lookup("ompt_set_callback"))(ompt_callback_task_create, (ompt_callback_t)on_create);
  return 1;
}

static void finalize(ompt_data_t *data) { fprintf(stderr, "%d tasks\n", created); }

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t tool = {initialize, finalize};
  return &tool;
}
