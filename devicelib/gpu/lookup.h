// Turns the host's address of a function or a virtual table into the device's. The x86-64 device uses it too.
void *__llvm_omp_indirect_call_lookup(void *host) {
  const IndirectCall *calls = __ferry_device_environment.indirect_calls;
  for (uint64_t low = 0, high = __ferry_device_environment.indirect_call_count; low < high;) {
    uint64_t middle = (low + high) / 2;
    if (calls[middle].host == host) return calls[middle].device;
    if (calls[middle].host < host) low = middle + 1;
    else high = middle;
  }
  return host;
}
