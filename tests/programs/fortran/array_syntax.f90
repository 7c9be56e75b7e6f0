! Array assignment, where, forall and the array intrinsics. Each region runs once on the device
! and once, under if(.false.), as gfortran compiles it.
program array_syntax
  implicit none
  integer, parameter :: n = 12, m = 5
  type :: point
    integer :: x, y, trail(3)
  end type
  type :: state
    integer :: a(n), b(0:n - 1), c(n, m), d(m, n), square(m, m), scalars(24), rows(n), columns(m, 6)
    real(8) :: x(n), reals(8)
    type(point) :: points(m)
  end type
  type(state) :: got, want
  integer :: step

  do step = 1, 8
    call run(step, .true., got)
    call run(step, .false., want)
    call check(all(got%a == want%a) .and. all(got%b == want%b), 'vectors')
    call check(all(got%c == want%c) .and. all(got%d == want%d) .and. all(got%square == want%square), 'matrices')
    call check(all(got%scalars == want%scalars), 'scalars')
    call check(all(got%rows == want%rows) .and. all(got%columns == want%columns), 'lines')
    call check(all(abs(got%x - want%x) <= 1d-13*abs(want%x)), 'x')
    call check(all(abs(got%reals - want%reals) <= 1d-13*abs(want%reals)), 'reals')
    call check(all(transfer(got%points, [0]) == transfer(want%points, [0])), 'points')
  end do
  print '(a)', 'ok'
