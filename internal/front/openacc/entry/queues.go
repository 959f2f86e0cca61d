package entry

import "C"

import (
	"ferry/internal/core/addr"
	"ferry/internal/front/instance"
	"ferry/internal/front/openacc"
)

const noQueue = int32(openacc.Sync)

func oneQueue(queue, number int32) openacc.Waits {
	return openacc.Waits{Queues: []openacc.Async{openacc.Async(queue)}, Device: int(number)}
}

func allQueues(number int32) openacc.Waits { return openacc.Waits{All: true, Device: int(number)} }

func test(w openacc.Waits) int32 {
	defer instance.Guard()
	return instance.Truth(instance.Must(self().Test(w)))
}

func wait(w openacc.Waits, async int32) {
	defer instance.Guard()
	instance.Check(self().Wait(w, openacc.Async(async)))
}

//export ferry_acc_async_test
func ferry_acc_async_test(queue int32) int32 { return test(oneQueue(queue, anyNumber)) }

//export ferry_acc_async_test_device
func ferry_acc_async_test_device(queue, number int32) int32 { return test(oneQueue(queue, number)) }

//export ferry_acc_async_test_all
func ferry_acc_async_test_all() int32 { return test(allQueues(anyNumber)) }

//export ferry_acc_async_test_all_device
func ferry_acc_async_test_all_device(number int32) int32 { return test(allQueues(number)) }

//export ferry_acc_wait
func ferry_acc_wait(queue int32) { wait(oneQueue(queue, anyNumber), noQueue) }

//export ferry_acc_async_wait
func ferry_acc_async_wait(queue int32) { ferry_acc_wait(queue) }

//export ferry_acc_wait_device
func ferry_acc_wait_device(queue, number int32) { wait(oneQueue(queue, number), noQueue) }

//export ferry_acc_wait_async
func ferry_acc_wait_async(queue, async int32) { wait(oneQueue(queue, anyNumber), async) }

//export ferry_acc_wait_device_async
func ferry_acc_wait_device_async(queue, async, number int32) { wait(oneQueue(queue, number), async) }

//export ferry_acc_wait_all
func ferry_acc_wait_all() { wait(allQueues(anyNumber), noQueue) }

//export ferry_acc_async_wait_all
func ferry_acc_async_wait_all() { ferry_acc_wait_all() }

//export ferry_acc_wait_all_device
func ferry_acc_wait_all_device(number int32) { wait(allQueues(number), noQueue) }

//export ferry_acc_wait_all_async
func ferry_acc_wait_all_async(async int32) { wait(allQueues(anyNumber), async) }

//export ferry_acc_wait_all_device_async
func ferry_acc_wait_all_device_async(async, number int32) { wait(allQueues(number), async) }

//export ferry_acc_wait_any
func ferry_acc_wait_any(count int32, queues uintptr) int32 {
	return ferry_acc_wait_any_device(count, queues, anyNumber)
}

//export ferry_acc_wait_any_device
func ferry_acc_wait_any_device(count int32, queues uintptr, number int32) int32 {
	defer instance.Guard()
	list := addr.Array[openacc.Async](addr.Host(queues), int(max(count, 0)))
	return int32(instance.Must(self().WaitAny(openacc.Waits{Queues: list, Device: int(number)})))
}

//export ferry_acc_get_default_async
func ferry_acc_get_default_async() int32 {
	defer instance.Guard()
	return int32(self().DefaultAsync())
}

//export ferry_acc_set_default_async
func ferry_acc_set_default_async(async int32) {
	defer instance.Guard()
	instance.Check(self().SetDefaultAsync(openacc.Async(async)))
}
