package hsa

// Ferry builds without AMD's headers, so this file declares what it uses of them. A test checks
// each function, each constant with a C name after it, and each tagged field against the headers.

var (
	hsaInit          = declare("hsa_init", 0)
	statusString     = declare("hsa_status_string", 2)
	systemGetInfo    = declare("hsa_system_get_info", 2)
	registerHandler  = declare("hsa_amd_register_system_event_handler", 2)
	runOnEventThread = declare("hsa_amd_async_function", 2)

	iterateAgents = declare("hsa_iterate_agents", 2)
	agentGetInfo  = declare("hsa_agent_get_info", 3)
	iterateISAs   = declare("hsa_agent_iterate_isas", 3)
	isaGetInfo    = declare("hsa_isa_get_info_alt", 3)

	iteratePools = declare("hsa_amd_agent_iterate_memory_pools", 3)
	poolGetInfo  = declare("hsa_amd_memory_pool_get_info", 3)
	poolAllocate = declare("hsa_amd_memory_pool_allocate", 4)
	poolFree     = declare("hsa_amd_memory_pool_free", 1)
	allowAccess  = declare("hsa_amd_agents_allow_access", 4)
	memoryLock   = declare("hsa_amd_memory_lock", 5)
	memoryUnlock = declare("hsa_amd_memory_unlock", 1)
	pointerInfo  = declare("hsa_amd_pointer_info", 5)
	asyncCopy    = declare("hsa_amd_memory_async_copy", 8)

	readerCreate      = declare("hsa_code_object_reader_create_from_memory", 3)
	readerDestroy     = declare("hsa_code_object_reader_destroy", 1)
	executableCreate  = declare("hsa_executable_create_alt", 4)
	executableLoad    = declare("hsa_executable_load_agent_code_object", 5)
	executableFreeze  = declare("hsa_executable_freeze", 2)
	executableDestroy = declare("hsa_executable_destroy", 1)
	symbolByName      = declare("hsa_executable_get_symbol_by_name", 4)
	symbolGetInfo     = declare("hsa_executable_symbol_get_info", 3)

	signalCreate = declare("hsa_signal_create", 4)
	signalLoad   = declare("hsa_signal_load_scacquire", 1)
	signalStore  = declare("hsa_signal_store_screlease", 2)
	signalReset  = declare("hsa_signal_silent_store_screlease", 2)

	queueCreate     = declare("hsa_queue_create", 8)
	loadReadIndex   = declare("hsa_queue_load_read_index_scacquire", 1)
	loadWriteIndex  = declare("hsa_queue_load_write_index_scacquire", 1)
	swapWriteIndex  = declare("hsa_queue_cas_write_index_scacq_screl", 3)
	enableProfiling = declare("hsa_amd_profiling_set_profiler_enabled", 2)
	packetTime      = declare("hsa_amd_profiling_get_dispatch_time", 3)
)

