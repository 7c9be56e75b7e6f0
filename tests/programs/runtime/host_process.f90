! flags: -acc -mp -O2 -ffpe-trap=invalid,zero,overflow
! env: OMP_PROC_BIND=true
! The runtime lives with floating-point traps, bound threads and the signals of child processes.
program host_process
  implicit none
  real :: a(1000)
  integer :: i, round

  a = 0
  !$acc data copy(a)
  do round = 1, 30
    call execute_command_line('true', wait=.false.)
    !$acc parallel loop async
    do i = 1, 1000
      a(i) = a(i) + 1
    end do
  end do
  !$acc wait
  !$acc end data
  if (any(a /= 30)) error stop 'sum'
  print '(a)', 'ok'
end program host_process
