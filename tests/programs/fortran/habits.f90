! What applications rely on, though the standards do not all promise it.
module habit_routines
  implicit none
  type :: grid
    integer :: points = 8
  contains
    procedure :: extent
  end type
  type, extends(grid) :: halved
  contains
    procedure :: extent => half_extent
  end type
contains
  pure integer function extent(g)
    class(grid), intent(in) :: g
    extent = g%points
  end function

  pure integer function half_extent(g)
    class(halved), intent(in) :: g
    half_extent = g%points/2
  end function

  ! The host evaluates a bound that depends on the dynamic type.
  subroutine number(g, a)
    class(grid), intent(in) :: g
    integer, intent(inout) :: a(:, :)
    integer :: i, j
    !$acc parallel loop collapse(2)
    do j = 1, g%extent()
      do i = 1, min(g%extent() - 1, size(a, 1))
        a(i, j) = j
      end do
    end do
  end subroutine

  ! Work arrays are carved out of a pool through Cray pointers.
  subroutine pooled(a, n, i, top)
    !$acc routine seq
    integer, intent(in) :: n, i
    integer(8), intent(in) :: top
    integer :: a(n), w(n, 2), v(n)
    pointer (w_at, w), (v_at, v)
    !$acc data present(a)
    w_at = top
    v_at = loc(w(1, 2)) + 4*n
    w(i, :) = [i, 1]
    v(i) = 2
    a(i) = sum(w(i, :)) + v(i)
    !$acc end data
  end subroutine

  ! The initial value makes the variable saved, but no call sees another's.
  subroutine set_one(a, z, n, i)
    !$acc routine seq
    integer, intent(in) :: n, i
    real :: a(n)
    complex :: z(n)
    real :: twice = 0
    twice = 2*i
    a(i) = twice
    z(i) = twice
  end subroutine

  ! Every iteration packs the same strided array, and changes its own element.
  subroutine set_all(a, z)
    real :: a(:)
    complex :: z(:)
    integer :: i
    !$acc parallel loop
    do i = 1, size(a)
      call set_one(a, z, size(a), i)
    end do
  end subroutine
end module

program habits
  use habit_routines
  implicit none
  integer :: a(8, 8), pool(24, 8), j, k
  integer(8) :: top
  real :: x(600)
  complex :: z(600)

  a = 0
  call number(halved(), a)
  if (sum(a) /= 3*10) error stop 'bound'

  !$acc kernels
  !$acc loop independent
  do k = 1, 8
    !$acc loop independent private(j, k)
    do j = 1, 8
      a(j, k) = k
    end do
  end do
  !$acc end kernels
  if (any(a /= spread([(k, k=1, 8)], 1, 8))) error stop 'outer index in private'

  pool = 0
  !$acc parallel loop gang private(top)
  do k = 1, 8
    top = loc(pool(1, k))
    !$acc loop vector
    do j = 1, 8
      call pooled(a(:, k), 8, j, top)
    end do
  end do
  if (sum(a) /= 8*60 .or. sum(pool) /= 8*60) error stop 'pool'

  x = -1
  z = -1
  !$acc data copy(x, z)
  call set_all(x(::2), z(::2))
  !$acc end data
  if (any(x(::2) /= [(2*k, k=1, 300)]) .or. any(x(2::2) /= -1) .or. any(z /= x)) error stop 'shared copy'
  print '(a)', 'ok'
end program
