! Every data movement has its remark.
program remarks
  implicit none
  integer, parameter :: n = 4
  integer :: a(n), b(n), c(n), s, i
  a = 1
  s = 0
  !$acc enter data copyin(a(1:n))      ! INFO: enter data copyin(a(1:n)) unless present
  !$acc data create(c)                 ! INFO: create(c) unless present
  !$acc parallel loop reduction(+:s)   ! INFO: implicit copyin(a) unless present ! INFO: implicit copy(b) unless present ! INFO: implicit copy(s)
  do i = 1, n
    c(i) = 2*a(i)
    b(i) = c(i)
    s = s + b(i)
  end do
  !$acc update self(c(2))              ! INFO: update self(c(2))
  !$acc end data
  !$acc exit data delete(a)            ! INFO: exit data delete(a)
  if (s /= 8 .or. any(b /= 2) .or. c(2) /= 2) error stop 'results'
  print '(a)', 'ok'
end program remarks
