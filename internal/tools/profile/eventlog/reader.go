package eventlog

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
)

// ErrDamaged is what Read wraps when a log stops making sense. The records before that are good.
var ErrDamaged = errors.New("the log is damaged")

// ErrCut is what Read returns where the writer could add no more. The records before that are good.
var ErrCut = errors.New("the log could not grow, as on a full disk")

// Read calls visit for each record of a log, until visit fails. The record holds only during the call.
func Read(source io.Reader, visit func(*Record) error) error {
	in := bufio.NewReaderSize(source, 64<<10)
	header, err := in.Peek(len(magic) + 1)
	switch {
	case len(header) == 0 && errors.Is(err, io.EOF) || len(header) > 0 && header[0] == 0:
		return nil // the process was killed before it had recorded anything
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case err != nil || string(header[:len(magic)]) != magic:
		return errors.New("it is not a log of Ferry's events")
	case header[len(magic)] != Version:
		return fmt.Errorf("its format has version %d, and this release of Ferry reads version %d", header[len(magic)], Version)
	}
	_, _ = in.Discard(len(header)) // they have been peeked at
	var r Record
	for count := 0; ; count++ {
		kind, err := in.ReadByte()
		if errors.Is(err, io.EOF) || err == nil && kind == 0 {
			return nil
		}
		if err != nil {
			return err
		}
		if Kind(kind) == cut {
			return ErrCut
		}
		if r, err = readRecord(in, Kind(kind)); err != nil {
			return fmt.Errorf("%w after %d records: %w", ErrDamaged, count, err)
		}
		if err = visit(&r); err != nil {
			return err
		}
	}
}

func readRecord(in *bufio.Reader, kind Kind) (Record, error) {
	var all numbers
	present, err := binary.ReadUvarint(in)
	if present >= 1<<len(all) {
		return Record{}, errors.New("a record has unknown fields")
	}
	for ; present != 0 && err == nil; present &= present - 1 {
		all[bits.TrailingZeros64(present)], err = binary.ReadUvarint(in)
	}
	r, texts := all.record(kind)
	if texts > maxTexts || r.Time < 0 || r.Duration < 0 || r.Time+r.Duration < 0 {
		return Record{}, errors.New("a number is out of range")
	}
	for ; texts > 0 && err == nil; texts-- {
		var text string
		text, err = readText(in)
		r.Texts = append(r.Texts, text)
	}
	return r, err
}

func readText(in *bufio.Reader) (string, error) {
	length, err := binary.ReadUvarint(in)
	if err != nil {
		return "", err
	}
	if length > MaxText {
		return "", fmt.Errorf("a text has %d bytes, and the limit is %d", length, MaxText)
	}
	text := make([]byte, length)
	_, err = io.ReadFull(in, text)
	return string(text), err
}
