! Every named constant here must have the value that gfortran gives it.
module constants
  use iso_c_binding
  use iso_fortran_env
  implicit none
  integer, parameter :: dp = selected_real_kind(15, 307), qp = selected_real_kind(p=30), wide = selected_int_kind(12)
  integer, parameter :: kinds(*) = [selected_real_kind(18), selected_real_kind(40), selected_real_kind(r=9999), &
    selected_real_kind(40, 9999), selected_int_kind(50), selected_char_kind('ascii'), kind(1d0), kind(.true._1), &
    c_int, c_long, c_size_t, c_bool, c_double, c_long_double, c_int_fast16_t, c_float128, int8, real128, &
    output_unit, iostat_end, iostat_eor, stat_locked, numeric_storage_size, real_kinds, integer_kinds]
  integer, parameter :: whole(*) = [7 / 2, -7 / 2, mod(-7, 3), modulo(-7, 3), modulo(7, -3), 2**10, 2**(-1), (-1)**(-3), &
    sign(3, -1), sign(-3, 0), abs(-4), dim(5, 7), dim(7, 5), max(1, 9, 4), min0(3, 2), int(-2.7), nint(-2.5), nint(0.49999997), &
    floor(-2.5), ceiling(2.1), max1(1.5, 2.5), huge(1), digits(1d0), range(1), precision(1.0), minexponent(1d0), &
    exponent(12.5), bit_size(1), storage_size((1d0, 0d0)), len('abc' // 'de'), int(z'ff')]
  integer, parameter :: bits(*) = [iand(-2, 255), ior(5, z'10'), ieor(-1, 5), not(7), ishft(-1, -28), ishft(1, 31), &
    shifta(-16, 2), shiftr(-16, 2), shiftl(3, 4), ishftc(9, -1, 4), ishftc(-2, 3), ibset(0, 31), ibclr(-1, 0), &
    ibits(-6, 1, 4), popcnt(-1_2), poppar(7), leadz(1_2), trailz(0), maskl(3), maskr(5), dshiftl(1, -1, 4), &
    dshiftr(1, 256, 4), merge_bits(12, 10, 6), transfer(1.0, 1), transfer('abcd', 1)]
  integer(wide), parameter :: long(*) = [huge(1_wide), 2_wide**40 + 1, int(1d15, wide)]
  logical, parameter :: truths(*) = [btest(4, 2), bgt(-1, 1), 'ab' == 'ab  ', llt('a', 'b'), 1 < 1.5, 0.1 == 0.1d0, &
    .true. .neqv. .false., (1, 2) /= (1, 3), all([1, 2] > 0), any([1, 2] > 2)]
  real(dp), parameter :: pi = 4 * atan(1.0_dp), third = 1.0 / 3
  real, parameter :: singles(*) = [0.1 + 0.2, 1.1**7, 2.0**0.3, sqrt(2.0), exp(1.0), alog(10.0), sin(1e6), real(pi), &
    float(16777217), amax0(1, 2), huge(1.0), tiny(1.0), epsilon(1.0), nearest(1.0, -1.0), nearest(1.0, 1.0), -0.0]
  real(dp), parameter :: doubles(*) = [acos(-1d0), asin(0.3d0), acos(1d0), sin(pi), cos(pi / 2), tan(1.5d0), sin(1d22), &
    exp(-700d0), exp(0.7d0), log(1.0000001d0), log(1d0), log10(1d3), log10(7d0), sinh(1d-200), cosh(3d0), tanh(0.4d0), &
    asinh(-2d0), acosh(2d0), atanh(0.5d0), atan2(-1d0, -2d0), atan(1d0, 0d0), hypot(3d200, 4d200), 10d0**(-20), &
    pi**pi, 4d0**0.5d0, erf(0.8d0), erfc(5d0), gamma(4.5d0), gamma(-1.5d0), gamma(10d0), log_gamma(30d0), dble(0.1), &
    mod(-7.5d0, 2d0), modulo(-7.5d0, 2d0), mod(1d100, 3d0), aint(-2.7d0), anint(2.5d0), sign(2d0, -0d0), dprod(0.1, 0.3), &
    spacing(3d0), fraction(12d0), rrspacing(3d0), scale(3d0, 4), set_exponent(3d0, 5), real(1.0_qp / 3, dp), abs((3d0, 1d0))]
  real(qp), parameter :: quads(*) = [0.1_qp, sqrt(2.0_qp), 4 * atan(1.0_qp), huge(1.0_qp)]
  complex(dp), parameter :: unit = (0, 1), complexes(*) = [(1d0, 2d0) * (0.1d0, 0.3d0), (1d0, 2d0) / (3d0, 7d0), &
    unit**3, conjg(unit), sqrt((-3d0, 1d0)), exp(unit), log((2d0, 1d0)), cmplx(pi, 1, dp), dcmplx(0.1)]
  complex, parameter :: narrowed = cmplx(pi, pi)
  real(dp), parameter :: parts(*) = [aimag(unit), real(complexes(1))]
  character(*), parameter :: text = 'it''s a \' // achar(10) // c_null_char, cut = text(3:6), copies = repeat(trim('ab  '), 3)
  character(5), parameter :: words(*) = [character(5) :: 'a', 'toolong', adjustr('b  '), max('ab', 'b')]
  integer, parameter :: searches(*) = [index('abcabc', 'bc'), index('abcabc', 'bc', .true.), scan('hello', 'lo'), &
    verify('hello', 'he'), len_trim(words), iachar('A')]
  integer, private :: i, j
  integer, parameter :: grid(0:1, -1:1) = reshape([(i * i, i = 1, 6)], [2, 3]), filled(3) = 7
  integer, parameter :: picked(*) = [grid(1, 0), grid(:, 1), grid(0, 1:-1:-2), grid([1, 0], 0), lbound(grid), ubound(grid), &
    lbound(grid(:, :)), ubound(grid + 1, 2), shape(grid), size(grid), ((10 * i + j, j = 1, i), i = 1, 3), (i, i = 1, 0)]
  integer, parameter :: reduced(*) = [sum(grid), sum(grid, 1), sum(grid, grid > 4), product(grid, dim=2), maxval(grid), &
    minval(grid, 2), count(grid > 3), dot_product(filled, [1, 2, 3]), pack(grid, grid > 4), cshift([1, 2, 3], -1)]
  integer, parameter :: moved(*) = [transpose(grid), matmul(grid, filled), matmul(transpose(grid), grid), spread([1, 2], 1, 2), &
    reshape([1, 2, 3], [2, 3], [0, 9], [2, 1]), merge(grid, -grid, grid > 5)]
  enum, bind(c)
    enumerator :: red, green = 5, blue
  end enum
  type :: point
    real :: at(2) = 1
    character(3) :: tag = 'p'
    integer, pointer :: link => null()
  end type
  type, extends(point) :: mass
    real(dp) :: weight
  end type
  type(point), parameter :: points(2) = [point(), point([2, 3], tag='long')]
  type(mass), parameter :: heavy = mass(weight=2, tag='h')
  real, parameter :: fields(*) = [points(2)%at, points%at(1), heavy%at(2), real(heavy%weight)]
end module