const (
	statusOutOfResources    = 0x1008 // HSA_STATUS_ERROR_OUT_OF_RESOURCES
	statusInvalidAllocation = 0x1003 // HSA_STATUS_ERROR_INVALID_ALLOCATION
	statusException         = 0x1016 // HSA_STATUS_ERROR_EXCEPTION
	statusApertureViolation = 41     // HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION

	systemTimestampFrequency = 3     // HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY
	systemSharesAllMemory    = 0x202 // HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT

	agentProfile       = 4      // HSA_AGENT_INFO_PROFILE
	agentWavefrontSize = 6      // HSA_AGENT_INFO_WAVEFRONT_SIZE
	agentMaxGroupSize  = 8      // HSA_AGENT_INFO_WORKGROUP_MAX_SIZE
	agentMaxQueueSize  = 14     // HSA_AGENT_INFO_QUEUE_MAX_SIZE
	agentDeviceType    = 17     // HSA_AGENT_INFO_DEVICE
	agentComputeUnits  = 0xa002 // HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT
	agentProductName   = 0xa009 // HSA_AMD_AGENT_INFO_PRODUCT_NAME
	agentWavesPerUnit  = 0xa00a // HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU
	agentSIMDsPerUnit  = 0xa00b // HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU
	agentUUID          = 0xa011 // HSA_AMD_AGENT_INFO_UUID
	deviceTypeCPU      = 0      // HSA_DEVICE_TYPE_CPU
	deviceTypeGPU      = 1      // HSA_DEVICE_TYPE_GPU
	isaName            = 1      // HSA_ISA_INFO_NAME

	poolSegment       = 0 // HSA_AMD_MEMORY_POOL_INFO_SEGMENT
	poolFlags         = 1 // HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS
	poolSize          = 2 // HSA_AMD_MEMORY_POOL_INFO_SIZE
	poolAllocates     = 5 // HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED
	segmentGlobal     = 0 // HSA_AMD_SEGMENT_GLOBAL
	segmentGroup      = 3 // HSA_AMD_SEGMENT_GROUP
	poolForArguments  = 1 // HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT
	poolFineGrained   = 2 // HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED
	poolCoarseGrained = 4 // HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED
	pointerUnknown    = 0 // HSA_EXT_POINTER_TYPE_UNKNOWN
	pointerAllocated  = 1 // HSA_EXT_POINTER_TYPE_HSA
	pointerLocked     = 2 // HSA_EXT_POINTER_TYPE_LOCKED

	roundToDefault        = 0  // HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT
	symbolVariableAddress = 21 // HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS
	symbolKernelObject    = 22 // HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT

	queueMultiProducer = 0 // HSA_QUEUE_TYPE_MULTI
	packetDispatch     = 2 // HSA_PACKET_TYPE_KERNEL_DISPATCH
	packetBarrierAnd   = 3 // HSA_PACKET_TYPE_BARRIER_AND

	headerBarrier = 1 << 8  // 1 << HSA_PACKET_HEADER_BARRIER
	headerAcquire = 2 << 9  // HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE
	headerRelease = 2 << 11 // HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE

	eventMemoryFault = 0       // HSA_AMD_GPU_MEMORY_FAULT_EVENT
	faultNotPresent  = 1 << 0  // HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT
	faultReadOnly    = 1 << 1  // HSA_AMD_MEMORY_FAULT_READ_ONLY
	faultNoExecute   = 1 << 2  // HSA_AMD_MEMORY_FAULT_NX
	faultHostOnly    = 1 << 3  // HSA_AMD_MEMORY_FAULT_HOST_ONLY
	faultDRAMError   = 1 << 4  // HSA_AMD_MEMORY_FAULT_DRAMECC
	faultImprecise   = 1 << 5  // HSA_AMD_MEMORY_FAULT_IMPRECISE
	faultSRAMError   = 1 << 6  // HSA_AMD_MEMORY_FAULT_SRAMECC
	faultHang        = 1 << 31 // (uint32_t)HSA_AMD_MEMORY_FAULT_HANG
)

// agentTimestampFrequency is newer than the headers that Debian 12 has.
const agentTimestampFrequency = 0xa016

type hsaQueue struct { // hsa_queue_t
	_        uint64
	ring     uintptr `c:"base_address"`
	doorbell uintptr `c:"doorbell_signal"`
	size     uint32  `c:"size"`
	_        [12]byte
}

type dispatchPacket struct { // hsa_kernel_dispatch_packet_t
	header       uint16    `c:"header"`
	dimensions   uint16    `c:"setup"`
	groupSize    [3]uint16 `c:"workgroup_size_x"`
	_            uint16
	gridSize     [3]uint32 `c:"grid_size_x"`
	privateBytes uint32    `c:"private_segment_size"`
	groupBytes   uint32    `c:"group_segment_size"`
	descriptor   uintptr   `c:"kernel_object"`
	arguments    uintptr   `c:"kernarg_address"`
	_            uint64
	completion   uintptr `c:"completion_signal"`
}

type barrierPacket struct { // hsa_barrier_and_packet_t
	header     uint16 `c:"header"`
	_          [6]byte
	waitsFor   [5]uintptr `c:"dep_signal"`
	_          uint64
	completion uintptr `c:"completion_signal"`
}

type pointerRecord struct { // hsa_amd_pointer_info_t
	recordSize uint32  `c:"size"`
	kind       uint32  `c:"type"`
	onDevice   uintptr `c:"agentBaseAddress"`
	onHost     uintptr `c:"hostBaseAddress"`
	size       uintptr `c:"sizeInBytes"`
	_          [24]byte
}

type packetTimes struct { // hsa_amd_profiling_dispatch_time_t
	_   uint64
	end uint64 `c:"end"`
}

type systemEvent struct { // hsa_amd_event_t
	kind    uint32 `c:"event_type"`
	_       uint64
	address uintptr `c:"memory_fault.virtual_address"`
	reasons uint32  `c:"memory_fault.fault_reason_mask"`
}
