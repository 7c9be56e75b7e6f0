! gfortran's errors keep the user's line numbers after a region has been rewritten.
program host_error
  implicit none
  integer :: a(4), i
  !$acc parallel loop &
  !$acc   copyout(a)
  do i = 1, 4
    a(i) = i
  end do
  a = [1, 2, 3] ! ERROR: Different shape
end program host_error
