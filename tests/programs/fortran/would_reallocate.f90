! expect: run-error line 13 word values
! An assignment of a derived type cannot give a component another size on a device.
program would_reallocate
  implicit none
  type :: series
    real, allocatable :: values(:)
  end type
  type(series) :: short, long
  short%values = [1, 2]
  long%values = [1, 2, 3]
  !$acc data copy(short, short%values) copyin(long, long%values)
  !$acc serial
  short = long
  !$acc end serial
  !$acc end data
end program
