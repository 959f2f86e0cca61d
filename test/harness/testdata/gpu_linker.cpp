// Stands in for ld.lld and clang-nvlink-wrapper, for an LLVM that is packaged without them. That LLVM's own library,
// GPU_LINKER_LLVM, joins and optimizes the bitcode as a link would. GPU_LINKER_LLD, or NVIDIA's tools, do the rest.
#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

using Handle = void *;
using std::string;

static void require(bool holds, const string &what) {
  if (holds) return;
  fprintf(stderr, "stand-in GPU linker: %s\n", what.c_str());
  exit(1);
}

// No package has the headers of LLVM's C interface in this version.
template <class Result = Handle, class... Arguments> static Result llvm(const string &name, Arguments... arguments) {
  static Handle library = dlopen(getenv("GPU_LINKER_LLVM"), RTLD_NOW);
  require(library, "cannot load GPU_LINKER_LLVM");
  auto function = (Result(*)(Arguments...))dlsym(library, ("LLVM" + name).c_str());
  require(function, "no function " + name);
  return function(arguments...);
}

static void run(std::vector<string> command) {
  std::vector<char *> argv;
  for (string &word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  pid_t child;
  int status;
  require(!posix_spawn(&child, argv[0], nullptr, nullptr, argv.data(), environ) && wait(&status) == child && !status, command[0] + " failed");
}

struct Link {
  string output, arch, features, level = "O2", cuda;
  std::vector<string> objects;
  std::vector<const char *> options = {"linker"};
  Handle module = nullptr;

  void add(const char *path) {
    static Handle context = llvm("ContextCreate");
    Handle buffer, part;
    char *message;
    require(!llvm<int>("CreateMemoryBufferWithContentsOfFile", path, &buffer, &message), string("cannot read ") + path);
    if (*llvm<char *>("GetBufferStart", buffer) != 'B') return objects.push_back(path);
    require(!llvm<int>("ParseBitcodeInContext2", context, buffer, &part), string("cannot parse ") + path);
    if (module) require(!llvm<int>("LinkModules2", module, part), string("cannot link ") + path);
    else module = part;
  }

  // Only the image's exports outlive a link.
  void hide(const string &kind) {
    enum { HIDDEN = 1, APPENDING = 7, INTERNAL = 8, PRIVATE = 9 };
    for (Handle value = llvm("GetFirst" + kind, module); value; value = llvm("GetNext" + kind, value)) {
      int linkage = llvm<int>("GetLinkage", value);
      bool is_exported = kind == "Global" && llvm<int>("GetVisibility", value) != HIDDEN;
      if (kind == "Function") is_exported = llvm<int>("GetFunctionCallConv", value) > 64; // a kernel
      if (is_exported || llvm<int>("IsDeclaration", value) || linkage == APPENDING || linkage == PRIVATE) continue;
      llvm<void>("SetLinkage", value, INTERNAL);
      llvm<void>("SetComdat", value, nullptr);
    }
  }

  void compile(const string &backend, const string &path, bool as_text) {
    for (auto part : {"TargetInfo", "Target", "TargetMC", "AsmPrinter"}) llvm<void>("Initialize" + backend + part);
    if (!as_text) llvm<void>("Initialize" + backend + "AsmParser");
    llvm<void>("ParseCommandLineOptions", int(options.size()), options.data(), "");
    hide("Function"), hide("Global");
    char *triple = llvm<char *>("GetTarget", module), *message;
    Handle target;
    require(!llvm<int>("GetTargetFromTriple", triple, &target, &message), string("no target ") + triple);
    enum { DEFAULT_LEVEL = 2, POSITION_INDEPENDENT = 2 };
    Handle machine = llvm("CreateTargetMachine", target, triple, arch.c_str(), features.c_str(), DEFAULT_LEVEL, POSITION_INDEPENDENT, 0);
    require(!llvm("RunPasses", module, ("lto<" + level + ">").c_str(), machine, llvm("CreatePassBuilderOptions")), "cannot optimize");
    require(!llvm<int>("TargetMachineEmitToFile", machine, module, path.c_str(), int(!as_text), &message), "cannot write " + path);
  }
};

int main(int argc, char **argv) {
  Link link;
  for (int i = 1; i < argc; i++) {
    string word = argv[i];
    auto after = [&](const string &start) { return word.find(start) == word.npos ? nullptr : argv[i] + word.find(start) + start.size(); };
    if (word == "-o") link.output = argv[++i];
    else if (word == "-arch") link.arch = argv[++i];
    else if (word == "-plugin") i++;
    else if (word[0] != '-') link.add(argv[i]);
    else if (auto value = after("--cuda-path=")) link.cuda = value;
    else if (auto value = after("plugin-opt=mcpu=")) link.arch = value;
    else if (auto value = after("plugin-opt=-mattr=")) link.features = value;
    else if (auto value = after("plugin-opt=O")) link.level = string("O") + value;
    else if (auto value = after("plugin-opt=-")) link.options.push_back(value - 1);
  }
  bool is_nvidia = link.arch.find("sm_") == 0;
  std::vector<string> last = {getenv("GPU_LINKER_LLD"), "--no-undefined", "-shared", "-o", link.output};
  if (is_nvidia) last = {link.cuda + "/bin/nvlink", "-arch", link.arch, "-o", link.output};
  string code = link.output + (is_nvidia ? ".s" : ".o"), cubin = link.output + ".cubin";
  if (link.module) {
    link.compile(is_nvidia ? "NVPTX" : "AMDGPU", code, is_nvidia);
    if (is_nvidia) run({link.cuda + "/bin/ptxas", "-m64", "-c", "-" + link.level, "-arch", link.arch, "-o", cubin, code});
    last.push_back(is_nvidia ? cubin : code);
  }
  for (const string &object : link.objects) { // nvlink goes by a file's name
    require(!symlink(object.c_str(), (object + ".cubin").c_str()), "cannot name " + object);
    last.push_back(object + ".cubin");
  }
  run(last);
  for (const string &object : link.objects) remove((object + ".cubin").c_str());
}
