// Assembler macros for stubs that pass their arguments on untouched.

// Calls a C function, keeping the registers that hold integer arguments, and %r11.
.macro call_aside function
  .irp register, rdi, rsi, rdx, rcx, r8, r9, r11
  push %\register
  .cfi_adjust_cfa_offset 8
  .endr
  call \function@PLT
  .irp register, r11, r9, r8, rcx, rdx, rsi, rdi
  pop %\register
  .cfi_adjust_cfa_offset -8
  .endr
.endm

.section .note.GNU-stack, "", @progbits
