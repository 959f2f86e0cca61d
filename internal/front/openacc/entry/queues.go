package main

import "C"

import (
	"ferry/internal/core/addr"
	"ferry/internal/front/openacc"
)

const noQueue = int32(openacc.Sync)

func oneQueue(queue, number int32) openacc.Waits {
	return openacc.Waits{Queues: []openacc.Async{openacc.Async(queue)}, Device: int(number)}
}

func allQueues(number int32) openacc.Waits { return openacc.Waits{All: true, Device: int(number)} }

func accTest(w openacc.Waits) C.int {
	defer guard()
	return truth(must(accSelf().Test(w)))
}

func accWait(w openacc.Waits, async int32) {
	defer guard()
	check(accSelf().Wait(w, openacc.Async(async)))
}

//export ferry_acc_async_test
func ferry_acc_async_test(queue int32) C.int { return accTest(oneQueue(queue, anyNumber)) }

//export ferry_acc_async_test_device
func ferry_acc_async_test_device(queue, number int32) C.int { return accTest(oneQueue(queue, number)) }

//export ferry_acc_async_test_all
func ferry_acc_async_test_all() C.int { return accTest(allQueues(anyNumber)) }

//export ferry_acc_async_test_all_device
func ferry_acc_async_test_all_device(number int32) C.int { return accTest(allQueues(number)) }

//export ferry_acc_wait
func ferry_acc_wait(queue int32) { accWait(oneQueue(queue, anyNumber), noQueue) }

//export ferry_acc_async_wait
func ferry_acc_async_wait(queue int32) { ferry_acc_wait(queue) }

//export ferry_acc_wait_device
func ferry_acc_wait_device(queue, number int32) { accWait(oneQueue(queue, number), noQueue) }

//export ferry_acc_wait_async
func ferry_acc_wait_async(queue, async int32) { accWait(oneQueue(queue, anyNumber), async) }

//export ferry_acc_wait_device_async
func ferry_acc_wait_device_async(queue, async, number int32) { accWait(oneQueue(queue, number), async) }

//export ferry_acc_wait_all
func ferry_acc_wait_all() { accWait(allQueues(anyNumber), noQueue) }

//export ferry_acc_async_wait_all
func ferry_acc_async_wait_all() { ferry_acc_wait_all() }

//export ferry_acc_wait_all_device
func ferry_acc_wait_all_device(number int32) { accWait(allQueues(number), noQueue) }

//export ferry_acc_wait_all_async
func ferry_acc_wait_all_async(async int32) { accWait(allQueues(anyNumber), async) }

//export ferry_acc_wait_all_device_async
func ferry_acc_wait_all_device_async(async, number int32) { accWait(allQueues(number), async) }

//export ferry_acc_wait_any
func ferry_acc_wait_any(count int32, queues uintptr) int32 {
	return ferry_acc_wait_any_device(count, queues, anyNumber)
}

//export ferry_acc_wait_any_device
func ferry_acc_wait_any_device(count int32, queues uintptr, number int32) int32 {
	defer guard()
	list := addr.Array[openacc.Async](addr.Host(queues), int(max(count, 0)))
	return int32(must(accSelf().WaitAny(openacc.Waits{Queues: list, Device: int(number)})))
}

//export ferry_acc_get_default_async
func ferry_acc_get_default_async() int32 {
	defer guard()
	return int32(accSelf().DefaultAsync())
}

//export ferry_acc_set_default_async
func ferry_acc_set_default_async(async int32) {
	defer guard()
	check(accSelf().SetDefaultAsync(openacc.Async(async)))
}
