// The table that the fronts bind to. A stub before each Go export attaches the thread if it is new,
// and notes where the program called from.
#include "stubs.h"

.macro go_stub name
enter_\name:
  mov ferry_\name@GOTPCREL(%rip), %r11
  jmp enter
.endm

.text
.cfi_startproc
enter:
  mov process_self@gottpoff(%rip), %rax
  mov (%rsp), %r10
  mov %r10, %fs:8(%rax)
  cmpq $0, %fs:(%rax)
  je 1f
  jmp *%r11
1:
  call_aside process_attach
  jmp *%r11

#define GO(name) go_stub name
#define C(name)
#include "exports.h"
#undef GO
#undef C
.cfi_endproc

.section .data.rel.ro, "aw"
.balign 8
.globl ferry_entry_points
ferry_entry_points:
#define GO(name) .quad enter_##name
#define C(name) .quad ferry_##name
#include "exports.h"
