// Instrumented code calls this when a shadow byte is not sound, with the address in %rdi and the use
// and size on the stack. It keeps every other register but the flags.
.text
.globl checked_access
.type checked_access, @function
checked_access:
.irp register, rax, rcx, rdx, rsi, r8, r9, r10, r11, rbp
  push %\register
.endr
  mov %rsp, %rbp
  mov 72(%rbp), %rdx
  mov 80(%rbp), %rsi
  and $-16, %rsp
  call judge_access
  mov %rbp, %rsp
.irp register, rbp, r11, r10, r9, r8, rsi, rdx, rcx, rax
  pop %\register
.endr
  ret $8

// Instrumented code calls this before an access, with the address in %rdi and a note in %rsi. It too keeps the registers.
.globl checked_note
.protected checked_note
.type checked_note, @function
checked_note:
.irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp
  push %\register
.endr
  mov %rsp, %rbp
  and $-16, %rsp
  call note_slowly
  mov %rbp, %rsp
.irp register, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
  pop %\register
.endr
  ret

.section .note.GNU-stack, "", @progbits
