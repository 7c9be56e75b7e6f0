! Locality specifications work in a compute construct and on the host, though gfortran may not know them.
program locality
  implicit none
  integer :: a(10), i, total, scratch, start

  total = 0
  scratch = 5
  start = 7
  !$acc parallel loop
  do concurrent (i = 1:10) local(scratch) local_init(start) &
      shared(a) &
      reduce(+:total)
    scratch = i
    start = start + scratch
    a(i) = start
    total = total + scratch
  end do
  if (any(a /= [(7 + i, i = 1, 10)]) .or. total /= 55) error stop 'results'
  if (scratch /= 5 .or. start /= 7) error stop 'a local variable was shared'
  call on_the_host()
  print '(a)', 'ok'
contains
  subroutine on_the_host()
    integer :: row(0:2)

    row = [1, 2, 3]
    total = 0
    do concurrent (i = 1:10) default(none) local(scratch) local_init(row) shared(a) reduce(+:total)
      if (i == 10) cycle
      scratch = i
      row(0) = row(0) + scratch
      a(i) = sum(row)
      total = total + scratch
    end do
    if (any(a(:9) /= [(6 + i, i = 1, 9)]) .or. total /= 45) error stop 'results on the host'
    if (scratch /= 5 .or. row(0) /= 1) error stop 'a local variable was shared on the host'
  end subroutine on_the_host
end program locality
