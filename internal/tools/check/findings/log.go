package findings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

// lossMark is set in the mode of a log that lacks a finding. A full disk still has room for that.
const lossMark os.FileMode = 0o100

// Append adds a finding to a log in one write, so that processes can share the log.
func Append(log string, f *Finding) error {
	err := appendLine(log, f)
	if err == nil {
		return nil
	}
	if info, statErr := os.Lstat(log); statErr == nil && info.Mode().IsRegular() {
		return errors.Join(err, os.Chmod(log, info.Mode()|lossMark))
	}
	return err
}

func appendLine(log string, f *Finding) error {
	line, err := json.Marshal(f)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(log, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// Read returns the findings that a log has whole, and an error if there may have been more.
func Read(log string) (all []Finding, err error) {
	info, err := os.Stat(log)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(log)
	whole := info.Mode()&lossMark == 0
	for line := range bytes.Lines(text) {
		var f Finding
		if json.Unmarshal(line, &f) == nil {
			all = append(all, f)
		} else {
			whole = false
		}
	}
	if err == nil && !whole {
		err = fmt.Errorf("a write to %s failed; free some space there, or set TMPDIR", log)
	}
	return all, err
}
