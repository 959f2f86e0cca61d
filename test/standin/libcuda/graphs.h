// Graphs of one kernel, and a stream's writes to memory: what a driver older than version 525 lacks.
#pragma once
#include "launch.h"

struct CUgraph_st {
  CUcontext context;
  CUDA_KERNEL_NODE_PARAMS kernel;
  std::string arguments;
};

struct CUgraphExec_st : CUgraph_st {
  CUgraph source;
};

FOREVER Handles<CUgraph_st> graphs;
FOREVER Handles<CUgraphExec_st> executables;

static CUresult set_kernel(CUgraph graph, const CUDA_KERNEL_NODE_PARAMS *kernel) {
  TRY(check_launch(*kernel));
  graph->kernel = *kernel, graph->arguments = parameters_in(kernel->extra);
  return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
  ENTER_CONTEXT();
  require(flags == 0, "cuGraphCreate: flags");
  return *graph = graphs.add(), CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *, size_t dependencies,
                              const CUDA_KERNEL_NODE_PARAMS *kernel) {
  ENTER_CONTEXT();
  graphs.check(graph, __func__);
  require(!graph->kernel.func && dependencies == 0, "a graph of several nodes is not modelled");
  TRY(set_kernel(graph, kernel));
  return *node = CUgraphNode(graph), CUDA_SUCCESS;
}

CUresult cuGraphInstantiate(CUgraphExec *executable, CUgraph graph, unsigned long long flags) {
  ENTER_CONTEXT();
  graphs.check(graph, __func__);
  require(graph->kernel.func && flags == 0, "cuGraphInstantiate: an empty graph, or flags");
  *executable = executables.add();
  **executable = {*graph, graph};
  graph->kernel.func->module->graphs++;
  return CUDA_SUCCESS;
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *kernel) {
  ENTER_CONTEXT();
  executables.check(executable, __func__);
  graphs.check(executable->source, __func__);
  require(node == CUgraphNode(executable->source), "%s: the node is another graph's", __func__);
  require(kernel->func == executable->kernel.func, "a change of a graph's kernel is not modelled");
  return set_kernel(executable, kernel);
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  ENTER_CONTEXT((executables.check(executable, __func__), describe_launch(executable->kernel)));
  streams.check(stream, __func__);
  return enqueue_launch(executable->kernel.func, executable->arguments, stream);
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  ENTER_CONTEXT();
  executables.check(executable, __func__);
  executable->kernel.func->module->graphs--;
  return executables.live.erase(executable), CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
  ENTER_CONTEXT();
  graphs.check(graph, __func__);
  return graphs.live.erase(graph), CUDA_SUCCESS;
}

// The host may wait for the write without a poll, so the stream's work starts now.
CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  ENTER_CONTEXT();
  require(flags == CU_STREAM_WRITE_VALUE_DEFAULT, "a write with no barrier before it");
  TRY(enqueue_access(stream, __func__, {device_side(address, sizeof value, __func__)},
                     [=] { __atomic_store_n((cuuint32_t *)address, value, __ATOMIC_RELEASE); }));
  stream->watched = stream->end();
  reach({stream, stream->watched});
  return CUDA_SUCCESS;
}
