// Puts a packet of its own on Ferry's queue. The packet holds the queue until a host thread lets it
// go, so Ferry's wait for the interop object must last until then.
#include "check.h"
#include <hsa/hsa.h>
#include <pthread.h>
#include <unistd.h>

static hsa_signal_t gate, done;

static void *open_gate(void *unused) {
  usleep(50000);
  hsa_signal_store_screlease(gate, 0);
  return NULL;
}

int main(void) {
  omp_interop_t interop = omp_interop_none;
#pragma omp interop init(targetsync : interop)
  int code;
  hsa_queue_t *queue = omp_get_interop_ptr(interop, omp_ipr_targetsync, &code);
  CHECK(code == omp_irc_success && queue);
  hsa_agent_t agent = {(uintptr_t)omp_get_interop_ptr(interop, omp_ipr_device, &code)};
  hsa_device_type_t type;
  CHECK(!hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type) && type == HSA_DEVICE_TYPE_GPU);

  CHECK(!hsa_signal_create(1, 0, NULL, &gate) && !hsa_signal_create(1, 0, NULL, &done));
  uint64_t index = hsa_queue_add_write_index_screlease(queue, 1);
  hsa_barrier_and_packet_t *packet = (hsa_barrier_and_packet_t *)queue->base_address + index % queue->size;
  *packet = (hsa_barrier_and_packet_t){HSA_PACKET_TYPE_INVALID, .dep_signal = {gate}, .completion_signal = done};
  __atomic_store_n(&packet->header, HSA_PACKET_TYPE_BARRIER_AND | 1 << HSA_PACKET_HEADER_BARRIER, __ATOMIC_RELEASE);
  hsa_signal_store_screlease(queue->doorbell_signal, index);

  pthread_t opener;
  pthread_create(&opener, NULL, open_gate, NULL);
#pragma omp interop destroy(interop)
  CHECK(hsa_signal_load_scacquire(done) == 0);
  puts("ok");
}
