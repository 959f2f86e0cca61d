// The host's probes call this with the address in %rax. The stack has a description, the origin, the program's %rax,
// its flags and its red zone. To an unwinder this looks like a call from the origin, in the original code.
.text
.globl host_probe
.hidden host_probe
.type host_probe, @function
host_probe:
.cfi_startproc
  .cfi_def_cfa_offset 168
  .cfi_offset rip, -152
.irp register, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp
  push %\register
  .cfi_adjust_cfa_offset 8
.endr
  .cfi_rel_offset rbp, 0
  mov %rsp, %rbp
  .cfi_def_cfa_register rbp
  mov %rax, %rdi
  mov 80(%rbp), %rsi
  mov 88(%rbp), %rdx
  and $-16, %rsp
  call host_probed
  mov %rbp, %rsp
.irp register, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx
  pop %\register
.endr
  ret $16
.cfi_endproc

.section .note.GNU-stack, "", @progbits
