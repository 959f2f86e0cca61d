// An OMPT tool that prints a line for each device callback and trace record, and aborts when one
// breaks a rule. TOOL holds words that choose what it asks for: plain, emi, peer, trace, and with
// trace: kernels (only those), pause (after the first construct), stingy (gives one buffer).
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <omp-tools.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int wants(const char *word) { return strstr(getenv("TOOL"), word) != NULL; }

static const char *const constructs[] = {[ompt_target] = "target", "enter", "exit", "update", [ompt_target_nowait] = "target-nowait",
                                         "enter-nowait", "exit-nowait", "update-nowait"};
static const char *const operations[] = {[ompt_target_data_alloc] = "alloc", "to", "from", "delete", "associate", "disassociate"};
static const char *const endpoints[] = {[ompt_scope_begin] = "begin", "end"};

static _Atomic ompt_id_t last_id, buffers_out, buffers_given;
static __thread ompt_id_t open_target, open_operation;
static ompt_device_t *devices[2];

#define TRACING(F) \
  F(get_device_num_procs) F(get_device_time) F(translate_time) F(set_trace_ompt) F(set_trace_native) F(start_trace) F(pause_trace) \
  F(flush_trace) F(stop_trace) F(advance_buffer_cursor) F(get_record_type) F(get_record_ompt) F(get_record_native) F(get_record_abstract)
#define DECLARE(name) static ompt_##name##_t name;
TRACING(DECLARE)

static const char *object_of(const void *address) {
  Dl_info info;
  return !dladdr(address, &info) ? "nowhere" : strstr(info.dli_fname, ".so.") || strstr(info.dli_fname, "libferry") ? "runtime" : "program";
}

static void print_operation(const char *form, ompt_target_data_op_t kind, void *from, int from_device, void *to, int to_device, size_t bytes) {
  assert(from || kind == ompt_target_data_alloc);
  assert(to || kind == ompt_target_data_alloc || kind == ompt_target_data_delete || kind == ompt_target_data_disassociate);
  printf("ompt: %s %s %zu %d>%d\n", form, operations[kind], bytes, from_device, to_device);
}

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device, ompt_data_t *task, ompt_id_t id, const void *caller) {
  assert(id || wants("peer")); // LLVM 19 numbers no enter data construct
  assert(task && open_target == (endpoint == ompt_scope_begin ? 0 : id));
  open_target = endpoint == ompt_scope_begin ? id : 0;
  printf("ompt: construct %s %s %d %s\n", constructs[kind], endpoints[endpoint], device, object_of(caller));
  if (wants("pause") && endpoint == ompt_scope_end) assert(pause_trace(devices[device], 1));
}

static void on_target_emi(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device, ompt_data_t *task, ompt_data_t *target_task,
                          ompt_data_t *target, const void *caller) {
  if (endpoint == ompt_scope_begin) assert(!target->value), target->value = 1000000 + ++last_id;
  on_target(kind, endpoint, device, task, target->value, caller);
}

static void on_data(ompt_id_t target, ompt_id_t id, ompt_target_data_op_t kind, void *from, int from_device, void *to, int to_device,
                    size_t bytes, const void *caller) {
  assert(id && target == open_target);
  print_operation("data", kind, from, from_device, to, to_device, bytes);
}

static void pair(ompt_scope_endpoint_t endpoint, ompt_data_t *target, ompt_id_t *id) {
  assert(target->value == open_target && open_operation == (endpoint == ompt_scope_begin ? 0 : *id));
  open_operation = endpoint == ompt_scope_begin ? *id = 2000000 + ++last_id : 0;
}

static void on_data_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target_task, ompt_data_t *target, ompt_id_t *id,
                        ompt_target_data_op_t kind, void *from, int from_device, void *to, int to_device, size_t bytes, const void *caller) {
  pair(endpoint, target, id);
  assert(to || kind != ompt_target_data_alloc || endpoint == ompt_scope_begin);
  if (endpoint == ompt_scope_end) print_operation("data", kind, from, from_device, to, to_device, bytes);
}

static void on_submit(ompt_id_t target, ompt_id_t id, unsigned teams) {
  assert(id && target == open_target);
  printf("ompt: submit %u\n", teams);
}

static void on_submit_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target, ompt_id_t *id, unsigned teams) {
  pair(endpoint, target, id);
  if (endpoint == ompt_scope_end) on_submit(target->value, *id, teams);
}

static void on_request(int device, ompt_buffer_t **buffer, size_t *bytes) {
  *bytes = wants("stingy") && buffers_given++ ? 0 : 3 * sizeof(ompt_record_ompt_t) + 7;
  *buffer = *bytes ? (buffers_out++, malloc(*bytes)) : NULL;
}

