package test

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// header is what a program's "// test-NAME: VALUE (reason)" comments declare; see programs/README.md.
type header struct {
	devices, clangs   restriction
	flags, env        []string
	libraries, linked []string // the macros that select them
	stderr            []string
	copies            int
}

// restriction limits a program to some devices or compilers.
type restriction struct {
	only   []string
	reason string
}

func (r restriction) skipUnlessAllows(t *testing.T, value string) {
	t.Helper()
	if r.only != nil && !slices.Contains(r.only, value) {
		t.Skipf("only for %s: %s", strings.Join(r.only, ", "), r.reason)
	}
}

var (
	headerLine      = regexp.MustCompile(`(?m)^// test-(\w+):\s*(.*?)\s*$`)
	restrictionText = regexp.MustCompile(`^([\w, ]+?)\s*\((.+)\)$`)
)

func readHeader(t *testing.T, source string) header {
	t.Helper()
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	h := header{copies: 1}
	for _, match := range headerLine.FindAllStringSubmatch(string(text), -1) {
		switch name, value := match[1], match[2]; name {
		case "devices":
			h.devices = parseRestriction(t, value)
		case "clang":
			h.clangs = parseRestriction(t, value)
		case "flags":
			h.flags = append(h.flags, strings.Fields(value)...)
		case "env":
			h.env = append(h.env, strings.Fields(value)...)
		case "library":
			h.libraries = append(h.libraries, strings.Fields(value)...)
		case "linked":
			h.linked = append(h.linked, strings.Fields(value)...)
		case "stderr":
			h.stderr = append(h.stderr, value)
		case "copies":
			if h.copies, err = strconv.Atoi(value); err != nil {
				t.Fatal(err)
			}
		default:
			t.Fatalf("%s: unknown comment test-%s", source, name)
		}
	}
	return h
}

func parseRestriction(t *testing.T, text string) restriction {
	t.Helper()
	match := restrictionText.FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("want a list and then the reason in parentheses, got %q", text)
	}
	return restriction{strings.Fields(strings.ReplaceAll(match[1], ",", " ")), match[2]}
}
