! Two loops on the device: y = a*x + y, then the sum of y.
!
!   gangway run -Minfo examples/first_loop.f90
program first_loop
  implicit none
  integer, parameter :: dp = kind(1d0), n = 1000000
  real(dp), allocatable :: x(:), y(:)
  real(dp) :: total
  integer :: i

  allocate(x(n), y(n))
  do i = 1, n
    x(i) = i
    y(i) = 1
  end do

  !$acc parallel loop copyin(x) copy(y)
  do i = 1, n
    y(i) = 2*x(i) + y(i)
  end do

  total = 0
  !$acc parallel loop copyin(y) reduction(+:total)
  do i = 1, n
    total = total + y(i)
  end do

  ! 3 + 5 + ... + (2n+1) is n(n+2), and every partial sum is exact.
  print '(a, f0.0)', 'sum of y: ', total
  if (total /= real(n, dp)*(n + 2)) error stop 'wrong sum'
  print '(a)', 'ok'
end program first_loop
