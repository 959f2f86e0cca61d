#include "../../../compiler/translator/include/openacc.h"

// Device code has its own version, in openacc.h.
int ferry_acc_on_device(acc_device_t type) { return type == acc_device_host; }
