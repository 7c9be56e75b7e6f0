! Lets `use cudafor` resolve in programs that use nothing from it. CUDA Fortran is
! not supported, so a name that would come from here is a compile error.
module cudafor
  implicit none
end module cudafor
