! Consecutive nests that become one kernel, and those that must not.
program fusion
  implicit none
  integer, parameter :: n = 600, m = 41
  integer :: a(0:n + 1, 0:m + 1), b(0:n + 1, 0:m + 1), c(0:n + 1, 0:m + 1), d(0:n + 1, 0:m + 1), start(2), i, j, t

  a = reshape([(mod(i*i, 1013), i = 1, size(a))], shape(a))
  b = -1; c = -1; d = -1
  start = [5, 300]
  !$acc kernels
  do j = 1, m
    do i = 1, n
      t = a(i - 1, j) + a(i + 1, j)
      b(i, j) = t
    end do
  end do
  do j = 0, m  ! INFO: fused with the one on line 11
    do i = start(2), n + 1
      t = a(i, j + 1)
      c(i, j) = t - b(i, j)
    end do
  end do
  ! It reads what a neighbouring iteration of the first nest writes.
  do j = 1, m  ! INFO: loop over j is parallel
    do i = 1, n
      d(i, j) = b(i, j + 1) + b(i + 1, j)
    end do
  end do
  ! It overwrites what a neighbouring iteration of the nest before reads.
  do j = 1, m  ! INFO: loop over j is parallel
    do i = 1, n
      b(i, j) = b(i, j) + 1
    end do
  end do
  !$acc end kernels
  b(1:n, 1:m) = b(1:n, 1:m) - 1
  if (any(b(1:n, 1:m) /= a(0:n - 1, 1:m) + a(2:n + 1, 1:m)) .or. count(b == -1) /= size(b) - n*m) error stop 'first nest'
  if (any(c(300:, :m) /= a(300:, 1:) - b(300:, :m)) .or. any(c(:299, :) /= -1) .or. any(c(:, m + 1) /= -1)) error stop 'second nest'
  if (any(d(1:n, 1:m) /= b(1:n, 2:) + b(2:, 1:m))) error stop 'nest with a dependence'

  ! The bounds of the second nest come from the first.
  d = 0
  !$acc kernels
  do i = 1, n
    d(i, 1) = 7
  end do
  do i = d(3, 1), n  ! INFO: loop over i is parallel
    d(i, 2) = d(i, 1)
  end do
  !$acc end kernels
  if (sum(d(:, 2)) /= 7*(n - 6)) error stop 'bound from the nest before'

  ! The first nest reads a scalar that the second uses as a temporary.
  t = 3
  !$acc kernels
  do i = 1, n
    d(i, 1) = a(i, 1) + t
  end do
  do i = 1, n
    t = a(i, 1)
    d(i, 2) = t
  end do
  !$acc end kernels
  if (any(d(1:n, 1) /= d(1:n, 2) + 3)) error stop 'scalar of two nests'
  print '(a)', 'ok'
end program
