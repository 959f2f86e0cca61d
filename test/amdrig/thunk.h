// Helpers for the unions, bit fields and packed structs of hsakmt.h, which Go cannot name.
#include <hsakmt.h>
#include <stdbool.h>
#include <stdlib.h>

extern unsigned rig_gpus;
extern bool rig_xnack;

struct region {
  HSAuint64 address, size;
  HSAuint32 node, flags, mapped;
  bool pinned;
};

struct queue_pointers {
  void *read_index, *write_index, *doorbell;
};

HSAuint32 flag_bits(HsaMemFlags flags);
bool host_has_access(HsaMemFlags flags);
void describe_event(HsaEvent *event, HSA_EVENTID id, HSA_EVENTTYPE type, void *mailbox);
void record_fault(HsaEvent *event, HSAuint32 node, HSAuint64 page);
struct queue_pointers complete_queue_resource(HsaQueueResource *resource);
