package openacc

import (
	"path/filepath"
	"testing"

	"ferry/test/harness"
)

func TestAdviceIsInTheModelOfTheConstructAtFault(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "program")
	compile(t, "testdata", nil, "both_models.c", "-fopenacc", "-fopenmp", "-g", "-o", program).WantSuccess(t)
	for model, fix := range map[string]string{"openmp": "fix: add map(grid.cells", "openacc": "fix: add copy(grid.cells"} {
		harness.Run(t, "isolated", harness.Command{Argv: []string{program, model}}).WantFailure(t, fix)
	}
}
