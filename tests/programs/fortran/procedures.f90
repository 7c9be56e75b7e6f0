! Every way of passing an argument to device code. The host's calls give the expected values.
module library
  implicit none
  integer :: factor = 3
  integer, allocatable :: table(:, :)
  type :: vector
    integer :: x = 1, y = 2
    integer(1) :: tag = 0
  contains
    procedure :: length
  end type
  type :: mirrored
    integer :: left, right
  end type
  type :: bag
    integer, allocatable :: items(:)
    integer, pointer :: view(:) => null()
  end type
  interface operator(+)
    module procedure plus
  end interface
  interface assignment(=)
    module procedure mirror
  end interface
  interface weight
    module procedure whole_weight, real_weight
  end interface
contains
  pure integer function length(v)
    class(vector), intent(in) :: v
    length = v%x + v%y
  end function

  pure type(vector) function plus(a, b)
    type(vector), intent(in) :: a, b
    plus%x = a%x + b%y
  end function

  subroutine mirror(to, from)
    type(mirrored), intent(out) :: to
    type(mirrored), intent(in) :: from
    to%left = from%right
    to%right = from%left
  end subroutine

  pure integer function whole_weight(v)
    integer, intent(in) :: v(-1:)
    integer :: i
    whole_weight = sum([(i*v(i), i = lbound(v, 1), ubound(v, 1))])
  end function

  pure integer function real_weight(x)
    real, value :: x
    x = 2*x
    real_weight = nint(x)
  end function

  subroutine running_sum(n, v)
    integer :: n, v(n), i, before(0:n)
    before(0) = 0
    do i = 1, n
      before(i) = before(i - 1) + v(i)
    end do
    n = n
    v = before(1:)
  end subroutine

  subroutine through_gaps(v)
    integer, intent(inout) :: v(:)
    integer :: n
    n = size(v)
    call running_sum(n, v)
  end subroutine

  integer function corner(rows, a)
    integer, intent(in) :: rows, a(rows, *)
    corner = a(rows, 2)
  end function

  integer function options(a, b, c, d)
    integer, optional, intent(in) :: a, c(:)
    integer, optional, value :: b
    type(vector), optional, intent(in) :: d
    options = 0
    if (present(a)) options = a
    if (present(b)) options = options + 10*b
    if (present(c)) options = options + 100*sum(c)
    if (present(d)) options = options + 1000*d%y
  end function

  integer function forwarded(a, c)
    integer, optional, intent(in) :: a, c(:)
    forwarded = options(a, c=c)
  end function

  recursive integer function fibonacci(n) result(f)
    integer, intent(in) :: n
    f = n
    if (n < 2) return
    f = fibonacci(n - 1) + fibonacci(n - 2)
  end function

  integer function looked_up(i)
    integer, intent(in) :: i
    integer :: primes(0:3) = [2, 3, 5, 7], scale, offset(2)
    integer, parameter :: squares(-1:2) = [1, 0, 1, 4]
    common /shared/ scale, offset
    looked_up = factor*table(i, 0) + primes(mod(i, 4)) + squares(mod(i, 4) - 1) + scale*offset(2) + lbound(table, 2)
  end function

  integer function first_of(items)
    integer, allocatable, intent(in) :: items(:)
    first_of = -1
    if (allocated(items)) first_of = items(lbound(items, 1)) + lbound(items, 1)
  end function

  subroutine reset(v)
    type(vector), intent(out) :: v
  end subroutine

  function ramp(n, step) result(r)
    integer, intent(in) :: n, step
    integer :: r(0:n - 1), i
    do i = 0, n - 1
      r(i) = next()
    end do
  contains
    integer function next()
      next = i*step + size(r)
    end function
  end function

  integer function overlaid(i)
    integer, intent(in) :: i
    integer :: whole(4), tail(2), twice, j
    equivalence (whole(3), tail(1))
    twice(j) = 2*j + i
    whole = [1, 2, 3, 4]
    tail(2) = twice(twice(5))
    overlaid = sum(whole)
  end function

  integer function pointed(v)
    integer, target, intent(inout) :: v(:)
    integer, pointer :: p(:), square(:, :), one
    p => v(size(v):1:-2)
    p = p + 1
    p(0:) => p(2:)
    one => p(0)
    square(1:2, 0:1) => v
    pointed = one + square(2, 1) + merge(100, 0, associated(one, v(size(v) - 2)))
    nullify (p)
    if (associated(p)) pointed = -1
  end function

  subroutine everything(i, grid, held, r)
    integer, intent(in) :: i
    integer, intent(inout) :: grid(6, 4)
    type(bag), intent(in) :: held
    integer, intent(out) :: r(20)
    type(vector) :: v, several(3)
    integer :: four
    four = 4
    v%x = i
    v = v + v + vector(5, 6)
    several(2) = v
    call running_sum(four, grid(2, :))
    call running_sum(four, grid(2, 3))
    call through_gaps(grid(:, 1))
    call through_gaps(grid(::2, 4))
    call through_gaps(several%x)
    r(1:6) = [v%length(), weight(grid(6:1:-1, 2)), weight(real(i)), weight(grid(1, :) + i), corner(3, grid), corner(1, grid(4, :))]
    r(7:11) = [options(), options(i, 2), options(c=grid(3, :), d=v), forwarded(), forwarded(i, [1, 2])]
    r(12:17) = [fibonacci(i + 5), looked_up(i), first_of(held%items), sum(ramp(i, 3)), overlaid(i), pointed(grid(:, 2))]
    call reset(v)
    r(18:20) = [v%x, several(3)%x, weight(held%view)]
  end subroutine
end module

program procedures
  use library
  implicit none
  integer, parameter :: n = 5
  integer :: grids(6, 4, n), grids_want(6, 4, n), got(20, n), want(20), scale, offset(2), i, bias, work(2)
  integer, target :: pool(10)
  type(bag) :: bags(n)
  type(mirrored) :: pair = mirrored(1, 2)
  common /shared/ scale, offset

  scale = 7; offset = [1, 2]
  allocate (table(n, -1:1))
  table = reshape([(i*i, i = 1, 3*n)], [n, 3])
  grids = reshape([(mod(11*i, 19), i = 1, size(grids))], shape(grids))
  grids_want = grids
  pool = [(i**3, i = 1, 10)]
  do i = 1, n
    if (i /= 2) allocate (bags(i)%items(i:2*i), source=i)
    bags(i)%view => pool(i::2)
  end do
  !$acc enter data copyin(bags, pool)
  do i = 1, n
    !$acc enter data copyin(bags(i)%items) attach(bags(i)%view)
  end do
  !$acc parallel loop
  do i = 1, n
    call everything(i, grids(:, :, i), bags(i), got(:, i))
  end do
  do i = 1, n
    call everything(i, grids_want(:, :, i), bags(i), want)
    if (any(got(:, i) /= want)) then
      print *, i, got(:, i), want
      error stop 'results'
    end if
  end do
  if (any(grids /= grids_want)) error stop 'arguments'

  ! An internal procedure sees the private copies of its host's variables.
  bias = 100
  !$acc parallel loop private(work)
  do i = 1, n
    call fill()
    got(1, i) = sum(work)
  end do
  if (any(got(1, :) /= [(100 + 3*i, i = 1, n)])) error stop 'host association'

  ! A defined assignment is given a copy of its right side.
  !$acc serial
  pair = pair
  !$acc end serial
  if (pair%left /= 2 .or. pair%right /= 1) error stop 'defined assignment'
  print '(a)', 'ok'
contains
  subroutine fill()
    work = [bias + i, 2*i]
  end subroutine
end program