contains
  subroutine check(same, what)
    logical, intent(in) :: same
    character(*), intent(in) :: what
    if (same) return
    print *, what, ' differ in step', step
    error stop
  end subroutine

  subroutine run(step, on, result)
    integer, intent(in) :: step
    logical, intent(in) :: on
    type(state), intent(out) :: result
    integer, allocatable :: a(:), b(:), c(:, :)
    integer :: d(m, n), square(m, m), scalars(24), rows(n), columns(m, 6), order(n), i, j, k
    real(8) :: x(n), reals(8)
    type(point) :: points(m)
    allocate (a(n), b(0:n - 1), c(n, m))
    a = [(mod(7*i, 13) - 6, i = 1, n)]
    b = [(mod(5*i, 11), i = 1, n)]
    c = reshape([(mod(17*i, 23) - 9, i = 1, n*m)], [n, m])
    square = c(:m, :)
    order = [(1 + mod(5*i, n), i = 1, n)]
    x = a/4d0
    points = [(point(i, -i, [i, 2*i, 3*i]), i = 1, m)]
    d = 0; scalars = 0; rows = 0; columns = 0; reals = 0; k = 3

    select case (step)
    case (1) ! sides that overlap
      !$acc kernels if(on)
      a(2:) = a(:n - 1) + a(2:)
      b = b(n - 1:0:-1)
      x = x/x(1)
      c(:, 2) = c(:, 1) + c(:, 2)
      c(k, :) = c(1:m, k)
      square = transpose(square)
      a(order) = a
      order(order) = a
      rows = order
      a(1:a(1)*0 + 4) = 9
      points%x = points(m:1:-1)%y
      points(k)%trail = points(k)%trail(3:1:-1) + points(k)%x
      points(2:)%trail(2) = points(:m - 1)%trail(2)
      c(n:1:-3, 5:4) = 7
      !$acc end kernels
    case (2)
      !$acc kernels if(on)
      where (a > 0) a = a(n:1:-1)
      where (b > 5)
        rows = 1
        b = -b
      elsewhere (b > 2)
        rows = 2
        where (a < 0) rows = 3
      elsewhere
        rows = 4
      end where
      where (x /= 0)
        x = 1/x - sum(x)
        a = a(n:1:-1)
      elsewhere (a < a(1))
        x = maxval(a)
      elsewhere
        a = 100
      end where
      where (a(n:1:-1) > 0) a = 0
      !$acc end kernels
    case (3)
      !$acc kernels if(on)
      forall (i = 1:m, j = 1:m) square(i, j) = square(j, i)
      forall (i = 2:n, a(i - 1) > 0) a(i) = -a(i - 1)
      forall (i = 1:n:2, b(i) > 2)
        b(i) = 0
        rows(i) = b(n - i)
      end forall
      forall (j = 1:m) c(:, j) = c(:, m + 1 - j)
      forall (j = 1:m)
        forall (i = 1:j) d(i, j) = i + 10*j
      end forall
      do concurrent (i = 1:m, j = 1:6, i /= j)
        columns(i, j) = i*j
      end do
      !$acc end kernels
    case (4)
      !$acc kernels if(on)
      scalars(1) = sum(c) + product(a, mask=a > 3)
      scalars(2) = maxval(c, c < 5) - minval(b)
      scalars(3) = count(c > 0)
      scalars(4) = merge(1, 0, any(a == 6) .and. .not. all(a > 0) .neqv. parity(b > 3))
      scalars(5:6) = maxloc(c)
      scalars(7:8) = minloc(c, mask=c > 0) + 100*minloc(c, back=.true.)
      scalars(9:10) = findloc(c, 99)
      scalars(11) = findloc(b, 4, dim=1)
      scalars(12) = dot_product(a, b)
      scalars(13) = iall(b + 16) + iany(b) + iparity(a)
      scalars(14) = maxval(a(k:1))
      scalars(15:16) = shape(c)
      scalars(17:20) = [lbound(b), ubound(b), lbound(b(2:), 1), size(c(::k, :))]
      rows = sum(c, dim=2) - minval(a)
      columns(:, 1) = maxloc(c, 1)
      columns(:, 2) = count(c > 0, 1)
      a = a - sum(a)/n
      reals(1:5) = [norm2(x), maxval(x, x > 99), minval(x(k:1)), maxval(x, x < 0), norm2(x*1d200)]
      scalars(21) = merge(1, 0, isnan(maxval(sqrt(-1 - x**2))))
      !$acc end kernels
    case (5)
      !$acc kernels if(on)
      square = matmul(square, square)
      rows = matmul(c, square(:, 1))
      columns(:, 1) = matmul(a, c)
      d = transpose(c) + spread(a, 1, m)
      a = cshift(a, k)
      b = eoshift(b, -2, 7)
      c = cshift(c, [1, -1, 0, 2, 20], 1) + eoshift(c, 1, dim=2)
      columns(:, 2:3) = reshape(a(:4), [m, 2], pad=[-1, -2], order=[2, 1])
      !$acc end kernels
    case (6)
      !$acc kernels if(on)
      scalars(:count(a > 0)) = pack(a, a > 0)
      rows = pack(b, b > 4, a)
      b = unpack(a, b > 4, -1)
      a = [a(k + 1:), (i*i, i = 1, k)]
      columns(:, 1) = [(i + k, i = 9, 1, -2)]
      c(:6, 1) = [((i - j, i = 1, j), j = 1, k)]
      scalars(23:24) = transfer(x(1), scalars)
      points(2) = point(points(2)%y, points(2)%x, k)
      !$acc end kernels
    case (7) ! inside a loop
      !$acc parallel loop if(on)
      do j = 1, m
        c(:, j) = c(n:1:-1, j) - maxval(c(:, j))
        points(j)%trail = [points(j)%trail(2:), sum(c(:k, j))]
        columns(j, 1:2) = [columns(j, 2) + j, columns(j, 1)]
        where (c(:, j) < -5) d(j, :) = twice(a)
      end do
    case (8)
      !$acc kernels if(on)
      a = twice(a(n:1:-1)) + twice(k)
      call swap(a(:4), b(4:7))
      rows = reversed(rows + a)
      !$acc end kernels
    end select
    result = state(a, b, c, d, square, scalars, rows, columns, x, reals, points)
  end subroutine

  elemental integer function twice(i)
    integer, intent(in) :: i
    twice = 2*i
  end function

  elemental subroutine swap(i, j)
    integer, intent(inout) :: i, j
    integer :: old
    old = i; i = j; j = old
  end subroutine

  pure function reversed(v)
    integer, intent(in) :: v(0:)
    integer :: reversed(size(v))
    reversed = v(ubound(v, 1):0:-1)
  end function
end program
