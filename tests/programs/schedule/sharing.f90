! Data that several iterations reach by a way that the loop itself does not show.
module sharing_routines
  implicit none
  integer, parameter :: n = 20000
  integer :: marks(n)
  !$acc declare create(marks)
contains
  subroutine take(counter, ticket)
    !$acc routine seq
    integer :: counter, ticket
    !$acc atomic capture
    counter = counter + 1
    ticket = counter
    !$acc end atomic
  end subroutine

  subroutine mark(i)
    !$acc routine seq
    integer, value :: i
    marks(i) = 2*i
  end subroutine

  subroutine count_if_wanted(m, bins, spare)
    integer, intent(in) :: m
    integer, intent(inout) :: bins(*)
    integer, intent(inout), optional :: spare(4)
    integer :: i
    !$acc parallel loop reduction(+:bins(1:m), spare)
    do i = 1, n
      bins(1 + mod(i, m)) = bins(1 + mod(i, m)) + 1
      if (present(spare)) spare(1 + mod(i, 4)) = spare(1 + mod(i, 4)) + 1
    end do
  end subroutine
end module

program sharing
  use sharing_routines
  implicit none
  integer :: r(0:n), b(n), bins(5), i, j, k, step, counter, ticket

  ! Sections of one array are reduced, while the rest of it is ordinary data.
  r = 1
  r(3) = 7
  !$acc parallel loop reduction(+:r(0:1)) reduction(max:r(2)) copy(r)
  do i = 4, n  ! INFO: loop over i is parallel
    r(mod(i, 2)) = r(mod(i, 2)) + r(3)
    r(2) = max(r(2), i)
    r(i) = r(i) + i
  end do
  if (any(r(:3) /= [1 + 7*(n/2 - 1), 1 + 7*(n/2 - 2), n, 7]) .or. any(r(4:) /= [(i + 1, i = 4, n)])) error stop 'sections'

  ! Neighbouring iterations update the same elements of a thread's copy.
  r = 0
  !$acc parallel loop reduction(+:r)
  do i = 1, n
    r(i) = r(i) + 1
    r(i - 1) = r(i - 1) + 2*i
  end do
  if (any(r /= [2, (3 + 2*i, i = 1, n - 1), 1])) error stop 'overlapping updates'

  bins = 0
  call count_if_wanted(5, bins)
  if (any(bins /= n/5)) error stop 'assumed size and absent'

  bins = 0
  !$acc parallel
  do step = 1, 2
    !$acc loop gang reduction(+:bins)
    do j = 1, 10
      !$acc loop vector
      do i = 1, n
        bins(1 + mod(i, 5)) = bins(1 + mod(i, 5)) + 1
      end do
    end do
  end do
  !$acc end parallel
  if (any(bins /= 4*n)) error stop 'array reduced inside a sequential loop'

  b = 0
  counter = 0
  !$acc kernels
  !$acc loop independent private(ticket)
  do i = 1, n  ! INFO: is parallel
    call take(counter, ticket)
    b(ticket) = 1
  end do
  !$acc end kernels
  if (sum(b) /= n) error stop 'counter that a routine updates'

  b = 0
  !$acc parallel loop gang private(counter)
  do j = 0, 9
    counter = 0
    !$acc loop vector private(ticket)
    do i = 1, n/10  ! INFO: take may update counter atomically
      call take(counter, ticket)
      b(j*(n/10) + ticket) = 1
    end do
  end do
  if (sum(b) /= n) error stop 'counter of a gang'

  !$acc parallel loop present(marks)
  do i = 1, n
    b(i) = marks(i)
    call mark(i)
    b(i) = marks(i)
  end do
  if (any(b /= [(2*i, i = 1, n)])) error stop 'array that a routine writes'

  ! The inner bound is never evaluated.
  k = count(b < 0)
  !$acc parallel loop
  do j = 1, k
    do i = 1, 40/k
      b(i) = j
    end do
  end do

  !$acc parallel loop  ! INFO: implicit firstprivate(k)
  do i = 1, n
    if (b(i) == 2) k = 1
  end do
  if (k /= 0) error stop 'firstprivate'
  print '(a)', 'ok'
end program
