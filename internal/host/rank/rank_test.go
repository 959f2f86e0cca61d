package rank

import (
	"strings"
	"testing"
)

func TestRanksComeFromTheInnermostLauncher(t *testing.T) {
	for name, c := range map[string]struct {
		env           map[string]string
		global, local int
	}{
		"OpenMPI":          {map[string]string{"OMPI_COMM_WORLD_RANK": "5", "OMPI_COMM_WORLD_LOCAL_RANK": "1"}, 5, 1},
		"MPICH":            {map[string]string{"PMI_RANK": "6", "MPI_LOCALRANKID": "2"}, 6, 2},
		"Slurm":            {map[string]string{"SLURM_PROCID": "7", "SLURM_LOCALID": " 3\r"}, 7, 3},
		"MPICH from Slurm": {map[string]string{"PMI_RANK": "6", "MPI_LOCALRANKID": "2", "SLURM_PROCID": "1", "SLURM_LOCALID": "0"}, 6, 2},
	} {
		getenv := func(name string) string { return c.env[name] }
		if got, found, err := Global(getenv); got != c.global || !found || err != nil {
			t.Errorf("%s: Global = %d, %v, %v; want %d", name, got, found, err, c.global)
		}
		if got, found, err := Local(getenv); got != c.local || !found || err != nil {
			t.Errorf("%s: Local = %d, %v, %v; want %d", name, got, found, err, c.local)
		}
	}
}

func TestNoRankOutsideAJob(t *testing.T) {
	if _, found, err := Local(func(string) string { return "" }); found || err != nil {
		t.Errorf("found = %v, err = %v", found, err)
	}
}

func TestBadRankNamesItsVariable(t *testing.T) {
	for _, text := range []string{"-1", "two", "99999999999999999999"} {
		_, _, err := Local(func(name string) string { return map[string]string{"SLURM_LOCALID": text}[name] })
		if err == nil || !strings.Contains(err.Error(), "SLURM_LOCALID") {
			t.Errorf("%q: err = %v", text, err)
		}
	}
}

func TestChooseGPUStaysWithinTheVisibleOnes(t *testing.T) {
	for _, c := range []struct {
		visible string
		local   int
		want    string
	}{
		{"4,6", 0, "4"}, {"4, 6", 1, "6"}, {"4,6", 2, "4"}, {"GPU-1a2b,MIG-3c4d", 1, "MIG-3c4d"},
		{"4,-1,6", 1, "4"}, {"4,6,", 2, "4"}, {"", 0, ""}, {"-1", 0, ""},
	} {
		if got, ok := ChooseGPU(c.visible, c.local); got != c.want || ok != (c.want != "") {
			t.Errorf("ChooseGPU(%q, %d) = %q, %v; want %q", c.visible, c.local, got, ok, c.want)
		}
	}
}
