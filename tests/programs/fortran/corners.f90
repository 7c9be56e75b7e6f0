! Corners in which a careless translation goes wrong. Each region runs on the device and, under
! if(.false.), as gfortran compiles it.
module corner_routines
  implicit none
  integer :: history(0:40), calls
  !$acc declare create(history, calls)
  type :: cell
    integer :: n = 7, v(3) = [1, 2, 3]
    integer, pointer :: p(:) => null()
  end type
contains
  integer function previous(i)
    integer, intent(in) :: i
    previous = history(i - 1)
  end function

  integer function counted(n)
    integer, intent(in) :: n
    calls = calls + 1
    counted = n
  end function

  function ramp(n) result(r)
    integer, intent(in) :: n
    integer :: r(-1:n - 2), k
    r = [(k, k=1, n)]
  end function

  subroutine swap(a, b)
    integer :: a, b, t
    t = a
    a = b
    b = t
  end subroutine

  subroutine shift_in(to, from)
    integer, target :: to(:), from(:)
    to = from
  end subroutine

  subroutine reset(c)
    type(cell), intent(out) :: c
  end subroutine

  subroutine maybe(total, x, y, name)
    integer, intent(inout) :: total
    integer, optional :: x
    integer, optional, value :: y
    character(*), optional :: name
    if (present(x)) x = x + 1
    if (present(y)) total = total + y
    if (present(name)) total = total + len(name)
  end subroutine

  ! Offsets beyond 2^31 elements, reached through the bounds alone.
  integer(8) function far(a, first)
    integer(8), intent(in) :: first
    integer(1), intent(in) :: a(first:first + 3, 3000000000_8:*)
    far = a(first + 1, 3000000001_8) + lbound(a, 1, 8) + sum(a(first + 2:, 3000000000_8))
  end function

  integer(8) function many(a, n)
    integer, intent(in) :: n
    integer(1), intent(in) :: a(n, n, 2)
    many = size(a, kind=8) + size(a(:, ::2, :), kind=8) + a(2, 1, 1)
  end function

  pure function label(n) result(s)
    integer, intent(in) :: n
    character(n + 1) :: s
    character(:), allocatable :: t
    t = repeat('ab', n)//'z'
    s = t(len(t) - n:)
  end function
end module

program corners
  use corner_routines
  implicit none
  integer(8) :: got(40, 8), want(40, 8)
  complex(8) :: z(4, 8), z_want(4, 8)
  integer :: k
  call run(.true., got, z)
  call run(.false., want, z_want)
  do k = 1, 8
    if (any(got(:, k) /= want(:, k))) print *, 'column', k, got(:, k), 'should be', want(:, k)
    if (.not. all(abs(z(:, k) - z_want(:, k)) < 1d-14*abs(z_want(:, k)))) print *, 'function', k, z(:, k), z_want(:, k)
  end do
  if (any(got /= want) .or. .not. all(abs(z - z_want) < 1d-14*abs(z_want))) error stop
  print '(a)', 'ok'
contains
  subroutine run(on, r, z, absent)
    logical, intent(in) :: on
    integer(8), intent(out) :: r(40, 8)
    complex(8), intent(out) :: z(4, 8)
    integer, optional :: absent
    integer, target :: a(40), b(40)
    integer, pointer :: p(:), null_scalar
    integer, allocatable :: w(:), unallocated
    integer(1) :: bytes(16)
    integer(1), allocatable :: high(:)
    integer(8) :: big
    complex(8) :: at(4)
    type(cell) :: cells(4)
    integer :: i, j, k, x, y
    r = 0
    a = [(mod(7*i, 11), i=1, 40)]
    b = a
    bytes = [(i, i=1, 16)]
    history = 1
    calls = 0
    nullify (null_scalar)
    !$acc update device(history, calls) if(on)

    ! Dependences that show only inside callees, or through another name.
    p => a(2:)
    !$acc kernels if(on)
    do i = 1, 40
      history(i) = previous(i) + i
    end do
    r(:, 1) = history(1:)
    do i = 1, 39
      call swap(b(i), b(i + 1))
    end do
    call shift_in(b(2:), b(:39))
    r(:, 2) = b
    do i = 1, 39
      p(i) = a(i) + 1
    end do
    p = a(:39)*2
    r(:, 3) = a
    !$acc end kernels

    ! Each function reference is evaluated once.
    !$acc serial copy(cells) if(on)
    r(counted(1):counted(3), 4) = counted(5) + ramp(counted(3))
    r(4, 4) = calls
    cells(:)%v(counted(2)) = counted(9)
    cells(2)%n = 0
    where (cells%n > 0) cells%n = cells(1)%n + cells%v(2)
    r(5:8, 4) = cells%n
    call reset(cells(3))
    r(9:11, 4) = cells(3)%v + lbound(ramp(3), 1)
    calls = 0
    select case (counted(4))
    case (1, 2)
    case (3:5)
      r(12, 4) = calls
    end select
    do i = counted(1), counted(3)
    end do
    r(13, 4) = calls + i
    r(14, 4) = index(label(4), 'z') + len(label(2))
    !$acc end serial

    !$acc parallel loop private(w) if(on)
    do i = 1, 40
      x = i
      y = 0
      call maybe(y, x, name='four')
      call maybe(y, absent, i)
      call maybe(y, unallocated)
      call maybe(y, null_scalar, name=label(i))
      call swap(x, y)
      if (i > 20) allocate (w(-i:i))
      if (allocated(w)) then
        w = [(j, j=-i, i)]
        x = x + sum(w(1:))
        deallocate (w)
      end if
      r(i, 5) = 1000*x + y
    end do

    big = 5000000000_8
    allocate (high(big:big + 39))
    high = 3
    !$acc parallel loop if(on)
    do big = 5000000000_8, 5000000039_8
      high(big) = high(big) + int(mod(big, 7_8), 1)
      r(big - 4999999999_8, 6) = far(bytes, big) + many(bytes, 50000) + high(big)
    end do

    ! A do variable that also serves as a result.
    !$acc kernels if(on)
    do k = 1, 40
      r(k, 7) = k
    end do
    !$acc end kernels
    !$acc kernels if(on)
    do k = 1, 40
      r(k, 7) = r(k, 7) + 1
    end do
    k = int(r(3, 7))
    !$acc end kernels
    r(1, 8) = k

    at = [(0.3d0, -0.4d0), (-2d0, 0d0), (1d-9, 3d0), (25d0, 1d-3)]
    !$acc parallel loop if(on)
    do i = 1, 4
      z(i, :) = [asin(at(i)), acos(at(i)), atan(at(i)), asinh(at(i)), acosh(at(i)), atanh(at(i)), &
                 cmplx(erfc_scaled(at(i)%re), erfc_scaled(at(i)%im + 1.5d0), 8), cmplx(cotan(i*0.3d0), cotand(i*20d0), 8)]
    end do
  end subroutine
end program
