! Routines whose loops the lanes of a gang share.
module column_routines
  implicit none
contains
  ! Its automatic array, its scalar argument and its early return are common to the lanes.
  subroutine smooth(n, v, total)
    !$acc routine vector
    integer, intent(in) :: n
    integer, intent(inout) :: v(n), total
    integer :: old(0:n + 1), i
    old(0) = 0
    old(n + 1) = 0
    !$acc loop vector
    do i = 1, n  ! INFO: loop over i is parallel (vector)
      old(i) = v(i)
    end do
    total = total + old(n)
    if (old(1) < 0) return
    !$acc loop vector reduction(+:total)
    do i = 1, n
      v(i) = old(i - 1) + old(i + 1)
      total = total + v(i)
    end do
    v(1) = v(1) + total
  end subroutine

  integer function largest(v)
    !$acc routine vector
    integer, intent(in) :: v(:)
    integer :: i
    largest = -huge(0)
    !$acc loop vector reduction(max:largest)
    do i = 1, size(v)
      largest = max(largest, v(i))
    end do
  end function

  subroutine twice(n, v, total)
    !$acc routine worker
    integer, intent(in) :: n
    integer, intent(inout) :: v(n)
    integer, intent(out) :: total
    integer :: own
    own = 1
    call smooth(n, v, own)
    call smooth(n, v, own)
    total = own + largest(v)
  end subroutine

  subroutine add_index(a)
    !$acc routine gang
    integer, intent(inout) :: a(:, :)
    integer :: i, j
    !$acc loop gang
    do j = 1, size(a, 2)
      !$acc loop vector
      do i = 1, size(a, 1)
        a(i, j) = a(i, j) + i - j
      end do
    end do
  end subroutine
end module

program routines
  use column_routines
  implicit none
  integer, parameter :: n = 777, m = 90
  integer :: a(n, m), want(n, m), work(n), totals(m), want_totals(m), j, t

  a = reshape([(mod(j*13, 31) - 4, j = 1, n*m)], [n, m])
  want = a
  !$acc parallel loop gang private(work)
  do j = 1, m  ! INFO: loop over j is parallel (gang)
    work = a(:, j)
    call twice(n, work, t)
    a(:, j) = work + t
    totals(j) = t
  end do
  do j = 1, m
    call twice(n, want(:, j), want_totals(j))
    want(:, j) = want(:, j) + want_totals(j)
  end do
  if (any(a /= want) .or. any(totals /= want_totals)) error stop 'vector routines'

  !$acc parallel
  call add_index(a)  ! INFO: one gang runs all of add_index
  !$acc end parallel
  ! Here each gang has an array of its own, and still the routine's work is done once.
  !$acc parallel firstprivate(work)
  !$acc loop gang
  do j = 1, m
    work(1) = j
    totals(j) = work(1)
  end do
  call add_index(a)
  !$acc end parallel
  call add_index(want)
  call add_index(want)
  if (any(a /= want) .or. sum(totals) /= m*(m + 1)/2) error stop 'gang routine'
  print '(a)', 'ok'
end program
