! Heat spreads over a square plate whose edges are kept cold. A data region
! keeps the plate on the device for all the time steps, so it is copied only
! twice. The kernels construct leaves it to the compiler to find the parallel
! loops and the reduction.
!
!   gangway run -Minfo examples/heat_equation.f90
program heat_equation
  implicit none
  integer, parameter :: dp = kind(1d0), n = 127, steps = 200
  real(dp), parameter :: pi = acos(-1.0_dp), h = 1.0_dp/(n + 1)
  real(dp), parameter :: r = 0.2_dp ! the time step over h**2; stable up to 1/4
  real(dp), allocatable :: u(:, :), next(:, :), start(:, :)
  real(dp) :: hottest, decay
  integer :: i, j, step

  allocate(u(0:n+1, 0:n+1), next(n, n), source=0.0_dp)
  do j = 1, n
    do i = 1, n
      u(i, j) = sin(pi*i*h)*sin(pi*j*h)
    end do
  end do
  start = u

  !$acc data copy(u) create(next)
  do step = 1, steps
    hottest = 0
    !$acc kernels
    do j = 1, n
      do i = 1, n
        next(i, j) = u(i, j) + r*(u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1) - 4*u(i, j))
      end do
    end do
    do j = 1, n
      do i = 1, n
        u(i, j) = next(i, j)
        hottest = max(hottest, next(i, j))
      end do
    end do
    !$acc end kernels
    if (mod(step, 50) == 0) print '(a, i3, a, f8.6)', 'step ', step, ': the hottest point is at ', hottest
  end do
  !$acc end data

  ! This starting shape keeps its form, and shrinks by a known factor at each step.
  decay = (1 - 8*r*sin(pi*h/2)**2)**steps
  if (.not. all(abs(u - decay*start) < 1e-12_dp)) error stop 'wrong temperatures'
  if (.not. abs(hottest - decay) < 1e-12_dp) error stop 'wrong maximum'
  print '(a)', 'ok'
end program heat_equation
