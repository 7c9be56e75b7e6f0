! A queued copy or reduction is seen after its wait, whichever procedures start it and wait.
! flags: -acc -O3
module starters
  implicit none
contains
  subroutine start_sum(s, n)
    integer, intent(inout) :: s
    integer, intent(in) :: n
    integer :: i
    !$acc parallel loop reduction(+:s) async(1)
    do i = 1, n
      s = s + i
    end do
  end subroutine start_sum

  subroutine start_fill(a)
    real, intent(out) :: a(4)
    !$acc kernels copyout(a) async(1)
    a = 2
    !$acc end kernels
  end subroutine start_fill

  subroutine start_deep(s, a)
    integer, intent(inout) :: s
    real, intent(inout) :: a(4)
    call start_sum(s, 100)
    call start_fill(a)
  end subroutine start_deep

  subroutine finish()
    !$acc wait(1)
  end subroutine finish

  subroutine finish_deep()
    call finish()
  end subroutine finish_deep

  ! Its dummies are promised not to alias anything, which must not hide the runtime's writes.
  subroutine through_dummies(s, a)
    integer, intent(inout) :: s
    real, intent(inout) :: a(4)
    s = 1
    a = 0
    call start_deep(s, a)
    call finish_deep()
    if (s /= 5051 .or. any(a /= 2)) error stop 'dummies'
  end subroutine through_dummies
end module starters

subroutine start_external(s)
  use starters
  implicit none
  integer :: s
  call start_sum(s, 10)
end subroutine start_external

program queued_results
  use starters
  use openacc
  implicit none
  integer :: s, round, total
  real :: a(4)
  real, allocatable :: b(:)

  s = 1
  a = 0
  call start_deep(s, a)
  call finish_deep()
  if (s /= 5051 .or. any(a /= 2)) error stop 'locals'
  call through_dummies(s, a)

  total = 0
  do round = 1, 3
    s = round
    call start_external(s)
    call acc_wait(1)
    total = total + s
  end do
  if (total /= 171) error stop 'external'

  allocate (b(4), source=0.0)
  call start_fill(b)
  !$acc wait
  if (sum(b) /= 8) error stop 'allocatable'
  print '(a)', 'ok'
end program queued_results
