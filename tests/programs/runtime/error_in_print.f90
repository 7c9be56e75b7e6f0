! expect: run-error line 14 word missing
! Several threads fail at once, one of them inside a print.
program error_in_print
  implicit none
  real :: missing(4)
  integer :: t
  !$omp parallel do num_threads(4)
  do t = 1, 4
    if (t == 1) print *, fetch()
    missing(t) = fetch()
  end do
contains
  real function fetch()
    !$acc update self(missing)
    fetch = 0
  end function fetch
end program error_in_print
