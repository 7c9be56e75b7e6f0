! Declared data lives as long as its procedure, its block, or on every device the program.
! devices: 2
module declared
  implicit none
  private
  public :: table, grown, swapped, scale, view, use_hidden
  integer :: table(3) = [1, 2, 3], hidden(2) = [40, 2]
  integer, allocatable :: grown(:), swapped(:), scale
  integer, pointer :: view(:) => null()
  !$acc declare copyin(table, hidden) create(grown, swapped, scale, view)
contains
  integer function use_hidden() result(s)
    !$acc serial present(hidden) copyout(s)
    s = hidden(1) + hidden(2)
    !$acc end serial
  end function use_hidden
end module declared

subroutine add_both(x, amount)
  integer :: x(3), amount(:)
  !$acc declare copy(x) copyin(amount)
  !$acc kernels present(x, amount)
  x = x + amount
  !$acc end kernels
1 continue
entry add_one(x)
  !$acc kernels present(x)
  x = x + 1
  !$acc end kernels
end subroutine add_both

program declare
  use openacc
  use declared
  implicit none
  integer, allocatable :: other(:)
  integer, target :: a(3)
  integer :: device, i
  integer :: in_common(2)
  common /block/ in_common
  !$acc declare create(/block/)
  interface
    subroutine add_both(x, amount)
      integer :: x(3), amount(:)
    end subroutine add_both
  end interface

  do device = 0, 1
    !$acc set device_num(device)
    if (.not. (acc_is_present(table) .and. acc_is_present(in_common))) error stop 'static data'
    if (use_hidden() /= 42) error stop 'a private variable'
    grown = [(i, i = 1, 4 + 100*device)]
    scale = 10
    !$acc update device(grown, scale)
    !$acc parallel loop default(present)
    do i = 1, 3
      grown(i) = scale*grown(i) + table(i)
    end do
    if (grown(3) /= 3) error stop 'copied back too early'
    !$acc update self(grown)
    if (any(grown(:4) /= [11, 22, 33, 4])) error stop 'allocation by assignment'
    swapped = [0]
    grown = 0
    call move_alloc(grown, other)
    call move_alloc(swapped, grown)
    call move_alloc(other, swapped)
    !$acc update self(swapped)
    if (swapped(3) /= 33) error stop 'a swap lost the device data'
    call move_alloc(swapped, other)   ! WARNING: does not move to other
    if (acc_is_present(other)) error stop 'no longer declared'
  end do

  allocate (view(2))
  if (.not. acc_is_present(view)) error stop 'allocated pointer'
  deallocate (view)
  view => a
  if (acc_is_present(a)) error stop 'a declared pointer mapped its target'

  call reallocation()
  do i = 1, 2
    if (count_calls() /= i) error stop 'a saved variable'
  end do
  a = 1
  call procedure_data(a, .true.)
  call procedure_data(a, .false.)
  if (any(a /= 7) .or. acc_is_present(a)) error stop 'procedure'
  call add_both(a, [10, 20, 30])
  call add_one(a)
  if (any(a /= [19, 29, 39]) .or. acc_is_present(a)) error stop 'entry'
  block
    integer :: local(3)
    !$acc declare create(local)
    if (.not. acc_is_present(local)) error stop 'block'
  end block
  print '(a)', 'ok'
contains
  subroutine procedure_data(x, early)
    integer, intent(inout) :: x(3)
    logical, intent(in) :: early
    integer, allocatable :: work(:)
    integer :: step(3)
    !$acc declare copy(x) device_resident(step) create(work)
    if (.not. allocated(work)) allocate (work(3))
    !$acc kernels present(x, step, work)
    step = 1
    work = 2
    !$acc end kernels
    !$acc kernels present(x, step, work)
    x = x + step + work
    !$acc end kernels
    if (early) return
    deallocate (work)
  end subroutine procedure_data

  subroutine reallocation()
    integer, allocatable :: x(:), y(:), spare(:)
    !$acc declare create(x, y)
    x = [1, 2]
    if (allocated(x)) x = [(i, i = 1, 1000)]
    !$acc update device(x)
    x = 0
    call provide(y)
    !$acc kernels present(x, y)
    y = x(1000)
    !$acc end kernels
    call move_alloc(x, spare)
    call move_alloc(y, x)
    call move_alloc(spare, y)
    !$acc update self(x, y)
    if (any(x /= 1000) .or. size(x) /= 3 .or. y(7) /= 7) error stop 'reallocation'
    call move_alloc(to=spare, from=x)   ! WARNING: does not move to spare
    if (acc_is_present(spare)) error stop 'moved out'
  end subroutine reallocation

  subroutine provide(z)
    integer, allocatable, intent(out) :: z(:)
    allocate (z(3))
  end subroutine provide

  integer function count_calls() result(n)
    integer, save :: calls(1)
    logical :: first = .true.
    !$acc declare create(calls)
    !$acc serial copyout(n)
    if (first) calls = 0
    calls = calls + 1
    n = calls(1)
    !$acc end serial
    first = .false.
  end function count_calls
end program declare
