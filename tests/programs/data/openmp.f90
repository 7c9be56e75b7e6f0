! Directives first and last in OpenMP constructs, and under default(none).
program openmp
  implicit none
  integer, parameter :: n = 50
  integer :: a(n, 4), sums(4), total, t, i, s
  real(8) :: larger_than_the_stack(20000000)

  call random_number(larger_than_the_stack(:1))
  total = 0
  !$omp parallel do default(none) shared(a, sums) private(s) reduction(+:total) num_threads(4)
  do t = 1, 4
    !$acc data copyout(a(:, t))
    s = 0
    !$acc parallel loop reduction(+:s) present(a(:, t)) num_gangs(t)
    do i = 1, n
      a(i, t) = i*t
      s = s + a(i, t)
    end do
    sums(t) = s
    !$acc kernels
    total = total + s
    !$acc end kernels
    !$acc end data
  end do
  if (any(sums /= 1275*[1, 2, 3, 4]) .or. total /= 12750 .or. a(n, 4) /= 4*n) error stop 'parallel do'

  !$omp parallel sections default(none) shared(a, sums) num_threads(2)
  !$acc parallel loop copyout(a(:, 1))
  do i = 1, n
    a(i, 1) = -i
  end do
  !$omp section
  !$acc host_data use_device(sums) if_present
  call clear(sums)
  !$acc end host_data
  !$omp end parallel sections
  if (a(n, 1) /= -n .or. any(sums /= 0)) error stop 'sections'

  !$omp parallel num_threads(1)
  !$acc kernels
  s = 17
  !$acc end kernels
  !$omp end parallel
  !$omp parallel private(s) num_threads(2)
  s = 0
  !$omp end parallel
  if (s /= 17) error stop 'a private copy hid a shared scalar'
  print '(a)', 'ok'
contains
  subroutine clear(x)
    integer, intent(out) :: x(4)
    x = 0
  end subroutine clear
end program openmp
