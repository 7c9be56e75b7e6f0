! Locality specifications work in a compute construct, though gfortran may not know them.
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
  print '(a)', 'ok'
end program locality
