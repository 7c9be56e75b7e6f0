! Print and write in a region, and an assignment that would have to reallocate.
! expect: output 1 2.5 T ab
! expect: output <2><4><6>
! expect: output one line: 7 8 bc!
! expect: output 1 10 2 20
! expect: run-error line 27 word reallocate
program output
  implicit none
  type :: pair
    integer :: first, second
  end type
  type(pair) :: p = pair(7, 8)
  integer :: a(3) = [1, 2, 3], i
  integer, allocatable :: short(:)
  character(3) :: word = 'abc'
  allocate (short(2))
  !$acc serial
  print '(i0, f4.1, l2, 1x, a)', a(1), 2.5, a(1) < 2, word(:2)
  write (*, 10) 2*a
10 format(3('<', i0, '>'))
  write (6, '(a)', advance='no') 'one line:'
  write (6, '(2i2, 1x, a)') p, word(2:)//'!'
  print *, (i, 10*a(i), i = 1, 2)
  !$acc end serial
  if (size(short) == 2) then
    !$acc kernels
    short = a
    !$acc end kernels
  end if
end program
