! device-types: nvidia
! Arrays of more than 2^31 elements, with 64-bit indices and with 32-bit ones whose offsets overflow.
! It needs 5 GB on each side, so it runs only on a GPU.
program huge_array
  implicit none
  integer, parameter :: rows = 70001, columns = 65537
  integer(8), parameter :: n = int(rows, 8)*columns
  integer(1), allocatable :: a(:, :)
  integer(8) :: total
  integer :: i, j

  allocate (a(rows, columns))
  !$acc data create(a)
  !$acc parallel loop collapse(2)
  do j = 1, columns
    do i = 1, rows
      a(i, j) = int(merge(3, 1, i == j), 1)
    end do
  end do
  call add_up(a, total)
  !$acc update self(a(:, columns))
  !$acc end data
  if (total /= n + 2*columns) error stop 'sum'
  if (a(columns, columns) /= 3 .or. sum(int(a(:, columns))) /= rows + 2) error stop 'last column'
  print '(a)', 'ok'
contains
  subroutine add_up(flat, total)
    integer(1), intent(in) :: flat(n)
    integer(8), intent(out) :: total
    integer(8) :: k
    total = 0
    !$acc parallel loop present(flat) reduction(+:total)
    do k = 1, n
      total = total + flat(k)
    end do
  end subroutine
end program
