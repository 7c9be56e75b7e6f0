! expect: run-error line 8 word negative
! A stop in a kernel that is never waited for still ends the program with its line.
program queued_stop
  implicit none
  integer :: i
  !$acc parallel loop async
  do i = 1, 10000
    if (i > 5000) error stop 'negative density'
  end do
end program queued_stop
