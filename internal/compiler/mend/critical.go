package mend

import (
	"regexp"
	"slices"
	"strings"

	"ferry/internal/compiler/ir"
)

var criticalLock = regexp.MustCompile(`@\.gomp_critical_user_(\w*)\.var\b`)

// withClangsLockNames renames the locks of flang's critical constructs, since PTX has no dots in names.
func withClangsLockNames(module string) string {
	return criticalLock.ReplaceAllString(module, `@"_gomp_critical_user_${1}$$var"`)
}

const (
	beforeTurn = `  TURN.lanes = call i64 @__kmpc_warp_active_thread_mask()
  TURN.thread = call i32 @__kmpc_get_hardware_thread_id_in_block()
  TURN.own = and i32 TURN.thread, 63
  br label TURN.start
LABEL.start:
  br label TURN.test
LABEL.test:
  TURN.lane = phi i32 [ 0, TURN.start ], [ TURN.next, TURN.over ]
  TURN.is.own = icmp eq i32 TURN.lane, TURN.own
  br i1 TURN.is.own, label TURN.taken, label TURN.over
LABEL.taken:`
	afterTurn = `  br label TURN.over
LABEL.over:
  call void @__kmpc_syncwarp(i64 TURN.lanes)
  TURN.next = add i32 TURN.lane, 1
  TURN.is.last = icmp eq i32 TURN.next, 64
  br i1 TURN.is.last, label TURN.done, label TURN.test
LABEL.done:`
)

// takeTurns has the lanes of a wavefront enter each of flang's critical constructs one by one, as clang's do.
// They run in lockstep, so none can wait for another's lock.
func (m *module) takeTurns(f *ir.Function) {
	const thread = 1 // each construct has its own value for this argument
	var threads []string
	for _, call := range f.Calls("@__kmpc_critical") {
		threads = append(threads, call.Arguments[thread].Value())
	}
	for _, value := range threads {
		find := func(callee string) int {
			for at, call := range f.Calls(callee) {
				if call.Arguments[thread].Value() == value {
					return at
				}
			}
			return -1
		}
		end := find("@__kmpc_end_critical")
		if end < 0 { // it always stops
			continue
		}
		m.Declare("declare i64 @__kmpc_warp_active_thread_mask()")
		m.Declare("declare i32 @__kmpc_get_hardware_thread_id_in_block()")
		m.Declare("declare void @__kmpc_syncwarp(i64)")
		name := "ferry.turn." + value[1:]
		words := strings.NewReplacer("TURN", "%"+name, "LABEL", name)
		renamePredecessor(f, end, "%"+name+".done")
		f.Insert(end+1, strings.Split(words.Replace(afterTurn), "\n")...)
		f.Insert(find("@__kmpc_critical"), strings.Split(words.Replace(beforeTurn), "\n")...)
	}
}

// renamePredecessor tells the function's phis that the block around a line is to end under another label.
func renamePredecessor(f *ir.Function, at int, label string) {
	for _, line := range slices.Backward(f.Body[:at]) {
		if old, _, isLabel := strings.Cut(line, ":"); isLabel && !ir.IsInstruction(line) {
			for i := range f.Body {
				f.Body[i] = strings.ReplaceAll(f.Body[i], ", %"+old+" ]", ", "+label+" ]")
			}
			return
		}
	}
}
