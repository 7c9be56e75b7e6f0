! Scalar intrinsics, powers and complex arithmetic. The host runs gfortran's version of each
! routine and the device ours, on the same arguments.
module scalar_intrinsics
  use, intrinsic :: ieee_arithmetic
  implicit none
  integer, parameter :: room = 80
contains
  subroutine integers(p, q, r)
    !$acc routine seq
    integer, intent(in) :: p, q
    integer(8), intent(out) :: r(room)
    integer(1) :: b
    integer(2) :: h
    integer :: n, moved
    b = int(p, 1); h = int(p*1000, 2); n = abs(q)
    moved = -1
    call mvbits(p, 1, n, moved, 3)
    r = 0
    r(:46) = [integer(8) :: mod(p, q), modulo(p, q), p/q, sign(p, q), p**q, -p**2, int(p, 8)**21, (p + q)**2, dim(p, q), &
      abs(p), max(p, q, 1), min(p, q, 1), iand(p, q), ior(p, q), ieor(p, q), not(p), ishft(p, q), ishft(b, mod(q, 9)), &
      ishft(p, 32*sign(1, q)), shiftl(h, n), shiftr(h, n), shifta(p, n), shifta(p, 22 + n), ishftc(p, q), ishftc(p, q, 11), &
      ishftc(b, mod(q, 8)), ibits(p, 2, n), ibset(p, n), ibclr(p, n), popcnt(h), poppar(p), leadz(b), leadz(p - 7), trailz(p - 7), &
      trailz(h), maskl(n), maskr(n, 8), dshiftl(p, q, n), dshiftr(p, q, n), merge_bits(p, q, 5), moved, merge(1, 0, btest(p, n)), &
      merge(1, 0, bgt(p, q)), merge(1, 0, ble(p, q)), modulo(b, 3_1), transfer(real(p), 0)]
  end subroutine

  subroutine reals(x, y, n, r)
    !$acc routine seq
    real(8), intent(in) :: x, y
    integer, intent(in) :: n
    real(8), intent(out) :: r(room)
    real(8) :: a, u
    a = abs(x); u = x/4
    r = 0
    r(:52) = [real(8) :: mod(x, y), modulo(x, y), sign(y, x), y**n, (x + y)**2, a**y, x**3, 2**x, anint(x), aint(x), nint(x), &
      floor(x), ceiling(x), int(x), dim(x, y), max(x, y), min(x, y, 0d0), sqrt(a), exp(x), log(a), log10(a), sin(x), cos(x), &
      tan(x), asin(u), acos(u), atan(x), atan2(x, y), sinh(x), cosh(x), tanh(x), asinh(x), acosh(1 + a), atanh(u), erf(x), &
      erfc(x), gamma(a), log_gamma(a), hypot(x, y), bessel_j0(x), bessel_jn(2, x), exponent(x), fraction(x), scale(x, n), &
      set_exponent(x, n), spacing(x)*1d16, rrspacing(x), (nearest(x, y) - x)*1d16, dprod(real(x), real(y)), &
      amax1(float(n), -2.0), merge(1, 0, ieee_is_nan(sqrt(x))), transfer(transfer(x, 0_8) + 2_8**52, x)]
    r(53:58) = [sind(100*x), cosd(100*x), sind(90*y), tand(20*x), acosd(u), atan2d(x, y)]
  end subroutine

  subroutine complexes(z, w, n, r)
    !$acc routine seq
    complex(8), intent(in) :: z, w
    integer, intent(in) :: n
    complex(8), intent(out) :: r(room)
    complex(8) :: v
    v = z
    v%im = w%re
    r = 0
    r(:26) = [complex(8) :: z + w, z - w, z*w, z/w, -z, z**2, (z + 1)**2, z**n, z**w, conjg(z), abs(z), aimag(z), real(z), &
      sqrt(z), exp(z), log(z), sin(z), cos(z), tan(z), sinh(z), cosh(z), tanh(z), cmplx(n, z%re, 8), cmplx(z, kind=4), v, &
      merge(z, w, z /= w)]
    r(27)%im = 3
  end subroutine
end module

program intrinsics
  use scalar_intrinsics
  implicit none
  integer, parameter :: n = 6
  integer :: p(n) = [7, -7, 7, -7, -1, 2], q(n) = [3, 3, -3, -3, -5, 10], i, k
  real(8) :: x(n) = [2.5d0, -2.5d0, 0.5d0, -3.75d0, 0.49999999999999994d0, -1.5d0]
  real(8) :: y(n) = [2d0, 2d0, -2d0, -2d0, 1d0, 0.5d0]
  integer(8) :: ints(room, n), int_want(room)
  real(8) :: floats(room, n), float_want(room)
  complex(8) :: pairs(room, n), pair_want(room)

  !$acc parallel loop
  do i = 1, n
    call integers(p(i), q(i), ints(:, i))
    call reals(x(i), y(i), q(i), floats(:, i))
    call complexes(cmplx(x(i), y(i), 8), cmplx(p(i), -x(i), 8), q(i), pairs(:, i))
  end do
  do i = 1, n
    call integers(p(i), q(i), int_want)
    call reals(x(i), y(i), q(i), float_want)
    call complexes(cmplx(x(i), y(i), 8), cmplx(p(i), -x(i), 8), q(i), pair_want)
    do k = 1, room
      call check(ints(k, i) == int_want(k), 'integer')
      call check(abs(floats(k, i) - float_want(k)) <= 1d-12*abs(float_want(k)), 'real')
      call check(abs(pairs(k, i) - pair_want(k)) <= 1d-12*abs(pair_want(k)), 'complex')
    end do
  end do
  print '(a)', 'ok'
contains
  subroutine check(same, what)
    logical, intent(in) :: same
    character(*), intent(in) :: what
    if (same) return
    print *, what, ' result', k, 'of case', i
    error stop
  end subroutine
end program
