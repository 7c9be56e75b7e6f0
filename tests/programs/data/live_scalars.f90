! A scalar that a kernels region assigns comes back if the host can read it in any way.
module live_state
  implicit none
  integer :: kept
contains
  integer function through_result() result(r)
    !$acc kernels
    r = 1
    !$acc end kernels
  end function through_result

  integer function through_save()
    integer :: s = 0
    through_save = s
    !$acc kernels
    s = 2
    !$acc end kernels
  end function through_save
end module live_state

program live_scalars
  use live_state
  implicit none
  integer :: a, b, c, d, e, f, g, h, dead, k, seen(2)
  character(40) :: text
  namelist /group/ e

  a = 0; b = 0; c = 0; d = 0; e = 0; f = 0; g = 0; h = 0; kept = 0
  do k = 1, 2
    seen(k) = a
    !$acc kernels                ! INFO: implicit copy(a)
    a = 3
    !$acc end kernels
  end do
  if (any(seen /= [0, 3])) error stop 'back edge'

  associate (other => f)
    !$acc kernels
    b = 4; c = 5; d = 6; e = 7; f = 8; g = 9; h = 10; kept = 11; dead = 12
    !$acc end kernels
    if (other /= 8) error stop 'associate'
  end associate
  dead = 0
  if (k < 0) b = 0
  if (b /= 4 + dead) error stop 'conditional assignment'
  if (k > 0) go to 10
  c = 0
10 if (c /= 5) error stop 'goto'
  call reads_d()
  write (text, nml=group)
  if (index(text, '7') == 0) error stop 'namelist'
  block
    integer :: g
    g = 0
  end block
  if (g /= 9) error stop 'hidden by a block'
  do k = 1, 0
    h = 0
  end do
  !$acc serial copyout(seen)
  seen = h
  !$acc end serial
  if (any(seen /= 10)) error stop 'another region'
  if (kept /= 11 .or. through_result() /= 1) error stop 'module or result'
  k = through_save()
  if (through_save() /= 2) error stop 'save'
  print '(a)', 'ok'
contains
  subroutine reads_d()
    if (d /= 6) error stop 'contained procedure'
  end subroutine reads_d
end program live_scalars
