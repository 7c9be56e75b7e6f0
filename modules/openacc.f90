! The OpenACC runtime library. The routines themselves are in libgangway.
module openacc
  implicit none
  include "openacc_lib.h"
end module openacc
