! Regions that can tell how many gangs they have, and reductions of arrays.
program gangs
  implicit none
  integer, parameter :: n = 20011
  integer :: a(n), b(n), table(16), bins(-3:12), want(-3:12), i, j, s, calls, base
  real(8), allocatable :: peak(:, :)

  a = [(mod(i*37, 1009), i = 1, n)]

  s = 100; calls = 0
  !$acc parallel num_gangs(7) reduction(+:s) copy(calls)
  s = s + 1
  !$acc atomic
  calls = calls + 1
  !$acc loop gang
  do i = 1, n  ! INFO: divided among the gangs
    s = s + a(i)
  end do
  !$acc end parallel
  if (s /= 107 + sum(a) .or. calls /= 7) error stop 'code that each gang repeats'

  ! A loop over one dimension of the gangs is repeated along the other.
  calls = 0
  table = 0
  !$acc parallel num_gangs(3, 2) copy(calls)
  !$acc loop gang(dim:2)
  do j = 1, 16
    !$acc atomic
    calls = calls + 1
    !$acc loop gang(dim:1)
    do i = 1, 10
      !$acc atomic
      table(j) = table(j) + i
    end do
  end do
  !$acc end parallel
  if (calls /= 48 .or. any(table /= 55)) error stop 'two dimensions of gangs'

  ! Each gang fills its own table, then uses it in its share of the loop.
  base = 5
  !$acc parallel private(table)
  base = base + 1
  !$acc loop vector
  do j = 1, 16
    table(j) = base*j
  end do
  !$acc loop gang
  do i = 1, n
    table(1) = a(i)
    b(i) = table(1) + table(2 + mod(i, 15))
  end do
  !$acc end parallel
  if (any(b /= [(a(i) + 6*(2 + mod(i, 15)), i = 1, n)]) .or. base /= 5) error stop 'private array of a gang'

  table = [(j, j = 1, 16)]
  !$acc parallel firstprivate(table) num_gangs(33)
  !$acc loop gang
  do i = 1, n
    table(1) = a(i)
    b(i) = sum(table)
  end do
  !$acc end parallel
  if (any(b /= a + 135) .or. table(1) /= 1) error stop 'firstprivate array'

  !$acc parallel private(table)
  !$acc loop
  do i = 1, n  ! INFO: loop over i is parallel
    table = a(i)
    b(i) = sum(table)
  end do
  !$acc end parallel
  if (any(b /= 16*a)) error stop 'private array used by one loop'

  ! One gang runs its iterations in order.
  b = 1
  !$acc parallel loop gang num_gangs(1)
  do i = 2, n  ! INFO: is sequential
    b(i) = b(i - 1) + 1
  end do
  if (b(n) /= n) error stop 'one gang'
  !$acc parallel loop num_gangs(1)
  do i = 1, n  ! INFO: is parallel
    b(b(i)) = i
  end do
  b = 1
  !$acc parallel loop gang vector num_gangs(1) vector_length(1)
  do i = 2, n  ! INFO: is sequential
    b(i) = b(i - 1) + 1
  end do
  if (b(n) /= n) error stop 'one thread'

  bins = [(j, j = -3, 12)]
  want = bins
  allocate (peak(0:2, 5), source=-1d0)
  !$acc parallel loop reduction(+:bins) reduction(max:peak) private(j)
  do i = 1, n  ! INFO: loop over i is parallel
    j = mod(a(i), 16) - 3
    bins(j) = bins(j) + 1
    peak(mod(a(i), 3), 1 + mod(a(i), 5)) = max(peak(mod(a(i), 3), 1 + mod(a(i), 5)), real(a(i), 8))
  end do
  !$acc parallel loop reduction(+:bins(2:5))
  do i = 1, n
    bins(2 + mod(i, 4)) = bins(2 + mod(i, 4)) + a(i)
  end do
  do i = 1, n
    want(mod(a(i), 16) - 3) = want(mod(a(i), 16) - 3) + 1
    want(2 + mod(i, 4)) = want(2 + mod(i, 4)) + a(i)
  end do
  if (any(bins /= want)) error stop 'array sum'
  do i = 994, 1008
    if (peak(mod(i, 3), 1 + mod(i, 5)) /= i) error stop 'array maximum'
  end do
  print '(a)', 'ok'
end program
