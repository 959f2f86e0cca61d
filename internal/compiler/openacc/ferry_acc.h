/* What translated OpenACC directives call. The translator puts this text, which is not preprocessed
   again, at the top of each translation unit. */

enum __ferry_acc_action {
  __ferry_acc_copy,
  __ferry_acc_copyin,
  __ferry_acc_copyout,
  __ferry_acc_create,
  __ferry_acc_no_create,
  __ferry_acc_present,
  __ferry_acc_delete,
  __ferry_acc_attach,
  __ferry_acc_detach,
  __ferry_acc_self,
  __ferry_acc_device,
  __ferry_acc_private,
  __ferry_acc_firstprivate,
  __ferry_acc_fetch /* Copies a scalar, if it is present, to where "storage" points. */
};

enum __ferry_acc_item_flag {
  __ferry_acc_zero = 1,
  __ferry_acc_implicit = 2,   /* No clause names it; it is left alone if any part is present. */
  __ferry_acc_is_pointer = 4, /* A whole variable that is a pointer. */
  __ferry_acc_per_thread = 8, /* Private to a thread rather than to a gang. */
  __ferry_acc_inferred = 16,  /* A section that comes from loop bounds. */
  __ferry_acc_described = 32  /* The address is that of a Fortran descriptor, and any ranges are in its order. */
};

enum __ferry_acc_kind {
  __ferry_acc_data,
  __ferry_acc_compute,
  __ferry_acc_enter,
  __ferry_acc_exit,
  __ferry_acc_update,
  __ferry_acc_wait,
  __ferry_acc_init,
  __ferry_acc_shutdown,
  __ferry_acc_set
};

enum __ferry_acc_flag {
  __ferry_acc_finalize = 1,
  __ferry_acc_if_present = 2,
  __ferry_acc_wait_all = 4,
  __ferry_acc_many_gangs = 8,
  __ferry_acc_has_type = 16,
  __ferry_acc_has_number = 32,
  __ferry_acc_has_default_async = 64
};

/* The layout of OpenMP's ident_t. */
struct __ferry_acc_site {
  int reserved[4];
  const char *source;
};

/* One dimension of a section. */
struct __ferry_acc_range {
  long lower, length;
  unsigned long element_size;
  long element_is_pointer;
};

struct __ferry_acc_item {
  int action, flags;
  const char *name;
  const volatile void *address; /* Of the variable, or of element 0 of a section. */
  unsigned long size;           /* Of the variable. */
  const volatile void *pointer; /* The address of the pointer that a section is taken from. */
  const struct __ferry_acc_range *ranges;
  long rank;
  void *storage; /* Set by the runtime: the copies of a private section. */
};

struct __ferry_acc_directive {
  const struct __ferry_acc_site *site;
  int kind, flags, enabled, async;
  struct __ferry_acc_item *items;
  const int *waits;
  int item_count, wait_count;
  int device_type, device_number; /* Of a wait, an init, a shutdown or a set. */
  int gangs, threads;             /* 0 leaves the choice to the runtime, which may set them. */
  int device;                     /* Set by the runtime: the OpenMP device that runs the construct. */
  void *state;
};

void __ferry_acc_begin(struct __ferry_acc_directive *);
void __ferry_acc_end(struct __ferry_acc_directive *);
void __ferry_acc_execute(struct __ferry_acc_directive *);
void *__ferry_acc_use_device(const struct __ferry_acc_site *, const char *name, const volatile void *, int flags);
int __ferry_acc_gang(void) __asm__("omp_get_team_num");
int __ferry_acc_gangs(void) __asm__("omp_get_num_teams");
int __ferry_acc_thread(void) __asm__("omp_get_thread_num");
int __ferry_acc_default_threads(void) __asm__("omp_get_max_threads");
int __ferry_acc_most_threads(void) __asm__("omp_get_thread_limit");
static __inline__ int __ferry_acc_threads(void) {
  const int wanted = __ferry_acc_default_threads(), most = __ferry_acc_most_threads();
  return wanted < most ? wanted : most;
}
void __ferry_acc_wait_for(int queue) __asm__("acc_wait");
static __inline__ void __ferry_acc_await(const int *queue) { __ferry_acc_wait_for(*queue); }
static __inline__ unsigned long __ferry_acc_number(void *address) { return (unsigned long)address; }
