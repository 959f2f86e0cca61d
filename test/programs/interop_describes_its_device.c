// An interop object has the properties of its device, and says why when it lacks one.
// test-flags: -fopenmp-version=51
#include <string.h>

#include "expect.h"

int main(void) {
  omp_interop_t object = omp_interop_none;
  int code = 0;
  omp_get_interop_int(object, omp_ipr_device_num, &code);
  EXPECT(code == omp_irc_empty);
#pragma omp interop init(targetsync : object)
  EXPECT(omp_get_interop_int(object, omp_ipr_device_num, &code) == omp_get_default_device() && code == omp_irc_success);
  EXPECT(omp_get_interop_str(object, omp_ipr_fr_name, &code) && code == omp_irc_success);
  EXPECT(!omp_get_interop_ptr(object, omp_ipr_device_num, &code) && code == omp_irc_type_int);
  EXPECT(!omp_get_interop_int(object, omp_ipr_first - 1, &code) && code == omp_irc_out_of_range);
  EXPECT(!strcmp(omp_get_interop_name(object, omp_ipr_targetsync), "targetsync"));
  EXPECT(!strcmp(omp_get_interop_type_desc(object, omp_ipr_vendor), "int"));
#pragma omp interop use(object)
#pragma omp interop destroy(object)
  EXPECT(object == omp_interop_none);
  return passed();
}
