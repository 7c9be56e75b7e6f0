! What dependence analysis proves in a kernels region, and what it must not claim.
! Each result is compared with the same statements run on the host.
program dependences
  implicit none
  integer, parameter :: n = 6000, m = 70
  integer :: a(0:2*n + 1), want(0:2*n + 1), map(n), g(m, m), g_want(m, m), i, j, k, t, w
  integer, pointer :: p(:), q(:)
  integer, target :: store(n + 1)

  map = [(1 + mod(i*i, 17), i = 1, n)]
  w = m

  call reset()
  !$acc kernels
  do i = 1, n  ! INFO: loop over i is parallel
    a(i) = a(i) + map(i)
  end do
  do i = 1, n  ! INFO: sequential: one iteration may read
    a(i) = a(i - 1) + 1
  end do
  do i = 1, n  ! INFO: sequential: one iteration may read
    a(i) = a(i + 1) - a(i)/2
  end do
  do i = 1, n  ! INFO: is parallel
    a(2*i) = a(2*i + 1) + a(2*i - 1)
  end do
  do i = 2, n, 2  ! INFO: is parallel
    a(i) = a(i - 1) - a(i + 1)
  end do
  do i = 1, n  ! INFO: sequential: one iteration may read
    a(2*i) = a(i) + 1
  end do
  do i = 1, n  ! INFO: is parallel
    a(i) = a(i + n) + a(0)
  end do
  do i = 1, n  ! INFO: sequential: two iterations may write the same element of a
    a(map(i)) = i
  end do
  do i = 1, n  ! INFO: is parallel
    t = i + 1
    a(t) = 3*a(t)
  end do
  !$acc end kernels
  want(1:n) = want(1:n) + map
  do i = 1, n; want(i) = want(i - 1) + 1; end do
  do i = 1, n; want(i) = want(i + 1) - want(i)/2; end do
  do i = 1, n; want(2*i) = want(2*i + 1) + want(2*i - 1); end do
  do i = 2, n, 2; want(i) = want(i - 1) - want(i + 1); end do
  do i = 1, n; want(2*i) = want(i) + 1; end do
  do i = 1, n; want(i) = want(i + n) + want(0); end do
  do i = 1, n; want(map(i)) = i; end do
  want(2:n + 1) = 3*want(2:n + 1)
  if (any(a /= want)) error stop 'one dimension'

  call reset()
  !$acc kernels
  do j = 1, m  ! INFO: loop over j is parallel
    do i = 1, w  ! INFO: collapsed
      a((j - 1)*w + i) = a((j - 1)*w + i) + j
    end do
  end do
  do j = 1, m  ! INFO: loop over j is sequential
    do i = 1, w + 1  ! INFO: loop over i is parallel
      a((j - 1)*w + i) = mod(a((j - 1)*w + i)*3 + j, 1000)
    end do
  end do
  !$acc end kernels
  do j = 1, m; want((j - 1)*m + 1:j*m) = want((j - 1)*m + 1:j*m) + j; end do
  do j = 1, m; want((j - 1)*m + 1:j*m + 1) = mod(want((j - 1)*m + 1:j*m + 1)*3 + j, 1000); end do
  if (any(a /= want)) error stop 'linearised rows'

  g = reshape([(mod(i*7, 13), i = 1, m*m)], [m, m])
  g_want = g
  !$acc kernels
  do k = 1, m - 1  ! INFO: loop over k is sequential
    do j = k + 1, m  ! INFO: loop over j is parallel
      do i = k + 1, m  ! INFO: loop over i is parallel
        g(i, j) = mod(g(i, j) + g(i, k)*g(k, j), 101)
      end do
    end do
  end do
  do j = 2, m  ! INFO: loop over j is sequential
    do i = 2, m  ! INFO: loop over i is sequential
      g(i, j) = mod(g(i - 1, j) + g(i, j - 1), 97)
    end do
  end do
  do j = 1, m  ! INFO: loop over j is sequential
    do i = 1, m
      g(i, j) = g(j, i) + 1
    end do
  end do
  !$acc end kernels
  do k = 1, m - 1; do j = k + 1, m; do i = k + 1, m
    g_want(i, j) = mod(g_want(i, j) + g_want(i, k)*g_want(k, j), 101)
  end do; end do; end do
  do j = 2, m; do i = 2, m; g_want(i, j) = mod(g_want(i - 1, j) + g_want(i, j - 1), 97); end do; end do
  do j = 1, m; do i = 1, m; g_want(i, j) = g_want(j, i) + 1; end do; end do
  if (any(g /= g_want)) error stop 'two dimensions'

  store = 1
  p => store(2:)
  q => store(:n)
  !$acc kernels copy(store)
  do i = 1, n  ! INFO: p and q may share memory
    p(i) = q(i) + 2
  end do
  !$acc end kernels
  if (any(store /= [(2*i - 1, i = 1, n + 1)])) error stop 'overlapping pointers'

  ! The bound is read before the loop overwrites it.
  a = n
  !$acc kernels
  do i = 1, a(1)  ! INFO: is parallel
    a(i) = 0
  end do
  !$acc end kernels
  if (count(a == 0) /= n) error stop 'bound that the loop changes'
  print '(a)', 'ok'
contains
  subroutine reset()
    integer :: e
    a = [(mod(e*31, 257), e = 0, 2*n + 1)]
    want = a
  end subroutine
end program
