package installation

import (
	"os"
	"os/exec"
	"path/filepath"
)

// FindCUDA returns the folder of the CUDA toolkit, or "".
func FindCUDA() string {
	folders := []string{os.Getenv("CUDA_PATH"), os.Getenv("CUDA_HOME")}
	if ptxas, err := exec.LookPath("ptxas"); err == nil {
		if ptxas, err = filepath.EvalSymlinks(ptxas); err == nil {
			folders = append(folders, filepath.Dir(filepath.Dir(ptxas)))
		}
	}
	for _, folder := range append(folders, "/usr/local/cuda", "/usr/lib/cuda") {
		if _, err := os.Stat(filepath.Join(folder, "bin", "ptxas")); folder != "" && err == nil {
			return folder
		}
	}
	return ""
}
