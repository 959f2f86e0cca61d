// Put in front of libomp, this makes it one whose nodes look familiar and mean something else: the
// list holds the next task to be created, and the count only says that there are dependences.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct node {
  struct node **next;
  void *task;
  struct node *cell;
  uintptr_t unused[13];
  int32_t has_dependences, references;
} node;

// Ferry takes the library that defines this for libomp.
int32_t __kmpc_global_thread_num(void *site) {
  return ((int32_t(*)(void *))dlsym(RTLD_NEXT, "__kmpc_global_thread_num"))(site);
}

static node nodes[64];
static int count;

static node *node_of(void *task) {
  for (int i = count - 1; i >= 0; i--)
    if (nodes[i].task == task) return &nodes[i];
  return NULL;
}

int32_t __kmpc_omp_task_with_deps(void *site, int32_t gtid, void *task, int32_t n, void *list, int32_t m, void *others) {
  if (count == sizeof nodes / sizeof *nodes) abort();
  nodes[count] = (node){.task = task, .has_dependences = 1, .references = 1};
  if (count) nodes[count - 1].cell = &nodes[count], nodes[count - 1].next = &nodes[count - 1].cell;
  count++;
  return ((__typeof__(&__kmpc_omp_task_with_deps))dlsym(RTLD_NEXT, __func__))(site, gtid, task, n, list, m, others);
}

void *__kmpc_task_get_depnode(void *task) { return node_of(task); }
void *__kmpc_task_get_successors(void *task) { return node_of(task)->next; }
