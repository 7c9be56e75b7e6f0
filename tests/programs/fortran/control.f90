! Jumps, blocks, loop clauses, atomics and the variables that a region can name.
program control
  use openacc
  implicit none
  integer, parameter :: n = 40
  type :: field
    integer :: count
    integer, allocatable :: values(:)
  end type
  integer :: got(n), want(n)

  call jumps(.true., got)
  call jumps(.false., want)
  if (any(got /= want)) error stop 'jumps'
  call clauses()
  call atomics()
  call components(2)
  call aliases()
  print '(a)', 'ok'
contains
  subroutine jumps(on, r)
    logical, intent(in) :: on
    integer, intent(out) :: r(n)
    integer :: i, j, k, s
    !$acc parallel loop if(on)
    do 30 i = 1, n
      s = 0
      outer: do j = 1, 9
        do k = j, 1, -1
          if (k == 3) cycle
          if (j*k > i) cycle outer
          if (s > 5*i) exit outer
          s = s + k
        end do
      end do outer
      s = s + 100*j
      k = i
      do while (k > 1)
        k = merge(k/2, 3*k + 1, mod(k, 2) == 0)
        s = s + 1
      end do
10    k = k + 7
      if (k < i) goto 10
      goto (11, 12), mod(i, 4)
      s = s + 1000
11    s = s + 2000
12    if (i - 20) 13, 14, 15
13    s = s + k
14    s = s + 1
15    select case (i)
      case (:3, 7)
        s = -s
      case default
        s = 2*s
      case (10:12)
        s = 0
      end select
      check: block
        integer :: own(mod(i, 3) + 1)
        own = i
        if (i > 30) exit check
        associate (last => own(mod(k, size(own)) + 1), before => s + 1)
          k = k + 1
          s = 0
          last = before
        end associate
        s = sum(own)
      end block check
      r(i) = s
      if (mod(i, 5) == 0) goto 30
      r(i) = r(i) + 1
30  continue
  end subroutine

  subroutine clauses()
    integer :: a(4, n), work(-1:2), seed(2), i, j, total
    integer, target :: grid(4, n)
    integer, pointer :: column(:)
    logical :: elsewhere
    total = 0
    !$acc parallel loop collapse(force:2) reduction(+:total)
    do j = 1, n
      a(:, j) = j
      do i = 1, 4
        total = total + i*j
      end do
    end do
    if (total /= 10*n*(n + 1)/2 .or. any(a(3, :) /= [(j, j = 1, n)])) error stop 'force'
    seed = [5, 6]
    !$acc parallel num_gangs(2, total/total) firstprivate(seed) private(work)
    !$acc loop seq device_type(nvidia) gang
    do j = 1, n
      work = seed(2)*j
      !$acc loop vector
      do i = 1, 4
        a(i, j) = work(i - 2) + lbound(work, 1)
      end do
    end do
    !$acc end parallel
    if (any(a(4, :) /= [(6*j - 1, j = 1, n)])) error stop 'private arrays'
    !$acc parallel loop tile(2, *) private(work)
    do j = 1, n
      do i = 1, 4
        work = i
        a(i, j) = sum(work)
      end do
    end do
    if (any(a(:, n) /= [4, 8, 12, 16])) error stop 'tile'
    grid = 0
    !$acc parallel loop private(column)
    do j = 1, n
      column => grid(:, j)
      column(2:) = j
    end do
    if (sum(grid) /= 3*n*(n + 1)/2) error stop 'private pointer'
    !$acc serial copyout(elsewhere)
    elsewhere = acc_on_device(acc_device_not_host)
    !$acc end serial
    if (elsewhere .and. acc_get_device_type() == acc_device_host) error stop 'acc_on_device'
  end subroutine

  subroutine atomics()
    integer :: i, next, bits, flipped, last, seen(n), before(n), mine, lanes(3), j
    real(8) :: peak(2)
    logical :: odd
    next = 0; bits = 0; flipped = 1; peak = 0; odd = .false.; last = 0
    !$acc parallel loop copy(next, bits, flipped, odd, last)
    do i = 1, n
      !$acc atomic capture
      next = next + 1
      seen(i) = next
      !$acc end atomic
      !$acc atomic
      bits = ior(ishft(1, mod(i, 8)), bits)
      !$acc atomic update
      flipped = 3 - flipped
      !$acc atomic
      peak(1 + mod(i, 2)) = max(peak(1 + mod(i, 2)), 1d0*i, 2d0)
      !$acc atomic
      odd = odd .neqv. i > 1
      !$acc atomic capture
      before(i) = last
      last = i
      !$acc end atomic
    end do
    if (next /= n .or. sum(seen) /= n*(n + 1)/2 .or. bits /= 255 .or. flipped /= 1 .or. .not. odd) error stop 'atomic'
    if (any(peak /= [n, n - 1]) .or. sum(before) + last /= n*(n + 1)/2) error stop 'atomic exchange'
    !$acc parallel loop gang private(mine)
    do j = 1, 3
      mine = j
      !$acc loop vector
      do i = 1, n
        !$acc atomic
        mine = mine + 1
      end do
      lanes(j) = mine
    end do
    if (any(lanes /= n + [1, 2, 3])) error stop 'atomic among lanes'
  end subroutine

  subroutine components(k)
    integer, intent(in) :: k
    type(field) :: fields(3)
    integer :: i, j
    do j = 1, 3
      fields(j)%count = j
      allocate (fields(j)%values(0:n), source=j)
    end do
    ! The host resolves this path, so fields itself is never mapped.
    !$acc parallel loop
    do i = 0, n
      fields(k)%values(i) = i*fields(k)%count + fields(k + 1)%values(i)
    end do
    if (any(fields(2)%values /= [(2*i + 3, i = 0, n)])) error stop 'invariant path'
    !$acc data copyin(fields)
    !$acc data copy(fields(1)%values, fields(2)%values, fields(3)%values)
    !$acc kernels
    do j = 1, 3
      fields(j)%values(1:) = fields(1)%values(:n - 1) + fields(j)%count
    end do
    !$acc end kernels
    !$acc end data
    !$acc end data
    if (any(fields(3)%values /= [3, 4, (5, i = 2, n)])) error stop 'varying path'
  end subroutine

  subroutine aliases()
    integer, target :: a(n), x
    integer, pointer :: p(:), q
    integer :: i
    a = [(i, i = 1, n)]
    x = 1
    p => a(2:)
    q => x
    !$acc kernels copy(a, x)
    p = a(:n - 1)
    q = 5
    a(1) = x
    !$acc end kernels
    if (any(a /= [5, (i, i = 1, n - 1)])) error stop 'pointers'
  end subroutine
end program
