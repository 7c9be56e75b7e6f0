! A procedure called on the device, and counters that many iterations update.
! The program counts the numbers below 2**16 by how many of their bits are set.
!
!   gangway run -Minfo examples/histogram.f90
module bits
  implicit none
contains
  pure integer function bits_set(number)
    !$acc routine seq
    integer, intent(in) :: number
    integer :: rest

    bits_set = 0
    rest = number
    do while (rest > 0)
      bits_set = bits_set + mod(rest, 2)
      rest = rest/2
    end do
  end function bits_set
end module bits

program histogram
  use bits
  implicit none
  integer, parameter :: width = 16
  integer :: counts(0:width), i, bin, binomial

  counts = 0
  !$acc parallel loop copy(counts)
  do i = 0, 2**width - 1
    bin = bits_set(i)
    !$acc atomic update
    counts(bin) = counts(bin) + 1
  end do

  ! The counts are a row of Pascal's triangle.
  binomial = 1
  do bin = 0, width
    print '(i2, i7, 1x, a)', bin, counts(bin), repeat('*', counts(bin)/250)
    if (counts(bin) /= binomial) error stop 'wrong count'
    binomial = binomial*(width - bin)/(bin + 1)
  end do
  print '(a)', 'ok'
end program histogram
