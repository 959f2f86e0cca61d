package findings

import (
	"strings"
	"testing"
)

var sample = Finding{
	Kind: LostWrite, Variable: "cells[0:n]",
	Construct: Place{"/home/zoë/my code/solver.cpp", 13, "heat::step"}, Origin: Place{File: "setup.cpp", Line: 7},
}

func TestRulesMatchKindsAndSites(t *testing.T) {
	for text, want := range map[string]bool{
		"": false, "leak": false, "lost-write": true, "*": true,
		"\ufeff# ours\r\n\r\n  Lost-Write : cells  # scratch\r\n": true,
		"lost-write:solver.cpp":                                   true, "lost-write:my code/solver.cpp:13": true, "*:./setup.cpp:7": true,
		"# ours\rleak\rlost-write:cells\r": true,
		"lost-write:solver.cpp:1":          false, "lost-write:olver.cpp": false, "leak:solver.cpp": false,
		"*:step": true, "*:heat::*": true, "*:zoë/*": true, "*:cells[0:n]": true, "*:cell": false, "*:solver.cp.": false,
	} {
		rules, err := ParseRules(text)
		if got := rules.Match(&sample); err != nil || got != want {
			t.Errorf("%q matches: %v, error: %v", text, got, err)
		}
	}
}

func TestBadRulesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"leak\nlostwrite": `"lostwrite" does not start with a kind`, "host-pointer": "can be suppressed", "leak:": "no site",
		strings.Repeat("leak\n", MostRuleBytes): "the limit is",
	} {
		if _, err := ParseRules(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func FuzzParseRules(f *testing.F) {
	f.Add("leak:a*b[0:\xff(\n*")
	f.Fuzz(func(t *testing.T, text string) {
		if rules, err := ParseRules(text); err != nil && rules.Match(&sample) {
			t.Fatal("rules that were refused suppress a finding")
		}
	})
}