static void print_record(ompt_device_t *device, ompt_record_ompt_t *r) {
  ompt_record_target_data_op_t *data = &r->record.target_data_op;
  ompt_record_target_kernel_t *kernel = &r->record.target_kernel;
  assert(r->thread_id && r->time && r->time <= get_device_time(device));
  assert(!wants("emi") || r->type >= ompt_callback_target_emi);
  switch (r->type) {
  case ompt_callback_target:
  case ompt_callback_target_emi:
    assert(r->target_id && r->target_id == r->record.target.target_id);
    printf("record: construct %s %s %d %s\n", constructs[r->record.target.kind], endpoints[r->record.target.endpoint], r->record.target.device_num,
           object_of(r->record.target.codeptr_ra));
    break;
  case ompt_callback_target_data_op:
  case ompt_callback_target_data_op_emi:
    assert(data->host_op_id > (wants("emi") ? 2000000 : 0) && data->end_time >= r->time && data->codeptr_ra);
    printf("record: data %s %zu %d>%d\n", operations[data->optype], data->bytes, data->src_device_num, data->dest_device_num);
    break;
  case ompt_callback_target_submit:
  case ompt_callback_target_submit_emi:
    assert(kernel->host_op_id && r->target_id && kernel->end_time >= r->time);
    printf("record: submit %u\n", kernel->requested_num_teams);
    printf("time: %.6f %.6f\n", translate_time(device, r->time), translate_time(device, kernel->end_time));
    break;
  default:
    abort();
  }
}

static void on_complete(int number, ompt_buffer_t *buffer, size_t bytes, ompt_buffer_cursor_t cursor, int owned) {
  for (int more = bytes > 0; more; more = advance_buffer_cursor(devices[number], buffer, bytes, cursor, &cursor)) {
    assert(get_record_type(buffer, cursor) == ompt_record_ompt && !get_record_native(buffer, cursor, &(ompt_id_t){0}));
    print_record(devices[number], get_record_ompt(buffer, cursor));
  }
  if (owned) free(buffer), buffers_out--;
}

static void on_initialize(int number, const char *type, ompt_device_t *device, ompt_function_lookup_t lookup, const char *documentation) {
  assert(type && *type && device);
  printf("ompt: initialize %d\n", number);
  if (!wants("trace")) return;
#define FIND(name) assert((name = (ompt_##name##_t)lookup("ompt_" #name)));
  TRACING(FIND)
  devices[number] = device;
  assert(get_device_num_procs(device) > 0 && set_trace_native(device, 1, ompt_native_kernel_execution) == ompt_set_never);
  assert(set_trace_ompt(device, 1, ompt_callback_parallel_begin) == ompt_set_never);
  assert(set_trace_ompt(device, 1, wants("kernels") ? ompt_callback_target_submit : 0) == ompt_set_always);
  for (int type = ompt_callback_target; wants("emi") && type <= ompt_callback_target_submit; type++) set_trace_ompt(device, 0, type);
  assert(start_trace(device, on_request, on_complete));
}

static void on_finalize(int number) {
  if (wants("trace")) assert(flush_trace(devices[number]) && stop_trace(devices[number]));
  printf("ompt: finalize %d\n", number);
}

static void on_load(int number, const char *file, int64_t offset, void *in_file, size_t bytes, void *host, void *device, uint64_t module) {
  assert(bytes > 4 && !memcmp(host, "\177ELF", 4));
  printf("ompt: load %d\n", number);
}

static void on_never(void) { puts("ompt: called after ompt_set_never"); }

static int initialize(ompt_function_lookup_t lookup, int initial_device, ompt_data_t *data) {
  ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
#define SET(name, function) set(ompt_callback_##name, (ompt_callback_t)(ompt_callback_##name##_t){function})
  SET(device_initialize, on_initialize), SET(device_finalize, on_finalize), SET(device_load, on_load);
  // A libomp that stops answering so would expect Ferry to make these calls.
  ompt_callbacks_t refused[] = {ompt_callback_device_unload, ompt_callback_target_map, ompt_callback_target_map_emi};
  for (int i = 0; i < 3; i++) assert(set(refused[i], on_never) == ompt_set_never);
  if (wants("plain")) SET(target, on_target), SET(target_data_op, on_data), SET(target_submit, on_submit);
  if (wants("emi")) SET(target_emi, on_target_emi), SET(target_data_op_emi, on_data_emi), SET(target_submit_emi, on_submit_emi);
  return 1;
}

static void finalize(ompt_data_t *data) {
  assert(buffers_out == 0);
  puts("ompt: end");
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t tool = {initialize, finalize};
  return &tool;
}
