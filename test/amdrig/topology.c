// The machine that the runtime discovers: a host, and small gfx90a GPUs on PCIe.
#include "thunk.h"

#define OK HSAKMT_STATUS_SUCCESS
#define GIB (1ull << 30)

unsigned rig_gpus;
bool rig_xnack;

HSAKMT_STATUS hsaKmtGetVersion(HsaVersionInfo *version) {
  *version = (HsaVersionInfo){.KernelInterfaceMajorVersion = 1, .KernelInterfaceMinorVersion = 11};
  return OK;
}

HSAKMT_STATUS hsaKmtAcquireSystemProperties(HsaSystemProperties *system) {
  *system = (HsaSystemProperties){.NumNodes = 1 + rig_gpus};
  return OK;
}

HSAKMT_STATUS hsaKmtGetNodeProperties(HSAuint32 node, HsaNodeProperties *properties) {
  if (node == 0) {
    *properties = (HsaNodeProperties){.NumCPUCores = 2, .NumMemoryBanks = 1, .NumIOLinks = rig_gpus};
    return OK;
  }
  *properties = (HsaNodeProperties){
      .EngineId.ui32 = {.Major = 9, .Minor = 0, .Stepping = 10, .uCode = 1000},
      .Capability.ui32 = {.DoorbellType = 2, .SRAM_EDCSupport = 1},
      .VendorId = 0x1002,
      .DeviceId = 0x740c,
      .UniqueID = 0xfe00 + node,
      .NumFComputeCores = 16,
      .NumShaderBanks = 1,
      .NumArrays = 1,
      .NumCUPerArray = 4,
      .NumSIMDPerCU = 4,
      .MaxWavesPerSIMD = 8,
      .MaxSlotsScratchCU = 32,
      .WaveFrontSize = 64,
      .LDSSizeInKB = 64,
      .LocalMemSize = 4 * GIB,
      .MaxEngineClockMhzFCompute = 1700,
      .NumMemoryBanks = 4,
      .NumIOLinks = 1,
      .NumCpQueues = 24,
      .NumSdmaEngines = 2,
  };
  const char *name = "Emulated gfx90a";
  for (int i = 0; name[i]; i++)
    properties->MarketingName[i] = name[i];
  return OK;
}

HSAKMT_STATUS hsaKmtGetNodeMemoryProperties(HSAuint32 node, HSAuint32 count, HsaMemoryProperties *banks) {
  static const HsaMemoryProperties host[] = {{.HeapType = HSA_HEAPTYPE_SYSTEM, .SizeInBytes = 4 * GIB}};
  // The two base addresses are gcn.GroupAperture and gcn.PrivateAperture.
  static const HsaMemoryProperties gpu[] = {
      {.HeapType = HSA_HEAPTYPE_FRAME_BUFFER_PRIVATE, .SizeInBytes = 4 * GIB},
      {.HeapType = HSA_HEAPTYPE_GPU_LDS, .SizeInBytes = 64 << 10, .VirtualBaseAddress = 1ull << 48},
      {.HeapType = HSA_HEAPTYPE_GPU_SCRATCH, .SizeInBytes = 4 * GIB, .VirtualBaseAddress = 2ull << 48},
      {.HeapType = HSA_HEAPTYPE_DEVICE_SVM, .SizeInBytes = 1ull << 47},
  };
  for (HSAuint32 i = 0; i < count; i++)
    banks[i] = node == 0 ? host[i] : gpu[i];
  return OK;
}

HSAKMT_STATUS hsaKmtGetNodeIoLinkProperties(HSAuint32 node, HSAuint32 count, HsaIoLinkProperties *links) {
  for (HSAuint32 i = 0; i < count; i++)
    links[i] = (HsaIoLinkProperties){
        .IoLinkType = HSA_IOLINKTYPE_PCIEXPRESS, .NodeFrom = node, .NodeTo = node == 0 ? 1 + i : 0, .Weight = 20};
  return OK;
}

HSAKMT_STATUS hsaKmtGetXNACKMode(HSAint32 *enabled) {
  *enabled = rig_xnack;
  return OK;
}
