// Creates and destroys queues with AMD's runtime alone. An alarm ends it if one of them takes too long.
#include <hsa/hsa.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

static hsa_status_t keep_last(hsa_agent_t agent, void *result) {
  *(hsa_agent_t *)result = agent;
  return HSA_STATUS_SUCCESS;
}

int main(void) {
  hsa_agent_t gpu;
  if (hsa_init() || hsa_iterate_agents(keep_last, &gpu))
    return 1;
  for (int i = 0; i < 100; i++) {
    hsa_queue_t *queue;
    if (hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX, UINT32_MAX, &queue))
      return 1;
    usleep(1000); // The runtime's event thread falls asleep.
    alarm(3);
    hsa_queue_destroy(queue);
  }
  puts("ok");
}
