package profile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ferry/internal/tools/profile/eventlog"
)

// The files of a profile's folder, beside a log for each process.
const (
	TraceFile  = "trace.json"
	PageFile   = "report.html"
	runFile    = "run.json"
	rankPrefix = "rank-"
)

const runVersion = 1

// Run is one command that was profiled.
type Run struct {
	Version int       `json:"version"`
	Command []string  `json:"command"`
	Ended   time.Time `json:"ended"`
	Failure string    `json:"failure,omitempty"` // how it ended, unless with status 0
}

// RankFolder returns the folder of one rank's profile within a job's.
func RankFolder(job string, rank int) string { return filepath.Join(job, fmt.Sprint(rankPrefix, rank)) }

// Prepare makes a folder, or removes an earlier profile's files from it. It leaves all others.
func Prepare(folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	// Writing a file now shows a folder that is read-only before the program has run.
	return cmp.Or(removeProfile(folder), os.WriteFile(filepath.Join(folder, runFile), nil, 0o666))
}

// RemoveLeftovers removes what earlier runs left in a job's folder and none of its ranks will replace.
func RemoveLeftovers(job string, ranks int) error {
	entries, err := os.ReadDir(job)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		digits, isRank := strings.CutPrefix(entry.Name(), rankPrefix)
		if rank, notNumber := strconv.Atoi(digits); entry.IsDir() && isRank && notNumber == nil && rank >= ranks {
			folder := filepath.Join(job, entry.Name())
			err = errors.Join(err, removeProfile(folder))
			_ = os.Remove(folder) // it stays if it holds the user's own files
		}
	}
	return cmp.Or(err, removeProfile(job))
}

// removeProfile takes a report and a trace for Ferry's own only if a log is beside them.
func removeProfile(folder string) error {
	entries, err := os.ReadDir(folder)
	if !slices.ContainsFunc(entries, isLog) {
		return err
	}
	for _, entry := range entries {
		if isLog(entry) || slices.Contains([]string{TraceFile, PageFile, runFile}, entry.Name()) {
			err = errors.Join(err, os.Remove(filepath.Join(folder, entry.Name())))
		}
	}
	return err
}

func isLog(entry fs.DirEntry) bool {
	return entry.Type().IsRegular() && strings.HasPrefix(entry.Name(), eventlog.Prefix) && strings.HasSuffix(entry.Name(), eventlog.Extension)
}

// Save keeps the run beside its logs.
func (r Run) Save(folder string) error {
	r.Version = runVersion
	return WriteFile(filepath.Join(folder, runFile), func(w io.Writer) error { return json.NewEncoder(w).Encode(r) })
}

// loadRun returns nil for a folder whose command left no word of its end.
func loadRun(folder string) (*Run, error) {
	path := filepath.Join(folder, runFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return nil, nil
	}
	var run Run
	if err == nil {
		err = json.Unmarshal(data, &run)
	}
	if err == nil && run.Version != runVersion {
		err = fmt.Errorf("its format has version %d, and this release of Ferry reads version %d", run.Version, runVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &run, nil
}

// Load reads the logs in one folder.
func Load(folder string) (*Profile, error) {
	p := New()
	err := p.addFolder(folder, map[string]bool{})
	return p.sorted(), err
}

// Load reads the logs that the run has just left in a folder.
func (r Run) Load(folder string) (*Profile, error) {
	p := New()
	err := p.addRun(folder, &r, map[string]bool{})
	return p.sorted(), err
}

// farApart is the gap between two processes that suggests a leftover from another job.
const farApart = time.Minute

// Merge reads logs, and folders of logs together with their ranks' folders. Each counts once.
func Merge(paths []string) (*Profile, error) {
	p, seen := New(), map[string]bool{}
	for _, path := range paths {
		if err := p.addPath(path, seen); err != nil {
			return nil, err
		}
	}
	if len(p.Processes) == 0 {
		return nil, fmt.Errorf("%s holds no profile; name the folder that `ferry profile` wrote", strings.Join(paths, ", "))
	}
	p.noteMissingRanks()
	latest := slices.MaxFunc(p.Processes, func(x, y *Process) int { return cmp.Compare(x.started, y.started) })
	earliest := slices.MinFunc(p.Processes, func(x, y *Process) int { return cmp.Compare(x.ended, y.ended) })
	if gap := latest.started - earliest.ended; gap > farApart {
		p.note("%s ended %s before %s began; it may be left from an earlier job", earliest.Name(), duration(gap), latest.Name())
	}
	return p.sorted(), nil
}

func (p *Profile) sorted() *Profile {
	slices.SortFunc(p.Processes, func(x, y *Process) int { return cmp.Or(cmp.Compare(x.Rank, y.Rank), cmp.Compare(x.started, y.started)) })
	return p
}

func (p *Profile) addPath(path string, seen map[string]bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return p.addLog(path, nil, seen)
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil && entry.IsDir() && strings.HasPrefix(entry.Name(), rankPrefix) {
			err = p.addFolder(filepath.Join(path, entry.Name()), seen)
			if rank, notNumber := strconv.ParseInt(strings.TrimPrefix(entry.Name(), rankPrefix), 10, 32); notNumber == nil {
				p.rankFolders = max(p.rankFolders, int(rank)+1)
			}
		}
	}
	if err != nil {
		return err
	}
	return p.addFolder(path, seen)
}

func (p *Profile) addFolder(folder string, seen map[string]bool) error {
	run, err := loadRun(folder)
	if err != nil {
		return err
	}
	return p.addRun(folder, run, seen)
}

func (p *Profile) addRun(folder string, run *Run, seen map[string]bool) error {
	if run != nil {
		if p.Runs = append(p.Runs, *run); run.Failure != "" {
			p.note("the program ended with %s; the profile goes as far as that", run.Failure)
		}
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if err == nil && isLog(entry) {
			err = p.addLog(filepath.Join(folder, entry.Name()), run, seen)
		}
	}
	return err
}

func (p *Profile) addLog(path string, run *Run, seen map[string]bool) error {
	name := filepath.Base(path) // a log's name is its own in any folder
	if seen[name] {
		return nil
	}
	seen[name] = true
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	before := len(p.Processes)
	if err := p.Add(file, run); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(p.Processes) == before {
		p.note("%s is empty, so the profile lacks a process; the disk may have been full", path)
	}
	return nil
}

// WriteFile makes a file of what write gives.
func WriteFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// Save writes the trace and the page into a folder.
func (p *Profile) Save(folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return errors.Join(WriteFile(filepath.Join(folder, TraceFile), p.WriteTrace), WriteFile(filepath.Join(folder, PageFile), p.WritePage))
}
