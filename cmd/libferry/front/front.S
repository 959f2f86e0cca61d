// A front has libomptarget's name and symbols, and jumps to the core. It loads the core at the
// first call, so a process that never offloads, such as a shell under `ferry run`, never starts Go.
#include "../stubs.h"

.macro forward name
.text
.globl \name
.type \name, @function
\name:
  jmp *slot_\name(%rip)
.size \name, . - \name
first_\name:
  lea slot_\name(%rip), %r11
  jmp bind
.data
slot_\name:
  .quad first_\name
.endm

// Programs bind these to libomp, which passes the call to the next library that has the symbol.
// A preloaded front comes before libomp, so it must answer under libomp's version too.
.macro also_as_libomp name
.text
.globl as_libomp_\name
.type as_libomp_\name, @function
as_libomp_\name:
  jmp *slot_\name(%rip)
.symver as_libomp_\name, \name@VERSION, remove
.endm

.data
.balign 8
.globl front_slots, front_slots_end
.hidden front_slots, front_slots_end
front_slots:

.text
.cfi_startproc
bind:
  call_aside front_bind
  jmp *(%r11)

#define GO(name) forward name
#define C(name) forward name
#include "../exports.h"

.text
.cfi_endproc
.data
front_slots_end:

.irp name, omp_get_interop_int, omp_get_interop_ptr, omp_get_interop_str, omp_get_interop_name, \
  omp_get_interop_type_desc, omp_get_interop_rc_desc, omp_get_device_from_uid, omp_get_uid_from_device
  also_as_libomp \name
.endr
