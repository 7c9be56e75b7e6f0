! Scalars in loops: private, reduced, carried, or needed afterwards.
program scalars
  implicit none
  integer, parameter :: n = 50001
  integer :: a(n), b(n), i, j, t, last, hit, k, top, bits, counter, cells(300, 40)
  integer(8) :: total
  real(8) :: x(n), low, scale
  logical :: found, every
  complex(8) :: z

  a = [(mod(i*37, 1009), i = 1, n)]
  x = a - 500.5d0

  total = 5; top = -1; low = 0; bits = 0; every = .true.; z = (1, 2)
  !$acc parallel loop
  do i = 1, n  ! INFO: inferred reduction(+:total) ! INFO: inferred reduction(max:top) ! INFO: inferred reduction(min:low)
    total = a(i) + total - 1
    if (a(i) > top) top = a(i)
    low = min(x(i), low)
    bits = ieor(bits, a(i))
    every = every .and. a(i) < 1008
    z = z + cmplx(a(i), 1, 8)
  end do
  if (total /= 5 + sum(int(a, 8)) - n .or. top /= 1008 .or. low /= -500.5d0) error stop 'inferred reductions'
  if (bits /= iparity(a) .or. every .or. z /= cmplx(1 + sum(a), 2 + n, 8)) error stop 'other operators'

  ! A running sum that is stored is no reduction.
  t = 0
  !$acc kernels
  do i = 1, n  ! INFO: sequential: each iteration may need the value of t
    t = t + a(i)
    b(i) = t
  end do
  !$acc end kernels
  if (t /= sum(a) .or. b(n/2) /= sum(a(:n/2))) error stop 'prefix sum'

  k = 0
  !$acc parallel loop
  do i = 1, n  ! INFO: sequential: each iteration may need the value of k
    if (a(i) == 3) then
      k = k + 1
      b(k) = i
    end if
  end do
  if (any(b(:count(a == 3)) /= pack([(i, i = 1, n)], a == 3))) error stop 'packing'
  if (k /= 0) error stop 'an unlisted scalar of a parallel region is firstprivate'

  hit = -1; last = -1; t = -7
  !$acc kernels
  do i = n, 1, -1  ! INFO: is parallel ! INFO: hit is private, and keeps its last value
    last = 2*a(i)
    if (a(i) == 11) hit = i
    if (a(i) < 0) t = i
    b(i) = last
  end do
  !$acc end kernels
  if (last /= 2*a(1) .or. hit /= findloc(a, 11, 1) .or. t /= -7) error stop 'last values'

  ! The loops are interchanged, but "last" keeps the order of the source.
  cells = 0
  cells(7, 30) = 1; cells(200, 2) = 1
  !$acc kernels
  do i = 1, 300  ! INFO: on adjacent lanes
    do j = 1, 40
      if (cells(i, j) == 1) hit = 1000*i + j
    end do
  end do
  t = 1000*i + j
  !$acc end kernels
  if (hit /= 200002 .or. t /= 301041) error stop 'last value of a nest'

  found = .false.
  !$acc parallel loop copy(found)
  do i = 1, n  ! INFO: is parallel
    if (.not. found .and. a(i) == 1000) found = .true.
  end do
  if (.not. found) error stop 'flag'

  ! A temporary that is set and used under the same condition is not carried.
  cells = 0
  !$acc parallel loop collapse(2)
  do j = 1, 40
    do i = 1, 300  ! INFO: loop over i is parallel
      if (a(i) > 500) then
        k = 1
        do while (k*k < a(i))
          k = k + 1
        end do
      end if
      if (a(i) > 500) cells(i, j) = k
    end do
  end do
  if (any(cells(:, 40) /= merge(ceiling(sqrt(real(a(:300)))), 0, a(:300) > 500))) error stop 'conditional temporary'

  counter = 10
  !$acc parallel loop
  do i = 1, n  ! INFO: is parallel
    !$acc atomic capture
    counter = counter + 1
    k = counter
    !$acc end atomic
    b(k - 10) = i
  end do
  if (counter /= n + 10 .or. sum(int(b, 8)) /= int(n, 8)*(n + 1)/2) error stop 'shared counter'

  ! Scalars pass from kernel to kernel, and decide which kernels run.
  !$acc kernels
  scale = maxval(x)
  if (scale > 100) then
    x = x/scale
    t = 1
  else
    x = 0
    t = 2
  end if
  total = count(x > 0.5d0) + t
  !$acc end kernels
  if (scale /= 507.5d0 .or. t /= 1 .or. total /= count(a - 500.5d0 > 253.75d0) + 1) error stop 'between kernels'

  ! An element that every iteration updates is reduced like a scalar, but only if there is one.
  b(1:3) = [4, 0, 9]
  k = 0
  !$acc kernels
  do i = 1, n  ! INFO: inferred reduction(+:an element of b)
    b(1) = b(1) + a(i)
  end do
  do j = 1, 3
    if (b(3) == 9) cells(j, 1) = 77
    do i = 1, k
      b(3) = b(3) + 1
    end do
  end do
  do i = 1, k
    b(k - 1000000000) = b(k - 1000000000) + 1
  end do
  !$acc end kernels
  if (any(b(1:3) /= [4 + sum(a), 0, 9]) .or. any(cells(1:3, 1) /= 77)) error stop 'accumulator in an array'

  ! The device's copy of a bound counts, not the host's.
  k = n
  !$acc data copyin(k)
  k = 1
  b = 0
  !$acc parallel loop
  do i = 1, k
    b(i) = 1
  end do
  !$acc end data
  if (sum(b) /= merge(1, n, shared_memory())) error stop 'bound on the device'
  print '(a)', 'ok'
contains
  logical function shared_memory()
    integer :: probe(1)
    probe = 0
    !$acc serial copyin(probe)
    probe(1) = 1
    !$acc end serial
    shared_memory = probe(1) == 1
  end function
end program
