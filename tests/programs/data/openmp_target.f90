! OpenMP's offload would run on the host without a word.
program openmp_target
  implicit none
  integer :: a
  !$omp target map(from: a)              ! ERROR: !$omp target is not supported
  a = 1
  !$omp end target
end program openmp_target
