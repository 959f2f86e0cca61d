package x86

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

var (
	listed    = regexp.MustCompile(`^ *[0-9a-f]+:\t([0-9a-f ]+)\t(.*)$`)
	memory    = regexp.MustCompile(`(\w+) (?:PTR|BCST) (?:[cdes]s:)?\[([^\]]*)\]`)
	sizes     = map[string]int{"BYTE": 1, "WORD": 2, "DWORD": 4, "QWORD": 8, "TBYTE": 10, "XMMWORD": 16, "OWORD": 16, "YMMWORD": 32, "ZMMWORD": 64}
	registers = strings.Fields("rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15")
	// These name memory first and only read it.
	readers = regexp.MustCompile(`^(notrack |bnd |data16 |rex\.W )*(cmp |test|bt |push|call|jmp|i?div|i?mul|fi?(ld|add|sub|mul|div|com))`)
)

// spelled writes an operand as objdump does.
func spelled(m Operand) string {
	var parts []string
	if m.Base >= 0 {
		parts = append(parts, registers[m.Base])
	}
	if m.Index >= 0 {
		parts = append(parts, fmt.Sprintf("%s*%d", registers[m.Index], 1<<m.Scale))
	}
	return strings.Join(parts, "+") + fmt.Sprintf("%+#x", m.Displacement)
}

// The C library has code for every vector extension, and objdump is an independent decoder.
func TestDecodeAgreesWithObjdump(t *testing.T) {
	files := strings.Fields(os.Getenv("FERRY_TEST_DECODE"))
	for _, name := range []string{"libmvec.so.1", "libm.so.6"} {
		path, err := exec.Command("cc", "-print-file-name="+name).Output()
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, strings.TrimSpace(string(path)))
	}
	listing, err := exec.Command("objdump", append([]string{"-d", "-j", ".text", "-M", "intel", "--insn-width=16"}, files...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	accesses, wrong := 0, map[string]bool{}
	for lines := bufio.NewScanner(strings.NewReader(string(listing))); lines.Scan(); {
		fields := listed.FindStringSubmatch(lines.Text())
		// objdump joins fwait to the next instruction, and knows AMD's retired extensions.
		if fields == nil || strings.HasPrefix(fields[1], "9b") || strings.HasPrefix(fields[1], "8f") || strings.Contains(fields[2], "(bad)") {
			continue
		}
		code, _ := hex.DecodeString(strings.ReplaceAll(fields[1], " ", ""))
		in, err := Decode(append(code, make([]byte, longest)...))
		if in.Access().Use != Unused {
			accesses++
		}
		problem := disagreement(&in, fields[2])
		if err != nil || in.Length != len(code) {
			problem = fmt.Sprintf("length %d, error %v", in.Length, err)
		}
		if name, _, _ := strings.Cut(fields[2], " "); problem != "" && !wrong[name] {
			wrong[name] = true
			t.Errorf("%x (%s): %s", code, fields[2], problem)
		}
	}
	if accesses < 10_000 {
		t.Errorf("only %d accesses were compared", accesses)
	}
}

func disagreement(in *Instruction, text string) string {
	access, operand := in.Access(), memory.FindStringSubmatchIndex(text)
	if access.Use == Unused || operand == nil {
		return ""
	}
	size, address := sizes[text[operand[2]:operand[3]]], strings.Replace(text[operand[4]:operand[5]], "+riz*1", "", 1)
	if _, exact := in.access(); access.Size > size || exact && access.Size != size {
		return fmt.Sprintf("size %d", access.Size)
	}
	if got := spelled(in.Memory); in.Memory.Base != RIP && got != address && got != address+"+0x0" {
		return "address " + got
	}
	if writes := !strings.Contains(text[:operand[0]], ",") && !readers.MatchString(text); writes != (access.Use != Load) {
		return fmt.Sprintf("use %d", access.Use)
	}
	return ""
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte{0x62, 0xf1, 0x7c, 0x48, 0x10, 0x44, 0x88, 0x01})
	f.Add([]byte{0xf0, 0x48, 0x0f, 0xb1, 0x0d, 1, 2, 3, 4})
	f.Add([]byte(strings.Repeat("\x66", 14) + "\x62"))
	f.Fuzz(func(t *testing.T, code []byte) {
		in, err := Decode(code)
		if err != nil {
			return
		}
		if again, err := Decode(code[:in.Length]); err != nil || again != in || in.Length > longest || in.Access().Size > 64 {
			t.Fatalf("%+v became %+v, %v", in, again, err)
		}
		_, _, _, _ = in.ReadsFlags(), in.EndsFlags(), in.Shuffles(), in.Computes()
	})
}
