! Code between nested parallel loops runs once for each outer iteration, and sees all that
! the inner loops did. On a GPU each case needs its barriers and broadcasts.
program groups
  implicit none
  integer, parameter :: n = 700, m = 333
  integer, allocatable :: a(:, :), b(:, :), cube(:, :, :), work(:)
  integer :: row(m), want(m), first(m + 1), i, j, k, s, t, pivot, step
  integer(8) :: total, plane

  allocate (a(n, m), b(n, m), cube(90, 50, 60), work(n))
  a = reshape([(mod(i*13, 31), i = 1, n*m)], [n, m])

  row = 1; total = 0
  !$acc parallel loop gang reduction(+:total)
  do j = 1, m  ! INFO: loop over j is parallel (gang)
    s = row(j)
    row(j) = row(j) + 1
    !$acc loop vector reduction(+:s)
    do i = 1, n  ! INFO: loop over i is parallel (vector)
      s = s + a(i, j)
    end do
    row(j) = row(j) + s
    total = total + s
  end do
  if (any(row /= 3 + sum(a, 1)) .or. total /= m + sum(a)) error stop 'reduction within a gang'

  ! The lanes read an element that one of them is about to overwrite.
  b = a
  !$acc parallel loop gang
  do j = 1, m
    pivot = b(n, j)
    !$acc loop vector
    do i = 1, n
      b(i, j) = b(i, j) - pivot
    end do
  end do
  if (any(b /= a - spread(a(n, :), 1, n))) error stop 'read before a vector loop'

  !$acc parallel loop gang private(work)
  do j = 1, m
    !$acc loop vector
    do i = 1, n
      work(i) = a(i, j) + j
    end do
    !$acc loop vector
    do i = 1, n
      b(i, j) = work(n + 1 - i)
    end do
  end do
  if (any(b /= a(n:1:-1, :) + spread([(j, j = 1, m)], 1, n))) error stop 'array shared by the lanes of a gang'

  !$acc parallel loop gang vector private(work)
  do j = 1, m
    work(1) = a(1, j)
    do i = 2, n
      work(i) = work(i - 1) + a(i, j)
    end do
    row(j) = work(n) - work(n/2)
  end do
  if (any(row /= sum(a(n/2 + 1:, :), 1))) error stop 'array of run-time size for each lane'

  ! One thread takes a ticket and leaves early; the others must follow it.
  row = 0; b = 0
  !$acc parallel loop gang
  do j = 1, m
    row(j) = row(j) + j
    t = row(j)
    if (mod(t, 3) == 0) then
      row(j) = -1
      cycle
    end if
    !$acc loop vector
    do i = 1, n
      b(i, j) = t
    end do
  end do
  want = [(merge(-1, j, mod(j, 3) == 0), j = 1, m)]
  if (any(row /= want) .or. any(b /= spread(max(want, 0), 1, n))) error stop 'jump from single code'

  first = [(1 + j*(j - 1)/200, j = 1, m + 1)]
  !$acc parallel loop
  do j = 1, m  ! INFO: (gang worker)
    s = 0
    t = -1
    !$acc loop vector
    do i = first(j), first(j + 1) + 40
      s = s + a(i, j)
      if (a(i, j) == 5) t = i
    end do
    row(j) = 1000*s + t
  end do
  do j = 1, m
    t = findloc(a(first(j):first(j + 1) + 40, j), 5, 1, back=.true.) + first(j) - 1
    if (row(j) /= 1000*sum(a(first(j):first(j + 1) + 40, j)) + t) error stop 'ragged rows'
  end do

  total = 0
  !$acc parallel loop gang reduction(+:total) copyout(cube)
  do k = 1, 60
    plane = 0
    !$acc loop worker reduction(+:plane)
    do j = 1, 50  ! INFO: (worker)
      s = 0
      !$acc loop vector reduction(+:s)
      do i = 1, 90
        cube(i, j, k) = i + j*k
        s = s + cube(i, j, k)
      end do
      cube(1, j, k) = s
      plane = plane + s
    end do
    total = total + plane*k
  end do
  plane = 0
  do k = 1, 60; do j = 1, 50
    if (cube(1, j, k) /= 4095 + 90*j*k .or. cube(90, j, k) /= 90 + j*k) error stop 'three levels'
    plane = plane + k*cube(1, j, k)
  end do; end do
  if (total /= plane) error stop 'reduction over three levels'

  ! A sequential loop around parallel ones: the whole device waits between the steps.
  b = a; total = 0
  !$acc kernels
  do step = 1, 6  ! INFO: loop over step is sequential
    s = 0
    do j = 2, m, 2  ! INFO: loop over j is parallel (gang vector)
      do i = 1, n
        b(i, j) = mod(b(i, j) + b(n + 1 - i, j - 1), 53)
        s = s + b(i, j)
      end do
    end do
    b(1, 1) = mod(s, 53)
    do j = 1, m - 1, 2
      do i = 1, n
        b(i, j) = mod(b(i, j) + b(n + 1 - i, j + 1) + s, 53)
      end do
    end do
    total = total + s
  end do
  !$acc end kernels
  plane = 0
  do step = 1, 6
    a(:, 2::2) = mod(a(:, 2::2) + a(n:1:-1, 1:m - 1:2), 53)
    s = sum(a(:, 2::2))
    a(1, 1) = mod(s, 53)
    a(:, 1:m - 1:2) = mod(a(:, 1:m - 1:2) + a(n:1:-1, 2::2) + s, 53)
    plane = plane + s
  end do
  if (any(b /= a) .or. total /= plane) error stop 'steps over the whole device'
  print '(a)', 'ok'
end program
