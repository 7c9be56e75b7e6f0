! Under default(none), here from an enclosing construct, whatever moves needs a clause.
subroutine default_none(a, b, c, n, last, total)
  implicit none
  integer :: n, a(n), b(n), c(n), last, total, i, t
  !$acc data default(none) copy(a)
  !$acc parallel loop reduction(+:total)
  do i = 1, size(c)
    t = n*a(i)
    total = total + t + b(i)             ! ERROR: b is in no data clause
  end do
  !$acc kernels
  last = a(n)                            ! ERROR: last is in no data clause
  !$acc end kernels
  !$acc end data
end subroutine default_none
