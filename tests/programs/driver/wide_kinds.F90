! flags: -r8 -i8 -DSHIFT=40 -Wall -Werror -std=f2018
! Kernels follow the flags for default kinds, macros reach into directives, and
! generated host code passes a strict build.
#define COUNT 3
program wide_kinds
  implicit none
  integer :: big(COUNT), i
  real :: third(COUNT)
  !$acc parallel loop copyout(big(1:COUNT), third)
  do i = 1, COUNT
    big(i) = i*2**SHIFT
    third(i) = i/3.0
  end do
  if (big(3) /= 3298534883328) error stop 'integer kind'
  if (abs(third(1) - 1/3d0) > 1d-15) error stop 'real kind'
  print '(a)', 'ok'
end program wide_kinds
