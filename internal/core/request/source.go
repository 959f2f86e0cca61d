package request

import "ferry/internal/core/addr"

// Site stands for a construct's place in the source. The core only carries it; package debuginfo reads it.
type Site addr.Host

// OpenACC is set in the Site of a construct or routine that the user wrote in OpenACC.
const OpenACC Site = 1 << 63

// Address returns where its description is, or 0 for a routine.
func (s Site) Address() addr.Host { return addr.Host(s &^ OpenACC) }

// Name stands for a list item's description. It is 0 in a program built without -g.
type Name addr.Host

// These bits turn the Name of a member into that of the struct around it, or of its whole variable.
const (
	StructOf   Name = 1 << 63
	VariableOf Name = 1 << 62
)

// Address returns where the description is.
func (n Name) Address() addr.Host { return addr.Host(n &^ (StructOf | VariableOf)) }
