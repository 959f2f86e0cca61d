#include "_cgo_export.h"
#include <signal.h>

#define OK HSAKMT_STATUS_SUCCESS

// A driver installs no signal handlers, and the rig's would hide those of the runtime under test.
// So the ones that were there before Go started are put back.
static struct sigaction handlers[NSIG];

__attribute__((constructor(101))) static void save_handlers(void) {
  for (int number = 1; number < NSIG; number++)
    sigaction(number, NULL, &handlers[number]);
}

HSAKMT_STATUS hsaKmtOpenKFD(void) {
  static bool opened;
  if (opened)
    return OK;
  opened = true;
  rigOpen();
  for (int number = 1; number < NSIG; number++)
    sigaction(number, &handlers[number], NULL);
  return OK;
}

HSAuint32 flag_bits(HsaMemFlags flags) { return flags.Value; }

bool host_has_access(HsaMemFlags flags) { return flags.ui32.HostAccess; }

void describe_event(HsaEvent *event, HSA_EVENTID id, HSA_EVENTTYPE type, void *mailbox) {
  *event = (HsaEvent){.EventId = id, .EventData = {.EventType = type, .HWData2 = (HSAuint64)mailbox}};
}

void record_fault(HsaEvent *event, HSAuint32 node, HSAuint64 page) {
  HsaMemoryAccessFault *fault = &event->EventData.EventData.MemoryAccessFault;
  fault->NodeId = node;
  fault->VirtualAddress = page;
  fault->Failure.NotPresent = 1;
  __atomic_thread_fence(__ATOMIC_RELEASE);
  fault->Flags = HSA_EVENTID_MEMORY_FATAL_PROCESS;
}

// The runtime brings a compute queue's indices; a DMA queue gets them from the driver.
struct queue_pointers complete_queue_resource(HsaQueueResource *resource) {
  HSAuint64 *words = calloc(3, sizeof *words);
  resource->Queue_DoorBell_aql = &words[0];
  if (!resource->Queue_read_ptr_aql) {
    resource->Queue_read_ptr_aql = &words[1];
    resource->Queue_write_ptr_aql = &words[2];
  }
  return (struct queue_pointers){resource->Queue_read_ptr_aql, resource->Queue_write_ptr_aql, words};
}

HSAKMT_STATUS hsaKmtQueryPointerInfo(const void *pointer, HsaPointerInfo *info) {
  static __thread HSAuint32 nodes[32];
  struct region region;
  *info = (HsaPointerInfo){.Type = HSA_POINTER_UNKNOWN, .MappedNodes = nodes};
  if (!rigFindRegion((HSAuint64)pointer, &region))
    return HSAKMT_STATUS_ERROR;
  info->Type = region.pinned ? HSA_POINTER_REGISTERED_USER : HSA_POINTER_ALLOCATED;
  info->Node = region.node;
  info->MemFlags.Value = region.flags;
  info->CPUAddress = (void *)region.address;
  info->GPUAddress = region.address;
  info->SizeInBytes = region.size;
  for (HSAuint32 node = 1; node <= rig_gpus; node++)
    if (region.mapped >> node & 1)
      nodes[info->NMappedNodes++] = node;
  return OK;
}

HSAKMT_STATUS hsaKmtWaitOnEvent(HsaEvent *event, HSAuint32 milliseconds) {
  return hsaKmtWaitOnMultipleEvents(&event, 1, true, milliseconds);
}
