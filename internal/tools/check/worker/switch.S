// switch_stacks(void **own, void *other) leaves one strand for another.
.text
.globl switch_stacks, strand_entry
.hidden switch_stacks, strand_entry
switch_stacks:
.irp register, rbp, rbx, r12, r13, r14, r15
  push %\register
.endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
.irp register, r15, r14, r13, r12, rbx, rbp
  pop %\register
.endr
  ret

// A new strand's stack returns to here.
strand_entry:
.cfi_startproc
.cfi_undefined rip
  call run_strand
.cfi_endproc

.section .note.GNU-stack, "", @progbits
