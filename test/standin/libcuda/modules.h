// Modules, their globals and their functions.
#pragma once
#include "allocations.h"
#include "twin.h"

struct CUmod_st {
  CUcontext context;
  Elf image; // the caller keeps its bytes, as a driver that loads lazily requires
  bool is_cubin, has_launched;
  std::map<std::string, Elf64_Sym> symbols;
  std::map<std::string, uintptr_t> globals;
  std::map<std::string, CUfunction> functions;
  Twin twin;
  int pending, graphs;
};

struct CUfunc_st {
  CUcontext context;
  CUmodule module;
  std::string name;
  uintptr_t code;      // 0 without a twin: the kernel does nothing
  int parameter_bytes; // -1 if the image does not say
  unsigned shared_limit = 48 << 10;
};

FOREVER Handles<CUmod_st> modules;
FOREVER Handles<CUfunc_st> functions;

enum { CUBIN_ABI = 0x33, MOST_SHARED_BYTES = 227 << 10, REGISTERS = 40 };

CUresult cuModuleLoadData(CUmodule *module, const void *bytes) {
  ENTER_CONTEXT();
  Elf image{(const char *)bytes};
  require(image.header().e_machine == EM_CUDA, "cuModuleLoadData: not an NVIDIA image");
  int built_for = image.header().e_flags & 0xff;
  if (built_for / 10 != current->capability / 10 || built_for > current->capability) return CUDA_ERROR_NO_BINARY_FOR_GPU;
  CUmodule m = *module = modules.add();
  m->image = image, m->symbols = image.symbols(), m->is_cubin = image.header().e_ident[EI_OSABI] == CUBIN_ABI;
  held.unlock(); // the loader has a lock of its own, and runs constructors
  std::string_view whole(image.bytes, image.size());
  if (std::string code = m->is_cubin ? find_twin(whole) : std::string(whole); !code.empty()) m->twin.load(code);
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  ENTER_CONTEXT();
  modules.check(module, __func__);
  require(module->pending == 0, "cuModuleUnload: queued work still names the module");
  require(module->graphs == 0, "cuModuleUnload: a graph still names the module");
  for (auto &[name, address] : module->globals)
    if (Range *range = overlapping(address)) remove_range(range, __func__);
  for (auto &[name, function] : module->functions) functions.live.erase(function);
  modules.live.erase(module);
  held.unlock();
  if (module->twin.handle) dlclose(module->twin.handle);
  return CUDA_SUCCESS;
}

// A global is the twin's if it has one of that name.
static uintptr_t place_global(CUmodule module, const std::string &name, const Elf64_Sym &symbol) {
  uintptr_t address = module->twin.address(name);
  if (!address) {
    address = uintptr_t(calloc(1, symbol.st_size));
    auto &section = module->image.section(symbol.st_shndx);
    if (section.sh_type == SHT_PROGBITS) module->image.contents(section).copy((char *)address, symbol.st_size, symbol.st_value);
  }
  if (symbol.st_size > 0) add_range(address, symbol.st_size, Space::global);
  return address;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
  ENTER_CONTEXT(name);
  modules.check(module, __func__);
  auto symbol = module->symbols.find(name);
  if (symbol == module->symbols.end() || ELF64_ST_TYPE(symbol->second.st_info) == STT_FUNC) return CUDA_ERROR_NOT_FOUND;
  if (!module->globals.count(name)) module->globals[name] = place_global(module, name, symbol->second);
  if (address) *address = module->globals[name];
  if (size) *size = symbol->second.st_size;
  return CUDA_SUCCESS;
}

// A kernel's attributes are records of a format, a name and 16 bits: the value, or the length of what follows.
static int parameter_bytes(const Elf &cubin, const std::string &kernel) {
  enum { LONG_FORMAT = 4, PARAMETER_SIZE = 0x19 };
  for (int i = 0; i < cubin.header().e_shnum; i++) {
    if (cubin.name(cubin.section(i)) != ".nv.info." + kernel) continue;
    for (std::string_view rest = cubin.contents(cubin.section(i)); rest.size() >= 4;) {
      uint16_t value = *(const uint16_t *)&rest[2];
      if (rest[1] == PARAMETER_SIZE) return value;
      rest.remove_prefix(4 + (rest[0] == LONG_FORMAT ? value : 0));
    }
  }
  return 0;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  ENTER_CONTEXT(name);
  modules.check(module, __func__);
  auto symbol = module->symbols.find(name);
  if (symbol == module->symbols.end() || ELF64_ST_TYPE(symbol->second.st_info) != STT_FUNC) return CUDA_ERROR_NOT_FOUND;
  CUfunction &f = module->functions[name];
  if (!f) {
    f = functions.add();
    f->module = module, f->name = name, f->code = module->twin.address(name);
    f->parameter_bytes = module->is_cubin ? parameter_bytes(module->image, name) : -1;
  }
  return *function = f, CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  ENTER_CONTEXT();
  functions.check(function, __func__);
  if (attribute == CU_FUNC_ATTRIBUTE_NUM_REGS) return *value = REGISTERS, CUDA_SUCCESS;
  require(attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, "function attribute %d is not modelled", attribute);
  return *value = MAX_THREADS, CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  ENTER_CONTEXT(words(value));
  functions.check(function, __func__);
  require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, "function attribute %d is not modelled", attribute);
  if (value < 0 || value > MOST_SHARED_BYTES) return CUDA_ERROR_INVALID_VALUE;
  return function->shared_limit = value, CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads, size_t) {
  ENTER_CONTEXT();
  functions.check(function, __func__);
  require(threads > 0, "the occupancy of teams of %d threads", threads);
  return *blocks = std::min(2 * MAX_THREADS / threads, 32), CUDA_SUCCESS;
}
