package runner

/*
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static struct rlimit inherited_files;

// This runs before Go's runtime raises the limit.
__attribute__((constructor)) static void note_file_limit(void) { getrlimit(RLIMIT_NOFILE, &inherited_files); }

static int execute(char *path, char **argv, char **env) {
  setrlimit(RLIMIT_NOFILE, &inherited_files);
  return execve(path, argv, env);
}
*/
import "C"

// execute is syscall.Exec through the C library. NVIDIA's tools follow a process into its next program by
// interposing that library's execve, which Go's own does not call.
func execute(path string, argv, env []string) error {
	ignoreInheritedSignals()
	_, err := C.execute(C.CString(path), textList(argv), textList(env))
	return err
}

func textList(texts []string) **C.char {
	list := make([]*C.char, len(texts)+1)
	for i, text := range texts {
		list[i] = C.CString(text)
	}
	return &list[0]
}
